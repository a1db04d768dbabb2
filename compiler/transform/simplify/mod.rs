//! The cheap clean-up that code needs once its variables are SSA values. Each step is one sweep.

pub mod control_flow;
mod fold;
pub mod numbering;
mod threading;

use super::dead_code::{remove_dead_code, remove_trivial_params};
use super::edit::prune_blocks;
use crate::analysis::ControlFlow;
use crate::ir::{Function, Module};

/// Each round of threading leaves one more level of nested scopes.
const MOST_ROUNDS: usize = 3;

/// `flow` must have the dominators of a pruned function.
pub fn clean_up(module: &Module, func: &mut Function, flow: &mut ControlFlow) {
    numbering::number_values(module, func, flow);
    if control_flow::fold_branches(module, func) {
        prune_blocks(module, func, &mut flow.graph);
    }
    remove_dead_code(func);
    straighten(module, func, flow);
}

/// The graph in `flow` must be that of a pruned function.
pub fn straighten(module: &Module, func: &mut Function, flow: &mut ControlFlow) {
    control_flow::shorten_paths(module, func, &mut flow.graph);
    for _ in 0..MOST_ROUNDS {
        if !threading::thread_decisions(module, func, flow) {
            break;
        }
        remove_trivial_params(func, &flow.graph);
        remove_dead_code(func);
        control_flow::shorten_paths(module, func, &mut flow.graph);
    }
}
