//! A stream that says when its writer has paused.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

/// The wait before the first pause. A file that is merely piped arrives within it, and so is read
/// just as if it had been opened.
const FIRST_WAIT: Duration = Duration::from_millis(100);
/// The wait before each later one, which lets rows that come together be answered together.
const LATER_WAIT: Duration = Duration::from_millis(1);
/// What a pipe holds.
const PIECE_BYTES: usize = 1 << 16;
const PIECES_AHEAD: usize = 4;

/// Gives [`io::ErrorKind::WouldBlock`] once for each pause, and then waits for more.
pub(crate) struct Live {
    pieces: Receiver<io::Result<Vec<u8>>>,
    piece: Cursor<Vec<u8>>,
    /// How much longer it may wait before it reports a pause. `None` while nothing new has come.
    wait: Option<Duration>,
    next_wait: Duration,
}

impl Live {
    pub(crate) fn new(input: impl Read + Send + 'static) -> io::Result<Self> {
        // A thread is the only portable way to wait for a pipe with a time limit.
        let (sender, pieces) = sync_channel(PIECES_AHEAD);
        std::thread::Builder::new().spawn(move || forward(input, &sender))?;
        Ok(Self { pieces, piece: Cursor::default(), wait: None, next_wait: FIRST_WAIT })
    }

    /// The next piece, which is empty at the end.
    fn receive(&mut self) -> io::Result<Vec<u8>> {
        let Some(wait) = self.wait else {
            self.wait = Some(std::mem::replace(&mut self.next_wait, LATER_WAIT));
            return self.pieces.recv().unwrap_or(Ok(Vec::new()));
        };
        let start = Instant::now();
        let received = self.pieces.recv_timeout(wait);
        self.wait = Some(wait.saturating_sub(start.elapsed()));
        match received {
            Ok(piece) => piece,
            Err(RecvTimeoutError::Disconnected) => Ok(Vec::new()),
            Err(RecvTimeoutError::Timeout) => {
                self.wait = None;
                Err(io::ErrorKind::WouldBlock.into())
            }
        }
    }
}

impl Read for Live {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.piece.position() == self.piece.get_ref().len() as u64 {
            self.piece = Cursor::new(self.receive()?);
        }
        self.piece.read(buffer)
    }
}

/// Sends what arrives, until it ends or nobody listens.
fn forward(mut input: impl Read, sender: &SyncSender<io::Result<Vec<u8>>>) {
    let mut buffer = vec![0; PIECE_BYTES];
    loop {
        let piece = match input.read(&mut buffer) {
            Ok(0) => return,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            read => read.map(|count| buffer[..count].to_vec()),
        };
        let is_last = piece.is_err();
        if sender.send(piece).is_err() || is_last {
            return;
        }
    }
}
