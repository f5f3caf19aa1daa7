//! The page, and the answers that it asks for.

use bn_toolkit::draw::{Layout, Picture, VIEWER_SCRIPT};
use bn_toolkit::report::{NextReport, WhyReport};
use bn_toolkit::{pearl, picture};
use hyper::StatusCode;
use serde::Serialize;
use serde_json::json;

use crate::{Error, Evidence, Network, Options};

pub(crate) struct Site {
    net: Network,
    options: Options,
    /// The findings that the page cannot change.
    fixed: Evidence,
    variables: Vec<usize>,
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
    pub(crate) fn new(
        net: &Network,
        evidence: &Evidence,
        options: &Options,
    ) -> Result<Self, Error> {
        let (mut picture, variables) = (picture::of_network(net), Vec::from_iter(0..net.len()));
        picture::believe(&mut picture, net, &variables, evidence, options)?;
        let (mut fixed, mut opening) =
            (evidence.clone(), form_urlencoded::Serializer::new(String::new()));
        for v in (0..net.len()).filter(|&v| evidence.is_known(v) && !evidence.is_intervened(v)) {
            opening.append_pair(net.name(v), &net.finding(evidence, v).unwrap_or_default());
            fixed.withdraw(v);
            let own = evidence.likelihoods().filter(|likelihood| likelihood.0 == v);
            own.for_each(|(_, weights)| fixed.add_likelihood(v, weights));
        }
        let opening = Some(opening.finish()).filter(|all| !all.is_empty());
        let opening = opening.map(|all| format!("?{all}")).unwrap_or_default();
        let (net, options, layout) = (net.clone(), options.clone(), Layout::new(&picture)?);
        Ok(Self { net, options, fixed, variables, picture, layout, opening })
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
                let states = |v| Vec::from_iter(self.net.states(v).iter());
                let each = |&v: &usize| json!({ "name": self.net.name(v), "states": states(v) });
                Ok(Reply::json(&Vec::from_iter(self.variables.iter().map(each))))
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
            let culprits = Vec::from_iter(culprits.iter().map(|&v| self.net.name(v)));
            let body = json!({ "error": error.to_string(), "culprits": culprits });
            Reply { status: StatusCode::UNPROCESSABLE_ENTITY, ..Reply::json(&body) }
        })
    }

    fn evidence(&self, query: &str) -> Result<Evidence, pearl::Error> {
        let mut evidence = self.fixed.clone();
        for (name, state) in form_urlencoded::parse(query.as_bytes()) {
            // Observing a forced state must not undo the intervention.
            let is_forced = self.fixed.is_intervened(self.net.variable(&name)?);
            let changed = if is_forced { &mut self.fixed.clone() } else { &mut evidence };
            self.net.add_finding(changed, &name, &state)?;
        }
        Ok(evidence)
    }

    fn beliefs(&self, query: &str) -> Result<Reply, pearl::Error> {
        let (mut picture, evidence) = (self.picture.clone(), self.evidence(query)?);
        picture::believe(&mut picture, &self.net, &self.variables, &evidence, &self.options)?;
        Ok(Reply::json(&self.layout.cards(&picture)))
    }

    /// Either half may fail alone, as `next` does where a Gaussian variable lacks a finding.
    fn explain(&self, target: usize, query: &str) -> Result<Reply, pearl::Error> {
        let (Self { net, options, .. }, evidence) = (self, &self.evidence(query)?);
        let next = NextReport::new(net, evidence, target, &[], options).map_err(|e| e.to_string());
        let why = WhyReport::new(net, evidence, target, options).map_err(|e| e.to_string());
        Ok(Reply::json(&json!({ "next": next, "why": why })))
    }
}
