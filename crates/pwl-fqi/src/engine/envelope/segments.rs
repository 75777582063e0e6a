//! The segments of the upper envelope, on each of which some arms are best, for a batch of patients.

use super::crossings::{Crossing, find_all};
use crate::engine::arms::ArmSet;
use crate::limits::NARROW;

/// The arms that are best from a point until the next segment begins.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Segment {
    pub(crate) from: f64,
    pub(crate) arms: ArmSet,
}

impl Segment {
    /// Each segment's two ends, and its arms.
    pub(crate) fn spans(segments: &[Self]) -> impl Iterator<Item = ([f64; 2], ArmSet)> {
        let ends = segments.iter().skip(1).map(|next| next.from).chain([1.0]);
        segments
            .iter()
            .zip(ends)
            .map(|(segment, to)| ([segment.from, to], segment.arms))
    }
}

/// The patients that [`Envelope::search`](super::Envelope::search) has added. A thread
/// reuses one batch, and so its room.
#[derive(Default)]
pub(crate) struct Batch<'a> {
    /// Every patient's segments in turn, however narrow.
    found: Vec<Segment>,
    /// Where each patient's segments start in `found`.
    firsts: Vec<usize>,
    /// The crossings that are still to be found, and the segment that starts at each.
    crossings: Vec<Crossing<'a>>,
    waiting: Vec<usize>,
    pub(super) regressors: Vec<f64>,
    /// A stack with every arm's Q at each knot that bounds an open node.
    pub(super) values: Vec<f64>,
    open: Vec<(usize, usize)>,
    segments: Vec<Segment>,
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

    /// Starts a segment of the last patient, unless the same arms are best already.
    #[inline]
    pub(super) fn start(&mut self, arms: ArmSet, from: impl FnOnce() -> f64) {
        let is_first = self.firsts.last() == Some(&self.found.len());
        if is_first || self.found.last().is_none_or(|last| last.arms != arms) {
            self.found.push(Segment { from: from(), arms });
        }
    }

    /// Starts a segment of other arms at a crossing.
    pub(super) fn start_at(&mut self, arms: ArmSet, crossing: Crossing<'a>) {
        self.crossings.push(crossing);
        self.waiting.push(self.found.len());
        self.found.push(Segment {
            from: f64::NAN,
            arms,
        });
    }

    /// The segments of a patient, by their place in the batch. The first segment starts at 0.
    pub(crate) fn segments(&mut self, patient: usize) -> &[Segment] {
        if !self.crossings.is_empty() {
            find_all(&mut self.crossings, &self.regressors, &mut self.open);
            for (crossing, segment) in self.crossings.drain(..).zip(self.waiting.drain(..)) {
                self.found[segment].from = crossing.point();
            }
        }
        let end = self
            .firsts
            .get(patient + 1)
            .copied()
            .unwrap_or(self.found.len());
        let segments = &mut self.segments;
        segments.clear();
        // A segment takes the place of one that has only just begun.
        for &Segment { from, arms } in &self.found[self.firsts[patient]..end] {
            let narrow = segments.pop_if(|last| from - last.from < NARROW);
            if segments.last().is_none_or(|last| last.arms != arms) {
                segments.push(Segment {
                    from: narrow.map_or(from, |last| last.from),
                    arms,
                });
            }
        }
        if segments.len() > 1 {
            segments.pop_if(|last| 1.0 - last.from < NARROW);
        }
        segments
    }
}
