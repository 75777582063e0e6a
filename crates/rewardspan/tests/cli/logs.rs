//! `simulate`, `estimate`, and `audit` and `sweep` on a log.

use serde_json::Value;

use crate::Folder;

/// Resting survives with 0.9 in 10 steps, and operating with 0.7 in one.
const WARD: &str = "state,action,next_state,probability
ill,rest,ill,0.9
ill,rest,survival,0.09
ill,rest,death,0.01
ill,operate,survival,0.7
ill,operate,death,0.3
";

fn simulated(flags: &str) -> Folder {
    let folder = Folder::new();
    folder.write("ward.csv", WARD);
    folder.run(&format!(
        "simulate ward.csv --policy uniform --seed 1 --out stays.csv {flags}"
    ));
    folder
}

fn number(value: &Value) -> f64 {
    value
        .as_f64()
        .unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
fn assert_estimates(held_out: &Value, truth: f64) {
    let error = number(&held_out["standard_error"]);
    assert!(
        error < 0.03 && (number(&held_out["p_survival"]) - truth).abs() < 3.0 * error,
        "{held_out}"
    );
}

/// A table with one more column, whose cell depends on the row.
fn with_column(table: &str, name: &str, cell: impl Fn(&str) -> &'static str) -> String {
    let rows = table.lines().enumerate();
    let rows =
        rows.map(|(number, row)| format!("{row},{}\n", if number == 0 { name } else { cell(row) }));
    rows.collect()
}

#[test]
fn the_audit_of_a_log_leads_with_held_out_survival() {
    let folder = simulated("--episodes 20000 --max-steps 3");
    let found = folder.json("audit stays.csv --gamma 0.8");
    for (design, truth) in [("survival", 0.7), ("death", 0.9)] {
        assert_estimates(&found["designs"][design]["held_out"], truth);
    }
    assert_eq!(found["stability"]["pairs"][0]["stable"], 1);
    assert!(number(&found["coverage"]["censored"]) > 0.0);
    let summary = folder.run("audit stays.csv --gamma 0.8");
    assert!(
        summary.starts_with("On held-out stays") && summary.contains("optimistic"),
        "{summary}"
    );
}

#[test]
fn the_written_model_is_the_one_that_the_audit_of_the_log_uses() {
    let folder = simulated("--episodes 2000");
    assert_eq!(
        folder.json("estimate stays.csv --out fitted")["pairs_offered"],
        2
    );
    let from_log = folder.json("audit stays.csv --gamma 0.8 --policy logged");
    let from_files = folder
        .json("audit fitted/model.csv --initial fitted/initial.csv --gamma 0.8 --policy logged");
    for figure in [
        "/designs/death/value",
        "/designs/mixed/p_survival",
        "/policy/p_survival",
    ] {
        let [a, b] = [&from_log, &from_files].map(|found| number(found.pointer(figure).unwrap()));
        assert!((a - b).abs() < 1e-12, "{figure}");
    }
    let observed = number(&from_log["coverage"]["survivals"]) / 2000.0;
    assert!((number(&from_log["policy"]["p_survival"]) - observed).abs() < 1e-12);
}

#[test]
fn every_gamma_of_a_list_gets_held_out_figures() {
    let found = simulated("--episodes 20000").json("audit stays.csv --gamma 0.8,1");
    for (at, truth) in [(0, 0.7), (1, 0.9)] {
        assert_estimates(
            &found["by_gamma"][at]["designs"]["survival"]["held_out"],
            truth,
        );
    }
}

#[test]
fn a_sweep_s_best_delta_is_tested_on_held_out_stays() {
    let folder = simulated("--episodes 20000");
    let found = folder.json("sweep stays.csv --gamma 0.8");
    assert_eq!(found["knots"].as_array().unwrap().len(), 1);
    assert_estimates(&found["best_held_out"], 0.9);
    assert!(
        folder
            .run("sweep stays.csv --gamma 0.8")
            .contains("optimistic")
    );
}

#[test]
fn a_horizon_gives_survival_within_it() {
    let folder = simulated("--episodes 20000");
    let found = folder.json("audit stays.csv --horizon 2");
    assert_estimates(&found["designs"]["survival"]["held_out"], 0.09 + 0.9 * 0.7);
    assert_estimates(&found["held_out"]["clinicians"], 0.395 * 1.45);
    assert!(
        folder
            .run("audit stays.csv --horizon 2")
            .starts_with("On held-out stays, survival within 2 steps")
    );
}

#[test]
fn a_policy_gets_the_same_estimate_from_a_file_or_a_column() {
    let folder = simulated("--episodes 5000");
    folder.write("mine.csv", "state,action\nill,rest\nabsent,rest\n");
    folder.write(
        "marked.csv",
        with_column(&folder.read("stays.csv"), "network", |_| "rest"),
    );
    let found = folder.json("audit stays.csv --gamma 0.8 --policy mine.csv --out tables");
    let by_column = folder.json("audit marked.csv --gamma 0.8 --policy-column network");
    let held_out = &found["policy"]["held_out"];
    assert_estimates(held_out, 0.9);
    assert_eq!(*held_out, by_column["policy"]["held_out"]);
    assert_eq!(found["policy"]["followed"], 1.0);
    assert!(
        folder
            .run("audit stays.csv --policy mine.csv")
            .replace('\n', " ")
            .contains("Assuming no unrecorded confounding, survival is higher")
    );

    let scores = folder.read("tables/scores.csv");
    let scores = scores.lines().filter(|line| line.starts_with("mine.csv,"));
    let sum: f64 = scores
        .map(|line| line.split(',').nth(3).unwrap().parse::<f64>().unwrap())
        .sum();
    assert!((sum / 5000.0 - number(&held_out["p_survival"])).abs() < 1e-12);
    let clinicians = folder.json("audit stays.csv --policy tables/clinician_chances.csv");
    let [theirs, observed] = [
        "/policy/held_out/p_survival",
        "/held_out/clinicians/p_survival",
    ]
    .map(|at| number(clinicians.pointer(at).unwrap()));
    assert!((theirs - observed).abs() < 0.005);
}

#[test]
fn a_log_s_rewards_count_as_an_edge_list_s_do() {
    let folder = simulated("--episodes 2000");
    let cost = |row: &str| if row.contains("operate") { "-3" } else { "-1" };
    for column in ["reward", "sofa"] {
        folder.write(
            &format!("{column}.csv"),
            with_column(&folder.read("stays.csv"), column, cost),
        );
    }
    let found = folder.json("audit reward.csv --gamma 0.8 --prior 0");
    assert_eq!(found["assumptions"]["terminal_only"], false);
    // Operating at once costs 3, and resting about 1 / (1 − 0.8 × 0.9).
    assert!((number(&found["designs"]["own"]["value"]) + 3.0).abs() < 1e-9);
    let swept = folder.json("sweep sofa.csv --gamma 0.8 --prior 0 --rewards death,sofa");
    assert_eq!(swept["knots"].as_array().unwrap().len(), 1);
}

#[test]
fn too_few_stays_withhold_the_estimate_and_leave_little_to_choose() {
    let folder = simulated("--episodes 12");
    let found = folder.json("audit stays.csv");
    assert_eq!(
        found["designs"]["mixed"]["held_out"]["p_survival"],
        Value::Null
    );
    let summary = folder.run("audit stays.csv").replace('\n', " ");
    assert!(
        summary.starts_with("There was little to choose")
            && summary.contains("survival is withheld"),
        "{summary}"
    );
}

#[test]
fn a_log_of_deaths_alone_is_refused_until_an_empty_outcome_has_a_meaning() {
    let folder = simulated("--episodes 200");
    folder.write(
        "deaths.csv",
        folder.read("stays.csv").replace("survival", ""),
    );
    folder.refuses(
        "audit deaths.csv",
        &["no stay ends in survival", "--empty-outcome survival"],
    );
    assert_eq!(
        folder.json("audit deaths.csv --empty-outcome survival"),
        folder.json("audit stays.csv")
    );
}

#[test]
fn a_log_comes_through_a_pipe() {
    let folder = simulated("--episodes 100");
    let log = folder.run("simulate ward.csv --policy uniform --seed 1 --episodes 100");
    assert_eq!(log, folder.read("stays.csv"));
    folder
        .command("estimate - --json")
        .write_stdin(log)
        .assert()
        .success()
        .stdout(folder.run("estimate stays.csv --json"));
}

#[test]
fn wrong_requests_are_refused_and_nothing_is_lost() {
    let folder = simulated("--episodes 100");
    folder.refuses("simulate ward.csv --out ward.csv", &["is an input"]);
    assert_eq!(folder.read("ward.csv"), WARD);
    folder.refuses("simulate ward.csv --policy logged", &["expert_policy"]);
    folder.refuses("simulate ward.csv --episodes 40000000", &["limit"]);
    folder.refuses("estimate stays.csv --prior -1", &["prior is -1"]);
    folder.refuses(
        "audit stays.csv --patient pateint",
        &["no column `pateint`"],
    );
    folder.refuses(
        "audit ward.csv --min-count 5",
        &["--min-count", "not a patient log"],
    );
}

#[test]
fn the_level_sets_the_width_of_every_interval() {
    let folder = simulated("--episodes 20000");
    for command in ["audit", "sweep"] {
        let found = folder.json(&format!("{command} stays.csv --gamma 0.8 --level 0.8"));
        let clinicians = &found["held_out"]["clinicians"];
        let width =
            number(&clinicians["interval"]["high"]) - number(&clinicians["interval"]["low"]);
        assert!((width / number(&clinicians["standard_error"]) - 2.0 * 1.2816).abs() < 1e-3);
        assert_eq!(found["held_out"]["differences"][0]["level"], 0.8);
    }
    assert!(
        folder
            .run("audit stays.csv --level 0.8")
            .contains("80% interval")
    );
}

#[test]
fn the_summary_says_what_each_code_of_the_outcome_was_taken_for() {
    let folder = Folder::new();
    folder.write(
        "log.csv",
        "id,step,state,action,died,who\n1,1,s,a,0,x\n2,1,s,a,0,x\n3,1,s,a,1,y\n4,1,s,a,,z\n",
    );
    let summary = folder.prose("audit log.csv --outcome died --survival 0 --death 1 --patient who");
    for part in [
        "4 stays",
        "3 patients",
        "`0` means survival (2 stays)",
        "`1` means death (1 stay)",
        "an empty cell means censored (1 stay)",
    ] {
        assert!(summary.contains(part), "{summary}");
    }
}

#[test]
fn a_sweep_gives_held_out_totals_and_stores_the_policy_at_a_rate() {
    let folder = simulated("--episodes 20000 --max-steps 4");
    let sweep = "sweep stays.csv --gamma 0.9 --rewards survival,steps --step-reward 0.1";
    let corners = &folder.json(sweep)["held_out_front"]["corners"];
    // Resting lasts 1 / (1 − 0.9 × 0.9) discounted steps, and nine in ten of those pay the step's reward.
    for (corner, truths) in [[(0.09 + 0.9 * 0.1) / 0.19, -1.0 / 0.19], [0.7, -1.0]]
        .into_iter()
        .enumerate()
    {
        for (reward, truth) in ["survival", "steps"].into_iter().zip(truths) {
            let total = &corners[corner]["totals"][reward];
            let error = number(&total["standard_error"]);
            assert!(
                error < 0.2 && (number(&total["estimate"]) - truth).abs() < 3.0 * error,
                "{total}"
            );
        }
    }
    folder.write("row.csv", "state\nill\n");
    for (rate, action, truth) in [(0.01, "rest", 0.9), (1.0, "operate", 0.7)] {
        let found = folder.json(&format!("{sweep} --rate {rate} --save-policy p"));
        assert_estimates(&found["chosen_held_out"], truth);
        let advice = folder.json("advise p row.csv");
        assert_eq!(
            advice["rows"][0]["designs"]["chosen rate"]["action"],
            action
        );
        assert_eq!(advice["gains"][0], found["held_out"]["differences"][1]);
    }
    folder.refuses("sweep ward.csv --save-policy p", &["not a patient log"]);
}
