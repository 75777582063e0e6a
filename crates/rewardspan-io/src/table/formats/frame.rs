//! Columns in memory.

use std::sync::Arc;

use crate::table::cell::{Cell, Declared, Part, PartSink, Speller, TYPED_ROWS, TypedRows};
use crate::table::value_labels::ValueLabels;
use crate::{Error, Frame, FrameColumn};

pub(in crate::table) fn scan(
    name: &str,
    frame: &Arc<Frame>,
    used: &[usize],
    sink: &mut PartSink,
) -> Result<(), Error> {
    let rows = frame.first().map_or(0, |(_, column)| column.rows());
    if let Some((other, _)) = frame.iter().find(|(_, column)| column.rows() != rows) {
        let message = format!("columns `{}` and `{other}` differ in length", frame[0].0);
        return Err(Error::invalid(name, message));
    }
    let declarations =
        (used.iter()).filter_map(|&index| Some(Part::Declared(index, declared(&frame[index].1)?)));
    let batches = (0..rows).step_by(TYPED_ROWS).map(|first| {
        Part::Typed(TypedRows {
            frame: frame.clone(),
            rows: first..rows.min(first + TYPED_ROWS),
            offset: 0,
        })
    });
    declarations.chain(batches).all(sink);
    Ok(())
}

fn declared(column: &FrameColumn) -> Option<Declared> {
    match column {
        FrameColumn::Factor { levels, .. } => {
            let mut speller = Speller::default();
            let level = |row| speller.spell(Cell::of(levels, row)).to_owned();
            Some(Declared::Factor((0..levels.rows()).map(level).collect()))
        }
        FrameColumn::Labelled { labels, .. } => Some(Declared::ValueLabels(
            ValueLabels::of_numbers(labels.clone()),
        )),
        FrameColumn::LabelledText { labels, .. } => {
            Some(Declared::ValueLabels(ValueLabels::of_text(labels.clone())))
        }
        _ => None,
    }
}
