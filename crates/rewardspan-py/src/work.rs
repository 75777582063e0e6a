//! Long calls, which release the interpreter and stop on Ctrl-C.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use mdp_core::Progress;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rewardspan::{Error, Files, Origin};

use crate::error::raised;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// As much as the command line's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Runs `job` on other threads while this one, which alone can, attends to Python's signals.
pub fn work<T: Send>(
    py: Python,
    job: impl FnOnce(&Progress) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let is_stopped = Arc::new(AtomicBool::new(false));
    let progress = stopped_by(Arc::clone(&is_stopped));
    py.detach(|| {
        // A process that `multiprocessing` forks would wait for ever on a global pool's threads.
        let pool = rayon::ThreadPoolBuilder::new()
            .stack_size(STACK_BYTES)
            .build();
        let pool = pool.map_err(|cause| PyOSError::new_err(cause.to_string()))?;
        let mut outcome = None;
        pool.in_place_scope(|scope| {
            let (running, ended) = mpsc::channel::<()>();
            scope.spawn(|_| {
                let _running = running;
                outcome = Some(job(&progress));
            });
            while ended.recv_timeout(SIGNAL_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
                Python::attach(|py| py.check_signals())
                    .inspect_err(|_| is_stopped.store(true, Ordering::Relaxed))?;
            }
            PyResult::Ok(())
        })?;
        outcome
            .expect("the scope waits for its job")
            .map_err(raised)
    })
}

/// Writes all the files that `add` adds, or none.
pub fn write(
    py: Python,
    origin: &Origin,
    add: impl FnOnce(&mut Files, &Progress) -> Result<(), Error> + Send,
) -> PyResult<()> {
    work(py, |progress| {
        let mut files = origin.files();
        add(&mut files, progress)?;
        Ok(files.outputs.commit()?)
    })
}

fn stopped_by(flag: Arc<AtomicBool>) -> Progress {
    Progress::new(move |_| match flag.load(Ordering::Relaxed) {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    })
}
