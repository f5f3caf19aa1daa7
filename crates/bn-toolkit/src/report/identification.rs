//! Whether and how an effect can be identified.

use bn_structure::{Estimand, Identification, Method, Names, ObstacleKind, Unidentified};
use serde::Serialize;

use super::causal::named;

/// An [`Identification`], with names.
#[derive(Clone, Debug, Default, Serialize)]
pub struct IdentificationReport<'a> {
    /// The nodes that are forced.
    pub treatments: Vec<&'a str>,
    /// The nodes on which their effect is wanted.
    pub outcomes: Vec<&'a str>,
    /// Whether a formula holds in every diagram that the graph stands for.
    pub identifiable: bool,
    /// `no effect`, `adjustment`, `front door` or `ID algorithm`.
    pub method: Option<&'static str>,
    /// An equation for the outcomes' distribution when the treatments are forced.
    pub formula: Option<String>,
    /// What to adjust for, if that is the method.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adjustment_set: Option<Vec<&'a str>>,
    /// The nodes of the front door, if that is the method.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mediators: Option<Vec<&'a str>>,
    /// Why there is no formula.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The proof that there can be none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hedge: Option<HedgeReport<'a>>,
    /// The edges at the treatments that a class of graphs leaves open.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub deciding_edges: Vec<String>,
    /// What would identify the effect in a linear model.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub instruments: Vec<InstrumentReport<'a>>,
}

/// A [`Hedge`](bn_structure::Hedge), with names.
#[derive(Clone, Debug, Serialize)]
pub struct HedgeReport<'a> {
    /// Nodes that hidden causes link, with a treatment among them.
    pub outer: Vec<&'a str>,
    /// Those of them that the rest act on, which are outcomes or their causes.
    pub inner: Vec<&'a str>,
}

/// An [`Instrument`](bn_structure::Instrument), with names.
#[derive(Clone, Debug, Serialize)]
pub struct InstrumentReport<'a> {
    /// The node.
    pub instrument: &'a str,
    /// What must be conditioned on.
    pub given: Vec<&'a str>,
}

impl<'a> IdentificationReport<'a> {
    /// Names what was `found` for these treatments and outcomes.
    pub fn new(
        names: &'a Names,
        treatments: &[usize],
        outcomes: &[usize],
        found: &Identification,
    ) -> Self {
        let mut report = Self {
            treatments: named(names, treatments),
            outcomes: named(names, outcomes),
            ..Self::default()
        };
        match found {
            Identification::Identified(estimand) => {
                report.add_estimand(names, treatments, estimand)
            }
            Identification::Unidentified(why) => report.add_obstacle(names, why),
        }
        report
    }

    fn add_estimand(&mut self, names: &'a Names, treatments: &[usize], estimand: &Estimand) {
        self.identifiable = true;
        self.formula = Some(format!(
            "P({} | do({})) = {}",
            self.outcomes.join(", "),
            self.treatments.join(", "),
            estimand.formula.display(names, treatments),
        ));
        self.method = Some(match &estimand.method {
            Method::NoEffect => "no effect",
            Method::Adjustment { .. } => "adjustment",
            Method::FrontDoor { .. } => "front door",
            Method::General => "ID algorithm",
        });
        match &estimand.method {
            Method::Adjustment { set } => self.adjustment_set = Some(named(names, set)),
            Method::FrontDoor { mediators } => self.mediators = Some(named(names, mediators)),
            Method::NoEffect | Method::General => {}
        }
    }

    fn add_obstacle(&mut self, names: &'a Names, why: &Unidentified) {
        self.reason = Some(why.obstacle.to_string());
        if let ObstacleKind::Hedge(hedge) = why.obstacle.kind() {
            let outer = named(names, &hedge.outer);
            self.hedge = Some(HedgeReport { outer, inner: named(names, &hedge.inner) });
        }
        for edge in &why.deciding_edges {
            self.deciding_edges.push(edge.display(names).to_string());
        }
        for found in &why.instruments {
            let given = named(names, &found.given);
            self.instruments.push(InstrumentReport { instrument: &names[found.node], given });
        }
    }
}
