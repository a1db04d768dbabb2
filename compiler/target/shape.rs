//! Questions about the operands of an instruction, whose addresses take several [`Operand`]s each.

use super::{ClassId, FixupId, Opcode, Operand, OperandKind, PReg, Symbol, Target};

impl Target {
    /// How many [`Operand`]s these take together.
    pub fn width_of(&self, kinds: &[OperandKind]) -> usize {
        let width = |kind: &OperandKind| match *kind {
            OperandKind::Address(set) => usize::from(self[set].width),
            _ => 1,
        };
        kinds.iter().map(width).sum()
    }

    /// The class of the register at a position among an instruction's operands, if its opcode declares one there.
    pub fn class_at(&self, opcode: Opcode, operands: &[Operand], position: usize) -> Option<ClassId> {
        let mut start = 0;
        let kind = self[opcode].operands.iter().find(|&&kind| {
            start += self.width_of(&[kind]);
            start > position
        })?;
        let first = start - self.width_of(&[*kind]);
        let kind = match operands[first] {
            Operand::Mode(mode) => self[mode].operands.get(position.checked_sub(first + 1)?)?,
            _ => kind,
        };
        if let OperandKind::Register(class, ..) = *kind { Some(class) } else { None }
    }

    /// The fixup that an instruction takes its label or symbol with.
    pub fn symbol_fixup(&self, opcode: Opcode) -> Option<FixupId> {
        self[opcode].operands.iter().find_map(|kind| match *kind {
            OperandKind::Symbol(fixup) => Some(fixup),
            _ => None,
        })
    }

    /// The operand for an instruction that takes a symbol or a label.
    pub fn symbol_operand(&self, opcode: Opcode, symbol: Symbol, addend: i32) -> Operand {
        Operand::Symbol(self.symbol_fixup(opcode).unwrap_or(self.facts.absolute64), symbol, addend)
    }

    /// Whether `value` suits an instruction whose only operand is an immediate.
    pub fn takes_immediate(&self, opcode: Opcode, value: i64) -> bool {
        matches!(self[opcode].operands, [OperandKind::Immediate(kind)] if (self[*kind].fits)(value))
    }

    /// Gives the symbol among `operands` the fixup that `opcode` wants, so that they can pass from one instruction to
    /// its stand-in.
    pub fn retag_symbol(&self, opcode: Opcode, operands: &mut [Operand]) -> Option<FixupId> {
        let wanted = self.symbol_fixup(opcode)?;
        for operand in operands {
            if let Operand::Symbol(fixup, ..) = operand {
                *fixup = wanted;
            }
        }
        Some(wanted)
    }

    /// The generator sees to it that every register that can be allocated or saved has one.
    pub fn dwarf_number(&self, register: PReg) -> u16 {
        self[register].dwarf.unwrap_or(u16::MAX)
    }

    /// The register whose record has this name, in either case.
    pub fn register_named(&self, name: &str) -> Option<PReg> {
        self.registers
            .iter()
            .position(|register| register.name.eq_ignore_ascii_case(name))
            .map(|index| PReg(index as u8))
    }
}
