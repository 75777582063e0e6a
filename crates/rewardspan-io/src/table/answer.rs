//! Which value labels say yes, and which say no.

use super::label::folded;
use super::number::yes_or_no;

const NO: [&str; 8] = ["no", "false", "absent", "nein", "non", "não", "nee", "nej"];
const YES: [&str; 9] = [
    "yes", "true", "present", "ja", "oui", "sim", "sí", "si", "sì",
];

/// How a label denies another, as `Not recovered` does `Recovered`.
const DENIALS: [&str; 5] = ["not ", "no ", "non-", "non ", "non"];

/// Whether a label says yes or no, as `Yes`, `2. No` and `Yes, at home` do.
pub(super) fn answer(label: &str) -> Option<bool> {
    let words = words(label);
    let first = words
        .split([',', '(', ':'])
        .next()
        .unwrap_or_default()
        .trim();
    let by_word = [NO.contains(&first), YES.contains(&first)];
    let by_letter = || yes_or_no(&words).map(|number| number == 1.0);
    by_word
        .contains(&true)
        .then_some(by_word[1])
        .or_else(by_letter)
}

/// The places of the one label that says no and the one that says yes, if there is one of each.
pub(super) fn no_and_yes(labels: &[&str]) -> Option<[usize; 2]> {
    let only = |wanted| {
        let mut places = (0..labels.len()).filter(|&i| answer(labels[i]) == Some(wanted));
        places.next().filter(|_| places.next().is_none())
    };
    let denies = |&[no, yes]: &[usize; 2]| {
        let (no, yes) = (words(labels[no]), words(labels[yes]));
        (no.strip_suffix(&yes)).is_some_and(|start| DENIALS.contains(&start))
    };
    match (only(false), only(true)) {
        (Some(no), Some(yes)) => Some([no, yes]),
        _ if labels.len() == 2 => [[0, 1], [1, 0]].into_iter().find(denies),
        _ => None,
    }
}

/// A label in lower case, without the code that Stata's `numlabel` and many surveys put before it.
fn words(label: &str) -> String {
    folded(label.trim_matches(|c: char| !c.is_alphabetic()))
}
