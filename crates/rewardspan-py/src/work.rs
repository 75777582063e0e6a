//! Long calls, which release the interpreter and stop on Ctrl-C.

use mdp_core::Progress;
use pyo3::prelude::*;
use rewardspan::bindings::interruptible;
use rewardspan::{Error, Files, Origin};

use crate::error::raised;

pub fn work<T: Send>(
    py: Python,
    job: impl FnOnce(&Progress) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let poll = |warning: Option<String>| {
        Python::attach(|py| {
            if let Some(warning) = warning {
                let logger = py
                    .import("logging")?
                    .call_method1("getLogger", ("rewardspan",))?;
                logger.call_method1("warning", (warning,))?;
            }
            py.check_signals()
        })
    };
    py.detach(|| interruptible(job, poll)?.map_err(raised))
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
