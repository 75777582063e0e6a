//! The models that are timed.

use std::path::{Path, PathBuf};

use anyhow::Result;
use envs::{Ageing, Dag, Grid, Groups, LifeGate};
use mdp_core::{Mdp, Progress};
use rewardspan_io::model::{EDGE_COLUMNS, ReadOptions, read_edge_list};
use rewardspan_io::{Source, Table, TableOptions};
use rewardspan_report::wording::thousands;

use crate::bench::{Bench, sepsis};

/// Oberst and Sontag's simulator is not ours to distribute, and is timed where it has been put.
const SIMULATOR: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../shared/data/sepsis-simulator/model.csv.gz"
);

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Family {
    Sepsis,
    Simulator,
    Dag,
    Ageing,
    Cyclic,
    Groups,
    Lifegate,
    Square,
    Cube,
}

#[derive(Debug, Clone, Copy, clap::Args)]
pub struct Workload {
    pub family: Family,
    /// The number of states, or the side of a grid or of a LifeGate cell.
    pub size: usize,
}

impl Workload {
    /// A family at its usual size.
    pub fn of(bench: &Bench, family: Family) -> Self {
        let size = match family {
            Family::Sepsis | Family::Simulator => 0,
            Family::Dag => bench.size(100_000, 1_000),
            Family::Ageing | Family::Cyclic | Family::Groups => bench.size(10_000, 200),
            Family::Lifegate => bench.size(30, 2),
            Family::Square => bench.size(100, 6),
            Family::Cube => bench.size(22, 4),
        };
        Self { family, size }
    }

    /// The workloads that are set beside the peers. A smoke run fetches and needs no data.
    pub fn all(bench: &Bench) -> Vec<Self> {
        use Family::{Ageing, Cube, Cyclic, Dag, Groups, Lifegate, Sepsis, Simulator};
        let is_at_hand = |family: &Family| match family {
            Sepsis => !bench.smoke,
            Simulator => !bench.smoke && Path::new(SIMULATOR).exists(),
            _ => true,
        };
        let families = [
            Sepsis, Simulator, Dag, Ageing, Cyclic, Groups, Lifegate, Cube,
        ];
        let at_hand = families.into_iter().filter(is_at_hand);
        at_hand.map(|family| Self::of(bench, family)).collect()
    }

    /// Whether it comes from a paper, and was not made up for this benchmark.
    pub fn is_published(self) -> bool {
        use Family::{Dag, Lifegate, Sepsis, Simulator};
        matches!(self.family, Sepsis | Simulator | Dag | Lifegate)
    }

    /// Whether its sweep is set beside the peers. LifeGate takes a solve at each of its many knots.
    pub fn is_swept(self) -> bool {
        self.family != Family::Lifegate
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
        let (size, states) = (self.size, thousands(self.size));
        match self.family {
            Family::Sepsis => "ICU-Sepsis".into(),
            Family::Simulator => "sepsis simulator".into(),
            Family::Dag => format!("DAG, {states} states"),
            Family::Ageing => format!("ageing, {states} states"),
            Family::Cyclic => format!("cyclic, {states} states"),
            Family::Groups => format!("ten groups, {states} states"),
            Family::Lifegate => format!("LifeGate, cells of {size} × {size}"),
            Family::Square => format!("square of side {size}"),
            Family::Cube => format!("cube of side {size}"),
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
        let size = self.size;
        let grid = |dimensions| Grid {
            side: size,
            dimensions,
            slip: 0.2,
        };
        Ok(match self.family {
            Family::Sepsis => sepsis::read(archive)?.mdp,
            Family::Simulator => {
                let source = Source::open(SIMULATOR.as_ref())?;
                let table = Table::open(&source, &TableOptions::default(), &EDGE_COLUMNS)?;
                read_edge_list(&table, &ReadOptions::default(), &[], &Progress::default())?
                    .model
                    .mdp
            }
            Family::Dag => Dag { size, ..Dag::PAPER }.generate(1)?,
            Family::Ageing => Ageing {
                ages: size / 10,
                levels: 10,
            }
            .generate(1)?,
            Family::Cyclic => Groups {
                groups: 1,
                size,
                actions: 4,
                successors: 8,
                link_chance: 0.0,
                exit_chance: 0.04,
            }
            .generate(1)?,
            Family::Groups => Groups {
                groups: 10,
                size: size / 10,
                actions: 3,
                successors: 6,
                link_chance: 1e-4,
                exit_chance: 1e-6,
            }
            .generate(1)?,
            Family::Lifegate => LifeGate {
                scale: size,
                ..LifeGate::ORIGINAL
            }
            .build()?,
            Family::Square => grid(2).build()?,
            Family::Cube => grid(3).build()?,
        })
    }
}
