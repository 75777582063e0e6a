//! The models that are timed.

use std::path::{Path, PathBuf};

use anyhow::Result;
use envs::{Cyclic, Dag, LifeGate};
use mdp_core::Mdp;
use rewardspan_report::wording::thousands;

use crate::bench::{Bench, sepsis};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Family {
    Sepsis,
    Dag,
    Cyclic,
    Lifegate,
}

#[derive(Debug, Clone, Copy, clap::Args)]
pub struct Workload {
    pub family: Family,
    /// The number of states, or the side of a LifeGate cell.
    pub size: usize,
}

impl Workload {
    /// Each workload, and how many times faster than the fastest right peer we aim to be.
    pub fn all(bench: &Bench) -> impl Iterator<Item = (Self, f64)> + use<> {
        let all = [
            (Family::Sepsis, 716, 5.0),
            (Family::Dag, bench.size(1_000_000, 1_000), 10.0),
            (Family::Cyclic, bench.size(100_000, 500), 5.0),
            (Family::Lifegate, bench.size(30, 2), 3.0),
        ];
        all.into_iter()
            .skip(usize::from(bench.smoke))
            .map(|(family, size, ratio)| (Self { family, size }, ratio))
    }

    /// What [`Workload::build`] takes. Only ICU-Sepsis has one, and this fetches it.
    pub fn archive(self, bench: &Bench) -> Result<PathBuf> {
        if self.family == Family::Sepsis {
            bench.icu_sepsis()
        } else {
            Ok("unused".into())
        }
    }

    pub fn title(self) -> String {
        match self.family {
            Family::Sepsis => "ICU-Sepsis".into(),
            Family::Dag => format!("DAG, {} states", thousands(self.size)),
            Family::Cyclic => format!("cyclic, {} states", thousands(self.size)),
            Family::Lifegate => format!("LifeGate, cells of {0} × {0}", self.size),
        }
    }

    /// The words that name this workload on a command line.
    pub fn words(self) -> [String; 2] {
        [
            format!("{:?}", self.family).to_lowercase(),
            self.size.to_string(),
        ]
    }

    /// The model, where `archive` is that of ICU-Sepsis.
    pub fn build(self, archive: &Path) -> Result<Mdp> {
        Ok(match self.family {
            Family::Sepsis => sepsis::read(archive)?.mdp,
            Family::Dag => Dag {
                size: self.size,
                ..Dag::PAPER
            }
            .generate(1)?,
            Family::Cyclic => Cyclic {
                states: self.size,
                actions: 4,
                successors: 8,
                exit_chance: 0.02,
            }
            .generate(1)?,
            Family::Lifegate => LifeGate {
                scale: self.size,
                ..LifeGate::ORIGINAL
            }
            .build()?,
        })
    }
}
