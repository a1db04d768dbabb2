//! `llvm.experimental.constrained.*`: the plain operation, kept in its place among changes to the rounding mode.

use crate::ir::{FloatPredicate, Intrinsic, Opcode, Type, Value};
use crate::select::build::Parts;
use crate::select::graph::Id;
use crate::select::legalise::Legaliser;
use crate::target::{Op, Ty};

impl Legaliser<'_> {
    pub(super) fn lower_constrained(&mut self, call: Value) -> Option<Parts> {
        let (func, ty) = (self.func, self.func.ty(call));
        let name = &self.module.global(func.direct_callee(call)?).name;
        let stem = name.strip_prefix("llvm.experimental.constrained.")?.split('.').next()?;
        let args = func.call_args(call);
        let (values, notes) = args.split_at(args.iter().position(|&argument| func.ty(argument) == Type::METADATA)?);
        let (from, count) = (func.ty(*values.first()?).scalar(), if ty.is_vector() { ty.lanes() } else { 1 });
        let fits = |own: Type| own.is_scalar() || (own.is_vector() && ty.is_vector() && own.lanes() == count);
        if !fits(ty) || !values.iter().all(|&value| fits(func.ty(value))) {
            return None;
        }
        let operands: Vec<Vec<Parts>> = values.iter().map(|&value| self.lanes(value, count)).collect();
        let mut lanes = Parts::new();
        for lane in 0..count as usize {
            let parts: Vec<&[Id]> = operands.iter().map(|operand| &operand[lane][..]).collect();
            lanes.extend(self.constrained_operation(stem, func.bytes(notes[0]), from, ty.scalar(), &parts)?);
        }
        self.keep_nodes_alive(&lanes);
        Some(if ty.is_vector() { self.join_lanes(ty, lanes) } else { lanes })
    }

    /// `note` is the first metadata argument, which for a comparison is its predicate.
    fn constrained_operation(
        &mut self,
        stem: &str,
        note: &[u8],
        from: Type,
        ty: Type,
        parts: &[&[Id]],
    ) -> Option<Parts> {
        match (Opcode::from_keyword(stem.as_bytes()), parts) {
            (_, [left, right]) if matches!(stem, "fcmp" | "fcmps") => {
                if stem == "fcmps" {
                    self.signal_if_unordered(from, left, right);
                }
                Some([self.compare_reals(FloatPredicate::from_keyword(note)?, from, left, right)].into())
            }
            (Some(opcode), [left, right]) if opcode.is_float_binary() => {
                Some(self.float_binary(opcode, ty, left, right))
            }
            (Some(opcode), [value]) if opcode.is_cast() && opcode != Opcode::Trunc => {
                Some(self.cast(opcode, from, ty, value))
            }
            _ => {
                let plain = Intrinsic::from_name(&format!("llvm.{stem}"))?;
                let takes_these = plain.signature().matches(',').count() + 1 == parts.len() && !from.is_int();
                takes_these.then(|| self.pure_intrinsic(plain, ty, from, parts))?
            }
        }
    }

    /// Comparisons are quiet, so the exception comes from dividing zero by zero, where one by one raises none.
    fn signal_if_unordered(&mut self, ty: Type, left: &[Id], right: &[Id]) {
        let is_ordered = self.compare_reals(FloatPredicate::Ord, ty, left, right);
        let number = self.node(Op::Sitofp, Ty::F64, &[is_ordered]);
        let quotient = self.binary(Op::Fdiv, number, number);
        self.keep_nodes_alive(&[quotient]);
    }
}
