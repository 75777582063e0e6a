//! Codes for a missing value.

use rewardspan_io::*;

use crate::assert_refused;
use crate::typed::{read, shown};

fn column(cells: &str, kind: Kind, na: &[&str], not_na: &[&str]) -> Result<Values, Error> {
    let owned = |codes: &[&str]| codes.iter().map(|&code| code.to_owned()).collect();
    let options = TableOptions {
        na: owned(na),
        not_na: owned(not_na),
        ..Default::default()
    };
    let source = Source::from_bytes("t.csv", format!("x\n{}\n", cells.replace(' ', "\n")));
    read(&source, &options, "x", kind)
}

fn plain(cells: &str, kind: Kind) -> Result<Values, Error> {
    column(cells, kind, &[], &[])
}

#[test]
fn the_codes_of_sql_stata_and_sas_are_missing() {
    assert_eq!(
        shown(plain("a NULL .a .z .B \\N .ab", Kind::Labels)),
        "'a' - - - - - '.ab'"
    );
    assert_eq!(
        shown(plain("1 NULL .a .5", Kind::NumbersOrLabels)),
        "1 - - 0.5"
    );
}

#[test]
fn a_named_code_is_missing_in_any_spelling_but_not_in_a_key() {
    let with = |cells, kind| shown(column(cells, kind, &["-99", "unknown"], &[]));
    assert_eq!(
        with("1 -99 -99.0 unknown", Kind::NumbersOrLabels),
        "1 - - -"
    );
    assert_eq!(
        with("-99 b -99.00 unknown a", Kind::Labels),
        "- 'b' - - 'a'"
    );
    assert_eq!(with("b -99 a", Kind::NumbersOrLabels), "'b' - 'a'");
    assert_eq!(with("1 -99", Kind::Ids), "'1' '-99'");
    assert_eq!(with("1 -99", Kind::Times), "1 -99");
}

#[test]
fn a_real_code_is_kept_except_among_numbers() {
    let with = |cells| shown(column(cells, Kind::NumbersOrLabels, &[], &["NA", "999"]));
    assert_eq!(with("EU NA"), "'EU' 'NA'");
    assert_eq!(with("1 NA 2 999"), "1 - 2 999");
    assert_refused(column("1", Kind::Numbers, &["9"], &["9.0"]), &["both"]);
}

#[test]
fn a_code_of_nines_is_refused_further_from_the_others_than_their_range() {
    assert_eq!(shown(plain("19 59 99", Kind::Numbers)), "19 59 99");
    assert_refused(
        plain("20 59 99", Kind::Numbers),
        &["line 4", "20 to 59", "`--na 99`", "`--not-na 99`"],
    );
    assert_refused(
        plain("-99 20 80 99 999.9", Kind::Numbers),
        &["is -99 or 999.9,", "`--na -99 --na 999.9`"],
    );
    assert_eq!(
        shown(plain("1 2 990 9.9 1999", Kind::Numbers)),
        "1 2 990 9.9 1999"
    );
    assert_eq!(shown(plain("1 2 999", Kind::Ids)), "'1' '2' '999'");
}

#[test]
fn a_single_nine_is_a_code_only_beside_many_small_whole_numbers() {
    assert_eq!(shown(plain("0 1 9", Kind::Numbers)), "0 1 9");
    assert_refused(
        plain(&format!("{}9", "0 1 ".repeat(10)), Kind::Numbers),
        &["`--na 9`"],
    );
    assert!(plain(&format!("{}9", "0 1.5 ".repeat(10)), Kind::Numbers).is_ok());
    assert!(plain("1 2 9 ".repeat(20).trim(), Kind::Numbers).is_ok());
}

#[test]
fn a_code_among_labels_or_in_a_condition_is_refused_too() {
    assert_refused(plain("1 2 -99", Kind::Labels), &["`--na -99`"]);
    assert_refused(plain("a b 999", Kind::Labels), &["`--na 999`"]);
    assert_refused(
        plain("a b null", Kind::Labels),
        &["line 4", "`--not-na null`"],
    );
    assert_eq!(
        shown(column("a null", Kind::Labels, &[], &["null"])),
        "'a' 'null'"
    );
    assert_refused(plain("1 200 99", Kind::Condition), &["`--na 99`"]);
}

/// 120 cells that take `values` in turn, but for every tenth, which is `code`.
fn with_code(values: impl IntoIterator<Item: ToString>, code: &str) -> String {
    let values = Vec::from_iter(values.into_iter().map(|value| value.to_string()));
    let cell = |i: usize| {
        if i % 10 == 4 {
            code
        } else {
            &values[(i - i / 10) % values.len()]
        }
    };
    Vec::from_iter((0..120).map(cell)).join(" ")
}

fn tenths(range: std::ops::Range<i32>) -> impl Iterator<Item = f64> {
    range.map(|tenths| f64::from(tenths) / 10.0)
}

#[test]
fn a_code_is_judged_against_its_column() {
    for (cells, code) in [
        (with_code(tenths(70..77), "-1"), "-1"),
        (with_code(tenths(3..90), "-1"), "-1"),
        (with_code(18..90, "-3"), "-3"),
        (with_code(1..7, "-1"), "-1"),
        (with_code(tenths(-30..30), "-50"), "-50"),
        (with_code(18..90, "888"), "888"),
        (with_code(0..11, "98"), "98"),
        (with_code(18..90, "500"), "500"),
    ] {
        let way_out = format!("`--na {code}`");
        assert_refused(plain(&cells, Kind::NumbersOrLabels), &["line 6", &way_out]);
        assert!(column(&cells, Kind::NumbersOrLabels, &[], &[code]).is_ok());
        let named = shown(column(&cells, Kind::NumbersOrLabels, &[code], &[]));
        assert_eq!(named.split(' ').filter(|&cell| cell == "-").count(), 12);
    }
}

#[test]
fn a_zero_a_point_of_a_scale_a_cap_and_a_lone_outlier_are_no_codes() {
    let outlier = format!("{} 250000 250000 250000", with_code(100..200, "150"));
    for (cells, kind) in [
        (with_code(5000..5100, "0"), Kind::Numbers),
        (with_code(80..120, "0"), Kind::NumbersOrLabels),
        (with_code(0..22, "-1"), Kind::Numbers),
        (with_code([1], "-1"), Kind::NumbersOrLabels),
        (with_code([1, 2], "-2"), Kind::Numbers),
        (with_code([0, 1], "-10"), Kind::Numbers),
        (with_code(tenths(-30..30), "-1"), Kind::Numbers),
        (with_code(1..60, "365"), Kind::Numbers),
        (with_code(85..101, "98"), Kind::NumbersOrLabels),
        (
            format!("{} 88", with_code(1..40, "5")),
            Kind::NumbersOrLabels,
        ),
        (outlier, Kind::NumbersOrLabels),
    ] {
        assert!(plain(&cells, kind).is_ok(), "{cells}");
    }
}

#[test]
fn a_factor_s_level_na_is_neither_dropped_nor_kept_in_silence() {
    let column = FrameColumn::Factor {
        levels: Box::new(FrameColumn::Text(["EU", "NA"].into_iter().collect())),
        codes: vec![0, 1],
    };
    let source = Source::from_frame("frame", vec![("x".to_owned(), column)]);
    let with = |na: &[&str], not_na: &[&str]| {
        let [na, not_na] =
            [na, not_na].map(|codes| codes.iter().map(|&code| code.into()).collect());
        let options = TableOptions {
            na,
            not_na,
            ..Default::default()
        };
        read(&source, &options, "x", Kind::NumbersOrLabels)
    };
    assert_refused(with(&[], &[]), &["`--not-na NA`"]);
    assert_eq!(shown(with(&["NA"], &[])), "'EU' -");
    assert_eq!(shown(with(&[], &["NA"])), "'EU' 'NA'");
}
