//! Depth-first AND/OR branch and bound (Marinescu and Dechter 2009).
//!
//! It maximises the product of a [`Relaxation`]'s ratios. As none exceeds 1, the product so far
//! bounds every completion. The subtrees under a variable are solved one after another, and what is
//! learnt of each is kept under the states of its context.

use hashbrown::HashMap;

use super::forest::Forest;
use super::mini_buckets::Relaxation;
use super::table::offset;
use crate::Error;
use crate::limits::Limits;
use crate::plan::cost::ENTRY_BYTES;
use crate::plan::cost::branching::{NODE, TABLE_READ};

/// Weights that differ by less than rounding are tied, or the search would visit all of them.
const TIE: f64 = 1.0 + 1e-13;

/// Nanoseconds between two looks at the interrupt and the memory.
const CHECK_EVERY: f64 = 1e6;

pub(super) struct Branching<'a> {
    relaxation: &'a Relaxation,
    forest: &'a Forest,
    sizes: &'a [usize],
    limits: &'a Limits,
    /// By variable, and last for the forest itself: the children with a split bucket in their subtree.
    /// In the others, taking the best ratio each time gives 1.
    open: Vec<Vec<usize>>,
    /// By variable and the states of its context.
    known: HashMap<(u32, u64), Known, foldhash::fast::FixedState>,
    picks: Vec<Pick>,
    /// The states of the path that is being searched, by variable.
    states: Vec<u32>,
    frames: Vec<Frame>,
    /// The states that each frame has yet to try, with the best last.
    candidates: Vec<Candidate>,
    ratios: Vec<f64>,
    /// Nanoseconds, by count.
    pub(super) spent: f64,
}

/// What a search should look for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    /// The best states, if their product exceeds this.
    Above(f64),
    /// The first possible states that turn up.
    Any,
}

pub(super) enum Outcome {
    /// States by variable.
    Found(Vec<u32>),
    None,
    /// The budget or the memory ran out.
    Unfinished,
}

#[derive(Clone, Copy)]
enum Known {
    Solved(Solved),
    AtMost(f64),
}

/// States for a subtree, and the product of their ratios.
#[derive(Clone, Copy)]
struct Solved {
    product: f64,
    picks: Option<u32>,
}

/// Sets of states are trees of these, so that subtrees can share them.
#[derive(Clone, Copy)]
enum Pick {
    State { variable: u32, state: u32, below: Option<u32> },
    Both(u32, u32),
}

#[derive(Clone, Copy)]
struct Candidate {
    ratio: f64,
    state: u32,
}

/// The search of one variable's subtree.
struct Frame {
    variable: usize,
    key: Option<(u32, u64)>,
    /// What a product must exceed to be of use: at first what was asked, and then the best so far.
    floor: f64,
    best: Option<Solved>,
    /// Where its candidates start.
    candidates: usize,
    /// The state being tried, with the first `children_done` subtrees under it.
    trying: Option<Solved>,
    children_done: usize,
}

impl<'a> Branching<'a> {
    pub(super) fn new(
        relaxation: &'a Relaxation,
        forest: &'a Forest,
        sizes: &'a [usize],
        limits: &'a Limits,
    ) -> Self {
        let top = sizes.len();
        let mut open = vec![Vec::new(); top + 1];
        let mut splits = vec![0; top + 1];
        for &variable in &forest.order {
            splits[variable] += usize::from(relaxation.is_split(variable));
            if splits[variable] > 0 {
                let parent = forest.parents[variable].unwrap_or(top);
                splits[parent] += splits[variable];
                open[parent].push(variable);
            }
        }
        // Easy subtrees go first, so that what they lose narrows the search of the hard ones.
        open.iter_mut().for_each(|children| children.sort_by_key(|&child| splits[child]));
        Self {
            relaxation,
            forest,
            sizes,
            limits,
            open,
            known: HashMap::default(),
            picks: Vec::new(),
            states: vec![0; top + 1],
            frames: Vec::new(),
            candidates: Vec::new(),
            ratios: vec![0.0; sizes.iter().copied().max().unwrap_or(0)],
            spent: 0.0,
        }
    }

    /// Searches until `budget` nanoseconds are spent in all. After [`Aim::Any`] it must not be used again.
    pub(super) fn run(&mut self, aim: Aim, budget: f64) -> Result<Outcome, Error> {
        let floor = if let Aim::Above(floor) = aim { floor } else { 0.0 };
        self.frames.clear();
        self.candidates.clear();
        // The forest's roots are the children of one more variable, which has a single state.
        self.push_frame(self.sizes.len(), None, floor);
        self.candidates.push(Candidate { ratio: 1.0, state: 0 });
        let mut next_check = self.spent;
        loop {
            if self.spent >= next_check {
                self.limits.interrupt.check()?;
                if self.spent > budget || self.limits.afford(self.bytes()).is_err() {
                    return Ok(Outcome::Unfinished);
                }
                next_check = (self.spent + CHECK_EVERY).min(budget);
            }
            if self.advance(aim) {
                continue;
            }
            let result = self.pop_frame();
            if self.frames.is_empty() {
                return Ok(result.map_or(Outcome::None, |best| Outcome::Found(self.unfold(best))));
            }
            self.take_in(result);
        }
    }

    /// Twice what is in use, since the collections grow by doubling.
    fn bytes(&self) -> f64 {
        let known = self.known.capacity() * size_of::<((u32, u64), Known)>();
        let picks = self.picks.capacity() * size_of::<Pick>();
        ENTRY_BYTES * self.relaxation.entries + 2.0 * (known + picks) as f64
    }

    /// Takes one step in the deepest frame. Returns false if that frame is done.
    fn advance(&mut self, aim: Aim) -> bool {
        let frame = self.frames.last_mut().expect("the search is under way");
        let Some(trying) = frame.trying else {
            if self.candidates.len() == frame.candidates {
                return false;
            }
            let Candidate { ratio, state } = self.candidates.pop().expect("one is left");
            if ratio <= frame.floor * TIE {
                return false;
            }
            self.states[frame.variable] = state;
            frame.trying = Some(Solved { product: ratio, picks: None });
            frame.children_done = 0;
            return true;
        };
        if let Some(&child) = self.open[frame.variable].get(frame.children_done) {
            let floor = frame.floor / trying.product;
            self.enter(child, floor);
            return true;
        }
        let (variable, state) = (frame.variable as u32, self.states[frame.variable]);
        frame.best = Some(Solved { product: trying.product, picks: Some(self.picks.len() as u32) });
        frame.floor = trying.product;
        frame.trying = None;
        self.picks.push(Pick::State { variable, state, below: trying.picks });
        aim != Aim::Any
    }

    /// Starts on a subtree, unless enough is known of it.
    fn enter(&mut self, variable: usize, floor: f64) {
        self.spent += NODE;
        let context = self.forest.contexts[variable].as_ref();
        let key = context.map(|dims| (variable as u32, offset(dims, &self.states) as u64));
        match key.and_then(|key| self.known.get(&key)) {
            Some(&Known::Solved(solved)) => {
                return self.take_in((solved.product > floor * TIE).then_some(solved));
            }
            Some(&Known::AtMost(bound)) if bound <= floor * TIE => return self.take_in(None),
            _ => {}
        }
        self.push_frame(variable, key, floor);
        let ratios = &mut self.ratios[..self.sizes[variable]];
        self.spent += TABLE_READ * self.relaxation.ratios(variable, &self.states, ratios) as f64;
        let start = self.candidates.len();
        for (state, &ratio) in ratios.iter().enumerate().rev() {
            if ratio > floor * TIE {
                self.candidates.push(Candidate { ratio, state: state as u32 });
            }
        }
        self.candidates[start..].sort_by(|a, b| a.ratio.total_cmp(&b.ratio));
    }

    fn push_frame(&mut self, variable: usize, key: Option<(u32, u64)>, floor: f64) {
        let candidates = self.candidates.len();
        let frame =
            Frame { variable, key, floor, best: None, candidates, trying: None, children_done: 0 };
        self.frames.push(frame);
    }

    fn pop_frame(&mut self) -> Option<Solved> {
        let frame = self.frames.pop().expect("the search is under way");
        self.candidates.truncate(frame.candidates);
        if let Some(key) = frame.key {
            self.known.insert(key, frame.best.map_or(Known::AtMost(frame.floor), Known::Solved));
        }
        frame.best
    }

    /// Adds a subtree's result to the state being tried above it, or gives that state up.
    fn take_in(&mut self, result: Option<Solved>) {
        let frame = self.frames.last_mut().expect("a subtree has a parent");
        let (Some(so_far), Some(solved)) = (frame.trying.take(), result) else { return };
        let mut picks = so_far.picks.or(solved.picks);
        if let (Some(earlier), Some(later)) = (so_far.picks, solved.picks) {
            picks = Some(self.picks.len() as u32);
            self.picks.push(Pick::Both(earlier, later));
        }
        frame.trying = Some(Solved { product: so_far.product * solved.product, picks });
        frame.children_done += 1;
    }

    /// Every variable's state: the one picked, or else the one with the best ratio.
    fn unfold(&mut self, solved: Solved) -> Vec<u32> {
        let mut picked = vec![None; self.states.len()];
        let mut pending = Vec::from_iter(solved.picks);
        while let Some(at) = pending.pop() {
            match self.picks[at as usize] {
                Pick::State { variable, state, below } => {
                    picked[variable as usize] = Some(state);
                    pending.extend(below);
                }
                Pick::Both(a, b) => pending.extend([a, b]),
            }
        }
        let mut states = vec![0; self.sizes.len()];
        for &variable in self.forest.order.iter().rev() {
            states[variable] = picked[variable].unwrap_or_else(|| {
                let ratios = &mut self.ratios[..self.sizes[variable]];
                self.relaxation.ratios(variable, &states, ratios);
                let best = (0..ratios.len()).rev().max_by(|&a, &b| ratios[a].total_cmp(&ratios[b]));
                best.unwrap_or(0) as u32
            });
        }
        states
    }
}
