//! The function builder's constants, and the operations that only compute.

use super::{Function, FunctionBuilder, Type, Value};
use crate::error::{Error, Result};
use crate::ir::{self, FloatPredicate, IntPredicate, Intrinsic, Opcode};

/// Declares an enum whose variants stand for those of the same names in one of the IR's.
macro_rules! subset {
    ($(#[$doc:meta])* $name:ident of $whole:ident { $($variant:ident: $meaning:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[doc = $meaning] $variant,)*
        }

        impl $name {
            fn ir(self) -> $whole {
                match self {
                    $(Self::$variant => $whole::$variant,)*
                }
            }
        }
    };
}

subset! {
    /// An operation on two values of one type. Integers wrap.
    ///
    /// Dividing by zero, or the least integer by -1, is undefined, and so is a shift by the type's width or more.
    Binary of Opcode {
        Add: "Integer addition.",
        Sub: "Integer subtraction.",
        Mul: "Integer multiplication.",
        UDiv: "Unsigned division.",
        SDiv: "Signed division, rounding toward zero.",
        URem: "The remainder of `UDiv`.",
        SRem: "The remainder of `SDiv`.",
        Shl: "A shift to the left.",
        LShr: "A shift to the right that brings in zeros.",
        AShr: "A shift to the right that copies the sign.",
        And: "Bitwise and.",
        Or: "Bitwise or.",
        Xor: "Bitwise exclusive or.",
        FAdd: "Floating-point addition.",
        FSub: "Floating-point subtraction.",
        FMul: "Floating-point multiplication.",
        FDiv: "Floating-point division.",
        FRem: "C's `fmod`.",
    }
}

subset! {
    /// A conversion to another type.
    Cast of Opcode {
        Trunc: "To a narrower integer.",
        ZExt: "To a wider integer, filled with zeros.",
        SExt: "To a wider integer, filled with the sign.",
        FpTrunc: "From `F64` to `F32`.",
        FpExt: "From `F32` to `F64`.",
        FpToUi: "To an unsigned integer, rounding toward zero. The value must fit.",
        FpToSi: "To a signed integer, rounding toward zero. The value must fit.",
        UiToFp: "From an unsigned integer to a float.",
        SiToFp: "From a signed integer to a float.",
        PtrToInt: "The bits of a `Ptr` or a `Ref`. A collector doesn't update them.",
        IntToPtr: "To a `Ptr` or a `Ref`. The collector must accept such a `Ref`, as it would a tagged integer.",
        Bitcast: "The same bits, between an integer and a float of its size.",
    }
}

subset! {
    /// Integer arithmetic that tells whether it overflowed.
    Checked of Intrinsic {
        SAddWithOverflow: "Signed addition.",
        UAddWithOverflow: "Unsigned addition.",
        SSubWithOverflow: "Signed subtraction.",
        USubWithOverflow: "Unsigned subtraction.",
        SMulWithOverflow: "Signed multiplication.",
        UMulWithOverflow: "Unsigned multiplication.",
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

    /// The address of a function, as a `Ptr`.
    pub fn address_of(&mut self, function: Function) -> Value {
        self.make(|f| Ok(f.func.global(ir::Type::PTR, f.module.id_of(function)?, 0)))
    }

    /// Arithmetic or logic.
    pub fn binary(&mut self, operation: Binary, left: Value, right: Value) -> Value {
        self.apply(operation.ir(), ir::Type::VOID, &[left, right], 0)
    }

    /// The wrapped result, and a `Bool` that says whether it overflowed.
    pub fn checked(&mut self, operation: Checked, left: Value, right: Value) -> (Value, Value) {
        let pair = self.make(|f| {
            let operands = f.operands(&[left, right])?;
            let [ty, other] = [0, 1].map(|index| f.func.ty(operands[index]));
            if !ty.is_int() || ty != other {
                return Err(Error::new(format!("invalid operand types ({ty:?}, {other:?}) for `{operation:?}`")));
            }
            f.call_intrinsic(operation.ir(), &[ty], f.module.ir.types.structure(&[ty, ir::Type::I1], false)?, &operands)
        });
        let mut field = |index| {
            let index = self.int(Type::I32, index);
            self.apply(Opcode::ExtractValue, ir::Type::VOID, &[pair, index], 0)
        };
        (field(0), field(1))
    }

    /// Compares two integers, pointers or references.
    pub fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.apply(Opcode::ICmp, ir::Type::VOID, &[left, right], predicate as u64)
    }

    /// Compares two floats.
    pub fn compare_floats(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        self.apply(Opcode::FCmp, ir::Type::VOID, &[left, right], predicate as u64)
    }

    /// Converts a value.
    pub fn cast(&mut self, cast: Cast, value: Value, to: Type) -> Value {
        self.apply(cast.ir(), to.ir(), &[value], 0)
    }

    /// One of two values, as a `Bool` says.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.apply(Opcode::Select, ir::Type::VOID, &[condition, if_true, if_false], 0)
    }
}
