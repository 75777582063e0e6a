//! A cell as a name: which spellings are one name.

use std::borrow::Cow;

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

pub(crate) fn is_decimal(name: &str, mark: char) -> bool {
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
