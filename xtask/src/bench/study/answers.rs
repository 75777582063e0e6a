//! An estimator's answers beside the truth.

use rewardspan_estimate::Estimate;
use rewardspan_report::wording::{percent, significant};

use super::figure::{Figure, mean, standard_deviation};

/// What the estimator said of one data set. What it withheld is `None`.
#[derive(Debug, Clone, Copy)]
pub struct Answer {
    /// It may differ between data sets, as the value of a learned policy does.
    pub truth: f64,
    pub estimate: Option<f64>,
    pub standard_error: Option<f64>,
    pub interval: Option<[f64; 2]>,
}

impl Answer {
    pub fn new(found: &Estimate, truth: f64) -> Self {
        Self {
            truth,
            estimate: found.estimate,
            standard_error: found.standard_error,
            interval: found.interval(),
        }
    }

    /// An estimate that comes without its uncertainty.
    pub fn point(estimate: impl Into<Option<f64>>, truth: f64) -> Self {
        Self {
            truth,
            estimate: estimate.into(),
            standard_error: None,
            interval: None,
        }
    }

    /// A chance, or a difference of chances, in percentage points.
    pub fn in_points(self) -> Self {
        let points = |chance: f64| 100.0 * chance;
        Self {
            truth: points(self.truth),
            estimate: self.estimate.map(points),
            standard_error: self.standard_error.map(points),
            interval: self.interval.map(|ends| ends.map(points)),
        }
    }

    pub fn error(&self) -> Option<f64> {
        Some(self.estimate? - self.truth)
    }

    /// A withheld interval does not cover.
    pub fn covers(&self) -> bool {
        (self.interval).is_some_and(|[low, high]| (low..=high).contains(&self.truth))
    }

    /// Whether the interval lies above 0.
    pub fn claims_a_gain(&self) -> bool {
        self.interval.is_some_and(|[low, _]| low > 0.0)
    }
}

/// The answers on independent data sets.
pub struct Answers(pub Vec<Answer>);

impl FromIterator<Answer> for Answers {
    fn from_iter<I: IntoIterator<Item = Answer>>(answers: I) -> Self {
        Self(Vec::from_iter(answers))
    }
}

impl Answers {
    pub(super) const HEADER: [&str; 8] = [
        "estimate",
        "runs",
        "given",
        "truth",
        "mean error",
        "its spread",
        "mean SE",
        "cover",
    ];

    /// Over the estimates that are given.
    pub fn mean_error(&self) -> Figure {
        Figure::mean("mean error", self.errors())
    }

    /// Over all the data sets, so an estimator gains nothing by withholding.
    pub fn coverage(&self) -> Figure {
        Figure::share("coverage", self.0.iter().map(Answer::covers))
    }

    /// The share of intervals above 0: the power, or under a placebo the share of false claims.
    pub fn claims(&self) -> Figure {
        Figure::share("gain claimed", self.0.iter().map(Answer::claims_a_gain))
    }

    /// The mean standard error over the standard deviation of the errors, which should be near 1.
    pub fn standard_error_over_spread(&self) -> Figure {
        Figure::over_spread("SE over spread", self.standard_error(), &self.errors())
    }

    fn errors(&self) -> Vec<f64> {
        self.0.iter().filter_map(Answer::error).collect()
    }

    fn standard_error(&self) -> f64 {
        mean(self.0.iter().filter_map(|answer| answer.standard_error))
    }

    /// Its row under [`Self::HEADER`], after the name.
    pub(super) fn cells(&self) -> [String; 7] {
        let errors = self.errors();
        let shown = |figure: f64| match figure.is_nan() {
            true => String::new(),
            false => significant(figure, 3),
        };
        let has_intervals = self.0.iter().any(|answer| answer.interval.is_some());
        let coverage = has_intervals.then(|| percent(self.coverage().value(), 1));
        [
            self.0.len().to_string(),
            errors.len().to_string(),
            shown(mean(self.0.iter().map(|answer| answer.truth))),
            self.mean_error().to_string(),
            shown(standard_deviation(&errors)),
            shown(self.standard_error()),
            coverage.unwrap_or_default(),
        ]
    }
}
