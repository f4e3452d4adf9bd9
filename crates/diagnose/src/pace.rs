//! How long each executor takes over its tasks, against its peers in the same stages.

use sparkwhy_model::{ExecutorShare, Run, Stage};

use crate::ratio;

/// What each slot of a new JVM can lose to warming up.
const WARM_UP_MS: f64 = 10_000.0;

/// In milliseconds of task time, without GC.
#[derive(Clone, Copy, Default)]
pub struct Pace {
    pub actual: f64,
    pub expected: f64,
    pub warm_up: f64,
}

impl Pace {
    pub(crate) fn add(&mut self, other: Self) {
        self.actual += other.actual;
        self.expected += other.expected;
        self.warm_up += other.warm_up;
    }

    /// 1 is as fast as its peers, or too little to tell.
    pub fn slowness(&self) -> f64 {
        let is_telling = self.actual - self.expected >= self.warm_up;
        if is_telling { self.actual / self.expected.max(1.0) } else { 1.0 }
    }
}

/// In the order of the run's executors.
pub fn paces<'a>(run: &Run, stages: impl Iterator<Item = &'a Stage>) -> Vec<Pace> {
    let fresh =
        |slots: u32| Pace { warm_up: WARM_UP_MS * f64::from(slots.max(1)), ..Pace::default() };
    let mut paces: Vec<_> = run.executors.iter().map(|executor| fresh(executor.slots)).collect();
    for stage in stages {
        let shares = stage.tasks.by_executor();
        let each = |share: &ExecutorShare, amount| ratio(amount, share.tasks.into());
        let time =
            |share: &ExecutorShare| each(share, share.run_time.saturating_sub(share.gc_time));
        let rows = |share: &ExecutorShare| each(share, share.records_read).max(1.0);
        let Some((usual_time, usual_rows)) =
            median(shares.iter().map(time)).zip(median(shares.iter().map(rows)))
        else {
            continue;
        };
        // One slow task says more of the task than of its executor.
        for share in shares.iter().filter(|share| share.tasks >= 2) {
            let pace = &mut paces[share.executor.0 as usize];
            pace.actual += time(share) * f64::from(share.tasks);
            pace.expected +=
                usual_time * (rows(share) / usual_rows).max(1.0) * f64::from(share.tasks);
        }
    }
    paces
}

/// The lower of two, so that one slow executor of two stands out.
fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}
