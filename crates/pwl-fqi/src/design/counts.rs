//! How many patients stand behind each arm's estimates.

use std::collections::{BTreeMap, BTreeSet};

use super::encoding::{Encoding, Feature, Regressor};
use crate::engine::Visit;
use crate::{Eligibility, Error, Patients, SmallGroup};

/// The patients who have one level of each of some features, by the places of both. A number that
/// was always 0 or 1 has those two levels, and any other number has none.
pub type Group = Vec<(usize, usize)>;

/// One stage's analysed patients, counted by the arm that they received.
#[derive(Debug, Clone, PartialEq)]
pub struct ArmCounts {
    /// By arm.
    pub arms: Vec<usize>,
    /// For each feature, by level and then arm.
    pub features: Vec<Vec<usize>>,
    /// Each combination of levels that the model crosses and some patient has, by arm.
    pub interactions: Vec<(Group, Vec<usize>)>,
    /// The groups that are too small in some way that those counts do not show.
    pub rare: Vec<SmallGroup>,
}

impl ArmCounts {
    pub(super) fn new(
        encoding: &Encoding,
        patients: &Patients,
        stage: usize,
        arms: usize,
        visits: &[Visit],
    ) -> Result<Self, Error> {
        let rows = || visits.iter().map(|visit| visit.patient as usize);
        let each_level = |feature: &Feature| -> Result<Option<Vec<usize>>, Error> {
            Ok(match feature.levels() {
                Some(levels) => {
                    let labels = patients.labels(stage, &feature.name)?;
                    let places = labels.places(levels);
                    rows().map(|row| places[labels.code(row)?]).collect()
                }
                None => {
                    let numbers = patients.numbers(stage, &feature.name)?;
                    let level = |row: usize| [0.0, 1.0].iter().position(|&x| x == numbers[row]);
                    rows().map(level).collect()
                }
            })
        };
        let levels: Vec<_> =
            (encoding.features.iter().map(each_level)).collect::<Result<_, _>>()?;
        let count = |levels: usize, level: &dyn Fn(usize) -> usize| {
            let mut counts = vec![0; levels * arms];
            for (i, visit) in visits.iter().enumerate() {
                counts[level(i) * arms + usize::from(visit.arm)] += 1;
            }
            counts
        };
        let by_level = |(feature, levels): (&Feature, &Option<Vec<usize>>)| {
            let width = feature.levels().map_or(2, <[String]>::len);
            (levels.as_ref()).map_or(Vec::new(), |levels| count(width, &|i| levels[i]))
        };
        let crossed = |regressor: &Regressor| {
            let features = regressor.parts.iter().map(|part| part.feature);
            BTreeSet::from_iter(features.filter(|&feature| levels[feature].is_some()))
        };
        let mut interactions = Vec::new();
        for features in BTreeSet::from_iter(encoding.regressors.iter().map(crossed)) {
            if features.len() < 2 {
                continue;
            }
            let mut cells: BTreeMap<Group, Vec<usize>> = BTreeMap::new();
            for (i, visit) in visits.iter().enumerate() {
                let level = |&feature: &usize| Some((feature, levels[feature].as_ref()?[i]));
                let cell = cells.entry(features.iter().filter_map(level).collect());
                cell.or_insert_with(|| vec![0; arms])[usize::from(visit.arm)] += 1;
            }
            interactions.extend(cells);
        }
        interactions.sort_by_key(|(group, _)| group.len());
        let mut rare = Vec::new();
        for feature in (0..levels.len()).filter(|&feature| levels[feature].is_none()) {
            let numbers = patients.numbers(stage, &encoding.features[feature].name)?;
            let in_arm = |arm: usize| {
                let own = visits.iter().filter(|visit| usize::from(visit.arm) == arm);
                usual_value(own.map(|visit| numbers[visit.patient as usize]))
            };
            rare.extend(
                (0..arms)
                    .filter_map(in_arm)
                    .map(|usual| SmallGroup::Unusual { feature, usual }),
            );
        }
        Ok(Self {
            rare,
            arms: count(1, &|_| 0),
            features: encoding
                .features
                .iter()
                .zip(&levels)
                .map(by_level)
                .collect(),
            interactions,
        })
    }

    /// Adds the values that too few patients have in the columns that a stage's `rules` test.
    pub(super) fn with_tested(
        mut self,
        rules: &Eligibility,
        patients: &Patients,
        stage: usize,
    ) -> Result<Self, Error> {
        for test in &rules.tested {
            let labels = patients.labels(stage, &test.column)?;
            let (places, mut counts) = (labels.places(&test.values), vec![0; test.values.len()]);
            let known =
                (0..patients.ids().len()).filter_map(|patient| places[labels.code(patient)?]);
            known.for_each(|place| counts[place] += 1);
            let few = test
                .values
                .iter()
                .zip(counts)
                .filter(|&(_, count)| SmallGroup::is_small(count, 1));
            self.rare.extend(few.map(|(value, _)| SmallGroup::Tested {
                column: test.column.clone(),
                value: value.clone(),
            }));
        }
        Ok(self)
    }

    /// Everybody, each level and each interaction, with its patients by arm. A group comes before
    /// those that lie within it.
    pub fn groups(&self) -> impl Iterator<Item = (Group, &[usize])> {
        let levels = self
            .features
            .iter()
            .enumerate()
            .flat_map(|(feature, counts)| {
                let by_level = counts.chunks(self.arms.len()).enumerate();
                by_level.map(move |(level, by_arm)| (vec![(feature, level)], by_arm))
            });
        let interactions = self.interactions.iter();
        let interactions = interactions.map(|(group, by_arm)| (group.clone(), &by_arm[..]));
        let everybody = [(Group::new(), &self.arms[..])];
        everybody.into_iter().chain(levels).chain(interactions)
    }

    /// Whether these could be the counts of a stage with this encoding and so many arms.
    pub(crate) fn fit(&self, encoding: &Encoding, arms: usize) -> bool {
        let fits = |(feature, counts): (&Feature, &Vec<usize>)| match feature.levels() {
            Some(levels) => counts.len() == levels.len() * arms,
            None => counts.is_empty() || counts.len() == 2 * arms,
        };
        let is_level = |&(feature, level): &(usize, usize)| {
            (self.features.get(feature)).is_some_and(|counts| level < counts.len() / arms)
        };
        let is_group =
            |group: &Group| group.is_sorted_by(|a, b| a.0 < b.0) && group.iter().all(is_level);
        let is_counted =
            |(group, by_arm): &(Group, Vec<usize>)| by_arm.len() == arms && is_group(group);
        let is_known = |group: &SmallGroup| match group {
            SmallGroup::Levels(group) => is_group(group),
            SmallGroup::Unusual { feature, usual } => {
                usual.is_finite() && self.features.get(*feature).is_some_and(Vec::is_empty)
            }
            SmallGroup::Tested { .. } => true,
        };
        self.arms.len() == arms
            && self.features.len() == encoding.features.len()
            && encoding.features.iter().zip(&self.features).all(fits)
            && self.interactions.iter().all(is_counted)
            && self.rare.iter().all(is_known)
    }
}

/// The number that all but a few of an arm's patients have, if there is one and they are enough.
fn usual_value(numbers: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    let fewest = SmallGroup::FEWEST_PATIENTS;
    numbers.clone().take(fewest).find(|&usual| {
        let others = numbers.clone().filter(|&x| x != usual).take(fewest).count();
        SmallGroup::is_small(others, 1) && numbers.clone().count() >= others + fewest
    })
}
