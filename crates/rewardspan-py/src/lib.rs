//! The module `rewardspan._native`, which the Python package in `python/` wraps.
//!
//! It takes options as plain values, and data as buffers. It passes them to
//! [`rewardspan::commands`], and gives back what the command line would print or write.

mod advice;
mod columns;
mod error;
mod fit;
mod input;
mod keywords;
mod logs;
mod model;
mod output;
mod policy;
mod report;
mod solved;
mod spelling;
mod state;
mod work;

#[pyo3::pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        advice::Advice,
        fit::Fit,
        input::{Input, find_arrays},
        keywords::keywords,
        logs::{Estimate, simulate},
        model::Model,
        output::Output,
        policy::Policy,
        report::Report,
        solved::{Audit, Solved, Sweep},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command line, and returns its exit code.
    #[pyfunction]
    fn run(py: Python, args: Vec<OsString>) -> u8 {
        py.detach(|| rewardspan::cli::run(args))
    }
}
