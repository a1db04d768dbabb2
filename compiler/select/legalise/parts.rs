//! How a value of each type is split over registers.
//!
//! An aggregate is its leaves in order. An integer of more than 64 bits is i64 words, the least significant first.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Legaliser, SEVERAL};
use crate::ir::{Opcode, Type, TypeKind, Types, Value};
use crate::select::build::{Parts, Test};
use crate::select::graph::Id;
use crate::target::Ty;

/// Up to this many fields are counted afresh each time.
const FEW_FIELDS: usize = 8;

pub type PartTypes = SmallVec<Ty, 2>;

/// A scalar or a vector inside a value.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub ty: Type,
    pub offset: u64,
}

/// The register type of an integer of up to 64 bits.
#[inline]
pub fn word_type(bits: u32) -> Ty {
    if bits <= 32 { Ty::I32 } else { Ty::I64 }
}

/// The register type of the commonest values, which fill one integer register.
#[inline]
pub fn whole_word(ty: Type) -> Option<Ty> {
    let is_word = (ty == Type::I32) | (ty == Type::I64) | (ty == Type::PTR);
    is_word.then_some(if ty == Type::I32 { Ty::I32 } else { Ty::I64 })
}

impl Legaliser<'_> {
    #[inline]
    pub(super) fn leaves(&mut self, ty: Type) -> SmallVec<Leaf, 2> {
        let mut leaves = SmallVec::new();
        let types = &self.builder.module.types;
        if ty.is_aggregate() && types.size(ty) > Types::MAX_VALUE_SIZE {
            let ty = types.display(ty);
            self.refuse(format!("a value of type {ty} is too large for registers; keep it in memory"));
        } else {
            self.add_leaves(ty, 0, &mut leaves);
        }
        leaves
    }

    fn add_leaves(&self, ty: Type, offset: u64, leaves: &mut SmallVec<Leaf, 2>) {
        let types = &self.module.types;
        if ty.is_scalar() || ty.is_vector() {
            leaves.push(Leaf { ty, offset });
        } else if ty.is_aggregate() && types.size(ty) > 0 {
            let members = (0..types.member_count(ty)).filter_map(|index| types.member(ty, index));
            members.for_each(|(member, at)| self.add_leaves(member, offset + at, leaves));
        }
    }

    #[inline]
    pub(super) fn part_types(&mut self, ty: Type) -> PartTypes {
        let float = match ty.kind() {
            TypeKind::Int if ty.bits() > 64 => return smallvec::from_elem(Ty::I64, ty.bits().div_ceil(64) as usize),
            TypeKind::Int | TypeKind::Ptr | TypeKind::Half | TypeKind::BFloat => {
                return [word_type(ty.bits())].into();
            }
            TypeKind::Vector => return self.vector_part_types(ty),
            TypeKind::Array | TypeKind::Struct => {
                return self.leaves(ty).into_iter().flat_map(|leaf| self.part_types(leaf.ty)).collect();
            }
            TypeKind::Void | TypeKind::Label | TypeKind::Token | TypeKind::Metadata | TypeKind::Function => {
                return PartTypes::new();
            }
            TypeKind::PpcFp128 => return smallvec::from_elem(Ty::F64, 2),
            TypeKind::Fp128 if self.is_soft_quad(ty) => return smallvec::from_elem(Ty::I64, 2),
            TypeKind::Float => Ty::F32,
            TypeKind::Double => Ty::F64,
            TypeKind::X86Fp80 => Ty::F80,
            TypeKind::Fp128 => Ty::F128,
        };
        if self.can.storage(float).is_none() {
            self.builder.refuse(format!("{} has no type {ty:?}", self.builder.target.facts.triple));
        }
        [float].into()
    }

    pub(super) fn part_count(&mut self, ty: Type) -> usize {
        let types = &self.module.types;
        match (types.as_array(ty), types.as_struct(ty)) {
            (Some((element, length)), _) => self.part_count(element).saturating_mul(length as usize),
            (_, Some(wide)) if wide.fields.len() > FEW_FIELDS => self.parts_before(ty, &wide.fields, wide.fields.len()),
            _ => self.part_types(ty).len(),
        }
    }

    /// How many parts the first `count` fields of a struct have.
    fn parts_before(&mut self, ty: Type, fields: &[Type], count: usize) -> usize {
        if count <= FEW_FIELDS {
            return fields[..count].iter().map(|&field| self.part_count(field)).sum();
        }
        if !self.field_ends.contains_key(&ty) {
            let mut end = 0usize;
            let ends = fields.iter().map(|&field| {
                end = end.saturating_add(self.part_count(field));
                end
            });
            let ends = ends.collect();
            self.field_ends.insert(ty, ends);
        }
        self.field_ends[&ty][count - 1]
    }

    /// The parts of the member that an `extractvalue` or `insertvalue` names, in an aggregate that has been split.
    fn member_range(&mut self, inst: Value) -> Range<usize> {
        let (func, types) = (self.func, &self.module.types);
        let (mut ty, mut start) = (func.ty(func.operand(inst)), 0);
        for index in func.member_path(inst).map(|index| index as usize) {
            if let Some(structure) = types.as_struct(ty) {
                start += self.parts_before(ty, &structure.fields, index);
                ty = structure.fields[index];
            } else if let Some((element, _)) = types.as_array(ty) {
                start += index * self.part_count(element);
                ty = element;
            }
        }
        start..start + self.part_count(ty)
    }

    pub(super) fn extract_member(&mut self, inst: Value) -> Parts {
        let range = self.member_range(inst);
        self.parts_in(self.func.operand(inst), range)
    }

    /// Some of a value's parts, without a copy of the others.
    pub(super) fn parts_in(&mut self, whole: Value, range: Range<usize>) -> Parts {
        match self.tables.values[whole.as_u32() as usize] {
            entry @ SEVERAL.. => self.tables.part_list(entry).get(range).map(Parts::from).unwrap_or_default(),
            _ => self.parts(whole).get(range).map(Parts::from).unwrap_or_default(),
        }
    }

    /// Lets an insertion take over the list of the one before it, which nothing else reads. Copying the list at
    /// each link of a chain would be quadratic. Tells whether it could.
    pub(super) fn insert_in_place(&mut self, inst: Value) -> bool {
        let (opcode, [aggregate, member]) = (self.func.opcode(inst), self.func.operand_array(inst));
        let entry = self.tables.values[aggregate.as_u32() as usize];
        let is_link = self.func.opcode(aggregate) == opcode && self.is_used_once(aggregate);
        // Only a constant can hold references that are not marked yet.
        let needs_marks = self.func.is_managed && self.func.opcode(member).is_pure() && self.func.is_constant(member);
        if entry < SEVERAL || !is_link || needs_marks {
            return false;
        }
        let range = if opcode == Opcode::InsertValue { Some(self.member_range(inst)) } else { self.lane_range(inst) };
        let Some(range) = range else { return false };
        let member = self.parts(member);
        if self.refusal.is_none() {
            self.tables.part_lists[(entry - SEVERAL) as usize + 1..][range].copy_from_slice(&member);
        }
        self.tables.values[inst.as_u32() as usize] = entry;
        true
    }

    pub(super) fn insert_member(&mut self, inst: Value) -> Parts {
        let [aggregate, member] = self.func.operand_array(inst);
        let (range, mut whole, member) = (self.member_range(inst), self.parts(aggregate), self.parts(member));
        if self.refusal.is_none() {
            whole[range].copy_from_slice(&member);
        }
        whole
    }

    pub(super) fn choose_parts(&mut self, test: Test, if_true: &[Id], if_false: &[Id]) -> Parts {
        if_true.iter().zip(if_false).map(|(&if_true, &if_false)| self.choose(test, if_true, if_false)).collect()
    }
}

impl super::Scratch {
    /// The nodes that a value has been lowered to.
    pub fn nodes_of(&self, value: Value) -> Parts {
        match self.values[value.as_u32() as usize] {
            0 => Parts::new(),
            entry @ SEVERAL.. => Parts::from(self.part_list(entry)),
            entry => [Id::from_u32(entry)].into(),
        }
    }

    pub(super) fn part_list(&self, entry: u32) -> &[Id] {
        let list = &self.part_lists[(entry - SEVERAL) as usize..];
        &list[1..=list[0].as_u32() as usize]
    }
}
