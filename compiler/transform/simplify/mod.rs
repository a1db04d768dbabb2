//! The cheap clean-up that code needs once its variables are SSA values. Each step is one sweep.

pub mod control_flow;
mod fold;
pub mod numbering;

use super::dead_code::remove_dead_code;
use super::edit::prune_blocks;
use crate::analysis::ControlFlow;
use crate::ir::{Function, Module};

/// `flow` must have the dominators of a pruned function.
pub fn clean_up(module: &Module, func: &mut Function, flow: &mut ControlFlow) {
    numbering::number_values(module, func, flow);
    if control_flow::fold_branches(module, func) {
        prune_blocks(module, func, &mut flow.graph);
    }
    remove_dead_code(func);
    control_flow::shorten_paths(module, func, &mut flow.graph);
}
