//! Why a table could not be read.

use crate::{MAX_COLUMNS, MAX_ROW_BYTES, MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, Unknown};

/// Why a table could not be read. Lines and columns count from 1; the lines of Parquet and Arrow are their rows.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("the table is empty; expected a header that names the columns")]
    Empty,
    #[error("line {line}: expected {expected} cells, as in the header, but found {found}")]
    Ragged { line: u64, expected: usize, found: usize },
    #[error(
        "columns {first} and {second} of the header are both named `{name}`; rename one, or add a header if that row is a case"
    )]
    RepeatedColumn { name: String, first: usize, second: usize },
    #[error(
        "line {line}: a quoted cell is not closed; end it with a quote, and double each quote inside it"
    )]
    OpenQuote { line: u64 },
    #[error("line {line}: the row is over the limit of {} MiB; is a quote left open?", MAX_ROW_BYTES >> 20)]
    RowTooLong { line: u64 },
    #[error("the table has {0} columns; the limit is {MAX_COLUMNS}")]
    TooManyColumns(usize),
    #[error(
        "line {line}: the text is not UTF-8; save it as UTF-8, or name its encoding (--encoding)"
    )]
    NotUtf8 { line: u64 },
    #[error("line {line}, column `{name}`: `{value}` is not a finite number")]
    NotNumber { line: u64, name: String, value: String },
    #[error(
        "line {line}, column `{name}`: the point or comma in `{value}` may mark decimals or thousands; say which mark is the decimal one (--decimal)"
    )]
    AmbiguousNumber { line: u64, name: String, value: String },
    #[error("line {line} holds totals of other rows, and is no case; remove it")]
    TotalsRow { line: u64 },
    #[error("line {}, column `{}`: unknown state `{}`", .0.line, .0.name, .0.value)]
    UnknownState(Unknown),
    #[error("the column `{name}` holds {found}; expected text, categories or numbers")]
    ColumnType { name: String, found: String },
    #[error("the table has no column `{0}` to tell its sequences apart")]
    NoSequenceColumn(String),
    #[error("line {line} does not say which sequence it is in: its `{heading}` is blank")]
    NoSequence { line: u64, heading: String },
    #[error(
        "line {line}: the rows of the sequence `{name}` are scattered, as it comes again after another; sort the table by `{heading}`, and then by time"
    )]
    ScatteredSequence { line: u64, heading: String, name: String },
    #[error("the table has no column `{name}` to take {content} from")]
    NoDesignColumn { name: String, content: &'static str },
    #[error("the column `{0}` holds weights or experiments, and can have no other use")]
    TwoUses(String),
    #[error(
        "line {line}, column `{name}`: a weight must be a number from 0 to 1e15, but this is {found}"
    )]
    Weight { line: u64, name: String, found: String },
    #[error(
        "line {line}, column `{name}`: `{value}` names no variable of the table; list the columns that the experiment forced, or leave the cell blank"
    )]
    Forced { line: u64, name: String, value: String },
    #[error("steps in time depend on one another, so they take neither weights nor experiments")]
    DesignOfSteps,
    #[error(
        "this is a covariance or correlation matrix, and not a table of cases; give the rows that it was computed from"
    )]
    Covariance,
    #[error("cannot read Parquet: {0}")]
    Parquet(String),
    #[error("cannot read the folder as a table: {0}")]
    Folder(String),
    #[error("cannot read the workbook: {0}")]
    Workbook(String),
    #[error("several sheets have data: `{}`; name one (--sheet)", .0.join("`, `"))]
    SeveralSheets(Vec<String>),
    #[error("the workbook has no sheet `{name}`; it has `{}`", .sheets.join("`, `"))]
    NoSheet { name: String, sheets: Vec<String> },
    #[error("the sheet `{0}` was asked for, but this is no workbook")]
    NotWorkbook(String),
    #[error(
        "the workbook is over the limit of {} MiB, unpacked; save the sheet as CSV",
        MAX_WORKBOOK_BYTES >> 20
    )]
    WorkbookTooLarge,
    #[error(
        "the sheet spans at least {rows} rows and {columns} columns, over the limit of {MAX_SHEET_CELLS} cells; clear any stray cells far from the table, or save it as CSV"
    )]
    SheetTooLarge { rows: u32, columns: usize },
    #[error("this is {format}, and tables are read from CSV, Parquet or .xlsx; {remedy}")]
    OtherFormat { format: &'static str, remedy: &'static str },
}
