//! Ties machine code back to the IR's values: which one each virtual register holds, and which one each move carries.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::debug::Stages;
use crate::mir::{Function, Inst, NO_ORIGIN, Place};
use crate::select::{Term, Terms};
use crate::target::{Constraint, MBlock, Operand, Role, VReg};

/// How far the instruction that a move prepares for is sought.
const MOST_MOVES: usize = 64;

/// What the allocator did at an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Spill,
    Reload,
    /// A value moves to another register, and lives on there.
    Split,
    Copy,
    Fold,
    Remat,
}

/// By [`Change`].
pub const CHANGE_NAMES: [&str; 6] = ["spill", "reload", "split", "copy", "fold", "remat"];

#[derive(Clone, Copy)]
pub struct Event {
    pub change: Change,
    pub value: Option<VReg>,
    /// What it reads and what it writes.
    pub places: [Option<Place>; 2],
}

/// The number of the IR value behind each virtual register.
pub fn owners(stages: Stages) -> SecondaryMap<VReg, u32> {
    let (ir, func, mut owners) = (stages.ir, stages.unallocated, SecondaryMap::with_default(NO_ORIGIN));
    for inst in func.order.iter().flat_map(|&block| func.insts_of(block)) {
        for operand in func.operands_of(inst) {
            if let Operand::Virtual(value, Role::Def | Role::EarlyDef, _) = *operand {
                owners[value] = inst.origin;
            }
        }
    }
    // No instruction defines these.
    for param in ir.args().chain(ir.blocks().flat_map(|block| ir.params(block)).copied()) {
        for part in stages.selector.parts_of(ir, param) {
            let mut terms = Terms::new();
            if let (Some(()), &[Term::Register(value)]) = (stages.selector.trace_part(part, &mut terms), &terms[..]) {
                owners[value] = param.as_u32();
            }
        }
    }
    owners
}

/// The event at each allocated instruction. `homes` has each place in which a value is live at some point.
pub fn events(stages: Stages, func: &Function, homes: &FxHashSet<(VReg, Place)>) -> Vec<Option<Event>> {
    let (before, mut all) = (stages.unallocated, EntitySet::new());
    all.extend(before.vregs.keys());
    let mut entries = SecondaryMap::<MBlock, FxHashMap<Place, VReg>>::new();
    stages.allocator.places_at_merges(&all).for_each(|(block, value, place)| _ = entries[block].insert(place, value));
    let mut events = vec![None; func.insts.len()];
    for &block in &func.order {
        let mut contents = std::mem::take(&mut entries[block]);
        for (inst, index) in func.insts_of(block).iter().zip(func.blocks[block].insts.start as usize..) {
            events[index] = match stages.allocator.sources()[index] {
                None => {
                    let next = stages.allocator.sources()[index..func.blocks[block].insts.end as usize]
                        .iter()
                        .take(MOST_MOVES)
                        .flatten()
                        .next();
                    let next = next.map_or(&[][..], |&source| before.operands_of(&before.insts[source as usize]));
                    as_move(func, inst, &mut contents, |value, to| homes.contains(&(value, to)) && !is_fixed(next, to))
                }
                Some(source) => as_original(before, &before.insts[source as usize], func, inst, &mut contents),
            };
        }
        for edge in func.edges_of(block) {
            if entries[edge.to].is_empty() {
                entries[edge.to].clone_from(&contents);
            }
        }
    }
    events
}

/// Whether one of the operands has to be in this place.
fn is_fixed(operands: &[Operand], place: Place) -> bool {
    operands.iter().any(
        |it| matches!(*it, Operand::Virtual(_, Role::Use, Constraint::Fixed(own)) if Place::Register(own) == place),
    )
}

fn as_move(
    func: &Function,
    inst: &Inst,
    contents: &mut FxHashMap<Place, VReg>,
    stays_in: impl Fn(VReg, Place) -> bool,
) -> Option<Event> {
    let (to, from, _) = func.as_move(inst)?;
    let value = contents.get(&from).copied();
    contents.remove(&to);
    contents.extend(value.map(|value| (to, value)));
    let change = match (from, to) {
        (_, Place::Slot(_)) => Change::Spill,
        (Place::Slot(_), _) => Change::Reload,
        _ if value.is_some_and(|value| stays_in(value, to)) => Change::Split,
        _ => Change::Copy,
    };
    Some(Event { change, value, places: [Some(from), Some(to)] })
}

fn as_original(
    before: &Function,
    original: &Inst,
    func: &Function,
    inst: &Inst,
    contents: &mut FxHashMap<Place, VReg>,
) -> Option<Event> {
    let definitions = || func.definitions(inst, before, original);
    let event = if func.target[original.opcode].folds.iter().any(|fold| fold.opcode == inst.opcode) {
        let slot = func.operands_of(inst).iter().find(|operand| matches!(operand, Operand::Slot(..)));
        let place = slot.and_then(|&slot| Place::named_by(slot));
        Some(Event { change: Change::Fold, value: place.and_then(|it| contents.get(&it).copied()), places: [place; 2] })
    } else {
        let remade = definitions().next().filter(|_| original.origin != inst.origin);
        remade.map(|(value, place)| Event { change: Change::Remat, value: Some(value), places: [Some(place); 2] })
    };
    contents.extend(definitions().map(|(value, place)| (place, value)));
    event
}
