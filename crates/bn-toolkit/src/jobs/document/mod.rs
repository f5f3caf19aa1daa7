//! One self-contained report on a model: its picture, findings, scenarios, tornados and tables.
//!
//! ```
//! use bn_toolkit::document::Contents;
//! use bn_toolkit::{Evidence, Network, pearl::Options};
//!
//! let mut net = Network::builder();
//! net.node("Rain", &["no", "yes"], &[], [0.75, 0.25])?;
//! let contents = Contents { title: Some("Rain & shine".into()), ..Contents::default() };
//! let page = contents.write(net.build()?, &Evidence::new(), &Options::default())?.html();
//! assert!(page.contains("<h1>Rain &amp; shine</h1>"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod focus;
mod size;
mod tables;

use bn_draw::{Document, Format, Part};
use bn_net::{Evidence, Model};
use bn_pearl::Options;

use crate::picture::{self, Drawing};
use crate::report::{counted, strategy_followed};
use crate::scenarios::{self, Scenario};
use crate::strength::{self, StrengthReport};
use crate::text::shown;
use crate::tornado::{self, Ranges};
use crate::{ask, show};

/// What a report is to hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    /// By default, the model's own.
    pub title: Option<String>,
    /// What the report is about. With none, it has every posterior and no tornado.
    pub targets: Vec<Target>,
    /// They stand beside the findings alone.
    pub scenarios: Vec<Scenario>,
    /// Those of the tornados.
    pub ranges: Ranges,
    /// How many bars a tornado has, and how many arcs are listed.
    pub top: usize,
    /// Whether a large model has all its nodes and rows. By default it has the part near the targets.
    pub whole: bool,
}

impl Default for Contents {
    fn default() -> Self {
        let ranges = Ranges::default();
        Self {
            title: None,
            targets: Vec::new(),
            scenarios: Vec::new(),
            ranges,
            top: 12,
            whole: false,
        }
    }
}

/// A variable that a report is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// Its index.
    pub variable: usize,
    /// The state that its tornado follows. By default it is the least probable of the possible ones.
    pub state: Option<usize>,
}

/// Why there is no report.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each is its cause")]
pub enum Error {
    #[error("ranges are for a tornado, which needs a target")]
    RangesWithoutTarget,
    #[error(
        "the whole model's tables have {cells:.0} cells, and a report has room for {}",
        size::MOST_CELLS
    )]
    TooLarge { cells: f64 },
    #[error(transparent)]
    Inference(#[from] bn_pearl::Error),
    #[error(transparent)]
    Picture(#[from] picture::Error),
    #[error(transparent)]
    Scenarios(#[from] scenarios::Error),
    #[error(transparent)]
    Tornado(#[from] tornado::Error),
}

impl Contents {
    /// The report on a model, given some findings. A dynamic network needs a [window](crate::window).
    pub fn write(
        &self,
        model: impl Into<Model>,
        evidence: &Evidence,
        options: &Options,
    ) -> Result<Document, Error> {
        let model = &model.into();
        if self.targets.is_empty() && self.ranges != Ranges::default() {
            return Err(Error::RangesWithoutTarget);
        }
        if self.whole {
            let cells = size::cells(model);
            if cells > size::MOST_CELLS {
                return Err(Error::TooLarge { cells });
            }
        }
        let options = &Options { targets: None, ..options.clone() };
        let targets = Vec::from_iter(self.targets.iter().map(|target| target.variable));
        let posteriors = ask::query(
            model,
            evidence,
            &Options { targets: Some(targets.clone()), ..options.clone() },
        )?;
        let nearest = focus::nearest(model, evidence, &targets);
        let is_whole = self.whole || model.len() <= focus::MOST_SHOWN_WHOLE;
        let part = (!is_whole).then(|| nearest.clone());
        let mut writer =
            Writer { contents: self, model, evidence, options, part, parts: Vec::new() };
        let strengths =
            if model.markov().is_some() { None } else { Some(strength::arcs(model, options)?) };

        writer.introduction();
        writer.pictures(strengths.as_ref(), &nearest)?;
        writer.findings();
        writer.scenarios(targets)?;
        for target in &self.targets {
            let rarest = posteriors.beliefs().marginal(target.variable).and_then(rarest_state);
            writer.target(target.variable, target.state.or(rarest))?;
        }
        if let Some(strengths) = strengths {
            writer.arcs(strengths);
        }
        writer.tables()?;
        let title = self.title.as_deref().or(model.title()).unwrap_or("Report");
        Ok(Document { title: title.into(), parts: writer.parts })
    }
}

fn rarest_state(marginal: &[f64]) -> Option<usize> {
    let possible = (0..marginal.len()).filter(|&state| marginal[state] > 0.0);
    possible.min_by(|&a, &b| marginal[a].total_cmp(&marginal[b]))
}

struct Writer<'a> {
    contents: &'a Contents,
    model: &'a Model,
    evidence: &'a Evidence,
    options: &'a Options,
    /// The names of the nodes that are shown, unless all are.
    part: Option<Vec<String>>,
    parts: Vec<Part>,
}

impl Writer<'_> {
    fn heading(&mut self, text: &str) {
        self.parts.push(Part::Heading(text.into()));
    }

    fn paragraph(&mut self, text: String) {
        self.parts.push(Part::Paragraph(text));
    }

    fn introduction(&mut self) {
        let size = counted(self.model.len() as u64, "variable");
        let mut text = format!("This is {} of {size}.", self.model.description());
        if let Some(part) = &self.part {
            text += &format!(
                " The results come from all of them. The arcs and the tables are those of {} neighbouring nodes.",
                part.len()
            );
        }
        if let Some(strategy) = strategy_followed(self.model, self.options) {
            text += &format!(" Decisions that have not been made follow {strategy}.");
        }
        self.paragraph(text);
    }

    /// The whole model, unless it is large; and a close-up, unless the whole is legible.
    fn pictures(
        &mut self,
        strengths: Option<&StrengthReport>,
        nearest: &[String],
    ) -> Result<(), picture::Error> {
        let around = self.part.clone().unwrap_or_default();
        let drawing = Drawing { around, radius: 0, ..Drawing::default() };
        let mut picture = drawing.model(self.model, self.evidence, self.options)?;
        let given =
            if self.evidence.is_empty() { "with no findings" } else { "given the findings" };
        let mut caption = format!("Each variable's distribution, {given}.");
        if let Some(strengths) = strengths {
            strengths.widen(&mut picture);
            caption += " A wider arc is stronger.";
        }
        if self.part.is_none() {
            self.parts
                .push(Part::Figure { svg: picture.render(Format::Svg)?, caption: caption.clone() });
            if focus::is_legible(&picture)? {
                return Ok(());
            }
        }
        let close_up = focus::close_up(&picture, nearest)?;
        let caption =
            format!("A close-up of {}. {caption}", counted(close_up.nodes.len() as u64, "node"));
        self.parts.push(Part::Figure { svg: close_up.render(Format::Svg)?, caption });
        Ok(())
    }

    fn arcs(&mut self, mut strengths: StrengthReport) {
        if let Some(part) = &self.part {
            let is_shown =
                |variable: usize| part.iter().any(|name| name == self.model.name(variable));
            strengths.arcs.retain(|arc| is_shown(arc.child));
        }
        if !strengths.arcs.is_empty() {
            self.heading("Strongest arcs");
            self.parts.push(tables::arcs(&strengths, self.contents.top));
            self.paragraph(strength::MEASURE.into());
        }
    }

    fn findings(&mut self) {
        if !self.evidence.is_empty() {
            self.heading("Findings");
            self.parts.push(tables::findings(self.model, self.evidence));
        }
    }

    fn scenarios(&mut self, targets: Vec<usize>) -> Result<(), Error> {
        let variable = |name: &String| self.model.names().index_of(name);
        let in_part = self.part.as_ref().map(|part| part.iter().filter_map(variable).collect());
        let targets = if targets.is_empty() { in_part } else { Some(targets) };
        let options = Options { targets, ..self.options.clone() };
        let report =
            scenarios::compare(self.model, self.evidence, &self.contents.scenarios, &options)?;
        if self.contents.scenarios.is_empty() {
            self.heading("Results");
        } else {
            self.heading("Scenarios");
            self.parts.push(tables::definitions(self.model, &report));
        }
        self.parts.push(tables::outcomes(self.model, &report));
        Ok(())
    }

    /// What each finding and each parameter does to one target.
    fn target(&mut self, variable: usize, state: Option<usize>) -> Result<(), Error> {
        let Self { model, evidence, options, contents, .. } = *self;
        let name = shown(model, variable);
        self.heading(&format!("What {name} rests on"));
        if !evidence.is_empty() {
            let why = ask::why(model, evidence, variable, options)?;
            if !why.influences.findings.is_empty() {
                self.parts.push(tables::influences(model, evidence, variable, &why.influences));
            }
        }
        let (Some(state), None) = (state, model.markov()) else {
            self.paragraph(
                "There is no tornado: that takes a discrete target and conditional probabilities."
                    .into(),
            );
            return Ok(());
        };
        let report = tornado::tornado(model, evidence, variable, state, &contents.ranges, options)?;
        if report.tornado.swings.is_empty() {
            self.paragraph("No parameter moves it over the ranges.".into());
            return Ok(());
        }
        let mut caption = "The exact probability at both ends of each range. The rest of a parameter's row moves in proportion.".to_owned();
        if model.diagram().is_some() {
            caption += " The strategy is held fixed.";
        }
        self.parts.push(Part::Figure { svg: report.figure(contents.top).svg(), caption });
        Ok(())
    }

    fn tables(&mut self) -> Result<(), bn_pearl::Error> {
        /// About two pages.
        const MOST_ROWS: usize = 100;
        let most_rows = if self.contents.whole { usize::MAX } else { MOST_ROWS };
        let nodes = show::tables(self.model, self.part.as_deref().unwrap_or_default())?.tables;
        self.heading("Tables");
        let mut remarks = Vec::new();
        for node in &nodes {
            let is_repeat = node
                .tied_to
                .as_ref()
                .is_some_and(|first| nodes.iter().any(|own| own.name == *first));
            if is_repeat {
                remarks.push(node.heading());
            } else if node.table.values.is_empty() {
                remarks.push(format!("{}: {}", node.heading(), node.table.columns.join(" or ")));
            } else {
                self.parts.push(tables::node(self.model, node, most_rows));
            }
        }
        if !remarks.is_empty() {
            self.paragraph(remarks.join(". ") + ".");
        }
        Ok(())
    }
}
