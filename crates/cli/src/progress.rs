use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use sparkwhy_engine::Progress;

/// A read that ends sooner never shows a bar.
const DELAY: Duration = Duration::from_millis(400);
const REDRAW: Duration = Duration::from_millis(100);

/// Shows a bar on standard error, if that is a terminal, for as long as `work` runs.
pub fn while_reading<T>(work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    std::thread::scope(|scope| {
        let (_working, finished) = mpsc::channel::<()>();
        if std::io::stderr().is_terminal() {
            scope.spawn(move || {
                let (bar, mut wait) = (ProgressBar::no_length(), DELAY);
                while finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                    draw(&bar, progress);
                    wait = REDRAW;
                }
                bar.finish_and_clear();
            });
        }
        work(progress)
    })
}

fn draw(bar: &ProgressBar, progress: &Progress) {
    // Standard input has no length, and while a person may still be pasting, nothing has been read.
    let template = match (progress.total(), progress.done()) {
        (0, 0) => return,
        (0, _) => "Reading {bytes}",
        _ => "Reading [{bar:40}] {bytes} of {total_bytes}",
    };
    bar.set_style(
        ProgressStyle::with_template(template)
            .expect("the templates are fixed")
            .progress_chars("=> "),
    );
    bar.set_length(progress.total());
    bar.set_position(progress.done());
}
