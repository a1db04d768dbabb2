//! Collects a body's debug records. They may name values that come later, so those are looked up at the end.

use rustc_hash::FxHashMap;

use crate::ir::{DebugRecord, DebugRecordKind, DebugValue, Function, MetadataId, Value, Values};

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
    pub location: MetadataId,
    pub assignment: Option<Assignment>,
}

#[derive(Default)]
pub struct Records {
    pub list: Vec<Unresolved>,
    /// The instruction that each precedes, as far as those have been read.
    anchors: Vec<Value>,
    /// The instructions that have a `!DIAssignID`.
    pub stores: FxHashMap<Value, MetadataId>,
    /// Where the records' constants are parsed to.
    pub constants: Values,
}

impl Records {
    pub fn clear(&mut self) {
        if !self.list.is_empty() || !self.stores.is_empty() {
            *self = Records::default();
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
        for (record, &before) in self.list.iter().zip(&self.anchors) {
            let Unresolved { variable, expression, location, .. } = *record;
            // Memory holds the variable only if the store has been neither removed nor moved.
            let store = func.previous_inst(before).and_then(|store| self.stores.get(&store));
            let (kind, named) = match record.assignment.filter(|assignment| store == Some(&assignment.id)) {
                Some(assignment) => (DebugRecordKind::Stored(assignment.expression), assignment.address),
                None => (record.kind, record.value),
            };
            let value = match named {
                Named::Known(value) => value,
                Named::Later(number) => find(number),
            };
            func.debug_records.push(DebugRecord { kind, before, value, variable, expression, location });
        }
    }
}

/// What a debugger can be told of a constant.
pub fn constant_value(values: &Values, constant: Value) -> DebugValue {
    values.constant_bits(constant).map_or(DebugValue::Unknown, DebugValue::Bits)
}
