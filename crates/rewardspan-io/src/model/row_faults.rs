//! A builder's complaints, with their lines and the options that answer them.

use std::collections::HashSet;

use mdp_core::{Mdp, MdpBuilder, ModelError, Names, RowSums};
use rewardspan_message::{Message, Remedy, message};

use super::outcomes::outcome_options;
use crate::suggest::nearest;
use crate::{Error, Faults, Lines};

/// A message that is written only if it is shown. The search for a near name reads every state.
pub(super) struct Deferred<F>(pub F);

impl<F: FnOnce() -> Message> From<Deferred<F>> for Message {
    fn from(Deferred(write): Deferred<F>) -> Self {
        write()
    }
}

/// Builds the model. With `lines`, transition `i` of the builder was row `i` of a table.
pub(super) fn build(
    builder: MdpBuilder,
    sums: RowSums,
    names: &Names,
    lines: Option<&Lines>,
    mut faults: Faults,
) -> Result<Mdp, Error> {
    let mut dangling = HashSet::new();
    let built = builder.build_reporting(sums, |fault| {
        if matches!(&fault, ModelError::Dangling { next, .. } if !dangling.insert(next.clone())) {
            return;
        }
        let message = Deferred(|| explain(&fault, names, lines));
        match lines.zip(position(&fault)) {
            Some((lines, row)) => faults.at(lines.of(row), message),
            None => faults.add(message),
        }
    });
    let mdp = built.unwrap_or_else(|fault| {
        faults.add(fault.to_string());
        None
    });
    mdp.filter(|_| faults.count() == 0)
        .ok_or(Error::Invalid(faults))
}

fn position(fault: &ModelError) -> Option<usize> {
    match *fault {
        ModelError::Probability { position, .. }
        | ModelError::Reward { position, .. }
        | ModelError::Repeated { position, .. }
        | ModelError::RowSum { position, .. }
        | ModelError::Dangling { position, .. } => Some(position),
        _ => None,
    }
}

fn explain(fault: &ModelError, names: &Names, lines: Option<&Lines>) -> Message {
    match (fault, lines) {
        (ModelError::Repeated { first, .. }, Some(lines)) => {
            message!("{fault} (the other is on {})", lines.place(*first))
        }
        (ModelError::Dangling { next, .. }, _) => {
            // One number is a slip of the finger away from many others.
            let is_word = next.parse::<f64>().is_err();
            let near = nearest(next, names.iter().filter(|name| name != next)).filter(|_| is_word);
            let give = near.map_or("Give".to_owned(), |name| {
                format!("Did you mean `{name}`? If not, give")
            });
            message!(
                "{fault}. {give} it actions, or name it with {}",
                outcome_options()
            )
        }
        _ => with_way_out(fault),
    }
}

/// A fault, and the option that answers it if it is a wrong sum.
pub(super) fn with_way_out(fault: &ModelError) -> Message {
    match *fault {
        ModelError::RowSum { sum, .. }
        | ModelError::PolicySum { sum, .. }
        | ModelError::StartSum { sum }
            if sum > 0.0 =>
        {
            message!(
                "{fault}. Correct them, or pass {} to rescale them",
                Remedy::switch("normalize")
            )
        }
        ModelError::RowSum { .. } => {
            message!("{fault}. Remove the rows of an action that is not offered")
        }
        _ => fault.to_string().into(),
    }
}
