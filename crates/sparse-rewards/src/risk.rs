//! Actions that lead towards dead ends (Fatemi, Killian, Subramanian and Ghassemi, 2021).

use mdp_core::{Discount, Mdp, PairId, Progress, Reward, Solver};

use crate::Error;

/// How strongly an action is to be avoided.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flag {
    /// `Q₋ < −0.25` and `Q₊ < 0.75`.
    Red,
    /// `Q₋ < −0.15` and `Q₊ < 0.85`, but not red.
    Yellow,
}

impl Flag {
    /// `red` or `yellow`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Red => "red",
            Self::Yellow => "yellow",
        }
    }
}

/// The optimal Q of the death-only and survival-only designs, by pair, at γ = 1 with terminal
/// rewards only. They are chances, whatever setting is being audited.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Risk {
    /// Minus the lowest chance of death after each action.
    pub q_death: Vec<f64>,
    /// The highest chance of survival after each action.
    pub q_survival: Vec<f64>,
}

impl Risk {
    /// Solves both designs.
    ///
    /// # Errors
    /// When the values cannot be proved.
    pub fn new(mdp: &Mdp, progress: &Progress) -> Result<Self, Error> {
        let _span = tracing::info_span!("risk").entered();
        let solver = Solver::new(mdp, Discount::NONE, progress);
        let q = |survival: f64, death: f64| {
            let q = solver
                .optimal_q(&Reward::terminal(mdp, survival, death))
                .map_err(Error::solving("the risk of each action"))?;
            Ok::<_, Error>(q.into_iter().map(|q| q.clamp(death, survival)).collect())
        };
        let (q_death, q_survival) = rayon::join(|| q(0.0, -1.0), || q(1.0, 0.0));
        Ok(Self {
            q_death: q_death?,
            q_survival: q_survival?,
        })
    }

    /// A pair's flag, if it has one. A Q that is on a threshold but for rounding is not past it.
    pub fn flag(&self, pair: PairId) -> Option<Flag> {
        let (death, survival) = (self.q_death[pair.index()], self.q_survival[pair.index()]);
        let is_past =
            |&(_, risk): &(Flag, f64)| death < -risk - 1e-12 && survival < 1.0 - risk - 1e-12;
        [(Flag::Red, 0.25), (Flag::Yellow, 0.15)]
            .into_iter()
            .find(is_past)
            .map(|(flag, _)| flag)
    }
}
