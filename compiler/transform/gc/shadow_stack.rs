//! `llvm.gcroot` under the shadow-stack strategy, which needs no stack maps.
//!
//! A function with roots gathers them in one entry, `{ next, map, roots... }`, that is on the list at
//! `llvm_gc_root_chain` while it runs. Its map is `{ i32 roots, i32 described, ptr description... }`, and the roots
//! that have a description come first.

use cranelift_entity::EntitySet;

use super::Strategy;
use crate::error::{Error, Result};
use crate::ir::{
    Align, Builder, Flags, FnFlags, Function, Global, GlobalId, Intrinsic, Linkage, Module, Opcode, Type, Value, Values,
};
use crate::transform::calls::is_lifetime_marker;
use crate::transform::edit::{
    ValueList, adopt_personality, at_entry, exits, find_insts, following, is_fixed_alloca, make_invoke, may_unwind,
    replace_inst,
};

const CHAIN: &str = "llvm_gc_root_chain";
const WORD: Align = Align::covering(8);

/// Defines the head of the list, weakly, in a module that uses the strategy and doesn't define it.
pub fn define_chain(module: &mut Module) {
    if !module.globals().any(|(_, global)| global.has_body && Strategy::of(global) == Ok(Strategy::ShadowStack)) {
        return;
    }
    let (id, null) = (chain(module), module.constants.zero(Type::PTR));
    let head = module.global_mut(id);
    if head.is_declaration() && head.ty == Type::PTR {
        (head.initializer, head.linkage) = (Some(null), Linkage::LinkOnce);
    }
}

fn chain(module: &Module) -> GlobalId {
    module.find_or_add_global(CHAIN, || Global::variable(CHAIN, Type::PTR))
}

/// Lowers `gcroot`, and `gcread` and `gcwrite`, which need no barrier.
pub fn lower_roots(module: &Module, func: &mut Function) -> Result<()> {
    let (mut roots, mut is_root) = (Vec::new(), EntitySet::new());
    let is_wanted =
        |inst| matches!(func.intrinsic(inst), Some(Intrinsic::GcRoot | Intrinsic::GcRead | Intrinsic::GcWrite));
    for call in find_insts(func, is_wanted).into_iter().rev() {
        let (args, ty) = (ValueList::from(func.call_args(call)), func.ty(call));
        let result = match func.intrinsic(call) {
            Some(Intrinsic::GcRead) => Builder::before(module, func, call).load(ty, args[1], WORD),
            Some(Intrinsic::GcWrite) => Builder::before(module, func, call).store(args[2], args[0], WORD),
            _ => {
                check_root(module, func, call)?;
                roots.extend(is_root.insert(args[0]).then_some((args[0], args[1])));
                call
            }
        };
        replace_inst(func, call, result);
    }
    if !roots.is_empty() {
        for marker in
            find_insts(func, |inst| is_lifetime_marker(func, inst) && is_root.contains(func.call_args(inst)[0]))
        {
            func.remove(marker);
        }
        roots.sort_by_key(|&(_, description)| func.is_zero(description));
        link_entry(module, func, &roots)?;
    }
    func.apply_replacements();
    Ok(())
}

fn check_root(module: &Module, func: &Function, call: Value) -> Result<()> {
    let [_, slot, description] = func.operand_array(call);
    let cause = if Strategy::of(module.global(func.id))? != Strategy::ShadowStack {
        "`llvm.gcroot` needs a function with `gc \"shadow-stack\"`"
    } else if !is_fixed_alloca(func, slot) || func.as_uint(func.operand(slot)) != Some(1) {
        "`llvm.gcroot` needs an alloca of one value in the entry block"
    } else if !func.is_constant(description) {
        "the second argument of `llvm.gcroot` must be a constant"
    } else {
        return Ok(());
    };
    Err(Error::at(func.span(call), cause))
}

fn link_entry(module: &Module, func: &mut Function, roots: &[(Value, Value)]) -> Result<()> {
    let fields: Vec<Type> = [Type::PTR; 2].into_iter().chain(roots.iter().map(|root| func.alloca(root.0).ty)).collect();
    let ty = module.types.structure(&fields, false)?;
    let map = define_map(module, func, roots)?;
    let mut builder = at_entry(module, func);
    let (entry, head, map) =
        (builder.alloca(ty, module.types.align(ty)), builder.global(chain(module)), builder.global(map));
    let outer = builder.load(Type::PTR, head, WORD);
    let nulls: Vec<Value> = fields[2..].iter().map(|&field| builder.func.zero(field)).collect();
    for (index, value) in [outer, map].into_iter().chain(nulls).enumerate() {
        let (field, offset) = module.types.member(ty, index as u64).expect("each value has a field");
        let address = builder.ptr_offset(entry, offset as i64);
        builder.store(address, value, module.types.align(field));
        if let Some(position) = index.checked_sub(2) {
            builder.func.replace(roots[position].0, address);
        }
    }
    builder.store(head, entry, WORD);
    roots.iter().for_each(|root| func.remove(root.0));
    // A frame that an exception went through without stopping is still on the list.
    for landing in find_insts(func, |inst| func.opcode(inst) == Opcode::LandingPad) {
        Builder::before(module, func, following(func, landing)).store(head, entry, WORD);
    }
    catch_exceptions(module, func)?;
    for exit in exits(func) {
        Builder::before(module, func, exit).store(head, outer, WORD);
    }
    Ok(())
}

fn define_map(module: &Module, func: &Function, roots: &[(Value, Value)]) -> Result<GlobalId> {
    let mut constants = Values::default();
    let described = &roots[..roots.partition_point(|root| !func.is_zero(root.1))];
    let mut members = [roots.len(), described.len()].map(|count| constants.int(Type::I32, count as i64)).to_vec();
    members.extend(described.iter().map(|root| constants.import_constant(func, root.1)));
    let fields: Vec<Type> = members.iter().map(|&member| constants.ty(member)).collect();
    let ty = module.types.structure(&fields, false)?;
    let (function, initializer) = (module.global(func.id), Some(constants.aggregate(ty, &members)));
    let name = format!("{}.gc_map", function.name);
    Ok(module.find_or_add_global(&name, || Global {
        linkage: Linkage::Private,
        dso_local: true,
        is_constant: true,
        initializer,
        own_constants: Some(Box::new(constants)),
        ..Global::variable(&name, ty)
    }))
}

/// Makes every exception leave through a `resume`.
fn catch_exceptions(module: &Module, func: &mut Function) -> Result<()> {
    let calls = find_insts(func, |inst| may_unwind(module, func, inst));
    if calls.is_empty() || module.function_attrs(func.id).has(FnFlags::NO_UNWIND) {
        return Ok(());
    }
    let personality = || module.declare_function("__gcc_personality_v0", module.types.function(Type::I32, &[], true));
    adopt_personality(module, func, personality);
    let pad = func.add_block();
    let mut builder = Builder::at_end(module, func, pad);
    let exception = builder.inst(Opcode::LandingPad, module.types.structure(&[Type::PTR, Type::I32], false)?, &[], 0);
    builder.func.set_flags(exception, Flags::CLEANUP);
    builder.terminate(Opcode::Resume, &[exception], &[]);
    calls.into_iter().for_each(|call| make_invoke(func, call, pad, &[]));
    Ok(())
}
