//! The files that a result writes.

use std::path::{Path, PathBuf, absolute};

use rewardspan::{Error, provenance};
use rewardspan_io::{Outputs, Source};
use rewardspan_report::page::{Page, Provenance};

/// Where a result came from, noted at once, since files and the working folder may change.
#[derive(Clone)]
pub struct Origin {
    provenance: Provenance,
    inputs: Vec<PathBuf>,
}

impl Origin {
    pub fn new<'a>(
        call: &str,
        inputs: impl IntoIterator<Item = &'a Source>,
    ) -> Result<Self, Error> {
        let inputs: Vec<_> = inputs.into_iter().collect();
        let paths = inputs
            .iter()
            .filter_map(|input| absolute(input.path()?).ok());
        Ok(Self {
            inputs: paths.collect(),
            provenance: provenance(call, inputs)?,
        })
    }

    /// Writes all the files that `add` adds, or none. None may replace an input.
    pub fn write(&self, add: impl FnOnce(&mut Files) -> Result<(), Error>) -> Result<(), Error> {
        let mut files = Files {
            outputs: Outputs::new(&self.inputs),
            provenance: &self.provenance,
        };
        add(&mut files)?;
        Ok(files.outputs.commit()?)
    }
}

pub struct Files<'a> {
    pub outputs: Outputs,
    provenance: &'a Provenance,
}

impl Files<'_> {
    pub fn page(&mut self, path: &Path, page: &Page) -> Result<(), Error> {
        let html = page.html(self.provenance);
        Ok(self
            .outputs
            .write(path, |file| file.write_all(html.as_bytes()))?)
    }
}
