//! Register allocation: from machine SSA to physical registers and spill slots.
//!
//! The code is numbered once ([`layout`]) and read once ([`scan`]). Values that are copied into each other and never
//! live together form *webs* ([`liveness`], [`webs`]). A web starts as one *piece*, which gets a register whole or is
//! cut into smaller pieces ([`assign`], [`region`], [`split`]). Wherever no piece holds a value it is in memory: its
//! web's slot, its home, or its recipe. Cutting thus never inserts code, and any set of disjoint pieces that covers
//! the operands is a correct allocation. The moves between them follow afterwards ([`transfers`]), and one pass writes
//! the new instructions ([`rewrite`]).

mod assign;
mod forms;
mod grid;
#[cfg(test)]
mod grid_tests;
mod layout;
mod liveness;
mod matrix;
mod moves;
mod observe;
mod pieces;
mod places;
mod region;
mod registers;
mod rewrite;
mod roots;
mod scan;
mod sets;
mod slots;
mod split;
mod stats;
mod stores;
mod transfers;
mod values;
mod webs;

use std::ops::Range;

pub use stats::Stats;

use crate::Result;
use crate::analysis::ControlFlow;
use crate::mir::Function;

/// Marks the absence of an index.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Off at `-O0`: pieces are then cut only at the ends of blocks and inside them.
    pub optimise: bool,
    /// References and deopt values may stay in callee-saved registers across safepoints.
    pub roots_in_registers: bool,
}

/// Holds the buffers, which serve one function after another.
#[derive(Default)]
pub struct Allocator {
    /// Sums over all functions so far.
    pub stats: Stats,
    registers: registers::Registers,
    layout: layout::Layout,
    values: values::Values,
    liveness: liveness::Liveness,
    webs: webs::Webs,
    matrix: matrix::Matrix,
    pieces: pieces::Pieces,
    queues: assign::Queues,
    regions: region::Regions,
    slots: slots::Slots,
    transfers: transfers::Transfers,
    output: rewrite::Output,
}

impl Allocator {
    /// Uses up the function's graph and loops in `flow`.
    ///
    /// Fails only if one instruction needs more registers than there are.
    pub fn allocate(&mut self, func: &mut Function, flow: &mut ControlFlow, options: Options) -> Result<()> {
        let Allocator { stats, registers, layout, values, liveness, webs, matrix, pieces, .. } = self;
        registers.prepare(func);
        layout.compute(func, flow);
        matrix.reset(registers, layout.end());
        scan::scan(func, registers, layout, values, matrix);
        liveness.compute(layout, values);
        webs.build(func, registers, values, options, stats);

        let assigner = assign::Assigner {
            func,
            options,
            registers,
            layout,
            values,
            webs,
            matrix,
            pieces,
            queues: &mut self.queues,
            stats,
            budget: 0,
        };
        assigner.run(&mut self.regions)?;
        func.frame.saves_registers =
            registers.banks.iter().zip(&matrix.untouched).any(|(bank, &left)| left != bank.callee_saved);
        pieces.settle(registers, matrix, values, webs);
        self.slots.assign(func, values, webs, layout.end(), stats);

        if webs.list.iter().any(|web| web.slot.is_some()) {
            layout.find_dominators();
        }

        let places = places::Places { values, webs };
        self.transfers.compute(func, layout, liveness, places, stats);
        roots::report(func, places, &self.transfers);
        let allocation = rewrite::Allocation { registers, layout, matrix, places, transfers: &self.transfers };
        self.output.rewrite(func, allocation, stats);
        Ok(())
    }

    /// For each instruction of the function last allocated, the index of the one that it stands for or repeats. Moves
    /// and new jumps have none.
    pub fn sources(&self) -> &[Option<u32>] {
        &self.output.sources
    }
}

/// A run of entries in a pool.
#[derive(Clone, Copy, Debug, Default)]
struct Run {
    start: u32,
    end: u32,
}

impl Run {
    /// What `pool` has gained since it was `start` long.
    fn since<T>(start: usize, pool: &[T]) -> Run {
        Run { start: start as u32, end: pool.len() as u32 }
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    #[inline]
    fn is_empty(self) -> bool {
        self.start == self.end
    }
}
