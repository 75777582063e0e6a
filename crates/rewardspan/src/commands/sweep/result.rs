//! A sweep's result, and its views.

use std::collections::BTreeMap;

use episode_logs::{BEST_MIXTURE, CHOSEN_MIXTURE, Survival, Validation};
use mdp_core::Progress;
use rewardspan_io::log::StoredPolicy;
use rewardspan_io::model::ModelFile;
use rewardspan_report::page::{self, Page};
use rewardspan_report::text::{self, Summary};
use serde::{Serialize, Serializer};
use sparse_rewards::{Front, RewardSweep, Settings, solve_mixture};

use super::SweepOptions;
use crate::Error;
use crate::commands::discounts::DiscountRate;
use crate::commands::log::{LoadedLog, Storing};
use crate::commands::solved::Solved;
use crate::tables::{ResultTable, clinician_table, front_tables, score_table};

/// A sweep, with its model.
#[derive(Debug)]
pub struct Swept {
    /// The result at the first γ.
    pub front: Front,
    /// The result at each γ, if there are several.
    pub by_gamma: Vec<Front>,
    /// For a patient log: what its model rests on, held-out survival at the best rate and at any
    /// chosen one, and held-out totals of both rewards.
    pub validation: Option<Validation>,
    pub(super) file: ModelFile,
    pub(super) log: Option<LoadedLog>,
    pub(super) options: SweepOptions,
    pub(super) settings: Settings,
    /// What messages call the model.
    pub(super) name: String,
}

impl Swept {
    /// Every state's actions at every rate, where there are two rewards.
    pub fn sweep(&self) -> Option<&RewardSweep> {
        self.front.sweep.as_ref()
    }

    fn notes(&self) -> Summary {
        let names_it = self
            .front
            .scope
            .rewards
            .iter()
            .any(|it| it.name == "survival");
        let lacks_it = self.settings.horizon.is_none() && self.file.model.mdp.survives_the_cut();
        text::model_notes(
            self.options.discount_rate.map(DiscountRate::get),
            names_it && lacks_it,
        )
    }
}

/// The front's fields, and then those of a log.
impl Serialize for Swept {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct View<'a> {
            #[serde(flatten)]
            front: &'a Front,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            by_gamma: &'a [Front],
            #[serde(skip_serializing_if = "Option::is_none")]
            best_held_out: Option<&'a Survival>,
            #[serde(skip_serializing_if = "Option::is_none")]
            chosen_held_out: Option<&'a Survival>,
            #[serde(flatten)]
            validation: Option<&'a Validation>,
        }
        let validation = self.validation.as_ref();
        let held_out = |name| Some(&validation?.held_out.policy(name)?.survival);
        View {
            front: &self.front,
            by_gamma: &self.by_gamma,
            best_held_out: held_out(BEST_MIXTURE),
            chosen_held_out: held_out(CHOSEN_MIXTURE),
            validation,
        }
        .serialize(serializer)
    }
}

impl Solved for Swept {
    fn file(&self) -> &ModelFile {
        &self.file
    }

    fn summary(&self) -> Summary {
        let mut summary = match self.sweep().zip(self.validation.as_ref()) {
            Some((sweep, validation)) => text::log_sweep(sweep, validation),
            None => text::front(&self.front, &self.by_gamma),
        };
        summary.append(self.notes());
        summary
    }

    fn tables(&self) -> Vec<ResultTable<'_>> {
        let mut tables = front_tables(&self.file.model.mdp, &self.front);
        if let Some((LoadedLog { log, .. }, found)) =
            self.log.as_ref().zip(self.validation.as_ref())
        {
            tables.extend([score_table(log, &found.held_out), clinician_table(log)]);
        }
        tables
    }

    fn table_folders(&self) -> BTreeMap<String, Vec<ResultTable<'_>>> {
        let mut folders = BTreeMap::new();
        for front in &self.by_gamma {
            let tables = front_tables(&self.file.model.mdp, front);
            folders.insert(format!("gamma-{}", front.scope.gamma), tables);
        }
        folders
    }

    fn stored_policy(&self, progress: &Progress) -> Result<StoredPolicy, Error> {
        let storing = Storing::new(&self.name, self.log.as_ref(), self.validation.as_ref())?;
        let sweep = self.sweep().expect("a log has two rewards");
        let best = sweep.best.as_ref().expect("a log's model has survival");
        let (name, delta) = match self.options.rate {
            Some(rate) => (CHOSEN_MIXTURE, rate.delta()),
            None => (BEST_MIXTURE, best.ranges[0].middle()),
        };
        let (model, rewards) = (
            &self.file.model,
            sweep.rewards.each_ref().map(String::as_str),
        );
        let solution = solve_mixture(model, rewards, delta, &self.settings, progress)
            .map_err(Error::in_model(&self.name))?;
        let policies = [(name, &solution.actions[..])];
        storing.store(model, &policies, sweep.gamma, &self.options.model, progress)
    }

    fn page(&self, _: &Progress) -> Result<Page, Error> {
        let mdp = &self.file.model.mdp;
        let mut page = page::sweep(&self.front, &self.by_gamma, mdp, self.validation.as_ref());
        page.add(self.notes());
        Ok(page)
    }
}
