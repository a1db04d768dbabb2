//! The `.cfi_*` directives, by which assembly says how to find its caller.

use gimli::constants as dwarf;
use gimli::leb128::write::Leb128;

use super::{Reader, Step, register_spelled};

/// Registers have DWARF's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unwind {
    Start,
    End,
    SignalFrame,
    CfaRegister(u64),
    CfaOffset(u32),
    AdjustCfa(i32),
    /// The offset counts from the CFA, or else from the register that the CFA is based on.
    Saved {
        register: u64,
        offset: i32,
        is_from_cfa: bool,
    },
    Remember,
    Recall,
    /// One of the bytes of a call frame instruction that needs no more thought.
    Byte(u8),
}

impl Reader<'_> {
    /// `name` is what follows `.cfi_`.
    pub(super) fn unwind_directive(&mut self, name: &str, arguments: &[&str]) -> Option<()> {
        let number = |text| i32::try_from(self.number(text)?).ok();
        let cfa_offset = |text| number(text)?.try_into().ok().map(Unwind::CfaOffset);
        let rows = match (name, arguments) {
            ("startproc", []) => vec![Unwind::Start],
            ("endproc", []) => vec![Unwind::End],
            ("signal_frame", []) => vec![Unwind::SignalFrame],
            ("remember_state", []) => vec![Unwind::Remember],
            ("restore_state", []) => vec![Unwind::Recall],
            ("def_cfa", [base, offset]) => vec![Unwind::CfaRegister(self.dwarf_register(base)?), cfa_offset(offset)?],
            ("def_cfa_register", [base]) => vec![Unwind::CfaRegister(self.dwarf_register(base)?)],
            ("def_cfa_offset", [offset]) => vec![cfa_offset(offset)?],
            ("adjust_cfa_offset", [change]) => vec![Unwind::AdjustCfa(number(change)?)],
            ("offset" | "rel_offset", [register, offset]) => {
                let (register, offset) = (self.dwarf_register(register)?, number(offset).filter(|it| it % 8 == 0)?);
                vec![Unwind::Saved { register, offset, is_from_cfa: name == "offset" }]
            }
            ("restore", [_]) => self.register_rule(dwarf::DW_CFA_restore_extended, arguments)?,
            ("undefined", [_]) => self.register_rule(dwarf::DW_CFA_undefined, arguments)?,
            ("same_value", [_]) => self.register_rule(dwarf::DW_CFA_same_value, arguments)?,
            ("register", [_, _]) => self.register_rule(dwarf::DW_CFA_register, arguments)?,
            ("escape", _) => {
                arguments.iter().map(|byte| Some(Unwind::Byte(number(byte)? as u8))).collect::<Option<_>>()?
            }
            _ => return None,
        };
        self.is_in_code().then(|| self.program.steps.extend(rows.into_iter().map(Step::Unwind)))
    }

    fn register_rule(&self, opcode: dwarf::DwCfa, registers: &[&str]) -> Option<Vec<Unwind>> {
        let mut bytes = vec![opcode.0];
        for register in registers {
            bytes.extend_from_slice(Leb128::unsigned(self.dwarf_register(register)?).bytes());
        }
        Some(bytes.into_iter().map(Unwind::Byte).collect())
    }

    fn dwarf_register(&self, text: &str) -> Option<u64> {
        let named =
            register_spelled(self.target, text, false).map(|register| self.target.dwarf_number(register).into());
        named.or_else(|| self.number(text)?.try_into().ok())
    }
}
