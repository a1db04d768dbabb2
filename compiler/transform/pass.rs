//! The passes that can be asked for one by one, under LLVM's names.

use super::dead_code::{remove_dead_code, remove_trivial_params};
use super::edit::{find_dominators, prune_blocks};
use super::simplify::{control_flow, numbering, straighten};
use super::{coroutine, demote, gc, inline, promote, safe_stack, sroa};
use crate::analysis::ControlFlow;
use crate::error::Result;
use crate::ir::{Function, Module};

macro_rules! passes {
    ($(#[doc = $doc:literal] $variant:ident = $name:literal,)*) => {
        /// A pass from IR to IR.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Pass {
            $(#[doc = $doc] $variant,)*
        }

        impl Pass {
            pub const ALL: &[Pass] = &[$(Pass::$variant,)*];

            /// LLVM's name for it.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Pass::$variant => $name,)*
                }
            }

            /// What it does, in one sentence.
            pub const fn description(self) -> &'static str {
                match self {
                    $(Pass::$variant => $doc.trim_ascii(),)*
                }
            }
        }
    };
}

passes! {
    /// Inlines calls to `alwaysinline` functions.
    AlwaysInline = "always-inline",
    /// Cuts allocas into pieces and promotes those.
    Sroa = "sroa",
    /// Promotes allocas that are only loaded and stored whole.
    Mem2Reg = "mem2reg",
    /// Moves phis, and values that leave their block, to allocas.
    Reg2Mem = "reg2mem",
    /// Removes dead instructions and phis.
    DeadCode = "adce",
    /// Folds constants, and reuses equal values and loads.
    Numbering = "early-cse",
    /// Folds branches, bypasses empty blocks and joins blocks.
    ControlFlow = "simplifycfg",
    /// Splits coroutines, and lowers every `llvm.coro` intrinsic.
    Coroutines = "coro-split",
    /// Does as `coro-split`, after putting on the stack the frames that don't outlive their caller.
    ElideCoroutines = "coro-elide",
    /// Moves objects that could be overrun to a second stack.
    SafeStack = "safe-stack",
    /// Turns guards into branches to `llvm.experimental.deoptimize`.
    LowerGuards = "lower-guard-intrinsic",
    /// Inlines `gc.safepoint_poll` at entries and on back edges.
    PlaceSafepoints = "place-safepoints",
    /// Spells safepoints out as `gc.statepoint` and `gc.relocate`.
    RewriteStatepoints = "rewrite-statepoints-for-gc",
    /// Reports the use of a reference that a statepoint left unrelocated.
    VerifySafepoints = "verify<safepoint-ir>",
    /// Lowers `llvm.gcroot`, `llvm.gcread` and `llvm.gcwrite`.
    ShadowStack = "shadow-stack-gc-lowering",
}

impl Pass {
    pub fn from_name(name: &str) -> Option<Pass> {
        Pass::ALL.iter().copied().find(|pass| pass.name() == name)
    }

    /// Makes the pass's changes to globals. Call it once, before the pass runs on any function.
    pub fn prepare(self, module: &mut Module) {
        match self {
            Pass::RewriteStatepoints => gc::relocations::strip_untrue_attributes(module),
            Pass::ShadowStack => gc::shadow_stack::define_chain(module),
            _ => {}
        }
    }

    pub(super) fn run(self, module: &Module, func: &mut Function, flow: &mut ControlFlow) -> Result<()> {
        match self {
            Pass::AlwaysInline => inline::inline_marked_calls(module, func)?,
            Pass::Mem2Reg => {
                find_dominators(module, func, flow);
                while promote::promote(module, func, flow, |_, _| true) {
                    remove_trivial_params(func, &flow.graph);
                    remove_dead_code(func);
                }
            }
            Pass::Reg2Mem => demote::demote_all(module, func, &mut flow.graph),
            Pass::DeadCode => {
                prune_blocks(module, func, &mut flow.graph);
                remove_dead_code(func);
            }
            Pass::Sroa => _ = sroa::replace_aggregates(module, func, flow),
            Pass::Numbering => {
                find_dominators(module, func, flow);
                numbering::number_values(module, func, flow);
            }
            Pass::ControlFlow => {
                control_flow::fold_branches(module, func);
                prune_blocks(module, func, &mut flow.graph);
                straighten(module, func, flow);
            }
            Pass::Coroutines => coroutine::lower_coroutines(module, func, flow, false)?,
            Pass::ElideCoroutines => coroutine::lower_coroutines(module, func, flow, true)?,
            Pass::SafeStack => safe_stack::move_unsafe_objects(module, func),
            Pass::LowerGuards => gc::deopt::lower_guards(module, func),
            Pass::PlaceSafepoints => gc::polls::place_polls(module, func, flow)?,
            Pass::RewriteStatepoints => gc::relocations::rewrite_as_statepoints(module, func, flow)?,
            Pass::VerifySafepoints => gc::verify::verify_relocations(func, flow)?,
            Pass::ShadowStack => gc::shadow_stack::lower_roots(module, func)?,
        }
        Ok(())
    }
}
