//! Where allocated code keeps a value, and where its instructions end up: what debuggers and other onlookers ask.

use super::{Function, Inst};
use crate::target::{Operand, PReg, RegSet, Role, Slot, VReg};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Register(PReg),
    Slot(Slot),
}

impl Place {
    /// The place that an operand is.
    pub fn of(operand: Operand) -> Option<Place> {
        match operand {
            Operand::Reg(register) => Some(Place::Register(register)),
            Operand::InSlot(slot, 0) => Some(Place::Slot(slot)),
            _ => None,
        }
    }

    /// The same, or the slot that it is the address of.
    pub fn named_by(operand: Operand) -> Option<Place> {
        if let Operand::Slot(slot, 0) = operand { Some(Place::Slot(slot)) } else { Place::of(operand) }
    }
}

/// The origin of an instruction that stands for several.
pub const NO_ORIGIN: u32 = u32::MAX;

/// Says that the bytes from `offset` on come from an instruction with this origin.
#[derive(Clone, Copy, Debug)]
pub struct Traced {
    pub offset: u32,
    pub origin: u32,
    /// They run before a prologue that isn't at the entry has finished.
    pub is_bare: bool,
    /// If it is a call.
    pub return_address: Option<u32>,
}

impl Function {
    /// Makes each instruction's index its origin, and asks the emitter for a trace.
    pub fn trace_by_index(&mut self) {
        self.insts.iter_mut().zip(0..).for_each(|(inst, index)| inst.origin = index);
        self.is_traced = true;
    }

    /// The destination, source and width of a copy, spill or reload.
    pub fn as_move(&self, inst: &Inst) -> Option<(Place, Place, u32)> {
        let storages = self.target.storages.iter();
        let kinds = storages.filter(|storage| [storage.copy, storage.reload, storage.spill].contains(&inst.opcode));
        let bytes = kinds.flat_map(|storage| storage.types).map(|ty| ty.bytes()).max()?;
        let mut places = self.operands_of(inst).iter().filter_map(|&operand| Place::named_by(operand));
        Some((places.next()?, places.next()?, bytes))
    }

    /// The values that an allocated instruction defines, and where, given the `original` that it was `before`.
    pub fn definitions(&self, inst: &Inst, before: &Function, original: &Inst) -> impl Iterator<Item = (VReg, Place)> {
        let (old, new) = (before.operands_of(original), self.operands_of(inst));
        let own = || self.target.width_of(self.target[original.opcode].operands);
        old.iter().enumerate().filter_map(move |(position, operand)| {
            let Operand::Virtual(value, Role::Def | Role::EarlyDef, _) = *operand else { return None };
            // Folding changes the number of an opcode's own operands, and may put an address in place of its output.
            let position =
                if old.len() == new.len() || position < own() { position } else { position + new.len() - old.len() };
            Some((value, new[position..].iter().find_map(|&operand| Place::named_by(operand))?))
        })
    }

    /// The registers that hold the caller's values again after the epilogue.
    pub fn preserved_registers(&self) -> RegSet {
        let rules = &self.target.facts.stack;
        let own = RegSet::of(&[rules.stack_pointer, rules.frame_pointer, rules.return_address]);
        self.convention.preserved.iter().fold(own, |all, kept| all | RegSet::of(kept.regs))
    }
}
