//! Calls to intrinsics: those that touch memory or the frame, and those that mean nothing to a back end.

mod constrained;
mod elements;
mod rearrange;

use smallvec::SmallVec;

use super::Legaliser;
use crate::ir::{Intrinsic, Type, Value};
use crate::select::build::Parts;
use crate::select::graph::{Extra, Id};
use crate::target::{Constraint, Op, Opcode, Role, Ty};

impl Legaliser<'_> {
    pub(super) fn lower_intrinsic(&mut self, intrinsic: Intrinsic, call: Value) -> Parts {
        use Intrinsic::*;
        let (func, ty, args) = (self.func, self.func.ty(call), self.func.call_args(call));
        let number = |index: usize| func.as_uint(args[index]).unwrap_or(0);
        match intrinsic {
            LifetimeStart | LifetimeEnd | InvariantEnd | Assume | DoNothing | SideEffect | NoAliasScopeDecl
            | CoroDead | VarAnnotation | Debug | VaEnd | InvariantStart | IsConstant | DynamicAreaOffset => {
                self.zero_parts(ty)
            }
            Expect
            | ExpectWithProbability
            | LaunderInvariantGroup
            | StripInvariantGroup
            | Annotation
            | PtrAnnotation
            | SsaCopy
            | ThreadLocalAddress
            | ArithmeticFence => self.parts(args[0]),
            AllowRuntimeCheck | AllowUbsanCheck | WidenableCondition => self.integer_constant(ty, 1),
            ObjectSize => self.integer_constant(ty, number(1) as i64 - 1),
            StackSave => [self.stack_pointer()].into(),
            ReadRegister | ReadVolatileRegister => self.read_register(call),
            StackGuard => [self.stack_guard()].into(),
            StackProtector => {
                self.set_stack_protector(args[0], args[1]);
                Parts::new()
            }
            FrameAddress => [self.frame_address(number(0))].into(),
            AddressOfReturnAddress => [self.return_address_slot(0)].into(),
            ReturnAddress => {
                let slot = self.return_address_slot(number(0));
                [self.load(Ty::I64, slot)].into()
            }
            SpOnEntry => [self.above_frame(-self.target.facts.stack.pushed_by_call)].into(),
            EhDwarfCfa => {
                let (frame, offset) = (self.above_frame(0), self.as_word(args[0], true));
                [self.binary(Op::Add, frame, offset)].into()
            }
            EhTypeIdFor => {
                let selector = self.selector(args[0]);
                self.integer_constant(ty, selector.into())
            }
            LoadRelative => {
                let (table, offset) = (self.one(args[0]), self.as_word(args[1], true));
                let entry = self.binary(Op::Add, table, offset);
                let distance = self.load_with(Op::Sload32, Ty::I64, entry, false);
                [self.binary(Op::Add, table, distance)].into()
            }
            EhSjljSetjmp | EhSjljLongjmp | GetRounding | SetRounding | ThreadPointer | ReadCycleCounter => {
                self.lower_assembly_intrinsic(intrinsic, call).unwrap_or_else(|| self.unsupported_intrinsic(call))
            }
            _ if self.lower_effect(intrinsic, call) => Parts::new(),
            _ => self.lower_computation(intrinsic, call).unwrap_or_else(|| self.unsupported_intrinsic(call)),
        }
    }

    fn unsupported_intrinsic(&mut self, call: Value) -> Parts {
        let name = self.func.direct_callee(call).map_or("", |callee| &self.module.global(callee).name);
        self.unsupported(&format!("the intrinsic `{name}`"), self.func.ty(call))
    }

    /// Lowers an intrinsic that has an effect and no result, if it is one.
    fn lower_effect(&mut self, intrinsic: Intrinsic, call: Value) -> bool {
        use Intrinsic::*;
        let args = self.func.call_args(call);
        match intrinsic {
            MemCpy | MemCpyInline | MemMove | MemSet | MemSetInline => self.lower_block_operation(intrinsic, args),
            MemCpyElementAtomic | MemMoveElementAtomic | MemSetElementAtomic if self.func.safepoint(call).is_none() => {
                self.lower_by_elements(intrinsic, args)
            }
            StackMap => self.lower_stack_map(call),
            Trap | UbsanTrap => drop(self.required(Op::Trap, Ty::Void, &[])),
            DebugTrap => drop(self.required(Op::DebugTrap, Ty::Void, &[])),
            WriteRegister | WriteVolatileRegister => self.write_register(call),
            EhUnwindInit => self.save_all_registers(call),
            FakeUse => self.keep_alive(args),
            Prefetch | StackRestore | VaStart | VaCopy | ClearCache => {
                let pointers: Parts = args.iter().take(2).map(|&argument| self.one(argument)).collect();
                match intrinsic {
                    Prefetch => drop(self.try_node(Op::Prefetch, Ty::Void, &pointers[..1])),
                    StackRestore => self.set_stack_pointer(pointers[0]),
                    VaStart => self.start_variadic_list(pointers[0]),
                    ClearCache => drop(self.call_library("__clear_cache", &pointers, &[])),
                    _ => {
                        let size = self.target.facts.varargs.fields.iter().map(|field| field.ty.bytes() as u64).sum();
                        self.copy(pointers[0], pointers[1], size);
                    }
                }
            }
            _ => return false,
        }
        true
    }

    fn keep_alive(&mut self, values: &[Value]) {
        let parts: Parts = values.iter().flat_map(|&value| self.parts(value)).collect();
        self.keep_nodes_alive(&parts);
    }

    pub(super) fn keep_nodes_alive(&mut self, parts: &[Id]) {
        let input =
            |&part: &Id| (!self.graph[part].floats).then_some(Extra::Input(part, Role::Use, Constraint::Anywhere));
        let inputs: Vec<Extra> = parts.iter().filter_map(input).collect();
        self.pseudo(Opcode::BARRIER, inputs);
    }

    fn lower_computation(&mut self, intrinsic: Intrinsic, call: Value) -> Option<Parts> {
        let (func, args) = (self.func, self.func.call_args(call));
        if intrinsic == Intrinsic::Other
            && let Some(result) = self.lower_constrained(call).or_else(|| self.lower_rearrangement(call))
        {
            return Some(result);
        }
        if intrinsic == Intrinsic::Other
            || func.ty(call).is_vector()
            || args.iter().any(|&argument| func.ty(argument).is_vector())
        {
            return self.lower_vector_intrinsic(intrinsic, call);
        }
        if !args.iter().all(|&argument| func.ty(argument).is_scalar()) {
            return None;
        }
        let parts: SmallVec<Parts, 3> = args.iter().map(|&argument| self.parts(argument)).collect();
        let parts: SmallVec<&[Id], 3> = parts.iter().map(|parts| &parts[..]).collect();
        self.pure_intrinsic(intrinsic, self.last_field(func.ty(call)), func.ty(*args.first()?), &parts)
    }

    /// The last field of a struct; any other type is its own.
    pub(super) fn last_field(&self, ty: Type) -> Type {
        self.module.types.as_struct(ty).and_then(|pair| pair.fields.last().copied()).unwrap_or(ty)
    }
}
