//! Models and values as raw little-endian arrays, which NumPy reads with `fromfile`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use mdp_core::{Mdp, Outcome};

use crate::bench::Bench;

pub fn write_numbers(path: &Path, numbers: impl Iterator<Item = [u8; 8]>) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    for number in numbers {
        file.write_all(&number)?;
    }
    Ok(file.flush()?)
}

pub fn read_numbers(path: &Path) -> Result<Vec<f64>> {
    Ok(fs::read(path)?
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| f64::from_le_bytes(bytes))
        .collect())
}

/// Writes one entry for each transition: its row, its next state and its chance. Rows are numbered
/// by state and action, and survival and death follow the live states.
pub fn write_model(bench: &Bench, mdp: &Mdp) -> Result<()> {
    let pairs = || mdp.live_states().flat_map(|state| mdp.pairs(state));
    let transitions = || {
        pairs().flat_map(|pair| {
            mdp.transitions(pair)
                .map(move |transition| (pair, transition))
        })
    };
    let column = |next| match mdp.outcome(next) {
        None => next.index(),
        Some(Outcome::Survival) => mdp.live_count(),
        Some(Outcome::Death | Outcome::Other) => mdp.live_count() + 1,
    };
    write_numbers(
        &bench.path("row.i64"),
        transitions().map(|(pair, _)| (pair.index() as i64).to_le_bytes()),
    )?;
    write_numbers(
        &bench.path("next.i64"),
        transitions().map(|(_, t)| (column(t.next) as i64).to_le_bytes()),
    )?;
    write_numbers(
        &bench.path("chance.f64"),
        transitions().map(|(_, t)| t.probability.to_le_bytes()),
    )
}
