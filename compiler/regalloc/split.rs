//! Splits a piece by block or inside one, and at last leaves its uses to memory.

use smallvec::SmallVec;

use super::Run;
use super::assign::Assigner;
use super::forms::{self, InMemory};
use super::grid::Grid;
use super::layout::Span;
use super::pieces::{Piece, Stage};
use super::region::Regions;
use super::registers::Mask;
use super::values::{Access, Backing, Use, Wish};
use crate::target::{Constraint, Operand};

/// A piece is split by region only this often, and inside a block only this often.
const MAX_REGION_GENERATION: u8 = 6;
const MAX_GENERATION: u8 = 20;

/// Places between two uses: the index of the second, and the distance.
type Gaps = SmallVec<(u32, u32), 16>;

impl Assigner<'_> {
    pub fn split(&mut self, piece: Piece, regions: &mut Regions) {
        if piece.stage == Stage::Local {
            return self.split_locally(&piece);
        }
        let may_use_regions =
            self.options.optimise && self.can_afford_cut(&piece) && piece.generation < MAX_REGION_GENERATION;
        if piece.uses.is_empty() || may_use_regions && regions.split(self, &piece) {
            return;
        }
        self.stats.block_splits += 1;
        self.stats.leftovers += u64::from(piece.stage == Stage::Remainder);
        self.split_by_block(&piece, piece.uses);
    }

    /// Isolates some of a piece's uses, block by block.
    pub fn split_by_block(&mut self, piece: &Piece, mut uses: Run) {
        while !uses.is_empty() {
            let all = &self.webs.uses[uses.range()];
            let end = self.layout.block(self.layout.block_at(all[0].point)).span.end;
            let count = all.iter().take_while(|entry| entry.point < end).count() as u32;
            self.isolate(piece, Run { start: uses.start, end: uses.start + count });
            uses.start += count;
        }
    }

    /// Drops the moves at both ends of some uses that might as well go to or from memory.
    fn trimmed(&self, mut uses: Run) -> Run {
        let all = &self.webs.uses;
        while !uses.is_empty() && all[uses.start as usize].access == Access::CopyOut {
            uses.start += 1;
        }
        while !uses.is_empty() && all[uses.end as usize - 1].access == Access::CopyIn {
            uses.end -= 1;
        }
        uses
    }

    /// From the first of some uses to the last.
    fn cover(&self, uses: Run) -> Span {
        let all = &self.webs.uses[uses.range()];
        // Of the uses at one instruction, any may reach furthest.
        let start = all.iter().take(4).map(|entry| entry.span().start).min();
        let end = all.iter().rev().take_while(|entry| entry.point / 2 == all[all.len() - 1].point / 2);
        Span::new(start.unwrap_or(0), end.map(|entry| entry.span().end).max().unwrap_or(0))
    }

    /// Makes a piece for some uses in one block, if that can save a load or a store.
    fn isolate(&mut self, piece: &Piece, uses: Run) {
        let uses = self.trimmed(uses);
        let all = &self.webs.uses[uses.range()];
        match (all.first(), all.last()) {
            (Some(first), Some(last)) if first.point / 2 != last.point / 2 => {
                self.add_part(piece, self.cover(uses), uses, Stage::Local);
            }
            _ => self.spill(piece, uses),
        }
    }

    fn add_part(&mut self, piece: &Piece, window: Span, uses: Run, stage: Stage) {
        let first = self.pieces.spans.len();
        self.pieces.extend_clipped(first, piece.spans, window);
        let id = self.new_piece(piece.web, Run::since(first, &self.pieces.spans), uses, stage, piece.generation + 1);
        self.queues.urgent.push(id);
    }

    /// Cuts where no register survives, or else at the longest gaps in which none is free.
    fn split_locally(&mut self, piece: &Piece) {
        let uses = self.trimmed(piece.uses);
        if uses.is_empty() || self.cover(uses) != self.pieces.hull(piece) && piece.generation == 0 {
            return self.isolate(piece, uses);
        }
        let mut gaps = self.blocked_gaps(&self.matrix.fixed, piece, uses, Mask::MAX);
        if gaps.is_empty() {
            let touched = !self.matrix.untouched[usize::from(piece.bank)];
            gaps = self.blocked_gaps(&self.matrix.busy, piece, uses, touched);
            let longest = gaps.iter().map(|gap| gap.1).max().unwrap_or(0);
            gaps.retain(|gap| 2 * gap.1 > longest);
            self.stats.local_splits += 1;
        } else {
            self.stats.call_splits += 1;
        }
        if gaps.is_empty() || piece.generation >= MAX_GENERATION {
            return self.spill(piece, uses);
        }
        let mut start = uses.start;
        for end in gaps.iter().map(|gap| gap.0).chain([uses.end]) {
            self.isolate(piece, Run { start, end });
            start = end;
        }
    }

    /// Where a run of uses has to end because no one register is clear for longer.
    fn blocked_gaps(&self, grid: &Grid, piece: &Piece, uses: Run, among: Mask) -> Gaps {
        let all = self.registers.candidates(self.webs.list[piece.web as usize].ty) & among;
        let class = |entry: &Use| match entry.wish {
            Wish::Class(class) => self.registers.class(class),
            _ => Mask::MAX,
        };
        let (mut gaps, probe) = (Gaps::new(), self.probe(grid, piece));
        let mut left = all & class(&self.webs.uses[uses.start as usize]);
        for (pair, index) in self.webs.uses[uses.range()].windows(2).zip(uses.start + 1..) {
            left &= class(&pair[1]);
            if pair[0].point / 2 == pair[1].point / 2 {
                continue;
            }
            let window = Span::new(pair[0].span().start, pair[1].span().end);
            left = probe.clear_among(self.pieces.touching(piece.spans, window), window, left);
            if left == 0 {
                gaps.push((index, window.len()));
                left = all & class(&pair[1]);
            }
        }
        gaps
    }

    /// Serves each of some uses from memory: by folding, or through a register just for its instruction.
    fn spill(&mut self, piece: &Piece, mut uses: Run) {
        while !uses.is_empty() {
            let all = &self.webs.uses[uses.range()];
            let position = all[0].point / 2;
            let count = all.iter().take_while(|entry| entry.point / 2 == position).count();
            let needy: SmallVec<Use, 4> = all[..count].iter().copied().filter(Use::needs_register).collect();
            let here = Run { start: uses.start, end: uses.start + count as u32 };
            uses.start = here.end;
            let spans = needy.iter().map(Use::span);
            let Some(window) = spans.reduce(|a, b| Span::new(a.start.min(b.start), a.end.max(b.end))) else { continue };
            if !self.pieces.is_folded[position as usize] && self.folds(piece, &needy) {
                self.pieces.is_folded[position as usize] = true;
            } else {
                self.add_part(piece, window, here, Stage::Minimal);
            }
        }
    }

    /// Whether an instruction can make all its uses of a web in memory.
    fn folds(&self, piece: &Piece, uses: &[Use]) -> bool {
        let web = &self.webs.list[piece.web as usize];
        let inst = &self.func.insts[self.layout.inst_at(uses[0].point)];
        let is_own = |value| self.values[value].web == piece.web;
        let is_tied = |operand: &Operand| matches!(operand, Operand::Virtual(_, _, Constraint::Tied(0)));
        let (operand, updates) = match uses {
            [read] if read.access == Access::Read && read.point % 2 == 0 => (read.operand, false),
            [read, write]
                if (read.access, write.access) == (Access::Read, Access::Write) && write.partner.is_some() =>
            {
                (read.operand, true)
            }
            [update] if update.access == Access::Update && update.partner.expand().is_some_and(is_own) => {
                let mut tied = self.func.operands_of(inst).iter().enumerate().filter(|(_, operand)| is_tied(operand));
                let (Some((tied, _)), None) = (tied.next(), tied.next()) else { return false };
                (tied as u8, true)
            }
            _ => return false,
        };
        let home = match web.backing {
            Backing::Spilled => None,
            Backing::Home(home) => Some(&self.func.slots[home]),
            Backing::Recipe => return false,
        };
        let wanted = InMemory::new(operand, updates, web.ty, home);
        forms::fold(self.func, inst, &self.func.operands, wanted).is_some()
    }
}
