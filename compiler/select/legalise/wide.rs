//! Integers of more than 64 bits, as arithmetic on their words.

use super::Legaliser;
use crate::ir::{IntPredicate, Opcode, Type};
use crate::select::build::Parts;
use crate::select::graph::Id;
use crate::target::{Condition, Op, Ty};

/// The most words that are multiplied, which takes code quadratic in their number.
const MAX_PRODUCT_WORDS: usize = 256;

impl Legaliser<'_> {
    /// Makes the bits of the last word that are beyond the integer's width a true extension.
    pub(super) fn clean_top(&mut self, value: &[Id], bits: u32, signed: bool) -> Parts {
        let (mut words, last) = (Parts::from(value), value.len() - 1);
        let top = self.extend(words[last], bits - 64 * last as u32, signed);
        words[last] = self.resize(top, Ty::I64, signed);
        words
    }

    fn extension_word(&mut self, top: Id, signed: bool) -> Id {
        if signed { self.binary_imm(Op::Ashr, top, 63) } else { self.int(Ty::I64, 0) }
    }

    pub(super) fn wide_extend(&mut self, value: &[Id], from: u32, to: u32, signed: bool) -> Parts {
        let count = to.div_ceil(64) as usize;
        if to <= from {
            return value[..count].into();
        }
        let mut words = self.clean_top(value, from, signed);
        let fill = self.extension_word(words[words.len() - 1], signed);
        words.resize(count, fill);
        words
    }

    pub(super) fn wide_binary(&mut self, op: Op, bits: u32, left: &[Id], right: &[Id]) -> Parts {
        match op {
            Op::Add | Op::Sub => self.wide_sum(op, left, right),
            Op::Mul => self.wide_product(left, right),
            Op::Shl => self.wide_shift(op, left, right[0]),
            Op::Lshr | Op::Ashr => {
                let clean = self.clean_top(left, bits, op == Op::Ashr);
                self.wide_shift(op, &clean, right[0])
            }
            Op::Udiv | Op::Urem | Op::Sdiv | Op::Srem => self.wide_divide(op, bits, left, right),
            _ => left.iter().zip(right).map(|(&left, &right)| self.binary(op, left, right)).collect(),
        }
    }

    /// A sum or difference of words, and whether it wrapped.
    fn with_carry(&mut self, op: Op, left: Id, right: Id) -> (Id, Id) {
        let result = self.binary(op, left, right);
        let wrapped = match (op, self.graph.constant(left), self.graph.constant(right)) {
            (_, _, Some(0)) | (Op::Add, Some(0), _) => self.int(Ty::I32, 0),
            (Op::Add, ..) => self.set_if(Condition::Ult, result, left),
            _ => self.set_if(Condition::Ult, left, right),
        };
        (result, self.resize(wrapped, Ty::I64, false))
    }

    fn wide_sum(&mut self, op: Op, left: &[Id], right: &[Id]) -> Parts {
        if let (Ok(left), Ok(right)) = (left.try_into(), right.try_into())
            && let Some(words) = self.carrying(op, left, right)
        {
            return words[..].into();
        }
        let mut carry = self.int(Ty::I64, 0);
        let word = |(&left, &right): (&Id, &Id)| {
            let (partial, first) = self.with_carry(op, left, right);
            let (word, second) = self.with_carry(op, partial, carry);
            carry = self.binary(Op::Or, first, second);
            word
        };
        left.iter().zip(right).map(word).collect()
    }

    fn wide_product(&mut self, left: &[Id], right: &[Id]) -> Parts {
        if left.len() > MAX_PRODUCT_WORDS {
            self.refuse(format!("multiplication of more than {} bits is not supported", MAX_PRODUCT_WORDS * 64));
            return left.into();
        }
        if let ([left_low, left_high], [right_low, right_high]) = (left, right)
            && [(left_low, left_high), (right_low, right_high)]
                .iter()
                .all(|&(&low, &high)| self.graph.with_constant(high, Op::Ashr) == Some((low, 63)))
        {
            return self.whole_product(Op::Smulhi, *left_low, *right_low)[..].into();
        }
        let zero = self.int(Ty::I64, 0);
        let mut product: Parts = smallvec::from_elem(zero, left.len());
        for (row, &factor) in left.iter().enumerate() {
            let mut carry = zero;
            for ((&other, word), above) in right.iter().zip(&mut product[row..]).zip((0..left.len() - row).rev()) {
                let [low, high] = match above {
                    0 => [self.binary(Op::Mul, factor, other), zero],
                    _ => self.whole_product(Op::Umulhi, factor, other),
                };
                let (partial, first) = self.with_carry(Op::Add, *word, low);
                let (sum, second) = self.with_carry(Op::Add, partial, carry);
                let high = self.binary(Op::Add, high, first);
                (*word, carry) = (sum, self.binary(Op::Add, high, second));
            }
        }
        product
    }

    fn wide_shift(&mut self, op: Op, value: &[Id], amount: Id) -> Parts {
        let fill = self.extension_word(value[value.len() - 1], op == Op::Ashr);
        let step: isize = if op == Op::Shl { -1 } else { 1 };
        // The word that lands at `index` after a shift by `words` words.
        let source = |value: &[Id], index: usize, words: usize| {
            index.checked_add_signed(step * words as isize).and_then(|index| value.get(index)).copied().unwrap_or(fill)
        };
        let indices = 0..value.len();
        if let Some(amount) = self.graph.unsigned(amount) {
            let (words, bits) = ((amount / 64).min(value.len() as u64) as usize, amount as u32 % 64);
            let word = |index| match (source(value, index, words), source(value, index, words + 1)) {
                (kept, entering) if op == Op::Shl => self.funnel_left(kept, entering, bits),
                (kept, _) if index + words + 1 == value.len() => self.binary_imm(op, kept, bits.into()),
                (kept, entering) => self.funnel_left(entering, kept, 64 - bits),
            };
            return indices.map(word).collect();
        }
        let mut value = Parts::from(value);
        for words in (0..).map(|log| 1usize << log).take_while(|&words| words < indices.end) {
            let bit = self.binary_imm(Op::And, amount, words as i64 * 64);
            let test = self.test(bit);
            value =
                indices.clone().map(|index| self.choose(test, source(&value, index, words), value[index])).collect();
        }
        let amount = [self.binary_imm(Op::And, amount, 63)];
        let word = |index: usize| {
            let (kept, entering) = ([value[index]], [source(&value, index, 1)]);
            match op {
                Op::Shl if index == 0 => self.binary(op, kept[0], amount[0]),
                Op::Shl => self.funnel_shift(true, Type::I64, [&kept, &entering, &amount])[0],
                _ if index + 1 == value.len() => self.binary(op, kept[0], amount[0]),
                _ => self.funnel_shift(false, Type::I64, [&entering, &kept, &amount])[0],
            }
        };
        indices.map(word).collect()
    }

    fn wide_divide(&mut self, op: Op, bits: u32, left: &[Id], right: &[Id]) -> Parts {
        let signed = matches!(op, Op::Sdiv | Op::Srem);
        let (left, right) = (self.clean_top(left, bits, signed), self.clean_top(right, bits, signed));
        let ty = Type::int(left.len() as u32 * 64);
        let is_small = right[1..].iter().all(|&word| self.graph.constant(word) == Some(0));
        if let Some(divisor) =
            self.graph.unsigned(right[0]).filter(|divisor| is_small && !signed && divisor.is_power_of_two())
        {
            let (opcode, operand) = if op == Op::Udiv {
                (Opcode::LShr, divisor.trailing_zeros().into())
            } else {
                (Opcode::And, divisor - 1)
            };
            let operand = self.scalar_constant(ty, &[operand]);
            return self.integer_binary(opcode, ty, &left, &operand);
        }
        if left.len() == 2 {
            let name = match op {
                Op::Udiv => "__udivti3",
                Op::Urem => "__umodti3",
                Op::Sdiv => "__divti3",
                _ => "__modti3",
            };
            return self.call_library_with(name, &[&left, &right], &[Ty::I64; 2]);
        }
        let [dividend, divisor] =
            [&left, &right].map(|value| if signed { self.absolute(ty, value) } else { value.clone() });
        let (quotient, remainder) = self.long_division(ty, &dividend, &divisor);
        let top = left.len() - 1;
        let (magnitude, sign) = match op {
            Op::Udiv => return quotient,
            Op::Urem => return remainder,
            Op::Sdiv => (quotient, self.binary(Op::Xor, left[top], right[top])),
            _ => (remainder, left[top]),
        };
        let zero = self.zero_parts(ty);
        let (negated, is_negative) =
            (self.wide_sum(Op::Sub, &zero, &magnitude), self.compare_imm(Condition::Slt, sign, 0));
        self.choose_parts(is_negative, &negated, &magnitude)
    }

    /// The quotient and remainder, a bit at a time. The dividend leaves its register as the quotient enters it.
    fn long_division(&mut self, ty: Type, dividend: &[Id], divisor: &[Id]) -> (Parts, Parts) {
        let (count, zero) = (dividend.len(), self.int(Ty::I64, 0));
        // The remainder has a spare word, for the bit that doubling it may push out.
        let divisor: Parts = divisor.iter().copied().chain([zero]).collect();
        let steps = self.int(Ty::I64, ty.bits().into());
        let initial: Parts =
            dividend.iter().copied().chain(std::iter::repeat_n(zero, count + 1)).chain([steps]).collect();
        let state = self.repeat(&initial, 0.99, |this, state| {
            let one = this.int(Ty::I64, 1);
            let mut next = this.wide_shift(Op::Shl, &state[..=2 * count], one);
            let fits = this.compare_integers(IntPredicate::Uge, Type::int(ty.bits() + 64), &next[count..], &divisor);
            let (reduced, test) = (this.wide_sum(Op::Sub, &next[count..], &divisor), this.test(fits));
            let remainder = this.choose_parts(test, &reduced, &next[count..]);
            next[count..].copy_from_slice(&remainder);
            let bit = this.resize(fits, Ty::I64, false);
            next[0] = this.binary(Op::Or, next[0], bit);
            let left = this.binary_imm(Op::Sub, state[2 * count + 1], 1);
            next.push(left);
            (next, this.test(left))
        });
        (state[..count].into(), state[count..2 * count].into())
    }

    pub(super) fn wide_compare(&mut self, condition: Condition, bits: u32, left: &[Id], right: &[Id]) -> Id {
        use Condition::*;
        let (unsigned, signed) = match condition {
            Slt => (Ult, true),
            Sge => (Uge, true),
            Sgt => (Ugt, true),
            Sle => (Ule, true),
            _ => (condition, false),
        };
        let (left, right) = (self.clean_top(left, bits, signed), self.clean_top(right, bits, signed));
        let last = left.len() - 1;
        if matches!(condition, Eq | Ne) {
            let zero = self.int(Ty::I64, 0);
            let differences = left.iter().zip(&right).fold(zero, |so_far, (&left, &right)| {
                let difference = self.binary(Op::Xor, left, right);
                self.binary(Op::Or, so_far, difference)
            });
            return self.set_if(condition, differences, zero);
        }
        if matches!(condition, Slt | Sge) && right[..last].iter().all(|&word| self.graph.constant(word) == Some(0)) {
            return self.set_if(condition, left[last], right[last]);
        }
        let mut outcome = self.set_if(unsigned, left[0], right[0]);
        for index in 1..=last {
            let here = self.set_if(if index == last { condition } else { unsigned }, left[index], right[index]);
            let is_tie = self.compare(Eq, left[index], right[index]);
            outcome = self.choose(is_tie, outcome, here);
        }
        outcome
    }

    pub(super) fn wide_count_bits(&mut self, op: Op, bits: u32, value: &[Id]) -> Parts {
        let mut words = self.clean_top(value, bits, false);
        let is_leading = matches!(op, Op::Clz | Op::ClzNonzero);
        let spare = if is_leading { words.len() as i64 * 64 - i64::from(bits) } else { 0 };
        let mut count = self.int(Ty::I64, if op == Op::Popcount { 0 } else { bits.into() });
        if is_leading {
            words.reverse();
        }
        for (index, &word) in words.iter().enumerate().rev() {
            count = if op == Op::Popcount {
                let ones = self.unary(op, word);
                self.binary(Op::Add, count, ones)
            } else {
                let zeros = self.unary(if is_leading { Op::ClzNonzero } else { Op::CtzNonzero }, word);
                let (zeros, has_ones) = (self.offset(zeros, index as i64 * 64 - spare), self.test(word));
                self.choose(has_ones, zeros, count)
            };
        }
        self.wide_extend(&[count], 64, bits, false)
    }
}
