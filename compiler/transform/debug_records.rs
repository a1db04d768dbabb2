//! Keeps debug records true while passes remove what they name.

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{DebugRecord, DebugRecordKind, DebugValue, Function, Opcode, Value};

/// The pieces of allocas that have been cut up: each one's own alloca, first byte and end.
pub type Cuts = FxHashMap<Value, Vec<(Value, u64, u64)>>;

/// Replaces the declaration of a variable in an alloca that has been cut up by one for each piece.
pub fn follow_cuts(func: &mut Function, cuts: &Cuts) {
    let mut added = Vec::new();
    func.debug_records.retain(|record| {
        let (DebugRecordKind::Declare, DebugValue::Local(alloca)) = (record.kind, record.value) else { return true };
        let Some(pieces) = cuts.get(&alloca) else { return true };
        let base = u64::from(record.piece.map_or(0, |piece| piece.0));
        added.extend(pieces.iter().filter_map(|&(own, start, end)| {
            let piece = Some((u32::try_from(base + start).ok()?, u32::try_from(base + end).ok()?));
            Some(DebugRecord { value: DebugValue::Local(own), piece, ..*record })
        }));
        false
    });
    func.debug_records.append(&mut added);
}

/// Moves each record whose instruction is gone to the next that is left, and forgets values that are gone.
///
/// If a record finds no place, nobody can tell where its variable changes, so all that variable's records go.
pub fn repair(func: &mut Function) {
    if func.debug_records.is_empty() {
        return;
    }
    let mut records = std::mem::take(&mut func.debug_records);
    let (mut later, mut earlier) = (vec![None; func.value_count()], vec![None; func.value_count()]);
    let mut lost = FxHashSet::default();
    for record in &mut records {
        let next = survivor(func, record.before, Function::next_inst, &mut later);
        let after_previous = || func.next_inst(survivor(func, record.before, Function::previous_inst, &mut earlier)?);
        match next.or_else(after_previous) {
            Some(before) => record.before = before,
            None => _ = lost.insert(record.variable),
        }
    }
    records.retain(|record| !lost.contains(&record.variable));
    func.debug_records = records;
    func.replace_debug_values(|func, value| {
        let exists = func.block_of(value).is_some() || func.opcode(value) == Opcode::Arg || func.is_constant(value);
        if exists { DebugValue::Local(value) } else { DebugValue::Unknown }
    });
}

/// The first instruction that is still in a block, along the links that removed ones keep. `known` has earlier answers.
fn survivor(
    func: &Function,
    start: Value,
    step: fn(&Function, Value) -> Option<Value>,
    known: &mut [Option<Option<Value>>],
) -> Option<Value> {
    let (mut path, mut found) = (Vec::new(), Some(start));
    while let Some(inst) = found.filter(|&inst| func.block_of(inst).is_none()) {
        if let Some(answer) = known[inst.index()] {
            found = answer;
            break;
        }
        known[inst.index()] = Some(None);
        path.push(inst);
        found = step(func, inst);
    }
    path.iter().for_each(|inst| known[inst.index()] = Some(found));
    found
}
