//! The frame around everything that is stored in binary.
//!
//! | bytes | content |
//! |---|---|
//! | 8 | the magic number |
//! | 4 | the format's version |
//! | 8 | the length of the body |
//! | any | the body, in bincode with fixed-width integers |
//! | 4 | the CRC-32 of all that comes before |
//!
//! Numbers are little-endian.

use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use bincode::config::legacy;
use bincode::enc::write::SizeWriter;
use bincode::error::EncodeError;
use bincode::serde::decode_from_slice;
use flate2::CrcWriter;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::limits::{Capped, MODEL_BYTES, grouped};
use crate::{Error, Outputs, Source};

const HEADER_BYTES: usize = 20;
/// bincode believes a string's length up to a limit that is fixed at compile time. A small file
/// gets a small limit.
const SMALL_BYTES: usize = 1 << 26;

/// One kind of stored file.
pub(crate) struct Envelope {
    /// As in PNG, the first and last bytes show a transfer that treated the file as text.
    pub magic: [u8; 8],
    /// The version that is written. Every earlier one, from 1, is read too.
    pub format: u32,
    /// What messages call such a file, such as `model`.
    pub noun: &'static str,
    /// The command that writes one.
    pub command: &'static str,
    /// How to replace a lost one, such as `fit the trial again`.
    pub remake: &'static str,
}

impl Envelope {
    pub fn write(
        &self,
        body: &impl Serialize,
        outputs: &mut Outputs,
        path: &Path,
    ) -> Result<(), Error> {
        outputs.write(path, |file| self.encode(body, file))
    }

    pub fn to_bytes(&self, body: &impl Serialize) -> Vec<u8> {
        let mut bytes = Vec::new();
        (self.encode(body, &mut bytes))
            .expect("a body is plain data, and a vector takes any write");
        bytes
    }

    fn encode(&self, body: &impl Serialize, file: &mut dyn Write) -> io::Result<()> {
        let mut size = SizeWriter::default();
        bincode::serde::encode_into_writer(body, &mut size, legacy()).map_err(io::Error::other)?;
        let mut out = BufWriter::with_capacity(1 << 18, CrcWriter::new(file));
        out.write_all(&self.magic)?;
        out.write_all(&self.format.to_le_bytes())?;
        out.write_all(&(size.bytes_written as u64).to_le_bytes())?;
        let written = bincode::serde::encode_into_std_write(body, &mut out, legacy());
        written.map_err(|fault| match fault {
            EncodeError::Io { inner, .. } => inner,
            other => io::Error::other(other),
        })?;
        let out = out.into_inner().map_err(io::IntoInnerError::into_error)?;
        let checksum = out.crc().sum();
        out.into_inner().write_all(&checksum.to_le_bytes())
    }

    /// Whether a file starts as this kind does.
    pub fn starts(&self, source: &Source) -> Result<bool, Error> {
        let mut start = Vec::new();
        let read = source
            .unpacked()?
            .take(self.magic.len() as u64)
            .read_to_end(&mut start);
        read.map(|_| start == self.magic)
            .map_err(|cause| source.unreadable(cause))
    }

    /// Checks the frame, and hands the version and the body to `open`, which may find it inconsistent.
    pub fn read<T>(
        &self,
        source: &Source,
        open: impl FnOnce(u32, &[u8]) -> Result<T, String>,
    ) -> Result<T, Error> {
        let refuse = |message: String| Error::invalid(source.name(), message);
        let bytes = self.unpacked(source)?;
        let (format, body) = self.body_of(&bytes).map_err(refuse)?;
        let Self { noun, remake, .. } = self;
        open(format, body).map_err(|cause| {
            refuse(format!(
                "the {noun} is damaged: its checksum is right, but {cause}. To replace it, {remake}"
            ))
        })
    }

    /// The file's bytes. Another kind of file is read only far enough to tell.
    fn unpacked(&self, source: &Source) -> Result<Vec<u8>, Error> {
        let mut content = source.unpacked()?;
        let unreadable = |cause| source.unreadable(cause);
        let mut bytes = Vec::new();
        let mut start = content.by_ref().take(self.magic.len() as u64);
        start.read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes == self.magic {
            let mut rest = Capped::new(content, MODEL_BYTES);
            rest.read_to_end(&mut bytes).map_err(unreadable)?;
        }
        Ok(bytes)
    }

    fn body_of<'a>(&self, bytes: &'a [u8]) -> Result<(u32, &'a [u8]), String> {
        let Self {
            magic,
            format: newest,
            noun,
            command,
            remake,
        } = self;
        let truncated = |of: String| {
            let length = grouped(bytes.len());
            format!(
                "the {noun} is truncated: it has {length} bytes{of}. Copy it again, or {remake}"
            )
        };
        if !bytes.starts_with(&magic[..bytes.len().min(magic.len())]) {
            return Err(format!(
                "this is not a rewardspan {noun}. Write one with `{command}`"
            ));
        }
        let format = field(bytes, magic.len()).ok_or_else(|| truncated(String::new()))?;
        let format = u32::from_le_bytes(format);
        if format > *newest {
            return Err(format!(
                "the {noun} has format version {format}, which is newer than the version {newest} that this program reads. Update rewardspan, or {remake}"
            ));
        }
        let length = field(bytes, magic.len() + 4).ok_or_else(|| truncated(String::new()))?;
        let expected = u64::from_le_bytes(length).saturating_add(HEADER_BYTES as u64 + 4);
        if (bytes.len() as u64) < expected && expected <= MODEL_BYTES {
            return Err(truncated(format!(" of {}", grouped(expected as usize))));
        }
        let summed = bytes.len() - 4;
        if format == 0
            || bytes.len() as u64 != expected
            || crc32fast::hash(&bytes[..summed]).to_le_bytes() != bytes[summed..]
        {
            return Err(format!(
                "the {noun} is damaged: its checksum does not match its content. Copy it again, or {remake}"
            ));
        }
        Ok((format, &bytes[HEADER_BYTES..summed]))
    }
}

/// The `N` bytes from `start` on, if there are as many.
fn field<const N: usize>(bytes: &[u8], start: usize) -> Option<[u8; N]> {
    bytes.get(start..)?.first_chunk().copied()
}

/// Decodes a whole body.
pub(crate) fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T, String> {
    let decoded = if body.len() <= SMALL_BYTES {
        decode_from_slice(body, legacy().with_limit::<SMALL_BYTES>())
    } else {
        decode_from_slice(body, legacy().with_limit::<{ MODEL_BYTES as usize }>())
    };
    match decoded {
        Ok((decoded, used)) if used == body.len() => Ok(decoded),
        _ => Err("its content cannot be decoded".to_owned()),
    }
}
