//! Typed views of a node's operands and immediate, so that nobody counts positions.

use smallvec::SmallVec;

use super::{Align, FloatPredicate, IntPredicate, MemoryAccess, Opcode, Type, Types, Value, Values};

/// What an `alloca` reserves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alloca {
    pub ty: Type,
    /// How many of `ty`: an integer of any width.
    pub count: Value,
    pub align: Align,
}

impl Alloca {
    /// The most bytes that an object of constant size may have.
    pub const MAX_SIZE: u64 = 1 << 47;

    /// The form that a node's immediate holds.
    pub fn immediate(ty: Type, align: Align) -> u64 {
        u64::from(ty.to_bits()) | u64::from(align.log2()) << 32
    }
}

/// A `getelementptr` as arithmetic: `base + offset + sum(index * scale)`, wrapping at 64 bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: Value,
    pub offset: i64,
    /// Each index is sign-extended or truncated to 64 bits. It may be a vector if the result is one.
    pub terms: SmallVec<(Value, u64), 2>,
}

impl Values {
    /// The first operand: that of a cast, `fneg` or `freeze`; the condition of a branch, select or switch; the address
    /// of a memory access; the base of a `getelementptr`; the vector or aggregate of an extraction or insertion.
    #[inline]
    pub fn operand(&self, value: Value) -> Value {
        self.pool[self.node(value).operands.start as usize]
    }

    /// The first `N` operands, for destructuring: `let [address, stored] = func.operand_array(store)`.
    #[inline]
    pub fn operand_array<const N: usize>(&self, value: Value) -> [Value; N] {
        *self.operands(value).first_chunk().expect("the opcode has that many operands")
    }

    #[inline]
    pub fn int_predicate(&self, icmp: Value) -> IntPredicate {
        IntPredicate::ALL[self.immediate(icmp) as usize]
    }

    #[inline]
    pub fn float_predicate(&self, fcmp: Value) -> FloatPredicate {
        FloatPredicate::ALL[self.immediate(fcmp) as usize]
    }

    /// The details of a load, store, `atomicrmw`, `cmpxchg` or fence.
    #[inline]
    pub fn memory_access(&self, inst: Value) -> MemoryAccess {
        MemoryAccess::from_bits(self.immediate(inst))
    }

    #[inline]
    pub fn alloca(&self, alloca: Value) -> Alloca {
        let bits = self.immediate(alloca);
        let align = Align::from_log2((bits >> 32) as u8);
        Alloca { ty: Type::from_bits(bits as u32), count: self.operand(alloca), align }
    }

    /// The bytes that an `alloca` reserves, if its count is a constant.
    pub fn alloca_size(&self, types: &Types, alloca: Value) -> Option<u64> {
        let Alloca { ty, count, .. } = self.alloca(alloca);
        Some(types.size(ty).saturating_mul(self.as_uint(count)?))
    }

    /// The type that the first index of a `getelementptr` steps over.
    #[inline]
    pub fn gep_source_type(&self, gep: Value) -> Type {
        Type::from_bits(self.immediate(gep) as u32)
    }

    /// Works out the arithmetic of a `getelementptr`.
    #[inline]
    pub fn gep_address(&self, types: &Types, gep: Value) -> Address {
        self.address_of(types, self.gep_source_type(gep), self.operands(gep))
    }

    /// The arithmetic of a well-typed `getelementptr` of `ty` with these operands.
    pub fn address_of(&self, types: &Types, mut ty: Type, operands: &[Value]) -> Address {
        let mut address = Address { base: operands[0], offset: 0, terms: SmallVec::new() };
        for (position, &index) in operands[1..].iter().enumerate() {
            if position > 0 {
                if let Some(structure) = types.as_struct(ty) {
                    let field = self.uniform_index(index).unwrap_or(0) as usize;
                    address.offset = address.offset.wrapping_add(structure.offsets[field] as i64);
                    ty = structure.fields[field];
                    continue;
                }
                ty = types.as_array(ty).map_or(ty.scalar(), |(element, _)| element);
            }
            let scale = types.size(ty);
            match self.uniform_index(index) {
                Some(number) => address.offset = address.offset.wrapping_add(number.wrapping_mul(scale as i64)),
                None if scale == 0 => {}
                None => address.terms.push((index, scale)),
            }
        }
        address
    }

    /// A constant index that is the same in every lane.
    #[inline]
    pub fn uniform_index(&self, index: Value) -> Option<i64> {
        match self.opcode(index) {
            Opcode::Zero => Some(0),
            Opcode::Aggregate => self.as_int(self.as_splat(index)?),
            _ => self.as_int(index),
        }
    }

    /// The path of an `extractvalue` or `insertvalue`.
    pub fn member_path(&self, inst: Value) -> impl ExactSizeIterator<Item = u32> + Clone {
        let skipped = if self.opcode(inst) == Opcode::InsertValue { 2 } else { 1 };
        self.operands(inst)[skipped..].iter().map(|&index| self.immediate(index) as u32)
    }

    /// The lane of the two inputs that each lane of a `shufflevector` takes; `None` where it doesn't matter.
    pub fn shuffle_mask(&self, shuffle: Value) -> impl ExactSizeIterator<Item = Option<u32>> + Clone {
        let [_, _, mask] = self.operand_array(shuffle);
        (0..self.ty(mask).lanes() as usize).map(move |lane| match self.opcode(mask) {
            Opcode::Aggregate => self.as_uint(self.operands(mask)[lane]).map(|index| index as u32),
            Opcode::Zero => Some(0),
            _ => None,
        })
    }

    /// The constants of a switch. That at position `i` goes with edge `i + 1`.
    #[inline]
    pub fn switch_cases(&self, switch: Value) -> &[Value] {
        &self.operands(switch)[1..]
    }

    /// The position of an `Arg` among the function's parameters.
    #[inline]
    pub fn arg_index(&self, arg: Value) -> usize {
        self.immediate(arg) as usize
    }
}
