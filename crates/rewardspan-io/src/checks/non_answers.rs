//! Labelled codes that are no amounts, such as −4 for "Not asked" on a scale from 1 to 10.

use std::collections::{HashMap, HashSet};

use rewardspan_message::{Doubt, Remedy, message};

use super::outliers::is_customary;
use super::tails::Tally;
use crate::error::Quoted;
use crate::table::{code_number, folded, spelled};
use crate::{Faults, Lines, ValueLabels};

/// What surveys and case report forms call the lack of an answer, in lower case, with a space for
/// each run of other characters and with no apostrophes.
const PHRASES: [&str; 47] = [
    "missing",
    "unknown",
    "refused",
    "refusal",
    "declined",
    "skip",
    "skipped",
    "inapplicable",
    "inap",
    "dk",
    "nk",
    "unk",
    "dont know",
    "do not know",
    "cant say",
    "cant choose",
    "not sure",
    "no answer",
    "no data",
    "no information",
    "no reply",
    "prefer not",
    "not answered",
    "not applicable",
    "not ascertained",
    "not asked",
    "not assessed",
    "not available",
    "not collected",
    "not done",
    "not evaluable",
    "not in universe",
    "not known",
    "not measured",
    "not recorded",
    "not reported",
    "not stated",
    "not tested",
    "lost to follow",
    "keine angabe",
    "weiß nicht",
    "unbekannt",
    "ne sait pas",
    "inconnu",
    "no sabe",
    "desconocido",
    "onbekend",
];

/// A scale has at least this many points.
const SCALE: usize = 3;

/// Whether a value label says that there is no answer.
pub(crate) fn is_non_answer(label: &str) -> bool {
    let label = folded(label).replace(['\'', '’'], "");
    let words = label.split(|c: char| !c.is_alphanumeric());
    let words = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
    let words = format!(" {words} ");
    (PHRASES.iter()).any(|phrase| words.contains(&format!(" {phrase} ")))
}

/// The labelled values among `numbers` that seem to be no answers: by their label or, whatever its
/// language, by a code that is off the column's scale.
pub(super) fn among(numbers: &[f64], labels: &ValueLabels) -> Vec<Tally> {
    let codes = labels
        .pairs()
        .filter_map(|(code, label)| Some((code_number(code)?, label)));
    let codes: Vec<(f64, &str)> = codes.collect();
    let mut found: HashMap<u64, Option<Tally>> = codes
        .iter()
        .map(|(code, _)| (code.to_bits(), None))
        .collect();
    let (mut least, mut most) = (f64::INFINITY, f64::NEG_INFINITY);
    for (row, &value) in numbers.iter().enumerate() {
        let first = Tally {
            value,
            first_row: row,
            cells: 0,
            runs: 1,
        };
        match found.get_mut(&(value + 0.0).to_bits()) {
            Some(tally) => tally.get_or_insert(first).cells += 1,
            None => (least, most) = (least.min(value), most.max(value)),
        }
    }
    let is_high = |code: f64| code >= 7.0 && (code < 9.0 || is_customary(code));
    let answers = codes.iter().filter(|(_, label)| !is_non_answer(label));
    let answers: Vec<f64> = answers.map(|&(code, _)| code).collect();
    let top = (answers.iter().copied().filter(|&code| !is_high(code))).fold(most, f64::max);
    let has_unlabelled = least <= most;
    let points = answers.iter().filter(|&&code| code >= 0.0).count();
    let is_off_scale = |code: f64| match code < 0.0 {
        true if answers.contains(&-code) && -code >= top => false,
        true if has_unlabelled => least >= 0.0,
        true => points >= SCALE && !answers.contains(&0.0),
        false => {
            let is_next = |step: f64| answers.contains(&(code - step)) && code - step <= top + 1.0;
            is_high(code) && top > 0.0 && code > top + 2.0 && !is_next(1.0)
        }
    };
    let is_suspect = |(code, label): &&(f64, &str)| {
        is_non_answer(label) || is_off_scale(*code) && !label.contains(&spelled(code.abs()))
    };
    let present = codes
        .iter()
        .filter(|(code, _)| found[&code.to_bits()].is_some());
    present
        .filter(is_suspect)
        .filter_map(|(code, _)| found[&code.to_bits()])
        .collect()
}

/// Adds a fault for each value in a column of yes and no that is neither.
pub(crate) fn check_yes_or_no(
    name: &str,
    numbers: &[f64],
    labels: &ValueLabels,
    lines: &Lines,
    faults: &mut Faults,
) {
    let Some([no, yes]) = labels.no_and_yes() else {
        return;
    };
    let mut seen = HashSet::new();
    for (row, &number) in numbers.iter().enumerate() {
        if number.is_nan() || [no, yes].contains(&number) || !seen.insert(number.to_bits()) {
            continue;
        }
        let (code, value) = (spelled(number), described(number, labels));
        let doubt = Doubt::new(
            format!("`{name}` is {value}, where {yes} means yes and {no} means no"),
            "Those count as 1 and 0, and this is neither",
        )
        .way_out(message!(
            "If it stands for a missing value, pass {}",
            Remedy::repeated("na", [format!("{name}={code}")])
        ))
        .way_out("Otherwise give a column that holds the numbers that you mean, with no labels");
        faults.at(lines.of(row), doubt);
    }
}

/// A code, with its label if it has one.
pub(super) fn described(number: f64, labels: &ValueLabels) -> String {
    let code = spelled(number);
    match labels.label(&code) {
        Some(label) => format!("{code} ({})", Quoted(label)),
        None => code,
    }
}
