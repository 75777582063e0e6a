//! Held-out survival on logs that are simulated from a model whose truth is known.

pub mod audited;
pub mod features;
mod known_models;
mod placebo;
mod runs;
mod traps;

use std::path::{Path, PathBuf};

use super::study::Protocol;

/// The studies of logs that name their states.
pub const STUDIES: &[Protocol] = &[
    Protocol {
        name: "dice",
        title: "Held-out survival in points, where dice choose the actions",
        run: placebo::run,
    },
    Protocol {
        name: "sepsis",
        title: "Held-out survival in points, on ICU-Sepsis or, if quick, a small random model",
        run: known_models::sepsis,
    },
    Protocol {
        name: "ward",
        title: "Held-out survival in points, on the manual's ward",
        run: known_models::ward,
    },
    Protocol {
        name: "traps",
        title: "Held-out survival in points, on the sepsis simulator or, if quick, a ward with a trap",
        run: traps::run,
    },
    Protocol {
        name: "cut-stays",
        title: "The clinicians' prospects in a model from stays that are cut at 12 steps",
        run: known_models::cut_stays,
    },
];

/// The studies of states that are made from features.
pub const FEATURE_STUDIES: &[Protocol] = &[
    Protocol {
        name: "simulated-icu",
        title: "Held-out survival in points, in the simulated ICU's learned states",
        run: features::simulated,
    },
    Protocol {
        name: "eicu",
        title: "Held-out survival in points, on eICU's stays or, if quick, simulated ones",
        run: features::real,
    },
];

/// A folder of reference data beside the checkout, or `None` with a message if it is not there.
pub fn reference_data(name: &str) -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../shared/data")
        .join(name);
    if !folder.is_dir() {
        eprintln!("Skipping the logs that need ../shared/data/{name}, which is not there.");
    }
    folder.is_dir().then_some(folder)
}
