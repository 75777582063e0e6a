//! The speed of fitted-Q for every δ, and studies of its estimates on simulated trials.

mod censoring;
pub mod commands;
mod effects;
mod quadratic;
mod regimes;
mod sample;
pub mod speed;
pub mod study;

use anyhow::{Context, Result, bail};
use envs::trials::LongTrial;
use pwl_fqi::{Column, Patients, StageId};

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
