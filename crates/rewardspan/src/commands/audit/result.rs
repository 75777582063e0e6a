//! An audit's result, and its views.

use episode_logs::Validation;
use mdp_core::Progress;
use rewardspan_io::model::ModelFile;
use rewardspan_report::page::{self, Page};
use rewardspan_report::text::{self, Summary};
use serde::{Serialize, Serializer};
use serde_json::json;
use sparse_rewards::{Audit, Risk, Settings};

use crate::Error;
use crate::commands::solved::Solved;
use crate::tables::{ResultTable, action_table, risk_table, state_table};

/// An audit, with what it was made of.
#[derive(Debug)]
pub struct Audited {
    /// The result.
    pub audit: Audit,
    /// For a patient log: held-out survival, coverage, and which conflicts are stable.
    pub validation: Option<Validation>,
    pub(super) file: ModelFile,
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
}

impl Solved for Audited {
    fn file(&self) -> &ModelFile {
        &self.file
    }

    fn summary(&self) -> Summary {
        match &self.validation {
            Some(validation) => text::log_audit(&self.audit, validation),
            None => text::audit(&self.audit),
        }
    }

    fn tables(&self) -> Vec<ResultTable<'_>> {
        let (mdp, audit) = (&self.file.model.mdp, &self.audit);
        vec![state_table(mdp, audit), action_table(mdp, audit)]
    }

    fn further_tables(&self, progress: &Progress) -> Result<Vec<ResultTable<'_>>, Error> {
        Ok(vec![risk_table(&self.file.model.mdp, self.risk(progress)?)])
    }

    fn page(&self, progress: &Progress) -> Result<Page, Error> {
        let _span = tracing::info_span!("page").entered();
        let beside = self.comparisons(progress)?;
        Ok(page::audit(&self.audit, &beside, self.validation.as_ref()))
    }
}

/// The audit's fields. Those of a log follow, and each design gains its `held_out`.
impl Serialize for Audited {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some(validation) = &self.validation else {
            return self.audit.serialize(serializer);
        };
        let mut object = json!(self.audit);
        for design in &validation.held_out.designs {
            object["designs"][&design.name]["held_out"] = json!(design.survival);
        }
        for (name, field) in json!(validation).as_object().into_iter().flatten() {
            object[name] = field.clone();
        }
        object.serialize(serializer)
    }
}
