//! The function builder's constants, and the operations that only compute.

use smallvec::SmallVec;

use super::function::Operands;
use super::{FunctionBuilder, Type, Value};
use crate::error::{Error, Result};
use crate::ir::{self, FloatPredicate, IntPredicate, Intrinsic, Opcode};

/// What an operation is in the IR.
#[derive(Clone, Copy)]
enum Lowering {
    Plain(Opcode),
    Call(Intrinsic),
    /// An intrinsic with a last argument that says that no operand gives poison.
    Total(Intrinsic),
    /// A funnel shift of a value with itself.
    Rotation(Intrinsic),
}

/// Declares a public enum of operations from rows of `Variant = lowering: "meaning"`.
macro_rules! operations {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $how:ident($what:ident): $meaning:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = $meaning] $variant,)*
        }

        impl $name {
            /// Every operation.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            fn lowering(self) -> Lowering {
                match self {
                    $(Self::$variant => operations!($how $what),)*
                }
            }
        }
    };
    (Plain $what:ident) => { Lowering::Plain(Opcode::$what) };
    ($how:ident $what:ident) => { Lowering::$how(Intrinsic::$what) };
}

operations! {
    /// An operation on one value, with a result of the same type.
    Unary {
        Abs = Total(Abs): "The magnitude of a signed integer. That of the least one is itself.",
        CountOnes = Call(CtPop): "How many bits are set.",
        LeadingZeros = Total(Ctlz): "How many bits are above the highest one; for zero, all.",
        TrailingZeros = Total(Cttz): "How many bits are below the lowest one; for zero, all.",
        SwapBytes = Call(BSwap): "The bytes of an integer of two or more, in the opposite order.",
        FNeg = Plain(FNeg): "A float with the opposite sign.",
        FAbs = Call(FAbs): "A float without its sign.",
        FSqrt = Call(Sqrt): "The square root.",
        FFloor = Call(Floor): "Rounds down to a whole number.",
        FCeil = Call(Ceil): "Rounds up to a whole number.",
        FTrunc = Call(Trunc): "Rounds toward zero to a whole number.",
        FRoundEven = Call(RoundEven): "Rounds to the nearest whole number, and a half to an even one.",
    }
}

operations! {
    /// An operation on two values of one type. Integers wrap.
    ///
    /// Dividing by zero, or the least integer by -1, is undefined, and so is a shift by the type's width or more.
    Binary {
        Add = Plain(Add): "Integer addition.",
        Sub = Plain(Sub): "Integer subtraction.",
        Mul = Plain(Mul): "Integer multiplication.",
        UDiv = Plain(UDiv): "Unsigned division.",
        SDiv = Plain(SDiv): "Signed division, rounding toward zero.",
        URem = Plain(URem): "The remainder of `UDiv`.",
        SRem = Plain(SRem): "The remainder of `SDiv`.",
        Shl = Plain(Shl): "A shift to the left.",
        LShr = Plain(LShr): "A shift to the right that brings in zeros.",
        AShr = Plain(AShr): "A shift to the right that copies the sign.",
        RotateLeft = Rotation(Fshl): "A rotation to the left, by any amount.",
        RotateRight = Rotation(Fshr): "A rotation to the right, by any amount.",
        And = Plain(And): "Bitwise and.",
        Or = Plain(Or): "Bitwise or.",
        Xor = Plain(Xor): "Bitwise exclusive or.",
        UMin = Call(UMin): "The lesser of two unsigned integers.",
        UMax = Call(UMax): "The greater of two unsigned integers.",
        SMin = Call(SMin): "The lesser of two signed integers.",
        SMax = Call(SMax): "The greater of two signed integers.",
        FAdd = Plain(FAdd): "Floating-point addition.",
        FSub = Plain(FSub): "Floating-point subtraction.",
        FMul = Plain(FMul): "Floating-point multiplication.",
        FDiv = Plain(FDiv): "Floating-point division.",
        FRem = Plain(FRem): "C's `fmod`.",
        FMin = Call(Minimum): "The lesser of two floats, or NaN if either is. -0 is less than 0.",
        FMax = Call(Maximum): "The greater of two floats, or NaN if either is. 0 is greater than -0.",
        FCopySign = Call(CopySign): "The first float with the sign of the second.",
    }
}

operations! {
    /// A conversion to another type.
    Cast {
        Trunc = Plain(Trunc): "To a narrower integer.",
        ZExt = Plain(ZExt): "To a wider integer, filled with zeros.",
        SExt = Plain(SExt): "To a wider integer, filled with the sign.",
        FpTrunc = Plain(FpTrunc): "From `F64` to `F32`.",
        FpExt = Plain(FpExt): "From `F32` to `F64`.",
        FpToUi = Plain(FpToUi): "To an unsigned integer, rounding toward zero. The value must fit.",
        FpToSi = Plain(FpToSi): "To a signed integer, rounding toward zero. The value must fit.",
        FpToUiSat = Call(FpToUiSat): "To the nearest unsigned integer toward zero that fits, as Rust's `as` does.",
        FpToSiSat = Call(FpToSiSat): "To the nearest signed integer toward zero that fits, as Rust's `as` does.",
        UiToFp = Plain(UiToFp): "From an unsigned integer to a float.",
        SiToFp = Plain(SiToFp): "From a signed integer to a float.",
        PtrToInt = Plain(PtrToInt): "The bits of a `Ptr` or a `Ref`. A collector doesn't update them.",
        IntToPtr = Plain(IntToPtr): "To a `Ptr`, or to a `Ref` that the collector accepts, such as a tagged integer.",
        Bitcast = Plain(Bitcast): "The same bits, between an integer and a float of its size.",
    }
}

operations! {
    /// Integer arithmetic that tells whether it overflowed.
    Checked {
        SAdd = Call(SAddWithOverflow): "Signed addition.",
        UAdd = Call(UAddWithOverflow): "Unsigned addition.",
        SSub = Call(SSubWithOverflow): "Signed subtraction.",
        USub = Call(USubWithOverflow): "Unsigned subtraction.",
        SMul = Call(SMulWithOverflow): "Signed multiplication.",
        UMul = Call(UMulWithOverflow): "Unsigned multiplication.",
    }
}

impl FunctionBuilder<'_> {
    pub(super) fn integer(&mut self, ty: ir::Type, number: i64) -> Result<ir::Value> {
        // Either a signed or an unsigned reading has to give the number back.
        let fits = |bits: u32| bits == 64 || (-1_i64 << (bits - 1)..1 << bits).contains(&number);
        if !ty.is_int() || !fits(ty.bits()) {
            return Err(Error::new(format!("{number} is not a value of type {ty:?}")));
        }
        Ok(self.func.int(ty, number))
    }

    /// A constant integer or `Bool`, or the `Ptr` or `Ref` with these bits.
    pub fn int(&mut self, ty: Type, number: i64) -> Value {
        self.make(|f| match ty {
            Type::Ptr | Type::Ref if number == 0 => Ok(f.func.zero(ty.ir())),
            Type::Ptr | Type::Ref => {
                let bits = f.func.int(ir::Type::I64, number);
                Ok(f.func.create(Opcode::IntToPtr, ty.ir(), &[bits], 0))
            }
            _ => f.integer(ty.ir(), number),
        })
    }

    /// A constant `F64`, or the nearest `F32`.
    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        self.make(|f| match ty {
            Type::F32 => Ok(f.func.scalar(ty.ir(), &[(number as f32).to_bits().into()])),
            Type::F64 => Ok(f.func.scalar(ty.ir(), &[number.to_bits()])),
            _ => Err(Error::new(format!("{number} is not a value of type {:?}", ty.ir()))),
        })
    }

    /// Without a `result` type, that of the operands is meant.
    #[inline]
    fn compute(&mut self, how: Lowering, result: Option<ir::Type>, operands: &[ir::Value]) -> Result<ir::Value> {
        let (intrinsic, args): (_, Operands) = match how {
            Lowering::Plain(opcode) => return self.append(opcode, result.unwrap_or(ir::Type::VOID), operands, 0),
            Lowering::Call(intrinsic) => (intrinsic, operands.into()),
            Lowering::Total(intrinsic) => (intrinsic, [operands[0], self.func.zero(ir::Type::I1)].into()),
            Lowering::Rotation(intrinsic) => (intrinsic, [operands[0], operands[0], operands[1]].into()),
        };
        let ty = self.func.ty(operands[0]);
        let params: SmallVec<_, 3> = args.iter().map(|&arg| self.func.ty(arg)).collect();
        let (types, result) = (&self.module.ir.types, result.unwrap_or(ty));
        let splits_a_byte = intrinsic == Intrinsic::BSwap && ty.bits() < 16;
        if splits_a_byte || !intrinsic.accepts(types, types.function(result, &params, false)) {
            let (given, name) = (operands.iter().map(|&it| self.func.ty(it)).collect::<Vec<_>>(), intrinsic.name());
            return Err(Error::new(format!("`{name}` can't make {} of {given:?}", types.display(result))));
        }
        let is_conversion = matches!(intrinsic, Intrinsic::FpToSiSat | Intrinsic::FpToUiSat);
        self.call_intrinsic(intrinsic, &[result, ty][usize::from(!is_conversion)..], result, &args)
    }

    /// The two fields of a result.
    pub(super) fn split(&mut self, pair: Value) -> (Value, Value) {
        let mut field = |index| {
            let index = self.int(Type::I32, index);
            self.apply(Opcode::ExtractValue, ir::Type::VOID, [pair, index], 0)
        };
        (field(0), field(1))
    }

    /// An operation on one value.
    pub fn unary(&mut self, operation: Unary, value: Value) -> Value {
        self.make(|f| f.compute(operation.lowering(), None, &[f.operand(value)?]))
    }

    /// Arithmetic or logic.
    pub fn binary(&mut self, operation: Binary, left: Value, right: Value) -> Value {
        self.make(|f| f.compute(operation.lowering(), None, &f.operand_array([left, right])?))
    }

    /// The wrapped result, and a `Bool` that says whether it overflowed.
    pub fn checked(&mut self, operation: Checked, left: Value, right: Value) -> (Value, Value) {
        let pair = self.make(|f| {
            let operands = f.operand_array([left, right])?;
            let pair = f.module.ir.types.structure(&[f.func.ty(operands[0]), ir::Type::I1], false)?;
            f.compute(operation.lowering(), Some(pair), &operands)
        });
        self.split(pair)
    }

    /// Compares two integers, pointers or references.
    pub fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.apply(Opcode::ICmp, ir::Type::VOID, [left, right], predicate as u64)
    }

    /// Compares two floats.
    pub fn compare_floats(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        self.apply(Opcode::FCmp, ir::Type::VOID, [left, right], predicate as u64)
    }

    /// Converts a value.
    pub fn cast(&mut self, cast: Cast, value: Value, to: Type) -> Value {
        self.make(|f| f.compute(cast.lowering(), Some(to.ir()), &[f.operand(value)?]))
    }

    /// One of two values, as a `Bool` says.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.apply(Opcode::Select, ir::Type::VOID, [condition, if_true, if_false], 0)
    }
}
