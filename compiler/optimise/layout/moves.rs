//! Removes the copies, spills and reloads whose two places already hold the same, because of a move shortly before.

use super::block_of;
use super::edit::{as_register, retain_insts, written_by};
use crate::analysis::Graph;
use crate::mir::{Function, Inst, SlotPlace};
use crate::target::{MBlock, Opcode, Operand, PReg, Slot, Storage};

/// How many instructions back the earlier move is looked for.
const REACH: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Register(PReg),
    Slot(Slot),
}

pub(super) fn remove_redundant(func: &mut Function, graph: &Graph) {
    // A narrower move may be what clears the rest of its register.
    let whole = || func.target.storages.iter().filter(|storage| storage.types.iter().all(|ty| ty.bytes() >= 8));
    let storages: smallvec::SmallVec<[&Storage; 4]> = whole().collect();
    for index in 0..func.order.len() {
        let block = func.order[index];
        retain_insts(func, block, |func, inst, before| {
            let storage = storages.iter().find(|it| [it.copy, it.spill, it.reload].contains(&inst.opcode));
            !storage.is_some_and(|storage| is_redundant(func, storage, inst, before, only_predecessor(graph, block)))
        });
    }
}

fn only_predecessor(graph: &Graph, block: MBlock) -> Option<MBlock> {
    if let [only] = graph.predecessors(block.as_u32()) { Some(block_of(*only)) } else { None }
}

fn is_redundant(func: &Function, storage: &Storage, inst: &Inst, before: &[Inst], predecessor: Option<MBlock>) -> bool {
    let Some([a, b]) = places_of(func, storage, inst) else { return false };
    let further = predecessor.map_or(&[][..], |block| func.insts_of(block));
    for earlier in before.iter().rev().chain(further.iter().rev()).take(REACH) {
        if places_of(func, storage, earlier).is_some_and(|places| places == [a, b] || places == [b, a]) {
            return true;
        }
        if may_change(func, earlier, [a, b]) {
            break;
        }
    }
    a == b
}

/// The two ends of a move.
fn places_of(func: &Function, storage: &Storage, inst: &Inst) -> Option<[Place; 2]> {
    if ![storage.copy, storage.spill, storage.reload].contains(&inst.opcode) {
        return None;
    }
    let operands = func.operands_of(inst);
    let mut registers = operands.iter().filter_map(as_register).map(Place::Register);
    let first = registers.next()?;
    if inst.opcode == storage.copy {
        return Some([first, registers.next()?]);
    }
    operands.iter().find_map(|operand| match *operand {
        Operand::Slot(slot, 0) if func.slots[slot].place == SlotPlace::Spill => Some([first, Place::Slot(slot)]),
        _ => None,
    })
}

fn may_change(func: &Function, inst: &Inst, places: [Place; 2]) -> bool {
    let is_opaque = inst.site.is_some() || func.target[inst.opcode].is_call || inst.opcode == Opcode::INCOMING;
    is_opaque
        || places.iter().any(|place| match *place {
            Place::Register(register) => written_by(func, inst).contains(register),
            Place::Slot(slot) => {
                func.operands_of(inst).iter().any(|it| matches!(*it, Operand::Slot(s, _) if s == slot))
            }
        })
}
