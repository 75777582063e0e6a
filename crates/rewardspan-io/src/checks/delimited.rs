//! What a text file cannot say about itself.

use rewardspan_message::{Doubt, Remedy, message};

use crate::DecimalMark;
use crate::error::Quoted;

/// Every number with this `mark` has three digits after it, as `cell` has.
pub(crate) fn decimals_or_thousands(cell: &Quoted, mark: DecimalMark) -> Doubt {
    let mark = match mark {
        DecimalMark::Point => "point",
        DecimalMark::Comma => "comma",
    };
    Doubt::new(
        format!("{cell} has three digits after its {mark}"),
        "That mark could set apart decimals or thousands",
    )
    .way_out(message!(
        "For decimals, pass {}",
        Remedy::word("decimal", mark)
    ))
    .way_out("Otherwise save the numbers without thousands separators")
}

/// The last row is the only one with too few cells, and no line end follows it.
pub(crate) fn cut_short(cells: usize, width: usize) -> Doubt {
    Doubt::new(
        format!("the file ends within this row, which has {cells} of the header's {width} cells"),
        "It may have been cut short",
    )
    .way_out("Save or copy it again")
    .way_out("If it is whole, give every column a cell, even an empty one, or remove the row")
}
