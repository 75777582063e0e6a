//! Do the reward designs give the same policy for this model?

mod comparisons;
mod json;
mod result;
mod target;

use std::num::NonZeroUsize;

use episode_logs::{CLINICIANS, Resampling};
use mdp_core::{Discount, Progress};
use rewardspan_estimate::Level;
use rewardspan_io::log::FurtherColumns;
use rewardspan_message::{Remedy, message};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sparse_rewards::{Beside, Design, EveryGamma, audit_with};

pub use self::result::Audited;
use self::target::target_policy;
use super::designs::DesignOptions;
use super::discounts::{DiscountRate, Gamma, discounts};
use super::input::{ModelInput, ModelOptions};
use super::load::{Loaded, load};
use super::log::Needs;
use super::policy::PolicyChoice;
use crate::Error;
use crate::options::{InputFile, Options, parsed};

/// The options of [`audit`].
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AuditOptions {
    /// The discount factor. A list such as 0.99,0.9 audits the first, and compares all. A range such as
    /// 0.5..1 finds every γ in it at which the optimal actions change [default: 1]
    #[schemars(title = "G,…", with = "Vec<String>")]
    pub gamma: Vec<Gamma>,
    /// The rate of discount for each step, in place of γ: 3% stands for γ = 1/1.03
    #[serde(deserialize_with = "parsed")]
    #[schemars(title = "RATE", with = "Option<String>")]
    pub discount_rate: Option<DiscountRate>,
    /// The rewards.
    pub designs: DesignOptions,
    /// Cut every stay off after this many transitions
    #[schemars(title = "H")]
    pub horizon: Option<NonZeroUsize>,
    /// Also evaluate a policy: uniform, logged, or a table with state, action and probability
    #[schemars(title = "POLICY")]
    pub policy: Option<InputFile>,
    /// How to read the model.
    pub model: ModelOptions,
    /// How to test the audit of a patient log.
    pub validation: ValidationOptions,
}

impl AuditOptions {
    /// The single γ, or without any the lower end of the range, and the range.
    fn discounts(&self) -> Result<(Vec<Discount>, Option<[Discount; 2]>), Error> {
        let (mut listed, mut range) = (Vec::new(), None);
        for gamma in discounts(&self.gamma, self.discount_rate)? {
            match gamma {
                Gamma::One(discount) => listed.push(discount),
                Gamma::Range(ends) if range.is_none() => range = Some(ends),
                Gamma::Range(_) => {
                    return Err(Error::options(message!(
                        "{} takes only one range",
                        Remedy::option("gamma")
                    )));
                }
            }
        }
        if listed.is_empty() {
            listed.extend(range.map(|[from, _]| from));
        }
        Ok((listed, range))
    }
}

impl Options for AuditOptions {
    fn files(&mut self) -> Vec<(&'static str, &mut Option<InputFile>)> {
        let mut files = self.model.files();
        files.push(("policy", &mut self.policy));
        files
    }
}

/// How to test the audit of a patient log.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "Testing the audit of a patient log")]
pub struct ValidationOptions {
    /// Also evaluate the policy whose action at each row is in this column. With --doses, name a
    /// column of amounts for each
    #[schemars(title = "COL,…")]
    pub policy_column: Vec<String>,
    /// The seed of the folds, the resamples and any clustering [default: 0]
    #[schemars(title = "S")]
    pub seed: Option<u64>,
    /// How many resamples of the patients test each conflict [default: 40]
    #[schemars(title = "B")]
    pub resamples: Option<u16>,
    /// The level of every interval [default: 0.95]
    #[schemars(title = "L", with = "Option<f64>")]
    pub level: Option<Level>,
}

impl ValidationOptions {
    fn resampling(&self) -> Resampling {
        let usual = Resampling::default();
        Resampling {
            resamples: self.resamples.map_or(usual.resamples, usize::from),
            seed: self.seed.unwrap_or(usual.seed),
            level: self.level.unwrap_or(usual.level),
        }
    }
}

/// Reads a model, or estimates one from a patient log, and audits it.
///
/// # Errors
/// When the input or an option is refused, or a value is not finite or cannot be proved.
pub fn audit(
    input: &ModelInput,
    options: &AuditOptions,
    progress: &Progress,
) -> Result<Audited, Error> {
    let (listed, range) = options.discounts()?;
    let discount = listed[0];
    let settings = options.designs.settings(discount, options.horizon)?;
    let choice = options
        .policy
        .as_ref()
        .map(PolicyChoice::open)
        .transpose()?;
    let (resampling, policy_columns) = (
        options.validation.resampling(),
        &options.validation.policy_column,
    );
    if choice.is_some() && !policy_columns.is_empty() {
        return Err(Error::options(message!(
            "give {} or {}, not both",
            Remedy::option("policy"),
            Remedy::option("policy_column")
        )));
    }
    let columns = FurtherColumns {
        rewards: &[],
        policy: policy_columns,
    };
    let loaded = load(
        input,
        &options.model,
        Needs {
            columns,
            seed: resampling.seed,
            has_policy: options.policy.is_some(),
            may_never_end: false,
        },
        progress,
    )?;
    loaded.only_for_logs(input, &options.validation)?;
    if loaded.log.is_some() && range.is_some() {
        return Err(Error::options(message!(
            "{} is a patient log, whose policies are tested on held-out stays at each γ, so give a list such as {}. For every γ in sample, audit the model that `estimate` makes of it",
            input.name(),
            Remedy::list("gamma", ["0.99", "0.9"])
        )));
    }
    let policy = match choice.as_ref().filter(|_| loaded.log.is_none()) {
        Some(choice) => Some((
            choice.name(),
            loaded.policy(choice, &options.model, progress)?,
        )),
        None => None,
    };
    let Loaded { file, mut log } = loaded;
    let refused = Error::in_model(input.name());
    let is_reserved = |design: &Design| design.name() == CLINICIANS;
    if log.is_some() && settings.further_designs.iter().any(is_reserved) {
        return Err(refused(sparse_rewards::Error::DesignName(
            CLINICIANS.into(),
        )));
    }
    let target = match &mut log {
        Some(log) => target_policy(
            choice.as_ref(),
            policy_columns,
            log,
            &options.model,
            &settings,
            progress,
        )?,
        None => None,
    };

    let beside = Beside {
        policy: policy.as_ref().map(|(name, policy)| (*name, policy)),
        discounts: if listed.len() > 1 { &listed } else { &[] },
    };
    let mut audit = audit_with(&file.model, &settings, &beside, progress).map_err(&refused)?;
    let every_gamma = range.map(|range| EveryGamma::new(&file.model, &settings, range, progress));
    audit.every_gamma = every_gamma.transpose().map_err(&refused)?;
    let mut validation = None;
    if let Some(log) = &log {
        let found = log.study(&file.model, resampling).validate_audit(
            &audit,
            &settings,
            target.as_ref(),
            progress,
        );
        let found =
            found.map_err(|cause| Error::log(input.name(), cause, &options.model.log.columns))?;
        audit = found.qualify(audit);
        validation = Some(found);
    }
    Ok(Audited {
        audit,
        validation,
        file,
        log,
        options: options.model.clone(),
        discount_rate: options.discount_rate,
        settings,
        name: input.name().into(),
    })
}
