//! What every page shares: one file that holds its style and script, and can load nothing else.

use maud::{DOCTYPE, Markup, PreEscaped, Render, html};
use rewardspan_message::Message;

use super::contents::with_contents;
use crate::plot::Figure;
use crate::text::{Block, Summary, marked};
use crate::wording::harmless;

/// The browser itself refuses every request, whatever a page came to hold.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; \
                      img-src data:; base-uri 'none'; form-action 'none'";

const VERSION: &str = concat!("rewardspan ", env!("CARGO_PKG_VERSION"));
const STYLE: &str = include_str!("../../assets/page.css");
const SCRIPT: &str = include_str!("../../assets/page.js");

/// Where a page's numbers came from.
#[derive(Debug, Clone, Default)]
pub struct Provenance {
    /// The command or call that made the page.
    pub command: String,
    /// The name and the SHA-256 of each input file.
    pub inputs: Vec<(String, String)>,
}

/// An HTML page that is being put together.
#[derive(Debug)]
pub struct Page {
    title: String,
    parts: Vec<Markup>,
    figures: Vec<Figure>,
    has_checksums: bool,
    is_footer_folded: bool,
    styles: Vec<&'static str>,
    scripts: Vec<String>,
    /// What each further heading, table and figure is marked with.
    note: Option<&'static str>,
    /// What each further figure says when it is saved.
    caveat: String,
    has_contents: bool,
}

impl Page {
    /// An empty page.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            parts: Vec::new(),
            figures: Vec::new(),
            has_checksums: true,
            is_footer_folded: false,
            styles: vec![STYLE],
            scripts: vec![SCRIPT.to_owned()],
            note: None,
            caveat: String::new(),
            has_contents: true,
        }
    }

    /// Adds a summary, a table or markup.
    pub fn add(&mut self, part: impl Render) -> &mut Self {
        self.parts.push(part.render());
        self
    }

    /// Marks each further heading, summary and figure with a note, such as `in sample`.
    pub(super) fn mark(&mut self, note: &'static str) -> &mut Self {
        self.note = Some(note);
        self
    }

    /// Has each further figure carry a caveat into the file that it is saved as.
    pub(super) fn caveat(&mut self, caveat: impl Into<String>) -> &mut Self {
        self.caveat = caveat.into();
        self
    }

    /// Adds a summary, with the page's note if it has one.
    pub(super) fn summary(&mut self, summary: Summary) -> &mut Self {
        match self.note {
            Some(note) => self.add(summary.marked(note)),
            None => self.add(summary),
        }
    }

    /// Adds the answer, which stands out.
    pub fn verdict(&mut self, text: impl Into<Message>) -> &mut Self {
        self.add(Block::Verdict(text.into()))
    }

    /// Adds a heading.
    pub fn heading(&mut self, text: &str) -> &mut Self {
        self.add(Block::Heading(
            self.note
                .map_or_else(|| text.into(), |note| marked(text, note)),
        ))
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: impl Into<Message>) -> &mut Self {
        self.add(Block::Paragraph(text.into()))
    }

    /// Adds figures, side by side where the screen has room.
    pub fn figures(&mut self, figures: impl IntoIterator<Item = Figure>) -> &mut Self {
        let first = self.figures.len();
        self.figures.extend(figures);
        for figure in &mut self.figures[first..] {
            figure.caveat.clone_from(&self.caveat);
            if let Some(note) = self.note {
                figure.title = marked(&figure.title, note);
            }
        }
        let added = &self.figures[first..];
        let row = html! {
            @if !added.is_empty() { div.figures { @for figure in added { (figure) } } }
        };
        self.add(row)
    }

    /// Adds a style sheet and a script of the page's own, which then decides what sections it shows.
    pub(super) fn program(&mut self, style: &'static str, script: String) {
        self.styles.push(style);
        self.scripts.push(script);
        self.has_contents = false;
    }

    /// Folds the footer away, for readers to whom the command means nothing.
    pub(super) fn fold_footer(&mut self) {
        self.is_footer_folded = true;
    }

    /// Leaves the inputs and their checksums out of the footer.
    pub(super) fn omit_checksums(&mut self) {
        self.has_checksums = false;
    }

    /// Each plot as an SVG file that stands alone, under a title that no other has.
    pub fn plots(&self) -> Vec<(String, String)> {
        let named = |(i, figure): (usize, &Figure)| {
            let earlier = self.figures[..i].iter().filter(|f| f.title == figure.title);
            let title = match earlier.count() {
                0 => figure.title.clone(),
                earlier => format!("{} ({})", figure.title, earlier + 1),
            };
            (title, figure.svg())
        };
        self.figures.iter().enumerate().map(named).collect()
    }

    /// The first figure whose title starts with these words.
    pub fn figure(&self, title: &str) -> Option<&Figure> {
        self.figures
            .iter()
            .find(|figure| figure.title.starts_with(title))
    }

    /// The whole file.
    pub fn html(&self, provenance: &Provenance) -> String {
        let mut provenance = provenance.clone();
        provenance.inputs.retain(|_| self.has_checksums);
        let mut body = html! { @for part in &self.parts { (part) "\n" } }.into_string();
        if self.has_contents {
            body = with_contents(body);
        }
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    link rel="icon" href="data:,";
                    title { (harmless(&self.title)) " · rewardspan" }
                    @for style in &self.styles { style { (PreEscaped(style)) } }
                }
                body {
                    header { p.brand { "rewardspan" } h1 { (harmless(&self.title)) } }
                    main { (PreEscaped(body)) }
                    footer {
                        @if self.is_footer_folded {
                            details { summary { "Made with " (VERSION) } (provenance) }
                        } @else {
                            (provenance)
                        }
                    }
                    @for script in &self.scripts { script type="module" { (PreEscaped(script)) } }
                }
            }
        };
        page.into_string() + "\n"
    }
}

impl Render for Provenance {
    fn render(&self) -> Markup {
        html! {
            dl {
                dt { "Command" }
                dd { code { (harmless(&self.command)) } }
                dt { "Version" }
                dd { (VERSION) }
                @for (name, sha256) in &self.inputs {
                    dt { "Input" }
                    dd { (harmless(name)) ", SHA-256 " code { (sha256) } }
                }
            }
        }
    }
}
