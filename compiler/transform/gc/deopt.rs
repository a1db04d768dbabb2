//! Guards and `llvm.experimental.deoptimize`: leaving compiled code for the runtime, never to come back.

use crate::ir::{Builder, CallInfo, Function, Intrinsic, Module, Opcode, Type, Value};
use crate::transform::calls::{Target, arg_attrs_from, call_intrinsic, declare_intrinsic, retarget, signature_for};
use crate::transform::edit::{ValueList, find_insts, following, home, reopen, replace_inst};

/// How many times a guard passes for each time that it fails.
const GUARD_ODDS: u32 = 1 << 20;

/// Turns each guard into a branch around a call to `deoptimize`.
pub fn lower_guards(module: &Module, func: &mut Function) {
    let is_guard = |inst| matches!(func.intrinsic(inst), Some(Intrinsic::Guard | Intrinsic::WidenableCondition));
    for call in find_insts(func, is_guard) {
        if func.intrinsic(call) == Some(Intrinsic::Guard) {
            lower_guard(module, func, call);
        } else {
            let always = func.int(Type::I1, 1);
            replace_inst(func, call, always);
        }
    }
    func.apply_replacements();
}

fn lower_guard(module: &Module, func: &mut Function, guard: Value) {
    let (block, args) = (home(func, guard), ValueList::from(func.call_args(guard)));
    let passed = func.split_before(following(func, guard));
    let failed = func.split_before(guard);
    Builder::at_end(module, func, block).branch(args[0], (passed, &[]), (failed, &[]));
    func.edges_mut(block).iter_mut().zip([GUARD_ODDS, 1]).for_each(|(edge, weight)| edge.weight = weight);

    let result = module.types.signature(module.global(func.id).ty).result;
    let signature = module.types.function(result, &[], true);
    let callee = func.global(Type::PTR, declare_intrinsic(module, Intrinsic::Deoptimize, &[result], signature), 0);
    let info = CallInfo { signature, intrinsic: Some(Intrinsic::Deoptimize), ..*func.call_info(guard) };
    let attrs = arg_attrs_from(module, func, guard, 1);
    retarget(module, func, guard, Target { info, callee, args: &args[1..], attrs: &attrs });
    Builder::at_end(module, func, failed).ret((!result.is_void()).then_some(guard));
}

/// Turns each `deoptimize` into a call to `__llvm_deoptimize`, with a trap in case that returns.
pub fn lower_deoptimize_calls(module: &Module, func: &mut Function) {
    for call in find_insts(func, |inst| func.intrinsic(inst) == Some(Intrinsic::Deoptimize)) {
        let handler = module.declare_function("__llvm_deoptimize", module.types.function(Type::VOID, &[], false));
        let (args, attrs) = (ValueList::from(func.call_args(call)), arg_attrs_from(module, func, call, 0));
        let signature = signature_for(module, func, Type::VOID, &args);
        let info = CallInfo { signature, intrinsic: None, result_attrs: Default::default(), ..*func.call_info(call) };
        let (callee, result) = (func.global(Type::PTR, handler, 0), func.ty(call));
        if !result.is_void() {
            let nothing = func.poison(result);
            func.replace(call, nothing);
        }
        retarget(module, func, call, Target { info, callee, args: &args, attrs: &attrs });
        if func.next_inst(call).is_some_and(|next| func.opcode(next) == Opcode::Ret) {
            let mut builder = reopen(module, func, home(func, call));
            call_intrinsic(&mut builder, Intrinsic::Trap, &[], Type::VOID, &[]);
            builder.unreachable();
        }
    }
    func.apply_replacements();
}
