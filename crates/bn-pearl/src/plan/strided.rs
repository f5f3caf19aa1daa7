//! A program compiled to the kernel's strided steps, and how it runs.

use std::ops::Range;

use bn_cpd::kernel::{Contractions, Number, Reduce, Threads, entries};

use super::arena::Arena;
use super::factors::Factors;
use super::program::Program;
use crate::schedule::{Passes, Window};

pub(super) struct Strided {
    contractions: Contractions,
    /// By table.
    places: Vec<Place>,
    operands: Vec<[u32; 2]>,
    passes: Passes,
    stages: Vec<[Range<usize>; 2]>,
    regions: Vec<Range<usize>>,
    threads: Threads,
}

#[derive(Clone, Copy)]
struct Place {
    start: u32,
    len: u32,
}

/// The numbers of one run.
pub(super) struct Tables<'m, N> {
    pub(super) constants: &'m [N],
    pub(super) arena: &'m mut [N],
}

impl Strided {
    /// The arena must have been found to be affordable.
    pub(super) fn new(program: Program, arena: Arena, factors: &Factors, threads: Threads) -> Self {
        let (first, layouts) = (program.first_result(), &program.layouts);
        let constants = [0].into_iter().chain(factors.starts.iter().copied());
        let starts = constants.chain(arena.starts.iter().map(|&start| start as u32));
        let place = |(table, start)| Place { start, len: entries(&layouts[table]) as u32 };
        let mut contractions = Contractions::default();
        let operands =
            Vec::from_iter(program.operations.iter().map(|operation| operation.operands));
        for (out, &[a, b]) in (first..).zip(&operands) {
            contractions.push(Reduce::Sum, &layouts[out], &layouts[a], &layouts[b]);
        }
        let places = (0..).zip(starts).map(place).collect();
        let Program { passes, stages, .. } = program;
        Self { contractions, places, operands, passes, stages, regions: arena.regions, threads }
    }

    pub(super) fn inward<N: Number>(&self, Tables { constants, arena }: &mut Tables<'_, N>) {
        let run = |piece: usize, memory: Window<'_, N>| {
            self.run(&self.stages[piece][0], constants, memory)
        };
        self.passes.postorder(arena, |piece| self.regions[piece].clone(), run);
    }

    pub(super) fn outward<N: Number>(&self, Tables { constants, arena }: &mut Tables<'_, N>) {
        let run = |piece: usize, memory: Window<'_, N>| {
            self.run(&self.stages[piece][1], constants, memory)
        };
        self.passes.preorder(arena, |piece| self.regions[piece].clone(), run);
    }

    pub(super) fn is_constant(&self, table: u32) -> bool {
        (table as usize) < self.places.len() - self.operands.len()
    }

    pub(super) fn table<'m, N>(&self, table: u32, tables: &'m Tables<'_, N>) -> &'m [N] {
        let Place { start, len } = self.places[table as usize];
        let home = if self.is_constant(table) { tables.constants } else { &*tables.arena };
        &home[start as usize..][..len as usize]
    }

    fn run<N: Number>(&self, steps: &Range<usize>, constants: &[N], memory: Window<'_, N>) {
        let first = self.places.len() - self.operands.len();
        for step in steps.clone() {
            let Place { start, len } = self.places[first + step];
            let (before, rest) = memory.values.split_at_mut(start as usize - memory.start);
            let (out, after) = rest.split_at_mut(len as usize);
            let [a, b] = self.operands[step].map(|table| {
                let at = self.places[table as usize].start as usize;
                match at.checked_sub((start + len) as usize) {
                    _ if self.is_constant(table) => &constants[at..],
                    Some(at) => &after[at..],
                    None => &before[at - memory.start..],
                }
            });
            self.contractions.run(step, a, b, out, self.threads);
        }
    }
}
