//! Scalar replacement of aggregates: cuts each alloca whose accesses are all known into pieces, and promotes them.
//!
//! Promoting a pointer can bring another alloca into sight, and cutting one end of a copy tells where to cut the other,
//! so it works in rounds.

mod convert;
mod partition;
mod rewrite;
mod speculate;

use cranelift_entity::EntitySet;

use super::dead_code::{remove_dead_code, remove_trivial_params};
use super::debug_records::{Cuts, follow_cuts};
use super::edit::{find_dominators, replace_inst};
use super::objects::{Exposure, Object, Objects, Use, UseKind};
use super::promote::promote_all;
use crate::analysis::ControlFlow;
use crate::ir::{Align, Builder, Function, Module, Type, Types, Value};

const MOST_ROUNDS: usize = 12;

/// A load or store of an aggregate with more leaves than this keeps its alloca in memory.
const MOST_LEAVES: u64 = 64;

/// Returns whether anything changed. If so, the function is pruned and `flow` has its dominators.
pub fn replace_aggregates(module: &Module, func: &mut Function, flow: &mut ControlFlow) -> bool {
    let mut changed = false;
    for _ in 0..MOST_ROUNDS {
        let objects = Objects::find(module, func);
        let (variables, outdated, cuts) = Default::default();
        let mut round = Round { module, func, objects: &objects, variables, outdated, cuts };
        let was_cut = objects.all.iter().fold(false, |any, &object| round.replace(object) | any);
        let Round { variables, cuts, .. } = round;
        follow_cuts(func, &cuts);
        if !was_cut && !speculate::load_before_merging(module, func, &objects) {
            break;
        }
        if !std::mem::replace(&mut changed, true) {
            find_dominators(module, func, flow);
        }
        promote_all(func, flow, &variables);
        remove_trivial_params(func, &flow.graph);
        if objects.all.iter().all(|object| object.is_variable) && variables.len() == objects.all.len() {
            break;
        }
        // A dead parameter or select could still hold an address.
        if objects.all.iter().any(|object| !object.is_variable && func.block_of(object.alloca).is_some()) {
            remove_dead_code(func);
        }
    }
    changed
}

struct Round<'a> {
    module: &'a Module,
    func: &'a mut Function,
    objects: &'a Objects,
    /// The allocas that are ready for promotion.
    variables: Vec<Value>,
    /// Those that have gained uses in this round.
    outdated: EntitySet<Value>,
    /// Only if the function has debug records.
    cuts: Cuts,
}

impl Round<'_> {
    /// Returns whether there is progress.
    fn replace(&mut self, object: Object) -> bool {
        if object.exposure != Exposure::Tracked || self.outdated.contains(object.alloca) {
            return false;
        }
        if object.is_variable && !self.func.alloca(object.alloca).ty.is_aggregate() {
            self.variables.push(object.alloca);
            return true;
        }
        let uses: Vec<Use> = self.objects.uses(object.alloca).collect();
        let is_aggregate = |it: &&Use| accessed_type(self.func, it).is_some_and(Type::is_aggregate);
        let aggregates: Vec<&Use> = uses.iter().filter(is_aggregate).collect();
        if !aggregates.is_empty() {
            return self.split_aggregate_accesses(&aggregates);
        }
        let others = uses.iter().filter_map(|it| self.objects.place(rewrite::other_end(self.func, it)?));
        let others: Vec<Value> = others.map(|place| place.alloca).collect();
        if others.contains(&object.alloca) {
            return false;
        }
        let Some(pieces) = partition::partition(&self.module.types, self.func, object, &uses) else { return false };
        self.outdated.extend(others);
        let slots = rewrite::rewrite(self.module, self.func, object.alloca, &uses, &pieces, &mut self.variables);
        if !self.func.debug_records.is_empty() {
            let cut = pieces.iter().zip(slots).map(|(piece, slot)| (slot, piece.start, piece.end));
            self.cuts.insert(object.alloca, cut.collect());
        }
        true
    }

    fn split_aggregate_accesses(&mut self, accesses: &[&Use]) -> bool {
        let types = &self.module.types;
        if accesses.iter().any(|it| accessed_type(self.func, it).is_some_and(|ty| leaf_count(types, ty) > MOST_LEAVES))
        {
            return false;
        }
        for &&Use { inst, kind, .. } in accesses {
            let (address, align, ty) =
                (self.func.operand(inst), self.func.memory_access(inst).align, self.func.ty(inst));
            let mut builder = Builder::before(self.module, self.func, inst);
            if kind == UseKind::Load {
                let loaded = load_leaves(&mut builder, ty, address, align);
                replace_inst(self.func, inst, loaded);
            } else {
                let stored = builder.func.operands(inst)[1];
                store_leaves(&mut builder, stored, address, align);
                self.func.remove(inst);
            }
        }
        true
    }
}

/// The type that a load or store moves.
fn accessed_type(func: &Function, access: &Use) -> Option<Type> {
    match access.kind {
        UseKind::Load => Some(func.ty(access.inst)),
        UseKind::Store => Some(func.ty(func.operands(access.inst)[1])),
        _ => None,
    }
}

/// An empty aggregate counts as one leaf, so that an array of them is bounded too.
fn leaf_count(types: &Types, ty: Type) -> u64 {
    let count = match (types.as_array(ty), types.as_struct(ty)) {
        (Some((element, len)), _) => len.saturating_mul(leaf_count(types, element)),
        (_, Some(structure)) => {
            structure.fields.iter().fold(0, |sum, &field| leaf_count(types, field).saturating_add(sum))
        }
        _ => 1,
    };
    count.max(1)
}

fn members(types: &Types, ty: Type) -> impl Iterator<Item = (u32, (Type, u64))> {
    (0..).map_while(move |index| Some((index, types.member(ty, index.into())?)))
}

fn load_leaves(builder: &mut Builder, ty: Type, address: Value, align: Align) -> Value {
    if !ty.is_aggregate() {
        return builder.load(ty, address, align);
    }
    members(&builder.module.types, ty).fold(builder.func.poison(ty), |whole, (index, (member, offset))| {
        let address = builder.ptr_offset(address, offset as i64);
        let member = load_leaves(builder, member, address, align.at_offset(offset));
        builder.insert_value(whole, member, index)
    })
}

fn store_leaves(builder: &mut Builder, value: Value, address: Value, align: Align) {
    let ty = builder.func.ty(value);
    if !ty.is_aggregate() {
        builder.store(address, value, align);
        return;
    }
    for (index, (_, offset)) in members(&builder.module.types, ty) {
        let (member, address) = (builder.extract_value(value, index), builder.ptr_offset(address, offset as i64));
        store_leaves(builder, member, address, align.at_offset(offset));
    }
}
