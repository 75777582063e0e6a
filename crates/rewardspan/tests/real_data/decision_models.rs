//! Sick-Sicker (Alarid-Escudero and colleagues, 2023) and three benchmarks of MO-Gymnasium, against the
//! fronts of a linear program over occupancy measures.

use std::collections::BTreeMap;
use std::io::Read;

use serde_json::Value;

use crate::folder::{Folder, near};

const MODELS: &str = "../shared/data/decision-models";
const SICK_SICKER: &str = "--end Dead --end Age100 --rewards -cost,qaly --discount-rate 3%";

fn strategies() -> String {
    format!("sweep {MODELS}/sick_sicker_strategies.csv.gz --start start {SICK_SICKER}")
}

fn yearly(file: &str) -> String {
    format!("sweep {file} --start H@25 {SICK_SICKER}")
}

#[test]
#[ignore = "needs ../shared"]
fn every_listed_front_is_matched_point_for_point() {
    let folder = Folder::new();
    let sweep = |model: &str, options: &str| format!("sweep {MODELS}/{model}.csv {options}");
    let lines = [
        ("sick_sicker_strategies", strategies()),
        (
            "deep_sea_treasure",
            sweep(
                "deep_sea_treasure",
                "--start r0c0 --end done --gamma 0.99 --rewards treasure,time",
            ),
        ),
        (
            "resource_gathering",
            sweep(
                "resource_gathering",
                "--start r4c2g0m0 --end home --end killed --gamma 0.9 --rewards enemy,gold,gem",
            ),
        ),
        (
            "fruit_tree",
            sweep(
                "fruit_tree",
                "--start d0n0 --end done --rewards protein,carbs,fats,vitamins,minerals,water",
            ),
        ),
    ];
    let listed = folder.read(&format!("{MODELS}/fronts.csv"));
    for (model, line) in lines {
        let mut points = BTreeMap::<&str, Vec<(&str, f64)>>::new();
        for row in listed
            .lines()
            .map(|row| Vec::from_iter(row.split(',')))
            .filter(|row| row[0] == model)
        {
            points
                .entry(row[2])
                .or_default()
                .push((row[3], row[4].parse().unwrap()));
        }
        let found = folder.json(&line);
        let corners = found["front"].as_array().unwrap();
        assert_eq!(
            (corners.len(), &found["front_gap"]),
            (points.len(), &0.0.into()),
            "{model}"
        );
        for point in points.values() {
            let is_it = |corner: &Value| {
                let gap = |&(reward, total): &(&str, f64)| {
                    corner["totals"][reward].as_f64().unwrap() - total
                };
                point
                    .iter()
                    .all(|it| gap(it).abs() < 1e-7 + 1e-11 * it.1.abs())
            };
            assert!(corners.iter().any(is_it), "{model}: {point:?}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_strategies_have_their_published_costs_per_qaly() {
    let folder = Folder::new();
    let opening = "SoC is best up to 65,288 in cost for each unit of qaly, then B up to 104,461, then AB. A is never best.";
    assert!(folder.prose(&strategies()).starts_with(opening));
    let found = folder.json(&format!("{} --at-most cost=160000", strategies()));
    near(&found["constrained"]["totals"]["qaly"], 19.547_401_1, 1e-7);
}

#[test]
#[ignore = "needs ../shared"]
fn the_yearly_model_has_its_figures_in_any_currency() {
    let (folder, file) = (Folder::new(), format!("{MODELS}/sick_sicker_yearly.csv.gz"));
    let mut table = String::new();
    let packed = std::fs::File::open(folder.path(&file)).unwrap();
    flate2::read::GzDecoder::new(packed)
        .read_to_string(&mut table)
        .unwrap();
    let convert = |row: &str| {
        let (head, cost) = row.rsplit_once(',').unwrap();
        cost.parse().map_or(format!("{row}\n"), |cost: f64| {
            format!("{head},{}\n", 25_000.0 * cost)
        })
    };
    folder.write(
        "converted.csv",
        String::from_iter(table.lines().map(convert)),
    );
    let [own, converted] = [(&*file, 1.0), ("converted.csv", 25_000.0)].map(|(file, unit)| {
        let found = folder.json(&format!(
            "{} --rate {} --at-most cost={}",
            yearly(file),
            1e5 * unit,
            2e5 * unit
        ));
        assert_eq!(found["knots"].as_array().unwrap().len(), 75);
        near(
            &found["at_rate"]["totals"]["cost"],
            214_517.381 * unit,
            1e-3 * unit,
        );
        near(&found["at_rate"]["totals"]["qaly"], 21.919_708_6, 1e-7);
        near(&found["constrained"]["totals"]["qaly"], 21.684_117_3, 1e-7);
        let rates = found["front"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["rate_from"].as_f64().unwrap() / unit);
        Vec::from_iter(rates)
    });
    assert_eq!(own.len(), converted.len());
    assert!(
        own.iter()
            .zip(converted)
            .all(|(a, b)| (a - b).abs() <= 1e-7 * a)
    );
}

#[test]
#[ignore = "needs ../shared"]
fn every_gamma_on_icu_sepsis_has_the_survival_of_single_audits() {
    let (folder, model) = (
        Folder::new(),
        "audit ../shared/data/icu-sepsis/dynamics.npz --survival 714 --death 713",
    );
    let found = folder.json(&format!("{model} --gamma 0.99,0.95,0.91,0.9995,0.9..1"));
    for at in found["by_gamma"].as_array().unwrap() {
        for (design, pieces) in found["gamma_pieces"].as_object().unwrap() {
            let holding = pieces
                .as_array()
                .unwrap()
                .iter()
                .find(|it| it["to"].as_f64() > at["gamma"].as_f64());
            near(
                &holding.unwrap()["p_survival"],
                at["designs"][design]["p_survival"].as_f64().unwrap(),
                1e-10,
            );
        }
    }
}
