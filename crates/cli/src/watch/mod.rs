//! `watch` and `replay`.

mod viewer;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, anyhow, bail};
use sparkwhy_live::{Gate, Listening, Options, Source, Watched};
use sparkwhy_render::views;
use sparkwhy_report::human;

use crate::args::Format;
use crate::args::watch::{Replay, Watch};
use crate::inputs::{keep_apart, located};
use crate::{Status, TRIPPED, commands, output, release};
use viewer::Viewer;

pub const TOKEN: &str = "SPARKWHY_TOKEN";
pub const WEBHOOK: &str = "SPARKWHY_WEBHOOK";

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

pub fn watch(arguments: &Watch) -> Result<Status> {
    let Watch { source, listen, terms, output, .. } = arguments;
    let mut config = arguments.files.load(&Default::default())?;
    terms.apply_to(&mut config)?;
    let read: Vec<_> = source.iter().chain(&arguments.baseline).cloned().collect();
    keep_apart(&read, output.output.as_deref())?;
    let source = match listen {
        Some(address) => {
            let tls = arguments.tls_cert.clone().zip(arguments.tls_key.clone());
            Source::Listener(Listening { address: *address, token: variable(TOKEN), tls })
        }
        None => named_source(source.clone().unwrap_or_default())?,
    };
    let baseline = arguments.baseline.as_deref().map(release::read_baseline).transpose()?;
    let options = Options {
        captures: (!arguments.no_captures).then(|| arguments.captures.clone()),
        heap_histograms: arguments.heap_histograms,
        fetch_logs: arguments.fetch_logs,
        ui: arguments.ui.clone(),
        metrics: arguments.metrics,
        webhook: arguments.webhook.clone().or_else(|| variable(WEBHOOK)),
        patience: arguments.patience,
        gate: baseline.map(|baseline| Gate { baseline, window: terms.window }),
    };
    output.check_writable()?;
    // The terminal is handed back before anything is printed.
    let Watched { diagnosis, judgement } = sparkwhy_live::watch(
        source,
        options,
        &config,
        &mut Viewer::new(output.format, terms.rollback.clone())?,
    )?;
    let report = &diagnosis.report;
    match output.format {
        Format::Json => output.write(&(serde_json::to_string(report)? + "\n"))?,
        Format::Html => output.write(&sparkwhy_render::page(&diagnosis))?,
        Format::Text | Format::Markdown => output.print(report, |report| {
            let mut document =
                judgement.iter().flatten().next().map(views::judgement).unwrap_or_default();
            document.append(views::diagnosis(report, arguments.all));
            document
        })?,
    }
    match judgement.transpose().map_err(|problem| anyhow!("the gate cannot judge: {problem}"))? {
        Some(judgement) if !judgement.passed => Ok(TRIPPED),
        _ => Ok(commands::status(std::slice::from_ref(report), arguments.fail_on)),
    }
}

fn named_source(named: PathBuf) -> Result<Source> {
    let text = named.to_string_lossy().trim().to_owned();
    let has_port = text
        .split('/')
        .next()
        .and_then(|host| host.rsplit_once(':'))
        .is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    match text.split_once("://") {
        _ if named.exists() => Ok(Source::Log(named)),
        Some(("http" | "https", _)) => Ok(Source::Driver(text)),
        Some(("file", path)) => Ok(Source::Log(path.into())),
        Some(_) => {
            bail!("a log in a store cannot be followed; give the driver's UI, or use --listen")
        }
        None if has_port => Ok(Source::Driver(text)),
        None => Ok(Source::Log(named)),
    }
}

pub fn replay(Replay { log, to }: Replay) -> Result<()> {
    let (inputs, began) = (located(vec![log], None)?, Instant::now());
    let sent = sparkwhy_live::replay(inputs, &to, variable(TOKEN))?;
    output::tell(&format!(
        "sent {} in {}",
        human::counted(sent.events, "event"),
        human::duration(began.elapsed().as_millis() as i64)
    ));
    Ok(())
}
