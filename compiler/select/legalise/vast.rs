//! Conversions between floats and integers of more than 128 bits, which no library has: the leading bits go through
//! 128, and a power of two makes up for the rest.

use super::Legaliser;
use super::format::Format;
use crate::ir::{IntPredicate, Opcode, Type, TypeKind};
use crate::select::build::Parts;
use crate::select::graph::Id;
use crate::target::Op;

/// How many leading bits are converted: more than any float holds, and few enough for an i128 of either sign.
const KEPT_BITS: i64 = 126;

impl Legaliser<'_> {
    pub(super) fn convert_vast(&mut self, opcode: Opcode, from: Type, to: Type, value: &[Id]) -> Parts {
        if [from, to].iter().any(|ty| ty.kind() == TypeKind::PpcFp128) {
            return self.unsupported("conversion between ppc_fp128 and an integer of more than 128 bits", to);
        }
        if to.is_int() {
            self.float_to_vast(from, to, value)
        } else {
            self.vast_to_float(opcode == Opcode::SiToFp, from, to, value)
        }
    }

    /// Two to the power of an i64, or infinity if that is too large.
    fn variable_power_of_two(&mut self, ty: Type, exponent: Id) -> Parts {
        let (format, integer) = (Format::of(ty), Type::int(ty.bits()));
        let biased = self.offset(exponent, (format.max_exponent() / 2) as i64);
        let biased = self.binary_imm(Op::Smin, biased, format.max_exponent() as i64);
        let biased = self.change_width(&[biased], 64, ty.bits(), false);
        let position = self.integer_constant(integer, format.exponent_position.into());
        let field = self.integer_binary(Opcode::Shl, integer, &biased, &position);
        let leading_one = self.scalar_constant(integer, &[format.with_exponent(0) as u64]);
        let bits = self.integer_binary(Opcode::Or, integer, &field, &leading_one);
        self.with_bits(ty, &bits)
    }

    fn vast_to_float(&mut self, signed: bool, from: Type, to: Type, value: &[Id]) -> Parts {
        let magnitude = if signed { self.absolute(from, value) } else { value.into() };
        let leading_zeros = self.count_bits(Op::Clz, from, &magnitude)[0];
        let excess = self.negate(leading_zeros);
        let excess = self.offset(excess, i64::from(from.bits()) - KEPT_BITS);
        let dropped = self.binary_imm(Op::Smax, excess, 0);
        let amount = self.change_width(&[dropped], 64, from.bits(), false);
        let mut kept = self.integer_binary(Opcode::LShr, from, &magnitude, &amount);
        // The lowest bit says whether any that were dropped were set, so that the result is rounded only once.
        let back = self.integer_binary(Opcode::Shl, from, &kept, &amount);
        let is_inexact = self.compare_integers(IntPredicate::Ne, from, &back, &magnitude);
        let sticky = self.change_width(&[is_inexact], 1, 64, false)[0];
        kept[0] = self.binary(Op::Or, kept[0], sticky);
        let leading = self.convert_float(Opcode::UiToFp, Type::I128, to, &kept[..2]);
        let scale = self.variable_power_of_two(to, dropped);
        let result = self.float_binary(Opcode::FMul, to, &leading, &scale);
        if !signed {
            return result;
        }
        let (zero, negated) = (self.zero_parts(from), self.negate_float(to, &result));
        let is_negative = self.compare_integers(IntPredicate::Slt, from, value, &zero);
        let test = self.test(is_negative);
        self.choose_parts(test, &negated, &result)
    }

    fn float_to_vast(&mut self, from: Type, to: Type, value: &[Id]) -> Parts {
        let (format, integer) = (Format::of(from), Type::int(from.bits()));
        let (bits, position) =
            (self.bits_of(from, value), self.integer_constant(integer, format.exponent_position.into()));
        let field = self.integer_binary(Opcode::LShr, integer, &bits, &position);
        let field = self.change_width(&field, from.bits(), 64, false)[0];
        let biased = self.binary_imm(Op::And, field, format.max_exponent() as i64);
        let excess = self.offset(biased, -((format.max_exponent() / 2) as i64) - KEPT_BITS);
        let dropped = self.binary_imm(Op::Smax, excess, 0);
        let exponent = self.negate(dropped);
        let scale = self.variable_power_of_two(from, exponent);
        let scaled = self.float_binary(Opcode::FMul, from, value, &scale);
        let leading = self.convert_float(Opcode::FpToSi, from, Type::I128, &scaled);
        let leading = self.change_width(&leading, 128, to.bits(), true);
        let amount = self.change_width(&[dropped], 64, to.bits(), false);
        self.integer_binary(Opcode::Shl, to, &leading, &amount)
    }
}
