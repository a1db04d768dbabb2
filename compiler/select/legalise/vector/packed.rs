//! Instructions on packed vectors. Each function gives `None` if the target has no better way than lane by lane.

use smallvec::SmallVec;

use super::is_mask;
use crate::ir::{Opcode, Value};
use crate::select::build::{Packed, Parts, joined};
use crate::select::graph::Id;
use crate::select::legalise::Legaliser;
use crate::select::legalise::integer::operation_of;
use crate::target::{Op, Ty};

/// The most lanes of a vector whose run of `insertelement`s is looked at as a whole.
const MAX_GATHERED_LANES: u32 = 32;

impl Legaliser<'_> {
    pub(super) fn lower_packed(&mut self, inst: Value) -> Option<Parts> {
        let (func, opcode) = (self.func, self.func.opcode(inst));
        let operands = func.operands(inst);
        if let Some(result) = self.narrow_arithmetic(inst).or_else(|| self.saturating_truncation(inst)) {
            return Some(result.parts);
        }
        let result = match opcode {
            Opcode::ExtractElement => return self.extract_element(operands[0], operands[1]),
            Opcode::InsertElement => return self.insert_element(inst),
            Opcode::ShuffleVector => self.shuffle_vectors(inst)?,
            Opcode::Select => {
                let (mask, if_set, if_clear) =
                    (self.packed(operands[0])?, self.packed(operands[1])?, self.packed(operands[2])?);
                self.select_lanes(&mask, if_set, if_clear)
            }
            Opcode::ICmp | Opcode::FCmp => self.compare_vectors(inst)?,
            Opcode::FNeg => self.packed_operation(Op::Fneg, operands)?,
            Opcode::Shl | Opcode::LShr | Opcode::AShr => self.shift_vector(opcode, operands[0], operands[1])?,
            // The lanes past a vector's end could be zero.
            Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem => return None,
            Opcode::Mul => self.widening_product(operands).or_else(|| self.packed_operation(Op::Mul, operands))?,
            _ if opcode.is_binary() => self.packed_operation(operation_of(opcode), operands)?,
            _ if opcode.is_cast() => self.cast_vector(inst)?,
            _ => return None,
        };
        Some(result.parts)
    }

    /// An operation whose operands and result have one type.
    pub(super) fn packed_operation(&mut self, op: Op, operands: &[Value]) -> Option<Packed> {
        let ty = self.func.ty(operands[0]);
        let keeps_masks = matches!(op, Op::And | Op::Or | Op::Xor);
        if !self.has_lanewise(op, self.register_type(ty)?) || (is_mask(ty) && !keeps_masks) {
            return None;
        }
        let operands: SmallVec<Packed, 3> =
            operands.iter().map(|&operand| self.packed(operand)).collect::<Option<_>>()?;
        Some(self.lanewise(op, &operands))
    }

    /// A product of 64-bit lanes, all of which are known to be extended from 32 bits.
    fn widening_product(&mut self, operands: &[Value]) -> Option<Packed> {
        if self.func.ty(operands[0]).scalar_bits() != 64 {
            return None;
        }
        let factors = [self.packed(operands[0])?, self.packed(operands[1])?];
        let (op, _) = [(Op::SmulHalves, true), (Op::UmulHalves, false)].into_iter().find(|&(op, signed)| {
            let mut parts = factors.iter().flat_map(|factor| &factor.parts);
            self.has_lanewise(op, Ty::V2i64) && parts.all(|&part| self.has_extended_lanes(part, signed))
        })?;
        Some(self.lanewise(op, &factors))
    }

    fn has_extended_lanes(&self, vector: Id, signed: bool) -> bool {
        (if signed { self.signed_lane_bits(vector) } else { self.unsigned_lane_bits(vector) }) <= 32
    }

    fn compare_vectors(&mut self, inst: Value) -> Option<Packed> {
        let func = self.func;
        let [left, right] = func.operand_array(inst);
        let (left, right) = (self.packed(left)?, self.packed(right)?);
        let mask = self.zip_registers(&left, &right, |builder, left, right| match func.opcode(inst) {
            Opcode::ICmp => builder.compare_integer_lanes(func.int_predicate(inst), left, right),
            _ => builder.compare_float_lanes(func.float_predicate(inst), left, right),
        });
        let (mask, ty) = (self.reinterpret(&mask, mask.ty.as_integers()), self.register_type(func.ty(inst))?);
        Some(self.resize_mask(&mask, ty))
    }

    /// The i32 that is in every lane of a vector of shift amounts.
    fn uniform_amount(&mut self, amounts: Value) -> Option<Id> {
        let bits = self.func.ty(amounts).scalar_bits();
        if let Some(amount) = self.func.uniform_index(amounts) {
            return Some(self.int(Ty::I32, amount & i64::from(bits - 1)));
        }
        let parts = self.parts(amounts);
        let scalar =
            self.graph.operand_of(parts[0], Op::Splat).filter(|_| parts.iter().all(|&part| part == parts[0]))?;
        let amount = self.resize(scalar, Ty::I32, false);
        Some(if self.graph[amount].floats {
            self.binary_imm(Op::And, amount, (bits - 1).into())
        } else {
            self.zero_extend(amount, bits)
        })
    }

    fn shift_vector(&mut self, opcode: Opcode, value: Value, amounts: Value) -> Option<Packed> {
        let vector = self.packed(value).filter(|_| !is_mask(self.func.ty(value)))?;
        let Some(amount) = self.uniform_amount(amounts) else {
            let by_each = self.packed_operation(operation_of(opcode), &[value, amounts]);
            return by_each.or_else(|| (opcode == Opcode::Shl).then(|| self.shift_by_multiplying(vector, amounts))?);
        };
        let op = match opcode {
            Opcode::Shl => Op::ShlAll,
            Opcode::LShr => Op::LshrAll,
            _ => Op::AshrAll,
        };
        Some(self.map_registers(&vector, vector.ty, |builder, part| builder.binary(op, part, amount)))
    }

    fn shift_by_multiplying(&mut self, vector: Packed, amounts: Value) -> Option<Packed> {
        let (func, ty) = (self.func, vector.ty);
        if func.opcode(amounts) != Opcode::Aggregate || !self.has_lanewise(Op::Mul, ty) {
            return None;
        }
        let power = |&amount: &Value| func.as_uint(amount).map(|amount| 1u64.wrapping_shl(amount as u32));
        let powers: Vec<u64> = func.operands(amounts).iter().map(power).collect::<Option<_>>()?;
        let constant = |powers: &[u64]| self.constant_bits(ty, joined(ty, powers.iter().copied()));
        let factors = Packed { parts: powers.chunks(ty.lane_count() as usize).map(constant).collect(), ..vector };
        Some(self.lanewise(Op::Mul, &[vector, factors]))
    }

    fn cast_vector(&mut self, inst: Value) -> Option<Packed> {
        let (opcode, source) = (self.func.opcode(inst), self.func.operand(inst));
        let (from, to) = (self.func.ty(source), self.func.ty(inst));
        let (ty, mut vector) = (self.register_type(to)?, self.packed(source)?);
        let signed = matches!(opcode, Opcode::SExt | Opcode::SiToFp | Opcode::FpToSi);
        if is_mask(from) {
            let wide = self.resize_mask(&vector, ty.as_integers());
            let top = if signed { 0 } else { ty.lane_bits() - 1 };
            vector = self.map_registers(&wide, wide.ty, |builder, part| builder.shift_lanes(Op::LshrAll, part, top));
        }
        match opcode {
            Opcode::FpExt => self.convert_lanes(Op::Fpext, &vector, ty),
            Opcode::FpTrunc => self.convert_lanes(Op::Fptrunc, &vector, ty),
            Opcode::SiToFp | Opcode::UiToFp => self.integers_to_floats(&vector, ty, signed),
            Opcode::FpToSi | Opcode::FpToUi if is_mask(to) => None,
            Opcode::FpToSi | Opcode::FpToUi => self.floats_to_integers(&vector, ty, signed),
            _ if is_mask(to) => {
                let mask = self.mask_of_low_bits(&vector);
                Some(self.resize_mask(&mask, ty))
            }
            _ => Some(self.resize_lanes(&vector, ty, signed)),
        }
    }

    fn shuffle_vectors(&mut self, inst: Value) -> Option<Packed> {
        let (func, ty) = (self.func, self.register_type(self.func.ty(inst))?);
        let [left, right] = func.operand_array(inst);
        let [left, right] = [self.packed(left)?, self.packed(right)?].map(|vector| self.resize_mask(&vector, ty));
        Some(self.shuffle(&left, &right, &func.shuffle_mask(inst).collect::<SmallVec<_, 32>>()))
    }

    /// The lane that a constant index names. One that is out of range gives poison, so any lane will do.
    fn lane_number(&self, index: Value, lanes: u32) -> Option<u32> {
        self.func.as_uint(index).map(|lane| (lane % u64::from(lanes)) as u32)
    }

    /// Puts a vector in a slot, and gives the addresses of the slot and of a lane.
    fn lane_in_memory(&mut self, vector: &Packed, index: Value) -> [Id; 2] {
        let (lanes, size) = (i64::from(vector.lanes.next_power_of_two()), i64::from(vector.ty.lane_bits() / 8));
        let (slot, index) = (self.spill_to_memory(&vector.parts, (lanes * size) as u64), self.as_word(index, false));
        let inside = self.binary_imm(Op::And, index, lanes - 1);
        let offset = self.binary_imm(Op::Mul, inside, size);
        [slot, self.binary(Op::Add, slot, offset)]
    }

    fn extract_element(&mut self, value: Value, index: Value) -> Option<Parts> {
        let (ty, vector) = (self.func.ty(value), self.packed(value)?);
        if let Some(lane) = self.lane_number(index, vector.lanes) {
            return Some([self.scalar_of(ty, &vector, lane)].into());
        }
        let [_, address] = self.lane_in_memory(&vector, index);
        Some(self.load_scalar(ty.scalar(), address, false))
    }

    fn insert_element(&mut self, inst: Value) -> Option<Parts> {
        let (ty, [value, scalar, index]) = (self.func.ty(inst), self.func.operand_array(inst));
        let mut vector = self.packed(value)?;
        if let Some(scalars) = self.inserted_lanes(inst) {
            let scalars: Parts = scalars.into_iter().map(|scalar| self.one(scalar)).collect();
            return Some(self.join_lanes(ty, scalars));
        }
        let scalar = self.one(scalar);
        let scalar = self.lane_for(ty, vector.ty, scalar);
        let Some(lane) = self.lane_number(index, vector.lanes) else {
            let [slot, address] = self.lane_in_memory(&vector, index);
            self.store_lane(vector.ty, scalar, address);
            return Some(self.load_packed(vector.ty, vector.lanes, slot, false).parts);
        };
        let count = vector.ty.lane_count();
        let register = &mut vector.parts[(lane / count) as usize];
        *register = self.insert_lane(*register, scalar, lane % count);
        Some(vector.parts)
    }

    /// Every lane, if a run of insertions in this block gives them all.
    fn inserted_lanes(&self, last: Value) -> Option<SmallVec<Value, 16>> {
        let (func, count) = (self.func, self.func.ty(last).lanes());
        let mut lanes: SmallVec<Option<Value>, 16> =
            (count <= MAX_GATHERED_LANES).then(|| smallvec::from_elem(None, count as usize))?;
        let mut inst = last;
        for _ in 0..count {
            if func.opcode(inst) != Opcode::InsertElement || func.block_of(inst) != Some(self.source) {
                return None;
            }
            let [earlier, scalar, index] = func.operand_array(inst);
            lanes[self.lane_number(index, count)? as usize].get_or_insert(scalar);
            inst = earlier;
        }
        lanes.into_iter().collect()
    }
}
