//! The groups of patients that are too small to be described to others.

use std::collections::BTreeSet;

use super::functions::Functions;
use crate::design::clusters::Clusters;
use crate::engine::{Component, Rows, Weights};
use crate::model::subspace::Subspace;
use crate::{ArmCounts, Encoding, FittedModel, Group, StageModel};

/// Patients whom a model describes so closely that it gives their own values away.
#[derive(Debug, Clone, PartialEq)]
pub enum SmallGroup {
    /// Those who have some levels, or everybody. An arm has under five of them, or under four more
    /// than it has coefficients for them alone, or has them in under five clusters.
    Levels(Group),
    /// Those whose number differs from the one that all but a few in some arm have.
    Unusual {
        /// The feature's place.
        feature: usize,
        /// The number that the others have.
        usual: f64,
    },
    /// The few patients who have this value in a column that the stage's rules test.
    Tested {
        /// The column.
        column: String,
        /// The value.
        value: String,
    },
}

impl SmallGroup {
    /// No figure that is handed out rests on fewer patients than this.
    pub const FEWEST_PATIENTS: usize = 5;

    /// Whether so many patients are some, but too few for so many coefficients of their own.
    pub(crate) fn is_small(patients: usize, coefficients: usize) -> bool {
        (1..Self::FEWEST_PATIENTS + coefficients.saturating_sub(1)).contains(&patients)
    }

    /// Who they are, such as `site is north`.
    pub fn describe(&self, encoding: &Encoding) -> String {
        let test = |&(feature, level): &(usize, usize)| {
            let feature = &encoding.features[feature];
            format!("{} is {}", feature.name, feature.level_name(level))
        };
        match self {
            Self::Levels(group) if group.is_empty() => "everybody".to_owned(),
            Self::Levels(group) => Vec::from_iter(group.iter().map(test)).join(" and "),
            Self::Unusual { feature, usual } => {
                format!("{} is not {usual}", encoding.features[*feature].name)
            }
            Self::Tested { column, value } => format!("{column} is {value}"),
        }
    }

    fn is_within(&self, wider: &Self, encoding: &Encoding) -> bool {
        match (self, wider) {
            (Self::Levels(own), Self::Levels(wider)) => wider.iter().all(|it| own.contains(it)),
            (_, Self::Levels(everybody)) if everybody.is_empty() => {
                !matches!(self, Self::Tested { .. })
            }
            (Self::Tested { .. }, _) => self.describe(encoding) == wider.describe(encoding),
            _ => self == wider,
        }
    }
}

impl ArmCounts {
    /// Adds the groups in which too few patients, or too few clusters, have some outcome, though
    /// enough patients were analysed.
    pub(crate) fn add_thin(
        &mut self,
        encoding: &Encoding,
        rows: &Rows,
        weights: &Weights,
        clusters: Option<&Clusters>,
    ) {
        let (functions, mut found) = (Functions(encoding), Vec::new());
        for outcome in 0..rows.outcomes() {
            let weights = weights.of(Component::Reward(outcome));
            if clusters.is_none() && weights.iter().all(|&weight| weight > 0.0) {
                continue;
            }
            for (group, members) in functions.members(self, rows) {
                let (mut by_arm, mut units) =
                    (vec![0; rows.arms], vec![BTreeSet::new(); rows.arms]);
                for row in members.into_iter().filter(|&row| weights[row] > 0.0) {
                    let (arm, patient) =
                        (usize::from(rows.visits[row].arm), rows.visits[row].patient);
                    by_arm[arm] += 1;
                    units[arm].extend(clusters.map(|clusters| clusters.of(patient as usize)));
                }
                let has_few = units.iter().any(|own| SmallGroup::is_small(own.len(), 1));
                if has_few || functions.is_small(&group, &by_arm) {
                    found.push(SmallGroup::Levels(group));
                }
            }
        }
        self.rare.extend(found);
    }
}

impl FittedModel {
    /// Every stage's small groups, such as `stage 1: site is north`, if the model has counts.
    pub fn small_groups(&self) -> Option<Vec<String>> {
        let mut all = Vec::new();
        for (number, stage) in (1..).zip(&self.stages) {
            let describe =
                |group: SmallGroup| format!("stage {number}: {}", group.describe(&stage.encoding));
            all.extend(stage.small_groups()?.into_iter().map(describe));
        }
        Some(all)
    }
}

impl StageModel {
    /// The groups whose own values this stage gives away. None lies within an earlier one.
    /// A model that was stored in format 1 has no counts to find them by.
    pub fn small_groups(&self) -> Option<Vec<SmallGroup>> {
        let (counts, functions) = (self.counts.as_ref()?, Functions(&self.encoding));
        let counted = counts
            .groups()
            .filter(|(group, by_arm)| functions.is_small(group, by_arm));
        let counted = counted.map(|(group, _)| SmallGroup::Levels(group));
        let mut small: Vec<SmallGroup> = Vec::new();
        for group in counted.chain(counts.rare.iter().cloned()) {
            if !small
                .iter()
                .any(|wider| group.is_within(wider, &self.encoding))
            {
                small.push(group);
            }
        }
        Some(small)
    }

    /// The changes of one arm's coefficients that move the Q of small groups alone.
    pub(crate) fn hidden_directions(&self) -> Subspace {
        let groups = self.small_groups().unwrap_or_default();
        match self.encoding.states().is_some() || groups.contains(&SmallGroup::Levels(Group::new()))
        {
            true => Subspace::default(),
            false => Functions(&self.encoding).hiding(&groups),
        }
    }
}
