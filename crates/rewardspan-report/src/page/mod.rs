//! Pages: each is one HTML file that works offline, prints well and fits a phone.

mod advice;
mod aid;
mod audit;
mod blocks;
mod coefficients;
mod contents;
mod every_gamma;
mod fit;
mod held_out;
mod identities;
mod shell;
mod sweep;
mod triangle;

pub use advice::advice;
pub use aid::{Aid, AidLabels};
pub use audit::{Comparisons, audit};
pub use coefficients::coefficient_figures;
pub use every_gamma::every_gamma_figure;
pub use fit::fit;
pub use identities::identity_figures;
pub use shell::{Page, Provenance};
pub use sweep::{sweep, sweep_figures};
