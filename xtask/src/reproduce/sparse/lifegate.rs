//! LifeGate: Figures 7 and 8, and the original rules.

use anyhow::Result;
use envs::{Cell, LifeGate, Terrain};
use mdp_core::StateId;
use rewardspan_report::plot::{Drawing, Figure};
use rewardspan_report::text::Table;

use super::study::{DEATH, MIXED, PAIRS, SURVIVAL, Study, discounted, row};
use crate::reproduce::draw::grid;
use crate::reproduce::{Finding, Standing};

pub const GAMMA: f64 = 0.9;

const WITHOUT_BUMP_COST: LifeGate = LifeGate {
    bump_cost: 0.0,
    ..LifeGate::PAPER
};

/// V₊ along row 9, from column 0.
const BOTTOM_ROW: [f64; 5] = [
    0.2541865828,
    0.2287679245,
    0.2058911321,
    0.1853020189,
    0.1667718170,
];

fn study(gate: LifeGate, gamma: f64) -> Result<Study> {
    Study::new(
        gate.build()?,
        &gate.start().to_string(),
        &discounted(gamma)?,
    )
}

fn state(study: &Study, cell: Cell) -> StateId {
    let state = study.model.mdp.find_state(&cell.to_string());
    state.expect("a live cell is a state")
}

/// Draws a function of each cell's optimal V₊, V₋ and V±.
fn heat_map(study: &Study, of: impl Fn([f64; 3]) -> f64) -> Drawing {
    let values = study.optimal_values();
    grid::heat_map(|cell| of(values.map(|values| values[state(study, cell).index()])))
}

pub fn figure_7() -> Result<Finding> {
    let mut finding = Finding::new(
        "figure-7",
        "Figure 7: LifeGate's values",
        "At γ = 0.9, LifeGate meets only the first assumption, so V₊ + V₋ = V± holds and \
         V₊ − V₋ = 1 does not. At γ = 1 the solution does not converge.",
    );
    let (paper, free) = (
        study(LifeGate::PAPER, GAMMA)?,
        study(WITHOUT_BUMP_COST, GAMMA)?,
    );
    let undiscounted = study(LifeGate::PAPER, 1.0)?;
    finding.figures = value_maps(&paper, &undiscounted);
    let mut table = Table::new([
        "bump cost",
        "sum gap, optimal",
        "sum gap, uniform",
        "difference gap, optimal",
    ]);
    for (cost, study) in [(1, &paper), (0, &free)] {
        let [uniform, _, optimal, _] = study.gaps();
        table.row(row(
            cost,
            [optimal.sum_gap, uniform.sum_gap, optimal.difference_gap],
        ));
        finding.near(
            format!("bump cost {cost}: optimal sum gap"),
            optimal.sum_gap,
            0.0,
        );
        finding.holds(
            format!("bump cost {cost}: V₊ − V₋ is not 1"),
            optimal.difference_gap > 0.5,
        );
    }
    finding.table("The largest distance of V from each identity:", table);
    check_values(&mut finding, &paper, &undiscounted);
    finding.holds(
        "the bump cost breaks the first assumption",
        !paper.audit.assumptions.terminal_only,
    );
    finding.near(
        "uniform sum gap with the bump cost",
        paper.uniform.gaps.sum_gap,
        2.737836497640,
    );
    finding.near("uniform sum gap without it", free.uniform.gaps.sum_gap, 0.0);
    Ok(finding.conclude(
        Standing::Differs,
        "The optimal values behave as claimed. But the authors' code charges 1 for walking into a \
         wall. The text does not mention this, and it breaks the first assumption: under the \
         uniform policy the sum identity is off by up to 2.74. No optimal policy bumps, so Figure 7 \
         cannot show it. And γ = 1 does have an exact answer, in which 57 cells are sure to survive \
         and the 20 dead ends to die.",
    ))
}

fn value_maps(paper: &Study, undiscounted: &Study) -> Vec<Figure> {
    vec![
        grid::map().captioned(
            "The map",
            "S is survival, D is death, × is a dead end, and dark cells are walls.",
        ),
        heat_map(paper, |[plus, minus, mixed]| plus + minus - mixed)
            .captioned("Optimal V₊ + V₋ − V±", "It is 0 in every live cell."),
        heat_map(paper, |[plus, minus, _]| plus - minus).captioned(
            "Optimal V₊ − V₋",
            "It is 1 only in dead ends and next to survival.",
        ),
        heat_map(undiscounted, |[plus, ..]| plus).captioned(
            "Optimal V₊ at γ = 1",
            "Everyone outside a dead end can be saved.",
        ),
    ]
}

fn check_values(finding: &mut Finding, paper: &Study, undiscounted: &Study) {
    finding.equal("live cells", paper.audit.states, 77);
    for (column, expected) in BOTTOM_ROW.into_iter().enumerate() {
        let cell = Cell { row: 9, column };
        let value = paper.solution(SURVIVAL).values[state(paper, cell).index()];
        finding.near(format!("V₊ in {cell}"), value, expected);
    }
    let values = &undiscounted.solution(SURVIVAL).values;
    let cells_at = |value: f64| values.iter().filter(|&v| (v - value).abs() < 1e-12).count();
    finding.equal(
        "γ = 1: cells where V₊ is 1, and 0",
        (cells_at(1.0), cells_at(0.0)),
        (57, 20),
    );
    finding.equal("dead ends", undiscounted.audit.dead_ends, 20);
}

pub fn figure_8() -> Result<Finding> {
    let mut finding = Finding::new(
        "figure-8",
        "Figure 8: LifeGate's policies",
        "Survival-only and mixed have the same optimal actions, which are a subset of death-only's. \
         So they give better policies than death-only.",
    );
    let mut table = Table::new(["bump cost", "designs", "conflicts", "set differences"]);
    for (gate, differing) in [(LifeGate::PAPER, 55), (WITHOUT_BUMP_COST, 56)] {
        let (study, cost) = (study(gate, GAMMA)?, gate.bump_cost);
        let counts = PAIRS
            .map(|pair| study.counts(pair))
            .map(|counts| (counts.0, counts.1));
        let what = |what: &str| format!("bump cost {cost}: {what}");
        finding.equal(
            what("conflicts and set differences"),
            counts,
            [(0, differing), (0, 0), (0, differing)],
        );
        let optimal = |design| &study.solution(design).optimal;
        let is_subset = optimal(SURVIVAL)
            .iter()
            .zip(optimal(DEATH))
            .all(|(&plus, &minus)| minus || !plus);
        finding.holds(
            what("survival-only's actions are among death-only's"),
            is_subset,
        );
        let death = study.solution(DEATH);
        finding.holds(
            what("death-only's worst tie-break saves nobody"),
            death.worst_survival.iter().all(|&p| p == 0.0),
        );
        finding.near(
            what("death-only's best tie-break"),
            study.design(DEATH).p_survival,
            1.0,
        );
        for pair in &study.audit.pairs {
            let cells = [pair.conflicts, pair.set_differences].map(|count| count.to_string());
            table.row(
                [
                    cost.to_string(),
                    pair.designs.each_ref().map(|name| name.as_str()).join(", "),
                ]
                .into_iter()
                .chain(cells),
            );
        }
        if gate == LifeGate::PAPER {
            finding.table("From r9c2, with the bump cost:", study.designs_table());
        }
        finding.figures.extend(policy_maps(&study, gate));
    }
    finding.table("Cells where two designs disagree:", table);
    Ok(finding.conclude(
        Standing::Differs,
        "The subsets hold, and are proper in 55 cells, or 56 without the bump cost. But the \
         designs never conflict. Death-only is indifferent rather than worse: its best tie-break \
         saves everyone outside a dead end, and its worst wanders forever and saves nobody.",
    ))
}

fn policy_maps(study: &Study, gate: LifeGate) -> Vec<Figure> {
    let arrows = |design| grid::arrows(|cell| study.optimal_actions(design, state(study, cell)));
    if gate == WITHOUT_BUMP_COST {
        return vec![arrows(DEATH).captioned(
            "Death-only, without the bump cost",
            "Walking into a wall is now optimal too.",
        )];
    }
    vec![
        arrows(SURVIVAL).captioned(
            "Survival-only",
            "The arrows follow the shortest ways to survival.",
        ),
        arrows(MIXED).captioned("Mixed", "The arrows are those of survival-only."),
        arrows(DEATH).captioned(
            "Death-only",
            "Any move will do that avoids walls, dead ends and death.",
        ),
    ]
}

pub fn original() -> Result<Finding> {
    let mut finding = Finding::new(
        "original-lifegate",
        "The original LifeGate",
        "The paper simplifies the LifeGate of Fatemi et al. (2021), in which 40% of moves drift \
         east, a patient may stay put, and bumps are free. It does not study the original.",
    );
    let gate = LifeGate::ORIGINAL;
    let (discounted, undiscounted) = (study(gate, GAMMA)?, study(gate, 1.0)?);
    finding.figures = vec![
        heat_map(&undiscounted, |[plus, ..]| plus).captioned(
            "The best chance of survival",
            "The drift makes cells west of a dead end or of death unsafe.",
        ),
        heat_map(&discounted, |[plus, minus, _]| plus - minus).captioned(
            "Optimal V₊ − V₋ at γ = 0.9",
            "It falls with the distance from any outcome.",
        ),
    ];
    finding.table("From r9c2, at γ = 0.9:", discounted.designs_table());
    finding.table("From r9c2, at γ = 1:", undiscounted.designs_table());
    let dead_ends = gate
        .cells()
        .filter(|&cell| gate.terrain(cell) == Terrain::DeadEnd);
    let dead_ends: Vec<_> = dead_ends.map(|cell| cell.to_string()).collect();
    finding.holds(
        "the dead ends found are the map's",
        undiscounted.audit.dead_end_states == dead_ends,
    );
    // From column 8 of a dead end, V = 0.7·(−1) + 0.3·γ·V.
    let last = state(&discounted, Cell { row: 9, column: 8 }).index();
    finding.near(
        "V₋ in r9c8",
        discounted.solution(DEATH).values[last],
        -0.7 / (1.0 - 0.3 * GAMMA),
    );
    let conflicts = discounted.counts([SURVIVAL, DEATH]).0;
    finding.holds(
        "survival-only and death-only conflict at γ = 0.9",
        conflicts > 0,
    );
    finding.near(
        "death-only's survival at γ = 0.9",
        discounted.design(DEATH).p_survival,
        0.0,
    );
    Ok(finding.conclude(
        Standing::Beyond,
        format!(
            "With the drift, the choice of design is more than a tie-break: at γ = 0.9, \
             survival-only and death-only share no optimal action in {conflicts} cells. \
             Death-only saves nobody from the start, since it can shelter behind the wall forever."
        ),
    ))
}
