use anyhow::{Result, bail, ensure};
use sparkwhy_engine::{self as engine, Request, STANDARD_QUANTILES, Scope, Target, spelling};
use sparkwhy_render::{Document, views};
use sparkwhy_report::{Report, Severity};

use crate::args::{Command, ConfForm, Diagnose, FailOn, Findings, Format, Lint, Logs, Output};
use crate::inputs::{ask, input};
use crate::{DONE, Status, TRIPPED, config, manual, output, release, submit, watch};

pub fn run(command: Command) -> Result<Status> {
    match command {
        Command::Diagnose(arguments) => return diagnose(arguments),
        Command::Lint(arguments) => return lint(arguments),
        Command::Run { retry, all, submit } => return submit::run(submit, retry, all),
        Command::Tune { runs, goal, submit } => submit::tune(submit, goal, runs),
        Command::Watch(arguments) => return watch::watch(&arguments),
        Command::Replay(arguments) => watch::replay(arguments),
        Command::Compare(arguments) => release::compare(arguments),
        Command::Baseline(arguments) => release::baseline(arguments),
        Command::Gate(arguments) => return release::gate(arguments),
        Command::Bundle(arguments) => release::bundle(arguments),
        Command::Stages { logs, stage: None, output, .. } => {
            output.print(&*ask(logs, None, &output, engine::stages)?, views::stages)
        }
        Command::Stages { logs, stage: Some(id), quantiles, output } => {
            let quantiles = quantiles.as_deref().unwrap_or(&STANDARD_QUANTILES);
            output.print(
                &*ask(logs, None, &output, |request| engine::stage(request, id, quantiles))?,
                views::stage_details,
            )
        }
        Command::Executors { logs, output } => {
            output.print(&*ask(logs, None, &output, engine::executors)?, views::executors)
        }
        Command::Plan { logs, sql, output } => output.print(
            &*ask(logs, None, &output, |request| engine::plans(request, sql))?,
            views::plans,
        ),
        Command::Explain { id, all, output } => explain(id.as_deref(), all, &output),
        Command::Mcp { files } => {
            let config = files.load(&Default::default())?;
            let places = engine::places(&config);
            Ok(sparkwhy_mcp::serve(config, places)?)
        }
        Command::Completions { shell } => manual::completions(shell),
        Command::Man { output } => manual::man(output.as_deref()),
        Command::Schema => {
            Output::default().write(&format!("{:#}\n", sparkwhy_report::json_schema()))
        }
    }
    .map(|()| DONE)
}

fn diagnose(arguments: Diagnose) -> Result<Status> {
    let Diagnose { logs, sql, job_group, since, fetch_logs, sharing, files, findings } = arguments;
    let (config, scope) = (files.load(&findings.limits)?, Scope { sql, job_group, since });
    ensure!(
        !sharing.anonymize || findings.rewrite.is_none(),
        "--anonymize does not apply to --rewrite, which prints your own script"
    );
    let (sharing, fetch_logs, output) = (sharing.into(), fetch_logs.into(), &findings.output);
    let reports = if output.format == Format::Html {
        let runs = ask(logs, Some(&config), output, |request| {
            engine::diagnose_in_detail(Request { fetch_logs, ..request }, &scope, sharing, &config)
        })?;
        if let [only] = &runs[..] {
            output.write(&sparkwhy_render::page(only))?;
            return Ok(status(std::slice::from_ref(&only.report), findings.fail_on));
        }
        runs.into_iter().map(|run| run.report).collect()
    } else {
        ask(logs, Some(&config), output, |request| {
            engine::diagnose(Request { fetch_logs, ..request }, &scope, sharing, &config)
        })?
    };
    conclude(&reports, &findings, |reports| views::diagnoses(reports, findings.all))
}

fn lint(arguments: Lint) -> Result<Status> {
    let Lint { inputs, spark_version, java_version, findings } = arguments;
    let target =
        Target { spark: spark_version, java: java_version, limits: (&findings.limits).into() };
    let logs = Logs::of(inputs);
    let reports = ask(logs, None, &findings.output, |request| engine::lint(request, &target))?;
    conclude(&reports, &findings, |reports| views::lints(reports, findings.all))
}

fn conclude(
    reports: &[Report],
    findings: &Findings,
    view: impl FnOnce(&[Report]) -> Document,
) -> Result<Status> {
    let Findings { fail_on, output, .. } = findings;
    match reports {
        _ if findings.print_conf.is_some() || findings.rewrite.is_some() => {
            print_conf(reports, findings)?
        }
        [only] => output.print(only, |_| view(reports))?,
        several if output.format == Format::Json => {
            let lines = several.iter().map(|report| Ok(serde_json::to_string(report)? + "\n"));
            output.write(&lines.collect::<Result<String>>()?)?;
        }
        several => output.print(several, view)?,
    }
    Ok(status(reports, *fail_on))
}

pub fn status(reports: &[Report], fail_on: Option<FailOn>) -> Status {
    let limit = fail_on.map(|fail_on| match fail_on {
        FailOn::Warning => Severity::Warning,
        FailOn::Critical => Severity::Critical,
    });
    let tripped = limit.is_some_and(|limit| {
        reports.iter().flat_map(|report| &report.findings).any(|finding| finding.severity >= limit)
    });
    if tripped { TRIPPED } else { DONE }
}

fn print_conf(reports: &[Report], findings: &Findings) -> Result<()> {
    let [report @ Report { conf, .. }] = reports else {
        bail!(
            "the input holds {} runs or commands, and settings are printed for one",
            reports.len()
        );
    };
    if conf.is_empty() {
        output::tell("note: there is no setting to change");
    }
    findings.output.write(&match (&findings.rewrite, findings.print_conf) {
        (Some(script), _) => {
            let target = findings.output.output.as_ref().and_then(|path| path.canonicalize().ok());
            ensure!(
                target.is_none() || target != script.canonicalize().ok(),
                "the output has placeholders for secrets, so it may not replace the script"
            );
            engine::rewrite(input(script.clone()), report)?
        }
        (_, Some(ConfForm::Properties)) => {
            spelling::as_properties(conf).into_iter().map(|line| line + "\n").collect()
        }
        _ => spelling::as_flags(conf).join(" ") + "\n",
    })
}

fn explain(id: Option<&str>, all: bool, output: &Output) -> Result<()> {
    let found = engine::explain(id, &config::load(None, &[])?.signatures)?;
    output.print(&*found, if all || id.is_some() { views::explanations } else { views::index })
}
