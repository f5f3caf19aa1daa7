//! One version of the model: its page, and the answers that the page asks for.

use std::time::{SystemTime, UNIX_EPOCH};

use bn_toolkit::draw::{self, Additions, Layout, Picture};
use bn_toolkit::{ask, decide, pearl, picture};
use serde_json::{Value, json};

use crate::findings::{self, Finding};
use crate::{Evidence, Model, Options, tables};

pub(crate) struct Edition {
    /// It differs after each edit and each restart, and so tells a page that it is out of date.
    pub(crate) version: String,
    model: Model,
    /// The cards, with no numbers on them yet.
    picture: Picture,
    layout: Layout,
}

/// Why a question has no answer.
pub(crate) struct Unanswered {
    pub(crate) message: String,
    /// The variables whose findings cannot hold together.
    pub(crate) culprits: Vec<usize>,
}

impl From<pearl::Error> for Unanswered {
    fn from(error: pearl::Error) -> Self {
        let culprits = match &error {
            pearl::Error::Impossible { variables, .. } => variables.to_vec(),
            _ => Vec::new(),
        };
        Self { message: error.to_string(), culprits }
    }
}

impl From<String> for Unanswered {
    fn from(message: String) -> Self {
        Self { message, culprits: Vec::new() }
    }
}

impl Edition {
    pub(crate) fn new(model: Model) -> Result<Self, draw::Error> {
        let picture = picture::blank(&model);
        let layout = Layout::new(&picture)?;
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Ok(Self { version: now.as_nanos().to_string(), model, picture, layout })
    }

    /// `name` is the title, if the model has none. The `standing` findings hold until they are withdrawn.
    pub(crate) fn page(&self, name: &str, standing: &[Finding]) -> String {
        let mut variables = Vec::new();
        for (v, node) in self.picture.nodes.iter().enumerate().take(self.model.len()) {
            let states = Vec::from_iter(self.model.states(v).iter());
            let label = node.label.as_ref().unwrap_or(&node.name);
            variables.push(json!({ "name": node.name, "label": label, "states": states }));
        }
        let outline = json!({
            "version": self.version,
            "variables": variables,
            "standing": standing,
            "canIntervene": self.model.markov().is_none(),
        });
        // With no `<` in it, no name can end the element.
        let outline = outline.to_string().replace('<', "\\u003c");
        let scripts = format!(
            "<script id=\"outline\" type=\"application/json\">{outline}</script>\n\
             <script type=\"module\" src=\"page.js\"></script>"
        );
        let additions = Additions {
            style: include_str!("../web/panel.css"),
            panel: include_str!("../web/panel.html"),
            inspector: include_str!("../web/inspector.html"),
            scripts: &scripts,
        };
        let mut picture = self.picture.clone();
        if picture.title.is_empty() {
            picture.title = name.to_owned();
        }
        self.layout.page(&picture, &additions)
    }

    /// For each finding of `query`, why it does not apply to this model.
    pub(crate) fn check(&self, query: &str) -> Value {
        json!(findings::read(query, &self.model).faults)
    }

    fn evidence(&self, query: &str) -> Result<Evidence, Unanswered> {
        let reading = findings::read(query, &self.model);
        match reading.faults.into_iter().flatten().next() {
            Some(fault) => Err(fault.into()),
            None => Ok(reading.evidence),
        }
    }

    pub(crate) fn believed(
        &self,
        evidence: &Evidence,
        options: &Options,
    ) -> Result<Picture, pearl::Error> {
        let mut picture = self.picture.clone();
        let nodes = Vec::from_iter(0..picture.nodes.len());
        picture::believe(&mut picture, &self.model, &nodes, evidence, options)?;
        Ok(picture)
    }

    pub(crate) fn beliefs(&self, query: &str, options: &Options) -> Result<Value, Unanswered> {
        let picture = self.believed(&self.evidence(query)?, options)?;
        Ok(json!({ "cards": self.layout.cards(&picture), "key": picture.key() }))
    }

    pub(crate) fn why(
        &self,
        target: usize,
        query: &str,
        options: &Options,
    ) -> Result<Value, Unanswered> {
        Ok(json!(ask::why(&self.model, &self.evidence(query)?, target, options)?))
    }

    pub(crate) fn table(&self, node: usize) -> Result<Value, Unanswered> {
        Ok(tables::of(&self.model, &self.picture.nodes, node)?)
    }

    /// For a decision, this is the value of information.
    pub(crate) fn next(
        &self,
        target: usize,
        query: &str,
        options: &Options,
    ) -> Result<Value, Unanswered> {
        let evidence = &self.evidence(query)?;
        if self.model.decisions().contains(&target) {
            Ok(json!(decide::value_of_information(&self.model, evidence, target, &[], options)?))
        } else {
            Ok(json!(ask::next(&self.model, evidence, target, &[], options)?))
        }
    }
}
