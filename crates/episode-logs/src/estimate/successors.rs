//! Counts of where an action led, with the arithmetic that turns them into chances.

use crate::tally::Next;

/// A count for each distinct place, in the order of [`Next`].
#[derive(Debug, Clone, Default)]
pub(super) struct Successors(Vec<(Next, f64)>);

impl FromIterator<(Next, f64)> for Successors {
    /// Adds up the counts of each place.
    fn from_iter<I: IntoIterator<Item = (Next, f64)>>(counts: I) -> Self {
        let mut counts = Vec::from_iter(counts);
        counts.retain(|&(_, count)| count > 0.0);
        counts.sort_by_key(|&(next, _)| next.rank());
        counts.dedup_by(|later, earlier| {
            let is_same = later.0 == earlier.0;
            earlier.1 += if is_same { later.1 } else { 0.0 };
            is_same
        });
        Self(counts)
    }
}

impl Successors {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Next, f64)> {
        self.0.iter().copied()
    }

    pub fn total(&self) -> f64 {
        self.iter().map(|(_, count)| count).sum()
    }

    /// The same shares, with counts that add up to `total`.
    pub fn scaled_to(&self, total: f64) -> impl Iterator<Item = (Next, f64)> {
        let own = self.total();
        self.iter()
            .map(move |(next, count)| (next, count * total / own))
    }

    /// The part that went to known live states, if there is any.
    pub fn live(&self) -> Option<Self> {
        let live = self
            .0
            .partition_point(|(next, _)| matches!(next, Next::State(_)));
        (live > 0).then(|| Self(self.0[..live].to_vec()))
    }

    /// Shares the censored rows among this one's live successors, or else among `fallback`'s.
    /// Dropping them would inflate the exit rates. With no successor to take them, they stay.
    pub fn completed(self, fallback: Option<&Self>) -> Self {
        let Some((&(Next::SomeLiveState, censored), known)) = self.0.split_last() else {
            return self;
        };
        match self.live().as_ref().or(fallback) {
            Some(live) => known
                .iter()
                .copied()
                .chain(live.scaled_to(censored))
                .collect(),
            None => self,
        }
    }
}
