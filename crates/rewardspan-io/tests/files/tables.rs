use std::io::Write;
use std::ops::ControlFlow;

use flate2::Compression;
use flate2::write::GzEncoder;
use mdp_core::Progress;
use rewardspan_io::*;

use crate::{assert_refused, fixture};

type Rows = Vec<(Option<String>, Option<f64>)>;

fn read_source(source: &Source, options: &TableOptions, names: [&str; 2]) -> Result<Rows, Error> {
    let table = Table::open(source, options, &names)?;
    let [label, number] = table.columns(names)?;
    let mut data = table.read(
        &[(label, Kind::Labels), (number, Kind::Numbers)],
        &Progress::default(),
    )?;
    let (labels, numbers) = (data.take_labels(label), data.take_numbers(number));
    let row = |row| {
        (
            labels.get(row).map(str::to_owned),
            Some(numbers[row]).filter(|x: &f64| !x.is_nan()),
        )
    };
    Ok((0..data.rows()).map(row).collect())
}

fn read_with(bytes: impl Into<Vec<u8>>, options: &TableOptions) -> Result<Rows, Error> {
    read_source(
        &Source::from_bytes("t.csv", bytes),
        options,
        ["first_arm", "dose"],
    )
}

fn read(bytes: impl Into<Vec<u8>>) -> Result<Rows, Error> {
    read_with(bytes, &TableOptions::default())
}

fn rows(expected: &[(&str, f64)]) -> Rows {
    expected
        .iter()
        .map(|&(name, number)| (Some(name.to_owned()), Some(number)))
        .collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

const CLEAN: &str = "first_arm,dose\né,0.5\n3,-2\n";

#[test]
fn ordinary_ways_to_save_a_table_give_the_same_rows() {
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{CLEAN}")
            .encode_utf16()
            .flat_map(order)
            .collect()
    };
    let mut files: Vec<Vec<u8>> = vec![
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        gzip(CLEAN.as_bytes()),
        [
            gzip(b"first_arm,"),
            gzip(&CLEAN.as_bytes()[10..]),
            vec![0; 20_000],
        ]
        .concat(),
    ];
    files.extend(
        [
            CLEAN,
            "\u{feff}first_arm,dose\r\né,0.5\r\n3,-2",
            "first_arm,dose\ré,0.5\r3,-2\r",
            "first_arm\tdose\né\t5e-1\n3.0\t\u{2212}2\n",
            "sep=;\nfirst_arm;dose\né;0,5\n3,0;-2\n",
            "first_arm,dose\né,\"0,5\"\n3e+00,-2\n",
            " First Arm , DOSE \n e\u{301} , 0.5 \n\n   \n,\n3 ,\u{a0}-2\n,\n",
            "\"first.arm\", \"dose\"\n\"é\", \"0.5\"\n\"3\", \"-2\"\n",
            "dose,notes,firstArm,\n0.5,\"a, b\nc\",é,\n-2,5\" tall,3,\n",
            "\"\",\"first_arm\",\"dose\"\n\"1\",\"é\",0.5\n\"2\",3,-2\n",
            "\"first_arm\" \"dose\"\n\"1\" \"é\" 0.5\n\"2\" 3 -2\n",
            "Doses; by arm, week, and site\ndose\n\n# exported today\nfirst_arm,dose\né,0.5\n3,-2\n",
            "# first_arm,dose\né,0.5\n3.000000000000000000e+00,-2\n",
        ]
        .map(Vec::from),
    );
    for file in files {
        let shown = String::from_utf8_lossy(&file).into_owned();
        let found = read(file).unwrap_or_else(|error| panic!("{shown:?}: {error}"));
        assert_eq!(found, rows(&[("é", 0.5), ("3", -2.0)]), "{shown:?}");
    }
}

#[test]
fn each_package_s_missing_value_is_missing() {
    let found = read("first_arm,dose\nNA,1\n.,1\n,1\nNaN,1\na,NA\na,.\na,\na,NaN\na\n").unwrap();
    assert!(found[..4].iter().all(|row| *row == (None, Some(1.0))));
    assert_eq!(found[4..], vec![(Some("a".to_owned()), None); 5]);
}

#[test]
fn truth_values_are_numbers_and_have_one_spelling() {
    let found = read("first_arm,dose\nTrue,TRUE\nTRUE,false\n").unwrap();
    assert_eq!(found, rows(&[("TRUE", 1.0), ("TRUE", 0.0)]));
}

#[test]
fn codes_that_only_look_like_numbers_keep_their_spelling() {
    let names = ["007", "7", "1e5", "None", "9007199254740993", "1.5"];
    let file: String = names.iter().map(|name| format!("{name},1\n")).collect();
    assert_eq!(
        read(format!("first_arm,dose\n{file}")).unwrap(),
        rows(&names.map(|name| (name, 1.0)))
    );
}

#[test]
fn another_encoding_needs_its_flag() {
    let file = b"first_arm,dose\na,1\n\xe9,2\n";
    assert_refused(read(file), &["line 3", "--encoding"]);
    assert_refused(read(b"i\0d\0,\0x\0\n\0"), &["--encoding"]);
    let with = |label: &str| {
        read_with(
            file,
            &TableOptions {
                encoding: Some(label.into()),
                ..Default::default()
            },
        )
    };
    assert_eq!(with("latin-1").unwrap(), rows(&[("a", 1.0), ("é", 2.0)]));
    assert_refused(with("utf-8"), &["line 3", "--encoding"]);
    assert_refused(with("klingon"), &["not a known encoding"]);
}

#[test]
fn a_mark_that_may_set_thousands_apart_is_refused_until_it_is_explained() {
    let quoted = "first_arm,dose\na,\"1,234\"\n";
    assert_refused(read(quoted), &["line 2", "--decimal comma"]);
    assert_refused(read("first_arm;dose\na;1.234\n"), &["--decimal point"]);
    assert_refused(
        read("first_arm;dose\na;1.234\nb;0,5\n"),
        &["line 3", "line 2", "one decimal mark"],
    );
    let options = TableOptions {
        decimal: Some(DecimalMark::Comma),
        ..Default::default()
    };
    assert_eq!(read_with(quoted, &options).unwrap(), rows(&[("a", 1.234)]));
    assert_eq!(
        read("first_arm;dose\na;1,234\n").unwrap(),
        rows(&[("a", 1.234)])
    );
}

#[test]
fn thousands_separators_are_read_where_they_cannot_be_decimal_marks() {
    for cell in ["-1,234,567.5", "-1.234.567,5", "-1\u{a0}234\u{a0}567,5"] {
        assert_eq!(
            read(format!("first_arm\tdose\na\t{cell}\n")).unwrap(),
            rows(&[("a", -1234567.5)])
        );
    }
    assert_refused(read("first_arm\tdose\na\t12,34.5\n"), &["not a number"]);
}

#[test]
fn what_is_ambiguous_is_refused_with_its_line() {
    for (file, causes) in [
        (
            "first_arm,dose\na,1\nA,2\n",
            &["line 3", "`A`", "letter case", "line 2"][..],
        ),
        (
            "first_arm,dose\n0.5,1\n0.50,2\n",
            &["line 3", "trailing zeros"],
        ),
        (
            "first_arm,dose\r\n\r\n\"a\r\nb\",1\r\nc,<5\r\n",
            &["line 5", "`<5`", "not a number"],
        ),
        ("first_arm,dose\ra,1\rb,Inf\r", &["line 3", "finite"]),
        (
            "first_arm,dose\nrest,1\nrest.,2\n",
            &["line 3", "full stop"],
        ),
        (
            "first_arm,notes,x,dose\na,\"open,1,1\nb,\"again,2,2\n",
            &["line 2", "quote"],
        ),
        ("first_arm,dose\na,0,5\n", &["line 2", "3 cells"]),
        ("first_arm,dose,notes\na,1\n", &["line 2", "2 cells"]),
        (
            "first_arm,dose,notes\na,1,\"open\nb,2,x\n",
            &["line 2", "quote"],
        ),
        (
            "first_arm,dose,x,notes\na,1,1,\"open\nb,2,2,x\nc,3,3,\"again\n",
            &["line 2", "quote"],
        ),
        ("first_arm,DOSE,Dose\na,1,2\n", &["columns 2", "Rename"]),
        (
            "first_arm,doze\na,1\n",
            &["no column `dose`", "Did you mean `doze`?"],
        ),
        ("first_arm,dose\n", &["no rows"]),
        ("\n\n", &["empty"]),
    ] {
        assert_refused(read(file), causes);
    }
}

#[test]
fn the_first_faults_of_all_columns_are_shown_together() {
    let file = format!("first_arm,dose\na,x\n#REF!,1\n{}", "b,z\n".repeat(6));
    assert_refused(
        read(file),
        &["8 faults", "line 2:", "line 3:", "line 6:", "and 3 more"],
    );
}

#[test]
fn a_feature_is_numbers_or_words_but_not_both() {
    let feature = |cells: &str| {
        let table = Table::open(
            &Source::from_bytes("t", format!("x\n{cells}")),
            &TableOptions::default(),
            &["x"],
        )?;
        let x = table.column("x")?;
        Ok(table
            .read(&[(x, Kind::NumbersOrLabels)], &Progress::default())?
            .take(x))
    };
    assert_eq!(
        feature("1\nTRUE\n").unwrap(),
        Values::Numbers(vec![1.0, 1.0])
    );
    let words = Labels {
        names: ["a"].into_iter().collect(),
        codes: vec![Labels::MISSING, 0, Labels::MISSING],
        ..Default::default()
    };
    assert_eq!(feature("NA\na\nNA\n").unwrap(), Values::Labels(words));
    assert_refused(feature("1\n<5\n2\n"), &["line 3", "`<5`", "--factor x"]);
}

#[test]
fn lines_stay_right_across_batches() {
    let file = format!(
        "first_arm,dose\r\n{}z,oops\r\n",
        "\"a\nb\",1\r\n\r\n".repeat(100_000)
    );
    assert_refused(read(file), &["line 300002:"]);
}

#[test]
fn a_cut_archive_or_an_endless_row_is_refused() {
    let packed = gzip(format!("first_arm,dose\n{}", "a,1\n".repeat(200_000)).as_bytes());
    assert_refused(read(&packed[..packed.len() - 20]), &["t.csv"]);
    assert_refused(read(vec![b'x'; 4_000_001]), &["limit of 4,000,000 bytes"]);
    assert_refused(
        read(gzip(&[b'\n'; 1_000_000]).repeat(5000)),
        &["limit of 70,000,000 lines"],
    );
    assert_refused(
        read(fixture("formats/ward.npz").bytes(1 << 20).unwrap()),
        &["zip archive", "Unpack"],
    );
    for name in ["formats/ward.xlsx", "formats/ward.parquet"] {
        assert_refused(
            read(&fixture(name).bytes(1 << 20).unwrap()[..900]),
            &["damaged"],
        );
    }
}

#[test]
fn a_workbook_with_two_fitting_sheets_needs_the_flag() {
    let sheet = |sheet: Option<&str>| {
        let options = TableOptions {
            sheet: sheet.map(Into::into),
            ..Default::default()
        };
        read_source(
            &fixture("formats/ward.xlsx"),
            &options,
            ["state", "probability"],
        )
    };
    assert_refused(sheet(None), &["`Start`", "--sheet"]);
    assert_refused(sheet(Some("Strat")), &["Did you mean `Start`?"]);
    assert_refused(sheet(Some("other start")), &["row 2", "2020-05-01"]);
    assert_eq!(sheet(Some("3")).unwrap(), rows(&[("0", 0.25), ("1", 0.75)]));
}

fn sheet(name: &str) -> Result<Rows, Error> {
    let options = TableOptions {
        sheet: Some(name.into()),
        ..Default::default()
    };
    read_source(
        &fixture("formats/shown.xlsx"),
        &options,
        ["first_arm", "dose"],
    )
}

#[test]
fn merged_cells_are_read_as_the_sheet_shows_them() {
    let mut shown = rows(&[("a", 1.0), ("a", 2.0), ("a", 3.0), ("b", 3.0)]);
    shown.push((Some("c".to_owned()), None));
    assert_eq!(sheet("merged").unwrap(), shown);
}

#[test]
fn formulas_that_were_never_calculated_are_refused() {
    for name in ["zeros", "none"] {
        assert_refused(sheet(name), &["row 2", "`dose`", "not been calculated"]);
    }
    assert_eq!(sheet("values").unwrap(), rows(&[("a", 0.0), ("b", 2.0)]));
}

#[test]
fn a_format_that_is_not_read_is_named() {
    assert_refused(read(gzip(b"X\n\0\0\0\x03\0\x04")), &[".rds", "write.csv"]);
    assert_refused(
        read(b"MATLAB 5.0 MAT-file, Platform: GLNXA64"),
        &[".mat", "writetable"],
    );
    assert_refused(read(b"\xd0\xcf\x11\xe0\xa1\xb1"), &[".xls "]);
    assert_refused(read(b"\x28\xb5\x2f\xfd\x04"), &["zstd"]);
    let parquet = fixture("formats/ward.parquet").bytes(1 << 20).unwrap();
    assert_refused(read(gzip(&parquet)), &["gzip", "Unpack"]);
    let followed = [gzip(CLEAN.as_bytes()), b"and then some other text".to_vec()].concat();
    assert_refused(read(followed), &["followed by other data"]);
}

#[test]
fn a_frame_keeps_every_bit_of_its_numbers() {
    let numbers = [0.1 + 0.2, 5e-324, -1.234, 1e300];
    let frame = vec![
        ("Dose".to_owned(), FrameColumn::Numbers(numbers.to_vec())),
        ("first arm".to_owned(), FrameColumn::Numbers(vec![3.0; 4])),
    ];
    let found = read_source(
        &Source::from_frame("frame", frame),
        &TableOptions::default(),
        ["first_arm", "dose"],
    );
    assert_eq!(found.unwrap(), rows(&numbers.map(|number| ("3", number))));
}

#[test]
fn a_frame_s_row_with_every_value_missing_is_still_a_row() {
    let column = |name: &str| (name.to_owned(), FrameColumn::Numbers(vec![f64::NAN, 2.0]));
    let source = Source::from_frame("frame", vec![column("first_arm"), column("dose")]);
    let found = read_source(&source, &TableOptions::default(), ["first_arm", "dose"]);
    assert_eq!(
        found.unwrap(),
        [(None, None), (Some("2".to_owned()), Some(2.0))]
    );
}

#[test]
fn reading_stops_on_request() {
    let source = Source::from_bytes("t", format!("x\n{}", "1\n".repeat(2_000_000)));
    let table = Table::open(&source, &TableOptions::default(), &["x"]).unwrap();
    let read = table.read(
        &[(table.column("x").unwrap(), Kind::Numbers)],
        &Progress::new(|_| ControlFlow::Break(())),
    );
    assert!(matches!(read, Err(Error::Stopped(_))));
}
