//! Does in registers what a store and an overlapping load of another type would do in little-endian memory.

use crate::ir::{Builder, Opcode, Type, Types, Value};

/// In bytes.
pub const WIDEST_INTEGER: u64 = 16;

pub fn integer_of(bytes: u64) -> Type {
    Type::int(8 * bytes.min(u64::from(Type::MAX_INT_BITS / 8)) as u32)
}

/// The vector of `part`-sized lanes and the lane in it, if a part of a vector can be reached that way.
fn as_lane(whole: Type, part: Type, offset: u64) -> Option<(Type, u32)> {
    let bits = part.bits();
    let element = if part.is_float() { part } else { Type::int(bits) };
    let fits = whole.is_vector()
        && matches!(bits, 8 | 16 | 32 | 64)
        && whole.bits().is_multiple_of(bits)
        && (offset * 8).is_multiple_of(u64::from(bits));
    fits.then(|| Some((Type::vector(element, whole.bits() / bits)?, offset as u32 * 8 / bits)))?
}

/// Whether a `part` at `offset` can be taken from and put into a `whole`. References are never reinterpreted.
pub fn can_hold(types: &Types, whole: Type, part: Type, offset: u64) -> bool {
    let is_convertible = whole.bits() == part.bits()
        || types.store_size(whole) <= WIDEST_INTEGER
        || as_lane(whole, part, offset).is_some();
    is_convertible && !types.has_foreign_pointers(whole) && !types.has_foreign_pointers(part)
}

/// The same bits as another type of the same width.
pub fn reinterpret(builder: &mut Builder, value: Value, to: Type) -> Value {
    let from = builder.func.ty(value);
    if from == to {
        return value;
    }
    let numeric = |ty: Type| if ty.scalar().is_ptr() { ty.with_scalar(Type::I64) } else { ty };
    let value = builder.cast(Opcode::PtrToInt, value, numeric(from));
    let value = builder.cast(Opcode::Bitcast, value, numeric(to));
    builder.cast(Opcode::IntToPtr, value, to)
}

fn as_integer(builder: &mut Builder, value: Value) -> Value {
    let bits = builder.func.ty(value).bits();
    reinterpret(builder, value, Type::int(bits))
}

fn shift(builder: &mut Builder, opcode: Opcode, value: Value, bytes: u64) -> Value {
    let ty = builder.func.ty(value);
    let amount = builder.func.int(ty, 8 * bytes as i64);
    if bytes == 0 { value } else { builder.binary(opcode, value, amount) }
}

pub fn extract(builder: &mut Builder, whole: Value, part: Type, offset: u64) -> Value {
    let ty = builder.func.ty(whole);
    let bits = if ty.bits() == part.bits() {
        whole
    } else if let Some((vector, lane)) = as_lane(ty, part, offset) {
        let lanes = reinterpret(builder, whole, vector);
        builder.extract_element(lanes, lane)
    } else {
        let integer = as_integer(builder, whole);
        let shifted = shift(builder, Opcode::LShr, integer, offset);
        builder.cast(Opcode::Trunc, shifted, Type::int(part.bits()))
    };
    reinterpret(builder, bits, part)
}

/// `whole` with its bytes at `offset` replaced by a narrower `part`.
pub fn insert(builder: &mut Builder, whole: Value, part: Value, offset: u64) -> Value {
    let (ty, part_type) = (builder.func.ty(whole), builder.func.ty(part));
    if let Some((vector, lane)) = as_lane(ty, part_type, offset) {
        let (lanes, element) = (reinterpret(builder, whole, vector), reinterpret(builder, part, vector.scalar()));
        let lanes = builder.insert_element(lanes, element, lane);
        return reinterpret(builder, lanes, ty);
    }
    let (whole, part, integer) = (as_integer(builder, whole), as_integer(builder, part), Type::int(ty.bits()));
    let mask = !((u128::MAX >> (128 - part_type.bits().next_multiple_of(8))) << (8 * offset));
    let mask = builder.func.scalar(integer, &[mask as u64, (mask >> 64) as u64]);
    let (kept, widened) = (builder.binary(Opcode::And, whole, mask), builder.cast(Opcode::ZExt, part, integer));
    let placed = shift(builder, Opcode::Shl, widened, offset);
    let merged = builder.binary(Opcode::Or, kept, placed);
    reinterpret(builder, merged, ty)
}

/// The `ty` whose every byte is `byte`.
pub fn repeat_byte(builder: &mut Builder, byte: Value, ty: Type) -> Value {
    if builder.func.is_zero(byte) {
        return builder.func.zero(ty);
    }
    let integer = Type::int(ty.bits());
    let words = |number: u64| vec![number * 0x0101_0101_0101_0101; ty.bits().div_ceil(64) as usize];
    let repeated = if let Some(number) = builder.func.as_uint(byte) {
        builder.func.scalar(integer, &words(number))
    } else {
        let (widened, ones) = (builder.cast(Opcode::ZExt, byte, integer), builder.func.scalar(integer, &words(1)));
        builder.binary(Opcode::Mul, widened, ones)
    };
    reinterpret(builder, repeated, ty)
}
