//! What a column was in the table that a model or a policy was learned from.

use std::collections::HashSet;

use super::{Codebook, ValueLabels};

/// New rows are read as that table's were, though their own file may have no value labels.
#[derive(Debug, Clone)]
pub(crate) struct Precedent {
    pub(super) labels: ValueLabels,
    levels: HashSet<String>,
    /// The least and the greatest of its numbers.
    pub range: Option<[f64; 2]>,
}

impl Precedent {
    /// That of the column `name`, which had these `levels` if it was a factor.
    pub fn new(codebook: &Codebook, name: &str, levels: impl IntoIterator<Item: ToString>) -> Self {
        let own = codebook.iter().filter(|(column, _)| column == name);
        Self {
            labels: ValueLabels::of_text(own.flat_map(|(_, pairs)| pairs.clone())),
            levels: levels.into_iter().map(|level| level.to_string()).collect(),
            range: None,
        }
    }

    /// Whether its levels were the bare codes of what now comes with `labels`.
    pub(super) fn had_codes_of(&self, labels: &ValueLabels) -> bool {
        let known = |word: &&str| self.levels.contains(*word);
        let codes = labels.pairs().map(|(code, _)| code).filter(known);
        let names = labels.pairs().map(|(_, label)| label).filter(known);
        self.labels.is_empty() && codes.count() > names.count()
    }
}
