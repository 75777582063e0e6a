//! An audit's result, and its views.

use episode_logs::Validation;
use mdp_core::Progress;
use rewardspan_io::log::StoredPolicy;
use rewardspan_io::model::ModelFile;
use rewardspan_message::{Remedy, message};
use rewardspan_report::page::{self, Page};
use rewardspan_report::text::{self, Summary};
use serde::{Serialize, Serializer};
use sparse_rewards::{Audit, Risk, Settings};

use super::json::AuditView;
use crate::Error;
use crate::commands::discounts::DiscountRate;
use crate::commands::input::ModelOptions;
use crate::commands::log::{LoadedLog, Storing};
use crate::commands::solved::Solved;
use crate::tables::{
    ResultTable, action_table, clinician_table, gamma_table, risk_table, score_table, state_table,
};

/// An audit, with what it was made of.
#[derive(Debug)]
pub struct Audited {
    /// The result.
    pub audit: Audit,
    /// For a patient log: held-out survival, coverage, and which conflicts are stable.
    pub validation: Option<Validation>,
    pub(super) file: ModelFile,
    pub(super) log: Option<LoadedLog>,
    /// How the input was read.
    pub(super) options: ModelOptions,
    /// The rate that γ was given as, if it was.
    pub(super) discount_rate: Option<DiscountRate>,
    /// The settings at the first γ.
    pub(super) settings: Settings,
    /// What messages call the model.
    pub(super) name: String,
}

impl Audited {
    /// The risk of each action, which takes two more solves.
    ///
    /// # Errors
    /// When those cannot be proved.
    pub fn risk(&self, progress: &Progress) -> Result<Risk, Error> {
        Risk::new(&self.file.model.mdp, progress).map_err(Error::in_model(&self.name))
    }

    fn notes(&self) -> Summary {
        let lacks_survival = self.audit.horizon.is_none() && self.file.model.mdp.survives_the_cut();
        text::model_notes(self.discount_rate.map(DiscountRate::get), lacks_survival)
    }
}

impl Solved for Audited {
    fn file(&self) -> &ModelFile {
        &self.file
    }

    fn summary(&self) -> Summary {
        let mut summary = match &self.validation {
            Some(validation) => text::log_audit(&self.audit, validation),
            None => text::audit(&self.audit),
        };
        summary.append(self.notes());
        summary
    }

    fn tables(&self) -> Vec<ResultTable<'_>> {
        let (mdp, audit) = (&self.file.model.mdp, &self.audit);
        let mut tables = vec![state_table(mdp, audit), action_table(mdp, audit)];
        tables.extend(audit.every_gamma.as_ref().map(gamma_table));
        if let Some((LoadedLog { log, .. }, found)) =
            self.log.as_ref().zip(self.validation.as_ref())
        {
            tables.extend([score_table(log, &found.held_out), clinician_table(log)]);
        }
        tables
    }

    fn further_tables(&self, progress: &Progress) -> Result<Vec<ResultTable<'_>>, Error> {
        Ok(vec![risk_table(&self.file.model.mdp, self.risk(progress)?)])
    }

    fn stored_policy(&self, progress: &Progress) -> Result<StoredPolicy, Error> {
        let storing = Storing::new(&self.name, self.log.as_ref(), self.validation.as_ref())?;
        if self.audit.horizon.is_some() {
            let message = message!(
                "under {} a policy depends on the step, which a stored one cannot. Leave out that or {}",
                Remedy::option("horizon"),
                Remedy::option("save_policy")
            );
            return Err(Error::options(message));
        }
        let designs = self.audit.designs.iter();
        let designs =
            Vec::from_iter(designs.map(|design| (&*design.name, &design.solution.actions[..])));
        storing.store(
            &self.file.model,
            &designs,
            self.audit.gamma,
            &self.options,
            progress,
        )
    }

    fn page(&self, progress: &Progress) -> Result<Page, Error> {
        let _span = tracing::info_span!("page").entered();
        let beside = self.comparisons(progress)?;
        let mut page = page::audit(&self.audit, &beside, self.validation.as_ref());
        page.add(self.notes());
        Ok(page)
    }
}

impl Serialize for Audited {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        AuditView::new(&self.audit, self.validation.as_ref()).serialize(serializer)
    }
}
