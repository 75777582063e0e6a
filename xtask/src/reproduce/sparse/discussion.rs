//! The claims of Section 5, each as an experiment.

use std::num::NonZeroUsize;

use anyhow::Result;
use envs::{Cyclic, Toggles};
use mdp_core::{Chain, Discount, Mdp, Policy, Progress, Reward, StateId, Traps};
use rewardspan_report::plot::{Axis, Chart, Figure, Ink, Point};
use rewardspan_report::text::Table;
use sparse_rewards::{Design, IdentityGaps, Settings};

use super::study::{DEATH, SURVIVAL, Study, discounted, paper_dag, row};
use crate::reproduce::{Finding, Standing};

pub fn chances() -> Result<Finding> {
    let mut finding = Finding::new(
        "section-5-chances",
        "Section 5: values as chances",
        "Under the three assumptions, V₊ is the chance of survival and −V₋ the chance of death. \
         A γ as near to 1 as 0.99 breaks V₊ − V₋ = 1, and with it that reading.",
    );
    let mut table = Table::new(["γ", "V₊", "survival", "−V₋", "death", "difference gap"]);
    for gamma in [1.0, 0.99] {
        let study = Study::new(paper_dag()?, "s0", &discounted(gamma)?)?;
        let [plus, minus] = [SURVIVAL, DEATH].map(|design| study.under_uniform(design).0);
        let uniform = &study.uniform;
        let gap = uniform.gaps.difference_gap;
        table.row(row(
            gamma,
            [plus, uniform.p_survival, -minus, uniform.p_death, gap],
        ));
        finding.near(
            format!("γ = {gamma}: survival"),
            uniform.p_survival,
            0.267479975241,
        );
        if gamma == 1.0 {
            finding.near("γ = 1: V₊", plus, uniform.p_survival);
            finding.near("γ = 1: −V₋", -minus, uniform.p_death);
        } else {
            finding.holds("γ = 0.99: the identity is off by over 0.01", gap > 0.01);
            finding.holds(
                "γ = 0.99: both values are too small",
                plus < uniform.p_survival && -minus < uniform.p_death,
            );
        }
    }
    finding.table("The uniform policy on the paper's DAG, from s0:", table);
    Ok(finding.conclude(
        Standing::Reproduced,
        "At γ = 1 the values are the chances. At γ = 0.99 both understate them.",
    ))
}

pub fn episode_cap() -> Result<Finding> {
    let mut finding = Finding::new(
        "section-5-cap",
        "Section 5: a cap on the length of stay",
        "In a model with cycles, whether or not they can be left, a cap on the length of an episode \
         breaks V₊ − V₋ = 1 as a third absorbing state does.",
    );
    let exit_chance = 0.1;
    let cyclic = Cyclic {
        states: 20,
        actions: 2,
        successors: 3,
        exit_chance,
    };
    let mut table = Table::new(["cap", "cycles can be left", "with a trap"]);
    let mut curves = [Vec::new(), Vec::new()];
    for cap in [1, 2, 5, 10, 20, 35, 50] {
        let settings = Settings {
            horizon: NonZeroUsize::new(cap),
            ..Settings::default()
        };
        let mut differences = Vec::new();
        for (curve, trap_chance) in curves.iter_mut().zip([0.0, 0.05]) {
            let mdp = Toggles {
                trap_chance,
                ..Toggles::default()
            }
            .apply(cyclic.generate(1)?)?;
            let study = Study::new(mdp, "s0", &settings)?;
            let difference = study.under_uniform(SURVIVAL).0 - study.under_uniform(DEATH).0;
            finding.near(
                format!("cap {cap}, trap chance {trap_chance}: V₊ − V₋"),
                difference,
                chance_of_ending(cap, exit_chance, trap_chance),
            );
            curve.push((cap as f64, difference));
            differences.push(difference);
        }
        table.row(row(cap, differences));
    }
    finding.near(
        "no cap: difference gap",
        Study::plain(cyclic.generate(1)?)?.largest_gaps()[1],
        0.0,
    );
    finding.table(
        "V₊ − V₋ under the uniform policy, in a random model where 10% of steps end the stay:",
        table,
    );
    finding.figures.push(against_the_cap(&curves));
    Ok(finding.conclude(
        Standing::ReproducedOnOurs,
        "The paper runs no experiment on this. In ours, V₊ − V₋ falls short of 1 by exactly the \
         chance that the stay has not ended at the cap.",
    ))
}

/// The chance that a stay ends within `cap` steps, which is a geometric sum.
fn chance_of_ending(cap: usize, exit_chance: f64, trap_chance: f64) -> f64 {
    let [ends, goes_on] = [exit_chance, 1.0 - exit_chance].map(|p| (1.0 - trap_chance) * p);
    ends * (1.0 - goes_on.powi(cap as i32)) / (1.0 - goes_on)
}

fn against_the_cap(curves: &[Vec<Point>; 2]) -> Figure {
    let mut chart = Chart::new(Axis::new("most steps in a stay"), Axis::new("V₊ − V₋"));
    chart.marked_line("cycles can be left", Ink::nth(0), &curves[0]);
    chart.marked_line("5% fall into a trap", Ink::nth(1), &curves[1]);
    chart.level("the identity", Ink::REFERENCE, 1.0);
    chart.draw().captioned(
        "V₊ − V₋ against the cap",
        "A longer cap restores the identity only if every cycle can be left.",
    )
}

pub fn one_sided_rewards() -> Result<Finding> {
    let mut finding = Finding::new(
        "section-5-rewards",
        "Section 5: one-sided intermediate rewards",
        "Intermediate rewards that both designs share leave V₊ − V₋ = 1 intact. A penalty for \
         entering a dead end, or a reward by distance to an outcome, breaks it when one-sided.",
    );
    let mdp = paper_dag()?;
    let (is_dead_end, distance) = (Traps::new(&mdp).dead_ends(), distances(&mdp));
    let penalty = |from: usize, to: usize| {
        if is_dead_end[to] && !is_dead_end[from] {
            -0.1
        } else {
            0.0
        }
    };
    let nearness = |_, to: usize| 0.1 / f64::from(distance[to]);
    let extras: [(&str, &Extra); 2] = [
        ("entering a dead end: −0.1", &penalty),
        ("nearness: 0.1 / steps to an outcome", &nearness),
    ];
    let mut table = Table::new([
        "reward",
        "in both",
        "survival-only alone",
        "death-only alone",
    ]);
    for (name, extra) in extras {
        let [both, first, second] =
            [[1.0, 1.0], [1.0, 0.0], [0.0, 1.0]].map(|shares| difference_gap(&mdp, extra, shares));
        let gaps = [both?, first?, second?];
        finding.near(format!("{name}, in both: difference gap"), gaps[0], 0.0);
        finding.holds(
            format!("{name}, in one: the identity breaks"),
            gaps[1].min(gaps[2]) > 0.01,
        );
        table.row(row(name, gaps));
    }
    finding.table(
        "The uniform policy's difference gap on the paper's DAG:",
        table,
    );
    Ok(finding.conclude(
        Standing::ReproducedOnOurs,
        "The paper runs no experiment on this. In ours, either reward breaks the identity when one \
         design gets it, and neither does when both get it.",
    ))
}

/// A reward for going from one live state to another.
type Extra<'a> = dyn Fn(usize, usize) -> f64 + 'a;

/// The fewest steps from each state to an outcome. A DAG's states only lead to later ones.
fn distances(dag: &Mdp) -> Vec<u32> {
    let mut distances = vec![0; dag.state_names().len()];
    for state in (0..dag.live_count()).rev() {
        let edges = dag
            .pairs(StateId::new(state))
            .flat_map(|pair| dag.transitions(pair));
        distances[state] = 1 + edges
            .map(|edge| distances[edge.next.index()])
            .min()
            .unwrap_or(0);
    }
    distances
}

/// The uniform policy's gap when survival-only and death-only get these shares of `extra`.
fn difference_gap(mdp: &Mdp, extra: &Extra, shares: [f64; 2]) -> Result<f64> {
    let progress = Progress::default();
    let chain = Chain::new(mdp, &Policy::uniform(mdp), &progress);
    let values = |design: Design, share: f64| {
        let reward = Reward::new(mdp, |state, edge| match mdp.outcome(edge.next) {
            Some(outcome) => design.pays(outcome),
            None => share * extra(state.index(), edge.next.index()),
        });
        chain
            .evaluate(&reward, Discount::NONE)
            .map(|found| found.values)
    };
    let [survival_only, death_only, _] = Design::usual();
    let (plus, minus) = (
        values(survival_only, shares[0])?,
        values(death_only, shares[1])?,
    );
    // The mixed design plays no part in the difference.
    Ok(IdentityGaps::new([&plus, &minus, &plus]).difference_gap)
}
