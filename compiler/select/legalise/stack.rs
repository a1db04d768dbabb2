//! Stack objects, the stack pointer, and what the function asks of its frame.

use super::Legaliser;
use crate::ir::{Block, Value};
use crate::mir::SlotPlace;
use crate::select::graph::{Id, Node};
use crate::target::{Op, RegSet, Ty};

/// The largest fixed stack object. Offsets in a frame have 32 bits.
const MAX_OBJECT_BYTES: u64 = (1 << 31) - 1;

impl Legaliser<'_> {
    pub(super) fn lower_alloca(&mut self, inst: Value) -> Id {
        let (func, types) = (self.func, &self.module.types);
        let alloca = func.alloca(inst);
        let align = alloca.align.bytes().min(1 << 30);
        if let Some(size) = func.alloca_size(types, inst).filter(|_| self.source == Block::ENTRY) {
            if size > MAX_OBJECT_BYTES {
                self.refuse("this stack object is too large: a frame holds at most 2 GiB");
            }
            return self.stack_memory(size, align as u32, SlotPlace::Local);
        }
        let stack_align = i64::from(self.target.facts.stack.align);
        let slack = (align as i64 - stack_align).max(0);
        let count = self.as_word(alloca.count, false);
        let size = self.binary_imm(Op::Mul, count, types.size(alloca.ty) as i64);
        let size = self.offset(size, slack + stack_align - 1);
        let size = self.binary_imm(Op::And, size, -stack_align);
        let top = self.stack_pointer();
        let bottom = self.binary(Op::Sub, top, size);
        self.set_stack_pointer(bottom);
        let outgoing_size = self.graph.nodes.push(Node::constant(Ty::I64, 0));
        self.outgoing_size_uses.push(outgoing_size);
        let start = self.required(Op::Add, Ty::I64, &[bottom, outgoing_size]);
        let padded = self.offset(start, slack);
        if slack == 0 { start } else { self.binary_imm(Op::And, padded, -(align as i64)) }
    }

    pub(super) fn stack_pointer(&mut self) -> Id {
        self.required(Op::StackPointer, Ty::I64, &[])
    }

    pub(super) fn set_stack_pointer(&mut self, address: Id) {
        self.mir.frame.is_dynamic = true;
        self.required(Op::SetStackPointer, Ty::Void, &[address]);
    }

    /// An address at a distance from the caller's stack pointer.
    pub(super) fn above_frame(&mut self, offset: i32) -> Id {
        self.stack_memory(0, 8, SlotPlace::FromCfa(offset))
    }

    /// The frame pointer of this function, or of a caller that keeps one.
    pub(super) fn frame_address(&mut self, depth: u64) -> Id {
        let frame = &self.target.facts.stack;
        self.mir.frame.frame_pointer = true;
        let own = self.above_frame(frame.frame_pointer_at);
        (0..depth.min(1 << 16)).fold(own, |address, _| {
            let link = self.offset(address, (frame.saved_frame_pointer_at - frame.frame_pointer_at).into());
            self.load(Ty::I64, link)
        })
    }

    pub(super) fn return_address_slot(&mut self, depth: u64) -> Id {
        let frame = &self.target.facts.stack;
        self.mir.frame.has_calls = true;
        if depth == 0 {
            return self.above_frame(frame.return_address_at);
        }
        let address = self.frame_address(depth);
        self.offset(address, (frame.return_address_at - frame.frame_pointer_at).into())
    }

    fn wants_frame_pointer(&self) -> bool {
        match self.module.function_attrs(self.func.id).string("frame-pointer") {
            Some("all") => true,
            Some("non-leaf" | "non-leaf-no-reserve" | "reserved") => self.mir.frame.has_calls,
            _ => false,
        }
    }

    pub(super) fn finish_frame(&mut self) {
        let rules = &self.target.facts.stack;
        let outgoing = (rules.linkage as u32 + self.mir.frame.outgoing_bytes).next_multiple_of(rules.align as u32);
        for &constant in &self.outgoing_size_uses {
            self.builder.graph[constant] = Node::constant(Ty::I64, outgoing.into());
        }
        for root in &self.func.stack_roots {
            let address = self.one(root.alloca);
            let word = self.graph.stack_address(address).map(|(slot, offset)| (slot, offset + root.offset as i32));
            self.mir.slot_roots.extend(word);
        }
        let is_realigned =
            self.mir.slots.values().any(|slot| slot.place == SlotPlace::Local && slot.align > rules.align as u32);
        let (wanted, span) = (self.wants_frame_pointer(), self.module.global(self.func.id).span);
        let reserved = RegSet::of(self.target.facts.reserved);
        let frame = &mut self.mir.frame;
        frame.frame_pointer |= wanted || frame.is_dynamic || is_realigned;
        frame.base_pointer = frame.is_dynamic && is_realigned;
        let pointers = [(frame.frame_pointer, rules.frame_pointer), (frame.base_pointer, rules.base_pointer)];
        frame.reserved =
            reserved | pointers.into_iter().filter_map(|(is_used, register)| is_used.then_some(register)).collect();
        frame.span = Some(span);
    }
}
