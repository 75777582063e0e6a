//! A labelled file gives the results of a plain table that says the same.

use serde_json::Value;

use crate::Folder;
use crate::folder::{csv, near};

const FILE: &str = "../fixtures/formats/labelled.sav";

/// The same patients with bare codes, but with yes as 1, no as 0, and no mood where it was not asked.
fn plain() -> Folder {
    let folder = Folder::new();
    let codes = folder.read("../fixtures/formats/labelled.csv");
    let (header, rows) = codes.split_once('\n').unwrap();
    let recode = |cell| match cell {
        ("smoker" | "recovered", "2") => "0",
        ("mood", "-4") => "",
        (_, cell) => cell,
    };
    let row =
        |row| Vec::from_iter(header.split(',').zip(str::split(row, ',')).map(recode)).join(",");
    folder.write("plain.csv", csv(header, rows.lines().map(row)));
    folder
}

/// The estimates of every stage's effects.
fn effects(folder: &Folder, line: &str) -> Vec<Value> {
    let fit = folder.json(&format!("fit {line} --delta 0 --bootstrap 0"));
    let stages = fit["stages"].as_array().unwrap().iter();
    let effects = stages.flat_map(|stage| stage["effects"].as_array().unwrap());
    effects.map(|effect| effect["estimate"].clone()).collect()
}

#[track_caller]
fn agree(found: &[Value], expected: &[Value]) {
    assert!(found.len() == expected.len() && !found.is_empty());
    for (found, expected) in found.iter().zip(expected) {
        near(found, expected.as_f64().unwrap(), 1e-9);
    }
}

#[test]
fn yes_is_1_and_no_is_0_in_a_reward_and_in_a_feature() {
    let folder = plain();
    for flags in ["", "--features smoker", "--features log(nyha)"] {
        let fit = |table| {
            effects(
                &folder,
                &format!("{table} --rewards recovered,sleep --linear recovered {flags}"),
            )
        };
        agree(&fit(FILE), &fit("plain.csv"));
    }
}

#[test]
fn what_was_not_asked_is_never_averaged() {
    let (folder, flags) = (plain(), "--rewards mood,sleep --missing drop");
    folder.refuses(
        &format!("fit {FILE} {flags}"),
        &["row 5", "`Not asked`", "`--na -4`"],
    );
    agree(
        &effects(&folder, &format!("{FILE} {flags} --na -4")),
        &effects(&folder, &format!("plain.csv {flags}")),
    );
}

#[test]
fn a_condition_names_a_value_by_its_code_or_its_label() {
    let folder = plain();
    let fit = |table: &str, no: &str, arm: &str| {
        let spec = format!(
            "id = 'id'\nrewards = ['recovered', 'sleep']
            [[stage]]\naction = 'action'\nrewards = ['recovered', '0']
            [[stage]]\naction = 'second'\nwhen = {{ recovered = {no} }}
            rewards = ['0', 'sleep']\notherwise = ['0', 'sleep']
            open = [{{ when = {{ action = {arm} }}, arms = [1, 2] }}]"
        );
        folder.write("spec.toml", spec);
        format!("{table} --spec spec.toml")
    };
    let expected = effects(&folder, &fit("plain.csv", "0", "2"));
    agree(&effects(&folder, &fit(FILE, "2", "2")), &expected);
    agree(&effects(&folder, &fit(FILE, "'No'", "'Drug'")), &expected);
    folder.refuses(&format!("fit {}", fit(FILE, "0", "2")), &["`code 0`"]);
}

/// Each patient's Q for the first arm, which is null if they get no advice.
fn advice(folder: &Folder, line: &str) -> Vec<Value> {
    let advice = folder.json(&format!("advise {line} --delta 1"));
    let q = |patient: &Value| {
        patient["q"]
            .get("Placebo")
            .unwrap_or(&patient["q"]["1"])
            .clone()
    };
    advice["patients"]
        .as_array()
        .unwrap()
        .iter()
        .map(q)
        .collect()
}

#[test]
fn a_number_in_a_new_patient_s_row_is_the_file_s_code() {
    let folder = plain();
    let flags = "--rewards months,sleep --features smoker,ecog,log(nyha) --bootstrap 0";
    folder.run(&format!("fit {FILE} {flags} --out labelled"));
    folder.run(&format!("fit plain.csv {flags} --factor ecog --out plain"));
    let rows = |rows: [&str; 2]| csv("smoker,ecog,nyha", rows);
    folder.write("new.csv", rows(["1,1,2", "0,3,4"]));
    let expected = advice(&folder, "plain new.csv");
    for new in [["1,1,2", "2,3,4"], ["Yes,1,II", "No,3,IV"]] {
        folder.write("new.csv", rows(new));
        agree(&advice(&folder, "labelled new.csv"), &expected);
    }
    // The labels of `ecog` are 0, 1 and 2, and its codes 1, 2 and 3.
    folder.write("new.csv", rows(["1,0,2", "0,1,2"]));
    assert!(
        advice(&folder, "labelled new.csv")
            .iter()
            .all(Value::is_null)
    );
    agree(
        &advice(&folder, &format!("labelled {FILE}")),
        &advice(&folder, "plain plain.csv"),
    );
}

#[test]
fn a_model_of_bare_codes_reads_a_labelled_file_by_its_codes() {
    let (folder, codes) = (Folder::new(), "../fixtures/formats/labelled.csv");
    folder.run(&format!(
        "fit {codes} --rewards months,sleep --features smoker,ecog --factor ecog --bootstrap 0 --out model"
    ));
    agree(
        &advice(&folder, &format!("model {FILE}")),
        &advice(&folder, &format!("model {codes}")),
    );
}

#[test]
fn a_flag_and_a_rule_s_column_name_a_value_by_its_code_or_its_label() {
    let folder = plain();
    let line = |table: &str, [drug, alive]: [&str; 2]| {
        format!(
            "{table} --rewards time_free,sleep --time months --status died --until 12 --censored {alive}
            --reference {drug} --values --rule ours=rule"
        )
    };
    let rule = |line: &str| {
        let fit = folder.json(&format!("fit {line} --bootstrap 0"));
        [fit["values"]["rules"][0]["outcomes"][0]["value"].clone()]
    };
    let plain = line("plain.csv", ["2", "0"]);
    for words in [["2", "0"], ["Drug", "Alive"]] {
        agree(
            &effects(&folder, &line(FILE, words)),
            &effects(&folder, &plain),
        );
        agree(&rule(&line(FILE, words)), &rule(&plain));
    }
}
