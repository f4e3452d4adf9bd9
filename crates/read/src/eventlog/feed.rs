//! The decoder and the fold that read a file, for events that arrive a few at a time.

use std::io::{self, Cursor};
use std::sync::Arc;

use sparkwhy_model::{Budget, Event, Run};

use super::assembler::Assembler;
use super::decoder::{Batch, Decoder};
use crate::{Input, KnownSecrets, Progress, ReadError, Watchlist, discover, masked};

/// To be used on a [`super::decoding_thread`].
pub struct Feed {
    name: String,
    assembler: Assembler,
    decoder: Decoder,
}

impl Feed {
    pub fn new(is_polled: bool) -> Self {
        let mut assembler = Assembler::new(Budget::default(), Vec::new());
        let live = assembler.fold.live();
        (live.is_running, live.is_polled) = (true, is_polled);
        Self { name: String::new(), assembler, decoder: Decoder::new(true) }
    }

    pub fn run(&self) -> &Run {
        self.assembler.fold.run()
    }

    /// Evidence cites what follows under this name.
    pub fn start_part(&mut self, name: String) {
        self.assembler.start_part(&name);
        self.name = name;
    }

    pub fn end_part(&mut self, damage: Option<io::Error>) {
        self.assembler.end_part(damage);
    }

    pub fn report_problem(&mut self, problem: String) {
        self.assembler.fold.report_problem(problem);
    }

    pub fn lose_events(&mut self, count: u64) {
        self.assembler.fold.lose_events(count);
    }

    pub fn add_lines(&mut self, lines: &[u8]) -> Result<(), ReadError> {
        let batch = self.decoder.decode(lines);
        self.fold(batch)
    }

    pub fn add_events(&mut self, events: Vec<Event>) -> Result<(), ReadError> {
        let mut batch = Batch::default();
        for event in events {
            batch.add_event(batch.lines, event);
            batch.lines += 1;
        }
        self.fold(batch)
    }

    /// An event of the watcher's own, which takes no line of the source.
    pub fn add_remark(&mut self, event: Event) {
        self.assembler.fold.apply(event, Default::default());
    }

    fn fold(&mut self, batch: Batch) -> Result<(), ReadError> {
        let folded = self.assembler.fold(batch).and_then(|()| self.assembler.release_plans());
        folded.map_err(|excess| ReadError::new(&self.name, excess))
    }

    /// Without anything that has a secret's form, or that this application's settings showed to be one.
    pub fn masked(&mut self, text: &str) -> String {
        let mut text = masked(text);
        if !self.assembler.secrets.is_empty() {
            self.assembler.secrets.mask(&mut text);
        }
        text
    }

    /// Reads it as `diagnose` reads the saved file.
    pub fn add_capture(&mut self, name: String, text: String) -> Result<(), ReadError> {
        for file in
            discover(vec![Input::Stream { name, reader: Box::new(Cursor::new(text)) }])?.texts
        {
            for log in file.read(&Watchlist::default(), &Progress::default())?.logs {
                self.assembler.fold.attach_capture(Arc::new(log));
            }
        }
        Ok(())
    }

    /// For logs that are added to the finished run.
    pub fn secrets(&self) -> KnownSecrets {
        self.assembler.secrets.clone()
    }

    pub fn finish(mut self, is_running: bool) -> Result<Run, ReadError> {
        self.assembler.fold.live().is_running = is_running;
        let (mut runs, _) =
            self.assembler.finish().map_err(|excess| ReadError::new(&self.name, excess))?;
        Ok(runs.pop().unwrap_or_default())
    }
}
