//! A cell as a name: which spellings are one name, and which are too alike to be two.

use std::borrow::Cow;

use mdp_core::{NameIndex, Names};
use unicode_normalization::UnicodeNormalization;

use super::DecimalMark;

/// Whether a spreadsheet would run `name`, or would once its leading apostrophes were gone. Our
/// CSV puts one apostrophe before such a name, and reading takes one off.
pub(crate) fn opens_as_formula(name: &str) -> bool {
    name.trim_start_matches('\'')
        .starts_with(['=', '+', '-', '@', '\t', '\r'])
        && !fast_float2::parse::<f64, _>(name).is_ok_and(f64::is_finite)
}

/// The one spelling of a name. Pass a name from a flag through it before looking the name up.
///
/// `3.0` and R's `1e+05` become `3` and `100000`, `true` becomes `TRUE`, accents are composed, a
/// no-break space becomes a space, and the apostrophe that guards `'=x` comes off.
pub fn canonical_name(name: &str) -> Cow<'_, str> {
    let name = name.trim();
    let name = name
        .strip_prefix('\'')
        .filter(|_| opens_as_formula(name))
        .unwrap_or(name);
    if !name.is_ascii() {
        let plain = name.nfc().map(|c| {
            if matches!(c, '\u{a0}' | '\u{202f}') {
                ' '
            } else {
                c
            }
        });
        return Cow::Owned(plain.collect());
    }
    let truth = ["TRUE", "FALSE"]
        .into_iter()
        .find(|truth| truth.eq_ignore_ascii_case(name));
    truth
        .map(Cow::Borrowed)
        .or_else(|| whole_number(name))
        .unwrap_or(Cow::Borrowed(name))
}

fn whole_number(name: &str) -> Option<Cow<'_, str>> {
    let (whole, fraction) =
        name.split_at(name.bytes().position(|byte| matches!(byte, b'.' | b'+'))?);
    if is_integer(whole)
        && fraction.len() > 1
        && fraction.strip_prefix('.')?.bytes().all(|byte| byte == b'0')
    {
        return Some(Cow::Borrowed(if whole == "-0" { "0" } else { whole }));
    }
    let number: f64 = name
        .parse()
        .ok()
        .filter(|_| name.contains("e+") || name.contains("E+"))?;
    (number.fract() == 0.0 && number.abs() < 1e15).then(|| Cow::Owned((number as i64).to_string()))
}

fn is_integer(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_decimal(name: &str, mark: char) -> bool {
    name.split_once(mark)
        .is_some_and(|(whole, fraction)| is_integer(whole) && is_integer(fraction))
}

/// [`canonical_name`], for a cell of a table with this decimal mark.
pub(super) fn canonical_cell(cell: &str, mark: DecimalMark) -> Cow<'_, str> {
    if mark == DecimalMark::Comma && is_decimal(cell, ',') {
        Cow::Owned(canonical_name(&cell.replace(',', ".")).into_owned())
    } else {
        canonical_name(cell)
    }
}

/// A name without its letter case or character width.
pub(crate) fn folded(name: &str) -> String {
    if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        name.nfkc().flat_map(char::to_lowercase).collect()
    }
}

/// Pairs of names, the earlier first, that differ only in case, in a full stop at the end, or in a
/// number's trailing zeros.
pub(crate) fn lookalikes(names: &Names) -> Vec<(usize, usize)> {
    let is_plain = |name: &str| {
        name.bytes()
            .all(|b| b.is_ascii() && !b.is_ascii_uppercase())
            && unpadded(name).len() == name.len()
    };
    if names.iter().all(is_plain) {
        return Vec::new();
    }
    let (mut keys, mut first, mut pairs) = (NameIndex::default(), Vec::new(), Vec::new());
    for (i, name) in names.iter().enumerate() {
        let key = folded(unpadded(name));
        match first.get(keys.number(&key) as usize) {
            Some(&earlier) => pairs.push((earlier, i)),
            None => first.push(i),
        }
    }
    pairs
}

fn unpadded(name: &str) -> &str {
    if name.ends_with('0') && is_decimal(name, '.') {
        name.trim_end_matches('0')
    } else {
        name.strip_suffix('.').unwrap_or(name)
    }
}

/// What to tell a user about one of the [`lookalikes`].
pub(crate) fn lookalike_fault(later: &str, earlier: &str, place: &str) -> String {
    let how = if folded(later) == folded(earlier) {
        "letter case"
    } else if is_decimal(later, '.') && is_decimal(earlier, '.') {
        "trailing zeros"
    } else {
        "a full stop"
    };
    format!(
        "`{later}` differs only in {how} from `{earlier}` on {place}. Spell them alike if they are the same, or else rename one"
    )
}
