//! Removes the copies, spills and reloads whose two places already hold the same, because of a move shortly before.

use cranelift_entity::EntityRef;

use super::block_of;
use super::edit::{as_register, retain_insts, written_by};
use crate::analysis::{Graph, refill};
use crate::mir::{Function, Inst, SlotPlace};
use crate::target::{MBlock, Opcode, Operand, PReg, Slot, Storage, Target};

/// How many instructions back the earlier move is looked for.
const REACH: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Register(PReg),
    Slot(Slot),
}

#[derive(Default)]
pub(super) struct Moves {
    /// By block, a bit for the hash of each of its moves. Few moves have a twin, and this spares the rest a search.
    made: Vec<u64>,
    target: Option<&'static Target>,
    /// By opcode, what it copies, spills or reloads.
    storages: Vec<Option<&'static Storage>>,
}

impl Moves {
    fn describe(&mut self, target: &'static Target) {
        self.target = Some(target);
        refill(&mut self.storages, target.instructions.len(), None);
        // A narrower move may be what clears the rest of its register.
        for storage in target.storages.iter().rev().filter(|storage| storage.types.iter().all(|ty| ty.bytes() >= 8)) {
            for opcode in [storage.copy, storage.spill, storage.reload] {
                self.storages[usize::from(opcode.0)] = Some(storage);
            }
        }
    }

    pub fn remove_redundant(&mut self, func: &mut Function, graph: &Graph) {
        if !self.target.is_some_and(|target| std::ptr::eq(target, func.target)) {
            self.describe(func.target);
        }
        refill(&mut self.made, func.blocks.len(), 0);
        for index in 0..func.order.len() {
            let block = func.order[index];
            let predecessor = only_predecessor(graph, block);
            let (inherited, mut made) = (predecessor.map_or(0, |block| self.made[block.index()]), 0);
            retain_insts(func, block, |func, inst, before| {
                let Some(storage) = self.storages[usize::from(inst.opcode.0)] else { return true };
                let Some(places @ [a, b]) = places_of(func, storage, inst) else { return true };
                let bit = 1 << ((a.hash() + b.hash()) % u64::BITS);
                let may_have_twin = (inherited | made) & bit != 0;
                made |= bit;
                a != b && !(may_have_twin && has_twin(func, storage, places, before, predecessor))
            });
            self.made[block.index()] = made;
        }
    }
}

impl Place {
    fn hash(self) -> u32 {
        let number = match self {
            Place::Register(register) => u32::from(register.0),
            Place::Slot(slot) => !slot.as_u32(),
        };
        number.wrapping_mul(number).wrapping_mul(0x9e37_79b9) >> 26
    }
}

fn only_predecessor(graph: &Graph, block: MBlock) -> Option<MBlock> {
    if let [only] = graph.predecessors(block.as_u32()) { Some(block_of(*only)) } else { None }
}

fn has_twin(
    func: &Function,
    storage: &Storage,
    [a, b]: [Place; 2],
    before: &[Inst],
    predecessor: Option<MBlock>,
) -> bool {
    let further = predecessor.map_or(&[][..], |block| func.insts_of(block));
    for earlier in before.iter().rev().chain(further.iter().rev()).take(REACH) {
        if places_of(func, storage, earlier).is_some_and(|places| places == [a, b] || places == [b, a]) {
            return true;
        }
        if may_change(func, earlier, [a, b]) {
            break;
        }
    }
    false
}

/// The two ends of a move.
#[inline]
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
    let written = written_by(func, inst);
    is_opaque
        || places.iter().any(|place| match *place {
            Place::Register(register) => written.contains(register),
            Place::Slot(slot) => {
                func.operands_of(inst).iter().any(|it| matches!(*it, Operand::Slot(s, _) if s == slot))
            }
        })
}
