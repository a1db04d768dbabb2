//! Two spills or two reloads of neighbouring slots become one instruction, on a target that has such.
//!
//! Other accesses are paired before allocation. These wait until emission, since only then do slots have addresses.

use super::function::{Writer, as_slot};
use crate::frame::{Address, FarBase};
use crate::mir::{Inst, SlotPlace};
use crate::target::{Operand, PReg, Slot};

/// A whole register and the slot that it goes to or comes from.
struct Transfer {
    register: PReg,
    slot: Slot,
    address: Address,
}

impl Writer<'_> {
    /// Writes both instructions as one, if that can be done. They have the same opcode.
    pub fn put_pair(&mut self, first: &Inst, second: &Inst) -> Option<()> {
        let target = self.func.target;
        let (pair, bytes) = target.storages.iter().find_map(|storage| {
            let pairs = [(storage.reload, storage.reload_pair), (storage.spill, storage.spill_pair)];
            Some((pairs.into_iter().find(|&(single, _)| single == first.opcode)?.1?, storage.types[0].bytes()))
        })?;
        let mut both = [self.transfer(first)?, self.transfer(second)?];
        both.sort_unstable_by_key(|transfer| transfer.address.offset);
        let [low, high] = both;
        if low.register == high.register || low.address.plus(bytes.into()) != high.address {
            return None;
        }
        let operands = &mut self.notes.operands;
        operands.clear();
        if low.address.fill(target, pair, &[low.register, high.register], operands) != FarBase::NotNeeded {
            return None;
        }
        self.assembler.put(pair, operands);
        self.explain_spill(pair, low.slot);
        Some(())
    }

    /// The allocator addresses a slot of its own with no displacement.
    fn transfer(&self, inst: &Inst) -> Option<Transfer> {
        let operands = self.func.operands_of(inst);
        let (slot, offset) = operands.iter().find_map(as_slot)?;
        let ([Operand::Reg(register), ..] | [.., Operand::Reg(register)]) = *operands else { return None };
        let address = self.frame.address_of(slot).plus(offset.into());
        (self.func.slots[slot].place == SlotPlace::Spill).then_some(Transfer { register, slot, address })
    }
}
