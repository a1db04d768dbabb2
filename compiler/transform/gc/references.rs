//! Which values hold references, and which of those may point somewhere other than the start of their object.

use cranelift_entity::{EntityRef, EntitySet};

use crate::ir::{Builder, Function, Intrinsic, Module, Opcode, Type, Types, Value};
use crate::transform::edit::{ValueList, for_each_edge_arg};
use crate::transform::lists::Links;

/// Whether the type is a reference, or a vector or aggregate with one inside.
#[inline]
pub fn holds_references(types: &Types, ty: Type) -> bool {
    if !ty.is_aggregate() || !types.has_foreign_pointers(ty) {
        return ty.is_reference();
    }
    match (types.as_array(ty), types.as_struct(ty)) {
        (Some((element, len)), _) => len > 0 && holds_references(types, element),
        (_, structure) => structure.is_some_and(|it| it.fields.iter().any(|&field| holds_references(types, field))),
    }
}

/// The index, type and offset of each member of a vector or aggregate that holds references.
pub fn reference_members(types: &Types, ty: Type) -> impl Iterator<Item = (u32, Type, u64)> {
    let count = if holds_references(types, ty) { types.member_count(ty) } else { 0 };
    let members = (0..count).filter_map(move |index| types.member(ty, index).map(|(ty, at)| (index as u32, ty, at)));
    members.filter(|member| holds_references(types, member.1))
}

/// A scalar in every lane of `shape`, if that is a vector and the value is not.
pub fn broadcast(builder: &mut Builder, value: Value, shape: Type) -> Value {
    let ty = builder.func.ty(value);
    if ty.is_vector() || !shape.is_vector() {
        return value;
    }
    let (empty, mask) = (builder.func.zero(shape.with_scalar(ty)), builder.func.zero(shape.with_scalar(Type::I32)));
    let first = builder.insert_element(empty, value, 0);
    builder.inst(Opcode::ShuffleVector, shape.with_scalar(ty), &[first, empty, mask], 0)
}

/// The numeric address of a pointer, or of each lane.
pub fn address_bits(builder: &mut Builder, pointer: Value) -> Value {
    let ty = builder.func.ty(pointer).with_scalar(Type::I64);
    builder.cast(Opcode::PtrToInt, pointer, ty)
}

/// Makes undefined references null, so that no garbage is ever reported as a root.
pub fn define_undefined(module: &Module, func: &mut Function) {
    for value in (0..func.value_count()).map(Value::new) {
        let (opcode, ty) = (func.opcode(value), func.ty(value));
        if matches!(opcode, Opcode::Undef | Opcode::Poison) && holds_references(&module.types, ty) {
            let null = func.zero(ty);
            func.replace(value, null);
        } else if opcode == Opcode::ShuffleVector && ty.is_reference() {
            let lanes: Vec<u32> = func.shuffle_mask(value).map(Option::unwrap_or_default).collect();
            let lanes: ValueList = lanes.into_iter().map(|lane| func.int(Type::I32, lane.into())).collect();
            func.operands_mut(value)[2] = func.aggregate(ty.with_scalar(Type::I32), &lanes);
        }
    }
    func.apply_replacements();
}

/// The values that may hold a derived pointer. Arguments, loads, results of calls and conversions are bases.
pub struct Derivations {
    derived: EntitySet<Value>,
    /// For each value, the references that it is made from.
    pub sources: Links,
}

impl Derivations {
    pub fn find(module: &Module, func: &Function) -> Self {
        let (mut seeds, mut sources, mut users) = (Vec::new(), Links::default(), Links::default());
        let holds = |value| holds_references(&module.types, func.ty(value));
        let mut link = |user, source| {
            if holds(source) && !func.is_constant(source) {
                sources.push(user, source);
                users.push(source, user);
            }
        };
        for block in func.blocks() {
            for inst in func.insts(block).filter(|&inst| holds(inst)) {
                if displaces(func, inst) {
                    seeds.push(inst);
                }
                forwarded(func, inst).iter().for_each(|&operand| link(inst, operand));
            }
            for_each_edge_arg(func, block, &mut link);
        }
        Derivations { derived: users.closure(seeds), sources }
    }

    pub fn is_derived(&self, value: Value) -> bool {
        self.derived.contains(value)
    }
}

fn displaces(func: &Function, inst: Value) -> bool {
    match func.intrinsic(inst) {
        Some(Intrinsic::PtrMask) => true,
        Some(Intrinsic::GcRelocate) => func.call_args(inst)[1] != func.call_args(inst)[2],
        _ => func.opcode(inst) == Opcode::GetElementPtr,
    }
}

/// The operands whose references reach the instruction's result.
fn forwarded(func: &Function, inst: Value) -> &[Value] {
    use Intrinsic::{LaunderInvariantGroup, PtrAnnotation, PtrMask, SsaCopy, StripInvariantGroup};
    match func.intrinsic(inst) {
        Some(PtrMask | LaunderInvariantGroup | StripInvariantGroup | SsaCopy | PtrAnnotation) => {
            &func.call_args(inst)[..1]
        }
        _ if func.opcode(inst).is_pure() => func.operands(inst),
        _ => &[],
    }
}
