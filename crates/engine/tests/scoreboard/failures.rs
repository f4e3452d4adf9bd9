//! Failed runs, on all their logs and on less; and the healthy ones, which must raise no alarm.

use std::io::Cursor;

use sparkwhy_engine::{Config, Input, Progress, Request, Scope};
use sparkwhy_report::{Cause, Confidence, Outcome};

use crate::cases::Case;
use crate::{Checks, pastes};

type Verdict = Option<(Cause, Confidence)>;
type Inputs = fn(&Case) -> Vec<Input>;

const EVIDENCE: &[(&str, Inputs)] = &[
    ("all logs", |case| files(case, |_| true)),
    ("event log only", |case| files(case, |name| name.starts_with("eventlog"))),
    ("text logs only", |case| files(case, |name| !name.starts_with("eventlog"))),
    ("paste only", |case| {
        case.driver_log().map(|log| pasted(pastes::from_driver_log(&log))).unwrap_or_default()
    }),
];
/// Each set, and the share of its failures that must be named from all logs.
const SETS: &[(&str, f64)] =
    &[("first", 0.95), ("second", 0.9), ("third", 0.9), ("constructed", 0.9)];
/// Healthy runs that caught a failure, which their event logs alone cannot tell from one that ended them.
const CAUGHT_UNSEEN: &[&str] = &["caught-last-query", "caught-read-then-fallback"];
const RIGHT_AT_HIGH_CONFIDENCE: f64 = 0.7;

#[derive(Default)]
struct Score {
    cases: u32,
    right: u32,
    right_and_sure: u32,
    undecided: u32,
    wrong: u32,
    wrong_and_sure: u32,
}

fn files(case: &Case, wanted: fn(&str) -> bool) -> Vec<Input> {
    case.files()
        .into_iter()
        .filter(|path| wanted(path.file_name().unwrap().to_str().unwrap()))
        .map(Input::Path)
        .collect()
}

fn pasted(text: String) -> Vec<Input> {
    vec![Input::Stream { name: "paste".into(), reader: Box::new(Cursor::new(text)) }]
}

fn verdict(inputs: Vec<Input>, config: &Config) -> Verdict {
    let request = Request {
        inputs,
        application: None,
        attempt: None,
        fetch_logs: false.into(),
        progress: &Progress::default(),
    };
    let reports = sparkwhy_engine::diagnose(
        request,
        &Scope::default(),
        sparkwhy_engine::Sharing::AsRecorded,
        config,
    )
    .ok()?
    .value;
    assert_eq!(
        reports.len(),
        1,
        "one run's logs gave several reports: {:?}",
        reports.iter().map(|report| &report.sources).collect::<Vec<_>>()
    );
    reports[0].verdict().map(|finding| (finding.cause, finding.confidence))
}

fn describe(verdict: Verdict) -> String {
    verdict.map_or("nothing".into(), |(cause, confidence)| format!("{cause} ({confidence})"))
}

fn score(
    cases: &[&Case],
    (evidence, inputs): (&str, Inputs),
    config: &Config,
    misses: &mut Vec<String>,
) -> Score {
    let mut score = Score::default();
    for case in cases {
        let (truth, verdict) = (case.cause.unwrap(), verdict(inputs(case), config));
        let (cause, is_sure) = verdict.map_or((Cause::Unknown, false), |(cause, confidence)| {
            (cause, confidence == Confidence::High)
        });
        let (is_right, is_wrong) =
            (verdict.is_some() && cause == truth, cause != truth && cause != Cause::Unknown);
        score.cases += 1;
        score.right += u32::from(is_right);
        score.right_and_sure += u32::from(is_right && is_sure);
        score.undecided += u32::from(!is_right && !is_wrong);
        score.wrong += u32::from(is_wrong);
        score.wrong_and_sure += u32::from(is_wrong && is_sure);
        misses.extend(
            (is_wrong || !is_right && evidence == EVIDENCE[0].0)
                .then(|| format!("{}, {evidence}: {} for {truth}", case.name, describe(verdict))),
        );
    }
    score
}

pub fn score_all(all: &[Case], checks: &mut Checks, misses: &mut Vec<String>) {
    let (config, cases) = (&Config::default(), all);
    println!(
        "| set | evidence | failures | right | of those, high confidence | unknown | wrong | of those, high confidence |\n{}|",
        "| --- ".repeat(8)
    );
    for (set, target) in SETS {
        let failures: Vec<_> =
            all.iter().filter(|case| case.set == *set && case.outcome == Outcome::Failed).collect();
        for evidence in if *set == "constructed" { &EVIDENCE[..1] } else { EVIDENCE } {
            let Score { cases, right, right_and_sure, undecided, wrong, wrong_and_sure } =
                score(&failures, *evidence, config, misses);
            let (share, sure) =
                (f64::from(right) / f64::from(cases), f64::from(right_and_sure) / f64::from(right));
            println!(
                "| {set} | {} | {cases} | {right} ({:.0}%) | {right_and_sure} ({:.0}%) | {undecided} | {wrong} | {wrong_and_sure} |",
                evidence.0,
                share * 100.0,
                sure * 100.0
            );
            checks.push((
                format!("{set}, {}: nothing wrong at high confidence", evidence.0),
                wrong_and_sure == 0,
            ));
            if evidence.0 == EVIDENCE[0].0 {
                checks.push((
                    format!("{set}: the true cause in {:.0}%", target * 100.0),
                    share >= *target,
                ));
                checks.extend((*set != "constructed").then(|| {
                    (
                        format!("{set}: most right verdicts at high confidence"),
                        sure >= RIGHT_AT_HIGH_CONFIDENCE,
                    )
                }));
            }
        }
    }

    let healthy: Vec<_> =
        cases.iter().filter(|case| case.cause.is_none() && case.name != "speculation").collect();
    let alarms = healthy.iter().flat_map(|case| {
        EVIDENCE[..3].iter().filter_map(move |(evidence, inputs)| {
            Some((case, evidence, verdict(inputs(case), config)?))
        })
    });
    let (unseen, alarms): (Vec<_>, Vec<_>) = alarms.partition(|(case, evidence, _)| {
        **evidence == EVIDENCE[1].0 && CAUGHT_UNSEEN.contains(&case.name.as_str())
    });
    let alarms: Vec<_> = alarms
        .into_iter()
        .map(|(case, evidence, verdict)| {
            format!("{}, {evidence}: {} on a healthy run", case.name, describe(Some(verdict)))
        })
        .collect();
    println!(
        "\nWarnings on {} healthy runs: {}, and {} for a caught failure seen in the event log alone.",
        healthy.len(),
        alarms.len(),
        unseen.len()
    );
    checks.push(("no warning on a healthy run".into(), alarms.is_empty()));
    misses.extend(alarms);

    let (mut tried, mut changed) = (0, 0);
    for case in cases.iter().filter(|case| case.outcome == Outcome::Failed) {
        let Some(clean) = case.driver_log().map(|log| pastes::from_driver_log(&log)) else {
            continue;
        };
        let cause_of = |text| verdict(pasted(text), config).map(|(cause, _)| cause);
        let expected = cause_of(clean.clone());
        for (damage, found) in
            pastes::DAMAGE.iter().map(|(name, damage)| (name, cause_of(damage(&clean))))
        {
            (tried, changed) = (tried + 1, changed + u32::from(found != expected));
            misses.extend((found != expected).then(|| {
                format!("{}, paste with {damage}: {found:?} for {expected:?}", case.name)
            }));
        }
    }
    println!("Damaged pastes with another verdict than the clean paste: {changed} of {tried}.\n");
    checks.push(("damage to a paste changes no verdict".into(), changed == 0));
}
