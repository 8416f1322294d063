//! The progress bar of a long run on a terminal.

use kdam::{Bar, BarExt};
use std::io::IsTerminal;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// A run that ends sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(400);

pub struct Progress {
    start: Instant,
    done: AtomicUsize,
    bar: Option<Mutex<Bar>>,
}

impl Progress {
    pub fn new(files: usize) -> Self {
        let bar = std::io::stderr().is_terminal().then(|| kdam::tqdm!(total = files, unit = " files").into());
        Self { start: Instant::now(), done: AtomicUsize::new(0), bar }
    }

    pub fn count_file(&self) {
        let Some(bar) = &self.bar else { return };
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if self.start.elapsed() > PATIENCE
            && let Ok(mut bar) = bar.try_lock()
        {
            // A bar that cannot be drawn changes no verdict.
            let _ = bar.update_to(done);
        }
    }

    pub fn erase(self) {
        if let Some(Ok(mut bar)) = self.bar.map(Mutex::into_inner)
            && bar.counter > 0
        {
            let _ = bar.clear().and_then(|()| bar.writer.print(b"\r"));
        }
    }
}
