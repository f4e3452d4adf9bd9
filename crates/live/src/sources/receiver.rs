//! Follows the first stream that a listener sends.

use std::sync::{Mutex, OnceLock, PoisonError};

use axum::http::StatusCode;
use tokio::runtime::Builder;

use super::{Inbox, Message};
use crate::{Batch, Error, Listening, Numbering, batch_route};

pub(super) fn start(listening: Listening, inbox: Inbox) -> Result<(), Error> {
    listening.require_token_beyond_loopback()?;
    let (followed, numbering, watch) =
        (OnceLock::new(), Mutex::<Numbering>::default(), inbox.clone());
    let take = move |batch: Batch| {
        if *followed.get_or_init(|| batch.stream.clone()) != batch.stream {
            return Err(StatusCode::CONFLICT);
        }
        let (sender, last) = (batch.sender, batch.is_last().then_some(Message::Over(Ok(()))));
        // Held until the batch is in the inbox, so that a retry cannot overtake it.
        let mut numbering = numbering.lock().unwrap_or_else(PoisonError::into_inner);
        let (lost, lines) = numbering.admit(batch)?;
        let mut messages = [Message::Received { lost, lines, sender }].into_iter().chain(last);
        messages.try_for_each(|message| watch.send(message).map_err(|_| StatusCode::GONE))
    };
    let url = listening
        .serve(batch_route(listening.clone(), take), &mut Builder::new_current_thread())?;
    _ = inbox.send(Message::Notice(format!("Listening on {url}")));
    Ok(())
}
