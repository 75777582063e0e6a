//! The worked examples: Figures 1, 2 and 5, with Propositions 1 to 6 on random models.

use anyhow::Result;
use envs::{Cyclic, Dag, PaperDraws};
use mdp_core::{Mdp, StateId};
use rayon::prelude::*;
use rewardspan_report::plot::{Drawing, Point};
use rewardspan_report::text::Table;

use super::study::{DEATH, DESIGNS, MIXED, PAIRS, SURVIVAL, Study, row};
use crate::reproduce::draw::diagram::diagram;
use crate::reproduce::{Finding, Standing};

const RANDOM_MRPS: u64 = 10_000;
const RANDOM_MDPS: u64 = 1_000;

pub fn figure_1() -> Result<Finding> {
    let mut finding = Finding::new(
        "figure-1",
        "Figure 1, Propositions 1 and 3",
        "In a Markov reward process that meets the three assumptions, V₊ + V₋ = V± and \
         V₊ − V₋ = 1 in every live state.",
    );
    let settings = Dag {
        size: 6,
        actions: 1,
        ..Dag::PAPER
    };
    let study = Study::plain(settings.draw(&mut PaperDraws::new(163))?)?;
    let (mdp, [plus, minus, mixed]) = (&study.model.mdp, study.optimal_values());
    let mut table = Table::new(["state", "V₊", "V₋", "V±", "V₊ + V₋", "V₊ − V₋"]);
    for state in mdp.live_states() {
        let [plus, minus, mixed] = [plus, minus, mixed].map(|values| values[state.index()]);
        table.row(row(
            mdp.name(state),
            [plus, minus, mixed, plus + minus, plus - minus],
        ));
    }
    finding.table("The values of the process drawn here:", table);
    let places = [
        (32.0, 130.0),
        (140.0, 224.0),
        (140.0, 36.0),
        (280.0, 224.0),
        (406.0, 36.0),
        (406.0, 224.0),
    ];
    finding.figures.push(diagram(mdp, &places).captioned(
        "A generated four-state process",
        "Each arrow shows its chance. Every path ends in survival or death.",
    ));
    finding.equal("live states", mdp.live_count(), 4);
    study.check_identities(&mut finding);
    let ([sum, difference], _) = on_random_models(RANDOM_MRPS, 1)?;
    finding.near(
        "Proposition 1: largest gap in 10,000 random processes",
        sum,
        0.0,
    );
    finding.near(
        "Proposition 3: largest gap in 10,000 random processes",
        difference,
        0.0,
    );
    Ok(finding.conclude(
        Standing::ReproducedOnOurs,
        "The paper's text gives no probabilities for its four states, so this process is \
         generated. Both identities hold in it, and in 10,000 seeded random processes, half of \
         them with cycles.",
    ))
}

/// The largest gaps over seeded models, and whether the designs agree in all of them.
fn on_random_models(count: u64, actions: usize) -> Result<([f64; 2], bool)> {
    let study = |seed: u64| -> Result<_> {
        let states = 4 + seed as usize % 25;
        let mdp = if seed.is_multiple_of(2) {
            Dag {
                size: states,
                actions,
                ..Dag::PAPER
            }
            .generate(seed)?
        } else {
            Cyclic {
                states,
                actions,
                successors: 3,
                exit_chance: 0.1,
            }
            .generate(seed)?
        };
        let study = Study::plain(mdp)?;
        Ok((study.largest_gaps(), study.audit.agree))
    };
    let join = |(a, first): ([f64; 2], bool), (b, second): ([f64; 2], bool)| {
        Ok(([a[0].max(b[0]), a[1].max(b[1])], first && second))
    };
    (0..count)
        .into_par_iter()
        .map(study)
        .try_reduce(|| ([0.0; 2], true), join)
}

pub fn figure_2() -> Result<Finding> {
    let mut finding = Finding::new(
        "figure-2",
        "Figure 2, Propositions 2, 4, 5 and 6",
        "Under the three assumptions, both identities hold for the V and the Q of any one policy, \
         so the three designs have the same optimal policy. In the example, it always takes a1.",
    );
    let study = Study::plain(envs::toy())?;
    let mdp = &study.model.mdp;
    finding.figures.push(toy_diagram(mdp, &[]).captioned(
        "The paper's example",
        "Each arrow shows its action and its chance. Only a1 in s2 is sure to save the patient.",
    ));
    add_q_tables(&mut finding, &study);
    // Half of the patients reach each of s1 and s2, and half of those get a1.
    let saved_in_s1 = 0.523_900_457_584_991_3;
    finding.near(
        "uniform V₊(s0)",
        study.under_uniform(SURVIVAL).0,
        (saved_in_s1 + 1.0) / 4.0,
    );
    finding.near(
        "optimal V₊(s1)",
        study.solution(SURVIVAL).values[1],
        saved_in_s1,
    );
    let takes_a1 = |state| {
        DESIGNS
            .iter()
            .all(|&d| study.optimal_actions(d, state) == ["a1"])
    };
    finding.holds(
        "every design takes a1 everywhere",
        mdp.live_states().all(takes_a1),
    );
    study.check_identities(&mut finding);
    let ([sum, difference], agree) = on_random_models(RANDOM_MDPS, 3)?;
    finding.near(
        "Proposition 2: largest gap in 1,000 random models",
        sum,
        0.0,
    );
    finding.near(
        "Propositions 4 and 5: largest gap in 1,000 random models",
        difference,
        0.0,
    );
    finding.holds(
        "Proposition 6: the designs agree in 1,000 random models",
        agree,
    );
    Ok(finding.conclude(
        Standing::Reproduced,
        "On the paper's exact example, both identities hold under the uniform and the optimal \
         policy, and every design takes a1. All four propositions also hold in 1,000 seeded random \
         models with three actions.",
    ))
}

pub fn figure_5() -> Result<Finding> {
    let mut finding = Finding::new(
        "figure-5",
        "Figure 5: a stay that never ends",
        "A third absorbing state breaks Q₊ − Q₋ = 1. Survival-only and mixed then take a0 in s0 \
         and save 52%, while death-only takes a1 and saves 50%.",
    );
    let study = Study::plain(envs::toy_with_trap())?;
    finding
        .figures
        .push(toy_diagram(&study.model.mdp, &[(150.0, 150.0)]).captioned(
            "The example with a third absorbing state",
            "Patients whom a1 does not save stay in s3 forever, for no reward.",
        ));
    finding
        .figures
        .extend(study.figures("").into_iter().step_by(2));
    finding.table("From s0:", study.designs_table());
    add_q_tables(&mut finding, &study);
    let first = |design| study.optimal_actions(design, StateId::new(0));
    finding.equal("survival-only in s0", first(SURVIVAL), vec!["a0"]);
    finding.equal("mixed in s0", first(MIXED), vec!["a0"]);
    finding.equal("death-only in s0", first(DEATH), vec!["a0", "a1"]);
    for design in &study.audit.designs {
        finding.near(
            format!("{}: survival", design.name),
            design.p_survival,
            0.52,
        );
    }
    let worst = study.design(DEATH).p_survival_worst_tie;
    finding.near("death: survival with the worst tie-break", worst, 0.5);
    finding.equal("conflicts", PAIRS.map(|pair| study.counts(pair).0), [0; 3]);
    finding.equal(
        "the trap",
        &study.audit.assumptions.trap[..],
        &["s3".to_owned()],
    );
    finding.near(
        "difference gap, which is in s3",
        study.largest_gaps()[1],
        1.0,
    );
    Ok(finding.conclude(
        Standing::Differs,
        "The identity breaks, and survival-only and mixed save 52%. But death-only does not prefer \
         a1: nobody dies after either action, so they tie. It saves 52% or 50% according to the \
         tie-break, and the paper reports the lower figure.",
    ))
}

/// `others` places any live states after `s2`.
fn toy_diagram(mdp: &Mdp, others: &[Point]) -> Drawing {
    let live = [(32.0, 150.0), (150.0, 32.0), (150.0, 268.0)];
    diagram(
        mdp,
        &[&live, others, &[(390.0, 32.0), (390.0, 268.0)]].concat(),
    )
}

fn add_q_tables(finding: &mut Finding, study: &Study) {
    let mdp = &study.model.mdp;
    for (whose, q) in [
        ("uniform policy", study.uniform_q()),
        ("optimal policies", study.optimal_q()),
    ] {
        let mut table = Table::new(["state, action", "Q₊", "Q₋", "Q±", "Q₊ − Q₋"]);
        for state in mdp.live_states() {
            for pair in mdp.pairs(state) {
                let [plus, minus, mixed] = q.map(|q| q[pair.index()]);
                let name = format!("{}, {}", mdp.name(state), mdp.action(pair));
                table.row(row(name, [plus, minus, mixed, plus - minus]));
            }
        }
        finding.table(format!("Q under the {whose}:"), table);
    }
}
