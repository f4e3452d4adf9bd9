//! A file that is cut off is ordinary input, and gets a diagnosis. A transfer that was cut off must not.

use std::io::{self, Read};
use std::sync::{Arc, OnceLock};

use sparkwhy_read::{Input, RemoteFile};

use crate::RemoteError;

/// Remembers the first transfer that failed, whatever its reader made of the error.
#[derive(Clone, Default)]
pub struct Transfers(Arc<OnceLock<RemoteError>>);

struct Watched {
    content: Box<dyn Read + Send>,
    name: String,
    transfers: Transfers,
}

impl Transfers {
    pub fn watch(&self, input: Input) -> Input {
        match input {
            Input::Remote(file) => Input::Remote(self.watched(file)),
            Input::RemoteFolder(files) => {
                Input::RemoteFolder(files.into_iter().map(|file| self.watched(file)).collect())
            }
            local => local,
        }
    }

    pub fn check(&self) -> Result<(), RemoteError> {
        self.0.get().cloned().map_or(Ok(()), Err)
    }

    fn watched(&self, file: RemoteFile) -> RemoteFile {
        let (transfers, name, open) = (self.clone(), file.name.clone(), file.open);
        let open = move || {
            // After one failure the result is void, so the rest need not wait for their retries.
            transfers.check().map_err(io::Error::other)?;
            let content = open().inspect_err(|error| transfers.note(&name, error))?;
            Ok(Box::new(Watched { content, name: name.clone(), transfers: transfers.clone() }) as _)
        };
        RemoteFile { open: Box::new(open), ..file }
    }

    fn note(&self, name: &str, error: &io::Error) {
        self.0.get_or_init(|| RemoteError::of(name, error));
    }
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.content.read(buffer).inspect_err(|error| self.transfers.note(&self.name, error))
    }
}
