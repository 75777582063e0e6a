//! Writing a run's files: all of them whole, or none.

mod csv;
mod destination;
mod staged;

use std::fs::OpenOptions;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use same_file::Handle;

pub use self::csv::{Cell, CsvWriter};
use self::destination::Destination;
use self::staged::{Staged, unnamed_file};
use crate::Error;
use crate::source::files_at;

const IS_INPUT: &str = "it is an input of this run. Choose another name";

/// The files of one run. Each is written with no name, and [`Outputs::commit`] puts them all in
/// place. Dropped before that, it leaves everything as it was.
#[derive(Debug)]
pub struct Outputs {
    inputs: Vec<Handle>,
    staged: Vec<Staged>,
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
            handles.extend(files_at(input).flat_map(Handle::from_path));
        }
        Self {
            inputs: handles,
            staged: Vec::new(),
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

    /// Removes the file at `path` along with the commit, since an earlier run wrote it and it would
    /// pass for one of this run's. It stays if it is an input, a link or read-only, or if this run
    /// has written it.
    pub fn remove(&mut self, path: &Path) {
        if !path.is_symlink()
            && let Ok(Destination::File(target)) = Destination::of(path)
            && self.obstacle(&target).is_none()
        {
            self.staged.push(Staged { target, file: None });
        }
    }

    /// Whether a file has gone to standard output, where nothing may follow it.
    pub fn took_stdout(&self) -> bool {
        self.took_stdout
    }

    /// Puts every file in place. Two runs that write to one folder take turns at this.
    ///
    /// # Errors
    /// When one cannot be moved there. The earlier files are then put back.
    pub fn commit(self) -> Result<(), Error> {
        staged::place_all(self.staged)
    }

    fn stage(&mut self, path: &Path, content: Content) -> io::Result<()> {
        match Destination::of(path)? {
            _ if self.is_input(path) => Err(io::Error::other(IS_INPUT)),
            Destination::Stdout if self.took_stdout => Err(io::Error::other(
                "another output of this run has gone to standard output. Name a file",
            )),
            Destination::Stdout => {
                self.took_stdout = true;
                stream(path, &mut io::stdout().lock(), content)
            }
            Destination::Stream => stream(
                path,
                &mut OpenOptions::new().append(true).open(path)?,
                content,
            ),
            Destination::File(target) => {
                (self.staged).retain(|earlier| earlier.file.is_some() || earlier.target != target);
                if let Some(obstacle) = self.obstacle(&target) {
                    return Err(io::Error::other(obstacle));
                }
                let mut file = unnamed_file(&target)?;
                fill(path, &mut file, content)?;
                file.sync_all()?;
                let file = Some(file);
                self.staged.push(Staged { target, file });
                Ok(())
            }
        }
    }

    fn is_input(&self, path: &Path) -> bool {
        path.is_file() && Handle::from_path(path).is_ok_and(|file| self.inputs.contains(&file))
    }

    fn obstacle(&self, target: &Path) -> Option<&'static str> {
        if target.is_dir() {
            Some("it is a folder. Name a file")
        } else if self.is_input(target) {
            Some(IS_INPUT)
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
