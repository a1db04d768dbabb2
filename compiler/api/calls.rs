//! The function builder's calls, and all that is a call in the IR: safepoints, stack maps, patchpoints and registers.

use smallvec::SmallVec;

use super::function::Operands;
use super::types::passing;
use super::{Function, FunctionBuilder, Signature, Value};
use crate::error::{Error, Result};
use crate::ir::{self, Bundle, BundleTag, CallInfo, FnAttrs, Intrinsic, Opcode, ParamAttrs, TailKind};
use crate::transform::declare_intrinsic;

/// What a call goes to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Callee<'a> {
    /// A function of the module, declared or defined.
    Function(Function),
    /// A `Ptr` to a function with this signature.
    Address(Value, &'a Signature),
}

impl From<Function> for Callee<'_> {
    fn from(function: Function) -> Self {
        Callee::Function(function)
    }
}

impl FunctionBuilder<'_> {
    /// A callee's address, and how it is called with `args`.
    fn callee(&mut self, callee: Callee<'_>, args: &[ir::Value]) -> Result<(ir::Value, CallInfo)> {
        let (address, info) = match callee {
            Callee::Address(address, signature) => (self.operand(address)?, signature.lower(&self.module.ir)?),
            Callee::Function(function) => {
                let id = self.module.id_of(function.into())?;
                let &ir::Global { ty: signature, convention, result_attrs, .. } = self.module.ir.global(id);
                let info = CallInfo { signature, convention, result_attrs, ..CallInfo::default() };
                (self.func.global(ir::Type::PTR, id, 0), info)
            }
        };
        let types = &self.module.ir.types;
        let (signature, mut given) = (types.signature(info.signature), args.iter().map(|&arg| self.func.ty(arg)));
        let is_promoted = |ty: ir::Type| ty.bits() == 64 || ty == ir::Type::I32;
        if !given.by_ref().take(signature.params.len()).eq(signature.params.iter().copied())
            || !given.all(|ty| signature.variadic && is_promoted(ty))
        {
            let given: Vec<_> = args.iter().map(|&arg| self.func.ty(arg)).collect();
            return Err(Error::new(format!(
                "a function of type {} is called with {given:?}",
                types.display(info.signature)
            )));
        }
        if self.func.ty(address) != ir::Type::PTR {
            return Err(Error::new("the address of a callee must be a `Ptr`"));
        }
        Ok((address, info))
    }

    fn append_call(
        &mut self,
        info: CallInfo,
        callee: ir::Value,
        args: &[ir::Value],
        state: Option<&[ir::Value]>,
    ) -> Result<ir::Value> {
        let mut attrs = SmallVec::<ParamAttrs, 8>::new();
        if args.iter().any(|&arg| self.func.ty(arg) == ir::Type::I1) {
            attrs.extend(args.iter().map(|&arg| passing(self.func.ty(arg))));
        }
        let bundle = state.map(|state| Bundle { tag: BundleTag::Deopt, len: state.len() as u32 });
        let site = self.func.add_call_site(info, &attrs, bundle.as_slice());
        let operands: Operands = [callee].iter().chain(args).chain(state.unwrap_or_default()).copied().collect();
        self.append(Opcode::Call, self.module.ir.types.signature(info.signature).result, &operands, site.to_bits())
    }

    /// The address of an intrinsic whose name spells `spelled`, and how it is called.
    fn intrinsic(&mut self, intrinsic: Intrinsic, spelled: &[ir::Type], signature: ir::Type) -> (ir::Value, CallInfo) {
        let id = declare_intrinsic(&self.module.ir, intrinsic, spelled, signature);
        let info = CallInfo { signature, intrinsic: Some(intrinsic), ..CallInfo::default() };
        (self.func.global(ir::Type::PTR, id, 0), info)
    }

    pub(super) fn call_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        spelled: &[ir::Type],
        result: ir::Type,
        args: &[ir::Value],
    ) -> Result<ir::Value> {
        let params: SmallVec<ir::Type, 4> = args.iter().map(|&arg| self.func.ty(arg)).collect();
        let (callee, info) = self.intrinsic(intrinsic, spelled, self.module.ir.types.function(result, &params, false));
        self.append_call(info, callee, args, None)
    }

    /// Calls a function. If that has no result, the value can't be used.
    ///
    /// In a function that has references, the call is a safepoint unless its callee is a [leaf](Signature::leaf).
    pub fn call<'a>(&mut self, callee: impl Into<Callee<'a>>, args: &[Value]) -> Value {
        self.make(|f| {
            let args = f.operands(args)?;
            let (address, info) = f.callee(callee.into(), &args)?;
            f.append_call(info, address, &args, None)
        })
    }

    /// Ends the block with a call that takes the place of this function's frame, so that a loop of such calls needs no
    /// stack. The callee must have this function's result type and convention.
    ///
    /// It is no safepoint. If the target can't make the call so, compiling fails and says why: PowerPC, for one, reaches
    /// only functions that the module defines.
    pub fn tail_call<'a>(&mut self, callee: impl Into<Callee<'a>>, args: &[Value]) {
        let result = self.make(|f| {
            let args = f.operands(args)?;
            let (address, info) = f.callee(callee.into(), &args)?;
            f.append_call(CallInfo { tail: TailKind::MustTail, ..info }, address, &args, None)
        });
        self.ret(self.type_of(result).map(|_| result));
    }

    /// A call whose record has this id and says where the values of `state` are, for the callee to read.
    ///
    /// The references among them are roots, so they can still be read after a collection.
    pub fn safepoint<'a>(&mut self, id: u64, callee: impl Into<Callee<'a>>, args: &[Value], state: &[Value]) -> Value {
        self.make(|f| {
            let (args, state) = (f.operands(args)?, f.operands(state)?);
            let (address, info) = f.callee(callee.into(), &args)?;
            let mut attrs = FnAttrs::default();
            attrs.set_string("statepoint-id", &id.to_string());
            f.append_call(CallInfo { attrs: f.module.ir.intern_attrs(&attrs), ..info }, address, &args, Some(&state))
        })
    }

    /// Goes on only if `condition` holds. Otherwise the function calls `handler` as a [safepoint](Self::safepoint), and
    /// returns what that does: the handler reads `state` and finishes the function's work, as in an interpreter.
    pub fn guard<'a>(
        &mut self,
        condition: Value,
        id: u64,
        handler: impl Into<Callee<'a>>,
        args: &[Value],
        state: &[Value],
    ) {
        let (passed, failed) = (self.block(), self.block());
        self.branch_likely(condition, passed, failed);
        self.switch_to(failed);
        let result = self.safepoint(id, handler, args, state);
        let module = &self.module.ir;
        let has_result = !module.types.signature(module.global(self.func.id).ty).result.is_void();
        self.ret(has_result.then_some(result));
        self.switch_to(passed);
    }

    /// Records where `values` are at this place. The next `shadow` bytes of code can be overwritten, through a
    /// [`Site`](crate::Site), to leave the function here.
    pub fn stack_map(&mut self, id: u64, shadow: u32, values: &[Value]) {
        self.attempt(|f| {
            let mut operands = f.site_header(id, shadow);
            operands.extend(f.operands(values)?);
            let signature = f.module.ir.types.function(ir::Type::VOID, &[ir::Type::I64, ir::Type::I32], true);
            let (callee, info) = f.intrinsic(Intrinsic::StackMap, &[], signature);
            f.append_call(info, callee, &operands, None)
        });
    }

    /// A call in exactly `bytes` bytes that can be overwritten, through a [`Site`](crate::Site). Its record says where
    /// the `live` values are. An address must be a constant, and with a null one the bytes are only nops.
    pub fn patchpoint<'a>(
        &mut self,
        id: u64,
        bytes: u32,
        callee: impl Into<Callee<'a>>,
        args: &[Value],
        live: &[Value],
    ) -> Value {
        self.make(|f| {
            let (mut operands, args) = (f.site_header(id, bytes), f.operands(args)?);
            let (address, wrapped) = f.callee(callee.into(), &args)?;
            if f.module.ir.types.signature(wrapped.signature).variadic {
                return Err(Error::new("a patchpoint can't call a variadic function"));
            }
            operands.extend([address, f.func.int(ir::Type::I32, args.len() as i64)]);
            operands.extend(args.into_iter().chain(f.operands(live)?));
            let types = &f.module.ir.types;
            let result = types.signature(wrapped.signature).result;
            let signature = types.function(result, &[ir::Type::I64, ir::Type::I32, ir::Type::PTR, ir::Type::I32], true);
            let (callee, info) = f.intrinsic(Intrinsic::PatchPoint, &[result], signature);
            f.append_call(CallInfo { signature, intrinsic: info.intrinsic, ..wrapped }, callee, &operands, None)
        })
    }

    fn site_header(&mut self, id: u64, bytes: u32) -> Operands {
        Operands::from(&[self.func.int(ir::Type::I64, id as i64), self.func.int(ir::Type::I32, bytes.into())])
    }

    fn register_name(&mut self, name: &str) -> ir::Value {
        self.func.metadata(format!("!{}", ir::Quoted(name.as_bytes())).as_bytes())
    }

    /// The `I64` in one of [`Options::pinned_registers`](crate::Options::pinned_registers).
    pub fn pinned(&mut self, register: &str) -> Value {
        let name = self.register_name(register);
        self.make(|f| f.call_intrinsic(Intrinsic::ReadRegister, &[ir::Type::I64], ir::Type::I64, &[name]))
    }

    /// Puts an `I64` in a pinned register. If this function's convention preserves it, that lasts until it returns.
    pub fn set_pinned(&mut self, register: &str, value: Value) {
        let name = self.register_name(register);
        self.attempt(|f| {
            let value = f.operand(value)?;
            if f.func.ty(value) != ir::Type::I64 {
                return Err(Error::new("a pinned register is read and written as an i64"));
            }
            f.call_intrinsic(Intrinsic::WriteRegister, &[ir::Type::I64], ir::Type::VOID, &[name, value])
        });
    }
}
