//! Table 2: whether the three designs stand for those of published studies.

use anyhow::Result;
use rewardspan_report::text::Table;
use sparse_rewards::{Design, DesignName, Settings};

use super::study::{DEATH, MIXED, SURVIVAL, Study, discounted, paper_dag};
use crate::reproduce::{Finding, Standing};

/// Each design's name, its rewards for survival and for death, and the one of the three that it matches.
const PUBLISHED: [(&str, f64, f64, &DesignName); 5] = [
    ("±100", 100.0, -100.0, MIXED),
    ("±15", 15.0, -15.0, MIXED),
    ("±1", 1.0, -1.0, MIXED),
    ("+1/0", 1.0, 0.0, SURVIVAL),
    ("0/−1", 0.0, -1.0, DEATH),
];

pub fn table_2() -> Result<Finding> {
    let mut finding = Finding::new(
        "table-2",
        "Table 2: the designs in published studies",
        "Published studies pay ±100, ±15, ±1, +1 and 0, or 0 and −1 for survival and death, some \
         with intermediate rewards. The three designs are meant to stand for them all.",
    );
    let designs = PUBLISHED.map(|(name, survival, death, _)| Design::new(name, survival, death));
    let further_designs: Vec<_> = designs.into_iter().collect::<Result<_, _>>()?;
    let mut table = Table::new(
        ["γ", "step reward"]
            .into_iter()
            .chain(PUBLISHED.map(|design| design.0)),
    );
    for (gamma, step_reward) in [(1.0, 0.0), (0.7, 0.0), (1.0, 0.1), (1.0, -0.1), (1.0, 1.0)] {
        let further_designs = further_designs.clone();
        let settings = Settings {
            step_reward,
            further_designs,
            ..discounted(gamma)?
        };
        let study = Study::new(paper_dag()?, "s0", &settings)?;
        let counts =
            PUBLISHED.map(|(name, .., matching)| study.counts([matching, &DesignName::new(name)]));
        if step_reward == 0.0 {
            finding.equal(
                format!("γ = {gamma}: disagreements"),
                &counts[..],
                &[(0, 0, 0); 5],
            );
        } else if step_reward > 0.0 {
            finding.holds(
                format!("step reward {step_reward}: ±100 and ±15 conflict with mixed"),
                counts[0].0 > 0 && counts[1].0 > 0,
            );
        }
        let conflicts = counts.iter().map(|counts| counts.0.to_string());
        table.row(
            [gamma.to_string(), step_reward.to_string()]
                .into_iter()
                .chain(conflicts),
        );
    }
    finding.table(
        "States of the paper's DAG where a design conflicts with the matching one of the three:",
        table,
    );
    Ok(finding.conclude(
        Standing::Differs,
        "Without intermediate rewards, each design has exactly the optimal actions of the matching \
         one of the three. With a step reward the scale matters: ±100 and ±15 can conflict with ±1, \
         so the three do not stand for them all.",
    ))
}
