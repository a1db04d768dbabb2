//! Gives pieces their registers, by priority, with hints and eviction.
//!
//! Long pieces choose first, and short ones fill the holes. A piece that finds no register evicts lighter ones, or else
//! waits until all others have had their turn, so that it is split around the interference that really remains.

use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::grid::Grid;
use super::layout::{Layout, Span};
use super::matrix::{Hazard, Matrix};
use super::pieces::{Piece, Pieces, Stage};
use super::region::Regions;
use super::registers::{Mask, Registers, Seat, bits};
use super::values::{Access, Backing, Use, Values, Wish};
use super::webs::{Web, Webs, first_after};
use super::{Options, Run, Stats};
use crate::analysis::{Node, refill};
use crate::mir::Function;
use crate::target::VReg;
use crate::{Error, Result};

/// Saving and restoring a callee-saved register, in loads. It is less than two, since other pieces may use it too.
pub const SAVE_COST: f32 = 0.6;
/// Added to a piece's size, so that the weights of short pieces depend on their uses rather than on their length.
const SIZE_BIAS: f32 = 50.0;
/// Outweighs any piece that a split could shorten.
const UNSPLITTABLE: f32 = 1e30;
/// By how much a piece must outweigh its victims. This bounds how often a register changes hands.
const EVICTION_MARGIN: f32 = 1.05;
const MAX_VICTIMS: usize = 10;
const MAX_COLD_CALLS: usize = 2;
/// The work that optional steps may do on long pieces, for each point of the function and for any function.
const BUDGET_PER_POINT: i64 = 64;
const BASE_BUDGET: i64 = 100_000;
/// A piece with more points than this for each use is cut only from the first third of the budget.
const SPARSE: usize = 256;
/// Nor is one cut at all that costs fewer loads than this for each point.
const COLD: f32 = 1e-4;
/// Once the budget is spent, only pieces of at most this many points evict others.
const SHORT_PIECE: u32 = 256;

#[derive(Default)]
pub struct Queues {
    /// The pieces that are whole webs, with their priorities.
    initial: Vec<(u32, u32)>,
    /// Evicted pieces and new parts, which go before all others.
    pub urgent: Vec<u32>,
    /// Pieces to be split, the costliest first.
    waiting: BinaryHeap<(u32, u32)>,
}

pub struct Assigner<'a> {
    pub func: &'a Function,
    pub options: Options,
    pub registers: &'a Registers,
    pub layout: &'a Layout,
    pub values: &'a Values,
    pub webs: &'a mut Webs,
    pub matrix: &'a mut Matrix,
    pub pieces: &'a mut Pieces,
    pub queues: &'a mut Queues,
    pub stats: &'a mut Stats,
    pub budget: i64,
}

/// Finds out where one piece could go, as far as one grid is concerned.
#[derive(Clone, Copy)]
pub struct Probe<'a> {
    assigner: &'a Assigner<'a>,
    grid: &'a Grid,
    bank: u8,
    first_row: usize,
    /// The piece's web, unless no hazard can touch it.
    endangered: Option<&'a Web>,
}

impl Probe<'_> {
    /// Those of the candidates that could hold the piece's part in `window`. `spans` are some of its own.
    #[inline(always)]
    pub fn clear_among(self, spans: Run, window: Span, mut candidates: Mask) -> Mask {
        for span in &self.assigner.pieces.spans[spans.range()] {
            if let Some(part) = span.intersection(window) {
                candidates = self.clear_in(part, candidates);
            }
        }
        candidates
    }

    /// Those of the candidates that could hold the piece throughout a span.
    #[inline(always)]
    pub fn clear_in(self, span: Span, candidates: Mask) -> Mask {
        let safe = self.endangered.map_or(candidates, |web| self.assigner.safe_among(web, candidates, span));
        self.grid.clear_among(self.first_row, safe, span)
    }

    /// The same for a whole block.
    #[inline(always)]
    pub fn clear_throughout(self, block: Node, candidates: Mask) -> Mask {
        let Assigner { layout, registers, matrix, .. } = self.assigner;
        if self.endangered.is_some() || !std::ptr::eq(self.grid, &matrix.busy) {
            return self.clear_in(layout.block(block).span, candidates);
        }
        candidates & matrix.clear_throughout(layout, registers, block, self.bank)
    }
}

type Hints = SmallVec<(u8, f32), 8>;

impl Assigner<'_> {
    pub fn run(mut self, regions: &mut Regions) -> Result<()> {
        self.budget = self.whole_budget();
        regions.forget();
        self.create_whole_pieces();
        self.place_whole_pieces()?;
        while let Some((_, id)) = self.queues.waiting.pop() {
            let piece = self.pieces.list[id as usize];
            match self.free_register(&piece).filter(|&bit| self.is_worth_saving(&piece, bit)) {
                Some(bit) => self.assign(id, bit),
                None => self.split(piece, regions),
            }
            self.place_urgent_pieces()?;
        }
        Ok(())
    }

    fn whole_budget(&self) -> i64 {
        BASE_BUDGET + BUDGET_PER_POINT * i64::from(self.layout.end())
    }

    /// A cut visits every block of a piece, which gains little if it has few uses for its length.
    pub fn can_afford_cut(&self, piece: &Piece) -> bool {
        let is_sparse = piece.size as usize > SPARSE * piece.uses.len();
        let reserve = if is_sparse { self.whole_budget() * 2 / 3 } else { 0 };
        self.budget > reserve && piece.cost >= COLD * piece.size as f32
    }

    fn create_whole_pieces(&mut self) {
        self.pieces.list.clear();
        self.pieces.spans.clear();
        refill(&mut self.pieces.is_folded, self.layout.end() as usize / 2, false);
        self.queues.urgent.clear();
        self.queues.waiting.clear();
        for id in 0..self.webs.list.len() {
            let web = &self.webs.list[id];
            if web.uses.is_empty() && web.backing != Backing::Spilled {
                continue;
            }
            let first = self.pieces.spans.len();
            for segment in &self.values.segments[web.segments.range()] {
                self.pieces.extend(first, segment.span);
            }
            let spans = Run::since(first, &self.pieces.spans);
            let block = self.layout.block(self.layout.block_at(self.pieces.spans[first].start)).span;
            let is_local = self.pieces.spans[first].start > block.start
                && self.pieces.spans[spans.end as usize - 1].end < block.end;
            self.new_piece(id as u32, spans, web.uses, if is_local { Stage::Local } else { Stage::Global }, 0);
        }
    }

    /// Pieces that can have a fixed register that they want go first. Then come the global ones, longest first, and the
    /// local ones in the order of the code, which colours a block without waste.
    fn place_whole_pieces(&mut self) -> Result<()> {
        let count = self.pieces.list.len() as u32;
        let mut initial = std::mem::take(&mut self.queues.initial);
        initial.clear();
        let globals = self.pieces.list.iter().zip(0..).filter(|(piece, _)| piece.stage == Stage::Global);
        initial.extend(globals.map(|(piece, id)| (u32::MAX - piece.size, id)));
        initial.sort_unstable();
        let locals = (0..count).filter(|&id| self.pieces.list[id as usize].stage == Stage::Local);
        initial.extend(locals.map(|id| (0, id)));
        initial.retain(|&(_, id)| {
            let piece = &self.pieces.list[id as usize];
            let wanted = if piece.has_fixed_hint { self.free_hint(piece) } else { None };
            wanted.inspect(|&bit| self.assign(id, bit)).is_none()
        });
        for &(_, id) in &initial {
            self.place(id)?;
            self.place_urgent_pieces()?;
        }
        self.queues.initial = initial;
        Ok(())
    }

    #[inline]
    fn place_urgent_pieces(&mut self) -> Result<()> {
        while let Some(id) = self.queues.urgent.pop() {
            self.place(id)?;
        }
        Ok(())
    }

    fn place(&mut self, id: u32) -> Result<()> {
        let piece = self.pieces.list[id as usize];
        let bit = match self.free_register(&piece) {
            Some(bit) if self.is_worth_saving(&piece, bit) => Some(bit),
            Some(_) => {
                self.stats.saves_avoided += 1;
                None
            }
            None => self.evict_for(&piece),
        };
        match bit {
            Some(bit) => self.assign(id, bit),
            None if piece.stage == Stage::Minimal => return Err(self.out_of_registers(&piece)),
            None => self.queues.waiting.push((piece.cost.to_bits(), id)),
        }
        Ok(())
    }

    #[cold]
    fn out_of_registers(&self, piece: &Piece) -> Error {
        let inst = &self.func.insts[self.layout.inst_at(self.pieces.hull(piece).start)];
        let record = inst.site.expand().and_then(|site| self.func.sites[site].record.as_ref());
        let span = record.and_then(|record| record.span).or(self.func.frame.span).unwrap_or(crate::Span::NONE);
        let name = self.func.target[inst.opcode].name;
        Error::at(span, format!("{name} has more register operands than the target has registers"))
    }

    /// What a use costs if the value is in memory, in loads.
    #[inline]
    pub fn memory_cost(web: &Web, entry: &Use) -> f32 {
        let accesses = match entry.access {
            Access::Read | Access::Write => 1.0,
            Access::Update => 2.0,
            Access::CopyOut => 0.75,
            Access::CopyIn => 1.0,
        };
        if web.backing == Backing::Recipe { 0.5 * accesses } else { accesses }
    }

    pub fn new_piece(&mut self, web_id: u32, spans: Run, uses: Run, stage: Stage, generation: u8) -> u32 {
        let web = &self.webs.list[web_id as usize];
        let mut allowed = self.registers.candidates(web.ty);
        let (mut cost, mut has_hints, mut has_fixed_hint) = (0.0, generation > 0, false);
        for entry in &self.webs.uses[uses.range()] {
            cost += Self::memory_cost(web, entry) * entry.frequency;
            has_hints |= entry.partner.is_some();
            match entry.wish {
                Wish::Class(class) => allowed &= self.registers.class(class),
                Wish::Register(_) => has_fixed_hint = true,
                Wish::Nothing => {}
            }
        }
        let size = self.pieces.spans[spans.range()].iter().map(|span| span.len()).sum();
        let weight = match stage {
            // Among these, the one with the fewest choices wins.
            Stage::Minimal => UNSPLITTABLE * 2.0 * (66 - allowed.count_ones()) as f32,
            Stage::Local if size <= 2 && uses.len() > 1 => UNSPLITTABLE,
            _ => cost / (size as f32 + SIZE_BIAS),
        };
        if stage != Stage::Minimal && self.has_hazards(web) {
            allowed =
                self.pieces.spans[spans.range()].iter().fold(allowed, |left, &span| self.safe_among(web, left, span));
        }
        self.pieces.list.push(Piece {
            web: web_id,
            spans,
            uses,
            allowed,
            cost,
            weight,
            size,
            stage,
            generation,
            bank: web.bank,
            has_hints: has_hints || has_fixed_hint,
            has_fixed_hint,
            bit: None,
        });
        self.pieces.list.len() as u32 - 1
    }

    #[inline]
    fn has_hazards(&self, web: &Web) -> bool {
        web.across_safepoints != Mask::MAX || web.ty.bytes() > 8 && !self.matrix.half_clobbered.is_empty()
    }

    /// Those of the candidates in which a web survives the safepoints and half clobbers of a span.
    fn safe_among(&self, web: &Web, mut candidates: Mask, span: Span) -> Mask {
        if candidates & !web.across_safepoints != 0 && self.matrix.crosses(Hazard::Safepoint, span) {
            candidates &= web.across_safepoints;
        }
        if !self.matrix.half_clobbered.is_empty()
            && web.ty.bytes() > 8
            && self.matrix.crosses(Hazard::HalfClobber, span)
        {
            candidates &= !self.registers.bank(web.bank).mask_of(self.matrix.half_clobbered);
        }
        candidates
    }

    pub fn probe<'a>(&'a self, grid: &'a Grid, piece: &Piece) -> Probe<'a> {
        let web = &self.webs.list[piece.web as usize];
        let first_row = self.registers.bank(piece.bank).first_row;
        Probe { assigner: self, grid, bank: piece.bank, first_row, endangered: self.has_hazards(web).then_some(web) }
    }

    #[inline]
    fn row(&self, piece: &Piece, bit: u8) -> usize {
        self.registers.bank(piece.bank).first_row + usize::from(bit)
    }

    #[inline]
    fn is_clear(&self, grid: &Grid, piece: &Piece, bit: u8) -> bool {
        let row = self.row(piece, bit);
        !self.pieces.spans_of(piece).iter().any(|&span| grid.any(row, span))
    }

    /// Those of some registers that would save moves, each with the frequency of those, best first.
    #[inline(always)]
    pub fn hints(&self, piece: &Piece, among: Mask) -> Hints {
        let mut hints = Hints::new();
        let mut add = |bit: u8, frequency: f32| match hints.iter_mut().find(|hint| hint.0 == bit) {
            Some(hint) => hint.1 += frequency,
            None if among >> bit & 1 != 0 => hints.push((bit, frequency)),
            None => {}
        };
        for entry in &self.webs.uses[piece.uses.range()] {
            let bit = match (entry.wish, entry.partner.expand()) {
                (Wish::Register(register), _) => {
                    self.registers.seat(register).filter(|seat| seat.bank == piece.bank).map(|seat| seat.bit)
                }
                (_, Some(partner)) => self.register_of(partner, piece),
                _ => None,
            };
            if let Some(bit) = bit {
                add(bit, entry.frequency);
            }
        }
        if let Some(bit) = self.webs.list[piece.web as usize].latest {
            add(bit, 0.0);
        }
        if hints.len() > 1 {
            hints.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        }
        hints
    }

    /// Where a partner from another web probably is.
    #[inline]
    fn register_of(&self, partner: VReg, piece: &Piece) -> Option<u8> {
        let partner = &self.values[partner];
        match self.webs.list.get(partner.web as usize) {
            Some(web) => web.latest.filter(|_| web.bank == piece.bank && partner.web != piece.web),
            None => {
                self.registers.seat(partner.arrives_in?).filter(|seat| seat.bank == piece.bank).map(|seat| seat.bit)
            }
        }
    }

    fn free_hint(&self, piece: &Piece) -> Option<u8> {
        let usable = piece.allowed & !self.matrix.untouched[usize::from(piece.bank)];
        let is_free = |bit| self.is_clear(&self.matrix.busy, piece, bit) || self.is_clear_but_for_itself(piece, bit);
        let hints = self.hints(piece, usable);
        hints.iter().map(|hint| hint.0).find(|&bit| is_free(bit))
    }

    fn free_register(&self, piece: &Piece) -> Option<u8> {
        if piece.has_hints
            && let Some(bit) = self.free_hint(piece)
        {
            return Some(bit);
        }
        let untouched = self.matrix.untouched[usize::from(piece.bank)];
        let (first_row, spans) = (self.registers.bank(piece.bank).first_row, self.pieces.spans_of(piece));
        let first_clear = |candidates| self.matrix.busy.first_clear(first_row, candidates, spans);
        first_clear(piece.allowed & !untouched).or_else(|| first_clear(piece.allowed & untouched))
    }

    /// Whether a register is taken only for fixed inputs that are this very value, which may then stay there.
    fn is_clear_but_for_itself(&self, piece: &Piece, bit: u8) -> bool {
        if !piece.has_fixed_hint {
            return false;
        }
        let (row, uses) = (self.row(piece, bit), &self.webs.uses[piece.uses.range()]);
        let wish = Wish::Register(self.registers.bank(piece.bank).members[usize::from(bit)]);
        let segments = &self.values.segments[self.webs.list[piece.web as usize].segments.range()];
        self.pieces.spans_of(piece).iter().all(|&span| {
            let mut rest = span;
            while let Some(point) = (rest.start < rest.end).then(|| self.matrix.busy.first(row, rest)).flatten() {
                let value = first_after(segments, point).map(|segment| segment.value);
                let mut before = uses[uses.partition_point(|entry| entry.point + 1 < point)..].iter();
                let is_own =
                    |entry: &Use| entry.access == Access::CopyOut && entry.wish == wish && Some(entry.value) == value;
                if !before.by_ref().take_while(|entry| entry.point + 1 == point).any(is_own) {
                    return false;
                }
                rest.start = point + 1;
            }
            true
        })
    }

    fn is_worth_saving(&self, piece: &Piece, bit: u8) -> bool {
        self.matrix.untouched[usize::from(piece.bank)] & 1 << bit == 0
            || piece.weight >= UNSPLITTABLE
            || piece.cost >= SAVE_COST && !self.crosses_only_cold_calls(piece)
    }

    /// Then a spill and a reload at each cost less than a callee-saved register, and take little more code.
    fn crosses_only_cold_calls(&self, piece: &Piece) -> bool {
        if !self.options.optimise || piece.stage != Stage::Global || piece.generation > 0 {
            return false;
        }
        let calls = &self.values.calls;
        let within = |span: &Span| {
            let end = span.end;
            calls[calls.partition_point(|&call| call < span.start)..].iter().take_while(move |&&call| call < end)
        };
        let (mut count, mut frequency) = (0, 0.0);
        for &call in self.pieces.spans_of(piece).iter().flat_map(within).take(MAX_COLD_CALLS + 1) {
            (count, frequency) = (count + 1, frequency + self.layout.frequency_at(call));
        }
        (1..=MAX_COLD_CALLS).contains(&count) && 4.0 * frequency < SAVE_COST
    }

    /// Empties the register whose heaviest tenant is lightest.
    fn evict_for(&mut self, piece: &Piece) -> Option<u8> {
        if piece.stage == Stage::Remainder || self.budget < 0 && piece.size > SHORT_PIECE {
            return None;
        }
        let mut limit = if piece.stage == Stage::Minimal { piece.weight } else { piece.weight / EVICTION_MARGIN };
        let mut best = None;
        for bit in bits(piece.allowed) {
            let Some(heaviest) = self.heaviest_tenant(piece, bit, limit) else { continue };
            (best, limit) = (Some(bit), heaviest);
        }
        self.budget -= piece.spans.len() as i64;
        let row = self.row(piece, best?);
        for index in piece.spans.range() {
            while let Some(tenant) = self.matrix.first_tenant(row, self.pieces.spans[index]) {
                self.evict(tenant.piece, row);
            }
        }
        best
    }

    /// `None` if something in the register can't be evicted, or weighs `limit` or more.
    fn heaviest_tenant(&self, piece: &Piece, bit: u8, limit: f32) -> Option<f32> {
        let row = self.row(piece, bit);
        let (mut heaviest, mut count, mut last) = (0.0f32, 0, None);
        for &span in self.pieces.spans_of(piece) {
            if self.matrix.fixed.any(row, span) {
                return None;
            }
            let mut rest = span;
            while let Some(tenant) = (rest.start < rest.end).then(|| self.matrix.first_tenant(row, rest)).flatten() {
                heaviest = heaviest.max(self.pieces.list[tenant.piece as usize].weight);
                count += usize::from(last.replace(tenant.piece) != Some(tenant.piece));
                if heaviest >= limit || count > MAX_VICTIMS {
                    return None;
                }
                rest.start = tenant.span.end;
            }
        }
        Some(heaviest)
    }

    fn evict(&mut self, id: u32, row: usize) {
        let victim = &mut self.pieces.list[id as usize];
        let (bit, spans) =
            (victim.bit.take().expect("a tenant has a register"), &self.pieces.spans[victim.spans.range()]);
        spans.iter().for_each(|&span| self.matrix.vacate(row, span));
        self.matrix.update_summaries(self.layout, Seat { bank: victim.bank, bit }, spans, false);
        self.budget -= (victim.spans.len() + victim.uses.len()) as i64 + i64::from(victim.size / 32);
        self.queues.urgent.push(id);
        self.stats.evictions += 1;
    }

    pub fn assign(&mut self, id: u32, bit: u8) {
        let piece = &mut self.pieces.list[id as usize];
        piece.bit = Some(bit);
        let row = self.registers.bank(piece.bank).first_row + usize::from(bit);
        let spans = &self.pieces.spans[piece.spans.range()];
        spans.iter().for_each(|&span| self.matrix.occupy(row, span, id));
        self.matrix.update_summaries(self.layout, Seat { bank: piece.bank, bit }, spans, true);
        self.matrix.untouched[usize::from(piece.bank)] &= !(1 << bit);
        self.webs.list[piece.web as usize].latest = Some(bit);
    }
}
