//! Puts a coroutine's frame on its caller's stack when it can't outlive the caller, by inlining a ramp made for that.

use cranelift_entity::EntitySet;

use super::handles::lower_handle_operations;
use super::shape::calls_to;
use super::{Storage, split};
use crate::analysis::ControlFlow;
use crate::error::Result;
use crate::ir::{FnFlags, Function, GlobalId, Intrinsic, Linkage, Module, Opcode, TailKind, Value};
use crate::transform::edit::{all_insts, find_insts, home};
use crate::transform::inline::{Inliner, can_inline};
use crate::transform::sroa::replace_aggregates;

/// The search for a path that doesn't destroy a coroutine gives up after this many instructions.
const LONGEST_SEARCH: usize = 4096;

/// The coroutine that a call starts, if its body is known.
fn started_coroutine(module: &Module, func: &Function, call: Value) -> Option<GlobalId> {
    let callee = func.opcode(call).is_call().then(|| module.called_function(func, call))??;
    let flags = module.call_flags(func, call);
    let is_known = callee.has_body && !matches!(callee.linkage, Linkage::Weak | Linkage::LinkOnce);
    func.direct_callee(call)
        .filter(|_| is_known && flags.contains(FnFlags::PRESPLIT_COROUTINE) && !flags.contains(FnFlags::NO_INLINE))
}

pub fn elide_frames(module: &Module, func: &mut Function, flow: &mut ControlFlow) -> Result<()> {
    let (mut inliner, mut has_frames) = (Inliner::default(), false);
    for call in find_insts(func, |inst| started_coroutine(module, func, inst).is_some()) {
        let is_promised = module.attrs(func.call_info(call).attrs).has(FnFlags::CORO_ELIDE_SAFE);
        let Some(id) = func.direct_callee(call).filter(|_| is_promised || is_always_destroyed(func, call)) else {
            continue;
        };
        let mut ramp = Function::default();
        module.read_body(id, &mut ramp)?;
        replace_aggregates(module, &mut ramp, flow);
        let can_elide = !calls_to(&ramp, Intrinsic::CoroAlloc).is_empty() && (is_promised || returns_handle(&ramp));
        if can_elide && can_inline(module, func, call, &ramp) {
            lower_handle_operations(module, &mut ramp)?;
            split::split(module, &mut ramp, flow, Storage::Caller)?;
            inliner.inline(module, func, call, &ramp);
            has_frames = true;
        }
    }
    // `tail` promised that a call doesn't touch this function's stack, where a frame now is.
    let is_tail = |inst| has_frames && func.opcode(inst) == Opcode::Call && func.call_info(inst).tail == TailKind::Tail;
    find_insts(func, is_tail).into_iter().for_each(|call| func.call_info_mut(call).tail = TailKind::None);
    func.apply_replacements();
    Ok(())
}

fn returns_handle(ramp: &Function) -> bool {
    let is_handle = |&value: &Value| ramp.intrinsic(value) == Some(Intrinsic::CoroBegin);
    all_insts(ramp)
        .filter(|&inst| ramp.opcode(inst) == Opcode::Ret)
        .all(|ret| ramp.operands(ret).first().is_some_and(is_handle))
}

/// Whether every path from `call` destroys its result before it leaves the function or makes the call again.
fn is_always_destroyed(func: &Function, call: Value) -> bool {
    let normal = || func.first_inst(func.edges(home(func, call))[0].target);
    let (mut pending, mut seen) = (Vec::from_iter(func.next_inst(call).or_else(normal)), EntitySet::new());
    for _ in 0..LONGEST_SEARCH {
        let Some(inst) = pending.pop() else { return true };
        if inst == call || matches!(func.opcode(inst), Opcode::Ret | Opcode::Resume) {
            return false;
        }
        let destroys = func.intrinsic(inst) == Some(Intrinsic::CoroDestroy) && func.call_args(inst)[0] == call;
        match func.next_inst(inst) {
            _ if destroys => {}
            Some(next) => pending.push(next),
            None => pending.extend(
                func.successors(home(func, inst)).filter(|&it| seen.insert(it)).filter_map(|it| func.first_inst(it)),
            ),
        }
    }
    false
}
