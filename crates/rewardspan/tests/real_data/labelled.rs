//! One simulated trial, as Stata, SPSS and SAS store it.

use crate::folder::Folder;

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
