//! Columns whose format gives them a type.

use mdp_core::Progress;
use rewardspan_io::*;

use crate::{assert_refused, fixture};

pub fn read(
    source: &Source,
    options: &TableOptions,
    name: &str,
    kind: Kind,
) -> Result<Values, Error> {
    let table = Table::open(source, options, &[name])?;
    let column = table.column(name)?;
    let mut data = table.read(&[(column, kind)], &Progress::default())?;
    data.refuse_missing_codes(|_| None)?;
    Ok(data.take(column))
}

/// Numbers as they are and names in quotes, with `-` for a missing cell.
pub fn shown(values: Result<Values, Error>) -> String {
    let cells: Vec<Option<String>> = match values.unwrap() {
        Values::Numbers(numbers) => (numbers.iter())
            .map(|number| (!number.is_nan()).then(|| number.to_string()))
            .collect(),
        Values::Labels(labels) => (0..labels.codes.len())
            .map(|row| labels.get(row).map(|name| format!("'{name}'")))
            .collect(),
    };
    Vec::from_iter(cells.iter().map(|cell| cell.as_deref().unwrap_or("-"))).join(" ")
}

pub fn declared(values: Result<Values, Error>) -> Vec<String> {
    let Values::Labels(labels) = values.unwrap() else {
        panic!("these are numbers")
    };
    labels.declared.iter().map(str::to_owned).collect()
}

fn parquet(name: &str, kind: Kind) -> Result<Values, Error> {
    read(
        &fixture("formats/types.parquet"),
        &TableOptions::default(),
        name,
        kind,
    )
}

fn frame(column: FrameColumn, kind: Kind) -> Result<Values, Error> {
    let source = Source::from_frame("frame", vec![("x".to_owned(), column)]);
    read(&source, &TableOptions::default(), "x", kind)
}

fn text(cells: &[&str], kind: Kind) -> Result<Values, Error> {
    let rows: String = cells.iter().map(|cell| format!("\"{cell}\",1\n")).collect();
    let source = Source::from_bytes("t.csv", format!("x,y\n{rows}"));
    read(&source, &TableOptions::default(), "x", kind)
}

#[test]
fn each_parquet_type_is_read_as_what_it_means() {
    for (name, kind, cells) in [
        ("id", Kind::Ids, "'2' '4' '6'"),
        ("arm", Kind::Labels, "'drug' 'placebo' -"),
        ("site", Kind::NumbersOrLabels, "'30' '10' '30'"),
        ("site", Kind::Numbers, "30 10 30"),
        ("stay_ns", Kind::NumbersOrLabels, "1.5 - 0.25"),
        ("stay_s", Kind::Numbers, "1.5 - 0.25"),
        ("stay_s", Kind::Times, "129600 - 21600"),
        ("seen", Kind::Times, "1577851200 1577865600 -"),
        ("day", Kind::Times, "86400 -86400 -"),
        ("day", Kind::Labels, "'1970-01-02' '1969-12-31' -"),
        ("died", Kind::Labels, "'1' '0' -"),
        ("cost", Kind::Numbers, "0.1 -1234.5 0.3333333333333333"),
        (
            "record",
            Kind::Ids,
            "'9223372036854775809' '9223372036854775810' '7'",
        ),
        ("dose", Kind::Labels, "'0.1' '0.25' -"),
        ("dose", Kind::Condition, "0.1 0.25 -"),
        ("smokes", Kind::Numbers, "1 0 -"),
    ] {
        assert_eq!(shown(parquet(name, kind)), cells, "{name}");
    }
    assert_eq!(
        declared(parquet("arm", Kind::Labels)),
        ["placebo", "unused", "drug"]
    );
}

#[test]
fn a_date_is_no_feature() {
    assert_refused(
        parquet("seen", Kind::NumbersOrLabels),
        &["row 1", "a date, 2020-01-01 04:00"],
    );
    assert_refused(
        text(&["2020-01-02", "2020-01-03"], Kind::NumbersOrLabels),
        &["line 2", "a date"],
    );
}

#[test]
fn times_in_text_are_read_only_where_they_have_one_meaning() {
    let same = [
        "1970-01-02 04:00:00",
        "1970-01-02T04:00",
        "1970/01/02 04:00:00.000",
        "1970-01-02T04:00:00Z",
        "1970-01-02 04:00:00 UTC",
        "1970-01-02 06:00:00+02:00",
        "1970-01-01 23:00:00-05",
        "1 days 04:00:00",
        "1 day, 4:00:00",
        "28:00",
    ];
    assert_eq!(shown(text(&same, Kind::Times)), ["100800"; 10].join(" "));
    assert_eq!(shown(text(&["-1 days +12:00:00"], Kind::Numbers)), "-0.5");
    assert_refused(text(&["01/02/2020"], Kind::Times), &["year first"]);
    assert_refused(
        text(&["3", "2020-01-02"], Kind::Times),
        &["line 3", "plain number"],
    );
    assert_refused(text(&["1:30"], Kind::Numbers), &["not a number"]);
}

#[test]
fn single_precision_gives_back_what_was_typed_and_keeps_what_was_computed() {
    let numbers = |singles: &[f32]| frame(FrameColumn::Singles(singles.to_vec()), Kind::Numbers);
    let typed = numbers(&[0.1, -1234.56, 16_777_215.0, 2e-7]);
    assert_eq!(
        typed.unwrap(),
        Values::Numbers(vec![0.1, -1234.56, 16_777_215.0, 2e-7])
    );
    let computed = [0.1, 1.0 / 3.0];
    assert_eq!(
        numbers(&computed).unwrap(),
        Values::Numbers(computed.map(f64::from).to_vec())
    );
    assert_refused(numbers(&[1.0, f32::INFINITY]), &["row 2", "finite"]);
}

#[test]
fn a_declared_factor_may_mix_numbers_and_words_and_keeps_its_order() {
    let factor = || FrameColumn::Factor {
        levels: Box::new(FrameColumn::Text(["3+", "2", "1"].into_iter().collect())),
        codes: vec![2, u32::MAX, 0],
    };
    assert_eq!(shown(frame(factor(), Kind::NumbersOrLabels)), "'1' - '3+'");
    assert_eq!(declared(frame(factor(), Kind::Labels)), ["3+", "2", "1"]);
}

#[test]
fn value_labels_make_a_factor_unless_they_mark_only_a_few_points_of_a_scale() {
    let labelled = |numbers: &[f64]| FrameColumn::Labelled {
        numbers: numbers.to_vec(),
        labels: vec![
            (10.0, "worst".to_owned()),
            (0.0, "zero".to_owned()),
            (8.0, "N/A".to_owned()),
        ],
    };
    let codes = || labelled(&[10.0, 0.0, 5.0, 8.0]);
    assert_eq!(
        shown(frame(codes(), Kind::NumbersOrLabels)),
        "'worst' 'zero' '5' -"
    );
    assert_eq!(shown(frame(codes(), Kind::Numbers)), "10 0 5 -");
    assert_eq!(
        declared(frame(codes(), Kind::Labels)),
        ["zero", "N/A", "worst"]
    );
    let scale = labelled(&[10.0, 0.0, 5.0, 3.0]);
    assert_eq!(shown(frame(scale, Kind::NumbersOrLabels)), "10 0 5 3");
}

#[test]
fn yes_and_no_are_numbers_only_where_numbers_are_needed() {
    assert_eq!(
        shown(text(&["Yes", "no", "Y", "n"], Kind::Numbers)),
        "1 0 1 0"
    );
    assert_eq!(
        shown(text(&["yes", "no"], Kind::NumbersOrLabels)),
        "'yes' 'no'"
    );
}

#[test]
fn the_column_with_exactly_the_name_comes_first() {
    let source = Source::from_bytes("t.csv", "X,x\n1,2\n");
    let column = |name| shown(read(&source, &TableOptions::default(), name, Kind::Numbers));
    assert_eq!([column("X"), column("x")], ["1", "2"]);
}
