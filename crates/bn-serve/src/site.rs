//! The page, and the answers that it asks for.

use bn_toolkit::draw::{Layout, Picture, VIEWER_SCRIPT};
use bn_toolkit::{ask, decide, pearl, picture};
use hyper::StatusCode;
use serde::Serialize;
use serde_json::json;

use crate::{Error, Evidence, Model, Options};

pub(crate) struct Site {
    model: Model,
    options: Options,
    /// The findings that the page cannot change.
    fixed: Evidence,
    /// Every node: the variables, and then the utilities.
    nodes: Vec<usize>,
    picture: Picture,
    layout: Layout,
    /// The query part of the first address.
    pub(crate) opening: String,
}

pub(crate) struct Reply {
    pub(crate) status: StatusCode,
    pub(crate) kind: &'static str,
    pub(crate) body: String,
}

impl Reply {
    pub(crate) fn refusal(status: StatusCode) -> Self {
        Self { status, kind: "text/plain; charset=utf-8", body: format!("{status}\n") }
    }

    fn json(value: &impl Serialize) -> Self {
        let body = serde_json::to_string(value).expect("every key is a string");
        Self { status: StatusCode::OK, kind: "application/json", body }
    }
}

impl Site {
    pub(crate) fn new(model: Model, evidence: &Evidence, options: &Options) -> Result<Self, Error> {
        let mut picture = picture::of_network(&model);
        let nodes = Vec::from_iter(0..picture.nodes.len());
        picture::believe(&mut picture, &model, &nodes, evidence, options)?;
        let layout = Layout::new(&picture)?;

        // Observations move into the address, where the page can withdraw them.
        let mut fixed = evidence.clone();
        let mut query = form_urlencoded::Serializer::new(String::new());
        for v in 0..model.len() {
            if !evidence.is_known(v) || evidence.is_intervened(v) {
                continue;
            }
            query.append_pair(model.name(v), &model.finding(evidence, v).unwrap_or_default());
            // This also withdraws its likelihoods, which are to stay.
            fixed.withdraw(v);
            for (weighted, weights) in evidence.likelihoods() {
                if weighted == v {
                    fixed.add_likelihood(v, weights);
                }
            }
        }
        let query = query.finish();
        let opening = if query.is_empty() { query } else { format!("?{query}") };
        Ok(Self { model, options: options.clone(), fixed, nodes, picture, layout, opening })
    }

    /// `query` holds the findings, as `VARIABLE=STATE&...`.
    pub(crate) fn reply(&self, path: &str, query: &str) -> Reply {
        let page = |kind, body| Ok(Reply { status: StatusCode::OK, kind, body });
        let reply = match path {
            "/" => page(
                "text/html; charset=utf-8",
                self.layout.page(&self.picture, include_str!("panel.html")),
            ),
            "/page.js" => page(
                "text/javascript; charset=utf-8",
                [VIEWER_SCRIPT, include_str!("live.js")].concat(),
            ),
            "/variables" => {
                let states = |v| Vec::from_iter(self.model.states(v).iter());
                let each = |v| json!({ "name": self.model.name(v), "states": states(v) });
                Ok(Reply::json(&Vec::from_iter((0..self.model.len()).map(each))))
            }
            "/beliefs" => self.beliefs(query),
            _ => match path.strip_prefix("/explain/").and_then(|target| target.parse().ok()) {
                Some(target) => self.explain(target, query),
                None => Ok(Reply::refusal(StatusCode::NOT_FOUND)),
            },
        };
        reply.unwrap_or_else(|error| {
            let culprits = match &error {
                pearl::Error::Impossible { variables, .. } => &variables[..],
                _ => &[],
            };
            let culprits = Vec::from_iter(culprits.iter().map(|&v| self.model.name(v)));
            let body = json!({ "error": error.to_string(), "culprits": culprits });
            Reply { status: StatusCode::UNPROCESSABLE_ENTITY, ..Reply::json(&body) }
        })
    }

    fn evidence(&self, query: &str) -> Result<Evidence, pearl::Error> {
        let mut evidence = self.fixed.clone();
        for (name, state) in form_urlencoded::parse(query.as_bytes()) {
            if self.fixed.is_intervened(self.model.variable(&name)?) {
                // The finding must agree with the forced state, but must not undo the intervention.
                self.model.add_finding(&mut self.fixed.clone(), &name, &state)?;
            } else {
                self.model.add_finding(&mut evidence, &name, &state)?;
            }
        }
        Ok(evidence)
    }

    fn beliefs(&self, query: &str) -> Result<Reply, pearl::Error> {
        let evidence = self.evidence(query)?;
        let mut picture = self.picture.clone();
        picture::believe(&mut picture, &self.model, &self.nodes, &evidence, &self.options)?;
        Ok(Reply::json(&self.layout.cards(&picture)))
    }

    /// Either half may fail alone, as when only one of them fits in memory.
    fn explain(&self, target: usize, query: &str) -> Result<Reply, pearl::Error> {
        let Self { model, options, .. } = self;
        let evidence = &self.evidence(query)?;
        let next = if model.diagram().is_some_and(|diagram| diagram.is_decision(target)) {
            decide::value_of_information(model, evidence, target, &[], options)
                .map(|report| json!(report))
        } else {
            ask::next(model, evidence, target, &[], options).map(|report| json!(report))
        };
        let next = next.map_err(|e| e.to_string());
        let why = ask::why(model, evidence, target, options).map_err(|e| e.to_string());
        Ok(Reply::json(&json!({ "next": next, "why": why })))
    }
}
