//! The figures of a benefit-risk paper: the effects side by side, in a plane, and as a net benefit.

use pwl_fqi::{Analysis, BenefitRisk};

use super::regime_ink;
use crate::plot::{Axis, Bars, Chart, Figure, Ink};
use crate::text::fit::{headline_regimes, names};
use crate::wording::{Shown, Tradeoff, has_worths};

/// The points along a region's edge, and along a band.
const POINTS: usize = 96;

pub(super) fn benefit_risk_figures(analysis: &Analysis) -> Vec<Figure> {
    let mut regimes = headline_regimes(analysis);
    regimes.retain(|regime| {
        regime
            .effects
            .iter()
            .any(|own| own.difference.estimate.is_some())
    });
    let Some(first) = regimes.first() else {
        return Vec::new();
    };
    let mut figures = Figures {
        analysis,
        shown: names::shown(analysis),
        reference: names::regime(analysis, &first.actions[1]),
        regimes,
    };
    let mut all = Vec::from_iter((0..figures.shown.len()).map(|k| figures.effects(k)));
    figures
        .regimes
        .retain(|regime| regime.net_benefit(0.0).is_some());
    if let Some(tradeoff) = Tradeoff::of(&analysis.outcomes).filter(|_| !figures.regimes.is_empty())
    {
        all.push(figures.plane());
        all.extend(
            figures
                .regimes
                .iter()
                .map(|regime| figures.net_benefit(regime, tradeoff)),
        );
    }
    all
}

struct Figures<'a> {
    analysis: &'a Analysis,
    regimes: Vec<&'a BenefitRisk>,
    shown: Vec<Shown<'a>>,
    reference: String,
}

impl Figures<'_> {
    /// The axis of one outcome's effects, and what to multiply them by.
    fn axis(&self, k: usize, remark: &str) -> (Axis, f64) {
        let ((title, factor), better) = (self.shown[k].axis_of_effects(), self.shown[k].better());
        (
            Axis::new(format!("difference in {title}{remark}: {better} is better")),
            factor,
        )
    }

    fn look(&self, regime: &BenefitRisk) -> (String, Ink) {
        let actions = &regime.actions[0];
        (
            names::regime(self.analysis, actions),
            regime_ink(self.analysis, actions),
        )
    }

    fn effects(&self, k: usize) -> Figure {
        let (axis, factor) = self.axis(k, "");
        let mut bars = Bars::new(axis, "regime");
        bars.rule_at(0.0);
        for regime in &self.regimes {
            let (effect, (name, ink)) = (
                regime.effects[k].difference.times(factor),
                self.look(regime),
            );
            if let Some(middle) = effect.estimate {
                bars.interval(&name, ink, middle, effect.interval().unwrap_or([middle; 2]));
            }
        }
        bars.draw().captioned(
            format!("The effect on {}", self.shown[k].name),
            format!(
                "Each regime is set against \"{}\", with its {} interval.",
                self.reference, self.analysis.level
            ),
        )
    }

    fn plane(&self) -> Figure {
        let further = has_worths(&self.analysis.outcomes)
            .then_some(", with the further outcomes at their worths");
        let ((x, across), (y, up)) = (self.axis(0, further.unwrap_or_default()), self.axis(1, ""));
        let mut chart = Chart::new(x, y);
        chart.level("", Ink::REFERENCE, 0.0);
        chart.upright("", Ink::REFERENCE, 0.0);
        for regime in &self.regimes {
            let (name, ink) = self.look(regime);
            let place = |(x, y): (f64, f64)| (across * x, up * y);
            let edge = regime.region(POINTS).into_iter().flatten();
            chart.line("", ink, edge.map(|point| place(point.into())));
            let first = regime
                .net_benefit(0.0)
                .and_then(|gain| self.shown[0].own(&gain).estimate);
            chart.markers(
                &name,
                ink,
                first.zip(regime.effects[1].difference.estimate).map(place),
            );
        }
        chart.draw().captioned(
            "Both effects together",
            format!("\"{}\" lies where the two straight lines cross. Each ellipse is a {} confidence region for both of a regime's effects at once.", self.reference, self.analysis.level),
        )
    }

    fn net_benefit(&self, regime: &BenefitRisk, tradeoff: Tradeoff) -> Figure {
        let ((name, ink), (unit, factor)) = (self.look(regime), self.shown[0].unit_of_gains());
        let effects = [
            regime.net_benefit(0.0),
            Some(regime.effects[1].difference.clone()),
        ];
        let [first, second] = effects.map(|effect| {
            effect
                .and_then(|own| Some(own.estimate?.hypot(own.standard_error?)))
                .unwrap_or_default()
        });
        // The axis runs to three times the rate at which the two effects are of one size.
        let most = Some(3.0 * first / second)
            .filter(|most| most.is_normal())
            .unwrap_or(1.0);
        let rates = (0..=POINTS).map(|step| most * step as f64 / POINTS as f64);
        let points = Vec::from_iter(
            rates.filter_map(|rate| Some((rate, regime.net_benefit(rate)?.times(factor)))),
        );
        let mut chart = Chart::new(
            Axis::new(tradeoff.heading()).between(0.0, most),
            Axis::new(format!("net benefit, in {unit}")),
        );
        let band = points
            .iter()
            .filter_map(|(rate, benefit)| Some((*rate, benefit.interval()?)));
        chart.band(ink, &Vec::from_iter(band));
        chart.level("", Ink::REFERENCE, 0.0);
        chart.line(
            &name,
            ink,
            points
                .iter()
                .filter_map(|(rate, benefit)| Some((*rate, benefit.estimate?))),
        );
        chart.draw().captioned(
            format!("The net benefit of \"{name}\""),
            format!("Above 0 it is a better choice than \"{}\". The {} band holds at all rates at once, so it is wider than the interval of any one rate.", self.reference, self.analysis.level),
        )
    }
}
