//! Offers each attempt that a History Server lists.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use jiff::Timestamp;
use sparkwhy_engine::Input;
use sparkwhy_remote::{Attempt, HistoryServer};
use sparkwhy_report::Origin;

use super::schedule::Source;
use crate::state::Server;

/// In between, it is asked only for what has ended lately.
const BETWEEN_WHOLE_LISTS: Duration = Duration::from_mins(5);
const LATELY: Duration = Duration::from_hours(1);

pub struct Scanner {
    server: Arc<HistoryServer>,
    attempts: BTreeMap<String, Arc<Attempt>>,
    whole_list: Option<Instant>,
}

impl Scanner {
    pub fn of(server: HistoryServer) -> Self {
        Self { server: server.into(), attempts: BTreeMap::new(), whole_list: None }
    }

    pub fn scan(&mut self, server: &Server) {
        let name = self.server.name();
        let is_whole = self.whole_list.is_none_or(|at| at.elapsed() > BETWEEN_WHOLE_LISTS);
        let listed = self.server.attempts((!is_whole).then(|| Timestamp::now() - LATELY));
        let Some(listed) = server.track(&name, listed) else { return };
        if is_whole {
            (self.attempts, self.whole_list) = (BTreeMap::new(), Some(Instant::now()));
        }
        let key = |one: &Attempt| {
            [&one.application]
                .into_iter()
                .chain(&one.attempt_id)
                .cloned()
                .collect::<Vec<_>>()
                .join("_")
        };
        self.attempts.extend(listed.into_iter().map(|one| (key(&one), one.into())));
        let index = server.store.index();
        self.attempts.retain(|_, one| {
            let stored =
                index.current(&one.application, one.attempt_id.as_deref().unwrap_or_default());
            !stored.is_some_and(|run| {
                run.has_events && run.has_ended() && run.origin != Origin::Listener
            })
        });
        drop(index);
        let source = |(key, attempt): (&String, &Arc<Attempt>)| {
            let (history, attempt) = (Arc::clone(&self.server), Arc::clone(attempt));
            Source {
                key: key.clone(),
                name: format!("{key} at {name}"),
                stamp: format!("{key}@{}/{}", attempt.last_updated_epoch, attempt.completed),
                origin: Origin::HistoryServer,
                is_unfinished: !attempt.completed,
                changed: Timestamp::from_millisecond(attempt.last_updated_epoch)
                    .ok()
                    .and_then(|at| SystemTime::try_from(at).ok()),
                open: Box::new(move || Ok(vec![Input::Remote(history.log(&attempt)?)])),
            }
        };
        server.schedule.offer(server, &name, self.attempts.iter().map(source).collect());
    }
}
