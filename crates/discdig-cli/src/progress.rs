//! The progress bar, which appears only on a terminal and only once the work has proved long.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use discdig::Progress;
use indicatif::{ProgressBar, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

/// Draws until it is dropped.
pub struct Bar(Option<(Sender<()>, JoinHandle<()>)>);

impl Bar {
    pub fn start(progress: Arc<Progress>) -> Self {
        Self(io::stderr().is_terminal().then(|| {
            let (stop, stopped) = mpsc::channel();
            let draw = move || {
                let still_running = |wait| stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
                if !still_running(PATIENCE) {
                    return;
                }
                let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {elapsed}");
                let bar =
                    ProgressBar::new(1).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
                while still_running(TICK) {
                    let (done, total) = progress.get();
                    bar.set_length(total.max(1));
                    bar.set_position(done);
                }
                bar.finish_and_clear();
            };
            (stop, thread::spawn(draw))
        }))
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}
