//! Runs programs so that none outlives its case.
//!
//! Each program leads a process group. The thread that started it waits for it, and one watchdog
//! thread signals those whose time is up, so that a case costs no thread or polling of its own.

mod descendants;

use std::collections::HashMap;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::sys::signal::{Signal, kill, killpg};
use nix::sys::wait::{Id, WaitPidFlag, waitid};
use nix::unistd::{Pid, getuid};

use self::descendants::{Descendant, Mark};

/// Between SIGTERM, which lets a launcher end its ranks, and SIGKILL.
const GRACE: Duration = Duration::from_secs(1);

/// Why a program was stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    TimedOut,
    Interrupted,
}

pub(crate) struct Ended {
    pub status: ExitStatus,
    pub stop: Option<Stop>,
}

struct Running {
    mark: Mark,
    deadline: Option<Instant>,
    stop: Option<Stop>,
    /// They are noted while their parents still live.
    descendants: Vec<Descendant>,
}

#[derive(Default)]
struct State {
    running: HashMap<Pid, Running>,
    started: u64,
    interrupted: bool,
    /// When the watchdog will look next.
    next_look: Option<Instant>,
}

#[derive(Default)]
pub(crate) struct Supervisor {
    state: Mutex<State>,
    changed: Condvar,
}

impl Supervisor {
    /// There is one, since it takes over SIGINT, SIGTERM and SIGHUP.
    pub(crate) fn of_this_process() -> io::Result<Arc<Self>> {
        static ONLY: OnceLock<Result<Arc<Supervisor>, String>> = OnceLock::new();
        let start = || {
            let supervisor = Arc::<Self>::default();
            let (watchdog, on_signal) = (Arc::clone(&supervisor), Arc::clone(&supervisor));
            ctrlc::set_handler(move || on_signal.interrupt()).map_err(|error| error.to_string())?;
            std::thread::spawn(move || watchdog.watch());
            Ok(supervisor)
        };
        ONLY.get_or_init(start).clone().map_err(io::Error::other)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `command` to its end, or until its time is up, and then ends what it left behind.
    pub(crate) fn run(
        &self,
        command: &mut Command,
        timeout: Option<Duration>,
    ) -> io::Result<Ended> {
        let mark = {
            let mut state = self.state();
            state.started += 1;
            Mark::new(state.started)
        };
        mark.apply(command);
        let mut child = command.process_group(0).spawn()?;
        let leader = Pid::from_raw(child.id() as i32);
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let mut state = self.state();
        state
            .running
            .insert(leader, Running { mark, deadline, stop: None, descendants: Vec::new() });
        let is_sooner = deadline.is_some_and(|at| state.next_look.is_none_or(|next| at < next));
        if is_sooner || state.interrupted {
            self.changed.notify_one();
        }
        drop(state);

        // The leader stays a zombie until its group is killed, so that its id cannot be reused.
        while waitid(Id::Pid(leader), WaitPidFlag::WEXITED | WaitPidFlag::WNOWAIT)
            == Err(Errno::EINTR)
        {}
        let running = self.state().running.remove(&leader);
        let stop = running.as_ref().and_then(|running| running.stop);
        match running {
            Some(mut running) if stop.is_some() => {
                running.signal(leader, Signal::SIGKILL);
                running.descendants.iter().for_each(|killed| remove_leftovers(killed.pid));
            }
            _ => _ = killpg(leader, Signal::SIGKILL),
        }
        remove_leftovers(leader);
        Ok(Ended { status: child.wait()?, stop })
    }

    /// Stops every program, and any that is started from now on.
    fn interrupt(&self) {
        self.state().interrupted = true;
        self.changed.notify_one();
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.state().interrupted
    }

    /// Kills what left the group of a program that ended by itself.
    pub(crate) fn sweep(&self) {
        for Descendant { pid, .. } in Mark::any().find(None) {
            let _ = kill(pid, Signal::SIGKILL);
            remove_leftovers(pid);
        }
    }

    fn watch(&self) -> ! {
        let mut state = self.state();
        loop {
            let (now, interrupted) = (Instant::now(), state.interrupted);
            for (&leader, running) in &mut state.running {
                let is_due = running.deadline.is_some_and(|deadline| deadline <= now);
                if running.stop.is_none() && (is_due || interrupted) {
                    running.stop =
                        Some(if interrupted { Stop::Interrupted } else { Stop::TimedOut });
                    running.deadline = Some(now + GRACE);
                    running.signal(leader, Signal::SIGTERM);
                } else if is_due {
                    running.deadline = None;
                    running.signal(leader, Signal::SIGKILL);
                }
            }
            state.next_look = state.running.values().filter_map(|running| running.deadline).min();
            let pause =
                state.next_look.map_or(Duration::MAX, |next| next.saturating_duration_since(now));
            state =
                self.changed.wait_timeout(state, pause).unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}

impl Running {
    fn signal(&mut self, leader: Pid, signal: Signal) {
        self.descendants.extend(self.mark.find(Some(leader)));
        // A process may have ended since it was seen, which is what was wanted.
        let _ = killpg(leader, signal);
        let strays = self.descendants.iter().filter(|descendant| descendant.is_stray);
        strays.for_each(|stray| _ = kill(stray.pid, signal));
    }
}

/// Outside `TMPDIR`, LLVM's OpenMP runtime keeps a file that only an orderly exit removes.
fn remove_leftovers(process: Pid) {
    let _ = std::fs::remove_file(format!("/dev/shm/__KMP_REGISTERED_LIB_{process}_{}", getuid()));
}
