//! The paper's 200-state DAG: Figures 3, 4 and 6.

use anyhow::Result;
use envs::{Dag, PaperDraws, Toggles};
use rewardspan_report::text::Table;

use super::study::{Counts, GAPS_CAPTION, PAIRS, SURVIVAL, Study, discounted, paper_dag, row};
use crate::reproduce::{Finding, Standing};

/// The optimal values at `s0`, by design, and the counts, by pair of designs.
struct Reference {
    values: [f64; 3],
    counts: [Counts; 3],
}

const IDEAL: Reference = Reference {
    values: [0.787733343836, -0.212266656164, 0.575466687672],
    counts: [(0, 0, 0); 3],
};

const WITH_STEP_REWARD: Reference = Reference {
    values: [1.180503124734, 0.180503124734, 0.915385448508],
    counts: [(0, 0, 0); 3],
};

const TIES_ONLY: [Counts; 3] = [(0, 4, 1), (0, 2, 0), (0, 2, 1)];

const DISCOUNTED: [(f64, [f64; 3], [Counts; 3]); 4] = [
    (
        0.99,
        [0.764899009650, -0.204851566744, 0.560047442906],
        TIES_ONLY,
    ),
    (
        0.9,
        [0.583800767958, -0.146687102372, 0.437113665586],
        TIES_ONLY,
    ),
    (
        0.8,
        [0.427752992071, -0.097922751139, 0.329830240932],
        TIES_ONLY,
    ),
    (0.7, VALUES_AT_0_7, [(2, 6, 3), (2, 4, 2), (0, 2, 1)]),
];

pub const VALUES_AT_0_7: [f64; 3] = [0.310283195567, -0.062717054016, 0.247566141551];

/// The seeds in the authors' code, with the live states and transitions of each instance.
const INSTANCES: [(u32, usize, usize); 6] = [
    (28, 199, 571),
    (20, 199, 566),
    (18, 199, 576),
    (97, 198, 562),
    (42, 199, 572),
    (1018, 198, 589),
];

impl Reference {
    fn check(&self, finding: &mut Finding, setting: &str, study: &Study) {
        for (design, expected) in study.audit.designs.iter().zip(self.values) {
            finding.near(
                format!("{setting}{} value", design.name),
                design.value,
                expected,
            );
        }
        let what = format!("{setting}conflicts, set differences and mismatches");
        finding.equal(what, PAIRS.map(|pair| study.counts(pair)), self.counts);
    }
}

pub fn figure_3() -> Result<Finding> {
    let mut finding = Finding::new(
        "figure-3",
        "Figure 3: all assumptions hold",
        "On a 200-state DAG, every Q lies on both lines under the uniform and the optimal policy, \
         and the three optimal policies are the same.",
    );
    let study = Study::plain(paper_dag()?)?;
    finding.figures = study.figures("");
    finding.table("From s0:", study.designs_table());
    finding.table(GAPS_CAPTION, study.gaps_table());
    IDEAL.check(&mut finding, "", &study);
    finding.near(
        "uniform V₊(s0)",
        study.under_uniform(SURVIVAL).0,
        0.267479975241,
    );
    let mut table = Table::new(["seed", "live states", "transitions", "best survival"]);
    for (seed, states, transitions) in INSTANCES {
        let study = Study::plain(Dag::PAPER.draw(&mut PaperDraws::new(seed))?)?;
        let mdp = &study.model.mdp;
        let pairs = mdp.live_states().flat_map(|state| mdp.pairs(state));
        let size = (
            mdp.live_count(),
            pairs.map(|pair| mdp.transitions(pair).len()).sum(),
        );
        finding.equal(format!("seed {seed}: size"), size, (states, transitions));
        let [sum, difference] = study.largest_gaps();
        finding.near(
            format!("seed {seed}: largest gap"),
            sum.max(difference),
            0.0,
        );
        finding.holds(format!("seed {seed}: the designs agree"), study.audit.agree);
        let cells = [seed.to_string(), size.0.to_string()].into_iter();
        table.row(cells.chain(row(size.1, [study.audit.best_p_survival])));
    }
    finding.table(
        "The paper's instance is seed 28. The designs agree in all of these:",
        table,
    );
    Ok(finding.conclude(
        Standing::Reproduced,
        "On the paper's exact instance and five more seeds, every point lies on its line and the \
         designs have the same optimal actions in every state.",
    ))
}

pub fn figure_4() -> Result<Finding> {
    let mut finding = Finding::new(
        "figure-4",
        "Figure 4: a reward for each step",
        "With +0.1 on each non-terminal transition, Q₊ − Q₋ = 1 still holds and the sum identity \
         does not. Some Q values leave the range of a probability, yet the three policies agree.",
    );
    let toggles = Toggles {
        step_reward: 0.1,
        ..Toggles::default()
    };
    let study = Study::plain(toggles.apply(paper_dag()?)?)?;
    finding.figures = study.figures("");
    finding.table("From s0:", study.designs_table());
    finding.table(GAPS_CAPTION, study.gaps_table());
    WITH_STEP_REWARD.check(&mut finding, "", &study);
    let [sum, difference] = study.largest_gaps();
    finding.near("difference gap", difference, 0.0);
    finding.holds("the sum identity fails", sum > 0.1);
    finding.holds(
        "the audit finds the step reward",
        !study.audit.assumptions.terminal_only,
    );
    let [plus, minus, _] = study.uniform_q();
    finding.holds("some Q₊ is above 1", plus.iter().any(|&q| q > 1.0));
    finding.holds("some Q₋ is above 0", minus.iter().any(|&q| q > 0.0));
    Ok(finding.conclude(
        Standing::Reproduced,
        "All of it holds. The step reward cancels in the difference, and is counted twice in the \
         sum.",
    ))
}

pub fn figure_6() -> Result<Finding> {
    let mut finding = Finding::new(
        "figure-6",
        "Figure 6: discounting",
        "A smaller γ moves Q₊ − Q₋ further below 1, except where an action ends the stay at once; \
         even γ = 0.99 breaks the identity. The survival-only and death-only policies differ in 1, \
         1 and 3 states at γ = 0.9, 0.8 and 0.7.",
    );
    let mut table = Table::new(["γ", "V₊", "V₋", "V±", "difference gap"]);
    let mut studies = Vec::new();
    let mut gap_before = 1e-3;
    for (gamma, values, counts) in DISCOUNTED {
        let study = Study::new(paper_dag()?, "s0", &discounted(gamma)?)?;
        let setting = format!("γ = {gamma}: ");
        Reference { values, counts }.check(&mut finding, &setting, &study);
        let gap = study.uniform.gaps.difference_gap;
        finding.holds(
            format!("{setting}the difference gap grows"),
            gap > gap_before,
        );
        gap_before = gap;
        finding.near(
            format!("{setting}sum gap, uniform policy"),
            study.uniform.gaps.sum_gap,
            0.0,
        );
        let what = format!("{setting}only actions that end the stay at once are on the line");
        finding.holds(what, only_exits_are_on_the_line(&study));
        let optimal = study.audit.designs.iter().map(|design| design.value);
        table.row(row(gamma, optimal.chain([gap])));
        if gamma == 0.9 {
            finding.near(
                "γ = 0.9: uniform V₊(s0)",
                study.under_uniform(SURVIVAL).0,
                0.192184472673,
            );
        }
        if [0.9, 0.7].contains(&gamma) {
            finding
                .figures
                .extend(study.figures(&format!(", γ = {gamma}")));
        }
        studies.push(study);
    }
    finding.table(
        "The optimal values at s0, and the uniform policy's gap:",
        table,
    );
    finding.table(
        "States where two designs share no optimal action (conflicts), where their sets of optimal \
         actions are not equal, and where the last action of the set differs:",
        counts_table(&studies),
    );
    Ok(finding.conclude(
        Standing::Differs,
        "The identity breaks as described. We get the counts 1, 1 and 3 by comparing each design's \
         last optimal action, which also counts states where a design is tied. The designs truly \
         conflict in 0, 0 and 2 states.",
    ))
}

fn counts_table(studies: &[Study]) -> Table {
    let mut table = Table::new([
        "γ",
        "designs",
        "conflicts",
        "set differences",
        "last action",
    ]);
    for study in studies {
        for pair in PAIRS {
            let names = pair.map(|design| design.as_str());
            let (conflicts, sets, last) = study.counts(pair);
            let cells = [conflicts, sets, last].map(|count| count.to_string());
            let setting = [study.audit.gamma.to_string(), names.join(", ")];
            table.row(setting.into_iter().chain(cells));
        }
    }
    table
}

fn only_exits_are_on_the_line(study: &Study) -> bool {
    let (mdp, [plus, minus, _]) = (&study.model.mdp, study.uniform_q());
    mdp.live_states()
        .flat_map(|state| mdp.pairs(state))
        .all(|pair| {
            let ends = mdp
                .transitions(pair)
                .all(|edge| mdp.outcome(edge.next).is_some());
            let shortfall = 1.0 - (plus[pair.index()] - minus[pair.index()]);
            if ends {
                shortfall.abs() < 1e-12
            } else {
                shortfall > 1e-12
            }
        })
}
