//! Two columns that name things of one kind, as an edge list's `state` and `next_state` do.
//!
//! Numbering names is most of the cost of reading a large model, and one dictionary halves it.

use std::collections::TryReserveError;

use mdp_core::NameIndex;

use super::cell::{Declared, Rows, Speller};
use super::dictionary::{Dictionary, Placed};
use super::missing::MissingCodes;
use super::value_labels::ValueLabels;
use super::{ColumnId, DecimalMark, Labels};
use crate::Faults;

/// The names of both columns, in any letter case, and each row's two codes.
#[derive(Debug)]
pub(crate) struct Links {
    pub names: NameIndex,
    pub codes: Vec<[u32; 2]>,
}

pub(super) struct LinkColumns<'a> {
    pub columns: [(ColumnId, &'a str); 2],
    pub dictionary: Dictionary,
    codes: Vec<[u32; 2]>,
    /// The value labels of each column.
    labels: [ValueLabels; 2],
    pub faults: Faults,
}

impl<'a> LinkColumns<'a> {
    pub fn new(columns: [(ColumnId, &'a str); 2], faults: Faults) -> Self {
        Self {
            columns,
            dictionary: Dictionary::default(),
            codes: Vec::new(),
            labels: Default::default(),
            faults,
        }
    }

    pub fn declare(&mut self, index: usize, declared: &Declared) {
        let columns = self.columns.iter().zip(&mut self.labels);
        for (_, labels) in columns.filter(|((id, _), _)| id.0 == index) {
            if let Declared::ValueLabels(declared) = declared {
                labels.clone_from(declared);
            }
        }
    }

    pub fn add(&mut self, rows: &impl Rows, missing: &MissingCodes) -> Result<(), TryReserveError> {
        self.codes.try_reserve(rows.count())?;
        let [from, to] = self.columns.map(|(id, _)| rows.cells(id.0));
        let mut speller = Speller::default();
        for ((from, line), (to, _)) in from.zip(to) {
            let cells = [(from, self.columns[0].1), (to, self.columns[1].1)];
            self.codes.push(cells.map(|(cell, column)| {
                let text = speller.spell(cell);
                let cell = Placed { text, column, line };
                self.dictionary.code(cell, missing, &mut self.faults)
            }));
        }
        Ok(())
    }

    pub fn finish(mut self, mark: DecimalMark) -> Links {
        let mut names = self.dictionary.finish(self.codes.as_flattened_mut(), mark);
        if self.labels.iter().any(|labels| !labels.is_empty()) {
            let unlabelled = std::mem::take(&mut names).into_names();
            let cells = self.codes.iter_mut().flatten();
            for (code, labels) in cells.zip(self.labels.iter().cycle()) {
                if *code != Labels::MISSING {
                    *code = names.number(&labels.level(&unlabelled[*code as usize]));
                }
            }
        }
        Links {
            names,
            codes: self.codes,
        }
    }
}
