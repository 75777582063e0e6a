//! How a trial's plan and its new patients name the values of labelled columns.

use pwl_fqi::{FeatureKind, FittedModel, Plan};

use crate::table::{ReadColumn, bare_code, code_number, spelled};
use crate::{Codebook, Error, Precedent, Table, Values};

/// The words for yes and no in any column of numbers, in its plainest spellings.
const ANSWERS: [[&str; 6]; 2] = [
    ["FALSE", "no", "No", "NO", "n", "N"],
    ["TRUE", "yes", "Yes", "YES", "y", "Y"],
];

/// Each other word for one of a column's values, with that value as the column now spells it. A
/// later pair overrides an earlier one.
pub(super) fn synonyms(column: &ReadColumn) -> Vec<(String, String)> {
    let labels = &column.labels;
    let pair = |word: &str, value: &str| (word.to_owned(), value.to_owned());
    if let Values::Labels(_) = column.values {
        let words = labels.pairs().flat_map(|(code, label)| [code, label]);
        let pairs = words.map(|word| pair(word, &labels.level(word)));
        return pairs.filter(|(word, value)| word != value).collect();
    }
    let mut pairs = Vec::new();
    for (words, value) in ANSWERS.iter().zip(["0", "1"]) {
        if labels.is_empty() || column.answers.is_some() {
            pairs.extend(words.iter().map(|word| pair(word, value)));
        }
        // A number is always the file's code, even where no value has that code.
        pairs.extend(column.answers.map(|_| pair(value, &bare_code(value))));
    }
    for (code, label) in labels.pairs() {
        let Some(number) = code_number(code) else {
            continue;
        };
        let answer = column
            .answers
            .and_then(|codes| codes.iter().position(|&it| it == number));
        let value = match (answer, column.answers) {
            (Some(answer), _) => answer.to_string(),
            (None, Some(_)) => continue,
            (None, None) => spelled(number),
        };
        pairs.push(pair(code, &value));
        pairs.extend(code_number(label).is_none().then(|| pair(label, &value)));
    }
    pairs
}

/// Keeps the entries of the columns that advice may read.
pub(super) fn for_advice(mut codebook: Codebook, plan: &Plan) -> Codebook {
    codebook.retain(|(name, _)| {
        let mut stages = plan.stages.iter().enumerate();
        stages.any(|(t, decision)| {
            *name == decision.action || plan.advice_columns(t).contains(&&**name)
        })
    });
    codebook
}

/// Has a table of new patients read as the trial was. A long table has its arms in `action`.
pub(super) fn follow_trial(
    table: &mut Table,
    model: &FittedModel,
    codebook: &Codebook,
    action: Option<&str>,
) -> Result<(), Error> {
    let stages = model.stages();
    for name in stages
        .iter()
        .flat_map(|stage| stage.columns())
        .chain(action)
    {
        let features = stages.iter().flat_map(|stage| &stage.encoding().features);
        let features = features.filter(|feature| feature.name == name);
        let tested = stages.iter().flat_map(|stage| &stage.eligibility().tested);
        let tested = tested.filter(|test| test.column == name);
        let arms = stages.iter().filter(|_| Some(name) == action);
        let levels = (features
            .clone()
            .flat_map(|feature| feature.levels().unwrap_or_default()))
        .chain(tested.flat_map(|test| &test.values))
        .chain(arms.flat_map(|stage| stage.arms()));
        let ranges = features.filter_map(|feature| match feature.kind {
            FeatureKind::Number(range) => Some(range),
            _ => None,
        });
        let mut precedent = Precedent::new(codebook, name, levels);
        precedent.range = ranges.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        table.follow(name, precedent)?;
    }
    Ok(())
}
