//! The files that a result writes, in any front end.

use std::path::{Path, PathBuf, absolute};

use rewardspan_io::{Outputs, Source};
use rewardspan_report::page::{Page, Provenance};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::tables::ResultTable;

/// A table that a command always writes, and those that it writes beside it only in some runs.
const OPTIONAL_TABLES: [(&str, &[&str]); 4] = [
    ("coefficients", &["values", "differences", "effects"]),
    (
        "states",
        &["risk", "gamma_pieces", "scores", "clinician_chances"],
    ),
    ("ranges", &["scores", "clinician_chances"]),
    ("front", &["ranges", "pieces", "mixture"]),
];

/// The call that made a result, and what it read. A page records both, and no output may replace
/// an input.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Origin {
    call: String,
    /// The name and the checksum of each input but those in `unhashed`.
    checksums: Vec<(String, String)>,
    #[serde(skip)]
    unhashed: Vec<Source>,
    paths: Vec<PathBuf>,
}

impl Origin {
    /// `call` is the command or the function call, as it was typed.
    pub fn new(call: &str, inputs: impl IntoIterator<Item = Source>) -> Self {
        let unhashed = Vec::from_iter(inputs);
        let paths = unhashed
            .iter()
            .filter_map(|input| absolute(input.path()?).ok());
        Self {
            call: call.to_owned(),
            checksums: Vec::new(),
            // Standard input may be a file too.
            paths: paths.chain(["-".into()]).collect(),
            unhashed,
        }
    }

    /// Takes the inputs' checksums now, for a result that may be written after they have changed.
    ///
    /// # Errors
    /// When an input can no longer be read.
    pub fn hashed(mut self) -> Result<Self, Error> {
        for input in std::mem::take(&mut self.unhashed) {
            self.checksums.extend(input.checksums()?);
        }
        Ok(self)
    }

    /// A page, with this origin at its foot.
    ///
    /// # Errors
    /// When an input can no longer be read.
    pub fn html(&self, page: &Page) -> Result<String, Error> {
        let Self {
            call, checksums, ..
        } = self.clone().hashed()?;
        Ok(page.html(&Provenance {
            command: call,
            inputs: checksums,
        }))
    }

    /// An empty set of files.
    pub fn files(&self) -> Files {
        Files {
            outputs: Outputs::new(&self.paths),
            origin: self.clone(),
        }
    }
}

/// The files of one run, which appear when `outputs` is committed.
#[derive(Debug)]
pub struct Files {
    /// What has been written so far.
    pub outputs: Outputs,
    origin: Origin,
}

impl Files {
    /// Adds a page, with its origin.
    ///
    /// # Errors
    /// When it cannot be written, or an input can no longer be read.
    pub fn page(&mut self, path: &Path, page: &Page) -> Result<(), Error> {
        let html = self.origin.html(page)?;
        Ok((self.outputs).write(path, |file| file.write_all(html.as_bytes()))?)
    }

    /// Adds a table, as CSV.
    ///
    /// # Errors
    /// When it cannot be written.
    pub fn table(&mut self, path: &Path, table: &ResultTable) -> Result<(), Error> {
        let rows = |csv: &mut rewardspan_io::CsvWriter| table.for_each_row(|row| csv.row(row));
        Ok(self.outputs.csv(path, table.header, rows)?)
    }

    /// Adds each table to a folder, under its own name. Where they replace the tables of an
    /// earlier run, those of its tables that this run lacks are removed.
    ///
    /// # Errors
    /// When one cannot be written.
    pub fn tables(&mut self, folder: &Path, tables: &[ResultTable]) -> Result<(), Error> {
        let path = |name: &str| folder.join(name).with_extension("csv");
        for table in tables {
            self.table(&path(table.name), table)?;
        }
        let replaces =
            |first| tables.iter().any(|table| table.name == first) && path(first).exists();
        for (_, optional) in OPTIONAL_TABLES.iter().filter(|(first, _)| replaces(*first)) {
            (optional.iter()).for_each(|name| self.outputs.remove(&path(name)));
        }
        Ok(())
    }
}
