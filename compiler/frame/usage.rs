//! Finds out, in one pass over allocated code, which registers and slots it uses.

use crate::analysis::refill;
use crate::mir::{Function, Inst, Traits};
use crate::target::{Body, FixupOrigin, Opcode, Operand, PReg, RegSet, Slot, SymbolKind};

const SLOT: u8 = 1;
const SYMBOL: u8 = 2;

#[derive(Default)]
pub(super) struct Usage {
    /// The registers whose incoming contents may be lost, but for those that hold results.
    pub written: RegSet,
    pub has_records: bool,
    pub reads_global_pointer: bool,
    /// How often each slot is accessed in a run of the function, or `None` if nothing names it.
    heat: Vec<Option<f32>>,
    /// For each instruction: is it real, with no slot, symbol or site?
    pub is_plain: Vec<bool>,
    results: RegSet,
}

impl Usage {
    pub fn scan(&mut self, func: &Function) {
        (self.written, self.results) = (RegSet::EMPTY, RegSet::EMPTY);
        (self.has_records, self.reads_global_pointer) = (false, false);
        refill(&mut self.heat, func.slots.len(), None);
        self.is_plain.resize(func.insts.len(), false);
        let mut named = [false; 1 << u8::BITS];
        let has_entry_stub = func.target.facts.stack.entry_stub.is_some();
        for &block in &func.order {
            let frequency = func.blocks[block].frequency;
            for (inst, index) in func.insts_of(block).iter().zip(func.blocks[block].insts.start as usize..) {
                let info = &func.target[inst.opcode];
                self.written |= info.clobbers;
                let kinds = note_registers(func.operands_of(inst), &mut named);
                let is_special = inst.site.is_some() | inst.traits.has(Traits::TAIL_CALL);
                self.is_plain[index] = (kinds == 0) & !is_special & !matches!(info.body, Body::Pseudo);
                let details = if has_entry_stub { SLOT | SYMBOL } else { SLOT };
                if (kinds & details != 0) | is_special | (inst.opcode == Opcode::RETURN) {
                    self.scan_details(func, inst, frequency);
                }
            }
        }
        let all = (0..func.target.registers.len()).map(|index| PReg(index as u8));
        self.written |= all.filter(|register| named[usize::from(register.0)]).collect();
        func.slot_roots.iter().for_each(|&(slot, _)| self.warm(slot, 0.0));
        self.reads_global_pointer |= func.target.facts.stack.global_pointer.is_some_and(|it| self.written.contains(it));
        self.written = self.written - self.results;
    }

    fn scan_details(&mut self, func: &Function, inst: &Inst, mut frequency: f32) {
        // The callee of a tail call saves what it has to itself.
        if let Some(site) = inst.site.expand().filter(|_| !inst.traits.has(Traits::TAIL_CALL)) {
            let site = &func.sites[site];
            self.written |= site.clobbers | site.scratch | wider_than_half(func, site.half_clobbers);
            if site.record.is_some() {
                self.has_records = true;
                frequency = 0.0;
            }
        }
        for operand in func.operands_of(inst) {
            match *operand {
                Operand::Reg(register) if inst.opcode == Opcode::RETURN => self.results.insert(register),
                Operand::Slot(slot, _) | Operand::InSlot(slot, _) => self.warm(slot, frequency),
                Operand::Symbol(fixup, symbol, _) => {
                    let is_local_label = symbol.kind == SymbolKind::Block;
                    self.reads_global_pointer |=
                        !is_local_label || func.target[fixup].origin == FixupOrigin::TocPointer;
                }
                _ => {}
            }
        }
    }

    fn warm(&mut self, slot: Slot, frequency: f32) {
        *self.heat[slot.as_u32() as usize].get_or_insert(0.0) += frequency;
    }

    pub fn heat_of(&self, slot: Slot) -> Option<f32> {
        self.heat[slot.as_u32() as usize]
    }
}

/// Marks the registers among some operands, and tells whether there is a `SLOT` or a `SYMBOL`.
#[inline]
fn note_registers(operands: &[Operand], named: &mut [bool; 1 << u8::BITS]) -> u8 {
    let mut kinds = 0;
    for operand in operands {
        named[usize::from(if let Operand::Reg(register) = operand { register.0 } else { u8::MAX })] = true;
        kinds |= match operand {
            Operand::Slot(..) | Operand::InSlot(..) => SLOT,
            Operand::Symbol(..) => SYMBOL,
            _ => 0,
        };
    }
    kinds
}

/// Those of `registers` of which the function has to preserve more than the low eight bytes.
fn wider_than_half(func: &Function, registers: RegSet) -> RegSet {
    if registers.is_empty() {
        return registers;
    }
    let wide = func.convention.preserved.iter().filter(|kept| kept.ty.bytes() > 8);
    wide.fold(RegSet::EMPTY, |all, kept| all | RegSet::of(kept.regs)) & registers
}
