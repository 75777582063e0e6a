//! The International Stroke Trial, against answers from R.

use crate::folder::{Folder, near};

const FIT: &str = "fit ../shared/data/studies/ist.csv.gz --bootstrap 0";

#[test]
#[ignore = "needs ../shared"]
fn heparin_has_the_reference_effects_and_break_even_rates() {
    let folder = Folder::new();
    let fit = folder.json(&format!(
        "{FIT} --action-column heparin --reference none --rewards -ISC14,-H14"
    ));
    let regime = |name: &str| {
        fit["benefit_risk"]
            .as_array()
            .unwrap()
            .iter()
            .find(|own| own["action"] == name)
            .unwrap()
    };
    for line in folder
        .read("../shared/data/studies/ist_effects.csv")
        .lines()
        .skip(1)
        .take(4)
    {
        let row = Vec::from_iter(line.split(','));
        let effect = &regime(row[0])["effects"][usize::from(row[2] == "H14")];
        near(&effect["estimate"], row[3].parse().unwrap(), 1e-12);
        near(&effect["standard_error"], row[4].parse().unwrap(), 1e-12);
    }
    for (name, expected) in [("low", [2.80, 1.03, 30.4]), ("medium", [0.16, 0.0, 0.58])] {
        for (field, figure) in ["rate", "low", "high"].into_iter().zip(expected) {
            near(
                &regime(name)["break_even"][field],
                figure,
                0.005 * f64::max(figure, 1.0),
            );
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn dependence_is_refused_until_the_dead_count_as_dependent() {
    let (folder, line) = (
        Folder::new(),
        format!("{FIT} --action-column RXASP --rewards -FDENNIS,-DIED --missing drop"),
    );
    folder.refuses(&line, &["4368 of the 4370"]);
    let fit = folder.json(&format!(
        "{line} --dead DIED=1 --if-dead FDENNIS=yes --delta 0"
    ));
    for (arm, share) in [0.6346, 0.6220].into_iter().enumerate() {
        near(
            &fit["stages"][0]["coefficients"][arm]["value"],
            -share,
            5e-5,
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_pilot_patients_who_lack_atrial_fibrillation_are_kept() {
    let (folder, line) = (
        Folder::new(),
        format!("{FIT} --action-column heparin --rewards -ISC14,-H14 --features RATRIAL"),
    );
    folder.refuses(&line, &["984 of 19435", "--fill-features"]);
    let fit = folder.json(&format!("{line} --fill-features"));
    assert_eq!(fit["patients"], 19_435);
    assert_eq!(fit["filled"][0]["patients"], 984);
}
