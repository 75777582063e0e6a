//! Stored models of each format, and what they give away.

mod recovery;
mod small_groups;

use serde_json::json;

use crate::folder::{Folder, csv, near};
use crate::long_trials::{TRIAL, ranges};

#[test]
fn a_long_trials_model_of_each_format_gives_its_closed_form_advice() {
    let folder = Folder::new();
    folder.write("trial.csv", TRIAL);
    for format in [1, 2, 3] {
        let advice = folder.json(&format!(
            "advise ../fixtures/trials/format{format}_long.model trial.csv"
        ));
        let expected = json!([[0.0, ["A"]], [0.25, ["B"]], [0.75, ["A"]]]);
        assert_eq!(ranges(&advice["patients"][0]), expected);
    }
}

#[test]
fn a_model_of_format_2_or_3_with_every_kind_of_field_gives_the_advice_of_a_new_fit() {
    let folder = Folder::new();
    let row = |i: usize| {
        let (arm, site) = (["A", "B"][i * i % 7 % 2], ["north", "south"][i % 5 % 2]);
        format!(
            "{},{},{arm},{},{site},{},{}",
            i / 2,
            1 + i % 2,
            20 + i * 13 % 47,
            i * i % 11,
            u8::from(i % 9 < 3)
        )
    };
    folder.write(
        "trial.csv",
        csv("id,stage,action,age,site,relief,relapse", (0..240).map(row)),
    );
    folder.run(
        "fit trial.csv --rewards relief,-relapse --features log(age)*site --shared ns(age,2) --logistic relapse \
         --propensity age --bootstrap 10 --level 0.8 --out new.model",
    );
    let advise = |model: &str| folder.json(&format!("advise {model} trial.csv --delta 0.7"));
    let new = advise("new.model");
    for format in [2, 3] {
        let stored = advise(&format!("../fixtures/trials/format{format}.model"));
        assert!(
            stored["replicates"] == 10 && stored["level"] == 0.8 && stored["observational"] == true
        );
        for (answer, arm) in (0..240).flat_map(|answer| [(answer, "A"), (answer, "B")]) {
            near(
                &stored["patients"][answer]["q"][arm],
                new["patients"][answer]["q"][arm].as_f64().unwrap(),
                1e-7,
            );
            assert!(stored["patients"][answer]["contrasts"][0]["low"].is_f64());
        }
    }
}

#[test]
fn a_model_of_format_2_gives_the_intervals_that_its_own_version_gave() {
    let folder = Folder::new();
    folder.write("new.csv", "id\nann\n");
    let advice =
        folder.json("advise ../fixtures/trials/format2_replicates.model new.csv --delta 0.5");
    let contrast = &advice["patients"][0]["contrasts"][0];
    near(&contrast["low"], -5.312957157784733, 1e-12);
    near(&contrast["high"], 2.3870428422152665, 1e-12);
}

#[test]
fn a_bootstrapped_model_of_format_1_gives_the_q_of_a_plain_weighted_fit() {
    let folder = Folder::new();
    folder.write("new.csv", "id,age,sex\nann,45,F\n");
    let advice = folder.json("advise ../fixtures/trials/format1.model new.csv --delta 0.5");
    let answer = &advice["patients"][0];
    // From NumPy at this one δ: logistic weights by Newton's method, and `lstsq` at each stage.
    for (arm, q) in [
        ("drug", -0.081_317_115_088),
        ("therapy", -1.040_389_739_456),
    ] {
        assert!((answer["q"][arm].as_f64().unwrap() - q).abs() < 1e-9);
    }
    assert_eq!(answer["ranges"][1]["actions"], json!(["therapy"]));
    assert_eq!(advice["replicates"], 10);
    assert!(answer["contrasts"][0]["low"].is_f64());
}
