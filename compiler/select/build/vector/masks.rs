//! Vectors of i1. Each lane is an integer that is all ones or all zeros.

use super::{Packed, joined};
use crate::ir::{FloatPredicate, IntPredicate};
use crate::select::build::Builder;
use crate::select::graph::Id;
use crate::target::{Op, Ty};

impl Builder<'_> {
    pub fn compare_integer_lanes(&mut self, predicate: IntPredicate, left: Id, right: Id) -> Id {
        use IntPredicate::*;
        let ty = self.ty(left);
        let uses_maximum = !self.can.is_legal(Op::LanesAbove, ty, ty) && self.can.is_legal(Op::Umax, ty, ty);
        match predicate {
            Eq => self.binary(Op::LanesEqual, left, right),
            Sgt => self.binary(Op::LanesGreater, left, right),
            Ugt if !uses_maximum => self.binary(Op::LanesAbove, left, right),
            Uge if uses_maximum => {
                let greatest = self.binary(Op::Umax, left, right);
                self.binary(Op::LanesEqual, greatest, left)
            }
            Slt | Ult | Ule if predicate == Slt || uses_maximum == (predicate == Ule) => {
                self.compare_integer_lanes(predicate.swapped(), right, left)
            }
            _ => {
                let opposite = self.compare_integer_lanes(predicate.inverse(), left, right);
                self.complement_lanes(opposite)
            }
        }
    }

    /// The mask has the type of the operands.
    pub fn compare_float_lanes(&mut self, predicate: FloatPredicate, left: Id, right: Id) -> Id {
        use FloatPredicate::*;
        match predicate {
            False => self.repeated(self.ty(left), 0),
            Oeq => self.binary(Op::LanesEqual, left, right),
            Ogt => self.binary(Op::LanesGreater, left, right),
            Oge => self.binary(Op::LanesAtLeast, left, right),
            Olt | Ole => self.compare_float_lanes(predicate.swapped(), right, left),
            One | Ord => {
                let less = self.compare_float_lanes(Olt, left, right);
                let other = self.compare_float_lanes(if predicate == One { Ogt } else { Oge }, left, right);
                self.binary(Op::Or, less, other)
            }
            _ => {
                let opposite = self.compare_float_lanes(predicate.inverse(), left, right);
                self.complement_lanes(opposite)
            }
        }
    }

    pub fn select_lanes(&mut self, mask: &Packed, if_set: Packed, if_clear: Packed) -> Packed {
        let mask = self.resize_mask(mask, if_set.ty.as_integers());
        let mask = self.reinterpret(&mask, if_set.ty);
        self.lanewise(Op::SelectLanes, &[mask, if_set, if_clear])
    }

    /// The mask of the lanes whose lowest bit is set.
    pub fn mask_of_low_bits(&mut self, vector: &Packed) -> Packed {
        let one = self.repeated(vector.ty, 1);
        self.map_registers(vector, vector.ty, |this, part| {
            let bit = this.binary(Op::And, part, one);
            this.binary(Op::LanesEqual, bit, one)
        })
    }

    /// An integer with a bit for each of at most 64 lanes, and no other bit set.
    pub fn mask_to_bits(&mut self, mask: &Packed) -> Id {
        let ty = if mask.lanes > 32 { Ty::I64 } else { Ty::I32 };
        let mut bits = self.int(ty, 0);
        for (&part, index) in mask.parts.iter().zip(0..) {
            let signs = self.lane_signs(part);
            let signs = self.resize(signs, ty, false);
            let placed = self.binary_imm(Op::Shl, signs, (index * mask.ty.lane_count()).into());
            bits = self.binary(Op::Or, placed, bits);
        }
        self.zero_extend(bits, mask.lanes)
    }

    fn lane_signs(&mut self, register: Id) -> Id {
        let ty = self.ty(register);
        if !self.can.is_legal(Op::LaneSigns, Ty::I32, ty) {
            return self.sum_of_weights(register);
        }
        self.node(Op::LaneSigns, Ty::I32, &[register])
    }

    fn sum_of_weights(&mut self, register: Id) -> Id {
        let ty = self.ty(register);
        let weights = self.constant_bits(ty, joined(ty, (0..).map(|lane| 1 << (lane % 8))));
        let mut weighed = self.binary(Op::And, register, weights);
        if ty == Ty::V16i8 {
            let upper = self.lanes_from(weighed, 8, 8);
            let pairs = self.binary(Op::ZipLow, weighed, upper);
            weighed = self.bitcast(Ty::V8i16, pairs);
        }
        let ty = self.ty(weighed);
        let sum = self.reduce(Op::Add, &Packed { ty, lanes: ty.lane_count(), parts: [weighed][..].into() });
        let sum = self.resize(sum, Ty::I32, false);
        self.zero_extend(sum, 16)
    }

    /// The inverse of [`Self::mask_to_bits`].
    pub fn mask_from_bits(&mut self, ty: Ty, lanes: u32, bits: Id) -> Packed {
        // A byte can't hold the bits of sixteen lanes.
        let wide = if ty == Ty::V16i8 { Ty::V8i16 } else { ty };
        let weights = self.constant_bits(wide, joined(wide, (0..).map(|lane| 1 << lane)));
        let register = |first: u32| {
            let own = self.binary_imm(Op::Lshr, bits, first.into());
            let own = self.resize(own, wide.lane(), false);
            let everywhere = self.node(Op::Splat, wide, &[own]);
            let bit = self.binary(Op::And, everywhere, weights);
            self.binary(Op::LanesEqual, bit, weights)
        };
        let parts = (0..lanes).step_by(wide.lane_count() as usize).map(register).collect();
        self.resize_mask(&Packed { ty: wide, lanes, parts }, ty)
    }
}
