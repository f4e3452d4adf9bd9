//! Which stages fill each cache, and which read it.

use std::collections::BTreeMap;

use sparkwhy_model::{CachedRdd, Rdd};

use super::{Facts, StageFacts};

const MOST_FILLERS: usize = 8;

pub(crate) struct Cache<'f, 'a> {
    pub rdd: &'a Rdd,
    pub state: &'a CachedRdd,
    /// The stages of the first action that needed all of it.
    pub fillers: Vec<&'f StageFacts<'a>>,
    pub readers: Vec<&'f StageFacts<'a>>,
}

impl<'f, 'a> Cache<'f, 'a> {
    pub fn all(facts: &'f Facts<'a>) -> impl Iterator<Item = Self> {
        let mut caches = BTreeMap::new();
        for stage in
            facts.stages.iter().filter(|stage| stage.stage.key.attempt == 0 && stage.tasks() > 0)
        {
            for rdd in stage.stage.rdds.iter().filter(|rdd| rdd.level.is_cached()) {
                let Some(state) = facts.run.cached_rdds.get(&rdd.id) else { continue };
                let cache = caches.entry(rdd.id).or_insert(Self {
                    rdd,
                    state,
                    fillers: Vec::new(),
                    readers: Vec::new(),
                });
                // A take or show computes only the first partitions.
                let is_full = cache.fillers.iter().map(|filler| filler.tasks()).sum::<i64>()
                    >= rdd.partitions.into()
                    || cache.fillers.len() >= MOST_FILLERS;
                if is_full { &mut cache.readers } else { &mut cache.fillers }.push(stage);
            }
        }
        caches.into_values()
    }

    pub fn filler(&self) -> &'f StageFacts<'a> {
        self.fillers
            .iter()
            .max_by_key(|stage| stage.stage.task_duration)
            .expect("the first stage that has a cache fills it")
    }

    /// Adaptive execution fills a cache in a job of its own, which the same query then reads.
    pub fn rereaders(&self) -> impl Iterator<Item = &'f StageFacts<'a>> + '_ {
        let filler = self.filler().stage;
        let only_fills =
            filler.rdds.iter().all(|rdd| rdd.id <= self.rdd.id) && filler.sql_execution.is_some();
        let first_read = self
            .readers
            .first()
            .is_some_and(|reader| only_fills && reader.stage.sql_execution == filler.sql_execution);
        self.readers.iter().copied().skip(first_read.into())
    }
}
