//! What can go wrong with a table.

/// A table that cannot be written, read or followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A count or a position points outside the section.
    #[error("the stack map table ends too early")]
    Truncated,
    /// The table was written in a version that this library doesn't know.
    #[error("the stack map table has the unknown version {0}")]
    Version(u8),
    /// A field has a value that no writer produces.
    #[error("the stack map table is damaged: {0}")]
    Damaged(&'static str),
    /// Version 3 counts a record's locations in 16 bits.
    #[error("a record has {0} locations, but version 3 stack maps hold at most 65535; the compact format has no limit")]
    TooManyLocations(usize),
    /// A location or a frame rule leads to an address that is not between the frame and the stack base.
    #[error("a stack map points outside the stack")]
    OutsideStack,
    /// No frame on the way saved this register, and the C convention doesn't preserve it.
    #[error("a stack map names DWARF register {0}, which doesn't survive a call")]
    Register(u16),
    /// The system unwinder gave up.
    #[error("the walk ended before the stack base: a frame lacks unwind tables, or the base is not on this stack")]
    BaseNotReached,
}
