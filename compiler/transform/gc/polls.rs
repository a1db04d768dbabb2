//! Bounds the time until a thread can stop for the collector, by inlining the module's `gc.safepoint_poll` at each
//! function's entry and on each back edge that can be taken without passing a safepoint.

use super::Strategy;
use super::implicit::may_collect;
use crate::analysis::{ControlFlow, Node};
use crate::error::{Error, Result};
use crate::ir::{Block, Builder, Function, GlobalId, Module, Type};
use crate::transform::edit::{find_dominators, is_fixed_alloca};
use crate::transform::inline::{Inliner, can_inline};

const POLL: &str = "gc.safepoint_poll";

pub fn place_polls(module: &Module, func: &mut Function, flow: &mut ControlFlow) -> Result<()> {
    let function = module.global(func.id);
    let is_leaf = module.attrs(function.attrs).string("gc-leaf-function").is_some();
    if Strategy::of(function)? != Strategy::Safepoints || is_leaf || &*function.name == POLL {
        return Ok(());
    }
    let mut poll = Function::default();
    module.read_body(poll_function(module)?, &mut poll)?;
    find_dominators(module, func, flow);
    flow.loops.compute(&flow.graph);
    let mut places: Vec<_> = unchecked_latches(module, func, flow).map(|block| func.terminator(block)).collect();
    // Allocas must stay in the entry block, which the poll cuts short.
    let allocas: Vec<_> = func.insts(Block::ENTRY).filter(|&inst| is_fixed_alloca(func, inst)).collect();
    let start =
        func.insts(Block::ENTRY).find(|&inst| !is_fixed_alloca(func, inst)).expect("the terminator is no alloca");
    for alloca in allocas {
        func.remove(alloca);
        func.insert_before(start, alloca);
    }
    places.push(start);
    let mut inliner = Inliner::default();
    for place in places {
        let call = Builder::before(module, func, place).call(poll.id, module.global(poll.id).ty, &[]);
        if can_inline(module, func, call, &poll) {
            inliner.inline(module, func, call, &poll);
        }
    }
    func.apply_replacements();
    Ok(())
}

fn poll_function(module: &Module) -> Result<GlobalId> {
    let signature = module.types.function(Type::VOID, &[], false);
    let found = module.find_global(POLL).filter(|&id| module.global(id).has_body && module.global(id).ty == signature);
    found.ok_or_else(|| Error::new(format!("placing safepoints needs a definition of `void @{POLL}()`")))
}

/// The blocks with a back edge that no safepoint in the same loop dominates.
fn unchecked_latches(module: &Module, func: &Function, flow: &ControlFlow) -> impl Iterator<Item = Block> {
    let ControlFlow { graph, dominators, loops, .. } = flow;
    let mut last_safepoint: Vec<Option<Node>> = vec![None; graph.node_count()];
    for &node in dominators.preorder() {
        let collects = func.insts(Block::from_u32(node)).any(|inst| may_collect(module, func, inst));
        let inherited = dominators.immediate_dominator(node).and_then(|parent| last_safepoint[parent as usize]);
        last_safepoint[node as usize] = collects.then_some(node).or(inherited);
    }
    let is_unchecked = move |edge| {
        let checked = last_safepoint[graph.source(edge) as usize];
        graph.is_back_edge(edge)
            && !(loops.is_reducible() && checked.is_some_and(|node| dominators.dominates(graph.target(edge), node)))
    };
    func.blocks().filter(move |block| graph.outgoing(block.as_u32()).any(&is_unchecked))
}
