//! Passes from IR to IR: what must be lowered before selection, and what unoptimised input needs to run well.
//!
//! One look at a function's nodes tells which passes it needs, so a function that needs none pays for none.

mod calls;
mod coroutine;
mod dead_code;
mod debug_records;
mod demote;
mod edit;
mod epochs;
mod frontier;
mod gc;
mod inline;
mod lists;
mod memory;
mod objects;
mod pass;
mod promote;
mod safe_stack;
mod simplify;
mod sroa;
mod stack_objects;
mod switch_order;

pub use calls::declare_intrinsic;
use cranelift_entity::EntityRef;
pub use pass::Pass;

use crate::analysis::ControlFlow;
use crate::error::Result;
use crate::ir::{FnFlags, Function, Intrinsic, Module, Opcode, Type, Value};

/// Adds to a module what [`Transformer::run`] expects of it. Call it once, before any function is transformed.
pub fn prepare_module(module: &mut Module) {
    gc::shadow_stack::define_chain(module);
}

/// Turns the variables of a function that the API built into SSA values, and drops its unreachable blocks. `flow` has
/// the function's graph and dominators.
pub fn build_ssa(module: &Module, func: &mut Function, flow: &mut ControlFlow, variables: &[Value]) {
    if flow.graph.reverse_postorder().len() < func.block_count() {
        edit::find_dominators(module, func, flow);
    }
    if variables.is_empty() {
        return;
    }
    promote::promote_all(func, flow, variables);
    dead_code::remove_dead_code(func);
    // Otherwise the function would still seem to have allocas.
    variables.iter().for_each(|&alloca| func.rewrite(alloca, Opcode::Poison, Type::PTR, &[], 0));
}

/// Runs passes on function after function. Each thread has its own.
#[derive(Default)]
pub struct Transformer {
    flow: ControlFlow,
}

/// What a function holds that some pass deals with.
#[derive(Default, PartialEq)]
struct Contents {
    allocas: bool,
    marked_calls: bool,
    coroutines: bool,
    roots: bool,
    constant_tests: bool,
    safepoints: bool,
    long_switches: bool,
}

impl Contents {
    fn of(module: &Module, func: &Function) -> Self {
        let mut contents = Contents { safepoints: module.global(func.id).gc.is_some(), ..Contents::default() };
        for value in (0..func.value_count()).map(Value::new) {
            match func.opcode(value) {
                Opcode::Alloca => contents.allocas = true,
                Opcode::Branch => contents.constant_tests |= func.opcode(func.operand(value)) == Opcode::Int,
                Opcode::Switch => contents.long_switches |= switch_order::is_long(func, value),
                opcode if opcode.is_call() => contents.note_call(module, func, value),
                _ => {}
            }
        }
        contents
    }

    fn note_call(&mut self, module: &Module, func: &Function, call: Value) {
        self.safepoints |= !func.call_bundles(call).is_empty();
        let Some(intrinsic) = func.intrinsic(call) else {
            self.marked_calls |= inline::must_inline(module, func, call);
            return;
        };
        self.safepoints |= (Intrinsic::Statepoint..=Intrinsic::WidenableCondition).contains(&intrinsic);
        self.roots |= (Intrinsic::GcRoot..=Intrinsic::GcWrite).contains(&intrinsic);
        self.constant_tests |= intrinsic == Intrinsic::IsConstant;
        self.coroutines |= coroutine::is_coroutine_intrinsic(intrinsic);
    }
}

impl Transformer {
    /// Makes a function ready for selection. It may add globals to the module, and those functions need it in turn.
    pub fn run(&mut self, module: &Module, func: &mut Function, optimise: bool) -> Result<()> {
        let (mut contents, flags) = (Contents::of(module, func), module.function_attrs(func.id).flags);
        if contents == Contents::default() && !flags.intersects(FnFlags::SAFE_STACK | FnFlags::SSP_REQ) {
            return Ok(());
        }
        let (flow, optimise) = (&mut self.flow, optimise && !flags.contains(FnFlags::OPT_NONE));
        if contents.marked_calls {
            inline::inline_marked_calls(module, func)?;
            contents = Contents::of(module, func);
        }
        if optimise && contents.allocas && sroa::replace_aggregates(module, func, flow) {
            simplify::clean_up(module, func, flow);
        } else if contents.constant_tests {
            // The side that isn't taken may be invalid: it may call what no one defines, or want a variable as an
            // immediate.
            edit::find_dominators(module, func, flow);
            simplify::clean_up(module, func, flow);
        }
        if contents.coroutines {
            coroutine::lower_coroutines(module, func, flow, optimise)?;
            contents = Contents::of(module, func);
        }
        if contents.roots {
            gc::shadow_stack::lower_roots(module, func)?;
        }
        if contents.safepoints {
            gc::lower_safepoints(module, func, flow)?;
        }
        if contents.long_switches {
            switch_order::sort_long_switches(func);
        }
        safe_stack::move_unsafe_objects(module, func);
        stack_objects::arrange_stack_objects(module, func, optimise)?;
        debug_records::repair(func);
        Ok(())
    }

    /// Runs one pass, whose [`Pass::prepare`] has seen the module. The result can be printed as LLVM text.
    pub fn run_pass(&mut self, pass: Pass, module: &Module, func: &mut Function) -> Result<()> {
        pass.run(module, func, &mut self.flow)?;
        debug_records::repair(func);
        Ok(())
    }
}
