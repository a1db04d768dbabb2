//! What is known about the bits of an integer, or of every lane of a register, worked out once when its node is made.

use super::Builder;
use crate::select::graph::{Id, Node, low_bits, width};
use crate::target::Op;

impl Builder<'_> {
    pub(super) fn infer_bits(&self, node: &mut Node) {
        self.infer_within(node, width(node.ty));
    }

    pub(super) fn infer_lane_bits(&self, node: &mut Node) {
        if node.ty.is_integer_vector() {
            self.infer_within(node, node.ty.lane_bits());
        }
    }

    /// How many low bits of a lane may be set.
    pub fn unsigned_lane_bits(&self, vector: Id) -> u32 {
        64 - (self.graph.zeros(vector) | !low_bits(self.ty(vector).lane_bits())).leading_ones()
    }

    /// The width of a signed number that could hold each lane.
    pub fn signed_lane_bits(&self, vector: Id) -> u32 {
        self.ty(vector).lane_bits() + 1 - u32::from(self.graph[vector].sign_bits)
    }

    #[inline]
    fn infer_within(&self, node: &mut Node, width: u32) {
        let zeros = self.known_zeros(node, width) & low_bits(width);
        let leading_zeros = (zeros << (64 - width)).leading_ones();
        node.bits = zeros;
        node.sign_bits = self.known_sign_bits(node, width).max(leading_zeros).clamp(1, width) as u8;
    }

    fn known_zeros(&self, node: &Node, width: u32) -> u64 {
        let zeros = |index: usize| self.graph.zeros(node.args[index]) | !low_bits(width);
        // How many low bits may be set.
        let span = |index: usize| 64 - zeros(index).leading_ones();
        let low_zeros = |index: usize| zeros(index).trailing_ones();
        let amount = || self.graph.constant(node.args[1]).map(|amount| amount as u32 & (width - 1));
        match node.op {
            Op::And => zeros(0) | zeros(1),
            Op::Or | Op::Xor | Op::ZipLow | Op::ZipHigh | Op::UnzipEven | Op::UnzipOdd | Op::Shuffle => {
                zeros(0) & zeros(1)
            }
            Op::SelectLanes => zeros(1) & zeros(2),
            Op::Select => zeros(2) & zeros(3),
            Op::Add => !low_bits(span(0).max(span(1)) + 1) | low_bits(low_zeros(0).min(low_zeros(1))),
            Op::Mul => !low_bits(span(0) + span(1)) | low_bits(low_zeros(0) + low_zeros(1)),
            Op::Shl | Op::ShlAll => amount().map_or(low_bits(low_zeros(0)), |amount| !(!zeros(0) << amount)),
            Op::Lshr | Op::LshrAll => amount().map_or(!low_bits(span(0)), |amount| !(!zeros(0) >> amount)),
            Op::Udiv => !low_bits(span(0)),
            Op::Urem | Op::Umin => !low_bits(span(0).min(span(1))),
            Op::Smax if span(1) < width => !low_bits(span(0).max(span(1)).min(width - 1)),
            Op::Umax | Op::Smin | Op::Smax => !low_bits(span(0).max(span(1))),
            Op::Zext | Op::Trunc | Op::Splat | Op::Permute | Op::SwapHalves => zeros(0),
            Op::ZextLow | Op::ZextHigh => zeros(0) | !low_bits(width / 2),
            Op::Sext if self.is_non_negative(node.args[0]) => zeros(0),
            Op::Set => !1,
            Op::Clz | Op::Ctz | Op::Popcount => !low_bits(7),
            Op::ExtractLane => !low_bits(self.ty(node.args[0]).lane_bits()),
            Op::LaneSigns => !low_bits(self.ty(node.args[0]).lane_count()),
            Op::Zload8 => !0xff,
            Op::Zload16 => !0xffff,
            Op::Zload32 => !0xffff_ffff,
            _ => 0,
        }
    }

    fn known_sign_bits(&self, node: &Node, width: u32) -> u32 {
        let sign_bits = |index: usize| u32::from(self.graph[node.args[index]].sign_bits);
        match node.op {
            Op::Sext8 | Op::Sload8 => width - 7,
            Op::Sext16 | Op::Sload16 => width - 15,
            Op::Sload32 => 33,
            Op::Sext => 32 + sign_bits(0),
            Op::Trunc => sign_bits(0).saturating_sub(32),
            Op::SextLow | Op::SextHigh => width / 2 + sign_bits(0),
            Op::Splat => (sign_bits(0) + width).saturating_sub(width.max(32)),
            Op::Permute | Op::SwapHalves => sign_bits(0),
            Op::Mul => (sign_bits(0) + sign_bits(1)).saturating_sub(width + 1),
            Op::SelectLanes => sign_bits(1).min(sign_bits(2)),
            Op::ZipLow | Op::ZipHigh | Op::UnzipEven | Op::UnzipOdd | Op::Shuffle => sign_bits(0).min(sign_bits(1)),
            Op::Ashr | Op::AshrAll => {
                sign_bits(0) + self.graph.constant(node.args[1]).map_or(0, |amount| amount as u32 & (width - 1))
            }
            Op::And | Op::Or | Op::Xor | Op::Smin | Op::Smax => sign_bits(0).min(sign_bits(1)),
            Op::Add | Op::Sub => sign_bits(0).min(sign_bits(1)) - 1,
            Op::Select => sign_bits(2).min(sign_bits(3)),
            _ => 1,
        }
    }
}
