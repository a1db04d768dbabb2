//! Vectors of any length as runs of 128-bit registers, and the steps that `base/vectors.td` leaves to the compiler.

mod convert;
mod gather;
mod masks;
mod memory;
mod shuffle;
mod simplify;
mod swaps;

use smallvec::SmallVec;

use super::{Builder, Parts};
use crate::select::graph::{Id, low_bits};
use crate::target::{Build, Match, Op, Ty};

pub const REGISTER_BITS: u32 = 128;

/// A vector in registers of one type, the lowest lanes first. The lanes past its end hold anything.
#[derive(Clone, Debug)]
pub struct Packed {
    pub ty: Ty,
    pub lanes: u32,
    pub parts: Parts,
}

impl Ty {
    #[inline]
    pub fn is_vector(self) -> bool {
        matches!(self, Ty::V16i8 | Ty::V8i16 | Ty::V4i32 | Ty::V2i64 | Ty::V4f32 | Ty::V2f64)
    }

    #[inline]
    pub fn is_integer_vector(self) -> bool {
        matches!(self, Ty::V16i8 | Ty::V8i16 | Ty::V4i32 | Ty::V2i64)
    }

    /// The vector of integers that are `bits` wide.
    pub fn of_lanes(bits: u32) -> Option<Ty> {
        [Ty::V16i8, Ty::V8i16, Ty::V4i32, Ty::V2i64].into_iter().find(|ty| ty.lane_bits() == bits)
    }

    pub fn lane_bits(self) -> u32 {
        match self {
            Ty::V16i8 => 8,
            Ty::V8i16 => 16,
            Ty::V4i32 | Ty::V4f32 => 32,
            _ => 64,
        }
    }

    pub fn lane_count(self) -> u32 {
        REGISTER_BITS / self.lane_bits()
    }

    /// The type of one lane by itself.
    pub fn lane(self) -> Ty {
        match self {
            Ty::V4f32 => Ty::F32,
            Ty::V2f64 => Ty::F64,
            Ty::V2i64 => Ty::I64,
            _ => Ty::I32,
        }
    }

    /// The vector of integers with the same lanes.
    pub fn as_integers(self) -> Ty {
        Ty::of_lanes(self.lane_bits()).unwrap_or(self)
    }
}

/// The bits of a register whose first lanes are these.
pub fn joined(ty: Ty, lanes: impl IntoIterator<Item = u64>) -> u128 {
    let bits = ty.lane_bits();
    let placed = lanes.into_iter().zip(0..ty.lane_count());
    placed.fold(0, |all, (lane, index)| all | u128::from(lane & low_bits(bits)) << (index * bits))
}

impl Builder<'_> {
    pub fn has_vectors(&self) -> bool {
        self.can.storage(Ty::V4i32).is_some()
    }

    /// Whether a pattern or an expansion does `op` on whole vectors.
    pub fn has_lanewise(&self, op: Op, ty: Ty) -> bool {
        let has_type = |from: &[Match]| matches!(from[0], Match::Node(_, types) if types.contains(ty));
        self.can.is_legal(op, ty, ty) || self.target.expansions.rooted_at(op).iter().any(|rule| has_type(rule.from))
    }

    /// The constant that has these bits in each lane.
    pub fn repeated(&mut self, ty: Ty, lane: u64) -> Id {
        self.constant_bits(ty, joined(ty, std::iter::repeat(lane)))
    }

    pub fn complement_lanes(&mut self, vector: Id) -> Id {
        let ones = self.repeated(self.ty(vector), u64::MAX);
        self.binary(Op::Xor, vector, ones)
    }

    pub fn shift_lanes(&mut self, op: Op, vector: Id, amount: u32) -> Id {
        let amount = self.int(Ty::I32, amount.into());
        self.binary(op, vector, amount)
    }

    /// Applies `step` to each register, which gives one of type `ty`.
    pub fn map_registers(&mut self, vector: &Packed, ty: Ty, mut step: impl FnMut(&mut Self, Id) -> Id) -> Packed {
        Packed { ty, lanes: vector.lanes, parts: vector.parts.iter().map(|&part| step(self, part)).collect() }
    }

    /// Applies `step` to each pair of registers.
    pub fn zip_registers(&mut self, left: &Packed, right: &Packed, step: impl Fn(&mut Self, Id, Id) -> Id) -> Packed {
        let parts = left.parts.iter().zip(&right.parts).map(|(&left, &right)| step(self, left, right)).collect();
        Packed { parts, ..*left }
    }

    /// An operation on the same lanes of each operand.
    pub fn lanewise(&mut self, op: Op, operands: &[Packed]) -> Packed {
        let first = &operands[0];
        let register = |index: usize| {
            let operands: Parts = operands.iter().map(|operand| operand.parts[index]).collect();
            self.node(op, first.ty, &operands)
        };
        Packed { parts: (0..first.parts.len()).map(register).collect(), ..*first }
    }

    /// The same bits, as lanes of another type.
    pub fn reinterpret(&mut self, vector: &Packed, ty: Ty) -> Packed {
        let lanes = (vector.lanes * vector.ty.lane_bits()).div_ceil(ty.lane_bits());
        Packed { lanes, ..self.map_registers(vector, ty, |this, part| this.bitcast(ty, part)) }
    }

    pub fn extract_lane(&mut self, register: Id, lane: u32) -> Id {
        let ty = self.ty(register);
        let (node, number) = (self.graph[register], self.int(Ty::I32, lane.into()));
        match node.op {
            Op::Undefined => return self.undefined(ty.lane()),
            Op::Splat | Op::FirstLane if ty.lane_bits() >= 32 => return node.args[0],
            _ => {}
        }
        self.node(Op::ExtractLane, ty.lane(), &[register, number])
    }

    pub fn insert_lane(&mut self, register: Id, scalar: Id, lane: u32) -> Id {
        let ty = self.ty(register);
        if self.graph[register].op == Op::Undefined {
            return self.node(if lane == 0 { Op::FirstLane } else { Op::Splat }, ty, &[scalar]);
        }
        let number = self.int(Ty::I32, lane.into());
        self.node(Op::InsertLane, ty, &[register, scalar, number])
    }

    pub fn lane_of(&mut self, vector: &Packed, lane: u32) -> Id {
        let count = vector.ty.lane_count();
        self.extract_lane(vector.parts[(lane / count) as usize], lane % count)
    }

    pub fn pack(&mut self, ty: Ty, scalars: &[Id]) -> Packed {
        let parts = scalars.chunks(ty.lane_count() as usize).map(|lanes| self.pack_register(ty, lanes)).collect();
        Packed { ty, lanes: scalars.len() as u32, parts }
    }

    fn pack_register(&mut self, ty: Ty, scalars: &[Id]) -> Id {
        if scalars.len() > 1 && scalars.iter().all(|&scalar| scalar == scalars[0]) {
            return self.node(Op::Splat, ty, &scalars[..1]);
        }
        if ty != Ty::V8i16 && !self.inserts_at_once(ty, scalars[0]) {
            return self.pack_by_zipping(ty, scalars);
        }
        let empty = self.undefined(ty);
        scalars.iter().zip(0..).fold(empty, |register, (&scalar, lane)| self.insert_lane(register, scalar, lane))
    }

    /// Whether one instruction puts such a scalar in a lane.
    fn inserts_at_once(&mut self, ty: Ty, scalar: Id) -> bool {
        let operands = [self.undefined(ty), scalar, self.int(Ty::I32, 1)];
        self.is_one_instruction(Op::InsertLane, ty, &operands)
    }

    fn is_one_instruction(&mut self, op: Op, ty: Ty, operands: &[Id]) -> bool {
        self.try_node(op, ty, operands).is_some_and(|id| {
            let steps = self.pattern_for(id).map_or(&[][..], |pattern| pattern.to);
            steps.iter().filter(|step| matches!(step, Build::Inst(..))).count() == 1
        })
    }

    fn pack_by_zipping(&mut self, ty: Ty, scalars: &[Id]) -> Id {
        let mut runs: SmallVec<Id, 16> = scalars.iter().map(|&lane| self.node(Op::FirstLane, ty, &[lane])).collect();
        let mut run_type = ty;
        while runs.len() > 1 {
            let zip = |pair: &[Id]| {
                let pair: Parts = pair.iter().map(|&run| self.bitcast(run_type, run)).collect();
                if let [low, high] = pair[..] { self.binary(Op::ZipLow, low, high) } else { pair[0] }
            };
            runs = runs.chunks(2).map(zip).collect();
            run_type = shuffle::with_wider_lanes(run_type).unwrap_or(run_type);
        }
        self.bitcast(ty, runs[0])
    }

    /// Combines all lanes, whose number is a power of two, in no particular order.
    pub fn reduce(&mut self, op: Op, vector: &Packed) -> Id {
        let ty = vector.ty;
        let mut all = vector.parts[1..].iter().fold(vector.parts[0], |all, &part| self.binary(op, all, part));
        let mut lanes = vector.lanes.min(ty.lane_count());
        if op == Op::Add && lanes == ty.lane_count() && self.can.is_legal(Op::SumLanes, ty.lane(), ty) {
            return self.node(Op::SumLanes, ty.lane(), &[all]);
        }
        while lanes > 1 {
            lanes /= 2;
            let upper = self.lanes_from(all, lanes, lanes);
            all = self.binary(op, all, upper);
        }
        self.extract_lane(all, 0)
    }
}
