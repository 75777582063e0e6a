//! A fitted model as a file.
//!
//! | bytes | content |
//! |---|---|
//! | 8 | the magic number |
//! | 4 | the format's version |
//! | 8 | the length of the body |
//! | any | the body, in bincode with fixed-width integers |
//! | 4 | the CRC-32 of all that comes before |
//!
//! Numbers are little-endian. Each format's body has types of its own, which are converted to
//! and from a model, so that the model's types are free to change.

mod format1;
mod format2;

use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use bincode::config::{Config, legacy};
use bincode::enc::write::SizeWriter;
use flate2::CrcWriter;
use pwl_fqi::FittedModel;
use serde::de::DeserializeOwned;

use super::Layout;
use crate::limits::{Capped, MODEL_BYTES, grouped};
use crate::{Error, Outputs, Source};

/// As in PNG, the first and last bytes show a transfer that treated the file as text.
const MAGIC: [u8; 8] = *b"\x89RWSPAN\n";
const FORMAT: u32 = 2;
const HEADER_BYTES: usize = 20;
/// bincode believes a string's length up to a limit that is fixed at compile time. A small file
/// gets a small limit.
const SMALL_BYTES: usize = 1 << 26;

/// A fitted model, with the layout of the table that it came from.
#[derive(Debug, Clone, PartialEq)]
pub struct StoredModel {
    /// How to read patients.
    pub layout: Layout,
    /// The model.
    pub model: FittedModel,
}

impl StoredModel {
    /// Writes a model with its layout.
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
        outputs.write(path, |file| {
            let (body, mut size) = (format2::Body::of(layout, model), SizeWriter::default());
            bincode::serde::encode_into_writer(&body, &mut size, legacy())
                .map_err(io::Error::other)?;
            let mut out = BufWriter::with_capacity(1 << 18, CrcWriter::new(file));
            out.write_all(
                &[
                    &MAGIC[..],
                    &FORMAT.to_le_bytes(),
                    &(size.bytes_written as u64).to_le_bytes(),
                ]
                .concat(),
            )?;
            bincode::serde::encode_into_std_write(&body, &mut out, legacy()).map_err(|fault| {
                match fault {
                    bincode::error::EncodeError::Io { inner, .. } => inner,
                    other => io::Error::other(other),
                }
            })?;
            let out = out.into_inner()?;
            let checksum = out.crc().sum();
            out.into_inner().write_all(&checksum.to_le_bytes())
        })
    }

    /// Reads a model, and checks everything that advice relies on.
    ///
    /// # Errors
    /// When the file is not a model, or is truncated, damaged or of a newer format.
    pub fn read(source: &Source) -> Result<Self, Error> {
        let _span = tracing::info_span!("read model").entered();
        let refuse = |message: String| Error::invalid(source.name(), message);
        let bytes = unpacked(source)?;
        let (format, body) = body_of(&bytes).map_err(refuse)?;
        let decoded = if body.len() <= SMALL_BYTES {
            open(format, body, legacy().with_limit::<SMALL_BYTES>())
        } else {
            open(
                format,
                body,
                legacy().with_limit::<{ MODEL_BYTES as usize }>(),
            )
        };
        decoded.map_err(|cause| {
            refuse(format!(
                "the model is damaged: its checksum is right, but {cause}. Fit the trial again"
            ))
        })
    }
}

/// The file's bytes. Another kind of file is read only far enough to tell.
fn unpacked(source: &Source) -> Result<Vec<u8>, Error> {
    let mut content = source.unpacked()?;
    let unreadable = |cause| source.unreadable(cause);
    let mut bytes = Vec::new();
    let mut start = content.by_ref().take(MAGIC.len() as u64);
    start.read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes == MAGIC {
        let mut rest = Capped::new(content, MODEL_BYTES);
        rest.read_to_end(&mut bytes).map_err(unreadable)?;
    }
    Ok(bytes)
}

/// The `N` bytes from `start` on, if there are as many.
fn field<const N: usize>(bytes: &[u8], start: usize) -> Option<[u8; N]> {
    bytes.get(start..)?.first_chunk().copied()
}

/// The format's version, and the body.
fn body_of(bytes: &[u8]) -> Result<(u32, &[u8]), String> {
    let truncated = |of: String| {
        format!(
            "the model is truncated: it has {} bytes{of}. Copy it again, or fit the trial again",
            grouped(bytes.len())
        )
    };
    if !bytes.starts_with(&MAGIC[..bytes.len().min(MAGIC.len())]) {
        return Err(
            "this is not a rewardspan model. Write one with `rewardspan fit TRIAL --out MODEL`"
                .to_owned(),
        );
    }
    let format = field(bytes, MAGIC.len()).ok_or_else(|| truncated(String::new()))?;
    let format = u32::from_le_bytes(format);
    if format > FORMAT {
        return Err(format!(
            "the model has format version {format}, which is newer than the version {FORMAT} that this program reads. Update rewardspan, or fit the trial again"
        ));
    }
    let length = field(bytes, MAGIC.len() + 4).ok_or_else(|| truncated(String::new()))?;
    let expected = u64::from_le_bytes(length).saturating_add(HEADER_BYTES as u64 + 4);
    if (bytes.len() as u64) < expected && expected <= MODEL_BYTES {
        return Err(truncated(format!(" of {}", grouped(expected as usize))));
    }
    let summed = bytes.len() - 4;
    if format == 0
        || bytes.len() as u64 != expected
        || crc32fast::hash(&bytes[..summed]).to_le_bytes() != bytes[summed..]
    {
        return Err("the model is damaged: its checksum does not match its content. Copy it again, or fit the trial again".to_owned());
    }
    Ok((format, &bytes[HEADER_BYTES..summed]))
}

fn open(format: u32, body: &[u8], config: impl Config) -> Result<StoredModel, String> {
    let opened = match format {
        1 => decode::<format1::Body>(body, config)?.open(),
        _ => decode::<format2::Body>(body, config)?.open(),
    };
    let (layout, model) = opened.map_err(|inconsistency| inconsistency.to_string())?;
    Ok(StoredModel { layout, model })
}

fn decode<T: DeserializeOwned>(body: &[u8], config: impl Config) -> Result<T, String> {
    match bincode::serde::decode_from_slice(body, config) {
        Ok((decoded, used)) if used == body.len() => Ok(decoded),
        _ => Err("its content cannot be decoded".to_owned()),
    }
}
