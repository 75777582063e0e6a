//! How many knots there are, beside how many there could be.

use rewardspan_report::text::Table;
use rewardspan_report::wording::{significant, thousands};

use super::{DESIGN, Fitted};
use crate::reproduce::{Finding, Standing};

pub fn knots(discrete: &Fitted, regression: &Fitted) -> Finding {
    let mut finding = Finding::new(
        "knots",
        "The number of knots",
        "Each backup could multiply the knots by the patients times the arms. But a trial of this \
         size has about 3,000, against a worst case of 1.5·10⁷.",
    );
    let knots = |fitted: &Fitted, stage: usize| fitted.model.stages()[stage].knot_count();
    let worst =
        |stage: usize| (DESIGN.patients * DESIGN.arms).pow((DESIGN.stages - 1 - stage) as u32);
    let mut table = Table::new(["stage", "discrete states", "regression", "worst case"]);
    for stage in 0..DESIGN.stages {
        let bound = if stage + 1 == DESIGN.stages {
            0
        } else {
            worst(stage)
        };
        table.row(
            [
                stage + 1,
                knots(discrete, stage),
                knots(regression, stage),
                bound,
            ]
            .map(thousands),
        );
    }
    finding.table(
        "The δ at which each stage's Q bends, in the simulated trial:",
        table,
    );
    let found = knots(regression, 0);
    finding.equal(
        "the worst case, to two digits",
        significant(worst(0) as f64, 2).as_str(),
        "15000000",
    );
    finding.holds(
        "the knots are under a thousandth of that",
        1000 * found < worst(0),
    );
    finding.aside = Some(format!(
        "The poster reports 6.55 s on its authors' hardware. This run fitted the regression in {} ms.",
        significant(regression.took.as_secs_f64() * 1e3, 2)
    ));
    finding.conclude(
        Standing::NotTested,
        format!(
            "The simulated trial has {} knots at its first stage, far below the worst case. The \
             count depends on the data, and the simulation's effects were chosen to give one near \
             the poster's, so that nearness confirms nothing.",
            thousands(found)
        ),
    )
}
