//! Decides which ordinary calls are safepoints, and describes them.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::references::holds_references;
use crate::error::{Error, Result};
use crate::ir::{Builder, BundleTag, CallInfo, Function, Intrinsic, Module, Safepoint, TailKind, Type, Types, Value};
use crate::transform::calls::{Target, arg_attrs_from, bundle_members, call_intrinsic, retarget, signature_for};
use crate::transform::edit::{ValueList, find_insts};

/// The ids that LLVM gives to a call in a managed function, and to any other call with deopt state.
const DEFAULT_ID: u64 = 0xABCD_EF00;
const UNMANAGED_ID: u64 = 0xABCD_EF0F;

/// The statepoint flag for a call into code that the collector doesn't manage.
const TRANSITION: u32 = 1;

/// The arguments of a patchpoint that describe it, before those for its target.
const PATCHPOINT_HEADER: usize = 4;

/// Whether the collector may run during an instruction of a managed function.
pub fn may_collect(module: &Module, func: &Function, inst: Value) -> bool {
    use Intrinsic::{Deoptimize, MemCpyElementAtomic, MemMoveElementAtomic, PatchPoint, Statepoint};
    let calls = |intrinsic| {
        matches!(intrinsic, PatchPoint | Statepoint | Deoptimize | MemCpyElementAtomic | MemMoveElementAtomic)
    };
    func.opcode(inst).is_call()
        && func.intrinsic(inst).is_none_or(calls)
        && func.as_inline_asm(func.callee(inst)).is_none()
        && func.call_info(inst).tail != TailKind::MustTail
        && module.call_string(func, inst, "gc-leaf-function").is_none()
}

/// Describes the calls that are safepoints and have no description yet, and returns them.
pub fn mark_safepoints(module: &Module, func: &mut Function) -> Result<Vec<Value>> {
    let has_state = |inst| func.opcode(inst).is_call() && func.bundle(inst, BundleTag::Deopt).is_some();
    let collects = |inst| func.is_managed && may_collect(module, func, inst);
    let calls = find_insts(func, |inst| func.safepoint(inst).is_none() && (collects(inst) || has_state(inst)));
    for &call in &calls {
        let safepoint = describe(module, func, call)?;
        match func.intrinsic(call) {
            Some(Intrinsic::PatchPoint) => flatten_live_values(module, func, call),
            Some(copy) => call_collectable_copy(module, func, call, copy),
            None => {}
        }
        if !func.call_bundles(call).is_empty() {
            func.set_bundle(call, BundleTag::GcTransition, None);
            func.set_bundle(call, BundleTag::GcLive, None);
            flatten_deopt_state(module, func, call);
        }
        func.set_safepoint(call, safepoint);
    }
    Ok(calls)
}

fn describe(module: &Module, func: &Function, call: Value) -> Result<Safepoint> {
    let refuse = |what| Err(Error::at(func.span(call), format!("{what} can't have a \"deopt\" bundle")));
    let has_state = func.bundle(call, BundleTag::Deopt).is_some();
    match func.intrinsic(call) {
        Some(Intrinsic::PatchPoint) if !has_state => {
            let [id, bytes] = [0, 1].map(|index| func.immediate(func.call_args(call)[index]));
            return Ok(Safepoint { id, patch_bytes: bytes as u32, flags: 0, pair_count: 0 });
        }
        Some(Intrinsic::MemCpyElementAtomic | Intrinsic::MemMoveElementAtomic) if func.is_managed => {}
        Some(intrinsic) => return refuse(format!("this call to `llvm.{}`", intrinsic.name())),
        None if func.as_inline_asm(func.callee(call)).is_some() => return refuse("inline assembly".into()),
        None if func.call_info(call).tail == TailKind::MustTail => return refuse("a `musttail` call".into()),
        None => {}
    }
    Ok(Safepoint {
        id: number(module, func, call, "statepoint-id")?.unwrap_or(if func.is_managed {
            DEFAULT_ID
        } else {
            UNMANAGED_ID
        }),
        patch_bytes: number(module, func, call, "statepoint-num-patch-bytes")?.unwrap_or(0),
        flags: if func.bundle(call, BundleTag::GcTransition).is_some() { TRANSITION } else { 0 },
        pair_count: 0,
    })
}

fn number<T: std::str::FromStr>(module: &Module, func: &Function, call: Value, key: &str) -> Result<Option<T>> {
    let Some(text) = module.attrs(func.call_info(call).attrs).string(key) else { return Ok(None) };
    let message = || format!("\"{key}\" must be a decimal number of at most {} bits, not {text:?}", 8 * size_of::<T>());
    text.parse().map(Some).map_err(|_| Error::at(func.span(call), message()))
}

/// A copy that may stop for the collector is told each pointer as a base and an offset, so that it can follow them.
fn call_collectable_copy(module: &Module, func: &mut Function, call: Value, copy: Intrinsic) {
    let [_, to, from, length, element] = func.operand_array(call);
    let mut builder = Builder::before(module, func, call);
    let mut args = ValueList::new();
    for pointer in [to, from] {
        let ty = builder.func.ty(pointer);
        args.push(call_intrinsic(&mut builder, Intrinsic::GcPointerBase, &[ty, ty], ty, &[pointer]));
        args.push(call_intrinsic(&mut builder, Intrinsic::GcPointerOffset, &[ty], Type::I64, &[pointer]));
    }
    args.push(length);
    let name = format!("__llvm_{}_safepoint_{}", copy.name().replace('.', "_"), builder.func.immediate(element));
    let callee = builder.global(module.declare_function(&name, module.types.function(Type::VOID, &[], false)));
    let info = CallInfo { signature: signature_for(module, func, Type::VOID, &args), ..CallInfo::default() };
    retarget(module, func, call, Target { info, callee, args: &args, attrs: &[] });
}

/// What a safepoint records: its deopt state, or a patchpoint's live values. Empty for other instructions.
pub fn recorded_values(func: &Function, inst: Value) -> &[Value] {
    match func.safepoint(inst) {
        None => &[],
        Some(_) if func.intrinsic(inst).is_some() => &func.call_args(inst)[first_live_value(func, inst)..],
        Some(_) => func.bundle(inst, BundleTag::Deopt).unwrap_or_default(),
    }
}

fn first_live_value(func: &Function, patchpoint: Value) -> usize {
    let args = func.call_args(patchpoint);
    args.len().min(PATCHPOINT_HEADER + func.immediate(args[PATCHPOINT_HEADER - 1]) as usize)
}

/// Replaces each aggregate that holds references by its leaves, as the record has them, so that each can be listed.
fn flatten(builder: &mut Builder, value: Value, leaves: &mut ValueList) {
    let (types, ty) = (&builder.module.types, builder.func.ty(value));
    // Selection refuses one that is too large.
    if !ty.is_aggregate() || !holds_references(types, ty) || types.size(ty) > Types::MAX_VALUE_SIZE {
        return leaves.push(value);
    }
    for index in 0..types.member_count(ty) {
        let member = builder.extract_value(value, index as u32);
        flatten(builder, member, leaves);
    }
}

pub fn flatten_deopt_state(module: &Module, func: &mut Function, call: Value) {
    let state = bundle_members(func, call, BundleTag::Deopt);
    if func.is_managed && state.iter().any(|&value| func.ty(value).is_aggregate()) {
        let mut leaves = ValueList::new();
        state.iter().for_each(|&value| flatten(&mut Builder::before(module, func, call), value, &mut leaves));
        func.set_bundle(call, BundleTag::Deopt, Some(&leaves));
    }
}

fn flatten_live_values(module: &Module, func: &mut Function, call: Value) {
    let (mut args, first) = (ValueList::from(func.call_args(call)), first_live_value(func, call));
    let live: ValueList = args.drain(first..).collect();
    live.iter().for_each(|&value| flatten(&mut Builder::before(module, func, call), value, &mut args));
    let (info, callee, attrs) = (*func.call_info(call), func.callee(call), arg_attrs_from(module, func, call, 0));
    retarget(module, func, call, Target { info, callee, args: &args, attrs: &attrs[..first] });
}

/// Replaces what a safepoint lists.
pub fn set_listed_roots(func: &mut Function, call: Value, pairs: &[[Value; 2]], allocas: &[Value]) {
    let safepoint = func.safepoint(call).expect("only a safepoint lists roots");
    let roots = [pairs.as_flattened(), allocas].concat();
    func.set_bundle(call, BundleTag::GcLive, (!roots.is_empty()).then_some(&roots));
    func.set_safepoint(call, Safepoint { pair_count: pairs.len() as u32, ..safepoint });
}

/// Lists each pointer once, as the collector would otherwise move it twice. Values that looked different when they
/// were listed may have turned out to be the same.
pub fn drop_repeated_pairs(func: &mut Function) {
    let mut listed_by = SecondaryMap::<Value, PackedOption<Value>>::new();
    for call in find_insts(func, |inst| func.safepoint(inst).is_some_and(|safepoint| safepoint.pair_count > 1)) {
        let mut pairs = func.listed_pairs(call).to_vec();
        pairs.retain(|&[_, derived]| std::mem::replace(&mut listed_by[derived], call.into()) != call.into());
        if pairs.len() < func.listed_pairs(call).len() {
            let allocas = func.listed_allocas(call).to_vec();
            set_listed_roots(func, call, &pairs, &allocas);
        }
    }
}
