//! Puts a register and an offset into an instruction's address, whatever range its modes have.

use crate::target::{ModeId, ModeInfo, ModeSetId, Opcode, Operand, OperandKind, PReg, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: PReg,
    pub offset: i64,
}

impl Default for Address {
    fn default() -> Self {
        Address { base: PReg(0), offset: 0 }
    }
}

/// What has to happen before an instruction can use its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FarBase {
    NotNeeded,
    /// The scratch register has to be given this value.
    InScratch(PReg, Address),
    Impossible,
}

/// The parts of an address besides its base and displacement.
#[derive(Clone, Copy)]
struct Indexing {
    like: ModeId,
    index: Operand,
    scale: i64,
}

impl Address {
    #[must_use]
    pub fn plus(self, offset: i64) -> Address {
        Address { base: self.base, offset: self.offset + offset }
    }

    /// Makes this the base of the address in `operands`, which is empty or starts with its mode.
    pub fn place(self, target: &Target, set: ModeSetId, operands: &mut [Operand]) -> FarBase {
        let (mut whole, mut indexing) = (self, None);
        if let Operand::Mode(mode) = operands[0] {
            let part = |index: Option<u8>| index.map(|index| operands[1 + usize::from(index)]);
            let number = |index| if let Some(Operand::Imm(value)) = part(index) { Some(value.get()) } else { None };
            let info = &target[mode];
            whole.offset += number(info.disp).unwrap_or(0);
            indexing =
                part(info.index).map(|index| Indexing { like: mode, index, scale: number(info.scale).unwrap_or(1) });
        }
        if whole.try_place(target, set, indexing, operands) {
            return FarBase::NotNeeded;
        }
        let Some(scratch) = target.facts.stack.scratch.filter(|_| i32::try_from(whole.offset).is_ok()) else {
            return FarBase::Impossible;
        };
        // What is left for the scratch register then has low bits of zero, which usually saves an instruction.
        let low_parts = [i64::from(whole.offset as i16), whole.offset & 0xFFF, 0];
        let fits = |&offset: &i64| Address { base: scratch, offset }.try_place(target, set, indexing, operands);
        low_parts
            .into_iter()
            .find(fits)
            .map_or(FarBase::Impossible, |low| FarBase::InScratch(scratch, whole.plus(-low)))
    }

    fn try_place(self, target: &Target, set: ModeSetId, indexing: Option<Indexing>, operands: &mut [Operand]) -> bool {
        let Some(&mode) = target[set].modes.iter().find(|&&mode| self.suits(target, &target[mode], indexing)) else {
            return false;
        };
        let info = &target[mode];
        operands[..usize::from(target[set].width)].fill(Operand::None);
        operands[0] = Operand::Mode(mode);
        let mut set_part = |index: Option<u8>, value| index.map(|index| operands[1 + usize::from(index)] = value);
        set_part(info.base, Operand::Reg(self.base));
        set_part(info.disp, Operand::imm(self.offset));
        if let Some(indexing) = indexing {
            set_part(info.index, indexing.index);
            set_part(info.scale, Operand::imm(indexing.scale));
        }
        true
    }

    fn suits(self, target: &Target, mode: &ModeInfo, indexing: Option<Indexing>) -> bool {
        let takes = |index: u8, operand: Operand| match (mode.operands[usize::from(index)], operand) {
            (OperandKind::Register(class, ..), Operand::Reg(register)) => target[class].members.contains(register),
            (OperandKind::Immediate(kind), Operand::Imm(value)) => (target[kind].fits)(value.get()),
            _ => false,
        };
        let takes_number = |index: Option<u8>, value, implied| {
            index.map_or(value == implied, |index| takes(index, Operand::imm(value)))
        };
        let is_indexed_alike = match (mode.index, indexing) {
            (Some(index), Some(wanted)) => {
                mode.extension == target[wanted.like].extension
                    && takes(index, wanted.index)
                    && takes_number(mode.scale, wanted.scale, 1)
            }
            (index, wanted) => index.is_none() && wanted.is_none(),
        };
        is_indexed_alike
            && mode.sym.is_none()
            && mode.base.is_some_and(|base| takes(base, Operand::Reg(self.base)))
            && takes_number(mode.disp, self.offset, 0)
    }

    /// Appends the operands of an instruction that has one address, this one, and otherwise only `registers`.
    pub fn fill(self, target: &Target, opcode: Opcode, registers: &[PReg], out: &mut Vec<Operand>) -> FarBase {
        let (mut registers, mut far_base) = (registers.iter(), FarBase::Impossible);
        for kind in target[opcode].operands {
            if let OperandKind::Address(set) = *kind {
                let start = out.len();
                out.resize(start + usize::from(target[set].width), Operand::None);
                far_base = self.place(target, set, &mut out[start..]);
            } else {
                out.extend(registers.next().map(|&register| Operand::Reg(register)));
            }
        }
        far_base
    }
}
