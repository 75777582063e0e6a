//! What a fit's summary and its advice claim, on a trial whose answers are plain.

use crate::folder::{Folder, csv};

/// B and C are alike. Each lowers pain by 4 against A, and costs 2 more.
fn trial() -> Folder {
    let row = |id: usize| {
        let (arm, noise) = (id % 3, id / 3 % 5);
        let is_new = usize::from(arm > 0);
        let (pain, cost) = (20 - 4 * is_new + noise, 5 + 2 * is_new + id / 3 % 2);
        format!("{},{pain},{cost},{}", ["A", "B", "C"][arm], id / 3 % 4)
    };
    let folder = Folder::new();
    folder.write(
        "trial.csv",
        csv("action,pain,cost,sleep", (0..180).map(row)),
    );
    folder.write("ann.csv", "id\nann\n");
    folder
}

#[test]
fn advice_says_choose_only_where_one_arm_is_clearly_ahead_of_all() {
    let folder = trial();
    folder.run("fit trial.csv --rewards -pain,-cost --out trial.model");
    let dear = folder.prose("advise trial.model ann.csv --rate 5");
    assert!(
        dear.contains("choose A. B and C are clearly worse."),
        "{dear}"
    );
    // At 5 units of pain for one of cost, B's 4 of relief are 6 short of its 10 of cost.
    assert!(dear.contains("A 22 5.5 B 18 7.5 -6.0"), "{dear}");
    let cheap = folder.prose("advise trial.model ann.csv --rate 0.5");
    assert!(
        cheap.contains("A is clearly worse. The data cannot tell"),
        "{cheap}"
    );
    assert!(!cheap.to_lowercase().contains("choose"), "{cheap}");
    folder.run("fit trial.csv --rewards -pain,-cost --bootstrap 0 --out bare.model");
    let bare = folder.prose("advise bare.model ann.csv --rate 5");
    assert!(
        bare.contains("the best estimate is A.") && !bare.contains("hoose"),
        "{bare}"
    );
}

#[test]
fn a_further_outcome_moves_the_break_even_rate_only_once_it_has_a_worth() {
    let (folder, fit) = (trial(), "fit trial.csv --rewards -pain,sleep,-cost");
    assert!(folder.prose(fit).contains("The worth of cost is 0"));
    for (worth, side) in [(1, "better"), (3, "worse")] {
        let printed = folder.prose(&format!("{fit} --worth cost={worth}"));
        let claim =
            format!("The data show it to be the {side} choice if one unit of sleep matters less");
        assert!(printed.contains(&claim), "{printed}");
    }
}

#[test]
fn a_summary_fits_on_a_screen_and_speaks_of_no_delta() {
    let folder = Folder::new();
    folder.run("generate trial --patients 400 --stages 2 --out trial.csv");
    for rewards in ["relief", "relief,functioning", "relief,functioning,x2"] {
        let fit = format!("fit trial.csv --rewards {rewards} --features x1 --values");
        let (brief, full) = (folder.run(&fit), folder.run(&format!("{fit} --full")));
        assert!(brief.lines().count() <= 45, "{brief}");
        assert!(
            full.contains("Expected outcomes") && !full.contains('δ'),
            "{full}"
        );
        assert_eq!(full.contains(" rate"), rewards != "relief", "{full}");
    }
}

#[test]
fn arms_that_are_codes_are_named_by_their_column() {
    let folder = Folder::new();
    let row = |id: usize| format!("{},{}", id % 2, 10 * (id % 2) + id % 5);
    folder.write("trial.csv", csv("quit,relief", (0..100).map(row)));
    folder.write("ann.csv", "id\nann\n");
    let fit = folder
        .prose("fit trial.csv --action-column quit --rewards relief --out trial.model --full");
    assert!(fit.contains("quit = 1 (intercept) 10 "), "{fit}");
    let advice = folder.prose("advise trial.model ann.csv");
    assert!(
        advice.contains("Choose quit = 1. quit = 0 is clearly worse."),
        "{advice}"
    );
}

#[test]
fn a_horizon_is_in_the_unit_of_its_column_of_times() {
    let folder = Folder::new();
    let row = |id: usize| {
        format!(
            "{},{},{}",
            ["A", "B"][id % 2],
            1 + id % 9,
            u8::from(id % 9 < 8)
        )
    };
    folder.write("trial.csv", csv("action,t,died", (0..180).map(row)));
    folder.write("ann.csv", "id\nann\n");
    let fit = "fit trial.csv --time t --status died --censored 0 --until 5 --rewards event_free --unit t=month,months --out trial.model";
    for line in [fit, "advise trial.model ann.csv"] {
        let printed = folder.prose(line);
        assert!(
            printed.contains("The horizon of event_free is 5 months."),
            "{printed}"
        );
    }
}
