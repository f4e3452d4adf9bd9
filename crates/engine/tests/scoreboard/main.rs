//! Scores the first finding against the lab's labels, and fails if a target is missed:
//! `cargo test -p sparkwhy-engine --test scoreboard`.

mod cases;
mod failures;
mod pastes;
mod slowness;

use std::process::ExitCode;

/// Each target, and whether it is met.
type Checks = Vec<(String, bool)>;

fn main() -> ExitCode {
    let (cases, mut checks, mut misses) = (cases::all(), Checks::new(), Vec::new());
    failures::score_all(&cases, &mut checks, &mut misses);
    slowness::score_all(&cases, &mut checks, &mut misses);

    misses.iter().for_each(|miss| println!("- {miss}"));
    let failed: Vec<_> = checks.iter().filter(|(_, holds)| !holds).collect();
    failed.iter().for_each(|(check, _)| println!("MISSED: {check}"));
    println!("\n{} passed, {} failed", checks.len() - failed.len(), failed.len());
    if failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
