//! Writing networks, and saying what a format cannot hold.

mod bif;
mod hugin;
mod spelling;
mod uai;
mod xdsl;
mod xmlbif;

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use bn_net::{Cpd, Factor, Model, Names, Network, Table, Variables};

use crate::assembler::order_matters;
use crate::properties::Property;
use crate::{Destination, Error, ErrorKind, format_extension, json, write_file};
use spelling::Spelling;

/// The formats in which a network can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NetworkFormat {
    /// `.bif`
    Bif,
    /// XMLBIF 0.3: `.xml`, `.xmlbif` or `.bifxml`
    XmlBif,
    /// Hugin's `.net`
    Hugin,
    /// GeNIe's `.xdsl`
    Xdsl,
    /// `.uai`
    Uai,
    /// `.json`, the only one that holds every kind of node, and ties
    Json,
}

impl NetworkFormat {
    /// The format that a file's extension stands for, ignoring letter case and a final `.gz`.
    pub fn of_path(path: impl AsRef<Path>) -> Option<Self> {
        Some(match &*format_extension(path)? {
            "bif" => Self::Bif,
            "xml" | "xmlbif" | "bifxml" => Self::XmlBif,
            "net" => Self::Hugin,
            "xdsl" => Self::Xdsl,
            "uai" => Self::Uai,
            "json" => Self::Json,
            _ => return None,
        })
    }

    /// The format that [`write_network`] uses: the extension's, or JSON for a stream such as `-`,
    /// which has none.
    pub fn of_output(path: impl AsRef<Path>) -> Option<Self> {
        let path = path.as_ref();
        match Destination::of(path) {
            Ok(Destination::Descriptor(_) | Destination::Stream(_))
                if path.extension().is_none() =>
            {
                Some(Self::Json)
            }
            _ => Self::of_path(path),
        }
    }
}

impl fmt::Display for NetworkFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Bif => "BIF",
            Self::XmlBif => "XMLBIF",
            Self::Hugin => "Hugin .net",
            Self::Xdsl => "XDSL",
            Self::Uai => "UAI",
            Self::Json => "JSON",
        })
    }
}

/// A way in which a written network differs from the original, or will for another tool. None
/// changes a probability in the file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are names, as the messages show")]
pub enum Change {
    /// The format does not allow the variable's name.
    RenamedVariable { from: String, to: String },
    /// The format does not allow the state's name.
    RenamedState { variable: String, from: String, to: String },
    /// The format does not allow a character of the label, or of the title if there is no variable.
    Relabelled { variable: Option<String> },
    /// The format lacks the variable's kind of distribution, which became a table.
    Expanded { variable: String },
    /// The format has no place for something.
    Dropped(&'static str),
    /// pyAgrum reverses the parents in this format, which changes the table of this variable at least.
    MisreadByAgrum { variable: String },
    /// pyAgrum reads a UAI factor with its variables in another order, which changes some factor.
    FactorsMisreadByAgrum,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RenamedVariable { from, to } => {
                write!(f, "renamed the variable {from:?} to {to:?}")
            }
            Self::RenamedState { variable, from, to } => {
                write!(f, "renamed the state {from:?} of {variable:?} to {to:?}")
            }
            Self::Relabelled { variable: Some(name) } => {
                write!(f, "replaced characters in the label of {name:?}")
            }
            Self::Relabelled { variable: None } => write!(f, "replaced characters in the title"),
            Self::Expanded { variable } => write!(f, "expanded {variable:?} into a table"),
            Self::Dropped(what) => write!(f, "dropped {what}"),
            Self::FactorsMisreadByAgrum => write!(
                f,
                "pyAgrum does not read UAI factors with the last variable fastest, and may get these wrong"
            ),
            Self::MisreadByAgrum { variable } => write!(
                f,
                "pyAgrum reads this format with the parents reversed, and would get tables such as that of {variable:?} wrong; give it .bif or .net"
            ),
        }
    }
}

/// Why a network cannot be written in a format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExportError(String);

impl fmt::Display for ExportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ExportError {}

/// Writes a network, whole or not at all, in the format of the file's extension. Returns what had
/// to change.
pub fn write_network(path: impl AsRef<Path>, net: &Network) -> Result<Vec<Change>, Error> {
    write_model(path, net)
}

/// Like [`write_network`], but also takes a Markov network, which UAI and JSON hold.
pub fn write_model(path: impl AsRef<Path>, model: impl Into<Model>) -> Result<Vec<Change>, Error> {
    let path = path.as_ref();
    let refuse =
        |message: &str| Error::new(ErrorKind::Invalid, &path.display().to_string(), message);
    match (model.into(), NetworkFormat::of_output(path)) {
        (Model::Bayesian(net), Some(format)) => {
            let export = Export::new(&net, format).map_err(|error| refuse(&error.0))?;
            write_file(path, |out| export.write(out))?;
            Ok(export.changes)
        }
        (Model::Bayesian(_), None) => Err(refuse(
            "a network can be written as .bif, .xml, .net, .xdsl, .uai or .json, gzipped or not",
        )),
        (Model::Markov(net), Some(NetworkFormat::Json)) => {
            write_file(path, |out| json::write_json(&net, out))?;
            Ok(Vec::new())
        }
        (Model::Markov(net), Some(NetworkFormat::Uai)) => {
            write_file(path, |out| uai::write_markov(&net, out))?;
            let mut changes = uai::dropped_from_variables(&net);
            changes.extend(dropped_extras(&net));
            if net.factors().iter().any(depends_on_scope_order) {
                changes.push(Change::FactorsMisreadByAgrum);
            }
            Ok(changes)
        }
        _ => Err(refuse("a Markov network can be written only as .uai or .json, gzipped or not")),
    }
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
    format: NetworkFormat,
    names: Cow<'n, Names>,
    states: Vec<Cow<'n, Names>>,
    title: Option<Cow<'n, str>>,
    labels: Vec<Option<Cow<'n, str>>>,
    changes: Vec<Change>,
}

impl<'n> Export<'n> {
    /// Fails if the format lacks a kind of node that cannot become a table.
    pub fn new(net: &'n Network, format: NetworkFormat) -> Result<Self, ExportError> {
        let (names, states) = (Cow::Borrowed(net.dag().names()), Vec::new());
        let mut export = Self {
            net,
            format,
            names,
            states,
            title: None,
            labels: Vec::new(),
            changes: Vec::new(),
        };
        export.fit_distributions()?;
        match format {
            NetworkFormat::Bif => export.respell(&bif::SPELLING),
            NetworkFormat::XmlBif => export.respell(&xmlbif::SPELLING),
            NetworkFormat::Hugin => export.respell(&hugin::SPELLING),
            NetworkFormat::Xdsl => export.respell(&xdsl::SPELLING),
            NetworkFormat::Uai => export.changes.extend(uai::dropped(net)),
            NetworkFormat::Json => {}
        }
        if format != NetworkFormat::Json {
            export.changes.extend(dropped_extras(net));
        }
        let is_fractional = |v| net.position(v).is_some_and(|at| at != at.map(f64::round));
        if matches!(format, NetworkFormat::Hugin | NetworkFormat::Xdsl)
            && (0..net.len()).any(is_fractional)
        {
            export.changes.push(Change::Dropped("the fractions of positions"));
        }
        if matches!(format, NetworkFormat::Xdsl | NetworkFormat::Uai)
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
                return Err(ExportError(match net.dimension(v) {
                    1 => format!(
                        "{format} cannot hold the Gaussian variable `{variable}`; write JSON or Hugin .net"
                    ),
                    size => format!(
                        "{format} cannot hold the Gaussian variable `{variable}`, a vector of {size} components; write JSON"
                    ),
                }));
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
        if format != NetworkFormat::Json && net.cpds().len() < net.len() {
            self.changes
                .push(Change::Dropped("the ties between distributions: each variable has a copy"));
        }
        Ok(())
    }

    fn respell(&mut self, spelling: &Spelling) {
        let (net, changes) = (self.net, &mut self.changes);
        self.names = spelling.variables.apply(net.dag().names(), |from, to| {
            changes.push(Change::RenamedVariable { from: from.into(), to: to.into() });
        });
        for v in 0..net.len() {
            self.states.push(spelling.states.apply(net.states(v), |from, to| {
                changes.push(Change::RenamedState {
                    variable: net.name(v).into(),
                    from: from.into(),
                    to: to.into(),
                });
            }));
        }
        if let Some(title) = net.title() {
            let mended = spelling.labels.mend(title);
            if mended != title {
                changes.push(Change::Relabelled { variable: None });
            }
            self.title = Some(mended);
        }
        for v in 0..net.len() {
            let name = net.name(v);
            let label = if let Some(label) = net.label(v) {
                let mended = spelling.labels.mend(label);
                if mended != label {
                    changes.push(Change::Relabelled { variable: Some(name.into()) });
                }
                Some(mended)
            } else if name != &self.names[v] {
                // A name that had to change lives on as the label.
                Some(spelling.labels.mend(name))
            } else {
                None
            };
            self.labels.push(label);
        }
    }

    fn parents(&self, variable: usize) -> impl Iterator<Item = &str> {
        self.net.parents(variable).iter().map(|&parent| &self.names[parent])
    }

    fn properties(&self, variable: usize) -> Vec<Property> {
        Property::all_of(self.net, &self.names, variable)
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
