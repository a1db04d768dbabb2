//! A prologue or an epilogue: instructions, and the unwind rows that follow from them.

use std::ops::Range;

use super::{Address, FarBase};
use crate::target::{Opcode, Operand, PReg, Target};

#[derive(Default)]
pub struct Sequence {
    pub steps: Vec<FrameStep>,
    pub operands: Vec<Operand>,
}

#[derive(Clone, Debug)]
pub enum FrameStep {
    Inst(Opcode, Range<usize>),
    Unwind(UnwindRow),
}

/// A change in how to find the caller's frame and registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnwindRow {
    /// The CFA is this register plus this offset.
    Cfa(PReg, i64),
    /// The caller's value of the register lies at this distance from the CFA.
    Saved(PReg, i32),
    /// The register has the caller's value again.
    Restored(PReg),
    /// The return address is signed if it wasn't, and the other way round.
    ToggleSigned,
    Remember,
    Recall,
}

impl Sequence {
    pub(super) fn clear(&mut self) {
        self.steps.clear();
        self.operands.clear();
    }

    pub(super) fn inst(&mut self, opcode: Opcode, operands: &[Operand]) {
        let start = self.operands.len();
        self.operands.extend_from_slice(operands);
        self.steps.push(FrameStep::Inst(opcode, start..self.operands.len()));
    }

    /// Appends an instruction that has an address, and otherwise only `registers`.
    pub(super) fn addressing(&mut self, target: &Target, opcode: Opcode, registers: &[PReg], address: Address) {
        let start = self.operands.len();
        let far_base = address.fill(target, opcode, registers, &mut self.operands);
        let operands = start..self.operands.len();
        debug_assert_ne!(far_base, FarBase::Impossible, "{} can't reach {address:?}", target[opcode].name);
        if let FarBase::InScratch(scratch, value) = far_base {
            self.addressing(target, target.facts.stack.add_offset, &[scratch], value);
        }
        self.steps.push(FrameStep::Inst(opcode, operands));
    }

    pub(super) fn row(&mut self, row: UnwindRow) {
        self.steps.push(FrameStep::Unwind(row));
    }

    pub fn instruction_count(&self) -> usize {
        self.steps.iter().filter(|step| matches!(step, FrameStep::Inst(..))).count()
    }

    pub fn rows(&self) -> impl Iterator<Item = UnwindRow> {
        self.steps.iter().filter_map(|step| if let FrameStep::Unwind(row) = step { Some(*row) } else { None })
    }
}
