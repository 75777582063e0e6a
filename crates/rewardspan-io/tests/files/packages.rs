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

#[test]
fn an_old_stata_files_unknown_fields_are_skipped_unless_one_claims_a_vast_length() {
    // The header, 197 bytes for each of six variables, and their sort order come first.
    const FIELDS: usize = 109 + 6 * 197 + 7 * 2;
    let with = |fields: &[u8]| {
        let mut bytes = fixture("formats/visits_12.dta").bytes(1 << 20).unwrap();
        bytes.splice(FIELDS..FIELDS, fields.iter().copied());
        let source = Source::from_bytes("t.dta", bytes);
        read(&source, &TableOptions::default(), "arm", Kind::Labels)
    };
    assert_eq!(shown(with(b"\x02\x01\0\0\0?")), shown(with(b"")));
    assert_refused(
        with(b"\x02\x01\0\0\0?\x02\xff\xff\xff\xff"),
        &["vast length"],
    );
}

/// A fixture in which each run of bytes has been replaced by another as long.
fn edited(file: &str, changes: &[(&[u8], &[u8])]) -> Vec<u8> {
    let mut bytes = fixture(&format!("formats/{file}")).bytes(1 << 20).unwrap();
    for (old, new) in changes {
        let start = bytes
            .windows(old.len())
            .position(|run| run == *old)
            .unwrap();
        bytes[start..start + old.len()].copy_from_slice(new);
    }
    bytes
}

fn names(bytes: &[u8], column: &str, encoding: Option<&str>) -> Result<Values, Error> {
    let options = TableOptions {
        encoding: encoding.map(str::to_owned),
        ..Default::default()
    };
    read(
        &Source::from_bytes("t", bytes),
        &options,
        column,
        Kind::Labels,
    )
}

const UNICODE: [&str; 4] = [
    "visits.dta",
    "visits_plain.sav",
    "visits.sas7bdat",
    "visits.xpt",
];

#[test]
fn a_byte_that_is_no_letter_matters_only_where_it_is_used() {
    for file in UNICODE {
        let bytes = edited(file, &[("Zürich".as_bytes(), b"Z\xfcriche")]);
        assert!(names(&bytes, "arm", None).is_ok(), "{file}");
        assert_refused(
            names(&bytes, "site", None),
            &["row 1", "`--encoding windows-1252`"],
        );
        assert_eq!(
            shown(names(&bytes, "site", Some("windows-1252"))),
            "'Züriche' - 'Cork'"
        );
    }
    for file in ["visits.dta", "visits.sav"] {
        let bytes = edited(file, &[(b"placebo", b"plac\xe9bo")]);
        assert!(names(&bytes, "site", None).is_ok(), "{file}");
        assert_refused(
            names(&bytes, "arm", None),
            &["row 2", "`--encoding windows-1252`"],
        );
        assert_eq!(
            shown(names(&bytes, "arm", Some("latin1"))),
            "'drug' 'placébo' -"
        );
    }
}

#[test]
fn a_letter_that_was_cut_in_two_is_written_out() {
    for file in UNICODE {
        let bytes = edited(file, &[("Zürich".as_bytes(), b"Neucha\xc3")]);
        assert_eq!(
            shown(names(&bytes, "site", None)),
            "'Neucha<c3>' - 'Cork'",
            "{file}"
        );
    }
}

#[test]
fn a_sas_file_in_a_code_page_of_asia_keeps_its_letters() {
    let changes: [(&[u8], &[u8]); 2] = [
        ("Zürich".as_bytes(), b"\x93\x8c\x8b\x9e   "),
        (b"site", b"\x8e\x7b\x90\xdd"),
    ];
    let mut bytes = edited("visits.sas7bdat", &changes);
    assert_eq!(
        shown(names(&bytes, "施設", Some("cp932"))),
        "'東京' - 'Cork'"
    );
    // The header's number for that code page.
    bytes[70] = 138;
    assert_eq!(shown(names(&bytes, "施設", None)), "'東京' - 'Cork'");
}

#[test]
fn no_start_of_a_file_is_read_as_other_than_the_whole() {
    let packages = all().map(|file| (file, "arm"));
    for (file, name) in packages.chain([("types.parquet", "arm"), ("ward.xlsx", "next_state")]) {
        let bytes = fixture(&format!("formats/{file}")).bytes(1 << 20).unwrap();
        let whole = shown(names(&bytes, name, None));
        // A transport file cut anywhere else is no whole number of cards.
        let step = if file.ends_with("xpt") {
            80
        } else {
            bytes.len() / 400 + 1
        };
        // An old Stata file that ends with its last row is one whose labels were never defined.
        let is_whole = |&length: &usize| (file, length) == ("visits_12.dta", 1448);
        let lengths = (0..bytes.len()).step_by(step).chain(1449..1452);
        for length in lengths.filter(|length| !is_whole(length)) {
            let Ok(values) = names(&bytes[..length], name, None) else {
                continue;
            };
            assert_eq!(shown(Ok(values)), whole, "{length} bytes of {file}");
        }
    }
}

#[test]
fn a_text_file_that_ends_within_its_last_row_is_refused() {
    assert_refused(names(b"x,y\n1,a\n2", "y", None), &["line 3", "cut short"]);
    assert_eq!(shown(names(b"x,y\n1,a\n2\n", "y", None)), "'a' -");
    assert_eq!(shown(names(b"x,y\n1\n2,a\n3", "y", None)), "- 'a' -");
}
