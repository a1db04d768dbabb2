//! Spells safepoints out as LLVM's `gc.statepoint`, `gc.result` and `gc.relocate`, for `llc` to compile.
//!
//! Each reference that is live across a safepoint gets a variable, which every relocation assigns. Promoting the
//! variables then builds the merges. Unlike cairn's own form, this takes safepoints times references of space.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};

use super::Strategy;
use super::explicit::CALLEE;
use super::liveness::live_across;
use super::references::{holds_references, reference_members};
use crate::analysis::ControlFlow;
use crate::error::{Error, Result};
use crate::ir::{
    Block, Builder, BundleTag, CallInfo, FnAttrsId, Function, GlobalKind, Intrinsic, MemoryEffects, Module, Opcode,
    ParamAttrs, ParamFlags, Type, Value,
};
use crate::transform::calls::{Target, arg_attrs_from, call_intrinsic, declare_intrinsic, retarget};
use crate::transform::dead_code::{remove_dead_code, remove_trivial_params};
use crate::transform::demote::{demote, isolate_invoke_edges};
use crate::transform::edit::{
    ValueList, add_slot, all_insts, block_start, copy_inst, find_dominators, find_insts, following, home, load_slot,
    store_slot,
};
use crate::transform::promote::promote;

/// What a moving collector makes untrue of a reference, since it reads, writes and copies objects at any safepoint.
const UNTRUE: ParamFlags =
    ParamFlags::NO_ALIAS.with(ParamFlags::READ_NONE).with(ParamFlags::READ_ONLY).with(ParamFlags::WRITE_ONLY);

fn strip(attrs: &mut ParamAttrs, ty: Type) {
    if ty.is_reference() {
        attrs.flags = attrs.flags.without(UNTRUE);
    }
}

fn with_any_effects(module: &Module, attrs: FnAttrsId) -> FnAttrsId {
    let mut attrs = module.attrs(attrs).clone();
    attrs.memory = MemoryEffects::default();
    attrs.remove_string("statepoint-id");
    attrs.remove_string("statepoint-num-patch-bytes");
    module.intern_attrs(&attrs)
}

/// Drops from the functions of a module with safepoints the attributes that LLVM's optimiser would misuse.
pub fn strip_untrue_attributes(module: &mut Module) {
    if !module.globals().any(|(_, global)| Strategy::of(global) == Ok(Strategy::Safepoints)) {
        return;
    }
    let functions = module.globals().filter(|(_, it)| it.kind == GlobalKind::Function && it.intrinsic.is_none());
    for id in functions.map(|(id, _)| id).collect::<Vec<_>>() {
        let signature = module.types.signature(module.global(id).ty);
        let (result, params) = (signature.result, signature.params.clone());
        let attrs = with_any_effects(module, module.global(id).attrs);
        let function = module.global_mut(id);
        function.attrs = attrs;
        strip(&mut function.result_attrs, result);
        function.params.iter_mut().zip(params).for_each(|(attrs, ty)| strip(attrs, ty));
    }
}

pub fn rewrite_as_statepoints(module: &Module, func: &mut Function, flow: &mut ControlFlow) -> Result<()> {
    if Strategy::of(module.global(func.id))? != Strategy::Safepoints {
        return Ok(());
    }
    super::lower_safepoints(module, func, flow)?;
    remove_dead_code(func);
    let stack_objects = listable_stack_objects(module, func)?;
    let safepoints = find_insts(func, |inst| func.safepoint(inst).is_some());
    retype_unread_pads(func);
    isolate_invoke_edges(module, func, &safepoints);
    find_dominators(module, func, flow);
    let holds = |value| holds_references(&module.types, func.ty(value));
    let live = live_across(func, &flow.graph, holds, |inst| func.safepoint(inst).is_some());
    let mut variables = SecondaryMap::<Value, PackedOption<Value>>::new();
    for value in safepoints.iter().flat_map(|&call| live.of(call)) {
        if variables[value].is_none() {
            variables[value] = add_slot(module, func, func.ty(value)).into();
        }
    }
    demote(module, func, &variables);
    for &call in safepoints.iter().rev() {
        let variables: Vec<Value> = live.of(call).map(|value| variables[value].unwrap()).collect();
        spell_out(module, func, call, &variables, &stack_objects)?;
    }
    func.apply_replacements();
    let mut is_variable = vec![false; func.value_count()];
    variables.values().filter_map(|slot| slot.expand()).for_each(|slot| is_variable[slot.index()] = true);
    promote(module, func, flow, |_, alloca| is_variable[alloca.index()]);
    remove_trivial_params(func, &flow.graph);
    remove_dead_code(func);
    func.is_managed = false;
    Ok(())
}

/// LLVM reports a listed alloca by its address, which tells a runtime about one word.
fn listable_stack_objects(module: &Module, func: &mut Function) -> Result<Vec<Value>> {
    let roots = std::mem::take(&mut func.stack_roots);
    match roots.iter().find(|root| func.alloca_size(&module.types, root.alloca) != Some(8)) {
        Some(root) => refuse(func, root.alloca, "references among the fields of an alloca"),
        None => Ok(roots.iter().map(|root| root.alloca).collect()),
    }
}

/// Only a landing pad of type `token` can have relocations, and a function's pads must all have one type.
fn retype_unread_pads(func: &mut Function) {
    let is_pad = |value: &Value| func.opcode(*value) == Opcode::LandingPad;
    let edge_args = func.blocks().flat_map(|block| func.edges(block)).flat_map(|&edge| func.edge_args(edge));
    let is_read = all_insts(func).flat_map(|inst| func.operands(inst)).chain(edge_args).any(is_pad);
    if !is_read && !all_insts(func).any(|inst| func.opcode(inst) == Opcode::Resume) {
        find_insts(func, |inst| is_pad(&inst)).into_iter().for_each(|pad| func.set_type(pad, Type::TOKEN));
    }
}

/// Where control goes on after a statepoint: before which instruction, and with which token for relocations.
fn continuations(func: &Function, call: Value) -> Vec<(Value, Value)> {
    if func.opcode(call) == Opcode::Call {
        return vec![(following(func, call), call)];
    }
    let [normal, unwind]: [Block; 2] = [0, 1].map(|index| func.edges(home(func, call))[index].target);
    vec![(block_start(func, normal), call), (block_start(func, unwind), func.first_inst(unwind).unwrap())]
}

fn refuse<T>(func: &Function, place: Value, what: &str) -> Result<T> {
    Err(Error::at(func.span(place), format!("LLVM's statepoints can't describe {what}"))
        .help("cairn can compile it as it is"))
}

fn spell_out(
    module: &Module,
    func: &mut Function,
    call: Value,
    variables: &[Value],
    stack_objects: &[Value],
) -> Result<()> {
    let pairs = func.listed_pairs(call).to_vec();
    if func.intrinsic(call).is_some() {
        let has_roots = !(variables.is_empty() && stack_objects.is_empty() && pairs.is_empty());
        return if has_roots { refuse(func, call, "a patchpoint that has roots") } else { Ok(()) };
    }
    let mut builder = Builder::before(module, func, call);
    let values: Vec<Value> = variables.iter().map(|&variable| load_slot(&mut builder, variable)).collect();
    let mut live = Vec::new();
    values.iter().for_each(|&value| collect_leaves(&mut builder, value, &mut live));
    let has_tokens = continuations(func, call).iter().all(|&(_, token)| token == call || func.ty(token) == Type::TOKEN);
    if !has_tokens {
        park(module, func, call, &mut live)?;
    }
    let leaf_count = live.len();
    live.extend(pairs.as_flattened().iter().chain(func.listed_allocas(call)).chain(stack_objects));
    let statepoint = replace_by_statepoint(module, func, call, &live)?;
    for (next, token) in continuations(func, statepoint) {
        let mut builder = Builder::before(module, func, next);
        let fetch = |index| match has_tokens {
            true => relocate(&mut builder, token, &live, [index, index]),
            false => load_slot(&mut builder, live[index]),
        };
        let mut moved = (0..leaf_count).map(fetch).collect::<Vec<_>>().into_iter();
        if token == statepoint {
            for base in (leaf_count..).step_by(2).take(pairs.len()) {
                relocate(&mut builder, token, &live, [base, base + 1]);
            }
        }
        for (&variable, &value) in variables.iter().zip(&values) {
            let value = replace_leaves(&mut builder, value, &mut moved);
            store_slot(&mut builder, variable, value);
        }
    }
    Ok(())
}

fn collect_leaves(builder: &mut Builder, value: Value, leaves: &mut Vec<Value>) {
    let ty = builder.func.ty(value);
    if ty.is_reference() {
        return leaves.push(value);
    }
    for (index, ..) in reference_members(&builder.module.types, ty) {
        let member = builder.extract_value(value, index);
        collect_leaves(builder, member, leaves);
    }
}

fn replace_leaves(builder: &mut Builder, value: Value, leaves: &mut impl Iterator<Item = Value>) -> Value {
    let ty = builder.func.ty(value);
    if ty.is_reference() {
        return leaves.next().expect("each leaf was collected");
    }
    reference_members(&builder.module.types, ty).fold(value, |whole, (index, ..)| {
        let member = builder.extract_value(value, index);
        let member = replace_leaves(builder, member, leaves);
        builder.insert_value(whole, member, index)
    })
}

/// Where a landing pad can't have relocations, each reference waits in an alloca, which is listed in its place.
fn park(module: &Module, func: &mut Function, call: Value, leaves: &mut [Value]) -> Result<()> {
    for leaf in leaves {
        if func.ty(*leaf).is_vector() {
            return refuse(func, call, "a vector of references that is live across an invoke whose exception is used");
        }
        let slot = add_slot(module, func, Type::REFERENCE);
        store_slot(&mut Builder::before(module, func, call), slot, std::mem::replace(leaf, slot));
    }
    Ok(())
}

fn relocate(builder: &mut Builder, token: Value, live: &[Value], indices: [usize; 2]) -> Value {
    let (ty, [base, derived]) =
        (builder.func.ty(live[indices[1]]), indices.map(|it| builder.func.int(Type::I32, it as i64)));
    call_intrinsic(builder, Intrinsic::GcRelocate, &[ty], ty, &[token, base, derived])
}

fn replace_by_statepoint(module: &Module, func: &mut Function, call: Value, live: &[Value]) -> Result<Value> {
    let (safepoint, old, result) =
        (func.safepoint(call).expect("it was found as one"), *func.call_info(call), func.ty(call));
    if module.types.signature(old.signature).variadic && !result.is_void() {
        return refuse(func, call, "a variadic call with a result");
    }
    let (passed, callee) = (ValueList::from(func.call_args(call)), func.callee(call));
    let mut attrs = arg_attrs_from(module, func, call, 0);
    attrs.iter_mut().zip(&passed).for_each(|(attrs, &arg)| strip(attrs, func.ty(arg)));
    attrs.iter_mut().for_each(|attrs| attrs.flags = attrs.flags.without(ParamFlags::RETURNED));
    let [patch_bytes, count, flags, none] =
        [safepoint.patch_bytes, passed.len() as u32, safepoint.flags, 0].map(|it| func.int(Type::I32, it.into()));
    let header = [func.int(Type::I64, safepoint.id as i64), patch_bytes, callee, count, flags];
    attrs.insert_from_slice_copy(0, &header.map(|_| ParamAttrs::default()));
    attrs[CALLEE] = ParamAttrs { flags: ParamFlags::ELEMENT_TYPE, ty: old.signature, ..ParamAttrs::default() };

    let signature = module.types.function(Type::TOKEN, &header.map(|arg| func.ty(arg)), true);
    let intrinsic = declare_intrinsic(module, Intrinsic::Statepoint, &[func.ty(callee)], signature);
    let intrinsic = func.global(Type::PTR, intrinsic, 0);
    let (result_attrs, own) = (ParamAttrs::default(), with_any_effects(module, old.attrs));
    let info = CallInfo { signature, intrinsic: Some(Intrinsic::Statepoint), attrs: own, result_attrs, ..old };
    let statepoint = copy_inst(func, call);
    func.insert_before(call, statepoint);
    let args = [&header[..], &passed, &[none, none]].concat();
    retarget(module, func, statepoint, Target { info, callee: intrinsic, args: &args, attrs: &attrs });
    func.set_bundle(statepoint, BundleTag::GcLive, (!live.is_empty()).then_some(live));
    func.remove(call);
    if !result.is_void() {
        let mut builder = Builder::before(module, func, continuations(func, statepoint)[0].0);
        let read = call_intrinsic(&mut builder, Intrinsic::GcResult, &[result], result, &[statepoint]);
        func.call_info_mut(read).result_attrs = old.result_attrs;
        strip(&mut func.call_info_mut(read).result_attrs, result);
        func.replace(call, read);
    }
    Ok(statepoint)
}
