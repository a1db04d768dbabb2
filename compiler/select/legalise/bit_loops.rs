//! Operations on integers that take a turn of a loop for each bit, where the target has no instruction.

use super::Legaliser;
use crate::ir::{IntPredicate, Opcode, Type};
use crate::select::build::{Parts, Test};
use crate::select::graph::Id;
use crate::target::Op;

const GOES_ON: f32 = 0.9;

impl Legaliser<'_> {
    /// `DepositBits` or `ExtractBits`.
    pub(super) fn move_masked_bits(&mut self, op: Op, ty: Type, value: &[Id], mask: &[Id]) -> Parts {
        let part = self.ty(value[0]);
        if value.len() == 1 && self.can.is_legal(op, part, part) {
            let mask = self.zero_extend(mask[0], ty.bits());
            return [self.binary(op, value[0], mask)].into();
        }
        let (zero, one, count) = (self.zero_parts(ty), self.integer_constant(ty, 1), value.len());
        let state = self.repeat(&[&zero, mask, &one].concat(), GOES_ON, |this, state| {
            let (result, mask, packed) = (&state[..count], &state[count..2 * count], &state[2 * count..]);
            let negated = this.integer_binary(Opcode::Sub, ty, &zero, mask);
            let spread = this.integer_binary(Opcode::And, ty, mask, &negated);
            let (from, to) = if op == Op::DepositBits { (packed, &spread[..]) } else { (&spread[..], packed) };
            let bit = this.integer_binary(Opcode::And, ty, value, from);
            let is_set = this.is_nonzero(ty, &bit);
            let moved = this.choose_parts(is_set, to, &zero);
            let result = this.integer_binary(Opcode::Or, ty, result, &moved);
            let mask = this.integer_binary(Opcode::Xor, ty, mask, &spread);
            let packed = this.integer_binary(Opcode::Add, ty, packed, packed);
            let again = this.is_nonzero(ty, &mask);
            ([result, mask, packed].into_iter().flatten().collect(), again)
        });
        state[..count].into()
    }

    /// It takes the same time for any factors, as cryptography needs.
    pub(super) fn carryless_product(&mut self, ty: Type, left: &[Id], right: &[Id]) -> Parts {
        let (zero, one, count) = (self.zero_parts(ty), self.integer_constant(ty, 1), left.len());
        let state = self.repeat(&[&zero[..], &one].concat(), GOES_ON, |this, state| {
            let (sum, position) = state.split_at(count);
            let bit = this.integer_binary(Opcode::And, ty, right, position);
            let term = this.integer_binary(Opcode::Mul, ty, left, &bit);
            let sum = this.integer_binary(Opcode::Xor, ty, sum, &term);
            let position = this.integer_binary(Opcode::Add, ty, position, position);
            let again = this.is_nonzero(ty, &position);
            (sum.into_iter().chain(position).collect(), again)
        });
        state[..count].into()
    }

    fn is_nonzero(&mut self, ty: Type, value: &[Id]) -> Test {
        let zero = self.zero_parts(ty);
        let differs = self.compare_integers(IntPredicate::Ne, ty, value, &zero);
        self.test(differs)
    }
}
