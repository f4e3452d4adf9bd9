//! One child process, whose output goes both onward and into a log.

use std::fs::File;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::signals;

const POLL: Duration = Duration::from_millis(10);
/// A process that the job left behind can hold its pipes open for ever.
const LAST_WORDS: Duration = Duration::from_secs(2);
const TIME_TO_STOP: Duration = Duration::from_secs(30);
const BUFFER_BYTES: usize = 1 << 16;

/// Where the job's output goes, beside its log.
#[derive(Clone, Copy, PartialEq)]
pub enum Echo {
    Unchanged,
    /// Standard output is left to our own result.
    ToStandardError,
    Nowhere,
}

pub(crate) struct Ended {
    pub status: i32,
    pub wall: Duration,
    pub was_stopped: bool,
    /// Why the log is incomplete.
    pub log_error: Option<String>,
}

struct Log {
    file: Mutex<File>,
    error: OnceLock<String>,
}

pub(crate) fn run(
    words: &[String],
    log: File,
    echo: Echo,
    most: Option<Duration>,
) -> io::Result<Ended> {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).stdout(Stdio::piped()).stderr(Stdio::piped());
    let started = Instant::now();
    let mut child = signals::spawn(&mut command)?;
    let log = Arc::new(Log { file: Mutex::new(log), error: OnceLock::new() });
    let (out, error): (Box<dyn Write + Send>, Box<dyn Write + Send>) = match echo {
        Echo::Unchanged => (Box::new(io::stdout()), Box::new(io::stderr())),
        Echo::ToStandardError => (Box::new(io::stderr()), Box::new(io::stderr())),
        Echo::Nowhere => (Box::new(io::sink()), Box::new(io::sink())),
    };
    let pumps = [
        child.stdout.take().map(|from| Pump::start(from, out, &log)),
        child.stderr.take().map(|from| Pump::start(from, error, &log)),
    ];
    let mut was_stopped = false;
    let status = loop {
        if let Some(status) = signals::reap(&mut child)? {
            break status;
        }
        match most.and_then(|most| started.elapsed().checked_sub(most)) {
            Some(_) if !was_stopped => {
                was_stopped = true;
                signals::terminate(&mut child);
            }
            Some(late) if late > TIME_TO_STOP => child.kill()?,
            _ => thread::sleep(POLL),
        }
    };
    let wall = started.elapsed();
    pumps.into_iter().flatten().for_each(Pump::drain);
    Ok(Ended { status, wall, was_stopped, log_error: log.error.get().cloned() })
}

/// Schedulers give every command a pipe, so only one that holds data counts.
pub(crate) fn refuse_input_that_runs_out() -> Result<(), crate::Error> {
    #[cfg(unix)]
    {
        use std::os::fd::AsFd;

        use nix::poll::{PollFd, PollFlags, poll};
        let (input, kind) = (io::stdin(), std::fs::metadata("/dev/stdin"));
        let mut polled = [PollFd::new(input.as_fd(), PollFlags::POLLIN)];
        let is_used_up = kind.is_ok_and(|kind| {
            kind.len() > 0 || std::os::unix::fs::FileTypeExt::is_fifo(&kind.file_type())
        });
        if is_used_up
            && poll(&mut polled, 100u8).is_ok()
            && polled[0].revents().is_some_and(|events| events.contains(PollFlags::POLLIN))
        {
            return Err(crate::Error::Refused(
                "only the first run would get this standard input; give the job a file, or add < /dev/null",
            ));
        }
    }
    Ok(())
}

struct Pump {
    thread: JoinHandle<()>,
    is_reading: Arc<AtomicBool>,
}

impl Pump {
    fn start(
        mut from: impl Read + Send + 'static,
        mut onward: Box<dyn Write + Send>,
        log: &Arc<Log>,
    ) -> Self {
        let (log, is_reading) = (Arc::clone(log), Arc::new(AtomicBool::new(true)));
        let reading = Arc::clone(&is_reading);
        let thread = thread::spawn(move || {
            let (mut buffer, mut unlogged) = (vec![0; BUFFER_BYTES], Vec::new());
            while let Ok(size @ 1..) = from.read(&mut buffer) {
                reading.store(false, Relaxed);
                unlogged.extend_from_slice(&buffer[..size]);
                // Whole lines, so that the two streams do not cut into each other's.
                let lines =
                    unlogged.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
                let ready =
                    if unlogged.len() - lines > BUFFER_BYTES { unlogged.len() } else { lines };
                log.write(unlogged.drain(..ready).as_slice());
                // The job must not fail because a reader such as `head` has gone.
                _ = onward.write_all(&buffer[..size]).and_then(|()| onward.flush());
                reading.store(true, Relaxed);
            }
            log.write(&unlogged);
        });
        Self { thread, is_reading }
    }

    /// Time spent on a slow reader of our output does not count.
    fn drain(self) {
        let mut waited = Duration::ZERO;
        while !self.thread.is_finished() && waited < LAST_WORDS {
            thread::sleep(POLL);
            waited += POLL * u32::from(self.is_reading.load(Relaxed));
        }
    }
}

impl Log {
    fn write(&self, bytes: &[u8]) {
        if let Ok(Err(error)) = self.file.lock().map(|mut file| file.write_all(bytes)) {
            self.error.get_or_init(|| error.to_string());
        }
    }
}
