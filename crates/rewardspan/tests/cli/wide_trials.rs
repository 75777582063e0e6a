//! `fit --spec`, and the stored model.

use envs::trials::Smart;
use rewardspan_io::Source;
use rewardspan_io::trial::Spec;
use serde_json::json;

use crate::folder::Folder;
use crate::long_trials::ranges;

/// The long tests' trial, in which patient 3 now skips the second decision.
const TRIAL: &str = "\
who,first,responder,second,relief,pain
1,A,FALSE,C,4,0
2,A,FALSE,D,0,-4
3,B,TRUE,ignored,3,-3
";
const SPEC: &str = r#"id = "who"
rewards = ["relief", "comfort"]

[[stage]]
action = "first"
rewards = [0, 0]

[[stage]]
action = "second"
when = { responder = false }
rewards = ["relief", "-pain"]
otherwise = ["relief", "-pain"]
"#;
const FIT: &str = "fit trial.csv --spec spec.toml";

fn folder(trial: &str, spec: &str) -> Folder {
    let folder = Folder::new();
    folder.write("trial.csv", trial).write("spec.toml", spec);
    folder
}

#[test]
fn those_who_skip_a_decision_bring_their_other_rewards() {
    let coded = TRIAL.replace("FALSE", "0.0").replace("TRUE", "1");
    for (trial, spec) in [
        (TRIAL, SPEC),
        (&coded, SPEC),
        (TRIAL, &SPEC.replace("false", "0")),
    ] {
        let folder = folder(trial, spec);
        assert_eq!(
            folder.json(&format!("{FIT} --out model"))["stages"][1]["left_out"]["not_facing"],
            1
        );
        let advice = folder.json("advise model trial.csv");
        assert_eq!(
            ranges(&advice["patients"][0]),
            json!([[0.0, ["A"]], [0.25, ["B"]], [0.75, ["A"]]])
        );
        assert_eq!(
            advice["skipped"],
            json!([{"id": "3", "stage": 2, "reason": "the decision is faced only when responder is 0"}])
        );
    }
}

#[test]
fn a_wrong_spec_is_refused_with_its_line() {
    for (from, to, causes) in [
        (
            "otherwise",
            "otherwize",
            &["spec.toml, line 12", "Did you mean `otherwise`?"][..],
        ),
        (
            "otherwise",
            "#",
            &["line 8", "stage 2 has `when` and no `otherwise`"],
        ),
        ("[0, 0]", "[0]", &["line 6", "list of 2"]),
        (
            "[0, 0]",
            "[0, 0]\nstate = 'a'\nfeatures = ['b']",
            &["line 4", "more than one model"],
        ),
        (
            "id = ",
            "missing = 'guess'\nid = ",
            &["line 1", "`drop` or `weight`"],
        ),
        ("action = \"first\"", "", &["the key `action` is missing"]),
        ("= false", "= 2", &["names `2`", "`responder`"]),
        (
            "[0, 0]",
            "[0, 0]\nopen = [{ arms = ['A', 'Z'] }]",
            &["names `Z`"],
        ),
        (
            "[0, 0]",
            "[0, 0]\nopen = [{ arms = ['A'] }]",
            &["trial.csv, line 4", "patient 3 received `B`"],
        ),
    ] {
        folder(TRIAL, &SPEC.replace(from, to)).refuses(FIT, causes);
    }
    folder(&TRIAL.replace("\n2,", "\n1.0,"), SPEC)
        .refuses(FIT, &["line 3", "already has a row, on line 2"]);
    folder(TRIAL, SPEC).refuses(
        &format!("{FIT} --features first"),
        &["--features", "a spec describes a wide table"],
    );
}

#[test]
fn the_simulated_trials_spec_is_its_plan() {
    assert_eq!(
        Spec::read(&Source::from_bytes("spec", Smart::SPEC))
            .unwrap()
            .plan,
        Smart::plan()
    );
}

#[test]
fn a_bootstrapped_model_gives_intervals_around_its_contrasts() {
    let folder = Folder::new();
    folder.run("generate trial --wide --out trial.csv --spec spec.toml");
    let fit = folder.json(&format!(
        "{FIT} --bootstrap 40 --values --out model --tables tables"
    ));
    assert!(fit["weights"]["min"] == 1.0 && fit["weights"]["max"].as_f64().unwrap() > 1.5);
    assert_eq!(
        folder.read("tables/values.csv").matches("\nfixed,").count(),
        8
    );
    folder.write("new.csv", "id,age,sex\nann,45,F\n");
    let advice = folder.json("advise model new.csv --delta 0 --contrasts contrasts.csv");
    let contrast = &advice["patients"][0]["contrasts"][0];
    let [truth, other] = Smart::TUTORIAL.true_q(45.0, false, pwl_fqi::Delta::ZERO);
    assert_eq!(contrast["actions"], json!(["drug", "therapy"]));
    assert!(
        (contrast["low"].as_f64().unwrap()..contrast["high"].as_f64().unwrap())
            .contains(&(truth - other))
    );
    assert!(
        folder
            .read("contrasts.csv")
            .contains("\nann,1,0,drug,therapy,")
    );
    assert_eq!(
        advice["skipped"][0]["reason"],
        "there is no column `relief1`"
    );
}

#[test]
fn a_truncated_damaged_or_newer_model_each_gets_its_own_message() {
    let folder = folder(TRIAL, SPEC);
    folder.run(&format!("{FIT} --out model"));
    let model = std::fs::read(folder.path("model")).unwrap();
    let flipped = |at: usize| [&model[..at], &[model[at] ^ 2], &model[at + 1..]].concat();
    for (bytes, cause) in [
        (Vec::new(), "truncated"),
        (model[..15].to_vec(), "truncated"),
        (model[..model.len() - 1].to_vec(), "truncated"),
        (flipped(100), "damaged"),
        ([&model[..], b"\n"].concat(), "damaged"),
        (flipped(9), "newer"),
        (TRIAL.into(), "not a rewardspan model"),
    ] {
        folder
            .write("bad", bytes)
            .refuses("advise bad trial.csv", &[cause]);
    }
    folder.run(&format!("{FIT} --out model.gz"));
    assert_eq!(
        folder.json("advise model.gz trial.csv"),
        folder.json("advise model trial.csv")
    );
}

#[test]
fn the_future_is_no_feature_and_a_reward_after_an_early_end_is_a_gap() {
    let folder = Folder::new();
    let future = SPEC.replace(
        "rewards = [0, 0]",
        "features = [\"second\"]\nrewards = [0, 0]",
    );
    folder
        .write("trial.csv", TRIAL)
        .write("future.toml", future);
    folder.refuses(
        "fit trial.csv --spec future.toml",
        &["stage 1", "a later one, `second`"],
    );
    folder.write("gap.csv", format!("{TRIAL}4,,TRUE,,5,0\n"));
    folder.write("gap.toml", format!("early_end = \"finished\"\n{SPEC}"));
    folder.refuses(
        "fit gap.csv --spec gap.toml",
        &["patient 4 has nothing at stage 1"],
    );
}

#[test]
fn patients_are_numbered_by_row_unless_another_column_may_hold_their_ids() {
    let folder = folder(TRIAL, SPEC);
    folder.run(&format!("{FIT} --out model"));
    let advise = "advise model new.csv --stage 2";
    let advice = folder.write("new.csv", "responder\n1\n0\n").json(advise);
    assert_eq!(advice["skipped"][0]["id"], "1");
    assert_eq!(advice["patients"][0]["id"], "2");
    folder
        .write("new.csv", "responder,patient\n1,2\n0,1\n")
        .refuses(advise, &["no column `who`", "`patient`"]);
}

#[test]
fn a_row_of_totals_is_neither_fitted_nor_advised() {
    let folder = folder(TRIAL, SPEC);
    folder.run(&format!("{FIT} --out model"));
    folder.write("trial.csv", format!("{TRIAL}TOTAL:,,1,,7,-7\n"));
    for line in [FIT, "advise model trial.csv"] {
        folder.refuses(line, &["line 5", "`TOTAL:`", "summary"]);
    }
}
