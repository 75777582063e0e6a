//! `fit` and `advise` on long tables.

mod benefit_risk;
mod checks;
mod deaths;
mod designs;
mod effects;
mod filled_features;
mod follow_up;
mod limits;
mod outcomes;
mod several_times;
mod wording;

use serde_json::{Value, json};

use crate::folder::{Folder, csv};

/// A folder whose `trial.csv` has each of some rows so many times.
fn trial(header: &str, rows: &[(&str, usize)]) -> Folder {
    let rows = rows.iter().flat_map(|&(row, count)| [row].repeat(count));
    let folder = Folder::new();
    folder.write("trial.csv", csv(header, rows));
    folder
}

/// At stage 2, C gives (4, 0) and D gives (0, 4), so its value is 4·max(1 − δ, δ). At stage 1, A
/// gives (0, 0) and goes on, and B gives (3, 3) and ends. So B is best for δ from ¼ to ¾.
pub const TRIAL: &str = "\
id,stage,action,site,relief,sleep
1,1,A,north,0,0
1,2,C,north,4,0
2,1,A,north,0,0
2,2,D,north,0,4
3,1,B,north,3,3
";
pub const FIT: &str = "fit trial.csv --rewards relief,sleep --state site --early-end finished";

/// Each range's lower end and its arms.
pub fn ranges(answer: &Value) -> Value {
    let ranges = answer["ranges"].as_array().unwrap().iter();
    ranges
        .map(|range| {
            json!([
                (range["from"].as_f64().unwrap() * 1e9).round() / 1e9,
                range["actions"]
            ])
        })
        .collect()
}

fn advice_for(trial: &str, fit: &str) -> Value {
    let folder = Folder::new();
    folder
        .write("trial.csv", trial)
        .run(&format!("{fit} --out model"));
    folder.json("advise model trial.csv --delta 0.5")
}

#[test]
fn a_two_stage_trial_gets_its_closed_form_advice() {
    let fit = Folder::new().write("trial.csv", TRIAL).json(FIT);
    assert_eq!(
        json!([
            fit["patients"],
            fit["stages"][0]["knots"],
            fit["stages"][1]["patients"]
        ]),
        json!([3, 1, 2])
    );
    let advice = advice_for(TRIAL, FIT);
    let first = &advice["patients"][0];
    assert_eq!(
        ranges(first),
        json!([[0.0, ["A"]], [0.25, ["B"]], [0.75, ["A"]]])
    );
    assert_eq!(
        json!([first["id"], first["stage"], first["dominated"]]),
        json!(["1", 1, []])
    );
    assert!((first["q"]["A"].as_f64().unwrap() - 2.0).abs() < 1e-12);
    assert_eq!(
        advice["skipped"],
        json!([{"id": "3", "stage": 2, "reason": "there is no row for this stage"}])
    );
}

#[test]
fn the_readable_forms_give_exchange_rates_and_their_caveats() {
    let folder = Folder::new();
    folder.write("trial.csv", TRIAL);
    let fit = folder.prose(&format!(
        "{FIT} --units points,hours --bootstrap 0 --out model --full"
    ));
    assert!(
        fit.contains("0.0% of arm A and 100.0% of arm B end early") && fit.contains("has its zero"),
        "{fit}"
    );
    let advice = folder.prose("advise model trial.csv");
    assert!(
        advice.contains(
            "The best estimate is B if one hour of sleep is worth between 0.333 and 3 points of relief"
        ),
        "{advice}"
    );
    assert!(advice.contains("point estimates"));
}

#[test]
fn other_ways_to_write_the_table_give_the_same_advice() {
    let expected = advice_for(TRIAL, FIT);
    let from_zero = TRIAL.replace(",1,", ",0.0,").replace(",2,", ",1,");
    let renamed = TRIAL.replace("id,stage,action", "Who,Visit,Arm");
    let blank_row = format!("{TRIAL}3,2,NA,,NA,NA\n");
    assert_eq!(advice_for(&from_zero, FIT), expected);
    assert_eq!(
        advice_for(
            &renamed,
            &format!("{FIT} --id-column who --stage-column visit --action-column arm")
        ),
        expected
    );
    assert_eq!(
        advice_for(&blank_row, FIT)["patients"],
        expected["patients"]
    );
}

#[test]
fn an_earlier_action_is_a_factor_and_a_later_one_is_refused() {
    let folder = Folder::new();
    folder.run("generate trial --patients 90 --stages 2 --out trial.csv");
    let fit = "fit trial.csv --rewards relief,functioning";
    let fitted = folder.json(&format!(
        "{fit} --features x1 --features 2=action1,x1:severity --shared x2 --out model"
    ));
    let kinds: Vec<_> = fitted["stages"][1]["features"]
        .as_array()
        .unwrap()
        .iter()
        .map(|feature| &feature["kind"])
        .collect();
    assert_eq!(kinds, ["number", "factor", "number", "factor"]);
    assert_eq!(folder.json("advise model trial.csv")["skipped"], json!([]));
    folder.refuses(
        &format!("{fit} --features action1"),
        &["`action1`", "stage 1"],
    );
    folder.refuses(&format!("{fit} --features Action"), &["its own action"]);
}

#[test]
fn an_ambiguous_table_is_refused_with_its_cause_and_line() {
    for (from, to, causes) in [
        (
            "2,2,D",
            "2,1,D",
            &["line 5", "already has a row for stage 1", "line 4"][..],
        ),
        ("3,1,B", "3,2,B", &["line 6", "gap in stages"]),
        ("3,1,B", "3,1.5,B", &["line 6", "where `stage` is 1.5"]),
        ("3,1,B", ",1,B", &["line 6", "`id` is empty"]),
        ("2,1,A", "2,1,a", &["line 4", "letter case"]),
        ("north,3,3", "north,<5,3", &["line 6", "`<5`"]),
        ("north,3,3", "north,1e200,3", &["line 6", "rescale"]),
        (
            "north,3,3",
            "north,,3",
            &["`relief` at stage 1: 1", "--missing"],
        ),
        (
            "sleep",
            "slep",
            &["no column `sleep`", "Did you mean `slep`?"],
        ),
    ] {
        Folder::new()
            .write("trial.csv", TRIAL.replace(from, to))
            .refuses(FIT, causes);
    }
}

#[test]
fn options_that_do_not_fit_the_table_are_refused() {
    let folder = Folder::new();
    folder.write("trial.csv", TRIAL);
    let fit = "fit trial.csv --rewards relief,sleep";
    folder.refuses(fit, &["1 of 3 patients end early", "--early-end"]);
    folder.refuses("fit trial.csv", &["--rewards R0,R1"]);
    folder.refuses(
        &format!("{fit} --features 1=site"),
        &["stage 2 has no features"],
    );
    folder.refuses(&format!("{fit} --features 3=site"), &["stage 3", "1 to 2"]);
    folder.refuses(
        &format!("{FIT} --features site"),
        &["--state", "--features"],
    );
    folder.refuses(&format!("{FIT} --bootstrap 3"), &["from 10 to 10000"]);
    folder.refuses(&format!("{FIT} --delta 1.5"), &["from 0 to 1"]);
    folder.refuses(&format!("{FIT} --out trial.csv"), &["trial.csv"]);
    assert_eq!(folder.read("trial.csv"), TRIAL);
}

#[test]
fn a_column_of_numbers_with_a_word_is_a_factor_only_on_request() {
    let folder = Folder::new();
    folder.write("trial.csv", TRIAL.replacen("north", "7", 2));
    let fit = "fit trial.csv --rewards relief,sleep --early-end finished --features site";
    folder.refuses(fit, &["line 4", "--factor site"]);
    let feature = &folder.json(&format!("{fit} --factor site"))["stages"][0]["features"][0];
    assert_eq!(feature["levels"], json!(["7", "north"]));
}

#[test]
fn new_patients_need_only_their_features() {
    let folder = Folder::new();
    folder
        .write("trial.csv", TRIAL)
        .run(&format!("{FIT} --out model"));
    folder.write("new.csv", "id,site\nann,north\nbo,south\ncy,\n");
    folder.refuses("advise model new.csv", &["no column `stage`"]);
    folder.refuses("advise model new.csv --stage 3", &["no stage 3"]);
    let advice = folder.json("advise model new.csv --stage 2 --delta 0");
    assert_eq!(
        ranges(&advice["patients"][0]),
        json!([[0.0, ["C"]], [0.5, ["D"]]])
    );
    assert_eq!(
        json!([
            advice["patients"][1]["not_estimable"],
            advice["patients"][1]["q"]
        ]),
        json!([["C", "D"], {"C": null, "D": null}])
    );
    assert_eq!(
        advice["skipped"],
        json!([{"id": "cy", "stage": 2, "reason": "`site` is missing"}])
    );
    folder
        .write("new.csv", "id,stage,sit\nann,1,north\n")
        .refuses("advise model new.csv", &["Did you mean `sit`?"]);
}

#[test]
fn the_tables_hold_the_ranges_and_the_coefficients_at_each_knot() {
    let folder = Folder::new();
    folder
        .write("trial.csv", TRIAL.replace("north", "=1+1"))
        .run(&format!("{FIT} --out model --tables tables"));
    let coefficients = folder.read("tables/coefficients.csv");
    let last_stage: Vec<&str> = coefficients
        .lines()
        .filter(|line| line.starts_with('2'))
        .collect();
    let expected = [
        "0,C,(intercept),4",
        "0,D,(intercept),0",
        "1,C,(intercept),0",
        "1,D,(intercept),4",
    ];
    assert_eq!(last_stage, expected.map(|row| format!("2,'=1+1,{row}")));
    assert!(folder.read("tables/shares.csv").contains("\n1,0.5,B,1,"));
    let advice = folder.run("advise model trial.csv --stage 2 --delta 0 --out -");
    assert!(
        advice.contains("\n1,2,C,best,0,0.5,0,1,4,,\n1,2,D,best,0.5,1,1,inf,0,,\n"),
        "{advice}"
    );
}

#[test]
fn rows_without_ids_are_numbered_and_a_total_is_no_patient() {
    let folder = Folder::new();
    folder
        .write("trial.csv", TRIAL)
        .run(&format!("{FIT} --out model"));
    let advise = "advise model new.csv --stage 2";
    let advice = folder.write("new.csv", "site\nNA\nnorth\n").json(advise);
    assert_eq!(advice["skipped"][0]["id"], "1");
    assert_eq!(advice["patients"][0]["id"], "2");
    folder
        .write("new.csv", "id,site\nann,north\nTotal,\n")
        .refuses(advise, &["line 3", "`Total`", "summary"]);
}
