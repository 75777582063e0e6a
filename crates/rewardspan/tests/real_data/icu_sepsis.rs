//! ICU-Sepsis (Choudhary, Gupta and Thomas, 2024), against dense policy iteration.

use serde_json::Value;

use crate::folder::Folder;

const MODEL: &str = "../shared/data/icu-sepsis/dynamics.npz --survival 714 --death 713";

const DESIGNS: [&str; 3] = ["survival", "death", "mixed"];

/// γ, each design's value, survival and steps, and the conflicts of each two designs.
const DISCOUNTED: [(f64, [&str; 3], [u64; 3]); 3] = [
    (
        0.99,
        [
            "0.8013343903 0.8681795553 9.130749",
            "-0.1164682099 0.8750467968 11.288203",
            "0.6800372052 0.8732122449 10.066455",
        ],
        [124, 55, 71],
    ),
    (
        0.95,
        [
            "0.6336721176 0.8393082401 7.434689",
            "-0.0941845938 0.8736760917 12.150890",
            "0.5176679080 0.8605450616 8.430331",
        ],
        [288, 116, 194],
    ),
    (
        0.9,
        [
            "0.5137269833 0.8287528155 7.181425",
            "-0.0791510389 0.8716316196 12.739941",
            "0.4083134227 0.8515454624 7.916674",
        ],
        [323, 107, 254],
    ),
];

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn stay(found: &Value) -> String {
    format!(
        "{:.10} {:.6}",
        number(&found["p_survival"]),
        number(&found["expected_steps"])
    )
}

fn conflicts(found: &Value) -> Vec<u64> {
    let usual = found["pairs"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|pair| pair["designs"][1] != "own");
    usual
        .map(|pair| pair["conflicts"].as_u64().unwrap())
        .collect()
}

#[test]
#[ignore = "needs ../shared"]
fn undiscounted_designs_agree_and_beat_the_clinicians() {
    for (policy, expected) in [
        ("uniform", "0.7800709046 9.462296"),
        ("logged", "0.7818448903 9.237950"),
    ] {
        let found = Folder::new().json(&format!("audit {MODEL} --policy {policy}"));
        assert_eq!(stay(&found["policy"]), expected);
        assert_eq!(
            DESIGNS.map(|design| stay(&found["designs"][design])),
            ["0.8751416996 10.991744"; 3]
        );
        assert_eq!(
            (&found["states"], &found["agree"], conflicts(&found)),
            (&713.into(), &true.into(), vec![0; 3])
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn discounted_designs_have_the_reference_values_and_conflicts() {
    for (gamma, figures, counts) in DISCOUNTED {
        let found = Folder::new().json(&format!("audit {MODEL} --gamma {gamma}"));
        let designs = DESIGNS.map(|design| &found["designs"][design]);
        assert_eq!(
            designs.map(|design| format!("{:.10} {}", number(&design["value"]), stay(design))),
            figures
        );
        assert!(
            designs
                .iter()
                .all(|design| number(&design["error_bound"]) < 1e-10)
        );
        assert_eq!(conflicts(&found), counts);
        assert_eq!(
            format!("{:.10}", number(&found["best_p_survival"])),
            "0.8751416996"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_sweep_has_128_knots_and_agrees_with_separate_solves() {
    let folder = Folder::new();
    let found = folder.json(&format!("sweep {MODEL} --gamma 0.99"));
    let knots = found["knots"].as_array().unwrap();
    assert_eq!(knots.len(), 128);
    assert!((number(&knots[0]) - 0.004_877_023_334_326).abs() < 1e-11);
    assert!((number(&knots[127]) - 0.997_554_782_742_229).abs() < 1e-11);

    // Multiples of the golden ratio spread evenly, and fall on no round number.
    let deltas: Vec<f64> = (1..=40)
        .map(|i| (f64::from(i) * 0.618_033_988_749_895).fract())
        .collect();
    let designs: String = deltas
        .iter()
        .map(|delta| format!(" --design at{delta}={},{}", 1.0 - delta, -delta))
        .collect();
    let separate = folder.json(&format!("audit {MODEL} --gamma 0.99{designs}"));
    for delta in deltas {
        let piece = found["pieces"]
            .as_array()
            .unwrap()
            .iter()
            .find(|piece| number(&piece["to"]) > delta)
            .unwrap();
        let [from, to, first, last, survival] =
            ["from", "to", "value_from", "value_to", "p_survival"].map(|key| number(&piece[key]));
        let design = &separate["designs"][format!("at{delta}")];
        assert!(
            (first + (last - first) * (delta - from) / (to - from) - number(&design["value"]))
                .abs()
                < 1e-9
        );
        assert!((survival - number(&design["p_survival"])).abs() < 1e-9);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_folder_of_tables_gives_the_same_audit_as_the_archive() {
    let folder = Folder::new();
    let packed = folder.path("../shared/data/icu-sepsis/icu-sepsis-csv-tables.tar.gz");
    let mut unpack = std::process::Command::new("tar");
    assert!(
        unpack
            .arg("xzf")
            .arg(packed)
            .current_dir(folder.path("."))
            .status()
            .unwrap()
            .success()
    );
    let flags = "--gamma 0.99 --policy logged";
    // The folder has its own list of admissible actions, and the archive has none.
    let list = "../shared/data/icu-sepsis/admissible_actions.txt";
    assert_eq!(
        folder.json(&format!(
            "audit icu-sepsis-csv-tables --survival 714 --death 713 {flags}"
        )),
        folder.json(&format!("audit {MODEL} {flags} --allowed {list}"))
    );
}

#[test]
#[ignore = "needs ../shared"]
fn held_out_survival_on_a_simulated_log_is_near_the_reported_policy_s_true_survival() {
    let folder = Folder::new();
    folder.run(&format!(
        "simulate {MODEL} --policy logged --episodes 20000 --seed 1 --out stays.csv"
    ));
    let found = folder.json("audit stays.csv --gamma 0.99 --resamples 0");
    for design in DESIGNS.map(|name| &found["designs"][name]) {
        // Over 40 such logs, the reported policies' true survival averages 0.83.
        assert!((number(&design["held_out"]["p_survival"]) - 0.83).abs() < 0.03);
        assert!(number(&design["p_survival"]) > 0.85);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn keeping_to_admissible_actions_changes_no_value_and_leaves_46_red_flags() {
    let (folder, (gamma, figures, _)) = (Folder::new(), DISCOUNTED[0]);
    let list = "../shared/data/icu-sepsis/admissible_actions.txt";
    let found = folder.json(&format!(
        "audit {MODEL} --gamma {gamma} --allowed {list} --policy logged --out tables"
    ));
    let designs = DESIGNS.map(|design| &found["designs"][design]);
    assert_eq!(
        designs.map(|design| format!("{:.10} {}", number(&design["value"]), stay(design))),
        figures
    );
    assert_eq!(stay(&found["policy"]), "0.7818448903 9.237950");
    assert_eq!(
        folder.read("tables/risk.csv").matches(",red").count(),
        758 - 712
    );
}
