//! Puts the chosen instructions in forward order, and drops those whose work an earlier one has done on the side:
//! extensions of values that are extended already, and comparisons whose flags are there already.

use cranelift_entity::EntityRef;

use super::signs::Signs;
use crate::analysis::refill;
use crate::mir::{Function, Inst, Traits};
use crate::target::{Operand, OperandKind, Ty, VReg};

#[derive(Default)]
pub struct Finisher {
    pub signs: Signs,
    /// By register: the one that takes its place.
    pub renames: Vec<VReg>,
    has_renames: bool,
    /// By register: its definition clears the upper half.
    is_extended: Vec<bool>,
    /// The index of the instruction whose flags are the current ones.
    flags_from: Option<usize>,
}

impl Finisher {
    pub fn finish(&mut self, mir: &mut Function) {
        mir.insts.reverse();
        self.renames.clear();
        self.renames.extend(mir.vregs.keys());
        self.has_renames = false;
        refill(&mut self.is_extended, mir.vregs.len(), false);
        let (total, mut kept) = (mir.insts.len() as u32, 0);
        for position in 0..mir.order.len() {
            let block = mir.order[position];
            let (reversed, start) = (mir.blocks[block].insts.clone(), kept);
            self.flags_from = None;
            for index in total - reversed.end..total - reversed.start {
                let inst = mir.insts[index as usize];
                if !self.is_idle_extension(mir, &inst) && !self.is_idle_comparison(mir, &inst) {
                    self.note(mir, &inst, kept as usize);
                    mir.insts[kept as usize] = inst;
                    kept += 1;
                }
            }
            mir.blocks[block].insts = start..kept;
        }
        mir.insts.truncate(kept as usize);
        if self.has_renames {
            mir.rename_registers(&self.renames);
        }
    }

    #[inline]
    fn note(&mut self, mir: &Function, inst: &Inst, index: usize) {
        let info = &mir.target[inst.opcode];
        if info.writes_flags || inst.site.is_some() {
            self.flags_from = inst.site.is_none().then_some(index);
        }
        for (kind, operand) in info.operands[..info.outputs.into()].iter().zip(mir.operands_of(inst)) {
            if let (&OperandKind::Register(class, ..), &Operand::Virtual(register, ..)) = (kind, operand) {
                self.is_extended[register.index()] = mir.target[class].clears_upper_bits;
            }
        }
    }

    #[inline]
    fn is_idle_extension(&mut self, mir: &mut Function, inst: &Inst) -> bool {
        let is_signed = self.signs.is_extension(inst);
        let (true, &[Operand::Virtual(wide, ..), Operand::Virtual(narrow, ..)]) =
            (is_signed || mir.target[inst.opcode].is_zero_extension, mir.operands_of(inst))
        else {
            return false;
        };
        let narrow = self.renames[narrow.index()];
        let is_extended = if is_signed { self.signs.is_extended(narrow) } else { self.is_extended[narrow.index()] };
        let is_idle = is_extended && mir.vregs[wide].pointer == mir.vregs[narrow].pointer;
        if is_idle {
            (self.renames[wide.index()], self.has_renames) = (narrow, true);
            (mir.vregs[narrow].ty, mir.vregs[narrow].home) = (Ty::I64, None);
        }
        is_idle
    }

    /// The outputs of an instruction whose flags are read are never used, so nothing is renamed.
    #[inline]
    fn is_idle_comparison(&mut self, mir: &mut Function, inst: &Inst) -> bool {
        let wanted = Traits::FLAGS_ARE_READ.with(Traits::PURE);
        let Some(index) = self.flags_from.filter(|_| inst.traits.0 & wanted.0 == wanted.0) else { return false };
        let earlier = mir.insts[index];
        let (info, earlier_info) = (&mir.target[inst.opcode], &mir.target[earlier.opcode]);
        let (operands, earlier_operands) = (mir.operands_of(inst), mir.operands_of(&earlier));
        let outputs = usize::from(info.outputs);
        let is_repeat = earlier.opcode == inst.opcode
            && earlier.traits.has(Traits::PURE)
            && !info.reads_flags
            && operands[outputs..] == earlier_operands[outputs..];
        let is_by_product = match (operands, info.operands, earlier_operands, earlier_info.operands) {
            (
                [Operand::Virtual(tested, ..)],
                [OperandKind::Register(class, ..)],
                [Operand::Virtual(output, ..), ..],
                [OperandKind::Register(output_class, ..), ..],
            ) if inst.traits.has(Traits::TESTS_ZERO) && earlier_info.tests_output && earlier_info.outputs > 0 => {
                self.renames[tested.index()] == *output && mir.target[*class].ty == mir.target[*output_class].ty
            }
            _ => false,
        };
        if is_repeat || is_by_product {
            mir.insts[index].traits = earlier.traits.with(Traits::FLAGS_ARE_READ);
        }
        is_repeat || is_by_product
    }
}
