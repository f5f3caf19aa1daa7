//! Recommending a decision for each row of a table.

use std::io::Write;

use bn_data::Reader;
use bn_data::write::{Cells, Encoder, Field, FieldKind, Format};
use bn_net::{Cases, Model};
use bn_pearl::{Recommender, Strategy};

use super::file::{Source, drain, transform};
use super::rows::Rows;
use super::{Error, Options, Role, Summary, columns};
use crate::{Progress, decide};

const ADVICE: &str = "recommendations; a decision's own column holds the option taken, and scenarios can force any variable";

/// Gives each row of a table the best option of one decision, and every option's expected utility.
///
/// A row's cells are its findings, and another decision's cell is the option that was taken.
pub struct Adviser {
    model: Model,
    decision: usize,
    header: Vec<String>,
    roles: Vec<Role>,
    keep_going: bool,
    result_names: Vec<String>,
    recommender: Recommender,
    summary: Summary,
}

/// An [`Adviser`]'s results for some rows.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Advice {
    /// The best option, or [`Cases::BLANK`] in a row that is impossible or skipped.
    pub choices: Vec<u32>,
    /// A column for each option's expected utility, and then the log-likelihoods.
    pub numbers: Vec<Vec<f64>>,
}

impl Adviser {
    /// Matches a table's column names to an influence diagram's variables. The decision is the
    /// options' target. By default it is the first that has no column, or else the last.
    pub fn new(
        model: impl Into<Model>,
        header: &[impl AsRef<str>],
        options: &Options,
    ) -> Result<Self, Error> {
        let model = model.into();
        let diagram = decide::diagram(&model)?;
        options.refuse_time(&model)?;
        let header = Vec::from_iter(header.iter().map(|name| name.as_ref().to_owned()));
        super::interventions::refuse(
            &header,
            &columns::scenario_roles(&model, &header, &[])?,
            ADVICE,
        )?;
        let decision = match options.targets.as_deref() {
            Some(&[decision]) => decision,
            Some(_) => return Err(Error::AdviceTargets),
            None => {
                let roles = columns::roles(&model, &header, &[])?;
                let order = Strategy::order_of(diagram);
                let open = order.iter().find(|&&own| !roles.contains(&Role::Evidence(own)));
                *open.or(order.last()).ok_or(Error::AdviceTargets)?
            }
        };
        let recommender = Recommender::new(diagram, decision, &options.inference(None))?;
        let roles = columns::roles(&model, &header, &[decision])?;
        let name = model.name(decision);
        let mut result_names = vec![format!("best({name})")];
        result_names.extend(model.states(decision).iter().map(|own| format!("EU({name}={own})")));
        result_names.push("log_likelihood".to_owned());
        if let Some(taken) = header.iter().find(|&name| result_names.contains(name)) {
            return Err(Error::ResultName(taken.clone()));
        }
        let keep_going = options.keep_going;
        let summary = Summary::default();
        Ok(Self { model, decision, header, roles, keep_going, result_names, recommender, summary })
    }

    /// The decision that it recommends an option of.
    pub fn decision(&self) -> usize {
        self.decision
    }

    /// What is done with each column of the header. The decision's own is only copied.
    pub fn roles(&self) -> &[Role] {
        &self.roles
    }

    /// `best(DECISION)`, `EU(DECISION=OPTION)` for each option, and `log_likelihood`.
    pub fn result_names(&self) -> &[String] {
        &self.result_names
    }

    /// Counts for the rows so far.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Answers the rest of a table in flat memory, and writes the kept columns and the results.
    pub fn stream(
        &mut self,
        reader: Reader,
        format: Format,
        out: &mut dyn Write,
        progress: impl FnMut(Progress),
    ) -> Result<(), Error> {
        let kept = Vec::from_iter((0..self.roles.len()).filter(|&at| self.roles[at].is_kept()));
        let options = self.model.states(self.decision).iter().map(String::from).collect();
        let field = |name: &String, kind| Field { name: name.clone(), kind };
        let mut fields =
            Vec::from_iter(kept.iter().map(|&at| field(&self.header[at], FieldKind::Text)));
        fields.push(field(&self.result_names[0], FieldKind::Codes(options)));
        fields.extend(self.result_names[1..].iter().map(|name| field(name, FieldKind::Floats)));
        let encoder = Encoder::new(format, fields)?;
        let source = self.source(reader, Role::is_kept)?;
        transform(source, encoder, out, progress, |rows, _, encoder, encoded| {
            let advice = self.answer(rows)?;
            let mut cells = Vec::from_iter(kept.iter().map(|&at| Cells::Text(&rows.texts[at])));
            cells.push(Cells::Codes(&advice.choices));
            cells.extend(advice.numbers.iter().map(|column| Cells::Floats(column)));
            encoder.encode(rows.len, &cells, encoded)?;
            Ok(rows.len)
        })
    }

    /// Answers the rest of a table, in memory.
    pub fn collect(&mut self, reader: Reader) -> Result<Advice, Error> {
        let numbers = vec![Vec::new(); self.result_names.len() - 1];
        let mut all = Advice { choices: Vec::new(), numbers };
        drain(self.source(reader, |_| false)?, |rows| {
            let advice = self.answer(rows)?;
            all.choices.extend(advice.choices);
            for (column, block) in all.numbers.iter_mut().zip(advice.numbers) {
                column.extend(block);
            }
            Ok::<_, Error>(())
        })?;
        Ok(all)
    }

    fn source(&self, reader: Reader, kept: impl Fn(Role) -> bool) -> Result<Source, Error> {
        /// A result or a cell is held a few times over, as a number and as text.
        const CELL_BYTES: usize = 48;
        if reader.header() != self.header {
            return Err(Error::OtherHeader);
        }
        let row_bytes = CELL_BYTES * (self.result_names.len() + self.header.len());
        Source::new(reader, &self.model, &self.roles, kept, self.keep_going, row_bytes, None)
    }

    fn answer(&mut self, rows: &Rows) -> Result<Advice, Error> {
        rows.check(&self.model, &self.roles, self.keep_going, &mut self.summary)?;
        let mut skipped = rows.skipped.clone();
        let found = match self.recommender.run(&self.cases(rows, &skipped)) {
            Err(bn_pearl::Error::Premature { .. }) => {
                skipped.extend(self.premature_rows(rows)?);
                self.recommender.run(&self.cases(rows, &skipped))?
            }
            result => result?,
        };
        let code = |choice: &Option<usize>| choice.map_or(Cases::BLANK, |option| option as u32);
        let mut choices = Vec::from_iter(found.choices.iter().map(code));
        let mut numbers = found.expected_utilities;
        numbers.push(found.log_likelihoods);
        for &row in &skipped {
            choices[row] = Cases::BLANK;
            for column in &mut numbers {
                column[row] = f64::NAN;
            }
        }
        self.summary.count(&numbers[numbers.len() - 1]);
        Ok(Advice { choices, numbers })
    }

    /// Refuses the first row with a finding that depends on a decision which the row leaves open.
    /// With `keep_going`, it notes those rows and returns them.
    fn premature_rows(&mut self, rows: &Rows) -> Result<Vec<usize>, Error> {
        let found = self.recommender.premature_cases(&self.cases(rows, &rows.skipped))?;
        if let Some((row, cause)) = found.first() {
            let refusal = Error::Premature { line: rows.lines[*row], cause: cause.clone() };
            if !self.keep_going {
                return Err(refusal);
            }
            self.summary.count_premature(found.len(), &refusal);
        }
        Ok(found.into_iter().map(|(row, _)| row).collect())
    }

    /// A skipped row has no findings, since those that could be read may make no sense alone.
    fn cases(&self, rows: &Rows, skipped: &[usize]) -> Cases<'static> {
        let mut cases = Cases::new(rows.len);
        for (column, role) in self.roles.iter().enumerate() {
            let Role::Evidence(variable) = *role else { continue };
            if self.model.is_discrete(variable) {
                let mut states = rows.codes[column].clone();
                for &row in skipped {
                    states[row] = Cases::BLANK;
                }
                cases = cases.with_column(variable, states);
            } else {
                let dimension = self.model.dimension(variable);
                let mut values = rows.values[column].clone();
                for &row in skipped {
                    values[row * dimension..][..dimension].fill(f64::NAN);
                }
                cases = cases.with_values(variable, values);
            }
        }
        cases
    }
}
