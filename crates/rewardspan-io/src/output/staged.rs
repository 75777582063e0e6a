//! Finished files, and their move into place.
//!
//! A file has no name until it is put in place, so a run that is interrupted or killed leaves
//! nothing behind.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile, TempPath};

use crate::Error;

#[derive(Debug)]
pub(super) struct Staged {
    pub target: PathBuf,
    /// The new content. Without any, the target is to be removed.
    pub file: Option<File>,
}

/// A file with no name, on the file system that will hold `target`.
pub(super) fn unnamed_file(target: &Path) -> io::Result<File> {
    let nearest = target.ancestors().skip(1).find(|folder| folder.exists());
    tempfile::tempfile_in(nearest.unwrap_or(target))
}

fn folder(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

/// A file with a temporary name beside `target`, which `create` makes.
fn beside<T>(target: &Path, create: impl FnMut(&Path) -> io::Result<T>) -> io::Result<TempPath> {
    let file = (Builder::new().prefix(".rewardspan-")).make_in(folder(target), create);
    file.map(NamedTempFile::into_temp_path)
}

/// Gives `file` a name, with the permissions of the file that it will replace, if there is one.
fn name(mut file: File, target: &Path) -> io::Result<TempPath> {
    let permissions = target.metadata().map(|earlier| earlier.permissions()).ok();
    let restrict = |file: &File| {
        permissions
            .clone()
            .map_or(Ok(()), |p| file.set_permissions(p))
    };
    restrict(&file)?;
    #[cfg(target_os = "linux")]
    if let Ok(named) = beside(target, |path| link(&file, path)) {
        return Ok(named);
    }
    // Only Linux can name an open file, and not on every file system.
    let mut copy = None;
    let named = beside(target, |path| {
        File::create_new(path).map(|file| copy = Some(file))
    })?;
    if let Some(mut copy) = copy {
        restrict(&copy)?;
        file.rewind()?;
        io::copy(&mut file, &mut copy)?;
        copy.sync_all()?;
    }
    Ok(named)
}

#[cfg(target_os = "linux")]
fn link(file: &File, path: &Path) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, linkat};

    let open = format!("/proc/self/fd/{}", file.as_raw_fd());
    Ok(linkat(CWD, open, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

/// What has been done so far, so that it can be undone.
#[derive(Default)]
struct Placed {
    /// Outermost first.
    new_folders: Vec<PathBuf>,
    /// Each target, with the file that it held before.
    files: Vec<(PathBuf, Option<TempPath>)>,
    locks: Vec<File>,
}

/// Each rename is atomic. If one fails, those before it are undone.
pub(super) fn place_all(files: Vec<Staged>) -> Result<(), Error> {
    let mut placed = Placed::default();
    let outcome = placed.place(files);
    if outcome.is_err() {
        placed.undo();
    }
    outcome
}

impl Placed {
    fn place(&mut self, files: Vec<Staged>) -> Result<(), Error> {
        let failed = |path: &Path| {
            let path = path.to_owned();
            |cause| Error::Write { path, cause }
        };
        // Every run locks its folders in one order, so no two can wait for each other.
        let folders: BTreeSet<&Path> = files.iter().map(|file| folder(&file.target)).collect();
        for folder in folders {
            self.enter(folder).map_err(failed(folder))?;
        }
        let mut named = Vec::new();
        for Staged { target, file } in files {
            let file = file.map(|file| name(file, &target)).transpose();
            named.push((file.map_err(failed(&target))?, target));
        }
        let count = named.len();
        for (i, (file, target)) in named.into_iter().enumerate() {
            (self.replace(&target, file, i + 1 < count)).map_err(failed(&target))?;
        }
        Ok(())
    }

    /// Makes `folder`, and waits until no other run is putting files there.
    fn enter(&mut self, folder: &Path) -> io::Result<()> {
        let absent = folder.ancestors().take_while(|folder| !folder.exists());
        let absent: Vec<PathBuf> = absent.map(Path::to_owned).collect();
        self.new_folders.extend(absent.into_iter().rev());
        fs::create_dir_all(folder)?;
        // Windows and some network file systems cannot lock a folder. Files still appear whole.
        let lock = File::open(folder).and_then(|folder| folder.lock().map(|()| folder));
        self.locks.extend(lock);
        Ok(())
    }

    fn replace(&mut self, target: &Path, file: Option<TempPath>, may_undo: bool) -> io::Result<()> {
        let keep = |spare: &Path| {
            fs::hard_link(target, spare).or_else(|_| fs::copy(target, spare).map(drop))
        };
        let earlier = (may_undo && target.exists()).then(|| beside(target, keep));
        let earlier = earlier.transpose()?;
        match file {
            Some(file) => file.persist(target)?,
            None if target.exists() => fs::remove_file(target)?,
            None => {}
        }
        self.files.push((target.to_owned(), earlier));
        Ok(())
    }

    /// The first failure is the one to report, so those here are ignored.
    fn undo(&mut self) {
        for (target, earlier) in self.files.drain(..) {
            match earlier {
                Some(earlier) => earlier.persist(target).ok(),
                None => fs::remove_file(target).ok(),
            };
        }
        for folder in self.new_folders.iter().rev() {
            fs::remove_dir(folder).ok();
        }
    }
}
