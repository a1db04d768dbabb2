//! What any function may do with a coroutine's handle, which is the address of its frame.

use super::{DESTROY, HEADER, RESUME, WORD};
use crate::error::{Error, Result};
use crate::ir::{
    Align, Builder, CallInfo, Convention, Function, Global, GlobalId, IntPredicate, Intrinsic, Linkage, MemoryAccess,
    Module, Opcode, Type, Value, Values,
};
use crate::transform::calls::{Target, retarget};
use crate::transform::edit::{find_insts, replace_inst};

/// How `resume` and `destroy` are called.
pub fn entry_call(module: &Module) -> CallInfo {
    let signature = module.types.function(Type::VOID, &[Type::PTR], false);
    CallInfo { signature, convention: Convention::FAST, ..CallInfo::default() }
}

/// The load is volatile so that no pass makes the call direct, which the entries are promised it never is.
pub fn load_entry(builder: &mut Builder, handle: Value, offset: i64) -> Value {
    let address = builder.ptr_offset(handle, offset);
    let access = MemoryAccess { volatile: true, ..MemoryAccess::plain(WORD) };
    builder.inst(Opcode::Load, Type::PTR, &[address], access.to_bits())
}

/// Declares a local function that a frame can point to, whose other properties are those of `model`.
pub fn declare_entry(module: &Module, name: &str, model: &Global) -> GlobalId {
    let CallInfo { signature, convention, .. } = entry_call(module);
    module.find_or_add_global(name, || Global {
        has_body: true,
        linkage: Linkage::Internal,
        dso_local: true,
        convention,
        attrs: model.attrs,
        gc: model.gc.clone(),
        section: model.section.clone(),
        span: model.span,
        personality: model.personality,
        adopted_personality: model.adopted_personality.clone(),
        own_constants: model.own_constants.clone(),
        ..Global::function(name, signature)
    })
}

pub fn lower_handle_operations(module: &Module, func: &mut Function) -> Result<()> {
    use Intrinsic::{CoroDestroy, CoroDone, CoroNoop, CoroPromise, CoroResume, CoroSubFnAddr};
    let is_wanted = |it| matches!(it, CoroResume | CoroDestroy | CoroDone | CoroPromise | CoroNoop | CoroSubFnAddr);
    for call in find_insts(func, |inst| func.intrinsic(inst).is_some_and(is_wanted)) {
        let (intrinsic, args) = (func.intrinsic(call), func.call_args(call).to_vec());
        let mut builder = Builder::before(module, func, call);
        let result = match intrinsic {
            Some(CoroResume | CoroDestroy) => {
                let callee =
                    load_entry(&mut builder, args[0], if intrinsic == Some(CoroResume) { RESUME } else { DESTROY });
                retarget(module, func, call, Target { info: entry_call(module), callee, args: &args, attrs: &[] });
                continue;
            }
            Some(CoroSubFnAddr) => {
                let offset = if builder.func.is_zero(args[1]) { RESUME } else { DESTROY };
                load_entry(&mut builder, args[0], offset)
            }
            Some(CoroDone) => {
                let (resume, null) = (load_entry(&mut builder, args[0], RESUME), builder.func.zero(Type::PTR));
                builder.icmp(IntPredicate::Eq, resume, null)
            }
            Some(CoroPromise) => {
                let offset = promise_offset(builder.func, call)?;
                builder.ptr_offset(args[0], offset)
            }
            _ => builder.global(idle_frame(module)?),
        };
        replace_inst(func, call, result);
    }
    func.apply_replacements();
    Ok(())
}

/// The distance from a handle to its promise, or back.
fn promise_offset(func: &Function, call: Value) -> Result<i64> {
    let [_, _, align, is_from_promise] = func.operand_array(call);
    let (Some(align), Some(is_from_promise)) =
        (func.as_uint(align).and_then(Align::new), func.as_uint(is_from_promise))
    else {
        return Err(Error::at(func.span(call), "`llvm.coro.promise` needs a constant alignment and direction"));
    };
    Ok(align.round_up(HEADER) as i64 * if is_from_promise == 1 { -1 } else { 1 })
}

/// The frame of a coroutine that does nothing. It is one object in a whole program, so its handles compare equal.
fn idle_frame(module: &Module) -> Result<GlobalId> {
    const NAME: &str = "__cairn_coro_noop";
    let entry = declare_entry(module, &format!("{NAME}.entry"), &Global::default());
    module.global(entry).built_body.get_or_init(|| {
        let mut body = Box::<Function>::default();
        body.reset(entry, &[Type::PTR]);
        let block = body.add_block();
        Builder::at_end(module, &mut body, block).ret(None);
        body
    });
    let (ty, mut constants) = (module.types.array(Type::PTR, 2)?, Values::default());
    let address = constants.global(Type::PTR, entry, 0);
    let initializer = Some(constants.aggregate(ty, &[address; 2]));
    Ok(module.find_or_add_global(NAME, || Global {
        linkage: Linkage::LinkOnceOdr,
        is_constant: true,
        initializer,
        own_constants: Some(Box::new(constants)),
        ..Global::variable(NAME, ty)
    }))
}
