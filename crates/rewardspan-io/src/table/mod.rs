//! The one table reader.
//!
//! Each format turns its rows into batches of cells on one thread, while other threads turn the
//! wanted columns into numbers or numbered names. So every format follows the same rules, and only
//! the wanted columns are ever held. A cell is text, unless its format gives it a type.

mod answer;
mod batch;
mod cell;
mod collect;
mod column;
mod data;
mod delimited;
mod dictionary;
mod formats;
mod grid;
mod guard;
mod header;
mod kind;
mod label;
mod layout;
mod lines;
mod links;
mod missing;
mod number;
mod options;
mod precedent;
mod time;
mod value_labels;
mod values;
mod watch;

use std::collections::HashMap;
use std::sync::mpsc;
use std::thread;

use mdp_core::Progress;

pub use data::Data;
pub(crate) use data::ReadColumn;
pub(crate) use grid::read_grid;
pub use kind::Kind;
pub use label::canonical_name;
pub(crate) use label::{folded, is_decimal, opens_as_formula};
pub(crate) use lines::Lines;
pub(crate) use links::Links;
pub use options::{DecimalMark, TableOptions};
pub(crate) use precedent::Precedent;
pub use value_labels::{Codebook, ValueLabels};
pub(crate) use value_labels::{bare_code, number as code_number, spelled};
pub(crate) use values::first_places;
pub use values::{Labels, Values};
pub(crate) use watch::Watcher;

use self::collect::Collector;
use self::guard::guarded;
use self::header::Header;
use self::layout::Layout;
use self::missing::MissingCodes;
use crate::error::Quoted;
use crate::{Error, Faults, Source, did_you_mean};

/// A table whose header has been found.
#[derive(Debug)]
pub struct Table {
    source: Source,
    options: TableOptions,
    missing: MissingCodes,
    layout: Layout,
    header: Header,
    precedents: HashMap<ColumnId, Precedent>,
}

/// A column of a [`Table`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColumnId(usize);

impl Table {
    /// Finds the header: the first row with most of the `expected` column names. That also
    /// settles the separator or the sheet. The names are hints, and none has to be there.
    ///
    /// # Errors
    /// When the input cannot be read or is empty, or several sheets fit equally well.
    pub fn open(source: &Source, options: &TableOptions, expected: &[&str]) -> Result<Self, Error> {
        let missing =
            MissingCodes::new(options).map_err(|fault| Error::invalid(source.name(), fault))?;
        let (layout, header) = Layout::find(source, options, expected)?;
        Ok(Self {
            source: source.clone(),
            options: options.clone(),
            missing,
            layout,
            header,
            precedents: HashMap::new(),
        })
    }

    /// Has the column `name`, if there is one, read as it was in an earlier table.
    pub(crate) fn follow(&mut self, name: &str, precedent: Precedent) -> Result<(), Error> {
        let column = self.find(name)?;
        self.precedents.extend(column.map(|id| (id, precedent)));
        Ok(())
    }

    /// What messages call this table.
    pub fn name(&self) -> &str {
        self.source.name()
    }

    /// Every column that has a name, with that name.
    pub(crate) fn header(&self) -> impl Iterator<Item = (ColumnId, &str)> {
        let names = self.header.names.iter().enumerate();
        names
            .filter(|(_, name)| !name.is_empty())
            .map(|(i, name)| (ColumnId(i), name.as_str()))
    }

    /// A column's name as the file spells it.
    pub(crate) fn column_name(&self, column: ColumnId) -> &str {
        &self.header.names[column.0]
    }

    /// The column called `name`, in any case and spacing, if there is one.
    ///
    /// # Errors
    /// When two columns answer to the name.
    pub fn find(&self, name: &str) -> Result<Option<ColumnId>, Error> {
        match self.header.matching(name)[..] {
            [] => Ok(None),
            [only] => Ok(Some(ColumnId(only))),
            [a, b, ..] => {
                let [first, second] = [a, b].map(|i| Quoted(&self.header.names[i]));
                let (a, b) = (a + 1, b + 1);
                let message = format!(
                    "columns {a} ({first}) and {b} ({second}) could both be `{name}`. Rename or remove one"
                );
                Err(Error::invalid(self.name(), message))
            }
        }
    }

    /// The column called `name`.
    ///
    /// # Errors
    /// When there is none, with a suggestion, or more than one.
    pub fn column(&self, name: &str) -> Result<ColumnId, Error> {
        self.columns([name]).map(|[column]| column)
    }

    /// The columns called `names`.
    ///
    /// # Errors
    /// As [`Table::column`], naming all that are absent.
    pub fn columns<const N: usize>(&self, names: [&str; N]) -> Result<[ColumnId; N], Error> {
        let columns = self.all_columns(&names)?;
        Ok(std::array::from_fn(|i| columns[i]))
    }

    /// [`Table::columns`] for any number of names.
    pub(crate) fn all_columns(&self, names: &[&str]) -> Result<Vec<ColumnId>, Error> {
        let (mut faults, mut columns) = (Faults::new(self.name()), Vec::new());
        let header = || self.header().map(|(_, found)| found);
        for name in names {
            if let Some(column) = self.find(name)? {
                columns.push(column);
                continue;
            }
            // A column that another name has claimed is no likely match, unless there is no other.
            let any_unclaimed = header().any(|found| !names.contains(&found));
            let hint = did_you_mean(
                name,
                header().filter(|found| !(any_unclaimed && names.contains(found))),
            );
            faults.add(format_args!("there is no column `{name}`. {hint}"));
        }
        faults.check().map(|()| columns)
    }

    /// Reads the `wanted` columns of every row that is not blank. A column may be listed more than
    /// once, and each listing can be taken from the result once.
    ///
    /// # Errors
    /// With the first few cells and rows that are wrong, or when there are no rows, the input is
    /// damaged, or it passes a limit.
    pub fn read(&self, wanted: &[(ColumnId, Kind)], progress: &Progress) -> Result<Data, Error> {
        Ok(self.collect(wanted, None, progress)?.0)
    }

    /// As [`Table::read`], with two more columns that share their names.
    pub(crate) fn read_linked(
        &self,
        links: [ColumnId; 2],
        wanted: &[(ColumnId, Kind)],
        progress: &Progress,
    ) -> Result<(Links, Data), Error> {
        let (data, links) = self.collect(wanted, Some(links), progress)?;
        Ok((links.expect("links were asked for"), data))
    }

    fn collect(
        &self,
        wanted: &[(ColumnId, Kind)],
        links: Option<[ColumnId; 2]>,
        progress: &Progress,
    ) -> Result<(Data, Option<Links>), Error> {
        let _span = tracing::info_span!("read_table", name = self.name()).entered();
        let used = wanted
            .iter()
            .map(|&(column, _)| column)
            .chain(links.into_iter().flatten());
        let used: Vec<usize> = used.map(|column| column.0).collect();
        let mut collector = Collector::new(self, wanted, links, &used);
        thread::scope(|scope| {
            let (sender, parts) = mpsc::sync_channel(4);
            let scan = scope.spawn(move || {
                let mut send = |part| sender.send(part).is_ok();
                let Self {
                    source,
                    options,
                    layout,
                    header,
                    ..
                } = self;
                guarded(source, || {
                    layout.scan(source, options, header, &used, &mut send)
                })
            });
            for part in parts {
                progress.tick("reading")?;
                collector.add(part)?;
            }
            scan.join().expect("the scan is guarded")
        })?;
        collector.finish()
    }
}
