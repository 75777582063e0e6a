//! A fitted model as a file. Each format's body has types of its own, which are converted to and from
//! a model, so that the model's types are free to change.

mod format1;
mod format2;
mod format3;

use std::path::Path;

use pwl_fqi::FittedModel;

use super::Layout;
use crate::envelope::{Envelope, decode};
use crate::{Error, Outputs, Source};

const ENVELOPE: Envelope = Envelope {
    magic: *b"\x89RWSPAN\n",
    format: 3,
    noun: "model",
    command: "rewardspan fit TRIAL --out MODEL",
    remake: "fit the trial again",
};

/// A fitted model, with the layout of the table that it came from.
#[derive(Debug, Clone, PartialEq)]
pub struct StoredModel {
    /// How to read patients.
    pub layout: Layout,
    /// The model.
    pub model: FittedModel,
}

impl StoredModel {
    /// Writes a model with its layout. The file never holds replicates, even if the model does.
    ///
    /// # Errors
    /// As [`Outputs::write`].
    pub fn write(
        layout: &Layout,
        model: &FittedModel,
        outputs: &mut Outputs,
        path: &Path,
    ) -> Result<(), Error> {
        let _span = tracing::info_span!("write model").entered();
        ENVELOPE.write(&format3::Body::of(layout, model), outputs, path)
    }

    /// What its file holds.
    pub fn to_bytes(&self) -> Vec<u8> {
        ENVELOPE.to_bytes(&format3::Body::of(&self.layout, &self.model))
    }

    /// Reads a model, and checks everything that advice relies on.
    ///
    /// # Errors
    /// When the file is not a model, or is truncated, damaged or of a newer format.
    pub fn read(source: &Source) -> Result<Self, Error> {
        let _span = tracing::info_span!("read model").entered();
        ENVELOPE.read(source, |format, body| {
            let opened = match format {
                1 => decode::<format1::Body>(body)?.open(),
                2 => decode::<format2::Body>(body)?.open(),
                _ => decode::<format3::Body>(body)?.open(),
            };
            let (layout, model) = opened.map_err(|inconsistency| inconsistency.to_string())?;
            Ok(Self { layout, model })
        })
    }
}
