//! A page of text, figures and tables, which needs no other file and prints well.

use std::ops::Range;

use crate::card::{escaped, share, width};

/// A document. Whatever it is given is written as text, except a figure's image.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    /// What stands above it.
    pub title: String,
    /// From the top down.
    pub parts: Vec<Part>,
}

/// A piece of a [`Document`].
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// It opens a section.
    Heading(String),
    /// Plain text.
    Paragraph(String),
    /// An image, which shrinks to fit the page.
    Figure {
        /// As this crate draws it.
        svg: String,
        /// What stands under it.
        caption: String,
    },
    /// Neighbouring tables stand side by side where they fit.
    Table(Table),
}

/// Rows of labels and then numbers. One that is too wide for a page is continued under itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// What stands above it.
    pub caption: String,
    /// Smaller text under that.
    pub note: String,
    /// The headings of the columns that say what a row is.
    pub labels: Vec<String>,
    /// The headings of the others.
    pub columns: Vec<String>,
    /// Runs of rows that a page break should not part.
    pub groups: Vec<Vec<Row>>,
}

/// A row of a [`Table`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// What it is.
    pub labels: Vec<String>,
    /// Its numbers.
    pub cells: Vec<Cell>,
}

/// A number in a [`Table`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    /// How it is written.
    pub text: String,
    /// The length of a bar behind it, from 0 to 1.
    pub bar: Option<f64>,
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self { text, bar: None }
    }
}

impl Document {
    /// The page. It has no script, and loads nothing.
    pub fn html(&self) -> String {
        let title = escaped(&self.title);
        let style = include_str!("document.css");
        let mut out = format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>{title}</title>\n<style>\n{style}</style>\n</head>\n<body>\n<main>\n<h1>{title}</h1>\n"
        );
        for part in &self.parts {
            out += &match part {
                Part::Heading(text) => format!("<h2>{}</h2>\n", escaped(text)),
                Part::Paragraph(text) => format!("<p>{}</p>\n", escaped(text)),
                Part::Figure { svg, caption } => {
                    format!(
                        "<figure>\n{svg}<figcaption>{}</figcaption>\n</figure>\n",
                        escaped(caption)
                    )
                }
                Part::Table(table) => table.html(),
            };
        }
        out + "</main>\n</body>\n</html>\n"
    }
}

impl Table {
    fn html(&self) -> String {
        let mut pieces = String::new();
        let mut start = 0;
        let room = self.room();
        let mut used = 0.0;
        for column in 0..self.columns.len() {
            let cells = self.rows().filter_map(|row| Some(&row.cells.get(column)?.text[..]));
            let needed = column_width(cells.chain(self.columns[column].split(' ')));
            if used + needed > room && column > start {
                pieces += &self.piece(start..column);
                start = column;
                used = 0.0;
            }
            used += needed;
        }
        pieces + &self.piece(start..self.columns.len())
    }

    fn rows(&self) -> impl Iterator<Item = &Row> {
        self.groups.iter().flatten()
    }

    /// What the labels leave of a printed page's width, in pixels.
    fn room(&self) -> f64 {
        const PAGE: f64 = 680.0;
        /// A longer label is wrapped.
        const WIDEST_LABEL: f64 = 130.0;
        let mut room = PAGE;
        for (at, heading) in self.labels.iter().enumerate() {
            let labels = self.rows().filter_map(|row| Some(&row.labels.get(at)?[..]));
            room -= column_width(labels.chain([&heading[..]])).min(WIDEST_LABEL);
        }
        room.max(PAGE / 3.0)
    }

    fn piece(&self, columns: Range<usize>) -> String {
        /// A longer table may run over several pages, which one that stands beside another cannot.
        const MOST_ROWS_KEPT_WHOLE: usize = 18;
        let class = if self.rows().count() > MOST_ROWS_KEPT_WHOLE { "long" } else { "short" };
        let mut out = format!("<div class=\"{class}\"><table>");
        if !self.caption.is_empty() {
            let continued = if columns.start > 0 { ", continued" } else { "" };
            let (caption, note) = (escaped(&self.caption), escaped(&self.note));
            out += &format!("<caption>{caption}{continued}<small>{note}</small></caption>");
        }
        out += "\n<thead><tr>";
        for label in &self.labels {
            out += &format!("<th scope=\"col\">{}</th>", escaped(label));
        }
        for heading in &self.columns[columns.clone()] {
            out += &format!("<th scope=\"col\" class=\"number\">{}</th>", escaped(heading));
        }
        out += "</tr></thead>\n";
        for group in &self.groups {
            out += "<tbody>";
            for row in group {
                out += &row.html(columns.clone());
            }
            out += "</tbody>\n";
        }
        out + "</table></div>\n"
    }
}

/// The printed width of a column that holds `texts`, in pixels.
fn column_width<'a>(texts: impl Iterator<Item = &'a str>) -> f64 {
    const FONT: f64 = 11.5;
    const PADDING: f64 = 14.0;
    texts.map(|text| width(text, FONT)).fold(0.0, f64::max) + PADDING
}

impl Row {
    fn html(&self, columns: Range<usize>) -> String {
        let mut out = String::from("<tr>");
        for label in &self.labels {
            out += &format!("<td>{}</td>", escaped(label));
        }
        for Cell { text, bar } in self.cells.iter().take(columns.end).skip(columns.start) {
            let attributes = match bar {
                Some(bar) => {
                    format!("class=\"number share\" style=\"--share:{:.1}%\"", 100.0 * share(*bar))
                }
                None => "class=\"number\"".to_owned(),
            };
            out += &format!("<td {attributes}>{}</td>", escaped(text));
        }
        out + "</tr>\n"
    }
}
