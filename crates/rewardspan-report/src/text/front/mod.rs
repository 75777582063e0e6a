//! The summary of a front: which policy is best at each rate, and within limits.

mod tables;
mod verdict;
mod words;

use rewardspan_message::{Message, Remedy, message};
use sparse_rewards::{Front, STEPS_REWARD, SearchLimit};

pub(crate) use self::tables::{by_gamma, corners};
pub(crate) use self::verdict::{requests, verdict};
pub(crate) use self::words::{changes, corner_name, penalised, rate_title};
use super::audit::{forbidden, gamma, start};
use super::{Summary, sweep};
use crate::wording::{count, list, significant, thousands};

/// How many corners a terminal shows.
const CORNERS_SHOWN: usize = 12;

/// What was asked for, and then the front. A sweep between built-in rewards leads with survival instead.
/// `others` are the fronts at each of several γ, if there are any.
pub fn front(found: &Front, others: &[Front]) -> Summary {
    let mut summary = requests(found);
    let table = |most| corners(found, most);
    if let Some(line) = found.sweep.as_ref().filter(|_| is_about_survival(found)) {
        summary.append(sweep::sweep(line)).append(by_gamma(others));
        summary.detail(table(usize::MAX));
        return summary;
    }
    summary.verdict(verdict(found)).append(shortfall(found));
    match found.corners.len() > CORNERS_SHOWN {
        true => summary.abridged(table(CORNERS_SHOWN), table(usize::MAX)),
        false => summary.append(table(CORNERS_SHOWN)),
    };
    summary.append(by_gamma(others)).paragraph(setting(found));
    if let Some(line) = found.sweep.as_ref().filter(|line| line.best.is_some()) {
        summary
            .detail(sweep::designs(line))
            .detail(sweep::pieces(line, usize::MAX));
    }
    summary
}

/// Whether none of the rewards is a column of the model's own.
pub(crate) fn is_about_survival(found: &Front) -> bool {
    let mut rewards = found.scope.rewards.iter();
    found.sweep.is_some() && rewards.all(|it| it.is_design || it.name == STEPS_REWARD)
}

/// What the totals are, and how accurate.
pub(crate) fn setting(found: &Front) -> Message {
    let scope = &found.scope;
    let discounted = match scope.gamma.get() {
        1.0 => "not discounted".to_owned(),
        _ => format!("discounted at γ = {}", gamma(scope.gamma)),
    };
    let within =
        (scope.horizon).map(|steps| format!(" over the first {}", count(steps.get(), "step")));
    let aims = [("Less", true), ("More", false)]
        .into_iter()
        .filter_map(|(amount, is_negated)| {
            let names = scope
                .rewards
                .iter()
                .filter(|it| it.is_negated == is_negated && penalised(it).is_none());
            let names = list(names.map(|it| &it.name), "or");
            (!names.is_empty()).then(|| format!("{amount} {names} is better. "))
        });
    let penalties = scope.rewards.iter().filter_map(penalised);
    let penalties = penalties.map(|harm| format!("Each {harm} counts as −1. "));
    // Rounding to one digit may go down by a third, and a bound must not.
    message!(
        "Each total is an expected sum for one patient{}, {}. {}{}{} Values are proved to within {}.",
        within.unwrap_or_default(),
        discounted,
        String::from_iter(aims.chain(penalties)),
        start(&scope.start, scope.states),
        forbidden(scope.forbidden_pairs),
        significant(1.5 * scope.error_bound, 1)
    )
}

/// The caution that a front is not whole, if it is not.
pub(crate) fn shortfall(found: &Front) -> Summary {
    let mut summary = Summary::default();
    let (limit, way_out) = match found.stopped_by {
        None => return summary,
        Some(SearchLimit::Corners(most)) => (
            count(most, "corner"),
            message!(" {} raises the limit.", Remedy::option("max_corners")),
        ),
        Some(SearchLimit::Vertices(most)) => (
            format!("{} weightings to try", thousands(most)),
            Message::default(),
        ),
        Some(SearchLimit::Work(most)) => (
            format!("{:e} transitions solved", most as f64),
            Message::default(),
        ),
    };
    summary.caution(message!(
        "The front is not whole: the search stopped at its limit of {limit}. At any weights that add up to 1, no policy beats the best of these corners by more than {}% of a reward's size.{}",
        // Rounding to two digits may go down by a twentieth.
        significant(105.0 * found.gap, 2),
        way_out
    ));
    summary
}
