//! The records of [`Domain::Omp`](crate::Domain::Omp), one kind for each callback of OMPT.

macro_rules! callbacks {
    ($($variant:ident = $number:literal, $name:literal;)*) => {
        /// A callback of OpenMP's tool interface, with the number that the standard gives it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(i32)]
        pub enum OmpCallback {
            $(#[doc = $name] $variant = $number,)*
        }

        impl OmpCallback {
            /// Every callback that is recorded.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The name of its records, which is rocprofv3's.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

callbacks! {
    ThreadBegin = 1, "omp_thread_begin";
    ThreadEnd = 2, "omp_thread_end";
    ParallelBegin = 3, "omp_parallel_begin";
    ParallelEnd = 4, "omp_parallel_end";
    TaskCreate = 5, "omp_task_create";
    TaskSchedule = 6, "omp_task_schedule";
    ImplicitTask = 7, "omp_implicit_task";
    DeviceInitialize = 12, "omp_device_initialize";
    DeviceFinalize = 13, "omp_device_finalize";
    DeviceLoad = 14, "omp_device_load";
    SyncRegionWait = 16, "omp_sync_region_wait";
    MutexReleased = 17, "omp_mutex_released";
    Dependences = 18, "omp_dependences";
    TaskDependence = 19, "omp_task_dependence";
    Work = 20, "omp_work";
    Masked = 21, "omp_masked";
    SyncRegion = 23, "omp_sync_region";
    LockInit = 24, "omp_lock_init";
    LockDestroy = 25, "omp_lock_destroy";
    MutexAcquire = 26, "omp_mutex_acquire";
    MutexAcquired = 27, "omp_mutex_acquired";
    NestLock = 28, "omp_nest_lock";
    Flush = 29, "omp_flush";
    Cancel = 30, "omp_cancel";
    Reduction = 31, "omp_reduction";
    Dispatch = 32, "omp_dispatch";
    Target = 33, "omp_target_emi";
    TargetDataOp = 34, "omp_target_data_op_emi";
    TargetSubmit = 35, "omp_target_submit_emi";
    Error = 37, "omp_error";
}
