//! Splits a piece by region: finds the part of the flow graph in which a register pays most.
//!
//! Edges that share a source or a target form a *bundle*. A value is in the register on all edges of a bundle or on
//! none, so its moves lie inside blocks. Each block in which the piece is live says what it gains or loses if the
//! bundles at its ends are in the register, and a minimum cut picks the best set of them.

use smallvec::SmallVec;

use super::assign::{Assigner, Probe, SAVE_COST};
use super::cut::Cut;
use super::grid::Grid;
use super::layout::{Layout, Span, gap_after};
use super::pieces::{Piece, Stage};
use super::registers::{Mask, bits};
use super::values::{Backing, Use, Wish};
use super::{NONE, Run};
use crate::analysis::{Edge, Node, refill};

/// How many of the most promising registers get a cut of their own.
const CANDIDATES: usize = 3;
/// A piece that is live in more blocks than this tries one register fewer.
const MANY_BLOCKS: usize = 200;
/// Registers are ranked without the blocks that only pass the piece on and run less often than this share of its cost.
const NEGLIGIBLE: f32 = 1.0 / 64.0;
/// A piece is split around loops only if memory would cost it this many loads.
const HOT: f32 = 3.0;
/// A store, in loads.
const STORE_COST: f32 = 0.8;
/// A move away from any use costs this much more than one next to it, so that ties end in short regions.
const DETOUR: f32 = 1.02;
/// A move on an edge that stands apart costs this much more, for the block that it needs.
const EDGE_BLOCK: f32 = 1.25;
/// What holding a register that others want costs for each point that runs, in loads.
const RENT: f32 = 1.0 / 256.0;
/// No other register is tried once one saves this share of what that might.
const GOOD_ENOUGH: f32 = 0.8;
const FORBIDDEN: f32 = -1e30;

/// A block in which the piece is live.
#[derive(Clone, Copy)]
struct LiveBlock {
    block: Node,
    span: Span,
    frequency: f32,
    spans: Run,
    uses: Run,
    /// The nodes of the cut at its ends, or `NONE` where the piece isn't live.
    entry: u32,
    exit: u32,
    /// The candidates that are clear wherever the piece is live in it; up to its first use; from its last use on.
    clear: Mask,
    clear_head: Mask,
    clear_tail: Mask,
    /// The candidates for which `clear` is known.
    probed: Mask,
    /// How often a parameter that starts here is copied from another web. That use is not among `uses`.
    filled: f32,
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

#[derive(Default)]
pub struct Regions {
    /// The bundle at the entry and at the exit of each block. Empty until it is needed.
    bundles: Vec<u32>,
    /// The edges that are in no bundle, in the order of their sources.
    apart: Vec<Edge>,
    /// Those along which the piece is live: the nodes at their ends, and their frequency.
    bridges: Vec<(u32, u32, f32)>,
    /// For each bundle, its node in the cut.
    node_of: Vec<u32>,
    /// For each node, its bundle.
    nodes: Vec<u32>,
    live: Vec<LiveBlock>,
    prices: Prices,
    cut: Cut,
    best: Cut,
    /// The chosen stretches, each with a node of its region.
    windows: Vec<(u32, Span)>,
    /// Union-find over nodes.
    components: Vec<u32>,
}

fn find(parents: &mut [u32], mut index: u32) -> u32 {
    while parents[index as usize] != index {
        parents[index as usize] = parents[parents[index as usize] as usize];
        index = parents[index as usize];
    }
    index
}

fn unite(parents: &mut [u32], a: u32, b: u32) {
    let (a, b) = (find(parents, a), find(parents, b));
    parents[a.max(b) as usize] = a.min(b);
}

/// A critical edge into or out of a loop is in no bundle, or its moves would run on every turn.
fn stands_apart(layout: &Layout, edge: Edge) -> bool {
    let (graph, source, target) = (&layout.graph, layout.graph.source(edge), layout.graph.target(edge));
    let busiest = layout.block(source).frequency.max(layout.block(target).frequency);
    layout.loops.innermost(source) != layout.loops.innermost(target)
        && graph.outgoing(source).len() > 1
        && graph.incoming(target).len() > 1
        && 4.0 * layout.edge_frequency(edge) < busiest
}

impl LiveBlock {
    #[inline(always)]
    fn probe(&mut self, probe: Probe, candidates: Mask) {
        if candidates & !self.probed != 0 {
            self.clear |= probe.clear_among(self.spans, self.span, candidates & !self.probed);
            self.probed |= candidates;
        }
    }
}

impl Regions {
    /// Starts on a new function.
    pub fn forget(&mut self) {
        self.bundles.clear();
    }

    fn find_bundles(&mut self, layout: &Layout) {
        let count = 2 * layout.graph.node_count() as u32;
        self.bundles.extend(0..count);
        self.apart.clear();
        for &block in &layout.order {
            for edge in layout.graph.outgoing(block) {
                if stands_apart(layout, edge) {
                    self.apart.push(edge);
                } else {
                    unite(&mut self.bundles, 2 * block + 1, 2 * layout.graph.target(edge));
                }
            }
        }
        for end in 0..count {
            self.bundles[end as usize] = find(&mut self.bundles, end);
        }
        refill(&mut self.node_of, count as usize, NONE);
        self.nodes.clear();
    }

    /// Returns whether it has replaced the piece.
    pub fn split(&mut self, assigner: &mut Assigner, piece: &Piece) -> bool {
        if self.bundles.is_empty() {
            self.find_bundles(assigner.layout);
        }
        let uses = &assigner.webs.uses[piece.uses.range()];
        let is_in_loop = |entry: &Use| assigner.layout.loops.depth(assigner.layout.block_at(entry.point)) > 0;
        let has_loops = piece.cost >= HOT && uses.iter().any(is_in_loop);
        if piece.stage == Stage::Remainder && !has_loops {
            return false;
        }
        self.collect(assigner, piece);
        piece.stage == Stage::Global && self.split_for_register(assigner, piece)
            || has_loops && self.split_around_loops(assigner, piece)
    }

    #[inline(always)]
    fn node(&mut self, end: u32) -> u32 {
        let bundle = self.bundles[end as usize];
        if self.node_of[bundle as usize] == NONE {
            self.node_of[bundle as usize] = self.nodes.len() as u32;
            self.nodes.push(bundle);
        }
        self.node_of[bundle as usize]
    }

    fn collect(&mut self, assigner: &mut Assigner, piece: &Piece) {
        for bundle in self.nodes.drain(..) {
            self.node_of[bundle as usize] = NONE;
        }
        self.live.clear();
        let (spans, uses) = (&assigner.pieces.spans, &assigner.webs.uses);
        let (mut next_span, mut next_use, mut point) = (piece.spans.start, piece.uses.start, 0);
        while next_span < piece.spans.end {
            point = point.max(spans[next_span as usize].start);
            let block = assigner.layout.block_at(point);
            let info = assigner.layout.block(block);
            let inside = spans[next_span as usize..piece.spans.end as usize].iter();
            let count = inside.take_while(|span| span.start < info.span.end).count() as u32;
            let used = uses[next_use as usize..piece.uses.end as usize].iter();
            let use_count = used.take_while(|entry| entry.point < info.span.end).count() as u32;
            let filled = uses.get(next_use as usize).filter(|entry| use_count > 0 && entry.point == info.span.start);
            let last_end = spans[(next_span + count - 1) as usize].end;
            let entry = if point == info.span.start { self.node(2 * block) } else { NONE };
            let exit = if last_end >= info.span.end { self.node(2 * block + 1) } else { NONE };
            self.live.push(LiveBlock {
                block,
                span: info.span,
                frequency: info.frequency,
                spans: Run { start: next_span, end: next_span + count },
                uses: Run { start: next_use + u32::from(filled.is_some()), end: next_use + use_count },
                entry,
                exit,
                clear: 0,
                clear_head: 0,
                clear_tail: 0,
                probed: 0,
                filled: filled.map_or(0.0, |entry| entry.frequency),
            });
            next_span += count - u32::from(last_end > info.span.end);
            next_use += use_count;
            point = info.span.end;
        }
        assigner.budget -= 4 * self.live.len() as i64;
        self.find_bridges(assigner, piece);
        let uses = &assigner.webs.uses;

        let web = &assigner.webs.list[piece.web as usize];
        let definitions = uses[web.uses.range()].iter().filter(|entry| entry.defines());
        self.prices = Prices {
            load: if web.backing == Backing::Recipe { 0.5 } else { 1.0 },
            definitions: definitions.map(|entry| entry.frequency).sum(),
        };
        assigner.budget -= web.uses.len() as i64;
    }

    fn find_bridges(&mut self, assigner: &mut Assigner, piece: &Piece) {
        let (layout, hull) = (assigner.layout, assigner.pieces.hull(piece));
        let end_of = |&edge: &Edge| layout.block(layout.graph.source(edge)).span.end;
        let is_live = |point| !assigner.pieces.touching(piece.spans, Span::new(point, point + 1)).is_empty();
        let inside = &self.apart[self.apart.partition_point(|edge| end_of(edge) <= hull.start)..];
        let inside = &inside[..inside.partition_point(|edge| end_of(edge) <= hull.end)];
        self.bridges.clear();
        for &edge in inside {
            let (source, target) = (layout.graph.source(edge), layout.graph.target(edge));
            let [from, to] = [2 * source + 1, 2 * target].map(|end| self.node_of[self.bundles[end as usize] as usize]);
            if from != NONE
                && to != NONE
                && from != to
                && is_live(end_of(&edge) - 1)
                && is_live(layout.block(target).span.start)
            {
                self.bridges.push((from, to, layout.edge_frequency(edge)));
            }
        }
        assigner.budget -= inside.len() as i64;
    }

    /// The registers that suit all of a piece's uses.
    fn candidates(assigner: &Assigner, piece: &Piece) -> Mask {
        let all = assigner.registers.candidates(assigner.webs.list[piece.web as usize].ty);
        assigner.webs.uses[piece.uses.range()].iter().fold(all, |left, entry| match entry.wish {
            Wish::Class(class) => left & assigner.registers.class(class),
            _ => left,
        })
    }

    /// Finds out where the candidates are clear, and returns those that serve some use.
    fn probe(&mut self, assigner: &Assigner, grid: &Grid, piece: &Piece, candidates: Mask) -> Mask {
        let (mut useful, probe) = (0, assigner.probe(grid, piece));
        for live in &mut self.live {
            (live.clear, live.probed) = (0, 0);
            let uses = &assigner.webs.uses[live.uses.range()];
            let (Some(first), Some(last)) = (uses.first(), uses.last()) else { continue };
            let clear = |window, among| probe.clear_among(live.spans, window, among);
            if live.entry != NONE {
                live.clear_head = clear(Span::new(live.span.start, gap_after(first.point)), candidates);
            }
            if live.exit != NONE {
                live.clear_tail = clear(Span::new(last.point & !1, live.span.end), candidates);
            }
            (live.clear, live.probed) = (clear(live.span, live.clear_head | live.clear_tail), Mask::MAX);
            useful |= live.clear_head | live.clear_tail;
        }
        for live in self.live.iter_mut().filter(|live| live.frequency >= NEGLIGIBLE * piece.cost) {
            live.probe(probe, useful);
        }
        useful
    }

    /// What a block with uses saves if the value arrives in a clear register, and if it leaves in one.
    fn savings(prices: Prices, assigner: &Assigner, live: &LiveBlock) -> (f32, f32) {
        let uses = &assigner.webs.uses[live.uses.range()];
        let writes = uses.iter().any(Use::defines);
        let frequency = uses.iter().map(|entry| entry.frequency).fold(0.0, f32::max);
        (prices.load * frequency, if writes { prices.store(live.frequency) } else { 0.0 })
    }

    /// The registers most likely to give a good region, each with a bound on what it saves.
    fn rank(&self, assigner: &Assigner, piece: &Piece, useful: Mask) -> SmallVec<[(u8, f32, f32); 16]> {
        let (mut gains, mut bonuses) = ([0.0f32; Mask::BITS as usize], [0.0f32; Mask::BITS as usize]);
        let mut open = [0.0f32; Mask::BITS as usize];
        let mut total = 0.0;
        for live in self.live.iter().filter(|live| live.probed != 0) {
            total += live.frequency;
            bits(live.clear).for_each(|bit| open[usize::from(bit)] += live.frequency);
            if !live.uses.is_empty() {
                let (head, tail) = Self::savings(self.prices, assigner, live);
                bits(live.clear_head).for_each(|bit| gains[usize::from(bit)] += head);
                bits(live.clear_tail).for_each(|bit| gains[usize::from(bit)] += tail);
            }
        }
        for (bit, frequency) in assigner.hints(piece, useful) {
            bonuses[usize::from(bit)] = 0.1 * frequency;
        }
        let untouched = assigner.matrix.untouched[usize::from(piece.bank)];
        let score = |bit: u8| {
            let index = usize::from(bit);
            let gain = gains[index] - if untouched >> bit & 1 != 0 { SAVE_COST } else { 0.0 };
            let loss = (total - open[index]).max(0.0);
            (bit, gain, gain * gain / (gain + loss) + bonuses[index])
        };
        let mut ranked: SmallVec<_> = bits(useful).map(score).filter(|&(_, gain, _)| gain > 0.0).collect();
        ranked.sort_by(|a: &(u8, f32, f32), b| b.2.total_cmp(&a.2));
        // Registers that look the same here would nearly always give the same cut.
        ranked.dedup_by_key(|&mut (bit, gain, _)| (gain, open[usize::from(bit)]));
        ranked.truncate(CANDIDATES - usize::from(self.live.len() > MANY_BLOCKS));
        ranked
    }

    /// States the problem of holding the piece in any of some registers.
    fn pose(&mut self, assigner: &Assigner, grid: &Grid, piece: &Piece, registers: Mask, rent: f32) {
        let probe = assigner.probe(grid, piece);
        self.cut.reset(self.nodes.len());
        for &(from, to, frequency) in &self.bridges {
            self.cut.link(
                from,
                to,
                EDGE_BLOCK * self.prices.store(frequency),
                EDGE_BLOCK * self.prices.load * frequency,
            );
        }
        for live in &mut self.live {
            live.probe(probe, registers);
            let (load, store) =
                (self.prices.load * live.frequency * DETOUR, self.prices.store(live.frequency) * DETOUR);
            let is_clear = live.clear & registers != 0;
            let (mut entry_gain, mut exit_gain) = (-store, -load);
            if !live.uses.is_empty() {
                let (head, tail) = Self::savings(self.prices, assigner, live);
                if live.clear_head & registers != 0 {
                    entry_gain = head;
                }
                if live.clear_tail & registers != 0 {
                    exit_gain = tail;
                }
            } else if is_clear && live.entry != NONE && live.exit != NONE && live.spans.len() == 1 {
                (entry_gain, exit_gain) = (0.0, 0.0);
                if live.entry != live.exit {
                    self.cut.link(live.entry, live.exit, store, load);
                }
            }
            let rent = rent * live.frequency * live.span.len() as f32 / 2.0;
            if live.entry != NONE {
                self.cut.add_gain(live.entry, entry_gain + STORE_COST * live.filled - rent);
            }
            if live.exit != NONE {
                let last = Span::new(live.span.end - 2, live.span.end);
                let is_taken = !is_clear && probe.clear_among(live.spans, last, registers) == 0;
                self.cut.add_gain(live.exit, if is_taken { FORBIDDEN } else { exit_gain - rent });
            }
        }
    }

    fn split_for_register(&mut self, assigner: &mut Assigner, piece: &Piece) -> bool {
        let useful = self.probe(assigner, &assigner.matrix.busy, piece, Self::candidates(assigner, piece));
        let untouched = assigner.matrix.untouched[usize::from(piece.bank)];
        let (mut best, mut most) = (None, 0.0);
        for (bit, bound, _) in self.rank(assigner, piece, useful) {
            if bound * GOOD_ENOUGH <= most {
                continue;
            }
            self.pose(assigner, &assigner.matrix.busy, piece, 1 << bit, 0.0);
            let Some(saved) = self.cut.solve(&mut assigner.budget) else { break };
            let saved = saved - if untouched >> bit & 1 != 0 { SAVE_COST } else { 0.0 };
            if saved > most {
                (best, most) = (Some(bit), saved);
                std::mem::swap(&mut self.cut, &mut self.best);
            }
        }
        let Some(bit) = best else { return false };
        self.choose_windows(assigner, &assigner.matrix.busy, piece, 1 << bit);
        let Some(region) = carve(assigner, piece, self.windows.iter().map(|window| window.1), Stage::Global) else {
            return false;
        };
        assigner.assign(region, bit);
        self.add_remainder(assigner, piece);
        assigner.stats.region_splits += 1;
        true
    }

    /// Cuts out the regions where uses are dense, whoever holds the registers there. They weigh more than the whole,
    /// and may evict what it couldn't.
    fn split_around_loops(&mut self, assigner: &mut Assigner, piece: &Piece) -> bool {
        let useful = self.probe(assigner, &assigner.matrix.fixed, piece, Self::candidates(assigner, piece));
        self.pose(assigner, &assigner.matrix.fixed, piece, useful, RENT);
        if !self.cut.solve(&mut assigner.budget).is_some_and(|saved| saved > 0.0) {
            return false;
        }
        std::mem::swap(&mut self.cut, &mut self.best);
        self.choose_windows(assigner, &assigner.matrix.fixed, piece, useful);
        for window in &mut self.windows {
            window.0 = find(&mut self.components, window.0);
        }
        let mut by_region = self.windows.clone();
        by_region.sort_by_key(|window| window.0);
        let regions = || by_region.chunk_by(|a, b| a.0 == b.0);
        let size = |windows: &[(u32, Span)]| windows.iter().map(|window| window.1.len()).sum::<u32>();
        if regions().any(|windows| size(windows) >= piece.size - piece.size / 8) {
            return false;
        }
        for windows in regions() {
            let region = carve(assigner, piece, windows.iter().map(|window| window.1), Stage::Global);
            assigner.queues.urgent.extend(region);
        }
        for window in self.outside() {
            assigner.split_by_block(piece, uses_in(assigner, piece, window));
        }
        assigner.stats.loop_splits += 1;
        true
    }

    /// Turns the best cut into stretches of code.
    fn choose_windows(&mut self, assigner: &Assigner, grid: &Grid, piece: &Piece, registers: Mask) {
        let probe = assigner.probe(grid, piece);
        self.windows.clear();
        self.components.clear();
        self.components.extend(0..self.nodes.len() as u32);
        for &(from, to, _) in
            self.bridges.iter().filter(|bridge| self.best.in_register(bridge.0) && self.best.in_register(bridge.1))
        {
            unite(&mut self.components, from, to);
        }
        for live in &self.live {
            let [arrives, leaves] = [live.entry, live.exit].map(|node| node != NONE && self.best.in_register(node));
            if arrives && leaves && live.clear & registers != 0 {
                unite(&mut self.components, live.entry, live.exit);
                self.windows.push((live.entry, live.span));
                continue;
            }
            let is_clear = |window| {
                let spans = assigner.pieces.touching(live.spans, window);
                probe.clear_among(spans, window, registers) != 0
            };
            let uses = &assigner.webs.uses[live.uses.range()];
            let mut head = Span::new(live.span.start, live.span.start);
            if arrives {
                let ends = [head.start + 2].into_iter().chain(uses.iter().map(|entry| gap_after(entry.point)));
                for end in ends {
                    if end > head.end && !is_clear(Span::new(head.end, end)) {
                        break;
                    }
                    head.end = end;
                }
                self.windows.extend((head.len() > 0).then_some((live.entry, head)));
            }
            if leaves {
                let mut tail = Span::new(live.span.end, live.span.end);
                // A load between a comparison and its branch would keep the two from fusing.
                let branches = assigner.layout.graph.successors(live.block).len() > 1 && live.span.len() > 4;
                let ends = [tail.end - 2, tail.end - if branches { 4 } else { 2 }];
                for start in ends.into_iter().chain(uses.iter().rev().map(|entry| entry.point & !1)) {
                    if start < head.end || start < tail.start && !is_clear(Span::new(start, tail.start)) {
                        break;
                    }
                    tail.start = tail.start.min(start);
                }
                self.windows.extend((tail.len() > 0).then_some((live.exit, tail)));
            }
        }
    }

    /// The stretches between the windows.
    fn outside(&self) -> impl Iterator<Item = Span> {
        let starts = [0].into_iter().chain(self.windows.iter().map(|window| window.1.end));
        let ends = self.windows.iter().map(|window| window.1.start).chain([NONE]);
        starts.zip(ends).filter(|(start, end)| start < end).map(|(start, end)| Span::new(start, end))
    }

    fn add_remainder(&self, assigner: &mut Assigner, piece: &Piece) {
        let Some(rest) = carve(assigner, piece, self.outside(), Stage::Remainder) else { return };
        if !assigner.pieces.list[rest as usize].uses.is_empty() {
            assigner.queues.urgent.push(rest);
        }
    }
}

fn uses_in(assigner: &Assigner, piece: &Piece, window: Span) -> Run {
    let uses = &assigner.webs.uses[piece.uses.range()];
    let before = |point| piece.uses.start + uses.partition_point(|entry| entry.point < point) as u32;
    Run { start: before(window.start), end: before(window.end) }
}

/// Makes a piece of the parts of another that lie in some windows, which are in order.
fn carve(assigner: &mut Assigner, piece: &Piece, windows: impl Iterator<Item = Span>, stage: Stage) -> Option<u32> {
    let (first_span, first_use) = (assigner.pieces.spans.len(), assigner.webs.uses.len());
    let mut windows = windows.peekable();
    while let Some(mut window) = windows.next() {
        while let Some(next) = windows.next_if(|next| next.start == window.end) {
            window.end = next.end;
        }
        assigner.pieces.extend_clipped(first_span, piece.spans, window);
        let uses = uses_in(assigner, piece, window);
        assigner.webs.uses.extend_from_within(uses.range());
    }
    let (spans, uses) = (Run::since(first_span, &assigner.pieces.spans), Run::since(first_use, &assigner.webs.uses));
    (!spans.is_empty()).then(|| assigner.new_piece(piece.web, spans, uses, stage, piece.generation + 1))
}
