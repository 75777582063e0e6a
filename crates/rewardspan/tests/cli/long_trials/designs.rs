//! Trials that could be misread: nested arms, final outcomes, declared ends and tables without ids.

use serde_json::{Value, json};

use crate::folder::{Folder, csv, near};

/// Responders stay or step down, and the others add or switch. No arm does anything: a responder
/// ends with 15, and any other patient with 10.
fn smart() -> Folder {
    let rows = (0..80).map(|i: usize| {
        let (first, responds) = (["A", "B"][i % 2], i / 2 % 2);
        let second = [["add", "switch"], ["stay", "step"]][responds][i / 4 % 2];
        let (score, y, age) = (10 * responds + i / 8, 10 + 5 * responds, 30 + i / 8);
        format!("{i},1,{first},{age},,,0,0,0.5\n{i},2,{second},{age},{score},{responds},{y},1,0.5")
    });
    let folder = Folder::new();
    folder.write(
        "trial.csv",
        csv("id,stage,action,age,score,responds,y,z,p", rows),
    );
    folder
}
const SMART: &str = "fit trial.csv --rewards y,z --features age --features 2=score";

fn regimes(fit: &Value) -> &Vec<Value> {
    fit["values"]["sequences"].as_array().unwrap()
}

#[test]
fn nested_arms_are_refused_until_the_column_that_opens_them_is_named() {
    let folder = smart();
    folder.refuses(
        SMART,
        &[
            "stage 2",
            "`score`",
            "--open 2=COL",
            "--chance COL",
            "--randomised",
        ],
    );
    folder.refuses(
        &format!("{SMART} --chance p"),
        &[
            "stand for 40 patients, but it was open to 80",
            "--open 2=COL",
        ],
    );
    assert_eq!(
        folder.json(&format!("{SMART} --randomised"))["randomised"],
        true
    );
    for flags in ["", "--chance p"] {
        let fit = folder.json(&format!(
            "{SMART} --open 2=responds --values --out model {flags}"
        ));
        assert_eq!(regimes(&fit).len(), 8);
        assert_eq!(
            regimes(&fit)[0]["name"],
            "A, stay if responds is 1; add if responds is 0"
        );
        for regime in regimes(&fit) {
            assert_eq!(regime["followers"], 20);
            near(&regime["outcomes"][0]["value"], 12.5, 0.2);
        }
    }
    folder.write("new.csv", "id,score,responds\nann,3,0\n");
    let advice = folder.json("advise model new.csv --stage 2");
    assert_eq!(advice["patients"][0]["closed"], json!(["stay", "step"]));
}

#[test]
fn the_summary_states_its_assumption_and_each_columns_range() {
    let summary = smart().prose(&format!("{SMART} --open 2=responds"));
    assert!(
        summary.contains("The arms are taken to be randomised"),
        "{summary}"
    );
    assert!(
        summary.contains("y 0 to 15; z 0 to 1; age 30 to 39; score 0 to 19"),
        "{summary}"
    );
}

#[test]
fn a_code_for_missing_in_a_column_that_is_tested_is_refused() {
    let folder = Folder::new();
    let rows = (0..12).map(|i| format!("{},{},{i}", ["A", "B"][i % 2], [0, 0, 1, 1, 0, 99][i % 6]));
    let spec = "rewards = ['y', 'z']\n[[stage]]\naction = 'arm'\nwhen = { responds = 0 }\nrewards = ['y', 0]\notherwise = ['y', 0]";
    folder
        .write("trial.csv", csv("arm,responds,y", rows))
        .write("spec.toml", spec);
    let fit = "fit trial.csv --spec spec.toml";
    folder.refuses(fit, &["`responds` is 99", "--na 99", "--not-na 99"]);
    assert_eq!(
        folder.json(&format!("{fit} --na 99 --missing drop"))["patients"],
        10
    );
    assert_eq!(folder.json(&format!("{fit} --not-na 99"))["patients"], 12);
}

#[test]
fn chances_that_differ_by_patient_weight_the_regression() {
    // The frail score 0 and get A one time in five. The others score 10 and get it four times.
    let rows = (0..200).map(|i| match i % 10 {
        0 => "A,1,0.2,0,0",
        1..5 => "B,1,0.8,0,0",
        5..9 => "A,0,0.8,10,0",
        _ => "B,0,0.2,10,0",
    });
    let folder = Folder::new();
    folder.write("trial.csv", csv("action,frail,p,y,z", rows));
    folder.refuses(
        "fit trial.csv --rewards y,z --features frail",
        &["`frail`", "--chance COL"],
    );
    folder.run("fit trial.csv --rewards y,z --features frail --chance p");
    let fit = folder.json("fit trial.csv --rewards y,z --chance p --delta 0");
    for arm in 0..2 {
        near(&fit["stages"][0]["coefficients"][arm]["value"], 5.0, 1e-9);
    }
}

#[test]
fn a_regime_that_few_followed_is_withheld_and_an_unseen_arm_is_no_zero() {
    let rows = (0..42).map(|i| {
        format!(
            "{},100,{}",
            if i < 2 { "C" } else { ["A", "B"][i % 2] },
            i % 5
        )
    });
    let folder = Folder::new();
    folder.write("trial.csv", csv("action,y,z", rows));
    let line = "fit trial.csv --rewards y,z --values";
    let fit = folder.json(&format!("{line} --tables tables"));
    assert_eq!(regimes(&fit)[0]["outcomes"][0]["value"], 100.0);
    assert_eq!(
        ["value", "standard_error"]
            .map(|field| regimes(&fit)[2]["outcomes"][0].get(field).cloned()),
        [Some(Value::Null), Some(Value::Null)]
    );
    assert!(
        folder
            .read("tables/values.csv")
            .contains("\nfixed,,C,y,,,,,,\n")
    );
    assert!(
        folder
            .prose(line)
            .contains("5 patients must have followed it, and 2 did")
    );
}

#[test]
fn a_stages_own_reward_is_not_its_feature() {
    smart().refuses(
        "fit trial.csv --rewards -y,z --features log(y)",
        &["`y`", "outcome of that decision"],
    );
}

#[test]
fn a_final_outcome_is_counted_once_whether_it_is_repeated_or_stands_on_the_last_row() {
    for is_repeated in [true, false] {
        let rows = (0..20).map(|i| {
            let last = format!("{i},{}", i % 3);
            let early = if is_repeated { last.as_str() } else { "," };
            format!(
                "{i},1,{},{early}\n{i},2,{},{last}",
                ["A", "B"][i % 2],
                ["C", "D"][i / 2 % 2]
            )
        });
        let folder = Folder::new();
        folder.write("trial.csv", csv("id,stage,action,pain,sleep", rows));
        let fit = "fit trial.csv --rewards -pain,sleep --values";
        let mean = |flags: &str| {
            folder.json(&format!("{fit} {flags}"))["values"]["observed"][0]["value"].clone()
        };
        folder.refuses(fit, &["one final outcome", "--final pain"]);
        folder.refuses(&format!("{fit} --final pain"), &["--final sleep"]);
        near(&mean("--final pain --final sleep"), -9.5, 1e-12);
        if is_repeated {
            near(&mean("--every-stage pain,sleep"), -19.0, 1e-12);
        }
    }
}

#[test]
fn an_end_that_is_declared_beats_a_guess_from_the_empty_cells() {
    // Half of arm A and a fifth of arm B die before the second decision, with rewards of 0.
    let rows = (0..20).map(|i| match (["A", "B"][i / 10], i % 10) {
        (arm @ "A", 0..5) | (arm, 0..2) => format!("{arm},,0,finished"),
        (arm, _) => format!("{arm},C,1,"),
    });
    let spec = "rewards = ['life', 'z']\nearly_end_column = 'end'\nmissing = 'weight'
        [[stage]]\naction = 'first'\nrewards = [0, 0]
        [[stage]]\naction = 'second'\nrewards = ['alive', 0]";
    let folder = Folder::new();
    folder
        .write("trial.csv", csv("first,second,alive,end", rows))
        .write("spec.toml", spec);
    let fit = folder.json("fit trial.csv --spec spec.toml --delta 0");
    for (arm, alive) in [0.5, 0.8].into_iter().enumerate() {
        near(
            &fit["stages"][0]["coefficients"][arm]["value"],
            alive,
            1e-12,
        );
    }
}

#[test]
fn stages_may_be_numbered_in_months() {
    let folder = Folder::new();
    folder.write(
        "trial.csv",
        super::TRIAL.replace(",1,", ",0,").replace(",2,", ",6,"),
    );
    let fit = folder.json(&format!("{} --out model", super::FIT));
    assert_eq!(fit["stages"][1]["patients"], 2);
    assert_eq!(
        folder.json("advise model trial.csv")["patients"][1]["stage"],
        2
    );
}

#[test]
fn one_row_for_each_patient_is_one_stage_and_a_risk_is_shown_as_itself() {
    let rows = (0..40).map(|i| {
        format!(
            "{i},{},{},{},{i}",
            3 + i % 2,
            ["A", "B"][i / 20],
            if i % 20 < 5 { "yes" } else { "No" }
        )
    });
    let folder = Folder::new();
    folder.write("trial.csv", csv("patno,stage,action,died,days", rows));
    for ids in ["--id-column patno", ""] {
        let summary = folder.prose(&format!(
            "fit trial.csv --rewards -died,days --values --out model --full {ids}"
        ));
        assert!(
            summary.contains("Fitted 1 stage to 40")
                && summary.contains("as randomised 40 25.0% ± 6.8"),
            "{summary}"
        );
        assert_eq!(
            folder.json("advise model trial.csv")["patients"][39]["stage"],
            1
        );
    }
}

#[test]
fn rows_without_ids_are_no_patients_if_they_seem_to_be_stages() {
    for (header, flags, cause) in [
        ("who,stage", "", "`stage` seems to count"),
        ("Subject ID,month", "", "the same `Subject ID`"),
        ("who,month", "--stage-column month", "several stages"),
    ] {
        let folder = Folder::new();
        folder.write("trial.csv", super::TRIAL.replace("id,stage", header));
        folder.refuses(
            &format!("{} {flags}", super::FIT),
            &[cause, "--id-column COL"],
        );
    }
}

#[test]
fn a_stored_model_evaluates_functions_splines_and_crossings() {
    let y = |x: f64, w: f64| 2.0 * x.ln() + 3.0 * w * x.sqrt() - w + 0.5 * x;
    let rows = (0..60).map(|i| {
        let (x, w) = (f64::from(1 + i / 4), f64::from(i / 2 % 2));
        format!("{},{x},{w},{},0", ["A", "B"][i as usize % 2], y(x, w))
    });
    let folder = Folder::new();
    folder
        .write("trial.csv", csv("action,x,w,y,z", rows))
        .write("new.csv", "x,w\n2.5,1\n16,0\n0,1\n");
    let fit = "fit trial.csv --rewards y,z --features";
    folder.run(&format!("{fit} log(x),ns(x,2),w*sqrt(x) --out model"));
    let advice = folder.json("advise model new.csv --delta 0");
    near(&advice["patients"][0]["q"]["A"], y(2.5, 1.0), 1e-7);
    near(&advice["patients"][1]["q"]["B"], y(16.0, 0.0), 1e-7);
    assert_eq!(advice["skipped"][0]["reason"], "`log(x)` has no value");
    folder.refuses(
        &format!("{fit} log(w)"),
        &["line 2", "`log(w)` has no value"],
    );
    folder.refuses(&format!("{fit} ns(w,3)"), &["knots that coincide"]);
    folder.refuses(&format!("{fit} exp(x)"), &["no column `exp(x)`", "ns(x,3)"]);
}

#[test]
fn a_rule_is_compared_with_every_regime_and_personalising_makes_the_headline() {
    // B gives the old 4 more, and the young 2 less.
    let rows = (0..200).map(|i: usize| {
        let (arm, old) = (i % 2, i / 2 % 2);
        format!(
            "{},{old},{},{},0",
            ["A", "B"][arm],
            ["A", "B"][old],
            10 + 6 * arm * old - 2 * arm
        )
    });
    let folder = Folder::new();
    folder.write("trial.csv", csv("action,old,mine,y,z", rows));
    let fit = "fit trial.csv --rewards y,z --features old --delta 0";
    let summary = folder.prose(&format!("{fit} --rule ours=mine --tables tables --full"));
    assert!(summary.contains("Personalising beats the best fixed regime, \"B\", where only y counts: the net benefit is 1.0"), "{summary}");
    assert!(
        summary.contains("best estimate of y is \"B\"."),
        "{summary}"
    );
    let against_b = folder.prose(&format!("{fit} --values --reference B --full"));
    assert!(against_b.contains("Differences from \"B\""), "{against_b}");
    let differences = folder.read("tables/differences.csv");
    assert!(differences.starts_with("first,second,outcome,estimate,standard_error,low,high\n"));
    // Half the patients differ by `gap` and the rest by nothing, so the error is gap/(2·√200).
    for (pair, gap) in [("A,ours,y,", 4.0), ("B,ours,y,", 2.0)] {
        let row = differences
            .lines()
            .find_map(|line| line.strip_prefix(pair))
            .unwrap();
        let cells: Vec<Value> = row.split(',').map(|cell| cell.parse().unwrap()).collect();
        near(&cells[0], -gap / 2.0, 1e-9);
        near(&cells[1], gap / 2.0 / 200_f64.sqrt(), 1e-9);
    }
    folder.refuses(
        &format!("{fit} --rule A=mine"),
        &["two regimes are called `A`"],
    );
    folder.refuses(&format!("{fit} --rule ours=old"), &["not an arm"]);
}
