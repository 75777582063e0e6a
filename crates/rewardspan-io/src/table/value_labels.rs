//! The value labels of Stata and SPSS: a name for each of some codes.

use std::collections::{HashMap, HashSet};

use mdp_core::Names;

use super::label::canonical_name;

/// Some columns by name, each with its codes and their labels.
pub type Codebook = Vec<(String, Vec<(String, String)>)>;

#[derive(Debug, Clone, Default)]
pub(super) struct ValueLabels {
    by_code: HashMap<String, String>,
    /// The labels, in the order of their codes.
    pub levels: Names,
}

impl ValueLabels {
    pub fn of_numbers(labels: impl IntoIterator<Item = (f64, String)>) -> Self {
        let mut labels: Vec<_> = labels.into_iter().collect();
        labels.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self::of_text((labels.into_iter()).map(|(code, label)| (spelled(code), label)))
    }

    pub fn of_text(labels: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut all = Self::default();
        for (code, label) in labels {
            let [code, label] = [code, label].map(|text| canonical_name(&text).into_owned());
            if !label.is_empty() {
                all.levels.push(&label);
                all.by_code.insert(code, label);
            }
        }
        all
    }

    pub fn is_empty(&self) -> bool {
        self.by_code.is_empty()
    }

    /// A code's label, or else the code.
    pub fn of<'a>(&'a self, code: &'a str) -> &'a str {
        self.by_code.get(code).map_or(code, String::as_str)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.by_code.iter()).map(|(code, label)| (code.as_str(), label.as_str()))
    }

    /// Whether most of the distinct `numbers` have a label. Labels on only a few, such as the two
    /// ends of a scale of pain, annotate a measurement and make no factor.
    pub fn make_a_factor(&self, numbers: &[f64]) -> bool {
        let mut distinct = HashSet::new();
        for number in numbers.iter().filter(|number| !number.is_nan()) {
            distinct.insert((number + 0.0).to_bits());
            if distinct.len() >= 2 * self.by_code.len() {
                return false;
            }
        }
        let has_label = |bits: &&u64| self.by_code.contains_key(&spelled(f64::from_bits(**bits)));
        2 * distinct.iter().filter(has_label).count() > distinct.len()
    }
}

fn spelled(code: f64) -> String {
    (code + 0.0).to_string()
}
