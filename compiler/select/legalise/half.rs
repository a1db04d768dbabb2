//! `half` and `bfloat`, which are kept as their bits and computed on as `float`.
//!
//! The conversions are spelled out, since the runtime libraries of some targets don't have them.

use super::Legaliser;
use super::format::Format;
use crate::ir::{FloatPredicate, IntPredicate, Opcode, Type, TypeKind};
use crate::select::build::Parts;
use crate::select::graph::Id;
use crate::target::{Condition, Op, Ty};

const DOUBLE_FRACTION_BITS: i64 = 52;
const DOUBLE_BIAS: i64 = 1023;

pub fn is_half(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Half | TypeKind::BFloat)
}

impl Legaliser<'_> {
    /// The same number as a `float`.
    pub(super) fn widen_half(&mut self, ty: Type, value: Id) -> Id {
        let raised = self.binary_imm(Op::Shl, value, 16);
        if ty == Type::BFLOAT {
            return self.bitcast(Ty::F32, raised);
        }
        let magnitude = self.binary_imm(Op::And, value, 0x7fff);
        let aligned = self.binary_imm(Op::Shl, magnitude, 13);
        // Multiplying moves the exponent to its new bias, and normalises a subnormal on the way.
        let (small, scale) =
            (self.bitcast(Ty::F32, aligned), self.constant_bits(Ty::F32, 2f32.powi(112).to_bits().into()));
        let finite = self.binary(Op::Fmul, small, scale);
        let (finite, special) = (self.bitcast(Ty::I32, finite), self.binary_imm(Op::Or, aligned, 0x7f80_0000));
        let is_special = self.compare_imm(Condition::Uge, magnitude, 0x7c00);
        let (unsigned, sign) =
            (self.choose(is_special, special, finite), self.binary_imm(Op::And, raised, i32::MIN.into()));
        let bits = self.binary(Op::Or, unsigned, sign);
        self.bitcast(Ty::F32, bits)
    }

    /// Rounds a wider float to the nearest value of `ty`.
    pub(super) fn narrow_to_half(&mut self, from: Type, ty: Type, value: &[Id]) -> Parts {
        let format = Format::of(ty);
        let (fraction_bits, infinity) =
            (i64::from(format.fraction_bits), format.with_exponent(format.max_exponent()) as i64);
        let least_exponent = DOUBLE_BIAS + 1 - (format.max_exponent() / 2) as i64;
        let bits = self.double_rounded_to_odd(from, value);
        let magnitude = self.binary_imm(Op::And, bits, i64::MAX);
        let exponent = self.binary_imm(Op::Lshr, magnitude, DOUBLE_FRACTION_BITS);
        let exponent = self.binary_imm(Op::Umax, exponent, least_exponent);
        let exponent = self.binary_imm(Op::Umin, exponent, least_exponent + format.max_exponent() as i64);
        // Adding a number whose last place is the result's makes the hardware round, and leaves the digits at the end.
        let rounder = self.offset(exponent, DOUBLE_FRACTION_BITS - fraction_bits);
        let rounder = self.binary_imm(Op::Shl, rounder, DOUBLE_FRACTION_BITS);
        let [left, right] = [magnitude, rounder].map(|bits| self.bitcast(Ty::F64, bits));
        let sum = self.binary(Op::Fadd, left, right);
        let sum = self.bitcast(Ty::I64, sum);
        let (digits, steps) = (self.binary(Op::Sub, sum, rounder), self.offset(exponent, -least_exponent));
        let steps = self.binary_imm(Op::Shl, steps, fraction_bits);
        let rounded = self.binary(Op::Add, steps, digits);
        let number = self.binary_imm(Op::Umin, rounded, infinity);
        let payload = self.binary_imm(Op::Lshr, magnitude, DOUBLE_FRACTION_BITS - fraction_bits);
        let payload = self.zero_extend(payload, format.fraction_bits);
        let nan = self.binary_imm(Op::Or, payload, infinity | 1 << (fraction_bits - 1));
        let is_nan = self.compare_imm(Condition::Ugt, magnitude, f64::INFINITY.to_bits() as i64);
        let (unsigned, top) = (self.choose(is_nan, nan, number), self.binary_imm(Op::Lshr, bits, 48));
        let sign = self.binary_imm(Op::And, top, 0x8000);
        let result = self.binary(Op::Or, unsigned, sign);
        [self.resize(result, Ty::I32, false)].into()
    }

    /// The bits of the nearest double, made odd if it isn't exact, so that rounding it again is as good as rounding once.
    fn double_rounded_to_odd(&mut self, from: Type, value: &[Id]) -> Id {
        let opcode = if from == Type::FLOAT { Opcode::FpExt } else { Opcode::FpTrunc };
        let double =
            if from == Type::DOUBLE { value.into() } else { self.convert_float(opcode, from, Type::DOUBLE, value) };
        let bits = self.bitcast(Ty::I64, double[0]);
        if from.bits() <= 64 {
            return bits;
        }
        let back = self.convert_float(Opcode::FpExt, Type::DOUBLE, from, &double);
        let [above, below] = [FloatPredicate::Ogt, FloatPredicate::Olt]
            .map(|predicate| self.compare_reals(predicate, from, &back, value));
        let zero = self.int(Ty::I64, 0);
        let is_negative = self.compare_integers(IntPredicate::Slt, Type::I64, &[bits], &[zero]);
        let (overshot, inexact) = (self.choose_boolean(is_negative, below, above), self.binary(Op::Or, above, below));
        let [overshot, inexact] = [overshot, inexact].map(|flag| self.resize(flag, Ty::I64, false));
        let truncated = self.binary(Op::Sub, bits, overshot);
        self.binary(Op::Or, truncated, inexact)
    }

    pub(super) fn half_operation(&mut self, op: Op, ty: Type, operands: &[&[Id]]) -> Parts {
        let value = operands[0][0];
        match op {
            Op::Fneg => return [self.binary_imm(Op::Xor, value, 0x8000)].into(),
            Op::Fabs => return [self.binary_imm(Op::And, value, 0x7fff)].into(),
            Op::Fcopysign => {
                let (magnitude, sign) =
                    (self.binary_imm(Op::And, value, 0x7fff), self.binary_imm(Op::And, operands[1][0], 0x8000));
                return [self.binary(Op::Or, magnitude, sign)].into();
            }
            _ => {}
        }
        // A float has enough digits for one operation to round as if it were done directly, unless that is fused.
        let wide = if op == Op::Fma { Type::DOUBLE } else { Type::FLOAT };
        let operands: Parts =
            operands.iter().flat_map(|value| self.convert_float(Opcode::FpExt, ty, wide, value)).collect();
        let result = self.builder.node(op, self.builder.ty(operands[0]), &operands);
        self.narrow_to_half(wide, ty, &[result])
    }

    /// A conversion from or to one of these types.
    pub(super) fn convert_half(&mut self, opcode: Opcode, from: Type, to: Type, value: &[Id]) -> Parts {
        if is_half(from) {
            let float = [self.widen_half(from, value[0])];
            return if to == Type::FLOAT {
                Parts::from(&float)
            } else {
                self.convert_float(opcode, Type::FLOAT, to, &float)
            };
        }
        if from.is_float() {
            return self.narrow_to_half(from, to, value);
        }
        let double = self.convert_float(opcode, from, Type::DOUBLE, value);
        self.narrow_to_half(Type::DOUBLE, to, &double)
    }
}
