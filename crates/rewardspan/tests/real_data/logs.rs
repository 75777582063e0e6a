//! Logs in awkward layouts, the sepsis simulator of Oberst and Sontag, and the eICU demo.

use serde_json::Value;

use crate::folder::Folder;

const FAULTS: &str = "../shared/faults/logs";
const SIMULATOR: &str = "../shared/data/sepsis-simulator";

#[test]
#[ignore = "needs ../shared"]
fn awkward_layouts_are_read_right_or_refused() {
    let folder = Folder::new();
    folder.refuses(
        &format!("audit {FAULTS}/padded.csv --gamma 0.9 --prior 0"),
        &["padding"],
    );
    assert_eq!(
        folder.json(&format!(
            "audit {FAULTS}/unpadded.csv --gamma 0.9 --prior 0"
        ))["agree"],
        false
    );
    folder.refuses(
        &format!("audit {FAULTS}/deaths_only.csv"),
        &["--empty-outcome survival"],
    );
    let marked = folder.json(&format!(
        "estimate {FAULTS}/deaths_only.csv --empty-outcome survival"
    ));
    assert_eq!([&marked["survivals"], &marked["deaths"]], [188, 112]);
    for log in [
        "zero_until_end.csv --survival 1 --death -1",
        "final_observation.csv",
        "steps_in_hours.csv",
        "steps_as_times.csv",
    ] {
        let found = &folder.json(&format!("audit {FAULTS}/{log}"))["coverage"];
        assert_eq!(
            [&found["stays"], &found["rows"], &found["survivals"]],
            [100, 314, 59],
            "{log}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn doses_among_the_features_are_refused_and_the_rest_find_the_best_policy() {
    let folder = Folder::new();
    let audit = format!(
        "audit {FAULTS}/dose_as_feature.csv.gz --id traj --action a:action --outcome r:reward --survival 1 --death -1 --features"
    );
    folder.refuses(
        &format!("{audit} o:max_dose_vaso,o:Temp_C,o:FiO2_1,o:input_4hourly"),
        &[
            "`o:max_dose_vaso` and `o:input_4hourly`",
            "--features o:Temp_C,o:FiO2_1",
        ],
    );
    let found = folder.json(&format!("{audit} o:Temp_C,o:FiO2_1"));
    let held_out = &found["designs"]["mixed"]["held_out"];
    assert!(
        (held_out["low"].as_f64()..held_out["high"].as_f64()).contains(&Some(0.9)),
        "{held_out}"
    );
}

#[test]
#[ignore = "needs ../shared"]
fn a_log_of_the_simulator_shows_its_trap() {
    let folder = Folder::new();
    folder.run(&format!(
        "simulate {SIMULATOR}/model.csv.gz --initial {SIMULATOR}/initial.csv --policy {SIMULATOR}/clinicians.csv --episodes 10000 --max-steps 20 --out stays.csv"
    ));
    let found = folder.json("audit stays.csv --gamma 0.99 --policy uniform --resamples 0");
    assert_eq!(
        [
            &found["assumptions"]["absorption"],
            &found["assumptions"]["markov"]
        ],
        [false, true]
    );
    assert!(
        found["designs"]["death"]["held_out"]["p_survival"]
            .as_f64()
            .unwrap()
            < 0.35
    );
    assert_eq!(found["policy"]["held_out"]["p_survival"], Value::Null);
    let interval = &folder.json("audit stays.csv --horizon 20 --resamples 0")["held_out"]["clinicians"]
        ["interval"];
    assert!(
        (interval["low"].as_f64().unwrap()..interval["high"].as_f64().unwrap()).contains(&0.414649)
    );
}

#[test]
#[ignore = "needs ../shared"]
fn the_eicu_demo_goes_from_a_raw_table_to_advice() {
    let (folder, stays) = (Folder::new(), "../shared/data/eicu-demo/stays.csv.gz");
    let found = folder.json(&format!(
        "audit {stays} --id icustayid --step bloc --patient uniquepid --outcome died --survival 0 --death 1 --na -1 --gamma 0.99
        --features noninvasivemean,output_4hourly,age,motor,creatinine,bun,heartrate --clusters 50
        --doses input_4hourly,max_dose_vaso --save-policy icu.policy --html icu.html"
    ));
    let counts =
        ["rows", "stays", "patients", "deaths", "censored"].map(|count| &found["coverage"][count]);
    assert_eq!(counts, [26_543, 2520, 1841, 212, 28]);
    assert_eq!(found["assumptions"]["markov"], false);
    assert_eq!(
        found["held_out"]["differences"][0]["distinguishable"],
        false
    );
    assert_eq!(
        folder.json(&format!("advise icu.policy {stays}"))["rows"]
            .as_array()
            .unwrap()
            .len(),
        26_543
    );
}
