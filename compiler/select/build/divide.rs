//! Division by a constant, as multiplication by its reciprocal (Granlund and Montgomery, 1994).

use super::Builder;
use crate::select::graph::{Id, low_bits, width};
use crate::target::{Op, Ty};

/// The least `shift` from `from` on, with its `multiplier`, for which `x * multiplier >> shift` is `x / divisor` for
/// every `x` of `bits` bits. The divisor is below 2^63 and no power of two.
fn reciprocal(divisor: u64, bits: u32, from: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let mut shift = from.max(bits);
    loop {
        let multiplier = (1u128 << shift).div_ceil(divisor);
        if multiplier * divisor - (1 << shift) <= 1 << (shift - bits) {
            return (multiplier, shift);
        }
        shift += 1;
    }
}

impl Builder<'_> {
    pub(super) fn divide_by_constant(&mut self, op: Op, value: Id, divisor: i64) -> Option<Id> {
        let is_signed = matches!(op, Op::Sdiv | Op::Srem) && !(divisor > 0 && self.is_non_negative(value));
        let wants_remainder = matches!(op, Op::Srem | Op::Urem);
        let unsigned = divisor as u64 & low_bits(width(self.ty(value)));
        if !is_signed && wants_remainder && unsigned.is_power_of_two() {
            return Some(self.binary_imm(Op::And, value, divisor.wrapping_sub(1)));
        }
        let quotient =
            if is_signed { self.signed_quotient(value, divisor) } else { self.unsigned_quotient(value, unsigned)? };
        if !wants_remainder {
            return Some(quotient);
        }
        let product = self.binary_imm(Op::Mul, quotient, divisor);
        Some(self.binary(Op::Sub, value, product))
    }

    fn unsigned_quotient(&mut self, value: Id, divisor: u64) -> Option<Id> {
        if divisor.is_power_of_two() {
            return Some(self.binary_imm(Op::Lshr, value, divisor.trailing_zeros().into()));
        }
        let (ty, bits) = (self.ty(value), 64 - self.graph.zeros(value).leading_ones());
        let width = width(ty);
        if divisor >> (width - 1) != 0 {
            return None;
        }
        let (multiplier, shift) = reciprocal(divisor, bits, 0);
        let product_bits = 128 - multiplier.leading_zeros() + bits;
        if product_bits <= 64 && shift < 64 {
            let wide = self.resize(value, if product_bits <= 32 && shift < 32 { ty } else { Ty::I64 }, false);
            let product = self.binary_imm(Op::Mul, wide, multiplier as i64);
            let quotient = self.binary_imm(Op::Lshr, product, shift.into());
            return Some(self.resize(quotient, ty, false));
        }
        let wide = self.resize(value, Ty::I64, false);
        let (multiplier, shift) = reciprocal(divisor, bits, 64);
        let high = self.binary_imm(Op::Umulhi, wide, multiplier as i64);
        let quotient = if multiplier >> 64 == 0 {
            self.binary_imm(Op::Lshr, high, (shift - 64).into())
        } else {
            // The multiplier has a 65th bit, so the value is added once more, in a way that can't overflow.
            let difference = self.binary(Op::Sub, wide, high);
            let half = self.binary_imm(Op::Lshr, difference, 1);
            let mean = self.binary(Op::Add, half, high);
            self.binary_imm(Op::Lshr, mean, (shift - 65).into())
        };
        Some(self.resize(quotient, ty, false))
    }

    fn signed_quotient(&mut self, value: Id, divisor: i64) -> Id {
        let width = width(self.ty(value));
        let magnitude = divisor.unsigned_abs();
        let quotient = if magnitude == 1 {
            value
        } else if magnitude.is_power_of_two() {
            let log = magnitude.trailing_zeros();
            let sign = if log == 1 { value } else { self.binary_imm(Op::Ashr, value, (width - 1).into()) };
            let bias = self.binary_imm(Op::Lshr, sign, (width - log).into());
            let biased = self.binary(Op::Add, value, bias);
            self.binary_imm(Op::Ashr, biased, log.into())
        } else {
            let rounded_down = self.floored_product(value, magnitude);
            let is_negative = self.binary_imm(Op::Lshr, value, (width - 1).into());
            self.binary(Op::Add, rounded_down, is_negative)
        };
        if divisor < 0 { self.negate(quotient) } else { quotient }
    }

    /// A signed value times the reciprocal of `divisor`, rounded down.
    fn floored_product(&mut self, value: Id, divisor: u64) -> Id {
        if self.ty(value) == Ty::I32 {
            let (multiplier, shift) = reciprocal(divisor, 31, 32);
            let wide = self.resize(value, Ty::I64, true);
            let product = self.binary_imm(Op::Mul, wide, multiplier as i64);
            let scaled = self.binary_imm(Op::Ashr, product, shift.into());
            return self.resize(scaled, Ty::I32, true);
        }
        let (multiplier, shift) = reciprocal(divisor, 63, 64);
        let mut high = self.binary_imm(Op::Smulhi, value, multiplier as i64);
        if (multiplier as i64) < 0 {
            high = self.binary(Op::Add, high, value);
        }
        self.binary_imm(Op::Ashr, high, (shift - 64).into())
    }
}
