//! Knows a covariance or correlation matrix from a table of cases.

/// So many rows of a matrix are looked at. Cases do not take its shape by chance.
const ROWS: usize = 3;
/// The count of cases and the names may come first.
const OPENING_LINES: usize = 2;

/// Whether a file starts with a lower triangle, as Tetrad writes it, or with a symmetric matrix.
pub(super) fn opens(start: &[u8]) -> bool {
    let lines = start.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    let rows = Vec::from_iter(lines.take(OPENING_LINES + ROWS).map(numbers));
    rows.windows(ROWS).skip(1).any(|rows| is_triangle(rows) || is_symmetric(rows))
}

/// A line's numbers, after any label. It has none if a later cell is something else.
fn numbers(line: &[u8]) -> Vec<f64> {
    let line = String::from_utf8_lossy(line);
    let is_gap = |c: char| c.is_whitespace() || c == ',';
    let mut cells = line.split(is_gap).filter(|cell| !cell.is_empty()).peekable();
    cells.next_if(|label| label.parse::<f64>().is_err());
    cells.map(|cell| cell.parse().ok()).collect::<Option<_>>().unwrap_or_default()
}

fn is_triangle(rows: &[Vec<f64>]) -> bool {
    rows.iter().enumerate().all(|(i, row)| row.len() == i + 1) && has_variances(rows)
}

fn is_symmetric(rows: &[Vec<f64>]) -> bool {
    if rows.iter().any(|row| row.len() < ROWS) || !has_variances(rows) {
        return false;
    }
    let below = [rows[1][0], rows[2][0], rows[2][1]];
    let above = [rows[0][1], rows[0][2], rows[1][2]];
    // Rounded cases can be symmetric by chance, but not in three different numbers of several digits.
    let is_precise =
        |x: &f64| x.to_string().split_once('.').is_some_and(|(_, rest)| rest.len() > 1);
    let are_distinct = below[0] != below[1] && below[0] != below[2] && below[1] != below[2];
    below == above && are_distinct && below.iter().any(is_precise)
}

/// Whether the diagonal is positive, and bounds the fractions below it as variances do.
fn has_variances(rows: &[Vec<f64>]) -> bool {
    let is_bounded = |i: usize, j: usize| rows[i][j].powi(2) < rows[i][i] * rows[j][j];
    let has_fraction = rows.iter().flatten().any(|x| x.fract() != 0.0);
    has_fraction && (0..ROWS).all(|i| rows[i][i] > 0.0 && (0..i).all(|j| is_bounded(i, j)))
}
