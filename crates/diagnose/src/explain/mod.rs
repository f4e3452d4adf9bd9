//! What every public id means.

use std::collections::BTreeMap;

use serde::Deserialize;
use sparkwhy_report::{Cause, Explanation, Symptom};

use crate::{Signatures, lint, rules};

#[derive(Deserialize)]
struct Texts {
    symptoms: BTreeMap<Symptom, String>,
    causes: BTreeMap<Cause, CauseText>,
}

#[derive(Deserialize)]
struct CauseText {
    meaning: String,
    fixes: Vec<String>,
}

/// Causes, symptoms, rules and signatures, in that order. One id can be of several kinds.
pub fn explanations(signatures: &Signatures) -> Vec<Explanation> {
    let texts: Texts =
        toml::from_str(include_str!("ids.toml")).expect("a test parses the explanations");
    let explain = |id: String, kind: &str, meaning: &str| Explanation {
        id,
        kind: kind.into(),
        meaning: meaning.into(),
        details: Vec::new(),
        fixes: Vec::new(),
    };
    let causes = texts.causes.into_iter().map(|(cause, CauseText { meaning, fixes })| {
        let kind = cause.layer().map_or("cause".into(), |layer| format!("cause ({layer})"));
        let finders = rules::ALL.iter().filter(|rule| rule.causes.contains(&cause));
        let details =
            finders.map(|rule| format!("Rule {}: {}", rule.id, rule.explanation[0])).collect();
        Explanation { details, fixes, ..explain(cause.to_string(), &kind, &meaning) }
    });
    let symptoms = texts
        .symptoms
        .iter()
        .map(|(symptom, meaning)| explain(symptom.to_string(), "symptom", meaning));
    let rules = rules::ALL.iter().map(|rule| (rule.id, rule.explanation));
    let checks = lint::CHECKS.iter().map(|check| (check.id, check.explanation));
    let rules = rules.chain(checks).map(|(id, explanation)| Explanation {
        details: explanation[1..].iter().map(ToString::to_string).collect(),
        ..explain(id.into(), "rule", explanation[0])
    });
    let signatures = signatures.all().map(|signature| Explanation {
        details: vec![
            signature.cause.map_or("Harmless.".into(), |cause| format!("Cause: {cause}.")),
        ],
        fixes: signature.advice.clone(),
        ..explain(signature.id.clone(), "signature", &signature.summary)
    });
    causes.chain(symptoms).chain(rules).chain(signatures).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cause_and_symptom_is_explained() {
        let all = explanations(&Signatures::default());
        let count = |kind| all.iter().filter(|one| one.kind.starts_with(kind)).count();
        assert_eq!((count("cause"), count("symptom")), (Cause::ALL.len(), Symptom::ALL.len()));
    }
}
