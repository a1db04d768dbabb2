//! Patterns as tables: both sides are trees, listed in preorder.

use super::{Features, FixupId, ImmediateId, ModeId, ModeSetId, Op, Opcode, PReg, Ty, TypeSet};

/// The most names that one pattern may bind.
pub const MAX_BINDINGS: usize = 12;

/// Patterns with every `AnyOf` and commuted form spelled out, by root operation and then best first.
pub struct PatternTable {
    pub patterns: &'static [Pattern],
    /// Those for `op` are `starts[op as usize]..starts[op as usize + 1]`.
    pub starts: &'static [u16],
}

impl PatternTable {
    pub fn rooted_at(&self, op: Op) -> &'static [Pattern] {
        &self.patterns[usize::from(self.starts[op as usize])..usize::from(self.starts[op as usize + 1])]
    }
}

pub struct Pattern {
    pub needs: Features,
    /// It starts with a `Node`. In a selection pattern, the types of that are those of the instruction's output.
    pub from: &'static [Match],
    pub to: &'static [Build],
}

/// The `u8` of each is the binding that receives what was matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match {
    /// Its operands follow. `Op::Constant` is followed by one `Immediate` or `Constant`, which matches the node itself.
    Node(Op, TypeSet),
    /// Any value of these types, flags included.
    Value(u8, TypeSet),
    Immediate(u8, ImmediateId),
    Constant(i64),
    /// A symbol or a block.
    Symbol(u8, FixupId),
    Address(u8, ModeSetId),
    /// The value that this binding already has.
    Same(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Build {
    Binding(u8),
    Constant(i64),
    Register(PReg),
    /// An entry of [`Target::symbols`](super::Target::symbols).
    Described(u16),
    ScratchSlot,
    Width,
    /// An entry of [`Target::calcs`](super::Target::calcs), and how many operands follow.
    Calc(u16, u8),
    // One operand follows each of these.
    Cut {
        high: u8,
        low: u8,
    },
    Opposite,
    Fixup(FixupId),
    Name(u8),
    /// Its operands follow.
    Mode(ModeId),
    /// An instruction and which output is wanted. Its inputs follow, and then its flags, if it reads them.
    Inst(Opcode, u8),
    /// In a rewrite or an expansion. Its operands follow.
    Node(Op, Option<Ty>),
}
