//! Writing a run's files: all of them whole, or none.

mod csv;
mod staged;

use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use same_file::Handle;

pub use self::csv::{Cell, CsvWriter};
use self::staged::Staged;
use crate::Error;
use crate::model::FOLDER_TABLES;

/// The files of one run. Each is written under a temporary name, and [`Outputs::commit`] puts
/// them all in place. Dropped before that, it leaves everything as it was.
#[derive(Debug)]
pub struct Outputs {
    inputs: Vec<Handle>,
    staged: Vec<Staged>,
    /// Outermost first.
    new_folders: Vec<PathBuf>,
    took_stdout: bool,
}

impl Outputs {
    /// No output may replace one of `inputs`, under any name, or a table in a model's folder.
    pub fn new(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let mut handles = Vec::new();
        for input in inputs {
            let input = input.as_ref();
            if input == Path::new("-") {
                handles.extend(Handle::stdin());
            }
            let files = FOLDER_TABLES
                .iter()
                .map(|table| input.join(table))
                .chain([input.to_owned()]);
            handles.extend(
                files
                    .filter(|path| path.is_file())
                    .flat_map(Handle::from_path),
            );
        }
        Self {
            inputs: handles,
            staged: Vec::new(),
            new_folders: Vec::new(),
            took_stdout: false,
        }
    }

    /// Writes one file, and any folders above it. A name that ends in `.gz` is compressed.
    /// Standard output (`-`), a pipe or a device is written at once.
    ///
    /// # Errors
    /// When `path` is an input, another output, a folder or read-only, or writing fails.
    pub fn write(
        &mut self,
        path: &Path,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        self.stage(path, Box::new(content))
            .map_err(|cause| Error::Write {
                path: path.to_owned(),
                cause,
            })
    }

    /// Writes one table under the column names in `header`, with tabs if its name ends in `.tsv`.
    ///
    /// # Errors
    /// As [`Outputs::write`], or when the name promises another format.
    pub fn csv(
        &mut self,
        path: &Path,
        header: &[&str],
        rows: impl FnOnce(&mut CsvWriter) -> io::Result<()>,
    ) -> Result<(), Error> {
        self.write(path, |file| {
            let mut table = CsvWriter::new(file, separator(path)?);
            table.row(&Vec::from_iter(header.iter().copied().map(Cell::Text)))?;
            rows(&mut table)?;
            table.finish()
        })
    }

    /// Whether a file has gone to standard output, where nothing may follow it.
    pub fn took_stdout(&self) -> bool {
        self.took_stdout
    }

    /// Puts every file in place.
    ///
    /// # Errors
    /// When one cannot be moved there. The earlier files are then put back.
    pub fn commit(mut self) -> Result<(), Error> {
        staged::place_all(std::mem::take(&mut self.staged))?;
        self.new_folders.clear();
        Ok(())
    }

    fn stage(&mut self, path: &Path, content: Content) -> io::Result<()> {
        if path == Path::new("-") {
            if std::mem::replace(&mut self.took_stdout, true) {
                return Err(io::Error::other(
                    "another output of this run has gone to standard output. Name a file",
                ));
            }
            return stream(path, &mut io::stdout().lock(), content);
        }
        if path
            .metadata()
            .is_ok_and(|found| !found.is_file() && !found.is_dir())
        {
            let mut device = OpenOptions::new().write(true).open(path)?;
            let handles = (Handle::from_file(device.try_clone()?), Handle::stdout());
            if matches!(handles, (Ok(device), Ok(stdout)) if device == stdout) {
                self.took_stdout = true;
            }
            return stream(path, &mut device, content);
        }
        let target = self.locate(path)?;
        if let Some(obstacle) = self.obstacle(&target) {
            return Err(io::Error::other(obstacle));
        }
        let mut staged = Staged::beside(target)?;
        fill(path, staged.file(), content)?;
        staged.file().sync_all()?;
        self.staged.push(staged);
        Ok(())
    }

    fn obstacle(&self, target: &Path) -> Option<&'static str> {
        if target.is_dir() {
            Some("it is a folder. Name a file")
        } else if Handle::from_path(target).is_ok_and(|file| self.inputs.contains(&file)) {
            Some("it is an input of this run. Choose another name")
        } else if target
            .metadata()
            .is_ok_and(|found| found.permissions().readonly())
        {
            Some("it is read-only. Choose another name")
        } else if self.staged.iter().any(|earlier| earlier.target == target) {
            Some("two outputs of this run have that name. Give each its own")
        } else {
            None
        }
    }

    /// Where `path` really is, behind any links, once its folders exist.
    fn locate(&mut self, path: &Path) -> io::Result<PathBuf> {
        if path.exists() {
            return path.canonicalize();
        }
        let path = std::path::absolute(path)?;
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Err(io::Error::other("it is not the name of a file"));
        };
        let above: Vec<&Path> = folder.ancestors().collect();
        for absent in above.into_iter().rev().filter(|folder| !folder.exists()) {
            fs::create_dir(absent)?;
            self.new_folders.push(absent.to_owned());
        }
        Ok(folder.canonicalize()?.join(name))
    }
}

impl Drop for Outputs {
    fn drop(&mut self) {
        self.staged.clear();
        for folder in self.new_folders.iter().rev() {
            // This fails only if someone else has put a file there, and then the folder should stay.
            fs::remove_dir(folder).ok();
        }
    }
}

type Content<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + 'a>;

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn separator(path: &Path) -> io::Result<u8> {
    if has_extension(path, "gz") {
        return separator(&path.with_extension(""));
    }
    let is = |extension| has_extension(path, extension);
    if ["xlsx", "xls", "parquet", "npz"].into_iter().any(is) {
        let advice = "tables are written as text. End the name with .csv, .tsv or .csv.gz";
        return Err(io::Error::other(advice));
    }
    Ok(if is("tsv") { b'\t' } else { b',' })
}

/// A reader that closes its pipe, as `head` does, has had all that it wants.
fn stream(path: &Path, pipe: &mut dyn Write, content: Content) -> io::Result<()> {
    match fill(path, pipe, content) {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

fn fill(path: &Path, file: &mut dyn Write, content: Content) -> io::Result<()> {
    let mut file = BufWriter::with_capacity(1 << 16, file);
    if has_extension(path, "gz") {
        let mut packed = GzEncoder::new(&mut file, Compression::default());
        content(&mut packed)?;
        packed.finish()?;
    } else {
        content(&mut file)?;
    }
    file.flush()
}
