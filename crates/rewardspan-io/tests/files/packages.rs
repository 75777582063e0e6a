//! The files of Stata, SPSS and SAS.

use rewardspan_io::*;

use crate::typed::{declared, read, shown};
use crate::{assert_refused, fixture};

const SPSS: [&str; 3] = ["visits.sav", "visits.zsav", "visits_plain.sav"];
const STATA: [&str; 2] = ["visits.dta", "visits_12.dta"];
const SAS: [&str; 2] = ["visits.sas7bdat", "visits.xpt"];

fn all() -> impl Iterator<Item = &'static str> {
    SPSS.into_iter().chain(STATA).chain(SAS)
}

fn column(file: &str, name: &str, kind: Kind) -> Result<Values, Error> {
    read(
        &fixture(&format!("formats/{file}")),
        &TableOptions::default(),
        name,
        kind,
    )
}

#[test]
fn every_package_gives_the_same_numbers_text_and_times() {
    for file in all() {
        let city = if file == "visits_12.dta" {
            "Zurich"
        } else {
            "Zürich"
        };
        for (name, kind, cells) in [
            ("id", Kind::Ids, "'1' '2' '3'"),
            (
                "weight_in_kilograms",
                Kind::NumbersOrLabels,
                "70.5 -0.125 -",
            ),
            ("site", Kind::NumbersOrLabels, &format!("'{city}' - 'Cork'")),
            ("arm", Kind::Numbers, "2 1 -"),
            ("seen", Kind::Times, "86400 -86400 -"),
            ("at", Kind::Times, "3600 7200 -"),
        ] {
            assert_eq!(shown(column(file, name, kind)), cells, "{name} in {file}");
        }
        assert_refused(
            column(file, "seen", Kind::NumbersOrLabels),
            &["row 1", "a date"],
        );
    }
}

#[test]
fn value_labels_make_a_factor_in_the_order_of_their_codes() {
    for file in SPSS.into_iter().chain(STATA) {
        let arm = || column(file, "arm", Kind::NumbersOrLabels);
        assert_eq!(shown(arm()), "'drug' 'placebo' -", "{file}");
        assert_eq!(declared(arm()), ["placebo", "drug"], "{file}");
    }
}

#[test]
fn what_spss_declares_missing_is_missing() {
    for file in SPSS {
        assert_eq!(shown(column(file, "age", Kind::NumbersOrLabels)), "40 - -");
        assert_eq!(
            shown(column(file, "ward", Kind::Labels)),
            "'acute' - 'burns'"
        );
    }
}

#[test]
fn a_long_string_is_one_cell() {
    for file in ["visits.dta", "visits.sav"] {
        let notes = shown(column(file, "note", Kind::Labels));
        assert_eq!(notes, format!("'{}' 'short' -", "ab".repeat(150)), "{file}");
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for file in all() {
        let bytes = fixture(&format!("formats/{file}")).bytes(1 << 20).unwrap();
        for length in [100, bytes.len() / 2, bytes.len() - 70] {
            let cut = Source::from_bytes(file, &bytes[..length]);
            assert_refused(
                read(&cut, &TableOptions::default(), "arm", Kind::Labels),
                &[file, "damaged"],
            );
        }
    }
}

#[test]
fn a_vast_length_that_a_stata_file_claims_is_not_believed() {
    let mut bytes = fixture("formats/visits.dta").bytes(1 << 20).unwrap();
    let length = bytes.windows(5).position(|tag| tag == b"<lbl>").unwrap() + 5;
    bytes[length..length + 4].fill(0xff);
    let source = Source::from_bytes("t.dta", bytes);
    assert_refused(
        read(&source, &TableOptions::default(), "arm", Kind::Labels),
        &["vast length"],
    );
}
