//! Held-out totals of a sweep's two rewards.

use episode_logs::{CLINICIANS, HeldOutFront, Totals};
use rewardspan_estimate::Estimate;
use sparse_rewards::RewardSweep;

use crate::text::sweep::rate_title;
use crate::text::{Summary, Table};
use crate::wording::{Tradeoff, count, significant};

pub(crate) fn front(sweep: &RewardSweep, front: &HeldOutFront) -> Summary {
    let cells = |Totals(totals): &Totals<Estimate>| {
        totals
            .each_ref()
            .map(|(_, total)| match total.estimate.zip(total.interval()) {
                Some((estimate, [low, high])) => {
                    let [estimate, low, high] =
                        [estimate, low, high].map(|figure| significant(figure, 3));
                    format!("{estimate} ({low} to {high})")
                }
                None => "withheld".to_owned(),
            })
    };
    let [first, second] = &sweep.rewards;
    let mut table = Table::new(["rate", first, second]);
    for corner in &front.corners {
        table.row(
            [Tradeoff::cell(corner.range)]
                .into_iter()
                .chain(cells(&corner.totals)),
        );
    }
    table.row(
        [CLINICIANS.to_owned()]
            .into_iter()
            .chain(cells(&front.clinicians)),
    );
    let some = match front.corners.len() < front.corners_in_all {
        true => format!(
            " These are {} of the model's {}.",
            front.corners.len(),
            count(front.corners_in_all, "corner")
        ),
        false => String::new(),
    };
    let mut summary = Summary::default();
    summary.heading("Totals of both rewards on held-out stays").table(table).paragraph(format!(
        "Each row is a corner: a range of rates with one policy. A rate is in {}. Totals are discounted at γ = {}, and each has its {} interval.{some}",
        rate_title(sweep),
        sweep.gamma,
        front.clinicians.0[0].1.level
    ));
    let totals = front.corners.iter().flat_map(|corner| &corner.totals.0);
    let mut reasons = Vec::from_iter(totals.filter_map(|(_, total)| total.withheld.as_deref()));
    reasons.sort_unstable();
    reasons.dedup();
    for reason in reasons {
        summary.bullet(format!("A total is withheld where {reason}."));
    }
    summary
}
