//! A progress bar on standard error, which appears once the work has taken a second.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use indicatif::ProgressStyle;
use mdp_core::Step;

const QUIET: Duration = Duration::from_secs(1);
const FRAME: Duration = Duration::from_millis(100);
const LENGTH: u64 = 1000;

/// The workers only note their latest step. A thread of its own draws it, so that the bar costs
/// them nothing and still moves while they are silent.
pub struct ProgressBar {
    latest: Arc<Mutex<Step>>,
    painter: Mutex<Option<(mpsc::Sender<()>, thread::JoinHandle<()>)>>,
}

impl ProgressBar {
    pub fn start() -> Self {
        let latest = Arc::new(Mutex::new(Step {
            task: "working",
            done: None,
        }));
        let (stop, stopped) = mpsc::channel();
        let shared = Arc::clone(&latest);
        let painter = thread::Builder::new()
            .spawn(move || paint(&shared, &stopped))
            .ok();
        let painter = Mutex::new(painter.map(|painter| (stop, painter)));
        Self { latest, painter }
    }

    /// Where to put each step.
    pub fn latest(&self) -> Arc<Mutex<Step>> {
        Arc::clone(&self.latest)
    }

    /// Takes the bar off the screen.
    pub fn clear(&self) {
        if let Some((stop, painter)) = self.painter.lock().ok().and_then(|mut p| p.take()) {
            drop(stop);
            let _ = painter.join();
        }
    }
}

impl Drop for ProgressBar {
    fn drop(&mut self) {
        self.clear();
    }
}

fn paint(latest: &Mutex<Step>, stopped: &mpsc::Receiver<()>) {
    let goes_on = |wait| stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !goes_on(QUIET) {
        return;
    }
    let style = |template| ProgressStyle::with_template(template).expect("a valid template");
    let spinner = style("{spinner} {msg} ({elapsed})");
    let gauge = style("{spinner} {msg} {bar:30} {percent}% ({elapsed})");
    let bar = indicatif::ProgressBar::new(LENGTH).with_elapsed(QUIET);
    while let Ok(step) = latest.lock().map(|step| *step) {
        bar.set_style(
            if step.done.is_some() {
                &gauge
            } else {
                &spinner
            }
            .clone(),
        );
        bar.set_message(step.task);
        bar.set_position((step.done.unwrap_or(0.0) * LENGTH as f64) as u64);
        bar.tick();
        if !goes_on(FRAME) {
            break;
        }
    }
    bar.finish_and_clear();
}
