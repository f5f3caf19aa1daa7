//! Counting the cells of every family.
//!
//! Incrementing a counter is the step that vector instructions cannot share. So neighbouring
//! families are counted together, in one small joint table, which is summed down at the end.

use bn_cpd::kernel::vectorised;
use bn_net::{Cases, Network};

use super::rows::{Block, family};

/// The most cells of a joint table, so that it stays in the fastest cache.
const CELLS: usize = 1024;
/// Summing a joint table down costs time for each cell, which this many rows pay for.
const ROWS_PER_CELL: usize = 16;
/// How many rows are handled at a time.
const TILE: usize = 1024;

/// Adds the rows in which the family of `v` has no blank. The block has been checked.
pub(super) fn count_present(columns: &Block, v: usize, counts: &mut [f64]) {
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
    let weights = columns.weights_for(v);
    for (row, cell) in cells.into_iter().enumerate().filter(|&(_, cell)| cell != Cases::BLANK) {
        counts[cell as usize] += weights.as_ref().map_or(1.0, |weights| weights[row]);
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
    pub(super) fn new(columns: &Block) -> Option<Self> {
        let mut tally = Self::grouped(columns.net, (columns.len / ROWS_PER_CELL).min(CELLS));
        let is_sound = vectorised(
            #[inline(always)]
            || tally.count(columns),
        );
        is_sound.then_some(tally)
    }

    /// Each family joins the table that it enlarges least, among those of its parents and the latest.
    fn grouped(net: &Network, limit: usize) -> Self {
        /// How many of the latest tables are tried. Trying all would take quadratic time.
        const LATEST: usize = 4;
        /// Variables with one state enlarge no table, but each still costs a pass over the rows.
        const MOST_MEMBERS: usize = 32;
        let states = net.state_counts();
        let mut joints = Vec::<Joint>::new();
        let mut left_out = Vec::new();
        let mut joint_of = vec![None; net.len()];
        for &v in net.dag().topological_order().iter().filter(|&&v| net.is_discrete(v)) {
            // The factor by which the family would enlarge a table of these members.
            let growth = |members: &[usize]| {
                let new = family(net, v).filter(|member| !members.contains(member));
                new.fold(1usize, |size, member| size.saturating_mul(states[member]))
            };
            if growth(&[]) > limit {
                left_out.push(v);
                continue;
            }
            let of_parents = net.parents(v).iter().filter_map(|&parent| joint_of[parent]);
            let latest = joints.len().saturating_sub(LATEST)..joints.len();
            let best = of_parents
                .chain(latest)
                .filter(|&j| joints[j].members.len() < MOST_MEMBERS)
                .map(|j| (growth(&joints[j].members), j))
                .filter(|&(growth, j)| growth * joints[j].counts.len() <= limit)
                .min();
            let (growth, j) = best.unwrap_or((growth(&[]), joints.len()));
            if j == joints.len() {
                joints.push(Joint::default());
            }
            let Joint { children, members, counts } = &mut joints[j];
            for member in family(net, v) {
                if !members.contains(&member) {
                    members.push(member);
                }
            }
            counts.resize(counts.len().max(1) * growth, [0; 2]);
            children.push(v);
            joint_of[v] = Some(j);
        }
        Self { joints, left_out }
    }

    /// Returns whether every cell held a state.
    #[inline(always)]
    fn count(&mut self, columns: &Block) -> bool {
        let states = columns.net.state_counts();
        let width = TILE.min(columns.len);
        // A tile's states in 16 bits, of which a vector instruction takes twice as many.
        let mut narrow = vec![0u16; states.len() * width];
        let mut cells = [0u16; TILE];
        for start in (0..columns.len).step_by(TILE) {
            let rows = TILE.min(columns.len - start);
            for v in columns.net.discrete() {
                let column = &columns.states[v][start..][..rows];
                let mut largest = 0;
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
                let counts = &mut counts[..];
                let (fours, rest) = cells.as_chunks::<4>();
                for four in fours {
                    for (lane, &cell) in four.iter().enumerate() {
                        counts[usize::from(cell)][lane % 2] += 1;
                    }
                }
                for &cell in rest {
                    counts[usize::from(cell)][0] += 1;
                }
            }
        }
        true
    }

    /// Calls `add` with each variable, a cell of its table, and a count for that cell.
    pub(super) fn distribute(&self, net: &Network, mut add: impl FnMut(usize, usize, f64)) {
        let states = net.state_counts();
        // For each cell of the joint table, the cell of the family's table that it falls in.
        let mut cells = Vec::new();
        let mut longer = Vec::new();
        for Joint { children, members, counts } in &self.joints {
            for &v in children {
                cells.clear();
                cells.push(0);
                for &member in members {
                    let stride = stride(net, v, member);
                    longer.clear();
                    for cell in &cells {
                        longer.extend((0..states[member]).map(|state| cell + state * stride));
                    }
                    std::mem::swap(&mut cells, &mut longer);
                }
                for (&cell, &[even, odd]) in cells.iter().zip(counts) {
                    add(v, cell, f64::from(even) + f64::from(odd));
                }
            }
        }
    }
}

/// How far apart the states of `member` lie in the table of `v`: 0 if it is not in the family.
fn stride(net: &Network, v: usize, member: usize) -> usize {
    let mut stride = 0;
    for other in family(net, v) {
        stride = if other == member { 1 } else { stride * net.state_counts()[other] };
    }
    stride
}
