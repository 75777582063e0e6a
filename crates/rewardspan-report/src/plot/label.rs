//! Text in a plot. The reader's font is unknown, so widths are estimates that err on the wide side.

use maud::{Markup, html};

use super::{Point, px};
use crate::wording::harmless;

pub(super) const LINE_HEIGHT: f64 = 17.0;

pub(super) fn width(text: &str) -> f64 {
    harmless(text).chars().map(char_width).sum()
}

fn char_width(c: char) -> f64 {
    match c {
        'i' | 'j' | 'l' | 't' | 'f' | 'r' | ' ' | '.' | ',' | ':' | '(' | ')' | '-' | '/' => 4.4,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' | '\u{2e80}'.. => 13.0,
        'A'..='Z' | '&' => 9.4,
        _ => 7.6,
    }
}

/// `text` on as many lines as it needs. A line ends after a space, a hyphen or an underscore if it
/// can, and else within a word.
pub(super) fn wrap(text: &str, room: f64) -> Vec<String> {
    // A room that was measured from this very text must hold it, in whatever order it is summed.
    let room = room + 1e-6;
    let mut lines = vec![String::new()];
    let mut append = |piece: &str| match lines.last_mut() {
        Some(line) if line.is_empty() || width(line) + width(piece.trim_end()) <= room => {
            line.push_str(piece);
        }
        _ => lines.push(piece.to_owned()),
    };
    for word in harmless(text).split_inclusive([' ', '-', '_']) {
        if width(word.trim_end()) <= room {
            append(word);
        } else {
            word.split_inclusive(|_| true).for_each(&mut append);
        }
    }
    lines
        .iter()
        .map(|line| line.trim_end().to_owned())
        .collect()
}

/// The height of these lines.
pub(super) fn height(lines: &[String]) -> f64 {
    LINE_HEIGHT * lines.len() as f64
}

/// Lines from `top` down.
pub(super) fn draw_lines(lines: &[String], (x, top): Point, anchor: &str) -> Markup {
    html! {
        @for (i, line) in lines.iter().enumerate() {
            (draw(line, (x, top + LINE_HEIGHT * (i as f64 + 0.5)), anchor))
        }
    }
}

/// One line whose middle is at height `y`. `anchor` is `start`, `middle` or `end`.
pub(super) fn draw(text: &str, (x, y): Point, anchor: &str) -> Markup {
    html! { text x=(px(x)) y=(px(y + 4.5)) text-anchor=(anchor) { (harmless(text)) } }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_loses_nothing_and_every_line_fits() {
        for name in ["βword ".repeat(40), "W".repeat(150)] {
            let lines = wrap(&name, 200.0);
            assert!(lines.iter().all(|line| width(line) <= 200.0));
            assert_eq!(lines.concat().replace(' ', ""), name.replace(' ', ""));
        }
        assert_eq!(
            wrap("survival-only − clinicians", 140.0),
            ["survival-only −", "clinicians"]
        );
    }
}
