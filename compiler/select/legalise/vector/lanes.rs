//! Takes vectors apart into scalars, works on each, and puts them together again.

use std::ops::Range;

use smallvec::SmallVec;

use super::is_mask;
use crate::ir::{Opcode, Type, Value};
use crate::select::build::{Packed, Parts};
use crate::select::graph::Id;
use crate::select::legalise::Legaliser;
use crate::target::{Condition, Op, Ty};

impl Legaliser<'_> {
    /// Each lane of a vector; a scalar is in every lane.
    pub(in crate::select::legalise) fn lanes(&mut self, value: Value, count: u32) -> Vec<Parts> {
        let (func, ty) = (self.func, self.func.ty(value));
        match func.opcode(value) {
            _ if !ty.is_vector() => vec![self.parts(value); count as usize],
            Opcode::Aggregate => func.operands(value).iter().map(|&lane| self.parts(lane)).collect(),
            Opcode::Zero => vec![self.zero_parts(ty.scalar()); ty.lanes() as usize],
            _ => {
                let parts = self.parts(value);
                self.split_lanes(ty, &parts)
            }
        }
    }

    pub(super) fn split_lanes(&mut self, ty: Type, parts: &[Id]) -> Vec<Parts> {
        match self.as_packed(ty, parts) {
            Some(vector) => (0..ty.lanes()).map(|lane| [self.scalar_of(ty, &vector, lane)].into()).collect(),
            None => parts.chunks(parts.len() / ty.lanes() as usize).map(Parts::from).collect(),
        }
    }

    /// The vector whose lanes have these parts.
    pub(in crate::select::legalise) fn join_lanes(&mut self, ty: Type, lanes: impl IntoIterator<Item = Id>) -> Parts {
        let Some(register) = self.register_type(ty) else { return lanes.into_iter().collect() };
        let lanes: Parts = lanes.into_iter().map(|scalar| self.lane_for(ty, register, scalar)).collect();
        self.pack(register, &lanes).parts
    }

    /// A lane of a packed vector, as a value of the element's type.
    pub(super) fn scalar_of(&mut self, ty: Type, vector: &Packed, lane: u32) -> Id {
        if !is_mask(ty) {
            return self.lane_of(vector, lane);
        }
        let count = vector.ty.lane_count();
        let word = if self.can.is_legal(Op::LaneSigns, Ty::I32, vector.ty) {
            let signs = self.node(Op::LaneSigns, Ty::I32, &[vector.parts[(lane / count) as usize]]);
            self.binary_imm(Op::Lshr, signs, (lane % count).into())
        } else {
            self.lane_of(vector, lane)
        };
        self.change_width(&[word], 32, 1, false)[0]
    }

    /// The inverse of [`Self::scalar_of`].
    pub(super) fn lane_for(&mut self, ty: Type, register: Ty, scalar: Id) -> Id {
        if !is_mask(ty) {
            return scalar;
        }
        let wide = self.resize(scalar, register.lane(), false);
        self.negate(wide)
    }

    /// The parts of the lane that an `extractelement` or `insertelement` names, if it has parts of its own.
    pub(in crate::select::legalise) fn lane_range(&mut self, inst: Value) -> Option<Range<usize>> {
        let (func, ty) = (self.func, self.func.ty(self.func.operand(inst)));
        let lane = func.as_uint(*func.operands(inst).last()?).filter(|&lane| lane < ty.lanes().into())? as usize;
        let count = self.part_count(ty.scalar());
        self.register_type(ty).is_none().then(|| lane * count..(lane + 1) * count)
    }

    pub(super) fn lower_by_lanes(&mut self, inst: Value) -> Parts {
        let func = self.func;
        let (opcode, ty) = (func.opcode(inst), func.ty(inst));
        if opcode == Opcode::ExtractElement
            && let Some(range) = self.lane_range(inst)
        {
            return self.parts_in(func.operand(inst), range);
        }
        let count = if opcode == Opcode::GetElementPtr { ty.lanes() } else { func.ty(func.operand(inst)).lanes() };
        let operands = func.operands(inst).iter().take(if opcode == Opcode::ShuffleVector { 2 } else { 3 });
        let operands: SmallVec<Vec<Parts>, 3> = operands.map(|&operand| self.lanes(operand, count)).collect();
        let lanes = 0..count as usize;
        let result: Parts = match opcode {
            Opcode::ExtractElement => {
                let index = self.as_word(func.operands(inst)[1], false);
                let first = operands[0][0].clone();
                return lanes.fold(first, |found, lane| self.choose_lane(index, lane, &operands[0][lane], &found));
            }
            Opcode::InsertElement => {
                let index = self.as_word(func.operands(inst)[2], false);
                lanes.flat_map(|lane| self.choose_lane(index, lane, &operands[1][lane], &operands[0][lane])).collect()
            }
            Opcode::ShuffleVector => {
                let pick = |lane: u32| operands[(lane / count) as usize][(lane % count) as usize].clone();
                func.shuffle_mask(inst).flat_map(|lane| pick(lane.unwrap_or(0))).collect()
            }
            Opcode::Select => {
                let choose = |lane: usize| {
                    let test = self.test(operands[0][lane][0]);
                    self.choose_parts(test, &operands[1][lane], &operands[2][lane])
                };
                lanes.flat_map(choose).collect()
            }
            Opcode::GetElementPtr => self.vector_addresses(inst, &operands[0]),
            _ => {
                let right = |lane: usize| operands.get(1).map_or(&[][..], |right| &right[lane]);
                lanes.flat_map(|lane| self.scalar_operation(inst, &operands[0][lane], right(lane))).collect()
            }
        };
        self.join_lanes(ty, result)
    }

    fn choose_lane(&mut self, index: Id, lane: usize, if_chosen: &[Id], otherwise: &[Id]) -> Parts {
        let test = self.compare_imm(Condition::Eq, index, lane as i64);
        self.choose_parts(test, if_chosen, otherwise)
    }

    fn vector_addresses(&mut self, inst: Value, bases: &[Parts]) -> Parts {
        let arithmetic = self.func.gep_address(&self.module.types, inst);
        let mut addresses: Parts = bases.iter().map(|base| self.offset(base[0], arithmetic.offset)).collect();
        for (index, scale) in arithmetic.terms {
            for (address, lane) in addresses.iter_mut().zip(self.lanes(index, bases.len() as u32)) {
                let word = self.change_width(&lane, self.func.ty(index).scalar_bits(), 64, true)[0];
                let scaled = self.binary_imm(Op::Mul, word, scale as i64);
                *address = self.binary(Op::Add, *address, scaled);
            }
        }
        addresses
    }
}
