//! Tables that stack several imputed copies of the same patients.

use mdp_core::Progress;
use rewardspan_message::{Doubt, Remedy, message};

use super::patients::letters;
use crate::error::Quoted;
use crate::table::code_number;
use crate::{ColumnId, Error, Kind, Labels, Table, Values};

/// The column that numbers the copies in mice, SPSS, SAS, Stata and Stata's `ice`. R's `read.csv`
/// puts an `X` before some.
const NUMBERINGS: [&str; 5] = [".imp", "imputation_", "_imputation_", "_mi_m", "_mj"];

/// The letters of names that may also mean something else, such as a medicinal product.
const LIKELY: [&str; 9] = [
    "imp",
    "impno",
    "impnum",
    "imputation",
    "imputationno",
    "imputationnumber",
    "implicate",
    "mim",
    "mult",
];

/// A column with a likely name must number this many copies of one size.
const LIKELY_COPIES: usize = 3;

/// No table is taken to hold more copies than this, nor fewer rows in each.
const MOST_COPIES: usize = 200;
const FEWEST_ROWS: usize = 20;

/// Refuses a table with a column that is named as the number of an imputation.
pub(crate) fn check_names(table: &Table, progress: &Progress) -> Result<(), Error> {
    for (column, name) in table.header() {
        let lower = name.to_lowercase();
        let is_sure = NUMBERINGS.contains(&lower.strip_prefix('x').unwrap_or(&lower));
        if !is_sure && !LIKELY.contains(&letters(name).as_str()) {
            continue;
        }
        // The reading of the whole table reports what is wrong with it.
        let Ok(mut data) = table.read(&[(column, Kind::Codes)], progress) else {
            continue;
        };
        let numbers = data.take_labels(column);
        if is_sure && numbers.names.len() > 1 || numbers_equal_copies(&numbers) {
            let seen = format!("{} has {} values", Quoted(name), numbers.names.len());
            let doubt = stacked(seen).way_out("If the column means something else, rename it");
            return Err(Error::invalid(table.name(), doubt));
        }
    }
    Ok(())
}

/// Whether the values are 1, 2, 3 and so on, each as often. A 0 marks the data before imputation.
fn numbers_equal_copies(numbers: &Labels) -> bool {
    let mut sizes = vec![0; numbers.names.len()];
    for &code in numbers
        .codes
        .iter()
        .filter(|&&code| code != Labels::MISSING)
    {
        sizes[code as usize] += 1;
    }
    let copies = numbers
        .names
        .iter()
        .zip(sizes)
        .filter(|&(name, _)| name != "0");
    let copies: Vec<(&str, usize)> = copies.collect();
    let fits = |&(name, size): &(&str, usize)| {
        let is_number = |number| (1.0..=copies.len() as f64).contains(&number);
        size == copies[0].1 && size > 1 && code_number(name).is_some_and(is_number)
    };
    copies.len() >= LIKELY_COPIES && copies.iter().all(fits)
}

/// Refuses a table without ids, if its `columns` repeat in blocks that another column tells apart,
/// whatever that one is called.
pub(crate) fn check_blocks(
    table: &Table,
    columns: &[(String, Values)],
    rows: usize,
    progress: &Progress,
) -> Result<(), Error> {
    let counts = (2..=MOST_COPIES.min(rows / FEWEST_ROWS)).rev();
    let mut sizes = counts
        .filter(|&copies| rows.is_multiple_of(copies))
        .map(|copies| rows / copies);
    let Some(size) = sizes.find(|&size| columns.iter().any(|(_, values)| repeats(values, size)))
    else {
        return Ok(());
    };
    let numbers_blocks = |column: ColumnId| {
        let read = table.read(&[(column, Kind::Codes)], progress);
        read.is_ok_and(|mut data| {
            let codes = data.take_labels(column).codes;
            (0..)
                .zip(codes.chunks(size))
                .all(|(copy, block)| block.iter().all(|&code| code == copy))
        })
    };
    let Some((_, name)) = table.header().find(|&(column, _)| numbers_blocks(column)) else {
        return Ok(());
    };
    let (name, copies) = (Quoted(name), rows / size);
    let seen =
        format!("{name} tells {copies} blocks of {size} rows apart, which repeat each other");
    let doubt =
        stacked(seen).way_out("If each row is a patient, add an `id` that numbers the rows");
    Err(Error::invalid(table.name(), doubt))
}

/// Whether most cells of a varied column equal the one that stands `size` rows further down, though
/// few equal the next.
fn repeats(values: &Values, size: usize) -> bool {
    let Values::Numbers(numbers) = values else {
        return false;
    };
    let agreement = |lag: usize| {
        let pairs = numbers.iter().zip(&numbers[lag..]).take(10_000);
        pairs.clone().filter(|(a, b)| a == b).count() as f64 / pairs.count() as f64
    };
    agreement(size) > agreement(1) + 0.4
}

fn stacked(seen: String) -> Doubt {
    Doubt::new(
        seen,
        "The table seems to stack imputed copies of the same patients. Each copy would count as new patients, and every interval would be too narrow",
    )
    .way_out("Analyse each copy by itself, and pool the estimates and their standard errors by Rubin's rules")
    .way_out(message!(
        "Or use the table from before the imputation. In a trial, {} then allows for its empty cells",
        Remedy::word("missing", "weight")
    ))
}
