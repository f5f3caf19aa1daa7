//! The columns that say how a table's rows were gathered: their weights, and their experiments.

use crate::dialect::Dialect;
use crate::{ReadError, ReadOptions, composed};

/// What may stand between the names in a cell of forced variables.
const SEPARATORS: [char; 4] = [',', ';', '|', '+'];

/// The headings that the user gave.
#[derive(Clone, Debug, Default)]
pub(crate) struct Headings {
    weights: Option<String>,
    intervened: Option<String>,
}

impl Headings {
    pub(crate) fn of(options: &ReadOptions) -> Self {
        Self { weights: options.weights.clone(), intervened: options.intervened.clone() }
    }
}

/// Reads the cells of [`ReadOptions::weights`] and [`ReadOptions::intervened`], which are decoded
/// as [text](crate::Want::Text). Neither column is a variable.
///
/// ```
/// use bn_data::{ReadOptions, Reader};
///
/// let options = ReadOptions { weights: Some("n".into()), ..Default::default() };
/// let design = Reader::new(&b"smoker,n\nyes,12\n"[..], &options)?.design()?;
/// assert_eq!(design.weights_column(), Some(1));
/// assert_eq!(design.weight("12", 2)?, 12.0);
/// assert!(design.weight("-1", 2).is_err());
/// # Ok::<(), bn_data::ReadError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Design {
    header: Vec<String>,
    dialect: Dialect,
    weights: Option<usize>,
    intervened: Option<usize>,
}

impl Design {
    /// The largest weight. Beyond it, doubles no longer count whole cases.
    pub const MAX_WEIGHT: f64 = 1e15;

    pub(crate) fn new(header: &[String], dialect: &Dialect) -> Result<Self, ReadError> {
        let column = |heading: &Option<String>, content| {
            let Some(name) = heading else { return Ok(None) };
            match find_column(header, name) {
                Some(column) => Ok(Some(column)),
                None => Err(ReadError::NoDesignColumn { name: name.clone(), content }),
            }
        };
        let weights = column(&dialect.headings.weights, "weights")?;
        let intervened = column(&dialect.headings.intervened, "experiments")?;
        if let Some(column) = weights
            && weights == intervened
        {
            return Err(ReadError::TwoUses(header[column].clone()));
        }
        Ok(Self { header: header.to_vec(), dialect: dialect.clone(), weights, intervened })
    }

    /// The column that says how many cases each row stands for.
    pub fn weights_column(&self) -> Option<usize> {
        self.weights
    }

    /// The column that names what each row's experiment forced.
    pub fn intervened_column(&self) -> Option<usize> {
        self.intervened
    }

    /// Those of the two that there are.
    pub fn columns(&self) -> impl Iterator<Item = usize> + use<> {
        self.weights.into_iter().chain(self.intervened)
    }

    /// Whether each row is one case, and was only observed.
    pub fn is_plain(&self) -> bool {
        self.columns().next().is_none()
    }

    /// The weight in a cell on `line`. Without a column of weights it is 1.
    pub fn weight(&self, cell: &str, line: u64) -> Result<f64, ReadError> {
        let Some(column) = self.weights else { return Ok(1.0) };
        let name = &self.header[column];
        let cell = cell.trim();
        let notation = self.dialect.notation(column);
        match notation.parse(cell) {
            Some(weight) if (0.0..=Self::MAX_WEIGHT).contains(&weight) => return Ok(weight),
            Some(_) => {}
            None => {
                if let fault @ ReadError::AmbiguousNumber { .. } = notation.fault(name, cell, line)
                {
                    return Err(fault);
                }
            }
        }
        let found = if cell.is_empty() { "a blank".into() } else { format!("`{cell}`") };
        Err(ReadError::Weight { line, name: name.clone(), found })
    }

    /// The columns that a cell on `line` names as forced. Commas, semicolons, bars, plus signs or
    /// spaces part several names. A blank, `-` or `none` names nothing.
    pub fn forced(&self, cell: &str, line: u64) -> Result<Vec<usize>, ReadError> {
        let Some(own) = self.intervened else { return Ok(Vec::new()) };
        let variable = |name: &str| {
            let column = find_column(&self.header, name)?;
            (!name.is_empty() && self.columns().all(|other| other != column)).then_some(column)
        };
        let cell = cell.trim();
        if let Some(column) = variable(cell) {
            return Ok(vec![column]);
        } else if cell.eq_ignore_ascii_case("none") || self.dialect.markers.contains(cell, true) {
            return Ok(Vec::new());
        }
        let mut columns = Vec::new();
        for part in cell.split(SEPARATORS).map(str::trim) {
            if let Some(column) = variable(part) {
                columns.push(column);
                continue;
            }
            for word in part.split_whitespace() {
                let Some(column) = variable(word) else {
                    let name = self.header[own].clone();
                    return Err(ReadError::Forced { line, name, value: part.into() });
                };
                columns.push(column);
            }
        }
        Ok(columns)
    }
}

/// The column with this `heading`, or else the only one that differs in letter case.
pub(crate) fn find_column(header: &[String], heading: &str) -> Option<usize> {
    let wanted = composed(heading);
    if let Some(exact) = header.iter().position(|name| composed(name) == wanted) {
        return Some(exact);
    }
    let is_alike = |&at: &usize| composed(&header[at]).to_lowercase() == wanted.to_lowercase();
    let mut alike = (0..header.len()).filter(is_alike);
    let first = alike.next()?;
    alike.next().is_none().then_some(first)
}
