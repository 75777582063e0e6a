//! What each outcome of a trial is: its kind, its direction, its bounds and the period that it covers.
//!
//! An [`Outcome`] is made once, when a trial is checked, and travels with the fit. Everything that
//! depends on the kind of an outcome is in this folder.

mod bounds;
mod describe;
mod kind;
pub(crate) mod limit;
mod links;
pub(crate) mod mixture;
pub(crate) mod role;

use serde::Serialize;

pub use self::kind::Kind;
pub use self::role::Role;

/// One thing that treatment is meant to change.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Outcome {
    /// The name of its reward, in which more is better: `relief`, or `less pain`.
    pub name: String,
    /// What it is counted in, such as `weeks`.
    pub unit: Option<String>,
    /// The name of what is measured: `relief`, or `pain`.
    pub measure: String,
    /// What readers call that, if the plan says.
    pub label: Option<String>,
    /// Whether more or less of the measure is better.
    pub direction: Direction,
    /// What sort of values a patient can have.
    pub kind: Kind,
    /// The least and the greatest that the measure can be for one patient, where the kind says.
    pub bounds: Option<[f64; 2]>,
    /// The time that it covers.
    pub period: Period,
    /// How it counts in the reward.
    #[serde(flatten)]
    pub role: Role,
}

/// Which way an outcome is better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// The reward is the measure.
    Higher,
    /// The reward is the negative of the measure.
    Lower,
}

/// The time that an outcome covers.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "type")]
pub enum Period {
    /// It is added up over the stages.
    EachStage,
    /// It is measured once, after a patient's last decision.
    Final,
    /// It runs from the first decision to a horizon.
    Horizon {
        /// The column of times, in whose units the horizon is.
        time: String,
        /// The column that says how each of those times ended.
        status: String,
        /// The horizon.
        until: f64,
    },
}

impl Direction {
    /// What turns the measure into the reward, and the reward into the measure.
    pub fn sign(self) -> f64 {
        match self {
            Self::Higher => 1.0,
            Self::Lower => -1.0,
        }
    }
}

impl Outcome {
    /// An amount that is added up over the stages, and of which nothing more is known. Where every
    /// column of it `is_negated`, the reward `less pain` measures `pain`.
    pub fn amount(name: &str, unit: Option<String>, is_negated: bool, role: Role) -> Self {
        let harm = name.strip_prefix("less ").filter(|_| is_negated);
        Self {
            name: name.to_owned(),
            unit,
            measure: harm.unwrap_or(name).to_owned(),
            label: None,
            direction: harm.map_or(Direction::Higher, |_| Direction::Lower),
            kind: Kind::Amount,
            bounds: None,
            period: Period::EachStage,
            role,
        }
    }

    /// Whether `name` is its own or its measure's, in any letter case and with or without a minus.
    pub fn is_called(&self, name: &str) -> bool {
        describe::is_one_of(name, [&*self.name, &self.measure])
    }

    /// Its label, or else the name of its measure.
    pub fn title(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.measure)
    }
}
