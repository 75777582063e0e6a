//! The policy that `--policy` names.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use rewardspan_io::Source;

use crate::Error;

/// A policy to evaluate or to simulate.
#[derive(Debug, Clone)]
pub enum PolicyChoice {
    /// Each offered action equally often.
    Uniform,
    /// What clinicians did.
    Logged,
    /// A table with columns `state`, `action` and `probability`.
    Table(Source),
}

impl PolicyChoice {
    /// `uniform`, `logged`, or else the path of a table.
    fn parse(word: PathBuf) -> Result<Self, Error> {
        match word.to_str() {
            Some("uniform") => Ok(Self::Uniform),
            Some("logged") => Ok(Self::Logged),
            _ => Source::open(&word).map(Self::Table).map_err(|cause| {
                Error::Options(format!(
                    "a policy is `uniform`, `logged` or a file; {cause}"
                ))
            }),
        }
    }

    /// What a report calls this policy.
    pub(super) fn name(&self) -> &str {
        match self {
            Self::Uniform => "uniform",
            Self::Logged => "logged",
            Self::Table(source) => source.name(),
        }
    }
}

impl clap::builder::ValueParserFactory for PolicyChoice {
    type Parser = clap::builder::ValueParser;

    fn value_parser() -> Self::Parser {
        PathBufValueParser::new().try_map(Self::parse).into()
    }
}
