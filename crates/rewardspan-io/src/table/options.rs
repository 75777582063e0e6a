//! The options that every command with a table shares.

use encoding_rs::Encoding;
use rewardspan_message::{Remedy, message};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::container::Container;
use crate::{Error, Source};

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
    /// A code that means missing in features, rewards, actions and conditions, or as COL=CODE in
    /// one column. May repeat
    #[schemars(title = "CODE")]
    pub na: Vec<String>,
    /// A value that is real, though it looks like such a code, as 999, -1 or NA may. May repeat
    #[schemars(title = "CODE")]
    pub not_na: Vec<String>,
}

impl TableOptions {
    /// Checks that each option could apply to `source`, which is the only input that they are for.
    ///
    /// # Errors
    /// When a sheet is named for what has none, or an encoding for what has its own.
    pub fn check(&self, source: &Source) -> Result<(), Error> {
        if self.sheet.is_none() && self.encoding.is_none() {
            return Ok(());
        }
        let (has_sheets, is_text) =
            match source.is_file().then(|| source.container()).transpose()? {
                Some(Container::Zip) => (true, false),
                Some(Container::Parquet) => (false, false),
                Some(Container::Plain | Container::Gzip | Container::Package(_)) => (false, true),
                // A folder holds text files, and a data frame holds no file at all.
                None => (false, source.path().is_some()),
            };
        let fault = if self.sheet.is_some() && !has_sheets {
            message!(
                "this is not a workbook, so leave out {}",
                Remedy::option("sheet")
            )
        } else if self.encoding.is_some() && !is_text {
            message!(
                "this is not a text file, so leave out {}",
                Remedy::option("encoding")
            )
        } else {
            return Ok(());
        };
        Err(Error::invalid(source.name(), fault))
    }

    /// The encoding that the user named for `source`, if any.
    pub(super) fn text_encoding(
        &self,
        source: &Source,
    ) -> Result<Option<&'static Encoding>, Error> {
        let encoding = self.encoding.as_ref().map(|label| {
        // Python and R write `latin-1` and `shift-jis` for what the web calls `latin1` and `shift_jis`.
        let spellings = [label.clone(), label.replace(['-', '_'], ""), label.replace('_', "-")];
        let known = spellings.iter().find_map(|s| Encoding::for_label_no_replacement(s.as_bytes()));
        known.or_else(|| by_code_page(label)).ok_or_else(|| {
            let message = message!(
                "{} is not a known encoding. Try utf-8, windows-1252, macintosh, utf-16le, shift_jis or gbk",
                Remedy::word("encoding", label)
            );
            Error::invalid(source.name(), message)
        })
    });
        encoding.transpose()
    }
}

/// The encoding that Python, R and SAS call by its Windows code page, such as `cp932`.
pub(super) fn by_code_page(label: &str) -> Option<&'static Encoding> {
    let label = label.to_ascii_lowercase();
    let page = label
        .strip_prefix("cp")
        .or(label.strip_prefix("windows-"))?;
    codepage::to_encoding_no_replacement(page.parse().ok()?)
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
