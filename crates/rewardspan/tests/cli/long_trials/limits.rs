//! The best policy within a limit, on a trial small enough to count.

use super::trial;
use crate::folder::{Folder, near};

const FIT: &str = "fit trial.csv --rewards -clot,-bleed --state risk --bootstrap 0";

/// The drug cuts clots from 60% to 10% at high risk, and from 20% to 10% at low risk. In both it raises
/// bleeding from 10% to 30%. So treating the high risk alone gives 15% clots and 20% bleeding.
fn clots_and_bleeds() -> Folder {
    let rows = [
        ("high,none,1,0", 1200),
        ("high,none,0,1", 200),
        ("high,none,0,0", 600),
        ("low,none,1,0", 400),
        ("low,none,0,1", 200),
        ("low,none,0,0", 1400),
        ("high,drug,1,0", 200),
        ("high,drug,0,1", 600),
        ("high,drug,0,0", 1200),
        ("low,drug,1,0", 200),
        ("low,drug,0,1", 600),
        ("low,drug,0,0", 1200),
    ];
    trial("risk,action,clot,bleed", &rows)
}

#[test]
fn a_limit_on_bleeding_treats_the_high_risk_alone_by_a_flag_or_a_spec() {
    let folder = clots_and_bleeds();
    let spec = "rewards = ['-clot', '-bleed']\nat_most = { bleed = 0.23 }
        [[stage]]\naction = 'action'\nstate = 'risk'\nrewards = ['-clot', '-bleed']";
    folder.write("spec.toml", spec);
    for line in [
        &format!("{FIT} --at-most bleed=0.23 --tables tables"),
        "fit trial.csv --spec spec.toml --bootstrap 0",
    ] {
        let found = &folder.json(line)["values"]["constrained"];
        // The low risk is treated below a rate of ½, and the high risk below 2½.
        let delta = found["delta"].as_f64().unwrap();
        assert!((0.4..2.6).contains(&(delta / (1.0 - delta))), "{found}");
        for (k, (name, total)) in [("clot", 0.15), ("bleed", 0.2)].into_iter().enumerate() {
            assert_eq!(found["outcomes"][k]["outcome"], name);
            near(&found["outcomes"][k]["estimate"], total, 0.005);
        }
    }
    assert!(
        folder
            .read("tables/values.csv")
            .contains("\nconstrained,0.")
    );
}

#[test]
fn a_limit_out_of_reach_gives_no_policy_and_a_percentage_is_refused() {
    let (folder, line) = (clots_and_bleeds(), format!("{FIT} --at-most bleed=0.05"));
    assert!(folder.json(&line)["values"]["constrained"]["delta"].is_null());
    let summary = folder.prose(&line);
    assert!(
        summary.starts_with("No fitted policy is estimated to keep bleed at most 5%."),
        "{summary}"
    );
    folder.refuses(
        &format!("{FIT} --at-most bleed=23"),
        &["Write a chance as a share"],
    );
}

#[test]
fn where_the_folds_disagree_their_blend_is_not_taken_for_a_policy() {
    // With no features a policy treats all or none. They tie at a rate of 1½, which is on the grid.
    let line = "fit trial.csv --rewards -clot,-bleed --bootstrap 0 --at-most bleed=0.27";
    let found = &clots_and_bleeds().json(line)["values"]["constrained"];
    assert!(found["delta"].as_f64().unwrap() > 0.6, "{found}");
    near(&found["outcomes"][1]["estimate"], 0.1, 0.01);
}
