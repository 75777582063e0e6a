//! From checked records to each stage's regression rows.

use super::cells::{Record, StageCells};
use super::counts::ArmCounts;
use super::courses::Courses;
use super::encoding::check_coefficients;
use super::scale::Scale;
use super::stage::{Onward, Stage};
use crate::engine::{Rows, Visit};
use crate::{Eligibility, Encoding, Error, Patients, Plan, limits};

/// A stage's eligibility and its arms.
type Rules = (Eligibility, Vec<String>);

/// A stage's analysed patients, and the encoding that they call for.
type Design = (Vec<u32>, Encoding);

pub(super) fn check_size(designs: &[Design], rules: &[Rules]) -> Result<(), Error> {
    let cells = designs
        .iter()
        .zip(rules)
        .map(|((rows, encoding), (_, arms))| {
            let shared = encoding.regressors.iter().any(|regressor| regressor.shared);
            rows.len() * encoding.width() * if shared { arms.len() } else { 1 }
        });
    let what = || "patients times regression columns, over all stages".into();
    Error::check_limit(
        cells.sum(),
        limits::DESIGN_CELLS,
        what,
        "use fewer features, or merge levels",
    )
}

/// Records whose every early end and empty cell has a meaning.
pub(super) struct Checked<'a> {
    pub(super) plan: &'a Plan,
    pub(super) patients: &'a Patients,
    pub(super) cells: &'a [StageCells<'a>],
    pub(super) courses: &'a Courses,
}

impl Checked<'_> {
    pub(super) fn design(&self, stage: usize, arms: usize) -> Result<Design, Error> {
        let treated =
            |&i: &u32| self.courses.analysed_record(stage, i as usize) == Some(Record::Treated);
        let rows: Vec<u32> = (0..self.patients.ids().len() as u32)
            .filter(treated)
            .collect();
        if rows.is_empty() {
            return Err(Error::NobodyAtStage { stage: stage + 1 });
        }
        let encoding = Encoding::learn(self.plan, self.patients, stage, &rows)?;
        check_coefficients(arms * encoding.width(), stage)?;
        Ok((rows, encoding))
    }

    pub(super) fn stage(
        &self,
        stage: usize,
        (eligibility, arms): &Rules,
        (rows, unscaled): &Design,
    ) -> Result<Stage, Error> {
        let cells = &self.cells[stage];
        let reader = unscaled.reader(self.patients, stage)?;
        let arm_of_code = cells.action.places(arms);
        let mut x = vec![0.0; rows.len() * unscaled.width()];
        let mut visits = Vec::with_capacity(rows.len());
        for (&patient, x) in rows.iter().zip(x.chunks_exact_mut(unscaled.width())) {
            let (i, stage) = (patient as usize, stage + 1);
            let id = || self.patients.id(i);
            reader.fill(i, x).map_err(|large| Error::TooLarge {
                id: id(),
                stage,
                column: large.name.clone(),
            })?;
            let arm = cells.action.code(i).and_then(|code| arm_of_code[code]);
            let (arm, open) = arm
                .zip(cells.gate.open(i).ok())
                .expect("a treated patient's cells are complete");
            if !open.contains(arm) {
                return Err(Error::ClosedArmGiven {
                    id: id(),
                    stage,
                    arm: arms[arm].clone(),
                });
            }
            let mut visit = Visit::new(patient, arm as u8, open, cells.rewards.get(i));
            visit.stratum = reader.stratum(i) as u16;
            visits.push(visit);
        }
        let mut encoding = unscaled.clone();
        encoding.standardise(&mut x);
        let chances = self.chances(stage, rows)?;
        Ok(Stage {
            arms: arms.clone(),
            eligibility: eligibility.clone(),
            counts: ArmCounts::new(&encoding, self.patients, stage, arms.len(), &visits)?,
            rows: Rows {
                shared: encoding
                    .regressors
                    .iter()
                    .filter(|regressor| regressor.shared)
                    .count(),
                strata: encoding.strata(),
                resolution: encoding.resolution,
                x,
                visits,
                ..Rows::new(arms.len(), encoding.width())
            },
            encoding,
            chances,
        })
    }

    fn chances(&self, stage: usize, rows: &[u32]) -> Result<Option<Vec<f64>>, Error> {
        let Some(column) = &self.plan.stages[stage].chance else {
            return Ok(None);
        };
        let numbers = self.patients.numbers(stage, column)?;
        let read = |&patient: &u32| match numbers[patient as usize] {
            chance if chance > 0.0 && chance <= 1.0 => Ok(chance),
            _ => Err(Error::BadChance {
                id: self.patients.id(patient as usize),
                stage: stage + 1,
                column: column.clone(),
            }),
        };
        rows.iter().map(read).collect::<Result<_, _>>().map(Some)
    }

    /// Joins each visit to the patient's next, across the stages that they skip, and scales
    /// the rewards. Returns the way in of those who skip the first stage.
    pub(super) fn link(&self, stages: &mut [Stage]) -> (Vec<(usize, Onward)>, Scale) {
        let skipping = |stage: usize| {
            let anybody = if self.plan.stages[stage].otherwise.is_some() {
                self.patients.ids().len()
            } else {
                0
            };
            let skips =
                move |&i: &usize| self.courses.analysed_record(stage, i) == Some(Record::Skips);
            (0..anybody)
                .filter(skips)
                .map(move |i| (i, self.cells[stage].otherwise.get(i)))
        };
        let treated = stages
            .iter()
            .flat_map(|stage| &stage.rows.visits)
            .map(|visit| visit.rewards);
        let skipped = (0..stages.len())
            .flat_map(skipping)
            .map(|(_, rewards)| rewards);
        let scale = Scale::of(treated.chain(skipped));
        let mut ahead = vec![Onward::default(); self.patients.ids().len()];
        for (t, stage) in stages.iter_mut().enumerate().rev() {
            for (row, visit) in stage.rows.visits.iter_mut().enumerate() {
                let mut onward =
                    std::mem::replace(&mut ahead[visit.patient as usize], Onward::to(t, row));
                onward.add(scale.shrink(visit.rewards));
                visit.rewards = onward.rewards;
                if let Some((later, row)) = onward.next() {
                    *visit = visit.then(later as u8, row as u32);
                }
            }
            for (patient, rewards) in skipping(t) {
                ahead[patient].add(scale.shrink(rewards));
            }
        }
        (
            skipping(0)
                .map(|(patient, _)| (patient, ahead[patient]))
                .collect(),
            scale,
        )
    }
}
