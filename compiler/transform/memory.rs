//! What lies where in an object.

use crate::ir::{Type, Types};

/// The type and offset of the field, element or lane that covers the byte at `offset`.
pub fn member_at(types: &Types, ty: Type, offset: u64) -> Option<(Type, u64)> {
    let index = match types.as_struct(ty) {
        Some(structure) => structure.offsets.partition_point(|&start| start <= offset).checked_sub(1)? as u64,
        None => offset.checked_div(types.size(types.member(ty, 0)?.0))?,
    };
    types.member(ty, index).filter(|&(member, start)| offset - start < types.size(member))
}
