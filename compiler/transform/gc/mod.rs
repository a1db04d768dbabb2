//! Brings every way of asking for safepoints into the one form that [`crate::ir::Safepoint`] describes.
//!
//! Nothing here computes which references are live: the allocator knows that already. So the work is proportional to
//! the function, not to its safepoints times its references.

pub mod deopt;
mod derived;
mod explicit;
mod implicit;
mod liveness;
pub mod polls;
pub mod references;
pub mod relocations;
pub mod shadow_stack;
mod stack_roots;
pub mod verify;

use super::dead_code::remove_trivial_params;
use super::edit::find_dominators;
use super::memory::copy_byval_arguments;
use super::promote::promote;
use crate::analysis::ControlFlow;
use crate::error::{Error, Result};
use crate::ir::{Function, Global, Module};

/// How a function tells the collector about its references.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    None,
    /// Through stack maps.
    Safepoints,
    ShadowStack,
}

impl Strategy {
    pub fn of(function: &Global) -> Result<Strategy> {
        match function.gc.as_deref() {
            None => Ok(Strategy::None),
            Some("statepoint-example" | "coreclr") => Ok(Strategy::Safepoints),
            Some("shadow-stack") => Ok(Strategy::ShadowStack),
            Some(name) => Err(Error::at(function.span, format!("the gc strategy {name:?} is not supported"))
                .help(r#"use "statepoint-example", "coreclr" or "shadow-stack""#)),
        }
    }
}

/// Lowers the safepoints of a function with any strategy. Without stack maps for references, only a call with deopt
/// state is one.
pub fn lower_safepoints(module: &Module, func: &mut Function, flow: &mut ControlFlow) -> Result<()> {
    func.is_managed = Strategy::of(module.global(func.id))? == Strategy::Safepoints;
    deopt::lower_guards(module, func);
    deopt::lower_deoptimize_calls(module, func);
    if !func.is_managed {
        explicit::refuse_statepoints(func)?;
        return implicit::mark_safepoints(module, func).map(drop);
    }
    find_dominators(module, func, flow);
    // A caller doesn't report the copy that it makes of such an argument.
    copy_byval_arguments(module, func, |ty| references::holds_references(&module.types, ty));
    // A local variable may hold a derived pointer, but memory that the collector reads may not.
    promote(module, func, flow, |func, alloca| references::holds_references(&module.types, func.alloca(alloca).ty));
    references::define_undefined(module, func);
    explicit::lower_statepoints(module, func, flow)?;
    let implicit = implicit::mark_safepoints(module, func)?;
    let derivations = references::Derivations::find(module, func);
    if !implicit.is_empty() {
        stack_roots::list_stack_roots(module, func, &derivations, &implicit)?;
    }
    if derived::recompute_derived(module, func, flow, &derivations)? {
        remove_trivial_params(func, &flow.graph);
    }
    func.apply_replacements();
    implicit::drop_repeated_pairs(func);
    Ok(())
}
