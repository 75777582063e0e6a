//! Two regressions on a row's history: what the clinicians chose, and how the stay went on.
//!
//! States mix sick and well patients, and within a state the sick are treated more. So a log with
//! features is scored from `b(a | h)`, the clinicians' chance of an action given the history `h`, and
//! `m(h)`, the total that the rest of the stay is expected to bring. Both are cross-fitted: each row's
//! values come from regressions on other patients.

mod choices;
mod history;
mod regression;
mod returns;

use mdp_core::Progress;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;

pub(crate) use self::choices::Choices;
pub(crate) use self::history::History;
pub(crate) use self::returns::{Returns, Total};
use crate::features::Cohort;
use crate::log::Log;
use crate::{Error, FOLDS};

/// The regressions of one log.
pub(crate) struct Adjustment<'a> {
    rows: Rows<'a>,
    /// `None` without features, when a state's shares are all that is known of the choice.
    pub choices: Option<Choices>,
}

/// A log's rows, dealt into folds.
struct Rows<'a> {
    log: &'a Log,
    history: History,
    /// The steps that count.
    horizon: usize,
    /// The stays of each fold, in an order that does not depend on the one in which they came.
    folds: Vec<Vec<usize>>,
    progress: &'a Progress,
}

impl Rows<'_> {
    /// The stays that train the regressions of a fold.
    fn training(&self, fold: usize) -> impl Iterator<Item = usize> + Clone {
        let others = self
            .folds
            .iter()
            .enumerate()
            .filter(move |&(other, _)| other != fold);
        others.flat_map(|(_, stays)| stays.iter().copied())
    }

    /// A stay's decisions within the horizon.
    fn decisions(&self, stay: usize) -> std::ops::Range<usize> {
        let rows = self.log.decisions(stay);
        rows.start..rows.start + rows.len().min(self.horizon)
    }
}

impl<'a> Adjustment<'a> {
    /// `log` is what the `cohort`, if there is one, was made into.
    pub fn new(
        log: &'a Log,
        cohort: Option<&Cohort>,
        horizon: Option<usize>,
        seed: u64,
        progress: &'a Progress,
    ) -> Result<Self, Error> {
        let _span = tracing::info_span!("adjustment").entered();
        let cohort = cohort.filter(|cohort| !cohort.features().is_empty());
        let mut deal = Vec::from_iter((0..log.patient_count()).map(|patient| patient % FOLDS));
        deal.shuffle(&mut Pcg64::seed_from_u64(!seed));
        let mut folds = vec![Vec::new(); FOLDS];
        for stay in log.stays_by_patient() {
            folds[deal[log.patient(stay)]].push(stay);
        }
        let rows = Rows {
            log,
            history: History::new(log, cohort, horizon),
            horizon: horizon.unwrap_or(usize::MAX),
            folds,
            progress,
        };
        let choices = cohort.map(|cohort| Choices::new(&rows, cohort.components()));
        Ok(Self {
            choices: choices.transpose()?,
            rows,
        })
    }

    /// What scores need once no more returns are to be fitted: the choices, and each row's coordinates.
    pub fn finish(self) -> (Option<Choices>, History) {
        (self.choices, self.rows.history.narrowed())
    }

    /// What each row's action seems to add to a total.
    pub fn returns(&self, total: &Total) -> Result<Returns, Error> {
        let _span = tracing::info_span!("returns").entered();
        Returns::new(&self.rows, total)
    }
}
