//! The `data` of a continuous node: `normal ( MEAN, VARIANCE )` for each combination of the
//! discrete parents' states. A mean is linear in the continuous parents, as in `6 - 4 * E`.

use bn_net::{Regression, Variables};

use crate::Error;
use crate::assembler::{Draft, Normal};
use crate::error::excerpt;
use crate::scanner::Scanner;

/// The most brackets and signs around one number. Each takes a level of recursion.
const MAX_DEPTH: usize = 64;

/// Reads the normals of the child in `draft`, whose parents the file calls `parent_names`.
pub(super) fn read_normals<'a>(
    scanner: &mut Scanner<'a>,
    variables: &Variables,
    draft: &Draft<'a>,
    parent_names: &[&'a str],
) -> Result<Vec<Normal<'a>>, Error> {
    let mut inputs = Vec::new();
    for (&parent, &name) in draft.parents.iter().zip(parent_names) {
        if variables.is_continuous(parent) {
            inputs.push(name);
        }
    }
    let reader = Reader { child: variables.name(draft.child), inputs };
    if scanner.peek() != Some(b'(') {
        return Ok(vec![reader.normal(scanner)?]);
    }
    let mut normals = Vec::new();
    scanner.nested(&mut normals, |scanner, normals, _| {
        normals.push(reader.normal(scanner)?);
        scanner.eat(b',');
        Ok(())
    })?;
    Ok(normals)
}

/// A constant plus multiples of the continuous parents.
#[derive(Default)]
struct Linear {
    constant: f64,
    terms: Vec<Term>,
}

struct Term {
    /// The parent's position among the continuous parents.
    input: usize,
    weight: f64,
}

impl Linear {
    fn is_constant(&self) -> bool {
        self.terms.is_empty()
    }

    /// Applies `scale` to the constant and to each weight.
    fn scaled(mut self, scale: impl Fn(f64) -> f64) -> Self {
        self.constant = scale(self.constant);
        for term in &mut self.terms {
            term.weight = scale(term.weight);
        }
        self
    }
}

struct Reader<'v> {
    child: &'v str,
    /// The continuous parents, as the file names them.
    inputs: Vec<&'v str>,
}

impl Reader<'_> {
    fn normal<'a>(&self, scanner: &mut Scanner<'a>) -> Result<Normal<'a>, Error> {
        let (_, start) = scanner.keyword(&["normal"], "`normal ( MEAN, VARIANCE )`")?;
        scanner.expect(b'(')?;
        let mean = self.sum(scanner, 0)?;
        scanner.expect(b',')?;
        let variance = self.sum(scanner, 0)?;
        scanner.expect(b')')?;
        let text = scanner.since(start);
        if !variance.is_constant() {
            let message =
                format!("the variance of `{}` cannot depend on a continuous parent", self.child);
            return Err(scanner.error(text, message));
        }
        let mut weights = vec![0.0; self.inputs.len()];
        for term in mean.terms {
            weights[term.input] += term.weight;
        }
        let regression = Regression::scalar(mean.constant, &weights, variance.constant);
        Ok(Normal { regression, text })
    }

    fn sum(&self, scanner: &mut Scanner, depth: usize) -> Result<Linear, Error> {
        let mut sum = self.product(scanner, depth)?;
        // The sign is read as part of the next product.
        while matches!(scanner.peek(), Some(b'+' | b'-')) {
            let next = self.product(scanner, depth)?;
            sum.constant += next.constant;
            sum.terms.extend(next.terms);
        }
        Ok(sum)
    }

    fn product(&self, scanner: &mut Scanner, depth: usize) -> Result<Linear, Error> {
        let mut left = self.operand(scanner, depth)?;
        while let Some(operator @ (b'*' | b'/' | b'^')) = scanner.peek() {
            let at = scanner.take(1);
            if operator == b'^' || scanner.peek() == Some(b'*') {
                return Err(self.not_linear(scanner, at, "it has a power"));
            }
            let right = self.operand(scanner, depth)?;
            left = match operator {
                b'*' if right.is_constant() => left.scaled(|number| number * right.constant),
                b'*' if left.is_constant() => right.scaled(|number| number * left.constant),
                b'*' => {
                    return Err(self.not_linear(scanner, at, "it multiplies a parent by a parent"));
                }
                _ if right.is_constant() => left.scaled(|number| number / right.constant),
                _ => return Err(self.not_linear(scanner, at, "it divides by a parent")),
            };
        }
        Ok(left)
    }

    fn operand(&self, scanner: &mut Scanner, depth: usize) -> Result<Linear, Error> {
        if depth > MAX_DEPTH {
            return Err(scanner.unexpected(&format!("at most {MAX_DEPTH} brackets and signs")));
        }
        if scanner.eat(b'+') {
            return self.operand(scanner, depth + 1);
        }
        if scanner.eat(b'-') {
            return Ok(self.operand(scanner, depth + 1)?.scaled(|number| -number));
        }
        if scanner.eat(b'(') {
            let inner = self.sum(scanner, depth + 1)?;
            scanner.expect(b')')?;
            return Ok(inner);
        }
        if matches!(scanner.peek(), Some(b'0'..=b'9' | b'.'))
            && let Ok((constant, length)) = fast_float2::parse_partial(scanner.rest())
        {
            scanner.take(length);
            return Ok(Linear { constant, terms: Vec::new() });
        }
        let term = Term { input: self.input(scanner)?, weight: 1.0 };
        Ok(Linear { constant: 0.0, terms: vec![term] })
    }

    /// Reads the name of a continuous parent, and returns its position among them.
    fn input(&self, scanner: &mut Scanner) -> Result<usize, Error> {
        let is_in_name =
            |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte) || !byte.is_ascii();
        let length = scanner.rest().iter().take_while(is_in_name).count();
        if length == 0 {
            return Err(scanner.unexpected("a number or a continuous parent"));
        }
        let name = scanner.take(length);
        if scanner.peek() == Some(b'(') {
            return Err(self.not_linear(scanner, name, &format!("it calls `{}`", excerpt(name))));
        }
        self.inputs.iter().position(|&input| input == name).ok_or_else(|| {
            scanner.error(
                name,
                format_args!("`{name}` is not a continuous parent of `{}`", self.child),
            )
        })
    }

    fn not_linear(&self, scanner: &Scanner, at: &str, cause: &str) -> Error {
        let child = self.child;
        scanner.error(at, format_args!("this expression for `{child}` is not linear: {cause}"))
    }
}
