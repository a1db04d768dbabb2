//! What one piece stands to gain or lose in each block, worked out only for the blocks that a cut gets to.

use super::bundles::{Bundles, Member};
use super::cut::Cut;
use crate::analysis::{Edge, Graph, Node, refill};
use crate::regalloc::assign::{Assigner, Probe};
use crate::regalloc::layout::{Span, gap_after};
use crate::regalloc::pieces::Piece;
use crate::regalloc::registers::Mask;
use crate::regalloc::values::{Backing, Use};
use crate::regalloc::{NONE, Run};

/// A store, in loads.
const STORE_COST: f32 = 0.8;
/// A move away from any use costs this much more than one next to it, so that ties end in short regions.
const DETOUR: f32 = 1.02;
/// A move on a bridge costs this much more, for the block that it needs.
const EDGE_BLOCK: f32 = 1.25;
const FORBIDDEN: f32 = -1e30;

/// A block, as far as the piece is concerned.
#[derive(Clone, Copy)]
pub struct Block {
    pub id: Node,
    pub span: Span,
    pub frequency: f32,
    pub spans: Run,
    pub uses: Run,
    /// The nodes of the cut at its ends, or `NONE` where the piece isn't live.
    pub entry: u32,
    pub exit: u32,
    /// The candidates that are clear wherever the piece is live in it; up to its first use; from its last use on.
    pub clear: Mask,
    pub clear_head: Mask,
    pub clear_tail: Mask,
    /// The candidates for which `clear` is known.
    probed: Mask,
    /// What its uses save if the value arrives in a clear register, and if it leaves in one.
    pub head_gain: f32,
    pub tail_gain: f32,
    /// How often a parameter that starts here is copied from another web. That use is not among `uses`.
    filled: f32,
    /// In the cut at hand.
    is_linked: bool,
}

/// A bundle, as a node of the cuts.
pub struct CutNode {
    bundle: u32,
    /// The first of its members that the cut at hand hasn't been told of.
    unread: u32,
}

/// An edge between two nodes, along which the piece is live.
pub struct Bridge {
    edge: Edge,
    pub from: u32,
    pub to: u32,
}

/// The costs of one piece's moves, for each time that they run.
#[derive(Clone, Copy, Default)]
struct Prices {
    load: f32,
    /// How often its definitions run. A store never needs to run more often.
    definitions: f32,
}

impl Prices {
    fn store(self, frequency: f32) -> f32 {
        STORE_COST * frequency.min(self.definitions)
    }
}

/// The problem of holding a piece in any of some registers.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub assigner: &'a Assigner<'a>,
    pub bundles: &'a Bundles,
    pub piece: &'a Piece,
    pub probe: Probe<'a>,
    pub registers: Mask,
    /// What holding one costs for each point that runs, in loads.
    pub rent: f32,
}

#[derive(Default)]
pub struct Survey {
    /// Those with uses come first.
    pub blocks: Vec<Block>,
    used_blocks: usize,
    /// For each block of the function, its index in `blocks`.
    index_of: Vec<u32>,
    /// Those at the ends of blocks with uses come first.
    pub nodes: Vec<CutNode>,
    used_nodes: usize,
    /// For each bundle, its node.
    node_of: Vec<u32>,
    /// Those that any cut has met.
    pub bridges: Vec<Bridge>,
    /// By edge, in the cut at hand.
    is_bridge_linked: Vec<bool>,
    prices: Prices,
}

impl Survey {
    pub fn start_function(&mut self, graph: &Graph, bundles: &Bundles) {
        refill(&mut self.index_of, graph.node_count(), NONE);
        refill(&mut self.is_bridge_linked, graph.edge_count(), false);
        self.bridges.clear();
        refill(&mut self.node_of, bundles.limit(), NONE);
        self.blocks.clear();
        self.nodes.clear();
    }

    /// Forgets the last piece, and finds the blocks in which this one has uses.
    pub fn start_piece(&mut self, assigner: &Assigner, bundles: &Bundles, piece: &Piece) {
        self.blocks.drain(..).for_each(|block| self.index_of[block.id as usize] = NONE);
        self.nodes.drain(..).for_each(|node| self.node_of[node.bundle as usize] = NONE);
        self.bridges.drain(..).for_each(|bridge| self.is_bridge_linked[bridge.edge as usize] = false);
        let (web, all) = (&assigner.webs.list[piece.web as usize], &assigner.webs.uses);
        let definitions = all[web.uses.range()].iter().filter(|entry| entry.defines());
        self.prices = Prices {
            load: if web.backing == Backing::Recipe { 0.5 } else { 1.0 },
            definitions: definitions.map(|entry| entry.frequency).sum(),
        };
        let mut rest = piece.uses;
        while let Some(first) = all[rest.range()].first() {
            let index = self.block(assigner, bundles, piece, assigner.layout.block_at(first.point));
            let block = &mut self.blocks[index];
            let count = all[rest.range()].iter().take_while(|entry| entry.point < block.span.end).count() as u32;
            let is_filled = first.point == block.span.start;
            block.filled = if is_filled { first.frequency } else { 0.0 };
            block.uses = Run { start: rest.start + u32::from(is_filled), end: rest.start + count };
            let uses = &all[block.uses.range()];
            block.head_gain = self.prices.load * uses.iter().map(|entry| entry.frequency).fold(0.0, f32::max);
            block.tail_gain = if uses.iter().any(Use::defines) { self.prices.store(block.frequency) } else { 0.0 };
            rest.start += count;
        }
        (self.used_blocks, self.used_nodes) = (self.blocks.len(), self.nodes.len());
    }

    pub fn used_blocks(&self) -> &[Block] {
        &self.blocks[..self.used_blocks]
    }

    pub fn has_uses(&self, block: Node) -> bool {
        (self.index_of[block as usize] as usize) < self.used_blocks
    }

    /// The index of a block, which is added if it is new.
    #[inline(always)]
    fn block(&mut self, assigner: &Assigner, bundles: &Bundles, piece: &Piece, id: Node) -> usize {
        if self.index_of[id as usize] == NONE {
            self.index_of[id as usize] = self.blocks.len() as u32;
            let (span, frequency) = (assigner.layout.block(id).span, assigner.layout.block(id).frequency);
            let spans = assigner.pieces.touching(piece.spans, span);
            let live = &assigner.pieces.spans[spans.range()];
            let is_live_in = live.first().is_some_and(|first| first.start <= span.start);
            let is_live_out = live.last().is_some_and(|last| last.end >= span.end);
            let entry = if is_live_in { self.node(bundles, bundles.at_entry(id)) } else { NONE };
            let exit = if is_live_out { self.node(bundles, bundles.at_exit(id)) } else { NONE };
            self.blocks.push(Block { id, span, frequency, spans, entry, exit, ..Block::UNUSED });
        }
        self.index_of[id as usize] as usize
    }

    #[inline(always)]
    fn node(&mut self, bundles: &Bundles, bundle: u32) -> u32 {
        if self.node_of[bundle as usize] == NONE {
            self.node_of[bundle as usize] = self.nodes.len() as u32;
            self.nodes.push(CutNode { bundle, unread: bundles.first(bundle) });
        }
        self.node_of[bundle as usize]
    }

    /// Finds out where the candidates are clear around the uses, and returns those that serve some use.
    pub fn probe_uses(&mut self, probe: Probe, all_uses: &[Use], candidates: Mask) -> Mask {
        let mut useful = 0;
        for block in &mut self.blocks {
            (block.clear, block.probed) = (0, 0);
            let uses = &all_uses[block.uses.range()];
            let (Some(first), Some(last)) = (uses.first(), uses.last()) else { continue };
            let clear = |window, among| probe.clear_among(block.spans, window, among);
            if block.entry != NONE {
                block.clear_head = clear(Span::new(block.span.start, gap_after(first.point)), candidates);
            }
            if block.exit != NONE {
                block.clear_tail = clear(Span::new(last.point & !1, block.span.end), candidates);
            }
            (block.clear, block.probed) = (clear(block.span, block.clear_head & block.clear_tail), Mask::MAX);
            useful |= block.clear_head | block.clear_tail;
        }
        useful
    }

    /// Starts a cut with what the blocks with uses say. All that [`Survey::describe`] adds later is costs.
    pub fn pose(&mut self, question: &Question, cut: &mut Cut) {
        cut.reset(self.used_nodes);
        self.nodes.iter_mut().for_each(|node| node.unread = question.bundles.first(node.bundle));
        self.blocks.iter_mut().for_each(|block| block.is_linked = false);
        self.bridges.iter().for_each(|bridge| self.is_bridge_linked[bridge.edge as usize] = false);
        for block in &mut self.blocks[..self.used_blocks] {
            block.weigh(question, self.prices, cut, false);
            block.weigh(question, self.prices, cut, true);
        }
    }

    /// See [`Describe`](super::cut::Describe).
    #[inline(always)]
    pub fn describe(&mut self, question: &Question, cut: &mut Cut, node: u32, floor: f32) -> i64 {
        let mut work = 0;
        while cut.gain(node) > floor
            && let Some((member, next)) = question.bundles.member(self.nodes[node as usize].unread)
        {
            self.nodes[node as usize].unread = next;
            self.add_member(question, cut, member);
            work += 2;
        }
        work
    }

    fn add_member(&mut self, question: &Question, cut: &mut Cut, member: Member) {
        let (id, is_exit) = match member {
            Member::Entry(id) => (id, false),
            Member::Exit(id) => (id, true),
            Member::Bridge(edge) => return self.add_bridge(question, cut, edge),
        };
        let index = self.block(question.assigner, question.bundles, question.piece, id);
        if index >= self.used_blocks {
            self.blocks[index].weigh(question, self.prices, cut, is_exit);
        }
    }

    fn add_bridge(&mut self, question: &Question, cut: &mut Cut, edge: Edge) {
        let Question { assigner, bundles, piece, .. } = *question;
        let (layout, graph) = (assigner.layout, &assigner.layout.graph);
        let [source, target] =
            [graph.source(edge), graph.target(edge)].map(|id| self.block(assigner, bundles, piece, id));
        let (from, to) = (self.blocks[source].exit, self.blocks[target].entry);
        if from != NONE && to != NONE && !std::mem::replace(&mut self.is_bridge_linked[edge as usize], true) {
            let frequency = layout.edge_frequency(edge);
            cut.link(from, to, EDGE_BLOCK * self.prices.store(frequency), EDGE_BLOCK * self.prices.load * frequency);
            self.bridges.push(Bridge { edge, from, to });
        }
    }
}

impl Block {
    const UNUSED: Block = Block {
        id: 0,
        span: Span { start: 0, end: 0 },
        frequency: 0.0,
        spans: Run { start: 0, end: 0 },
        uses: Run { start: 0, end: 0 },
        entry: NONE,
        exit: NONE,
        clear: 0,
        clear_head: 0,
        clear_tail: 0,
        probed: 0,
        head_gain: 0.0,
        tail_gain: 0.0,
        filled: 0.0,
        is_linked: false,
    };

    /// Adds what it gains if one of its ends is in a register. If it just passes the value on, it links its ends.
    #[inline(always)]
    fn weigh(&mut self, question: &Question, prices: Prices, cut: &mut Cut, is_exit: bool) {
        let Question { probe, registers, rent, .. } = *question;
        let node = if is_exit { self.exit } else { self.entry };
        if node == NONE {
            return;
        }
        let is_whole = self.entry != NONE && self.exit != NONE && self.spans.len() == 1;
        let unknown = registers & !self.probed;
        self.probed |= registers;
        self.clear |= match unknown {
            0 => 0,
            _ if is_whole => probe.clear_throughout(self.id, unknown),
            _ => probe.clear_among(self.spans, self.span, unknown),
        };
        let (load, store) = (prices.load * self.frequency * DETOUR, prices.store(self.frequency) * DETOUR);
        let (is_clear, last) = (self.clear & registers != 0, Span::new(self.span.end - 2, self.span.end));
        let gain = match is_exit {
            _ if is_clear && is_whole && self.uses.is_empty() => {
                if !std::mem::replace(&mut self.is_linked, true) {
                    cut.link(self.entry, self.exit, store, load);
                }
                0.0
            }
            false if self.clear_head & registers != 0 => self.head_gain,
            false => -store,
            true if self.clear_tail & registers != 0 => self.tail_gain,
            true if is_clear || probe.clear_among(self.spans, last, registers) != 0 => -load,
            true => FORBIDDEN,
        };
        let filling = if is_exit { 0.0 } else { STORE_COST * self.filled };
        cut.add_gain(node, gain + filling - rent * self.frequency * self.span.len() as f32 / 2.0);
    }
}
