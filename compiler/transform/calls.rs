//! Making calls to intrinsics and to the runtime, which are declared when first needed.

use std::fmt::Write;

use smallvec::SmallVec;

use super::edit::ValueList;
use crate::ir::{
    Align, Builder, BundleTag, CallInfo, Function, GlobalId, GlobalKind, Intrinsic, Module, ParamAttrs, Type, TypeKind,
    Types, Value,
};

/// Declares the variant of an intrinsic whose name spells these types.
pub fn declare_intrinsic(module: &Module, intrinsic: Intrinsic, spelled: &[Type], signature: Type) -> GlobalId {
    let mut name = format!("llvm.{}", intrinsic.name());
    for &ty in spelled {
        name.push('.');
        spell(&module.types, ty, &mut name);
    }
    // The module may have something else under that name, and a number at the end of one means nothing.
    loop {
        let id = module.declare_function(&name, signature);
        if (module.global(id).kind, module.global(id).ty) == (GlobalKind::Function, signature) {
            return id;
        }
        name.push_str(".0");
    }
}

fn spell(types: &Types, ty: Type, name: &mut String) {
    let members = |name: &mut String, members: &[Type]| members.iter().for_each(|&member| spell(types, member, name));
    if let Some((element, len)) = types.as_array(ty) {
        let _ = write!(name, "a{len}");
        return members(name, &[element]);
    }
    let _ = match (ty.kind(), types.as_struct(ty)) {
        (_, Some(structure)) => {
            name.push_str(if structure.name.is_some() { "s_" } else { "sl_" });
            match &structure.name {
                Some(own) => name.push_str(own),
                None => members(name, &structure.fields),
            }
            write!(name, "s")
        }
        (TypeKind::Vector, _) => write!(name, "v{}", ty.lanes()).map(|()| members(name, &[ty.scalar()])),
        (TypeKind::Int, _) => write!(name, "i{}", ty.bits()),
        (TypeKind::Ptr, _) => write!(name, "p{}", ty.address_space().unwrap_or(0)),
        (TypeKind::Void, _) => write!(name, "isVoid"),
        (TypeKind::BFloat, _) => write!(name, "bf16"),
        (TypeKind::PpcFp128, _) => write!(name, "ppcf128"),
        _ => write!(name, "f{}", ty.bits()),
    };
}

/// The type of a function that takes these arguments.
pub fn signature_for(module: &Module, func: &Function, result: Type, args: &[Value]) -> Type {
    let params: SmallVec<Type, 8> = args.iter().map(|&arg| func.ty(arg)).collect();
    module.types.function(result, &params, false)
}

pub fn call_intrinsic(
    builder: &mut Builder,
    intrinsic: Intrinsic,
    spelled: &[Type],
    result: Type,
    args: &[Value],
) -> Value {
    let signature = signature_for(builder.module, builder.func, result, args);
    builder.call(declare_intrinsic(builder.module, intrinsic, spelled, signature), signature, args)
}

/// Copies `size` bytes between places that are the same or don't overlap.
pub fn copy_memory(builder: &mut Builder, to: (Value, Align), from: (Value, Align), size: u64) {
    memory_intrinsic(builder, Intrinsic::MemCpy, &[to, from], from.0, size);
}

/// Sets `size` bytes to the `i8` in `byte`.
pub fn fill_memory(builder: &mut Builder, to: (Value, Align), byte: Value, size: u64) {
    memory_intrinsic(builder, Intrinsic::MemSet, &[to], byte, size);
}

fn memory_intrinsic(builder: &mut Builder, intrinsic: Intrinsic, places: &[(Value, Align)], second: Value, size: u64) {
    let args = [places[0].0, second, builder.func.int(Type::I64, size as i64), builder.func.zero(Type::I1)];
    let spelled: SmallVec<Type, 3> = places.iter().map(|place| builder.func.ty(place.0)).chain([Type::I64]).collect();
    let call = call_intrinsic(builder, intrinsic, &spelled, Type::VOID, &args);
    let aligned = |place: &(Value, Align)| ParamAttrs { align: Some(place.1), ..ParamAttrs::default() };
    let attrs: SmallVec<ParamAttrs, 2> = places.iter().map(aligned).collect();
    let (info, callee) = (*builder.func.call_info(call), builder.func.callee(call));
    retarget(builder.module, builder.func, call, Target { info, callee, args: &args, attrs: &attrs });
}

/// What a call is to call, and how.
pub struct Target<'a> {
    pub info: CallInfo,
    pub callee: Value,
    pub args: &'a [Value],
    pub attrs: &'a [ParamAttrs],
}

/// Changes a call or invoke in place. Its bundles stay; a safepoint's description doesn't.
pub fn retarget(module: &Module, func: &mut Function, call: Value, target: Target) {
    let mut operands: ValueList = std::iter::once(target.callee).chain(target.args.iter().copied()).collect();
    operands.extend(&func.operands(call)[1 + func.call_args(call).len()..]);
    let bundles = SmallVec::<_, 3>::from(func.call_bundles(call));
    let site = func.add_call_site(target.info, target.attrs, &bundles);
    let (opcode, result) = (func.opcode(call), module.types.signature(target.info.signature).result);
    func.rewrite(call, opcode, result, &operands, site.to_bits());
}

/// A copy of a call's bundle, which is empty if there is none.
pub fn bundle_members(func: &Function, call: Value, tag: BundleTag) -> ValueList {
    ValueList::from(func.bundle(call, tag).unwrap_or_default())
}

/// The attributes of a call's arguments from number `first` on, with those that the callee declares.
pub fn arg_attrs_from(module: &Module, func: &Function, call: Value, first: usize) -> SmallVec<ParamAttrs, 8> {
    (first..func.call_args(call).len()).map(|index| module.arg_attrs(func, call, index)).collect()
}

pub fn is_lifetime_marker(func: &Function, inst: Value) -> bool {
    matches!(func.intrinsic(inst), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
}
