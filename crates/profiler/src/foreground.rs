//! Runs a workload as if the shell had started it, while this process outlives it.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::sync::OnceLock;
use std::{io, mem, ptr};

use libc::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, c_int, sigset_t};

/// What terminals, batch systems and `mpirun` send to a job.
const RELAYED: [c_int; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];

/// Runs `command` and waits for it, but not for its descendants. Signals that ask this process to
/// end go to the workload instead, and stay blocked afterwards, so that its trace gets written.
///
/// This process must have no other thread, which could take such a signal.
pub fn run(command: &mut Command) -> io::Result<ExitStatus> {
    let awaited = signal_set(RELAYED.into_iter().chain([SIGCHLD]));
    // From the first run, as a later one finds the signals that we blocked.
    static INHERITED: OnceLock<sigset_t> = OnceLock::new();
    let mut before = signal_set([]);
    // SAFETY: both sets are initialised, and the closure makes one async-signal-safe call.
    unsafe {
        // If it were ignored, the system would discard the workload's status.
        libc::signal(SIGCHLD, libc::SIG_DFL);
        libc::pthread_sigmask(libc::SIG_BLOCK, &awaited, &mut before);
        let inherited = *INHERITED.get_or_init(|| before);
        command.pre_exec(move || {
            libc::pthread_sigmask(libc::SIG_SETMASK, &inherited, ptr::null_mut());
            Ok(())
        });
    }
    let mut workload = command.spawn()?;
    loop {
        if let Some(status) = workload.try_wait()? {
            return Ok(status);
        }
        // SAFETY: zeros are a valid `siginfo_t`, and both pointers are good for the call.
        let (signal, sender) = unsafe {
            let mut info: libc::siginfo_t = mem::zeroed();
            (libc::sigwaitinfo(&awaited, &mut info), info.si_code)
        };
        // A key at the terminal signals the whole job, so the workload has it already.
        let typed = sender == libc::SI_KERNEL && signal != SIGHUP;
        if RELAYED.contains(&signal) && !typed {
            // SAFETY: the workload has not been reaped, so the id is still its own.
            unsafe { libc::kill(workload.id().cast_signed(), signal) };
        }
    }
}

/// Ends this process as the workload ended: with its exit code, or by its signal, which is how a
/// shell knows to leave a loop after Ctrl-C.
pub fn exit_like(status: ExitStatus) -> ! {
    let Some(signal) = status.signal() else { std::process::exit(status.code().unwrap_or(1)) };
    // SAFETY: these calls only read their arguments, which are initialised.
    unsafe {
        // A core of ours would replace the workload's.
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
        libc::signal(signal, libc::SIG_DFL);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &signal_set([signal]), ptr::null_mut());
        libc::raise(signal);
    }
    std::process::exit(128 + signal)
}

fn signal_set(signals: impl IntoIterator<Item = c_int>) -> sigset_t {
    // SAFETY: zeros are a valid `sigset_t`, and each call is given a pointer to it.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        signals.into_iter().for_each(|signal| _ = libc::sigaddset(&mut set, signal));
        set
    }
}
