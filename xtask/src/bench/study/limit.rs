//! What a figure should be, given endless runs.

use super::{Figure, Size};

/// A quick study has many limits and few runs, and must not fail by chance when a change of the
/// code changes its draws. A figure that is right strays so far once in 4,000 times.
const QUICK_ERRORS: f64 = 3.5;

/// A limit is missed when the figure is beyond it by more than twice its simulation error, or for
/// a share or a ratio by as unlikely a margin. A limit of 0% or 100% therefore allows no exception.
#[derive(Debug, Clone, Copy)]
pub struct Limit {
    least: f64,
    most: f64,
    /// The allowance, in simulation errors. If it is negative, the figure must be that far inside.
    errors: f64,
}

impl Limit {
    /// No bias at all. A right estimator sits on this limit, with no margin on either side, so the
    /// allowance is three simulation errors.
    pub const ZERO: Self = Self {
        errors: 3.0,
        ..Self::within(0.0)
    };

    pub const fn between(least: f64, most: f64) -> Self {
        Self {
            least,
            most,
            errors: 2.0,
        }
    }

    /// No further from 0 than this.
    pub const fn within(distance: f64) -> Self {
        Self::between(-distance, distance)
    }

    pub const fn at_least(least: f64) -> Self {
        Self::between(least, f64::INFINITY)
    }

    pub const fn at_most(most: f64) -> Self {
        Self::between(f64::NEG_INFINITY, most)
    }

    /// Above this by more than the simulation's error explains. A quick study has too few runs to
    /// show that, and takes it as [`Self::at_least`].
    pub const fn clearly_above(least: f64) -> Self {
        Self {
            errors: -2.0,
            ..Self::at_least(least)
        }
    }

    pub(super) fn is_met_by(self, figure: &Figure, size: Size) -> bool {
        let errors = match size {
            Size::Full => self.errors,
            Size::Quick => QUICK_ERRORS,
        };
        figure.range(errors.abs()).is_some_and(|[low, high]| {
            if errors < 0.0 {
                self.least < low && high < self.most
            } else {
                self.least <= high && low <= self.most
            }
        })
    }

    pub(super) fn describe(self, figure: &Figure) -> String {
        let shown = |end: f64| end.is_finite().then(|| figure.show(end));
        match (shown(self.least), shown(self.most)) {
            (Some(_), Some(most)) if self.least == self.most => most,
            (Some(least), Some(most)) => format!("{least} to {most}"),
            (Some(least), None) if self.errors < 0.0 => format!("clearly above {least}"),
            (Some(least), None) => format!("at least {least}"),
            (None, most) => format!("at most {}", most.unwrap_or_default()),
        }
    }
}
