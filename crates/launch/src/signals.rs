//! Passes signals on to the running job.
//!
//! They are blocked and waited for, not handled, so a job under `nohup` still ignores SIGHUP.

use std::io;
use std::process::{Child, Command};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// The job's process id, while it runs.
static JOB: Mutex<Option<u32>> = Mutex::new(None);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Whether someone has asked for a stop, after which nothing more is started.
pub(crate) fn interrupted() -> bool {
    INTERRUPTED.load(SeqCst)
}

fn job() -> std::sync::MutexGuard<'static, Option<u32>> {
    JOB.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

pub(crate) fn spawn(command: &mut Command) -> io::Result<Child> {
    let mut job = job();
    let child = system::while_unblocked(|| command.spawn())?;
    *job = Some(child.id());
    Ok(child)
}

/// The exit status, if the job has ended. Its id may then go to another process.
pub(crate) fn reap(child: &mut Child) -> io::Result<Option<i32>> {
    let mut job = job();
    let status = child.try_wait()?.map(system::status_of);
    *job = job.filter(|_| status.is_none());
    Ok(status)
}

pub(crate) use system::{listen, terminate};

#[cfg(unix)]
mod system {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, ExitStatus};
    use std::sync::Once;

    use nix::sys::signal::Signal::{self, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    use nix::sys::signal::{SigSet, kill};
    use nix::unistd::Pid;

    fn passed_on() -> SigSet {
        [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2].into_iter().collect()
    }

    fn send(signal: Signal) {
        // It may have ended a moment ago.
        super::job().iter().for_each(|id| _ = kill(Pid::from_raw(*id as i32), signal));
    }

    /// To be called before any other thread starts, since each inherits the block.
    pub(crate) fn listen() {
        static STARTED: Once = Once::new();
        STARTED.call_once(|| {
            _ = passed_on().thread_block();
            std::thread::spawn(|| {
                while let Ok(signal) = passed_on().wait() {
                    super::INTERRUPTED
                        .fetch_or(matches!(signal, SIGHUP | SIGINT | SIGTERM), super::SeqCst);
                    send(signal);
                }
            });
        });
    }

    /// A child would inherit the block too.
    pub(super) fn while_unblocked<T>(start: impl FnOnce() -> T) -> T {
        _ = passed_on().thread_unblock();
        let started = start();
        _ = passed_on().thread_block();
        started
    }

    pub(crate) fn terminate(_: &mut Child) {
        send(SIGTERM);
    }

    /// As a shell reports it.
    pub(super) fn status_of(status: ExitStatus) -> i32 {
        status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
    }
}

/// The console sends Ctrl-C to the job itself.
#[cfg(not(unix))]
mod system {
    use std::process::{Child, ExitStatus};

    pub(crate) fn listen() {}

    pub(super) fn while_unblocked<T>(start: impl FnOnce() -> T) -> T {
        start()
    }

    pub(crate) fn terminate(child: &mut Child) {
        _ = child.kill();
    }

    pub(super) fn status_of(status: ExitStatus) -> i32 {
        status.code().unwrap_or(1)
    }
}
