//! The convex Pareto front of two to eight named rewards, and the policies that a user asks for on it.

mod limits;
mod line;
mod result;
mod strategies;

use mdp_core::{ExchangeRate, Progress, Solver};
use mdp_parametric::{MOST_REWARDS, Objectives};

pub use self::limits::{Bound, Constrained, Limit};
pub use self::result::{AtRate, Corner, Front, Rates, RewardName, Scope, Totals};
pub use self::strategies::{Strategies, Strategy};
use crate::named_reward::NamedReward;
use crate::problem::Problem;
use crate::sweep::sweep_problem;
use crate::{Error, Model, Settings};

/// The most corners that a search over three or more rewards finds, unless it is asked for more.
pub const USUAL_CORNERS: usize = 1000;

/// What to find beside the front. The default is nothing.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// With two rewards, the rate at which to give the policy.
    pub rate: Option<ExchangeRate>,
    /// A limit on each reward but one, within which to give the best mixture.
    pub limits: Vec<Limit>,
    /// In place of [`USUAL_CORNERS`].
    pub most_corners: Option<usize>,
}

/// Finds the front of some rewards, which are named as for [`sweep`](crate::sweep()). With two, it
/// comes from their sweep, which the result holds too.
///
/// # Errors
/// When a name is unknown or repeated, the request does not suit the rewards, or a value is not finite or
/// cannot be proved.
pub fn front(
    model: &Model,
    names: &[&str],
    settings: &Settings,
    request: &Request,
    progress: &Progress,
) -> Result<Front, Error> {
    if !(2..=MOST_REWARDS).contains(&names.len()) {
        return Err(Error::RewardCount(names.len()));
    } else if request.rate.is_some() && names.len() > 2 {
        return Err(Error::RateOfMany);
    }
    let named = NamedReward::find(model, names, settings)?;
    let rewards = Vec::from_iter(named.iter().map(RewardName::of));
    for (i, reward) in rewards.iter().enumerate() {
        if rewards[..i]
            .iter()
            .any(|earlier| earlier.name == reward.name)
        {
            return Err(Error::RepeatedReward(reward.name.clone()));
        }
    }
    let program = limits::Program::new(&rewards, &request.limits)?;
    let problem = Problem::new(model, named, settings)?;
    let (mdp, lowered) = (problem.mdp(), problem.rewards());
    let objectives = Objectives::new(mdp, &lowered, settings.discount, problem.start(), progress);
    let mut front = Front::empty(Scope::new(model, rewards, settings));
    let refused = || Error::solving("the front");

    let shares = if let [first, last] = &lowered[..] {
        let mut sweep = sweep_problem(model, &problem, settings, progress)?;
        front.corners = line::corners(&problem, &sweep.sweep, &front.scope.rewards);
        front.scope.error_bound = sweep.sweep.error_bound;
        if let Some(rate) = request.rate {
            let solver = Solver::new(mdp, settings.discount, progress);
            let found = line::at_rate(&problem, &solver, [first, last], &sweep.sweep, &front, rate);
            front.at_rate = Some(found.map_err(Error::solving("the policy at that rate"))?);
        }
        sweep.keep_first_decision();
        front.sweep = Some(sweep);
        program.as_ref().map(|program| program.among(&front))
    } else {
        let most = request.most_corners.unwrap_or(USUAL_CORNERS);
        let mut found = objectives.front(most).map_err(refused())?;
        let mix =
            |it: &limits::Program| objectives.best_mixture(&mut found, it.objective, &it.floors);
        let mixture = program.as_ref().map(mix).transpose().map_err(refused())?;
        front.adopt(found);
        mixture
    };
    if let Some((program, mixture)) = program.zip(shares) {
        let found = program.finish(mixture, &front, &problem, &objectives);
        front.constrained = Some(found.map_err(refused())?);
    }
    front.strategies = Strategies::of(model, &problem, &objectives, &front).map_err(refused())?;
    Ok(front)
}
