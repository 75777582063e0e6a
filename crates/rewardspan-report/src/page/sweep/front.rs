//! A front's figures: the plane of two rewards, and the triangle of three.

use mdp_core::Mdp;
use sparse_rewards::{Front, Totals};

use crate::plot::{Axis, Chart, Figure, Ink, Point, Triangle};
use crate::text::front::{corner_name, penalised, rate_title};
use crate::wording::count;

/// The most strategies that the key names, and the most corners that get a marker each.
const MOST_NAMED: usize = 8;
const MOST_MARKED: usize = 40;

/// With more corners than this, the triangle's regions are too small to see.
const MOST_REGIONS: usize = 1000;

pub(super) fn figures(found: &Front, mdp: &Mdp) -> Vec<Figure> {
    let planes = (1..found.scope.rewards.len()).map(|across| plane(found, mdp, across));
    triangle(found).into_iter().chain(planes).collect()
}

/// The first reward against another, as a cost-effectiveness plane has the cost against the effect.
fn plane(found: &Front, mdp: &Mdp, across: usize) -> Figure {
    let [x, y] = [across, 0].map(|k| &found.scope.rewards[k]);
    let axis = |reward: &sparse_rewards::RewardName| {
        let aim = match penalised(reward) {
            Some(_) => "nearer 0",
            None if reward.is_negated => "less",
            None => "more",
        };
        Axis::new(format!("{} ({aim} is better)", reward.name))
    };
    let mut chart = Chart::new(axis(x), axis(y));
    let point = |totals: &Totals| -> Point { (totals.of(across), totals.of(0)) };
    let corners = Vec::from_iter(found.corners.iter().map(|it| point(&it.totals)));
    let is_line = found.sweep.is_some();
    if is_line {
        chart.line("the front", Ink::MAIN, corners.iter().copied());
    }
    let strategies = found.strategies.as_ref().map_or(&[][..], |it| &it.list);
    if (1..=MOST_NAMED).contains(&strategies.len()) {
        for strategy in strategies {
            // An action's place in the model gives it the colour that it has in the range bars.
            let mut actions = mdp.action_names().iter();
            let place = actions.position(|action| action == strategy.action);
            let ink = place.map_or(Ink::REFERENCE, Ink::nth);
            chart.markers(&strategy.action, ink, [point(&strategy.totals)]);
        }
    } else {
        let others = Vec::from_iter(
            strategies
                .iter()
                .filter(|it| it.corner.is_none())
                .map(|it| point(&it.totals)),
        );
        if !others.is_empty() {
            chart.dots("never best", Ink::REFERENCE, others);
        }
        match corners.len() <= MOST_MARKED {
            true => chart.markers("corners", Ink::nth(0), corners.iter().copied()),
            false => chart.dots("corners", Ink::nth(0), corners.iter().copied()),
        }
    }
    if let Some(chosen) = &found.at_rate {
        chart.markers("at the chosen rate", Ink::nth(6), [point(&chosen.totals)]);
    }
    if let Some(constrained) = &found.constrained {
        for limit in &constrained.limits {
            if limit.reward == y.name {
                chart.level(
                    &format!("the limit on {}", y.name),
                    Ink::REFERENCE,
                    limit.total,
                );
            } else if limit.reward == x.name {
                chart.upright(
                    &format!("the limit on {}", x.name),
                    Ink::REFERENCE,
                    limit.total,
                );
            }
        }
        if let Some(best) = &constrained.totals {
            chart.markers("the best mixture", Ink::MAIN, [point(best)]);
        }
    }
    let reading = match is_line {
        true => format!(
            "No policy lies beyond the line, and a mixture of two neighbours reaches any point on it. Its slope is the {} at which they are equally good.",
            rate_title(found)
        ),
        false => format!(
            "The front's {}, seen in two of its {} rewards. One that looks worse here is better in another.",
            count(corners.len(), "corner"),
            found.scope.rewards.len()
        ),
    };
    chart
        .draw()
        .captioned(format!("The plane of {} and {}", y.name, x.name), reading)
}

fn triangle(found: &Front) -> Option<Figure> {
    let rewards = <&[_; 3]>::try_from(&found.scope.rewards[..]).ok()?;
    if found.corners.len() > MOST_REGIONS {
        return None;
    }
    let names = rewards.each_ref().map(|it| {
        let is_harm = it.is_negated || penalised(it).is_some();
        format!("{}{}", if is_harm { "less " } else { "" }, it.name)
    });
    let mut triangle = Triangle::new(names.each_ref().map(|name| name.as_str().into()));
    for (i, corner) in found.corners.iter().enumerate() {
        let values = [0, 1, 2].map(|k| rewards[k].signed(corner.totals.of(k)));
        let name = match found.strategies {
            Some(_) => corner_name(found, i),
            None => format!("#{}", i + 1),
        };
        triangle.option(&name, Ink::nth(i), values);
    }
    let remark = found.stopped_by.map_or(
        "",
        |_| "The front is not whole, so another policy may be better.",
    );
    let key = (found.strategies.is_none()).then_some("A number is a row of the front's table. ");
    let remark = format!("{}{remark}", key.unwrap_or_default());
    Some(triangle.captioned("The best policy at each weighting", &remark))
}
