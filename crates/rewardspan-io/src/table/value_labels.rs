//! The value labels of Stata and SPSS: a name for each of some codes.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use mdp_core::Names;

use super::answer::{answer, no_and_yes};
use super::label::canonical_name;
use crate::checks::non_answers::is_non_answer;

/// Some columns by name, each with its codes and their labels.
pub type Codebook = Vec<(String, Vec<(String, String)>)>;

/// The labels of one column's codes. A value answers to both, and a word that could be either is
/// the code.
#[derive(Debug, Clone, Default)]
pub struct ValueLabels {
    /// Each code with its label, in the order of the levels.
    pairs: Vec<(String, String)>,
    by_code: HashMap<String, usize>,
    by_label: HashMap<String, usize>,
    /// Some label is another value's code, as where codes 1, 2 and 3 are labelled 0, 1 and 2. Then
    /// no number names a label, so that one list of numbers is never read in two ways.
    labels_are_codes: bool,
    /// The places of the one no and the one yes.
    answers: Option<[usize; 2]>,
}

impl ValueLabels {
    pub(super) fn of_numbers(labels: impl IntoIterator<Item = (f64, String)>) -> Self {
        let mut labels: Vec<_> = labels.into_iter().collect();
        labels.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self::of_text((labels.into_iter()).map(|(code, label)| (spelled(code), label)))
    }

    pub(super) fn of_text(labels: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut all = Self::default();
        for (code, label) in labels {
            let [code, label] = [code, label].map(|text| canonical_name(&text).into_owned());
            if !label.is_empty() && !all.by_code.contains_key(&code) {
                all.by_code.insert(code.clone(), all.pairs.len());
                all.by_label.entry(label.clone()).or_insert(all.pairs.len());
                all.pairs.push((code, label));
            }
        }
        let is_another_code =
            |(code, label): (&str, &str)| code != label && all.by_code.contains_key(label);
        let labels_are_codes = all.pairs().any(is_another_code);
        let answers = no_and_yes(&Vec::from_iter(all.pairs().map(|(_, label)| label)));
        Self {
            labels_are_codes,
            answers,
            ..all
        }
    }

    /// The codes that a column of `TRUE` and `FALSE` has without saying so.
    pub(super) fn of_truths() -> Self {
        Self::of_numbers([(0.0, "FALSE".to_owned()), (1.0, "TRUE".to_owned())])
    }

    /// Whether no code has a label.
    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    /// Each code with its label.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.pairs.iter()).map(|(code, label)| (code.as_str(), label.as_str()))
    }

    pub(crate) fn to_pairs(&self) -> Vec<(String, String)> {
        self.pairs.clone()
    }

    /// A code's label, if it has one.
    pub fn label(&self, code: &str) -> Option<&str> {
        Some(&self.pairs[*self.by_code.get(code)?].1)
    }

    /// The words that name the level called `name`: its codes, and then `name` itself.
    pub fn spellings<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let codes = self.pairs().filter(move |&(_, label)| label == name);
        let own = (self.level(name) == name).then_some(name);
        codes.map(|(code, _)| code).chain(own)
    }

    /// The name of the level that `word` means.
    pub(crate) fn level<'a>(&'a self, word: &'a str) -> Cow<'a, str> {
        match self.label(word) {
            Some(label) => label.into(),
            None if self.by_label.contains_key(word) && !self.answers_to(word) => {
                bare_code(word).into()
            }
            None => word.into(),
        }
    }

    /// Whether a user who writes this label means it, and not a code.
    pub(crate) fn answers_to(&self, label: &str) -> bool {
        !self.labels_are_codes || number(label).is_none() && !self.by_code.contains_key(label)
    }

    /// Keeps each of a column's `codes` that has no label apart from a label that spells it.
    pub(super) fn set_apart<'a>(&mut self, codes: impl Iterator<Item = &'a str>) {
        let is_hidden = |code: &&str| {
            self.by_label.contains_key(*code)
                && self.label(code).is_none()
                && number(code).is_some()
        };
        let hidden = codes.filter(is_hidden);
        let hidden: Vec<_> = hidden.map(|code| (code.into(), bare_code(code))).collect();
        self.extend(hidden);
    }

    fn extend(&mut self, more: Vec<(String, String)>) {
        if !more.is_empty() {
            *self = Self::of_text(std::mem::take(&mut self.pairs).into_iter().chain(more));
        }
    }

    /// The labels in the order of their codes.
    pub(super) fn levels(&self) -> Names {
        self.pairs().map(|(_, label)| label).collect()
    }

    /// The same with no first, so that a feature's term is 1 for yes.
    pub(super) fn levels_from_no(&self) -> Names {
        let no = self.answers.map(|[no, _]| no);
        let rest = (0..self.pairs.len()).filter(|&place| Some(place) != no);
        let places = no.into_iter().chain(rest);
        places.map(|place| self.pairs[place].1.as_str()).collect()
    }

    /// The number that a cell stands for, if it holds a label or a code that is a word.
    pub(super) fn number_for(&self, cell: &str) -> Option<f64> {
        if number(cell).is_some() {
            return None;
        }
        let word = canonical_name(cell);
        let by_answer = || Some(self.answers?[usize::from(answer(&word)?)]);
        let known = self.by_code.get(&*word).or(self.by_label.get(&*word));
        let place = known.copied().or_else(by_answer)?;
        let as_answer = || Some(self.answers?.iter().position(|&own| own == place)? as f64);
        number(&self.pairs[place].0).or_else(as_answer)
    }

    /// The codes of no and yes, unless they are the ends of a scale that rises from no to yes.
    pub(crate) fn no_and_yes(&self) -> Option<[f64; 2]> {
        let [no, yes] = self.answers?.map(|place| number(&self.pairs[place].0));
        let (no, yes) = (no?, yes?);
        let is_between = |(code, label)| {
            number(code).is_some_and(|code| no < code && code < yes) && !is_non_answer(label)
        };
        (!self.pairs().any(is_between)).then_some([no, yes])
    }

    /// Records that no and yes are the ends of a scale, if some of `numbers` lie between them. A
    /// label for its middle says so to whoever later reads rows by these labels.
    pub(super) fn note_a_scale(&mut self, numbers: &[f64]) {
        let Some([no, yes]) = self.no_and_yes() else {
            return;
        };
        let is_between = |&x: &f64| no < x && x < yes && self.label(&spelled(x)).is_none();
        if numbers.iter().any(is_between) {
            let middle = spelled(f64::midpoint(no, yes));
            self.extend(vec![(middle.clone(), middle)]);
        }
    }

    /// Whether most of the distinct `numbers` have a label. Labels on only a few, such as the two
    /// ends of a scale of pain, annotate a measurement and make no factor.
    pub(super) fn make_a_factor(&self, numbers: &[f64]) -> bool {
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

/// What a code is called where a label has taken its digits.
pub(crate) fn bare_code(code: &str) -> String {
    format!("code {code}")
}

pub(crate) fn number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.is_finite())
}

pub(crate) fn spelled(code: f64) -> String {
    (code + 0.0).to_string()
}
