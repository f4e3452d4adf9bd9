//! Where events come from. Each source has a thread, and fills the watch's inbox.

mod driver;
mod receiver;

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use bytes::Bytes;
use sparkwhy_read::Growth;
use sparkwhy_remote::Poll;

use crate::capture::Captured;
use crate::{Error, Listening};
pub(crate) use driver::finished_log;

pub enum Source {
    /// Any page of its UI.
    Driver(String),
    Log(PathBuf),
    Listener(Listening),
}

pub(crate) enum Message {
    Polled(Poll),
    Grown(Growth),
    Received {
        lost: u64,
        lines: Bytes,
        sender: IpAddr,
    },
    Captured(Captured),
    Notice(String),
    /// No more events will come.
    Over(Result<(), Error>),
}

/// Bounded, so that a source waits for the fold.
pub(crate) type Inbox = SyncSender<Message>;

impl Source {
    pub(crate) fn start(self, patience: Duration, inbox: Inbox) -> Result<(), Error> {
        let finish = |inbox: Inbox, result| _ = inbox.send(Message::Over(result));
        match self {
            Self::Listener(listening) => receiver::start(listening, inbox)?,
            Self::Driver(page) => {
                std::thread::spawn(move || {
                    finish(inbox.clone(), driver::follow(&page, patience, &inbox))
                });
            }
            Self::Log(path) => {
                std::thread::spawn(move || {
                    let followed = sparkwhy_read::follow(&path, |growth| {
                        _ = inbox.send(Message::Grown(growth))
                    });
                    finish(inbox, followed.map_err(Error::Read))
                });
            }
        }
        Ok(())
    }
}
