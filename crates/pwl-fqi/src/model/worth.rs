//! A fitted model at other worths of its further outcomes.

use std::borrow::Cow;

use super::FittedModel;
use crate::outcome::role::set_worths;
use crate::{Error, Mixture};

impl FittedModel {
    /// The model that the same trial would have given with these worths, by the outcomes' names. An
    /// outcome that is not named keeps its own.
    ///
    /// # Errors
    /// When a name is not that of a further outcome, a worth is negative, or a worth changes in a model
    /// of several stages. Their earlier stages hold the later choices at the worths of the fit.
    pub fn with_worths(&self, worths: &[(String, f64)]) -> Result<Cow<'_, Self>, Error> {
        let mut outcomes = self.outcomes.clone();
        set_worths(&mut outcomes, worths, |outcome, _, name| {
            outcome.is_called(name)
        })?;
        let mut pairs = self.outcomes.iter().zip(&outcomes);
        let Some((changed, _)) = pairs.find(|(old, new)| old.role != new.role) else {
            return Ok(Cow::Borrowed(self));
        };
        let [stage] = &self.stages[..] else {
            return Err(Error::WorthIsFitted {
                stages: self.stages.len(),
                name: changed.measure.clone(),
                worth: changed.role.ends()[0],
            });
        };
        let mut stage = stage.clone();
        stage.mixture = Mixture::of(&outcomes, stage.mixture.sizes().to_vec());
        stage.scale = stage.mixture.scale();
        let ends = stage.mixture.ends();
        for stratum in &mut stage.strata {
            for q in [&mut stratum.q].into_iter().chain(&mut stratum.replicates) {
                *q = q.remixed(&ends);
            }
        }
        Ok(Cow::Owned(Self {
            outcomes,
            stages: vec![stage],
            glossary: self.glossary.clone(),
            ..*self
        }))
    }
}
