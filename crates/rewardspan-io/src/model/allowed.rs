//! The actions that a design may choose: a table, or the list that comes with ICU-Sepsis.

use std::fmt;

use mdp_core::{NameIndex, Progress};

use super::ModelFile;
use super::companion::{live_states, open_beside_a_model};
use crate::source::FOLDER_ALLOWED;
use crate::{Error, Faults, Kind, Source, TableOptions, did_you_mean};

/// ICU-Sepsis's own list has 8 kB. A longer file than this is read as a table.
const LIST_BYTES: u64 = 16 << 20;

/// The list of allowed actions in a folder of ICU-Sepsis tables, if `source` is one and has one.
///
/// # Errors
/// When the list cannot be opened.
pub fn allowed_in_folder(source: &Source) -> Result<Option<Source>, Error> {
    let paths = source
        .path()
        .into_iter()
        .flat_map(|folder| FOLDER_ALLOWED.map(|name| folder.join(name)));
    let mut lists = paths.filter(|path| path.is_file());
    lists.next().map(|path| Source::open(&path)).transpose()
}

/// Keeps the designs to the actions that `source` lists. It is a table with the columns `state` and
/// `action`, or ICU-Sepsis's list: a line of counts, and then a line of actions for each state.
///
/// An action that the model has, but does not offer in that state, stays out.
///
/// # Errors
/// On a state or an action that the model lacks, or a live state that is left with no action.
pub fn read_allowed(
    source: &Source,
    options: &TableOptions,
    file: &mut ModelFile,
    progress: &Progress,
) -> Result<(), Error> {
    let is_list = |text: &String| {
        let is_spacing = |byte: u8| byte.is_ascii_whitespace();
        !text.trim().is_empty() && text.bytes().all(|b| b.is_ascii_digit() || is_spacing(b))
    };
    let mut pairs = match source.text(LIST_BYTES).ok().filter(is_list) {
        Some(text) => from_list(source.name(), &text, file)?,
        None => from_table(source, options, file, progress)?,
    };
    pairs.sort_unstable();
    let (mdp, mut faults) = (file.model.every_action(), Faults::new(source.name()));
    let mut is_allowed = Vec::with_capacity(mdp.pair_count());
    for state in mdp.live_states() {
        let is_listed = |pair| {
            let listed = (state.index(), mdp.action_index(pair));
            pairs.binary_search(&listed).is_ok()
        };
        is_allowed.extend(mdp.pairs(state).map(is_listed));
        if !mdp.pairs(state).any(is_listed) {
            faults.add(format_args!(
                "state `{}` is allowed none of its actions. List one for every live state",
                mdp.name(state)
            ));
        }
    }
    faults.check()?;
    (file.model.allow_only(|pair| is_allowed[pair.index()]))
        .map_err(|fault| Error::invalid(source.name(), fault.to_string()))
}

/// Pairs of a state's and an action's positions in the model.
type Pairs = Vec<(usize, usize)>;

fn from_table(
    source: &Source,
    options: &TableOptions,
    file: &ModelFile,
    progress: &Progress,
) -> Result<Pairs, Error> {
    let table = open_beside_a_model(source, options, &["state", "action"])?;
    let [state, action] = table.columns(["state", "action"])?;
    let mut data = table.read(&[(state, Kind::Labels), (action, Kind::Labels)], progress)?;
    let (state, action) = (data.take_labels(state), data.take_labels(action));
    let (lines, mut faults) = (&data.lines, data.lines.faults());
    lines.require_labels("action", &action, &mut faults);
    let states = live_states(&state, file, lines, &mut faults);
    faults.check()?;
    let known: NameIndex = file.model.mdp.action_names().iter().collect();
    let mut pairs = Vec::new();
    for (row, &code) in state.codes.iter().enumerate() {
        let name = action.get(row).unwrap_or_default();
        match (states[code as usize], known.find(name)) {
            (None, _) => {}
            (Some(state), Some(action)) => pairs.push((state.index(), action as usize)),
            (Some(_), None) => faults.at(
                lines.of(row),
                format_args!("{}", no_such_action(name, &known)),
            ),
        }
    }
    faults.check().map(|()| pairs)
}

fn from_list(input: &str, text: &str, file: &ModelFile) -> Result<Pairs, Error> {
    let (mdp, mut faults) = (&file.model.mdp, Faults::new(input));
    let states: NameIndex = mdp.state_names().iter().collect();
    let actions: NameIndex = mdp.action_names().iter().collect();
    let mut lines = text.lines();
    let counts: Vec<&str> = lines
        .next()
        .unwrap_or_default()
        .split_whitespace()
        .collect();
    let live = |state: usize| {
        let found = states.find(&state.to_string())? as usize;
        (found < mdp.live_count()).then_some(found)
    };
    let last = counts.len().saturating_sub(1).to_string();
    let has_last = states.find(&last).is_some() || file.ignored_states.contains(&last);
    if (0..counts.len()).filter_map(live).count() < mdp.live_count() || !has_last {
        return Err(Error::invalid(
            input,
            format!(
                "its first line counts the actions of states 0 to {last}, which are not this model's. Give a table with the columns `state` and `action`"
            ),
        ));
    }
    let mut pairs = Vec::new();
    for (state, count) in counts.iter().enumerate() {
        let listed: Vec<&str> = lines
            .next()
            .unwrap_or_default()
            .split_whitespace()
            .collect();
        if count.parse() != Ok(listed.len()) {
            let found = listed.len();
            faults.at(state + 2, format_args!(
                "line 1 gives state {state} a count of {count}, but this line lists {found}. Correct one of them"
            ));
        }
        for (state_id, name) in live(state)
            .into_iter()
            .flat_map(|id| listed.iter().map(move |name| (id, name)))
        {
            match actions.find(name) {
                Some(action) => pairs.push((state_id, action as usize)),
                None => faults.at(
                    state + 2,
                    format_args!("{}", no_such_action(name, &actions)),
                ),
            }
        }
    }
    if lines.any(|line| !line.trim().is_empty()) {
        faults.add("it has more lines of actions than line 1 has counts. Give each state one line");
    }
    faults.check().map(|()| pairs)
}

fn no_such_action(name: &str, known: &NameIndex) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        let hint = did_you_mean(name, known.names().iter());
        write!(f, "the model has no action `{name}`. {hint}")
    })
}
