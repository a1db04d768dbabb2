//! Checks a call against its signature, and the rules that intrinsics add.

use super::{
    Block, Bundle, BundleTag, FnFlags, Function, Intrinsic, Module, Opcode, ParamFlags, TailKind, Type, Value,
};
use crate::error::{Error, Result};

/// The arguments of a statepoint before those of the call that it wraps.
const STATEPOINT_HEADER: usize = 5;
/// The arguments of a patchpoint before those of its call.
const PATCHPOINT_HEADER: usize = 4;

fn require(holds: bool, cause: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(cause)) }
}

/// Checks a call, invoke or `callbr`. `sole_predecessor` gives the only block that leads to a block.
pub(crate) fn verify_call(
    module: &Module,
    func: &Function,
    call: Value,
    sole_predecessor: impl Fn(Block) -> Option<Block>,
) -> Result<()> {
    let info = func.call_info(call);
    check_signature(module, func, call)?;
    if info.tail == TailKind::MustTail {
        let next = func.next_inst(call).filter(|&next| func.opcode(next) == Opcode::Ret);
        let returned = next.is_some_and(|ret| func.operands(ret).iter().all(|&v| v == call || func.is_undefined(v)));
        // The coroutine passes add the return themselves.
        let is_coroutine = module.function_attrs(func.id).has(FnFlags::PRESPLIT_COROUTINE);
        require(returned || is_coroutine, "a `musttail` call must be followed by a `ret` of its result")?;
    }
    match func.as_inline_asm(func.callee(call)) {
        Some(asm) => check_constraints(module, func, call, &asm.constraints)?,
        None => require(func.opcode(call) != Opcode::CallBr, "`callbr` can only call inline assembly")?,
    }
    let bundles = func.call_bundles(call);
    let repeats = |(index, bundle): (usize, &Bundle)| bundles[..index].iter().any(|b| b.tag == bundle.tag);
    require(!bundles.iter().enumerate().any(repeats), "a call can't have two operand bundles of one kind")?;
    match info.intrinsic {
        Some(intrinsic) => check_intrinsic(module, func, call, intrinsic, sole_predecessor),
        None => Ok(()),
    }
}

fn check_signature(module: &Module, func: &Function, call: Value) -> Result<()> {
    let (types, info, args) = (&module.types, func.call_info(call), func.call_args(call));
    let signature = types.signature(info.signature);
    if !arguments_fit(func, args, &signature.params, signature.variadic) || func.ty(call) != signature.result {
        let signature = types.display(info.signature);
        return Err(Error::new(format!("the types in the call don't match its signature, {signature}")));
    }
    let mut typed = args.iter().zip(func.call_arg_attrs(call)).filter(|(_, attrs)| attrs.has(ParamFlags::TYPED));
    let typed_fits = typed.all(|(&arg, attrs)| {
        func.ty(arg).is_ptr() && (attrs.has(ParamFlags::ELEMENT_TYPE) || types.is_sized(attrs.ty))
    });
    require(typed_fits, "a `byval` or `sret` argument must point to a sized type")?;
    let passable = |ty: Type| types.is_sized(ty) || info.intrinsic.is_some() && !ty.is_aggregate();
    let result_fits = signature.result.is_void() || passable(signature.result);
    require(result_fits && args.iter().all(|&arg| passable(func.ty(arg))), "a call can't pass a value of that type")
}

/// Each constraint of inline assembly but a clobber stands for a result, an argument or an indirect target.
fn check_constraints(module: &Module, func: &Function, call: Value, constraints: &str) -> Result<()> {
    let (mut results, mut args, mut targets) = (0, 0, 0);
    for constraint in constraints.split_terminator(',') {
        match constraint.as_bytes() {
            [b'~', ..] => {}
            [b'!', ..] => targets += 1,
            [b'=', rest @ ..] if !rest.starts_with(b"*") => results += 1,
            _ => args += 1,
        }
    }
    let ty = func.ty(call);
    let returned = module.types.as_struct(ty).map_or(usize::from(!ty.is_void()), |structure| structure.fields.len());
    let home = func.block_of(call).filter(|_| func.opcode(call) == Opcode::CallBr);
    let indirect = home.map_or(0, |block| func.edges(block).len().saturating_sub(1));
    let fits = (results, args, targets) == (returned, func.call_args(call).len(), indirect);
    require(fits, "the constraints of the inline assembly don't match its results, arguments and targets")
}

fn arguments_fit(func: &Function, args: &[Value], params: &[Type], variadic: bool) -> bool {
    (args.len() == params.len() || variadic && args.len() > params.len())
        && args.iter().zip(params).all(|(&arg, &ty)| func.ty(arg) == ty)
}

fn check_intrinsic(
    module: &Module,
    func: &Function,
    call: Value,
    intrinsic: Intrinsic,
    sole_predecessor: impl Fn(Block) -> Option<Block>,
) -> Result<()> {
    let callee = module.called_function(func, call);
    let callee = callee.ok_or_else(|| Error::new("the call doesn't match the declaration of the intrinsic"))?;
    if !callee.fits_intrinsic.get_or_init(|| intrinsic.accepts(&module.types, callee.ty)) {
        let signature = module.types.display(callee.ty);
        return Err(Error::new(format!("the intrinsic @{} can't have the signature {signature}", callee.name)));
    }
    let args = func.call_args(call);
    let constants = intrinsic.constant_args();
    let is_variable = |&index: &usize| constants >> index & 1 != 0 && func.as_uint(args[index]).is_none();
    if let Some(index) = (0..(u32::BITS - constants.leading_zeros()) as usize).find(is_variable) {
        let name = intrinsic.name();
        return Err(Error::new(format!("argument {} of the intrinsic llvm.{name} must be a constant", index + 1)));
    }
    let number = |index: usize| func.immediate(args[index]) as usize;
    let statepoint = || {
        let token = match func.opcode(args[0]) {
            Opcode::LandingPad => func.block_of(args[0]).and_then(&sole_predecessor).and_then(|b| func.last_inst(b)),
            _ => Some(args[0]),
        };
        let statepoint = token.filter(|&token| func.intrinsic(token) == Some(Intrinsic::Statepoint));
        statepoint.ok_or_else(|| Error::new("the token doesn't come from exactly one statepoint"))
    };
    match intrinsic {
        Intrinsic::PatchPoint => {
            require(number(3) <= args.len() - PATCHPOINT_HEADER, "the patchpoint has fewer arguments than it says")
        }
        Intrinsic::Statepoint => {
            let wrapped = module.types.signature(wrapped_signature(func, call)?);
            let passed = args.get(STATEPOINT_HEADER..STATEPOINT_HEADER + number(3));
            let fits = passed.is_some_and(|passed| arguments_fit(func, passed, &wrapped.params, wrapped.variadic));
            require(fits, "the statepoint's call arguments don't match its callee's signature")?;
            let rest = &args[STATEPOINT_HEADER + number(3)..];
            let ends = rest.len() == 2 && rest.iter().all(|&count| func.is_zero(count));
            require(ends, "a statepoint must end in `i32 0, i32 0`, and give its other values in operand bundles")
        }
        Intrinsic::GcResult | Intrinsic::GcRelocate if func.is_undefined(args[0]) => Ok(()),
        Intrinsic::GcResult => {
            let result = module.types.signature(wrapped_signature(func, statepoint()?)?).result;
            require(result == func.ty(call), "gc.result must have the result type of the statepoint's callee")
        }
        Intrinsic::GcRelocate => {
            let live = func.bundle(statepoint()?, BundleTag::GcLive).unwrap_or_default();
            let is_pointer = |index| live.get(number(index)).is_some_and(|&value| func.ty(value).scalar().is_ptr());
            require(is_pointer(1) && is_pointer(2), "gc.relocate must name two pointers of its statepoint's gc-live")?;
            require(func.ty(live[number(2)]) == func.ty(call), "gc.relocate must have the type of what it relocates")
        }
        _ => Ok(()),
    }
}

fn wrapped_signature(func: &Function, statepoint: Value) -> Result<Type> {
    let ty = func.call_arg_attrs(statepoint).get(2).map(|attrs| attrs.ty).filter(|ty| ty.is_signature());
    ty.ok_or_else(|| Error::new("a statepoint's callee needs an `elementtype` attribute with its signature"))
}
