//! Simulated trials. They show and test the method, and describe no real treatment.
//!
//! ```
//! use envs::trials::LongTrial;
//! use pwl_fqi::{Progress, Trial};
//!
//! let design = LongTrial::POSTER;
//! let model = Trial::new(design.plan(), design.generate(1)?)?.fit(&Progress::default())?;
//! assert!(model.stages()[0].knot_count() > 1_000);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod long;
mod smart;

use rand::RngExt;
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

pub use long::{LongTrial, RandomEffects};
pub use smart::{LaterEffect, Smart};

use crate::Error;

/// Patients, times stages, times columns.
const MOST_CELLS: f64 = 1e8;

fn check_size(patients: usize, cells_each: f64) -> Result<(), Error> {
    let most = (MOST_CELLS / cells_each) as usize;
    let allowed = format!("from 1 to {most} with these settings");
    Error::unless(
        (1..=most).contains(&patients),
        "number of patients",
        patients as f64,
        allowed,
    )
}

/// A normal draw, rounded as a measurement would be.
fn measure(draws: &mut Pcg64, mean: f64, deviation: f64, decimals: i32) -> f64 {
    let scale = 10_f64.powi(decimals);
    ((mean + deviation * draws.sample::<f64, _>(StandardNormal)) * scale).round() / scale
}
