//! Splits a difference in time among its causes.
//!
//! A stage's time is its work over its parallelism, so the logarithm of its change is a sum. Each
//! factor takes as much of that sum as the evidence for it allows, and the logarithmic mean of the
//! two times turns the parts into milliseconds that add up.

use std::collections::BTreeMap;

use sparkwhy_report::{Cause, Factor, Finding, SettingChange, Share, human};

use crate::profile::{Gauge, Levels, Pair, Pairing, Profile, Profiled};

/// Sorting and spilling make work grow somewhat faster than data.
const MOST_DATA_EXPONENT: f64 = 1.3;
/// A logarithm: smaller changes of data, tasks or skew are no evidence.
const LEAST_CHANGE: f64 = 0.05;
const REASONS_GIVEN: usize = 3;
const PARTITION_KEYS: &[&str] = &["artition", "parallelism", "adaptive", "openCost", "split"];
const MEMORY_KEYS: &[&str] = &["emory", "executor.cores", "task.cpus", "JavaOptions", "spill"];
const SPEED_KEYS: &[&str] = &[
    "erializer",
    "kryo",
    "ompress",
    "codec",
    "codegen",
    "ectorized",
    "arrow",
    "atchSize",
    "speculation",
    "locality",
    "JavaOptions",
    "buffer",
    "InFlight",
    "committer",
    "worker.reuse",
    "maxRecordsPerFile",
];
const EXECUTOR_KEYS: &[&str] = &[
    "executor.instances",
    "cores.max",
    "executor.cores",
    "task.cpus",
    "dynamicAllocation",
    "spark.master",
];

pub(super) struct Attribution {
    pub shares: Vec<Share>,
    /// For each pair.
    pub foremost: Vec<Option<Factor>>,
}

struct Part {
    factor: Factor,
    ms: f64,
    reason: String,
}

struct Context<'a> {
    settings: &'a [SettingChange],
    /// Why the machines themselves may be slower or faster.
    surroundings: Option<String>,
    slow_host: Option<&'a Finding>,
    source_change: f64,
}

impl Attribution {
    pub fn of(
        before: &Profile,
        after: &Profiled,
        pairing: &Pairing,
        settings: &[SettingChange],
        appeared: &[Finding],
    ) -> Self {
        let [old, new] = pairing.wholes(before, &after.profile);
        let versions = before
            .spark_version
            .as_ref()
            .zip(after.profile.spark_version.as_ref())
            .filter(|(was, is)| was != is);
        let context = Context {
            settings,
            surroundings: all_moved_alike(pairing)
                .or(versions.map(|(was, is)| format!("Spark {was} became {is}."))),
            slow_host: appeared.iter().find(|finding| finding.cause == Cause::SlowHost),
            source_change: log_ratio(old[Gauge::SourceRows], new[Gauge::SourceRows]),
        };
        let (mut parts, mut foremost) = (Vec::new(), Vec::new());
        for pair in &pairing.pairs {
            let own = context.split(pair);
            let is_telling =
                pair.growth(Gauge::WallMs).abs() > LEAST_CHANGE * 2.0 * pair.before[Gauge::WallMs];
            let largest = own.iter().max_by(|one, other| one.ms.abs().total_cmp(&other.ms.abs()));
            foremost.push(largest.filter(|_| is_telling).map(|part| part.factor));
            parts.extend(own);
        }
        let growth = |gauge| new[gauge] - old[gauge];
        let from_to = |gauge| {
            format!(
                "{}, from {}",
                human::duration(new[gauge] as i64),
                human::duration(old[gauge] as i64)
            )
        };
        let wait = format!("Work waited for executors for {}.", from_to(Gauge::ExecutorWaitMs));
        parts.push(Part {
            factor: Factor::Executors,
            ms: growth(Gauge::ExecutorWaitMs),
            reason: wait,
        });
        let idle = format!("It sat idle for {}.", from_to(Gauge::IdleMs));
        parts.push(Part { factor: Factor::Idle, ms: growth(Gauge::IdleMs), reason: idle });
        let difference = new[Gauge::DurationMs].round() - old[Gauge::DurationMs].round();
        let between = difference - parts.iter().map(|part| part.ms).sum::<f64>();
        let reason =
            "Time between stages: start-up, planning, listing, commits and the job's own code."
                .into();
        parts.push(Part { factor: Factor::Driver, ms: between, reason });
        Self { shares: shares(parts, difference as i64), foremost }
    }
}

fn shares(mut parts: Vec<Part>, difference: i64) -> Vec<Share> {
    parts.sort_by(|one, other| other.ms.abs().total_cmp(&one.ms.abs()));
    let mut sums = BTreeMap::<Factor, f64>::new();
    parts.iter().for_each(|part| *sums.entry(part.factor).or_default() += part.ms);
    let share = |(factor, ms): (Factor, f64)| {
        let mut reasons = Vec::new();
        for part in parts.iter().filter(|part| part.factor == factor && part.ms / ms >= 0.1) {
            if reasons.len() < REASONS_GIVEN && !reasons.contains(&part.reason) {
                reasons.push(part.reason.clone());
            }
        }
        if reasons.is_empty() {
            reasons.extend(
                parts
                    .iter()
                    .find(|part| part.factor == factor && part.ms / ms > 0.0)
                    .map(|part| format!("Many stages, such as: {}", part.reason)),
            );
        }
        Share { factor, ms: ms.round() as i64, reasons }
    };
    let mut shares: Vec<_> = sums.into_iter().map(share).filter(|share| share.ms != 0).collect();
    shares.sort_by_key(|share| std::cmp::Reverse(share.ms.unsigned_abs()));
    let rounding = shares.iter().fold(difference, |left, share| left.saturating_sub(share.ms));
    shares.iter_mut().take(1).for_each(|largest| largest.ms = largest.ms.saturating_add(rounding));
    shares
}

/// Zero where either side has none.
fn log_ratio(before: f64, after: f64) -> f64 {
    if before > 0.0 && after > 0.0 { (after / before).ln() } else { 0.0 }
}

fn change_in(pair: &Pair, gauge: Gauge) -> f64 {
    log_ratio(pair.before[gauge], pair.after[gauge])
}

/// As much of `observed` as `possible` covers, if they point the same way.
fn explained(observed: f64, possible: f64) -> f64 {
    if possible.abs() < LEAST_CHANGE {
        0.0
    } else {
        observed.clamp(possible.min(0.0), possible.max(0.0))
    }
}

/// No change of code or settings slows unlike stages by one factor.
fn all_moved_alike(pairing: &Pairing) -> Option<String> {
    let all: f64 = pairing.pairs.iter().map(|pair| pair.before[Gauge::CoreMs]).sum();
    let telling = pairing.pairs.iter().filter(|pair| pair.before[Gauge::CoreMs] >= all / 50.0);
    let changes: Vec<_> = telling
        .map(|pair| {
            let is_same_work = pair.is_matched()
                && pair.change.is_none()
                && change_in(pair, Gauge::Rows).abs() < LEAST_CHANGE;
            if is_same_work { change_in(pair, Gauge::CoreMs) } else { 0.0 }
        })
        .collect();
    let mean = changes.iter().sum::<f64>() / changes.len() as f64;
    let are_alike = changes.iter().all(|change| (0.5..1.6).contains(&(change / mean)));
    (changes.len() >= 3 && mean.abs() > 3.0 * LEAST_CHANGE && are_alike).then(|| {
        format!(
            "All {} main stages took about {} the core time for the same work.",
            changes.len(),
            times(mean)
        )
    })
}

fn times(log: f64) -> String {
    if log < -0.1 {
        format!("{} of", human::percent(log.exp()))
    } else if log < 0.4 {
        format!("{:.2}x", log.exp())
    } else {
        human::times(log.exp())
    }
}

impl Context<'_> {
    fn split(&self, pair: &Pair) -> Vec<Part> {
        let subject = match pair.after_stages.first().or(pair.before_stages.first()) {
            Some(stage) if pair.after_stages.len() > 1 => format!("Stage {stage} and its like"),
            Some(stage) => format!("Stage {stage}"),
            None => "A stage".into(),
        };
        let difference = pair.growth(Gauge::WallMs);
        if !pair.is_matched() {
            let which = if difference > 0.0 { "New work" } else { "Work no longer done" };
            return vec![Part {
                factor: Factor::Plan,
                ms: difference,
                reason: format!("{which}: {}.", pair.shape),
            }];
        }
        let floored = |gauge| log_ratio(pair.before[gauge].max(1.0), pair.after[gauge].max(1.0));
        let (whole, mut work) = (floored(Gauge::WallMs), floored(Gauge::CoreMs));
        let mut balance = whole - work;
        let mut logs = Vec::new();
        let mut take = |from: &mut f64, possible: f64, factor, reason: String| {
            let taken = explained(*from, possible);
            *from -= taken;
            logs.push((factor, taken, reason));
        };
        let repeats = pair.repeats.ln();
        take(
            &mut work,
            repeats,
            Factor::Plan,
            format!("{subject} ran {} as often.", times(repeats)),
        );
        let useful = |side: &Levels| {
            (side[Gauge::CoreMs] - side[Gauge::WastedMs]).max(1.0) / side[Gauge::CoreMs].max(1.0)
        };
        let failures = format!(
            "{subject} lost {} of core time to failed and repeated tasks, from {}.",
            human::duration(pair.after[Gauge::WastedMs] as i64),
            human::duration(pair.before[Gauge::WastedMs] as i64)
        );
        let waste = log_ratio(useful(&pair.after), useful(&pair.before));
        take(&mut work, waste, Factor::Environment, failures);
        let (data, noun) = self.data_change(pair);
        let data = if data == 0.0 { 0.0 } else { data - repeats };
        take(
            &mut work,
            data * MOST_DATA_EXPONENT,
            Factor::Data,
            format!("{subject} read {} the {noun}.", times(data)),
        );
        // Fewer tasks on the same cores each run faster, which is a part of having fewer slots.
        let slots = -change_in(pair, Gauge::Slots);
        let fewer = format!(
            "{subject} had {:.0} slots, from {:.0}.{}",
            pair.after[Gauge::Slots],
            pair.before[Gauge::Slots],
            self.naming(EXECUTOR_KEYS).map(|keys| format!(" {keys}")).unwrap_or_default()
        );
        take(&mut work, -explained(balance, slots), Factor::Executors, fewer.clone());
        take(&mut balance, slots * MOST_DATA_EXPONENT, Factor::Executors, fewer);
        let (factor, reason) = self.of_work(pair, work, &subject);
        let of_balance = self.of_balance(pair, balance, &subject).unwrap_or_else(|| match factor {
            Factor::Unexplained if data.abs() > LEAST_CHANGE && balance * data < 0.0 => {
                (Factor::Data, format!("{subject} read {} the {noun}.", times(data)))
            }
            _ => (factor, reason.clone()),
        });
        logs.extend([(factor, work, reason), (of_balance.0, balance, of_balance.1)]);
        let mean = if whole.abs() < 1e-9 { pair.after[Gauge::WallMs] } else { difference / whole };
        logs.into_iter()
            .map(|(factor, log, reason)| Part { factor, ms: log * mean, reason })
            .collect()
    }

    /// Under a new plan, only what is read from outside says how much data there is.
    fn data_change(&self, pair: &Pair) -> (f64, &'static str) {
        let (rows, bytes) = (change_in(pair, Gauge::Rows), change_in(pair, Gauge::Bytes));
        match &pair.change {
            Some(change) if change.contains("Scan") || change.contains("Range") => (0.0, "rows"),
            Some(_) => (change_in(pair, Gauge::SourceRows), "input rows"),
            // Partitions and codecs change how much is shuffled, but not what the source holds.
            None if self.naming(PARTITION_KEYS).or(self.naming(SPEED_KEYS)).is_some()
                && pair.after[Gauge::SourceRows] == 0.0 =>
            {
                (explained(rows, self.source_change), "rows")
            }
            None if bytes.abs() > rows.abs() + LEAST_CHANGE => (bytes, "bytes"),
            None => (rows, "rows"),
        }
    }

    fn of_work(&self, pair: &Pair, work: f64, subject: &str) -> (Factor, String) {
        let left = pair.after[Gauge::CoreMs] * (1.0 - (-work).exp());
        let accounts_for = |gauge| pair.growth(gauge) / left > 0.5;
        let spill_moved = pair.growth(Gauge::SpillBytes).abs()
            > pair.before[Gauge::SpillBytes].max(pair.after[Gauge::SpillBytes]) / 4.0;
        let of_memory = self
            .naming(MEMORY_KEYS)
            .filter(|_| spill_moved || pair.growth(Gauge::GcMs) / left > 0.25);
        let of_tasks = self.of_task_count(pair, subject).or(of_memory
            .map(|keys| format!("{subject} spilled or collected garbage differently. {keys}")));
        let cost = format!("{subject} took {} the core time for the same work", times(work));
        if let Some(change) = &pair.change {
            return (Factor::Plan, change.clone());
        }
        match (of_tasks, self.naming(SPEED_KEYS), self.slow_host, &self.surroundings) {
            (Some(reason), ..) => (Factor::Settings, reason),
            (_, Some(keys), ..) => (Factor::Settings, format!("{cost}. {keys}")),
            (.., Some(finding), _) => (Factor::Environment, finding.summary.clone()),
            (.., Some(reason)) => (Factor::Environment, reason.clone()),
            _ if pair.after[Gauge::Tasks] != pair.before[Gauge::Tasks] * pair.repeats
                && change_in(pair, Gauge::Rows).abs() < LEAST_CHANGE
                && change_in(pair, Gauge::Tasks).abs() > 10.0 * LEAST_CHANGE =>
            {
                (
                    Factor::Plan,
                    format!(
                        "{subject} had {:.0} tasks, from {:.0}, by the code or the layout of its input.",
                        pair.after[Gauge::Tasks],
                        pair.before[Gauge::Tasks]
                    ),
                )
            }
            _ if accounts_for(Gauge::WaitMs) && work.abs() > 3.0 * LEAST_CHANGE => (
                Factor::Environment,
                format!(
                    "{cost}, and the difference lies in waiting: for a store, the network or a busy machine."
                ),
            ),
            _ => (
                Factor::Unexplained,
                format!(
                    "{cost}: a change inside the job's own functions, other machines, or noise."
                ),
            ),
        }
    }

    fn of_balance(&self, pair: &Pair, balance: f64, subject: &str) -> Option<(Factor, String)> {
        let skew = change_in(pair, Gauge::DataSkew);
        let by_data = || {
            (skew.abs() > 4.0 * LEAST_CHANGE && skew * balance > 0.0).then(|| {
                let [was, is] =
                    [&pair.before, &pair.after].map(|side| human::times(side[Gauge::DataSkew]));
                (
                    Factor::Data,
                    format!("{subject}'s largest partition holds {is} the mean, from {was}."),
                )
            })
        };
        let by_settings =
            self.of_task_count(pair, subject).map(|reason| (Factor::Settings, reason));
        pair.change.is_none().then(|| by_settings.or_else(by_data))?
    }

    fn of_task_count(&self, pair: &Pair, subject: &str) -> Option<String> {
        let keys = self
            .naming(PARTITION_KEYS)
            .filter(|_| (change_in(pair, Gauge::Tasks) - pair.repeats.ln()).abs() > LEAST_CHANGE)?;
        Some(format!(
            "{subject} had {:.0} tasks, from {:.0}. {keys}",
            pair.after[Gauge::Tasks],
            pair.before[Gauge::Tasks]
        ))
    }

    fn naming(&self, words: &[&str]) -> Option<String> {
        let keys = self
            .settings
            .iter()
            .map(|change| &change.key)
            .filter(|key| words.iter().any(|word| key.contains(word)));
        Some(human::list(keys, REASONS_GIVEN))
            .filter(|keys| !keys.is_empty())
            .map(|keys| format!("{keys} changed."))
    }
}
