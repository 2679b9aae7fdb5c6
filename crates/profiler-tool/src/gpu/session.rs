//! What the hooks share, from one start of the HSA runtime to its shutdown.

use std::sync::Once;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};

use super::agents::Agents;
use super::allocations::Blocks;
use super::queues::Queues;
use super::runtime::{Clock, Runtime};
use super::signals::{Pool, StandIns};
use super::symbols::Symbols;

pub struct Session {
    pub runtime: Runtime,
    pub clock: Clock,
    pub agents: Agents,
    pub blocks: Blocks,
    pub symbols: Symbols,
    pub queues: Queues,
    pub kernel_signals: Pool,
    pub copy_signals: Pool,
    pub stand_ins: StandIns,
    pub running_copies: AtomicUsize,
}

/// Never freed, as a hook may be running on any thread at any time.
static LATEST: AtomicPtr<Session> = AtomicPtr::new(std::ptr::null_mut());
static FORKED: AtomicBool = AtomicBool::new(false);

/// Starts a session, and logs the agents if it is the first.
pub fn begin(runtime: Runtime) -> &'static Session {
    let session = Box::leak(Box::new(Session {
        clock: runtime.clock(),
        agents: Agents::list(&runtime),
        blocks: Blocks::default(),
        symbols: Symbols::default(),
        queues: Queues::default(),
        kernel_signals: Pool::polled(),
        copy_signals: Pool::interrupting(),
        stand_ins: StandIns::default(),
        running_copies: AtomicUsize::new(0),
        runtime,
    }));
    LATEST.swap(session, AcqRel);

    static FIRST: Once = Once::new();
    FIRST.call_once(|| {
        extern "C" fn in_forked_child() {
            FORKED.store(true, Relaxed);
        }
        session.agents.record(&session.runtime);
        // SAFETY: the handler is a function of this library, which stays loaded.
        unsafe { libc::pthread_atfork(None, None, Some(in_forked_child)) };
    });
    session
}

/// Lets go of every queue, so that nothing looks at a signal once the runtime has freed it.
pub fn end() {
    if let Some(session) = active() {
        session.queues.retire_all(session);
    }
}

/// Whether the runtime was started by a parent of this process. The work and the locks that such
/// a child inherits are not its own, so its hooks only pass calls on.
pub fn is_forked() -> bool {
    FORKED.load(Relaxed)
}

/// The session in which to trace, if any.
pub fn active() -> Option<&'static Session> {
    // SAFETY: the pointer is null or a leaked box.
    unsafe { LATEST.load(Acquire).as_ref() }.filter(|_| !is_forked())
}

/// The session that installed the hooks. Only a hook may call this.
pub fn current() -> &'static Session {
    // SAFETY: the pointer is a leaked box before the first hook is installed.
    unsafe { &*LATEST.load(Acquire) }
}

/// The functions to which a hook passes its call. Only a hook may call this.
pub fn runtime() -> &'static Runtime {
    &current().runtime
}
