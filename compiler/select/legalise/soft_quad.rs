//! `fp128` on a target that has no register for it: two words, on which the compiler's runtime library computes.

use super::Legaliser;
use crate::ir::{Opcode, Type, TypeKind};
use crate::select::build::Parts;
use crate::select::graph::Id;
use crate::target::{Op, Ty};

impl Legaliser<'_> {
    #[inline]
    pub(super) fn is_soft_quad(&self, ty: Type) -> bool {
        ty.kind() == TypeKind::Fp128 && self.can.storage(Ty::F128).is_none()
    }

    pub(super) fn soft_quad_operation(&mut self, op: Op, operands: &[&[Id]]) -> Parts {
        if matches!(op, Op::Fneg | Op::Fabs | Op::Fcopysign) {
            let (value, source) = (operands[0], operands.get(1).map(|source| source[1]));
            return [value[0], self.change_sign_bit(op, value[1], source, 63)].into();
        }
        let name = self.library_name(op, Ty::F128, Ty::F128).expect("every float operation has a function");
        self.call_library_with(&name, operands, &[Ty::I64; 2])
    }

    pub(super) fn convert_soft_quad(&mut self, opcode: Opcode, from: Type, to: Type, value: &[Id]) -> Parts {
        let verb = match opcode {
            Opcode::FpExt => "extend",
            Opcode::FpTrunc => "trunc",
            _ => return self.convert_in_library(opcode, from, to, value),
        };
        let (name, results) =
            (format!("__{verb}{}{}2", self.float_mode(from), self.float_mode(to)), self.part_types(to));
        self.call_library_with(&name, &[value], &results)
    }
}
