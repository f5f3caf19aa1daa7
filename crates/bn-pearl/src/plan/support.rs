//! The states that the findings and the tables' zeros leave possible.

use super::potentials::{Model, Potential};
use crate::request::{Request, Role};

/// Each variable's remaining states. Every other state has posterior probability zero.
pub(super) struct Support<'r> {
    roles: &'r [Role],
    starts: Vec<usize>,
    counts: Vec<u32>,
    states: Vec<u32>,
}

impl<'r> Support<'r> {
    pub(super) fn new(request: &'r Request<'_>, model: &Model<'_>) -> Self {
        let declared = request.net.state_counts().iter().chain(&model.auxiliary);
        let len = request.net.len() + model.auxiliary.len();
        let (starts, counts) = (Vec::with_capacity(len + 1), Vec::with_capacity(len));
        let states = Vec::with_capacity(declared.clone().sum());
        let mut support = Self { roles: &request.roles, starts, counts, states };
        for (variable, &count) in (0..).zip(declared) {
            let (start, known) = (support.states.len(), support.role(variable).state());
            support.starts.push(start);
            support.states.extend(0..count as u32);
            support.counts.push(if known.is_some() { 1 } else { count as u32 });
            known.inspect(|&state| support.states[start] = state);
        }
        support.starts.push(support.states.len());
        support
    }

    pub(super) fn len(&self) -> usize {
        self.counts.len()
    }

    #[inline]
    pub(super) fn role(&self, variable: u32) -> Role {
        self.roles.get(variable as usize).copied().unwrap_or(Role::Hidden)
    }

    #[inline]
    pub(super) fn of(&self, variable: u32) -> &[u32] {
        &self.states[self.starts[variable as usize]..][..self.counts[variable as usize] as usize]
    }

    /// How many states the variable's tables have.
    #[inline]
    pub(super) fn declared(&self, variable: u32) -> usize {
        self.starts[variable as usize + 1] - self.starts[variable as usize]
    }

    /// Lists where each remaining combination of `scope` is in a table over it, times `unit`.
    pub(super) fn offsets(&self, scope: &[u32], mut unit: usize, offsets: &mut Vec<usize>) {
        offsets.clear();
        offsets.push(0);
        for &variable in scope.iter().rev() {
            let (states, filled) = (self.of(variable), offsets.len());
            offsets.resize(filled * states.len(), 0);
            let (first, others) = offsets.split_at_mut(filled);
            for (copy, &state) in others.chunks_exact_mut(filled).zip(&states[1..]) {
                copy.iter_mut().zip(&*first).for_each(|(to, at)| *to = at + state as usize * unit);
            }
            first.iter_mut().for_each(|at| *at += states[0] as usize * unit);
            unit *= self.declared(variable);
        }
    }

    /// Pruning costs several passes over the tables. So does the whole query, if their variables
    /// have few joint states.
    pub(super) fn repays_pruning(&self, potentials: &[Potential<'_>]) -> bool {
        let count = |&variable: &u32| self.of(variable).len() as f64;
        let defined = potentials.iter().filter(|p| p.defines).filter_map(|p| p.scope.last());
        let entries = potentials.iter().map(|p| p.scope.iter().map(count).product::<f64>());
        potentials.len() > 32 || defined.map(count).product::<f64>() > 16.0 * entries.sum::<f64>()
    }

    /// Drops the states that some table allows in no remaining combination (arc consistency).
    /// Returns false if a variable loses all of them.
    pub(super) fn prune(&mut self, potentials: &[Potential<'_>]) -> bool {
        /// Stopping early costs only speed, and keeps the time linear.
        const SWEEPS: usize = 8;
        let mut pending: Vec<(&Potential<'_>, u32)> =
            potentials.iter().filter(|p| p.has_zeros).map(|p| (p, 0)).collect();
        let mut changed_at = vec![1; self.counts.len()];
        let (mut clock, mut scratch) = (1, Scratch::default());
        for _ in 0..SWEEPS {
            let before = clock;
            for (potential, revised_at) in &mut pending {
                if potential.scope.iter().any(|&v| changed_at[v as usize] > *revised_at) {
                    let on_change = |variable: u32| {
                        clock += 1;
                        changed_at[variable as usize] = clock;
                    };
                    if !self.revise(potential, &mut scratch, on_change) {
                        return false;
                    }
                    *revised_at = clock;
                }
            }
            if clock == before {
                break;
            }
            pending.reverse();
        }
        true
    }

    fn revise(
        &mut self,
        potential: &Potential<'_>,
        Scratch { rows, columns }: &mut Scratch,
        mut on_change: impl FnMut(u32),
    ) -> bool {
        let Some((&child, parents)) = potential.scope.split_last() else { return true };
        let (width, states) = (self.declared(child), self.of(child));
        if potential.scope.iter().all(|&v| self.of(v).len() == self.declared(v)) {
            // No row is all zeros, so only an empty column could rule anything out.
            let occurs =
                |state: usize| potential.values[state..].iter().step_by(width).any(|&p| p > 0.0);
            if potential.defines && (0..width).all(occurs) {
                return true;
            }
        }
        self.offsets(parents, width, rows);
        columns.clear();
        columns.resize(states.len(), 0);
        // Each row's offset gives way to whether the row has a non-zero entry.
        for row in rows.iter_mut() {
            let (values, mut any) = (&potential.values[*row..][..width], 0);
            let mut note = |column: &mut u64, value: f64| {
                *column |= value.to_bits();
                any |= value.to_bits();
            };
            if states.len() == width {
                columns.iter_mut().zip(values).for_each(|(column, &value)| note(column, value));
            } else {
                columns.iter_mut().zip(states).for_each(|(c, &s)| note(c, values[s as usize]));
            }
            *row = usize::from(any != 0);
        }
        if !rows.contains(&1) {
            return false;
        }
        self.retain(child, |i| columns[i] != 0, &mut on_change);
        if rows.contains(&0) {
            let mut inner = rows.len();
            for &parent in parents {
                let span = inner;
                inner /= self.of(parent).len();
                let lives =
                    |i| rows.chunks_exact(span).any(|r| r[i * inner..][..inner].contains(&1));
                self.retain(parent, lives, &mut on_change);
            }
        }
        true
    }

    fn retain(&mut self, variable: u32, keep: impl Fn(usize) -> bool, on_change: impl FnOnce(u32)) {
        // A case may give it any state, and must then come out as impossible.
        if self.role(variable) == Role::Given {
            return;
        }
        let count = &mut self.counts[variable as usize];
        let states = &mut self.states[self.starts[variable as usize]..];
        let mut kept = 0;
        for i in (0..*count as usize).filter(|&i| keep(i)) {
            states[kept] = states[i];
            kept += 1;
        }
        if kept as u32 != std::mem::replace(count, kept as u32) {
            on_change(variable);
        }
    }
}

#[derive(Default)]
struct Scratch {
    rows: Vec<usize>,
    columns: Vec<u64>,
}
