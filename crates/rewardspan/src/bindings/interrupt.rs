//! Long calls that stop when the user interrupts them.

use std::io;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use mdp_core::Progress;

use crate::forecast::Forecast;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// As much as the command line's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Runs `job` on other threads while this one, which alone may speak to the interpreter, calls
/// `poll` now and then. Once, if the job will take over a minute, `poll` gets a warning to show.
///
/// # Errors
/// When `poll` fails, once the job has stopped, or when no thread can be started.
pub fn interruptible<T: Send, E: From<io::Error>>(
    job: impl FnOnce(&Progress) -> T + Send,
    mut poll: impl FnMut(Option<String>) -> Result<(), E>,
) -> Result<T, E> {
    let is_stopped = Arc::new(AtomicBool::new(false));
    let (warn, warnings) = mpsc::channel();
    let progress = watched(Arc::clone(&is_stopped), warn);
    // A process that `multiprocessing` or `mclapply` forks would wait for ever on a global pool.
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES);
    let mut outcome = None;
    (pool.build().map_err(io::Error::other)?).in_place_scope(|scope| {
        let (running, ended) = mpsc::channel::<()>();
        scope.spawn(|_| {
            let _running = running;
            outcome = Some(job(&progress));
        });
        while ended.recv_timeout(POLL_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
            poll(warnings.try_recv().ok())
                .inspect_err(|_| is_stopped.store(true, Ordering::Relaxed))?;
        }
        Ok::<(), E>(())
    })?;
    Ok(outcome.expect("the scope waits for its job"))
}

fn watched(is_stopped: Arc<AtomicBool>, warn: mpsc::Sender<String>) -> Progress {
    let forecast = Forecast::default();
    Progress::new(move |step| {
        if let Some(warning) = forecast.after(step) {
            _ = warn.send(warning);
        }
        match is_stopped.load(Ordering::Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    })
}
