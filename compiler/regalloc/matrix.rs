//! Which registers are taken at which points, and by what.

use std::cell::Cell;

use super::NONE;
use super::grid::{Grid, words_of};
use super::layout::{Layout, Point, Span};
use super::registers::{Bank, Mask, Registers, Seat};
use crate::analysis::{Node, refill};
use crate::target::RegSet;

/// Points that only some values can't cross in some registers. Each is a row of `Matrix::hazards`.
#[derive(Clone, Copy)]
pub enum Hazard {
    Safepoint,
    HalfClobber,
}

/// A piece's stay in a register.
#[derive(Clone, Copy)]
pub struct Tenant {
    pub span: Span,
    pub piece: u32,
    next: u32,
}

#[derive(Default)]
pub struct Matrix {
    /// Taken by clobbers and fixed operands.
    pub fixed: Grid,
    /// Taken by those or by pieces.
    pub busy: Grid,
    hazards: Grid,
    /// Every register that some call keeps only half of.
    pub half_clobbered: RegSet,
    /// For each bank, the callee-saved registers that nothing uses yet.
    pub untouched: Vec<Mask>,
    /// For each cell of `busy`, its tenants from the newest on. An evicted one stays, hidden by its successors.
    newest: Vec<u32>,
    tenants: Vec<Tenant>,
    /// Once pieces are cut by region: for each block and bank, the registers that are clear all through it, if known.
    clear_blocks: Vec<Cell<Option<Mask>>>,
    /// Calls close together clobber the same registers, so their bits are set together: registers, word and bits.
    pending: (RegSet, usize, u64),
}

impl Matrix {
    pub fn reset(&mut self, registers: &Registers, end: Point) {
        self.fixed.reset(registers.rows(), end);
        self.hazards.reset(2, end);
        self.half_clobbered = RegSet::EMPTY;
        self.untouched.clear();
        self.untouched.extend(registers.banks.iter().map(|bank| bank.callee_saved));
        refill(&mut self.newest, self.fixed.cell_count(), NONE);
        self.tenants.clear();
        self.clear_blocks.clear();
    }

    pub fn reserve_all(&mut self, registers: &Registers, set: RegSet, point: Point) {
        if set.is_empty() {
            return;
        }
        let word = point as usize / 64;
        if (set, word) != (self.pending.0, self.pending.1) {
            self.flush(registers);
        }
        self.pending = (set, word, self.pending.2 | 1 << (point % 64));
    }

    fn flush(&mut self, registers: &Registers) {
        let (set, word, mask) = std::mem::take(&mut self.pending);
        for row in set.iter().filter_map(|register| registers.row(register)) {
            self.fixed.set_bits(row, word, mask);
        }
    }

    pub fn mark(&mut self, hazard: Hazard, point: Point) {
        self.hazards.set(hazard as usize, Span::new(point, point + 1));
    }

    pub fn finish_reserving(&mut self, registers: &Registers) {
        self.flush(registers);
        self.busy.copy_from(&self.fixed);
    }

    #[inline]
    pub fn crosses(&self, hazard: Hazard, span: Span) -> bool {
        self.hazards.any(hazard as usize, span)
    }

    #[inline]
    pub fn occupy(&mut self, row: usize, span: Span, piece: u32) {
        for (word, mask) in words_of(span) {
            self.busy.set_bits(row, word, mask);
            let next = std::mem::replace(&mut self.newest[self.busy.cell(row, word)], self.tenants.len() as u32);
            self.tenants.push(Tenant { span, piece, next });
        }
    }

    pub fn vacate(&mut self, row: usize, span: Span) {
        for (word, mask) in words_of(span) {
            self.busy.clear_bits(row, word, mask & !self.fixed.word(row, word));
        }
    }

    pub fn summarise_blocks(&mut self, layout: &Layout) {
        refill(&mut self.clear_blocks, layout.graph.node_count() * self.untouched.len(), Cell::new(None));
    }

    #[inline]
    fn summary(&self, block: Node, bank: u8) -> &Cell<Option<Mask>> {
        &self.clear_blocks[block as usize * self.untouched.len() + usize::from(bank)]
    }

    /// The registers of a bank that nothing takes anywhere in a block. Needs [`Matrix::summarise_blocks`].
    #[inline]
    pub fn clear_throughout(&self, layout: &Layout, registers: &Registers, block: Node, bank: u8) -> Mask {
        let (summary, bank) = (self.summary(block, bank), registers.bank(bank));
        let find = || self.busy.clear_among(bank.first_row, bank.available, layout.block(block).span);
        let clear = summary.get().unwrap_or_else(find);
        summary.set(Some(clear));
        clear
    }

    /// Brings the summaries of blocks in step with a register that has been taken in some spans, or else freed.
    #[inline]
    pub fn update_summaries(&mut self, layout: &Layout, seat: Seat, spans: &[Span], is_taken: bool) {
        for &span in spans.iter().take_while(|_| !self.clear_blocks.is_empty()) {
            for (block, _) in layout.parts_of(span) {
                let summary = self.summary(block, seat.bank);
                summary.set(summary.get().filter(|_| is_taken).map(|clear| clear & !(1 << seat.bit)));
            }
        }
    }

    /// The first piece in a register during a span in which nothing is fixed there.
    #[inline]
    pub fn first_tenant(&self, row: usize, span: Span) -> Option<Tenant> {
        let point = self.busy.first(row, span)?;
        let mut tenant = self.tenants[self.newest[self.busy.cell(row, point as usize / 64)] as usize];
        while !(tenant.span.start..tenant.span.end).contains(&point) {
            tenant = self.tenants[tenant.next as usize];
        }
        Some(tenant)
    }

    /// The registers of a bank that hold a piece at a point.
    pub fn held_at(&self, bank: &Bank, point: Point) -> RegSet {
        let is_held = |row| self.busy.get(row, point) && !self.fixed.get(row, point);
        bank.members.iter().zip(bank.first_row..).filter(|&(_, row)| is_held(row)).map(|(&member, _)| member).collect()
    }
}
