//! Real studies with splines, censoring and missing outcomes against answers from R, and simulated
//! trials that are easy to misread.

use serde_json::Value;

use crate::folder::{Folder, near};

const STUDIES: &str = "../shared/data/studies";
const FAULTS: &str = "../shared/faults/trials";
const ACTG: &str =
    "--id-column pidnum --action-column arms --time days --status cens --censored 0 --until 1000";

fn reference(folder: &Folder, name: &str) -> Vec<Vec<String>> {
    let table = folder.read(&format!("{STUDIES}/{name}.csv"));
    table
        .lines()
        .skip(1)
        .map(|line| line.split(',').map(str::to_owned).collect())
        .collect()
}

fn matches_q(study: &str, flags: &str, answers: &str) {
    let folder = Folder::new();
    folder.run(&format!(
        "fit {STUDIES}/{study}.csv {flags} --bootstrap 0 --out model"
    ));
    let rows = reference(&folder, answers);
    for delta in ["0", "0.3", "1"] {
        let advice = folder.json(&format!(
            "advise model {STUDIES}/{study}.csv --delta {delta}"
        ));
        let patients = advice["patients"].as_array().unwrap().iter();
        let q: std::collections::BTreeMap<_, _> = patients
            .map(|answer| (answer["id"].as_str().unwrap(), &answer["q"]))
            .collect();
        let rows = Vec::from_iter(rows.iter().filter(|row| row[0] == delta));
        assert!(rows.len() > 1000);
        for row in rows {
            near(&q[row[1].as_str()][&row[3]], row[4].parse().unwrap(), 1e-7);
        }
    }
}

fn named<'a>(list: &'a Value, key: &str, name: &str) -> &'a Value {
    list.as_array()
        .unwrap()
        .iter()
        .find(|item| item[key] == name)
        .unwrap()
}

fn each_regime(fit: &Value, count: usize, value: f64, tolerance: f64) {
    let regimes = fit["values"]["sequences"].as_array().unwrap();
    assert_eq!(regimes.len(), count);
    regimes
        .iter()
        .for_each(|regime| near(&regime["outcomes"][0]["value"], value, tolerance));
}

#[test]
#[ignore = "needs ../shared"]
fn byars_trial_has_the_reference_q_with_a_spline_a_logarithm_and_a_crossing() {
    let flags = "--id-column patno --action-column rx --rewards -cancer_death,-cv_death --features ns(age,3),log(ap),hx*sz --missing drop --linear cancer_death,cv_death";
    matches_q("byar", flags, "byar_terms_q");
}

#[test]
#[ignore = "needs ../shared"]
fn actg_175_has_the_reference_q_with_one_outcome_censored() {
    matches_q(
        "actg175",
        &format!(
            "{ACTG} --rewards time_free,-offtrt --features age,cd40,karnof,symptom --linear time_free,offtrt --weight-on="
        ),
        "actg175_q",
    );
}

#[test]
#[ignore = "needs ../shared"]
fn actg_175_without_features_has_the_kaplan_meier_estimates_and_errors() {
    let folder = Folder::new();
    let line = format!("fit {STUDIES}/actg175.csv {ACTG} --rewards time_free,event_free --values");
    for (k, outcome) in ["time_free", "event_free"].into_iter().enumerate() {
        let fit = folder.json(&format!("{line} --delta {k}"));
        for row in reference(&folder, "actg175_km") {
            let [mean, error] = [3, 4].map(|column| row[column + 2 * k].parse::<f64>().unwrap());
            near(
                &named(&fit["stages"][0]["coefficients"], "action", &row[0])["value"],
                mean,
                1e-7,
            );
            let curve = named(&fit["follow_up"]["arms"], "action", &row[0]);
            near(&curve[outcome], mean, 1e-7);
            near(&curve[format!("{outcome}_error")], error, 1e-7);
            let regime = &named(&fit["values"]["sequences"], "name", &row[0])["outcomes"][k];
            near(&regime["value"], mean, 0.1 * error);
            near(&regime["standard_error"], error, 0.03 * error);
            let effects = fit["stages"][0]["effects"].as_array().unwrap();
            if let Some(effect) = effects.iter().find(|effect| effect["action"] == *row[0]) {
                let versus = named(
                    &fit["follow_up"]["arms"],
                    "action",
                    effect["versus"].as_str().unwrap(),
                );
                let both = error.hypot(versus[format!("{outcome}_error")].as_f64().unwrap());
                near(&effect["standard_error"], both, 0.01 * both);
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn no_prediction_is_impossible_for_actg_175_or_for_byars_trial() {
    let folder = Folder::new();
    let predictions = |study: &str, flags: &str| {
        folder.run(&format!(
            "fit {STUDIES}/{study}.csv {flags} --bootstrap 0 --out model"
        ));
        let advice = folder.json(&format!("advise model {STUDIES}/{study}.csv --delta 0"));
        let by_arm = advice["patients"].as_array().unwrap().iter();
        let by_arm = by_arm.flat_map(|answer| answer["predictions"].as_object().unwrap().values());
        let all = Vec::from_iter(by_arm.map(|own| [0, 1].map(|k| own[k].as_f64().unwrap())));
        assert!(all.len() > 1900 && all.as_flattened().iter().all(|&value| value >= 0.0));
        all
    };
    let flags = format!("{ACTG} --rewards time_free,-offtrt --features age,cd40,karnof,symptom");
    assert!(
        predictions("actg175", &flags)
            .iter()
            .all(|&[days, off]| days <= 1000.0 && off <= 1.0)
    );
    let spec = "id = 'patno'\nrewards = ['-cancer', '-vascular']\ntime = 'dtime'\nstatus = 'status'\ncensored = 'alive'\nuntil = 48
        event = { cancer = 'dead - prostatic ca', vascular = ['dead - heart or vascular', 'dead - cerebrovascular', 'dead - pulmonary embolus'] }
        [[stage]]\naction = 'rx'\nfeatures = ['age', 'hx', 'sz']";
    folder.write("spec.toml", spec);
    for flags in ["", "--logistic cancer,vascular"] {
        let all = predictions("byar", &format!("--spec spec.toml --missing drop {flags}"));
        assert!(
            all.iter()
                .all(|[cancer, vascular]| cancer + vascular <= 1.0)
        );
    }
}

fn calgb(features: &str, flags: &str) -> (Folder, Value) {
    let spec = format!(
        "id = 'id'\nrewards = ['time_free', 'event_free']\ntime = 'months'\nstatus = 'died'\ncensored = 0\nuntil = 36
        [[stage]]\naction = 'first_arm'\nfeatures = [{features}]
        [[stage]]\naction = 'second_arm'\nwhen = {{ remission = 1 }}\nfeatures = [{features}]"
    );
    let folder = Folder::new();
    let fit = folder.write("spec.toml", spec).json(&format!(
        "fit {STUDIES}/calgb8923.csv --spec spec.toml --values --bootstrap 0 {flags}"
    ));
    (folder, fit)
}

#[test]
#[ignore = "needs ../shared"]
fn calgb_8923_has_the_reference_regimes() {
    let (folder, fit) = calgb("", "");
    let rows = reference(&folder, "calgb8923_regimes");
    let rows = Vec::from_iter(rows.iter().filter(|row| row[0] == "reweighted"));
    assert_eq!(rows.len(), 4);
    for row in rows {
        let regime = named(&fit["values"]["sequences"], "name", &row[1..3].join(", "));
        near(
            &regime["outcomes"][0]["value"],
            row[3].parse().unwrap(),
            0.4,
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn calgb_8923_has_a_fitted_value_that_hardly_depends_on_the_seed() {
    let fitted = |seed| {
        calgb("'age', 'sex'", &format!("--seed {seed}")).1["values"]["policies"][0]["outcomes"][0]
            .clone()
    };
    let first = fitted(0);
    let [value, error] = ["value", "standard_error"].map(|key| first[key].as_f64().unwrap());
    (1..4).for_each(|seed| near(&fitted(seed)["value"], value, error / 4.0));
}

#[test]
#[ignore = "needs ../shared"]
fn opt_has_the_birthweights_of_all_women() {
    let folder = Folder::new();
    let fit = folder.json(&format!("fit {STUDIES}/opt.csv --id-column PID --action-column Group --rewards Birthweight,pocket_depth_reduction --missing weight --delta 0"));
    for (arm, row) in reference(&folder, "opt_means")[..2].iter().enumerate() {
        near(
            &fit["stages"][0]["coefficients"][arm]["value"],
            row[3].parse().unwrap(),
            1e-7,
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_trials_that_are_easy_to_misread_are_refused_and_then_answered() {
    let folder = Folder::new();
    let after = |trial: &str, way_out: &str| {
        let line = format!("fit {FAULTS}/{trial}");
        folder.refuses(&line, &[way_out.split(' ').next().unwrap()]);
        folder.json(&format!("{line} {way_out}"))
    };
    each_regime(
        &after(
            "unseen_arm.csv --rewards y,-c --state el --values",
            "--open 2=el",
        ),
        4,
        100.0,
        1e-9,
    );
    each_regime(
        &after(
            "nested_arms.csv --rewards y,z --features age --features 2=age,score --values",
            "--open 2=resp",
        ),
        8,
        12.5,
        0.6,
    );
    for trial in ["final_repeated", "final_only"] {
        let fit = after(
            &format!("{trial}.csv --rewards -pain,fn --features x --values"),
            "--final pain --final fn",
        );
        near(&fit["values"]["observed"][0]["value"], -5.184, 5e-4);
    }
    for (trial, way_out) in [
        ("minus_99", "--na -99 --missing drop"),
        ("age_999", "--na 999 --missing drop"),
        ("dot_a_arm", "--missing drop"),
        ("null_arm", "--missing drop"),
    ] {
        let fit = after(
            &format!("{trial}.csv --rewards y,z --features age"),
            way_out,
        );
        assert_eq!(fit["empty_cells"][0]["patients"], 6);
    }
    folder.refuses(
        &format!("fit {FAULTS}/reward_as_feature.csv --rewards -pain,fn --features pain"),
        &["`pain`"],
    );
}

#[test]
#[ignore = "needs ../shared"]
fn the_other_such_trials_are_answered_at_once() {
    let folder = Folder::new();
    let fit = |trial: &str| folder.json(&format!("fit {FAULTS}/{trial}"));
    let finished = fit(&format!(
        "finished.csv --spec {FAULTS}/finished.toml --delta 0"
    ));
    for (arm, q) in [0.5, 0.8].into_iter().enumerate() {
        near(
            &finished["stages"][0]["coefficients"][arm]["value"],
            q,
            1e-9,
        );
    }
    let rare = fit("rare_arm.csv --rewards y,z --features age --values");
    assert!(named(&rare["values"]["sequences"], "name", "C")["withheld"].is_string());
    each_regime(
        &fit(&format!(
            "nested_arms_wide.csv --spec {FAULTS}/nested_arms.toml --values"
        )),
        8,
        12.5,
        0.6,
    );
    assert_eq!(
        fit("stage_in_months.csv --rewards -risk,-b --features x")["stages"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}
