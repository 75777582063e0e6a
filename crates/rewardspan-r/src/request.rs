//! One call from R, and the command that answers it.

use std::path::PathBuf;

use mdp_core::Progress;
use rewardspan::bindings::{Views, sharing_warning};
use rewardspan::commands::{self, FitOptions, ModelInput, Solved};
use rewardspan::options::{Given, Options};
use rewardspan::tables::log_table;
use rewardspan::{Error, Files, Origin};
use rewardspan_io::Source;
use rewardspan_io::log::StoredPolicy;
use rewardspan_io::model::names_in_arrays;
use rewardspan_io::trial::StoredModel;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::input::Input;
use crate::reply::Reply;
use crate::spelling::in_r;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    command: Command,
    options: Map<String, Value>,
    /// The call, as a page records it.
    #[serde(default)]
    call: String,
    /// Where to write the result's page, or the stored model.
    file: Option<PathBuf>,
    /// Whether to give the tables of an audit that take more solving.
    #[serde(default)]
    further_tables: bool,
    /// Whether to give the correlations of a fit's effects.
    #[serde(default)]
    correlations: bool,
    /// Whether to give the stored policy of a log's audit or sweep.
    #[serde(default)]
    policy: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Command {
    Fit,
    Advise,
    Aid,
    Audit,
    Sweep,
    Estimate,
    Simulate,
    Load,
    Save,
    /// The states and the actions of arrays.
    Names,
}

/// A request with its first input. Each other one is named for its option.
struct Call<'a> {
    request: &'a Request,
    input: &'a Input,
    others: &'a [(String, Input)],
    progress: &'a Progress,
}

impl Request {
    pub fn run(&self, inputs: &[(String, Input)], progress: &Progress) -> Result<Reply, Error> {
        let ((_, first), others) = inputs.split_first().expect("every command has an input");
        let call = Call {
            request: self,
            input: first,
            others,
            progress,
        };
        match self.command {
            Command::Fit => call.fit(),
            Command::Advise => call.advise(),
            Command::Aid => call.aid(),
            Command::Audit => call.solve(commands::audit),
            Command::Sweep => call.solve(commands::sweep),
            Command::Estimate => {
                let estimated = commands::estimate(call.source()?, &call.options()?, progress)?;
                Ok(Reply::of(&estimated))
            }
            Command::Simulate => {
                let simulated = commands::simulate(&first.model()?, &call.options()?, progress)?;
                Ok(Reply::default().with_tables(&[log_table(&simulated.log)]))
            }
            Command::Names => call.names(),
            Command::Load => call.load(),
            Command::Save => call.save(),
        }
    }
}

impl Call<'_> {
    fn source(&self) -> Result<&Source, Error> {
        self.input.file()?.open()
    }

    fn options<O: Options>(&self) -> Result<O, Error> {
        self.options_with(self.others)
    }

    fn options_with<O: Options>(&self, files: &[(String, Input)]) -> Result<O, Error> {
        let values = self.request.options.clone().into_iter();
        let values = values.map(|(name, value)| (name, Given::Value(value)));
        let mut given = Vec::from_iter(values);
        for (name, input) in files {
            given.push((name.clone(), Given::File(input.file()?.clone())));
        }
        O::read(given)
    }

    /// Writes the request's file, if it names one. `sources` are the other inputs that were read.
    fn write(
        &self,
        sources: Vec<Source>,
        add: impl FnOnce(&mut Files, &PathBuf) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Some(path) = &self.request.file else {
            return Ok(());
        };
        let inputs = self.source().ok().cloned().into_iter().chain(sources);
        let mut files = Origin::new(&self.request.call, inputs).files();
        add(&mut files, path)?;
        Ok(files.outputs.commit()?)
    }

    fn fit(&self) -> Result<Reply, Error> {
        let mut options: FitOptions = self.options()?;
        options.estimates.correlations = self.request.correlations;
        let fitted = commands::fit(self.source()?, &options, self.progress)?;
        self.write(options.sources(), |files, path| {
            fitted.write(files, None, None, Some(path))
        })?;
        let mut reply = Reply::of(&fitted);
        let effects = fitted
            .analysis
            .stages
            .iter()
            .flat_map(|stage| &stage.effects);
        reply.correlations = effects.flat_map(|it| &it.correlations).copied().collect();
        let stored = fitted.into_stored();
        reply.stored = Some(stored.to_bytes());
        Ok(with_columns(reply, &stored))
    }

    fn solve<O: Options, T: Solved + Views>(
        &self,
        command: fn(&ModelInput, &O, &Progress) -> Result<T, Error>,
    ) -> Result<Reply, Error> {
        let mut options = self.options()?;
        let solved = command(&self.input.model()?, &options, self.progress)?;
        self.write(options.sources(), |files, path| {
            solved.write(files, None, Some(path), self.progress)
        })?;
        let mut reply = Reply::of(&solved);
        if self.request.further_tables {
            reply = reply.with_tables(&solved.further_tables(self.progress)?);
        }
        if self.request.policy {
            reply.stored = Some(solved.stored_policy(self.progress)?.to_bytes());
        }
        Ok(reply)
    }

    /// Its second input is the patients. R takes the tables, which may be long, and what a
    /// policy's audit found.
    fn advise(&self) -> Result<Reply, Error> {
        let (patients, options) = (self.others[0].1.file()?.open()?, self.options_with(&[])?);
        if StoredPolicy::is_in(self.source()?)? {
            let policy = StoredPolicy::read(self.source()?)?;
            let advice = commands::advise_rows(&policy, patients, &options, self.progress)?;
            return Ok(Reply {
                text: advice.overview().spelt(in_r).to_string(),
                ..Reply::default().with_tables(&advice.tables())
            });
        }
        let model = StoredModel::read(self.source()?)?;
        let advice = commands::advise(&model, patients, &options, self.progress)?;
        let reply = Reply::default().with_tables(&advice.tables());
        Ok(reply.with_names("id", advice.ids().iter()))
    }

    fn aid(&self) -> Result<Reply, Error> {
        let aid = commands::aid(&StoredModel::read(self.source()?)?.model, &self.options()?)?;
        self.write(Vec::new(), |files, path| files.page(path, &aid.page))?;
        Ok(Reply {
            text: aid.raw_names().spelt(in_r).to_string(),
            warning: aid.warning(),
            ..Reply::default()
        })
    }

    /// R keeps the file as it is, so that one of an older format gives the advice that it always did.
    fn load(&self) -> Result<Reply, Error> {
        let (file, mut reply) = (self.source()?, Reply::default());
        if StoredPolicy::is_in(file)? {
            let states = StoredPolicy::read(file)?.policy.states.len();
            reply.text = format!("A log's policies, in {states} states.\n");
        } else {
            let stored = StoredModel::read(file)?;
            reply.text = describe(&stored);
            reply = with_columns(reply, &stored);
        }
        // Reading it has checked its size.
        reply.stored = Some(file.bytes(u64::from(u32::MAX))?);
        Ok(reply)
    }

    /// Writes today's format, which holds no replicates, whichever format was loaded.
    fn save(&self) -> Result<Reply, Error> {
        let (file, mut reply) = (self.source()?, Reply::default());
        let bytes = if StoredPolicy::is_in(file)? {
            StoredPolicy::read(file)?.to_bytes()
        } else {
            let stored = StoredModel::read(file)?;
            reply.warning = sharing_warning(&stored.model);
            stored.to_bytes()
        };
        self.write(Vec::new(), |files, path| {
            Ok(files.outputs.write(path, |file| file.write_all(&bytes))?)
        })?;
        Ok(reply)
    }

    fn names(&self) -> Result<Reply, Error> {
        let Input::Arrays(arrays) = self.input else {
            return Ok(Reply::default());
        };
        let [states, actions] = names_in_arrays(arrays, &self.options()?)?;
        let reply = Reply::default().with_names("state", states.iter());
        Ok(reply.with_names("action", actions.iter()))
    }
}

/// Adds the columns that a model's advice reads, and its outcomes that count.
fn with_columns(reply: Reply, stored: &StoredModel) -> Reply {
    let stages = stored.model.stages().iter();
    let counted = stored.model.outcomes().iter().filter(|it| it.role.counts());
    let reply = reply.with_names("counted", counted.map(|outcome| &outcome.name));
    reply.with_names("column", stages.flat_map(|stage| stage.columns()))
}

fn describe(StoredModel { model, .. }: &StoredModel) -> String {
    let outcomes = Vec::from_iter(model.outcomes().iter().map(|it| it.name.as_str())).join(", ");
    let stages = (1..).zip(model.stages()).map(|(number, stage)| {
        let (arms, columns) = (stage.arms().join(", "), stage.columns().join(", "));
        format!("Stage {number}\n  arms: {arms}\n  columns: {columns}\n")
    });
    let stages = String::from_iter(stages);
    format!("A trial's model of {outcomes}.\n{stages}")
}
