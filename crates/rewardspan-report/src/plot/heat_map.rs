//! A grid of shares, each shaded and written in its cell.

use maud::html;

use super::ink::{MUTED, RULE};
use super::{Drawing, Ink, Point, WIDTH, label, px};

const ROW: f64 = 30.0;

/// One side of the grid.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Levels<'a> {
    pub title: &'a str,
    pub labels: &'a [String],
}

/// One square of the grid.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cell {
    pub share: f64,
    /// Whether it could not be chosen. It is then hatched, and its share is in brackets.
    pub is_closed: bool,
}

/// Draws `cell(row, column)`, with the first row at the bottom. A share of `darkest` gets the full tint.
pub(crate) fn heat_map(
    rows: Levels,
    columns: Levels,
    darkest: f64,
    cell: impl Fn(usize, usize) -> Cell,
) -> Drawing {
    let widths = rows.labels.iter().map(|text| label::width(text));
    let left = widths.fold(0.0, f64::max).min(WIDTH / 2.0) + 12.0;
    let row_title = label::wrap(rows.title, WIDTH - 8.0);
    let column_title = label::wrap(columns.title, WIDTH - 8.0 - left);
    let top = label::height(&row_title) + 7.0;
    let width = (WIDTH - 8.0 - left) / columns.labels.len() as f64;
    let bottom = top + ROW * rows.labels.len() as f64;
    let middle = |column: usize| left + width * (column as f64 + 0.5);
    let written = |share: f64| match share {
        0.0 => String::new(),
        ..0.0005 => "<0.1%".to_owned(),
        _ => crate::wording::percent(share, 1),
    };
    // A range that is wider than its column is broken after its dash.
    let lines = |text: &'_ String| -> Vec<String> {
        match label::width(text) > width - 4.0 {
            true => text.split_inclusive('–').map(str::to_owned).collect(),
            false => vec![text.clone()],
        }
    };
    let column_labels: Vec<_> = columns.labels.iter().map(lines).collect();
    let heights = column_labels.iter().map(|lines| label::height(lines));
    let below = bottom + 6.0 + heights.fold(0.0, f64::max);
    let body = html! {
        g font-style="italic" {
            (label::draw_lines(&row_title, (0.0, 2.0), "start"))
            (label::draw_lines(&column_title, (f64::midpoint(left, WIDTH - 8.0), below), "middle"))
        }
        @for (row, text) in rows.labels.iter().enumerate() {
            @let y = bottom - ROW * (row as f64 + 0.5);
            (label::draw(text, (left - 8.0, y), "end"))
            @for column in 0..columns.labels.len() {
                @let Cell { share, is_closed } = cell(row, column);
                rect x=(px(middle(column) - width / 2.0)) y=(y - ROW / 2.0) width=(px(width)) height=(ROW) stroke=(RULE)
                    fill=(Ink::nth(5).colour) fill-opacity=(format!("{:.2}", (share / darkest).sqrt())) {}
                @if is_closed {
                    path.closed d=(hatching((middle(column), y), width)) stroke=(MUTED) stroke-opacity="0.3" {}
                }
                @let text = if is_closed && share > 0.0 { format!("({})", written(share)) } else { written(share) };
                (label::draw(&text, (middle(column), y), "middle"))
            }
        }
        @for (column, lines) in column_labels.iter().enumerate() {
            (label::draw_lines(lines, (middle(column), bottom + 4.0), "middle"))
        }
    };
    Drawing::new(below + label::height(&column_title) + 6.0, body)
}

/// Slanting strokes across the cell around a point. A pattern would need an id that is unique on the page.
fn hatching((x, y): Point, width: f64) -> String {
    let strokes = (width / 12.0).ceil();
    let (step, left) = (width / strokes, x - width / 2.0);
    let stroke = |i: usize| {
        format!(
            "M{} {}l{} -{ROW}",
            px(left + step * i as f64),
            y + ROW / 2.0,
            px(step)
        )
    };
    (0..strokes as usize).map(stroke).collect()
}
