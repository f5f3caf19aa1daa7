//! Bitset adjacency rows that store only their non-empty words.

use bitvec::array::BitArray;

use crate::Edge;
use crate::lists::Lists;

const WORD: usize = u64::BITS as usize;

/// How one node is joined to the 64 nodes from `64 * index`, one bit each.
#[derive(Clone, Copy, Debug, Default)]
pub struct Block {
    index: u32,
    /// The row's directory, kept in what would be padding. See `Row::place`.
    jump: u32,
    // Two planes hold the four cases: apart, parent, child and undirected.
    not_child: BitArray<u64>,
    not_parent: BitArray<u64>,
}

impl Block {
    fn empty(index: usize) -> Self {
        Self { index: index as u32, ..Self::default() }
    }

    /// Which word of the row this is.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// The nodes joined by any edge.
    #[inline]
    pub fn adjacent(self) -> u64 {
        self.not_child.data | self.not_parent.data
    }

    /// The nodes with an arrow into the row's node.
    #[inline]
    pub fn parents(self) -> u64 {
        self.not_child.data & !self.not_parent.data
    }

    /// The nodes with an arrow from the row's node.
    #[inline]
    pub fn children(self) -> u64 {
        self.not_parent.data & !self.not_child.data
    }

    /// The nodes joined by an undirected edge.
    #[inline]
    pub fn undirected(self) -> u64 {
        self.not_child.data & self.not_parent.data
    }

    /// The bit that stands for `node`, or 0 if it lies in another block.
    #[inline]
    pub fn bit(self, node: usize) -> u64 {
        u64::from(node / WORD == self.index()) << (node % WORD)
    }

    /// The nodes that `bits` stand for in this block, in ascending order.
    #[inline]
    pub fn nodes(self, mut bits: u64) -> impl Iterator<Item = usize> + Clone {
        std::iter::from_fn(move || {
            let offset = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(self.index() * WORD + offset)
        })
    }
}

/// One node's adjacency, for algorithms that work on 64 nodes at a time.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    blocks: &'a [Block],
    with_parents: &'a [u32],
    /// The share of the row's words that are stored, in units of 2^-32.
    fill: u64,
}

impl<'a> Row<'a> {
    /// The stored blocks in ascending order. Those left out are empty.
    #[inline]
    pub fn blocks(self) -> &'a [Block] {
        self.blocks
    }

    /// Only the blocks that hold a parent, however many other neighbours the node has.
    #[inline]
    pub fn parent_blocks(self) -> impl Iterator<Item = Block> + Clone + 'a {
        self.with_parents.iter().map(move |&place| self.blocks[place as usize])
    }

    /// The block for the same 64 nodes as `other`, a block of any row.
    #[inline]
    pub fn beside(self, other: Block) -> Block {
        self.block(other.index())
    }

    /// Whether `node` is among the nodes that `kind`, such as [`Block::parents`], picks.
    #[inline]
    pub fn has(self, kind: impl Fn(Block) -> u64, node: usize) -> bool {
        kind(self.block(node / WORD)) >> (node % WORD) & 1 == 1
    }

    /// The nodes that `kind` picks from each block, in ascending order.
    #[inline]
    pub fn nodes(self, kind: impl Fn(Block) -> u64 + Clone) -> impl Iterator<Item = usize> + Clone {
        self.blocks.iter().flat_map(move |&block| block.nodes(kind(block)))
    }

    #[inline]
    fn block(self, index: usize) -> Block {
        self.place(index).map_or(Block::empty(index), |place| self.blocks[place])
    }

    /// Where word `index` is stored. A search of a whole long row would miss the cache at every
    /// probe, so the block at the word's even-spread place tells where to start.
    #[inline]
    fn place(self, index: usize) -> Option<usize> {
        let spread = spread(index, self.fill);
        let guess = self.blocks.get(spread)?;
        if guess.index() == index {
            return Some(spread);
        }
        let start = guess.jump as usize;
        let end = self.blocks.get(spread + 1).map_or(self.blocks.len(), |next| next.jump as usize);
        Some(start + self.blocks[start..end].binary_search_by_key(&index, |b| b.index()).ok()?)
    }
}

/// Where word `index` would be stored if a row's blocks were evenly spread.
#[inline]
fn spread(index: usize, fill: u64) -> usize {
    ((2 * index as u64 + 1).wrapping_mul(fill) >> 33) as usize
}

/// Makes each block jump to the first block whose even-spread place is not before its own place.
fn write_directory(row: &mut [Block], fill: u64) {
    let mut first = 0;
    for place in 0..row.len() {
        while row.get(first).is_some_and(|block| spread(block.index(), fill) < place) {
            first += 1;
        }
        row[place].jump = first as u32;
    }
}

/// Every node's row, back to back.
#[derive(Clone, Debug)]
pub(crate) struct Adjacency {
    spans: Vec<Span>,
    blocks: Vec<Block>,
    /// Parallel to `blocks`: each row's share starts with the places of its blocks with parents.
    with_parents: Vec<u32>,
    /// What one block adds to a row's `fill`.
    unit: u64,
}

#[derive(Clone, Copy, Debug)]
struct Span {
    start: u32,
    len: u32,
    parent_len: u32,
}

impl Adjacency {
    /// Nodes and edges each stay below this, so that 32 bits hold every place.
    pub(crate) const LIMIT: usize = 1 << 30;

    /// Fails with two nodes that are joined in two different ways.
    pub(crate) fn new(
        n: usize,
        edges: impl Iterator<Item = Edge> + Clone,
    ) -> Result<Self, (usize, usize)> {
        let mut ends = edge_ends(n, edges);
        let words = n.div_ceil(WORD);
        let unit = (1 << 32) / words.max(1) as u64;
        let mut spans = Vec::with_capacity(n);
        let mut blocks: Vec<Block> = Vec::with_capacity(ends.total().min(n.saturating_mul(words)));
        let mut with_parents = Vec::with_capacity(blocks.capacity());
        for v in 0..n {
            let ends = ends.of_mut(v);
            let start = blocks.len();
            // A row with this many neighbours is stored whole, and then needs no search.
            let whole = ends.len() * 2 > words;
            if whole {
                blocks.extend((0..words).map(Block::empty));
            } else {
                ends.sort_unstable();
            }
            for &end in &*ends {
                let other = end as usize >> 2;
                if !whole && blocks[start..].last().is_none_or(|last| last.bit(other) == 0) {
                    blocks.push(Block::empty(other / WORD));
                }
                let place = if whole { start + other / WORD } else { blocks.len() - 1 };
                let block = &mut blocks[place];
                let bit = block.bit(other);
                let marks = (u64::from(end & 1) * bit, u64::from(end >> 1 & 1) * bit);
                let known = (block.not_child.data & bit, block.not_parent.data & bit);
                if known != (0, 0) && known != marks {
                    return Err((v, other));
                }
                block.not_child.data |= marks.0;
                block.not_parent.data |= marks.1;
            }
            let row = &mut blocks[start..];
            let len = row.len() as u32;
            write_directory(row, u64::from(len) * unit);
            with_parents.extend((0..len).filter(|&place| row[place as usize].parents() != 0));
            let parent_len = (with_parents.len() - start) as u32;
            with_parents.resize(blocks.len(), 0);
            spans.push(Span { start: start as u32, len, parent_len });
        }
        Ok(Self { spans, blocks, with_parents, unit })
    }

    #[inline(always)]
    pub(crate) fn row(&self, node: usize) -> Row<'_> {
        let Span { start, len, parent_len } = self.spans[node];
        Row {
            blocks: &self.blocks[start as usize..][..len as usize],
            with_parents: &self.with_parents[start as usize..][..parent_len as usize],
            fill: u64::from(len) * self.unit,
        }
    }

    /// Turns `from -- to` into `from -> to`, if there is such an edge.
    #[inline]
    pub(crate) fn orient(&mut self, from: usize, to: usize) -> Option<()> {
        let place = self.row(to).place(from / WORD)?;
        let span = &mut self.spans[to];
        let block = &mut self.blocks[span.start as usize + place];
        if block.undirected() & block.bit(from) == 0 {
            return None;
        }
        if block.parents() == 0 {
            let listed = span.parent_len as usize;
            let places = &mut self.with_parents[span.start as usize..][..=listed];
            let at = places[..listed].partition_point(|&other| (other as usize) < place);
            places.copy_within(at..listed, at + 1);
            places[at] = place as u32;
            span.parent_len += 1;
        }
        block.not_parent.data &= !block.bit(from);
        let place = self.row(from).place(to / WORD)?;
        let block = &mut self.blocks[self.spans[from].start as usize + place];
        block.not_child.data &= !block.bit(to);
        Some(())
    }
}

/// Groups the edges' ends by node. An end is the other node, above its bit in each plane.
fn edge_ends(n: usize, edges: impl Iterator<Item = Edge> + Clone) -> Lists<u32> {
    let ends = edges.flat_map(|edge| {
        let (a, b) = edge.ends();
        let (at_a, at_b) = if edge.is_directed() { (0b10, 0b01) } else { (0b11, 0b11) };
        [(a, (b as u32) << 2 | at_a), (b, (a as u32) << 2 | at_b)]
    });
    Lists::new(n, ends)
}
