//! Where loads and stores exchange the halves of a register, lanewise arithmetic is done on the exchanged lanes.

use crate::select::build::{Builder, Parts, padded};
use crate::select::graph::{Id, Node};
use crate::target::{Op, Ty};

fn is_lanewise(op: Op) -> bool {
    use Op::*;
    let is_integer = matches!(op, Add | Sub | Mul | Smin | Smax | Umin | Umax | ShlAll | LshrAll | AshrAll);
    let is_float = matches!(op, Fadd | Fsub | Fmul | Fdiv | Fma | Fneg | Fabs | Fsqrt);
    is_integer
        || is_float
        || matches!(op, And | Or | Xor | Bitcast | LanesEqual | LanesGreater | LanesAbove | SelectLanes)
}

impl Builder<'_> {
    fn swaps_halves(&self, ty: Ty) -> bool {
        self.can.is_legal(Op::SwapHalves, ty, ty)
    }

    fn plain_swap(&mut self, vector: Id) -> Id {
        self.append(Node::new(Op::SwapHalves, self.ty(vector), padded(&[vector]), 0))
    }

    pub(in crate::select::build) fn load_register(&mut self, ty: Ty, address: Id, volatile: bool) -> Id {
        if !self.swaps_halves(ty) {
            return self.load_with(Op::Load, ty, address, volatile);
        }
        let swapped = self.load_with(Op::LoadSwapped, ty, address, volatile);
        self.plain_swap(swapped)
    }

    pub(in crate::select::build) fn store_register(&mut self, mut vector: Id, address: Id) {
        if self.swaps_halves(self.ty(vector)) {
            let swapped = self.unary(Op::SwapHalves, vector);
            vector = self.plain_swap(swapped);
        }
        self.store(vector, address);
    }

    /// An operand with its halves exchanged, if that takes no instruction.
    pub(super) fn swapped_for_free(&mut self, operand: Id) -> Option<Id> {
        let Node { op, ty, args, .. } = self.graph[operand];
        match op {
            Op::SwapHalves => Some(args[0]),
            _ if op == Op::Splat || !ty.is_vector() => Some(operand),
            _ => self.register_bits(operand).map(|bits| self.constant_bits(ty, bits.rotate_left(64))),
        }
    }

    /// Does an operation before the swaps of its operands.
    pub(super) fn delay_swap(&mut self, op: Op, ty: Ty, operands: &[Id]) -> Option<Id> {
        let source = operands.iter().find_map(|&operand| self.graph.operand_of(operand, Op::SwapHalves))?;
        let halves = [(Op::SextLow, Op::SextHigh), (Op::ZextLow, Op::ZextHigh)];
        if let Some(&(low, high)) = halves.iter().find(|halves| op == halves.0 || op == halves.1) {
            return Some(self.node(if op == low { high } else { low }, ty, &[source]));
        }
        if !is_lanewise(op) {
            return None;
        }
        let operands: Parts = operands.iter().map(|&operand| self.swapped_for_free(operand)).collect::<Option<_>>()?;
        let result = self.node(op, ty, &operands);
        Some(self.unary(Op::SwapHalves, result))
    }
}
