//! Tables of features and doses, and the policies that are stored from them.

use serde_json::Value;

use crate::Folder;
use crate::folder::{csv, near};

const MEASURED: &str =
    "icu.csv --features pressure,lactate,creatinine,urine --doses fluids,vasopressor";

fn generated(stays: usize) -> Folder {
    let folder = Folder::new();
    folder.run(&format!("generate icu --stays {stays} --out icu.csv"));
    folder
}

#[test]
fn the_audit_of_a_table_is_the_same_on_any_number_of_threads() {
    let folder = generated(500);
    let [one, three] = ["1", "3"].map(|threads| {
        let mut command = folder.command(&format!(
            "audit {MEASURED} --gamma 0.9 --resamples 4 --json"
        ));
        command
            .env("RAYON_NUM_THREADS", threads)
            .assert()
            .success()
            .get_output()
            .stdout
            .clone()
    });
    assert_eq!(one, three);
    let found: Value = serde_json::from_slice(&one).unwrap();
    assert_eq!(found["discretisation"]["clusters"], 5);
    assert!(found["designs"]["mixed"]["held_out"]["p_survival"].is_number());
}

#[test]
fn sweep_and_estimate_make_the_same_states_as_audit() {
    let folder = generated(300);
    let flags = format!("{MEASURED} --clusters 4 --cut-points fluids=500 --seed 3");
    let estimated = folder.json(&format!("estimate {flags}"));
    assert_eq!(
        estimated["discretisation"]["doses"][0]["cut_points"][0],
        500.0
    );
    for command in ["audit --resamples 0", "sweep"] {
        let found = folder.json(&format!("{command} {flags}"));
        assert_eq!(found["discretisation"], estimated["discretisation"]);
        assert_eq!(
            found["coverage"]["pairs_offered"],
            estimated["pairs_offered"]
        );
    }
}

#[test]
fn a_stored_policy_gives_the_log_s_own_rows_the_audit_s_states_and_actions() {
    let folder = generated(500);
    folder.run(&format!(
        "audit {MEASURED} --gamma 0.9 --resamples 0 --save-policy icu.policy --out tables"
    ));
    let (advice, audited) = (
        folder.json("advise icu.policy icu.csv"),
        folder.read("tables/states.csv"),
    );
    let mut stays = std::collections::BTreeMap::<&str, Vec<&Value>>::new();
    for row in advice["rows"].as_array().unwrap() {
        let (state, action) = (
            row["state"].as_str().unwrap(),
            row["designs"]["mixed"]["action"].as_str().unwrap(),
        );
        assert!(audited.lines().any(|line| {
            [state, "mixed", action]
                .iter()
                .all(|part| line.contains(part))
        }));
        stays.entry(state).or_default().push(&row["id"]);
    }
    for (state, mut ids) in stays {
        ids.dedup();
        assert!(
            state.ends_with(&format!("({} patients)", ids.len())),
            "{state}"
        );
    }
}

#[test]
fn a_stored_policy_has_no_state_or_action_of_under_five_patients() {
    let folder = Folder::new();
    let row = |id: usize| {
        format!(
            "{id},1,{},{},{}\n",
            if id < 4 { "secret" } else { "usual" },
            if id == 4 {
                "experimental"
            } else {
                ["a", "a", "a", "b"][id % 4]
            },
            ["death", "survival"][id % 2]
        )
    };
    folder.write(
        "log.csv",
        format!(
            "id,step,state,action,outcome\n{}",
            String::from_iter((0..25).map(row))
        ),
    );
    folder.run("audit log.csv --save-policy log.policy");
    let stored = std::fs::read(folder.path("log.policy")).unwrap();
    let stored = String::from_utf8_lossy(&stored);
    assert!(!stored.contains("secret") && !stored.contains("experimental"));
    let rows = &folder.json("advise log.policy log.csv")["rows"];
    assert_eq!(rows[0]["designs"], Value::Null);
    assert_eq!(rows[4]["designs"]["death"]["action"], "logged");
    near(&rows[4]["designs"]["death"]["chances"]["a"], 0.75, 1e-12);
}

#[test]
fn policies_of_every_format_open_and_give_their_advice() {
    let folder = Folder::new();
    for name in ["features", "states", "format2"] {
        let advice = folder.run(&format!(
            "advise ../fixtures/logs/{name}.policy ../fixtures/logs/rows.csv --out -"
        ));
        let expected = folder.read(&format!("../fixtures/logs/{name}_advice.csv"));
        assert_eq!(advice.lines().count(), expected.lines().count());
        for (line, expected) in advice.lines().zip(expected.lines()) {
            assert!(
                format!("{line},").starts_with(&format!("{expected},")),
                "{line}"
            );
        }
    }
}

#[test]
fn a_damaged_policy_is_refused() {
    let folder = Folder::new();
    let mut bytes = std::fs::read(folder.path("../fixtures/logs/features.policy")).unwrap();
    folder.write("short.policy", &bytes[..100]);
    bytes[100] ^= 1;
    folder.write("flipped.policy", &bytes);
    bytes[8] = 3;
    folder.write("newer.policy", &bytes);
    for (name, cause) in [
        ("short", "truncated"),
        ("flipped", "checksum"),
        ("newer", "Update rewardspan"),
    ] {
        folder.refuses(
            &format!("advise {name}.policy ../fixtures/logs/rows.csv"),
            &[cause],
        );
    }
}

#[test]
fn measurements_as_states_or_actions_are_refused_with_a_way_out() {
    let folder = generated(300);
    folder.refuses(
        "audit icu.csv --state pressure --action age",
        &["states are fractional", "--features pressure"],
    );
    folder.refuses(
        "audit icu.csv --state true_state --action pressure",
        &["actions are fractional", "--doses pressure"],
    );
    folder.run("estimate icu.csv --features pressure --action age");
    folder.run("estimate icu.csv --state true_state --doses pressure");
}

#[test]
fn what_a_decision_cannot_know_is_no_feature() {
    let folder = generated(50);
    for (flags, cause) in [
        (
            "--features pressure,outcome --doses fluids",
            "is the outcome",
        ),
        ("--features pressure,fluids --doses fluids", "is a dose"),
        ("--features id --doses fluids", "identifier"),
        (
            "--features pressure --doses fluids --cut-points fluids=9,3",
            "ascend",
        ),
        (
            "--features pressure --doses fluids --clusters 100000",
            "Ask for 1 to",
        ),
        (
            "--features pressure --doses fluids --start 1",
            "leave out `--start`",
        ),
    ] {
        folder.refuses(&format!("audit icu.csv {flags}"), &[cause]);
    }
}

/// Stays of one step. A fever raises the chance of a drug that does nothing.
fn fevers(extra: impl Fn(usize) -> String) -> String {
    let row = |id: usize| {
        let (temperature, oxygen) = (36.0 + (id % 41) as f64 / 10.0, 21 + id % 59);
        let dose = usize::from(id * 7 % 41 + id % 41 > 40) * (1 + id % 9);
        let outcome = if id.is_multiple_of(5) {
            "death"
        } else {
            "survival"
        };
        format!(
            "{id},1,{temperature},{oxygen},{},{dose},{outcome},{}",
            60 + id % 53,
            extra(id)
        )
    };
    csv(
        "id,step,temperature,oxygen,pulse,drug,outcome,extra",
        (0..600).map(row),
    )
}

#[test]
fn a_feature_that_holds_its_row_s_dose_is_refused_with_ways_out_that_work() {
    let folder = Folder::new();
    folder.write(
        "log.csv",
        fevers(|id| (usize::from(id * 7 % 41 + id % 41 > 40) * 250).to_string()),
    );
    let flags = "audit log.csv --doses drug --cut-points drug=5 --resamples 0 --features";
    folder.refuses(
        &format!("{flags} oxygen,extra,pulse"),
        &[
            "read from `extra`",
            "--features oxygen,pulse",
            "--known-before extra",
        ],
    );
    for way_out in ["oxygen,pulse", "oxygen,extra,pulse --known-before extra"] {
        let found = folder.json(&format!("{flags} {way_out}"));
        assert!(found["held_out"]["differences"][0]["low"].as_f64().unwrap() < 0.0);
    }
}

#[test]
fn a_row_far_outside_the_log_or_without_most_features_gets_no_advice_and_says_why() {
    let folder = Folder::new();
    folder.write("log.csv", fevers(|_| String::new()));
    folder.run("audit log.csv --features temperature,oxygen,pulse --doses drug --resamples 0 --save-policy p");
    let rows = [
        "a,1,41.5,100,70",
        "b,1,98.4,30,70",
        "c,1,37,0.3,70",
        "d,1,37,,70",
        "d,2,,,",
        ",,,,350",
        "Total,,,,",
    ];
    folder.write("rows.csv", csv("id,step,temperature,oxygen,pulse", rows));
    let advice = folder.json("advise p rows.csv");
    let reasons = [
        None,
        Some("`temperature` is 98.4"),
        Some("`oxygen` is 0.3"),
        None,
        None,
        Some("lacks 2 of 3"),
        Some("lacks 3 of 3"),
    ];
    for (row, reason) in reasons.into_iter().enumerate() {
        let row = &advice["rows"][row];
        assert_eq!(row["designs"].is_null(), reason.is_some(), "{row}");
        assert!(reason.is_none_or(|reason| row["withheld"].as_str().unwrap().contains(reason)));
    }
    assert!(
        folder
            .run("advise p rows.csv --out -")
            .contains("lacks 2 of 3")
    );
}

#[test]
fn advice_repeats_the_verdict_of_the_audit() {
    let folder = Folder::new();
    folder.write("log.csv", fevers(|_| String::new()));
    let audit = folder
        .json("audit log.csv --features temperature --doses drug --resamples 0 --save-policy p");
    let gains = &audit["held_out"]["differences"].as_array().unwrap()[..3];
    assert_eq!(
        folder.json("advise p log.csv")["gains"].as_array().unwrap(),
        gains
    );
    assert!(
        folder
            .prose("advise p log.csv")
            .contains("Their audit showed no benefit.")
    );
}

#[test]
fn nothing_that_is_handed_out_holds_a_value_of_under_five_patients() {
    let folder = Folder::new();
    // One patient has 60 rows, the highest pulse, and the only viral load and methadone.
    let own = |step: usize| [171.25, 7300.5, 83.5].map(|base| base + step as f64);
    let rare = (1..=60).map(|step| {
        let [pulse, load, methadone] = own(step);
        format!("rare,{step},{pulse},{load},{methadone},death")
    });
    let others = (0..300).map(|id| {
        format!(
            "{id},1,{},,,{}",
            60 + id % 47,
            ["death", "survival"][id % 2]
        )
    });
    folder.write(
        "log.csv",
        csv("id,step,pulse,load,methadone,outcome", rare.chain(others)),
    );
    let found =
        folder.json("audit log.csv --features pulse,load --doses methadone --save-policy p");
    let stored = std::fs::read(folder.path("p")).unwrap();
    for value in (1..=60).flat_map(own) {
        assert!(
            !stored.windows(8).any(|bytes| bytes == value.to_le_bytes()),
            "{value}"
        );
    }
    let read = &found["discretisation"];
    assert_eq!(
        read["features"][0]["range"],
        serde_json::json!([60.0, 110.0])
    );
    assert!(read["features"][1]["range"].is_null() && read["doses"][0]["highest"].is_null());
    assert_eq!(read["doses"][0]["cut_points"], serde_json::json!([]));
    assert_eq!(
        found["dose_maps"]["shares"][3][1],
        serde_json::json!([1.0, 0.0])
    );
}

#[test]
fn features_with_a_column_of_states_keep_those_states_and_show_the_adjustment() {
    let folder = generated(500);
    let audit = "audit icu.csv --state true_state --doses fluids --resamples 0";
    assert!(
        folder
            .prose(audit)
            .contains("adjusts for the log's states alone")
    );
    let adjusted = format!("{audit} --features pressure,lactate");
    let [alone, found] = [audit, &adjusted].map(|line| folder.json(line));
    assert_eq!(found["coverage"], alone["coverage"]);
    assert_eq!(
        found["held_out"]["adjusted_for"],
        serde_json::json!(["pressure", "lactate"])
    );
    let (adjustment, gain) = (&found["held_out"]["adjustments"][0], |found: &Value| {
        found["held_out"]["differences"][0]["estimate"]
            .as_f64()
            .unwrap()
    });
    near(&adjustment["before"]["estimate"], gain(&alone), 1e-12);
    near(&adjustment["after"]["estimate"], gain(&found), 1e-12);
    assert!(
        folder
            .prose(&format!("{adjusted} --full"))
            .contains("Adjusting for the features")
    );
    folder.refuses(
        &format!("{adjusted} --clusters 3"),
        &["--clusters", "--state"],
    );
}
