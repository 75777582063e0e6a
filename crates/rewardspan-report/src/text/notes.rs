//! What an audit and a sweep say of how the model was taken.

use rewardspan_message::{Remedy, message};

use super::Summary;
use crate::wording::significant;

/// What a `discount_rate`, as a share, stands for, and a caution if the result speaks of survival in a model
/// that `lacks_survival`.
pub fn model_notes(discount_rate: Option<f64>, lacks_survival: bool) -> Summary {
    let mut summary = Summary::default();
    if let Some(rate) = discount_rate {
        summary.paragraph(format!(
            "The discount rate of {}% applies to each step after the first, so γ = 1/{}.",
            significant(100.0 * rate, 10),
            significant(1.0 + rate, 12)
        ));
    }
    if lacks_survival {
        summary.caution(message!(
            "No state stands for survival, so its chance is 0. With {}, survival is being alive after that many steps.",
            Remedy::option("horizon")
        ));
    }
    summary
}
