//! Integer arithmetic, comparisons and casts, for any width. What takes several words is in `wide`.

use super::Legaliser;
use super::parts::word_type;
use crate::ir::{IntPredicate, Opcode, Type};
use crate::select::build::Parts;
use crate::select::graph::{Id, width};
use crate::target::{Condition, Op, Ty};

pub fn condition_of(predicate: IntPredicate) -> Condition {
    use Condition::*;
    [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle][predicate as usize]
}

/// The operation of a binary instruction.
pub fn operation_of(opcode: Opcode) -> Op {
    use Op::*;
    const BINARY: [Op; 18] =
        [Add, Sub, Mul, Udiv, Sdiv, Urem, Srem, Shl, Lshr, Ashr, And, Or, Xor, Fadd, Fsub, Fmul, Fdiv, Frem];
    BINARY[opcode as usize - Opcode::Add as usize]
}

impl Legaliser<'_> {
    #[inline]
    pub(super) fn integer_binary(&mut self, opcode: Opcode, ty: Type, left: &[Id], right: &[Id]) -> Parts {
        let (op, bits) = (operation_of(opcode), ty.bits());
        match bits {
            32 | 64 => [self.binary(op, left[0], right[0])].into(),
            ..64 => [self.narrow_binary(op, bits, left[0], right[0])].into(),
            _ => self.wide_binary(op, bits, left, right),
        }
    }

    fn narrow_binary(&mut self, op: Op, bits: u32, left: Id, right: Id) -> Id {
        let (left, right) = match op {
            Op::Add | Op::Sub | Op::Mul if self.graph[right].op == Op::Constant => {
                (left, self.sign_extend(right, bits))
            }
            Op::Udiv | Op::Urem | Op::Lshr => (self.zero_extend(left, bits), self.zero_extend(right, bits)),
            Op::Sdiv | Op::Srem => (self.sign_extend(left, bits), self.sign_extend(right, bits)),
            Op::Ashr => (self.sign_extend(left, bits), self.zero_extend(right, bits)),
            Op::Shl => (left, self.zero_extend(right, bits)),
            _ => (left, right),
        };
        let result = self.binary(op, left, right);
        if bits == 1 && !matches!(op, Op::And | Op::Or | Op::Xor) { self.zero_extend(result, 1) } else { result }
    }

    #[inline]
    pub(super) fn compare_integers(&mut self, predicate: IntPredicate, ty: Type, left: &[Id], right: &[Id]) -> Id {
        let condition = condition_of(predicate);
        if ty.bits() > 64 {
            return self.wide_compare(condition, ty.bits(), left, right);
        }
        let test = self.compare_narrow(condition, left[0], right[0], ty.bits());
        self.set(test)
    }

    pub(super) fn cast(&mut self, opcode: Opcode, from: Type, to: Type, value: &[Id]) -> Parts {
        match opcode {
            Opcode::Trunc | Opcode::ZExt | Opcode::SExt => {
                self.change_width(value, from.bits(), to.bits(), opcode == Opcode::SExt)
            }
            Opcode::PtrToInt | Opcode::IntToPtr | Opcode::AddrSpaceCast => {
                // An integer must not follow the reference that it was made from when that moves.
                let leaves_heap = self.func.is_managed && from.is_reference() && !self.graph[value[0]].floats;
                let value = if leaves_heap { [self.opaque_copy(value[0])].into() } else { Parts::from(value) };
                self.change_width(&value, from.bits(), to.bits(), false)
            }
            Opcode::Bitcast if from.is_float() || to.is_float() => {
                let bits = self.bits_of(from, value);
                self.with_bits(to, &bits)
            }
            Opcode::Bitcast => value.into(),
            _ => self.convert_float(opcode, from, to, value),
        }
    }

    /// Truncates or extends an integer.
    #[inline]
    pub(super) fn change_width(&mut self, value: &[Id], from: u32, to: u32, signed: bool) -> Parts {
        if to > 64 {
            return self.wide_extend(value, from, to, signed);
        }
        let ty = word_type(to);
        let result = if to <= from {
            let low = self.resize(value[0], ty, false);
            if to == 1 { self.zero_extend(low, 1) } else { low }
        } else {
            let extended = self.extend(value[0], from, signed);
            self.resize(extended, ty, signed)
        };
        [result].into()
    }

    /// An index or a size of any width, as an i64.
    pub(super) fn as_word(&mut self, value: crate::ir::Value, signed: bool) -> Id {
        let (parts, bits) = (self.parts(value), self.func.ty(value).bits());
        self.change_width(&parts, bits, 64, signed)[0]
    }

    pub(super) fn integer_constant(&mut self, ty: Type, value: i64) -> Parts {
        let word = self.int(Ty::I64, value);
        self.change_width(&[word], 64, ty.bits(), true)
    }

    pub(super) fn extreme(&mut self, predicate: IntPredicate, ty: Type, left: &[Id], right: &[Id]) -> Parts {
        if ty.bits() > 64 {
            let keeps_left = self.compare_integers(predicate, ty, left, right);
            let test = self.test(keeps_left);
            return self.choose_parts(test, left, right);
        }
        let op = match predicate {
            IntPredicate::Slt => Op::Smin,
            IntPredicate::Sgt => Op::Smax,
            IntPredicate::Ult => Op::Umin,
            _ => Op::Umax,
        };
        let [left, right] = [left[0], right[0]].map(|value| self.extend(value, ty.bits(), predicate.is_signed()));
        let result = self.binary(op, left, right);
        self.change_width(&[result], width(self.ty(result)), ty.bits(), false)
    }

    pub(super) fn absolute(&mut self, ty: Type, value: &[Id]) -> Parts {
        if (2..=64).contains(&ty.bits()) {
            let value = self.sign_extend(value[0], ty.bits());
            return [self.unary(Op::Abs, value)].into();
        }
        let zero = self.zero_parts(ty);
        let negated = self.integer_binary(Opcode::Sub, ty, &zero, value);
        self.extreme(IntPredicate::Sgt, ty, value, &negated)
    }

    /// `op` is `Clz`, `Ctz`, their forms that may ignore zero, or `Popcount`.
    pub(super) fn count_bits(&mut self, op: Op, ty: Type, value: &[Id]) -> Parts {
        let bits = ty.bits();
        if bits > 64 {
            return self.wide_count_bits(op, bits, value);
        }
        let spare = width(self.ty(value[0])) - bits;
        let count = match op {
            Op::Ctz if spare > 0 => {
                let stopped = self.binary_imm(Op::Or, value[0], 1 << bits);
                self.unary(Op::CtzNonzero, stopped)
            }
            Op::Ctz | Op::CtzNonzero => self.unary(op, value[0]),
            _ => {
                let clean = self.zero_extend(value[0], bits);
                let count = self.unary(op, clean);
                if op == Op::Popcount { count } else { self.binary_imm(Op::Sub, count, spare.into()) }
            }
        };
        self.change_width(&[count], bits + spare, bits, false)
    }

    /// `op` is `Bswap` or `Bitreverse`.
    pub(super) fn reverse(&mut self, op: Op, ty: Type, value: &[Id]) -> Parts {
        let reversed: Parts = value.iter().rev().map(|&word| self.unary(op, word)).collect();
        let whole = Type::int(width(self.ty(value[0])) * value.len() as u32);
        let spare = self.integer_constant(whole, (whole.bits() - ty.bits()).into());
        self.integer_binary(Opcode::LShr, whole, &reversed, &spare)
    }

    /// Shifts `high` and `low` as one number, and keeps the high half if it goes left, or else the low one.
    pub(super) fn funnel_shift(&mut self, goes_left: bool, ty: Type, [high, low, amount]: [&[Id]; 3]) -> Parts {
        let bits = ty.bits();
        if bits == 32 || bits == 64 {
            if let Some(amount) = self.graph.unsigned(amount[0]).map(|amount| amount as u32 % bits) {
                let amount = if goes_left { amount } else { bits - amount };
                return [self.funnel_left(high[0], low[0], amount)].into();
            }
            if high == low {
                return [self.binary(if goes_left { Op::Rotl } else { Op::Rotr }, high[0], amount[0])].into();
            }
        }
        if bits == 1 {
            return if goes_left { high.into() } else { low.into() };
        }
        let [one, last, size] = [1, bits - 1, bits].map(|number| self.integer_constant(ty, number.into()));
        let amount = self.integer_binary(Opcode::URem, ty, amount, &size);
        let rest = self.integer_binary(Opcode::Sub, ty, &last, &amount);
        let ((toward, kept), (away, entering)) = if goes_left {
            ((Opcode::Shl, high), (Opcode::LShr, low))
        } else {
            ((Opcode::LShr, low), (Opcode::Shl, high))
        };
        let kept = self.integer_binary(toward, ty, kept, &amount);
        // In two steps, since a shift by the whole width is undefined.
        let entering = self.integer_binary(away, ty, entering, &one);
        let entering = self.integer_binary(away, ty, &entering, &rest);
        self.integer_binary(Opcode::Or, ty, &kept, &entering)
    }

    /// The high word of two, after a shift to the left by at most one word.
    pub(super) fn funnel_left(&mut self, high: Id, low: Id, amount: u32) -> Id {
        let ty = self.ty(high);
        match amount {
            0 => high,
            _ if amount == width(ty) => low,
            _ if high == low => self.binary_imm(Op::Rotl, high, amount.into()),
            _ if self.graph[high].op == Op::Constant || self.graph[low].op == Op::Constant => {
                let high = self.binary_imm(Op::Shl, high, amount.into());
                let low = self.binary_imm(Op::Lshr, low, (width(ty) - amount).into());
                self.binary(Op::Or, high, low)
            }
            _ => {
                let amount = self.int(ty, amount.into());
                self.node(Op::Fshl, ty, &[high, low, amount])
            }
        }
    }
}
