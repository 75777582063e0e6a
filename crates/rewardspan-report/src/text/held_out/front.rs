//! Held-out totals of a sweep's two rewards.

use episode_logs::{CLINICIANS, HeldOutFront, Totals};
use rewardspan_estimate::Estimate;
use sparse_rewards::RewardSweep;

use crate::text::sweep::span;
use crate::text::{Summary, Table};
use crate::wording::{count, significant};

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
    let mut table = Table::new(["δ", "rate", first, second]);
    for corner in &front.corners {
        let rates = [corner.range.from, corner.range.to]
            .map(|end| significant(end.exchange_rate().get(), 3));
        table.row(
            [span(corner.range), rates.join(" to ")]
                .into_iter()
                .chain(cells(&corner.totals)),
        );
    }
    table.row(
        [CLINICIANS.to_owned(), String::new()]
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
        "Each row is a corner: a range of δ with one policy. A rate is the units of {first} that one of {second} is worth. Totals are discounted at γ = {}, and each has its {} interval.{some}",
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
