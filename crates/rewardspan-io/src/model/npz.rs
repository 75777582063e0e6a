//! NumPy archives.

use std::io::{self, Read};
use std::sync::Arc;

use mdp_core::Progress;
use zip::ZipArchive;

use super::array::{Array, Arrays, Entries, Unpack, Visit, index_of};
use super::find_arrays;
use super::npy::Header;
use crate::container::Container;
use crate::source::Seekable;
use crate::{Error, Source, did_you_mean};

const CHUNK_BYTES: usize = 1 << 18;

type Archive = ZipArchive<Box<dyn Seekable>>;

/// An array of an archive, which is unpacked only while it is visited.
#[derive(Debug, Clone)]
struct Member {
    source: Source,
    name: String,
    index: usize,
}

/// The archive's arrays, or `None` if `source` is not a NumPy archive.
pub(super) fn open(source: &Source) -> Result<Option<Arrays>, Error> {
    if !source.is_file() || source.container()? != Container::Zip {
        return Ok(None);
    }
    let mut archive = unzip(source)?;
    let member = |(index, name): (usize, Result<std::borrow::Cow<str>, _>)| {
        let name = name.ok()?.strip_suffix(".npy")?.to_owned();
        Some(Member {
            source: source.clone(),
            name,
            index,
        })
    };
    let members: Vec<Member> = archive
        .file_names()
        .enumerate()
        .filter_map(member)
        .collect();
    if members.is_empty() {
        return Ok(None);
    }
    let names: Vec<&str> = members.iter().map(|member| member.name.as_str()).collect();
    let [transitions, rewards, start, logged] = find_arrays(source.name(), &names)?
        .map(|found| found.map(|i| members[i].array(&mut archive)).transpose());
    let transitions = transitions?.ok_or_else(|| {
        let hint = did_you_mean("tx_mat", names);
        let message = format!("there is no array `tx_mat` or `P`. {hint} Name it when you save: `numpy.savez(file, P=array)`");
        Error::invalid(source.name(), message)
    })?;
    Ok(Some(Arrays {
        name: source.name().to_owned(),
        first_number: 0,
        transitions,
        rewards: rewards?,
        start: start?,
        logged: logged?,
    }))
}

fn unzip(source: &Source) -> Result<Archive, Error> {
    ZipArchive::new(source.reader()?)
        .map_err(|cause| Error::damaged(source.name(), ".npz or .xlsx file", cause))
}

impl Member {
    fn array(&self, archive: &mut Archive) -> Result<Array, Error> {
        let (header, _) = self.open(archive).map_err(|cause| self.fault(&cause))?;
        let entries = Entries::Packed(Arc::new(self.clone()));
        Ok(Array::new(&self.name, &header.shape, entries))
    }

    fn open<'a>(&self, archive: &'a mut Archive) -> io::Result<(Header, impl Read + use<'a>)> {
        let mut stream = archive.by_index(self.index)?;
        Ok((Header::read(&mut stream)?, stream))
    }

    fn fault(&self, cause: &io::Error) -> Error {
        let (input, name) = (self.source.name(), &self.name);
        match cause.kind() {
            io::ErrorKind::Other | io::ErrorKind::FileTooLarge => {
                Error::invalid(input, format!("in array `{name}`, {cause}"))
            }
            io::ErrorKind::UnexpectedEof => Error::damaged(
                input,
                ".npz file",
                format!("`{name}` has fewer values than its shape claims"),
            ),
            _ => Error::damaged(input, ".npz file", format!("in `{name}`: {cause}")),
        }
    }
}

impl Unpack for Member {
    fn for_each(
        &self,
        shape: [usize; 3],
        progress: &Progress,
        visit: &mut Visit,
    ) -> Result<(), Error> {
        let _span = tracing::info_span!("unpack", array = self.name).entered();
        let mut archive = unzip(&self.source)?;
        let (header, mut stream) = self
            .open(&mut archive)
            .map_err(|cause| self.fault(&cause))?;
        let (mut chunk, mut done) = (vec![0; CHUNK_BYTES], 0);
        let (mut stored, mut row, mut row_start) = (shape, [0; 3], 0);
        if header.is_transposed {
            stored.reverse();
        }
        while done < header.count {
            progress.advance("reading", done as usize, header.count as usize)?;
            let count = (header.count - done).min((CHUNK_BYTES / header.item_bytes) as u64);
            let bytes = &mut chunk[..count as usize * header.item_bytes];
            stream
                .read_exact(bytes)
                .map_err(|cause| self.fault(&cause))?;
            header.for_each_nonzero(bytes, |offset, value| {
                let position = done + offset as u64;
                // Most entries share the row of the last, which spares a division.
                if position - row_start >= stored[2] as u64 {
                    row = index_of(position, stored);
                    row_start = position - row[2] as u64;
                }
                let ([i, j, _], k) = (row, (position - row_start) as usize);
                visit(
                    if header.is_transposed {
                        [k, j, i]
                    } else {
                        [i, j, k]
                    },
                    value,
                )
            })?;
            done += count;
        }
        // Only a read at the very end makes the archive compare its checksum.
        match stream
            .read(&mut chunk)
            .map_err(|cause| self.fault(&cause))?
        {
            0 => Ok(()),
            _ => Err(self.fault(&io::Error::other(
                "it has more values than its shape holds. Save it again",
            ))),
        }
    }
}
