//! Which arm is best at which rates: for each patient, and on average.

use pwl_fqi::Analysis;

use crate::page::triangle::triangle_of;
use crate::plot::{Axis, Chart, Figure, Ink, Palette, RateScale};
use crate::text::fit::{names, rate_scale, scale_of_shares};
use crate::wording::{Tradeoff, count};

/// Shares at each δ of the fit's grid, against the rate.
struct Shares<'a> {
    analysis: &'a Analysis,
    scale: RateScale,
    chart: Chart,
}

impl<'a> Shares<'a> {
    fn new(analysis: &'a Analysis, scale: RateScale, tradeoff: Tradeoff, of: &str) -> Self {
        let share = Axis::percent(of).between(-0.02, 1.02);
        let chart = Chart::new(Axis::rates(tradeoff.heading(), scale), share);
        Self {
            analysis,
            scale,
            chart,
        }
    }

    fn line(&mut self, name: &str, ink: Ink, shares: &[f64]) {
        let places = self
            .analysis
            .grid
            .iter()
            .map(|&delta| self.scale.place(delta));
        self.chart
            .line(name, ink, places.zip(shares.iter().copied()));
    }

    fn arm(&mut self, t: usize, action: &str, shares: &[f64]) {
        let ink = Palette::of_arms(&self.analysis.model).of(action);
        self.line(&names::arm(self.analysis, t, action), ink, shares);
    }
}

/// The share of patients for whom each arm of stage `t` is best.
pub(super) fn advised(analysis: &Analysis, t: usize) -> Option<Figure> {
    let (stage, tradeoff) = (&analysis.stages[t], Tradeoff::of(&analysis.outcomes)?);
    let scale = rate_scale(analysis, &analysis.stages[t..=t]);
    let mut shares = Shares::new(analysis, scale, tradeoff, "patients");
    for arm in &stage.arms {
        shares.arm(t, &arm.action, &arm.best);
    }
    if stage.tied.iter().any(|&share| share > 0.0) {
        shares.line("a tie", Ink::REFERENCE, &stage.tied);
    }
    let mut reading = format!(
        "Each arm's line is the share of the {} for whom it has the best estimate. {}",
        count(stage.patients, "patient"),
        tradeoff.ends()
    );
    if let Some(undecided) = &stage.undecided {
        shares.line("undecided", Ink::MAIN, undecided);
        reading += &format!(
            " For the undecided, that arm's {} interval against some other arm reaches 0.",
            analysis.level
        );
    }
    let title = format!("Who is advised each arm, stage {}", stage.stage);
    Some(shares.chart.draw().captioned(title, reading))
}

/// How often each first arm is best on average, over the bootstrap's replicates.
pub(super) fn on_average(analysis: &Analysis) -> Option<Figure> {
    let (stage, tradeoff) = (&analysis.stages[0], Tradeoff::of(&analysis.outcomes)?);
    let scale = scale_of_shares(
        analysis,
        stage.arms.iter().flat_map(|arm| &arm.best_in_replicates),
    );
    let mut shares = Shares::new(analysis, scale, tradeoff, "replicates");
    for arm in &stage.arms {
        shares.arm(0, &arm.action, arm.best_in_replicates.as_ref()?);
    }
    let (arm, later) = match analysis.stages.len() {
        1 => ("arm", ""),
        _ => ("first arm", ", with the fitted policy after it"),
    };
    Some(shares.chart.draw().captioned(
        format!("How often each {arm} is best"),
        format!(
            "Each line is the share of {} in which that arm is best on average for {}{later}. It shows how firm the ranking is, and not how many patients gain. {}",
            count(analysis.bootstrap.as_ref()?.replicates, "bootstrap replicate"),
            count(stage.compared, "patient"),
            tradeoff.ends()
        ),
    ))
}

/// The weights at which each arm of the last stage is best on average, if three outcomes count.
pub(super) fn triangle(analysis: &Analysis) -> Option<Figure> {
    let (t, palette) = (analysis.stages.len() - 1, Palette::of_arms(&analysis.model));
    let stage = &analysis.stages[t];
    let mut triangle = triangle_of(&analysis.outcomes, analysis.delta)?;
    for arm in &stage.arms {
        let means = arm.means.as_ref()?.first_chunk()?;
        triangle.option(
            &names::arm(analysis, t, &arm.action),
            palette.of(&arm.action),
            *means,
        );
    }
    let when = if t == 0 {
        String::new()
    } else {
        format!(", stage {}", stage.stage)
    };
    let patients = count(stage.compared, "patient");
    Some(triangle.captioned(
        format!("The best arm at every weighting{when}"),
        &format!(
            "It is the best estimate on average for {patients}, with no allowance for chance."
        ),
    ))
}
