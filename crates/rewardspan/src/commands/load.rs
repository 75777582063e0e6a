//! Reading a model with its start, and a policy for it.

use mdp_core::{Policy, Progress, Start};
use rewardspan_io::model::{self, Arrays, EDGE_COLUMNS, ModelFile, ReadOptions};
use rewardspan_io::{Source, Table, canonical_name, did_you_mean};
use rewardspan_message::{Remedy, message};
use schemars::JsonSchema;
use serde::Serialize;
use sparse_rewards::{LOGGED_ACTION, StartSource};

use super::input::{ModelInput, ModelOptions};
use super::log::{LoadedLog, Needs};
use super::policy::PolicyChoice;
use crate::Error;
use crate::options::refuse_any;

/// A model that has been read and checked.
#[derive(Debug)]
pub(super) struct Loaded {
    pub file: ModelFile,
    /// The log that the model was estimated from, if any.
    pub log: Option<LoadedLog>,
}

/// Reads a model, with its reward column and whatever else the command `needs`, and sets its start.
pub(super) fn load(
    input: &ModelInput,
    options: &ModelOptions,
    needs: Needs,
    progress: &Progress,
) -> Result<Loaded, Error> {
    let _span = tracing::info_span!("load").entered();
    // The options for tables serve every table of a run, so only a lone input can rule one out.
    let is_alone = !needs.has_policy && options.initial.is_none() && options.allowed.is_none();
    if let Some(source) = input.source().filter(|_| is_alone) {
        options.table.check(source)?;
    }
    let from_arrays = |arrays: &Arrays| {
        let folder = input
            .source()
            .and_then(Source::path)
            .filter(|path| path.is_dir());
        if is_alone && folder.is_none() {
            let because = format_args!("{} is arrays and not a table", input.name());
            refuse_any(&options.table, because)?;
        }
        let file = model::read_arrays(arrays, &reading(options, needs), progress)?;
        Ok(Loaded { file, log: None })
    };
    let mut loaded = match input {
        ModelInput::Arrays(arrays) => from_arrays(arrays),
        ModelInput::Source(source) => match model::open_arrays(source, &options.table, progress)? {
            Some(arrays) => from_arrays(&arrays),
            None => from_table(source, options, needs, progress),
        },
    }?;
    loaded.only_for_logs(input, &options.log)?;
    loaded.keep_to_allowed(input, options, progress)?;
    loaded.set_start(input.name(), options, progress)?;
    Ok(loaded)
}

fn reading(options: &ModelOptions, needs: Needs) -> ReadOptions {
    ReadOptions {
        may_never_end: needs.may_never_end,
        ..options.read.clone()
    }
}

fn from_table(
    source: &Source,
    options: &ModelOptions,
    needs: Needs,
    progress: &Progress,
) -> Result<Loaded, Error> {
    if options.read.describe_arrays() {
        return Err(Error::options(message!(
            "{} is a table and not arrays, so leave out {}, {} and {}",
            source.name(),
            Remedy::option("layout"),
            Remedy::option("state_reward"),
            Remedy::option("pair_reward")
        )));
    }
    let expected = [&EDGE_COLUMNS[..], &options.log.columns.expected_columns()].concat();
    let table = Table::open(source, &options.table, &expected)?;
    if !options.log.columns.fits(&table)? {
        let file = model::read_edge_list(
            &table,
            &reading(options, needs),
            needs.columns.rewards,
            progress,
        )?;
        return Ok(Loaded { file, log: None });
    }
    if options.allowed.is_some() || options.read.outcome_rewards.is_some() {
        return Err(Error::options(message!(
            "{} is a patient log and not a model, so leave out {} and {}. {} sets which of its actions are offered",
            source.name(),
            Remedy::option("allowed"),
            Remedy::option("outcome_rewards"),
            Remedy::option("min_count")
        )));
    }
    if !options.read.end.is_empty() {
        return Err(Error::options(message!(
            "{} is a patient log, whose stays end in survival or death or are censored, so leave out {}. {} names the codes of those that are censored",
            source.name(),
            Remedy::option("end"),
            Remedy::option("censored")
        )));
    }
    let (model, log) = options
        .log
        .load(&table, &options.read.outcomes, needs, progress)?;
    Ok(Loaded {
        file: ModelFile {
            model,
            ignored_states: Vec::new(),
        },
        log: Some(log),
    })
}

impl Loaded {
    /// Refuses those of a group of options that are set, unless the input was a patient log.
    pub fn only_for_logs<Group>(&self, input: &ModelInput, group: &Group) -> Result<(), Error>
    where
        Group: Default + Serialize + JsonSchema,
    {
        match self.log {
            Some(_) => Ok(()),
            None => refuse_any(
                group,
                format_args!("{} is a model and not a patient log", input.name()),
            ),
        }
    }

    pub fn policy(
        &self,
        choice: &PolicyChoice,
        options: &ModelOptions,
        progress: &Progress,
    ) -> Result<Policy, Error> {
        let (file, sums) = (&self.file, options.read.sums());
        match choice {
            PolicyChoice::Uniform => Ok(file.model.uniform_policy()),
            PolicyChoice::Logged => file.model.logged.clone().ok_or_else(|| {
                Error::options(message!(
                    "{} needs a model with an `expert_policy`, or with an action called `{LOGGED_ACTION}` in every live state. Use {}, or give a file",
                    Remedy::word("policy", "logged"),
                    Remedy::word("policy", "uniform")
                ))
            }),
            PolicyChoice::Table(source) => Ok(model::read_policy(source, &options.table, file, sums, progress)?),
        }
    }

    fn keep_to_allowed(
        &mut self,
        input: &ModelInput,
        options: &ModelOptions,
        progress: &Progress,
    ) -> Result<(), Error> {
        let list = match (&options.allowed, input.source()) {
            (Some(given), _) => Some(given.open()?.clone()),
            (None, Some(source)) => model::allowed_in_folder(source)?,
            (None, None) => None,
        };
        let read = |list| model::read_allowed(&list, &options.table, &mut self.file, progress);
        Ok(list.map_or(Ok(()), read)?)
    }

    fn set_start(
        &mut self,
        input: &str,
        options: &ModelOptions,
        progress: &Progress,
    ) -> Result<(), Error> {
        let (start, source) = match (&options.start, &options.initial) {
            (None, None) => return Ok(()),
            _ if options.log.columns.learns_states() => {
                return Err(Error::options(message!(
                    "each fold learns its own states from {}, so leave out {} and {}",
                    Remedy::option("features"),
                    Remedy::option("start"),
                    Remedy::option("initial")
                )));
            }
            (Some(_), Some(_)) => {
                return Err(Error::options(message!(
                    "give {} or {}, not both",
                    Remedy::option("start"),
                    Remedy::option("initial")
                )));
            }
            (None, Some(table)) => {
                let start = model::read_start(
                    table.open()?,
                    &options.table,
                    &self.file,
                    options.read.sums(),
                    progress,
                )?;
                (start, StartSource::Given)
            }
            (Some(name), None) => {
                let (mdp, name) = (&self.file.model.mdp, canonical_name(name));
                let state = mdp.find_state(&name).ok_or_else(|| {
                    let hint = did_you_mean(&name, mdp.live_states().map(|state| mdp.name(state)));
                    Error::options(message!(
                        "{input}: {} names no live state. {hint}",
                        Remedy::word("start", &name)
                    ))
                })?;
                let start = Start::at(mdp, state)
                    .map_err(|fault| Error::options(format!("{input}: {fault}")))?;
                (start, StartSource::State(name.into_owned()))
            }
        };
        (self.file.model.start, self.file.model.start_source) = (start, source);
        Ok(())
    }
}
