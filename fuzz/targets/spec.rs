//! A spec, read and then fitted to a small simulated trial.
#![no_main]

use libfuzzer_sys::fuzz_target;
use mdp_core::Progress;
use rewardspan::commands::{FitOptions, fit};
use rewardspan_io::Source;

fuzz_target!(|data: &[u8]| {
    let mut options = FitOptions::default();
    options.spec = Some(Source::from_bytes("spec", data).into());
    let table = Source::from_bytes("trial", include_str!("../seeds/wide.csv"));
    if let Err(error) = fit(&table, &options, &Progress::default()) {
        assert!(error.is_bad_input() && !error.to_string().is_empty());
    }
});
