//! Why one kind of stage took more or less time.
//!
//! Its time is its work over its parallelism, so the logarithm of its change is a sum. Each factor
//! takes as much of that sum as the evidence for it allows, and the logarithmic mean of the two
//! times turns the parts into milliseconds that add up.

use sparkwhy_report::{Cause, Factor, Layer, human};

use super::clues::{Clues, LEAST_CHANGE, change_in, keys, log_ratio, times};
use crate::profile::{Gauge, Levels, Pair};

/// Sorting, spilling and uneven waves make time grow somewhat faster than its cause.
const MOST_EXPONENT: f64 = 1.3;
/// Logarithms, like [`LEAST_CHANGE`].
const CLEAR_CHANGE: f64 = 0.2;
const DRASTIC_CHANGE: f64 = 0.5;

pub(super) struct Part {
    pub factor: Factor,
    pub ms: f64,
    pub reason: String,
}

type Blame = (Factor, String);

struct Case<'a> {
    pair: &'a Pair,
    clues: &'a Clues<'a>,
    subject: String,
}

pub(super) fn split(pair: &Pair, clues: &Clues) -> Vec<Part> {
    let difference = pair.growth(Gauge::WallMs);
    if !pair.is_matched() {
        let which = if difference > 0.0 { "New work" } else { "Work no longer done" };
        return vec![Part {
            factor: Factor::Plan,
            ms: difference,
            reason: format!("{which}: {}.", pair.shape),
        }];
    }
    let subject = match &pair.after_stages[..] {
        [] => "A stage".into(),
        [only] => format!("Stage {only}"),
        [first, ..] => format!("Stage {first} and its like"),
    };
    let floored = |gauge| log_ratio(pair.before[gauge].max(1.0), pair.after[gauge].max(1.0));
    let whole = floored(Gauge::WallMs);
    let mean = if whole.abs() < 1e-9 { pair.after[Gauge::WallMs] } else { difference / whole };
    let logs = Case { pair, clues, subject }.logs(whole, floored(Gauge::CoreMs));
    logs.into_iter()
        .map(|(log, (factor, reason))| Part { factor, ms: log * mean, reason })
        .collect()
}

/// As much of `observed` as `possible` covers, if they point the same way.
fn explained(observed: f64, possible: f64) -> f64 {
    if possible.abs() < LEAST_CHANGE {
        0.0
    } else {
        observed.clamp(possible.min(0.0), possible.max(0.0))
    }
}

impl Case<'_> {
    fn logs(&self, whole: f64, mut work: f64) -> Vec<(f64, Blame)> {
        let Self { pair, clues, subject } = self;
        let (mut balance, mut logs) = (whole - work, Vec::new());
        let mut take = |from: &mut f64, possible: f64, blame: Blame| {
            let taken = explained(*from, possible);
            *from -= taken;
            logs.push((taken, blame));
        };
        // A stream that slows down runs fewer and larger batches, which is no change of its code.
        let repeats = if clues.is_stream { 0.0 } else { pair.repeats.ln() };
        take(
            &mut work,
            repeats,
            (
                Factor::Plan,
                format!(
                    "{subject} ran {} times, from {}.",
                    pair.after[Gauge::Stages].round(),
                    pair.before[Gauge::Stages].round()
                ),
            ),
        );

        let useful = |side: &Levels| {
            (side[Gauge::CoreMs] - side[Gauge::WastedMs]).max(1.0) / side[Gauge::CoreMs].max(1.0)
        };
        let [was, is] =
            [&pair.before, &pair.after].map(|side| human::duration(side[Gauge::WastedMs] as i64));
        let failures =
            format!("{subject} lost {is} of core time to failed and repeated tasks, from {was}.");
        take(
            &mut work,
            log_ratio(useful(&pair.after), useful(&pair.before)),
            (Factor::Environment, failures),
        );

        let (data, noun) = self.data_change(repeats);
        let by_data = (Factor::Data, format!("{subject} read {} the {noun}.", times(data)));
        take(&mut work, data * MOST_EXPONENT, by_data.clone());

        let slots = -change_in(pair, Gauge::Slots);
        let [was, is] = [&pair.before, &pair.after].map(|side| side[Gauge::Slots].round() as i64);
        let by_slots = (
            Factor::Executors,
            clues.with_keys(
                &format!("{subject} had {}, from {was}.", human::counted(is, "slot")),
                keys::EXECUTORS,
            ),
        );
        // Fewer tasks on the same cores each run faster, which is a part of having fewer slots.
        take(&mut work, -explained(balance, slots), by_slots.clone());
        take(&mut balance, slots * MOST_EXPONENT, by_slots);

        let of_work = self.of_work(work, whole);
        let of_balance = self.of_balance(balance).unwrap_or(match of_work.0 {
            // More data fills the slots better.
            Factor::Unexplained if data.abs() > LEAST_CHANGE && balance * data < 0.0 => by_data,
            _ => of_work.clone(),
        });
        logs.extend([(work, of_work), (balance, of_balance)]);
        logs
    }

    fn data_change(&self, repeats: f64) -> (f64, &'static str) {
        let Self { pair, clues, .. } = self;
        let [rows, bytes] = [Gauge::Rows, Gauge::Bytes].map(|gauge| {
            if pair.after[gauge] > 0.0 { change_in(pair, gauge) - repeats } else { 0.0 }
        });
        let is_recut = (change_in(pair, Gauge::Tasks) - repeats).abs() > DRASTIC_CHANGE;
        let is_resettled = clues.naming(keys::PARTITIONS).or(clues.naming(keys::SPEED)).is_some();
        match &pair.change {
            // Under a new plan, only what is read from outside says how much data there is.
            Some(change) if change.contains("Scan") => (0.0, "rows"),
            Some(_) => {
                (explained(pair.source_change, change_in(pair, Gauge::SourceRows)), "input rows")
            }
            None if pair.after[Gauge::Rows] == 0.0 && pair.after[Gauge::Bytes] == 0.0 => {
                match is_recut {
                    // PySpark counts a batch of rows as one.
                    false
                        if pair.after[Gauge::ShuffleBytes] > 0.0
                            && pair.after[Gauge::RowsWritten] > 0.0
                            && !is_resettled =>
                    {
                        (
                            change_in(pair, Gauge::ShuffleBytes) - repeats,
                            "data, by what it shuffled",
                        )
                    }
                    false if pair.after[Gauge::RowsWritten] > 0.0 => {
                        (change_in(pair, Gauge::RowsWritten) - repeats, "rows")
                    }
                    _ => (clues.source_change, "input rows"),
                }
            }
            // Partitions and codecs change how much is shuffled, but not what the source holds.
            None if is_resettled && pair.after[Gauge::SourceRows] == 0.0 => {
                (explained(rows, clues.source_change), "rows")
            }
            None if bytes.abs() > rows.abs() + LEAST_CHANGE && !is_recut && !is_resettled => {
                (bytes, "bytes")
            }
            None => (rows, "rows"),
        }
    }

    /// What is left of the change in core time, by the firmest evidence first.
    fn of_work(&self, work: f64, whole: f64) -> Blame {
        let Self { pair, clues, subject } = self;
        let share_of =
            |gauge| pair.growth(gauge) / (pair.after[Gauge::CoreMs] * (1.0 - (-work).exp()));
        let cost = format!("{subject} took {} the core time for the same work", times(work));
        let by_plan = || Some((Factor::Plan, clues.with_keys(pair.change.as_ref()?, keys::PLANS)));
        let by_memory = || {
            let spills = pair.before[Gauge::SpillBytes].max(pair.after[Gauge::SpillBytes]);
            let has_moved =
                pair.growth(Gauge::SpillBytes).abs() > spills / 4.0 || share_of(Gauge::GcMs) > 0.25;
            let keys = clues.naming(keys::MEMORY).filter(|_| has_moved)?;
            Some((
                Factor::Settings,
                format!("{subject} spilled or collected garbage differently. {keys}"),
            ))
        };
        let by_speed =
            || Some((Factor::Settings, format!("{cost}. {}", clues.naming(keys::SPEED)?)));
        let by_surroundings = || Some((Factor::Environment, clues.surroundings.clone()?));
        let by_layout = || {
            let is_recut = (change_in(pair, Gauge::Tasks) - pair.repeats.ln()).abs()
                > DRASTIC_CHANGE
                && change_in(pair, Gauge::Rows).abs() < LEAST_CHANGE;
            is_recut.then(|| {
                (
                    Factor::Plan,
                    format!("{}, by the code or the layout of its input.", self.task_counts()),
                )
            })
        };
        let by_waiting = || {
            (share_of(Gauge::WaitMs) > 0.75 && work.abs() > CLEAR_CHANGE)
                .then(|| (Factor::Environment, format!("{cost}, all but a little of it in waiting: for a store, the network or a busy machine.")))
        };
        by_plan()
            .or_else(|| self.by_partitions())
            .or_else(by_memory)
            .or_else(by_speed)
            .or_else(|| self.by_finding(whole).filter(|_| work * whole > 0.0))
            .or_else(by_surroundings)
            .or_else(by_layout)
            .or_else(by_waiting)
            .unwrap_or_else(|| {
                (
                    Factor::Unexplained,
                    format!(
                        "{cost}: a change inside the job's own functions, other machines, or noise."
                    ),
                )
            })
    }

    /// What is left of the change in how well the slots were filled.
    fn of_balance(&self, balance: f64) -> Option<Blame> {
        let Self { pair, subject, .. } = self;
        let skew = change_in(pair, Gauge::DataSkew);
        let by_skew = || {
            let [was, is] =
                [&pair.before, &pair.after].map(|side| human::times(side[Gauge::DataSkew]));
            (skew.abs() > CLEAR_CHANGE && skew * balance > 0.0).then(|| {
                (Factor::Data, format!("{subject} had a partition of {is} the mean, from {was}."))
            })
        };
        pair.change.is_none().then(|| self.by_partitions().or_else(by_skew))?
    }

    fn by_partitions(&self) -> Option<Blame> {
        let has_changed =
            (change_in(self.pair, Gauge::Tasks) - self.pair.repeats.ln()).abs() > LEAST_CHANGE;
        let keys = self.clues.naming(keys::PARTITIONS).filter(|_| has_changed)?;
        Some((Factor::Settings, format!("{}. {keys}", self.task_counts())))
    }

    /// A fault of the stage that only the slower run has.
    fn by_finding(&self, change: f64) -> Option<Blame> {
        let stages = if change > 0.0 { &self.pair.after_stages } else { &self.pair.before_stages };
        let finding = self
            .clues
            .findings(change)
            .iter()
            .find(|finding| finding.stages.iter().any(|stage| stages.contains(stage)))?;
        let of_memory = self.clues.naming(keys::MEMORY).filter(|_| {
            matches!(finding.cause, Cause::CacheThrash | Cause::HeapTooSmall | Cause::TooManyCores)
        });
        let factor = match finding.cause.layer()? {
            _ if of_memory.is_some() => Factor::Settings,
            _ if matches!(finding.cause, Cause::TooFewPartitions | Cause::TooManyPartitions) => {
                Factor::Plan
            }
            Layer::Code => Factor::Plan,
            Layer::Data => Factor::Data,
            Layer::Infrastructure => Factor::Environment,
            Layer::Resources => return None,
        };
        Some((
            factor,
            [Some(finding.summary.clone()), of_memory]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(" "),
        ))
    }

    fn task_counts(&self) -> String {
        let [was, is] =
            [&self.pair.before, &self.pair.after].map(|side| side[Gauge::Tasks].round() as i64);
        format!("{} had {}, from {}", self.subject, human::counted(is, "task"), human::count(was))
    }
}
