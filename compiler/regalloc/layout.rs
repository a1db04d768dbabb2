//! Puts the blocks in a line, and numbers the points at which values are live.
//!
//! An instruction reads at an even point and writes at the next. Moves go in the *gap* before an even point. A block
//! starts with a label, which takes two points like an instruction. `INCOMING` shares the label's points, and the
//! `JUMP` after a branch or an invoke has none, so every gap inside a block is a legal place for a move.

use std::ops::Range;

use crate::analysis::{ControlFlow, Dominators, Graph, Loops, Node, refill};
use crate::mir::Function;
use crate::target::{MBlock, Opcode};

pub type Point = u32;

/// With no more blocks than this, any reverse postorder keeps the segments few.
const FEW_BLOCKS: usize = 100;

/// The points from `start` up to `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: Point,
    pub end: Point,
}

impl Span {
    #[inline]
    pub fn new(start: Point, end: Point) -> Span {
        Span { start, end }
    }

    #[inline]
    pub fn len(self) -> u32 {
        self.end - self.start
    }

    #[inline]
    pub fn intersection(self, other: Span) -> Option<Span> {
        let common = Span::new(self.start.max(other.start), self.end.min(other.end));
        (common.start < common.end).then_some(common)
    }
}

/// The gap after the instruction that `point` belongs to.
#[inline]
pub fn gap_after(point: Point) -> Point {
    (point | 1) + 1
}

#[derive(Clone, Copy, Default)]
pub struct BlockInfo {
    pub span: Span,
    pub frequency: f32,
    /// The instruction at the first point after the label.
    first_inst: u32,
}

#[derive(Default)]
pub struct Layout {
    pub graph: Graph,
    /// Valid after [`Layout::find_dominators`].
    pub dominators: Dominators,
    has_dominators: bool,
    pub loops: Loops,
    pub order: Vec<Node>,
    blocks: Vec<BlockInfo>,
    /// Indexed by half a point.
    block_at: Vec<Node>,
    stack: Vec<(Node, bool)>,
    visited: Vec<bool>,
}

impl Layout {
    pub fn compute(&mut self, func: &Function, flow: &mut ControlFlow) {
        std::mem::swap(&mut self.graph, &mut flow.graph);
        std::mem::swap(&mut self.loops, &mut flow.loops);
        self.has_dominators = false;
        if func.blocks.len() > FEW_BLOCKS {
            self.find_dominators();
            self.order_blocks();
        } else {
            self.order.clear();
            self.order.extend(self.graph.reverse_postorder());
        }
        self.number(func);
    }

    /// Most functions never need them.
    pub fn find_dominators(&mut self) {
        if !std::mem::replace(&mut self.has_dominators, true) {
            self.dominators.compute(&self.graph);
        }
    }

    /// A reverse postorder in which loop exits and dead ends come late, so that they make no holes in live ranges.
    fn order_blocks(&mut self) {
        self.order.clear();
        refill(&mut self.visited, self.graph.node_count(), false);
        self.stack.push((0, false));
        while let Some((block, is_finished)) = self.stack.pop() {
            if is_finished {
                self.order.push(block);
            } else if !std::mem::replace(&mut self.visited[block as usize], true) {
                self.stack.push((block, true));
                let first = self.stack.len();
                let unvisited = self.graph.successors(block).iter().filter(|&&next| !self.visited[next as usize]);
                self.stack.extend(unvisited.map(|&next| (next, false)));
                let importance = |next| (self.loops.depth(next), self.dominators.subtree(next).len());
                self.stack[first..].sort_by_key(|&(next, _)| std::cmp::Reverse(importance(next)));
            }
        }
        self.order.reverse();
    }

    fn number(&mut self, func: &Function) {
        refill(&mut self.blocks, func.blocks.len(), BlockInfo::default());
        self.block_at.clear();
        for &block in &self.order {
            let id = MBlock::from_u32(block);
            let (all, insts) = (&func.blocks[id].insts, func.insts_of(id));
            let has_incoming = insts[0].opcode == Opcode::INCOMING;
            let has_second_jump = func.edges_of(id).len() > 1 && insts[insts.len() - 1].opcode == Opcode::JUMP;
            let numbered = 1 + insts.len() - usize::from(has_incoming) - usize::from(has_second_jump);
            let start = self.end();
            self.block_at.resize(self.block_at.len() + numbered, block);
            self.blocks[block as usize] = BlockInfo {
                span: Span::new(start, self.end()),
                frequency: func.blocks[id].frequency.clamp(1e-9, 1e12),
                first_inst: all.start + u32::from(has_incoming),
            };
        }
    }

    /// The point after the last.
    pub fn end(&self) -> Point {
        2 * self.block_at.len() as u32
    }

    #[inline]
    pub fn block(&self, block: Node) -> &BlockInfo {
        &self.blocks[block as usize]
    }

    #[inline]
    pub fn block_at(&self, point: Point) -> Node {
        self.block_at[point as usize / 2]
    }

    /// The blocks that a span touches, each with the part that lies in it.
    #[inline]
    pub fn parts_of(&self, mut rest: Span) -> impl Iterator<Item = (Node, Span)> {
        std::iter::from_fn(move || {
            let block = (rest.start < rest.end).then(|| self.block_at(rest.start))?;
            let part = Span::new(rest.start, self.block(block).span.end.min(rest.end));
            rest.start = part.end;
            Some((block, part))
        })
    }

    #[inline]
    pub fn frequency_at(&self, point: Point) -> f32 {
        self.block(self.block_at(point)).frequency
    }

    #[inline]
    pub fn starts_block(&self, point: Point) -> bool {
        point == self.end() || self.block(self.block_at(point)).span.start == point
    }

    /// The instruction that a point outside a label belongs to.
    pub fn inst_at(&self, point: Point) -> usize {
        let block = self.block(self.block_at(point));
        (block.first_inst + (point - block.span.start) / 2 - 1) as usize
    }

    pub fn edge_frequency(&self, edge: u32) -> f32 {
        self.block(self.graph.source(edge)).frequency * self.graph.probability(edge)
    }
}

impl BlockInfo {
    /// The instructions that have points of their own.
    pub fn numbered(&self) -> Range<u32> {
        self.first_inst..self.first_inst + self.span.len() / 2 - 1
    }

    /// Each of those, with the point at which it reads.
    pub fn points(&self) -> impl Iterator<Item = (u32, Point)> + use<> {
        let (first, label) = (self.first_inst, self.span.start);
        self.numbered().map(move |inst| (inst, label + 2 + 2 * (inst - first)))
    }
}
