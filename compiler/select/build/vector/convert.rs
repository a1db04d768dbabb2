//! Changes the width or the kind of each lane.

use smallvec::SmallVec;

use super::Packed;
use crate::select::build::{Builder, Parts};
use crate::select::graph::{Id, Node, low_bits};
use crate::target::{Op, Ty};

impl Builder<'_> {
    /// Extends or truncates integer lanes to those of `ty`.
    pub fn resize_lanes(&mut self, vector: &Packed, ty: Ty, signed: bool) -> Packed {
        let packed = (ty.lane_bits() < vector.ty.lane_bits()).then(|| self.truncate_by_packing(vector, ty)).flatten();
        packed.unwrap_or_else(|| self.resize_with(vector, ty, signed, Op::UnzipEven))
    }

    /// Packing changes no lane that fits, and a mask makes any lane fit.
    fn truncate_by_packing(&mut self, vector: &Packed, ty: Ty) -> Option<Packed> {
        if vector.parts.iter().all(|&part| self.signed_lane_bits(part) <= ty.lane_bits()) {
            return self.saturate(vector, ty, true);
        }
        self.packings(vector.ty, ty, false)?;
        let mask = self.repeated(vector.ty, low_bits(ty.lane_bits()));
        let low = self.map_registers(vector, vector.ty, |this, part| this.binary(Op::And, part, mask));
        self.saturate(&low, ty, false)
    }

    /// The operations that take signed lanes to narrower ones, if the target has them all.
    fn packings(&self, mut from: Ty, to: Ty, signed: bool) -> Option<SmallVec<Op, 3>> {
        let mut steps = SmallVec::new();
        while from != to {
            let half = Ty::of_lanes(from.lane_bits() / 2)?;
            let op = if half == to && !signed { Op::PackUnsigned } else { Op::PackSigned };
            steps.push(self.can.is_legal(op, half, from).then_some(op)?);
            from = half;
        }
        Some(steps)
    }

    /// Clamps signed lanes to the signed or the unsigned range of those of `ty`, if the target has instructions for it.
    pub fn saturate(&mut self, vector: &Packed, ty: Ty, signed: bool) -> Option<Packed> {
        let steps = self.packings(vector.ty, ty, signed)?;
        Some(steps.into_iter().fold(vector.clone(), |vector, op| self.narrow(&vector, op)))
    }

    pub fn resize_mask(&mut self, mask: &Packed, ty: Ty) -> Packed {
        self.resize_with(mask, ty, true, Op::NarrowMasks)
    }

    fn resize_with(&mut self, vector: &Packed, ty: Ty, signed: bool, narrowing: Op) -> Packed {
        let mut vector = vector.clone();
        while vector.ty.lane_bits() < ty.lane_bits() {
            vector =
                self.widen(&vector, if signed { [Op::SextLow, Op::SextHigh] } else { [Op::ZextLow, Op::ZextHigh] });
        }
        while vector.ty.lane_bits() > ty.lane_bits() {
            vector = self.narrow(&vector, narrowing);
        }
        vector
    }

    fn widen(&mut self, vector: &Packed, halves: [Op; 2]) -> Packed {
        let ty = Ty::of_lanes(vector.ty.lane_bits() * 2).expect("a wider lane");
        let registers = 0..vector.lanes.div_ceil(ty.lane_count()) as usize;
        let half = |index: usize| match self.graph[vector.parts[index / 2]] {
            Node { op: Op::NarrowMasks, args, .. } if halves[0] == Op::SextLow => args[index % 2],
            Node { op: Op::Undefined, .. } => self.undefined(ty),
            _ => self.node(halves[index % 2], ty, &[vector.parts[index / 2]]),
        };
        Packed { ty, lanes: vector.lanes, parts: registers.map(half).collect() }
    }

    fn narrow(&mut self, vector: &Packed, op: Op) -> Packed {
        let ty = Ty::of_lanes(vector.ty.lane_bits() / 2).expect("a narrower lane");
        let join = |pair: &[Id]| {
            self.before_widening(pair).filter(|_| op != Op::PackUnsigned).unwrap_or_else(|| {
                let source = if op == Op::UnzipEven { ty } else { vector.ty };
                let pair: Parts = pair.iter().map(|&register| self.bitcast(source, register)).collect();
                self.node(op, ty, &[pair[0], pair[pair.len() - 1]])
            })
        };
        Packed { ty, lanes: vector.lanes, parts: vector.parts.chunks(2).map(join).collect() }
    }

    /// The register that one or two others are the sign-extended halves of.
    fn before_widening(&self, halves: &[Id]) -> Option<Id> {
        let source = self.graph.operand_of(halves[0], Op::SextLow)?;
        halves.get(1).is_none_or(|&high| self.graph.operand_of(high, Op::SextHigh) == Some(source)).then_some(source)
    }

    /// A conversion to or from floats, if the target has it for these two types.
    pub fn convert_lanes(&mut self, op: Op, vector: &Packed, ty: Ty) -> Option<Packed> {
        if !self.can.is_legal(op, ty, vector.ty) {
            return None;
        }
        if ty.lane_count() < vector.ty.lane_count() {
            let convert = |index: u32| {
                let pair = self.lanes_from(vector.parts[index as usize / 2], index % 2 * 2, 2);
                self.node(op, ty, &[pair])
            };
            return Some(Packed {
                ty,
                lanes: vector.lanes,
                parts: (0..vector.lanes.div_ceil(2)).map(convert).collect(),
            });
        }
        let converted = self.map_registers(vector, ty, |this, part| this.node(op, ty, &[part]));
        if ty.lane_count() == vector.ty.lane_count() {
            return Some(converted);
        }
        let spread = Packed { lanes: converted.parts.len() as u32 * 4, ..converted };
        let mask: Vec<_> = (0..vector.lanes).map(|lane| Some(lane / 2 * 4 + lane % 2)).collect();
        Some(self.shuffle(&spread, &spread, &mask))
    }

    pub fn integers_to_floats(&mut self, vector: &Packed, ty: Ty, signed: bool) -> Option<Packed> {
        let bits = vector.ty.lane_bits();
        [Ty::V4i32, Ty::V2i64].into_iter().filter(|wide| wide.lane_bits() >= bits).find_map(|wide| {
            let op = if signed || wide.lane_bits() > bits { Op::Sitofp } else { Op::Uitofp };
            let widened = self.can.is_legal(op, ty, wide).then(|| self.resize_lanes(vector, wide, signed))?;
            self.convert_lanes(op, &widened, ty)
        })
    }

    pub fn floats_to_integers(&mut self, vector: &Packed, ty: Ty, signed: bool) -> Option<Packed> {
        let bits = ty.lane_bits();
        [Ty::V4i32, Ty::V2i64].into_iter().filter(|wide| wide.lane_bits() >= bits).find_map(|wide| {
            let op = if signed || wide.lane_bits() > bits { Op::Fptosi } else { Op::Fptoui };
            self.convert_lanes(op, vector, wide).map(|wide| self.resize_lanes(&wide, ty, signed))
        })
    }
}
