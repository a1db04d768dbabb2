//! Call frame information: DWARF's rows for finding a function's caller, from any of its instructions.

use std::fmt;

use gimli::constants::{self as dwarf, DwCfa};
use gimli::leb128::write::Leb128;

use super::assembler::{Assembler, Label};
use crate::asm::Unwind;
use crate::frame::UnwindRow;
use crate::target::{PReg, ReturnSigning, Target};

/// The CIE's data alignment factor. Its code alignment factor is the target's `InstAlign`.
pub const UNWIND_DATA_ALIGN: i32 = -8;

/// Smaller operands share a byte with the commonest opcodes.
const PACKED_LIMIT: u64 = 64;

/// The CIE's instructions: what holds at the entry of every function.
pub fn initial_unwind_program(target: &Target) -> Vec<u8> {
    let stack = &target.facts.stack;
    let mut program = Vec::new();
    push_instruction(
        &mut program,
        dwarf::DW_CFA_def_cfa,
        &[number_of(target, stack.stack_pointer), stack.pushed_by_call as u64],
    );
    if stack.pushed_by_call != 0 {
        Change::Saved { register: number_of(target, stack.return_address), from_cfa: stack.return_address_at }
            .encode(&mut program);
    }
    program
}

/// The rows of one function, each with the place from which it holds.
#[derive(Default)]
pub(super) struct UnwindRows {
    rows: Vec<(Label, Change)>,
    cfa: (u64, u64),
    remembered_cfas: Vec<(u64, u64)>,
}

/// A row in DWARF's terms, which say only what is new about the CFA.
#[derive(Clone, Copy)]
enum Change {
    Cfa { register: u64, offset: u64 },
    CfaRegister(u64),
    CfaOffset(u64),
    Saved { register: u64, from_cfa: i32 },
    Restored(u64),
    ToggleSigned(&'static ReturnSigning),
    Remember,
    Recall,
    Byte(u8),
}

impl UnwindRows {
    pub fn start(&mut self, target: &Target) {
        self.rows.clear();
        self.remembered_cfas.clear();
        self.cfa = (number_of(target, target.facts.stack.stack_pointer), target.facts.stack.pushed_by_call as u64);
    }

    /// Adds a row that holds from the assembler's present place on.
    pub fn push(&mut self, assembler: &mut Assembler, row: UnwindRow) {
        let change = self.change_for(assembler.target, row);
        self.push_change(assembler, change);
    }

    /// The same, for one that assembly spells out.
    pub fn push_written(&mut self, assembler: &mut Assembler, row: Unwind) {
        let (base, distance) = self.cfa;
        let change = match row {
            Unwind::CfaRegister(register) => self.move_cfa(register, distance),
            Unwind::CfaOffset(offset) => self.move_cfa(base, offset.into()),
            Unwind::AdjustCfa(change) => self.move_cfa(base, distance.saturating_add_signed(change.into())),
            Unwind::Saved { register, offset, is_from_cfa } => {
                let from_cfa = if is_from_cfa { offset } else { offset.wrapping_sub(distance as i32) };
                Some(Change::Saved { register, from_cfa })
            }
            Unwind::Remember => self.change_for(assembler.target, UnwindRow::Remember),
            Unwind::Recall => self.change_for(assembler.target, UnwindRow::Recall),
            Unwind::Byte(byte) => Some(Change::Byte(byte)),
            Unwind::Start | Unwind::End | Unwind::SignalFrame => None,
        };
        self.push_change(assembler, change);
    }

    #[inline]
    fn push_change(&mut self, assembler: &mut Assembler, change: Option<Change>) {
        let Some(change) = change else { return };
        self.rows.push((assembler.mark(), change));
        if let Some(listing) = &mut assembler.listing {
            listing.directive(format_args!("{change}"));
        }
    }

    fn move_cfa(&mut self, register: u64, offset: u64) -> Option<Change> {
        let old = std::mem::replace(&mut self.cfa, (register, offset));
        match (old.0 == register, old.1 == offset) {
            (true, true) => None,
            (true, false) => Some(Change::CfaOffset(offset)),
            (false, true) => Some(Change::CfaRegister(register)),
            (false, false) => Some(Change::Cfa { register, offset }),
        }
    }

    fn change_for(&mut self, target: &'static Target, row: UnwindRow) -> Option<Change> {
        Some(match row {
            UnwindRow::Cfa(register, offset) => self.move_cfa(number_of(target, register), offset as u64)?,
            UnwindRow::Saved(register, from_cfa) => Change::Saved { register: number_of(target, register), from_cfa },
            UnwindRow::Restored(register) => Change::Restored(number_of(target, register)),
            UnwindRow::ToggleSigned => Change::ToggleSigned(target.facts.stack.hardened.signing.as_ref()?),
            UnwindRow::Remember => {
                self.remembered_cfas.push(self.cfa);
                Change::Remember
            }
            UnwindRow::Recall => {
                self.cfa = self.remembered_cfas.pop()?;
                Change::Recall
            }
        })
    }

    /// The FDE's instructions, once the code is finished. Its range starts at the offset `at`.
    pub fn encode(&self, assembler: &Assembler, mut at: u32) -> Vec<u8> {
        let mut program = Vec::with_capacity(self.rows.len() * 3);
        for &(label, change) in &self.rows {
            let offset = assembler.offset_of(label);
            push_advance(&mut program, (offset - at) / assembler.target.facts.inst_align as u32);
            at = offset;
            change.encode(&mut program);
        }
        program
    }
}

impl Change {
    fn encode(self, program: &mut Vec<u8>) {
        match self {
            Change::Cfa { register, offset } => push_instruction(program, dwarf::DW_CFA_def_cfa, &[register, offset]),
            Change::CfaRegister(register) => push_instruction(program, dwarf::DW_CFA_def_cfa_register, &[register]),
            Change::CfaOffset(offset) => push_instruction(program, dwarf::DW_CFA_def_cfa_offset, &[offset]),
            Change::Saved { register, from_cfa } => match (register, from_cfa / UNWIND_DATA_ALIGN) {
                (..PACKED_LIMIT, factored @ 0..) => {
                    push_instruction(program, DwCfa(dwarf::DW_CFA_offset.0 | register as u8), &[factored as u64]);
                }
                (_, factored) => {
                    push_instruction(program, dwarf::DW_CFA_offset_extended_sf, &[register]);
                    program.extend_from_slice(Leb128::signed(factored.into()).bytes());
                }
            },
            Change::Restored(register @ ..PACKED_LIMIT) => program.push(dwarf::DW_CFA_restore.0 | register as u8),
            Change::Restored(register) => push_instruction(program, dwarf::DW_CFA_restore_extended, &[register]),
            Change::ToggleSigned(signing) => program.push(signing.unwind_opcode as u8),
            Change::Remember => program.push(dwarf::DW_CFA_remember_state.0),
            Change::Recall => program.push(dwarf::DW_CFA_restore_state.0),
            Change::Byte(byte) => program.push(byte),
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Change::Cfa { register, offset } => write!(f, ".cfi_def_cfa {register}, {offset}"),
            Change::CfaRegister(register) => write!(f, ".cfi_def_cfa_register {register}"),
            Change::CfaOffset(offset) => write!(f, ".cfi_def_cfa_offset {offset}"),
            Change::Saved { register, from_cfa } => write!(f, ".cfi_offset {register}, {from_cfa}"),
            Change::Restored(register) => write!(f, ".cfi_restore {register}"),
            Change::ToggleSigned(signing) => f.write_str(signing.directive),
            Change::Remember => f.write_str(".cfi_remember_state"),
            Change::Recall => f.write_str(".cfi_restore_state"),
            Change::Byte(byte) => write!(f, ".cfi_escape {byte}"),
        }
    }
}

fn number_of(target: &Target, register: PReg) -> u64 {
    target.dwarf_number(register).into()
}

fn push_instruction(program: &mut Vec<u8>, opcode: DwCfa, operands: &[u64]) {
    program.push(opcode.0);
    operands.iter().for_each(|&operand| program.extend_from_slice(Leb128::unsigned(operand).bytes()));
}

fn push_advance(program: &mut Vec<u8>, delta: u32) {
    let (opcode, bytes) = match u64::from(delta) {
        0 => return,
        1..PACKED_LIMIT => (dwarf::DW_CFA_advance_loc.0 | delta as u8, 0),
        PACKED_LIMIT..=0xFF => (dwarf::DW_CFA_advance_loc1.0, 1),
        0x100..=0xFFFF => (dwarf::DW_CFA_advance_loc2.0, 2),
        _ => (dwarf::DW_CFA_advance_loc4.0, 4),
    };
    program.push(opcode);
    program.extend_from_slice(&delta.to_le_bytes()[..bytes]);
}
