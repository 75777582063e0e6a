//! A patient's rows that are visits after one decision, and not a decision each.

use rewardspan_message::Doubt;

use crate::{Error, Labels};

/// Fewer patients than this might all keep their arms by chance.
const FEWEST_PATIENTS: usize = 5;

/// Refuses a table in which patients have several rows, and none has two of the `arms`.
pub(crate) fn check(input: &str, ids: &Labels, action: &str, arms: &Labels) -> Result<(), Error> {
    let mut patients = vec![(0_usize, Labels::MISSING); ids.names.len()];
    for (&patient, &arm) in ids.codes.iter().zip(&arms.codes) {
        let (rows, own) = &mut patients[patient as usize];
        *rows += 1;
        if *own == Labels::MISSING {
            *own = arm;
        } else if arm != *own && arm != Labels::MISSING {
            return Ok(());
        }
    }
    let repeated = patients.iter().filter(|(rows, _)| *rows > 1).count();
    if repeated < FEWEST_PATIENTS || arms.names.len() < 2 {
        return Ok(());
    }
    let doubt = Doubt::new(
        format!("{repeated} patients have several rows, and none of them ever changes `{action}`"),
        "The rows seem to be repeated measures of one decision. As stages, they would compare changes of arm that nobody made",
    )
    .way_out("Keep one row for each patient, with the features from before the decision, and with the outcomes of one visit or their mean over the visits");
    Err(Error::invalid(input, doubt))
}
