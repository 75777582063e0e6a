//! Patients who lack a feature, on trials whose means can be counted.

use serde_json::{Value, json};

use super::trial;
use crate::folder::{Folder, csv, near};

const FIT: &str = "fit trial.csv --rewards gain,cost";

/// Checks the Q of arms A and B for gain, for each new patient.
#[track_caller]
fn check_gains(folder: &Folder, patients: &str, expected: &[[f64; 2]]) -> Value {
    let advice = (folder.write("new.csv", patients)).json("advise model new.csv --delta 0");
    for (patient, expected) in expected.iter().enumerate() {
        for (arm, &gain) in ["A", "B"].into_iter().zip(expected) {
            near(&advice["patients"][patient]["q"][arm], gain, 1e-9);
        }
    }
    advice
}

/// Gain is a tenth of age on A and 5 on B. Those who lack an age gain 9 and 1.
fn ages(lacking: usize) -> Folder {
    let rows = [
        ("A,41,4.1,0", 10),
        ("A,57,5.7,1", 10),
        ("A,73,7.3,2", 11),
        ("A,,9,3", lacking),
        ("B,41,5,3", 10),
        ("B,63,5,2", 10),
        ("B,71,5,1", 11),
        ("B,,1,0", lacking),
    ];
    trial("action,age,gain,cost", &rows)
}

#[test]
fn many_who_lack_a_number_are_a_group_of_their_own_and_leave_its_slope_alone() {
    let folder = ages(12);
    let fit = format!("{FIT} --features age");
    let message = folder.command(&fit).output().unwrap().stderr;
    let message = String::from_utf8(message).unwrap();
    assert!(message.find("--fill-features").unwrap() < message.find("--missing").unwrap());

    let fitted = folder.json(&format!("{fit} --fill-features --values --out model"));
    assert_eq!(fitted["patients"], 86);
    assert_eq!(
        fitted["filled"],
        json!([{"column": "age", "value": 60.0, "indicator": "age=(missing)", "patients": 24}])
    );
    let advice = check_gains(&folder, "id,age\n1,50\n2,\n", &[[5.0, 5.0], [9.0, 1.0]]);
    assert_eq!(advice["patients"][0]["filled"], Value::Null);
    assert_eq!(advice["patients"][1]["filled"], json!(["age"]));
}

#[test]
fn a_few_who_lack_it_get_a_round_value_and_no_coefficient_that_would_be_their_outcome() {
    let folder = ages(1);
    let fitted = folder.json(&format!("{FIT} --features age --fill-features --out model"));
    assert_eq!(fitted["patients"], 64);
    assert_eq!(fitted["filled"][0]["indicator"], Value::Null);
    let advise = |patient: &str| {
        let advice = (folder.write("new.csv", patient)).json("advise model new.csv --delta 0");
        advice["patients"][0]["q"].clone()
    };
    let filled = advise("id,age\n1,\n");

    let by_hand = folder.read("trial.csv").replace(",,", ",60,");
    (folder.write("trial.csv", by_hand)).run(&format!("{FIT} --features age --out model"));
    assert_eq!(filled, advise("id,age\n1,60\n"));
}

#[test]
fn the_indicator_enters_each_product_and_a_spline_has_the_knots_of_the_known() {
    // Gain is a function of the known ages that needs the spline, and differs by sex for the rest.
    let patient = |k: usize| {
        let (arm, sex, age) = (["A", "B"][k % 2], ["f", "m"][k / 2 % 2], 30 + k / 4);
        match k < 120 {
            true => format!("{arm},{sex},{age},{},{}", (age * 7 + k % 4) % 11, k % 3),
            false => format!("{arm},{sex},,{},{}", 1 + k % 4, k % 3),
        }
    };
    let (folder, fit) = (Folder::new(), format!("{FIT} --features ns(age,3)*sex"));
    let header = "action,sex,age,gain,cost";
    (folder.write("trial.csv", csv(header, (0..120).map(patient))))
        .run(&format!("{fit} --out model"));
    let known = check_gains(&folder, "sex,age\nm,41.5\n", &[]);
    let known = ["A", "B"].map(|arm| known["patients"][0]["q"][arm].as_f64().unwrap());

    (folder.write("trial.csv", csv(header, (0..320).map(patient))))
        .run(&format!("{fit} --fill-features --out model"));
    let expected = [known, [1.0, 2.0], [3.0, 4.0]];
    check_gains(&folder, "sex,age\nm,41.5\nf,\nm,\n", &expected);
}

#[test]
fn those_who_lack_a_factor_or_a_yes_or_no_have_a_level_of_their_own() {
    for [first, second] in [["east", "west"], ["0", "1"], ["no", "yes"]] {
        let rows = [
            format!("A,{first},1,0"),
            format!("A,{second},2,1"),
            "A,,3,2".to_owned(),
            format!("B,{first},6,2"),
            format!("B,{second},5,1"),
            "B,,4,0".to_owned(),
        ];
        let rows = Vec::from_iter(rows.iter().map(|row| (row.as_str(), 10)));
        let folder = trial("action,kind,gain,cost", &rows);
        for model in ["--features kind", "--state kind"] {
            let fitted = folder.json(&format!("{FIT} {model} --fill-features --out model"));
            assert_eq!(fitted["stages"][0]["features"][0]["levels"][2], "(missing)");
            let patients = format!("id,kind\n1,{second}\n2,\n");
            check_gains(&folder, &patients, &[[2.0, 5.0], [3.0, 4.0]]);
        }
    }
}

#[test]
fn features_that_nearly_the_same_patients_lack_share_one_indicator() {
    // A second indicator would give the one patient who lacks only `urea` a coefficient.
    let patient = |k: usize| {
        let cell = |lacking: usize, value: usize| (k >= lacking).then(|| value.to_string());
        let [sodium, urea] = [cell(30, 130 + k % 13), cell(31, 3 + k % 7)];
        let [sodium, urea] = [sodium, urea].map(Option::unwrap_or_default);
        format!("{},{sodium},{urea},{},{}", k % 2, k % 5, k % 3)
    };
    let rows = csv("action,sodium,urea,gain,cost", (0..200).map(patient));
    let fit = format!("{FIT} --features sodium,urea --fill-features");
    let filled = &Folder::new().write("trial.csv", rows).json(&fit)["filled"];
    assert_eq!(filled[0]["indicator"], "sodium=(missing)");
    assert_eq!(filled[1]["indicator"], Value::Null);
}

#[test]
fn a_confounder_is_not_filled() {
    let (folder, fit) = (ages(12), format!("{FIT} --propensity age"));
    folder.refuses(&format!("{fit} --fill-features"), &["confounder"]);
    let message = folder.command(&fit).output().unwrap().stderr;
    assert!(!String::from_utf8(message).unwrap().contains("--fill"));
}

#[test]
fn a_baseline_feature_is_filled_at_every_stage_and_a_later_one_is_not() {
    // Gain comes at stage 2. It is 1 with D, and 3 more for those who lack an age.
    let patient = |id: usize| {
        let [first, second] = [["A", "B"][id % 2], ["C", "D"][id / 2 % 2]];
        let age = (id >= 24).then(|| (40 + id / 4).to_string());
        let (gain, age) = (
            id / 2 % 2 + 3 * usize::from(id < 24),
            age.unwrap_or_default(),
        );
        let score = if id == 30 {
            ""
        } else {
            ["1", "2", "4"][id % 3]
        };
        format!(
            "{id},1,{first},{age},{},0,0\n{id},2,{second},{age},{score},{gain},1",
            id % 5
        )
    };
    let (folder, fit) = (Folder::new(), format!("{FIT} --fill-features --out model"));
    let header = "id,stage,action,age,score,gain,cost";
    folder.write("trial.csv", csv(header, (0..96).map(patient)));
    let causes = ["`score` is not filled", "after the first decision"];
    folder.refuses(&format!("{fit} --features age,score"), &causes);

    assert_eq!(
        folder.json(&format!("{fit} --features age"))["patients"],
        96
    );
    let advice = check_gains(&folder, "id,stage,age\n1,1,\n1,2,\n", &[[4.0, 4.0]]);
    near(&advice["patients"][1]["q"]["C"], 3.0, 1e-9);
}
