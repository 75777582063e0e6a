//! The fixed regimes: those that give one arm to all patients who have the same arms open.

use std::collections::{BTreeMap, BTreeSet};

use super::regime::Choices;
use crate::Trial;
use crate::design::{NO_ARM, Stage};
use crate::engine::ArmSet;

/// With more regimes than this, only those that keep to one arm are evaluated.
const MOST_REGIMES: usize = 64;

/// One stage of a regime: its arm for each set of open arms that its followers meet there.
type Arms = BTreeMap<ArmSet, u8>;

/// A fixed regime.
pub(super) struct Fixed {
    /// What it does at each stage, in words.
    pub(super) actions: Vec<String>,
    pub(super) arms: Vec<Arms>,
}

impl Fixed {
    /// Every fixed regime. Those that begin alike stand together.
    pub(super) fn all(trial: &Trial) -> Vec<Self> {
        let entries: Vec<(usize, usize)> =
            trial.entries().filter_map(|entry| entry.next()).collect();
        let mut regimes = Vec::new();
        if extend(trial, &mut Vec::new(), &entries, &mut regimes).is_none() {
            let open = |stage: &Stage| open_sets(stage, 0..stage.rows.visits.len());
            let open = Vec::from_iter(trial.stages.iter().map(open));
            let arms = trial.stages[0].arms.iter();
            return arms.filter_map(|arm| always(trial, &open, arm)).collect();
        }
        let in_words = |arms: Vec<Arms>| Self {
            actions: Vec::from_iter(
                trial
                    .stages
                    .iter()
                    .zip(&arms)
                    .map(|(s, arms)| describe(s, arms)),
            ),
            arms,
        };
        regimes.into_iter().map(in_words).collect()
    }

    pub(super) fn name(&self) -> String {
        let faced = self.actions.iter().filter(|action| !action.is_empty());
        Vec::from_iter(faced.map(String::as_str)).join(", ")
    }

    /// Its arm for a patient who has these arms open at stage `t`.
    pub(super) fn arm(&self, t: usize, open: ArmSet) -> u8 {
        self.arms[t].get(&open).copied().unwrap_or(NO_ARM)
    }

    pub(super) fn choices(&self, trial: &Trial) -> Choices {
        let at_stage = |(t, stage): (usize, &Stage)| {
            stage
                .rows
                .visits
                .iter()
                .map(|visit| self.arm(t, visit.open))
                .collect()
        };
        Choices(trial.stages.iter().enumerate().map(at_stage).collect())
    }
}

/// The sets of open arms that some of a stage's rows have.
fn open_sets(stage: &Stage, rows: impl Iterator<Item = usize>) -> BTreeSet<ArmSet> {
    let mut sets = BTreeSet::new();
    sets.extend(rows.map(|row| stage.rows.visits[row].open));
    sets
}

/// Adds every regime that begins with `start`, unless that makes too many. `followers` holds the
/// stage and the row of the next visit of each patient who has followed it so far.
fn extend(
    trial: &Trial,
    start: &mut Vec<Arms>,
    followers: &[(usize, usize)],
    regimes: &mut Vec<Vec<Arms>>,
) -> Option<()> {
    let t = start.len();
    let Some(stage) = trial.stages.get(t) else {
        regimes.push(start.clone());
        return (regimes.len() <= MOST_REGIMES).then_some(());
    };
    let visits = &stage.rows.visits;
    let here = followers.iter().filter(|(next, _)| *next == t);
    let mut options = vec![Arms::new()];
    for open in open_sets(stage, here.map(|&(_, row)| row)) {
        let with_each_arm = |arms: Arms| {
            let with = move |arm| {
                arms.clone()
                    .into_iter()
                    .chain([(open, arm as u8)])
                    .collect()
            };
            open.iter().map(with)
        };
        options = options.into_iter().flat_map(with_each_arm).collect();
        (options.len() <= MOST_REGIMES).then_some(())?;
    }
    for arms in options {
        let go_on = |&(next, row): &(usize, usize)| {
            if next > t {
                return Some((next, row));
            }
            visits[row]
                .next()
                .filter(|_| arms[&visits[row].open] == visits[row].arm)
        };
        let going_on = followers.iter().filter(|_| t + 1 < trial.stages.len());
        let followers: Vec<(usize, usize)> = going_on.filter_map(go_on).collect();
        start.push(arms);
        extend(trial, start, &followers, regimes)?;
        start.pop();
    }
    Some(())
}

/// The regime that gives this arm wherever it is open, if every stage has such an arm.
fn always(trial: &Trial, open: &[BTreeSet<ArmSet>], name: &String) -> Option<Fixed> {
    let at_stage = |(stage, open): (&Stage, &BTreeSet<ArmSet>)| {
        let arm = stage.arms.iter().position(|arm| arm == name)?;
        Some(open.iter().map(|&open| (open, arm as u8)).collect())
    };
    Some(Fixed {
        actions: vec![name.clone(); trial.stages.len()],
        arms: trial
            .stages
            .iter()
            .zip(open)
            .map(at_stage)
            .collect::<Option<_>>()?,
    })
}

/// Patients who have only one arm open are mentioned only if nobody has a choice.
fn describe(stage: &Stage, arms: &Arms) -> String {
    let has_choice = arms.keys().any(|open| open.len() > 1);
    let told = Vec::from_iter(
        arms.iter()
            .filter(|(open, _)| open.len() > 1 || !has_choice),
    );
    let tell = |&(&open, &arm): &(&ArmSet, &u8)| {
        let arm = &stage.arms[usize::from(arm)];
        if told.len() == 1 {
            return arm.clone();
        }
        let names = || open.iter().map(|arm| &stage.arms[arm]);
        let rules = stage.eligibility.open.iter();
        let own = rules.filter(|rule| {
            rule.arms.len() == open.len() && names().all(|arm| rule.arms.contains(arm))
        });
        match Vec::from_iter(own.map(|rule| rule.when.to_string())).join(" or ") {
            conditions if !conditions.is_empty() => format!("{arm} if {conditions}"),
            _ if open.len() == stage.arms.len() => format!("{arm} if every arm is open"),
            _ => format!("{arm} among {}", Vec::from_iter(names().cloned()).join("/")),
        }
    };
    Vec::from_iter(told.iter().map(tell)).join("; ")
}
