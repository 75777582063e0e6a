//! Where an input comes from: a file, a pipe, or memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use sha2::{Digest, Sha256};

use crate::Error;
use crate::container::{Container, SIGNATURE_BYTES};
use crate::frame::Frame;
use crate::gzip::Gunzip;
use crate::limits::{self, Capped};

/// The tables of a model that is given as a folder: transitions, rewards, start and logged policy.
pub(crate) const FOLDER_TABLES: [&str; 4] = [
    "transitionFunction.csv",
    "rewardFunction.csv",
    "initialStateDistribution.csv",
    "expertPolicy.csv",
];

/// Where such a folder may list the actions that a policy is allowed.
pub(crate) const FOLDER_ALLOWED: [&str; 2] =
    ["extras/admissibleActions.txt", "admissibleActions.txt"];

/// The files that `path` stands for as an input: itself, or those of the model in a folder.
pub(crate) fn files_at(path: &Path) -> impl Iterator<Item = PathBuf> {
    let inside = FOLDER_TABLES.iter().chain(&FOLDER_ALLOWED);
    let files = inside.map(|name| path.join(name)).chain([path.to_owned()]);
    files.filter(|file| file.is_file())
}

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
        (self.path().into_iter().flat_map(files_at))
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
            Container::Gzip => Box::new(Gunzip::new(self.reader()?)),
            _ => self.reader()?,
        })
    }

    /// The input's format. One that is not read is refused by its name.
    pub(crate) fn container(&self) -> Result<Container, Error> {
        let outer = self.recognise(self.reader()?)?;
        if outer == Container::Gzip
            && self.recognise(Gunzip::new(self.reader()?))? != Container::Plain
        {
            let message = "this gzip file holds something other than a text table. Unpack it";
            return Err(Error::invalid(&self.name, message));
        }
        Ok(outer)
    }

    fn recognise(&self, content: impl Read) -> Result<Container, Error> {
        let mut start = Vec::new();
        let read = content.take(SIGNATURE_BYTES).read_to_end(&mut start);
        read.map_err(|cause| self.unreadable(cause))?;
        Container::of(&start).map_err(|message| Error::invalid(&self.name, message))
    }
}
