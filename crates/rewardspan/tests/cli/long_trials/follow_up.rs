//! Times to an event, and outcomes that are missing apart, on trials small enough to count.

use serde_json::{Value, json};

use super::trial;
use crate::folder::{Folder, csv, near};

/// In arm A the Kaplan–Meier curve falls to 4/5 at time 2, and to 4/5·2/3 at time 6. In arm B it
/// falls to 1/2 at time 4.
const TRIAL: &str = "\
action,months,status,cost
A,2,heart,1
A,3,alive,2
A,6,cancer,3
A,11,alive,4
A,12,heart,5
B,4,cancer,1
B,10,alive,1
";
const FOLLOW_UP: &str = "--time months --status status --censored alive --until 10";
const FREE: f64 = 8.0 / 15.0;
const TIME_FREE: f64 = 2.0 + 4.0 * 0.8 + 4.0 * FREE;

/// Each arm's first-stage Q at δ = 0 and at δ = 1, in a fit without features.
pub(super) fn check_q(folder: &Folder, fit: &str, expected: [[f64; 2]; 2]) -> Value {
    let fits = [0, 1].map(|delta| folder.json(&format!("{fit} --delta {delta}")));
    for (fit, expected) in fits.iter().zip(expected) {
        for (arm, q) in expected.into_iter().enumerate() {
            near(&fit["stages"][0]["coefficients"][arm]["value"], q, 1e-7);
        }
    }
    fits[0].clone()
}

#[test]
fn each_arms_q_is_its_kaplan_meier_estimate_and_another_outcome_keeps_the_censored() {
    let folder = Folder::new();
    folder.write("trial.csv", TRIAL);
    let fit = |rewards: &str| format!("fit trial.csv {FOLLOW_UP} --rewards {rewards}");
    let fitted = check_q(
        &folder,
        &fit("time_free,event_free"),
        [[TIME_FREE, 7.0], [FREE, 0.5]],
    );
    let arm = &fitted["follow_up"]["arms"][0];
    assert_eq!(
        json!([arm["patients"], arm["events"], arm["censored"]]),
        json!([5, 2, 1])
    );
    near(&arm["time_free"], TIME_FREE, 1e-12);
    near(
        &arm["event_free_error"],
        FREE * f64::sqrt(1.0 / 20.0 + 1.0 / 6.0),
        1e-12,
    );
    check_q(
        &folder,
        &fit("time_free,-cost"),
        [[TIME_FREE, 7.0], [-3.0, -1.0]],
    );
    check_q(
        &folder,
        &fit("-ca,-any --event ca=cancer --event any=cancer --event any=heart"),
        [[FREE - 0.8, -0.5], [FREE - 1.0, -0.5]],
    );
    folder.run(&fit("time_free,-cost --html fit.html"));
    assert!(folder.read("fit.html").contains("Kaplan–Meier curves"));
}

#[test]
fn follow_up_that_cannot_be_read_is_refused_with_a_way_out() {
    let folder = Folder::new();
    folder.write("trial.csv", TRIAL);
    let fit = format!("fit trial.csv --rewards time_free,cost {FOLLOW_UP}");
    for (from, to, causes) in [
        (
            "until 10",
            "until 11",
            &["in arm B it ends at 10", "--until 10"][..],
        ),
        ("cost", "cost --weight-on months", &["how follow-up ended"]),
        ("--until 10", "", &["Add `--until`"]),
        (
            "alive",
            "living",
            &["no patient has `living`", "alive, cancer, heart"],
        ),
        ("time_free", "months", &["neither outcome uses"]),
        (
            "cost",
            "cost --features months",
            &["outcome of that decision"],
        ),
    ] {
        folder.refuses(&fit.replace(from, to), causes);
    }
    folder
        .write("trial.csv", format!("{TRIAL}Total,48,dead,17\n"))
        .refuses(&fit, &["line 9", "summary"]);
    folder.write("trial.csv", TRIAL.replace("3,alive", ",alive"));
    folder.refuses(
        "fit trial.csv --rewards months,cost",
        &["censored", "--time COL"],
    );
}

#[test]
fn censoring_may_depend_on_a_column() {
    // Only the frail are censored. Half of them die at time 4, and all others live.
    let rows = (0..16).map(|i| {
        format!(
            "{},{}",
            ["A", "B"][i / 8],
            ["1,1,alive", "1,4,dead", "1,10,alive", "0,10,alive"][i % 4]
        )
    });
    let folder = Folder::new();
    folder.write("trial.csv", csv("action,frail,months,status", rows));
    let fit = format!("fit trial.csv --rewards time_free,event_free {FOLLOW_UP}");
    check_q(&folder, &fit, [[8.0; 2], [2.0 / 3.0; 2]]);
    check_q(
        &folder,
        &format!("{fit} --weight-on frail"),
        [[7.75; 2], [0.625; 2]],
    );
}

#[test]
fn two_stages_give_the_same_q_from_a_long_table_and_a_wide_one() {
    // In arm A, one of four dies at time 1 and one is censored at 2. Of the two who go on, the one
    // on D lives. So under D the curve stays at 3/4.
    let wide = "first,second,months,status\nA,,1,dead\nA,,2,alive\nA,C,6,dead\nA,D,10,alive\nB,C,6,dead\nB,D,10,alive\n";
    let rows = wide.lines().skip(1).enumerate().map(|(id, row)| {
        match Vec::from_iter(row.splitn(3, ','))[..] {
            [first, "", end] => format!("{id},1,{first},{end}"),
            [first, second, end] => format!("{id},1,{first},,\n{id},2,{second},{end}"),
            _ => unreachable!(),
        }
    });
    let spec = "rewards = ['time_free', 'event_free']\ntime = 'months'\nstatus = 'status'\ncensored = 'alive'\nuntil = 10
        [[stage]]\naction = 'first'\n[[stage]]\naction = 'second'";
    let folder = Folder::new();
    folder
        .write("wide.csv", wide)
        .write("spec.toml", spec)
        .write("long.csv", csv("id,stage,action,months,status", rows));
    for fit in [
        "fit wide.csv --spec spec.toml",
        &format!("fit long.csv --rewards time_free,event_free {FOLLOW_UP}"),
    ] {
        check_q(&folder, fit, [[1.0 + 9.0 * 0.75, 10.0], [0.75, 1.0]]);
    }
}

#[test]
fn one_who_is_censored_before_a_relapse_could_be_seen_does_not_count_as_skipping_its_treatment() {
    // A third of everybody is lost at 3. Half of the others then relapse, and are treated again at a
    // cost of 6. With C they die at 6, and with D they live.
    let rows = [
        ("0,3,0,,0", 20),
        ("1,6,1,C,6", 10),
        ("1,10,0,D,6", 10),
        ("0,10,0,,0", 20),
    ];
    let of_arm = |arm| rows.map(|(row, count)| (format!("{arm},{row}"), count));
    let rows = [of_arm("A"), of_arm("B")].concat();
    let rows = Vec::from_iter(rows.iter().map(|(row, count)| (row.as_str(), *count)));
    let folder = trial("first,relapsed,months,died,second,cost", &rows);
    let spec = "rewards = ['time_free', 'cost']\nfinal = ['cost']
        time = 'months'\nstatus = 'died'\ncensored = 0\nuntil = 10
        [[stage]]\naction = 'first'\n[[stage]]\naction = 'second'\nwhen = { relapsed = 1 }";
    folder.write("spec.toml", spec);
    let fit = "fit trial.csv --spec spec.toml";
    check_q(&folder, fit, [[10.0; 2], [3.0; 2]]);
}

#[test]
fn a_patient_who_lacks_one_outcome_counts_for_the_other_and_predicts_who_is_observed() {
    // Half are born early, with a depth of 1, which is measured for one in four. The others have 3.
    let rows = (0..16).map(|i| {
        format!(
            "{},{}",
            ["A", "B"][i / 8],
            ["1,1", "1,", "1,", "1,", "0,3", "0,3", "0,3", "0,"][i % 8]
        )
    });
    let folder = Folder::new();
    folder.write("trial.csv", csv("action,early,depth", rows));
    let fit = "fit trial.csv --rewards early,depth --missing";
    assert_eq!(
        check_q(&folder, &format!("{fit} weight"), [[0.5; 2], [2.0; 2]])["patients"],
        16
    );
    assert_eq!(
        check_q(&folder, &format!("{fit} drop"), [[0.25; 2], [2.5; 2]])["patients"],
        8
    );
}
