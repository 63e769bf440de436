//! Standard input for a run with a time limit or with results to save, which must not wait for ever on a silent pipe.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

/// After this long a read gives way, so that its caller looks at the limits and tries again.
const PATIENCE: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Pipe {
    /// From a thread that starts at the first read.
    chunks: Option<Receiver<io::Result<Vec<u8>>>>,
    unread: VecDeque<u8>,
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            let chunks = match &self.chunks {
                Some(chunks) => chunks,
                None => self.chunks.insert(start()?),
            };
            match chunks.recv_timeout(PATIENCE) {
                Ok(chunk) => self.unread = chunk?.into(),
                Err(RecvTimeoutError::Timeout) => return Err(io::ErrorKind::Interrupted.into()),
                Err(RecvTimeoutError::Disconnected) => {}
            }
        }
        self.unread.read(buffer)
    }
}

fn start() -> io::Result<Receiver<io::Result<Vec<u8>>>> {
    let (sender, chunks) = mpsc::sync_channel(16);
    std::thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        loop {
            let chunk = input.fill_buf().map(<[u8]>::to_vec);
            input.consume(chunk.as_ref().map_or(0, Vec::len));
            if chunk.as_ref().is_ok_and(Vec::is_empty) || sender.send(chunk).is_err() {
                return;
            }
        }
    })?;
    Ok(chunks)
}
