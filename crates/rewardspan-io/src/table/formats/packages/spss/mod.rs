//! SPSS system files: `.sav`, and `.zsav`, whose cases are also packed with zlib.
//!
//! A file has a dictionary of its variables, and then its cases. Each case is a row of eight-byte
//! slots: one for a number, and as many as a string needs.

mod cases;
mod dictionary;
mod fields;

use std::convert::Infallible;
use std::io;

use encoding_rs::Encoding;

use self::cases::Cases;
use self::dictionary::Dictionary;
use super::records::Records;
use crate::table::cell::{Declared, Part, PartSink};
use crate::{Error, Source};

pub(super) fn column_names(
    source: &Source,
    encoding: Option<&'static Encoding>,
) -> Result<Vec<String>, Error> {
    let dictionary = Dictionary::read(&mut source.reader()?, encoding);
    Ok(dictionary.map_err(|cause| damaged(source, cause))?.names())
}

pub(super) fn scan(
    source: &Source,
    encoding: Option<&'static Encoding>,
    used: &[usize],
    sink: &mut PartSink,
) -> Result<(), Error> {
    let (mut file, damaged) = (source.reader()?, |cause| damaged(source, cause));
    let dictionary = Dictionary::read(&mut file, encoding).map_err(damaged)?;
    for &index in used {
        let labels = Declared::ValueLabels(dictionary.value_labels(index));
        sink(Part::Declared(index, labels));
    }
    let mut records = Records::new(used, |index| dictionary.holds(index), sink)
        .titled(|index| dictionary.title(index).into());
    let mut cases = Cases::new(file, dictionary.storage).map_err(damaged)?;
    while let Some(case) = cases.next().map_err(damaged)? {
        let Ok(is_wanted) = records.add(|index| Ok::<_, Infallible>(dictionary.value(index, case)));
        if !is_wanted {
            return Ok(());
        }
    }
    records.finish();
    Ok(())
}

fn damaged(source: &Source, cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::FileTooLarge => source.unreadable(cause),
        io::ErrorKind::UnexpectedEof => {
            Error::damaged(source.name(), "SPSS file", "it ends too soon")
        }
        _ => Error::damaged(source.name(), "SPSS file", cause),
    }
}
