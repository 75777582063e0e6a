//! The answers of one stage.

use std::borrow::Cow;

use mdp_core::{Delta, Progress, Range, Stopped};
use rayon::prelude::*;

use crate::design::eligibility::{Screening, Unreadable};
use crate::design::encoding::RowReader;
use crate::design::scale::Scale;
use crate::engine::ArmSet;
use crate::engine::QFunction;
use crate::engine::envelope::{Batch, Envelope, Segment};
use crate::inference::intervals::{
    Comparisons, Difference, Intervals, Replicated, Summarised, Tails,
};
use crate::{Column, Error, Feature, Level, Patients, Redundancy, StageModel, limits};

const PATIENTS_PER_TASK: usize = 256;

pub(super) type Reply = Result<Answer, Reason>;

/// Why a patient gets no answer.
type Reason = Cow<'static, str>;

#[derive(Debug, Clone)]
pub(super) struct Answer {
    pub(super) open: ArmSet,
    pub(super) estimable: ArmSet,
    segments: Box<[Segment]>,
    /// Boxed, since most answers of a large batch have none.
    pub(super) notes: Option<Box<Notes>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Notes {
    pub(super) outside: Vec<String>,
    pub(super) filled: Vec<String>,
    /// For each open arm that cannot be estimated, why not.
    pub(super) obstacles: Vec<String>,
    /// For each open arm.
    pub(super) q: Option<Vec<Option<f64>>>,
    /// For each estimable arm, each outcome's expected reward.
    pub(super) predictions: Option<Vec<Vec<f64>>>,
    pub(super) contrasts: Option<Vec<Difference>>,
    pub(super) undecided: Option<Vec<Range>>,
    pub(super) clearly_dominated: ArmSet,
}

impl Answer {
    /// The estimable arms that are best on no range.
    pub(super) fn dominated(&self, scale: Scale) -> ArmSet {
        self.ranges(scale)
            .fold(self.estimable, |rest, (_, best)| rest - best)
    }

    pub(super) fn ranges(&self, scale: Scale) -> impl Iterator<Item = (Range, ArmSet)> {
        let ranges = Segment::spans(&self.segments)
            .map(move |([from, to], arms)| (scale.range(from, to), arms));
        ranges.filter(|(range, _)| range.width() > 0.0)
    }
}

pub(super) struct Adviser<'a> {
    model: &'a StageModel,
    patients: &'a Patients,
    stage: usize,
    delta: Option<Delta>,
    level: Level,
    screening: Screening<'a>,
    reader: RowReader<'a>,
    /// The features that were always 0 or 1, with the patients' values.
    binary: Vec<(&'a str, &'a [f64])>,
    /// The features that a patient may lack, with the patients' cells.
    fillable: Vec<(&'a String, &'a Column)>,
}

impl<'a> Adviser<'a> {
    pub(super) fn new(
        model: &'a StageModel,
        patients: &'a Patients,
        stage: usize,
        delta: Option<Delta>,
        level: Level,
    ) -> Result<Self, Error> {
        let reader = model.encoding.reader(patients, stage)?;
        let screening = model.eligibility.screening(&model.arms, patients, stage)?;
        let features = model.encoding.features.iter().enumerate();
        let features = features.filter(|(_, feature)| !model.encoding.is_indicator(&feature.name));
        let binary = (features.filter(|&(place, _)| model.is_binary(place)))
            .map(|(_, Feature { name, .. })| Ok((name.as_str(), patients.numbers(stage, name)?)))
            .collect::<Result<_, Error>>()?;
        let fillable = (model.encoding.fills.iter())
            .map(|fill| Ok((&fill.column, patients.column_at(stage, &fill.column)?)))
            .collect::<Result<_, Error>>()?;
        Ok(Self {
            binary,
            fillable,
            model,
            patients,
            stage,
            delta,
            level,
            screening,
            reader,
        })
    }

    pub(super) fn replies(&self, progress: &Progress) -> Result<Vec<Reply>, Error> {
        let envelopes = self.model.envelopes();
        let mut replies: Vec<Reply> =
            vec![Err("there is no row for this stage".into()); self.patients.ids().len()];
        replies
            .par_chunks_mut(PATIENTS_PER_TASK)
            .enumerate()
            .try_for_each(|(task, replies)| {
                let (mut x, mut batch) = (vec![0.0; self.model.encoding.width()], Batch::default());
                for (patient, reply) in (task * PATIENTS_PER_TASK..).zip(replies) {
                    if self.patients.has_row(self.stage, patient) {
                        *reply = self.reply(patient, &envelopes, &mut x, &mut batch);
                    }
                }
                progress.tick("advising")
            })?;
        if self.model.spreads.is_some() || !self.model.strata[0].replicates.is_empty() {
            self.add_intervals(&mut replies, progress)?;
        }
        Ok(replies)
    }

    fn reply<'q>(
        &self,
        patient: usize,
        envelopes: &[Envelope<'q>],
        x: &mut [f64],
        batch: &mut Batch<'q>,
    ) -> Reply {
        let open = self.open_arms(patient)?;
        for (name, values) in &self.binary {
            let value = values[patient];
            if !value.is_nan() && value != 0.0 && value != 1.0 {
                return Err(format!("`{name}` is {value}, but it can only be 0 or 1").into());
            }
        }
        let mut notes = Notes {
            outside: self.reader.outside(patient).map(str::to_owned).collect(),
            filled: (self.fillable.iter())
                .filter(|(_, cells)| cells.is_empty_at(patient))
                .map(|&(name, _)| name.clone())
                .collect(),
            ..Notes::default()
        };
        // An empty cell leaves no answer at all, so it comes before a level that the trial lacks.
        let unreadable = self.reader.unreadable(patient);
        if let Some(cell) = unreadable.min_by_key(|cell| cell.value.is_some()) {
            if cell.value.is_none() {
                return Err(describe(cell).into());
            }
            notes.obstacles = vec![describe(cell); open.len()];
            notes.q = self.delta.map(|_| vec![None; open.len()]);
            return Ok(Answer {
                open,
                estimable: ArmSet::default(),
                segments: Box::default(),
                notes: Some(Box::new(notes)),
            });
        }
        self.reader
            .fill(patient, x)
            .map_err(|term| match term.is_undefined {
                true => format!("`{}` has no value", term.name),
                false => format!("`{}` is too large", term.name),
            })?;
        let (envelope, resolution) = (
            &envelopes[self.reader.stratum(patient)],
            self.model.encoding.resolution,
        );
        let estimable = envelope.q.estimable(x, open, resolution);
        let obstacles = (open - estimable)
            .iter()
            .filter_map(|arm| envelope.q.obstacle(x, arm, resolution));
        notes.obstacles = obstacles.map(|dropped| self.explain(dropped)).collect();
        notes.q = self
            .delta
            .map(|delta| self.q_values(envelope.q, x, delta, open, estimable));
        let sizes = self.model.mixture.sizes();
        if !envelope.q.outcomes.is_empty() && (self.delta.is_some() || sizes.len() > 2) {
            let of_arm = |arm| {
                Vec::from_iter((0..sizes.len()).map(|k| sizes[k] * envelope.q.outcome(k, x, arm)))
            };
            notes.predictions = Some(estimable.iter().map(of_arm).collect());
        }
        let segments = if estimable.is_empty() {
            &[]
        } else {
            envelope.segments(x, estimable, batch)
        };
        let notes = (notes != Notes::default()).then(|| Box::new(notes));
        Ok(Answer {
            open,
            estimable,
            segments: segments.into(),
            notes,
        })
    }

    /// The arms open to a patient who faces the decision and has any.
    fn open_arms(&self, patient: usize) -> Result<ArmSet, Reason> {
        if !self.screening.faces(patient).map_err(describe)? {
            let when = &self.model.eligibility.when;
            return Err(format!("the decision is faced only when {when}").into());
        }
        let open = self.screening.open(patient).map_err(describe)?;
        if open.is_empty() {
            return Err("no arm is open".into());
        }
        Ok(open)
    }

    /// Each open arm's Q, in the outcomes' own units.
    fn q_values(
        &self,
        q: &QFunction,
        x: &[f64],
        delta: Delta,
        open: ArmSet,
        estimable: ArmSet,
    ) -> Vec<Option<f64>> {
        let scale = self.model.scale;
        let q = q.at(scale.point(delta));
        let value = |arm| scale.unit(delta) * q.value(x, arm);
        open.iter()
            .map(|arm| estimable.contains(arm).then(|| value(arm)))
            .collect()
    }

    fn explain(&self, dropped: &Redundancy) -> String {
        let term = &self.model.encoding.regressors[dropped.regressor].name;
        match (dropped.regressor, self.model.encoding.states(), dropped.arm) {
            (0, Some(_), _) => "no analysed patient in this state received it".to_owned(),
            (0, None, _) => "no analysed patient received it".to_owned(),
            (_, _, Some(arm)) => {
                format!(
                    "the patients who received {} do not determine the effect of `{term}`",
                    self.model.arms[arm]
                )
            }
            (_, _, None) => format!("the trial does not determine the effect of `{term}`"),
        }
    }

    /// Goes stratum by stratum, so that only one stratum's replicates are tabulated at a time.
    fn add_intervals(&self, replies: &mut [Reply], progress: &Progress) -> Result<(), Error> {
        let mut by_stratum: Vec<Vec<(usize, &mut Answer)>> =
            self.model.strata.iter().map(|_| Vec::new()).collect();
        for (patient, reply) in replies.iter_mut().enumerate() {
            if let Ok(answer) = reply {
                by_stratum[self.reader.stratum(patient)].push((patient, answer));
            }
        }
        let (model, level, delta) = (self.model, self.level, self.delta);
        let tails = Tails::new(model.strata[0].replicates.len(), level);
        let asked = by_stratum.into_iter().enumerate();
        for (place, answers) in asked.filter(|(_, answers)| !answers.is_empty()) {
            let stratum = &model.strata[place];
            if let Some(spreads) = &model.spreads {
                let intervals = Summarised::new(model, &stratum.q, &spreads[place], level, delta);
                self.annotate(answers, &intervals, progress)?;
            } else {
                self.annotate(
                    answers,
                    &Replicated::new(model, stratum, &tails, delta),
                    progress,
                )?;
            }
        }
        Ok(())
    }

    fn annotate(
        &self,
        answers: Vec<(usize, &mut Answer)>,
        intervals: &impl Intervals,
        progress: &Progress,
    ) -> Result<(), Stopped> {
        answers.into_par_iter().try_for_each(|(patient, answer)| {
            let mut x = vec![0.0; self.model.encoding.width()];
            // A row that cannot be read has no estimable arm, and is never used.
            self.reader.fill(patient, &mut x).ok();
            let (scale, arms) = (self.model.scale, answer.estimable);
            let mut own = intervals.patient(&x, arms);
            let clearly_dominated = own.always_behind(answer.dominated(scale), &answer.segments);
            let undecided = own
                .undecided(arms, &answer.segments)
                .into_iter()
                .filter(|[from, to]| to - from >= limits::NARROW)
                .map(|[from, to]| scale.range(from, to));
            let notes = answer.notes.get_or_insert_default();
            notes.clearly_dominated = clearly_dominated;
            notes.undecided = Some(undecided.filter(|range| range.width() > 0.0).collect());
            notes.contrasts = self
                .delta
                .map(|delta| own.contrasts(arms, scale.unit(delta)));
            progress.tick("finding intervals")
        })
    }
}

fn describe(Unreadable { column, value }: Unreadable) -> String {
    match value {
        None => format!("`{column}` is missing"),
        Some(value) => format!("`{column}` is `{value}`, which the trial never had at this stage"),
    }
}
