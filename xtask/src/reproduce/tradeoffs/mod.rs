//! Lizotte, Bowling and Murphy: fitted-Q for every trade-off between two outcomes.

mod backups;
mod fitted;
mod knots;

use anyhow::Result;
use envs::trials::LongTrial;

use super::Part;
use fitted::Fitted;

const DESIGN: LongTrial = LongTrial::POSTER;

pub fn reproduce() -> Result<Part> {
    let discrete = Fitted::new(DESIGN.discrete_plan())?;
    let regression = Fitted::new(DESIGN.plan())?;
    Ok(Part {
        title: "Efficient RL with Multiple Reward Functions",
        source: "Lizotte, Bowling and Murphy fit Q for every reward (1 − δ)·r0 + δ·r1 at once. \
                 Their trial is not public, so these results are for a simulated trial of its size: \
                 1,290 patients, 3 arms and 3 stages, with the outcomes relief and functioning.",
        findings: vec![
            backups::discrete(&discrete)?,
            backups::regression(&regression)?,
            knots::knots(&regression)?,
        ],
    })
}
