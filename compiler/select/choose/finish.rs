//! Puts the chosen instructions in forward order, and drops zero extensions of values that are extended already.

use cranelift_entity::EntityRef;

use crate::analysis::refill;
use crate::mir::{Function, Inst};
use crate::target::{Operand, OperandKind, Ty, VReg};

#[derive(Default)]
pub struct Renames {
    /// By register: the one that takes its place.
    to: Vec<VReg>,
    /// By register: its definition clears the upper half.
    is_extended: Vec<bool>,
}

pub fn finish(mir: &mut Function, renames: &mut Renames) {
    mir.insts.reverse();
    renames.to.clear();
    renames.to.extend(mir.vregs.keys());
    refill(&mut renames.is_extended, mir.vregs.len(), false);
    let (total, mut kept) = (mir.insts.len() as u32, 0);
    for position in 0..mir.order.len() {
        let block = mir.order[position];
        let (reversed, start) = (mir.blocks[block].insts.clone(), kept);
        for index in total - reversed.end..total - reversed.start {
            let inst = mir.insts[index as usize];
            if renames.keeps(mir, &inst) {
                mir.insts[kept as usize] = inst;
                kept += 1;
            }
        }
        mir.blocks[block].insts = start..kept;
    }
    mir.insts.truncate(kept as usize);
    if kept < total {
        mir.rename_registers(&renames.to);
    }
}

impl Renames {
    #[inline]
    fn keeps(&mut self, mir: &mut Function, inst: &Inst) -> bool {
        let info = &mir.target[inst.opcode];
        let operands = &mir.operands[inst.operand_range()];
        if let (true, &[Operand::Virtual(wide, ..), Operand::Virtual(narrow, ..)]) = (info.is_zero_extension, operands)
        {
            let narrow = self.to[narrow.index()];
            if self.is_extended[narrow.index()] && mir.vregs[wide].pointer == mir.vregs[narrow].pointer {
                self.to[wide.index()] = narrow;
                (mir.vregs[narrow].ty, mir.vregs[narrow].home) = (Ty::I64, None);
                return false;
            }
        }
        for (kind, operand) in info.operands[..info.outputs.into()].iter().zip(operands) {
            if let (&OperandKind::Register(class, ..), &Operand::Virtual(register, ..)) = (kind, operand) {
                self.is_extended[register.index()] = mir.target[class].clears_upper_bits;
            }
        }
        true
    }
}
