//! Where an input comes from: a file, a pipe, or memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use flate2::bufread::MultiGzDecoder;
use mdp_core::Names;
use sha2::{Digest, Sha256};

use crate::Error;
use crate::limits::{self, Capped};
use crate::model::FOLDER_TABLES;

/// One input, which can be read any number of times.
#[derive(Debug, Clone)]
pub struct Source {
    name: String,
    pub(crate) content: Content,
}

#[derive(Debug, Clone)]
pub(crate) enum Content {
    Path(PathBuf),
    Bytes(Bytes),
    Frame(Arc<Frame>),
}

/// A table in memory, as named columns of one length.
pub type Frame = Vec<(String, FrameColumn)>;

/// One column of a [`Frame`].
#[derive(Debug, Clone)]
pub enum FrameColumn {
    /// Numbers, with NaN where one is missing.
    Numbers(Vec<f64>),
    /// Text, empty where it is missing. Also for integers too large for an `f64`.
    Text(Names),
}

/// What an input's first bytes say that it is. Extensions are often wrong, and a pipe has none.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Container {
    Plain,
    Gzip,
    Zip,
    Parquet,
}

pub(crate) trait Seekable: BufRead + Seek + Send {}
impl<T: BufRead + Seek + Send> Seekable for T {}

impl Source {
    /// The file or folder at `path`, or standard input for `-`. A pipe is read at once.
    ///
    /// # Errors
    /// When nothing is at `path`, or a pipe fails or passes its limit.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if path == Path::new("-") {
            return Self::drain("standard input", io::stdin());
        }
        let name = path.display().to_string();
        let unreadable = |cause| Error::read(&name, cause);
        let metadata = path.metadata().map_err(unreadable)?;
        if metadata.is_file() || metadata.is_dir() {
            Ok(Self {
                name,
                content: Content::Path(path.to_owned()),
            })
        } else {
            Self::drain(&name, File::open(path).map_err(unreadable)?)
        }
    }

    /// A file's content, under the name that messages will use.
    pub fn from_bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.to_owned(),
            content: Content::Bytes(bytes.into().into()),
        }
    }

    /// Columns in memory, under the name that messages will use.
    pub fn from_frame(name: &str, frame: Frame) -> Self {
        Self {
            name: name.to_owned(),
            content: Content::Frame(Arc::new(frame)),
        }
    }

    /// What messages call this input.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file or folder, if the input is one.
    pub fn path(&self) -> Option<&Path> {
        match &self.content {
            Content::Path(path) => Some(path),
            _ => None,
        }
    }

    /// The whole content.
    ///
    /// # Errors
    /// When it cannot be read, or has more than `limit` bytes.
    pub fn bytes(&self, limit: u64) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        let read = Capped::new(self.reader()?, limit).read_to_end(&mut bytes);
        read.map(|_| bytes).map_err(|cause| self.unreadable(cause))
    }

    /// The whole content as text: UTF-8, or what its byte-order mark says.
    ///
    /// # Errors
    /// As [`Source::bytes`], or when it is in another encoding.
    pub(crate) fn text(&self, limit: u64) -> Result<String, Error> {
        match encoding_rs::UTF_8.decode(&self.bytes(limit)?) {
            (text, _, false) => Ok(text.into_owned()),
            _ => Err(Error::invalid(
                &self.name,
                "this is not UTF-8 text. Save it as UTF-8",
            )),
        }
    }

    /// The name and the SHA-256, in hexadecimal, of each file that this input stands for: itself,
    /// the model's tables in a folder, or none for a frame.
    ///
    /// # Errors
    /// When one cannot be read.
    pub fn checksums(&self) -> Result<Vec<(String, String)>, Error> {
        if self.is_file() {
            return Ok(vec![self.checksum()?]);
        }
        let tables = FOLDER_TABLES
            .iter()
            .filter_map(|table| Some(self.path()?.join(table)));
        tables
            .filter(|path| path.is_file())
            .map(|path| Self::open(&path)?.checksum())
            .collect()
    }

    fn checksum(&self) -> Result<(String, String), Error> {
        let (mut reader, mut hasher) = (self.reader()?, Sha256::new());
        while let chunk @ [_, ..] = reader.fill_buf().map_err(|cause| self.unreadable(cause))? {
            hasher.update(chunk);
            let count = chunk.len();
            reader.consume(count);
        }
        let digits = hasher
            .finalize()
            .into_iter()
            .map(|byte| format!("{byte:02x}"));
        Ok((self.name.clone(), digits.collect()))
    }

    /// Whether the input is a run of bytes, as a folder or a frame is not.
    pub(crate) fn is_file(&self) -> bool {
        !matches!(self.content, Content::Frame(_)) && !self.path().is_some_and(Path::is_dir)
    }

    fn drain(name: &str, pipe: impl Read) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        let read = Capped::new(pipe, limits::PIPED_BYTES).read_to_end(&mut bytes);
        read.map_err(|cause| Error::read(name, cause))?;
        Ok(Self::from_bytes(name, bytes))
    }

    pub(crate) fn unreadable(&self, cause: io::Error) -> Error {
        Error::read(&self.name, cause)
    }

    pub(crate) fn reader(&self) -> Result<Box<dyn Seekable>, Error> {
        match &self.content {
            Content::Path(path) => match File::open(path) {
                Ok(file) => Ok(Box::new(BufReader::new(file))),
                Err(cause) => Err(self.unreadable(cause)),
            },
            Content::Bytes(bytes) => Ok(Box::new(Cursor::new(bytes.clone()))),
            Content::Frame(_) => Err(Error::invalid(
                &self.name,
                "a file is needed here, not a table",
            )),
        }
    }

    /// The content, out of its gzip if it is in one.
    pub(crate) fn unpacked(&self) -> Result<Box<dyn Read>, Error> {
        Ok(match self.container()? {
            Container::Gzip => Box::new(MultiGzDecoder::new(self.reader()?)),
            _ => self.reader()?,
        })
    }

    pub(crate) fn container(&self) -> Result<Container, Error> {
        let mut reader = self.reader()?;
        let other = |what| Err(Error::invalid(&self.name, what));
        match reader.fill_buf().map_err(|cause| self.unreadable(cause))? {
            [0x1f, 0x8b, ..] => Ok(Container::Gzip),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Ok(Container::Zip),
            [b'P', b'A', b'R', b'1', 0x15, ..] => Ok(Container::Parquet),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => other(
                "this is an .xls workbook, or one with a password. Save it as .xlsx or CSV, with no password",
            ),
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => other(
                "this is a lone NumPy array. Give it a name with `numpy.savez(file, P=array)`",
            ),
            _ => Ok(Container::Plain),
        }
    }
}
