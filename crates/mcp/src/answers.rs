//! Each tool's answer, as text short enough for a model's context.

use std::cmp::Reverse;
use std::io::Cursor;
use std::path::Path;

use sparkwhy_engine::{
    self as engine, Config, Input, Places, Progress, Request, Scope, Sharing, Target, Version,
};
use sparkwhy_render::{Document, views};

use crate::arguments::{Compare, Diagnose, Explain, Lint, Plan, Stages};

/// About 4,000 tokens.
const MOST_BYTES: usize = 16_000;
const MOST_ROWS: usize = 25;

pub(crate) type Answer = Result<String, String>;

pub(crate) struct Desk {
    pub config: Config,
    pub places: Places,
}

impl Desk {
    fn request<'a>(
        &self,
        named: &[String],
        text: Option<String>,
        progress: &'a Progress,
    ) -> Result<Request<'a>, String> {
        let mut inputs = Vec::new();
        for path in named.iter().map(Path::new) {
            // Standard input carries the protocol, and a pipe or a device may never end.
            if path.metadata().is_ok_and(|entry| !entry.is_file() && !entry.is_dir()) {
                return Err(format!("{} is neither a file nor a folder", path.display()));
            }
            inputs.extend(engine::locate(path, &self.places).map_err(|error| error.to_string())?);
        }
        inputs.extend(text.map(|text| Input::Stream {
            name: "text".into(),
            reader: Box::new(Cursor::new(text)),
        }));
        Ok(Request::of(inputs, progress))
    }

    pub fn diagnose(&self, Diagnose { inputs, text, app, sql, all }: Diagnose) -> Answer {
        let progress = Progress::default();
        let request = Request { application: app, ..self.request(&inputs, text, &progress)? };
        let answer = engine::diagnose(
            request,
            &Scope { sql, ..Scope::default() },
            Sharing::AsRecorded,
            &self.config,
        );
        told(answer, |mut reports, notices| {
            keep_first(
                &mut reports,
                "applications; these are the worst, and `app` picks one",
                notices,
            );
            views::diagnoses(&reports, all)
        })
    }

    pub fn stages(&self, Stages { input, stage }: Stages) -> Answer {
        let progress = Progress::default();
        let request = self.request(&[input], None, &progress)?;
        if let Some(id) = stage {
            return told(engine::stage(request, id, &engine::STANDARD_QUANTILES), |attempts, _| {
                views::stage_details(&attempts)
            });
        }
        told(engine::stages(request), |mut stages, notices| {
            stages.sort_by_key(|stage| Reverse((stage.status != "COMPLETE", stage.duration)));
            keep_first(&mut stages, "stages; these are the failed and the longest", notices);
            views::stages(&stages)
        })
    }

    pub fn plan(&self, Plan { input, sql }: Plan) -> Answer {
        let progress = Progress::default();
        told(
            engine::plans(self.request(&[input], None, &progress)?, sql),
            |mut queries, notices| {
                queries.sort_by_key(|query| Reverse((query.status != "COMPLETED", query.duration)));
                keep_first(&mut queries, "queries; these are the failed and the longest", notices);
                views::plans(&queries)
            },
        )
    }

    pub fn compare(&self, Compare { before, after }: Compare) -> Answer {
        let progress = Progress::default();
        let (before, after) =
            (self.request(&[before], None, &progress)?, self.request(&[after], None, &progress)?);
        told(engine::compare(before, after, Sharing::AsRecorded, &self.config), |comparison, _| {
            views::comparison(&comparison)
        })
    }

    pub fn lint(&self, Lint { inputs, text, spark_version }: Lint) -> Answer {
        let progress = Progress::default();
        let spark = spark_version
            .map(|version| Version::parse(&version).ok_or("expected a spark_version such as 3.5"))
            .transpose()?;
        let answer = engine::lint(
            self.request(&inputs, text, &progress)?,
            &Target { spark, ..Target::default() },
        );
        told(answer, |reports, _| views::lints(&reports, false))
    }

    pub fn explain(&self, Explain { id }: Explain) -> Answer {
        let answer = engine::explain(id.as_deref(), &self.config.signatures)
            .map(|value| engine::Answer { value, notices: Vec::new() });
        told(
            answer,
            |found, _| {
                if id.is_some() { views::explanations(&found) } else { views::index(&found) }
            },
        )
    }
}

fn keep_first<T>(rows: &mut Vec<T>, what: &str, notices: &mut Vec<String>) {
    notices.extend((rows.len() > MOST_ROWS).then(|| format!("There are {} {what}.", rows.len())));
    rows.truncate(MOST_ROWS);
}

fn told<T>(
    answer: Result<engine::Answer<T>, engine::Error>,
    view: impl FnOnce(T, &mut Vec<String>) -> Document,
) -> Answer {
    let engine::Answer { value, mut notices } = answer.map_err(|error| error.to_string())?;
    let body = view(value, &mut notices).to_plain();
    let mut text = notices
        .iter()
        .map(|notice| format!("Note: {}\n", sparkwhy_render::inert(notice)))
        .collect::<String>()
        + &body;
    if text.len() > MOST_BYTES {
        let end = text[..text.floor_char_boundary(MOST_BYTES)].rfind('\n').unwrap_or(0);
        let left_out = text[end..].lines().count() - 1;
        text.truncate(end);
        text += &format!(
            "\n[{left_out} more lines are left out; the sparkwhy command prints them all.]\n"
        );
    }
    Ok(text)
}
