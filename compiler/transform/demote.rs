//! Moves SSA values to allocas: LLVM's `reg2mem`, and the first half of any change that gives a value new definitions.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::edit::{
    ValueList, add_slot, all_insts, append_copy, block_start, find_insts, following, for_each_edge_arg, home,
    is_fixed_alloca, load_slot, prune_blocks, redirect, retain_params, separate_pad, split_edge, store_slot,
};
use crate::analysis::Graph;
use crate::ir::{Block, Builder, Function, Module, Opcode, Type, Value};

/// The alloca, if any, that each value is to live in.
pub type Slots = SecondaryMap<Value, PackedOption<Value>>;

/// Gives each invoke among `calls` two successors of its own, without parameters.
pub fn isolate_invoke_edges(module: &Module, func: &mut Function, calls: &[Value]) {
    let mut bodies = SecondaryMap::<Block, PackedOption<Block>>::new();
    for &invoke in calls {
        if func.opcode(invoke) != Opcode::Invoke {
            continue;
        }
        let block = home(func, invoke);
        split_edge(module, func, block, 0);
        let edge = func.edges(block)[1];
        let body = bodies[edge.target].expand().unwrap_or_else(|| separate_pad(module, func, edge.target));
        bodies[edge.target] = body.into();
        let (pad, mut args) = (func.add_block(), ValueList::from(func.edge_args(edge)));
        args.push(append_copy(func, pad, func.first_inst(edge.target).expect("a pad starts with a landingpad")));
        Builder::at_end(module, func, pad).jump(body, &args);
        redirect(func, block, 1, pad, &[]);
    }
    func.apply_replacements();
}

/// The instruction before which a value is first available. A terminator's first successor must be its own.
pub fn after_definition(func: &Function, value: Value, slot: Value) -> Value {
    match func.opcode(value) {
        Opcode::Arg => following(func, slot),
        Opcode::Param => block_start(func, home(func, value)),
        opcode if opcode.is_terminator() => block_start(func, func.edges(home(func, value))[0].target),
        _ => following(func, value),
    }
}

/// Stores each value that has a slot where it is defined, and loads it at each use.
pub fn demote(module: &Module, func: &mut Function, slots: &Slots) {
    demote_uses(module, func, slots, |_, _, _| true);
}

/// The same, but loads only for the pairs of value and user that `reloads` accepts. An edge's user is its terminator.
pub fn demote_uses(
    module: &Module,
    func: &mut Function,
    slots: &Slots,
    reloads: impl Fn(&Function, Value, Value) -> bool,
) {
    // Parallel edges must have equal arguments, so a user loads each value once.
    let mut loaded = SecondaryMap::<Value, Option<(Value, Value)>>::new();
    let mut read = |func: &mut Function, value: Value, user: Value| {
        let Some(slot) = slots[value].expand().filter(|_| reloads(func, value, user)) else { return value };
        let earlier = loaded[value].filter(|entry| entry.0 == user);
        let load = earlier.map_or_else(|| load_slot(&mut Builder::before(module, func, user), slot), |entry| entry.1);
        loaded[value] = Some((user, load));
        load
    };
    for inst in all_insts(func).collect::<Vec<_>>() {
        for position in 0..func.operands(inst).len() {
            func.operands_mut(inst)[position] = read(func, func.operands(inst)[position], inst);
        }
        let edges = if func.opcode(inst).is_terminator() { func.edges(home(func, inst)).to_vec() } else { Vec::new() };
        for edge in edges {
            for position in 0..func.edge_args(edge).len() {
                func.edge_args_mut(edge)[position] = read(func, func.edge_args(edge)[position], inst);
            }
        }
    }
    for (value, slot) in slots.iter().filter_map(|(value, slot)| Some((value, slot.expand()?))) {
        store_slot(&mut Builder::before(module, func, after_definition(func, value, slot)), slot, value);
    }
}

/// Gives each terminator that has a result a first successor of its own.
pub fn isolate_results(module: &Module, func: &mut Function) {
    for call in find_insts(func, |inst| func.opcode(inst).is_terminator() && !func.ty(inst).is_void()) {
        split_edge(module, func, home(func, call), 0);
    }
}

/// Leaves no block parameter, and no instruction that is used outside its block, fixed allocas and tokens aside.
pub fn demote_all(module: &Module, func: &mut Function, graph: &mut Graph) {
    prune_blocks(module, func, graph);
    isolate_results(module, func);
    let mut escaping = Vec::new();
    for block in func.blocks() {
        let mut note = |value| escaping.extend(func.block_of(value).filter(|&home| home != block).map(|_| value));
        func.insts(block).flat_map(|inst| func.operands(inst)).for_each(|&operand| note(operand));
        for_each_edge_arg(func, block, |_, arg| note(arg));
    }
    let mut slots = Slots::new();
    for value in escaping {
        if slots[value].is_none() && !is_fixed_alloca(func, value) && func.ty(value) != Type::TOKEN {
            slots[value] = add_slot(module, func, func.ty(value)).into();
        }
    }
    demote(module, func, &slots);
    demote_params(module, func);
}

/// A parameter's slot is read only as its block starts, so a store for an edge that is not taken is harmless.
fn demote_params(module: &Module, func: &mut Function) {
    let mut slots = Slots::new();
    for block in func.blocks() {
        for param in ValueList::from(func.params(block)) {
            let slot = add_slot(module, func, func.ty(param));
            let load = load_slot(&mut Builder::before(module, func, block_start(func, block)), slot);
            slots[param] = slot.into();
            func.replace(param, load);
        }
    }
    for block in func.blocks() {
        let mut stores = Vec::new();
        for_each_edge_arg(func, block, |param, arg| stores.push((slots[param].unwrap(), arg)));
        let mut builder = Builder::before(module, func, func.terminator(block));
        stores.into_iter().for_each(|(slot, arg)| store_slot(&mut builder, slot, arg));
    }
    retain_params(func, |_| false);
    func.apply_replacements();
}
