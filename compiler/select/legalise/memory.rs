//! Loads, stores, addresses, and the intrinsics that copy and fill memory.

use super::Legaliser;
use super::parts::word_type;
use crate::ir::{Intrinsic, Opcode, Ordering, Type, Value};
use crate::mir::SlotPlace;
use crate::select::build::Parts;
use crate::select::graph::{Id, is_integer, width};
use crate::target::{Op, Ty};

/// The longest copy or fill that is done in line because the input insists.
const MAX_FORCED_INLINE_BYTES: u64 = 1 << 20;

impl Legaliser<'_> {
    #[inline]
    pub(super) fn lower_address(&mut self, inst: Value) -> Id {
        let arithmetic = self.func.gep_address(&self.module.types, inst);
        let mut address = self.one(arithmetic.base);
        let mut offset = arithmetic.offset;
        // The offset is free in the address of a stack object or of a symbol.
        if self.graph[address].floats && self.graph[address].op != Op::ExternSymbol {
            address = self.offset(address, std::mem::take(&mut offset));
        }
        for (index, scale) in arithmetic.terms {
            let (index, skipped) = self.split_index(index);
            offset = offset.wrapping_add(skipped.wrapping_mul(scale as i64));
            let scaled = self.binary_imm(Op::Mul, index, scale as i64);
            address = self.binary(Op::Add, address, scaled);
        }
        self.offset(address, offset)
    }

    /// Takes a constant off an index, so that the steps of an unrolled loop share one base. A loop's next index stays
    /// whole, or the old one would outlive it.
    #[inline]
    fn split_index(&mut self, index: Value) -> (Id, i64) {
        let (func, word) = (self.func, self.as_word(index, true));
        let is_shared = |_: &(Id, i64)| {
            matches!(func.opcode(index), Opcode::Add | Opcode::Or)
                && !self.is_passed_on(index)
                && !self.is_used_once(func.operand(index))
        };
        self.graph.with_constant(word, Op::Add).filter(is_shared).unwrap_or((word, 0))
    }

    /// The node of a pointer that is about to be followed.
    #[inline]
    pub(super) fn accessed(&mut self, pointer: Value) -> Id {
        self.check_address_space(pointer);
        self.one(pointer)
    }

    #[inline]
    pub(super) fn check_address_space(&mut self, pointers: Value) {
        let (facts, space) = (&self.target.facts, self.func.ty(pointers).scalar().address_space().unwrap_or(0));
        if space != 0 && facts.special_address_spaces.contains(&(space as i32)) {
            self.refuse(format!("an access to address space {space} is not supported on {}", facts.triple));
        }
    }

    /// The address of a new slot for a value of a type.
    pub(super) fn temporary(&mut self, ty: Type) -> Id {
        let types = &self.module.types;
        self.stack_memory(types.size(ty), types.align(ty).bytes().min(16) as u32, SlotPlace::Local)
    }

    #[inline]
    pub(super) fn lower_load(&mut self, inst: Value) -> Parts {
        let (access, ty) = (self.func.memory_access(inst), self.func.ty(inst));
        let address = self.accessed(self.func.operand(inst));
        if access.ordering != Ordering::NotAtomic {
            return self.load_atomically(ty, address, access);
        }
        self.load_value(ty, address, access.volatile)
    }

    #[inline]
    pub(super) fn load_value(&mut self, ty: Type, address: Id, volatile: bool) -> Parts {
        if ty.is_scalar() {
            return self.load_scalar(ty, address, volatile);
        }
        let mut parts = Parts::new();
        for leaf in self.leaves(ty) {
            let at = self.offset(address, leaf.offset as i64);
            parts.extend(if leaf.ty.is_vector() {
                self.load_vector(leaf.ty, at, volatile)
            } else {
                self.load_scalar(leaf.ty, at, volatile)
            });
        }
        parts
    }

    #[inline]
    pub(super) fn load_scalar(&mut self, ty: Type, address: Id, volatile: bool) -> Parts {
        let (mut parts, mut offset) = (Parts::new(), 0);
        for part in self.part_types(ty) {
            let (at, bytes) = (self.offset(address, offset.into()), (ty.bits().div_ceil(8) - offset).min(8));
            parts.push(if is_integer(part) {
                self.load_bytes(part, at, bytes, volatile)
            } else {
                self.load_with(Op::Load, part, at, volatile)
            });
            offset += 8;
        }
        if ty == Type::I1 {
            parts[0] = self.zero_extend(parts[0], 1);
        }
        parts
    }

    /// An extension of a load that nothing else uses: the load extends, where it stands.
    pub(super) fn extend_load(&mut self, inst: Value, signed: bool) -> Parts {
        let func = self.func;
        let (from, to) = (func.ty(func.operand(inst)), func.ty(inst));
        let loaded = self.parts(func.operand(inst));
        let op = match (self.graph[loaded[0]].op, from.bits(), signed) {
            (Op::Zload8, 8, true) => Some(Op::Sload8),
            (Op::Zload16, 16, true) => Some(Op::Sload16),
            (Op::Load, 32, true) => Some(Op::Sload32),
            (Op::Load, 32, false) => Some(Op::Zload32),
            (op @ Op::Zload8, 8, false) | (op @ Op::Zload16, 16, false) => Some(op),
            _ => None,
        };
        let ty = word_type(to.bits());
        let Some(op) = op.filter(|&op| to.bits() <= 64 && self.can.is_legal(op, ty, Ty::I64)) else {
            return self.cast(if signed { Opcode::SExt } else { Opcode::ZExt }, from, to, &loaded);
        };
        let node = &mut self.graph[loaded[0]];
        let spare = width(ty) - from.bits();
        (node.op, node.ty, node.sign_bits) = (op, ty, (spare + u32::from(signed)) as u8);
        node.bits = if signed { 0 } else { u64::MAX << from.bits() };
        [loaded[0]].into()
    }

    #[inline]
    pub(super) fn lower_store(&mut self, inst: Value) -> bool {
        let [address, value] = self.func.operand_array(inst);
        let (access, ty) = (self.func.memory_access(inst), self.func.ty(value));
        let (address, parts) = (self.accessed(address), self.parts(value));
        if access.ordering != Ordering::NotAtomic {
            self.store_atomically(ty, &parts, address, access);
        } else if access.volatile || !self.func.is_undefined(value) {
            self.store_value(ty, &parts, address);
        }
        true
    }

    #[inline]
    pub(super) fn store_value(&mut self, ty: Type, mut parts: &[Id], address: Id) {
        if ty.is_scalar() {
            return self.store_scalar(ty, parts, address);
        }
        for leaf in self.leaves(ty) {
            let (own, at);
            (own, parts) = parts.split_at(self.part_count(leaf.ty));
            at = self.offset(address, leaf.offset as i64);
            if leaf.ty.is_vector() { self.store_vector(leaf.ty, own, at) } else { self.store_scalar(leaf.ty, own, at) }
        }
    }

    #[inline]
    pub(super) fn store_scalar(&mut self, ty: Type, parts: &[Id], address: Id) {
        for (offset, &part) in (0..).step_by(8).zip(parts) {
            let (at, bits) = (self.offset(address, offset.into()), (ty.bits() - 8 * offset).min(64));
            if is_integer(self.ty(part)) {
                let part = if bits % 8 == 0 { part } else { self.zero_extend(part, bits) };
                self.store_bytes(part, at, bits.div_ceil(8));
            } else {
                self.store(part, at);
            }
        }
    }

    /// `memcpy`, `memmove`, `memset` and their forms that must not call the library.
    pub(super) fn lower_block_operation(&mut self, intrinsic: Intrinsic, args: &[Value]) {
        let (to, source, length) = (self.accessed(args[0]), self.accessed(args[1]), self.as_word(args[2], false));
        let is_fill = matches!(intrinsic, Intrinsic::MemSet | Intrinsic::MemSetInline);
        let is_forced = matches!(intrinsic, Intrinsic::MemCpyInline | Intrinsic::MemSetInline);
        let is_short = |bytes: &u64| self.is_short_copy(*bytes) || (is_forced && *bytes <= MAX_FORCED_INLINE_BYTES);
        match self.graph.unsigned(length).filter(is_short) {
            Some(bytes) if is_fill => self.fill_inline(to, source, bytes),
            Some(bytes) => {
                let volatile = self.func.as_uint(args[3]) == Some(1);
                self.copy_inline(to, source, bytes, intrinsic == Intrinsic::MemMove, volatile);
            }
            None if is_forced => {
                self.refuse(format!("`llvm.{}` needs a constant length of at most 1 MiB", intrinsic.name()))
            }
            None => drop(self.call_library(intrinsic.name(), &[to, source, length], &[])),
        }
    }
}
