//! An interventional distribution, written in terms of the observed one.

use std::fmt;

use bn_graph::Names;

/// An expression in the joint distribution of the observed nodes.
///
/// The nodes that no sum binds are treatments and outcomes. A sum may bind a node that has a value
/// already, as the front-door formula does the treatment. Within it the inner value counts, and
/// the node is displayed with a prime.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formula {
    /// `P(of | given)`. Both lists ascend, and they share no node.
    Probability {
        /// At least one node.
        of: Vec<usize>,
        /// Perhaps none.
        given: Vec<usize>,
    },
    /// The product of none is 1.
    Product(Vec<Formula>),
    /// The sum of `body` over all values of some nodes.
    Sum {
        /// The nodes that it binds.
        over: Vec<usize>,
        /// What is summed.
        body: Box<Formula>,
    },
    /// A quotient.
    Ratio {
        /// What is divided.
        numerator: Box<Formula>,
        /// What it is divided by.
        denominator: Box<Formula>,
    },
}

impl Formula {
    /// The nodes whose values it depends on, in ascending order.
    pub fn free_nodes(&self) -> Vec<usize> {
        ascending(match self {
            Self::Probability { of, given } => [&of[..], given].concat(),
            Self::Product(factors) => factors.iter().flat_map(Self::free_nodes).collect(),
            Self::Sum { over, body } => {
                body.free_nodes().into_iter().filter(|node| !over.contains(node)).collect()
            }
            Self::Ratio { numerator, denominator } => {
                [numerator.free_nodes(), denominator.free_nodes()].concat()
            }
        })
    }

    /// Every node that it names, in ascending order.
    pub fn nodes(&self) -> Vec<usize> {
        ascending(match self {
            Self::Probability { .. } => self.free_nodes(),
            Self::Product(factors) => factors.iter().flat_map(Self::nodes).collect(),
            Self::Sum { body, .. } => body.nodes(),
            Self::Ratio { numerator, denominator } => {
                [numerator.nodes(), denominator.nodes()].concat()
            }
        })
    }

    /// The formula as text, such as `Σ_{M} P(M | X) Σ_{X'} P(X') P(Y | X', M)`. A sum reaches to
    /// the end, or to the bracket that closes around it. Nodes of `fixed`, such as the treatments,
    /// have a value outside the formula, so they are primed wherever a sum binds them.
    ///
    /// # Panics
    /// If `names` lacks one of the nodes.
    pub fn display(&self, names: &Names, fixed: &[usize]) -> impl fmt::Display {
        let mut writer = Writer { names, bindings: vec![0; names.len()], text: String::new() };
        for node in ascending([fixed, &self.free_nodes()].concat()) {
            writer.bindings[node] = 1;
        }
        writer.write(self);
        writer.text
    }
}

pub(crate) fn ascending(mut nodes: Vec<usize>) -> Vec<usize> {
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}

struct Writer<'a> {
    names: &'a Names,
    /// By node: how many values it has here. Each after the first adds a prime.
    bindings: Vec<usize>,
    text: String,
}

impl Writer<'_> {
    fn write(&mut self, formula: &Formula) {
        match formula {
            Formula::Probability { of, given } => {
                self.text += "P(";
                self.write_nodes(of);
                if !given.is_empty() {
                    self.text += " | ";
                    self.write_nodes(given);
                }
                self.text += ")";
            }
            Formula::Product(factors) => self.write_product(factors),
            Formula::Sum { over, body } => {
                for &node in over {
                    self.bindings[node] += 1;
                }
                self.text += "Σ_{";
                self.write_nodes(over);
                self.text += "} ";
                self.write(body);
                for &node in over {
                    self.bindings[node] -= 1;
                }
            }
            Formula::Ratio { numerator, denominator } => {
                self.write_enclosed(numerator);
                self.text += " / ";
                self.write_enclosed(denominator);
            }
        }
    }

    fn write_product(&mut self, factors: &[Formula]) {
        let Some((last, others)) = factors.split_last() else {
            self.text += "1";
            return;
        };
        for factor in others {
            self.write_enclosed(factor);
            self.text += " ";
        }
        self.write(last);
    }

    fn write_enclosed(&mut self, formula: &Formula) {
        if matches!(formula, Formula::Probability { .. }) {
            self.write(formula);
        } else {
            self.text += "[";
            self.write(formula);
            self.text += "]";
        }
    }

    fn write_nodes(&mut self, nodes: &[usize]) {
        for (place, &node) in nodes.iter().enumerate() {
            if place > 0 {
                self.text += ", ";
            }
            let mut name = self.names[node].to_owned();
            for _ in 1..self.bindings[node] {
                name.push('\'');
                // Another node may really have the primed name.
                while self.names.index_of(&name).is_some() {
                    name.push('\'');
                }
            }
            self.text += &name;
        }
    }
}
