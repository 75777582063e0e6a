//! Simulated trials, as Stata, SPSS and SAS store them.

use crate::folder::{Folder, near};

const SPEC: &str = r#"id = "id"
rewards = ["relief", "sleep"]
factors = ["site"]
missing = "drop"
[[stage]]
action = "arm"
features = ["age", "site"]
rewards = ["relief", "sleep"]"#;

/// Each patient's Q by arm. The SAS files have codes where the others have labels.
fn q(extension: &str) -> Vec<f64> {
    let (folder, file) = (
        Folder::new(),
        format!("../shared/data/studies/labelled/trial.{extension}"),
    );
    folder
        .write("spec.toml", SPEC)
        .run(&format!("fit {file} --spec spec.toml --out model"));
    let advice = folder.json(&format!("advise model {file} --delta 0.3"));
    let patients = advice["patients"].as_array().unwrap().iter();
    let by_arm = patients.flat_map(|patient| {
        let q =
            |label: &str, code: &str| patient["q"][label].as_f64().or(patient["q"][code].as_f64());
        [q("placebo", "1").unwrap(), q("drug", "2").unwrap()]
    });
    by_arm.collect()
}

#[test]
#[ignore = "needs ../shared"]
fn each_package_s_file_gives_the_result_of_the_csv() {
    let expected = q("csv");
    assert_eq!(expected.len(), 2 * 58);
    for extension in ["dta", "sav", "sas7bdat", "xpt"] {
        let found = q(extension);
        let agree = found
            .iter()
            .zip(&expected)
            .all(|(a, b)| (a - b).abs() < 1e-10);
        assert!(agree && found.len() == expected.len(), "{extension}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_files_that_are_easy_to_misread_are_read_right_or_refused() {
    let folder = Folder::new();
    let line = |trial: &str| format!("fit ../shared/faults/{trial} --delta 0 --bootstrap 0");
    let effects = |trial: &str| folder.json(&line(trial))["stages"][0]["effects"].clone();
    let (asked, ph) = (
        "files/labelled_as_missing.dta --rewards wellbeing,sleep",
        "trials/minus_one.csv.gz --rewards free_days,-cost --propensity ph",
    );
    for (trial, cause) in [
        (asked, "Not asked"),
        (ph, "`--na -1`"),
        ("files/cut_short.xpt --rewards u,v", "within row 40"),
        ("trials/imputations.csv.gz --rewards relief,sleep", "`.imp`"),
        (
            "trials/visits.csv --rewards relief,sleep",
            "repeated measures",
        ),
    ] {
        folder.refuses(&line(trial), &[cause]);
    }
    for (trial, effect) in [
        ("files/labelled_yes_no.sav --rewards recovered,sleep", 0.299),
        (
            &format!("{asked} --na -5 --na -4 --na -2 --na -1 --missing drop"),
            0.64,
        ),
        (&format!("{ph} --na -1 --missing drop"), 0.94),
    ] {
        near(&effects(trial)[0]["estimate"], effect, 0.005);
    }
    for (file, plain, flags) in [
        ("own_format.xpt", "own_format.csv", "--features x"),
        ("own_format.sas7bdat", "own_format.csv", "--features x"),
        ("stage_labelled.dta", "stage_plain.csv", ""),
    ] {
        let of = |file| effects(&format!("files/{file} --rewards r0,r1 {flags}"));
        near(
            &of(file)[0]["estimate"],
            of(plain)[0]["estimate"].as_f64().unwrap(),
            1e-9,
        );
    }
    for trial in [
        "cp932.sas7bdat --features smoker",
        "latin1_label.dta",
        "cut_letter.sav --features site",
    ] {
        assert!(effects(&format!("files/{trial} --rewards r0,r1"))[0]["estimate"].is_number());
    }
}
