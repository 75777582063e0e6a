//! Tables that could be fitted and would be misread, and the answers at the end of each way out.

use serde_json::Value;

use super::follow_up::check_q;
use super::trial;
use crate::folder::{Folder, csv, near};

const FOLLOW: &str = "fit trial.csv --rewards time_free,event_free --time months --until 10";

fn effect(fit: &Value) -> &Value {
    &fit["stages"][0]["effects"][0]
}

#[test]
fn a_time_that_only_the_dead_have_is_refused_whatever_is_said_of_missing_cells() {
    let rows = [
        ("A,4,dead", 10),
        ("A,,alive", 10),
        ("B,4,dead", 10),
        ("B,,alive", 10),
    ];
    let folder = trial("action,months,status", &rows);
    for missing in ["", "--missing drop", "--missing weight"] {
        let fit = format!("{FOLLOW} --status status --censored alive {missing}");
        folder.refuses(&fit, &["empty for 20 of the 20", "last follow-up"]);
    }
}

#[test]
fn a_usual_code_of_censoring_is_no_event_until_it_is_named_as_one() {
    for (column, [event, censored, other]) in [
        ("CNSR", ["0", "1", "2"]),
        ("status", ["Died", "Alive", "Withdrew"]),
    ] {
        // In each arm, one leaves at 2, one dies at 4, and two live.
        let patients = [(2, other), (4, event), (12, censored), (12, censored)];
        let rows =
            ["A", "B"].map(|arm| patients.map(|(time, status)| format!("{arm},{time},{status}")));
        let folder = Folder::new();
        folder.write(
            "trial.csv",
            csv(&format!("action,months,{column}"), rows.concat()),
        );
        let fit = format!("{FOLLOW} --status {column} --censored {censored}");
        let both = format!("--censored {censored} --censored {other}");
        folder.refuses(&fit, &[&both, &format!("--event NAME={other}")]);
        check_q(
            &folder,
            &format!("{fit} --censored {other}"),
            [[8.0; 2], [2.0 / 3.0; 2]],
        );
        let named = format!("{fit} --event left={other}");
        check_q(&folder, &named, [[6.5; 2], [0.5; 2]]);
        assert!(folder.prose(&named).contains(&format!(
            "{other} (2 patients), and censoring is {censored} (4 patients)"
        )));
    }
}

#[test]
fn codes_that_are_the_wrong_way_round_are_turned_in_the_way_out() {
    let rows = [
        ("A,4,1", 3),
        ("A,3,0", 1),
        ("A,12,0", 3),
        ("B,4,1", 3),
        ("B,12,0", 3),
    ];
    let folder = trial("action,months,dead", &rows);
    folder.refuses(
        &format!("{FOLLOW} --status dead --censored 1"),
        &["pass `--censored 0`"],
    );
}

#[test]
fn the_chance_of_one_arm_is_not_taken_for_that_of_the_arm_received() {
    // B does nothing, and goes to 65% of those who score 10 and to 35% of those who score 0.
    let rows = [
        ("B,0.65,0.65,10,0", 1300),
        ("A,0.65,0.35,10,1", 700),
        ("B,0.35,0.35,0,1", 700),
        ("A,0.35,0.65,0,0", 1300),
    ];
    let folder = trial("action,of_b,received,score,other", &rows);
    let fit = "fit trial.csv --rewards score,other --bootstrap 0 --chance";
    folder.refuses(
        &format!("{fit} of_b"),
        &["everybody's chance of `B`", "1 minus `of_b`"],
    );
    check_q(&folder, &format!("{fit} received"), [[5.0; 2], [0.5; 2]]);
}

/// B does nothing, and goes to a quarter of the early entrants and three quarters of the late ones.
/// Half of all die at 6. Of the late entrants, half are censored at 3.
fn registry() -> Folder {
    let rows = [
        ("A,0,6,1", 120),
        ("A,0,12,0", 120),
        ("B,0,6,1", 40),
        ("B,0,12,0", 40),
        ("A,1,3,0", 40),
        ("A,1,2,1", 20),
        ("A,1,12,0", 20),
        ("B,1,3,0", 120),
        ("B,1,2,1", 60),
        ("B,1,12,0", 60),
    ];
    trial("action,late,months,status", &rows)
}

#[test]
fn censoring_depends_on_the_propensitys_terms_unless_none_are_asked_for() {
    let folder = registry();
    let fit =
        format!("{FOLLOW} --status status --censored 0 --propensity late --bootstrap 0 --delta 0");
    let fitted = folder.json(&fit);
    near(&effect(&fitted)["estimate"], 0.0, 1e-7);
    assert_eq!(fitted["follow_up"]["given"][0], "late");
    let unweighted = folder.json(&format!("{fit} --weight-on="));
    assert!(effect(&unweighted)["estimate"].as_f64().unwrap().abs() > 0.1);
    assert!(
        folder
            .prose(&format!("{fit} --full"))
            .contains("They are not adjusted")
    );
}

#[test]
fn censoring_depends_on_a_feature_that_clearly_predicts_it() {
    let fit =
        format!("{FOLLOW} --status status --censored 0 --features late --randomised --bootstrap 0");
    assert_eq!(registry().json(&fit)["follow_up"]["given"][0], "late");
}

#[test]
fn a_group_that_cannot_reach_the_horizon_is_named_in_a_caution() {
    // Entrants of year y are followed for 14 − y, so those of years 5 and later never reach 10.
    let patient = |i: usize| {
        let (year, dies_at) = (i % 10, 1 + i / 20 % 20);
        let end = 14.0 - year as f64 + (i / 20) as f64 / 40.0;
        let status = usize::from((dies_at as f64) < end);
        format!(
            "{},{year},{},{status}",
            ["A", "B"][i / 10 % 2],
            end.min(dies_at as f64)
        )
    };
    let folder = Folder::new();
    folder.write(
        "trial.csv",
        csv("action,year,months,status", (0..400).map(patient)),
    );
    let fit = format!("{FOLLOW} --status status --censored 0 --propensity year --bootstrap 0");
    assert_eq!(folder.json(&fit)["follow_up"]["cannot_reach"], 200);
    assert!(folder.prose(&fit).contains("cannot reach the horizon"));
}

#[test]
fn a_rare_treatment_has_its_effect_and_only_the_regime_that_gives_it_to_all_is_withheld() {
    // B adds 2. It goes to 0.5% of those who score 0, and to 2% of those who score 10.
    let rows = [
        ("A,0,0,0", 1990),
        ("B,0,2,1", 10),
        ("A,1,10,1", 1960),
        ("B,1,12,0", 40),
    ];
    let folder = trial("action,x,score,other", &rows);
    let fit = folder.json(
        "fit trial.csv --rewards score,other --propensity x --values --bootstrap 0 --delta 0",
    );
    near(&effect(&fit)["estimate"], 2.0, 1e-7);
    let regimes = &fit["values"]["sequences"];
    near(&regimes[0]["outcomes"][0]["value"], 5.0, 0.01);
    assert!(
        regimes[1]["withheld"]
            .as_str()
            .unwrap()
            .contains("under 0.01")
    );
}
