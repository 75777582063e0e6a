//! A log's policies as a file. Each format has types of its own, which never change.

mod format1;
mod format2;

use std::path::Path;

use episode_logs::{LearnedPolicy, Scale};

use self::format1::Format1;
use self::format2::Format2;
use super::options::LogOptions;
use crate::envelope::{Envelope, decode};
use crate::{Codebook, Error, Outputs, Source, TableOptions};

const ENVELOPE: Envelope = Envelope {
    magic: *b"\x89RWSPOL\n",
    format: 2,
    noun: "policy",
    command: "rewardspan audit LOG --save-policy POLICY",
    remake: "audit the log again",
};

/// A log's policies, with what is needed to read new rows as the log was read.
#[derive(Debug, Clone, PartialEq)]
pub struct StoredPolicy {
    /// The policies.
    pub policy: LearnedPolicy,
    pub(super) id: String,
    pub(super) step: String,
    pub(super) state: String,
    pub(super) na: Vec<String>,
    pub(super) not_na: Vec<String>,
    pub(super) codebook: Codebook,
}

impl StoredPolicy {
    /// The policies of a log that was read with these options, and had these value labels.
    pub fn new(
        policy: LearnedPolicy,
        log: &LogOptions,
        table: &TableOptions,
        labels: &Codebook,
    ) -> Self {
        let [id, step, state, ..] = log.columns().map(str::to_owned);
        // Only the labels of what the policy holds are kept, since a rare one could name a patient.
        let clustering = policy.discretisation.clustering.as_ref();
        let holds = |column: &str, label: &String| match clustering {
            Some(found) => found.scales.iter().any(|(name, scale)| {
                name == column && !matches!(scale, Scale::Levels(levels) if !levels.contains(label))
            }),
            None => column == state && policy.states.iter().any(|state| state.name == *label),
        };
        let kept = |(column, pairs): &(String, Vec<(String, String)>)| {
            let column = if column.eq_ignore_ascii_case(state.trim()) && clustering.is_none() {
                &state
            } else {
                column
            };
            let pairs = Vec::from_iter(
                pairs
                    .iter()
                    .filter(|(_, label)| holds(column, label))
                    .cloned(),
            );
            (!pairs.is_empty()).then(|| (column.clone(), pairs))
        };
        Self {
            codebook: labels.iter().filter_map(kept).collect(),
            policy,
            id,
            step,
            state,
            na: table.na.clone(),
            not_na: table.not_na.clone(),
        }
    }

    /// Whether a file starts as a stored policy does.
    ///
    /// # Errors
    /// When it cannot be read.
    pub fn is_in(source: &Source) -> Result<bool, Error> {
        ENVELOPE.starts(source)
    }

    /// Writes the file.
    ///
    /// # Errors
    /// As [`Outputs::write`].
    pub fn write(&self, outputs: &mut Outputs, path: &Path) -> Result<(), Error> {
        ENVELOPE.write(&Format2::from(self.clone()), outputs, path)
    }

    /// What its file holds.
    pub fn to_bytes(&self) -> Vec<u8> {
        ENVELOPE.to_bytes(&Format2::from(self.clone()))
    }

    /// Reads a file, and checks everything that advice relies on.
    ///
    /// # Errors
    /// When the file is not a policy, or is truncated, damaged or of a newer format.
    pub fn read(source: &Source) -> Result<Self, Error> {
        ENVELOPE.read(source, |format, body| {
            let opened = match format {
                1 => decode::<Format1>(body)?.open(),
                _ => decode::<Format2>(body)?.open(),
            };
            opened.ok_or_else(|| "its parts do not fit together".to_owned())
        })
    }
}
