//! Stack protectors: a secret word lies between a function's arrays and its saved registers, and is checked on the way
//! out.
//!
//! The arrays and the guard become one alloca, which fixes their order. `llvm.stackprotector` tells the back end to put
//! that at the top of the frame, so that an overrun meets the guard before any other slot.

use cranelift_entity::SecondaryMap;

use super::fixed_allocas;
use crate::error::Result;
use crate::ir::{
    Align, Block, Builder, FnAttrs, FnFlags, Function, IntPredicate, Intrinsic, MemoryAccess, Module, Opcode, Type,
    Types, Value,
};
use crate::transform::calls::{call_intrinsic, is_lifetime_marker};
use crate::transform::edit::{all_insts, at_entry, exits, find_insts, home, is_fixed_alloca, replace_inst};
use crate::transform::objects::{Exposure, Objects};

const GUARD_ALIGN: Align = Align::from_log2(3);
const DEFAULT_BUFFER_BYTES: u64 = 8;
/// The odds that a guard is whole, for block layout.
const INTACT_WEIGHT: u32 = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct Protection {
    level: Level,
    /// An array of at least this size is large.
    buffer_bytes: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    /// `ssp`: if the function has a large array of bytes, or a dynamic alloca.
    Buffers,
    /// `sspstrong`: if it has any array, or lets the address of an object out.
    Strong,
    /// `sspreq`.
    Always,
}

/// The greater, the nearer to the guard.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Risk {
    SmallArray,
    LargeArray,
}

impl Protection {
    pub fn of(attrs: &FnAttrs) -> Option<Protection> {
        let levels =
            [(FnFlags::SSP_REQ, Level::Always), (FnFlags::SSP_STRONG, Level::Strong), (FnFlags::SSP, Level::Buffers)];
        let (_, level) = levels.into_iter().find(|&(flag, _)| attrs.has(flag) && !attrs.has(FnFlags::NAKED))?;
        let buffer_bytes = attrs.string("stack-protector-buffer-size").and_then(|text| text.parse().ok());
        Some(Protection { level, buffer_bytes: buffer_bytes.unwrap_or(DEFAULT_BUFFER_BYTES) })
    }

    pub fn risk_of(self, module: &Module, func: &Function, alloca: Value) -> Option<Risk> {
        let is_counted = func.as_uint(func.operand(alloca)) != Some(1);
        let counted =
            is_counted.then(|| self.risk_of_size(func.alloca_size(&module.types, alloca).unwrap_or(u64::MAX)));
        let risk = counted.max(self.risk_of_type(&module.types, func.alloca(alloca).ty));
        risk.filter(|&risk| risk == Risk::LargeArray || self.level != Level::Buffers)
    }

    fn risk_of_size(self, bytes: u64) -> Risk {
        if bytes >= self.buffer_bytes { Risk::LargeArray } else { Risk::SmallArray }
    }

    fn risk_of_type(self, types: &Types, ty: Type) -> Option<Risk> {
        // Each type is looked at once, however often it is nested.
        let (mut pending, mut seen, mut risk) = (vec![ty], rustc_hash::FxHashSet::default(), None);
        while let Some(ty) = pending.pop() {
            match (types.as_array(ty), types.as_struct(ty)) {
                (Some((element, _)), _) if element == Type::I8 || self.level != Level::Buffers => {
                    risk = risk.max(Some(self.risk_of_size(types.size(ty))));
                }
                (_, Some(structure)) => pending.extend(structure.fields.iter().filter(|&&field| seen.insert(field))),
                _ => {}
            }
        }
        risk
    }

    pub fn apply(self, module: &Module, func: &mut Function) -> Result<()> {
        let at_risk = |alloca| Some((self.risk_of(module, func, alloca)?, alloca));
        let mut arrays: Vec<(Risk, Value)> = fixed_allocas(func).filter_map(at_risk).collect();
        let is_dynamic = |inst| func.opcode(inst) == Opcode::Alloca && !is_fixed_alloca(func, inst);
        let is_needed = self.level == Level::Always
            || !arrays.is_empty()
            || all_insts(func).any(is_dynamic)
            || self.level == Level::Strong && lets_address_out(module, func);
        if !is_needed {
            return Ok(());
        }
        // A runtime knows these as objects of their own.
        let named = named_in_records(func);
        arrays.retain(|&(_, array)| !named[array]);
        arrays.sort_by_key(|&(risk, _)| risk);
        let guard = gather(module, func, &arrays)?;
        check_at_exits(module, func, guard);
        Ok(())
    }
}

fn named_in_records(func: &Function) -> SecondaryMap<Value, bool> {
    let mut named = SecondaryMap::new();
    func.stack_roots.iter().for_each(|root| named[root.alloca] = true);
    let has_record = |&inst: &Value| {
        func.opcode(inst).is_call()
            && (func.safepoint(inst).is_some()
                || matches!(func.intrinsic(inst), Some(Intrinsic::StackMap | Intrinsic::PatchPoint)))
    };
    for call in all_insts(func).filter(has_record) {
        let first = if func.intrinsic(call).is_some() { 0 } else { 1 + func.call_args(call).len() };
        func.operands(call)[first..].iter().for_each(|&operand| named[operand] = true);
    }
    named
}

/// Whether some access to an alloca can't be seen to stay inside it.
fn lets_address_out(module: &Module, func: &Function) -> bool {
    Objects::find(module, func).all.iter().any(|object| object.exposure > Exposure::Pinned)
}

/// Makes one alloca of the arrays and the guard, sets the guard, and gives its address.
fn gather(module: &Module, func: &mut Function, arrays: &[(Risk, Value)]) -> Result<Value> {
    find_insts(func, |inst| is_lifetime_marker(func, inst)).into_iter().for_each(|marker| func.remove(marker));
    // Padding goes below each array, so that the last one touches the guard.
    let (mut depth, mut align, mut depths) = (0u64, GUARD_ALIGN, Vec::new());
    for &(_, array) in arrays {
        align = align.max(func.alloca(array).align);
    }
    for &(_, array) in arrays.iter().rev() {
        let size = func.alloca_size(&module.types, array).unwrap_or(0).clamp(1, Types::MAX_SIZE);
        depth = func.alloca(array).align.round_up(depth + size).min(Types::MAX_SIZE);
        depths.push((array, depth));
    }
    let guard_at = align.round_up(depth);
    let ty = module.types.array(Type::I8, guard_at + GUARD_ALIGN.bytes())?;

    let mut builder = at_entry(module, func);
    let whole = builder.alloca(ty, align);
    let places: Vec<_> =
        depths.iter().map(|&(array, depth)| (array, builder.ptr_offset(whole, (guard_at - depth) as i64))).collect();
    let guard = builder.ptr_offset(whole, guard_at as i64);
    let secret = call_intrinsic(&mut builder, Intrinsic::StackGuard, &[], Type::PTR, &[]);
    call_intrinsic(&mut builder, Intrinsic::StackProtector, &[], Type::VOID, &[secret, guard]);
    places.into_iter().for_each(|(array, place)| replace_inst(func, array, place));
    func.apply_replacements();
    Ok(guard)
}

/// Compares the word at `guard` with the secret on each way out of the function.
pub fn check_at_exits(module: &Module, func: &mut Function, guard: Value) {
    let exits = exits(func);
    if exits.is_empty() {
        return;
    }
    let smashed = add_failure_block(module, func);
    for exit in exits {
        let (block, rest) = (home(func, exit), func.split_before(exit));
        let mut builder = Builder::at_end(module, func, block);
        let access = MemoryAccess { volatile: true, ..MemoryAccess::plain(GUARD_ALIGN) };
        let found = builder.inst(Opcode::Load, Type::PTR, &[guard], access.to_bits());
        let secret = call_intrinsic(&mut builder, Intrinsic::StackGuard, &[], Type::PTR, &[]);
        let is_intact = builder.icmp(IntPredicate::Eq, found, secret);
        builder.branch(is_intact, (rest, &[]), (smashed, &[]));
        func.edges_mut(block).iter_mut().zip([INTACT_WEIGHT, 1]).for_each(|(edge, weight)| edge.weight = weight);
    }
}

fn add_failure_block(module: &Module, func: &mut Function) -> Block {
    let block = func.add_block();
    let signature = module.types.function(Type::VOID, &[], false);
    let fail = module.declare_function("__stack_chk_fail", signature);
    let mut builder = Builder::at_end(module, func, block);
    builder.call(fail, signature, &[]);
    builder.unreachable();
    block
}
