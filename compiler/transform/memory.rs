//! What lies where in an object, and objects that are passed by value.

use super::calls::copy_memory;
use super::edit::block_start;
use crate::ir::{Block, Builder, Function, Module, ParamFlags, Type, Types};

/// The type and offset of the field, element or lane that covers the byte at `offset`.
fn member_at(types: &Types, ty: Type, offset: u64) -> Option<(Type, u64)> {
    let index = match types.as_struct(ty) {
        Some(structure) => structure.offsets.partition_point(|&start| start <= offset).checked_sub(1)? as u64,
        None => offset.checked_div(types.size(types.member(ty, 0)?.0))?,
    };
    types.member(ty, index).filter(|&(member, start)| offset - start < types.size(member))
}

/// The scalar or vector that starts at `offset` in an array of `ty`.
pub fn leaf_at(types: &Types, mut ty: Type, offset: u64) -> Option<Type> {
    let mut offset = offset.checked_rem(types.size(ty))?;
    while ty.is_aggregate() || (ty.is_vector() && offset > 0) {
        let (member, start) = member_at(types, ty, offset)?;
        (ty, offset) = (member, offset - start);
    }
    (offset == 0).then_some(ty)
}

/// Gives a `byval` argument an alloca of its own, for a pass that has to control where the object is.
pub fn copy_byval_arguments(module: &Module, func: &mut Function, wanted: impl Fn(Type) -> bool) {
    let (first, mut copies) = (block_start(func, Block::ENTRY), Vec::new());
    for (arg, &attrs) in func.args().zip(&module.global(func.id).params) {
        if attrs.has(ParamFlags::BYVAL) && wanted(attrs.ty) {
            let align = module.types.align(attrs.ty).max(attrs.align.unwrap_or_default());
            let copy = Builder::before(module, func, first).alloca(attrs.ty, align);
            func.replace(arg, copy);
            copies.push(((copy, align), (arg, attrs.align.unwrap_or_default()), module.types.size(attrs.ty)));
        }
    }
    func.apply_replacements();
    for (to, from, size) in copies {
        copy_memory(&mut Builder::before(module, func, first), to, from, size);
    }
}
