//! From checked records to each stage's regression rows.

use rayon::prelude::*;

use super::cells::{Record, StageCells};
use super::clusters::Clusters;
use super::counts::ArmCounts;
use super::eligibility::Groups;
use super::encoding::check_coefficients;
use super::final_rewards::FinalRewards;
use super::stage::{NO_ARM, Stage};
use super::trajectories::Trajectories;
use crate::engine::{Link, Rows, Visit};
use crate::plan::distinct;
use crate::{Eligibility, Encoding, Error, Patients, Plan, limits};

/// Few enough that their regressors stay in the cache.
const ROWS_PER_TASK: usize = 1024;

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
    pub(super) clusters: Option<&'a Clusters>,
    pub(super) cells: &'a [StageCells<'a>],
    pub(super) finals: &'a FinalRewards<'a>,
    pub(super) trajectories: &'a Trajectories,
}

impl Checked<'_> {
    /// Whether a test that needs independent patients counts this one.
    pub(super) fn is_tested(&self, patient: usize) -> bool {
        self.clusters
            .is_none_or(|clusters| clusters.is_representative(patient))
    }

    pub(super) fn design(&self, stage: usize, arms: usize) -> Result<Design, Error> {
        let treated = |&i: &u32| {
            self.trajectories.analysed_record(stage, i as usize) == Some(Record::Treated)
        };
        let rows: Vec<u32> = (0..self.patients.ids().len() as u32)
            .filter(treated)
            .collect();
        if rows.is_empty() {
            return Err(Error::NobodyAtStage { stage: stage + 1 });
        }
        let encoding = Encoding::learn(
            self.plan,
            &self.plan.stages[stage].model,
            self.patients,
            stage,
            &rows,
        )?;
        check_coefficients(arms * encoding.width(), stage)?;
        Ok((rows, encoding))
    }

    pub(super) fn stage(
        &self,
        stage: usize,
        rules: &[Rules],
        (rows, unscaled): &Design,
    ) -> Result<Stage, Error> {
        let (cells, (eligibility, arms)) = (&self.cells[stage], &rules[stage]);
        let reader = unscaled.reader(self.patients, stage)?;
        let arm_of_code = cells.action.places(arms);
        let mut x = self.regressors(unscaled, stage, rows)?;
        let (mut visits, outcomes) = (Vec::with_capacity(rows.len()), self.plan.outcomes.len());
        let mut rewards = Vec::with_capacity(rows.len() * outcomes);
        for &patient in rows {
            let (i, stage) = (patient as usize, stage + 1);
            let id = || self.patients.id(i);
            let arm = cells.action.code(i).and_then(|code| arm_of_code[code]);
            let (arm, open) = arm
                .zip(cells.screening.open(i).ok())
                .expect("a treated patient's cells are complete");
            if !open.contains(arm) {
                return Err(Error::ClosedArmGiven {
                    id: id(),
                    stage,
                    arm: arms[arm].clone(),
                });
            }
            let mut visit = Visit::new(patient, arm as u8, open);
            rewards.extend((0..outcomes).map(|k| cells.rewards.get(i, k)));
            visit.stratum = reader.stratum(i) as u16;
            visits.push(visit);
        }
        let mut encoding = unscaled.clone();
        encoding.standardise(&mut x);
        let chances = self.chances(stage, rows)?;
        let mut groups = Groups::default();
        let group = |&patient: &u32| groups.of(&cells.screening, patient as usize);
        Ok(Stage {
            groups: (!eligibility.open.is_empty()).then(|| rows.iter().map(group).collect()),
            rules: self.treatment_rules(stage, rules, rows)?,
            arms: arms.clone(),
            synonyms: self
                .patients
                .synonyms(&self.plan.stages[stage].action)
                .clone(),
            eligibility: eligibility.clone(),
            counts: ArmCounts::new(&encoding, self.patients, stage, arms.len(), &visits)?
                .with_tested(eligibility, self.patients, stage)?,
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
                rewards,
                links: vec![Link::Identity; outcomes],
                ..Rows::new(arms.len(), encoding.width())
            }
            .with_sparse(),
            encoding,
            chances,
            propensity: self.propensity(stage, rows, arms.len())?,
        })
    }

    /// The regressors of the patients in `rows`, one after another.
    pub(super) fn regressors(
        &self,
        encoding: &Encoding,
        stage: usize,
        rows: &[u32],
    ) -> Result<Vec<f64>, Error> {
        let reader = encoding.reader(self.patients, stage)?;
        let mut x = vec![0.0; rows.len() * encoding.width()];
        let fill = |(rows, x): (&[u32], &mut [f64])| reader.fill_each(rows, x).err();
        let tasks = (rows.par_chunks(ROWS_PER_TASK))
            .zip(x.par_chunks_mut(ROWS_PER_TASK * encoding.width()));
        if let Some(unusable) = tasks.find_map_first(fill) {
            let (id, stage, name) = (
                self.patients.id(unusable.patient),
                stage + 1,
                unusable.name.to_owned(),
            );
            return Err(match unusable.is_undefined {
                true => Error::Undefined {
                    id,
                    stage,
                    term: name,
                },
                false => Error::TooLarge {
                    id,
                    stage,
                    column: name,
                },
            });
        }
        Ok(x)
    }

    fn chances(&self, stage: usize, rows: &[u32]) -> Result<Option<Vec<f64>>, Error> {
        let Some(column) = &self.plan.stages[stage].chance else {
            return Ok(None);
        };
        let numbers = self.patients.numbers(stage, column)?;
        let read = |&patient: &u32| match numbers[patient as usize] {
            // A smaller chance counts as 0, since its inverse could overflow a sum of weights.
            chance if (limits::MAGNITUDE.recip()..=1.0).contains(&chance) => Ok(chance),
            _ => Err(Error::BadChance {
                id: self.patients.id(patient as usize),
                stage: stage + 1,
                column: column.clone(),
            }),
        };
        rows.iter().map(read).collect::<Result<_, _>>().map(Some)
    }

    /// The arm that each treatment rule gives each row. One column may serve several stages, so a
    /// value is refused only if it is no stage's arm.
    fn treatment_rules(
        &self,
        stage: usize,
        rules: &[Rules],
        rows: &[u32],
    ) -> Result<Vec<Vec<u8>>, Error> {
        let every_arm = rules.iter().flat_map(|(_, arms)| arms).map(String::as_str);
        let known = Vec::from_iter(distinct(every_arm).into_iter().map(str::to_owned));
        let patients = || rows.iter().map(|&patient| patient as usize);
        let arms_of = |column: &str| {
            let labels =
                self.patients
                    .labels_like(stage, column, &self.plan.stages[stage].action)?;
            if let Some(value) = labels
                .levels(patients())
                .into_iter()
                .find(|value| !known.contains(value))
            {
                return Err(Error::NotAnArm {
                    column: column.to_owned(),
                    value,
                    arms: known.clone(),
                });
            }
            let places = labels.places(&rules[stage].1);
            let arm = |patient| places[labels.code(patient)?].map(|arm| arm as u8);
            Ok(patients()
                .map(|patient| arm(patient).unwrap_or(NO_ARM))
                .collect())
        };
        self.plan
            .rules
            .iter()
            .map(|rule| arms_of(rule.column(stage)))
            .collect()
    }

    /// The sum of a patient's rewards for one outcome, or NaN if it is not known.
    pub(super) fn total(&self, patient: usize, outcome: usize) -> f64 {
        let at_stage = |(stage, cells): (usize, &StageCells)| match self.trajectories.records[stage]
            [patient]
        {
            _ if !self.trajectories.patients[patient].reaches(stage) => 0.0,
            record if record.whatever_its_rewards() == Record::Skips => {
                cells.otherwise.get(patient, outcome)
            }
            _ => cells.rewards.get(patient, outcome),
        };
        self.finals.get(patient, outcome) + self.cells.iter().enumerate().map(at_stage).sum::<f64>()
    }
}
