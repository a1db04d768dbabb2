//! Vector values. One whose lanes suit the target's vector registers is *packed*; any other is the parts of its lanes,
//! one after another. Any operation can be done lane by lane, which is what happens where `packed` knows no better way.

mod bits;
mod idioms;
mod intrinsic;
mod lanes;
mod packed;
mod target_intrinsic;

use super::Legaliser;
use super::parts::PartTypes;
use crate::ir::{FunctionType, Opcode, Type, TypeKind, Value};
use crate::select::build::{Packed, Parts, REGISTER_BITS, joined};
use crate::select::graph::Id;
use crate::target::{Features, Ty};

fn is_mask(ty: Type) -> bool {
    ty.scalar() == Type::I1
}

impl Legaliser<'_> {
    /// The type of a packed vector's registers. The lanes of a mask are as wide as they can be in one register.
    fn register_type(&self, ty: Type) -> Option<Ty> {
        if ty.lanes() == 1 || !self.has_vectors() {
            return None;
        }
        match ty.scalar().kind() {
            TypeKind::Int if is_mask(ty) => Ty::of_lanes((REGISTER_BITS / ty.lanes().next_power_of_two()).max(8)),
            TypeKind::Int => Ty::of_lanes(ty.scalar_bits()),
            // A reference has to be in a register of its own to be tracked.
            TypeKind::Ptr if ty.scalar() == Type::PTR => Some(Ty::V2i64),
            TypeKind::Float => Some(Ty::V4f32),
            TypeKind::Double => Some(Ty::V2f64),
            _ => None,
        }
    }

    fn as_packed(&self, ty: Type, parts: &[Id]) -> Option<Packed> {
        Some(Packed { ty: self.register_type(ty)?, lanes: ty.lanes(), parts: parts.into() })
    }

    fn packed(&mut self, value: Value) -> Option<Packed> {
        let ty = self.func.ty(value);
        Some(Packed { ty: self.register_type(ty)?, lanes: ty.lanes(), parts: self.parts(value) })
    }

    pub(super) fn vector_part_types(&mut self, ty: Type) -> PartTypes {
        match self.register_type(ty) {
            Some(register) => smallvec::from_elem(register, ty.lanes().div_ceil(register.lane_count()) as usize),
            None => self.part_types(ty.scalar()).repeat(ty.lanes() as usize).into(),
        }
    }

    /// Where vectors and floats are passed in the same registers, a vector of eight bytes goes as a double does.
    fn is_passed_as_double(&self, ty: Type) -> bool {
        let shares_registers = |types: &[Ty]| types.contains(&Ty::F64) && types.contains(&Ty::V2f64);
        ty.bits() == 64
            && !is_mask(ty)
            && ty.address_space().is_none()
            && self.target.facts.c.arguments.iter().any(|rule| shares_registers(rule.types))
    }

    /// Refuses a signature that code from other compilers would pass in registers that cairn doesn't use.
    pub(super) fn check_shared_signature(&mut self, signature: &FunctionType) {
        let needed = self.target.facts.wide_vector_features;
        if needed == Features::default() || !self.can.features.includes(needed) {
            return;
        }
        for &ty in signature.params.iter().chain([&signature.result]) {
            if self.leaves(ty).iter().any(|leaf| leaf.ty.is_vector() && leaf.ty.bits() > REGISTER_BITS) {
                let ty = self.module.types.display(ty);
                self.refuse(format!("passing {ty} by value is supported only for internal functions; pass a pointer"));
            }
        }
    }

    pub(super) fn vector_passed_types(&mut self, ty: Type) -> PartTypes {
        if self.is_passed_as_double(ty) { [Ty::F64].into() } else { self.vector_part_types(ty) }
    }

    pub(super) fn pack_vector(&mut self, ty: Type, parts: &[Id]) -> Parts {
        if self.is_passed_as_double(ty) { self.cast_bits(ty, Type::DOUBLE, parts) } else { parts.into() }
    }

    pub(super) fn unpack_vector(&mut self, ty: Type, passed: &[Id]) -> Parts {
        if self.is_passed_as_double(ty) { self.cast_bits(Type::DOUBLE, ty, passed) } else { passed.into() }
    }

    pub(super) fn vector_constant(&mut self, value: Value) -> Parts {
        let (func, ty) = (self.func, self.func.ty(value));
        let bits = |&lane: &Value| match func.as_words(lane) {
            Some(words) if is_mask(ty) => Some(words[0].wrapping_neg()),
            Some(words) => Some(words[0]),
            None => (func.is_undefined(lane) || func.is_zero(lane)).then_some(0),
        };
        let numbers: Option<Vec<u64>> = func.operands(value).iter().map(bits).collect();
        let Some((register, numbers)) = self.register_type(ty).zip(numbers) else {
            let lanes = self.lanes(value, ty.lanes());
            return self.join_lanes(ty, lanes.concat());
        };
        // Repeating the lanes of a short vector makes more constants alike in both halves.
        let constant = |lanes: &[u64]| self.constant_bits(register, joined(register, lanes.iter().copied().cycle()));
        numbers.chunks(register.lane_count() as usize).map(constant).collect()
    }

    pub(super) fn load_vector(&mut self, ty: Type, address: Id, volatile: bool) -> Parts {
        if !ty.scalar_bits().is_multiple_of(8) {
            let whole = Type::int(ty.bits());
            let bits = self.load_scalar(whole, address, volatile);
            return self.cast_bits(whole, ty, &bits);
        }
        if let Some(register) = self.register_type(ty) {
            return self.load_packed(register, ty.lanes(), address, volatile).parts;
        }
        self.lane_addresses(ty, address)
            .into_iter()
            .flat_map(|at| self.load_scalar(ty.scalar(), at, volatile))
            .collect()
    }

    pub(super) fn store_vector(&mut self, ty: Type, parts: &[Id], address: Id) {
        if !ty.scalar_bits().is_multiple_of(8) {
            let whole = Type::int(ty.bits());
            let bits = self.cast_bits(ty, whole, parts);
            return self.store_scalar(whole, &bits, address);
        }
        if let Some(vector) = self.as_packed(ty, parts) {
            return self.store_packed(&vector, address);
        }
        for (lane, at) in parts.chunks(parts.len() / ty.lanes() as usize).zip(self.lane_addresses(ty, address)) {
            self.store_scalar(ty.scalar(), lane, at);
        }
    }

    fn lane_addresses(&mut self, ty: Type, address: Id) -> Vec<Id> {
        (0..ty.lanes()).map(|lane| self.offset(address, (lane * ty.scalar_bits() / 8).into())).collect()
    }

    pub(super) fn lower_vector(&mut self, inst: Value) -> Parts {
        if self.func.opcode(inst) == Opcode::Bitcast {
            let source = self.func.operand(inst);
            let parts = self.parts(source);
            return self.cast_bits(self.func.ty(source), self.func.ty(inst), &parts);
        }
        self.lower_packed(inst).unwrap_or_else(|| self.lower_by_lanes(inst))
    }
}
