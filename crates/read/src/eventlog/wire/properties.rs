use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::Text;
use crate::mask::{MASK, is_secret_setting};

/// A map of settings whose values are decoded only when wanted.
#[derive(Default)]
pub(super) struct Properties<'a>(Vec<(Text<'a>, &'a RawValue)>);

impl Properties<'_> {
    pub fn get(&self, key: &str) -> Option<String> {
        self.0.iter().find(|(name, _)| name.0 == key).and_then(|(_, value)| text(value))
    }

    /// The wanted pairs, sorted. Secret values, wanted or not, go to `found` and no further.
    pub fn select(
        &self,
        wanted: impl Fn(&str) -> bool,
        found: &mut dyn FnMut(&str),
    ) -> Vec<(String, String)> {
        let mut pairs = Vec::new();
        for (Text(key), value) in &self.0 {
            let secret = is_secret_setting(key, || text(value));
            if secret {
                text(value).iter().for_each(|value| found(value));
            }
            if wanted(key) {
                pairs.extend(
                    if secret { Some(MASK.to_owned()) } else { text(value) }
                        .map(|value| (key.to_string(), value)),
                );
            }
        }
        pairs.sort_unstable();
        pairs
    }
}

fn text(value: &RawValue) -> Option<String> {
    serde_json::from_str(value.get()).ok()
}

impl<'de: 'a, 'a> Deserialize<'de> for Properties<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries;

        impl<'de> Visitor<'de> for Entries {
            type Value = Properties<'de>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a map of settings")
            }

            fn visit_unit<E>(self) -> Result<Self::Value, E> {
                Ok(Properties::default())
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose())
                    .collect::<Result<_, _>>()
                    .map(Properties)
            }
        }

        deserializer.deserialize_any(Entries)
    }
}
