//! Which of an input's names are outcomes.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use mdp_core::{Mdp, Names, Outcome, StateId};
use rewardspan_message::{Message, Remedy, message};

use super::row_faults::Deferred;
use super::{OutcomeOptions, ReadOptions};
use crate::table::folded;
use crate::{Error, Faults, canonical_name, did_you_mean};

/// Up to this many names, comparing with each is faster than folding a name to look it up.
const FEW: usize = 8;

/// A range may always hold this many numbers, and otherwise as many as the input has names.
const ANY_RANGE: usize = 10_000;

/// The names of the outcomes, which match in any letter case.
pub(crate) struct OutcomeNames {
    names: Vec<OutcomeName>,
    by_folded: HashMap<String, usize>,
}

pub(crate) struct OutcomeName {
    pub name: String,
    pub outcome: Outcome,
    folded: String,
    /// Whether the user gave it, so that it has to be there.
    is_given: bool,
}

impl OutcomeNames {
    /// A list of numbers such as `3,7-9` stands for each of them, unless it is one of the `known` names.
    pub fn new(
        options: &OutcomeOptions,
        other_endings: &[String],
        known: &Names,
        faults: &mut Faults,
    ) -> Self {
        let (mut names, mut by_folded) = (Vec::<OutcomeName>::new(), HashMap::new());
        let [survival, death, other] = [&options.survival, &options.death, other_endings]
            .map(|given| spelled_out(given, known, faults));
        let mut add = |name: &str, outcome: Outcome, is_given| {
            let name = canonical_name(name).into_owned();
            let folded = folded(&name);
            let position = *by_folded.entry(folded.clone()).or_insert(names.len());
            match names.get(position) {
                None => names.push(OutcomeName {
                    name,
                    outcome,
                    folded,
                    is_given,
                }),
                Some(earlier) if is_given && earlier.outcome != outcome => faults.add(message!(
                    "`{name}` is named by both {} and {}. Keep one",
                    Remedy::option(earlier.outcome.name()),
                    Remedy::option(outcome.name())
                )),
                Some(_) => {}
            }
        };
        let given = [(&survival, Outcome::Survival), (&death, Outcome::Death)];
        for (names, outcome) in given.into_iter().chain([(&other, Outcome::Other)]) {
            names.iter().for_each(|name| add(name, outcome, true));
        }
        for (_, outcome) in given.into_iter().filter(|(names, _)| names.is_empty()) {
            add(outcome.name(), outcome, false);
        }
        Self { names, by_folded }
    }

    /// The outcome that `name` spells, with its position among these.
    #[inline]
    pub fn find(&self, name: &str) -> Option<(usize, &OutcomeName)> {
        let position = if name.is_ascii() && self.names.len() <= FEW {
            (self.names.iter()).position(|known| known.folded.eq_ignore_ascii_case(name))?
        } else {
            *self.by_folded.get(&folded(name))?
        };
        Some((position, &self.names[position]))
    }

    /// The names that the user gave, and whose position no state `is_found` to spell.
    pub fn absent(&self, is_found: impl Fn(usize) -> bool) -> impl Iterator<Item = &OutcomeName> {
        let names = self.names.iter().enumerate();
        names.filter_map(move |(i, known)| (known.is_given && !is_found(i)).then_some(known))
    }

    /// Reports each of those.
    pub fn require(&self, is_found: impl Fn(usize) -> bool, states: &Names, faults: &mut Faults) {
        for absent in self.absent(is_found) {
            faults.add(Deferred(|| {
                let given = Remedy::word(absent.outcome.name(), &absent.name);
                let hint = did_you_mean(&absent.name, states.iter());
                message!("{} names no state. {hint}", given)
            }));
        }
    }
}

/// The options that name the endings.
pub(super) fn outcome_options() -> Message {
    let [survival, death, end] = ["survival", "death", "end"].map(Remedy::option);
    message!("{}, {} or {}", survival, death, end)
}

/// The `given` names, with each list of numbers replaced by its numbers.
fn spelled_out(given: &[String], known: &Names, faults: &mut Faults) -> Vec<String> {
    let (mut names, most) = (Vec::new(), known.len().max(ANY_RANGE));
    for name in given {
        let ranges: Option<Vec<_>> = name.split(',').map(range).collect();
        let is_own_name = || known.iter().any(|known| known == canonical_name(name));
        match ranges.filter(|_| name.parse::<i64>().is_err() && !is_own_name()) {
            None => names.push(name.clone()),
            Some(ranges) => {
                let numbers = ranges.into_iter().flatten().take(most + 1);
                names.extend(numbers.map(|number| number.to_string()));
            }
        }
        if names.len() > most {
            faults.add(format_args!(
                "`{name}` lists more outcomes than there are states. Correct its ranges"
            ));
            return Vec::new();
        }
    }
    names
}

/// The numbers that `7` or `7-9` stands for.
fn range(text: &str) -> Option<RangeInclusive<i64>> {
    let number = |text: &str| text.trim().parse::<i64>().ok();
    let (from, to) = match number(text) {
        Some(only) => (only, only),
        None => text
            .split_once('-')
            .and_then(|(from, to)| number(from).zip(number(to)))?,
    };
    (from <= to).then_some(from..=to)
}

/// Refuses a model that lacks one of the outcomes, if it has a live state that nobody leaves. That
/// state is more likely the outcome under another name than a trap.
/// A user who names other endings, or needs none, has said that it is not.
pub(super) fn require_both(mdp: &Mdp, options: &ReadOptions, input: &str) -> Result<(), Error> {
    if options.may_never_end || !options.end.is_empty() {
        return Ok(());
    }
    let is_missing = |&outcome: &Outcome| !mdp.has(outcome);
    let Some(missing) = [Outcome::Survival, Outcome::Death]
        .into_iter()
        .find(is_missing)
    else {
        return Ok(());
    };
    let is_never_left = |&state: &StateId| {
        let mut transitions = mdp
            .distinct_pairs(state)
            .flat_map(|pair| mdp.transitions(pair));
        transitions.all(|transition| transition.next == state)
    };
    let likely = mdp.live_states().filter(is_never_left).take(8);
    let likely: Vec<String> = likely
        .map(|state| format!("`{}`", mdp.name(state)))
        .collect();
    if likely.is_empty() {
        return Ok(());
    }
    let (outcome, likely) = (missing.name(), likely.join(", "));
    Err(Error::invalid(
        input,
        message!(
            "no state stands for {outcome}, but stays seem to end in {likely}. Name that outcome with {}, or with {} if it is another ending. If such a stay never ends, add a state that only leads to itself, and name that one",
            Remedy::option(outcome),
            Remedy::option("end")
        ),
    ))
}

/// What to say of a model in which no state is an outcome. `ends` look as if they were.
pub(super) fn none_named<'a>(ends: impl Iterator<Item = &'a str>) -> Message {
    let ends: Vec<String> = ends.take(8).map(|name| format!("`{name}`")).collect();
    let advice = message!(
        "no state is called `survival` or `death`. Name the outcome states with {}",
        outcome_options()
    );
    match ends.as_slice() {
        [] => advice,
        _ => message!("{}. Stays seem to end in {}", advice, ends.join(", ")),
    }
}
