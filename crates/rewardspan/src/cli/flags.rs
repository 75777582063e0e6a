//! A command's options as flags.

use std::marker::PhantomData;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};

use crate::Error;
use crate::options::{Given, Options, Parameter, ValueKind};

/// The flags of the options `O`, to flatten into a command's arguments.
#[derive(Debug)]
pub struct Flags<O>(ArgMatches, PhantomData<O>);

impl<O: Options> Flags<O> {
    pub fn read(&self) -> Result<O, Error> {
        let given = |Parameter { name, kind, .. }| {
            let given = match kind {
                ValueKind::Switch => (self.0.get_flag(&name)).then(|| Given::Value(true.into()))?,
                ValueKind::File => Given::File(self.0.get_one::<PathBuf>(&name)?.clone().into()),
                _ => Given::Words(self.0.get_many(&name)?.cloned().collect()),
            };
            Some((name, given))
        };
        O::read(O::parameters().into_iter().filter_map(given))
    }
}

fn flag(parameter: Parameter) -> Arg {
    let flag = Arg::new(&parameter.name)
        .long(parameter.flag())
        .hide(parameter.help.is_none())
        .help(parameter.help.unwrap_or_default());
    let flag = parameter.heading.into_iter().fold(flag, Arg::help_heading);
    if parameter.kind == ValueKind::Switch {
        return flag.action(ArgAction::SetTrue);
    }
    let action = if parameter.is_list {
        ArgAction::Append
    } else {
        ArgAction::Set
    };
    let flag = (flag.action(action))
        .value_name(&parameter.syntax)
        .allow_negative_numbers(true)
        .allow_hyphen_values(parameter.syntax.contains("[-]"));
    match parameter.kind {
        ValueKind::File => flag.value_parser(value_parser!(PathBuf)),
        // clap does not take -.5 or -1e-3 for a number.
        ValueKind::Number => flag.allow_hyphen_values(true),
        ValueKind::Choice(words) => {
            let word = |(word, help): (String, Option<String>)| match help {
                Some(help) => PossibleValue::new(word).help(help),
                None => PossibleValue::new(word),
            };
            let parser = PossibleValuesParser::new(words.into_iter().map(word));
            flag.value_parser(parser).ignore_case(true)
        }
        _ => flag,
    }
}

impl<O: Options> Args for Flags<O> {
    fn augment_args(command: Command) -> Command {
        command.args(O::parameters().into_iter().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<O> FromArgMatches for Flags<O> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.clone(), PhantomData))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.clone_from(matches);
        Ok(())
    }
}
