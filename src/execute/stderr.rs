//! The end of a program's standard error. It is read all the time, so the program never blocks.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Write};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const KEPT_BYTES: usize = 4096;
/// A process that has left its group can hold the pipe open for ever.
const PATIENCE: Duration = Duration::from_millis(250);

pub struct Stderr {
    tail: Tail,
    /// Disconnects at the end of the pipe.
    ended: Receiver<()>,
}

#[derive(Clone, Default)]
struct Tail(Arc<Mutex<VecDeque<u8>>>);

impl Tail {
    fn bytes(&self) -> MutexGuard<'_, VecDeque<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Tail {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        let mut bytes = self.bytes();
        bytes.extend(more);
        let excess = bytes.len().saturating_sub(KEPT_BYTES);
        bytes.drain(..excess);
        Ok(more.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stderr {
    pub fn drain(mut pipe: PipeReader) -> io::Result<Self> {
        let (reading, ended) = mpsc::channel();
        let tail = Tail::default();
        let mut sink = tail.clone();
        std::thread::Builder::new().spawn(move || {
            // What was read before an error is all there is to show.
            let _ = io::copy(&mut pipe, &mut sink);
            drop(reading);
        })?;
        Ok(Self { tail, ended })
    }

    /// For when the program has ended.
    pub fn text(self) -> String {
        let _ = self.ended.recv_timeout(PATIENCE);
        String::from_utf8_lossy(self.tail.bytes().make_contiguous()).trim_end().to_owned()
    }
}
