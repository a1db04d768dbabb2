//! Expansions that take too many steps to be written as a tree in `base/expansions.td`.

use super::Builder;
use crate::select::graph::{Id, is_integer, width};
use crate::target::{Condition, Op, Ty};

/// The low half of every group of `2 * size` bits.
fn alternating(size: u32) -> i64 {
    (u64::MAX / ((1 << size) + 1)) as i64
}

impl Builder<'_> {
    pub(super) fn expand_with_bit_tricks(&mut self, op: Op, ty: Ty, [left, right, ..]: [Id; 4]) -> Option<Id> {
        let operand = self.ty(left);
        Some(match op {
            Op::Bitcast => self.through_memory(ty, &[left]),
            Op::Fneg | Op::Fabs | Op::Fcopysign if matches!(ty, Ty::F32 | Ty::F64 | Ty::F80 | Ty::F128) => {
                self.change_sign(op, left, right)
            }
            Op::Uitofp if matches!(ty, Ty::F32 | Ty::F64 | Ty::F80) => self.unsigned_to_float(ty, left),
            Op::Fptoui if ty == Ty::I32 && operand == Ty::F80 || matches!(operand, Ty::F32 | Ty::F64) => {
                self.float_to_unsigned(ty, left)
            }
            Op::Sitofp if operand == Ty::I32 && self.can.is_legal(op, ty, Ty::I64) => {
                let wide = self.resize(left, Ty::I64, true);
                self.node(op, ty, &[wide])
            }
            _ if !is_integer(ty) => return None,
            Op::Sext8 | Op::Sext16 => {
                let spare = i64::from(width(ty)) - if op == Op::Sext8 { 8 } else { 16 };
                let amount = self.int(ty, spare);
                let raised = self.binary(Op::Shl, left, amount);
                // Not through `node`, which would rewrite it back.
                self.required(Op::Ashr, ty, &[raised, amount])
            }
            Op::Popcount => self.count_ones(left),
            Op::Clz => self.count_leading_zeros(left),
            Op::Bswap => self.swap_groups(left, 8, width(ty)),
            Op::Bitreverse => {
                let bytes = self.unary(Op::Bswap, left);
                self.swap_groups(bytes, 1, 8)
            }
            Op::Umulhi | Op::Smulhi if ty == Ty::I32 => {
                let [left, right] = [left, right].map(|value| self.resize(value, Ty::I64, op == Op::Smulhi));
                let product = self.binary(Op::Mul, left, right);
                let high = self.binary_imm(Op::Lshr, product, 32);
                self.resize(high, ty, false)
            }
            _ => return None,
        })
    }

    /// Swaps neighbouring groups of `from` bits, then of twice as many, while they are smaller than `until`.
    fn swap_groups(&mut self, mut value: Id, from: u32, until: u32) -> Id {
        for size in (from.ilog2()..until.ilog2()).map(|log| 1 << log) {
            let low = self.binary_imm(Op::And, value, alternating(size));
            let raised = self.binary_imm(Op::Shl, low, size.into());
            let lowered = self.binary_imm(Op::Lshr, value, size.into());
            let high = self.binary_imm(Op::And, lowered, alternating(size));
            value = self.binary(Op::Or, raised, high);
        }
        value
    }

    fn count_ones(&mut self, value: Id) -> Id {
        let shifted = self.binary_imm(Op::Lshr, value, 1);
        let odd = self.binary_imm(Op::And, shifted, alternating(1));
        let pairs = self.binary(Op::Sub, value, odd);
        let shifted = self.binary_imm(Op::Lshr, pairs, 2);
        let [low, high] = [pairs, shifted].map(|half| self.binary_imm(Op::And, half, alternating(2)));
        let nibbles = self.binary(Op::Add, low, high);
        let shifted = self.binary_imm(Op::Lshr, nibbles, 4);
        let sums = self.binary(Op::Add, nibbles, shifted);
        let bytes = self.binary_imm(Op::And, sums, alternating(4));
        let total = self.binary_imm(Op::Mul, bytes, 0x0101_0101_0101_0101);
        self.binary_imm(Op::Lshr, total, (width(self.ty(value)) - 8).into())
    }

    fn count_leading_zeros(&mut self, mut value: Id) -> Id {
        for log in 0..width(self.ty(value)).ilog2() {
            let shifted = self.binary_imm(Op::Lshr, value, 1 << log);
            value = self.binary(Op::Or, value, shifted);
        }
        let zeros = self.binary_imm(Op::Xor, value, -1);
        self.unary(Op::Popcount, zeros)
    }

    /// The bits of a float as integers, the one with its sign last, and the position of that sign.
    fn float_words(&mut self, value: Id) -> (super::Parts, u32) {
        match self.ty(value) {
            Ty::F32 => ([self.bitcast(Ty::I32, value)].into_iter().collect(), 31),
            Ty::F64 => ([self.bitcast(Ty::I64, value)].into_iter().collect(), 63),
            ty => (self.split_wide_register(value).into_iter().collect(), if ty == Ty::F80 { 15 } else { 63 }),
        }
    }

    fn change_sign(&mut self, op: Op, value: Id, source: Id) -> Id {
        let (mut words, position) = self.float_words(value);
        let last = words.len() - 1;
        let source = (op == Op::Fcopysign).then(|| self.float_words(source).0[last]);
        words[last] = self.change_sign_bit(op, words[last], source, position);
        if last == 0 { self.bitcast(self.ty(value), words[0]) } else { self.through_memory(self.ty(value), &words) }
    }

    /// Does `Fneg`, `Fabs` or `Fcopysign` on the integer that has a float's sign at bit `position`.
    pub fn change_sign_bit(&mut self, op: Op, word: Id, source: Option<Id>, position: u32) -> Id {
        let sign = 1i64 << position;
        if op == Op::Fneg {
            return self.binary_imm(Op::Xor, word, sign);
        }
        let magnitude = self.binary_imm(Op::And, word, !sign);
        source.map_or(magnitude, |source| {
            let sign = self.binary_imm(Op::And, source, sign);
            self.binary(Op::Or, magnitude, sign)
        })
    }

    fn unsigned_to_float(&mut self, ty: Ty, value: Id) -> Id {
        let wide = self.resize(value, Ty::I64, false);
        let as_signed = self.node(Op::Sitofp, ty, &[wide]);
        if self.is_non_negative(wide) {
            return as_signed;
        }
        let large = if ty == Ty::F80 {
            // This format holds every 64-bit integer, so adding 2^64 is exact.
            let wrap = self.constant_bits(ty, 0x403f_8000_0000_0000_0000);
            self.binary(Op::Fadd, as_signed, wrap)
        } else {
            // Halving keeps the lowest bit sticky, so the result is rounded only once.
            let half = self.binary_imm(Op::Lshr, wide, 1);
            let sticky = self.binary_imm(Op::And, wide, 1);
            let half = self.binary(Op::Or, half, sticky);
            let half = self.node(Op::Sitofp, ty, &[half]);
            self.binary(Op::Fadd, half, half)
        };
        let is_large = self.compare_imm(Condition::Slt, wide, 0);
        self.choose(is_large, large, as_signed)
    }

    fn float_to_unsigned(&mut self, ty: Ty, value: Id) -> Id {
        let small = self.node(Op::Fptosi, Ty::I64, &[value]);
        if ty == Ty::I32 {
            return self.resize(small, ty, false);
        }
        let float = self.ty(value);
        let limit = 2f64.powi(63);
        let bits = if float == Ty::F32 { (limit as f32).to_bits().into() } else { limit.to_bits() };
        let limit = self.constant_bits(float, bits.into());
        let excess = self.binary(Op::Fsub, value, limit);
        let excess = self.node(Op::Fptosi, Ty::I64, &[excess]);
        let large = self.binary_imm(Op::Xor, excess, i64::MIN);
        let is_large = self.compare_floats(Condition::Foge, value, limit);
        self.choose(is_large, large, small)
    }
}
