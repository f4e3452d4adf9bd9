//! From "Task not serializable" to the field that captured the object.

use sparkwhy_report::human;

use super::Incident;
use crate::draft::Draft;

pub(super) fn explain(incident: &Incident) -> Draft {
    let mut draft = incident.draft();
    let text = incident.text();
    let named = |marker| {
        text.split_once(marker)
            .and_then(|(_, rest): (_, &str)| rest.split([',', ' ', '\n', ')']).next())
    };
    let Some(class) =
        named("object not serializable (class: ").or_else(|| named("NotSerializableException: "))
    else {
        return draft;
    };
    // The stack lists fields from the object outwards, and is printed again by each wrapper.
    let stack = text.split("Serialization stack:").nth(1).unwrap_or_default();
    let mut path: Vec<_> = stack.split("- field (class").skip(1).filter_map(field).collect();
    path.reverse();
    let is_result = text.contains("not serializable result");
    draft.summary = match (path.first(), is_result) {
        (_, true) => format!("A task returns or shuffles a {class}, which Java cannot serialize."),
        (None, _) => {
            format!("The task's function captures a {class}, which Java cannot serialize.")
        }
        (Some((owner, _)), _) => {
            let fields = path.iter().map(|(_, name)| *name).collect::<Vec<_>>().join(".");
            format!(
                "The task's function captures a {class}, which Java cannot serialize, through {}.",
                human::excerpt(&format!("{owner}.{fields}"), 200)
            )
        }
    };
    if is_result {
        draft.fix.advice = vec!["Map it to a plain value inside the task, make its class Serializable, or serialize RDD data with Kryo.".into()];
    }
    draft.identity = class.to_owned();
    draft
}

/// From `: com.shop.Renderer, name: style, type: …`, the owner's simple name and the field's.
fn field(entry: &str) -> Option<(&str, &str)> {
    let (owner, rest) = entry.split_once(", name: ")?;
    let name = rest.split([',', '"']).next()?;
    (name != "capturedArgs")
        .then_some((owner.trim_matches([':', ' ', '"']).rsplit('.').next()?, name))
}
