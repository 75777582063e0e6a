//! A builder's complaints, with their lines and the flags that answer them.

use std::collections::HashSet;
use std::fmt::{self, Display};

use mdp_core::{Mdp, MdpBuilder, ModelError, Names, RowSums};

use crate::suggest::nearest;
use crate::{Error, Faults, Lines};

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
        let message = fmt::from_fn(|f| explain(&fault, names, lines, f));
        let message = format_args!("{message}");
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

fn explain(
    fault: &ModelError,
    names: &Names,
    lines: Option<&Lines>,
    f: &mut fmt::Formatter,
) -> fmt::Result {
    match (fault, lines) {
        (ModelError::Repeated { first, .. }, Some(lines)) => {
            write!(f, "{fault} (the other is on {})", lines.place(*first))
        }
        (ModelError::Dangling { next, .. }, _) => {
            // One number is a slip of the finger away from many others.
            let is_word = next.parse::<f64>().is_err();
            match nearest(next, names.iter().filter(|name| name != next)).filter(|_| is_word) {
                Some(name) => write!(f, "{fault}. Did you mean `{name}`? If not, give")?,
                None => write!(f, "{fault}. Give")?,
            }
            write!(f, " it actions, or name it with `--survival` or `--death`")
        }
        _ => with_way_out(fault).fmt(f),
    }
}

/// A fault, and the flag that answers it if it is a wrong sum.
pub(super) fn with_way_out(fault: &ModelError) -> String {
    fmt::from_fn(move |f| match *fault {
        ModelError::RowSum { sum, .. }
        | ModelError::PolicySum { sum, .. }
        | ModelError::StartSum { sum }
            if sum > 0.0 =>
        {
            write!(
                f,
                "{fault}. Correct them, or pass `--normalize` to rescale them"
            )
        }
        ModelError::RowSum { .. } => write!(
            f,
            "{fault}. Remove the rows of an action that is not offered"
        ),
        _ => fault.fmt(f),
    })
    .to_string()
}
