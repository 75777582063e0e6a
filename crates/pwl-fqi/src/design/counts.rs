//! How many patients stand behind each arm's estimates.

use super::encoding::{Encoding, Feature};
use crate::engine::Visit;
use crate::{Error, Patients};

/// One stage's analysed patients, counted by the arm that they received.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ArmCounts {
    /// By arm.
    pub arms: Vec<usize>,
    /// For each feature, by level and then arm. A number that was always 0 or 1 has those two
    /// levels, and any other number has none.
    pub features: Vec<Vec<usize>>,
}

impl ArmCounts {
    pub(super) fn new(
        encoding: &Encoding,
        patients: &Patients,
        stage: usize,
        arms: usize,
        visits: &[Visit],
    ) -> Result<Self, Error> {
        let count = |levels: usize, level: &dyn Fn(usize) -> Option<usize>| {
            let mut counts = vec![0; levels * arms];
            for visit in visits {
                counts[level(visit.patient as usize)? * arms + usize::from(visit.arm)] += 1;
            }
            Some(counts)
        };
        let by_level = |feature: &Feature| {
            let counts = match feature.levels() {
                Some(levels) => {
                    let labels = patients.labels(stage, &feature.name)?;
                    let places = labels.places(levels);
                    count(levels.len(), &|patient| places[labels.code(patient)?])
                }
                None => {
                    let numbers = patients.numbers(stage, &feature.name)?;
                    count(2, &|patient| {
                        [0.0, 1.0]
                            .iter()
                            .position(|&level| level == numbers[patient])
                    })
                }
            };
            Ok(counts.unwrap_or_default())
        };
        Ok(Self {
            arms: count(1, &|_| Some(0)).unwrap_or_default(),
            features: encoding
                .features
                .iter()
                .map(by_level)
                .collect::<Result<_, Error>>()?,
        })
    }
}
