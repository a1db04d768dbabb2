//! Cairn's compact stack maps: searched in place, free of dynamic relocations, and enough to walk frames.
//!
//! ```text
//! cairn_stackmaps, one entry per function, in address order
//!   entry     i32 function, i32 data          each relative to its own field
//!
//! cairn_stackmaps_data, per function          (u: LEB128, s: zigzag LEB128)
//!   header    u8 version, u8 column widths, u stack pointer, u frame register, s frame offset,
//!             s return address offset, u record count, u bytes of saved, u bytes of windows
//!   saved     (u register, s offset)...
//!   columns   each record's code offset; each one's window position; each one's body position
//!   window    u first record, u root count << 1 | any has its own base, roots
//!   root      u (first record - the window's) << 1 | has own base, u records, derived location, [base location]
//!   body      u value count << 4 | tags, [u id], [u convention, u flags], [u count, live-outs], locations
//! ```
//!
//! Roots are stored as ranges of records. So that a lookup need not scan all of a function's ranges, the records are
//! cut into *windows*, each listing the ranges that touch it. A window ends before its list grows past twice the roots
//! of any record in it. Reading a record then costs in proportion to its own roots, and the whole stays linear in the
//! number of ranges (Chazelle's filtering search).

mod location;
mod read;
mod write;

pub(crate) use location::read_location;
pub(crate) use read::Window;
pub use read::{Function, Layout, Table};
pub use write::{OffsetWidth, write_function};

/// The section of entries. Its name is a C identifier, so linkers define `__start_` and `__stop_` symbols for it.
pub const INDEX_SECTION: &str = "cairn_stackmaps";
/// The section that entries point into.
pub const DATA_SECTION: &str = "cairn_stackmaps_data";
/// The size of an entry, and of each of its two fields.
pub const ENTRY_SIZE: usize = 2 * ENTRY_FIELD_SIZE;
/// The size and alignment of an entry's field.
pub const ENTRY_FIELD_SIZE: usize = 4;

const VERSION: u8 = 1;

/// The bytes per cell that each two bits of the header's column widths stand for. With none, every cell is zero.
const CELL_SIZES: [usize; 4] = [0, 1, 2, 4];

const IS_STATEPOINT: u64 = 1;
const HAS_ID: u64 = 2;
const HAS_CONVENTION: u64 = 4;
const HAS_LIVE_OUTS: u64 = 8;
const TAG_BITS: u32 = 4;
