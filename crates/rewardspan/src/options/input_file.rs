//! A file that an option names.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rewardspan_io::Source;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::Error;

/// A path, which is opened when a command first needs it, or a table that is in memory.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct InputFile {
    path: PathBuf,
    /// Kept, since a pipe can be read only once.
    #[serde(skip)]
    source: OnceLock<Source>,
}

impl InputFile {
    /// Its content.
    ///
    /// # Errors
    /// When nothing can be read at its path.
    pub fn open(&self) -> Result<&Source, Error> {
        if let Some(source) = self.opened() {
            return Ok(source);
        }
        let source = Source::open(&self.path)?;
        Ok(self.source.get_or_init(|| source))
    }

    /// Its path as it was given, or the name of a table in memory.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn opened(&self) -> Option<&Source> {
        self.source.get()
    }
}

impl From<PathBuf> for InputFile {
    fn from(path: PathBuf) -> Self {
        let source = OnceLock::new();
        Self { path, source }
    }
}

impl From<Source> for InputFile {
    fn from(source: Source) -> Self {
        Self {
            path: source.name().into(),
            source: source.into(),
        }
    }
}

impl JsonSchema for InputFile {
    fn schema_name() -> Cow<'static, str> {
        "InputFile".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "format": "path" })
    }
}
