//! Spark accepts any key in silence, so each that we name must be one that some release reads.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use regex::Regex;
use sparkwhy_diagnose::{Signatures, explanations};
use sparkwhy_settings::Entry;

/// Under these, Hadoop, connectors, sparkwhy or users choose the names.
const OPEN: &[&str] = &[
    "spark.hadoop.",
    "spark.executorEnv.",
    "spark.yarn.appMasterEnv.",
    "spark.sql.catalog.",
    "spark.sparkwhy.",
    "spark.streaming.kafka.",
];

fn sources(folder: &Path) -> Vec<String> {
    let of_entry = |path: &Path| match path.is_dir() {
        true => sources(path),
        // It lists the invented keys.
        false if path.ends_with("checks/keys.rs") => Vec::new(),
        false => vec![fs::read_to_string(path).unwrap()],
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| of_entry(&entry.unwrap().path())).collect()
}

#[test]
fn every_key_that_a_rule_or_signature_names_is_real() {
    let explained = explanations(&Signatures::default())
        .into_iter()
        .flat_map(|one| [one.fixes, vec![one.meaning]].concat());
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let signatures = sources(&root.join("signatures")).concat();
    let cures = signatures.lines().filter(|line| line.starts_with("conf =")).map(str::to_owned);
    let texts: Vec<_> =
        sources(&root.join("src")).into_iter().chain(explained).chain(cures).collect();
    let key = Regex::new(r#"["\s=(`](spark(?:\.[A-Za-z][\w-]*)+)(\(|\.[*{A-Z<"])?"#).unwrap();
    let named: BTreeSet<_> = texts
        .iter()
        .flat_map(|text| key.captures_iter(text))
        .filter(|found| found.get(2).is_none_or(|after| after.as_str() == ".\""))
        .map(|found| found[1].to_owned())
        .filter(|key| {
            !["spark.databricks", "spark.hadoop", "spark.kubernetes"].contains(&key.as_str())
        })
        .collect();
    assert!(named.len() > 100, "{named:?}");
    let is_real = |key: &&String| {
        Entry::history(key).next().is_some() || OPEN.iter().any(|prefix| key.starts_with(prefix))
    };
    assert_eq!(named.iter().filter(|key| !is_real(key)).collect::<Vec<_>>(), [""; 0]);
}
