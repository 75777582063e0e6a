//! The figures of a benefit-risk paper: the effects side by side, in a plane, and as a net benefit.

use pwl_fqi::{Analysis, BenefitRisk};

use crate::plot::{Axis, Bars, Chart, Figure, Ink};
use crate::text::fit::{headline_regimes, shown, then};
use crate::wording::Shown;

/// The points along a region's edge, and along a band.
const POINTS: usize = 96;

pub(super) fn benefit_risk_figures(analysis: &Analysis) -> Vec<Figure> {
    let mut regimes = headline_regimes(analysis);
    regimes.retain(|regime| regime.net_benefit(0.0).is_some());
    let Some(first) = regimes.first() else {
        return Vec::new();
    };
    let is_observational = analysis
        .data
        .assignment
        .iter()
        .any(|stage| stage.propensity.is_some());
    let figures = Figures {
        shown: shown(analysis),
        reference: then(&first.actions[1]),
        level: analysis.level.to_string(),
        caveat: if is_observational {
            " The data are observational."
        } else {
            ""
        },
        regimes,
    };
    let effects = (0..figures.shown.len()).map(|k| figures.effects(k));
    let benefits = (0..figures.regimes.len()).map(|r| figures.net_benefit(r));
    effects.chain([figures.plane()]).chain(benefits).collect()
}

struct Figures<'a> {
    regimes: Vec<&'a BenefitRisk>,
    shown: Vec<Shown<'a>>,
    reference: String,
    level: String,
    caveat: &'static str,
}

impl Figures<'_> {
    /// The axis of one outcome's effects, and what to multiply them by.
    fn axis(&self, k: usize) -> (Axis, f64) {
        let (title, factor) = self.shown[k].axis_of_effects();
        let better = if self.shown[k].lower_is_better {
            "lower"
        } else {
            "higher"
        };
        (
            Axis::new(format!("difference in {title}: {better} is better")),
            factor,
        )
    }

    fn effects(&self, k: usize) -> Figure {
        let Self {
            reference,
            level,
            caveat,
            ..
        } = self;
        let (axis, factor) = self.axis(k);
        let mut bars = Bars::new(axis, "regime");
        bars.rule_at(0.0);
        for (r, regime) in self.regimes.iter().enumerate() {
            let effect = regime.effects[k].difference.times(factor);
            if let Some(middle) = effect.estimate {
                let ends = effect.interval().unwrap_or([middle; 2]);
                bars.interval(&then(&regime.actions[0]), Ink::nth(r), middle, ends);
            }
        }
        bars.draw().captioned(
            format!("The effect on {}", self.shown[k].name),
            format!(
                "Each regime is set against \"{reference}\", with its {level} interval.{caveat}"
            ),
        )
    }

    fn plane(&self) -> Figure {
        let Self {
            reference,
            level,
            caveat,
            ..
        } = self;
        let [(x, across), (y, up)] = [0, 1].map(|k| self.axis(k));
        let mut chart = Chart::new(x, y);
        chart.level("", Ink::REFERENCE, 0.0);
        chart.upright("", Ink::REFERENCE, 0.0);
        for (r, regime) in self.regimes.iter().enumerate() {
            let place = |(x, y): (f64, f64)| (across * x, up * y);
            let edge = regime.region(POINTS).into_iter().flatten();
            chart.line("", Ink::nth(r), edge.map(|point| place(point.into())));
            let [x, y] = [0, 1].map(|k| regime.effects[k].difference.estimate);
            chart.markers(&then(&regime.actions[0]), Ink::nth(r), x.zip(y).map(place));
        }
        chart.draw().captioned(
            "Both effects together",
            format!("\"{reference}\" lies where the two straight lines cross. Each ellipse is a {level} confidence region for both of a regime's effects at once.{caveat}"),
        )
    }

    fn net_benefit(&self, r: usize) -> Figure {
        let Self {
            shown,
            reference,
            level,
            caveat,
            ..
        } = self;
        let (regime, (title, factor)) = (self.regimes[r], shown[0].axis_of_effects());
        let size = |k: usize| {
            let effect = &regime.effects[k].difference;
            effect
                .estimate
                .unwrap_or_default()
                .hypot(effect.standard_error.unwrap_or_default())
        };
        // The axis runs to three times the rate at which the two effects are of one size.
        let most = Some(3.0 * size(0) / size(1))
            .filter(|most| most.is_normal())
            .unwrap_or(1.0);
        let rates = (0..=POINTS).map(|step| most * step as f64 / POINTS as f64);
        let points = Vec::from_iter(
            rates.filter_map(|rate| Some((rate, regime.net_benefit(rate)?.times(factor)))),
        );
        let rate = format!(
            "{} that {} is worth",
            shown[0].amount("").trim_start(),
            shown[1].amount("1")
        );
        let mut chart = Chart::new(
            Axis::new(rate).between(0.0, most),
            Axis::new(format!("net benefit, in {title}")),
        );
        let band = points
            .iter()
            .filter_map(|(rate, benefit)| Some((*rate, benefit.interval()?)));
        chart.band(Ink::nth(r), &Vec::from_iter(band));
        chart.level("", Ink::REFERENCE, 0.0);
        let (name, line) = (then(&regime.actions[0]), points.iter());
        chart.line(
            &name,
            Ink::nth(r),
            line.filter_map(|(rate, benefit)| Some((*rate, benefit.estimate?))),
        );
        chart.draw().captioned(
            format!("The net benefit of \"{name}\""),
            format!("Above 0 it is a better choice than \"{reference}\". The {level} band holds at all rates at once, so it is wider than the interval of any one rate.{caveat}"),
        )
    }
}
