//! Writing networks, and saying what a format cannot hold.

mod bif;
mod change;
mod file;
mod format;
mod hugin;
mod naming;
mod plate;
mod spelling;
mod uai;
mod xdsl;
mod xmlbif;

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;
use std::io::{self, Write};

use bn_net::{
    Copies, Cpd, Dag, DynamicNetwork, Factor, InfluenceDiagram, Model, Names, Network, Table,
    Utility, Variables,
};

use crate::assembler::order_matters;
use crate::json;
use crate::memory::forgetful_decisions;
use crate::properties::{GUESSED, Property};
pub use change::Change;
pub use file::{write_model, write_network};
pub use format::NetworkFormat;

/// Why a network cannot be written in a format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExportError(String);

impl fmt::Display for ExportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ExportError {}

impl From<bn_net::Error> for ExportError {
    fn from(fault: bn_net::Error) -> Self {
        Self(fault.to_string())
    }
}

fn no_gaussians(net: &Variables, variable: usize, format: NetworkFormat) -> ExportError {
    let name = net.name(variable);
    ExportError(match net.dimension(variable) {
        1 => {
            format!("{format} cannot hold the Gaussian variable `{name}`; write JSON or Hugin .net")
        }
        size => format!(
            "{format} cannot hold the Gaussian variable `{name}`, a vector of {size} components; write JSON"
        ),
    })
}

/// What every format but JSON loses.
fn dropped_extras(net: &Variables) -> Option<Change> {
    let has_extra =
        net.extra(None).is_some() || (0..net.len()).any(|v| net.extra(Some(v)).is_some());
    has_extra.then_some(Change::Dropped("the `extra` fields"))
}

/// A network fitted to a format, and ready to be written.
///
/// ```
/// use bn_io::{Export, Network, NetworkFormat};
///
/// let mut net = Network::builder();
/// net.node("Blood pressure", &["low", "high"], &[], [0.25, 0.75])?;
/// let net = net.build()?;
///
/// let export = Export::new(&net, NetworkFormat::Xdsl)?;
/// assert_eq!(export.changes()[0].to_string(), r#"renamed the variable "Blood pressure" to "Blood_pressure""#);
/// export.write(&mut Vec::new())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Export<'n> {
    net: &'n Network,
    /// The diagram whose network `net` is.
    diagram: Option<&'n InfluenceDiagram>,
    /// The dynamic network whose two slices `diagram` is.
    dynamic: Option<&'n DynamicNetwork>,
    format: NetworkFormat,
    /// By node: the variables, and then the utilities.
    names: Vec<String>,
    states: Vec<Cow<'n, Names>>,
    title: Option<Cow<'n, str>>,
    labels: Vec<Option<Cow<'n, str>>>,
    changes: Vec<Change>,
}

impl<'n> Export<'n> {
    /// Fails if the format lacks a kind of node that cannot become a table.
    pub fn new(net: &'n Network, format: NetworkFormat) -> Result<Self, ExportError> {
        Self::of_parts(net, None, None, format)
    }

    fn of_diagram(
        diagram: &'n InfluenceDiagram,
        dynamic: Option<&'n DynamicNetwork>,
        format: NetworkFormat,
    ) -> Result<Self, ExportError> {
        let mut export = Self::of_parts(diagram.network(), Some(diagram), dynamic, format)?;
        let mut changes = Vec::new();
        if format != NetworkFormat::Xdsl {
            for utility in diagram.utilities().iter().filter(|utility| utility.weight != 1.0) {
                changes.push(Change::Weighted { utility: utility.name.clone() });
            }
        }
        if format == NetworkFormat::Hugin {
            let model = dynamic.map_or_else(|| Model::from(diagram), Model::from);
            if let Some(&decision) = forgetful_decisions(&model).first() {
                changes.push(Change::ForgetsInHugin { decision: decision.into() });
            }
        }
        if let Some(net) = dynamic {
            if net.first_step() != usize::from(format == NetworkFormat::Hugin) {
                changes.push(Change::FirstStep(net.first_step()));
            }
            if format == NetworkFormat::Xdsl && net.slices().is_none() {
                changes.push(Change::Slices(xdsl::USUAL_SLICES));
            }
            if diagram.network().guessed_edges().len() > 0 {
                changes.push(Change::Dropped("which edges were directed by a guess"));
            }
        }
        export.changes.extend(changes);
        // What is said of a node's copy in one slice is said again of the other.
        let mut said = HashSet::new();
        export.changes.retain(|change| said.insert(change.to_string()));
        Ok(export)
    }

    fn of_parts(
        net: &'n Network,
        diagram: Option<&'n InfluenceDiagram>,
        dynamic: Option<&'n DynamicNetwork>,
        format: NetworkFormat,
    ) -> Result<Self, ExportError> {
        let mut export = Self {
            net,
            diagram,
            dynamic,
            format,
            names: Vec::new(),
            states: Vec::new(),
            title: None,
            labels: Vec::new(),
            changes: Vec::new(),
        };
        export.fit_distributions()?;
        match format {
            NetworkFormat::Bif => export.respell(&bif::SPELLING),
            NetworkFormat::XmlBif => export.respell(&xmlbif::SPELLING),
            NetworkFormat::Hugin => {
                export.respell(&hugin::SPELLING);
                hugin::name_clones(&mut export);
            }
            NetworkFormat::Xdsl => export.respell(&xdsl::SPELLING),
            NetworkFormat::Uai => export.changes.extend(uai::dropped(net)),
            NetworkFormat::Json => {}
        }
        if format != NetworkFormat::Json {
            export.changes.extend(dropped_extras(net));
        }
        let is_fractional = |node| export.position(node).is_some_and(|at| at != at.map(f64::round));
        if matches!(format, NetworkFormat::Hugin | NetworkFormat::Xdsl)
            && export.nodes().any(is_fractional)
        {
            export.changes.push(Change::Dropped("the fractions of positions"));
        }
        if matches!(format, NetworkFormat::Xdsl | NetworkFormat::Uai)
            && diagram.is_none()
            && let Some(v) = (0..net.len()).find(|&v| depends_on_parent_order(net.cpd(v)))
        {
            export.changes.push(Change::MisreadByAgrum { variable: net.name(v).into() });
        }
        Ok(export)
    }

    /// How the written network differs from the original.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// Writes it. Every probability keeps all its digits.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let out = &mut io::BufWriter::with_capacity(1 << 16, out);
        match self.format {
            NetworkFormat::Bif => bif::write(self, out),
            NetworkFormat::XmlBif => xmlbif::write(self, out),
            NetworkFormat::Hugin => hugin::write(self, out),
            NetworkFormat::Xdsl => xdsl::write(self, out),
            NetworkFormat::Uai => uai::write(self, out),
            NetworkFormat::Json => json::write_json(self.net, out),
        }?;
        out.flush()
    }

    fn fit_distributions(&mut self) -> Result<(), ExportError> {
        let (net, format) = (self.net, self.format);
        let mut expanded = 0.0;
        for v in 0..net.len() {
            let (cpd, variable) = (net.cpd(v), net.name(v));
            let fits = match format {
                NetworkFormat::Json => !matches!(cpd, Cpd::Custom(_)),
                NetworkFormat::Xdsl => xdsl::holds(cpd),
                NetworkFormat::Hugin if net.is_continuous(v) => net.dimension(v) == 1,
                _ => matches!(cpd, Cpd::Table(_)),
            };
            if fits {
                continue;
            }
            if net.is_continuous(v) {
                return Err(no_gaussians(net, v, format));
            }
            expanded += cpd.table_entries();
            if expanded > Table::MAX_EXPANDED as f64 {
                let (entries, limit) = (cpd.table_entries(), Table::MAX_EXPANDED);
                return Err(ExportError(format!(
                    "{format} needs `{variable}` as a table of {entries:.1e} entries, and the limit for all such tables is {limit}"
                )));
            }
            self.changes.push(Change::Expanded { variable: variable.into() });
        }
        // XDSL ties the slices of a node that has no transition.
        let mut kept_ties = 0;
        if let Some(dynamic) = self.dynamic
            && format == NetworkFormat::Xdsl
        {
            let repeats = |&v: &usize| {
                matches!(dynamic.copies(v), Copies::Plate { .. }) && !dynamic.is_decision(v)
            };
            kept_ties =
                (0..dynamic.len()).filter(repeats).filter(|&v| !dynamic.has_transition(v)).count();
        }
        if format != NetworkFormat::Json && net.cpds().len() + kept_ties < net.len() {
            self.changes
                .push(Change::Dropped("the ties between distributions: each variable has a copy"));
        }
        Ok(())
    }

    fn utilities(&self) -> &'n [Utility] {
        self.diagram.map_or(&[], InfluenceDiagram::utilities)
    }

    /// The variables, and then the utilities.
    fn nodes(&self) -> std::ops::Range<usize> {
        0..self.net.len() + self.utilities().len()
    }

    fn utility(&self, node: usize) -> Option<&'n Utility> {
        self.utilities().get(node.checked_sub(self.net.len())?)
    }

    fn is_decision(&self, node: usize) -> bool {
        self.diagram.is_some_and(|diagram| diagram.is_decision(node))
    }

    fn position(&self, node: usize) -> Option<[f64; 2]> {
        self.utility(node).map_or_else(|| self.net.position(node), |utility| utility.position)
    }

    fn dag(&self) -> &'n Dag {
        self.diagram.map_or(self.net.dag(), InfluenceDiagram::dag)
    }

    fn parent_indices(&self, node: usize) -> &'n [usize] {
        self.utility(node).map_or_else(|| self.dag().parents(node), |utility| &utility.parents)
    }

    fn parents(&self, node: usize) -> impl Iterator<Item = &str> {
        self.parent_indices(node).iter().map(|&parent| self.names[parent].as_str())
    }

    fn properties(&self, node: usize) -> Vec<Property> {
        if self.utility(node).is_some() {
            return Vec::new();
        }
        let mut properties = Property::all_of(self.net, &self.names, node);
        if self.dynamic.is_some() {
            properties.retain(|property| property.key != GUESSED);
        }
        properties
    }

    fn table(&self, variable: usize) -> io::Result<Cow<'n, Table>> {
        let fault = |fault| {
            io::Error::other(format!("in the table of `{}`: {fault}", self.net.name(variable)))
        };
        self.net.cpd(variable).to_table().map_err(fault)
    }
}

fn depends_on_parent_order(cpd: &Cpd) -> bool {
    match cpd {
        Cpd::Table(table) => order_matters(table.values(), table.states(), table.parent_states()),
        Cpd::Deterministic(function) => order_matters(function.outcomes(), 1, cpd.parent_states()),
        _ => cpd.parent_states().iter().filter(|&&states| states > 1).count() > 1,
    }
}

fn depends_on_scope_order(factor: &Factor) -> bool {
    let shape = Vec::from_iter(factor.scope().map(|(_, states)| states));
    order_matters(factor.values(), 1, &shape)
}

type Out<'a> = io::BufWriter<&'a mut dyn Write>;

/// Writes items with `separator` between them.
fn join<T>(
    out: &mut Out<'_>,
    separator: &str,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut Out<'_>, T) -> io::Result<()>,
) -> io::Result<()> {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            text(out, separator)?;
        }
        write(out, item)?;
    }
    Ok(())
}

fn text(out: &mut Out<'_>, text: &str) -> io::Result<()> {
    out.write_all(text.as_bytes())
}

/// The shortest digits that read back as the same numbers.
fn numbers(out: &mut Out<'_>, separator: &str, numbers: &[f64]) -> io::Result<()> {
    let mut digits = zmij::Buffer::new();
    join(out, separator, numbers, |out, &number| {
        text(out, if number == 0.0 { "0.0" } else { digits.format_finite(number) })
    })
}

/// Steps through the combinations of parents' states, the last changing fastest. Returns how many
/// of them went back to their first state.
fn advance(states: &mut [usize], counts: &[usize]) -> usize {
    for (wrapped, (state, &count)) in states.iter_mut().zip(counts).rev().enumerate() {
        *state += 1;
        if *state < count {
            return wrapped;
        }
        *state = 0;
    }
    counts.len()
}
