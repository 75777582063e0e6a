//! Advice for patients: which arm is best over which range of δ.

mod adviser;

use std::collections::BTreeMap;
use std::ops::Deref;

use mdp_core::{Delta, Names, Progress, Range};
use rewardspan_estimate::Estimate;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use self::adviser::{Adviser, Answer, Reply};
use crate::design::scale::Scale;
use crate::engine::{ArmSet, Target};
use crate::inference::intervals::Difference;
use crate::{Error, FittedModel, Glossary, Level, Outcome, Patients, StageId};

/// What to ask of a model.
#[derive(Debug, Clone, Copy, Default)]
pub struct Question {
    /// Only the stage with this [number](StageId::number), as a user would give it.
    pub stage: Option<usize>,
    /// Also each arm's Q at this δ and, from a bootstrapped model, the contrasts.
    pub delta: Option<Delta>,
}

/// The advice for some patients. It is stored compactly, and spelt out one patient at a time.
#[derive(Debug, Clone)]
pub struct Advice {
    /// The model's outcomes.
    pub outcomes: Vec<Outcome>,
    /// The δ that was asked about.
    pub delta: Option<Delta>,
    /// The model's bootstrap replicates. With 0, every range is a point estimate.
    pub replicates: usize,
    /// The level of the intervals.
    pub level: Level,
    /// Whether the model was fitted to arms that were not randomised.
    pub observational: bool,
    /// The model's names and units.
    pub glossary: Glossary,
    ids: Names,
    stages: Vec<StageAdvice>,
}

#[derive(Debug, Clone)]
struct StageAdvice {
    stage: StageId,
    arms: Vec<String>,
    scale: Scale,
    replies: Vec<Reply>,
}

/// The advice for one patient at one stage.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PatientAdvice<'a> {
    /// The patient.
    pub id: &'a str,
    /// The stage.
    pub stage: StageId,
    /// The best arms along δ. The ranges cover [0, 1], unless no arm can be estimated.
    pub ranges: Vec<Choice<'a>>,
    /// Open arms that are best on no range.
    pub dominated: Vec<&'a str>,
    /// Those of them whose interval puts them behind the best arm at every δ, from a bootstrapped model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clearly_dominated: Option<Vec<&'a str>>,
    /// Open arms whose Q cannot be estimated for this patient.
    pub not_estimable: Vec<&'a str>,
    /// The reason for each of those.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub why_not_estimable: BTreeMap<&'a str, &'a str>,
    /// Arms that the patient may not be given.
    pub closed: Vec<&'a str>,
    /// Features in which the patient lies outside the range of the trial.
    pub outside_trial: &'a [String],
    /// Features that the patient lacks, and that were filled as in the trial.
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    pub filled: &'a [String],
    /// Each open arm's Q at the δ that was asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub q: Option<BTreeMap<&'a str, Option<f64>>>,
    /// At the last stage, what each estimable arm is expected to give of each outcome from there on, in
    /// the measure's own sign. It is there if a δ was asked about, or the outcomes are more than two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub predictions: Option<BTreeMap<&'a str, Vec<f64>>>,
    /// Each difference between two arms at that δ, from a bootstrapped model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contrasts: Option<Vec<Contrast<'a>>>,
    /// Where the data cannot tell the best arm from all others, from a bootstrapped model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undecided: Option<&'a [Range]>,
}

/// The best arms over one range of δ.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Choice<'a> {
    /// The range, which has positive width.
    #[serde(flatten)]
    pub range: Range,
    /// The best arm, or several that tie.
    pub actions: Vec<&'a str>,
}

/// `Q(a) − Q(b)` with its interval.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Contrast<'a> {
    /// The arms `a` and `b`.
    pub actions: [&'a str; 2],
    /// The difference.
    #[serde(flatten)]
    pub difference: &'a Estimate,
}

impl Deref for Contrast<'_> {
    type Target = Estimate;

    fn deref(&self) -> &Estimate {
        self.difference
    }
}

/// A stage at which a patient gets no advice.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Skipped<'a> {
    /// The patient.
    pub id: &'a str,
    /// The stage.
    pub stage: StageId,
    /// Why.
    pub reason: &'a str,
}

impl FittedModel {
    /// Advises each patient at every stage that they face and have the features for.
    ///
    /// # Errors
    /// When the model has no such stage, a feature has labels in place of numbers, a column that
    /// the question needs is absent, or `progress` stops the work. A stage is only skipped for
    /// an absent column if the patients have all the columns of some other stage.
    pub fn advise(
        &self,
        patients: &Patients,
        question: Question,
        progress: &Progress,
    ) -> Result<Advice, Error> {
        let _span = tracing::info_span!("advise", patients = patients.ids().len()).entered();
        let count = self.stages.len();
        let delta = question.delta.or(self.outcomes[0].role.only_delta());
        let asked = match question.stage {
            None => 0..count,
            Some(stage) if (1..=count).contains(&stage) => stage - 1..stage,
            Some(stage) => {
                return Err(Error::NoSuchStage {
                    stage,
                    stages: count,
                });
            }
        };
        let advisers: Vec<_> = asked
            .clone()
            .map(|t| Adviser::new(&self.stages[t], patients, t, delta, self.method.level))
            .collect();
        let any_answerable = advisers.iter().any(Result::is_ok);
        let mut stages = Vec::new();
        for (t, adviser) in asked.zip(advisers) {
            let replies = match adviser {
                Err(Error::NoColumn { column, .. }) if any_answerable => {
                    vec![Err(format!("there is no column `{column}`").into()); patients.ids().len()]
                }
                adviser => adviser?.replies(progress)?,
            };
            let model = &self.stages[t];
            stages.push(StageAdvice {
                stage: StageId::at(t),
                arms: model.arms.clone(),
                scale: model.scale,
                replies,
            });
        }
        Ok(Advice {
            outcomes: self.outcomes.to_vec(),
            delta,
            replicates: self.replicates(),
            level: self.method.level,
            observational: self.method.target == Target::Regret,
            glossary: self.glossary.clone(),
            ids: patients.ids().clone(),
            stages,
        })
    }
}

impl Advice {
    /// Every patient who was asked about, in order.
    pub fn ids(&self) -> &Names {
        &self.ids
    }

    /// The arms of each stage that was asked about, in turn.
    pub fn arms(&self) -> impl Iterator<Item = &str> {
        self.stages
            .iter()
            .flat_map(|stage| &stage.arms)
            .map(String::as_str)
    }

    /// The arms of one stage. There are none if it was not asked about.
    pub fn arms_at(&self, stage: StageId) -> &[String] {
        let own = self.stages.iter().find(|own| own.stage == stage);
        own.map(|own| own.arms.as_slice()).unwrap_or_default()
    }

    fn replies(&self) -> impl Iterator<Item = (&str, &StageAdvice, &Reply)> {
        self.ids.iter().enumerate().flat_map(|(patient, id)| {
            self.stages
                .iter()
                .map(move |stage| (id, stage, &stage.replies[patient]))
        })
    }

    /// The answers, by patient and then stage.
    pub fn patients(&self) -> impl Iterator<Item = PatientAdvice<'_>> {
        self.replies().filter_map(|(id, stage, reply)| {
            Some(stage.spell_out(id, reply.as_ref().ok()?, &self.outcomes))
        })
    }

    /// How many answers there are.
    pub fn answer_count(&self) -> usize {
        self.replies().filter(|(.., reply)| reply.is_ok()).count()
    }

    /// The stages without an answer, in the same order.
    pub fn skipped(&self) -> impl Iterator<Item = Skipped<'_>> {
        self.replies().filter_map(|(id, stage, reply)| {
            Some(Skipped {
                id,
                stage: stage.stage,
                reason: reply.as_ref().err()?,
            })
        })
    }
}

impl StageAdvice {
    fn spell_out<'a>(
        &'a self,
        id: &'a str,
        answer: &'a Answer,
        outcomes: &[Outcome],
    ) -> PatientAdvice<'a> {
        let name = |arm: usize| self.arms[arm].as_str();
        let names = |arms: ArmSet| arms.iter().map(name).collect::<Vec<_>>();
        let choice = |(range, arms)| Choice {
            range,
            actions: names(arms),
        };
        let notes = answer.notes.as_deref();
        let not_estimable = names(answer.open - answer.estimable);
        let reasons = notes
            .into_iter()
            .flat_map(|notes| &notes.obstacles)
            .map(String::as_str);
        let contrast = |(arms, difference): &'a Difference| Contrast {
            actions: arms.map(name),
            difference,
        };
        PatientAdvice {
            id,
            stage: self.stage,
            ranges: answer.ranges(self.scale).map(choice).collect(),
            dominated: names(answer.dominated(self.scale)),
            clearly_dominated: notes
                .filter(|notes| notes.undecided.is_some())
                .map(|notes| names(notes.clearly_dominated)),
            why_not_estimable: not_estimable.iter().copied().zip(reasons).collect(),
            not_estimable,
            closed: names(ArmSet::all(self.arms.len()) - answer.open),
            outside_trial: notes.map_or(&[], |notes| &notes.outside),
            filled: notes.map_or(&[], |notes| &notes.filled),
            q: notes.and_then(|notes| notes.q.as_ref()).map(|q| {
                answer
                    .open
                    .iter()
                    .map(name)
                    .zip(q.iter().copied())
                    .collect()
            }),
            predictions: notes
                .and_then(|notes| notes.predictions.as_ref())
                .map(|by_arm| {
                    let signed = |(reward, outcome): (&f64, &Outcome)| {
                        outcome.direction.sign() * reward + 0.0
                    };
                    let measures = by_arm
                        .iter()
                        .map(|rewards| rewards.iter().zip(outcomes).map(signed).collect());
                    answer.estimable.iter().map(name).zip(measures).collect()
                }),
            contrasts: notes
                .and_then(|notes| notes.contrasts.as_ref())
                .map(|all| all.iter().map(contrast).collect()),
            undecided: notes.and_then(|notes| notes.undecided.as_deref()),
        }
    }
}

impl Serialize for Advice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        /// A list that is written as it is produced.
        struct Streamed<F>(F);

        impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<F> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_seq(self.0())
            }
        }

        let mut object = serializer.serialize_struct("Advice", 7)?;
        object.serialize_field("outcomes", &self.outcomes)?;
        object.serialize_field("delta", &self.delta)?;
        object.serialize_field("replicates", &self.replicates)?;
        object.serialize_field("level", &self.level)?;
        object.serialize_field("observational", &self.observational)?;
        object.serialize_field("patients", &Streamed(|| self.patients()))?;
        object.serialize_field("skipped", &Streamed(|| self.skipped()))?;
        object.end()
    }
}
