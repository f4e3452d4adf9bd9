//! Constructed histories, with seeded noise. `--nocapture` prints the rates that docs/server.md gives.

use fastrand::Rng;
use jiff::Timestamp;
use jiff::civil::{DateTime, Weekday};
use jiff::tz::Offset;
use sparkwhy_fleet::{HostPaces, is_news, slow_hosts, trend};
use sparkwhy_report::{Indicator, Origin, Outcome, RunSummary, Trend};

const JOBS: u64 = 200;
const DAY: i64 = 24;

/// Runs of ten minutes times `factor`, of which one in 30 is a spike of up to three times as long.
fn history(
    seed: u64,
    runs: usize,
    hours_apart: i64,
    noise: f64,
    factor: impl Fn(usize, DateTime) -> f64,
) -> Vec<RunSummary> {
    let mut rng = Rng::with_seed(seed);
    let run = |place: usize| {
        let start =
            Timestamp::from_second(1_767_225_600 + place as i64 * hours_apart * 3600).unwrap();
        let normal = (0..12).map(|_| rng.f64()).sum::<f64>() - 6.0;
        let spike = if rng.u8(..30) == 0 { 1.0 + 2.0 * rng.f64() } else { 1.0 };
        let ms =
            6e5 * (normal * noise).exp() * spike * factor(place, Offset::UTC.to_datetime(start));
        RunSummary {
            duration_ms: Some(ms as i64),
            outcome: Some(Outcome::Succeeded),
            ..RunSummary::bare(place.to_string(), start, Origin::Log)
        }
    };
    (0..runs).map(run).collect()
}

fn trend_of(runs: &[RunSummary]) -> Trend {
    trend("job", &Vec::from_iter(runs))
}

fn places(trend: &Trend) -> Vec<usize> {
    trend.shifts.iter().map(|shift| shift.first.application_id.parse().unwrap()).collect()
}

fn count(name: &str, holds: impl Fn(u64) -> bool) -> usize {
    let count = (0..JOBS).filter(|seed| holds(*seed)).count();
    println!("{name}: {count} of {JOBS}");
    count
}

#[test]
fn noise_spikes_growth_and_two_kinds_of_run_are_no_shift() {
    let alarms = |name, noise, factor: fn(usize, DateTime) -> f64| {
        count(name, |seed| {
            let trend = trend_of(&history(seed, 100, DAY, noise, factor));
            !trend.shifts.is_empty() || !trend.patterns.is_empty()
        })
    };
    assert!(alarms("steady, 5% noise", 0.05, |_, _| 1.0) <= 4);
    assert!(alarms("steady, 10% noise", 0.1, |_, _| 1.0) <= 4);
    assert!(alarms("steady, 25% noise", 0.25, |_, _| 1.0) <= 4);
    assert!(
        alarms("1% more each run, 5% noise", 0.05, |place, _| 1.01_f64.powi(place as i32)) <= 20
    );
    assert!(
        alarms("every third run doubled", 0.05, |place, _| if place % 3 == 0 { 2.0 } else { 1.0 })
            <= 4
    );
}

#[test]
fn a_step_is_found_at_its_run() {
    let found = |name, noise, factor, runs, off_by| {
        count(name, |seed| {
            let history =
                history(seed, runs, DAY, noise, |place, _| if place < 60 { 1.0 } else { factor });
            matches!(places(&trend_of(&history))[..], [place] if place.abs_diff(60) <= off_by)
        })
    };
    assert!(found("doubled, 10% noise, 3 runs later, exact", 0.1, 2.0, 63, 0) >= 150);
    assert!(found("50% more, 10% noise, 12 runs later, within 1", 0.1, 1.5, 72, 1) >= 170);
    assert!(found("30% more, 5% noise, 12 runs later, within 1", 0.05, 1.3, 72, 1) >= 170);
    assert!(found("30% more, 10% noise, 30 runs later, within 3", 0.1, 1.3, 90, 3) >= 120);
}

#[test]
fn a_regression_is_news_once_and_holds_until_it_is_undone() {
    let runs =
        history(1, 80, DAY, 0.05, |place, _| if (30..50).contains(&place) { 2.0 } else { 1.0 });
    let news = (1..=runs.len()).filter(|known| {
        let earlier = trend_of(&runs[..known - 1]);
        trend_of(&runs[..*known]).shifts.iter().any(|shift| is_news(shift, &earlier))
    });
    assert_eq!(Vec::from_iter(news), [33]);
    let whole = trend_of(&runs);
    assert_eq!(places(&whole), [30, 50]);
    let standing: Vec<_> =
        whole.shifts.iter().map(|shift| (shift.is_regression, shift.holds)).collect();
    assert_eq!(standing, [(true, false), (false, true)]);
}

#[test]
fn the_end_of_a_dip_is_no_regression_and_the_loss_of_a_lasting_gain_is() {
    for (end, is_regression) in [(25, false), (60, true)] {
        let runs =
            history(
                4,
                end + 8,
                DAY,
                0.05,
                |place, _| if (20..end).contains(&place) { 0.3 } else { 1.0 },
            );
        let found = trend_of(&runs);
        assert_eq!((places(&found), found.shifts[1].is_regression), (vec![20, end], is_regression));
    }
}

#[test]
fn failed_runs_and_sessions_set_no_level_and_a_stage_metric_shifts_alone() {
    let mut runs = history(2, 40, DAY, 0.05, |place, _| if place < 20 { 1.0 } else { 0.1 });
    runs[20..].iter_mut().for_each(|run| run.outcome = Some(Outcome::Failed));
    assert_eq!(places(&trend_of(&runs)), [0; 0]);

    runs[12..].iter_mut().for_each(|run| run.spill_bytes = 5 << 30);
    let [shift] = &trend_of(&runs).shifts[..] else { panic!("expected one shift") };
    assert_eq!((shift.moves[0].indicator, shift.is_regression), (Indicator::Spill, false));
    assert_eq!(shift.summary, "Spill went from 0 B to 5.0 GiB.");

    runs.iter_mut().for_each(|run| run.is_comparable = false);
    assert!(trend_of(&runs).not_checked.unwrap().contains("spark.sparkwhy.job"));
}

#[test]
fn calendar_patterns_are_named_and_are_no_shifts() {
    type When = fn(DateTime) -> bool;
    let cases: [(&str, i64, usize, When); _] = [
        ("from 00:00 to 00:59 UTC on the 1st of the month", 1, 24 * 160, |at| {
            at.day() == 1 && at.hour() == 0
        }),
        ("from 09:00 to 16:59 UTC each day", 1, 24 * 14, |at| (9..17).contains(&at.hour())),
        ("on Saturdays and Sundays", 1, 24 * 56, |at| {
            matches!(at.weekday(), Weekday::Saturday | Weekday::Sunday)
        }),
        ("on Mondays", DAY, 60, |at| at.weekday() == Weekday::Monday),
        ("on the last day of the month", DAY, 130, |at| at.day() == at.days_in_month()),
    ];
    for (words, hours_apart, runs, when) in cases {
        let is_named = |seed: &u64| {
            let trend = trend_of(&history(*seed, runs, hours_apart, 0.08, |_, at| {
                if when(at) { 2.0 } else { 1.0 }
            }));
            matches!(&trend.patterns[..], [only] if only.when == words && (1.6..2.4).contains(&only.factor))
        };
        let named = (0..20).filter(is_named).count();
        println!("{words}: {named} of 20");
        assert!(named >= 17, "{words}: {named}");
    }
    let office =
        history(3, 24 * 14, 1, 0.08, |_, at| if (9..17).contains(&at.hour()) { 2.0 } else { 1.0 });
    assert_eq!(places(&trend_of(&office)), [0; 0]);
}

#[test]
fn a_host_is_slow_only_across_jobs_and_only_of_late() {
    let paces = |pairs: &[(&str, f32)]| {
        HostPaces::from_iter(pairs.iter().map(|(host, factor)| (host.to_string(), *factor)))
    };
    let runs = (0..60).map(|age| {
        let mut paces =
            paces(&[("sick", 1.8), ("mended", if age < 10 { 1.0 } else { 3.0 }), ("well", 1.0)]);
        paces.extend((age % 4 == 0).then(|| ("holds-hot-data".into(), 4.0)));
        (["a", "b", "c", "d"][age % 4], paces)
    });
    let runs: Vec<_> = runs.collect();
    let found = slow_hosts(runs.iter().map(|(job, paces)| (*job, paces)));
    let found: Vec<_> = found
        .iter()
        .map(|slow| (slow.host.as_str(), slow.factor, slow.slow_runs, slow.jobs))
        .collect();
    assert_eq!(found, [("sick", 1.8, 20, 4)]);
}
