//! Value labels.

use rewardspan_io::*;

use crate::assert_refused;
use crate::typed::{declared, read, shown};

fn column(
    numbers: &[i32],
    labels: &[(i32, &str)],
    kind: Kind,
    na: &[&str],
) -> Result<Values, Error> {
    let column = FrameColumn::Labelled {
        numbers: numbers.iter().map(|&number| number.into()).collect(),
        labels: labels
            .iter()
            .map(|&(code, label)| (code.into(), label.to_owned()))
            .collect(),
    };
    let options = TableOptions {
        na: na.iter().map(|&code| code.to_owned()).collect(),
        ..Default::default()
    };
    read(
        &Source::from_frame("frame", vec![("x".to_owned(), column)]),
        &options,
        "x",
        kind,
    )
}

#[test]
fn yes_and_no_are_1_and_0_however_they_are_coded() {
    for labels in [
        [(1, "yes"), (2, "no")],
        [(0, "Y"), (1, "N")],
        [(1, "1. Yes"), (5, "5. No")],
        [(7, "Ja"), (3, "Nein")],
        [(1, "Yes, fully"), (2, "No")],
        [(1, "Recovered"), (2, "Not recovered")],
    ] {
        let (yes, no) = (labels[0].0, labels[1].0);
        let read = |kind| column(&[yes, no, no], &labels, kind, &[]);
        assert_eq!(shown(read(Kind::Numbers)), "1 0 0", "{labels:?}");
        assert_eq!(declared(read(Kind::NumbersOrLabels))[0], labels[1].1);
    }
    let column = FrameColumn::LabelledText {
        codes: ["B", "A", ""].into_iter().collect(),
        labels: vec![("A".into(), "yes".into()), ("B".into(), "no".into())],
    };
    let source = Source::from_frame("frame", vec![("x".to_owned(), column)]);
    assert_eq!(
        shown(read(&source, &TableOptions::default(), "x", Kind::Numbers)),
        "0 1 -"
    );
}

#[test]
fn a_third_answer_is_refused_unless_the_three_rise_from_no_to_yes() {
    let labels = [(1, "yes"), (2, "no"), (3, "maybe")];
    assert_refused(
        column(&[1, 2, 3], &labels, Kind::Numbers, &[]),
        &["row 3", "`--na x=3`"],
    );
    assert_eq!(
        shown(column(&[1, 2, 3], &labels, Kind::Numbers, &["x=3"])),
        "1 0 -"
    );
    let ends = [(0, "no"), (10, "yes")];
    assert_eq!(
        shown(column(&[0, 4, 10], &ends, Kind::Numbers, &[])),
        "0 4 10"
    );
}

#[test]
fn a_non_answer_is_known_by_its_label_or_by_a_code_off_the_scale() {
    for (code, label) in [
        (6, "Don’t know"),
        (0, "Not asked"),
        (-2, "ei vastausta"),
        (8, "ei tietoa"),
    ] {
        let (numbers, labels) = (
            [1, 2, 3, 4, 5, code],
            [(1, "worst"), (5, "best"), (code, label)],
        );
        let way_out = format!("`--na {code}`");
        assert_refused(
            column(&numbers, &labels, Kind::Numbers, &[]),
            &[label, &way_out],
        );
        assert_eq!(
            shown(column(&numbers, &labels, Kind::Numbers, &[label])),
            "1 2 3 4 5 -"
        );
    }
    for labels in [
        [(-3, "much worse"), (0, "no change"), (3, "much better")],
        [(0, "not at all"), (2, "a little"), (10, "worst")],
        [(0, "none"), (1, "one"), (8, "8 or more")],
    ] {
        let numbers = [labels[0].0, labels[1].0, labels[2].0, 1];
        assert!(
            column(&numbers, &labels, Kind::Numbers, &[]).is_ok(),
            "{labels:?}"
        );
    }
}

#[test]
fn ids_stages_and_steps_keep_their_codes() {
    let labels = [(1, "Baseline"), (2, "NA")];
    assert_eq!(shown(column(&[1, 2], &labels, Kind::Ids, &[])), "'1' '2'");
    assert_eq!(shown(column(&[1, 2], &labels, Kind::Times, &[])), "1 2");
    assert_eq!(
        shown(column(&[1, 2], &labels, Kind::States, &[])),
        "'Baseline' -"
    );
}

#[test]
fn a_label_that_is_a_number_is_kept_apart_from_that_code() {
    let labels = [(1, "5"), (2, "99")];
    assert_eq!(
        shown(column(&[1, 2, 5], &labels, Kind::Labels, &[])),
        "'5' '99' 'code 5'"
    );
    let labels = [(1, "0"), (2, "1")];
    assert_eq!(
        shown(column(&[1, 2], &labels, Kind::Labels, &["1"])),
        "- '1'"
    );
}
