//! An upper bound on the best weight, by mini-buckets with moment matching (Dechter and Rish 2003;
//! Ihler, Flerova, Dechter and Otten 2012).
//!
//! It is bucket elimination, except that a bucket whose product would be too large is split, and its
//! variable is maximised in each part by itself. The product of a bucket's tables, divided by the
//! messages that it sent, is then a *ratio* of at most 1 for each state of its variable. The weight
//! of any states is the bound times all their ratios.

use bn_cpd::kernel::{Dim, entries};

use super::table::{Table, offset, without};
use crate::Error;
use crate::limits::Limits;
use crate::plan::cost::ENTRY_BYTES;
use crate::plan::cost::branching::TABLE_OPERATION;
use crate::plan::layouts::Dims;

pub(super) struct Relaxation {
    /// The problem's tables and then the messages. Each has its variables in the order of elimination.
    tables: Vec<Table>,
    /// By variable.
    buckets: Vec<Bucket>,
    pub(super) log_bound: f64,
    /// The products that it took.
    pub(super) work: f64,
    /// The entries of its tables.
    pub(super) entries: f64,
}

#[derive(Clone, Default)]
struct Bucket {
    /// The tables whose first variable is the bucket's.
    received: Vec<usize>,
    sent: Vec<usize>,
    /// What the messages were divided by, all together.
    divisor: f64,
    is_split: bool,
}

/// Some of a bucket's tables, and all their variables.
struct Part {
    tables: Vec<usize>,
    dims: Dims,
}

impl Relaxation {
    /// No product of tables gets more than `largest` entries. `ranks` is the inverse of `order`.
    pub(super) fn new(
        tables: &[Table],
        order: &[usize],
        ranks: &[u32],
        largest: f64,
        limits: &Limits,
    ) -> Result<Self, Error> {
        let buckets = vec![Bucket::default(); ranks.len()];
        let mut this =
            Self { tables: Vec::new(), buckets, log_bound: 0.0, work: 0.0, entries: 0.0 };
        for table in tables {
            let sorted = table.max_product(&Table::one(), union(&table.dims, &[], ranks))?;
            this.file(sorted);
        }
        for &variable in order {
            limits.interrupt.check()?;
            let parts = this.partition(variable, ranks, largest);
            let products: f64 = parts.iter().map(|part| entries(&part.dims)).sum();
            limits.afford(ENTRY_BYTES * (this.entries + 2.0 * products))?;
            this.eliminate(variable, &parts, ranks)?;
        }
        Ok(this)
    }

    /// Puts a table in the bucket of its first variable.
    fn file(&mut self, table: Table) {
        if let Some(first) = table.dims.first() {
            self.buckets[first.variable as usize].received.push(self.tables.len());
        }
        self.entries += table.values.len() as f64;
        self.work += TABLE_OPERATION + table.values.len() as f64;
        self.tables.push(table);
    }

    /// Puts each of a bucket's tables, largest first, in the part that it enlarges least.
    fn partition(&self, variable: usize, ranks: &[u32], largest: f64) -> Vec<Part> {
        let mut received = self.buckets[variable].received.clone();
        received.sort_by_key(|&table| std::cmp::Reverse(self.tables[table].values.len()));
        let mut parts: Vec<Part> = Vec::new();
        for table in received {
            let own = &self.tables[table].dims;
            let (mut best, mut least_growth) = (None, f64::INFINITY);
            for (at, part) in parts.iter().enumerate() {
                let added = own.iter().filter(|dim| !part.dims.contains(dim));
                let growth: f64 = added.map(|dim| f64::from(dim.states)).product();
                let fits = growth == 1.0 || growth * entries(&part.dims) <= largest;
                if fits && growth < least_growth {
                    best = Some(at);
                    least_growth = growth;
                }
            }
            match best {
                Some(at) => {
                    parts[at].tables.push(table);
                    parts[at].dims = union(&parts[at].dims, own, ranks);
                }
                None => parts.push(Part { tables: vec![table], dims: own.clone() }),
            }
        }
        parts
    }

    fn eliminate(&mut self, variable: usize, parts: &[Part], ranks: &[u32]) -> Result<(), Error> {
        let mut messages = Vec::new();
        if let [part] = parts {
            messages.push(self.product(part, without(&part.dims, variable), ranks)?);
        } else {
            let mut products = Vec::new();
            for part in parts {
                products.push(self.product(part, part.dims.clone(), ranks)?);
            }
            for (product, shift) in products.iter().zip(matching_shifts(&products)?) {
                messages.push(product.max_product(&shift, without(&product.dims, variable))?);
                self.work += 2.0 * (TABLE_OPERATION + product.values.len() as f64);
            }
        }
        let mut log_divisor = 0.0;
        for mut message in messages {
            log_divisor += message.normalise()?;
            self.buckets[variable].sent.push(self.tables.len());
            self.file(message);
        }
        self.buckets[variable].divisor = log_divisor.exp();
        self.buckets[variable].is_split = parts.len() > 1;
        self.log_bound += log_divisor;
        Ok(())
    }

    /// The product of a part's tables, smallest first, maximised down to `dims`.
    fn product(&mut self, part: &Part, dims: Dims, ranks: &[u32]) -> Result<Table, Error> {
        let mut others = Table::one();
        for &table in part.tables[1..].iter().rev() {
            let table = &self.tables[table];
            others = others.max_product(table, union(&others.dims, &table.dims, ranks))?;
            self.work += TABLE_OPERATION + others.values.len() as f64;
        }
        self.work += entries(&part.dims);
        self.tables[part.tables[0]].max_product(&others, dims)
    }

    /// Whether the best ratio of a variable can be less than 1.
    pub(super) fn is_split(&self, variable: usize) -> bool {
        self.buckets[variable].is_split
    }

    /// Writes the ratio of each state of `variable`, given the `states` of those eliminated after it.
    /// Returns how many tables it read.
    #[inline]
    pub(super) fn ratios(&self, variable: usize, states: &[u32], ratios: &mut [f64]) -> usize {
        let Bucket { received, sent, divisor, .. } = &self.buckets[variable];
        let promised =
            sent.iter().fold(*divisor, |all, &table| all * self.tables[table].at(states));
        ratios.fill(if promised.is_normal() { 1.0 / promised } else { 0.0 });
        for &table in received {
            let Table { dims, values } = &self.tables[table];
            let (start, stride) = (offset(&dims[1..], states), values.len() / ratios.len());
            for (state, ratio) in ratios.iter_mut().enumerate() {
                *ratio *= values[start + state * stride];
            }
        }
        received.len() + sent.len()
    }
}

/// For each product, a table over their common variables that makes it agree with the others on
/// the best weight of each of those states. The shifts cancel, and the bound gets tighter.
fn matching_shifts(products: &[Table]) -> Result<Vec<Table>, Error> {
    let Some(first) = products.first() else { return Ok(Vec::new()) };
    let mut common = first.dims.clone();
    common.retain(|dim| products.iter().all(|product| product.dims.contains(dim)));
    let mut shifts = Vec::new();
    for product in products {
        shifts.push(product.max_product(&Table::one(), common.clone())?);
    }
    let power = 1.0 / products.len() as f64;
    for at in 0..shifts[0].values.len() {
        let all: f64 = shifts.iter().map(|shift| shift.values[at]).product();
        let mean = if products.len() == 2 { all.sqrt() } else { all.powf(power) };
        for shift in &mut shifts {
            shift.values[at] = if all.is_normal() { mean / shift.values[at] } else { 0.0 };
        }
    }
    Ok(shifts)
}

/// The variables of both, in the order of elimination.
fn union(a: &[Dim], b: &[Dim], ranks: &[u32]) -> Dims {
    let mut dims: Dims = a.iter().chain(b).copied().collect();
    dims.sort_unstable_by_key(|dim| ranks[dim.variable as usize]);
    dims.dedup();
    dims
}
