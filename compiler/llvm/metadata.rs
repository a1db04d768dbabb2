//! The meaning of the few metadata tuples that matter to code, once a reader has decoded their operands.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::utf8;
use crate::error::Result;
use crate::ir::{FlagValue, Intrinsic, ModuleFlag};

/// An operand of a metadata tuple.
pub enum Item<'a> {
    Int(i64),
    String(Cow<'a, [u8]>),
    /// Another node, by what its reader needs to find it.
    Node(usize),
    Other,
}

pub type Items<'a> = SmallVec<Item<'a>, 4>;

/// The numbers of a `!prof` node; none unless they are branch weights.
pub fn branch_weights(items: &[Item]) -> SmallVec<u32, 4> {
    let is_weights = matches!(items.first(), Some(Item::String(name)) if **name == *b"branch_weights");
    let weight = |item: &Item| if let Item::Int(weight) = item { Some(*weight as u32) } else { None };
    items.iter().filter_map(weight).filter(|_| is_weights).collect()
}

/// An entry of `!llvm.module.flags`, unless its value is neither a number nor a string.
pub fn module_flag(items: &[Item]) -> Result<Option<ModuleFlag>> {
    let [Item::Int(behavior), Item::String(name), value] = items else { return Ok(None) };
    let value = match value {
        Item::Int(number) => FlagValue::Int(*number),
        Item::String(text) => FlagValue::String(utf8(text)?.into()),
        _ => return Ok(None),
    };
    Ok(Some(ModuleFlag { behavior: *behavior as u32, name: utf8(name)?.into(), value }))
}

/// The string in `!{!"text"}`.
pub fn text(mut items: Items<'_>) -> Cow<'_, [u8]> {
    if let Some(Item::String(text)) = items.pop() { text } else { Cow::default() }
}

/// Whether calls to the intrinsic do nothing but carry metadata, and are dropped.
#[inline]
pub fn is_note(intrinsic: Option<Intrinsic>) -> bool {
    matches!(intrinsic, Some(Intrinsic::Debug | Intrinsic::NoAliasScopeDecl))
}
