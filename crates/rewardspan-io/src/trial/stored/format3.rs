//! The body of a model of format 3, which this version writes. It has no replicates, and ends with a
//! list of sections.
//!
//! To store something new, add a variant at the end of [`Section`]. bincode writes a variant by its
//! place, so older files still open, and simply lack it. Never change or move a variant that a
//! release wrote. If a release has written this format, also raise the envelope's number, so that
//! the older program says that the file is newer.

use std::borrow::Cow;

use mdp_core::Delta;
use pwl_fqi::engine::{self, OutcomeFit, QFunction, Target};
use pwl_fqi::{FittedModel, Glossary, Kind, Mixture, Role, StageModel};
use serde::{Deserialize, Serialize};

use super::format1::{Inconsistency, Redundancy, each};
use super::format2::{Frame, Group, Table, method};
use crate::trial::Layout;

/// It borrows the coefficients of a model that is being written, which can take a gigabyte.
#[derive(Serialize, Deserialize)]
pub(super) struct Body<'a> {
    table: Table,
    outcomes: Vec<Outcome>,
    /// How many of them count.
    counted: usize,
    /// Whether the fit was by dynamic weighted least squares, and not by Q-learning.
    regrets: bool,
    finished_early: bool,
    level: f64,
    stages: Vec<(Frame, Vec<Stratum<'a>>)>,
    sections: Vec<Section>,
}

#[derive(Serialize, Deserialize)]
struct Stratum<'a> {
    coefficients: Coefficients<'a>,
    redundancies: Vec<Redundancy>,
}

#[derive(Serialize, Deserialize)]
enum Coefficients<'a> {
    /// The knots, and the coefficients at each.
    Knots(Cow<'a, [f64]>, Cow<'a, [f64]>),
    /// At the last stage, each outcome's own regression.
    Outcomes(Vec<(Link, Cow<'a, [f64]>)>),
}

#[derive(Serialize, Deserialize)]
enum Link {
    Identity,
    Logit(f64),
    Fraction(f64),
    Competing(f64, u8),
}

#[derive(Serialize, Deserialize)]
enum Section {
    /// How many replicates were drawn, and their spreads by stage and then stratum.
    Spreads(usize, Vec<Vec<Vec<Spread>>>),
    /// By stage, the small groups that its counts do not show.
    RareGroups(Vec<Vec<SmallGroup>>),
    /// Each labelled column, with each of its codes and that code's label.
    Codebook(Vec<(String, Vec<(String, String)>)>),
    /// By stage, what stands in for a feature that a patient lacks.
    Fills(Vec<Vec<Fill>>),
    /// Each field is that of a [`Glossary`].
    Glossary {
        titles: Vec<(String, String)>,
        labels: Vec<(String, String)>,
        units: Vec<(String, [String; 2])>,
        varying: Vec<String>,
    },
    /// By stage, the column of arms. It follows the glossary, of which it is a part.
    Actions(Vec<String>),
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
    size: f64,
    /// It means something only for a further outcome.
    worth: f64,
}

#[derive(Serialize, Deserialize)]
enum Period {
    EachStage,
    Final,
    /// With the columns of times and of statuses, and the horizon.
    Horizon([String; 2], f64),
}

#[derive(Serialize, Deserialize)]
struct Spread {
    arms: [usize; 2],
    is_of_small_groups: bool,
    freedom: f64,
    unknown: Vec<Vec<f64>>,
    over: Over,
    factors: Vec<Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
enum Over {
    Deltas(Vec<f64>),
    Outcomes(Vec<Vec<f64>>),
}

#[derive(Serialize, Deserialize)]
enum SmallGroup {
    Levels(Group),
    /// With the feature's place, and its usual value.
    Unusual(usize, f64),
    /// With the column, and the value.
    Tested(String, String),
}

#[derive(Serialize, Deserialize)]
struct Fill {
    column: String,
    value: FillValue,
    indicator: Option<String>,
}

#[derive(Serialize, Deserialize)]
enum FillValue {
    Number(f64),
    Level(String),
}

impl<'a> Body<'a> {
    pub(super) fn of(layout: &Layout, model: &'a FittedModel) -> Self {
        let stages = || model.stages().iter();
        let rare =
            |stage: &StageModel| each(stage.counts().into_iter().flat_map(|it| it.rare.clone()));
        let mut sections = vec![
            Section::RareGroups(stages().map(rare).collect()),
            Section::Codebook(layout.codebook.clone()),
        ];
        if stages().any(|stage| !stage.encoding().fills.is_empty()) {
            let fills = |stage: &StageModel| each(stage.encoding().fills.iter().cloned());
            sections.push(Section::Fills(stages().map(fills).collect()));
        }
        if *model.glossary() != Glossary::default() {
            let Glossary {
                titles,
                labels,
                units,
                varying,
                actions,
            } = model.glossary().clone();
            sections.push(Section::Glossary {
                titles,
                labels,
                units,
                varying,
            });
            sections.push(Section::Actions(actions));
        }
        if model.replicates() > 0 {
            let spreads = |stage: &StageModel| stage.spreads().iter().map(each).collect();
            sections.push(Section::Spreads(
                model.replicates(),
                stages().map(spreads).collect(),
            ));
        }
        let (mixture, method) = (model.stages()[0].mixture(), model.method());
        let outcomes = model.outcomes().iter().cloned().zip(mixture.sizes());
        let stage = |stage: &'a StageModel| {
            let strata = (0..stage.strata()).map(|place| &stage.stratum(place).q);
            (stage.into(), each(strata))
        };
        Self {
            table: layout.into(),
            outcomes: outcomes
                .map(|(own, &size)| Outcome::of(own, size))
                .collect(),
            counted: mixture.counted(),
            regrets: method.target == Target::Regret,
            finished_early: method.finished_early,
            level: method.level.get(),
            stages: stages().map(stage).collect(),
            sections,
        }
    }

    pub(super) fn open(self) -> Result<(Layout, FittedModel), Inconsistency> {
        let sizes = self.outcomes.iter().map(|outcome| outcome.size).collect();
        let outcomes = self.outcomes.into_iter().enumerate();
        let outcomes = Vec::from_iter(outcomes.map(|(k, own)| own.open(Role::at(k, self.counted))));
        let mixture = Mixture::new(outcomes.iter().map(|outcome| outcome.role).collect(), sizes)
            .ok_or(Inconsistency::InvalidModel("outcomes"))?;
        let ends = mixture.ends();
        let stages = self.stages.into_iter().map(|(frame, strata)| {
            frame.open(
                &mixture,
                strata
                    .into_iter()
                    .map(|stratum| stratum.open(&ends))
                    .collect(),
            )
        });
        let method = method(self.regrets, self.finished_early, self.level)?;
        let mut model = FittedModel::new(outcomes, stages.collect::<Result<_, _>>()?, method)?;
        let mut layout = Layout::from(self.table);
        for section in self.sections {
            match section {
                Section::Spreads(replicates, stages) => {
                    let strata = |strata: Vec<Vec<Spread>>| strata.into_iter().map(each).collect();
                    model =
                        model.with_spreads(replicates, stages.into_iter().map(strata).collect())?;
                }
                Section::RareGroups(stages) => {
                    model = model.with_rare_groups(stages.into_iter().map(each).collect())?;
                }
                Section::Codebook(codebook) => layout.codebook = codebook,
                Section::Fills(stages) => {
                    model = model.with_fills(stages.into_iter().map(each).collect())?;
                }
                Section::Glossary {
                    titles,
                    labels,
                    units,
                    varying,
                } => {
                    model = model.with_glossary(Glossary {
                        titles,
                        labels,
                        units,
                        varying,
                        actions: Vec::new(),
                    });
                }
                Section::Actions(actions) => {
                    let glossary = Glossary {
                        actions,
                        ..model.glossary().clone()
                    };
                    model = model.with_glossary(glossary);
                }
            }
        }
        Ok((layout, model))
    }
}

impl<'a> From<&'a QFunction> for Stratum<'a> {
    fn from(q: &'a QFunction) -> Self {
        let link = |own: &OutcomeFit| match own.link {
            engine::Link::Identity => Link::Identity,
            engine::Link::Logit(bound) => Link::Logit(bound),
            engine::Link::Fraction(bound) => Link::Fraction(bound),
            engine::Link::Competing(bound, group) => Link::Competing(bound, group),
        };
        let stored = |dropped: &pwl_fqi::Redundancy| Redundancy {
            arm: dropped.arm,
            regressor: dropped.regressor,
            direction: dropped.direction.clone(),
        };
        Self {
            coefficients: match q.outcomes() {
                [] => Coefficients::Knots(q.knots().into(), q.coefficients().into()),
                all => Coefficients::Outcomes(
                    all.iter()
                        .map(|own| (link(own), Cow::from(&own.coefficients)))
                        .collect(),
                ),
            },
            redundancies: q.redundancies().iter().map(stored).collect(),
        }
    }
}

impl Stratum<'_> {
    /// `ends` holds each outcome's scaled weights.
    fn open(self, ends: &[[f64; 2]]) -> Option<pwl_fqi::Stratum> {
        let fit = |((link, coefficients), &ends): ((Link, Cow<[f64]>), _)| OutcomeFit {
            link: match link {
                Link::Identity => engine::Link::Identity,
                Link::Logit(bound) => engine::Link::Logit(bound),
                Link::Fraction(bound) => engine::Link::Fraction(bound),
                Link::Competing(bound, group) => engine::Link::Competing(bound, group),
            },
            ends,
            coefficients: coefficients.into(),
        };
        let redundancies = each(self.redundancies);
        let q = match self.coefficients {
            Coefficients::Knots(knots, all) => {
                QFunction::new(knots.into(), all.into(), redundancies)
            }
            Coefficients::Outcomes(all) => {
                QFunction::from_outcomes(all.into_iter().zip(ends).map(fit).collect(), redundancies)
            }
        };
        Some(pwl_fqi::Stratum {
            q: q?,
            replicates: Vec::new(),
        })
    }
}

impl Outcome {
    fn of(own: pwl_fqi::Outcome, size: f64) -> Self {
        Self {
            size,
            worth: own.role.ends()[0],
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
                pwl_fqi::Period::Horizon {
                    time,
                    status,
                    until,
                } => Period::Horizon([time, status], until),
            },
        }
    }

    fn open(self, role: Role) -> pwl_fqi::Outcome {
        pwl_fqi::Outcome {
            role: match role {
                Role::Further { .. } => Role::Further { worth: self.worth },
                role => role,
            },
            name: self.name,
            unit: self.unit,
            measure: self.measure,
            label: self.label,
            direction: match self.lower_is_better {
                true => pwl_fqi::Direction::Lower,
                false => pwl_fqi::Direction::Higher,
            },
            kind: self.kind,
            bounds: self.bounds,
            period: match self.period {
                Period::EachStage => pwl_fqi::Period::EachStage,
                Period::Final => pwl_fqi::Period::Final,
                Period::Horizon([time, status], until) => pwl_fqi::Period::Horizon {
                    time,
                    status,
                    until,
                },
            },
        }
    }
}

impl From<pwl_fqi::Fill> for Fill {
    fn from(own: pwl_fqi::Fill) -> Self {
        Self {
            column: own.column,
            value: match own.value {
                pwl_fqi::FillValue::Number(number) => FillValue::Number(number),
                pwl_fqi::FillValue::Level(level) => FillValue::Level(level),
            },
            indicator: own.indicator,
        }
    }
}

impl From<Fill> for pwl_fqi::Fill {
    fn from(stored: Fill) -> Self {
        Self {
            column: stored.column,
            value: match stored.value {
                FillValue::Number(number) => pwl_fqi::FillValue::Number(number),
                FillValue::Level(level) => pwl_fqi::FillValue::Level(level),
            },
            indicator: stored.indicator,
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
            over: match own.over.clone() {
                pwl_fqi::Over::Deltas(deltas) => Over::Deltas(each(deltas)),
                pwl_fqi::Over::Outcomes(correlations) => Over::Outcomes(correlations),
            },
            factors: own.factors.clone(),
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
            over: match stored.over {
                // A number that is no δ leaves a factor without one, which the model refuses.
                Over::Deltas(deltas) => {
                    pwl_fqi::Over::Deltas(deltas.into_iter().flat_map(Delta::new).collect())
                }
                Over::Outcomes(correlations) => pwl_fqi::Over::Outcomes(correlations),
            },
            factors: stored.factors,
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
