//! Several times to an event, on trials small enough to count.

use serde_json::{Value, json};

use super::follow_up::check_q;
use super::trial;
use crate::folder::{Folder, csv, near};

const TIMES: &str =
    "--follow-up well=t1,relapsed --follow-up alive=t2,died --censored 0 --until 10";

/// In arm A, the curve of relapse falls to 3/4 at 2 and to 1/2 at 3. That of death falls to 2/3 at 5,
/// after one is lost at 4. In arm B they fall to 1/2 at 6 and at 8.
fn relapses() -> Folder {
    let rows = [
        "A,2,1,5,1,",
        "A,3,1,4,0,",
        "A,7,0,12,0,60",
        "A,12,0,12,0,90",
        "B,6,1,8,1,",
        "B,10,0,10,0,80",
    ];
    trial("action,t1,relapsed,t2,died,qol", &rows.map(|row| (row, 10)))
}

const WELL: [f64; 2] = [2.0 + 0.75 + 7.0 * 0.5, 8.0];
const ALIVE: [f64; 2] = [5.0 + 5.0 * 2.0 / 3.0, 9.0];

#[test]
fn each_time_has_its_own_kaplan_meier_estimates() {
    let folder = relapses();
    let fit = |rewards: &str| format!("fit trial.csv {TIMES} --rewards {rewards}");
    let fitted = check_q(&folder, &fit("well_time,alive_time"), [WELL, ALIVE]);
    assert_eq!(fitted["follow_ups"][1]["name"], "alive");
    near(
        &fitted["follow_ups"][1]["arms"][0]["time_free"],
        ALIVE[0],
        1e-12,
    );
    assert_eq!(
        fitted["outcomes"][1]["period"],
        json!({"type": "horizon", "time": "t2", "status": "died", "until": 10.0})
    );
    for (k, means) in [WELL, ALIVE].into_iter().enumerate() {
        let effect = &fitted["benefit_risk"][0]["effects"][k];
        near(&effect["estimate"], means[1] - means[0], 1e-9);
    }
    let free = [[0.5, 0.5], [2.0 / 3.0, 0.5]];
    check_q(&folder, &fit("well_free,alive_free"), free);

    let unnamed = "--time t1 --status relapsed --follow-up alive=t2,died --censored 0 --until 10";
    let fit = format!("fit trial.csv {unnamed} --rewards time_free,alive_time");
    check_q(&folder, &fit, [WELL, ALIVE]);
    let spec = "rewards = ['well_time', 'alive_time']\ncensored = 0\nuntil = 10
        follow_up = { well = ['t1', 'relapsed'], alive = 't2,died' }\n[[stage]]\naction = 'action'";
    folder.write("spec.toml", spec);
    check_q(&folder, "fit trial.csv --spec spec.toml", [WELL, ALIVE]);
}

#[test]
fn options_beside_a_spec_may_say_which_outcomes_are_paid_once() {
    let folder = relapses();
    let spec = |rewards: &str| format!("rewards = [{rewards}]\n[[stage]]\naction = 'action'");
    let fit = format!("fit trial.csv --spec spec.toml {TIMES}");
    folder.write("spec.toml", spec("'well_time', 'alive_time'"));
    check_q(&folder, &fit, [WELL, ALIVE]);
    folder.write("spec.toml", spec("'well_time', 'qol'"));
    let fit = format!("{fit} --final qol --dead died=1 --if-dead qol=0");
    check_q(&folder, &fit, [WELL, [50.0, 40.0]]);
}

#[test]
fn each_times_errors_are_those_of_its_fit_alone_with_clusters_or_without() {
    let patient = |k: usize| {
        let (relapse, lost) = (1 + k * 7 % 13, 3 + k * 5 % 17);
        let end = |time: usize| format!("{},{}", time.min(lost), usize::from(time <= lost));
        let (ward, death) = (k % 20, relapse + k % 6);
        format!("{},{ward},{},{},{}", k % 2, k % 9, end(relapse), end(death))
    };
    let folder = Folder::new();
    let header = "action,ward,age,t1,relapsed,t2,died";
    folder.write("trial.csv", csv(header, (0..300).map(patient)));
    let figures = |fit: &Value, k: usize| {
        let effects = [
            &fit["stages"][0]["effects"][1],
            &fit["benefit_risk"][0]["effects"][k],
        ];
        effects.map(|effect| [effect["estimate"].clone(), effect["standard_error"].clone()])
    };
    for design in ["--independent", "--cluster-column ward"] {
        let fit = format!("fit trial.csv --features age --bootstrap 0 {design}");
        for (k, own) in ["t1 --status relapsed", "t2 --status died"]
            .iter()
            .enumerate()
        {
            let both = format!("{fit} {TIMES} --rewards well_time,alive_time --delta {k}");
            let alone = "--censored 0 --until 10 --rewards time_free,event_free --delta 0";
            let alone = figures(&folder.json(&format!("{fit} --time {own} {alone}")), 0);
            let both = figures(&folder.json(&both), k);
            for (found, expected) in both.iter().flatten().zip(alone.iter().flatten()) {
                near(found, expected.as_f64().unwrap(), 1e-9);
            }
        }
    }
}

#[test]
fn an_outcome_that_death_leaves_undefined_takes_the_weights_of_deaths_status() {
    let folder = relapses();
    let fit = format!("fit trial.csv {TIMES} --rewards well_time,qol");
    let refused = format!("{fit} --also alive_time --missing weight");
    folder.refuses(&refused, &["--dead died=1"]);
    let fit = format!("{fit} --dead died=1 --if-dead qol=0");
    check_q(&folder, &fit, [WELL, [50.0, 40.0]]);
}

#[test]
fn one_who_is_lost_between_a_relapse_and_its_treatment_does_not_count_as_finished() {
    // Half relapse at 2, and are to be treated again at 4. A third of everybody is lost at 3. With C
    // they die at 6, and with D they live. The others never relapse.
    let rows = [
        ("2,1,3,0,", 2),
        ("2,1,6,1,C", 2),
        ("2,1,10,0,D", 2),
        ("3,0,3,0,", 2),
        ("10,0,10,0,", 4),
    ];
    let of_arm = |arm| rows.map(|(row, count)| (format!("{arm},{row}"), 5 * count));
    let rows = [of_arm("A"), of_arm("B")].concat();
    let rows = Vec::from_iter(rows.iter().map(|(row, count)| (row.as_str(), *count)));
    let folder = trial("first,t1,relapsed,t2,died,second", &rows);
    let spec = "rewards = ['well_time', 'alive_time']\nearly_end = 'finished'
        follow_up = { well = ['t1', 'relapsed'], alive = ['t2', 'died'] }\ncensored = 0\nuntil = 10
        [[stage]]\naction = 'first'\n[[stage]]\naction = 'second'";
    folder.write("spec.toml", spec);
    let fit = "fit trial.csv --spec spec.toml --values";
    let fitted = check_q(&folder, fit, [[6.0; 2], [10.0; 2]]);
    assert_eq!(fitted["follow_ups"][0]["shares_weights"], true);
}

#[test]
fn a_time_that_is_censored_at_death_is_refused_until_death_ends_it_too() {
    // A third die at 3 with no relapse, a third relapse at 2 and live, and a third stay well.
    let rows = [
        ("3,0,3,1,", 20),
        ("2,1,10,0,C", 10),
        ("2,1,10,0,D", 10),
        ("10,0,10,0,", 20),
    ];
    let of_arm = |arm| rows.map(|(row, count)| (format!("{arm},{row}"), count));
    let rows = [of_arm("A"), of_arm("B")].concat();
    let rows = Vec::from_iter(rows.iter().map(|(row, count)| (row.as_str(), *count)));
    let folder = trial("first,t1,relapsed,t2,died,second", &rows);
    let spec = "rewards = ['well_time', 'alive_time']\nearly_end = 'finished'
        follow_up = { well = ['t1', 'relapsed'], alive = ['t2', 'died'] }\ncensored = 0\nuntil = 10
        [[stage]]\naction = 'first'\n[[stage]]\naction = 'second'";
    folder.write("spec.toml", spec);
    let fit = "fit trial.csv --spec spec.toml";
    folder.refuses(fit, &["all 40 patients", "as ending `t1` too"]);

    // With one stage each time has its own weights, so the same coding is read rightly.
    let alive = [23.0 / 3.0; 2];
    let one_stage =
        format!("fit trial.csv --action-column first {TIMES} --rewards well_time,alive_time");
    check_q(&folder, &one_stage, [[2.0 + 8.0 * 2.0 / 3.0; 2], alive]);

    let recoded = folder.read("trial.csv").replace(",3,0,3,1,", ",3,1,3,1,");
    folder.write("trial.csv", recoded);
    check_q(&folder, fit, [[5.0; 2], alive]);
}

#[test]
fn where_everybody_has_both_decisions_each_time_keeps_its_own_weights() {
    let folder = relapses();
    let rows = folder.read("trial.csv");
    let staged = rows.lines().skip(1).enumerate().map(|(id, row)| {
        let (arm, rest) = row.split_once(',').unwrap();
        format!(
            "{id},1,{arm},,,,,\n{id},2,{}{arm},{rest}",
            ["C", "D"][id % 2]
        )
    });
    let header = "id,stage,action,t1,relapsed,t2,died,qol";
    folder.write("trial.csv", csv(header, staged));
    let fit = format!("fit trial.csv {TIMES} --rewards well_time,alive_time --open 2=action1");
    check_q(&folder, &fit, [WELL, ALIVE]);
}

#[test]
fn times_that_cannot_be_told_apart_or_read_alike_are_refused() {
    let folder = relapses();
    let fit = format!("fit trial.csv --rewards well_time,alive_time {TIMES}");
    for (from, to, cause) in [
        ("t2,died", "t2", "--follow-up alive=TIME,STATUS"),
        (
            "--until 10",
            "--until 10 --follow-up well=t2,died",
            "`well_time` twice",
        ),
        ("--until 10", "", "Add `--until`"),
        ("--censored 0", "--censored 9", "no patient has `9`"),
        (
            "--censored 0",
            "--censored 0 --censored 1",
            "every value of",
        ),
        (
            "--until 10",
            "--until 10 --event e=1",
            "could belong to any",
        ),
        (",alive_time", ",well_free", "alive_time, alive_free"),
        (
            "--until 10",
            "--until 10 --features t2",
            "outcome of that decision",
        ),
    ] {
        folder.refuses(&fit.replace(from, to), &[cause]);
    }
    let recoded = "action,t1,relapsed,t2,died\nA,2,1,5,2\nA,10,0,10,1\nB,10,0,10,1\n";
    (folder.write("trial.csv", recoded)).refuses(&fit, &["no value of `died`"]);
}
