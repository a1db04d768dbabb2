//! Folds integer constants, and the detours that front ends take through booleans, casts and aggregates.

use crate::ir::{Function, IntPredicate, Intrinsic, Opcode, Type, Types, Value};

/// How far back a chain of `insertvalue` is searched for a member.
const LONGEST_CHAIN: usize = 16;

/// A value that exists already and equals `inst`. Otherwise the instruction may have been put in a simpler form.
#[inline]
pub fn fold(types: &Types, func: &mut Function, inst: Value) -> Option<Value> {
    match func.opcode(inst) {
        Opcode::GetElementPtr => fold_address(types, func, inst),
        Opcode::ICmp => fold_comparison(func, inst),
        Opcode::Select => {
            let [condition, one, other] = func.operand_array(inst);
            func.as_uint(condition).map(|holds| if holds == 1 { one } else { other }).or((one == other).then_some(one))
        }
        Opcode::ExtractValue => fold_member(func, inst),
        Opcode::Call if func.intrinsic(inst) == Some(Intrinsic::IsConstant) => {
            let is_known = func.as_words(func.call_args(inst)[0]).is_some();
            Some(func.int(Type::I1, is_known.into()))
        }
        opcode if opcode.is_cast() => fold_cast(types, func, inst),
        opcode if opcode.is_binary() && func.ty(inst).is_int() => fold_binary(func, inst),
        _ => None,
    }
}

fn fold_address(types: &Types, func: &mut Function, gep: Value) -> Option<Value> {
    let (base, ty) = (func.operand(gep), func.ty(gep));
    let (&_, indices) = func.operands(gep).split_first().filter(|_| ty == func.ty(base))?;
    if indices.iter().all(|&index| func.as_uint(index) == Some(0)) {
        return Some(base);
    }
    let (global, start) = func.as_global(base)?;
    let address = Some(func.gep_address(types, gep)).filter(|address| address.terms.is_empty())?;
    Some(func.global(ty, global, i32::try_from(address.offset).ok()?.checked_add(start)?))
}

fn fold_binary(func: &mut Function, inst: Value) -> Option<Value> {
    let (opcode, ty) = (func.opcode(inst), func.ty(inst));
    if opcode.is_commutative() && func.is_constant(func.operand(inst)) {
        func.operands_mut(inst).swap(0, 1);
    }
    let [left, right] = func.operand_array(inst);
    if let Some(result) = evaluate(func, opcode, left, right) {
        return Some(func.int(ty, result));
    }
    match (opcode, func.as_int(right)) {
        // Any value will do for an undefined operand, and this one makes the result simplest.
        (Opcode::And, _) if func.is_undefined(left) || func.is_undefined(right) => Some(func.zero(ty)),
        (Opcode::Add | Opcode::Sub | Opcode::Or | Opcode::Xor | Opcode::Shl | Opcode::LShr | Opcode::AShr, Some(0))
        | (Opcode::Mul | Opcode::UDiv | Opcode::SDiv, Some(1))
        | (Opcode::And, Some(-1)) => Some(left),
        (Opcode::And | Opcode::Mul, Some(0)) | (Opcode::Or, Some(-1)) => Some(right),
        (Opcode::Xor, Some(-1)) => negated(func, left),
        (Opcode::And | Opcode::Or, _) if left == right => Some(left),
        (Opcode::Sub | Opcode::Xor, _) if left == right => Some(func.zero(ty)),
        _ => None,
    }
}

/// The operand of a bitwise not.
pub fn negated(func: &Function, value: Value) -> Option<Value> {
    (func.opcode(value) == Opcode::Xor && func.as_int(func.operands(value)[1]) == Some(-1)).then(|| func.operand(value))
}

/// `None` also where the operation is undefined.
fn evaluate(func: &Function, opcode: Opcode, left: Value, right: Value) -> Option<i64> {
    let (a, b, signed_a, signed_b) =
        (func.as_uint(left)?, func.as_uint(right)?, func.as_int(left)?, func.as_int(right)?);
    let distance = (b < func.ty(left).bits().into()).then_some(b);
    Some(match opcode {
        Opcode::Add => signed_a.wrapping_add(signed_b),
        Opcode::Sub => signed_a.wrapping_sub(signed_b),
        Opcode::Mul => signed_a.wrapping_mul(signed_b),
        Opcode::UDiv => a.checked_div(b)? as i64,
        Opcode::URem => a.checked_rem(b)? as i64,
        Opcode::SDiv => signed_a.checked_div(signed_b)?,
        Opcode::SRem => signed_a.checked_rem(signed_b)?,
        Opcode::Shl => signed_a << distance?,
        Opcode::LShr => (a >> distance?) as i64,
        Opcode::AShr => signed_a >> distance?,
        Opcode::And => signed_a & signed_b,
        Opcode::Or => signed_a | signed_b,
        Opcode::Xor => signed_a ^ signed_b,
        _ => return None,
    })
}

fn fold_comparison(func: &mut Function, inst: Value) -> Option<Value> {
    let ([mut left, mut right], mut predicate) = (func.operand_array(inst), func.int_predicate(inst));
    (func.ty(inst) == Type::I1).then_some(())?;
    if let Some(holds) = compare(func, predicate, left, right) {
        return Some(func.int(Type::I1, holds.into()));
    }
    if func.is_constant(left) && !func.is_constant(right) {
        (left, right, predicate) = (right, left, predicate.swapped());
        func.rewrite(inst, Opcode::ICmp, Type::I1, &[left, right], predicate as u64);
    }
    if !(matches!(func.opcode(left), Opcode::ZExt | Opcode::SExt)
        && func.is_zero(right)
        && predicate <= IntPredicate::Ne)
    {
        return None;
    }
    let (narrow, ty) = (func.operand(left), func.ty(func.operand(left)));
    match (ty, predicate) {
        (Type::I1, IntPredicate::Ne) => return Some(narrow),
        (Type::I1, _) => {
            let all_ones = func.int(ty, -1);
            func.rewrite(inst, Opcode::Xor, ty, &[narrow, all_ones], 0);
        }
        _ => {
            let zero = func.zero(ty);
            func.rewrite(inst, Opcode::ICmp, Type::I1, &[narrow, zero], predicate as u64);
        }
    }
    None
}

fn compare(func: &Function, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
    use IntPredicate::*;
    let order = match predicate.is_signed() {
        _ if left == right => std::cmp::Ordering::Equal,
        true => func.as_int(left)?.cmp(&func.as_int(right)?),
        false => func.as_uint(left)?.cmp(&func.as_uint(right)?),
    };
    Some(match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    })
}

/// Whether the instruction makes a reference from something else or the reverse, which depends on when it runs.
pub fn converts_reference(types: &Types, func: &Function, inst: Value) -> bool {
    func.opcode(inst).is_cast() && [inst, func.operand(inst)].iter().any(|&it| types.has_foreign_pointers(func.ty(it)))
}

fn fold_cast(types: &Types, func: &mut Function, inst: Value) -> Option<Value> {
    use Opcode::{Bitcast, IntToPtr, PtrToInt, SExt, Trunc, ZExt};
    let (opcode, ty, operand) = (func.opcode(inst), func.ty(inst), func.operand(inst));
    match (opcode, func.opcode(operand)) {
        _ if converts_reference(types, func, inst) => None,
        (Trunc | Bitcast | PtrToInt | IntToPtr, Opcode::Undef | Opcode::Poison) => Some(func.undef(ty)),
        (Bitcast | PtrToInt | IntToPtr, _) if func.is_zero(operand) => Some(func.zero(ty)),
        (SExt, Opcode::Int) => func.as_int(operand).map(|number| func.int(ty, number)),
        (Trunc | ZExt | Bitcast, Opcode::Int | Opcode::Float) if !ty.is_vector() => {
            let bits = func.immediate(operand);
            Some(func.scalar(ty, &[bits]))
        }
        (Trunc, ZExt | SExt) | (Bitcast, Bitcast) => {
            Some(func.operand(operand)).filter(|&source| func.ty(source) == ty)
        }
        (IntToPtr, PtrToInt) | (PtrToInt, IntToPtr) if ty.bits() == func.ty(operand).bits() => {
            Some(func.operand(operand)).filter(|&source| func.ty(source) == ty)
        }
        (ZExt | SExt, inner @ ZExt) | (SExt, inner @ SExt) | (Trunc, inner @ Trunc) => {
            let source = func.operand(operand);
            func.rewrite(inst, inner, ty, &[source], 0);
            None
        }
        _ => None,
    }
}

fn fold_member(func: &mut Function, inst: Value) -> Option<Value> {
    let &[mut aggregate, index] = func.operands(inst) else { return None };
    for _ in 0..LONGEST_CHAIN {
        match (func.opcode(aggregate), func.operands(aggregate)) {
            (Opcode::InsertValue, &[_, member, only]) if only == index => return Some(member),
            (Opcode::InsertValue, &[earlier, _, first, ..]) if first != index => aggregate = earlier,
            _ => break,
        }
    }
    let (position, ty) = (func.immediate(index) as usize, func.ty(inst));
    func.constant_member(aggregate, position, ty)
}
