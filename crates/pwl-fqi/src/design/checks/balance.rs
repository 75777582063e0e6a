//! The balance check: whether a stage's features predict the arm that a patient received.
//!
//! Within each group of patients who were randomised alike, the arm has a multinomial logistic
//! model on the stage's regressors, and the hypothesis is that all its slopes are 0. The statistic
//! is the smaller of the score and the likelihood-ratio statistic, since the first is too large when
//! a rare level meets a rare arm, and the second when there are many sparse levels.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::{Suspicion, THRESHOLD};
use crate::design::Stage;
use crate::design::assembly::Checked;
use crate::design::eligibility::Groups;
use crate::engine::regression::blocks::pooled;
use crate::engine::regression::logistic::Cases;
use crate::engine::vector::{add_scaled, dot};
use crate::engine::{ArmSet, Rows, Visit};
use crate::{Encoding, Error};

/// The most patients times squared coefficients for which the likelihood ratio is worked out.
const MOST_WORK: usize = 500_000_000;

/// A χ² test of whether the features predict the arm.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BalanceTest {
    /// The statistic.
    pub statistic: f64,
    /// Its degrees of freedom.
    pub df: usize,
    /// The chance of so large a statistic under randomisation.
    pub p: f64,
}

/// Patients who had the same chance of each arm, if the stage was randomised.
struct Group<'a> {
    rows: &'a Rows,
    members: Vec<u32>,
    /// Each arm's place among those that occur, which is its class.
    class_of: Vec<u8>,
    /// The patients in each class.
    counts: Vec<f64>,
}

impl Checked<'_> {
    /// Refuses a stage whose features predict its arm.
    pub(in crate::design) fn check_balance(
        &self,
        t: usize,
        stage: &Stage,
    ) -> Result<Option<BalanceTest>, Error> {
        let encoding = &stage.encoding;
        if encoding.features.is_empty() {
            return Ok(None);
        }
        let rows = self.all_treated(t, stage)?;
        let (mut numbering, mut members) = (Groups::default(), Vec::<Vec<u32>>::new());
        for (row, visit) in (0..).zip(&rows.visits) {
            let group = match rows {
                Cow::Borrowed(_) => stage.group(row as usize),
                Cow::Owned(_) => numbering.of(&self.cells[t].screening, visit.patient as usize),
            };
            members.resize(members.len().max(group as usize + 1), Vec::new());
            members[group as usize].extend(self.is_tested(visit.patient as usize).then_some(row));
        }
        members.retain(|own| !own.is_empty());
        let groups = Vec::from_iter(members.into_iter().map(|own| Group::new(&rows, own)));
        let test = BalanceTest::of(&groups, encoding);
        let Some(failed) = test.filter(|test| test.p < THRESHOLD) else {
            return Ok(test);
        };
        let feature = &encoding.features[least_balanced(&groups, encoding)];
        Err(Error::Suspect(Suspicion::Unbalanced {
            stage: t + 1,
            feature: feature.name.clone(),
            p: failed.p,
        }))
    }

    /// The stage's rows, and those of the patients who were treated there and then left out. The
    /// analysed alone may differ by arm through who is lost.
    fn all_treated<'a>(&self, t: usize, stage: &'a Stage) -> Result<Cow<'a, Rows>, Error> {
        let (action, reader) = (
            &self.cells[t].action,
            stage.encoding.reader(self.patients, t)?,
        );
        let arm_of_code = action.places(&stage.arms);
        let (mut rows, mut x) = (
            Cow::Borrowed(&stage.rows),
            vec![0.0; stage.encoding.width()],
        );
        let is_left_out = |&patient: &usize| {
            !self.trajectories.is_analysed(patient) && self.trajectories.was_treated(t, patient)
        };
        for patient in (0..self.patients.ids().len()).filter(is_left_out) {
            if let Some(arm) = action.code(patient).and_then(|code| arm_of_code[code])
                && reader.unreadable(patient).next().is_none()
                && reader.fill(patient, &mut x).is_ok()
            {
                let mut visit = Visit::new(patient as u32, arm as u8, ArmSet::default());
                visit.stratum = reader.stratum(patient) as u16;
                rows.to_mut()
                    .push(&x, visit, &vec![0.0; stage.rows.outcomes()]);
            }
        }
        Ok(rows)
    }
}

impl BalanceTest {
    /// The test over all groups, unless there is nothing to test.
    fn of(groups: &[Group], encoding: &Encoding) -> Option<Self> {
        let compared = || groups.iter().filter(|group| group.counts.len() > 1);
        let (mut statistic, mut df) = (0.0, 0);
        for (score, free) in compared().map(|group| group.score(encoding)) {
            (statistic, df) = (statistic + score, df + free);
        }
        let distribution = ChiSquared::new(df as f64).ok()?;
        if distribution.sf(statistic) < THRESHOLD {
            let ratios = compared().map(|group| group.likelihood_ratio(encoding));
            statistic = ratios
                .sum::<Option<f64>>()
                .map_or(statistic, |ratio| statistic.min(ratio));
        }
        let p = distribution.sf(statistic);
        Some(Self { statistic, df, p })
    }
}

/// The place of the feature whose regressor differs most between the arms.
fn least_balanced(groups: &[Group], encoding: &Encoding) -> usize {
    let imbalance = |j: usize| groups.iter().map(|group| group.imbalance(j)).sum::<f64>();
    let regressors =
        (1..encoding.width()).map(|j| (imbalance(j), encoding.regressors[j].parts[0].feature));
    regressors
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(0, |(_, feature)| feature)
}

impl<'a> Group<'a> {
    fn new(rows: &'a Rows, members: Vec<u32>) -> Self {
        let mut by_arm = vec![0_u32; rows.arms];
        for &row in &members {
            by_arm[usize::from(rows.visits[row as usize].arm)] += 1;
        }
        let occurring =
            |arms: &[u32]| Vec::from_iter(arms.iter().filter(|&&n| n > 0).map(|&n| f64::from(n)));
        Self {
            rows,
            members,
            class_of: (0..rows.arms)
                .map(|arm| occurring(&by_arm[..arm]).len() as u8)
                .collect(),
            counts: occurring(&by_arm),
        }
    }

    /// Each patient's row and class.
    fn cases(&self) -> impl Iterator<Item = (usize, usize)> {
        let class = |row: usize| self.class_of[usize::from(self.rows.visits[row].arm)];
        let rows = self.members.iter().map(|&row| row as usize);
        rows.map(move |row| (row, class(row).into()))
    }

    fn shares(&self) -> impl Iterator<Item = f64> {
        self.counts
            .iter()
            .map(|count| count / self.members.len() as f64)
    }

    /// The score statistic `Σ_a s_aᵀ·(XᵀX)⁻¹·s_a / p_a`, where `s_a = Σ_i (1[A_i = a] − p_a)·x_i`,
    /// and its degrees of freedom. For discrete states it is Pearson's χ².
    fn score(&self, encoding: &Encoding) -> (f64, usize) {
        let (width, others) = (encoding.width(), self.counts.len() - 1);
        if encoding.states().is_some() {
            let cells = self.contingency_table();
            let pearson = cells
                .iter()
                .map(|(seen, expected)| (seen - expected).powi(2) / expected);
            return (
                pearson.sum(),
                others * (cells.len() / self.counts.len() - 1),
            );
        }
        let fit = pooled(self.rows, &self.members);
        let (mut sums, mut total) = (vec![vec![0.0; width]; others + 1], vec![0.0; width]);
        for (row, class) in self.cases() {
            add_scaled(&mut sums[class], 1.0, self.rows.x(row));
        }
        sums.iter().for_each(|sum| add_scaled(&mut total, 1.0, sum));
        let term = |(mut sum, share): (Vec<f64>, f64)| {
            add_scaled(&mut sum, -share, &total);
            fit.inverse_form(&sum) / share
        };
        let statistic = sums.into_iter().zip(self.shares()).map(term).sum();
        (statistic, others * (width - fit.redundant.len() - 1))
    }

    /// The fall in deviance from the arms' shares to the fitted model, unless that is too much work.
    fn likelihood_ratio(&self, encoding: &Encoding) -> Option<f64> {
        if encoding.states().is_some() {
            let cells = self
                .contingency_table()
                .into_iter()
                .filter(|(seen, _)| *seen > 0.0);
            return Some(
                cells
                    .map(|(seen, expected)| 2.0 * seen * (seen / expected).ln())
                    .sum(),
            );
        }
        let (patients, others) = (self.members.len(), self.counts.len() - 1);
        if patients * others * (others * encoding.width()).pow(2) > MOST_WORK {
            return None;
        }
        let cases = Cases {
            x: &Vec::from_iter(self.cases().flat_map(|(row, _)| self.rows.x(row)).copied()),
            width: encoding.width(),
            classes: self.counts.len(),
            observed: &Vec::from_iter(self.cases().map(|(_, class)| class as u8)),
            open: None,
            weights: &vec![1.0; patients],
        };
        let entropy: f64 = self.shares().map(|share| -share * share.ln()).sum();
        let fit = Some(cases.fit()).filter(|fit| fit.converged)?;
        let mut chances = vec![0.0; self.counts.len()];
        let log_chance = |(row, class): (usize, usize)| {
            fit.chances(self.rows.x(row), ArmSet::all(others + 1), &mut chances);
            chances[class].ln()
        };
        let likelihood: f64 = self.cases().map(log_chance).sum();
        Some(2.0 * (patients as f64 * entropy + likelihood).max(0.0))
    }

    /// The observed and the expected count of each arm in each state that occurs.
    fn contingency_table(&self) -> Vec<(f64, f64)> {
        let mut by_state = BTreeMap::new();
        for (row, class) in self.cases() {
            let counts = by_state
                .entry(self.rows.visits[row].stratum)
                .or_insert_with(|| vec![0.0; self.counts.len()]);
            counts[class] += 1.0;
        }
        let cells = |counts: Vec<f64>| {
            let total: f64 = counts.iter().sum();
            counts
                .into_iter()
                .zip(self.shares().map(move |share| share * total))
        };
        by_state.into_values().flat_map(cells).collect()
    }

    /// The score statistic of regressor `j` alone: the patients, times the share of its variance
    /// that lies between the arms.
    fn imbalance(&self, j: usize) -> f64 {
        let first = self.rows.x(self.members[0] as usize)[j];
        let column = Vec::from_iter(self.cases().map(|(row, _)| self.rows.x(row)[j] - first));
        let (count, mut sums) = (column.len() as f64, vec![0.0; self.counts.len()]);
        for (x, (_, class)) in column.iter().zip(self.cases()) {
            sums[class] += x;
        }
        let of_mean = sums.iter().sum::<f64>().powi(2) / count;
        let of_arms = sums
            .iter()
            .zip(&self.counts)
            .map(|(sum, patients)| sum * sum / patients);
        let total = dot(&column, &column) - of_mean;
        count * (of_arms.sum::<f64>() - of_mean) / total.max(f64::MIN_POSITIVE)
    }
}
