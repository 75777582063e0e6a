//! The distinct names of a column, while its cells arrive.

use mdp_core::NameIndex;
use rayon::prelude::*;
use rewardspan_message::{Message, Remedy, message};

use super::label::canonical_cell;
use super::missing::{MissingCodes, is_missing};
use super::{DecimalMark, Labels};
use crate::Faults;
use crate::error::Quoted;
use crate::limits::{self, grouped};

/// Numbers each spelling. Spellings of one name are joined at the end, once each and not per cell.
#[derive(Default)]
pub(super) struct Dictionary {
    spellings: NameIndex,
    bytes: usize,
}

/// A cell, with where it stands.
pub(super) struct Placed<'a> {
    pub text: &'a str,
    pub column: &'a str,
    pub line: usize,
}

impl Dictionary {
    #[inline]
    pub fn code(&mut self, cell: Placed, missing: &MissingCodes, faults: &mut Faults) -> u32 {
        if is_missing(cell.text) && !missing.keeps(cell.text) {
            return Labels::MISSING;
        }
        let known = self.spellings.names().len();
        let code = self.spellings.number(cell.text);
        if code as usize == known {
            self.bytes += cell.text.len();
            check(cell, faults);
        }
        code
    }

    pub fn is_too_large(&self) -> bool {
        self.spellings.names().len() > limits::NAMES || self.bytes > limits::ALL_NAME_BYTES
    }

    /// The names. `codes` are changed to point at them.
    pub fn finish(self, codes: &mut [u32], mark: DecimalMark) -> NameIndex {
        let spellings = self.spellings.names();
        let is_canonical = |i: usize| canonical_cell(&spellings[i], mark) == spellings[i];
        if (0..spellings.len())
            .into_par_iter()
            .with_min_len(10_000)
            .all(is_canonical)
        {
            return self.spellings;
        }
        let mut names = NameIndex::default();
        let renumbered: Vec<u32> = spellings
            .iter()
            .map(|name| names.number(&canonical_cell(name, mark)))
            .collect();
        for code in codes.iter_mut().filter(|code| **code != Labels::MISSING) {
            *code = renumbered[*code as usize];
        }
        names
    }
}

/// What to say of a name in which some bytes were no letter.
pub(super) fn lost_letter() -> Message {
    message!(
        "where a letter has been lost, since the text is not in the encoding that it was read in. Name its encoding, as in {}, or export the file again as UTF-8",
        Remedy::word("encoding", "windows-1252")
    )
}

fn check(Placed { text, column, line }: Placed, faults: &mut Faults) {
    let fault = if text.len() > limits::NAME_BYTES {
        message!(
            "which passes the limit of {} bytes in a name. Shorten it",
            grouped(limits::NAME_BYTES)
        )
    } else if !text.is_ascii() && text.contains('\u{fffd}') {
        lost_letter()
    } else if matches!(
        text,
        "#DIV/0!" | "#VALUE!" | "#REF!" | "#NAME?" | "#NUM!" | "#NULL!"
    ) {
        "which is a spreadsheet's error. Correct the cell".into()
    } else {
        return;
    };
    faults.at(
        line,
        message!("`{column}` is {}, {}", Quoted(text).to_string(), fault),
    );
}
