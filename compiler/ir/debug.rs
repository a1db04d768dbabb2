//! Debug information inside a function. It sits in side tables, so it never changes code and is free when absent.

use super::Value;
use super::keywords::keyword_enum;

/// A metadata node of the input, which is not read until somebody needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MetadataId(pub u32);

/// The source position of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugLocation {
    /// A `DILocation` node, as text refers to it.
    Node(MetadataId),
    /// The fields of one, as bitcode gives them.
    Fields { line: u32, column: u16, scope: MetadataId, inlined_at: Option<MetadataId> },
}

keyword_enum! {
    /// What a debug record says about its value.
    DebugRecordKind {
        /// It is the variable's value from here on.
        Value = b"dbg_value",
        /// It is the variable's address.
        Declare = b"dbg_declare",
    }
}

/// Ties a source variable to a value. It is not a use of that value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DebugRecord {
    pub kind: DebugRecordKind,
    /// The instruction that the record precedes.
    pub before: Value,
    pub value: Value,
    pub variable: MetadataId,
    pub expression: MetadataId,
    pub location: MetadataId,
}
