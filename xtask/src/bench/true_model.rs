//! A model whose truth is known, and the logs that are simulated from it.

use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::Result;
use episode_logs::{Log, Simulation, simulate};
use mdp_core::{Chain, NameIndex, Policy, Progress, RowSums};
use rewardspan::Origin;
use rewardspan::tables::log_table;
use sparse_rewards::Model;

use super::{Bench, sepsis};

/// More steps than any stay takes.
pub const UNCUT: usize = 10_000;

/// A model, and what its clinicians do.
pub struct TrueModel {
    pub model: Model,
    pub clinicians: Policy,
}

impl TrueModel {
    /// ICU-Sepsis or, in a smoke run, the small model.
    pub fn new(bench: &Bench) -> Result<Self> {
        if bench.smoke {
            return Self::small();
        }
        Ok(Self::of(sepsis::read(&bench.icu_sepsis()?)?))
    }

    /// A random model of 20 states.
    pub fn small() -> Result<Self> {
        let small = envs::Cyclic {
            states: 20,
            actions: 3,
            successors: 4,
            exit_chance: 0.2,
        };
        Ok(Self::of(Model::new(small.generate(1)?)))
    }

    /// Its clinicians choose at random, unless the model says what they do.
    pub fn of(model: Model) -> Self {
        let clinicians = (model.logged.clone()).unwrap_or_else(|| Policy::uniform(&model.mdp));
        Self { model, clinicians }
    }

    /// Writes a log of whole stays, and returns its number of rows.
    pub fn write_log(&self, stays: usize, path: &Path) -> Result<usize> {
        let (log, mut files) = (self.log(stays, UNCUT, 1)?, Origin::new("", []).files());
        files.table(path, &log_table(&log))?;
        files.outputs.commit()?;
        Ok(log.census().rows)
    }

    pub fn log(&self, stays: usize, max_steps: usize, seed: u64) -> Result<Log> {
        let Model { mdp, start, .. } = &self.model;
        Ok(simulate(
            mdp,
            start,
            &self.clinicians,
            Simulation {
                stays,
                max_steps,
                seed,
            },
            &Progress::default(),
        )?)
    }

    /// The true survival of taking these actions in these states. Under `logged`, and in any other
    /// state, the clinicians decide.
    pub fn survival<'a>(
        &self,
        choices: impl Iterator<Item = (&'a str, &'a str)>,
        within: Option<usize>,
    ) -> Result<f64> {
        let mdp = &self.model.mdp;
        let states: NameIndex = mdp.state_names().iter().collect();
        let mut chosen = vec![None; mdp.live_count()];
        for (state, action) in
            choices.filter_map(|(state, action)| Some((states.find(state)?, action)))
        {
            chosen[state as usize] = Some(action);
        }
        let chances = mdp.live_states().flat_map(|state| {
            let chosen = chosen[state.index()].and_then(|action| mdp.find_pair(state, action));
            mdp.pairs(state).map(move |pair| {
                chosen.map_or(self.clinicians.probability(pair), |chosen| {
                    f64::from(chosen == pair)
                })
            })
        });
        self.survival_under(
            &Policy::new(mdp, chances.collect(), RowSums::Check)?,
            within,
        )
    }

    /// A policy's true survival, eventually or `within` some steps.
    pub fn survival_under(&self, policy: &Policy, within: Option<usize>) -> Result<f64> {
        let progress = Progress::default();
        let chain = Chain::new(&self.model.mdp, policy, &progress);
        let ends = within
            .and_then(NonZeroUsize::new)
            .map_or_else(|| chain.fate(), |steps| chain.fate_within(steps))?;
        Ok(self.model.start.mean(&ends.survival))
    }
}

/// A policy's chance of survival and expected steps, from the start.
pub fn prospects(model: &Model, policy: &Policy) -> Result<[f64; 2]> {
    let fate = Chain::new(&model.mdp, policy, &Progress::default()).fate()?;
    Ok([
        model.start.mean(&fate.survival),
        model.start.mean(&fate.steps),
    ])
}
