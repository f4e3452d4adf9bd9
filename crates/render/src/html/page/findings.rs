//! The verdict with its fix, the other findings, and the chain with its log lines.

use maud::{Html, html};
use sparkwhy_report::{Detailed, Evidence, Finding, Retry, Severity, Symptom, human};

use super::{plans, plot_of};
use crate::document::{Line, Tone, inert};
use crate::html::blocks::{self, class};
use crate::views::diagnosis;

const OTHERS_SHOWN: usize = 50;

pub(super) fn all(run: &Detailed) -> Html {
    let (report, verdict) = (&run.report, run.report.verdict());
    let others = &report.findings[usize::from(verdict.is_some())..];
    let is_merged =
        verdict.is_some_and(|verdict| verdict.fix.conf != report.conf) && !report.conf.is_empty();
    let overridden: Vec<_> = report.overridden.iter().map(diagnosis::overridden).collect();
    html! {
        @match verdict {
            Some(finding) => section.card.verdict.(finding.severity) #verdict { (body(run, finding, report.retry, true)) },
            None => section.card.verdict #verdict { h2 { "Cause" } p.lead { (blocks::span(&diagnosis::no_verdict(report))) } },
        }
        @if !others.is_empty() || is_merged || !overridden.is_empty() || !report.ignored.is_empty() {
            section.card {
                h2 { "Also" }
                @for finding in others.iter().take(OTHERS_SHOWN) {
                    details.finding {
                        summary {
                            span.(class(finding.severity.into())) { (diagnosis::label(finding)) } " "
                            span.faint { (inert(&diagnosis::place(finding))) } " "
                            span.good[finding.severity > Severity::Info] { (diagnosis::saving(finding).unwrap_or_default()) }
                            span.gist { (inert(&finding.summary)) }
                        }
                        (body(run, finding, None, false))
                        (steps(run, finding))
                    }
                }
                @if others.len() > OTHERS_SHOWN { p.faint { (others.len() - OTHERS_SHOWN) " more are in the JSON report." } }
                @for ignored in &report.ignored { p.faint { (ignored.cause) " is ignored: " (inert(&ignored.reason)) } }
                (blocks::lines(&Line::list(&overridden), false))
                @if is_merged { h3 { "All settings to change" } (blocks::lines(&diagnosis::flags(&report.conf).collect::<Vec<_>>(), true)) }
            }
        }
    }
}

fn body(run: &Detailed, finding: &Finding, retry: Option<Retry>, is_verdict: bool) -> Html {
    html! {
        div.halves {
            div {
                @if is_verdict {
                    h2 { "Cause" }
                    p.cause { span.(class(Tone::from(finding.severity))) { (finding.cause) } }
                }
                p.tags {
                    span { (finding.severity) } span { (diagnosis::quality(finding)) }
                    @let place = diagnosis::place(finding);
                    @if !place.is_empty() { span { (inert(&place)) } }
                }
                div.lead[is_verdict] { (blocks::lines(&diagnosis::cause(finding), false)) }
                (links(run, finding, is_verdict))
                @if !finding.evidence.is_empty() { details { summary.faint { "The numbers" } (numbers(&finding.evidence)) } }
            }
            div.fix {
                h2 { (diagnosis::remedy_label(finding)) }
                (blocks::lines(&diagnosis::remedy(finding, retry), true))
            }
        }
    }
}

fn links(run: &Detailed, finding: &Finding, is_verdict: bool) -> Html {
    let stages = finding
        .stages
        .iter()
        .take(3)
        .filter_map(|stage| Some((plot_of(run, *stage)?, format!("Tasks of stage {stage}"))));
    let plan = finding.sql_execution.and_then(|query| plans::anchor(run, query, finding.cause));
    let is_of_memory =
        finding.symptom.is_of_memory() || finding.symptom == Symptom::HeartbeatTimeout;
    let sections = [
        (is_verdict && !finding.chain.is_empty(), "chain", "Chain"),
        (is_of_memory && super::memory::is_known(run), "memory", "Memory"),
        (!run.load.is_empty(), "timeline", "Timeline"),
    ];
    let sections = sections
        .into_iter()
        .filter(|(applies, ..)| *applies)
        .map(|(_, id, text)| (id.to_owned(), text.to_owned()));
    let links: Vec<_> = stages.chain(plan.map(|id| (id, "Plan".into()))).chain(sections).collect();
    html! { @if !links.is_empty() { p.links { span.faint { "Evidence" } @for (id, text) in links { a href={ "#" (id) } { (text) } } } } }
}

fn citation(evidence: &Evidence) -> String {
    inert(
        &evidence
            .line
            .map_or(evidence.source.clone(), |line| format!("{}:{line}", evidence.source)),
    )
}

fn numbers(evidence: &[Evidence]) -> Html {
    let value = |one: &Evidence| match (one.value.as_f64(), one.value.as_str()) {
        (Some(number), _) => human::quantity(number, one.unit),
        (_, text) => human::excerpt(&inert(text.unwrap_or_default()), 300),
    };
    html! { ul { @for one in evidence { li { (inert(&one.metric)) ": " (value(one)) " " span.faint { (citation(one)) } } } } }
}

pub(super) fn chain(run: &Detailed) -> Option<Html> {
    run.report
        .verdict()
        .filter(|verdict| !verdict.chain.is_empty())
        .map(|verdict| steps(run, verdict))
}

fn steps(run: &Detailed, finding: &Finding) -> Html {
    let quote = |cited: &Evidence| {
        run.quotes
            .iter()
            .find(|quote| quote.source == cited.source && Some(quote.line) == cited.line)
    };
    html! {
        ol.chain { @for step in &finding.chain { li {
            @let cited = step.evidence.first();
            p { (inert(&step.text)) }
            p.faint {
                @if let Some(at) = &step.at { (at.replace('T', " ").replace('Z', " UTC")) " · " }
                @if let Some(cited) = cited { (citation(cited)) }
            }
            @if let Some(quote) = cited.and_then(quote).filter(|quote| quote.text != step.text) {
                pre.quote tabindex="0" { @for line in quote.text.lines() { (inert(&line.replace('\t', "    "))) "\n" } }
            }
        } } }
    }
}
