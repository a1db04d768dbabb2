//! Simplifies operations on vectors, by their constants and by what is known about the bits of their lanes.

use super::joined;
use crate::select::build::Builder;
use crate::select::graph::{Id, Node, low_bits};
use crate::target::{Op, SymbolKind, Ty};

impl Builder<'_> {
    pub(in crate::select::build) fn simplify_vector(&mut self, op: Op, ty: Ty, args: [Id; 4]) -> Option<Id> {
        let [first, second, third, _] = args;
        if let Some(result) = self.delay_swap(op, ty, &args[..op.arity()]) {
            return Some(result);
        }
        match op {
            Op::SwapHalves => self.swapped_for_free(first),
            Op::Splat => self.scalar_bits(first).map(|lane| self.repeated(ty, lane)),
            Op::Bitcast if self.graph[first].op == Op::Undefined => Some(self.undefined(ty)),
            Op::Bitcast if self.ty(first).is_vector() => match self.register_bits(first) {
                Some(bits) => Some(self.constant_bits(ty, bits)),
                None => self.graph.operand_of(first, Op::Bitcast).map(|source| self.bitcast(ty, source)),
            },
            Op::And | Op::Or | Op::Xor => self.simplify_logic(op, ty, first, second),
            Op::SelectLanes => self.simplify_selection(ty, first, second, third),
            Op::ShlAll | Op::LshrAll | Op::AshrAll => (self.graph.constant(second) == Some(0)).then_some(first),
            Op::Mul if ty == Ty::V4i32 => self.multiply_halves(first, second),
            Op::Umin | Op::Umax | Op::Smin | Op::Smax | Op::LanesAbove
                if ty.is_integer_vector() && !self.can.is_legal(op, ty, ty) =>
            {
                self.order_small_lanes(op, ty, first, second)
            }
            _ => None,
        }
    }

    fn scalar_bits(&self, scalar: Id) -> Option<u64> {
        self.graph.unsigned(self.graph.operand_of(scalar, Op::Fconst).unwrap_or(scalar))
    }

    /// The bits of a constant, whether it is made or loaded.
    pub(super) fn register_bits(&self, vector: Id) -> Option<u128> {
        let Node { op, floats, args: [operand, ..], .. } = self.graph[vector];
        match op {
            Op::Fconst => self.graph.unsigned(operand).map(|half| joined(Ty::V2i64, [half; 2])),
            Op::Load if floats => {
                let symbol = self.graph.symbol(self.graph.operand_of(operand, Op::LocalSymbol)?)?.symbol;
                (symbol.kind == SymbolKind::Constant).then(|| self.mir.constants[symbol.index as usize].bits)
            }
            _ => None,
        }
    }

    pub(in crate::select::build) fn note_constant_lanes(&mut self, constant: Id, bits: u128) {
        let node = &mut self.graph[constant];
        let width = node.ty.lane_bits();
        let raised = (0..node.ty.lane_count()).map(|lane| ((bits >> (lane * width)) as i64) << (64 - width));
        let (ones, changes) = raised.fold((0, 0), |(ones, changes), lane| (ones | lane, changes | lane ^ lane >> 63));
        node.bits = !ones as u64 >> (64 - width);
        node.sign_bits = i64::leading_zeros(changes).min(width) as u8;
    }

    /// Tells a vector what is known about another node with the same value.
    #[inline]
    pub(in crate::select::build) fn share_lane_bits(&mut self, vector: Id, equal: &Node) {
        let node = &mut self.graph[vector];
        if equal.ty.is_integer_vector() && node.ty == equal.ty {
            (node.bits, node.sign_bits) = (node.bits | equal.bits, node.sign_bits.max(equal.sign_bits));
        }
    }

    fn complemented(&self, vector: Id) -> Option<Id> {
        let node = &self.graph[vector];
        (node.op == Op::Xor && self.register_bits(node.args[1]) == Some(u128::MAX)).then_some(node.args[0])
    }

    fn simplify_logic(&mut self, op: Op, ty: Ty, value: Id, constant: Id) -> Option<Id> {
        let bits = self.register_bits(constant)?;
        if let Some(other) = self.register_bits(value) {
            let folded = match op {
                Op::And => other & bits,
                Op::Or => other | bits,
                _ => other ^ bits,
            };
            return Some(self.constant_bits(ty, folded));
        }
        let possible = || joined(ty, std::iter::repeat(!self.graph.zeros(value)));
        match (op, bits) {
            (Op::And, 0) | (Op::Or, u128::MAX) => Some(constant),
            (Op::And, _) => (possible() & !bits == 0).then_some(value),
            (_, 0) => Some(value),
            (Op::Xor, u128::MAX) => self.complemented(value),
            _ => None,
        }
    }

    fn simplify_selection(&mut self, ty: Ty, mask: Id, if_set: Id, if_clear: Id) -> Option<Id> {
        if let Some(mask) = self.complemented(mask) {
            return Some(self.node(Op::SelectLanes, ty, &[mask, if_clear, if_set]));
        }
        match [if_set, if_clear].map(|arm| self.register_bits(arm)) {
            [_, Some(0)] => Some(self.binary(Op::And, mask, if_set)),
            [Some(0), _] => {
                let opposite = self.complement_lanes(mask);
                Some(self.binary(Op::And, opposite, if_clear))
            }
            _ => None,
        }
    }

    fn on_halves(&mut self, op: Op, left: Id, right: Id) -> Id {
        let [left, right] = [left, right].map(|operand| self.bitcast(Ty::V8i16, operand));
        let halves = self.binary(op, left, right);
        self.bitcast(Ty::V4i32, halves)
    }

    /// A product of 32-bit lanes that fit in 16 bits, on a target that multiplies those for less.
    fn multiply_halves(&mut self, left: Id, right: Id) -> Option<Id> {
        if !self.can.is_legal(Op::MulAddHalves, Ty::V4i32, Ty::V4i32) {
            return None;
        }
        let spans = [left, right].map(|factor| self.unsigned_lane_bits(factor));
        let product = if self.signed_lane_bits(left).max(self.signed_lane_bits(right)) <= 16 {
            // The upper halves add nothing if one of them is zero.
            let low_half = self.repeated(Ty::V4i32, low_bits(16));
            let right = if spans[0] <= 16 { right } else { self.binary(Op::And, right, low_half) };
            self.binary(Op::MulAddHalves, left, right)
        } else if spans[0].max(spans[1]) <= 16
            && self.can.is_legal(Op::Umulhi, Ty::V8i16, Ty::V8i16)
            && !self.is_one_instruction(Op::Mul, Ty::V4i32, &[left, right])
        {
            let [low, high] = [Op::Mul, Op::Umulhi].map(|op| self.on_halves(op, left, right));
            let high = self.shift_lanes(Op::ShlAll, high, 16);
            self.binary(Op::Or, low, high)
        } else {
            return None;
        };
        Some(self.standing_for(product, Op::Mul, left, right))
    }

    /// Lanes that aren't negative are in the same order either way, and so are the halves of extended ones.
    fn order_small_lanes(&mut self, op: Op, ty: Ty, left: Id, right: Id) -> Option<Id> {
        let are_natural = self.unsigned_lane_bits(left).max(self.unsigned_lane_bits(right)) < ty.lane_bits();
        let are_halves = ty == Ty::V4i32 && self.signed_lane_bits(left).max(self.signed_lane_bits(right)) <= 16;
        let result = match op {
            Op::LanesAbove if are_natural => self.binary(Op::LanesGreater, left, right),
            Op::Umin if are_natural => self.binary(Op::Smin, left, right),
            Op::Umax if are_natural => self.binary(Op::Smax, left, right),
            Op::Smin | Op::Smax if are_halves && self.can.is_legal(op, Ty::V8i16, Ty::V8i16) => {
                self.on_halves(op, left, right)
            }
            _ => return None,
        };
        Some(self.standing_for(result, op, left, right))
    }

    /// Gives `result` the known bits of the operation that it replaces.
    fn standing_for(&mut self, result: Id, op: Op, left: Id, right: Id) -> Id {
        let mut replaced = Node::new(op, self.ty(result), [left, right, Id::NONE, Id::NONE], 0);
        self.infer_lane_bits(&mut replaced);
        self.share_lane_bits(result, &replaced);
        result
    }
}
