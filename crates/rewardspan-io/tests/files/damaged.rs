//! Binary tables with some bytes overwritten.

use mdp_core::Progress;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use rewardspan_io::{Error, Kind, Source, Table, TableOptions};

use crate::fixture;

const FILES: &str = "visits.dta visits_12.dta visits.sav visits.zsav visits_plain.sav \
                     visits.sas7bdat visits.xpt types.parquet ward.parquet shown.xlsx";
const COLUMNS: &str = "id arm site note age ward seen at cost dose state probability";

fn read(source: &Source) -> Result<(), Error> {
    let names = Vec::from_iter(COLUMNS.split(' '));
    let table = Table::open(source, &TableOptions::default(), &names)?;
    let columns = names.iter().filter_map(|name| table.column(name).ok());
    let wanted = Vec::from_iter(columns.map(|column| (column, Kind::Labels)));
    table.read(&wanted, &Progress::default()).map(drop)
}

/// Any byte, or a length that is 0, negative or vast.
fn damage() -> impl Strategy<Value = Vec<u8>> {
    let lengths = [0, -1, i32::MAX, 1 << 28].map(|length| length.to_le_bytes().to_vec());
    prop_oneof![
        any::<u8>().prop_map(|byte| vec![byte]),
        select(lengths.to_vec())
    ]
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_file_is_read_or_refused_by_its_name(
        file in select(Vec::from_iter(FILES.split(' '))),
        changes in prop::collection::vec((any::<Index>(), damage()), 1..4),
    ) {
        let mut bytes = fixture(&format!("formats/{file}")).bytes(1 << 20).unwrap();
        // Most of a SAS file is padding.
        let used = Vec::from_iter((0..bytes.len()).filter(|&i| !matches!(bytes[i], 0 | b' ')));
        for (place, change) in changes {
            let overwritten = bytes[*place.get(&used)..].iter_mut();
            overwritten.zip(change).for_each(|(byte, new)| *byte = new);
        }
        if let Err(error) = read(&Source::from_bytes(file, bytes)) {
            prop_assert!(error.is_bad_input() && error.to_string().contains(file), "{error}");
        }
    }
}
