//! Names that are too alike to be two.

use mdp_core::{NameIndex, Names};
use rewardspan_message::{Doubt, Message, message};

use crate::table::{folded, is_decimal};
use crate::{Faults, Labels, Lines};

/// Adds a fault for each pair of [`lookalikes`] in the column `name`.
pub(crate) fn check(name: &str, labels: &Labels, lines: &Lines, faults: &mut Faults) {
    let mut first_rows = None;
    for (earlier, later) in lookalikes(&labels.names) {
        let rows = first_rows.get_or_insert_with(|| labels.first_rows());
        let place = lines.place(rows[earlier]);
        let fault = lookalike_fault(&labels.names[later], &labels.names[earlier], &place);
        faults.at(lines.of(rows[later]), message!("in `{name}`, {}", fault));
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
pub(crate) fn lookalike_fault(later: &str, earlier: &str, place: &str) -> Message {
    let how = if folded(later) == folded(earlier) {
        "letter case"
    } else if is_decimal(later, '.') && is_decimal(earlier, '.') {
        "trailing zeros"
    } else {
        "a full stop"
    };
    let seen = format!("`{later}` differs only in {how} from `{earlier}` on {place}");
    Doubt::new(seen, "They may be one name, typed in two ways")
        .way_out("Spell them alike if they are the same, or else rename one")
        .into()
}
