//! What the name of an output stands for.

use std::io;
use std::path::{Component, Path, PathBuf};

use same_file::Handle;

/// The most links that one name may pass through, as on Linux.
const LINKS: usize = 40;

pub(super) enum Destination {
    /// Standard output, under any of its names.
    Stdout,
    /// A pipe, a device, or a file that the shell has opened for this run, such as `/dev/fd/3`.
    /// Replacing such a file would lose what else is written to it.
    Stream,
    /// A file, by its name behind all links. Neither it nor its folder need exist.
    File(PathBuf),
}

impl Destination {
    pub fn of(path: &Path) -> io::Result<Self> {
        // With `>/dev/null`, an output that is also thrown away has not taken standard output.
        if path == Path::new("-") || is_stdout(path) && path != Path::new("/dev/null") {
            return Ok(Self::Stdout);
        } else if (path.metadata()).is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            return Ok(Self::Stream);
        }
        let mut links = 0;
        let target = resolve(&std::path::absolute(path)?, &mut links)?;
        Ok(target.map_or(Self::Stream, Self::File))
    }
}

#[cfg(unix)]
fn is_stdout(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    // Opening a named pipe to compare it would wait for a writer.
    matches!(
        (path.metadata(), Handle::stdout()),
        (Ok(file), Ok(stdout)) if (file.dev(), file.ino()) == (stdout.dev(), stdout.ino())
    )
}

#[cfg(not(unix))]
fn is_stdout(path: &Path) -> bool {
    matches!((Handle::from_path(path), Handle::stdout()), (Ok(file), Ok(stdout)) if file == stdout)
}

/// Follows every link in an absolute `path`, also one whose target does not exist yet. There is no
/// answer for the name of an open file descriptor.
fn resolve(path: &Path, links: &mut usize) -> io::Result<Option<PathBuf>> {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        let lists_descriptors = resolved.ends_with("fd")
            && (resolved.starts_with("/proc") || resolved == Path::new("/dev/fd"));
        if component == Component::ParentDir {
            resolved.pop();
        } else if lists_descriptors {
            return Ok(None);
        } else if let Ok(target) = resolved.join(component).read_link() {
            *links += 1;
            if *links > LINKS {
                return Err(io::Error::other(
                    "its links go round in a circle. Name a file",
                ));
            }
            match resolve(&resolved.join(target), links)? {
                Some(target) => resolved = target,
                None => return Ok(None),
            }
        } else {
            resolved.push(component);
        }
    }
    Ok(Some(resolved))
}
