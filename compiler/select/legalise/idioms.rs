//! Calls and comparisons whose meaning is known, and that have a cheaper form than the obvious one.

use super::Legaliser;
use super::parts::word_type;
use crate::ir::{FnFlags, IntPredicate, Intrinsic, Type, Value};
use crate::select::build::chunks;
use crate::select::graph::Id;
use crate::target::{Condition, Op, Ty};

/// The longest `bcmp` that is done in line.
const MAX_COMPARED_BYTES: u64 = 32;
/// How often a square root is taken of a negative number.
const DOMAIN_ERROR_PROBABILITY: f32 = 0.0005;

impl Legaliser<'_> {
    /// The result of a call to the C library, if it can do without the call.
    pub(super) fn lower_known_call(&mut self, call: Value) -> Option<Id> {
        let (func, module) = (self.func, self.module);
        let callee = module.called_function(func, call).filter(|callee| callee.is_declaration())?;
        let (ty, args) = (func.ty(call), func.call_args(call));
        let is_plain = || {
            let attrs = module.function_attrs(func.id);
            !module.call_flags(func, call).intersects(FnFlags::NO_BUILTIN.with(FnFlags::STRICT_FP))
                && func.safepoint(call).is_none()
                && attrs.string("no-builtins").or(attrs.string(&format!("no-builtin-{}", callee.name))).is_none()
        };
        match (&*callee.name, ty, args) {
            ("bcmp", Type::I32, &[left, right, length])
                if [left, right].iter().all(|&pointer| func.ty(pointer).is_ptr()) =>
            {
                let length = func.as_uint(length).filter(|&length| length <= MAX_COMPARED_BYTES && is_plain())?;
                Some(self.compare_bytes([left, right], length))
            }
            ("sqrt", Type::DOUBLE, &[value]) | ("sqrtf", Type::FLOAT, &[value])
                if func.ty(value) == ty && is_plain() =>
            {
                let value = self.one(value);
                self.square_root(&callee.name, value)
            }
            _ => None,
        }
    }

    fn compare_bytes(&mut self, pointers: [Value; 2], length: u64) -> Id {
        let pointers = pointers.map(|pointer| self.one(pointer));
        let ty = word_type(if length >= 8 { 64 } else { 32 });
        let mut differences = self.int(ty, 0);
        for (size, offset) in chunks(length, 8) {
            let [left, right] = pointers.map(|pointer| {
                let address = self.offset(pointer, offset);
                self.load_bytes(ty, address, size as u32, false)
            });
            if size == length {
                return self.set_if(Condition::Ne, left, right);
            }
            let difference = self.binary(Op::Xor, left, right);
            differences = self.binary(Op::Or, differences, difference);
        }
        let test = self.test(differences);
        self.set(test)
    }

    /// The library is called only to set `errno`.
    fn square_root(&mut self, name: &str, value: Id) -> Option<Id> {
        let ty = self.ty(value);
        if !self.can.is_legal(Op::Fsqrt, ty, ty) {
            return None;
        }
        let (zero, join) = (self.constant_bits(ty, 0), self.extra_block());
        let is_valid = self.compare_floats(Condition::Fuge, value, zero);
        self.branch_away(is_valid, &join, 1.0 - DOMAIN_ERROR_PROBABILITY);
        self.call_library(name, &[value], &[ty]);
        self.jump(&join);
        self.start_block(join.block);
        Some(self.unary(Op::Fsqrt, value))
    }

    /// Whether a number has at most one bit set, or exactly one, without counting them.
    pub(super) fn compare_population(&mut self, compare: Value) -> Option<Id> {
        let func = self.func;
        let [count, bound] = func.operand_array(compare);
        let ty = func.ty(count);
        if func.intrinsic(count) != Some(Intrinsic::CtPop) || !matches!(ty, Type::I32 | Type::I64) {
            return None;
        }
        let (value, ty) = (self.one(func.call_args(count)[0]), if ty == Type::I32 { Ty::I32 } else { Ty::I64 });
        let (op, condition) = match (func.int_predicate(compare), func.as_uint(bound)?) {
            _ if self.can.is_legal(Op::Popcount, ty, ty) => return None,
            (IntPredicate::Ult, 2) => (Op::And, Condition::Eq),
            (IntPredicate::Ugt, 1) => (Op::And, Condition::Ne),
            (IntPredicate::Eq, 1) => (Op::Xor, Condition::Ugt),
            (IntPredicate::Ne, 1) => (Op::Xor, Condition::Ule),
            _ => return None,
        };
        let below = self.binary_imm(Op::Sub, value, 1);
        let mixed = self.binary(op, value, below);
        let other = if op == Op::And { self.int(ty, 0) } else { below };
        Some(self.set_if(condition, mixed, other))
    }
}
