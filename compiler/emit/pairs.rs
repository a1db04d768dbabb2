//! Two loads or two stores of neighbouring words become one instruction, on a target that has such.
//!
//! This waits until emission because only then do slots have addresses.

use super::function::Writer;
use crate::frame::{Address, FarBase};
use crate::mir::{Inst, SlotPlace};
use crate::target::{Opcode, Operand, PReg, Slot};

/// A load or store of a whole register, at a register plus a constant.
struct Access {
    register: PReg,
    address: Address,
    slot: Option<Slot>,
}

impl Writer<'_> {
    /// Writes both instructions as one, if that can be done. They have the same opcode.
    pub fn put_pair(&mut self, first: &Inst, second: &Inst) -> Option<()> {
        let target = self.func.target;
        let (pair, bytes) = target.storages.iter().find_map(|storage| {
            let pairs = [(storage.reload, storage.reload_pair), (storage.spill, storage.spill_pair)];
            Some((pairs.into_iter().find(|&(single, _)| single == first.opcode)?.1?, storage.types[0].bytes()))
        })?;
        let (a, b) = (self.access(first)?, self.access(second)?);
        let is_load = target[first.opcode].outputs > 0;
        let depends = is_load && (a.register == b.address.base || a.register == b.register);
        let (low, high) = if a.address.offset < b.address.offset { (a, b) } else { (b, a) };
        if depends || low.address.plus(bytes.into()) != high.address {
            return None;
        }
        self.put_if_near(pair, &low, &high)
    }

    fn put_if_near(&mut self, pair: Opcode, low: &Access, high: &Access) -> Option<()> {
        let operands = &mut self.notes.operands;
        operands.clear();
        if low.address.fill(self.func.target, pair, &[low.register, high.register], operands) != FarBase::NotNeeded {
            return None;
        }
        self.assembler.put(pair, operands);
        if let Some(slot) = low.slot.or(high.slot) {
            self.explain_spill(pair, slot);
        }
        Some(())
    }

    fn access(&self, inst: &Inst) -> Option<Access> {
        let (register, address) = match self.func.operands_of(inst) {
            [Operand::Reg(register), address @ ..] | [address @ .., Operand::Reg(register)] => (*register, address),
            _ => return None,
        };
        let [Operand::Mode(mode), parts @ ..] = address else { return None };
        let mode = &self.func.target[*mode];
        let Operand::Imm(displacement) = parts[usize::from(mode.disp.filter(|_| mode.index.is_none())?)] else {
            return None;
        };
        let (address, slot) = match parts[usize::from(mode.base?)] {
            Operand::Reg(base) => (Address { base, offset: 0 }, None),
            Operand::Slot(slot, offset) => (self.frame.address_of(slot).plus(offset.into()), Some(slot)),
            _ => return None,
        };
        let is_spill = slot.is_some_and(|slot| self.func.slots[slot].place == SlotPlace::Spill);
        (is_spill || !self.func.has_exact_accesses).then(|| Access {
            register,
            address: address.plus(displacement.get()),
            slot,
        })
    }
}
