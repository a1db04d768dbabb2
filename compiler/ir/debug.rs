//! Debug information inside a function. It sits in side tables, so it never changes code and is free when absent.

use super::{GlobalId, MetadataId, Value, Values};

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
    /// The same, but of the address that it had before it was promoted from memory.
    Promoted,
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
    /// The address of a global.
    Global(GlobalId),
    /// The start and end of a `DIArgList` in [`Function::debug_lists`](super::Function::debug_lists).
    List(u32, u32),
}

impl DebugValue {
    /// What a debugger can be told of a constant.
    pub fn constant(values: &Values, constant: Value) -> DebugValue {
        match values.as_global(constant) {
            Some((id, 0)) => DebugValue::Global(id),
            _ => values.constant_bits(constant).map_or(DebugValue::Unknown, DebugValue::Bits),
        }
    }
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
    pub location: DebugLocation,
    /// If the stack object that it named has been cut up: the first byte and the end of the piece that it names now.
    pub piece: Option<(u32, u32)>,
}
