//! Parquet files.

mod cells;
mod metadata;

use std::fmt::Display;
use std::fs::File;

use mdp_core::Names;
use parquet::basic::{Compression, Repetition, Type};
use parquet::column::page::Page;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};

use self::cells::{ColumnCells, integers};
use self::metadata::{ArrowType, RangeIndex, arrow_types};
use crate::source::Content;
use crate::table::cell::{Declared, Part, PartSink, TYPED_ROWS, TypedRows, bounded};
use crate::{Error, Source, limits};

/// The file's columns, and then the index that pandas may have kept in their place.
pub(in crate::table) fn column_names(source: &Source) -> Result<Vec<String>, Error> {
    let file = open(source)?;
    let metadata = file.metadata().file_metadata();
    let fields = metadata.schema().get_fields().iter();
    let names = fields.map(|field| field.name().to_owned());
    Ok(names
        .chain(RangeIndex::of(metadata).map(|index| index.name))
        .collect())
}

pub(in crate::table) fn scan(
    source: &Source,
    used: &[usize],
    sink: &mut PartSink,
) -> Result<(), Error> {
    let file = open(source)?;
    let metadata = file.metadata().file_metadata();
    let width = metadata.schema().get_fields().len();
    let columns = stored_columns(source, &*file, used)?;
    let index = RangeIndex::of(metadata).filter(|_| used.contains(&width));
    let mut offset = 0;
    let mut scan_group = |group: &dyn RowGroupReader| -> Result<bool, ParquetError> {
        let mut readers = Vec::new();
        for column in &columns {
            if let Some(levels) = column.levels(group)? {
                sink(Part::Declared(column.index, Declared::Factor(levels)));
            }
            let cells = ColumnCells::new(group, column.leaf, &column.arrow)?;
            readers.push((column.index, cells));
        }
        let end = offset + usize::try_from(group.metadata().num_rows())?;
        while offset < end {
            let count = TYPED_ROWS.min(end - offset);
            let mut cells = Vec::new();
            for (index, reader) in &mut readers {
                cells.push((*index, reader.next(count)?));
            }
            if let Some(index) = &index {
                let labels = (offset..offset + count).map(|row| Some(index.label(row)));
                cells.push((width, integers(labels.collect())));
            }
            if !sink(Part::Typed(TypedRows::of(cells, offset, count))) {
                return Ok(false);
            }
            offset += count;
        }
        Ok(true)
    };
    for group in 0..file.num_row_groups() {
        let goes_on = file
            .get_row_group(group)
            .and_then(|group| scan_group(&*group));
        if !goes_on.map_err(|cause| damaged(source, cause))? {
            break;
        }
    }
    Ok(())
}

/// A column that is used.
struct Stored {
    /// Its place among the table's columns.
    index: usize,
    /// Its place among the file's chunks, of which a nested column has several.
    leaf: usize,
    arrow: ArrowType,
}

fn stored_columns(
    source: &Source,
    file: &dyn FileReader,
    used: &[usize],
) -> Result<Vec<Stored>, Error> {
    let metadata = file.metadata().file_metadata();
    let schema = metadata.schema_descr();
    let mut arrow = arrow_types(metadata).map_err(|cause| damaged(source, cause))?;
    let mut columns = Vec::new();
    for (index, field) in metadata.schema().get_fields().iter().enumerate() {
        if !used.contains(&index) {
            continue;
        }
        let refuse = |cause| {
            let name = field.name();
            Error::invalid(source.name(), format_args!("column `{name}` {cause}"))
        };
        let is_flat =
            field.is_primitive() && field.get_basic_info().repetition() != Repetition::REPEATED;
        let leaf = (0..schema.num_columns())
            .find(|&leaf| is_flat && schema.get_column_root_idx(leaf) == index)
            .ok_or_else(|| refuse("holds lists or records. Give each cell one number or name"))?;
        let mut groups = file.metadata().row_groups().iter();
        if groups.any(|group| group.column(leaf).compression() == Compression::LZO) {
            return Err(refuse(
                "is packed with LZO. Save the file with Snappy, gzip or zstd",
            ));
        }
        let arrow = arrow.remove(field.name()).unwrap_or_default();
        columns.push(Stored { index, leaf, arrow });
    }
    Ok(columns)
}

impl Stored {
    /// If the column is a factor, those of its levels whose order this row group records.
    fn levels(&self, group: &dyn RowGroupReader) -> Result<Option<Names>, ParquetError> {
        let is_text = group.metadata().column(self.leaf).column_type() == Type::BYTE_ARRAY;
        let mut levels = Names::default();
        match &self.arrow {
            ArrowType::Other | ArrowType::Duration { .. } => return Ok(None),
            ArrowType::Factor(declared) => levels.clone_from(declared),
            // Arrow writes a dictionary of text as the first page, whole and in its order. Each
            // entry there follows its length.
            ArrowType::Dictionary if is_text => {
                let page = group.get_column_page_reader(self.leaf)?.get_next_page()?;
                if let Some(Page::DictionaryPage { buf, .. }) = page {
                    let mut entries = &buf[..];
                    while let Some((length, rest)) = entries.split_first_chunk()
                        && let Some((level, rest)) =
                            rest.split_at_checked(u32::from_le_bytes(*length) as usize)
                    {
                        levels.push(&String::from_utf8_lossy(bounded(level)));
                        entries = rest;
                    }
                }
            }
            ArrowType::Dictionary => {}
        }
        Ok(Some(levels))
    }
}

fn open(source: &Source) -> Result<Box<dyn FileReader>, Error> {
    let file: Result<Box<dyn FileReader>, _> = match &source.content {
        Content::Path(path) => {
            let file = File::open(path).map_err(|cause| source.unreadable(cause))?;
            SerializedFileReader::new(file).map(|file| Box::new(file) as _)
        }
        Content::Bytes(bytes) => {
            SerializedFileReader::new(bytes.clone()).map(|file| Box::new(file) as _)
        }
        Content::Frame(_) => unreachable!("a frame has its own layout"),
    };
    let file = file.map_err(|cause| damaged(source, cause))?;
    let chunks = file
        .metadata()
        .row_groups()
        .iter()
        .flat_map(|group| group.columns());
    let largest = chunks
        .map(|chunk| chunk.uncompressed_size().unsigned_abs())
        .max();
    if largest > Some(limits::PARQUET_CHUNK_BYTES) {
        return Err(source.unreadable(limits::too_many_bytes(limits::PARQUET_CHUNK_BYTES)));
    }
    Ok(file)
}

fn damaged(source: &Source, cause: impl Display) -> Error {
    Error::damaged(source.name(), "Parquet file", cause)
}
