//! Vectorisers widen lanes to the width of C's `int`, compute, and clamp. Much of that can be done in narrow lanes, of
//! which a register holds more.

use super::is_mask;
use crate::ir::{Intrinsic, Opcode, Value};
use crate::select::build::Packed;
use crate::select::legalise::Legaliser;
use crate::select::legalise::integer::operation_of;
use crate::target::{Op, Ty};

impl Legaliser<'_> {
    /// The operands of a binary instruction before they were both extended alike, and whether that was by sign.
    fn before_extension(&mut self, inst: Value) -> Option<([Packed; 2], bool)> {
        let func = self.func;
        let [left, right] = func.operand_array(inst);
        let extension = Some(func.opcode(left)).filter(|opcode| matches!(opcode, Opcode::ZExt | Opcode::SExt))?;
        let sources = (func.opcode(right) == extension).then(|| [left, right].map(|value| func.operand(value)))?;
        if func.ty(sources[0]) != func.ty(sources[1]) || is_mask(func.ty(sources[0])) {
            return None;
        }
        Some(([self.packed(sources[0])?, self.packed(sources[1])?], extension == Opcode::SExt))
    }

    /// A sum, a difference or a product of two bytes fits in 16 bits.
    pub(super) fn narrow_arithmetic(&mut self, inst: Value) -> Option<Packed> {
        let (opcode, ty) = (self.func.opcode(inst), self.func.ty(inst));
        if !matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Mul) || ty.scalar_bits() <= 16 {
            return None;
        }
        let register = self.register_type(ty)?;
        let (bytes, signed) = self.before_extension(inst).filter(|(operands, _)| operands[0].ty == Ty::V16i8)?;
        let operands = bytes.map(|operand| self.resize_lanes(&operand, Ty::V8i16, signed));
        let op = Some(operation_of(opcode)).filter(|&op| self.has_lanewise(op, Ty::V8i16))?;
        let result = self.lanewise(op, &operands);
        Some(self.resize_lanes(&result, register, signed || op == Op::Sub))
    }

    /// The magnitude of `difference`, if that is between two extended values: the greater less the lesser.
    pub(super) fn absolute_difference(&mut self, difference: Value) -> Option<Packed> {
        let register = self.register_type(self.func.ty(difference))?;
        let (operands, signed) =
            (self.func.opcode(difference) == Opcode::Sub).then(|| self.before_extension(difference))??;
        let (extremes, narrow) = (if signed { [Op::Smax, Op::Smin] } else { [Op::Umax, Op::Umin] }, operands[0].ty);
        if !extremes.iter().all(|&op| self.can.is_legal(op, narrow, narrow)) {
            return None;
        }
        let extremes = extremes.map(|op| self.lanewise(op, &operands));
        let distance = self.lanewise(Op::Sub, &extremes);
        Some(self.resize_lanes(&distance, register, false))
    }

    /// What a call of `intrinsic` limits, if its other operand is `bound` in every lane.
    fn limited(&self, value: Value, intrinsic: Intrinsic, bound: i64) -> Option<Value> {
        let args = (self.func.intrinsic(value) == Some(intrinsic)).then(|| self.func.call_args(value))?;
        (self.func.uniform_index(args[1]) == Some(bound)).then_some(args[0])
    }

    fn clamped(&self, value: Value, least: i64, most: i64) -> Option<Value> {
        let capped = self.limited(value, Intrinsic::SMin, most);
        match capped.or_else(|| self.limited(value, Intrinsic::UMin, most).filter(|_| least == 0)) {
            Some(inner) => self.limited(inner, Intrinsic::SMax, least),
            None => self.limited(self.limited(value, Intrinsic::SMax, least)?, Intrinsic::SMin, most),
        }
    }

    /// A truncation of lanes that were first clamped to the range of the result.
    pub(super) fn saturating_truncation(&mut self, inst: Value) -> Option<Packed> {
        let ty = self.func.ty(inst);
        if self.func.opcode(inst) != Opcode::Trunc || !matches!(ty.scalar_bits(), 8 | 16) {
            return None;
        }
        let (value, half) = (self.func.operand(inst), 1 << (ty.scalar_bits() - 1));
        let as_signed = self.clamped(value, -half, half - 1);
        let source = self.packed(as_signed.or_else(|| self.clamped(value, 0, 2 * half - 1))?)?;
        let register = self.register_type(ty)?;
        self.saturate(&source, register, as_signed.is_some())
    }
}
