//! Records the work of a stream as a CUDA graph, in which kernels follow each other more closely.

use std::ffi::c_int;
use std::ptr;

use hip_sys::Status;

use super::{Address, Named, NvidiaLibrary};
use crate::{Device, Error, Platform, Result, Stream};

/// Forbids no call while a stream is recorded.
const RELAXED: c_int = 2;
const KERNEL_NODE: c_int = 0;

macro_rules! graph_functions {
    ($($field:ident: $name:ident($($type:ty),*);)*) => {
        /// Makes [`Graph`]s.
        #[derive(Clone)]
        pub struct GraphRecorder {
            device: Device,
            $($field: Named<unsafe extern "C" fn($($type),*) -> Status>,)*
        }

        impl GraphRecorder {
            fn bind(device: Device, library: NvidiaLibrary) -> Result<Self> {
                // SAFETY: these are the types of `cuda.h`.
                unsafe { Ok(Self { device, $($field: library.named(stringify!($name))?),* }) }
            }
        }
    };
}

graph_functions! {
    begin: cuStreamBeginCapture_v2(Address, c_int);
    end: cuStreamEndCapture(Address, *mut Address);
    nodes: cuGraphGetNodes(Address, *mut Address, *mut usize);
    node_type: cuGraphNodeGetType(Address, *mut c_int);
    instantiate: cuGraphInstantiateWithFlags(*mut Address, Address, u64);
    upload: cuGraphUpload(Address, Address);
    launch: cuGraphLaunch(Address, Address);
    destroy: cuGraphDestroy(Address);
    destroy_executable: cuGraphExecDestroy(Address);
}

macro_rules! ask {
    ($recorder:expr, $function:ident($($argument:expr),*)) => {{
        let named = &$recorder.$function;
        $recorder.device.driver.check((named.name, (named.function)($($argument),*)))
    }};
}

/// Work that was recorded, and is ready to be launched.
pub struct Graph {
    recorder: GraphRecorder,
    executable: Address,
    is_all_kernels: bool,
}

impl Device {
    /// What records graphs, on CUDA. `None` on HIP.
    pub fn graph_recorder(&self) -> Result<Option<GraphRecorder>> {
        if self.info().platform != Platform::Cuda {
            return Ok(None);
        }
        let library = NvidiaLibrary::open("NVIDIA's driver", &["libcuda.so.1".to_owned()])?;
        GraphRecorder::bind(self.clone(), library).map(Some)
    }
}

impl GraphRecorder {
    /// Records what `work` queues on `stream`, which is not the null stream, and runs none of it.
    pub fn record<E: From<Error>>(
        &self,
        stream: &Stream,
        work: impl FnOnce() -> Result<(), E>,
    ) -> Result<Graph, E> {
        self.device.same_platform(stream.device(), "record")?;
        // SAFETY: the stream is alive.
        unsafe { ask!(self, begin(stream.as_raw(), RELAXED))? };
        let queued = work();
        let mut recorded = ptr::null_mut();
        // SAFETY: the call writes one handle, of a graph that is ours until it is destroyed here.
        let graph = unsafe {
            ask!(self, end(stream.as_raw(), &mut recorded)).and_then(|()| {
                let graph = self.prepare(recorded, stream);
                ask!(self, destroy(recorded)).and(graph)
            })
        };
        queued?;
        Ok(graph?)
    }

    /// # Safety
    /// `recorded` is a `CUgraph`.
    unsafe fn prepare(&self, recorded: Address, stream: &Stream) -> Result<Graph> {
        let (mut count, mut executable) = (0, ptr::null_mut());
        // SAFETY: the caller's promise, and each call writes one value or `count` handles.
        unsafe {
            ask!(self, nodes(recorded, ptr::null_mut(), &mut count))?;
            let (mut nodes, mut is_all_kernels) = (vec![ptr::null_mut(); count], count > 0);
            if count > 0 {
                ask!(self, nodes(recorded, nodes.as_mut_ptr(), &mut count))?;
            }
            for node in nodes {
                let mut kind = KERNEL_NODE;
                ask!(self, node_type(node, &mut kind))?;
                is_all_kernels &= kind == KERNEL_NODE;
            }
            ask!(self, instantiate(&mut executable, recorded, 0))?;
            let graph = Graph { recorder: self.clone(), executable, is_all_kernels };
            ask!(self, upload(executable, stream.as_raw()))?;
            Ok(graph)
        }
    }
}

impl Graph {
    /// Whether it holds kernels, and nothing else.
    pub fn is_all_kernels(&self) -> bool {
        self.is_all_kernels
    }

    /// Queues the recorded work on `stream`.
    ///
    /// # Safety
    /// The memory and the kernels that the work uses are still alive.
    pub unsafe fn launch(&self, stream: &Stream) -> Result<()> {
        self.recorder.device.same_platform(stream.device(), "launch")?;
        // SAFETY: the caller's promise, and both handles are alive.
        unsafe { ask!(self.recorder, launch(self.executable, stream.as_raw())) }
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: it is ours, and a launch that is under way still finishes.
        _ = unsafe { ask!(self.recorder, destroy_executable(self.executable)) };
    }
}
