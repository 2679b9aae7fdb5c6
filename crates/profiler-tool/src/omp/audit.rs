//! Notices at exit that OpenMP went untraced, which would otherwise pass for a program without it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rocspec_record::{Domain, Severity};

use crate::gpu::loaded;
use crate::recorder;

/// The runtime asked for the tool.
pub static STARTED: AtomicBool = AtomicBool::new(false);

#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = audit;

extern "C" fn audit() {
    if recorder::is_traced(Domain::Omp)
        && let Some((severity, text)) = finding()
    {
        recorder::note(severity, Domain::Omp, text);
    }
}

fn finding() -> Option<(Severity, &'static str)> {
    let is_loaded = |prefix| loaded::find(prefix).is_some();
    if STARTED.load(Relaxed) {
        let text = "target regions are not traced: no `libomp.so` is on the library path";
        return (is_loaded("libomptarget") && !has_libomp_by_name())
            .then_some((Severity::Missing, text));
    }
    if !is_loaded("libomp.") {
        // Many libraries bring libgomp along and never use it.
        let text = "GCC's OpenMP runtime, libgomp, has no tool interface and is not traced";
        return is_loaded("libgomp").then_some((Severity::Warning, text));
    }
    if std::env::var_os("OMP_TOOL").is_some_and(|value| value.eq_ignore_ascii_case("disabled")) {
        return Some((Severity::Missing, "OMP_TOOL=disabled keeps OpenMP from being traced"));
    }
    let text = "OpenMP is not traced: the program has an OMPT tool of its own";
    another_tool_is_first().then_some((Severity::Missing, text))
}

/// LLVM's offload runtime reaches the tool only if it can open the host's under this very name.
fn has_libomp_by_name() -> bool {
    // SAFETY: the name is a C string, and `RTLD_NOLOAD` runs no code.
    !unsafe { libc::dlopen(c"libomp.so".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) }.is_null()
}

fn another_tool_is_first() -> bool {
    // SAFETY: the name is a C string.
    let first = unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"ompt_start_tool".as_ptr()) };
    roctx::raw::Object::holding(first).is_some_and(|object| !object.is_this_one())
}
