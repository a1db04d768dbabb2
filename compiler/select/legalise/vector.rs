//! Vectors, as the parts of their lanes one after another.

use smallvec::SmallVec;

use super::Legaliser;
use super::parts::PartTypes;
use crate::ir::{Intrinsic, Opcode, Type, Value};
use crate::select::build::Parts;
use crate::select::graph::Id;
use crate::target::{Condition, Op};

impl Legaliser<'_> {
    pub(super) fn vector_part_types(&mut self, ty: Type) -> PartTypes {
        self.part_types(ty.scalar()).repeat(ty.lanes() as usize).into()
    }

    pub(super) fn vector_passed_types(&mut self, ty: Type) -> PartTypes {
        self.vector_part_types(ty)
    }

    pub(super) fn pack_vector(&mut self, _ty: Type, parts: &[Id]) -> Parts {
        parts.into()
    }

    pub(super) fn unpack_vector(&mut self, _ty: Type, passed: &[Id]) -> Parts {
        passed.into()
    }

    pub(super) fn vector_constant(&mut self, value: Value) -> Parts {
        self.func.operands(value).iter().flat_map(|&lane| self.parts(lane)).collect()
    }

    /// Each lane of a vector; a scalar is in every lane.
    fn lanes(&mut self, value: Value, count: u32) -> Vec<Parts> {
        let (ty, parts) = (self.func.ty(value), self.parts(value));
        parts.chunks(parts.len() / ty.lanes() as usize).map(Parts::from_slice).cycle().take(count as usize).collect()
    }

    fn lane_addresses(&mut self, ty: Type, address: Id) -> Vec<Id> {
        if ty.scalar_bits() % 8 != 0 {
            self.refuse(format!("{ty:?} in memory is not supported"));
        }
        (0..ty.lanes()).map(|lane| self.offset(address, (lane * ty.scalar_bits() / 8).into())).collect()
    }

    pub(super) fn load_vector(&mut self, ty: Type, address: Id, volatile: bool) -> Parts {
        self.lane_addresses(ty, address)
            .into_iter()
            .flat_map(|at| self.load_scalar(ty.scalar(), at, volatile))
            .collect()
    }

    pub(super) fn store_vector(&mut self, ty: Type, parts: &[Id], address: Id) {
        for (lane, at) in parts.chunks(parts.len() / ty.lanes() as usize).zip(self.lane_addresses(ty, address)) {
            self.store_scalar(ty.scalar(), lane, at);
        }
    }

    pub(super) fn lower_vector(&mut self, inst: Value) -> Parts {
        let func = self.func;
        let (ty, first) = (func.ty(inst), func.operand(inst));
        let count = if func.opcode(inst) == Opcode::GetElementPtr { ty.lanes() } else { func.ty(first).lanes() };
        if func.opcode(inst) == Opcode::Bitcast {
            let (slot, parts) = (self.temporary(ty), self.parts(first));
            self.store_value(func.ty(first), &parts, slot);
            return self.load_value(ty, slot, false);
        }
        let operands: SmallVec<[Vec<Parts>; 3]> =
            func.operands(inst).iter().map(|&operand| self.lanes(operand, count)).collect();
        let lanes = 0..count as usize;
        match func.opcode(inst) {
            Opcode::ExtractElement => {
                let index = self.as_word(func.operands(inst)[1], false);
                lanes.fold(operands[0][0].clone(), |found, lane| {
                    self.choose_lane(index, lane, &operands[0][lane], &found)
                })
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
        }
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

    pub(super) fn lower_vector_intrinsic(&mut self, intrinsic: Intrinsic, call: Value) -> Option<Parts> {
        let (func, args) = (self.func, self.func.call_args(call));
        let (ty, operand) = (func.ty(call), func.ty(*args.first()?));
        if !ty.is_vector() || intrinsic == Intrinsic::Other {
            return None;
        }
        let operands: Vec<Vec<Parts>> = args.iter().map(|&argument| self.lanes(argument, ty.lanes())).collect();
        let mut parts = Parts::new();
        for lane in 0..ty.lanes() as usize {
            let lane: Vec<&[Id]> = operands.iter().map(|operand| &operand[lane][..]).collect();
            parts.extend(self.pure_intrinsic(intrinsic, ty.scalar(), operand.scalar(), &lane)?);
        }
        Some(parts)
    }
}
