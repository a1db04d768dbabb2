//! `ppc_fp128`: a number that is the sum of two doubles, the larger first. The first alone is the nearest double.

use super::Legaliser;
use crate::ir::{FloatPredicate, Opcode, Type, TypeKind};
use crate::select::build::Parts;
use crate::select::graph::Id;
use crate::target::{Condition, Op, Ty};

const PAIR: [Ty; 2] = [Ty::F64; 2];

pub fn is_double_double(ty: Type) -> bool {
    ty.kind() == TypeKind::PpcFp128
}

impl Legaliser<'_> {
    pub(super) fn double_double_operation(&mut self, op: Op, operands: &[&[Id]]) -> Parts {
        let value = operands[0];
        let name = match op {
            Op::Fneg => return value.iter().map(|&part| self.unary(Op::Fneg, part)).collect(),
            Op::Fabs | Op::Fcopysign => {
                let larger: Parts = operands.iter().map(|parts| parts[0]).collect();
                let signed = self.node(op, Ty::F64, &larger);
                let (is_unchanged, negated) =
                    (self.compare_floats(Condition::Foeq, signed, value[0]), self.unary(Op::Fneg, value[1]));
                return [signed, self.choose(is_unchanged, value[1], negated)].into();
            }
            Op::Fadd | Op::Fsub | Op::Fmul | Op::Fdiv => format!("__gcc_q{}", &op.name()[1..]),
            _ => {
                let for_double =
                    self.target.lib_calls.iter().find(|call| (call.operation, call.result) == (op, Ty::F64));
                format!("{}l", for_double.expect("the base description names every function of <math.h>").name)
            }
        };
        self.call_library_with(&name, operands, &PAIR)
    }

    pub(super) fn compare_double_doubles(&mut self, predicate: FloatPredicate, left: &[Id], right: &[Id]) -> Id {
        let is_tie = self.compare_floats(Condition::Foeq, left[0], right[0]);
        let [left, right] = [left, right].map(|value| self.choose(is_tie, value[1], value[0]));
        self.compare_reals(predicate, Type::DOUBLE, &[left], &[right])
    }

    pub(super) fn convert_double_double(&mut self, opcode: Opcode, from: Type, to: Type, value: &[Id]) -> Parts {
        let other = if is_double_double(from) { to } else { from };
        match opcode {
            Opcode::FpExt | Opcode::FpTrunc if other.kind() == TypeKind::Fp128 => {
                self.unsupported("conversion between `fp128` and `ppc_fp128`", to)
            }
            Opcode::FpTrunc if to == Type::DOUBLE => [value[0]].into(),
            Opcode::FpTrunc => self.convert_float(opcode, Type::DOUBLE, to, &value[..1]),
            Opcode::FpExt if from == Type::DOUBLE => [value[0], self.constant_bits(Ty::F64, 0)].into(),
            Opcode::FpToSi | Opcode::FpToUi => self.convert_in_library(opcode, from, to, value),
            Opcode::SiToFp | Opcode::UiToFp if from.bits() > f64::MANTISSA_DIGITS => {
                self.convert_in_library(opcode, from, to, value)
            }
            // A double holds it exactly.
            _ => {
                let double = self.convert_float(opcode, from, Type::DOUBLE, value);
                self.convert_double_double(Opcode::FpExt, Type::DOUBLE, to, &double)
            }
        }
    }
}
