//! What each outcome is taken to be, and the intervals of one that does not vary.

use serde_json::json;

use crate::folder::{Folder, csv, near};

#[test]
fn an_outcome_has_its_kind_direction_bounds_period_unit_and_label() {
    let folder = Folder::new();
    let rows = [
        "A,4,dead,1,3",
        "A,12,alive,0,5",
        "B,6,dead,0,2",
        "B,12,alive,1,4",
    ];
    folder.write("trial.csv", csv("action,months,status,bled,cost", rows));
    let fit = "fit trial.csv --time months --status status --censored alive --until 10 --rewards";
    let fitted = folder.json(&format!(
        "{fit} time_free,-bled --units months, --label bled=bleeding"
    ));
    let expected = json!([
        {
            "name": "time_free", "unit": "months", "measure": "time_free", "label": null,
            "direction": "higher", "kind": "time", "bounds": [0.0, 10.0],
            "period": { "type": "horizon", "time": "months", "until": 10.0 }, "role": "base",
        },
        {
            "name": "less bled", "unit": null, "measure": "bled", "label": "bleeding",
            "direction": "lower", "kind": "yes_or_no", "bounds": [0.0, 1.0],
            "period": { "type": "each_stage" }, "role": "traded",
        },
    ]);
    assert_eq!(fitted["outcomes"], expected);
    let summary = folder.prose(&format!("{fit} event_free,-cost"));
    assert!(
        summary.contains("cost is an amount from 2 to 5. Lower is better."),
        "{summary}"
    );
}

#[test]
fn no_event_under_either_regime_is_no_proof_of_no_difference() {
    let folder = Folder::new();
    let rows = (0..16).map(|i| format!("{},0,{}", ["A", "B"][i % 2], [3, 7][i % 2]));
    folder.write("trial.csv", csv("action,bled,price", rows));
    folder.run("fit trial.csv --rewards -bled,-price --values --tables out");
    let table = folder.read("out/differences.csv");
    let row = |start: &str| {
        let row = table
            .lines()
            .find_map(|line| line.strip_prefix(start))
            .unwrap();
        Vec::from_iter(row.split(',').map(|cell| json!(cell.parse::<f64>().ok())))
    };
    // Agresti and Caffo's error for 0 of 8 against 0 of 8, with Student's t on 7 degrees of freedom.
    near(
        &row("A,B,less bled,")[3],
        2.364_624 * f64::sqrt(2.0 * 0.1 * 0.9 / 10.0),
        1e-6,
    );
    let price = row("A,B,less price,");
    near(&price[0], 4.0, 1e-9);
    assert!(price[2].is_null() && price[3].is_null());
}
