//! Outcomes that death leaves undefined, on trials small enough to count.

use serde_json::json;

use super::follow_up::check_q;
use crate::folder::{Folder, csv};

/// Ten times over, each of these rows.
fn trial(header: &str, rows: &[&str]) -> Folder {
    super::trial(header, &Vec::from_iter(rows.iter().map(|&row| (row, 10))))
}

#[test]
fn an_outcome_that_is_empty_for_the_dead_is_refused_until_they_have_a_value() {
    // Half die on A, and the others score 80. A quarter die on B, and the others score 60.
    let rows = ["A,1,", "A,0,80", "B,1,", "B,0,60", "B,0,60", "B,0,60"];
    let folder = trial("action,died,qol", &rows);
    let fit = "fit trial.csv --rewards qol,-died";
    for missing in ["", "--missing drop", "--missing weight"] {
        let causes = [
            "`qol` is empty for 20 of the 20",
            "--dead died=1 --if-dead qol=VALUE",
        ];
        folder.refuses(&format!("{fit} {missing}"), &causes);
    }
    let fit = format!("{fit} --dead died=1 --if-dead QoL=-20");
    let fitted = check_q(&folder, &fit, [[30.0, 40.0], [-0.5, -0.25]]);
    let value = &fitted["deaths"]["outcomes"][0];
    assert_eq!(json!([value["filled"], value["own_value"]]), json!([20, 0]));
    assert!(
        folder
            .prose(&fit)
            .contains("composite strategy of ICH E9(R1)")
    );
    folder.refuses(&fit.replace("QoL", "pain"), &["`pain` is not an outcome"]);
    folder.refuses(&fit.replace("died=1", "died=2"), &["no patient has `2`"]);
    folder.refuses(&fit.replace("-20", "worst"), &["give a number"]);
    folder.refuses(&fit.replace("--dead died=1", ""), &["who died"]);
}

#[test]
fn the_dead_do_not_stand_in_for_the_living_whose_outcome_is_missing() {
    // Half die, and half of the living are not asked. So the mean is half of the score.
    let rows = [
        "A,1,,1", "A,1,,2", "A,0,80,1", "A,0,,2", "B,1,,2", "B,1,,1", "B,0,60,2", "B,0,,1",
    ];
    let folder = trial("action,died,qol,cost", &rows);
    let fit = "fit trial.csv --rewards qol,cost --dead died=1 --if-dead qol=0 --missing weight --weight-on=";
    check_q(&folder, fit, [[40.0, 30.0], [1.5, 1.5]]);
}

#[test]
fn only_deaths_by_the_horizon_count_and_the_censored_may_yet_have_died() {
    // After the censoring at 2, a third of each arm dies at 4. A death at 15 is past the horizon.
    let of_arm = |arm| {
        ["2,alive,", "4,dead,", "12,alive,90", "15,dead,30"].map(|row| format!("{arm},{row}"))
    };
    let rows = [of_arm("A"), of_arm("B")].concat();
    let folder = trial(
        "action,months,status,qol",
        &Vec::from_iter(rows.iter().map(String::as_str)),
    );
    let fit = "fit trial.csv --rewards qol,event_free --time months --status status --censored alive --until 10";
    folder.refuses(&format!("{fit} --missing weight"), &["--dead status=dead"]);
    let fit = format!("{fit} --dead status=dead --if-dead qol=0");
    check_q(&folder, &fit, [[40.0; 2], [2.0 / 3.0; 2]]);
}

#[test]
fn the_dead_have_their_value_at_each_stage_that_they_did_not_reach() {
    // On A, half die in the first stage. Pain is 1 a stage on A and 2 on B, and 5 for the dead.
    let patient = |id: usize| match id % 4 {
        0 => format!("{id},1,A,,0,1"),
        1 => format!("{id},1,A,1,0,0\n{id},2,C,1,1,0"),
        _ => format!("{id},1,B,2,0,0\n{id},2,C,1,1,0"),
    };
    let folder = Folder::new();
    let wide = ["A,,,,1", "A,1,C,1,0", "B,2,C,1,0", "B,2,C,1,0"].repeat(5);
    let spec = "rewards = ['-pain', 'none']\ndead = { died = 1 }\nif_dead = { pain = 5 }
        [[stage]]\naction = 'first'\nrewards = ['-pain1', '0']
        [[stage]]\naction = 'second'\nrewards = ['-pain2', '0']";
    folder
        .write(
            "long.csv",
            csv("id,stage,action,pain,visits,died", (0..20).map(patient)),
        )
        .write("wide.csv", csv("first,pain1,second,pain2,died", wide))
        .write("spec.toml", spec);
    let long = "fit long.csv --rewards -pain,visits --dead died=1 --if-dead pain=5";
    check_q(&folder, long, [[-6.0, -3.0], [0.5, 1.0]]);
    check_q(
        &folder,
        "fit wide.csv --spec spec.toml",
        [[-6.0, -3.0], [0.0; 2]],
    );
}
