//! LLVM's `.llvm_stackmaps`, version 3.
//!
//! ```text
//! header    u8 3, u8 0, u16 0, u32 functions, u32 constants, u32 records
//! function  u64 address, u64 stack size, u64 record count
//! constant  u64
//! record    u64 id, u32 offset, u16 0, u16 location count, locations, pad to 8,
//!           u16 0, u16 live-out count, live-outs, pad to 8
//! location  u8 kind, u8 0, u16 size, u16 register, u16 0, i32 offset
//! ```
//!
//! A statepoint's locations are three constants (convention, flags, number of deopt values), the deopt values, a
//! (base, derived) pair for each root, and one location for each stack object. A linker joins whole tables.

mod read;
mod write;

pub use read::{Function, functions};
pub(crate) use read::{read_location, read_root};
pub use write::{Table, Writer};

/// The name of the section.
pub const SECTION: &str = ".llvm_stackmaps";
/// The local symbol at the start of each object's table.
pub const SYMBOL: &str = "__LLVM_StackMaps";
/// The alignment of the section, and of each record in it.
pub const ALIGNMENT: usize = 8;

const VERSION: u8 = 3;
const HEADER_SIZE: usize = 16;
const FUNCTION_SIZE: usize = 24;
const CONSTANT_SIZE: usize = 8;
const LOCATION_SIZE: usize = 12;
const UNKNOWN_STACK_SIZE: u64 = u64::MAX;
/// The constants that open a statepoint's locations.
const STATEPOINT_HEADER: usize = 3;

const REGISTER: u8 = 1;
const DIRECT: u8 = 2;
const INDIRECT: u8 = 3;
const CONSTANT: u8 = 4;
const CONSTANT_INDEX: u8 = 5;
