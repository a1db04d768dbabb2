//! What a call, a stack map or a patchpoint has besides its operands.
//!
//! Such an instruction's operands are its opcode's own, then outputs and inputs in fixed registers, then the recorded
//! values, then the listed roots. The last two are `Anywhere` registers, or `Imm`, `Slot` or `InSlot`; the allocator
//! turns those registers into `Reg`, `Imm`, `Slot` or `InSlot`.

use std::ops::Range;

use cranelift_entity::entity_impl;

use crate::error::Span;
use crate::ir::GlobalId;
use crate::target::{Operand, RegSet};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SiteId(u32);
entity_impl!(SiteId, "site");

#[derive(Clone, Debug, Default)]
pub struct Site {
    /// Destroyed, except where they are outputs.
    pub clobbers: RegSet,
    /// Only their low eight bytes survive.
    pub half_clobbers: RegSet,
    /// Destroyed at the start, so that no operand may be in one.
    pub scratch: RegSet,
    /// Set if it has an edge to a landing pad: an entry of `Function::handlers`.
    pub handler: Option<u32>,
    pub may_unwind: bool,
    pub returns_twice: bool,
    pub record: Option<Record>,
    /// After allocation, for a patchpoint: the registers whose contents are needed after it.
    pub live_outs: RegSet,
    /// After allocation, for a safepoint: its number. They count up from zero, in the order of `Function::insts`.
    pub safepoint_number: u32,
}

impl Site {
    pub fn is_safepoint(&self) -> bool {
        self.record.as_ref().is_some_and(|record| record.safepoint.is_some())
    }
}

/// A reference that stays in one place through a run of safepoints. It is its own base.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root {
    /// A `Reg` or an `InSlot`. A listed pair may name the same place.
    pub location: Operand,
    pub bytes: u16,
    /// Values of [`Site::safepoint_number`].
    pub safepoints: Range<u32>,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub id: u64,
    pub kind: RecordKind,
    /// The size of the shadow, or of the reserved bytes.
    pub patch_bytes: u32,
    /// The index of the first recorded operand.
    pub first_value: u32,
    /// One entry of `recorded_sizes` for each recorded operand, and then one for each listed pair.
    pub sizes: Range<u32>,
    /// The number of recorded operands.
    pub values: u32,
    /// Under `anyregcc` the record starts with this many operands after the callee: the result, then the arguments.
    pub register_operands: u32,
    pub safepoint: Option<Safepoint>,
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    StackMap,
    PatchPoint,
    /// The recorded values are the deopt state.
    Statepoint,
}

/// The collector may run here. The allocator adds every `Reference` that is read later to the listed roots.
#[derive(Clone, Copy, Debug, Default)]
pub struct Safepoint {
    /// LLVM's number for the calling convention.
    pub convention: u32,
    pub flags: u32,
    /// How many (base, derived) pairs of operands follow the recorded values.
    pub listed_pairs: u32,
    /// How many `Slot` operands follow those, for stack objects that an explicit statepoint lists.
    pub listed_slots: u32,
}

/// Which exceptions a landing pad wants.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Handler {
    pub is_cleanup: bool,
    pub clauses: Vec<Clause>,
}

/// Types are named by their selectors, which [`selector_of`] gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Clause {
    Catch(u32),
    Filter(Vec<u32>),
}

/// The types that a function's landing pads name, in the order of their selectors. `None` stands for any type.
pub type TypeInfos = indexmap::IndexSet<Option<GlobalId>, rustc_hash::FxBuildHasher>;

/// The number that a landing pad receives when it catches this type, and that `llvm.eh.typeid.for` gives.
pub fn selector_of(type_infos: &mut TypeInfos, type_info: Option<GlobalId>) -> u32 {
    type_infos.insert_full(type_info).0 as u32 + 1
}
