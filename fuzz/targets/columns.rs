//! A table in any format, to its columns.
#![no_main]

use libfuzzer_sys::fuzz_target;
use mdp_core::Progress;
use rewardspan_io::{Error, Kind, Source, Table, TableOptions};

/// The columns of the files in `fixtures/formats`.
const NAMES: &str = "id arm site note age ward seen at cost dose stay_s state probability first_arm smoker ecog mood";

fuzz_target!(|data: &[u8]| {
    if let Err(error) = read(&Source::from_bytes("input", data)) {
        assert!(error.is_bad_input() && !error.to_string().is_empty());
    }
});

fn read(source: &Source) -> Result<(), Error> {
    let names = Vec::from_iter(NAMES.split(' '));
    let options = TableOptions {
        na: vec!["-99".to_owned()],
        ..TableOptions::default()
    };
    let table = Table::open(source, &options, &names)?;
    let columns = Vec::from_iter(names.iter().filter_map(|name| table.column(name).ok()));
    let read_as = |kind| {
        let wanted = Vec::from_iter(columns.iter().map(|&column| (column, kind)));
        let data = table.read(&wanted, &Progress::default())?;
        data.refuse_missing_codes(|_| None)
    };
    let outcomes = [
        Kind::Labels,
        Kind::Numbers,
        Kind::NumbersOrLabels,
        Kind::Times,
    ]
    .map(read_as);
    outcomes.into_iter().collect()
}
