//! Debug information inside a function. It sits in side tables, so it never changes code and is free when absent.

use super::{MetadataId, Value};

/// The source position of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugLocation {
    /// A `DILocation` node, as text refers to it.
    Node(MetadataId),
    /// The fields of one, as bitcode gives them.
    Fields(SourcePosition),
}

/// The fields of a `DILocation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    pub line: u32,
    pub column: u16,
    pub scope: MetadataId,
    pub inlined_at: Option<MetadataId>,
}

/// What a debug record says about its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DebugRecordKind {
    /// The expression makes the variable's value of it, from here on.
    Value,
    /// The expression makes the variable's address of it.
    Declare,
    /// The variable has just been stored, at the address that this other expression makes of it.
    Stored(MetadataId),
}

/// What a debug record names. Constants stay out of the function's values, whose numbering could change the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugValue {
    Unknown,
    Local(Value),
    /// The bits of a constant.
    Bits(u64),
}

/// Ties a source variable to a value. It is not a use of that value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DebugRecord {
    pub kind: DebugRecordKind,
    /// The instruction that the record precedes.
    pub before: Value,
    pub value: DebugValue,
    pub variable: MetadataId,
    pub expression: MetadataId,
    pub location: MetadataId,
}
