//! Removes instructions and block parameters that nothing needs, cycles of them included, and parameters that can only
//! have one value.

use cranelift_entity::{EntityRef, EntitySet};

use super::edit::{Cursor, blocks_of, for_each_edge_arg, retain_params};
use super::lists::Links;
use crate::analysis::Graph;
use crate::ir::{Block, Function, Intrinsic, Opcode, Value};

/// Sweeps over the parameters stop here even if another would find more, to keep the work linear.
const MOST_SWEEPS: usize = 6;

/// Whether an instruction matters only through its result.
pub fn is_removable(func: &Function, inst: Value) -> bool {
    use Intrinsic::*;
    match func.opcode(inst) {
        Opcode::Alloca => true,
        Opcode::Load => func.memory_access(inst).is_plain(),
        Opcode::Call => func.intrinsic(inst).is_some_and(|intrinsic| {
            (Abs..=IsFpClass).contains(&intrinsic)
                || matches!(intrinsic, Assume | Expect | StackSave | ThreadLocalAddress)
        }),
        opcode => opcode.is_pure(),
    }
}

pub fn remove_dead_code(func: &mut Function) {
    let live = find_live(func);
    for block in func.blocks() {
        let mut cursor = Cursor::new(func, block);
        while let Some(inst) = cursor.advance(func) {
            if !live[inst.index()] {
                func.remove(inst);
            }
        }
    }
    retain_params(func, |param| live[param.index()]);
}

fn find_live(func: &Function) -> Vec<bool> {
    let (mut arguments, mut pending) = (Links::default(), Vec::with_capacity(func.value_count()));
    for block in func.blocks() {
        pending.extend(func.insts(block).filter(|&inst| !is_removable(func, inst)));
        for_each_edge_arg(func, block, |param, arg| arguments.push(param, arg));
    }
    let mut live = vec![false; func.value_count()];
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut live[value.index()], true) {
            continue;
        }
        match func.opcode(value) {
            Opcode::Param => pending.extend(arguments.of(value)),
            _ => pending.extend(func.operands(value).iter().filter(|operand| !live[operand.index()])),
        }
    }
    live
}

/// Replaces each parameter that only ever gets itself and one other value by that value. Applies all replacements.
pub fn remove_trivial_params(func: &mut Function, graph: &Graph) {
    let mut merges: Vec<Block> = blocks_of(graph.reverse_postorder()).collect();
    merges.retain(|&block| !func.params(block).is_empty());
    let mut removed = EntitySet::new();
    for _ in 0..MOST_SWEEPS {
        let mut changed = false;
        for &block in &merges {
            for position in 0..func.params(block).len() {
                let param = func.params(block)[position];
                if let Some(only) =
                    (!removed.contains(param)).then(|| only_argument(func, graph, block, position)).flatten()
                {
                    func.replace(param, only);
                    changed |= removed.insert(param);
                }
            }
        }
        if !changed {
            break;
        }
        // Going backward resolves a nest of loops in one sweep, as going forward does a chain of merges.
        merges.reverse();
    }
    retain_params(func, |param| !removed.contains(param));
    func.apply_replacements();
}

fn only_argument(func: &mut Function, graph: &Graph, block: Block, position: usize) -> Option<Value> {
    let (param, mut only) = (func.params(block)[position], None);
    for &edge in graph.incoming(block.as_u32()) {
        let edge = func.edges(Block::from_u32(graph.source(edge)))[graph.successor_index(edge)];
        let arg = func.resolve(func.edge_args(edge)[position]);
        if arg != param && *only.get_or_insert(arg) != arg {
            return None;
        }
    }
    only
}
