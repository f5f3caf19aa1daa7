//! Products, sums and ratios that simplify as they are built.

use super::Formula;
use super::formula::ascending;

impl Formula {
    pub(super) fn probability(of: &[usize], given: &[usize]) -> Self {
        Self::Probability { of: ascending(of.to_vec()), given: ascending(given.to_vec()) }
    }

    pub(super) fn product(factors: impl IntoIterator<Item = Self>) -> Self {
        let mut factors: Vec<_> = factors.into_iter().flat_map(Self::into_factors).collect();
        // Plain factors come first, so that a sum at the end needs no brackets.
        factors.sort_by_key(|factor| !matches!(factor, Self::Probability { .. }));
        if factors.len() == 1 { factors.remove(0) } else { Self::Product(factors) }
    }

    /// The ratio, with common factors cancelled.
    pub(super) fn over(self, denominator: Self) -> Self {
        let mut above = self.into_factors();
        let mut below = Vec::new();
        for factor in denominator.into_factors() {
            match above.iter().position(|other| *other == factor) {
                Some(place) => drop(above.remove(place)),
                None => below.push(factor),
            }
        }
        if below.is_empty() {
            return Self::product(above);
        }
        Self::Ratio {
            numerator: Self::product(above).into(),
            denominator: Self::product(below).into(),
        }
    }

    /// The sum over `nodes`, which should be in topological order. What sums to 1 is dropped, and
    /// what does not depend on them is moved out.
    pub(super) fn summed(self, nodes: &[usize]) -> Self {
        let mut terms = Vec::from_iter(self.into_factors().into_iter().map(Term::new));
        let mut left = Vec::new();
        for &node in nodes.iter().rev() {
            let mut users = (0..terms.len()).filter(|&place| terms[place].uses(node));
            if let (Some(only), None) = (users.next(), users.next())
                && let Some(simpler) = terms[only].formula.summed_alone(node)
            {
                terms.splice(only..=only, simpler.into_factors().into_iter().map(Term::new));
            } else {
                left.push(node);
            }
        }
        let mut inside = Vec::new();
        let mut outside = Vec::new();
        for term in terms {
            if left.iter().any(|&node| term.uses(node)) {
                inside.push(term.formula);
            } else {
                outside.push(term.formula);
            }
        }
        if !left.is_empty() {
            left.reverse();
            outside.push(Self::Sum { over: left, body: Self::product(inside).into() });
        }
        Self::product(outside)
    }

    /// The sum of one factor over `node`, if that can be taken inside it.
    fn summed_alone(&self, node: usize) -> Option<Self> {
        match self {
            Self::Probability { of, .. } if *of == [node] => Some(Self::Product(Vec::new())),
            Self::Sum { over, body } => Some(body.clone().summed(&[&[node], &over[..]].concat())),
            Self::Ratio { numerator, denominator } if !denominator.free_nodes().contains(&node) => {
                Some(numerator.clone().summed(&[node]).over(*denominator.clone()))
            }
            _ => None,
        }
    }

    /// How many times it names a node.
    pub(super) fn length(&self) -> usize {
        match self {
            Self::Probability { of, given } => of.len() + given.len(),
            Self::Product(factors) => factors.iter().map(Self::length).sum(),
            Self::Sum { over, body } => over.len() + body.length(),
            Self::Ratio { numerator, denominator } => numerator.length() + denominator.length(),
        }
    }

    fn into_factors(self) -> Vec<Self> {
        match self {
            Self::Product(factors) => factors,
            other => vec![other],
        }
    }
}

/// A factor, with its free nodes at hand.
struct Term {
    formula: Formula,
    free: Vec<usize>,
}

impl Term {
    fn new(formula: Formula) -> Self {
        Self { free: formula.free_nodes(), formula }
    }

    fn uses(&self, node: usize) -> bool {
        self.free.binary_search(&node).is_ok()
    }
}
