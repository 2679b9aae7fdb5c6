//! Names for the values of OMPT's enumerations: the standard's, without their prefix. A value that
//! is newer than these lists stays a number.

use std::ffi::c_int;

use rocspec_record::Value;

macro_rules! names {
    ($($function:ident { $($number:literal $name:ident)* })*) => {$(
        pub fn $function(number: c_int) -> Value<'static> {
            match number {
                $($number => Value::Text(stringify!($name).as_bytes()),)*
                _ => Value::Signed(number.into()),
            }
        }
    )*};
}

names! {
    thread {
        1 initial  2 worker  3 other  4 unknown
    }
    work {
        1 loop  2 sections  3 single_executor  4 single_other  5 workshare  6 distribute
        7 taskloop  8 scope  10 loop_static  11 loop_dynamic  12 loop_guided  13 loop_other
    }
    sync_region {
        1 barrier  2 barrier_implicit  3 barrier_explicit  4 barrier_implementation  5 taskwait
        6 taskgroup  7 reduction  8 barrier_implicit_workshare  9 barrier_implicit_parallel
        10 barrier_teams
    }
    mutex {
        1 lock  2 test_lock  3 nest_lock  4 test_nest_lock  5 critical  6 atomic  7 ordered
    }
    target {
        1 target  2 enter_data  3 exit_data  4 update  9 target_nowait  10 enter_data_nowait
        11 exit_data_nowait  12 update_nowait
    }
    data_operation {
        1 alloc  2 transfer_to_device  3 transfer_from_device  4 delete  5 associate
        6 disassociate  17 alloc_async  18 transfer_to_device_async  19 transfer_from_device_async
        20 delete_async
    }
    task_type {
        1 initial  2 implicit  4 explicit  8 target  12 target  16 taskwait
    }
}

/// The type among a task's flags.
pub fn task(flags: c_int) -> Value<'static> {
    task_type(flags & 0x1f)
}
