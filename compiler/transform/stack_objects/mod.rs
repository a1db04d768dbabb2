//! The last word on a function's allocas: which share their room, and which lie under a stack protector's guard.

mod protector;
mod sharing;

use protector::Protection;
pub use protector::check_at_exits;

use super::edit::is_fixed_alloca;
use crate::error::Result;
use crate::ir::{Block, Function, Module, Value};

/// Runs after every other pass over the IR, since it takes away the types and lifetimes of the objects that it merges.
pub fn arrange_stack_objects(module: &Module, func: &mut Function, optimise: bool) -> Result<()> {
    let protection = Protection::of(module.function_attrs(func.id));
    if optimise {
        sharing::share(module, func, protection);
    }
    protection.map_or(Ok(()), |protection| protection.apply(module, func))
}

fn fixed_allocas(func: &Function) -> impl Iterator<Item = Value> {
    func.insts(Block::ENTRY).filter(|&inst| is_fixed_alloca(func, inst))
}
