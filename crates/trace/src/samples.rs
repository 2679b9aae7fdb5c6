//! The parts from which tests make their traces.

use crate::model::{Detail, Kernel, KernelSymbol, Marker, MarkerKind};
use crate::names::KernelName;

pub(crate) fn marker(text: &str, kind: MarkerKind, depth: u32) -> Detail<'_> {
    Detail::Marker(Marker { text, kind, depth })
}

pub(crate) fn symbol(mangled: &str) -> KernelSymbol {
    KernelSymbol { id: 3, name: KernelName::new(mangled), vgprs: 8, accum_vgprs: 4, sgprs: 16 }
}

pub(crate) fn kernel(dispatch: u64, symbol: &KernelSymbol) -> Kernel<'_> {
    Kernel {
        iteration: None,
        symbol,
        launch: 115,
        dispatch,
        agent: 1,
        queue: 1,
        stream: 2,
        grid: [1024, 2, 1],
        workgroup: [256, 1, 1],
        lds: 512,
        scratch: 32,
    }
}
