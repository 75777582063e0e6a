//! Attempts to recover a trial's patients from the files that are handed out.

use faer::Mat;
use faer::linalg::solvers::SolveLstsq;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rewardspan_io::Source;
use rewardspan_io::trial::StoredModel;
use serde_json::Value;

use crate::folder::{Folder, csv};

const PATIENTS: usize = 40;
const FIT: &str = "fit trial.csv --rewards relief,sleep --out new.model";
/// The released version's fit of [`trial`], with 200 replicates.
const OLD: &str = "../fixtures/trials/format2_replicates.model";

/// Whether a patient received arm A, and both outcomes.
type Patient = (bool, [f64; 2]);

fn trial() -> Vec<Patient> {
    let patient = |i: usize| {
        (
            (i * i % 7).is_multiple_of(2),
            [i * 37 % 41, i * i % 23].map(|y| y as f64),
        )
    };
    (0..PATIENTS).map(patient).collect()
}

fn fit(folder: &Folder, patients: &[Patient], flags: &str) {
    let row = |(in_a, [relief, sleep]): &Patient| {
        format!("{},{relief},{sleep}", ["B", "A"][usize::from(*in_a)])
    };
    folder.write(
        "trial.csv",
        csv("action,relief,sleep", patients.iter().map(row)),
    );
    folder.run(&format!("{FIT} {flags}"));
}

fn model_in(folder: &Folder, name: &str) -> StoredModel {
    StoredModel::read(&Source::open(&folder.path(name)).unwrap()).unwrap()
}

/// All that the aid of a model holds of it.
fn aid_of(folder: &Folder, model: &str) -> Value {
    let page = folder.run(&format!("aid {model} --out -"));
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

/// How often each replicate draws each patient, which anybody can work out from the default seed.
fn draws(replicates: usize) -> Vec<[f64; PATIENTS]> {
    let mut seeds = Pcg64::seed_from_u64(0);
    let counts = |_| {
        let (mut draws, mut counts) = (Pcg64::seed_from_u64(seeds.random()), [0.0; PATIENTS]);
        (0..PATIENTS).for_each(|_| counts[draws.random_range(0..PATIENTS as u32) as usize] += 1.0);
        counts
    };
    (0..replicates).map(counts).collect()
}

/// How many patients' arms and outcomes follow from the means in a stored model.
///
/// If patient `i` is drawn `c_i` times, and `a_i` is 1 in an arm and 0 elsewhere, that arm's mean `m`
/// has `Σ c_i·(a_i·y_i − m·a_i) = 0`. That is linear in `a_i·y_i` and `a_i`.
fn recovered(folder: &Folder, model: &str) -> usize {
    let model = model_in(folder, model).model;
    let (stage, sizes) = (&model.stages()[0], model.outcome_sizes());
    let (fit, replicates) = (&stage.stratum(0).q, &stage.stratum(0).replicates);
    let solve = |arm: usize, outcome: usize| {
        let mean = fit.coefficients_at(outcome as f64)[arm];
        let errors = replicates
            .iter()
            .map(|it| it.coefficients_at(outcome as f64)[arm]);
        let drawn = draws(replicates.len()).into_iter().zip(errors);
        let equations = Vec::from_iter(drawn.chain([([1.0; PATIENTS], 0.0)]));
        // The first row gives the arm's size. The last rows pick the least of many solutions.
        let rows = 1 + equations.len();
        let system = Mat::from_fn(rows + 2 * PATIENTS, 2 * PATIENTS, |row, j| match row {
            0 => f64::from(j >= PATIENTS),
            _ if row >= rows => 1e-7 * f64::from(row - rows == j),
            _ => {
                let (counts, error) = &equations[row - 1];
                counts[j % PATIENTS] * if j < PATIENTS { 1.0 } else { -(mean + error) }
            }
        });
        let size = stage.counts().unwrap().arms[arm] as f64;
        let sums = Mat::from_fn(system.nrows(), 1, |row, _| size * f64::from(row == 0));
        system.qr().solve_lstsq(&sums)
    };
    let solutions = [0, 1].map(|arm| [0, 1].map(|outcome| solve(arm, outcome)));
    let is_found = |(i, (in_a, outcomes)): &(usize, Patient)| {
        (0..2).all(|k| {
            let own = &solutions[usize::from(!in_a)][k];
            (own[(PATIENTS + i, 0)] - 1.0).abs() < 0.1
                && (sizes[k] * own[(*i, 0)] - outcomes[k]).abs() < 0.5
        })
    };
    trial().into_iter().enumerate().filter(is_found).count()
}

#[test]
fn the_replicates_of_format_2_give_every_patient_away_and_todays_model_none() {
    let folder = Folder::new();
    assert_eq!(recovered(&folder, OLD), PATIENTS);
    fit(&folder, &trial(), "");
    assert_eq!(recovered(&folder, "new.model"), 0);
    folder.write("again.model", model_in(&folder, OLD).to_bytes());
    assert_eq!(recovered(&folder, "again.model"), 0);
}

/// No attack can tell apart two trials that give the same file.
#[test]
fn two_trials_in_which_most_patients_differ_give_the_same_spreads_and_the_same_aid() {
    let (folder, mut patients) = (Folder::new(), trial());
    // A stored model's coefficients are exact, so their last bit depends on the order of a sum.
    let spreads = || {
        model_in(&folder, "new.model").model.stages()[0]
            .spreads()
            .into_owned()
    };
    let (mut draws, mut seen) = (Pcg64::seed_from_u64(1), Vec::new());
    let twin = (0..200).find_map(|_| {
        patients.shuffle(&mut draws);
        fit(&folder, &patients, "");
        let files = (spreads(), aid_of(&folder, "new.model"));
        let twin = seen.iter().position(|(known, _)| *known == files);
        seen.push((files, patients.clone()));
        twin
    });
    let twin = &seen[twin.expect("two trials give the same files")].1;
    let same = patients.iter().zip(twin).filter(|(a, b)| a == b);
    assert!(same.count() < PATIENTS / 5);
}

#[test]
fn the_aid_of_an_old_model_holds_no_more_than_that_of_a_new_one() {
    let folder = Folder::new();
    fit(&folder, &trial(), "");
    let aid = aid_of(&folder, OLD);
    assert_eq!(aid, aid_of(&folder, "new.model"));
    assert_eq!(aid["hasIntervals"], true);
}

#[test]
fn a_model_does_not_grow_with_its_replicates() {
    let folder = Folder::new();
    let [few, many] = [20, 2000].map(|replicates| {
        fit(&folder, &trial(), &format!("--bootstrap {replicates}"));
        folder.path("new.model").metadata().unwrap().len()
    });
    assert_eq!(few, many);
}
