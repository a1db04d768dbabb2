//! Removes branches whose outcome is known, and blocks that only pass control on.

use cranelift_entity::{EntityRef, EntitySet};

use super::fold::negated;
use crate::analysis::Graph;
use crate::ir::{Block, Builder, Edge, Function, Module, Opcode, Value};
use crate::transform::dead_code::remove_trivial_params;
use crate::transform::edit::{ValueList, blocks_of, prune_blocks, redirect, reopen};

/// An edge is led past at most this many blocks, each with at most this many edges and parameters.
const MOST_HOPS: usize = 4;
pub const MOST_CHOICES: usize = 16;

/// The edge that a block's terminator takes if its operand is `condition`.
pub fn taken_edge(func: &Function, block: Block, condition: Value) -> Option<Edge> {
    let (terminator, edges) = (func.terminator(block), func.edges(block));
    func.as_words(condition)?;
    Some(match func.opcode(terminator) {
        Opcode::Branch => edges[usize::from(func.is_zero(condition))],
        _ => {
            edges[func.switch_cases(terminator).iter().position(|&case| case == condition).map_or(0, |index| index + 1)]
        }
    })
}

/// Returns whether any edge is gone.
pub fn fold_branches(module: &Module, func: &mut Function) -> bool {
    let mut changed = false;
    for block in func.blocks() {
        let terminator = func.terminator(block);
        if !matches!(func.opcode(terminator), Opcode::Branch | Opcode::Switch) {
            continue;
        }
        let (condition, edges) = (func.operand(terminator), func.edges(block));
        let only = edges.iter().all(|edge| edge.target == edges[0].target).then_some(edges[0]);
        if let Some(edge) = only.or_else(|| taken_edge(func, block, condition)) {
            let args = ValueList::from(func.edge_args(edge));
            reopen(module, func, block).jump(edge.target, &args);
            changed = true;
        } else if let Some(plain) = negated(func, condition).filter(|_| func.opcode(terminator) == Opcode::Branch) {
            func.operands_mut(terminator)[0] = plain;
            func.edges_mut(block).swap(0, 1);
        }
    }
    changed
}

/// Leads edges past empty blocks, and joins blocks that always run together. `graph` must be that of `func`, and
/// is again afterwards.
pub fn shorten_paths(module: &Module, func: &mut Function, graph: &mut Graph) {
    if func.block_count() == 1 {
        return;
    }
    if bypass_empty_blocks(func, graph) {
        prune_blocks(module, func, graph);
    }
    remove_trivial_params(func, graph);
    // A parameter that was left with one argument may have decided a branch.
    if join_blocks(module, func, graph) | fold_branches(module, func) {
        prune_blocks(module, func, graph);
    }
}

/// Blocks that hold only a branch, head no loop, and whose parameters nothing else reads.
fn empty_blocks(func: &Function, graph: &Graph) -> Vec<bool> {
    let is_empty = |block: Block| {
        let terminator = func.terminator(block);
        func.first_inst(block) == Some(terminator)
            && matches!(func.opcode(terminator), Opcode::Jump | Opcode::Branch | Opcode::Switch)
            && func.edges(block).len().max(func.params(block).len()) <= MOST_CHOICES
            && !graph.incoming(block.as_u32()).iter().any(|&edge| graph.is_back_edge(edge))
    };
    let mut empty: Vec<bool> = func.blocks().map(is_empty).collect();
    if func.blocks().any(|block| empty[block.index()] && !func.params(block).is_empty()) {
        for block in func.blocks() {
            let operands = func.insts(block).flat_map(|inst| func.operands(inst));
            for &value in operands.chain(func.edges(block).iter().flat_map(|&edge| func.edge_args(edge))) {
                if let Some(home) = func.block_of(value).filter(|&home| home != block) {
                    empty[home.index()] = false;
                }
            }
        }
    }
    empty
}

fn bypass_empty_blocks(func: &mut Function, graph: &Graph) -> bool {
    let (empty, mut changed) = (empty_blocks(func, graph), false);
    for block in blocks_of(graph.reverse_postorder()).rev() {
        if matches!(func.opcode(func.terminator(block)), Opcode::IndirectBr | Opcode::CallBr) {
            continue;
        }
        for index in 0..func.edges(block).len() {
            for _ in 0..MOST_HOPS {
                if !empty[func.edges(block)[index].target.index()] || bypass(func, block, index).is_none() {
                    break;
                }
                changed = true;
            }
        }
    }
    changed
}

/// Leads an edge to where its empty target would send it, if that is known.
fn bypass(func: &mut Function, block: Block, index: usize) -> Option<()> {
    let (edges, edge) = (func.edges(block), func.edges(block)[index]);
    let (params, terminator) = (func.params(edge.target), func.terminator(edge.target));
    let given = |value| params.iter().position(|&param| param == value).map_or(value, |at| func.edge_args(edge)[at]);
    let onward = match func.opcode(terminator) {
        Opcode::Jump => func.edges(edge.target)[0],
        _ => taken_edge(func, edge.target, given(func.operand(terminator)))?,
    };
    // Two edges between the same blocks must have the same arguments.
    let is_alone = || edges.len() <= 2 && edges.iter().all(|other| other.target != onward.target);
    (func.edge_args(onward).is_empty() || is_alone()).then_some(())?;
    let args: ValueList = func.edge_args(onward).iter().map(|&arg| given(arg)).collect();
    redirect(func, block, index, onward.target, &args);
    Some(())
}

fn join_blocks(module: &Module, func: &mut Function, graph: &Graph) -> bool {
    let (mut labelled, mut changed) = (EntitySet::new(), false);
    labelled.extend(func.labels.iter().map(|label| label.1));
    for block in blocks_of(graph.reverse_postorder()) {
        while let (Opcode::Jump, &[edge]) = (func.opcode(func.terminator(block)), func.edges(block)) {
            let next = edge.target;
            if graph.predecessors(next.as_u32()).len() != 1 || labelled.contains(next) || !func.params(next).is_empty()
            {
                break;
            }
            // Removed last, the jump leads its debug records to the code that follows.
            let jump = func.terminator(block);
            func.move_tail(func.first_inst(next).expect("a block ends in a terminator"), block);
            func.remove(jump);
            Builder::at_end(module, func, next).unreachable();
            changed = true;
        }
    }
    changed
}
