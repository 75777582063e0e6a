//! The ways in which a user gives γ.

use std::str::FromStr;

use mdp_core::Discount;
use rewardspan_message::{Remedy, message};
use serde::Deserialize;

use crate::Error;

/// One γ, or every γ in a range, as in `0.5..1`.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum Gamma {
    /// This one.
    One(Discount),
    /// Every one from the first to the second.
    Range([Discount; 2]),
}

impl From<Discount> for Gamma {
    fn from(discount: Discount) -> Self {
        Self::One(discount)
    }
}

impl TryFrom<String> for Gamma {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let one = |text: &str| {
            let number = text
                .trim()
                .parse::<f64>()
                .ok()
                .filter(|number| number.is_finite());
            let number = number.ok_or("expected a number, or a range such as 0.5..1")?;
            Discount::new(number).map_err(|cause| cause.to_string())
        };
        let Some((from, to)) = text.split_once("..") else {
            return one(&text).map(Self::One);
        };
        match [one(from)?, one(to)?] {
            [from, to] if from < to => Ok(Self::Range([from, to])),
            _ => Err("a range goes from a lower γ to a higher one".into()),
        }
    }
}

/// A rate of discount for each step, written as `3%` or `0.03`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DiscountRate(f64);

impl DiscountRate {
    /// The rate as a share.
    pub fn get(self) -> f64 {
        self.0
    }

    /// `1/(1 + rate)`.
    pub fn discount(self) -> Discount {
        Discount::new((1.0 + self.0).recip()).expect("the rate is not negative")
    }
}

impl FromStr for DiscountRate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let percent = text.trim().strip_suffix('%');
        let number = percent.unwrap_or(text).trim().parse::<f64>().ok();
        let number = number.filter(|number| number.is_finite() && *number >= 0.0);
        match (number, percent) {
            (None, _) => Err("expected a rate of 0 or more, such as 3% or 0.03".into()),
            (Some(number), Some(_)) => Ok(Self(number / 100.0)),
            (Some(number @ ..1.0), None) => Ok(Self(number)),
            (Some(number), None) => Err(format!("write {number}% or {}", number / 100.0)),
        }
    }
}

/// The γ that are `listed`, or else that of the `rate`, or else 1.
pub(super) fn discounts<G: From<Discount> + Copy>(
    listed: &[G],
    rate: Option<DiscountRate>,
) -> Result<Vec<G>, Error> {
    match (listed, rate) {
        ([], rate) => Ok(vec![
            rate.map_or(Discount::NONE, DiscountRate::discount).into(),
        ]),
        (_, None) => Ok(listed.to_vec()),
        (_, Some(_)) => Err(Error::options(message!(
            "give {} or {}, not both",
            Remedy::option("gamma"),
            Remedy::option("discount_rate")
        ))),
    }
}
