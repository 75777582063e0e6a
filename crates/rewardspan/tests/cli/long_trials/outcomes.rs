//! What each outcome is taken to be, and the intervals of one that does not vary.

use serde_json::json;

use crate::folder::{Folder, csv, near};

#[test]
fn an_outcome_has_its_kind_direction_bounds_period_unit_and_label() {
    let folder = Folder::new();
    let rows = [
        "A,4,dead,1,3",
        "A,12,alive,0,5",
        "B,6,dead,0,2",
        "B,12,alive,1,4",
    ];
    folder.write("trial.csv", csv("action,months,status,bled,cost", rows));
    let fit = "fit trial.csv --time months --status status --censored alive --until 10 --rewards";
    let fitted = folder.json(&format!(
        "{fit} time_free,-bled --units months, --label bled=bleeding"
    ));
    let expected = json!([
        {
            "name": "time_free", "unit": "months", "measure": "time_free", "label": null,
            "direction": "higher", "kind": "time", "bounds": [0.0, 10.0],
            "period": { "type": "horizon", "time": "months", "status": "status", "until": 10.0 }, "role": "base",
        },
        {
            "name": "less bled", "unit": null, "measure": "bled", "label": "bleeding",
            "direction": "lower", "kind": "yes_or_no", "bounds": [0.0, 1.0],
            "period": { "type": "each_stage" }, "role": "traded",
        },
    ]);
    assert_eq!(fitted["outcomes"], expected);
    let summary = folder.prose(&format!("{fit} event_free,-cost"));
    assert!(
        summary.contains("cost is an amount from 2 to 5. Lower is better."),
        "{summary}"
    );
}

#[test]
fn no_event_under_either_regime_is_no_proof_of_no_difference() {
    let folder = Folder::new();
    let rows = (0..16).map(|i| format!("{},0,{}", ["A", "B"][i % 2], [3, 7][i % 2]));
    folder.write("trial.csv", csv("action,bled,price", rows));
    folder.run("fit trial.csv --rewards -bled,-price --values --tables out");
    let table = folder.read("out/differences.csv");
    let row = |start: &str| {
        let row = table
            .lines()
            .find_map(|line| line.strip_prefix(start))
            .unwrap();
        Vec::from_iter(row.split(',').map(|cell| json!(cell.parse::<f64>().ok())))
    };
    // Agresti and Caffo's error for 0 of 8 against 0 of 8, with Student's t on 7 degrees of freedom.
    near(
        &row("A,B,less bled,")[3],
        2.364_624 * f64::sqrt(2.0 * 0.1 * 0.9 / 10.0),
        1e-6,
    );
    let price = row("A,B,less price,");
    near(&price[0], 4.0, 1e-9);
    assert!(price[2].is_null() && price[3].is_null());
}

/// A has means of 2, 5 and 11, and B of 6, 3 and 21.
fn three_outcomes() -> Folder {
    let folder = Folder::new();
    let row = |i: usize| {
        let ([relief, sleep, cost], noise) = ([[1, 4, 10], [5, 2, 20]][i % 2], i / 2 % 3);
        format!(
            "{},{},{},{}",
            ["A", "B"][i % 2],
            relief + noise,
            sleep + 2 - noise,
            cost + (noise + 1) % 3
        )
    };
    folder.write(
        "trial.csv",
        csv("action,relief,sleep,cost", (0..24).map(row)),
    );
    folder.write("new.csv", "id\nann\n");
    folder
}

#[test]
fn one_outcome_needs_no_second_column_and_no_rate() {
    let folder = three_outcomes();
    let line = "fit trial.csv --rewards -cost --independent";
    folder.run(&format!("{line} --out model --tables out --html page.html"));
    let fit = folder.json(line);
    near(&fit["stages"][0]["effects"][0]["estimate"], -10.0, 1e-9);
    near(
        &fit["benefit_risk"][0]["effects"][0]["estimate"],
        10.0,
        1e-9,
    );
    assert!(fit["benefit_risk"][0]["break_even"].is_null());
    let advice = folder.json("advise model new.csv --contrasts contrasts.csv");
    near(&advice["patients"][0]["q"]["B"], -21.0, 1e-9);
    assert_eq!(super::ranges(&advice["patients"][0]), json!([[0.0, ["A"]]]));
}

#[test]
fn a_stored_model_of_one_stage_takes_any_worth_and_defaults_to_that_of_its_fit() {
    let folder = three_outcomes();
    folder.run("fit trial.csv --rewards relief,sleep,-cost --worth cost=0.2 --out model");
    // B leads by 4 − 10·worth on the first reward, and trails by 2 on the second.
    for (flags, rate) in [
        ("", 1.0),
        ("--worth cost=0", 2.0),
        ("--worth cost=0.3", 0.5),
    ] {
        let answer = &folder.json(&format!("advise model new.csv {flags}"))["patients"][0];
        near(&answer["ranges"][0]["to"], rate / (1.0 + rate), 1e-9);
        near(&answer["predictions"]["B"][2], 21.0, 1e-9);
        assert!(answer["undecided"][0]["to"].is_f64());
    }
    folder.refuses(
        "advise model new.csv --worth sleep=1",
        &["choose from cost"],
    );
}

#[test]
fn a_spec_takes_worths_and_reported_outcomes_as_the_flags_do() {
    let folder = three_outcomes();
    for (keys, rewards, flags) in [
        (
            "worth = { cost = 0.2 }",
            "['relief', 'sleep', '-cost']",
            "relief,sleep,-cost --worth cost=0.2",
        ),
        (
            "also = '-cost'",
            "['relief', 'sleep']",
            "relief,sleep --also -cost",
        ),
    ] {
        let spec = format!(
            "rewards = {rewards}\n{keys}\n[[stage]]\naction = 'action'\nrewards = {rewards}"
        );
        let wide = folder
            .write("spec.toml", spec)
            .json("fit trial.csv --spec spec.toml");
        let long = folder.json(&format!("fit trial.csv --rewards {flags}"));
        assert_eq!(wide["benefit_risk"], long["benefit_risk"]);
        near(
            &long["benefit_risk"][0]["effects"][2]["estimate"],
            10.0,
            1e-9,
        );
    }
}
