//! Some rows of a table, as text.

/// Rows are handed on in batches of about this many bytes, which stay in the processor's cache.
pub(super) const BATCH_BYTES: usize = 1 << 18;

/// Takes each batch in turn, and answers whether it wants more.
pub(super) type Sink<'a> = dyn FnMut(Batch) -> bool + 'a;

/// Cell `i` is `text[bounds[i]..bounds[i + 1]]`.
#[derive(Debug)]
pub(super) struct Batch {
    pub text: String,
    pub bounds: Vec<usize>,
    pub rows: Vec<Row>,
    /// The line of a text file's last row, if no line end follows it.
    pub unended: Option<usize>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Row {
    pub line: usize,
    pub first_cell: usize,
    pub width: usize,
}

impl Default for Batch {
    fn default() -> Self {
        Self {
            text: String::new(),
            bounds: vec![0],
            rows: Vec::new(),
            unended: None,
        }
    }
}

impl Batch {
    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.bounds.push(self.text.len());
    }

    /// The number of cells since the last row ended.
    pub fn open_cells(&self) -> usize {
        self.bounds.len() - 1 - self.rows.last().map_or(0, |row| row.first_cell + row.width)
    }

    pub fn end_row(&mut self, line: usize) {
        let width = self.open_cells();
        self.rows.push(Row {
            line,
            first_cell: self.bounds.len() - 1 - width,
            width,
        });
    }

    /// Ends a row and hands the batch on if it is full. Answers whether more rows are wanted.
    pub fn end_row_into(&mut self, line: usize, sink: &mut Sink) -> bool {
        self.end_row(line);
        self.text.len() + self.bounds.len() < BATCH_BYTES || sink(std::mem::take(self))
    }

    /// A cell without the spaces around it. It is empty past the row's end.
    #[inline(always)]
    pub fn cell(&self, row: Row, column: usize) -> &str {
        if column >= row.width {
            return "";
        }
        let i = row.first_cell + column;
        let cell = self
            .text
            .get(self.bounds[i]..self.bounds[i + 1])
            .unwrap_or("\u{fffd}");
        let bytes = cell.as_bytes();
        match (bytes.first(), bytes.last()) {
            (Some(first), Some(last)) if !(first.is_ascii_graphic() && last.is_ascii_graphic()) => {
                trim(cell)
            }
            _ => cell,
        }
    }

    pub fn cells(&self, row: Row) -> impl Iterator<Item = &str> {
        (0..row.width).map(move |column| self.cell(row, column))
    }

    #[inline]
    pub fn is_blank(&self, row: Row) -> bool {
        self.cell(row, 0).is_empty() && self.cells(row).all(str::is_empty)
    }
}

/// What may surround a cell's text without being part of it.
pub(super) fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}')
}

/// In `a, "b"` the space hides the quotes from the CSV parser, so they come off here.
fn trim(cell: &str) -> &str {
    let trimmed = cell.trim_matches(is_padding);
    match trimmed
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    {
        Some(inner) if cell.starts_with(' ') => inner.trim_matches(is_padding),
        _ => trimmed,
    }
}
