//! The speed of fitted-Q for every δ, and studies of its estimates on simulated trials.

mod benefit_risk;
mod censored_clusters;
mod censoring;
mod clusters;
pub mod commands;
pub mod costs;
mod deaths;
mod designs;
mod effects;
mod filled_features;
mod limits;
mod predictions;
mod quadratic;
mod regimes;
mod registry;
mod several_times;
mod shuffled_arms;
mod simulation;
pub mod speed;
mod tutorial;

use anyhow::{Context, Result, bail};
use envs::trials::LongTrial;
use pwl_fqi::{Column, Patients, StageId};

use super::study::Protocol;

pub const STUDIES: &[Protocol] = &[
    Protocol {
        name: "contrasts",
        title: "One patient's contrast, in trials of 400 patients",
        run: tutorial::contrasts,
    },
    Protocol {
        name: "effects",
        title: "Effects and the test of heterogeneity, in studies of 400 patients",
        run: effects::two_stages,
    },
    Protocol {
        name: "yes-or-no",
        title: "A yes-or-no outcome, in trials of 400 patients",
        run: effects::yes_or_no,
    },
    Protocol {
        name: "predictions",
        title: "A patient's contrast with bounded or several outcomes, in studies of 400 patients",
        run: predictions::run,
    },
    Protocol {
        name: "dropout",
        title: "Dropout, in trials of 5,000 patients",
        run: tutorial::dropout,
    },
    Protocol {
        name: "shuffled-arms",
        title: "The gain from shuffled arms, in trials of 600 patients",
        run: shuffled_arms::run,
    },
    Protocol {
        name: "regimes",
        title: "Differences between regimes, in studies of 500 patients",
        run: regimes::run,
    },
    Protocol {
        name: "benefit-risk",
        title: "A regime's effects, break-even rate and band, in studies of 400 patients",
        run: benefit_risk::run,
    },
    Protocol {
        name: "limits",
        title: "The totals of the best policy within a limit, in trials of 1,000 patients",
        run: limits::run,
    },
    Protocol {
        name: "censoring",
        title: "Restricted mean times, in censored trials of 800 patients",
        run: censoring::run,
    },
    Protocol {
        name: "registry",
        title: "The effect on the restricted mean time, in registries of 2,000 patients",
        run: registry::run,
    },
    Protocol {
        name: "deaths",
        title: "The effect on a quality of life that counts 0 for the dead, in trials of 600 patients",
        run: deaths::run,
    },
    Protocol {
        name: "several-times",
        title: "The effect on the Q-TWiST, in censored trials of 600 patients",
        run: several_times::run,
    },
    Protocol {
        name: "filled-features",
        title: "The effect where a feature is filled, in trials of 400 patients",
        run: filled_features::run,
    },
    Protocol {
        name: "clusters",
        title: "Trials that randomise clusters of unequal size",
        run: clusters::run,
    },
    Protocol {
        name: "censored-clusters",
        title: "The effect on the restricted mean time, in censored trials that randomise clusters",
        run: censored_clusters::run,
    },
];

/// One stage of a simulated long trial, as plain arrays.
struct StageArrays<'a> {
    arms: Vec<usize>,
    rewards: [&'a [f64]; 2],
    features: Vec<&'a [f64]>,
}

impl<'a> StageArrays<'a> {
    fn of(design: &LongTrial, patients: &'a Patients) -> Result<Vec<Self>> {
        (0..design.stages)
            .map(|stage| Self::at(design, patients, StageId::at(stage)))
            .collect()
    }

    fn at(design: &LongTrial, patients: &'a Patients, stage: StageId) -> Result<Self> {
        let numbers = |name: &str| match patients.column(stage, name)? {
            Column::Numbers(numbers) => Ok(&numbers[..]),
            Column::Labels(_) => bail!("`{name}` holds labels"),
        };
        let Column::Labels(actions) = patients.column(stage, "action")? else {
            bail!("the actions are not labels");
        };
        let arm = |patient| {
            ('A'..).position(|letter| {
                actions
                    .get(patient)
                    .is_none_or(|arm| arm.starts_with(letter))
            })
        };
        let [r0, r1] = LongTrial::OUTCOMES;
        Ok(Self {
            arms: (0..design.patients)
                .map(arm)
                .collect::<Option<_>>()
                .context("an unknown arm")?,
            rewards: [numbers(r0)?, numbers(r1)?],
            features: design
                .feature_names()
                .iter()
                .map(|name| numbers(name))
                .collect::<Result<_>>()?,
        })
    }
}
