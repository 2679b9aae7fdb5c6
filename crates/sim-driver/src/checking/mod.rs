//! The checking mode, which is on where `ROCSPEC_SIM_CHECK` names a folder.
//!
//! What the interpreter finds is only recorded there. rocspec turns it into reports with source
//! lines once the program has ended, so no reader of DWARF is loaded into the program.

mod heap;
mod journal;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex};

use object::{Object, ObjectSymbol};
use rocspec_hooks::lock;
use rocspec_sim_exec::{Bug, Checker, Executor, KernelTraits, Observer};

pub use self::heap::Heap;
use self::journal::Journal;
use crate::memory::Pinned;
use crate::symbols::Kernel;

const FOLDER_VARIABLE: &str = "ROCSPEC_SIM_CHECK";

/// The kernel's descriptor, and the place of the finding.
type Recorded = (u64, (Bug, Vec<Vec<u64>>));

pub struct Checking {
    pub heap: Heap,
    journal: Journal,
    /// By first address.
    code: Mutex<BTreeMap<u64, Arc<CodeObject>>>,
    recorded: Mutex<HashSet<Recorded>>,
}

pub struct CodeObject {
    /// The ELF file, with its debug information.
    file: Vec<u8>,
    loaded: Range<u64>,
    /// What was added to the file's addresses.
    delta: u64,
    has_openmp_runtime: bool,
}

impl Checking {
    /// None unless the mode is on.
    pub fn active() -> Option<&'static Self> {
        static ACTIVE: LazyLock<Option<Checking>> = LazyLock::new(|| {
            let folder = std::env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty())?;
            Some(Checking {
                heap: Heap::default(),
                journal: Journal::new(folder.into()),
                code: Mutex::default(),
                recorded: Mutex::default(),
            })
        });
        ACTIVE.as_ref()
    }

    pub fn code_loaded(&self, file: Vec<u8>, loaded: Range<u64>, delta: u64) {
        let has_openmp_runtime = object::File::parse(&*file).is_ok_and(|elf| {
            let mut names = elf.dynamic_symbols().filter_map(|symbol| symbol.name().ok());
            names.any(|name| name.starts_with("__omp_"))
        });
        // Whatever was at these addresses has been unloaded.
        lock(&self.recorded).retain(|(kernel, _)| !loaded.contains(kernel));
        let mut code = lock(&self.code);
        code.retain(|_, old| old.loaded.end <= loaded.start || loaded.end <= old.loaded.start);
        code.insert(loaded.start, Arc::new(CodeObject { file, loaded, delta, has_openmp_runtime }));
    }

    fn code_at(&self, address: u64) -> Option<Arc<CodeObject>> {
        let code = lock(&self.code);
        let (_, object) = code.range(..=address).next_back()?;
        object.loaded.contains(&address).then(|| Arc::clone(object))
    }
}

/// The checks of one dispatch.
pub struct DispatchCheck {
    checking: &'static Checking,
    checker: Arc<Checker>,
    descriptor: u64,
    code: Arc<CodeObject>,
}

impl DispatchCheck {
    /// None unless the mode is on, and for the HSA runtime's own copies, which have no code object.
    pub fn start(executor: &Executor, descriptor: u64, arguments: u64) -> Option<Self> {
        let checking = Checking::active()?;
        let code = checking.code_at(descriptor)?;
        checking.journal.note_a_kernel();
        let kernel = KernelTraits { arguments, splits_at_barriers: code.has_openmp_runtime };
        let checker = Checker::new(executor.device(), checking.heap.allocations(), kernel);
        Some(Self { checking, checker, descriptor, code })
    }

    pub fn observer(&self) -> Arc<dyn Observer> {
        self.checker.clone()
    }

    /// Records what is new. Call it after each slice, since a fault may end the process.
    pub fn record(&self, memory: &Pinned) {
        for finding in self.checker.take_findings() {
            if lock(&self.checking.recorded).insert((self.descriptor, finding.place())) {
                let kernel = Kernel::at(self.descriptor, memory).name;
                self.checking.journal.add(&kernel, &self.code, &finding);
            }
        }
    }
}
