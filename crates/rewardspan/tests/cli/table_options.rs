//! The options that every table takes.

mod labelled;
mod shapes;

use serde_json::Value;

use crate::Folder;

const FIT: &str = "fit t.csv --rewards y,z --features age --missing drop";

/// A trial whose patient 999 has `code` in `column`.
fn trial(column: usize, code: &str) -> String {
    let row = |i: usize| {
        let mut cells =
            [990 + i, 1, i % 2, 40 + i * 7 % 23, i * 5 % 11, i % 3].map(|x| x.to_string());
        if i == 9 {
            cells[column] = code.to_owned();
        }
        cells.join(",") + "\n"
    };
    "id,stage,action,age,y,z\n".to_owned() + &String::from_iter((0..30).map(row))
}

fn fitted(table: String, flags: &str) -> Value {
    let result = Folder::new()
        .write("t.csv", table)
        .json(&format!("{FIT} {flags}"));
    result["stages"].clone()
}

#[test]
fn a_code_of_nines_is_refused_until_it_is_explained_and_is_then_an_empty_cell() {
    for (column, code) in [(2, "-99"), (3, "999"), (4, "-99")] {
        let ways_out = [format!("`--na {code}`"), format!("`--not-na {code}`")];
        let folder = Folder::new();
        (folder.write("t.csv", trial(column, code)))
            .refuses(FIT, &["line 11", &ways_out[0], &ways_out[1]]);
        let empty = fitted(trial(column, ""), "");
        assert_eq!(fitted(trial(column, code), &format!("--na {code}")), empty);
        assert_eq!(fitted(trial(column, ".a"), ""), empty);
    }
    assert_ne!(
        fitted(trial(3, "999"), "--not-na 999"),
        fitted(trial(3, ""), "")
    );
}

#[test]
fn an_option_that_cannot_apply_to_the_format_is_refused() {
    let folder = Folder::new();
    folder.write("t.csv", trial(3, "50"));
    folder.refuses(&format!("{FIT} --sheet 2"), &["leave out `--sheet`"]);
    folder.run(&format!("{FIT} --encoding latin1 --decimal point --na -7"));
    folder.refuses(
        "audit ../fixtures/formats/ward.parquet --encoding latin1",
        &["leave out `--encoding`"],
    );
    let arrays = "audit ../fixtures/formats/ward.npz --survival 3 --death 2 --decimal comma";
    folder.refuses(arrays, &["not a table, so leave out `--decimal`"]);
    folder.write("start.csv", "state;probability\n0;1,000\n");
    folder.run(&format!("{arrays} --initial start.csv"));
}

#[test]
fn a_code_that_is_real_in_another_column_is_named_with_its_own() {
    let table = |code: &str| {
        let row = |i: i32| {
            let ph = format!("7.{}", 20 + i * 7 % 23);
            let ph = if i % 8 == 3 { code } else { &ph };
            format!("{i},{},{ph},{},{}", i % 2, i * 5 % 11 - 5, i % 3)
        };
        crate::folder::csv("id,action,age,y,z", (0..40).map(row))
    };
    (Folder::new().write("t.csv", table("-1"))).refuses(FIT, &["7.2 to 7.42", "`--na age=-1`"]);
    let empty = fitted(table(""), "");
    assert_eq!(fitted(table("-1"), "--na age=-1"), empty);
    assert_eq!(fitted(table("-1"), "--na -1 --not-na y=-1"), empty);
    assert_ne!(fitted(table("-1"), "--na -1"), empty);
}

#[test]
fn a_new_patient_s_code_is_judged_against_the_trial() {
    let folder = Folder::new();
    folder
        .write("t.csv", trial(3, "50"))
        .run(&format!("{FIT} --out model"));
    folder
        .write("new.csv", "id,age\n1,-1\n")
        .refuses("advise model new.csv", &["`--na -1`"]);
    folder
        .write("new.csv", "id,age\n1,30\n")
        .run("advise model new.csv");
}
