//! How many knots there are, beside how many there could be.

use anyhow::Result;
use envs::trials::RandomEffects;
use pwl_fqi::{Plan, Progress, Trial};
use rewardspan_report::text::Table;
use rewardspan_report::wording::{significant, thousands};

use super::{DESIGN, Fitted};
use crate::reproduce::{Finding, Standing};

const SIZES: [f64; 4] = [0.0, 0.2, 1.0, 5.0];
const CORRELATIONS: [f64; 3] = [-0.9, 0.0, 0.9];
const SEEDS: u64 = 10;

/// The knots of the first stage, in order, over the trials that have such effects.
fn counts(effects: RandomEffects) -> Result<Vec<usize>> {
    let count = |seed| {
        // The balance check would refuse one stage in a thousand.
        let plan = Plan {
            randomised: true,
            ..DESIGN.plan()
        };
        let trial = Trial::new(plan, DESIGN.generate_untuned(effects, seed)?)?;
        Ok(trial.fit(&Progress::default())?.stages()[0].knot_count())
    };
    let mut counts: Vec<usize> = (0..SEEDS).map(count).collect::<Result<_>>()?;
    counts.sort_unstable();
    Ok(counts)
}

pub fn knots(regression: &Fitted) -> Result<Finding> {
    let mut finding = Finding::new(
        "knots",
        "The number of knots",
        "Each backup could multiply the knots by the patients times the arms. But a trial of this \
         size has about 3,000, against a worst case of 1.5·10⁷.",
    );
    let mut table = Table::new([
        "size of the effects",
        "their correlation",
        "fewest knots",
        "most knots",
    ]);
    let mut all = Vec::new();
    for size in SIZES {
        // Where there are no effects, their correlation changes nothing.
        for correlation in CORRELATIONS
            .into_iter()
            .filter(|&correlation| size > 0.0 || correlation == 0.0)
        {
            let counts = counts(RandomEffects { size, correlation })?;
            table.row([
                size.to_string(),
                correlation.to_string(),
                thousands(counts[0]),
                thousands(counts[counts.len() - 1]),
            ]);
            all.extend(counts);
        }
    }
    all.sort_unstable();
    finding.table(
        format!(
            "The knots of the first stage, over {SEEDS} trials of each kind. The effects are drawn \
             at random. Their size is relative to the noise, and their correlation is between the two outcomes."
        ),
        table,
    );
    let (worst, most) = (
        (DESIGN.patients * DESIGN.arms).pow(DESIGN.stages as u32 - 1),
        all[all.len() - 1],
    );
    finding.holds(
        "every trial has under a thousandth of the worst case",
        1000 * most < worst,
    );
    finding.aside = Some(format!(
        "The poster reports 6.55 s on its authors' hardware. This run fitted a trial of that size in {} ms.",
        significant(regression.took.as_secs_f64() * 1e3, 2)
    ));
    Ok(finding.conclude(
        Standing::ReproducedOnOurs,
        format!(
            "Over {} simulated trials of that size, none of them tuned, the first stage has from {} to {} knots, \
             with a median of {}. The worst case is {}.",
            all.len(),
            thousands(all[0]),
            thousands(most),
            thousands(all[all.len() / 2]),
            thousands(worst),
        ),
    ))
}
