//! Summaries and tables as HTML, so that a page says what the terminal says.

use maud::{Markup, Render, html};
use rewardspan_message::{Message, Remedy};

use crate::text::{Block, Summary, Table, leading_number};
use crate::wording::{count, harmless};

/// A table with more rows than this scrolls within the page.
const SHORT_TABLE: usize = 20;

impl Render for Summary {
    fn render(&self) -> Markup {
        let is_bullet = |block: &Block| matches!(block, Block::Bullet(_));
        let blocks = Vec::from_iter(self.blocks());
        html! {
            @for run in blocks.chunk_by(|a, b| is_bullet(a) && is_bullet(b)) {
                @if is_bullet(run[0]) {
                    ul { @for bullet in run { (bullet) } }
                } @else {
                    (run[0])
                }
            }
        }
    }
}

impl Render for Block {
    fn render(&self) -> Markup {
        html! {
            @match self {
                Self::Verdict(text) => p.verdict { (words(text)) },
                Self::Heading(text) => h2 { (harmless(text)) },
                Self::Paragraph(text) => p { (words(text)) },
                Self::Caution(text) => p.caution { (words(text)) },
                Self::Bullet(text) => li { (words(text)) },
                Self::Table(table) => (table),
            }
        }
    }
}

/// A sentence, with the names that a terminal shows between backticks set as code.
fn words(text: &Message) -> Markup {
    let text = text.spelt(Remedy::flags);
    let text = harmless(&text);
    let parts = Vec::from_iter(text.split('`'));
    html! {
        @if parts.len() % 2 == 0 {
            (text)
        } @else {
            @for (i, part) in parts.iter().enumerate() {
                @if i % 2 == 1 { code { (part) } } @else { (part) }
            }
        }
    }
}

impl Render for Table {
    fn render(&self) -> Markup {
        let is_sortable = self.is_sortable;
        let is_numeric: Vec<_> = (0..self.header.len()).map(|i| self.is_numeric(i)).collect();
        let sort_key = |cell: &str, is_numeric: bool| {
            let number = leading_number(cell).filter(|n| is_sortable && is_numeric && !n.is_nan());
            number.map(|n| format!("{:e}", n.clamp(f64::MIN, f64::MAX)))
        };
        html! {
            // Focus lets a keyboard scroll it.
            div.scroll.long[self.rows.len() > SHORT_TABLE] tabindex="0" {
                table.sortable[is_sortable] {
                    thead { tr {
                        @for (title, &is_numeric) in self.header.iter().zip(&is_numeric) {
                            th.number[is_numeric] scope="col" {
                                @if is_sortable {
                                    button type="button" { (harmless(title)) }
                                } @else {
                                    (harmless(title))
                                }
                            }
                        }
                    } }
                    tbody {
                        @for row in &self.rows { tr {
                            @for (cell, &is_numeric) in row.iter().zip(&is_numeric) {
                                td.number[is_numeric] data-number=[sort_key(cell, is_numeric)] {
                                    (harmless(cell))
                                }
                            }
                        } }
                    }
                }
            }
            @if self.rows.len() > SHORT_TABLE {
                p.more { "The table scrolls through " (count(self.rows.len(), "row")) "." }
            }
        }
    }
}
