//! Finds a coroutine's intrinsics, lowers those that mean the same in all three of its parts, and gives each suspend
//! control flow of its own.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::{Storage, is_coroutine_intrinsic};
use crate::error::{Error, Result};
use crate::ir::{Align, Block, Builder, CallInfo, Function, Intrinsic, Module, Opcode, Type, Value};
use crate::transform::calls::{Target, retarget, signature_for};
use crate::transform::edit::{ValueList, all_insts, copy_inst, find_insts, following, home, replace_inst};
use crate::transform::simplify::control_flow::taken_edge;

/// What `llvm.coro.suspend` gives in the function that suspends.
const SUSPENDED: i64 = -1;

pub struct Shape {
    /// The call to `llvm.coro.begin`, which stands for the frame's address.
    pub begin: Value,
    pub promise: Option<Value>,
    /// What the frame's memory is aligned to.
    pub align: Align,
    pub suspends: Vec<Suspend>,
}

/// A suspend, split so that its block ends in a branch. The first edge leaves the function. The second is never taken,
/// but shows analyses where execution goes on: to a block that starts with `call`.
pub struct Suspend {
    pub call: Value,
    pub branch: Value,
    /// From here on the coroutine may be resumed, even by another thread.
    pub save: Value,
    pub is_final: bool,
    /// The handle of the coroutine to run next.
    pub successor: Option<Value>,
}

pub fn calls_to(func: &Function, intrinsic: Intrinsic) -> Vec<Value> {
    find_insts(func, |inst| func.intrinsic(inst) == Some(intrinsic))
}

/// Replaces each call to an intrinsic by the value that `answer` gives for it.
pub fn answer(func: &mut Function, intrinsic: Intrinsic, mut answer: impl FnMut(&mut Function, Value) -> Value) {
    for call in calls_to(func, intrinsic) {
        let value = answer(func, call);
        replace_inst(func, call, value);
    }
}

pub fn answer_number(func: &mut Function, intrinsic: Intrinsic, number: u64) {
    answer(func, intrinsic, |func, call| {
        let ty = func.ty(call);
        if ty.is_void() { call } else { func.int(ty, number as i64) }
    });
}

impl Shape {
    /// `None` if the function is no coroutine.
    pub fn prepare(module: &Module, func: &mut Function, storage: Storage) -> Result<Option<Shape>> {
        let Some((id, begin)) = find_start(func)? else { return Ok(None) };
        let [_, align, promise] = func.operand_array(id);
        let align = func.as_uint(align).and_then(Align::new).unwrap_or(Align::covering(16));
        if !func.is_zero(promise) && func.opcode(promise) != Opcode::Alloca {
            return Err(Error::at(func.span(id), "the promise of a coroutine must be an alloca"));
        }
        answer(func, Intrinsic::CoroFrame, |_, _| begin);
        answer_number(func, Intrinsic::CoroAlloc, (storage == Storage::Allocated).into());
        answer(
            func,
            Intrinsic::CoroFree,
            |func, _| if storage == Storage::Caller { func.zero(Type::PTR) } else { begin },
        );
        let successors = call_await_wrappers(module, func);
        let suspends = calls_to(func, Intrinsic::CoroSuspend).into_iter();
        let mut suspends: Vec<Suspend> = suspends.map(|call| isolate(module, func, call, &successors)).collect();
        suspends.reverse();
        let none = func.zero(Type::TOKEN);
        replace_inst(func, id, none);
        func.apply_replacements();
        Ok(Some(Shape { begin, promise: (!func.is_zero(promise)).then_some(promise), align, suspends }))
    }
}

/// The calls to `llvm.coro.id` and `llvm.coro.begin`.
fn find_start(func: &Function) -> Result<Option<(Value, Value)>> {
    let Some(first) = all_insts(func).find(|&inst| func.intrinsic(inst).is_some_and(is_coroutine_intrinsic)) else {
        return Ok(None);
    };
    match (&calls_to(func, Intrinsic::CoroId)[..], &calls_to(func, Intrinsic::CoroBegin)[..]) {
        (&[id], &[begin]) if func.labels.is_empty() => Ok(Some((id, begin))),
        ([_], [_]) => Err(Error::at(func.span(first), "a coroutine can't take the address of a block")),
        _ => Err(Error::at(func.span(first), "a coroutine needs one `llvm.coro.id` and one `llvm.coro.begin`")),
    }
}

/// Turns each `llvm.coro.await.suspend` into a call of its wrapper. For a wrapper that returns the coroutine to run
/// next, notes the call under the instruction that follows it.
fn call_await_wrappers(module: &Module, func: &mut Function) -> SecondaryMap<Value, PackedOption<Value>> {
    let mut successors = SecondaryMap::new();
    let awaits = |it| (Intrinsic::CoroAwaitSuspendVoid..=Intrinsic::CoroAwaitSuspendHandle).contains(&it);
    for call in find_insts(func, |inst| func.intrinsic(inst).is_some_and(awaits)) {
        let transfers = func.intrinsic(call) == Some(Intrinsic::CoroAwaitSuspendHandle);
        let [_, awaiter, handle, callee] = func.operand_array(call);
        let (args, result) = ([awaiter, handle], if transfers { Type::PTR } else { func.ty(call) });
        let info = CallInfo {
            signature: signature_for(module, func, result, &args),
            intrinsic: None,
            ..*func.call_info(call)
        };
        retarget(module, func, call, Target { info, callee, args: &args, attrs: &[] });
        if transfers {
            successors[next_suspend(func, call)] = call.into();
        }
    }
    successors
}

/// The suspend that comes straight after a call.
fn next_suspend(func: &Function, call: Value) -> Value {
    let mut blocks_left = func.block_count();
    let next = |&inst: &Value| match func.opcode(inst) {
        Opcode::Invoke | Opcode::Jump => {
            blocks_left = blocks_left.checked_sub(1)?;
            func.first_inst(func.edges(home(func, inst))[0].target)
        }
        _ => func.next_inst(inst),
    };
    std::iter::successors(Some(call), next)
        .find(|&inst| func.intrinsic(inst) == Some(Intrinsic::CoroSuspend))
        .unwrap_or(call)
}

fn isolate(
    module: &Module,
    func: &mut Function,
    call: Value,
    successors: &SecondaryMap<Value, PackedOption<Value>>,
) -> Suspend {
    let [_, token, is_final] = func.operand_array(call);
    let (block, next) = (home(func, call), following(func, call));
    let rest = func.split_before(next);
    let resumed = func.split_before(call);
    let outcome = func.add_param(rest, Type::I8);
    let (suspended, never) = (func.int(Type::I8, SUSPENDED), func.undef(Type::I1));
    let (leaving, args) = way_out(func, call, rest, suspended);
    // The call stays as a mark, while its uses go to the parameter.
    func.replace(call, outcome);
    let mark = copy_inst(func, call);
    func.remove(call);
    func.append(resumed, mark);
    func.operands_mut(mark)[1] = func.zero(Type::TOKEN);
    Builder::at_end(module, func, resumed).jump(rest, &[mark]);
    let branch = Builder::at_end(module, func, block).branch(never, (leaving, &args), (resumed, &[]));
    let save = if func.intrinsic(token) == Some(Intrinsic::CoroSave) { token } else { branch };
    Suspend { call: mark, branch, save, is_final: !func.is_zero(is_final), successor: successors[call].expand() }
}

/// Where control goes when the coroutine has suspended: past the switch on the outcome, if `rest` is just that.
fn way_out(func: &Function, call: Value, rest: Block, suspended: Value) -> (Block, ValueList) {
    let switch = func.terminator(rest);
    let is_direct =
        func.first_inst(rest) == Some(switch) && func.opcode(switch) == Opcode::Switch && func.operand(switch) == call;
    match is_direct.then(|| taken_edge(func, rest, suspended)).flatten() {
        Some(edge) => {
            (edge.target, func.edge_args(edge).iter().map(|&arg| if arg == call { suspended } else { arg }).collect())
        }
        None => (rest, [suspended].into_iter().collect()),
    }
}
