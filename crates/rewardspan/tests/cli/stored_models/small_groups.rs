//! What the aid leaves out, and when `fit` says that its model should not be shared.

use serde_json::json;

use crate::folder::{Folder, csv};

const HEADER: &str = "id,action,site,age,dose,r,f";
const WARNING: &str = "Do not share a stored model";

/// 240 patients at three sites, none of whom has a dose, and then some `others`.
fn trial(folder: &Folder, others: &[String]) {
    let row = |i: usize| {
        let (arm, site) = (["A", "B"][i % 2], ["east", "north", "west"][i % 3]);
        let (age, [r, f]) = (
            30.123 + (i * 37 % 41) as f64,
            [1.0, 3.0].map(|k| (k * i as f64).sin()),
        );
        format!("{arm},{site},{age},0,{},{f}", r + (age / 9.0).sin())
    };
    let rows = (0..240).map(row).chain(others.iter().cloned());
    let rows = rows.enumerate().map(|(id, row)| format!("{id},{row}"));
    folder.write("trial.csv", csv(HEADER, rows));
}

/// Whether `fit` warns, the groups that the aid leaves out, and its page.
fn aid(folder: &Folder, flags: &str) -> (bool, serde_json::Value, String) {
    let said = folder.prose(&format!(
        "fit trial.csv --rewards r,f --randomised --out m.model {flags}"
    ));
    let aid = folder.json("aid m.model --out aid.html");
    (
        said.contains(WARNING),
        aid["suppressed"].clone(),
        folder.read("aid.html"),
    )
}

fn south(count: usize, f: impl Fn(usize) -> &'static str) -> Vec<String> {
    let row = |i: usize| {
        format!(
            "{},south,{},0,{},{}",
            ["A", "B"][i % 2],
            31 + i * i % 37,
            i % 5,
            f(i)
        )
    };
    (0..2 * count).map(row).collect()
}

#[test]
fn a_group_needs_five_patients_in_an_arm_and_one_more_for_each_slope_of_its_own() {
    let folder = Folder::new();
    for (count, features, is_small) in [
        (4, "site", true),
        (5, "site", false),
        (5, "site*age", true),
        (6, "site*age", false),
    ] {
        trial(&folder, &south(count, |_| "2"));
        let (warns, suppressed, page) = aid(&folder, &format!("--features {features}"));
        assert_eq!(
            [warns, suppressed != json!([]), !page.contains("south")],
            [is_small; 3]
        );
    }
}

#[test]
fn patients_whose_outcome_is_unknown_do_not_make_a_group_large_enough() {
    let folder = Folder::new();
    trial(&folder, &south(8, |i| if i < 6 { "2" } else { "" }));
    let (warns, suppressed, _) = aid(&folder, "--features site --missing weight");
    assert!(warns && suppressed == json!(["stage 1: site is south"]));
}

#[test]
fn the_aid_holds_neither_the_number_nor_the_outcomes_of_the_only_patient_with_a_dose() {
    let folder = Folder::new();
    let pages = [(37.25, 4.321), (810.5, 77.7)].map(|(dose, r)| {
        trial(&folder, &[format!("A,east,44,{dose},{r},-{r}")]);
        let (warns, suppressed, page) = aid(&folder, "--features age,dose");
        assert!(warns && suppressed == json!(["stage 1: dose is not 0"]));
        page
    });
    assert!(pages[0] == pages[1]);
}

#[test]
fn the_aid_does_not_name_a_value_that_one_patient_has_in_a_rules_column() {
    let folder = Folder::new();
    trial(&folder, &["A,south,44,0,1,2".to_owned()]);
    let (_, suppressed, page) = aid(&folder, "--features age --open 1=site");
    assert!(suppressed == json!(["stage 1: site is south"]) && !page.contains("south"));
}

#[test]
fn the_aid_of_a_spline_holds_no_patients_age_and_ignores_a_withheld_outcome() {
    let folder = Folder::new();
    let pages = [4.321, 77.7].map(|r| {
        trial(&folder, &[format!("A,south,44,0,{r},-{r}")]);
        aid(&folder, "--features ns(age,3),site").2
    });
    assert!(pages[0] == pages[1] && pages[0].contains("largest change in Q"));
    assert!(pages[0].contains(r#""knots":[30.0,43.0,57.0,80.0]"#) && !pages[0].contains("0.123,"));
}
