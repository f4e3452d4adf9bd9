//! The tracebacks that Python workers print at intervals, from Spark 4.1 and on request.

use sparkwhy_model::PythonStack;

const STACKS_KEPT: usize = 128;
const STACK_BYTES: usize = 32 << 10;
/// How a capture begins each of them, followed by [`PythonStack::after_task`].
pub const PYTHON_STACK_HEADING: &str = "Python traceback after the start of task id ";

#[derive(Default)]
pub(super) struct PythonStacks {
    stacks: Vec<PythonStack>,
    latest_task: Option<i64>,
    is_open: bool,
}

impl PythonStacks {
    /// From `3.0 in stage 7.0 (TID 41)`.
    pub fn note_task(&mut self, named: &str) {
        let id = named.split([' ', ')']).nth(5).and_then(|id| id.parse().ok());
        self.latest_task = self.latest_task.max(id);
    }

    /// Whether the line was part of one.
    pub fn add(&mut self, text: &str, line: u64) -> bool {
        if let Some(id) = text.strip_prefix(PYTHON_STACK_HEADING) {
            self.open(id.parse().ok(), line);
        } else if text.starts_with("Timeout (") && text.ends_with(")!") {
            self.open(self.latest_task, line);
        } else if let Some(stack) = self.stacks.last_mut().filter(|_| self.is_open) {
            if text.starts_with("Thread 0x") {
                // The main thread, which runs the job's function, is printed last.
                stack.frames.clear();
            } else if !text.starts_with("  File \"") {
                self.is_open = false;
            } else if stack.frames.len() + text.len() < STACK_BYTES {
                stack.frames.extend([text, "\n"]);
            }
        }
        self.is_open
    }

    fn open(&mut self, after_task: Option<i64>, line: u64) {
        self.stacks.drain(..self.stacks.len().saturating_sub(STACKS_KEPT - 1));
        self.stacks.push(PythonStack { line, after_task, frames: String::new() });
        self.is_open = true;
    }

    pub fn finish(self) -> Vec<PythonStack> {
        self.stacks
    }
}
