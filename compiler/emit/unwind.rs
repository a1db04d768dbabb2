//! Call frame information: DWARF's rows for finding a function's caller, from any of its instructions.

use gimli::constants as dwarf;
use gimli::leb128::write::Leb128;

use crate::target::{PReg, Target};

/// The CIE's data alignment factor. Its code alignment factor is the target's `InstAlign`.
pub const UNWIND_DATA_ALIGN: i32 = -8;

/// The CIE's instructions: what holds at the entry of every function.
pub fn initial_unwind_program(target: &Target) -> Vec<u8> {
    let stack = &target.facts.stack;
    let mut program = vec![dwarf::DW_CFA_def_cfa.0];
    push_unsigned(&mut program, target.dwarf_number(stack.stack_pointer).into());
    push_unsigned(&mut program, stack.pushed_by_call as u64);
    if stack.pushed_by_call != 0 {
        push_saved(&mut program, target, stack.return_address, stack.return_address_at);
    }
    program
}

fn push_unsigned(program: &mut Vec<u8>, value: u64) {
    program.extend_from_slice(Leb128::unsigned(value).bytes());
}

fn push_saved(program: &mut Vec<u8>, target: &Target, register: PReg, from_cfa: i32) {
    let (number, factored) = (target.dwarf_number(register), from_cfa / UNWIND_DATA_ALIGN);
    if number < 64 && factored >= 0 {
        program.push(dwarf::DW_CFA_offset.0 | number as u8);
        push_unsigned(program, factored as u64);
    } else {
        program.push(dwarf::DW_CFA_offset_extended_sf.0);
        push_unsigned(program, number.into());
        program.extend_from_slice(Leb128::signed(factored.into()).bytes());
    }
}
