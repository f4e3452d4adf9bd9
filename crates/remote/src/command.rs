//! The output of a cluster's own tools, which know its configuration and credentials.

use std::io::{self, Read, Seek};
use std::process::{Child, Command, Stdio};

const COMPLAINT_CHARS: usize = 300;

/// Ends with an error unless the command succeeds.
pub(crate) struct Output {
    program: &'static str,
    child: Child,
    complaints: std::fs::File,
}

pub(crate) fn stream(program: &'static str, arguments: &[&str]) -> io::Result<Output> {
    let complaints = tempfile::tempfile()?;
    let child = Command::new(program)
        .args(arguments)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(complaints.try_clone()?)
        .spawn();
    let child = child.map_err(|error| {
        io::Error::new(
            error.kind(),
            format!("it takes the `{program}` command, which did not start: {error}"),
        )
    })?;
    Ok(Output { program, child, complaints })
}

pub(crate) fn output(program: &'static str, arguments: &[&str]) -> io::Result<String> {
    io::read_to_string(stream(program, arguments)?)
}

impl Read for Output {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.child.stdout.as_mut().map_or(Ok(0), |stdout| stdout.read(buffer))?;
        if bytes > 0 || buffer.is_empty() || self.child.wait()?.success() {
            return Ok(bytes);
        }
        self.complaints.rewind()?;
        let complaints = io::read_to_string(&self.complaints).unwrap_or_default();
        let last = complaints
            .lines()
            .rfind(|line| !line.trim().is_empty() && !line.starts_with('\t'))
            .unwrap_or_default();
        let last = sparkwhy_read::masked(last).chars().take(COMPLAINT_CHARS).collect::<String>();
        Err(io::Error::other(format!("`{}` failed: {last}", self.program)))
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        // It may have ended already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
