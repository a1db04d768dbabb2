//! Passes from IR to IR: what must be lowered before selection, and what unoptimised input needs to run well.
//!
//! One look at a function's nodes tells which passes it needs, so a function that needs none pays for none.

mod calls;
mod dead_code;
mod demote;
mod edit;
mod epochs;
mod frontier;
mod gc;
mod inline;
mod lists;
mod memory;
mod pass;
mod promote;
mod stack_objects;

use cranelift_entity::EntityRef;
pub use pass::Pass;

use crate::analysis::ControlFlow;
use crate::error::Result;
use crate::ir::{Function, Intrinsic, Module, Opcode, Value};

/// Adds to a module what [`Transformer::run`] expects of it. Call it once, before any function is transformed.
pub fn prepare_module(module: &mut Module) {
    gc::shadow_stack::define_chain(module);
}

/// Runs passes on function after function. Each thread has its own.
#[derive(Default)]
pub struct Transformer {
    flow: ControlFlow,
}

/// What a function holds that some pass deals with.
#[derive(Default)]
struct Contents {
    marked_calls: bool,
    roots: bool,
    safepoints: bool,
}

impl Contents {
    fn of(module: &Module, func: &Function) -> Self {
        let mut contents = Contents { safepoints: module.global(func.id).gc.is_some(), ..Contents::default() };
        for value in (0..func.value_count()).map(Value::new) {
            if matches!(func.opcode(value), Opcode::Call | Opcode::Invoke | Opcode::CallBr) {
                contents.note_call(module, func, value);
            }
        }
        contents
    }

    fn note_call(&mut self, module: &Module, func: &Function, call: Value) {
        self.safepoints |= !func.call_bundles(call).is_empty();
        match func.intrinsic(call) {
            None => self.marked_calls |= inline::must_inline(module, func, call),
            Some(Intrinsic::GcRoot | Intrinsic::GcRead | Intrinsic::GcWrite) => self.roots = true,
            Some(intrinsic) => {
                self.safepoints |= (Intrinsic::Statepoint..=Intrinsic::WidenableCondition).contains(&intrinsic)
            }
        }
    }
}

impl Transformer {
    /// Makes a function ready for selection.
    pub fn run(&mut self, module: &Module, func: &mut Function, optimise: bool) -> Result<()> {
        let mut contents = Contents::of(module, func);
        if contents.marked_calls {
            self.run_pass(Pass::AlwaysInline, module, func)?;
            contents = Contents::of(module, func);
        }
        if contents.roots {
            self.run_pass(Pass::ShadowStack, module, func)?;
        }
        if contents.safepoints {
            gc::lower_safepoints(module, func, &mut self.flow)
                .map_err(|error| error.in_function(&module.global(func.id).name))?;
        }
        stack_objects::arrange_stack_objects(module, func, optimise)
    }

    /// Runs one pass, whose [`Pass::prepare`] has seen the module. The result can be printed as LLVM text.
    pub fn run_pass(&mut self, pass: Pass, module: &Module, func: &mut Function) -> Result<()> {
        pass.run(module, func, &mut self.flow).map_err(|error| error.in_function(&module.global(func.id).name))
    }
}
