//! Simplifications that need arithmetic on constants or known bits. Plain trees are in `base/rewrites.td`.

use super::{Builder, padded};
use crate::select::graph::{Id, Node, SymbolRef, is_integer, low_bits, width};
use crate::target::{Op, Ty};

/// How far from a symbol an address may lie and still be named by it: every code model reaches this far.
const MAX_SYMBOL_OFFSET: i64 = 1 << 20;

impl Builder<'_> {
    #[inline]
    pub(super) fn simplify(&mut self, op: Op, ty: Ty, [left, right, ..]: [Id; 4]) -> Option<Id> {
        if !is_integer(self.ty(left)) || op.arity() > 2 {
            return None;
        }
        let right_constant = self.graph.constant(right);
        if let Some(value) = self.graph.constant(left)
            && (op.arity() == 1 || right_constant.is_some())
            && let Some(folded) = fold(op, ty, value, right_constant.unwrap_or(0))
        {
            return Some(self.int(ty, folded));
        }
        match right_constant {
            Some(constant) => self.simplify_with_constant(op, ty, left, constant),
            None if op.arity() == 1 => self.simplify_extension(op, ty, left),
            None => self.simplify_pair(op, left, right),
        }
    }

    /// What a node of this block is the negation of, even if that was expanded to other operations.
    fn negation_of(&self, value: Id) -> Option<Id> {
        let (negation, operand) = self.scratch.last_negation;
        let operand = if value == negation { operand } else { self.graph.operand_of(value, Op::Fneg)? };
        (value >= self.shareable_from).then_some(operand)
    }

    /// Moves negations outward, to where an addition can absorb them.
    pub(super) fn simplify_float(&mut self, op: Op, [left, right, ..]: [Id; 4]) -> Option<Id> {
        if !matches!(op, Op::Fadd | Op::Fmul) {
            return None;
        }
        let (negated, other) =
            self.negation_of(right).map(|it| (it, left)).or_else(|| Some((self.negation_of(left)?, right)))?;
        if op == Op::Fadd {
            return Some(self.binary(Op::Fsub, other, negated));
        }
        let product = self.binary(Op::Fmul, negated, other);
        Some(self.unary(Op::Fneg, product))
    }

    fn simplify_pair(&mut self, op: Op, left: Id, right: Id) -> Option<Id> {
        match op {
            Op::And | Op::Or if left == right => Some(left),
            Op::Xor | Op::Sub if left == right => Some(self.int(self.ty(left), 0)),
            Op::Shl | Op::Lshr | Op::Ashr if self.graph.constant(left) == Some(0) => Some(left),
            Op::Ashr if self.is_non_negative(left) => Some(self.binary(Op::Lshr, left, right)),
            Op::Mul => self.product_of_words(left, right),
            Op::Rotl | Op::Rotr => {
                let (amount, mask) = self.graph.with_constant(right, Op::And)?;
                let needed = i64::from(width(self.ty(left))) - 1;
                (mask & needed == needed).then(|| self.binary(op, left, amount))
            }
            _ => None,
        }
    }

    /// Shows a target with a widening product that two i64 factors are sign-extended words, however they became so.
    fn product_of_words(&mut self, left: Id, right: Id) -> Option<Id> {
        if !self.can.multiplies_words || [left, right].iter().any(|&factor| self.graph[factor].sign_bits <= 32) {
            return None;
        }
        let factors = [left, right].map(|factor| {
            let word = self.resize(factor, Ty::I32, true);
            self.required(Op::Sext, Ty::I64, &[word])
        });
        let mut product = Node::new(Op::Mul, Ty::I64, padded(&factors), 0);
        self.infer_bits(&mut product);
        Some(self.append(product))
    }

    pub fn is_non_negative(&self, value: Id) -> bool {
        self.graph.zeros(value) >> (width(self.ty(value)) - 1) & 1 != 0
    }

    /// `Sext` or `Zext`, for a value that is not negative.
    #[inline]
    pub fn cheaper_extension(&self) -> Op {
        if self.can.sign_extension.is_some() { Op::Sext } else { Op::Zext }
    }

    fn simplify_extension(&mut self, op: Op, ty: Ty, value: Id) -> Option<Id> {
        match op {
            Op::Sext | Op::Zext if op != self.cheaper_extension() && self.is_non_negative(value) => {
                Some(self.node(self.cheaper_extension(), ty, &[value]))
            }
            Op::Sext | Op::Zext => {
                let wide = self.graph.operand_of(value, Op::Trunc)?;
                let is_extended = if op == Op::Sext {
                    self.graph[wide].sign_bits > 32
                } else {
                    self.graph.zeros(wide).leading_ones() >= 32
                };
                is_extended.then_some(wide)
            }
            Op::Sext8 | Op::Sext16 => {
                let bits = if op == Op::Sext8 { 8 } else { 16 };
                let source = self.low_part(value, bits);
                (source != value).then(|| self.sign_extend(source, bits))
            }
            _ => None,
        }
    }

    /// A value of the same type with the same low `bits` bits, without what only changes the rest.
    pub fn low_part(&self, value: Id, bits: u32) -> Id {
        let node = &self.graph[value];
        let keeps_low_bits = match node.op {
            Op::And => self.graph.constant(node.args[1]).is_some_and(|mask| !mask as u64 & low_bits(bits) == 0),
            Op::Sext8 => bits <= 8,
            Op::Sext16 => bits <= 16,
            _ => false,
        };
        if keeps_low_bits { node.args[0] } else { value }
    }

    fn simplify_with_constant(&mut self, op: Op, ty: Ty, value: Id, constant: i64) -> Option<Id> {
        let unsigned = constant as u64 & low_bits(width(ty));
        match (op, constant) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Lshr | Op::Ashr | Op::Rotl | Op::Rotr, 0) => {
                Some(value)
            }
            (Op::Mul | Op::Udiv | Op::Sdiv, 1) => Some(value),
            (Op::Mul | Op::Umulhi, 0) => Some(self.int(ty, 0)),
            (Op::Sub, _) => Some(self.binary_imm(Op::Add, value, constant.wrapping_neg())),
            (Op::Add, _) => self.simplify_sum(value, constant),
            (Op::And, _) => self.simplify_mask(ty, value, unsigned),
            (Op::Xor, _) => self.simplify_flip(value, constant),
            (Op::Mul, _) if unsigned.is_power_of_two() => {
                Some(self.binary_imm(Op::Shl, value, unsigned.trailing_zeros().into()))
            }
            (Op::Shl | Op::Lshr | Op::Ashr, _) => self.simplify_shift(op, ty, value, unsigned),
            (Op::Udiv | Op::Urem | Op::Sdiv | Op::Srem, _) if constant != 0 => {
                self.divide_by_constant(op, value, constant)
            }
            _ => None,
        }
    }

    fn simplify_sum(&mut self, value: Id, constant: i64) -> Option<Id> {
        if let Some((slot, offset)) = self.graph.stack_address(value) {
            let offset = i32::try_from(constant).ok()?.checked_add(offset)?;
            return (offset.unsigned_abs() < 1 << 30).then(|| self.graph.add_stack_address(slot, offset));
        }
        if let Some(symbol) = self.graph.operand_of(value, Op::LocalSymbol) {
            let symbol = self.graph.symbol(symbol)?;
            let offset =
                constant.checked_add(symbol.offset.into()).filter(|sum| (0..MAX_SYMBOL_OFFSET).contains(sum))?;
            return Some(self.local_address(SymbolRef { offset: offset as i32, ..symbol }));
        }
        None
    }

    fn simplify_mask(&mut self, ty: Ty, value: Id, mask: u64) -> Option<Id> {
        let possible = !self.graph.zeros(value);
        if possible & !mask == 0 {
            return Some(value);
        }
        if possible & mask == 0 {
            return Some(self.int(ty, 0));
        }
        if let Some((inner, first)) = self.graph.with_constant(value, Op::And) {
            return Some(self.binary_imm(Op::And, inner, first & mask as i64));
        }
        let source = self.low_part(value, 64 - mask.leading_zeros());
        if source != value {
            return Some(self.binary_imm(Op::And, source, mask as i64));
        }
        (ty == Ty::I64 && mask == u64::from(u32::MAX) && self.can.truncation_is_free).then(|| {
            let low = self.resize(value, Ty::I32, false);
            self.resize(low, Ty::I64, false)
        })
    }

    fn simplify_flip(&mut self, value: Id, constant: i64) -> Option<Id> {
        if let Some((inner, first)) = self.graph.with_constant(value, Op::Xor) {
            return Some(self.binary_imm(Op::Xor, inner, first ^ constant));
        }
        let test = self.as_test(value).filter(|_| constant == 1)?;
        Some(self.set(test.opposite()))
    }

    fn simplify_shift(&mut self, op: Op, ty: Ty, value: Id, amount: u64) -> Option<Id> {
        let width = u64::from(width(ty));
        if amount >= width || (op == Op::Lshr && !self.graph.zeros(value) >> amount == 0) {
            return Some(self.int(ty, 0));
        }
        if op == Op::Ashr && self.is_non_negative(value) {
            return Some(self.binary_imm(Op::Lshr, value, amount as i64));
        }
        let (inner, first) = self.graph.with_constant(value, op)?;
        let total = amount + first as u64;
        (total < width).then(|| self.binary_imm(op, inner, total as i64))
    }
}

fn fold(op: Op, ty: Ty, left: i64, right: i64) -> Option<i64> {
    let width = width(ty);
    let (unsigned_left, unsigned_right) = (left as u64 & low_bits(width), right as u64 & low_bits(width));
    let amount = right as u32 & (width - 1);
    Some(match op {
        Op::Add => left.wrapping_add(right),
        Op::Sub => left.wrapping_sub(right),
        Op::Mul => left.wrapping_mul(right),
        Op::And => left & right,
        Op::Or => left | right,
        Op::Xor => left ^ right,
        Op::Shl => left << amount,
        Op::Lshr => (unsigned_left >> amount) as i64,
        Op::Ashr => left >> amount,
        Op::Udiv => unsigned_left.checked_div(unsigned_right)? as i64,
        Op::Urem => unsigned_left.checked_rem(unsigned_right)? as i64,
        Op::Sdiv => left.checked_div(right)?,
        Op::Srem => left.checked_rem(right)?,
        Op::Umulhi => ((u128::from(unsigned_left) * u128::from(unsigned_right)) >> width) as i64,
        Op::Smulhi => ((i128::from(left) * i128::from(right)) >> width) as i64,
        Op::Sext | Op::Trunc => left,
        Op::Zext => i64::from(left as u32),
        Op::Sext8 => i64::from(left as i8),
        Op::Sext16 => i64::from(left as i16),
        _ => return None,
    })
}
