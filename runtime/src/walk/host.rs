//! What the system unwinder can do on this machine: its interface, and the DWARF registers that it tracks.

use std::ffi::{c_int, c_void};
use std::ops::RangeInclusive;

struct Registers {
    stack_pointer: u16,
    /// Integer and floating-point registers that the C convention preserves.
    callee_saved: &'static [RangeInclusive<u16>],
}

#[cfg(target_arch = "x86_64")]
const HOST: Registers = Registers { stack_pointer: 7, callee_saved: &[3..=3, 6..=6, 12..=15] };
#[cfg(target_arch = "aarch64")]
const HOST: Registers = Registers { stack_pointer: 31, callee_saved: &[19..=29, 72..=79] };
#[cfg(target_arch = "powerpc64")]
const HOST: Registers = Registers { stack_pointer: 1, callee_saved: &[14..=31, 46..=63] };
#[cfg(target_arch = "riscv64")]
const HOST: Registers = Registers { stack_pointer: 2, callee_saved: &[8..=9, 18..=27, 40..=41, 50..=59] };

pub const STACK_POINTER: u16 = HOST.stack_pointer;
/// Above the DWARF number of every register that a table may name.
pub const REGISTER_COUNT: usize = 128;

pub fn is_callee_saved(register: u16) -> bool {
    HOST.callee_saved.iter().any(|range| range.contains(&register))
}

/// The unwinder's state at one frame.
pub type Context = *mut c_void;

/// `_URC_NO_REASON`
pub const CONTINUE: c_int = 0;
/// `_URC_NORMAL_STOP`
pub const STOP: c_int = 4;

unsafe extern "C-unwind" {
    /// libgcc's saves every callee-saved register on entry and reloads it on return, so each has a slot to update.
    pub fn _Unwind_Backtrace(
        step: unsafe extern "C-unwind" fn(Context, *mut c_void) -> c_int,
        state: *mut c_void,
    ) -> c_int;
}

unsafe extern "C" {
    /// The canonical frame address of the frame just left, which is the current frame's stack pointer.
    pub fn _Unwind_GetCFA(context: Context) -> usize;
    pub fn _Unwind_GetIP(context: Context) -> usize;
    pub fn _Unwind_GetGR(context: Context, register: c_int) -> usize;
    pub fn _Unwind_SetGR(context: Context, register: c_int, value: usize);
}
