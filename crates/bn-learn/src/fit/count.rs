//! Counting the cells of every family.
//!
//! Incrementing a counter is the step that vector instructions cannot share. So neighbouring
//! families are counted together, in one small joint table, which is summed down at the end.

use bn_cpd::kernel::vectorised;
use bn_net::{Cases, Network};

use super::rows::{Columns, family};

/// The most cells of a joint table, so that it stays in the fastest cache.
const CELLS: usize = 1024;
/// How many rows are handled at a time.
const TILE: usize = 1024;

/// Adds the rows in which the family of `v` has no blank. The block has been checked.
pub(super) fn count_present(columns: &Columns, v: usize, counts: &mut [f64]) {
    if family(columns.net, v).any(|member| columns.states[member].is_empty()) {
        return;
    }
    let mut cells = vec![0u32; columns.len];
    for member in family(columns.net, v) {
        let states = columns.net.state_counts()[member] as u32;
        for (cell, &state) in cells.iter_mut().zip(columns.states[member]) {
            let is_blank = *cell == Cases::BLANK || state == Cases::BLANK;
            *cell = if is_blank { Cases::BLANK } else { *cell * states + state };
        }
    }
    for cell in cells.into_iter().filter(|&cell| cell != Cases::BLANK) {
        counts[cell as usize] += 1.0;
    }
}

/// The joint counts of a few families.
#[derive(Default)]
struct Joint {
    children: Vec<usize>,
    members: Vec<usize>,
    /// Even and odd rows count apart, so that a run of equal rows does not wait on one counter.
    counts: Vec<[u32; 2]>,
}

/// The counts of a block without blanks.
pub(super) struct Tally {
    joints: Vec<Joint>,
    /// The discrete variables whose families are too large for a joint table.
    pub(super) left_out: Vec<usize>,
}

impl Tally {
    /// Counts whole columns, unless a cell is blank or no state.
    pub(super) fn new(columns: &Columns) -> Option<Self> {
        let mut tally = Self::grouped(columns.net, (columns.len / 16).min(CELLS));
        let is_sound = vectorised(
            #[inline(always)]
            || tally.count(columns),
        );
        is_sound.then_some(tally)
    }

    /// Each family joins the table that it enlarges least, among those of its parents and the latest.
    fn grouped(net: &Network, limit: usize) -> Self {
        let (mut joints, mut left_out) = (Vec::<Joint>::new(), Vec::new());
        let (states, mut home) = (net.state_counts(), vec![None; net.len()]);
        for &v in net.dag().topological_order().iter().filter(|&&v| states[v] > 0) {
            let growth = |members: &[usize]| {
                let new = family(net, v).filter(|member| !members.contains(member));
                new.fold(1usize, |size, member| size.saturating_mul(states[member]))
            };
            if growth(&[]) > limit {
                left_out.push(v);
                continue;
            }
            let near = net.parents(v).iter().filter_map(|&parent| home[parent]);
            let near = near.chain(joints.len().saturating_sub(4)..joints.len());
            let best = near
                .filter(|&j| joints[j].members.len() < 32)
                .map(|j| (growth(&joints[j].members), j))
                .filter(|&(growth, j)| growth * joints[j].counts.len() <= limit)
                .min();
            let (growth, j) = best.unwrap_or((growth(&[]), joints.len()));
            joints.resize_with(joints.len().max(j + 1), Joint::default);
            let Joint { children, members, counts } = &mut joints[j];
            members.extend(Vec::from_iter(family(net, v).filter(|m| !members.contains(m))));
            counts.resize(counts.len().max(1) * growth, [0; 2]);
            children.push(v);
            home[v] = Some(j);
        }
        Self { joints, left_out }
    }

    #[inline(always)]
    fn count(&mut self, columns: &Columns) -> bool {
        let (states, mut narrow) = (columns.net.state_counts(), Vec::new());
        let width = TILE.min(columns.len);
        narrow.resize(states.len() * width, 0u16);
        let mut cells = [0u16; TILE];
        for start in (0..columns.len).step_by(TILE) {
            let rows = TILE.min(columns.len - start);
            for v in (0..states.len()).filter(|&v| states[v] > 0) {
                let (column, mut largest) = (&columns.states[v][start..][..rows], 0);
                for (to, &state) in narrow[v * width..][..rows].iter_mut().zip(column) {
                    largest = state.max(largest);
                    *to = state as u16;
                }
                if largest as usize >= states[v] {
                    return false;
                }
            }
            let cells = &mut cells[..rows];
            for Joint { members, counts, .. } in &mut self.joints {
                cells.fill(0);
                for &member in &*members {
                    let size = states[member] as u16;
                    for (cell, &state) in cells.iter_mut().zip(&narrow[member * width..][..rows]) {
                        *cell = cell.wrapping_mul(size).wrapping_add(state);
                    }
                }
                let (counts, (fours, rest)) = (&mut counts[..], cells.as_chunks::<4>());
                for four in fours {
                    for (lane, &cell) in four.iter().enumerate() {
                        counts[usize::from(cell)][lane % 2] += 1;
                    }
                }
                rest.iter().for_each(|&cell| counts[usize::from(cell)][0] += 1);
            }
        }
        true
    }

    /// Calls `add` with each variable, a cell of its table, and a count for that cell.
    pub(super) fn distribute(&self, net: &Network, mut add: impl FnMut(usize, usize, f64)) {
        let (states, mut cells, mut longer) = (net.state_counts(), Vec::new(), Vec::new());
        for Joint { children, members, counts } in &self.joints {
            for &v in children {
                cells.clear();
                cells.push(0);
                for &member in members {
                    let after = family(net, v).skip_while(|&other| other != member);
                    let stride =
                        after.fold(0, |s, other| if s == 0 { 1 } else { s * states[other] });
                    let steps = || (0..states[member]).map(|state| state * stride);
                    longer.clear();
                    cells.iter().for_each(|cell| longer.extend(steps().map(|step| cell + step)));
                    std::mem::swap(&mut cells, &mut longer);
                }
                for (&cell, &[even, odd]) in cells.iter().zip(counts) {
                    add(v, cell, f64::from(even) + f64::from(odd));
                }
            }
        }
    }
}
