//! The body of a model of format 3, which this version writes: a body of [format 2](super::format2)
//! with no replicates, and then a list of sections.
//!
//! To store something new, add a variant at the end of [`Section`]. bincode writes a variant by its
//! place, so older files still open, and simply lack it. Never change or move a variant that a
//! release wrote. If a release has written this format, also raise the envelope's number, so that
//! the older program says that the file is newer.

use mdp_core::Delta;
use pwl_fqi::{FittedModel, Kind, StageModel};
use serde::{Deserialize, Serialize};

use super::format1::{Inconsistency, each};
use super::format2::{self, Group};
use crate::trial::Layout;

#[derive(Serialize, Deserialize)]
pub(super) struct Body<'a> {
    core: format2::Body<'a>,
    sections: Vec<Section>,
}

#[derive(Serialize, Deserialize)]
enum Section {
    Outcomes(Vec<Outcome>),
    /// How many replicates were drawn, and their spreads by stage and then stratum.
    Spreads(usize, Vec<Vec<Vec<Spread>>>),
    /// By stage, the small groups that its counts do not show.
    RareGroups(Vec<Vec<SmallGroup>>),
    /// Each labelled column, with each of its codes and that code's label.
    Codebook(Vec<(String, Vec<(String, String)>)>),
}

#[derive(Serialize, Deserialize)]
struct Outcome {
    name: String,
    unit: Option<String>,
    measure: String,
    label: Option<String>,
    lower_is_better: bool,
    kind: Kind,
    bounds: Option<[f64; 2]>,
    period: Period,
}

#[derive(Serialize, Deserialize)]
enum Period {
    EachStage,
    Final,
    /// With the column of times, and the horizon.
    Horizon(String, f64),
}

#[derive(Serialize, Deserialize)]
struct Spread {
    arms: [usize; 2],
    is_of_small_groups: bool,
    freedom: f64,
    unknown: Vec<Vec<f64>>,
    deltas: Vec<f64>,
    factors: Vec<Vec<f64>>,
    correlation: Option<f64>,
}

#[derive(Serialize, Deserialize)]
enum SmallGroup {
    Levels(Group),
    /// With the feature's place, and its usual value.
    Unusual(usize, f64),
    /// With the column, and the value.
    Tested(String, String),
}

impl<'a> Body<'a> {
    pub(super) fn of(layout: &Layout, model: &'a FittedModel) -> Self {
        let stages = || model.stages().iter();
        let rare =
            |stage: &StageModel| each(stage.counts().into_iter().flat_map(|it| it.rare.clone()));
        let mut sections = vec![
            Section::Outcomes(each(model.outcomes().iter().cloned())),
            Section::RareGroups(stages().map(rare).collect()),
            Section::Codebook(layout.codebook.clone()),
        ];
        if model.replicates() > 0 {
            let spreads = |stage: &StageModel| stage.spreads().iter().map(each).collect();
            sections.push(Section::Spreads(
                model.replicates(),
                stages().map(spreads).collect(),
            ));
        }
        Self {
            core: format2::Body::of(layout, model),
            sections,
        }
    }

    pub(super) fn open(self) -> Result<(Layout, FittedModel), Inconsistency> {
        let (mut layout, mut model) = self.core.open()?;
        for section in self.sections {
            match section {
                Section::Outcomes(outcomes) => {
                    let two = each::<_, pwl_fqi::Outcome>(outcomes).try_into();
                    model = model
                        .with_outcomes(two.map_err(|_| Inconsistency::InvalidModel("outcomes"))?);
                }
                Section::Spreads(replicates, stages) => {
                    let strata = |strata: Vec<Vec<Spread>>| strata.into_iter().map(each).collect();
                    model =
                        model.with_spreads(replicates, stages.into_iter().map(strata).collect())?;
                }
                Section::RareGroups(stages) => {
                    model = model.with_rare_groups(stages.into_iter().map(each).collect())?;
                }
                Section::Codebook(codebook) => layout.codebook = codebook,
            }
        }
        Ok((layout, model))
    }
}

impl From<pwl_fqi::Outcome> for Outcome {
    fn from(own: pwl_fqi::Outcome) -> Self {
        Self {
            name: own.name,
            unit: own.unit,
            measure: own.measure,
            label: own.label,
            lower_is_better: own.direction == pwl_fqi::Direction::Lower,
            kind: own.kind,
            bounds: own.bounds,
            period: match own.period {
                pwl_fqi::Period::EachStage => Period::EachStage,
                pwl_fqi::Period::Final => Period::Final,
                pwl_fqi::Period::Horizon { time, until } => Period::Horizon(time, until),
            },
        }
    }
}

impl From<Outcome> for pwl_fqi::Outcome {
    fn from(stored: Outcome) -> Self {
        Self {
            name: stored.name,
            unit: stored.unit,
            measure: stored.measure,
            label: stored.label,
            direction: match stored.lower_is_better {
                true => pwl_fqi::Direction::Lower,
                false => pwl_fqi::Direction::Higher,
            },
            kind: stored.kind,
            bounds: stored.bounds,
            period: match stored.period {
                Period::EachStage => pwl_fqi::Period::EachStage,
                Period::Final => pwl_fqi::Period::Final,
                Period::Horizon(time, until) => pwl_fqi::Period::Horizon { time, until },
            },
        }
    }
}

impl From<&pwl_fqi::Spread> for Spread {
    fn from(own: &pwl_fqi::Spread) -> Self {
        Self {
            arms: own.arms,
            is_of_small_groups: own.is_of_small_groups,
            freedom: own.freedom,
            unknown: own.unknown.clone(),
            deltas: each(own.deltas.iter().copied()),
            factors: own.factors.clone(),
            correlation: own.correlation,
        }
    }
}

impl From<Spread> for pwl_fqi::Spread {
    fn from(stored: Spread) -> Self {
        Self {
            arms: stored.arms,
            is_of_small_groups: stored.is_of_small_groups,
            freedom: stored.freedom,
            unknown: stored.unknown,
            // A number that is no δ leaves a factor without one, which the model refuses.
            deltas: stored.deltas.into_iter().flat_map(Delta::new).collect(),
            factors: stored.factors,
            correlation: stored.correlation,
        }
    }
}

impl From<pwl_fqi::SmallGroup> for SmallGroup {
    fn from(own: pwl_fqi::SmallGroup) -> Self {
        match own {
            pwl_fqi::SmallGroup::Levels(group) => Self::Levels(group),
            pwl_fqi::SmallGroup::Unusual { feature, usual } => Self::Unusual(feature, usual),
            pwl_fqi::SmallGroup::Tested { column, value } => Self::Tested(column, value),
        }
    }
}

impl From<SmallGroup> for pwl_fqi::SmallGroup {
    fn from(stored: SmallGroup) -> Self {
        match stored {
            SmallGroup::Levels(group) => Self::Levels(group),
            SmallGroup::Unusual(feature, usual) => Self::Unusual { feature, usual },
            SmallGroup::Tested(column, value) => Self::Tested { column, value },
        }
    }
}
