//! A small model as states and arrows.

use std::collections::BTreeMap;

use maud::{Markup, html};
use mdp_core::{Mdp, Outcome, StateId};
use rewardspan_report::plot::{Drawing, Ink, Point, px};
use rewardspan_report::wording::significant;

const RADIUS: f64 = 28.0;
const LINE: &str = Ink::REFERENCE.colour;

/// Draws `mdp`, with each state at its place in `places`, which is by [`StateId::index`].
pub fn diagram(mdp: &Mdp, places: &[Point]) -> Drawing {
    let arrows = arrows(mdp);
    let body = html! {
        @for (&(from, to), labels) in &arrows {
            @if from == to {
                (self_loop(places[from.index()]))
            } @else {
                (arrow(places[from.index()], places[to.index()], labels))
            }
        }
        @for (i, &(x, y)) in places.iter().enumerate() {
            @let fill = match mdp.outcome(StateId::new(i)) {
                Some(Outcome::Survival) => Ink::nth(0).tint,
                Some(Outcome::Death) => Ink::nth(1).tint,
                Some(Outcome::Other) | None => "#fff",
            };
            circle cx=(x) cy=(y) r=(RADIUS) fill=(fill) stroke=(LINE) {}
            text x=(x) y=(y + 4.5) text-anchor="middle" { (mdp.name(StateId::new(i))) }
        }
    };
    let lowest = places.iter().map(|place| place.1).fold(0.0, f64::max);
    Drawing::new(lowest + RADIUS + 8.0, body)
}

/// The labels of the transitions from each state to each other.
fn arrows(mdp: &Mdp) -> BTreeMap<(StateId, StateId), Vec<String>> {
    let mut arrows = BTreeMap::<_, Vec<_>>::new();
    for state in mdp.live_states() {
        for pair in mdp.pairs(state) {
            for edge in mdp.transitions(pair) {
                let chance = significant(edge.probability, 2);
                let label = match mdp.action_names().len() {
                    1 => chance,
                    _ => format!("{}: {chance}", mdp.action(pair)),
                };
                arrows.entry((state, edge.next)).or_default().push(label);
            }
        }
    }
    arrows
}

fn arrow(from: Point, to: Point, labels: &[String]) -> Markup {
    let (dx, dy) = (to.0 - from.0, to.1 - from.1);
    let length = dx.hypot(dy);
    let angle = px(dy.atan2(dx).to_degrees());
    let tip = px(length - RADIUS);
    let label = labels.join(", ");
    // Near the tail, where crossing arrows leave room.
    let middle = RADIUS + 6.0 + 2.9 * label.len() as f64;
    html! {
        g transform={ "translate(" (from.0) " " (from.1) ") rotate(" (angle) ")" } {
            path d={ "M" (RADIUS) " 0H" (tip) } stroke=(LINE) {}
            path d={ "M" (tip) " 0l-9-4v8z" } fill=(LINE) {}
            text x=(px(middle)) y="-4" text-anchor="middle" font-size="12" { (label) }
        }
    }
}

fn self_loop((x, y): Point) -> Markup {
    html! {
        g transform={ "translate(" (x) " " (y) ")" } {
            path d="M25-12c40-22 40 46 0 24" fill="none" stroke=(LINE) {}
            path d="M25 12l10 0l-3.5 7.5z" fill=(LINE) {}
        }
    }
}
