//! The ranges of δ over which each arm is best, for a batch of patients.

use super::crossings::{Crossing, find_all};
use crate::arms::ArmSet;
use crate::limits::NARROW;

/// The arms that are best from a point until the next lead begins.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Lead {
    pub(crate) from: f64,
    pub(crate) arms: ArmSet,
}

impl Lead {
    /// Each lead's two ends, and its arms.
    pub(crate) fn spans(leads: &[Self]) -> impl Iterator<Item = ([f64; 2], ArmSet)> {
        let ends = leads.iter().skip(1).map(|next| next.from).chain([1.0]);
        leads
            .iter()
            .zip(ends)
            .map(|(lead, to)| ([lead.from, to], lead.arms))
    }
}

/// The patients that [`Envelope::search`](super::switch_points::Envelope::search) has added. A thread
/// reuses one batch, and so its room.
#[derive(Default)]
pub(crate) struct Batch<'a> {
    /// Every patient's leads in turn, however narrow.
    found: Vec<Lead>,
    /// Where each patient's leads start in `found`.
    firsts: Vec<usize>,
    /// The crossings that are still to be found, and the lead that starts at each.
    crossings: Vec<Crossing<'a>>,
    waiting: Vec<usize>,
    pub(super) regressors: Vec<f64>,
    /// A stack with every arm's Q at each knot that bounds an open node.
    pub(super) values: Vec<f64>,
    open: Vec<(usize, usize)>,
    leads: Vec<Lead>,
}

impl<'a> Batch<'a> {
    pub(crate) fn clear(&mut self) {
        self.found.clear();
        self.firsts.clear();
        self.regressors.clear();
    }

    pub(super) fn add_patient(&mut self, x: &[f64]) {
        self.firsts.push(self.found.len());
        self.regressors.extend_from_slice(x);
        self.values.clear();
    }

    /// Starts a lead of the last patient, unless the same arms lead already.
    #[inline]
    pub(super) fn start(&mut self, arms: ArmSet, from: impl FnOnce() -> f64) {
        let is_first = self.firsts.last() == Some(&self.found.len());
        if is_first || self.found.last().is_none_or(|last| last.arms != arms) {
            self.found.push(Lead { from: from(), arms });
        }
    }

    /// Starts a lead of other arms at a crossing.
    pub(super) fn start_at(&mut self, arms: ArmSet, crossing: Crossing<'a>) {
        self.crossings.push(crossing);
        self.waiting.push(self.found.len());
        self.found.push(Lead {
            from: f64::NAN,
            arms,
        });
    }

    /// The leads of a patient, by their place in the batch. The first lead starts at 0.
    pub(crate) fn leads(&mut self, patient: usize) -> &[Lead] {
        if !self.crossings.is_empty() {
            find_all(&mut self.crossings, &self.regressors, &mut self.open);
            for (crossing, lead) in self.crossings.drain(..).zip(self.waiting.drain(..)) {
                self.found[lead].from = crossing.point();
            }
        }
        let end = self
            .firsts
            .get(patient + 1)
            .copied()
            .unwrap_or(self.found.len());
        let leads = &mut self.leads;
        leads.clear();
        // A lead takes the place of one that has only just begun.
        for &Lead { from, arms } in &self.found[self.firsts[patient]..end] {
            let narrow = leads.pop_if(|last| from - last.from < NARROW);
            if leads.last().is_none_or(|last| last.arms != arms) {
                leads.push(Lead {
                    from: narrow.map_or(from, |last| last.from),
                    arms,
                });
            }
        }
        if leads.len() > 1 {
            leads.pop_if(|last| 1.0 - last.from < NARROW);
        }
        leads
    }
}
