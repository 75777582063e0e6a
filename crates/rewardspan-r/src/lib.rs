//! The functions that the R package in `r/` calls. `r/src/init.c` registers them.
//!
//! R gives a request and its data, and gets plain values back. Nothing stays on this side between
//! two calls, so a result survives `saveRDS`.

mod input;
mod reply;
mod request;
mod spelling;

use rewardspan::bindings::interruptible;
use rewardspan::commands;
use rewardspan::options::ValueKind;
use savvy::{FunctionArgs, FunctionSexp, ListSexp, Sexp, savvy};
use serde_json::{Value, json};

use crate::input::Input;
use crate::request::Request;

/// Runs a [`Request`] in JSON. `poll` is called now and then, once with a forecast if the work is
/// long, and may raise an interrupt.
#[savvy]
fn run(request: &str, inputs: ListSexp, poll: FunctionSexp) -> savvy::Result<Sexp> {
    let request: Request = serde_json::from_str(request)?;
    let inputs = inputs
        .iter()
        .map(|(name, input)| Ok((name.to_owned(), Input::read(input)?)));
    let inputs = inputs.collect::<savvy::Result<Vec<_>>>()?;
    let poll = |forecast: Option<String>| {
        let mut arguments = FunctionArgs::new();
        arguments.add("forecast", Vec::from_iter(forecast))?;
        poll.call(arguments).map(drop)
    };
    match interruptible(|progress| request.run(&inputs, progress), poll)? {
        Ok(reply) => reply.into_r(),
        Err(error) => reply::refusal(&error),
    }
}

/// What R needs to know of each option of `command`, by name, in JSON.
#[savvy]
fn parameters(command: &str) -> savvy::Result<Sexp> {
    let named = commands::parameters()
        .into_iter()
        .filter(|(name, _)| *name == command);
    let described = named.flat_map(|(_, all)| all).map(|parameter| {
        let fields = json!({
            "help": parameter.help,
            "syntax": parameter.syntax,
            "is_file": parameter.kind == ValueKind::File,
        });
        (parameter.name, fields)
    });
    Value::from_iter(described).to_string().try_into()
}
