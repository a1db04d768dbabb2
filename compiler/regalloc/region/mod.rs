//! Splits a piece by region: finds the part of the flow graph in which a register pays most.
//!
//! Edges that share a source or a target form a *bundle* ([`bundles`]). A value is in the register on all edges of a
//! bundle or on none, so its moves lie inside blocks. Each block says what it gains or loses if the bundles at its ends
//! are in the register ([`survey`]), and a minimum cut picks the best set of them ([`cut`]).

mod bundles;
mod cut;
mod survey;

use smallvec::SmallVec;

use self::bundles::{Bundles, find, unite};
use self::cut::Cut;
use self::survey::{Bridge, Question, Survey};
use super::assign::{Assigner, SAVE_COST};
use super::grid::Grid;
use super::layout::{Span, gap_after};
use super::pieces::{Piece, Stage};
use super::registers::{Mask, bits};
use super::values::{Use, Wish};
use super::{NONE, Run};

/// How many of the most promising registers get a cut of their own.
const CANDIDATES: usize = 2;
/// Registers are ranked without the blocks that only pass the piece on and run less often than this share of its cost.
const NEGLIGIBLE: f32 = 1.0 / 32.0;
/// A piece is split around loops only if memory would cost it this many loads.
const HOT: f32 = 3.0;
/// What holding a register that others want costs for each point that runs, in loads.
const RENT: f32 = 1.0 / 256.0;
/// No other register is tried once one saves this share of what that might.
const GOOD_ENOUGH: f32 = 0.7;

#[derive(Default)]
pub struct Regions {
    bundles: Bundles,
    survey: Survey,
    cut: Cut,
    best: Cut,
    /// The chosen stretches in order, each with a node of its region.
    windows: Vec<(u32, Span)>,
    /// Union-find over nodes.
    components: Vec<u32>,
}

/// A sum for each register of a bank.
struct Tally([f32; Mask::BITS as usize]);

impl Tally {
    const ZERO: Tally = Tally([0.0; Mask::BITS as usize]);

    #[inline]
    fn add(&mut self, registers: Mask, amount: f32) {
        bits(registers).for_each(|bit| self.0[usize::from(bit)] += amount);
    }
}

impl Regions {
    /// Starts on a new function.
    pub fn forget(&mut self) {
        self.bundles.clear();
    }

    /// Returns whether it has replaced the piece.
    pub fn split(&mut self, assigner: &mut Assigner, piece: &Piece) -> bool {
        let uses = &assigner.webs.uses[piece.uses.range()];
        let is_in_loop = |entry: &Use| assigner.layout.loops.depth(assigner.layout.block_at(entry.point)) > 0;
        let has_loops = piece.cost >= HOT && uses.iter().any(is_in_loop);
        if piece.stage == Stage::Remainder && !has_loops {
            return false;
        }
        if self.bundles.limit() == 0 {
            self.bundles.find_all(assigner.layout);
            self.survey.start_function(&assigner.layout.graph, &self.bundles);
            assigner.matrix.summarise_blocks(assigner.layout);
        }
        self.survey.start_piece(assigner, &self.bundles, piece);
        assigner.budget -= assigner.webs.list[piece.web as usize].uses.len() as i64;
        piece.stage == Stage::Global && self.split_for_register(assigner, piece)
            || has_loops && self.split_around_loops(assigner, piece)
    }

    /// The registers that suit all of a piece's uses.
    fn candidates(assigner: &Assigner, piece: &Piece) -> Mask {
        let all = assigner.registers.candidates(assigner.webs.list[piece.web as usize].ty);
        assigner.webs.uses[piece.uses.range()].iter().fold(all, |left, entry| match entry.wish {
            Wish::Class(class) => left & assigner.registers.class(class),
            _ => left,
        })
    }

    /// Finds out where registers are clear around the uses, and returns those that serve some use.
    fn probe_uses(&mut self, assigner: &Assigner, grid: &Grid, piece: &Piece) -> Mask {
        self.survey.probe_uses(assigner.probe(grid, piece), &assigner.webs.uses, Self::candidates(assigner, piece))
    }

    /// For each of some registers, how often the blocks run in which the piece can't stay in it.
    fn obstacles(&self, assigner: &mut Assigner, piece: &Piece, among: Mask) -> Tally {
        let (layout, probe) = (assigner.layout, assigner.probe(&assigner.matrix.busy, piece));
        let (mut blocked, mut work) = (Tally::ZERO, 0);
        for block in self.survey.used_blocks().iter().filter(|block| block.entry != NONE && block.exit != NONE) {
            blocked.add(among & !block.clear, block.frequency);
        }
        let least = NEGLIGIBLE * piece.cost;
        for &span in assigner.pieces.spans_of(piece) {
            for (id, part) in layout.parts_of(span) {
                let block = layout.block(id);
                if block.frequency >= least && !self.survey.has_uses(id) {
                    let clear = if part == block.span {
                        probe.clear_throughout(id, among)
                    } else {
                        probe.clear_in(part, among)
                    };
                    blocked.add(among & !clear, block.frequency);
                }
                work += 1;
            }
        }
        assigner.budget -= work;
        blocked
    }

    /// The registers most likely to give a good region, each with a bound on what it saves.
    fn rank(&self, assigner: &mut Assigner, piece: &Piece, useful: Mask) -> SmallVec<(u8, f32, f32), 16> {
        let (mut gains, mut bonuses) = (Tally::ZERO, Tally::ZERO);
        for block in self.survey.used_blocks() {
            gains.add(block.clear_head, block.head_gain);
            gains.add(if block.tail_gain > 0.0 { block.clear_tail } else { 0 }, block.tail_gain);
        }
        gains.add(useful & assigner.matrix.untouched[usize::from(piece.bank)], -SAVE_COST);
        let paying = bits(useful).fold(0, |all, bit| all | Mask::from(gains.0[usize::from(bit)] > 0.0) << bit);
        let mut losses = Tally::ZERO;
        if paying.count_ones() > 1 {
            losses = self.obstacles(assigner, piece, paying);
            assigner.hints(piece, paying).iter().for_each(|&(bit, frequency)| bonuses.add(1 << bit, 0.1 * frequency));
        }
        let score = |bit: u8| {
            let [gain, loss, bonus] = [&gains, &losses, &bonuses].map(|tally| tally.0[usize::from(bit)]);
            (bit, gain, gain * gain / (gain + loss) + bonus)
        };
        let mut ranked: SmallVec<_, 16> = bits(paying).map(score).collect();
        ranked.sort_by(|a: &(u8, f32, f32), b| b.2.total_cmp(&a.2));
        // Registers that look the same here would nearly always give the same cut.
        ranked.dedup_by_key(|&mut (bit, gain, _)| (gain, losses.0[usize::from(bit)]));
        ranked.truncate(CANDIDATES);
        ranked
    }

    /// What the best region for any of some registers saves, unless the budget runs out. With `rent`, their tenants
    /// are no obstacle.
    fn solve(&mut self, assigner: &mut Assigner, piece: &Piece, registers: Mask, rent: Option<f32>) -> Option<f32> {
        let grid = if rent.is_some() { &assigner.matrix.fixed } else { &assigner.matrix.busy };
        let (probe, rent, mut budget) = (assigner.probe(grid, piece), rent.unwrap_or(0.0), assigner.budget);
        let question = Question { assigner, bundles: &self.bundles, piece, probe, registers, rent };
        self.survey.pose(&question, &mut self.cut);
        let describe = |cut: &mut Cut, node, floor| self.survey.describe(&question, cut, node, floor);
        let saved = self.cut.solve(&mut budget, describe);
        assigner.budget = budget;
        saved
    }

    fn split_for_register(&mut self, assigner: &mut Assigner, piece: &Piece) -> bool {
        let useful = self.probe_uses(assigner, &assigner.matrix.busy, piece);
        let untouched = assigner.matrix.untouched[usize::from(piece.bank)];
        let (mut best, mut most) = (None, 0.0);
        for (bit, bound, _) in self.rank(assigner, piece, useful) {
            if bound * GOOD_ENOUGH <= most {
                continue;
            }
            let Some(saved) = self.solve(assigner, piece, 1 << bit, None) else { break };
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
        let useful = self.probe_uses(assigner, &assigner.matrix.fixed, piece);
        if !self.solve(assigner, piece, useful, Some(RENT)).is_some_and(|saved| saved > 0.0) {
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
        self.components.extend(0..self.survey.nodes.len() as u32);
        for &Bridge { from, to, .. } in &self.survey.bridges {
            if self.best.in_register(from) && self.best.in_register(to) {
                unite(&mut self.components, from, to);
            }
        }
        for block in &self.survey.blocks {
            let [arrives, leaves] = [block.entry, block.exit].map(|node| node != NONE && self.best.in_register(node));
            if arrives && leaves && block.clear & registers != 0 {
                unite(&mut self.components, block.entry, block.exit);
                self.windows.push((block.entry, block.span));
                continue;
            }
            let is_clear = |window| {
                let spans = assigner.pieces.touching(block.spans, window);
                probe.clear_among(spans, window, registers) != 0
            };
            let uses = &assigner.webs.uses[block.uses.range()];
            let mut head = Span::new(block.span.start, block.span.start);
            if arrives {
                let ends = [head.start + 2].into_iter().chain(uses.iter().map(|entry| gap_after(entry.point)));
                for end in ends {
                    if end > head.end && !is_clear(Span::new(head.end, end)) {
                        break;
                    }
                    head.end = end;
                }
                self.windows.extend((head.len() > 0).then_some((block.entry, head)));
            }
            if leaves {
                let mut tail = Span::new(block.span.end, block.span.end);
                // A load between a comparison and its branch would keep the two from fusing.
                let branches = assigner.layout.graph.successors(block.id).len() > 1 && block.span.len() > 4;
                let ends = [tail.end - 2, tail.end - if branches { 4 } else { 2 }];
                for start in ends.into_iter().chain(uses.iter().rev().map(|entry| entry.point & !1)) {
                    if start < head.end || start < tail.start && !is_clear(Span::new(start, tail.start)) {
                        break;
                    }
                    tail.start = tail.start.min(start);
                }
                self.windows.extend((tail.len() > 0).then_some((block.exit, tail)));
            }
        }
        self.windows.sort_unstable_by_key(|window| window.1.start);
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
