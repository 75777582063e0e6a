use serde_json::json;

use crate::Folder;

/// Resting saves everyone in ten steps on average, and operating saves three in four at once.
pub fn ward() -> Folder {
    let folder = Folder::new();
    folder.write(
        "ward.csv",
        "state,action,next_state,probability,comfort\n\
         ill,rest,ill,0.9,0\nill,rest,survival,0.1,0\nill,operate,survival,0.75,1\nill,operate,death,0.25,1\n",
    );
    folder
}

fn opening(summary: &str) -> String {
    summary
        .lines()
        .take_while(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn the_summary_opens_with_the_answer() {
    let folder = ward();
    assert_eq!(
        opening(&folder.run("audit ward.csv")),
        "The designs agree, as they must when all three assumptions hold: at γ = 1, each gives 100.00% survival, the best possible."
    );
    let discounted = folder.run("audit ward.csv --gamma 0.9");
    assert_eq!(
        opening(&discounted),
        "The designs disagree, with conflicts in 1 of 1 state, as outcomes are discounted: at γ = 0.9, of the best possible 100.00% \
         survival, survival-only costs 25.00 points, death-only nothing and mixed nothing."
    );
    assert!(discounted.contains("No start was given"));
}

#[test]
fn a_disagreement_that_costs_no_survival_says_so() {
    let folder = Folder::new();
    folder.write(
        "slow.csv",
        "state,action,next_state,probability\ns,now,death,1\ns,later,t,1\nt,now,death,1\n",
    );
    let summary = opening(&folder.run("audit slow.csv --gamma 0.9"));
    assert!(
        summary.ends_with("each still gives the best possible 0.00% survival."),
        "{summary}"
    );
}

#[test]
fn a_policy_that_may_wait_forever_has_no_expected_steps_and_a_worst_tie() {
    let folder = Folder::new();
    folder.write("wait.csv", "state,action,next_state,probability\ns,wait,s,1\ns,treat,survival,0.5\ns,treat,death,0.5\n");
    let found = folder.json("audit wait.csv --policy uniform");
    assert_eq!(found["assumptions"]["trap"], json!(["s"]));
    assert_eq!(found["designs"]["death"]["expected_steps"], json!(null));
    assert_eq!(found["designs"]["survival"]["p_survival_worst_tie"], 0.0);
    assert_eq!(
        found["pairs"][0],
        json!({"designs": ["survival", "death"], "conflicts": 0, "set_differences": 1})
    );
    assert_eq!(
        found["policy"]["values"],
        json!({"survival": 0.5, "death": -0.5, "mixed": 0.0})
    );
    assert_eq!(found["policy"]["expected_steps"], 2.0);
    assert!(
        opening(&folder.run("audit wait.csv"))
            .contains("worst tie-break, survival falls to 0.00% under survival-only")
    );
}

#[test]
fn a_list_of_gammas_audits_the_first_and_compares_all() {
    let found = ward().json("audit ward.csv --gamma 0.9,1");
    assert_eq!(found["gamma"], 0.9);
    let survival =
        [0, 1].map(|i| found["by_gamma"][i]["designs"]["survival"]["p_survival"].clone());
    assert_eq!(survival, [0.75, 1.0]);
}

#[test]
fn the_tables_hold_each_state_and_action() {
    let folder = ward();
    folder.run("audit ward.csv --gamma 0.5 --out tables");
    assert!(
        folder
            .read("tables/states.csv")
            .starts_with("design,state,value,action,p_survival\nsurvival,ill,0.75,operate,0.75\n")
    );
    assert!(
        folder
            .read("tables/actions.csv")
            .contains("death,ill,rest,0,true\ndeath,ill,operate,-0.25,false\n")
    );
    assert_eq!(
        folder.read("tables/risk.csv"),
        "state,action,q_death,q_survival,flag\nill,rest,0,1,\nill,operate,-0.25,0.75,yellow\n"
    );
}

#[test]
fn bad_options_are_refused_with_their_cause() {
    let folder = ward();
    folder.refuses("audit ward.csv --gamma 1.5", &["1.5", "from 0 to 1"]);
    folder.refuses("audit ward.csv --gamma 0.9,high", &["`--gamma 0.9,high`"]);
    folder.refuses("audit ward.csv --design bold", &["NAME=UP,DOWN"]);
    folder.refuses("audit ward.csv --step-reward nan", &["expected a number"]);
    folder.refuses("audit ward.csv --pair-reward step", &["not arrays"]);
    folder.refuses("audit ward.csv --horizon 0", &["--horizon"]);
    folder.write(
        "wait.csv",
        "state,action,next_state,probability\ns,wait,s,1\ns,treat,survival,1\n",
    );
    folder.refuses(
        "audit wait.csv --step-reward 0.1 --out tables",
        &["wait.csv", "cycle of `s`"],
    );
    assert!(!folder.path("tables").exists());
}
