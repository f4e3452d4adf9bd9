//! Spends a budget of runs on the engine's experiments, and then tests the best against the noise.

use std::time::Duration;

use sparkwhy_engine::Experiment;
use sparkwhy_report::{Attempt, Conf, Goal, SCHEMA_VERSION, Trial, Tuning, human};

use crate::noise::{Difference, mean};
use crate::{Error, Job, process, signals};

/// One as it is, one experiment, two repeats of that, and one more as it is.
pub const FEWEST_RUNS: u32 = 5;
const REPEATS: usize = 2;
/// From this many runs on, two are spent as it is before any experiment.
const ROOMY_BUDGET: usize = 8;
const MOST_REPEATS: usize = 4;
/// An experiment is built on only if it gains this share.
const LEAST_GAIN: f64 = 0.03;
/// A trial is stopped at this many times the first run's time, since it may never get executors.
const PATIENCE: u64 = 3;
/// Without prices: clouds charge about as much for a core as for 8 GiB.
const CORES_PER_GIB: f64 = 0.125;
const AS_IT_IS: &str = "as it is";
const REPEAT: &str = "repeat of the best";

struct Search<'a> {
    job: Job<'a>,
    goal: Goal,
    budget: usize,
    trials: Vec<Trial>,
}

pub fn tune(job: Job, goal: Goal, runs: u32) -> Result<Tuning, Error> {
    if job.is_remote() {
        return Err(Error::Refused(
            "tune needs the driver here, to read and to stop its trials: use --deploy-mode client",
        ));
    }
    process::refuse_input_that_runs_out()?;
    let mut search = Search { job, goal, budget: runs as usize, trials: Vec::new() };
    let best = search.explore()?;
    // The run that made these settings the best may have been lucky, so it does not count.
    while !best.is_empty() && search.can_run(1) && search.wants_repeats(&best) {
        let (before, after) = (search.scores(AS_IT_IS).len(), search.scores(REPEAT).len());
        match after >= REPEATS && before + 1 < after {
            true => search.trial(AS_IT_IS, &Conf::new())?,
            false => search.trial(REPEAT, &best)?,
        };
    }
    // Caches warm up and clusters empty, which would flatter whatever runs last.
    if !best.is_empty() && search.can_run(0) && !search.has_failed(&best) {
        search.trial(AS_IT_IS, &Conf::new())?;
    }
    Ok(search.conclude(best))
}

impl Search<'_> {
    fn can_run(&self, reserve: usize) -> bool {
        self.trials.len() + reserve < self.budget && !signals::interrupted()
    }

    fn trial(
        &mut self,
        purpose: &str,
        conf: &Conf,
    ) -> Result<Option<(f64, Vec<Experiment>)>, Error> {
        (self.job.tell)(&format!(
            "Run {} of at most {}: {purpose}",
            self.trials.len() + 1,
            self.budget
        ));
        let most = self.trials.first().map(|first| {
            Duration::from_millis(first.attempt.wall_ms as u64 * PATIENCE)
                .max(Duration::from_secs(10))
        });
        let ran = self.job.attempt(conf, Some(self.goal), most)?;
        let failed_more = self
            .trials
            .first()
            .is_some_and(|first| ran.attempt.failed_jobs > first.attempt.failed_jobs);
        let score = score(&ran.attempt, self.goal)
            .filter(|_| ran.attempt.exit_status == 0 && !ran.was_stopped && !failed_more);
        self.trials.push(Trial { purpose: purpose.into(), attempt: ran.attempt, score });
        Ok(score.map(|score| (score, ran.examined.experiments)))
    }

    fn scores(&self, purpose: &str) -> Vec<f64> {
        self.trials
            .iter()
            .filter(|trial| trial.purpose == purpose)
            .filter_map(|trial| trial.score)
            .collect()
    }

    /// Each experiment starts from the best settings so far, and from what their run showed.
    fn explore(&mut self) -> Result<Conf, Error> {
        let (mut best, mut experiments) = (Conf::new(), Vec::new());
        while self.trials.len() <= usize::from(self.budget >= ROOMY_BUDGET) && self.can_run(0) {
            match self.trial(AS_IT_IS, &best)? {
                Some((_, suggested)) if !suggested.is_empty() => experiments = suggested,
                _ => return Ok(best),
            }
        }
        let mut least = mean(&self.scores(AS_IT_IS));
        while self.can_run(REPEATS + 1) {
            let on_top = |experiment: &Experiment| {
                best.clone().into_iter().chain(experiment.conf.clone()).collect::<Conf>()
            };
            let is_new = |(conf, _): &(Conf, String)| {
                self.trials.iter().all(|trial| trial.attempt.conf != *conf)
            };
            let Some((conf, purpose)) =
                experiments.iter().map(|one| (on_top(one), one.purpose.clone())).find(is_new)
            else {
                break;
            };
            if let Some((score, next)) = self
                .trial(&purpose, &conf)?
                .filter(|(score, _)| *score < least * (1.0 - LEAST_GAIN))
            {
                (best, least, experiments) = (conf, score, next);
            }
        }
        Ok(best)
    }

    fn has_failed(&self, conf: &Conf) -> bool {
        self.trials.iter().any(|trial| trial.attempt.conf == *conf && trial.score.is_none())
    }

    fn wants_repeats(&self, best: &Conf) -> bool {
        self.scores(REPEAT).len() < MOST_REPEATS
            && !self.has_failed(best)
            && !self.has_failed(&Conf::new())
    }

    fn conclude(self, best: Conf) -> Tuning {
        let (goal, difference) =
            (self.goal, Difference::between(&self.scores(AS_IT_IS), &self.scores(REPEAT)));
        let figures = |difference: &Difference| {
            (human::percent(difference.gain), human::percent(difference.noise))
        };
        let first = self.trials.first().map(|trial| &trial.attempt);
        let is_a_win = !self.has_failed(&best)
            && !signals::interrupted()
            && difference.as_ref().is_some_and(Difference::is_a_win);
        let conclusion = match difference.as_ref().map(figures) {
            Some((gain, noise)) if is_a_win => format!("These settings save {gain} of the {goal}; noise could explain {noise}."),
            _ if signals::interrupted() => "It was told to stop before anything was proven.".into(),
            _ if first.is_some_and(|first| first.exit_status != 0) => "The job fails as it is. Cure that first, with sparkwhy run.".into(),
            _ if first.is_some_and(|first| first.core_hours.is_none()) => "The run left no event log on this machine to go by. Give it a local spark.eventLog.dir, or none.".into(),
            _ if self.has_failed(&best) => "No win: a repeat of the best settings failed.".into(),
            Some((gain, noise)) => format!("No win: in repeats the best settings saved {gain} of the {goal}, and noise could explain {noise}."),
            None if self.trials.iter().all(|trial| trial.purpose == AS_IT_IS) => format!("The run shows no setting that would lower its {goal} within the limits."),
            None => format!("No win: no trial lowered the {goal}."),
        };
        let conf = if is_a_win { best } else { Conf::new() };
        let (gain, noise) =
            difference.map(|difference| (difference.gain, difference.noise)).unzip();
        Tuning {
            schema: SCHEMA_VERSION,
            goal,
            gain,
            noise,
            conclusion,
            command: self.job.shown_with(&conf),
            conf,
            trials: self.trials,
        }
    }
}

fn score(attempt: &Attempt, goal: Goal) -> Option<f64> {
    match goal {
        Goal::Time => Some(attempt.wall_ms as f64),
        Goal::Cost => attempt.cost.or_else(|| {
            Some(attempt.core_hours? + attempt.memory_hours.unwrap_or(0.0) * CORES_PER_GIB)
        }),
    }
}
