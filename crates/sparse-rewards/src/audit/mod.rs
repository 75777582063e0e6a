//! Do the designs give the same policy? If not, where, why, and at what cost in survival?

mod assumptions;
mod conflicts;
mod design;
mod discounts;
mod every_gamma;
mod policy;

use std::num::NonZeroUsize;

use mdp_core::{Discount, Mdp, Policy, Progress, Reward, Solution, Solver, StateId, Traps};
use serde::Serialize;

pub use assumptions::{Assumptions, RewardedTransition};
pub use conflicts::{Conflict, MOST_CONFLICTS, SurvivalGap};
pub use design::DesignAudit;
use design::designs_by_name;
pub use discounts::AtDiscount;
pub use every_gamma::{EveryGamma, GammaPiece, GammaRange};
pub use policy::PolicyAudit;

use crate::{
    DesignName, Disagreement, Error, Model, Overlap, Settings, StartSource, solve_designs,
};

/// Chances of survival that are this close count as the same.
pub const SAME_SURVIVAL: f64 = 1e-9;

/// How many dead ends are named.
const MOST_DEAD_ENDS: usize = 500;

/// The comparison of all designs on one model.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// γ.
    pub gamma: Discount,
    /// The most transitions in a stay, if they are limited.
    pub horizon: Option<NonZeroUsize>,
    /// Whether survival means being alive at the horizon, since the model has no state for it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub alive_at_horizon: bool,
    /// The number of live states.
    pub states: usize,
    /// The number of state-action pairs that the model has, but does not allow.
    pub forbidden_pairs: usize,
    /// Where patients start.
    pub start: StartSource,
    /// Whether all designs have the same optimal actions and the same survival.
    pub agree: bool,
    /// Which assumptions hold.
    pub assumptions: Assumptions,
    /// The highest chance of survival of any policy.
    pub best_p_survival: f64,
    /// The number of states in which every policy ends in death.
    pub dead_ends: usize,
    /// The names of the first 500 of them.
    pub dead_end_states: Vec<String>,
    /// The usual three designs, then the further ones, then `own` if there is one.
    #[serde(serialize_with = "designs_by_name")]
    pub designs: Vec<DesignAudit>,
    /// Where each two designs disagree.
    pub pairs: Vec<Disagreement>,
    /// The number of states where any two designs conflict.
    pub conflict_states: usize,
    /// The number of states where any two designs' optimal actions are not the same.
    pub differing_states: usize,
    /// The conflicts that cost most, in order, up to [`MOST_CONFLICTS`].
    pub top_conflicts: Vec<Conflict>,
    /// Each difference in survival between two designs, and how much of it their conflicts explain.
    /// There are none under a horizon.
    pub survival_gaps: Vec<SurvivalGap>,
    /// The policy of [`Beside::policy`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<PolicyAudit>,
    /// The designs at each γ of [`Beside::discounts`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by_gamma: Vec<AtDiscount>,
    /// The designs at every γ in a range, if the caller has added them.
    #[serde(flatten)]
    pub every_gamma: Option<EveryGamma>,
}

/// What an audit sets beside its designs. The default is nothing.
#[derive(Debug, Clone, Copy, Default)]
pub struct Beside<'a> {
    /// A policy for [`Model::every_action`], and what reports call it.
    pub policy: Option<(&'a str, &'a Policy)>,
    /// The γ at which to compare the designs too.
    pub discounts: &'a [Discount],
}

/// Audits a model.
///
/// # Errors
/// When the settings are not usable, or a design's values are not finite or cannot be proved.
pub fn audit(model: &Model, settings: &Settings, progress: &Progress) -> Result<Audit, Error> {
    audit_with(model, settings, &Beside::default(), progress)
}

/// As [`audit`], with a given policy or other γ beside the designs.
///
/// # Errors
/// As for [`audit`], also at the other γ and for the policy.
pub fn audit_with(
    model: &Model,
    settings: &Settings,
    beside: &Beside,
    progress: &Progress,
) -> Result<Audit, Error> {
    let _span = tracing::info_span!("audit", states = model.mdp.live_count()).entered();
    let mdp = &model.mdp;
    model.require_an_outcome()?;
    let (designs, pairs) = compare(model, settings, progress)?;
    let analyse = || {
        let traps = Traps::new(mdp);
        let assumptions = Assumptions::check(model, settings, &traps);
        let best = best_survival(model, settings, &assumptions, &designs, progress);
        (assumptions, traps.dead_ends(), best)
    };
    let (ranked, (assumptions, is_dead_end, best_p_survival)) = rayon::join(
        || conflicts::rank(model, settings, &designs, progress),
        analyse,
    );
    let (top_conflicts, survival_gaps) =
        ranked.map_err(|stopped| Error::solving("the conflicts")(stopped.into()))?;
    let evaluate = |(name, policy)| PolicyAudit::new(model, settings, name, policy, progress);
    let policy = beside.policy.map(evaluate).transpose()?;
    let at_discount = |&discount: &Discount| {
        if discount == settings.discount {
            Ok(AtDiscount::of(discount, &designs, pairs.clone()))
        } else {
            AtDiscount::new(model, settings, discount, progress)
        }
    };
    let by_gamma = beside
        .discounts
        .iter()
        .map(at_discount)
        .collect::<Result<_, _>>()?;
    let dead_ends = mdp.live_states().filter(|state| is_dead_end[state.index()]);
    let same_survival =
        |design: &DesignAudit| (design.p_survival - designs[0].p_survival).abs() <= SAME_SURVIVAL;
    let differing_states = count_states(mdp, &designs, |overlap| overlap != Overlap::Same);
    Ok(Audit {
        conflict_states: count_states(mdp, &designs, |overlap| overlap == Overlap::Disjoint),
        differing_states,
        gamma: settings.discount,
        horizon: settings.horizon,
        alive_at_horizon: settings.horizon.is_some() && mdp.survives_the_cut(),
        states: mdp.live_count(),
        forbidden_pairs: model.forbidden_pairs(),
        start: model.start_source.clone(),
        agree: differing_states == 0 && designs.iter().all(same_survival),
        assumptions,
        best_p_survival: best_p_survival?,
        dead_ends: dead_ends.clone().count(),
        dead_end_states: dead_ends
            .take(MOST_DEAD_ENDS)
            .map(|state| mdp.name(state).into())
            .collect(),
        designs,
        pairs,
        top_conflicts,
        survival_gaps,
        policy,
        by_gamma,
        every_gamma: None,
    })
}

impl Audit {
    /// A design's figures, if the audit has that design.
    pub fn design(&self, name: &DesignName) -> Option<&DesignAudit> {
        self.designs.iter().find(|design| design.name == *name)
    }

    /// The survival-only, death-only and mixed designs, which every audit has.
    pub fn usual(&self) -> [&DesignAudit; 3] {
        DesignName::USUAL.map(|name| {
            self.design(&name)
                .expect("every audit has the usual designs")
        })
    }

    /// This audit's figures, to set beside those at other γ.
    pub fn at_own_discount(&self) -> AtDiscount {
        AtDiscount::of(self.gamma, &self.designs, self.pairs.clone())
    }
}

fn compare(
    model: &Model,
    settings: &Settings,
    progress: &Progress,
) -> Result<(Vec<DesignAudit>, Vec<Disagreement>), Error> {
    let solved = solve_designs(model, settings, progress)?;
    let mut pairs = Vec::new();
    for (place, (first, a)) in solved.iter().enumerate() {
        let count = |(second, b): &(DesignName, Solution)| {
            Disagreement::count(&model.mdp, [first, second], [a, b])
        };
        pairs.extend(solved[place + 1..].iter().map(count));
    }
    let designs = solved
        .into_iter()
        .map(|(name, solution)| DesignAudit::new(name, solution, &model.start));
    Ok((designs.collect(), pairs))
}

/// The number of states in which the overlap of some two designs `is_counted`.
fn count_states(mdp: &Mdp, designs: &[DesignAudit], is_counted: impl Fn(Overlap) -> bool) -> usize {
    let solutions = || designs.iter().map(|design| &design.solution);
    let pairs: Vec<_> = solutions()
        .enumerate()
        .flat_map(|(i, a)| solutions().take(i).map(move |b| [a, b]))
        .collect();
    let counts = |&state: &StateId| {
        pairs
            .iter()
            .any(|&pair| is_counted(Overlap::of(mdp, pair, state)))
    };
    mdp.live_states().filter(counts).count()
}

/// The value of the survival-only design when it is undiscounted and has no other rewards.
fn best_survival(
    model: &Model,
    settings: &Settings,
    assumptions: &Assumptions,
    designs: &[DesignAudit],
    progress: &Progress,
) -> Result<f64, Error> {
    let reached = designs
        .iter()
        .map(|design| design.p_survival)
        .fold(0.0, f64::max);
    if assumptions.undiscounted && assumptions.terminal_only {
        return Ok(reached);
    }
    let _span = tracing::info_span!("best survival").entered();
    let solver = Solver::new(&model.mdp, Discount::NONE, progress);
    let reward = Reward::terminal(&model.mdp, 1.0, 0.0);
    let values = match settings.horizon {
        Some(horizon) => solver
            .solve_within(
                &reward.at_the_cut(model.mdp.survives_the_cut().into()),
                horizon,
            )
            .map(|solution| solution.values),
        None => solver.optimum(&reward).map(|optimum| optimum.values),
    };
    let values = values.map_err(Error::solving("the best chance of survival"))?;
    Ok(model.start.mean(&values).clamp(reached, 1.0))
}
