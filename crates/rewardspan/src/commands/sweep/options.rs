//! The options of a sweep, and what they ask of the front.

use std::num::NonZeroUsize;

use mdp_core::{Discount, ExchangeRate};
use rewardspan_estimate::Level;
use rewardspan_message::{Message, Remedy, message};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sparse_rewards::{Bound, Design, Limit, MOST_REWARDS, OWN_DESIGN, Request, STEPS_REWARD};

use crate::Error;
use crate::commands::designs::DesignOptions;
use crate::commands::discounts::DiscountRate;
use crate::commands::input::ModelOptions;
use crate::options::{InputFile, Keyed, Options, parsed};

/// The options of [`sweep`](super::sweep).
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SweepOptions {
    /// Two to eight rewards. Each is a reward column, a design, or steps, which is −1 for each
    /// transition. A minus before a column means that less of it is better [default: survival,death]
    #[schemars(title = "[-]A,[-]B,…")]
    pub rewards: Vec<String>,
    /// The discount factor. A list such as 0.99,0.9 sweeps at each, and leads with the first
    /// [default: 1]
    #[schemars(title = "G,…", with = "Vec<f64>")]
    pub gamma: Vec<Discount>,
    /// The rate of discount for each step, in place of γ: 3% stands for γ = 1/1.03
    #[serde(deserialize_with = "parsed")]
    #[schemars(title = "RATE", with = "Option<String>")]
    pub discount_rate: Option<DiscountRate>,
    /// Cut every stay off after this many transitions
    #[schemars(title = "H")]
    pub horizon: Option<NonZeroUsize>,
    /// Also give the policy at this exchange rate: the units of the first reward that one of the
    /// second is worth. For a log, that policy is tested, and is the one that is stored
    #[schemars(title = "R", with = "Option<f64>")]
    pub rate: Option<ExchangeRate>,
    /// Keep the expected total of a negated column to at most X. All rewards but one take a limit, and
    /// that one is made as good as it can be. May repeat
    #[schemars(title = "NAME=X")]
    pub at_most: Vec<Keyed<f64>>,
    /// Keep the expected total of any other reward to at least X. May repeat
    #[schemars(title = "NAME=X")]
    pub at_least: Vec<Keyed<f64>>,
    /// With three or more rewards, stop the search at this many corners [default: 1000]
    #[schemars(title = "N", range(min = 1, max = 50_000))]
    pub max_corners: Option<usize>,
    /// The designs that may be named.
    pub designs: DesignOptions,
    /// How to read the model.
    pub model: ModelOptions,
    /// How to test the sweep of a patient log.
    pub folds: FoldOptions,
}

/// How to test the sweep of a patient log.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "Testing the sweep of a patient log")]
pub struct FoldOptions {
    /// The seed of the folds, and of any clustering [default: 0]
    #[schemars(title = "S")]
    pub seed: Option<u64>,
    /// The level of every interval [default: 0.95]
    #[schemars(title = "L", with = "Option<f64>")]
    pub level: Option<Level>,
}

impl Options for SweepOptions {
    fn files(&mut self) -> Vec<(&'static str, &mut Option<InputFile>)> {
        self.model.files()
    }
}

fn unsigned(name: &str) -> &str {
    name.strip_prefix('-').unwrap_or(name)
}

impl SweepOptions {
    /// These options, with a hyphen for each minus sign (U+2212) that negates a reward.
    pub(super) fn with_hyphens(&self) -> Self {
        let mut options = self.clone();
        for name in &mut options.rewards {
            if let Some(column) = name.trim().strip_prefix('−') {
                *name = format!("-{column}");
            }
        }
        options
    }

    /// The rewards, each after any minus.
    pub(super) fn reward_names(&self) -> Result<Vec<&str>, Error> {
        let names = Vec::from_iter(self.rewards.iter().map(|name| name.trim()));
        let is_repeated = |i: usize| {
            names[..i]
                .iter()
                .any(|it| unsigned(it).eq_ignore_ascii_case(unsigned(names[i])))
        };
        match names.len() {
            0 => Ok(vec!["survival", "death"]),
            count @ 2..=MOST_REWARDS if !(0..count).any(is_repeated) => Ok(names),
            _ => Err(Error::options(message!(
                "{} takes two different names, or up to {MOST_REWARDS}, as in {}",
                Remedy::option("rewards"),
                Remedy::list("rewards", ["survival", "steps"])
            ))),
        }
    }

    /// The named rewards that the reader must know, and whether none of them is a design.
    pub(super) fn columns(&self) -> (Vec<&str>, bool) {
        let names = || self.rewards.iter().map(|name| unsigned(name.trim()));
        let is_further = |name: &str| {
            self.designs
                .design
                .iter()
                .any(|it| it.key.eq_ignore_ascii_case(name))
        };
        let is_usual = |name: &str| {
            Design::usual()
                .iter()
                .any(|it| it.name().eq_ignore_ascii_case(name))
        };
        let is_design = |name: &str| {
            is_further(name) || is_usual(name) || name.eq_ignore_ascii_case(OWN_DESIGN)
        };
        let columns = names().filter(|name| !is_further(name)).collect();
        (columns, !self.rewards.is_empty() && !names().any(is_design))
    }

    pub(super) fn request(&self, names: &[&str]) -> Result<Request, Error> {
        if names.len() == 2 && self.max_corners.is_some() {
            let message = message!(
                "the front of two rewards is always whole, so leave out {}",
                Remedy::option("max_corners")
            );
            return Err(Error::options(message));
        } else if names.len() > 2 && self.rate.is_some() {
            return Err(Error::options(message!(
                "a rate is between two rewards, and there are {}. Leave out {}, or give {} or {} for all rewards but one",
                names.len().to_string(),
                Remedy::option("rate"),
                Remedy::option("at_most"),
                Remedy::option("at_least")
            )));
        }
        let given = [
            (Bound::AtMost, &self.at_most),
            (Bound::AtLeast, &self.at_least),
        ];
        let given = given
            .into_iter()
            .flat_map(|(bound, limits)| limits.iter().map(move |it| (bound, it)));
        Ok(Request {
            rate: self.rate,
            limits: given
                .map(|(bound, given)| limit(bound, given, names))
                .collect::<Result<_, _>>()?,
            most_corners: self.max_corners,
        })
    }

    /// Refuses the options of designs where no reward is one, and none is shown beside the sweep. They
    /// are shown where there are two rewards and the model has survival.
    pub(super) fn check_designs_are_used(&self, has_survival: bool) -> Result<(), Error> {
        let (_, names_no_design) = self.columns();
        if !names_no_design || (has_survival && self.rewards.len() == 2) {
            Ok(())
        } else if self.designs.step_reward != 0.0 {
            Err(Error::options(message!(
                "{} changes only designs, and {} names none. Leave it out. To count each transition, name `steps` as a reward",
                Remedy::option("step_reward"),
                Remedy::option("rewards")
            )))
        } else if !self.designs.design.is_empty() {
            Err(Error::options(message!(
                "{} has no effect, since {} names no design. Name it there, or leave it out",
                Remedy::option("design"),
                Remedy::option("rewards")
            )))
        } else {
            Ok(())
        }
    }

    /// Refuses what a log's held-out estimates do not cover.
    pub(super) fn check_for_a_log(&self, input: &str, names: &[&str]) -> Result<(), Error> {
        let uncovered = [
            (names.len() > 2, "more than two rewards".into()),
            (
                names.iter().any(|name| name.starts_with('-')),
                "a negated column".into(),
            ),
            (self.gamma.len() > 1, "several γ".into()),
            (
                self.horizon.is_some(),
                message!("{}", Remedy::option("horizon")),
            ),
            (
                !self.at_most.is_empty(),
                message!("{}", Remedy::option("at_most")),
            ),
            (
                !self.at_least.is_empty(),
                message!("{}", Remedy::option("at_least")),
            ),
        ];
        let asked =
            Vec::<Message>::from_iter(uncovered.into_iter().filter(|it| it.0).map(|it| it.1));
        if asked.is_empty() {
            return Ok(());
        }
        Err(Error::options(message!(
            "{input} is a patient log, whose sweep is tested on held-out stays, and that test does not cover {}. For figures that are in sample only, sweep the model that `estimate` makes of it",
            Message::join(asked, " or ")
        )))
    }
}

/// A limit, unless it would hold a reward back. A user who means that has left out a minus, or added one.
fn limit(bound: Bound, Keyed { key, values }: &Keyed<f64>, names: &[&str]) -> Result<Limit, Error> {
    let option = if bound == Bound::AtMost {
        "at_most"
    } else {
        "at_least"
    };
    let &[total] = &values[..] else {
        return Err(Error::options(message!(
            "{} takes one number for `{key}`",
            Remedy::option(option)
        )));
    };
    let named = names
        .iter()
        .find(|name| unsigned(name).eq_ignore_ascii_case(key));
    match (named.map(|name| name.starts_with('-')), bound) {
        (Some(false), Bound::AtMost)
            if [STEPS_REWARD, "death"]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(key)) =>
        {
            Err(Error::options(message!(
                "the reward `{key}` counts −1 for each, so write this limit as {}",
                Remedy::keyed("at_least", key, [-total.abs()])
            )))
        }
        (Some(false), Bound::AtMost) => Err(Error::options(message!(
            "more `{key}` counts as better, so its limit is {}. If less is better, write `-{key}` in {}",
            Remedy::option("at_least"),
            Remedy::option("rewards")
        ))),
        (Some(true), Bound::AtLeast) => Err(Error::options(message!(
            "less `{key}` counts as better, so its limit is {}, with the column's own sign",
            Remedy::option("at_most")
        ))),
        _ => Ok(Limit {
            reward: key.clone(),
            bound,
            total,
        }),
    }
}
