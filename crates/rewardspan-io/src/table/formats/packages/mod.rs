//! The files of statistics packages: Stata, SPSS and SAS.

mod records;
mod sas;
mod spss;
mod stata;
mod text;

use encoding_rs::Encoding;

use crate::container::Package;
use crate::table::cell::PartSink;
use crate::{Error, Source};

/// `encoding` is the user's, which overrides the file's own.
pub(in crate::table) fn column_names(
    package: Package,
    source: &Source,
    encoding: Option<&'static Encoding>,
) -> Result<Vec<String>, Error> {
    match package {
        Package::Stata => stata::column_names(source, encoding),
        Package::Spss => spss::column_names(source, encoding),
        Package::SasData => sas::data::column_names(source, encoding),
        Package::SasTransport => sas::transport::column_names(source, encoding),
    }
}

pub(in crate::table) fn scan(
    package: Package,
    source: &Source,
    encoding: Option<&'static Encoding>,
    used: &[usize],
    sink: &mut PartSink,
) -> Result<(), Error> {
    let mut used = used.to_vec();
    used.sort_unstable();
    used.dedup();
    match package {
        Package::Stata => stata::scan(source, encoding, &used, sink),
        Package::Spss => spss::scan(source, encoding, &used, sink),
        Package::SasData => sas::data::scan(source, encoding, &used, sink),
        Package::SasTransport => sas::transport::scan(source, encoding, &used, sink),
    }
}
