//! Where allocated code keeps a value, and where its instructions end up: what debuggers and other onlookers ask.

use super::Function;
use crate::target::{Operand, PReg, RegSet, Slot};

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
}

impl Function {
    /// The registers that hold the caller's values again after the epilogue.
    pub fn preserved_registers(&self) -> RegSet {
        let rules = &self.target.facts.stack;
        let own = RegSet::of(&[rules.stack_pointer, rules.frame_pointer, rules.return_address]);
        self.convention.preserved.iter().fold(own, |all, kept| all | RegSet::of(kept.regs))
    }
}
