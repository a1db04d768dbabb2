//! Orders blocks by following the likeliest edge from each, one region at a time.
//!
//! A region is a loop, the rest of the function's usual code, or its cold code, which comes last. Within a region a
//! block waits for its predecessors unless one edge brings nearly all of its traffic, which keeps the arms of a
//! branch together and their jumps short.

use super::block_of;
use crate::analysis::{Graph, Loop, Loops, Node, refill};
use crate::mir::Function;

/// A block stops waiting when the edges still to come carry no more than this, relative to the one that is followed.
const NEGLIGIBLE_TRAFFIC: f32 = 0.25;
/// An edge is cold if it gets no more than this part of an even share.
const COLD_SHARE: f32 = 0.125;
/// Leaving a loop is always unlikely, so that needs stronger evidence.
const COLD_EXIT_SHARE: f32 = 0.0002;
/// A loop is rotated if that adds no more than this factor to its taken branches.
const ROTATION_TOLERANCE: f32 = 1.25;
/// A loop is aligned if its header runs this often for each entry to the function.
const ALIGNED_FREQUENCY: f32 = 2.0;

const USUAL: usize = 0;
const COLD: usize = 1;
const FIRST_LOOP: usize = 2;

#[derive(Default)]
pub(super) struct Order {
    blocks: Vec<BlockState>,
    /// For each region, the first of its members that may not be placed yet.
    first_waiting: Vec<Option<Node>>,
    open: Vec<OpenRegion>,
}

#[derive(Clone, Copy, Default)]
struct BlockState {
    is_hot: bool,
    is_placed: bool,
    /// The frequency of the forward edges from blocks that are not placed yet.
    traffic_to_come: f32,
    /// The region that picks it. For a loop's header, that is the one around the loop.
    member_of: usize,
    /// The next member of that region, in the old order.
    next_member: Option<Node>,
    /// Its place in the old order.
    rank: u32,
    /// The next block in the new order.
    next: Option<Node>,
}

#[derive(Clone, Copy)]
struct OpenRegion {
    region: usize,
    /// The block that was placed just before the region.
    before: Node,
    /// The last block so far that can leave the loop.
    last_exiting: Option<Node>,
}

struct Placer<'a> {
    func: &'a mut Function,
    graph: &'a Graph,
    loops: &'a Loops,
    state: &'a mut Order,
    last: Node,
}

impl Order {
    pub fn run(&mut self, func: &mut Function, graph: &Graph, loops: &Loops) {
        refill(&mut self.blocks, graph.node_count(), BlockState::default());
        refill(&mut self.first_waiting, FIRST_LOOP + loops.count(), None);
        let mut placer = Placer { func, graph, loops, state: self, last: graph.entry() };
        placer.measure_traffic();
        placer.list_members();
        placer.mark_placed(graph.entry());
        placer.place_region(USUAL);
        placer.place_region(COLD);
        func.order.clear();
        let chain = std::iter::successors(Some(graph.entry()), |&node| self.blocks[node as usize].next);
        func.order.extend(chain.map(block_of));
    }
}

impl Placer<'_> {
    fn block(&mut self, node: Node) -> &mut BlockState {
        &mut self.state.blocks[node as usize]
    }

    fn frequency(&self, node: Node) -> f32 {
        self.func.blocks[block_of(node)].frequency
    }

    fn traffic(&self, edge: u32) -> f32 {
        self.frequency(self.graph.source(edge)) * self.graph.probability(edge)
    }

    /// A block is hot if a path of edges that aren't cold leads to it.
    fn measure_traffic(&mut self) {
        let graph = self.graph;
        self.block(graph.entry()).is_hot = true;
        for &node in graph.reverse_postorder() {
            let (is_hot, ways) = (self.block(node).is_hot, graph.successors(node).len() as f32);
            for edge in graph.outgoing(node).filter(|&edge| !graph.is_back_edge(edge)) {
                let (to, traffic) = (graph.target(edge), self.traffic(edge));
                let least = if self.loops.is_exit(node, to) { COLD_EXIT_SHARE } else { COLD_SHARE };
                let is_usual = graph.probability(edge) * ways > least && !self.func.blocks[block_of(to)].is_landing_pad;
                let to = self.block(to);
                to.is_hot |= is_hot && is_usual;
                to.traffic_to_come += traffic;
            }
        }
    }

    fn list_members(&mut self) {
        for rank in (0..self.func.order.len()).rev() {
            let node = self.func.order[rank].as_u32();
            let innermost = self.loops.innermost(node);
            let around =
                if self.loops.is_header(node) { innermost.and_then(|id| self.loops.parent(id)) } else { innermost };
            let member_of = self.region_within(around, node);
            let next_member = self.state.first_waiting[member_of].replace(node);
            let block = self.block(node);
            (block.member_of, block.next_member, block.rank) = (member_of, next_member, rank as u32);
        }
    }

    /// A cold block of a hot loop is placed with the rest of the cold code.
    fn region_within(&self, around: Option<Loop>, node: Node) -> usize {
        let is_hot = |node: Node| self.state.blocks[node as usize].is_hot;
        match around {
            Some(id) if is_hot(self.loops.header(id)) == is_hot(node) => FIRST_LOOP + id as usize,
            _ if is_hot(node) => USUAL,
            _ => COLD,
        }
    }

    fn place_region(&mut self, region: usize) {
        self.state.open.push(OpenRegion { region, before: self.last, last_exiting: None });
        while let Some(&open) = self.state.open.last() {
            match self.best_successor(open.region).or_else(|| self.first_waiting(open.region)) {
                Some(node) => self.place(node),
                None => {
                    self.state.open.pop();
                    if open.region >= FIRST_LOOP {
                        self.close_loop(open);
                    }
                }
            }
        }
    }

    fn best_successor(&self, region: usize) -> Option<Node> {
        // Nothing falls out of a jump through a table.
        let edges = Some(self.graph.outgoing(self.last)).filter(|edges| edges.len() <= 2)?;
        let candidates = edges.filter_map(|edge| {
            let (to, traffic) = (self.graph.target(edge), self.traffic(edge));
            let block = &self.state.blocks[to as usize];
            let is_ready = block.traffic_to_come <= traffic * NEGLIGIBLE_TRAFFIC;
            (!block.is_placed && block.member_of == region && is_ready).then_some((traffic, block.rank, to))
        });
        candidates.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1))).map(|(_, _, to)| to)
    }

    fn first_waiting(&mut self, region: usize) -> Option<Node> {
        while let Some(node) = self.state.first_waiting[region] {
            let block = *self.block(node);
            self.state.first_waiting[region] = block.next_member;
            if !block.is_placed {
                return Some(node);
            }
        }
        None
    }

    fn place(&mut self, node: Node) {
        if let Some(id) = self.loops.innermost(node).filter(|_| self.loops.is_header(node)) {
            self.state.open.push(OpenRegion {
                region: FIRST_LOOP + id as usize,
                before: self.last,
                last_exiting: None,
            });
        }
        self.block(self.last).next = Some(node);
        self.last = node;
        self.mark_placed(node);
        let is_usual_exit = |&to: &Node| self.loops.is_exit(node, to) && self.state.blocks[to as usize].is_hot;
        if matches!(self.graph.successors(node), [a, b] if is_usual_exit(a) || is_usual_exit(b))
            && let Some(open) = self.state.open.last_mut()
        {
            open.last_exiting = Some(node);
        }
    }

    fn mark_placed(&mut self, node: Node) {
        self.block(node).is_placed = true;
        for edge in self.graph.outgoing(node) {
            let traffic = self.traffic(edge);
            self.block(self.graph.target(edge)).traffic_to_come -= traffic;
        }
    }

    fn close_loop(&mut self, open: OpenRegion) {
        let header = self.loops.header((open.region - FIRST_LOOP) as Loop);
        let mut top = header;
        // If the loop ends in a jump to its header, what follows its last exit moves to the top instead.
        if let Some(exiting) = open.last_exiting
            && let Some(rest) = self.block(exiting).next
            && self.graph.successors(self.last) == [header]
            && self.traffic_between(exiting, rest) <= self.frequency(self.last) * ROTATION_TOLERANCE
        {
            self.block(open.before).next = Some(rest);
            self.block(self.last).next = Some(header);
            self.block(exiting).next = None;
            (top, self.last) = (rest, exiting);
        }
        if self.block(header).is_hot && self.frequency(header) >= ALIGNED_FREQUENCY {
            self.func.aligned_blocks.insert(block_of(top));
        }
    }

    fn traffic_between(&self, from: Node, to: Node) -> f32 {
        self.graph.outgoing(from).filter(|&edge| self.graph.target(edge) == to).map(|edge| self.traffic(edge)).sum()
    }
}
