//! Floating-point arithmetic, comparisons and conversions.

use super::Legaliser;
use super::double_double::is_double_double;
use super::half::is_half;
use super::integer::operation_of;
use super::parts::word_type;
use crate::ir::{FloatPredicate, Opcode, Type, TypeKind};
use crate::select::build::Parts;
use crate::select::graph::{Id, is_integer};
use crate::target::{Condition, Op, Ty};

impl Legaliser<'_> {
    /// Any operation whose operands and result have the type `ty`.
    pub(super) fn float_operation(&mut self, op: Op, ty: Type, operands: &[&[Id]]) -> Parts {
        if is_half(ty) {
            return self.half_operation(op, ty, operands);
        }
        if is_double_double(ty) {
            return self.double_double_operation(op, operands);
        }
        if self.is_soft_quad(ty) {
            return self.soft_quad_operation(op, operands);
        }
        let operands: Parts = operands.iter().map(|parts| parts[0]).collect();
        [self.builder.node(op, self.builder.ty(operands[0]), &operands)].into()
    }

    pub(super) fn float_binary(&mut self, opcode: Opcode, ty: Type, left: &[Id], right: &[Id]) -> Parts {
        self.float_operation(operation_of(opcode), ty, &[left, right])
    }

    pub(super) fn negate_float(&mut self, ty: Type, value: &[Id]) -> Parts {
        self.float_operation(Op::Fneg, ty, &[value])
    }

    pub(super) fn compare_reals(&mut self, predicate: FloatPredicate, ty: Type, left: &[Id], right: &[Id]) -> Id {
        use Condition::*;
        const CONDITIONS: [Condition; 14] =
            [Foeq, Fogt, Foge, Folt, Fole, Fone, Ford, Funo, Fueq, Fugt, Fuge, Fult, Fule, Fune];
        if matches!(predicate, FloatPredicate::False | FloatPredicate::True) {
            return self.int(Ty::I32, (predicate == FloatPredicate::True).into());
        }
        if is_half(ty) {
            let [left, right] = [left, right].map(|value| self.widen_half(ty, value[0]));
            return self.compare_reals(predicate, Type::FLOAT, &[left], &[right]);
        }
        if is_double_double(ty) {
            return self.compare_double_doubles(predicate, left, right);
        }
        let condition = CONDITIONS[predicate as usize - 1];
        if self.is_soft_quad(ty) {
            let test = self.compare_in_library(condition, left, right);
            return self.set(test);
        }
        // `ord` and `uno` come with a constant that is never a NaN, which needn't be loaded.
        let right = if matches!(condition, Ford | Funo) && self.is_zero_float(right[0]) { left } else { right };
        let test = self.compare_floats(condition, left[0], right[0]);
        self.set(test)
    }

    fn is_zero_float(&self, value: Id) -> bool {
        self.graph.operand_of(value, Op::Fconst).is_some_and(|bits| self.graph.constant(bits) == Some(0))
    }

    /// The integer that has the bits of a scalar.
    pub(super) fn bits_of(&mut self, ty: Type, value: &[Id]) -> Parts {
        match self.ty(value[0]) {
            part if is_integer(part) => value.into(),
            Ty::F80 | Ty::F128 => self.split_wide_register(value[0]).into_iter().collect(),
            _ => value.iter().map(|&part| self.bitcast(word_type(ty.bits()), part)).collect(),
        }
    }

    /// The scalar that has the bits of an integer.
    pub(super) fn with_bits(&mut self, ty: Type, bits: &[Id]) -> Parts {
        match self.part_types(ty)[..] {
            [part @ (Ty::F80 | Ty::F128)] => [self.through_memory(part, bits)].into(),
            ref types => types.iter().zip(bits).map(|(&part, &word)| self.bitcast(part, word)).collect(),
        }
    }

    /// A cast from or to a float that changes the bits.
    pub(super) fn convert_float(&mut self, opcode: Opcode, from: Type, to: Type, value: &[Id]) -> Parts {
        if is_half(from) || is_half(to) {
            return self.convert_half(opcode, from, to, value);
        }
        if from.bits().max(to.bits()) > 128 {
            return self.convert_vast(opcode, from, to, value);
        }
        if is_double_double(from) || is_double_double(to) {
            return self.convert_double_double(opcode, from, to, value);
        }
        if self.is_soft_quad(from) || self.is_soft_quad(to) {
            return self.convert_soft_quad(opcode, from, to, value);
        }
        match opcode {
            _ if (from.is_int() && from.bits() > 64) || (to.is_int() && to.bits() > 64) => {
                self.convert_in_library(opcode, from, to, value)
            }
            Opcode::FpExt | Opcode::FpTrunc => {
                let ty = self.part_types(to)[0];
                [self.node(if opcode == Opcode::FpExt { Op::Fpext } else { Op::Fptrunc }, ty, value)].into()
            }
            Opcode::SiToFp | Opcode::UiToFp => self.integer_to_float(opcode == Opcode::SiToFp, from.bits(), to, value),
            _ => self.float_to_integer(opcode == Opcode::FpToSi, to, value[0]),
        }
    }

    fn integer_to_float(&mut self, signed: bool, bits: u32, to: Type, value: &[Id]) -> Parts {
        let (ty, value) = (self.part_types(to)[0], self.extend(value[0], bits, signed));
        let op = if signed || self.is_non_negative(value) { Op::Sitofp } else { Op::Uitofp };
        [self.node(op, ty, &[value])].into()
    }

    fn float_to_integer(&mut self, signed: bool, to: Type, value: Id) -> Parts {
        let bits = to.bits();
        let op = if signed || !matches!(bits, 32 | 64) { Op::Fptosi } else { Op::Fptoui };
        let result = self.node(op, word_type(bits), &[value]);
        self.change_width(&[result], bits, bits, false)
    }

    /// What libgcc calls a floating-point type in the names of its routines.
    pub(super) fn float_mode(&mut self, ty: Type) -> &'static str {
        let part = match ty.kind() {
            TypeKind::PpcFp128 => return "tf",
            TypeKind::Fp128 => Ty::F128,
            _ => self.part_types(ty)[0],
        };
        self.machine_mode(part)
    }

    /// Has libgcc convert between a float and an integer, by way of one or two whole words.
    pub(super) fn convert_in_library(&mut self, opcode: Opcode, from: Type, to: Type, value: &[Id]) -> Parts {
        let (integer, float) = if to.is_int() { (to, from) } else { (from, to) };
        let (wide, words) = if integer.bits() <= 64 { (Type::I64, "di") } else { (Type::I128, "ti") };
        let (signed, mode) = (matches!(opcode, Opcode::FpToSi | Opcode::SiToFp), self.float_mode(float));
        if to.is_int() {
            let (name, results) =
                (format!("__fix{}{mode}{words}", if signed { "" } else { "uns" }), self.part_types(wide));
            let result = self.call_library_with(&name, &[value], &results);
            return self.change_width(&result, wide.bits(), to.bits(), false);
        }
        let (value, results) = (self.change_width(value, from.bits(), wide.bits(), signed), self.part_types(to));
        self.call_library_with(&format!("__float{}{words}{mode}", if signed { "" } else { "un" }), &[&value], &results)
    }
}
