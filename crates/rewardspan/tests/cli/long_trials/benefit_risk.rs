//! Each regime against the reference, on trials small enough to count.

use serde_json::Value;

use super::trial;
use crate::folder::{Folder, csv, near};

/// Of 1,000 patients, 200 clot and 20 bleed with no drug, and 100 and 70 with it.
fn clots_and_bleeds() -> Folder {
    let rows = [
        ("none,1,0", 200),
        ("none,0,1", 20),
        ("none,0,0", 780),
        ("drug,1,0", 100),
        ("drug,0,1", 70),
        ("drug,0,0", 830),
    ];
    trial("action,clot,bleed", &rows)
}

#[test]
fn effects_have_their_columns_sign_and_the_rate_has_fiellers_interval() {
    let (folder, line) = (
        clots_and_bleeds(),
        "fit trial.csv --rewards -clot,-bleed --reference none --bootstrap 0",
    );
    let found = &folder.json(line)["benefit_risk"][0];
    // HC3's covariance of two shares of 1,000 patients, summed over the arms.
    let hc3 = |products: f64| products * 1000.0 / (999.0 * 999.0);
    let (clot, bleed) = (hc3(0.2 * 0.8 + 0.1 * 0.9), hc3(0.02 * 0.98 + 0.07 * 0.93));
    for (effect, (estimate, variance)) in [(-0.1, clot), (0.05, bleed)].into_iter().enumerate() {
        near(&found["effects"][effect]["estimate"], estimate, 1e-12);
        near(
            &found["effects"][effect]["standard_error"],
            variance.sqrt(),
            1e-12,
        );
    }
    near(&found["break_even"]["rate"], 2.0, 1e-12);
    for end in ["low", "high"] {
        let rate = found["break_even"][end].as_f64().unwrap();
        let variance = clot + 2.0 * rate * hc3(-0.2 * 0.02 - 0.1 * 0.07) + rate * rate * bleed;
        // Student's t on 999 degrees of freedom.
        near(
            &Value::from((0.1 - 0.05 * rate).abs() / variance.sqrt()),
            1.962_341,
            1e-6,
        );
    }
    let summary = folder.prose(line);
    assert!(
        summary.starts_with(
            "Against \"none\", \"drug\" prevents 100 cases of clot per 1,000 patients (69 to 131)"
        ),
        "{summary}"
    );
    assert!(
        summary.contains(
            "the better choice unless one case of bleed matters more than 2 cases of clot"
        )
    );
    let turned = folder.prose(&line.replace("none", "drug"));
    assert!(
        turned.contains("the better choice only if one case of bleed"),
        "{turned}"
    );
}

#[test]
fn a_clear_harm_with_no_clear_benefit_is_not_called_the_better_choice() {
    let rows = [
        ("none,1,0", 200),
        ("none,0,1", 20),
        ("none,0,0", 780),
        ("drug,1,0", 190),
        ("drug,0,1", 70),
        ("drug,0,0", 740),
    ];
    let summary = trial("action,clot,bleed", &rows)
        .prose("fit trial.csv --rewards -clot,-bleed --reference none --bootstrap 0");
    assert!(
        summary.contains("the worse choice if one case of bleed matters more than")
            && summary.contains("break even at 0.2 cases of clot.")
            && !summary.contains("better choice"),
        "{summary}"
    );
}

#[test]
fn a_regime_is_ahead_on_both_only_where_the_data_show_it() {
    let fit = |count: usize| {
        let rows = [
            ("A,1,1", 2 * count),
            ("A,0,0", 3 * count),
            ("B,1,1", 3 * count),
            ("B,0,0", 2 * count),
        ];
        let (folder, line) = (
            trial("action,cured,slept", &rows),
            "fit trial.csv --rewards cured,slept --bootstrap 0",
        );
        (
            folder.json(line)["benefit_risk"][0]["break_even"].clone(),
            folder.prose(line),
        )
    };
    let (tie, summary) = fit(100);
    assert!(
        tie.is_null() && summary.contains("better on both"),
        "{summary}"
    );
    let (tie, summary) = fit(2);
    assert_eq!(
        tie,
        serde_json::json!({ "rate": null, "low": 0.0, "high": null })
    );
    assert!(
        summary.contains("do not show which is the better choice"),
        "{summary}"
    );
}

#[test]
fn responders_follow_both_regimes_that_begin_with_their_arm() {
    // Half respond and score 10. The others score 0 on C and 4 on D, and 2 more after B.
    let rows = [
        "A,1,,10", "A,1,,10", "A,0,C,0", "A,0,D,4", "B,1,,10", "B,1,,10", "B,0,C,2", "B,0,D,6",
    ];
    let spec = "rewards = ['score', 'response']\nfinal = ['score', 'response']
        [[stage]]\naction = 'first'\n[[stage]]\naction = 'second'\nwhen = { response = 0 }";
    let folder = Folder::new();
    folder
        .write(
            "trial.csv",
            csv("first,response,second,score", rows.repeat(10)),
        )
        .write("spec.toml", spec);
    for (flags, tolerance) in [("", 1e-12), ("--values", 0.1)] {
        let fit = folder.json(&format!(
            "fit trial.csv --spec spec.toml --bootstrap 0 {flags}"
        ));
        for (place, (name, gain)) in [("A, D", 2.0), ("B, C", 1.0), ("B, D", 3.0)]
            .into_iter()
            .enumerate()
        {
            let regime = &fit["benefit_risk"][place];
            assert_eq!([&regime["action"], &regime["versus"]], [name, "A, C"]);
            near(&regime["effects"][0]["estimate"], gain, tolerance);
        }
    }
}

#[test]
fn observational_effects_are_weighted_and_have_an_e_value() {
    // B halves the risk, which is 40% in the sick and 20% in the well, and goes to the sick.
    let rows = [
        ("A,1,1,1", 40),
        ("A,1,0,0", 60),
        ("B,1,1,1", 60),
        ("B,1,0,0", 240),
        ("A,0,1,0", 60),
        ("A,0,0,1", 240),
        ("B,0,1,0", 10),
        ("B,0,0,1", 90),
    ];
    let line = "fit trial.csv --rewards -died,other --propensity sick --bootstrap 0";
    let fit = trial("action,sick,died,other", &rows).json(line);
    let effect = &fit["benefit_risk"][0]["effects"][0];
    near(&effect["estimate"], -0.15, 1e-9);
    near(&effect["e_value"]["estimate"], 2.0 + 2_f64.sqrt(), 1e-7);
}
