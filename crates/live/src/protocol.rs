//! The listener's numbered batches. docs/listener.md has the protocol.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, HttpBody};
use axum::extract::{ConnectInfo, Request};
use axum::http::StatusCode;
use axum::routing::post;
use bytes::Bytes;
use futures_util::TryStreamExt;
use sparkwhy_read::limits;

use crate::Listening;

pub(crate) const PATH: [&str; 2] = ["api", "events"];
pub(crate) const STREAM: &str = "Sparkwhy-Stream";
pub(crate) const FIRST: &str = "Sparkwhy-First";
pub(crate) const KIND: &str = "Sparkwhy-Kind";
pub(crate) const LAST: &str = "last";
const CATCH_UP: &str = "catch-up";
const LONGEST_STREAM_NAME: usize = 200;
const LARGEST_BATCH: usize = limits::LINE_BYTES + (8 << 20);
const USUAL_BATCH: u64 = 4 << 20;
const UPLOAD: Duration = Duration::from_secs(60);

pub struct Batch {
    pub stream: String,
    pub sender: IpAddr,
    first: u64,
    kind: String,
    lines: Bytes,
}

impl Batch {
    pub fn is_last(&self) -> bool {
        self.kind == LAST
    }
}

/// `take` may block.
pub fn batch_route(
    listening: Listening,
    take: impl Fn(Batch) -> Result<(), StatusCode> + Send + Sync + 'static,
) -> Router {
    let shared = Arc::new((listening, take));
    let receive = async move |ConnectInfo(sender): ConnectInfo<SocketAddr>, request: Request| {
        if !shared.0.admits(request.headers()) {
            return Err(StatusCode::UNAUTHORIZED);
        }
        let batch = batch_of(request, sender.ip()).await?;
        let taken = tokio::task::spawn_blocking(move || shared.1(batch)).await;
        taken.unwrap_or(Err(StatusCode::INTERNAL_SERVER_ERROR)).map(|()| StatusCode::NO_CONTENT)
    };
    Router::new().route(&format!("/{}", PATH.join("/")), post(receive))
}

async fn batch_of(request: Request, sender: IpAddr) -> Result<Batch, StatusCode> {
    let (head, body) = request.into_parts();
    let header = |name| {
        head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default().to_owned()
    };
    let (stream, kind) = (header(STREAM), header(KIND));
    let is_named = (1..=LONGEST_STREAM_NAME).contains(&stream.len());
    let first = header(FIRST)
        .parse()
        .ok()
        .filter(|first| *first > 0 && is_named)
        .ok_or(StatusCode::BAD_REQUEST)?;
    let lines = tokio::time::timeout(UPLOAD, whole(body))
        .await
        .map_err(|_| StatusCode::REQUEST_TIMEOUT)??;
    Ok(Batch { stream, sender, first, kind, lines })
}

/// Each piece is copied as it comes, so that the connection reuses one buffer.
async fn whole(body: Body) -> Result<Bytes, StatusCode> {
    let mut lines = Vec::with_capacity(body.size_hint().lower().min(USUAL_BATCH) as usize);
    let mut pieces = body.into_data_stream();
    while let Some(piece) = pieces.try_next().await.map_err(|_| StatusCode::BAD_REQUEST)? {
        if lines.len() + piece.len() > LARGEST_BATCH {
            return Err(StatusCode::PAYLOAD_TOO_LARGE);
        }
        lines.extend_from_slice(&piece);
    }
    Ok(lines.into())
}

/// Of one stream.
#[derive(Default)]
pub struct Numbering {
    taken: u64,
}

impl Numbering {
    /// How many events were lost before this batch, and what is new in it.
    pub fn admit(
        &mut self,
        Batch { first, kind, lines, .. }: Batch,
    ) -> Result<(u64, Bytes), StatusCode> {
        let lost = (first - 1).saturating_sub(self.taken);
        if kind == CATCH_UP {
            self.taken += lost;
            return Ok((lost, if lost > 0 { lines } else { Bytes::new() }));
        } else if lost > 0 {
            return Err(StatusCode::PRECONDITION_REQUIRED);
        }
        let new = match (self.taken - (first - 1)).checked_sub(1) {
            Some(last_repeat) => memchr::memchr_iter(b'\n', &lines)
                .nth(last_repeat as usize)
                .map_or(Bytes::new(), |end| lines.slice(end + 1..)),
            None => lines,
        };
        self.taken = self.taken.saturating_add(count_lines(&new));
        Ok((0, new))
    }
}

/// The last may lack its line break.
pub(crate) fn count_lines(lines: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', lines).count() as u64
        + u64::from(lines.last().is_some_and(|last| *last != b'\n'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn batch(first: u64, kind: &str, lines: String) -> Batch {
        Batch {
            stream: "a".into(),
            sender: [127, 0, 0, 1].into(),
            first,
            kind: kind.into(),
            lines: lines.into(),
        }
    }

    #[test]
    fn every_line_passes_once_however_batches_are_repeated_or_recut() {
        let line = |number| format!("{number}\n");
        for seed in 0..50 {
            let (mut rng, mut numbering, mut passed) =
                (fastrand::Rng::with_seed(seed), Numbering::default(), Vec::new());
            while numbering.taken < 100 {
                let first = rng.u64(1..=numbering.taken + 1);
                let lines = (first..(first + rng.u64(0..30)).min(101)).map(line).collect();
                passed.extend(numbering.admit(batch(first, "events", lines)).unwrap().1);
            }
            assert_eq!(passed, (1..=100).map(line).collect::<String>().into_bytes());
        }
    }

    #[test]
    fn a_gap_is_counted_once_and_only_after_a_catch_up() {
        let mut numbering = Numbering::default();
        let mut admit = |kind| numbering.admit(batch(8, kind, "x\n".into()));
        assert_eq!(admit("events"), Err(StatusCode::PRECONDITION_REQUIRED));
        assert_eq!(admit(CATCH_UP), Ok((7, "x\n".into())));
        assert_eq!(admit(CATCH_UP), Ok((0, "".into())));
        assert_eq!(admit("events"), Ok((0, "x\n".into())));
    }
}
