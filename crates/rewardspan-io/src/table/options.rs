//! The options that every command with a table shares.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a table cannot say about itself.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "Reading tables")]
pub struct TableOptions {
    /// The sheet of a workbook, by name or number [default: the one with the columns]
    #[schemars(title = "NAME")]
    pub sheet: Option<String>,
    /// The encoding of a text file, such as windows-1252 [default: UTF-8, or its byte-order mark]
    #[schemars(title = "NAME")]
    pub encoding: Option<String>,
    /// The decimal mark, for a file where 1,234 or 1.234 could mean either
    #[schemars(title = "MARK")]
    pub decimal: Option<DecimalMark>,
    /// A code that means missing in features, rewards, actions and conditions. May repeat
    #[schemars(title = "CODE")]
    pub na: Vec<String>,
    /// A value that is real, though it looks like such a code, as 999 or NA may. May repeat
    #[schemars(title = "CODE")]
    pub not_na: Vec<String>,
}

/// What sets a number's fraction apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DecimalMark {
    /// 0.5
    Point,
    /// 0,5
    Comma,
}
