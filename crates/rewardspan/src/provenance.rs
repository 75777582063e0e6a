//! What a page records about the run that made it.

use rewardspan_io::Source;
use rewardspan_report::page::Provenance;

use crate::Error;

/// A command with the checksum of each file that it read.
///
/// # Errors
/// When an input can no longer be read.
pub fn provenance<'a>(
    command: &str,
    inputs: impl IntoIterator<Item = &'a Source>,
) -> Result<Provenance, Error> {
    let mut checksums = Vec::new();
    for input in inputs {
        checksums.extend(input.checksums()?);
    }
    Ok(Provenance {
        command: command.to_owned(),
        inputs: checksums,
    })
}
