//! A model as a table with one row per transition.

use std::collections::HashMap;
use std::path::Path;

use mdp_core::{Mdp, MdpBuilder, NameIndex, Names, Progress, StateKey};
use rewardspan_message::{Remedy, message};
use sparse_rewards::{Design, Model, OWN_DESIGN, REWARD_COLUMN, STEPS_REWARD};

use super::outcome_rewards::Transitions;
use super::outcomes::{OutcomeNames, none_named, require_both};
use super::{ModelFile, ReadOptions, logged_policy, row_faults, unless_rounded_below_zero};
use crate::checks::lookalikes::{lookalike_fault, lookalikes};
use crate::table::{Links, first_places};
use crate::{Cell, ColumnId, Error, Faults, Kind, Labels, Lines, Outputs, Table, did_you_mean};

/// The columns that every edge list has.
pub const EDGE_COLUMNS: [&str; 4] = ["state", "action", "next_state", "probability"];

struct Edges {
    /// Each row's state and next state.
    ends: Vec<[u32; 2]>,
    action: Labels,
    probability: Vec<f64>,
    rewards: Vec<(String, Vec<f64>)>,
    lines: Lines,
}

/// Reads an edge list, with its column `reward` if it has one, and those of `further_rewards`
/// that are not built in.
///
/// # Errors
/// With the first few faults of its cells, names and probabilities.
pub fn read_edge_list(
    table: &Table,
    options: &ReadOptions,
    further_rewards: &[&str],
    progress: &Progress,
) -> Result<ModelFile, Error> {
    let (states, mut edges) = Edges::read(table, further_rewards, progress)?;
    let _span = tracing::info_span!("build_model").entered();
    let (names, mut faults) = (states.names().clone(), edges.lines.faults());
    let mut builder = MdpBuilder::with_rewards(edges.rewards.iter().map(|(name, _)| name));
    let mut keys = builder.adopt_states(states);
    let outcomes = OutcomeNames::new(&options.outcomes, &options.end, &names, &mut faults);
    let (mut marked, mut is_outcome) = (HashMap::new(), vec![false; names.len()]);
    let mark = || {
        for ((key, name), is_outcome) in keys.iter_mut().zip(names.iter()).zip(&mut is_outcome) {
            if let Some((i, known)) = outcomes.find(name) {
                *is_outcome = true;
                *key = *marked
                    .entry(i)
                    .or_insert_with(|| builder.outcome(name, known.outcome));
            }
        }
    };
    let (_, alike) = rayon::join(mark, || lookalikes(&names));
    outcomes.require(|i| marked.contains_key(&i), &names, &mut faults);
    if marked.is_empty() && !options.may_never_end && faults.count() == 0 {
        faults.add(none_named(edges.last_states(&names)));
    }
    edges.check_case(alike, &names, &outcomes, &mut faults);
    faults.check()?;
    let row = |row: usize| {
        let [state, next] = edges.ends[row];
        let place = [state, edges.action.codes[row], next];
        (place.map(|i| i as usize), edges.probability[row])
    };
    let transitions = Transitions {
        row: &row,
        is_outcome: &is_outcome,
        names: &names,
    };
    for (column, rewards) in &mut edges.rewards {
        transitions.settle(column, rewards, options.outcome_rewards, &mut faults);
    }
    faults.check()?;

    let lines = edges.add_to(&mut builder, &keys);
    let mdp = row_faults::build(builder, options.sums(), &names, Some(&lines), faults)?;
    require_both(&mdp, options, table.name())?;
    // Live states keep their order, so the others show up in one pass.
    let mut live = mdp.live_states().map(|state| mdp.name(state)).peekable();
    let ignored = names.iter().filter(|name| live.next_if_eq(name).is_none());
    let ignored_states = ignored.map(str::to_owned).collect();
    let logged = logged_policy(&mdp);
    Ok(ModelFile {
        model: Model {
            logged,
            ..Model::new(mdp)
        },
        ignored_states,
    })
}

impl Edges {
    fn read(
        table: &Table,
        further_rewards: &[&str],
        progress: &Progress,
    ) -> Result<(NameIndex, Self), Error> {
        let [state, action, next, probability] = table.columns(EDGE_COLUMNS).map_err(|error| error.and(message!(
            "An edge list has state, action, next_state and probability. A patient log has id, step, state, action and outcome, or the columns that {}, {} and so on name.",
            Remedy::option("id"),
            Remedy::option("step"),
        )))?;
        let rewards = reward_columns(table, further_rewards)?;
        let mut wanted = vec![(action, Kind::Labels), (probability, Kind::Numbers)];
        wanted.extend(rewards.iter().map(|&(_, column)| (column, Kind::Numbers)));
        let (Links { names, codes }, mut data) =
            table.read_linked([state, next], &wanted, progress)?;
        let mut edges = Self {
            ends: codes,
            action: data.take_labels(action),
            probability: data.take_numbers(probability),
            rewards: rewards
                .into_iter()
                .map(|(name, column)| (name, data.take_numbers(column)))
                .collect(),
            lines: data.lines,
        };
        edges.check_cells().map(|()| (names, edges))
    }

    fn check_cells(&mut self) -> Result<(), Error> {
        let (lines, mut faults) = (&self.lines, self.lines.faults());
        for (side, name) in ["state", "next_state"].into_iter().enumerate() {
            lines.require(
                name,
                self.ends.iter().map(|ends| ends[side] == Labels::MISSING),
                &mut faults,
            );
        }
        lines.require_labels("action", &self.action, &mut faults);
        check_probabilities(&mut self.probability, lines, &mut faults);
        for (name, rewards) in &self.rewards {
            for (row, _) in rewards
                .iter()
                .enumerate()
                .filter(|(_, reward)| reward.is_nan())
            {
                faults.at(
                    lines.of(row),
                    format_args!("`{name}` is empty or NA. Write 0 for no reward"),
                );
            }
        }
        faults.check()
    }

    /// Reports the `pairs` of names that look alike, unless both are outcomes.
    fn check_case(
        &self,
        mut pairs: Vec<(usize, usize)>,
        names: &Names,
        outcomes: &OutcomeNames,
        faults: &mut Faults,
    ) {
        pairs.retain(|&(a, b)| [a, b].iter().any(|&i| outcomes.find(&names[i]).is_none()));
        if pairs.is_empty() {
            return;
        }
        let cells = first_places(self.ends.as_flattened());
        for (earlier, later) in pairs {
            let fault = lookalike_fault(
                &names[later],
                &names[earlier],
                &self.lines.place(cells[earlier] / 2),
            );
            faults.at(
                self.lines.of(cells[later] / 2),
                format_args!("state {fault}"),
            );
        }
    }

    /// The states that lead to no other.
    fn last_states<'a>(&self, names: &'a Names) -> impl Iterator<Item = &'a str> {
        let mut is_left = vec![false; names.len()];
        self.ends
            .iter()
            .for_each(|&[state, next]| is_left[state as usize] |= state != next);
        names
            .iter()
            .zip(is_left)
            .filter(|&(_, is_left)| !is_left)
            .map(|(name, _)| name)
    }

    /// Gives the builder every row, in order, and frees them.
    fn add_to(self, builder: &mut MdpBuilder, states: &[StateKey]) -> Lines {
        let actions: Vec<_> = self
            .action
            .names
            .iter()
            .map(|name| builder.action(name))
            .collect();
        let side = |side: usize| {
            self.ends
                .iter()
                .map(move |ends| states[ends[side] as usize])
        };
        let taken = self.action.codes.iter().map(|&code| actions[code as usize]);
        let rewards = self
            .rewards
            .into_iter()
            .map(|(_, rewards)| rewards)
            .collect();
        builder.adopt_transitions(side(0).zip(taken), side(1), self.probability, rewards);
        self.lines
    }
}

pub(super) fn check_probabilities(probabilities: &mut [f64], lines: &Lines, faults: &mut Faults) {
    for chance in probabilities.iter_mut() {
        *chance = unless_rounded_below_zero(*chance);
    }
    lines.require_numbers("probability", probabilities, faults);
    for (row, chance) in probabilities
        .iter()
        .enumerate()
        .filter(|&(_, &chance)| chance < 0.0)
    {
        faults.at(
            lines.of(row),
            format_args!("`probability` is {chance}, but it must not be negative"),
        );
    }
}

/// The column `reward` if there is one, and those of `further` that are not built-in rewards.
pub(crate) fn reward_columns(
    table: &Table,
    further: &[&str],
) -> Result<Vec<(String, ColumnId)>, Error> {
    let own = table.find(REWARD_COLUMN)?.or(table.find("rewards")?);
    let mut columns: Vec<_> = own
        .map(|column| (REWARD_COLUMN.to_owned(), column))
        .into_iter()
        .collect();
    let mut seen: NameIndex = columns.iter().map(|(name, _)| name).collect();
    let usual = Design::usual();
    let built_in = || {
        usual
            .iter()
            .map(Design::name)
            .chain([OWN_DESIGN, STEPS_REWARD])
    };
    for &name in further {
        if built_in().any(|known| known.eq_ignore_ascii_case(name)) {
            if table.find(name)?.is_some() {
                let message =
                    format!("`{name}` is both a column and a built-in reward. Rename the column");
                return Err(Error::invalid(table.name(), message));
            }
        } else if seen.number(name) as usize == columns.len() {
            let column = table.find(name)?.ok_or_else(|| {
                let others = table
                    .header()
                    .map(|(_, name)| name)
                    .filter(|name| !EDGE_COLUMNS.contains(name));
                let hint = did_you_mean(name, built_in().chain(others));
                Error::invalid(
                    table.name(),
                    format!("there is no design or reward column `{name}`. {hint}"),
                )
            })?;
            columns.push((name.to_owned(), column));
        }
    }
    Ok(columns)
}

/// Writes a model with its reward columns. It reads back to the same numbers.
///
/// # Errors
/// As [`Outputs::csv`].
pub fn write_edge_list(outputs: &mut Outputs, path: &Path, mdp: &Mdp) -> Result<(), Error> {
    let rewards = mdp.reward_columns();
    let header: Vec<&str> = EDGE_COLUMNS
        .into_iter()
        .chain(rewards.iter().map(|column| column.name()))
        .collect();
    outputs.csv(path, &header, |table| {
        let mut row: Vec<Cell> = Vec::new();
        for state in mdp.live_states() {
            for pair in mdp.pairs(state) {
                for transition in mdp.transitions(pair) {
                    row.clear();
                    row.extend(
                        [mdp.name(state), mdp.action(pair), mdp.name(transition.next)]
                            .map(Cell::Text),
                    );
                    row.push(transition.probability.into());
                    row.extend(
                        rewards
                            .iter()
                            .map(|column| Cell::Number(column.of(transition))),
                    );
                    table.row(&row)?;
                }
            }
        }
        Ok(())
    })
}
