//! Loads, stores, copies and stack slots.

use super::{Builder, padded};
use crate::mir::{SlotInfo, SlotPlace};
use crate::select::graph::{Id, Node, is_integer};
use crate::target::{Op, Slot, Ty};

/// The most loads and stores that a copy or a fill becomes, before the library is called instead.
const MAX_INLINE_ACCESSES: u64 = 8;

/// The sizes and offsets of the fewest accesses that cover `bytes`. The last may overlap the one before.
pub fn chunks(bytes: u64, widest: u64) -> impl Iterator<Item = (u64, i64)> {
    let size = widest.min(1 << bytes.max(1).ilog2());
    let tail = (!bytes.is_multiple_of(size)).then(|| (bytes % size).next_power_of_two());
    (0..bytes / size)
        .map(move |index| (size, (index * size) as i64))
        .chain(tail.map(|tail| (tail, (bytes - tail) as i64)))
}

impl Builder<'_> {
    pub fn new_slot(&mut self, size: u64, align: u32, place: SlotPlace) -> Slot {
        self.mir.slots.push(SlotInfo { size, align, place })
    }

    /// The address of a new slot.
    pub fn stack_memory(&mut self, size: u64, align: u32, place: SlotPlace) -> Id {
        let slot = self.new_slot(size, align, place);
        self.graph.add_stack_address(slot, 0)
    }

    /// Any of the load operations. A volatile one is neither folded, moved nor dropped.
    pub fn load_with(&mut self, op: Op, ty: Ty, address: Id, volatile: bool) -> Id {
        let mut node = Node::new(op, ty, padded(&[address]), 0);
        node.is_pinned = volatile;
        self.infer_bits(&mut node);
        self.append(node)
    }

    pub fn load(&mut self, ty: Ty, address: Id) -> Id {
        self.load_with(Op::Load, ty, address, false)
    }

    pub fn store(&mut self, value: Id, address: Id) {
        // A float constant is cheaper to store as its bits than to load first.
        let node = &self.graph[value];
        let value = if node.op == Op::Fconst && node.ty.bytes() <= 8 { node.args[0] } else { value };
        self.required(Op::Store, Ty::Void, &[value, address]);
    }

    /// Loads an integer of 1 to 8 bytes, zero-extended to `ty`.
    pub fn load_bytes(&mut self, ty: Ty, address: Id, bytes: u32, volatile: bool) -> Id {
        let op = match bytes {
            _ if bytes == ty.bytes() => Op::Load,
            1 => Op::Zload8,
            2 => Op::Zload16,
            4 => Op::Zload32,
            _ => {
                let first = 1 << bytes.ilog2();
                let low = self.load_bytes(ty, address, first, volatile);
                let rest = self.offset(address, first.into());
                let high = self.load_bytes(ty, rest, bytes - first, volatile);
                let high = self.binary_imm(Op::Shl, high, (first * 8).into());
                return self.binary(Op::Or, low, high);
            }
        };
        self.load_with(op, ty, address, volatile)
    }

    /// Stores the low 1 to 8 bytes of an integer.
    pub fn store_bytes(&mut self, value: Id, address: Id, bytes: u32) {
        if bytes == 8 {
            return self.store(value, address);
        }
        let first = 1 << bytes.ilog2();
        let low = self.resize(value, Ty::I32, false);
        if first == 4 {
            self.store(low, address);
        } else {
            let is_constant = self.graph[low].op == Op::Constant;
            let low = if is_constant { self.sign_extend(low, first * 8) } else { self.low_part(low, first * 8) };
            self.required(if first == 1 { Op::Store8 } else { Op::Store16 }, Ty::Void, &[low, address]);
        }
        if first < bytes {
            let high = self.binary_imm(Op::Lshr, value, (first * 8).into());
            let rest = self.offset(address, first.into());
            self.store_bytes(high, rest, bytes - first);
        }
    }

    /// Puts values side by side in a new slot of at least `least` bytes, and gives its address.
    pub fn spill_to_memory(&mut self, values: &[Id], least: u64) -> Id {
        let size = values.iter().map(|&value| self.ty(value).bytes() as u64).sum::<u64>().max(least);
        let slot = self.stack_memory(size, size.next_power_of_two().min(16) as u32, SlotPlace::Local);
        let mut offset = 0;
        for &value in values {
            let address = self.offset(slot, offset);
            self.store(value, address);
            offset += self.ty(value).bytes() as i64;
        }
        slot
    }

    /// The value of type `ty` that has the bits of `values`.
    pub fn through_memory(&mut self, ty: Ty, values: &[Id]) -> Id {
        let slot = self.spill_to_memory(values, ty.bytes() as u64);
        self.load(ty, slot)
    }

    /// The two words of a 16-byte value.
    pub fn split_wide_register(&mut self, value: Id) -> [Id; 2] {
        let slot = self.spill_to_memory(&[value], 16);
        [0, 8].map(|offset| {
            let address = self.offset(slot, offset);
            self.load(Ty::I64, address)
        })
    }

    fn widest_access(&self) -> u64 {
        let ty = Ty::V2i64;
        if self.can.is_legal(Op::Load, ty, Ty::I64) && self.can.is_legal(Op::Store, Ty::Void, ty) { 16 } else { 8 }
    }

    pub fn is_short_copy(&self, bytes: u64) -> bool {
        bytes <= MAX_INLINE_ACCESSES * self.widest_access()
    }

    fn load_chunk(&mut self, address: Id, (size, offset): (u64, i64), volatile: bool) -> Id {
        let address = self.offset(address, offset);
        match size {
            16 => self.load_register(Ty::V2i64, address, volatile),
            _ => self.load_bytes(if size == 8 { Ty::I64 } else { Ty::I32 }, address, size as u32, volatile),
        }
    }

    fn store_chunk(&mut self, value: Id, address: Id, (size, offset): (u64, i64)) {
        let address = self.offset(address, offset);
        if is_integer(self.ty(value)) {
            self.store_bytes(value, address, size as u32)
        } else {
            self.store_register(value, address)
        }
    }

    /// Copies without a call. If the two may overlap, all loads come first.
    pub fn copy_inline(&mut self, to: Id, from: Id, bytes: u64, may_overlap: bool, volatile: bool) {
        let mut chunks = chunks(bytes, self.widest_access()).peekable();
        while chunks.peek().is_some() {
            let batch = chunks.by_ref().take(if may_overlap { usize::MAX } else { 2 });
            let loaded: smallvec::SmallVec<_, 8> =
                batch.map(|chunk| (self.load_chunk(from, chunk, volatile), chunk)).collect();
            loaded.into_iter().for_each(|(value, chunk)| self.store_chunk(value, to, chunk));
        }
    }

    /// Copies between places that don't overlap.
    pub fn copy(&mut self, to: Id, from: Id, bytes: u64) {
        if self.is_short_copy(bytes) {
            self.copy_inline(to, from, bytes, false, false);
        } else {
            let bytes = self.int(Ty::I64, bytes as i64);
            self.call_library("memcpy", &[to, from, bytes], &[]);
        }
    }

    /// Fills memory with the low byte of an i32, without a call.
    pub fn fill_inline(&mut self, to: Id, byte: Id, bytes: u64) {
        let byte = self.zero_extend(byte, 8);
        let byte = self.resize(byte, Ty::I64, false);
        let word = self.binary_imm(Op::Mul, byte, 0x0101_0101_0101_0101);
        let constant = self.graph.unsigned(word).filter(|_| bytes >= 16 && self.widest_access() == 16);
        let vector = constant.map(|word| self.constant_bits(Ty::V2i64, u128::from(word) << 64 | u128::from(word)));
        for chunk in chunks(bytes, if vector.is_some() { 16 } else { 8 }) {
            self.store_chunk(vector.filter(|_| chunk.0 == 16).unwrap_or(word), to, chunk);
        }
    }
}
