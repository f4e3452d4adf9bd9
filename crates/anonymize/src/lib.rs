//! Replaces hosts, users, paths and literals, each by one placeholder wherever it stands.
//!
//! Plans print literals without quotes, and only their syntax tells them from names, so they are
//! treated before the diagnosis. All else is treated after it, so that errors are read as logged.

mod message;
mod names;
mod plan;
mod settings;
mod text;

use foldhash::HashSet;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sparkwhy_model::Run;

use names::{Kind, Names};
use text::Author;

/// Fields that hold ids or fixed words of our own, or times.
const OWN_IDS: &str = "cause symptom layer severity confidence alternatives rule fingerprint side unit \
    activity outcome outcome_basis retry progress factor blamed_for started_at at spark_version default \
    measure check sign title status";
/// Fields in our own words, whose quotes hold code and no data.
const OWN_WORDS: &[&str] =
    &["advice", "snippet", "arithmetic", "not_checked", "conf", "suggested", "metric", "caption"];
const SETTING_VALUES: &[&str] = &["value", "before", "after", "submitted", "in_force"];

#[derive(Default)]
pub struct Anonymizer {
    names: Names,
    columns: HashSet<String>,
}

impl Anonymizer {
    /// Learns the run's hosts and users, and takes the literals out of its plans.
    pub fn prepare(&mut self, run: &mut Run) {
        run.executors.iter().for_each(|executor| _ = self.names.of(Kind::Host, &executor.host));
        run.application.user.iter().for_each(|user| _ = self.names.of(Kind::User, user));
        self.learn_from(&run.settings);
        let of_queries = run
            .sql
            .values_mut()
            .flat_map(|sql| &mut sql.plan.nodes)
            .map(|node| &mut node.description);
        // A cached DataFrame's name is the text of its plan.
        let of_stages =
            run.stages.values_mut().flat_map(|stage| &mut stage.rdds).map(|rdd| &mut rdd.name);
        let of_caches = of_stages.chain(run.cached_rdds.values_mut().map(|rdd| &mut rdd.name));
        let texts: Vec<_> =
            of_queries.chain(of_caches.filter(|name| plan::is_plan(name))).collect();
        texts.iter().for_each(|text| self.learn_columns(text));
        for text in texts {
            *text = self.plan(text);
        }
    }

    pub fn apply<T: Serialize + DeserializeOwned>(&mut self, result: &T) -> T {
        let mut tree = serde_json::to_value(result).expect("a result is JSON");
        // A name can stand bare before the place whose form gives it away.
        self.walk(&mut tree.clone(), Author::Log);
        self.walk(&mut tree, Author::Log);
        serde_json::from_value(tree).expect("only free text was changed")
    }

    fn walk(&mut self, value: &mut Value, author: Author) {
        match value {
            Value::String(text) => *text = self.text(text, author),
            Value::Array(items) => items.iter_mut().for_each(|item| self.walk(item, author)),
            Value::Object(fields) => {
                let key = fields.get("key").and_then(Value::as_str).map(str::to_owned);
                for (name, field) in fields
                    .iter_mut()
                    .filter(|(name, _)| !OWN_IDS.split(' ').any(|own| own == *name))
                {
                    match (name.as_str(), &key, field) {
                        (name, Some(key), Value::String(text))
                            if SETTING_VALUES.contains(&name) =>
                        {
                            *text = self.setting(key, text)
                        }
                        ("key" | "setting", _, Value::String(text)) => *text = self.key(text),
                        ("settings", _, Value::Object(settings)) => {
                            let pair = |(key, value): (String, Value)| {
                                let value = self.setting(&key, value.as_str().unwrap_or_default());
                                (self.key(&key), value.into())
                            };
                            *settings = std::mem::take(settings).into_iter().map(pair).collect();
                        }
                        (name, _, field) => self.walk(
                            field,
                            if OWN_WORDS.contains(&name) { Author::Own } else { author },
                        ),
                    }
                }
            }
            _ => {}
        }
    }
}
