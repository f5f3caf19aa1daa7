//! What each path gives.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bn_toolkit::draw::page_script;
use bn_toolkit::pearl::Interrupt;
use hyper::StatusCode;
use serde_json::{Value, json};

use crate::edition::{Edition, Unanswered};
use crate::file::{FileFault, ModelFile};
use crate::findings::{self, Finding};
use crate::{Error, Evidence, Model, Options};

/// The live page's modules, each after those that it imports.
const MODULES: [&str; 14] = [
    include_str!("../web/model.js"),
    include_str!("../web/words.js"),
    include_str!("../web/findings.js"),
    include_str!("../web/address.js"),
    include_str!("../web/server.js"),
    include_str!("../web/cards.js"),
    include_str!("../web/notices.js"),
    include_str!("../web/findings-panel.js"),
    include_str!("../web/target-panel.js"),
    include_str!("../web/explanation.js"),
    include_str!("../web/states-panel.js"),
    include_str!("../web/table-panel.js"),
    include_str!("../web/session.js"),
    include_str!("../web/live.js"),
];

pub(crate) struct Site {
    options: Options,
    /// The likelihoods and interventions that the server was started with.
    standing: Vec<Finding>,
    /// The query part of the first address.
    pub(crate) opening: String,
    current: Mutex<Current>,
}

struct Current {
    /// The last version that could be read.
    edition: Arc<Edition>,
    file: Option<ModelFile>,
    fault: Option<FileFault>,
}

/// What a path asks for. A number is the index of a node.
#[derive(Clone, Copy)]
pub(crate) enum Route {
    Page,
    Script,
    Version,
    Check,
    Beliefs,
    Why(usize),
    Next(usize),
    Table(usize),
}

impl Route {
    pub(crate) fn of(path: &str) -> Option<Self> {
        let node = |prefix| path.strip_prefix(prefix)?.parse().ok();
        match path {
            "/" => Some(Self::Page),
            "/page.js" => Some(Self::Script),
            "/version" => Some(Self::Version),
            "/check" => Some(Self::Check),
            "/beliefs" => Some(Self::Beliefs),
            _ => node("/why/")
                .map(Self::Why)
                .or(node("/next/").map(Self::Next))
                .or(node("/table/").map(Self::Table)),
        }
    }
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

    fn text(kind: &'static str, body: String) -> Self {
        Self { status: StatusCode::OK, kind, body }
    }

    /// Every answer names its version, so that no page draws it on another version's picture.
    fn answer(version: &str, answer: Result<Value, Unanswered>) -> Self {
        let (status, mut body) = match answer {
            Ok(answer) => (StatusCode::OK, Value::from_iter([("answer", answer)])),
            Err(Unanswered { message, culprits }) => (
                StatusCode::UNPROCESSABLE_ENTITY,
                json!({ "error": message, "culprits": culprits }),
            ),
        };
        body["version"] = version.into();
        Self { status, kind: "application/json", body: body.to_string() }
    }
}

impl Site {
    pub(crate) fn new(model: Model, evidence: &Evidence, options: &Options) -> Result<Self, Error> {
        let edition = Arc::new(Edition::new(model.clone())?);
        // Findings that have no answer are refused at once, where the user gave them.
        edition.believed(evidence, options)?;
        let standing = findings::standing(evidence, &model);
        let opening =
            findings::query(&[findings::observations(evidence, &model), standing.clone()].concat());
        let current = Mutex::new(Current { edition, file: None, fault: None });
        Ok(Self { options: options.clone(), standing, opening, current })
    }

    pub(crate) fn follow(&self, file: ModelFile) {
        self.lock().file = Some(file);
    }

    /// `query` holds the findings.
    pub(crate) fn reply(&self, route: Route, query: &str, interrupt: Interrupt) -> Reply {
        let mut current = self.lock();
        current.refresh();
        let edition = current.edition.clone();
        let fault = current.fault.clone();
        let name = current.file.as_ref().map(ModelFile::name).unwrap_or_default();
        drop(current);

        let options = &Options { interrupt, ..self.options.clone() };
        let answer = match route {
            Route::Page => {
                return Reply::text(
                    "text/html; charset=utf-8",
                    edition.page(&name, &self.standing),
                );
            }
            Route::Script => {
                return Reply::text("text/javascript; charset=utf-8", page_script(&MODULES));
            }
            Route::Version => Ok(json!({ "fault": fault })),
            Route::Check => Ok(edition.check(query)),
            Route::Beliefs => edition.beliefs(query, options),
            Route::Why(target) => edition.why(target, query, options),
            Route::Next(target) => edition.next(target, query, options),
            Route::Table(node) => edition.table(node),
        };
        Reply::answer(&edition.version, answer)
    }

    fn lock(&self) -> MutexGuard<'_, Current> {
        // Each field is replaced whole, so a panic cannot leave one half written.
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Current {
    fn refresh(&mut self) {
        let Some(read) = self.file.as_mut().and_then(ModelFile::read_if_changed) else { return };
        match read.and_then(|model| Edition::new(model).map_err(FileFault::new)) {
            Ok(edition) => {
                self.edition = Arc::new(edition);
                self.fault = None;
            }
            Err(fault) => self.fault = Some(fault),
        }
    }
}
