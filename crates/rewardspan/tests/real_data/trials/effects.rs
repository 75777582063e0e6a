//! Effects, logistic outcomes and observational data against figures from R: a numerical check, and
//! no clinical finding.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::folder::Folder;

const DATA: &str = "../shared/data/studies";
const BYAR: &str =
    "--id-column patno --action-column rx --rewards -cancer_death,-cv_death --missing drop";
const NHEFS: &str = "--id-column seqn --action-column qsmk --rewards -death,-wt82_71 --linear death \
    --factor education,exercise,active --propensity sex,race,education,exercise,active,age,age:age,\
    smokeintensity,smokeintensity:smokeintensity,smokeyrs,smokeyrs:smokeyrs,wt71,wt71:wt71";
const DELTAS: [&str; 3] = ["0", "0.3", "1"];

/// The cells after the first, in a reference's rows for one δ.
fn reference(folder: &Folder, name: &str, delta: &str) -> Vec<Vec<String>> {
    let text = folder.read(&format!("{DATA}/{name}.csv"));
    let rows = text
        .lines()
        .filter_map(|line| line.strip_prefix(delta)?.strip_prefix(','));
    let rows = Vec::from_iter(rows.map(|row| row.split(',').map(str::to_owned).collect()));
    assert!(rows.len() > 2);
    rows
}

#[track_caller]
fn assert_matches(found: &Value, expected: &str) {
    let difference = found.as_f64().unwrap() - expected.parse::<f64>().unwrap();
    assert!(difference.abs() < 1e-7, "{found} is not {expected}");
}

fn effect<'a>(stage: &'a Value, action: &str, term: &str) -> &'a Value {
    let term = term.replace("intercept", "(intercept)");
    let mut effects = stage["effects"].as_array().unwrap().iter();
    effects
        .find(|effect| effect["action"] == action && effect["term"] == term)
        .unwrap()
}

/// Checks each stage's blip, which is the effect of arm 1.
fn assert_blips(folder: &Folder, fit: &str, name: &str) {
    for delta in DELTAS {
        let fit = folder.json(&format!("{fit} --bootstrap 0 --delta {delta}"));
        for row in reference(folder, name, delta) {
            let stage = &fit["stages"][row[0].parse::<usize>().unwrap() - 1];
            assert_matches(&effect(stage, "1", &row[1])["estimate"], &row[2]);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn byar_has_the_reference_effects_errors_and_test() {
    let folder = Folder::new();
    for delta in DELTAS {
        let flags =
            "--features age,hx,sz --linear cancer_death,cv_death --reference placebo --bootstrap 0";
        let stage = &folder.json(&format!(
            "fit {DATA}/byar.csv {BYAR} {flags} --delta {delta}"
        ))["stages"][0];
        for row in reference(&folder, "byar_coefficients", delta) {
            let (effect, test) = (effect(stage, &row[0], &row[1]), &stage["heterogeneity"]);
            let found = [
                &effect["estimate"],
                &effect["standard_error"],
                &test["statistic"],
                &test["df"],
                &test["p"],
            ];
            found
                .into_iter()
                .zip(&row[2..])
                .for_each(|(found, expected)| assert_matches(found, expected));
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn byar_would_break_its_bounds_by_least_squares_and_so_has_the_reference_logistic_q() {
    let folder = Folder::new();
    let fit = format!("fit {DATA}/byar.csv {BYAR} --features age,hx,sz,sg,bm,hg --bootstrap 0");
    folder.run(&format!("{fit} --out model"));
    for delta in DELTAS {
        let advice = folder.json(&format!("advise model {DATA}/byar.csv --delta {delta}"));
        let answers = advice["patients"].as_array().unwrap().iter();
        let q = BTreeMap::from_iter(
            answers.map(|answer| (answer["id"].as_str().unwrap(), &answer["q"])),
        );
        for row in reference(&folder, "byar_logistic_q", delta) {
            assert_matches(&q[&*row[0]][&row[2]], &row[3]);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn nhefs_has_the_reference_blip() {
    let fit = format!("fit {DATA}/nhefs.csv {NHEFS} --features sex,smokeintensity --shared age");
    assert_blips(&Folder::new(), &fit, "nhefs_contrasts");
}

#[test]
#[ignore = "needs ../shared"]
fn quitting_adds_the_published_weight_in_nhefs() {
    let fit = Folder::new().json(&format!(
        "fit {DATA}/nhefs.csv {NHEFS} --bootstrap 0 --delta 1 --values"
    ));
    let value = |arm: usize| {
        fit["values"]["sequences"][arm]["outcomes"][1]["value"]
            .as_f64()
            .unwrap()
    };
    for loss in [
        value(1) - value(0),
        fit["stages"][0]["effects"][0]["estimate"].as_f64().unwrap(),
    ] {
        assert!((loss + 3.44).abs() < 0.3, "{loss}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_simulated_cohort_has_the_reference_blips_at_both_stages() {
    let spec = r#"rewards = ["r0", "r1"]
        [[stage]]
        action = "a1"
        features = ["x1"]
        rewards = ["0", "0"]
        [[stage]]
        action = "a2"
        main = ["x1*a1"]
        contrast = ["x2"]
        rewards = ["r0", "r1"]"#;
    let folder = Folder::new();
    let fit = format!("fit {DATA}/observational.csv --spec spec.toml");
    folder
        .write("spec.toml", spec)
        .refuses(&fit, &["--propensity"]);
    assert_blips(
        &folder,
        &format!("{fit} --propensity 1=x1 --propensity 2=x2"),
        "observational_contrasts",
    );
}
