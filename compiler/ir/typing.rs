//! The typing rule of each operation. The readers get result types from it, and the verifier checks against it.

use super::{Flags, FloatPredicate, IntPredicate, MemoryAccess, Opcode, Ordering, RmwOp, Type, Types};
use super::{Value, Values};
use crate::error::{Error, Result};

/// An instruction or constant expression that need not be a node yet.
#[derive(Clone, Copy)]
pub struct Operation<'a> {
    pub opcode: Opcode,
    /// The result type, where the operands don't decide it: for a cast, load, call, `va_arg` or landing pad.
    pub ty: Type,
    pub operands: &'a [Value],
    pub immediate: u64,
}

impl Values {
    /// What an instruction or constant expression does.
    pub fn operation(&self, value: Value) -> Operation<'_> {
        let (opcode, ty, immediate) = (self.opcode(value), self.ty(value), self.immediate(value));
        Operation { opcode, ty, operands: self.operands(value), immediate }
    }
}

impl Opcode {
    /// The flags that mean something on this operation.
    #[inline]
    pub fn allowed_flags(self) -> Flags {
        use Opcode::*;
        match self {
            Add | Sub | Mul | Shl | Trunc => Flags::NUW | Flags::NSW,
            UDiv | SDiv | LShr | AShr => Flags::EXACT,
            Or => Flags::DISJOINT,
            ZExt | UiToFp => Flags::NNEG,
            ICmp => Flags::SAME_SIGN,
            GetElementPtr => Flags::INBOUNDS | Flags::NUW,
            LandingPad => Flags::CLEANUP,
            FAdd | FSub | FMul | FDiv | FRem | FNeg | FCmp | FpTrunc | FpExt | Select | Param | Call => Flags::FAST,
            _ => Flags::NONE,
        }
    }
}

impl Operation<'_> {
    /// The type of the result, or the reason why the operands don't suit. The arguments of calls and edges, and what a
    /// function returns, are not looked at.
    #[inline]
    pub fn result_type(&self, types: &Types, values: &Values) -> Result<Type> {
        self.rule(types, values).ok_or_else(|| self.mismatch(types, values))
    }

    #[inline]
    fn rule(&self, types: &Types, values: &Values) -> Option<Type> {
        use Opcode::*;
        let ty = |value| values.ty(value);
        let (fits, result) = match (self.opcode, self.operands) {
            (GetElementPtr, _) => return self.gep_rule(types, values),
            (Load | Store | AtomicRmw | CmpXchg | Fence, _) => return self.memory_rule(types, values),
            (Call | Invoke | CallBr, &[callee, ..]) => (ty(callee).is_ptr(), self.ty),
            (Jump | Unreachable | Ret, []) | (Ret | Resume, [_]) => (true, Type::VOID),
            (Branch, &[condition]) => (ty(condition) == Type::I1, Type::VOID),
            (ICmp, &[a, b]) => {
                let comparable = ty(a).scalar().is_int() || ty(a).scalar().is_ptr();
                let known = self.immediate < IntPredicate::ALL.len() as u64;
                (ty(a) == ty(b) && comparable && known, ty(a).with_scalar(Type::I1))
            }
            (FCmp, &[a, b]) => {
                let known = self.immediate < FloatPredicate::ALL.len() as u64;
                (ty(a) == ty(b) && ty(a).scalar().is_float() && known, ty(a).with_scalar(Type::I1))
            }
            (opcode, &[a, b]) if opcode.is_binary() => {
                let scalar = ty(a).scalar();
                (ty(a) == ty(b) && if opcode.is_float_binary() { scalar.is_float() } else { scalar.is_int() }, ty(a))
            }
            (opcode, &[a]) if opcode.is_cast() => (cast_is_valid(opcode, ty(a), self.ty), self.ty),
            (FNeg, &[a]) => (ty(a).scalar().is_float(), ty(a)),
            (Freeze, &[a]) => (types.is_sized(ty(a)), ty(a)),
            (Select, &[condition, a, b]) => {
                let chooses = ty(condition) == Type::I1 || ty(condition) == ty(a).with_scalar(Type::I1);
                (chooses && ty(a) == ty(b) && types.is_sized(ty(a)), ty(a))
            }
            (ExtractElement, &[vector, lane]) => (ty(vector).is_vector() && ty(lane).is_int(), ty(vector).scalar()),
            (InsertElement, &[vector, element, lane]) => {
                (ty(vector).is_vector() && ty(element) == ty(vector).scalar() && ty(lane).is_int(), ty(vector))
            }
            (ShuffleVector, &[a, b, mask]) => {
                let fits = ty(a).is_vector() && ty(a) == ty(b) && is_mask(values, mask, 2 * ty(a).lanes());
                (fits, Type::vector(ty(a).scalar(), ty(mask).lanes())?)
            }
            (ExtractValue, &[aggregate, ref path @ ..]) => (true, member_type(types, values, ty(aggregate), path)?),
            (InsertValue, &[aggregate, member, ref path @ ..]) => {
                (member_type(types, values, ty(aggregate), path)? == ty(member), ty(aggregate))
            }
            (Alloca, &[count]) => {
                (ty(count).is_int() && types.is_sized(Type::from_bits(self.immediate as u32)), Type::PTR)
            }
            (VaArg, &[list]) => (ty(list).is_ptr() && types.is_sized(self.ty), self.ty),
            (LandingPad, clauses) => {
                let is_clause = |&c| values.is_constant(c) && (ty(c).is_ptr() || types.as_array(ty(c)).is_some());
                (clauses.iter().all(is_clause) && (types.is_sized(self.ty) || self.ty == Type::TOKEN), self.ty)
            }
            (Switch, &[selector, ref cases @ ..]) => {
                let is_case = |&case| ty(case) == ty(selector) && values.as_words(case).is_some();
                (ty(selector).is_int() && cases.iter().all(is_case), Type::VOID)
            }
            (IndirectBr, &[address]) => (ty(address).is_ptr(), Type::VOID),
            _ => return None,
        };
        fits.then_some(result)
    }

    #[inline]
    fn gep_rule(&self, types: &Types, values: &Values) -> Option<Type> {
        let (&base, indices) = self.operands.split_first()?;
        let mut result = values.ty(base);
        let mut stepped = Type::from_bits(self.immediate as u32);
        if !result.scalar().is_ptr() || !types.is_sized(stepped) {
            return None;
        }
        for (position, &index) in indices.iter().enumerate() {
            let ty = values.ty(index);
            if !ty.scalar().is_int() || ty.is_vector() && result.is_vector() && ty.lanes() != result.lanes() {
                return None;
            }
            if ty.is_vector() {
                result = Type::vector(result.scalar(), ty.lanes())?;
            }
            if position > 0 {
                stepped = match types.as_struct(stepped) {
                    Some(structure) => *structure.fields.get(values.uniform_index(index)? as usize)?,
                    None if stepped.is_vector() => stepped.scalar(),
                    None => types.as_array(stepped)?.0,
                };
            }
        }
        Some(result)
    }

    #[inline]
    fn memory_rule(&self, types: &Types, values: &Values) -> Option<Type> {
        use Ordering::*;
        let MemoryAccess { ordering, failure_ordering, operation, .. } = MemoryAccess::from_bits(self.immediate);
        let ty = |value| values.ty(value);
        let (ordered, accessed, result) = match (self.opcode, self.operands) {
            (Opcode::Load, [_]) => (!matches!(ordering, Release | AcqRel), self.ty, self.ty),
            (Opcode::Store, &[_, value]) => (!matches!(ordering, Acquire | AcqRel), ty(value), Type::VOID),
            (Opcode::AtomicRmw, &[_, value]) => {
                let computable = if operation.is_float() { ty(value).scalar().is_float() } else { ty(value).is_int() };
                (ordering >= Monotonic && (computable || operation == RmwOp::Xchg), ty(value), ty(value))
            }
            (Opcode::CmpXchg, &[_, old, new]) if ty(old) == ty(new) && (ty(old).is_int() || ty(old).is_ptr()) => {
                let ordered = ordering >= Monotonic && matches!(failure_ordering, Monotonic | Acquire | SeqCst);
                (ordered, ty(old), types.structure(&[ty(old), Type::I1], false).ok()?)
            }
            (Opcode::Fence, []) => return (ordering >= Acquire).then_some(Type::VOID),
            _ => return None,
        };
        let whole = ordering == NotAtomic || accessed.bits() >= 8 && accessed.bits().is_power_of_two();
        (ordered && whole && ty(self.operands[0]).is_ptr() && types.is_sized(accessed)).then_some(result)
    }

    #[cold]
    fn mismatch(&self, types: &Types, values: &Values) -> Error {
        let spelled = self.operands.iter().take(8).map(|&operand| types.display(values.ty(operand)).to_string());
        let operands = spelled.collect::<Vec<_>>().join(", ");
        let opcode = self.opcode;
        Error::new(match opcode {
            _ if opcode.is_cast() => {
                format!("`{opcode}` can't convert the type {operands} to {}", types.display(self.ty))
            }
            Opcode::GetElementPtr | Opcode::Alloca => {
                let ty = types.display(Type::from_bits(self.immediate as u32));
                format!("invalid `{opcode}` of the type {ty} with operands of type ({operands})")
            }
            Opcode::ExtractValue | Opcode::InsertValue | Opcode::ShuffleVector => {
                format!("invalid indices or operand types ({operands}) for `{opcode}`")
            }
            _ if opcode.is_memory_access() => format!("invalid ordering or types ({operands}) for `{opcode}`"),
            _ => format!("invalid operand types ({operands}) for `{opcode}`"),
        })
    }
}

#[inline]
fn cast_is_valid(opcode: Opcode, from: Type, to: Type) -> bool {
    let same_shape = from.is_vector() == to.is_vector() && from.lanes() == to.lanes();
    let (a, b) = (from.scalar(), to.scalar());
    let converts = match opcode {
        Opcode::Trunc => a.is_int() && b.is_int() && a.bits() > b.bits(),
        Opcode::ZExt | Opcode::SExt => a.is_int() && b.is_int() && a.bits() < b.bits(),
        Opcode::FpTrunc => a.is_float() && b.is_float() && a.bits() > b.bits(),
        Opcode::FpExt => a.is_float() && b.is_float() && a.bits() < b.bits(),
        Opcode::FpToUi | Opcode::FpToSi => a.is_float() && b.is_int(),
        Opcode::UiToFp | Opcode::SiToFp => a.is_int() && b.is_float(),
        Opcode::PtrToInt => a.is_ptr() && b.is_int(),
        Opcode::IntToPtr => a.is_int() && b.is_ptr(),
        Opcode::AddrSpaceCast => a.is_ptr() && b.is_ptr() && a != b,
        _ => return from.bits() != 0 && from.bits() == to.bits() && from.address_space() == to.address_space(),
    };
    same_shape && converts
}

fn is_mask(values: &Values, mask: Value, limit: u32) -> bool {
    let is_lane = |&lane| values.is_undefined(lane) || values.as_uint(lane).is_some_and(|index| index < limit.into());
    let literal = matches!(values.opcode(mask), Opcode::Aggregate | Opcode::Zero | Opcode::Undef | Opcode::Poison);
    let ty = values.ty(mask);
    literal && ty.is_vector() && ty.scalar() == Type::I32 && values.operands(mask).iter().all(is_lane)
}

fn member_type(types: &Types, values: &Values, aggregate: Type, path: &[Value]) -> Option<Type> {
    let step = |ty: Type, &index| Some(types.member(ty, values.as_uint(index)?).filter(|_| ty.is_aggregate())?.0);
    path.iter().try_fold(aggregate, step).filter(|_| !path.is_empty())
}
