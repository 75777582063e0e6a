//! Models as people write them, each of which can be misread.

use serde_json::{Value, json};

use crate::Folder;

const HEADER: &str = "state,action,next_state,probability";

fn holding(columns: &str, rows: &str) -> Folder {
    let folder = Folder::new();
    let rows = rows.replace(' ', "\n");
    folder.write("model.csv", format!("{HEADER}{columns}\n{rows}\n"));
    folder
}

#[track_caller]
fn assert_close(found: &Value, expected: f64) {
    let is_close = (found.as_f64().unwrap() - expected).abs() < 1e-12;
    assert!(is_close, "{found} is not {expected}");
}

/// In state 0, action 0 saves 60%, action 1 saves 90% and action 2 saves 10%.
fn three_doses() -> Folder {
    holding(
        "",
        "0,0,1,0.6 0,0,2,0.4 0,1,1,0.9 0,1,2,0.1 0,2,1,0.1 0,2,2,0.9",
    )
}

const DOSES: &str = "model.csv --survival 1 --death 2";

#[test]
fn designs_and_risks_keep_to_the_allowed_actions_but_a_given_policy_need_not() {
    let folder = three_doses();
    folder.write("table.csv", "state,action\n0,0\n1,2\n");
    folder.write("list.txt", "1 0 1\n0 \n\n2\n");
    folder.write("bold.csv", "state,action\n0,1\n");
    for allowed in ["table.csv", "list.txt"] {
        let line = format!("audit {DOSES} --allowed {allowed} --policy bold.csv --out tables");
        let found = folder.json(&line);
        assert_close(&found["best_p_survival"], 0.6);
        assert_close(&found["policy"]["p_survival"], 0.9);
        assert_eq!(found["forbidden_pairs"], 2);
        assert_eq!(folder.read("tables/risk.csv").lines().count(), 2);
        let swept = folder.json(&format!("sweep {DOSES} --allowed {allowed}"));
        assert_close(&swept["best"]["p_survival"], 0.6);
    }
    folder.run(&format!(
        "audit {DOSES} --allowed list.txt --policy bold.csv --html page.html"
    ));
    folder.run(&format!(
        "simulate {DOSES} --allowed list.txt --out stays.csv"
    ));
    let stays = folder.read("stays.csv");
    assert!(
        stays
            .lines()
            .skip(1)
            .all(|row| row.split(',').nth(3) == Some("0"))
    );
    folder.refuses(
        "audit stays.csv --allowed list.txt",
        &["patient log", "--allowed"],
    );
}

#[test]
fn a_list_of_allowed_actions_that_does_not_fit_is_refused() {
    let folder = three_doses();
    let lists = [
        ("state,action\n0,7\n", "no action `7`"),
        ("state,action\n5,0\n", "no state `5`"),
        ("state,action\n1,0\n", "`0` is allowed none"),
        ("2 0 0\n0\n", "a count of 2, but this line lists 1"),
        ("1 1 1 1\n0\n0\n0\n0\n", "not this model's"),
    ];
    for (list, cause) in lists {
        folder.write("allowed.txt", list);
        folder.refuses(&format!("audit {DOSES} --allowed allowed.txt"), &[cause]);
    }
}

#[test]
fn a_folder_of_tables_brings_its_own_list() {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("tables/extras")).unwrap();
    let rows = "0,0.6,0.4\n0,0.9,0.1\n0,1,0\n0,1,0\n0,0,1\n0,0,1\n";
    folder.write("tables/transitionFunction.csv", rows);
    folder.write("tables/extras/admissibleActions.txt", "1 1 1\n0\n0\n0\n");
    let found = folder.json("audit tables --survival 1 --death 2");
    assert_close(&found["best_p_survival"], 0.6);
}

#[test]
fn an_outcomes_only_reward_is_not_dropped_unasked() {
    let rows =
        "s,a,survival,0.75,-0.1 s,a,death,0.25,-0.1 survival,a,survival,1,2 death,a,death,1,-4";
    let folder = holding(",reward", rows);
    folder.refuses("audit model.csv", &["`survival`", "--outcome-rewards once"]);
    let own = |how| {
        folder.json(&format!("audit model.csv --outcome-rewards {how}"))["designs"]["own"].take()
    };
    assert_close(&own("once")["value"], -0.1 + 0.75 * 2.0 - 0.25 * 4.0);
    assert_close(&own("ignore")["value"], -0.1);
}

#[test]
fn a_reward_that_is_paid_on_entering_too_is_paid_once() {
    let by_transition = "s,a,survival,0.75,1 s,a,death,0.25,0 survival,a,survival,1,1";
    let as_expected = "s,a,survival,0.75,0.75 s,a,death,0.25,0.75 survival,a,survival,1,1";
    for rows in [by_transition, as_expected] {
        for flag in ["", " --outcome-rewards once"] {
            let found = holding(",reward", rows).json(&format!("audit model.csv{flag}"));
            assert_close(&found["designs"]["own"]["value"], 0.75);
        }
    }
}

#[test]
fn an_outcome_under_another_name_is_refused_and_both_ways_out_work() {
    let rows = "ill,a,cured,0.9 ill,a,death,0.1 cured,a,cured,1";
    let folder = holding("", rows);
    folder.refuses(
        "audit model.csv",
        &["no state stands for survival", "`cured`"],
    );
    let found = folder.json("audit model.csv --survival cured");
    assert_close(&found["best_p_survival"], 0.9);
    let trapped = holding("", &format!("{rows} home,a,home,1"));
    let found = trapped.json("audit model.csv --survival home --start ill");
    assert_close(&found["designs"]["survival"]["p_neither"], 0.9);
}

#[test]
fn a_chance_that_rounding_took_below_zero_is_zero() {
    let rows = |chance| format!("s,a,survival,0.9 s,a,death,0.1 s,a,s,{chance}");
    let found = holding("", &rows("-2.2e-16")).json("audit model.csv");
    assert_close(&found["best_p_survival"], 0.9);
    holding("", &rows("-1e-6")).refuses("audit model.csv", &["must not be negative"]);
}

#[test]
fn outcomes_may_be_lists_and_ranges_unless_a_state_has_that_name() {
    let folder = holding("", "s,a,3,0.1 s,a,7,0.1 s,a,8,0.1 s,a,9,0.1 s,a,1-2,0.6");
    let found = folder.json("audit model.csv --survival 3,7-9 --death 1-2");
    assert_close(&found["best_p_survival"], 0.4);
    folder.refuses(
        "audit model.csv --survival 3,6-9 --death 1-2",
        &["6` names no state"],
    );
    folder.refuses(
        "audit model.csv --survival 0-99999999999",
        &["more outcomes than"],
    );
}

#[test]
fn a_tie_at_an_end_of_a_sweep_is_no_change() {
    let folder = holding("", "s,now,survival,1 s,later,t,1 t,now,survival,1");
    let found = folder.json("sweep model.csv --gamma 0.9");
    assert_eq!(
        (&found["states_that_change"], &found["knots"]),
        (&json!(0), &json!([]))
    );
}
