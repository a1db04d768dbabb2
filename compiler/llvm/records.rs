//! Collects a body's debug records. They may name values that come later, so those are looked up at the end.

use rustc_hash::FxHashMap;

use crate::ir::{
    Block, DebugLocation, DebugRecord, DebugRecordKind, DebugValue, Function, MetadataId, Opcode, Value, Values,
};

/// A record's value, as a reader first sees it.
#[derive(Clone, Copy)]
pub enum Named {
    Known(DebugValue),
    /// By the reader's own number for it.
    Later(u64),
}

impl Named {
    pub const UNKNOWN: Named = Named::Known(DebugValue::Unknown);
}

/// The rest of a `#dbg_assign`.
#[derive(Clone, Copy)]
pub struct Assignment {
    /// Also attached to the store, if that still exists.
    pub id: MetadataId,
    pub address: Named,
    pub expression: MetadataId,
}

#[derive(Clone, Copy)]
pub struct Unresolved {
    pub kind: DebugRecordKind,
    pub value: Named,
    pub variable: MetadataId,
    pub expression: MetadataId,
    /// A call to `llvm.dbg.*` gets it afterwards.
    pub location: Option<DebugLocation>,
    pub assignment: Option<Assignment>,
}

#[derive(Default)]
pub struct Records {
    pub list: Vec<Unresolved>,
    /// The instruction that each precedes, as far as those have been read.
    anchors: Vec<Value>,
    /// The members of all argument lists.
    pub listed: Vec<Named>,
    /// The instructions that have a `!DIAssignID`, in order.
    pub stores: Vec<(Value, MetadataId)>,
    /// Where the records' constants are parsed to.
    pub constants: Values,
}

impl Records {
    pub fn clear(&mut self) {
        if !self.list.is_empty() {
            self.constants = Values::default();
        }
        self.list.clear();
        self.anchors.clear();
        self.listed.clear();
        self.stores.clear();
    }

    /// Gives the location of a call that has been dropped to the record that it stood for, if any.
    pub fn locate_call(&mut self, location: DebugLocation) {
        if let Some(record) = self.list.last_mut() {
            record.location.get_or_insert(location);
        }
    }

    /// Says that the records since the last call precede `inst`.
    #[inline]
    pub fn anchor(&mut self, inst: Value) {
        if self.anchors.len() < self.list.len() {
            self.anchors.resize(self.list.len(), inst);
        }
    }

    /// Gives the function its records.
    pub fn resolve(&self, func: &mut Function, mut find: impl FnMut(u64) -> DebugValue) {
        let mut value_of = |named| match named {
            Named::Known(value) => value,
            Named::Later(number) => find(number),
        };
        let mut stores = FxHashMap::<(MetadataId, Option<Block>), Value>::default();
        for &(inst, id) in &self.stores {
            stores.entry((id, func.block_of(inst).filter(|_| func.opcode(inst) != Opcode::Alloca))).or_insert(inst);
        }
        func.debug_lists.extend(self.listed.iter().map(|&named| value_of(named)));
        for (record, &before) in self.list.iter().zip(&self.anchors) {
            let Unresolved { variable, expression, location: Some(location), .. } = *record else { continue };
            // Memory holds a new variable, and one whose store has been neither removed nor put off.
            let is_earlier = |&store: &Value| store < before || func.previous_inst(before) == Some(store);
            let is_stored = |it: &Assignment| {
                stores.contains_key(&(it.id, None))
                    || stores.get(&(it.id, func.block_of(before))).is_some_and(is_earlier)
            };
            let (kind, named) = match record.assignment.filter(is_stored) {
                Some(assignment) => (DebugRecordKind::Stored(assignment.expression), assignment.address),
                None => (record.kind, record.value),
            };
            let value = value_of(named);
            func.debug_records.push(DebugRecord { kind, before, value, variable, expression, location, piece: None });
        }
    }
}

/// For the end of the name of a record or an intrinsic: its kind, and whether it has an [`Assignment`].
pub fn kind_named(name: &[u8]) -> Option<(DebugRecordKind, bool)> {
    match name {
        b"value" | b"assign" => Some((DebugRecordKind::Value, name == b"assign")),
        b"declare" => Some((DebugRecordKind::Declare, false)),
        _ => None,
    }
}

/// What the names of the intrinsics start with that stood for records up to LLVM 18.
pub const INTRINSIC_PREFIX: &str = "llvm.dbg.";
