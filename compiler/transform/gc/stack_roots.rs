//! References in stack objects. The object's type says which words they are; each is null until it is first stored,
//! and is a root at every safepoint.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::implicit::set_listed_roots;
use super::references::{Derivations, holds_references, reference_members};
use crate::error::{Error, Result};
use crate::ir::{Block, Builder, Function, Intrinsic, Module, Opcode, StackRoot, Type, Types, Value};
use crate::transform::calls::{fill_memory, is_lifetime_marker};
use crate::transform::edit::{all_insts, block_start, find_insts, is_fixed_alloca};
use crate::transform::memory::leaf_at;
use crate::transform::objects::Objects;

/// A record counts its locations in 16 bits, and a root takes two.
const MOST_ROOTS: usize = 32_000;

/// An object with more references than this is cleared whole.
const MOST_STORES: usize = 8;

/// An alloca that some explicit statepoint lists is listed by the `implicit` ones too, rather than word by word.
pub fn list_stack_roots(
    module: &Module,
    func: &mut Function,
    derivations: &Derivations,
    implicit: &[Value],
) -> Result<()> {
    let mut allocas = find_insts(func, |inst| func.opcode(inst) == Opcode::Alloca);
    if allocas.is_empty() {
        return Ok(());
    }
    let mut listed = EntitySet::new();
    listed.extend(all_insts(func).flat_map(|inst| func.listed_allocas(inst)).copied());
    check_stores(module, func, derivations, &listed)?;
    allocas.retain(|&alloca| listed.contains(alloca) || holds_references(&module.types, func.alloca(alloca).ty));
    let mut words = SecondaryMap::<Value, Option<Vec<u32>>>::new();
    for &alloca in allocas.iter().rev() {
        let offsets = reference_words(&module.types, func, alloca)?;
        // It moves to the very start, so that it is null before any safepoint.
        let first = block_start(func, Block::ENTRY);
        clear(&mut Builder::before(module, func, first), alloca, &offsets);
        func.remove(alloca);
        func.insert_before(block_start(func, Block::ENTRY), alloca);
        if !listed.contains(alloca) {
            func.stack_roots.extend(offsets.iter().map(|&offset| StackRoot { alloca, offset }));
        }
        words[alloca] = Some(offsets);
    }
    replace_lifetime_markers(module, func, &words);
    allocas.retain(|&alloca| listed.contains(alloca));
    if !allocas.is_empty() {
        implicit.iter().for_each(|&call| set_listed_roots(func, call, &[], &allocas));
    }
    Ok(())
}

/// The object keeps its slot for the whole call, and lets go of its references when its lifetime ends.
fn replace_lifetime_markers(module: &Module, func: &mut Function, words: &SecondaryMap<Value, Option<Vec<u32>>>) {
    for marker in find_insts(func, |inst| is_lifetime_marker(func, inst)) {
        let alloca = func.call_args(marker)[0];
        let Some(offsets) = &words[alloca] else { continue };
        if func.intrinsic(marker) == Some(Intrinsic::LifetimeEnd) {
            clear(&mut Builder::before(module, func, marker), alloca, offsets);
        }
        func.remove(marker);
    }
}

fn reference_words(types: &Types, func: &Function, alloca: Value) -> Result<Vec<u32>> {
    let refuse = |cause| Err(Error::at(func.span(alloca), format!("this alloca holds references, but {cause}")));
    let (Some(size), true) = (func.alloca_size(types, alloca), is_fixed_alloca(func, alloca)) else {
        return refuse("a stack map can list them only if it has a constant size and is in the entry block");
    };
    let (ty, mut offsets) = (func.alloca(alloca).ty, Vec::new());
    if !holds_references(types, ty) {
        return Ok(if size >= 8 { vec![0] } else { offsets });
    }
    let room = MOST_ROOTS.saturating_sub(func.stack_roots.len());
    let mut elements = (0..size).step_by(types.size(ty) as usize);
    if size > i32::MAX as u64 || !elements.all(|offset| collect_words(types, ty, offset, &mut offsets, room)) {
        return refuse("too many for a stack map");
    }
    Ok(offsets)
}

/// Returns whether the words fit in `room`.
fn collect_words(types: &Types, ty: Type, offset: u64, offsets: &mut Vec<u32>, room: usize) -> bool {
    if ty == Type::REFERENCE {
        offsets.push(offset as u32);
    }
    offsets.len() <= room
        && reference_members(types, ty).all(|(_, member, at)| collect_words(types, member, offset + at, offsets, room))
}

fn clear(builder: &mut Builder, alloca: Value, offsets: &[u32]) {
    let align = builder.func.alloca(alloca).align;
    if offsets.len() > MOST_STORES {
        let (zero, size) = (builder.func.zero(Type::I8), builder.func.alloca_size(&builder.module.types, alloca));
        return fill_memory(builder, (alloca, align), zero, size.unwrap_or(0));
    }
    let null = builder.func.zero(Type::REFERENCE);
    for &offset in offsets {
        let word = builder.ptr_offset(alloca, offset.into());
        builder.store(word, null, align.at_offset(offset.into()));
    }
}

/// Refuses a store that visibly puts in a stack object what the collector would miss or mistake for a base.
fn check_stores(module: &Module, func: &Function, derivations: &Derivations, listed: &EntitySet<Value>) -> Result<()> {
    let (objects, types) = (Objects::find(module, func), &module.types);
    for store in all_insts(func).filter(|&inst| func.opcode(inst) == Opcode::Store) {
        let [address, stored] = func.operand_array(store);
        let Some(place) = objects.place(address).filter(|place| !listed.contains(place.alloca)) else { continue };
        let cause = if func.is_constant(stored) || !holds_references(types, func.ty(stored)) {
            continue;
        } else if derivations.is_derived(stored) {
            "a derived pointer is stored in an alloca, where the collector would take it for a base"
        } else if !fits(types, func.alloca(place.alloca).ty, place.offset, func.ty(stored)) {
            "a reference is stored in an alloca whose type has no reference there, so no stack map would list it"
        } else {
            continue;
        };
        return Err(Error::at(func.span(store), cause));
    }
    Ok(())
}

/// Whether an array of `holder` has a reference wherever a `stored` at `offset` has one.
fn fits(types: &Types, holder: Type, offset: i64, stored: Type) -> bool {
    if stored == Type::REFERENCE {
        let within = offset.checked_rem_euclid(types.size(holder) as i64);
        return within.and_then(|at| leaf_at(types, holder, at as u64)).is_some_and(Type::is_reference);
    }
    reference_members(types, stored).all(|(_, member, at)| fits(types, holder, offset.wrapping_add(at as i64), member))
}
