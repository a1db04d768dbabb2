//! Stack colouring: allocas that are never alive together become one.
//!
//! An object may be alive wherever a path from its `lifetime.start` leads without passing its `lifetime.end`, along
//! unwind edges too. Two objects conflict if one starts where the other may be alive. Objects are taken a machine
//! word's worth at a time, largest first, so that sets are bit masks and the work is linear.

use std::cmp::Reverse;

use cranelift_entity::{EntityRef, SecondaryMap};

use super::fixed_allocas;
use super::protector::Protection;
use crate::ir::{Alloca, Block, FnFlags, Function, Intrinsic, Module, Opcode, Value};
use crate::transform::edit::{all_insts, block_start, home, replace_inst};

type Set = u128;
const BATCH: usize = Set::BITS as usize;
const MAX_BATCHES: usize = 16;

struct Marker {
    inst: Value,
    object: Value,
    starts: bool,
}

pub(super) fn share(module: &Module, func: &mut Function, protection: Option<Protection>) {
    if func.is_managed || fixed_allocas(func).nth(1).is_none() {
        return;
    }
    let Some(markers) = find_markers(module, func) else { return };
    let mut is_started = SecondaryMap::<Value, bool>::new();
    markers.iter().for_each(|marker| is_started[marker.object] |= marker.starts);
    let mut objects: Vec<Value> = fixed_allocas(func).filter(|&object| is_started[object]).collect();
    objects.sort_by_cached_key(|&object| Reverse(func.alloca_size(&module.types, object)));

    for batch in objects.chunks(BATCH).take(MAX_BATCHES).filter(|batch| batch.len() > 1) {
        let mut conflicts = find_conflicts(func, &markers, batch);
        if let Some(protection) = protection {
            let risks: Vec<_> = batch.iter().map(|&object| protection.risk_of(module, func, object)).collect();
            for (index, conflicts) in conflicts.iter_mut().enumerate() {
                (0..index).for_each(|other| *conflicts |= Set::from(risks[other] != risks[index]) << other);
            }
        }
        merge(func, batch, &conflicts);
    }
    markers.iter().for_each(|marker| func.remove(marker.inst));
    func.apply_replacements();
}

/// In layout order. `None` if an object may be looked at outside its lifetime: by a runtime, or after a `longjmp`.
fn find_markers(module: &Module, func: &Function) -> Option<Vec<Marker>> {
    let mut markers = Vec::new();
    for inst in all_insts(func).filter(|&inst| func.opcode(inst).is_call()) {
        match func.intrinsic(inst) {
            Some(marker @ (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)) => {
                let object = func.call_args(inst)[0];
                // A marker on anything else could be about any object.
                if func.opcode(object) != Opcode::Alloca && !func.is_undefined(object) {
                    return None;
                }
                markers.push(Marker { inst, object, starts: marker == Intrinsic::LifetimeStart });
            }
            Some(Intrinsic::StackMap | Intrinsic::PatchPoint | Intrinsic::Statepoint) => return None,
            _ if !func.call_bundles(inst).is_empty() => return None,
            _ if module.call_flags(func, inst).contains(FnFlags::RETURNS_TWICE) => return None,
            _ => {}
        }
    }
    Some(markers)
}

/// For each object of the batch, those that may be alive where it starts.
fn find_conflicts(func: &Function, markers: &[Marker], batch: &[Value]) -> Vec<Set> {
    let mut numbers = SecondaryMap::<Value, Option<u8>>::new();
    batch.iter().enumerate().for_each(|(number, &object)| numbers[object] = Some(number as u8));
    let numbered = || markers.iter().filter_map(|marker| Some((marker, numbers[marker.object]?)));

    let mut effects = vec![Effect::default(); func.block_count()];
    for (marker, number) in numbered() {
        effects[home(func, marker.inst).index()].add(marker, number);
    }
    let mut alive = alive_at_starts(func, &effects);
    let mut conflicts = vec![0; batch.len()];
    for (marker, number) in numbered() {
        let alive = &mut alive[home(func, marker.inst).index()];
        if marker.starts {
            conflicts[usize::from(number)] |= *alive;
        }
        *alive = *alive & !(1 << number) | Set::from(marker.starts) << number;
    }
    conflicts
}

/// What a block does to the set of objects that are alive.
#[derive(Clone, Copy, Default)]
struct Effect {
    marked: Set,
    started: Set,
}

impl Effect {
    fn add(&mut self, marker: &Marker, number: u8) {
        self.marked |= 1 << number;
        self.started = self.started & !(1 << number) | Set::from(marker.starts) << number;
    }
}

/// A block is visited again only when its set has grown, so at most once for each object.
fn alive_at_starts(func: &Function, effects: &[Effect]) -> Vec<Set> {
    let mut alive: Vec<Set> = vec![0; func.block_count()];
    let mut pending: Vec<Block> = func.blocks().rev().filter(|block| effects[block.index()].started != 0).collect();
    while let Some(block) = pending.pop() {
        let effect = effects[block.index()];
        let at_end = alive[block.index()] & !effect.marked | effect.started;
        for next in func.successors(block) {
            if at_end & !alive[next.index()] != 0 {
                alive[next.index()] |= at_end;
                pending.push(next);
            }
        }
    }
    alive
}

/// Objects that share the room of the largest among them.
struct Group {
    largest: Value,
    members: Set,
    conflicts: Set,
}

fn merge(func: &mut Function, batch: &[Value], conflicts: &[Set]) {
    let mut groups: Vec<Group> = Vec::new();
    for (number, (&object, &conflicts)) in batch.iter().zip(conflicts).enumerate() {
        let own: Set = 1 << number;
        match groups.iter_mut().find(|group| group.members & conflicts == 0 && group.conflicts & own == 0) {
            Some(group) => {
                group.members |= own;
                group.conflicts |= conflicts;
                absorb(func, group.largest, object);
            }
            None => groups.push(Group { largest: object, members: own, conflicts }),
        }
    }
}

fn absorb(func: &mut Function, largest: Value, object: Value) {
    let (alloca, count) = (func.alloca(largest), func.operand(largest));
    let immediate = Alloca::immediate(alloca.ty, alloca.align.max(func.alloca(object).align));
    let ty = func.ty(largest);
    func.rewrite(largest, Opcode::Alloca, ty, &[count], immediate);
    // It has to come before the uses of both.
    func.remove(largest);
    func.insert_before(block_start(func, Block::ENTRY), largest);
    replace_inst(func, object, largest);
}
