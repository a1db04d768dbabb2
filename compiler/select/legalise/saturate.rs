//! Arithmetic that notices overflow, and arithmetic that saturates.

use super::Legaliser;
use crate::ir::{IntPredicate, Opcode, Type};
use crate::select::build::{Parts, Test};
use crate::select::graph::Id;
use crate::target::{Condition, Op, Ty};

impl Legaliser<'_> {
    /// The wrapped result of `Add`, `Sub`, `Mul` or `Shl`, and whether it differs from the true one.
    pub(super) fn with_overflow(
        &mut self,
        opcode: Opcode,
        signed: bool,
        ty: Type,
        left: &[Id],
        right: &[Id],
    ) -> (Parts, Id) {
        let result = self.integer_binary(opcode, ty, left, right);
        let overflowed = match (opcode, signed) {
            (Opcode::Add, false) => self.compare_integers(IntPredicate::Ult, ty, &result, left),
            (Opcode::Sub, false) => self.compare_integers(IntPredicate::Ult, ty, left, right),
            (Opcode::Shl, _) => {
                let back = self.integer_binary(if signed { Opcode::AShr } else { Opcode::LShr }, ty, &result, right);
                self.compare_integers(IntPredicate::Ne, ty, &back, left)
            }
            _ => match self.overflow_flag(opcode, signed, ty, left[0], right[0]) {
                Some(test) => self.set(test),
                None if opcode == Opcode::Mul => self.product_overflows(signed, ty, left, right),
                None => {
                    // The result moves away from the left operand in the direction that the right one's sign says.
                    let zero = self.zero_parts(ty);
                    let falls = if opcode == Opcode::Add { IntPredicate::Slt } else { IntPredicate::Sgt };
                    let should_fall = self.compare_integers(falls, ty, right, &zero);
                    let fell = self.compare_integers(IntPredicate::Slt, ty, &result, left);
                    self.binary(Op::Xor, should_fall, fell)
                }
            },
        };
        (result, overflowed)
    }

    fn overflow_flag(&self, opcode: Opcode, signed: bool, ty: Type, left: Id, right: Id) -> Option<Test> {
        let op = match (opcode, signed) {
            (Opcode::Add, _) => Op::SaddOverflows,
            (Opcode::Sub, _) => Op::SsubOverflows,
            (_, true) => Op::SmulOverflows,
            (_, false) => Op::UmulOverflows,
        };
        let is_legal = matches!(ty.bits(), 32 | 64) && self.can.is_legal(op, Ty::Flags, self.ty(left));
        is_legal.then_some(Test { condition: Condition::Overflow, op, left, right })
    }

    fn product_overflows(&mut self, signed: bool, ty: Type, left: &[Id], right: &[Id]) -> Id {
        let (bits, double) = (ty.bits(), Type::int((ty.bits() * 2).min(Type::MAX_INT_BITS)));
        let [left, right] = [left, right].map(|value| self.change_width(value, bits, double.bits(), signed));
        let product = self.integer_binary(Opcode::Mul, double, &left, &right);
        let kept = self.change_width(&product, double.bits(), bits, signed);
        let kept = self.change_width(&kept, bits, double.bits(), signed);
        self.compare_integers(IntPredicate::Ne, double, &product, &kept)
    }

    /// The least and the greatest value of a type.
    pub(super) fn limits(&mut self, ty: Type, signed: bool) -> [Parts; 2] {
        let all_ones = self.integer_constant(ty, -1);
        if !signed {
            return [self.zero_parts(ty), all_ones];
        }
        let [one, last] = [1, ty.bits() - 1].map(|number| self.integer_constant(ty, number.into()));
        let least = self.integer_binary(Opcode::Shl, ty, &one, &last);
        let greatest = self.integer_binary(Opcode::Xor, ty, &least, &all_ones);
        [least, greatest]
    }

    pub(super) fn saturating(&mut self, opcode: Opcode, signed: bool, ty: Type, left: &[Id], right: &[Id]) -> Parts {
        let [least, greatest] = self.limits(ty, signed);
        let limit = if signed {
            let zero = self.zero_parts(ty);
            let is_negative = self.compare_integers(IntPredicate::Slt, ty, left, &zero);
            let test = self.test(is_negative);
            self.choose_parts(test, &least, &greatest)
        } else if opcode == Opcode::Sub {
            least
        } else {
            greatest
        };
        let (result, overflowed) = self.with_overflow(opcode, signed, ty, left, right);
        let test = self.test(overflowed);
        self.choose_parts(test, &limit, &result)
    }
}
