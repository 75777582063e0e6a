//! The best policy within limits on some outcomes, or that there is none.

use pwl_fqi::{Analysis, Constrained, Delta, Estimate, Limit, Values};
use rewardspan_message::{Remedy, message};

use super::MOST_LISTED;
use super::names::regime;
use crate::text::Summary;
use crate::wording::{Shown, Tradeoff, list, significant, to_width};

/// The finding of a fit with limits. It is empty for any other.
pub(super) fn limits(analysis: &Analysis) -> Summary {
    let values = analysis.values.as_ref();
    match values.and_then(|values| Some((values, values.constrained.as_ref()?))) {
        Some((values, found)) => Finding {
            analysis,
            values,
            found,
        }
        .summary(),
        None => Summary::default(),
    }
}

/// The place of the outcome that has this measure.
pub(crate) fn place_of(analysis: &Analysis, measure: &str) -> usize {
    let mut outcomes = analysis.outcomes.iter();
    outcomes
        .position(|own| own.measure == measure)
        .unwrap_or_default()
}

struct Finding<'a> {
    analysis: &'a Analysis,
    values: &'a Values,
    found: &'a Constrained,
}

impl Finding<'_> {
    fn shown(&self, measure: &str) -> Shown<'_> {
        Shown::new(&self.analysis.outcomes[place_of(self.analysis, measure)])
    }

    fn summary(&self) -> Summary {
        let limit = |limit: &Limit| {
            let shown = self.shown(&limit.outcome);
            let (factor, unit) = unit(self.analysis, &limit.outcome);
            format!(
                "{} {} {}{unit}",
                shown.name,
                limit.side,
                significant(factor * limit.value, 6)
            )
        };
        let limits = list(self.found.limits.iter().map(limit), "and");
        match self.found.delta {
            Some(delta) => self.policy(&limits, delta),
            None => self.no_policy(&limits),
        }
    }

    fn policy(&self, limits: &str, delta: Delta) -> Summary {
        let (mut summary, objective) = (Summary::default(), self.shown(&self.found.objective));
        let totals = self
            .found
            .outcomes
            .iter()
            .map(|own| self.total(&own.outcome, &own.total));
        let (totals, level) = (list(totals, "and"), self.values.level);
        if let Some(tradeoff) = Tradeoff::of(&self.analysis.outcomes) {
            let most = if objective.lower_is_better {
                "least"
            } else {
                "most"
            };
            let name = objective.name;
            summary.verdict(format!("With {limits}, the fitted policy with the {most} {name} gives {totals}, with {level} intervals."));
            let option = match delta {
                Delta::ONE => Remedy::word("delta", "1"),
                _ => Remedy::word("rate", significant(delta.exchange_rate().get(), 4)),
            };
            summary.paragraph(message!(
                "It is the advice where {}, which {} gives. It was valued on patients who had no part in choosing it.",
                tradeoff.worth(delta),
                option
            ));
        } else {
            summary.verdict(format!("The fitted policy is estimated to keep {limits}. It gives {totals}, with {level} intervals."));
        }
        let may_be_broken = |limit: &&Limit| {
            let total = &self.found.outcomes[place_of(self.analysis, &limit.outcome)].total;
            (total.interval()).is_none_or(|ends| ends.iter().any(|&end| limit.excess(end) > 0.0))
        };
        let doubtful = self.found.limits.iter().filter(may_be_broken);
        let mut names = Vec::from_iter(doubtful.map(|limit| self.shown(&limit.outcome).name));
        names.dedup();
        if !names.is_empty() {
            let names = list(names, "or");
            summary.caution(format!("The data do not rule out that it breaks the limit on {names}. For a margin of safety, set a stricter one."));
        }
        summary
    }

    fn no_policy(&self, limits: &str) -> Summary {
        let (mut summary, mut policies) = (Summary::default(), self.values.policies.iter());
        let Some(nearest) = policies.find(|policy| Some(policy.delta) == self.found.nearest) else {
            summary.verdict(format!(
                "No fitted policy has a value, so none is known to keep {limits}."
            ));
            return summary;
        };
        let total = |limit: &Limit| {
            let reward = &nearest.outcomes[place_of(self.analysis, &limit.outcome)];
            self.total(&limit.outcome, &self.shown(&limit.outcome).own(reward))
        };
        let mut totals = Vec::from_iter(self.found.limits.iter().map(total));
        totals.dedup();
        summary.verdict(format!(
            "No fitted policy is estimated to keep {limits}. The nearest gives {}.",
            list(totals, "and")
        ));
        if !self.found.fixed_within.is_empty() {
            let within = (self.values.sequences.iter())
                .filter(|own| self.found.fixed_within.contains(&own.name));
            let names = within.map(|own| format!("\"{}\"", regime(self.analysis, &own.actions)));
            summary.paragraph(format!(
                "By the estimates, {} for everybody would.",
                list(names.take(MOST_LISTED), "or")
            ));
        }
        summary
    }

    /// `bleeding 0.9% (0.7 to 1.1)`.
    fn total(&self, measure: &str, total: &Estimate) -> String {
        let (name, (factor, unit)) = (self.shown(measure).name, unit(self.analysis, measure));
        let total = total.times(factor);
        match (total.estimate, total.interval()) {
            (Some(value), Some(interval)) => {
                let [value, low, high] = to_width(value, interval);
                format!("{name} {value}{unit} ({low} to {high})")
            }
            (Some(value), None) => format!("{name} {}{unit} (no interval)", significant(value, 6)),
            (None, _) => format!("{name} that cannot be estimated"),
        }
    }
}

/// What to multiply a total of a measure by, and what to write after it.
fn unit(analysis: &Analysis, measure: &str) -> (f64, String) {
    let outcome = &analysis.outcomes[place_of(analysis, measure)];
    match &outcome.unit {
        _ if Shown::new(outcome).is_chance => (100.0, "%".to_owned()),
        Some(unit) => (1.0, format!(" {unit}")),
        None => (1.0, String::new()),
    }
}
