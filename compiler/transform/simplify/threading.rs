//! Leads an edge past a merge that only branches on a constant which that edge supplies.
//!
//! Front ends leave a scope by noting where to go, running the scope's clean-up, and switching on the note. Such a
//! block merges other variables too, so those pass through allocas while the edges move, and are promoted again.

use smallvec::SmallVec;

use super::control_flow::{MOST_CHOICES, taken_edge};
use crate::analysis::{ControlFlow, Graph};
use crate::ir::{Block, Builder, Function, Module, Opcode, Value};
use crate::transform::calls::is_lifetime_marker;
use crate::transform::demote::{Slots, demote_uses};
use crate::transform::edit::{ValueList, add_slot, append_copy, blocks_of, find_dominators, redirect, store_slot};
use crate::transform::promote::promote_all;

/// A block is copied for each edge only if it has at most this many instructions, its parameters' stores included.
const LONGEST_COPY: usize = 48;

/// Returns whether anything changed. The graph must be that of `func`, and is again afterwards.
pub fn thread_decisions(module: &Module, func: &mut Function, flow: &mut ControlFlow) -> bool {
    // A block is copied before its own edges are led to copies, which read its parameters.
    let order = blocks_of(flow.graph.reverse_postorder());
    let merges: Vec<Block> = order.filter(|&block| is_decision(func, &flow.graph, block)).collect();
    if merges.is_empty() {
        return false;
    }
    flow.dominators.compute(&flow.graph);
    let (mut slots, mut variables) = (Slots::new(), Vec::new());
    for &block in &merges {
        let parent = flow.dominators.immediate_dominator(block.as_u32()).map_or(Block::ENTRY, Block::from_u32);
        for param in ValueList::from(func.params(block)) {
            let ty = func.ty(param);
            let (slot, nothing) = (add_slot(module, func, ty), func.undef(ty));
            // This store tells promotion where the variable's scope begins.
            store_slot(&mut Builder::before(module, func, func.terminator(parent)), slot, nothing);
            slots[param] = slot.into();
            variables.push(slot);
        }
    }
    demote_uses(module, func, &slots, |func, param, user| func.block_of(param) != func.block_of(user));
    for &block in &merges {
        if func.insts(block).nth(LONGEST_COPY).is_none() {
            let edges: Vec<_> = deciding_edges(func, &flow.graph, block).collect();
            edges.into_iter().for_each(|(from, index)| thread(module, func, from, index));
        }
    }
    find_dominators(module, func, flow);
    promote_all(func, flow, &variables);
    true
}

/// Whether the block only ends lifetimes and branches, heads no loop, and has an edge that decides its branch.
fn is_decision(func: &Function, graph: &Graph, block: Block) -> bool {
    let terminator = func.terminator(block);
    matches!(func.opcode(terminator), Opcode::Branch | Opcode::Switch)
        && func.params(block).contains(&func.operand(terminator))
        && func.edges(block).len() <= MOST_CHOICES
        && func.params(block).len() <= LONGEST_COPY / 2
        && func.insts(block).all(|inst| inst == terminator || is_lifetime_marker(func, inst))
        && !graph.incoming(block.as_u32()).iter().any(|&edge| graph.is_back_edge(edge))
        && deciding_edges(func, graph, block).next().is_some()
}

/// The source and index of each edge that gives the block a constant to branch on.
fn deciding_edges(func: &Function, graph: &Graph, block: Block) -> impl Iterator<Item = (Block, usize)> {
    let position = func.params(block).iter().position(|&param| param == func.operand(func.terminator(block)));
    let sources = graph.incoming(block.as_u32()).iter();
    let sources = sources.map(|&edge| (Block::from_u32(graph.source(edge)), graph.successor_index(edge)));
    sources.filter(move |&(from, index)| {
        !matches!(func.opcode(func.terminator(from)), Opcode::IndirectBr | Opcode::CallBr)
            && position.is_some_and(|at| func.as_words(func.edge_args(func.edges(from)[index])[at]).is_some())
    })
}

/// Gives an edge its own copy of its target, which ends in a jump.
fn thread(module: &Module, func: &mut Function, from: Block, index: usize) {
    let (edge, copy) = (func.edges(from)[index], func.add_block());
    let params = func.params(edge.target).iter().copied();
    let mut images: SmallVec<(Value, Value), 16> = params.zip(func.edge_args(edge).iter().copied()).collect();
    let image = |images: &[(Value, Value)], value| images.iter().find(|it| it.0 == value).map_or(value, |it| it.1);
    let insts: ValueList = func.insts(edge.target).collect();
    let (&terminator, others) = insts.split_last().expect("a block ends in a terminator");
    for &inst in others {
        let new = append_copy(func, copy, inst);
        func.operands_mut(new).iter_mut().for_each(|operand| *operand = image(&images, *operand));
        images.push((inst, new));
    }
    let onward = taken_edge(func, edge.target, image(&images, func.operand(terminator))).expect("the edge decides");
    let args: ValueList = func.edge_args(onward).iter().map(|&arg| image(&images, arg)).collect();
    Builder::at_end(module, func, copy).jump(onward.target, &args);
    redirect(func, from, index, copy, &[]);
}
