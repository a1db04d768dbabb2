//! Stack objects, the stack pointer, and what the function asks of its frame.

use super::Legaliser;
use crate::ir::{Block, FlagValue, Global, Type, Value};
use crate::mir::SlotPlace;
use crate::select::build::Parts;
use crate::select::graph::{Extra, Id, Node};
use crate::target::{Op, Operand, PReg, RegSet, Role, Ty};

/// The largest fixed stack object. Offsets in a frame have 32 bits.
const MAX_OBJECT_BYTES: u64 = (1 << 31) - 1;
const STACK_GUARD: &str = "__stack_chk_guard";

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
        let is_probed = self.module.function_attrs(func.id).string("probe-stack").is_some();
        self.move_stack_pointer(if is_probed { Op::ProbeStack } else { Op::SetStackPointer }, bottom);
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
        self.move_stack_pointer(Op::SetStackPointer, address);
    }

    fn move_stack_pointer(&mut self, op: Op, address: Id) {
        self.mir.frame.is_dynamic = true;
        self.required(op, Ty::Void, &[address]);
    }

    /// The stack protector's secret, read afresh so that no copy of it is kept on the stack.
    pub(super) fn stack_guard(&mut self) -> Id {
        let place = self.module.flag("stack-protector-guard");
        let is_in_global = matches!(place, Some(FlagValue::String(place)) if &**place == "global");
        let is_moved =
            ["reg", "offset", "symbol"].map(|part| self.module.flag(&format!("stack-protector-guard-{part}")));
        if is_moved.iter().any(Option::is_some) {
            self.refuse("\"stack-protector-guard\" is only supported with the C library's own secret");
        }
        if !is_in_global && let Some(secret) = self.try_node(Op::StackGuard, Ty::I64, &[]) {
            return secret;
        }
        let secret = self.module.find_or_add_global(STACK_GUARD, || Global::variable(STACK_GUARD, Type::PTR));
        let address = self.global_address(secret);
        self.load_with(Op::Load, Ty::I64, address, true)
    }

    pub(super) fn set_stack_protector(&mut self, secret: Value, guard: Value) {
        let (secret, guard) = (self.one(secret), self.one(guard));
        if let Some((slot, _)) = self.graph.stack_address(guard)
            && self.mir.slots[slot].place == SlotPlace::Local
        {
            self.mir.slots[slot].place = SlotPlace::Guarded;
        }
        self.store(secret, guard);
    }

    /// What the stack pointer has to be rounded down to, if the caller's alignment isn't enough or can't be trusted.
    fn realignment(&self) -> Option<u32> {
        let (attrs, usual) = (self.module.function_attrs(self.func.id), self.target.facts.stack.align as u32);
        let objects =
            self.mir.slots.values().filter(|slot| matches!(slot.place, SlotPlace::Local | SlotPlace::Guarded));
        let asked = attrs.stack_align.map(|align| align.bytes().min(1 << 30) as u32);
        let asked = asked.or(attrs.string("stackrealign").map(|_| usual)).map(|align| align.max(usual));
        objects.map(|slot| slot.align).filter(|&align| align > usual).max().max(asked)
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
        self.mir.frame.realign_to = self.realignment();
        let is_realigned = self.mir.frame.realign_to.is_some();
        let (wanted, span) = (self.wants_frame_pointer(), self.module.global(self.func.id).span);
        let reserved = RegSet::of(self.target.facts.reserved) | self.options.pinned;
        let frame = &mut self.mir.frame;
        frame.frame_pointer |= wanted || frame.is_dynamic || is_realigned;
        frame.base_pointer = frame.is_dynamic && is_realigned;
        let pointers = [(frame.frame_pointer, rules.frame_pointer), (frame.base_pointer, rules.base_pointer)];
        frame.reserved =
            reserved | pointers.into_iter().filter_map(|(is_used, register)| is_used.then_some(register)).collect();
        frame.span = Some(span);
    }
}

/// `llvm.read_register` and `llvm.write_register`, for the stack pointer and the registers that a user has pinned.
impl Legaliser<'_> {
    /// The register that the first argument names, if it is one of `allowed`.
    fn named_register(&mut self, call: Value, ty: Type, allowed: RegSet) -> Option<PReg> {
        let text = String::from_utf8_lossy(self.func.bytes(self.func.call_args(call)[0]));
        let name = text.trim_matches(['!', '"']);
        let register = self.target.register_named(name).filter(|&register| allowed.contains(register));
        if register.is_none() {
            self.refuse(format!("`{name}` is not a pinned register"));
        } else if ty != Type::I64 {
            self.refuse("a register is read and written as an i64");
        }
        register.filter(|_| ty == Type::I64)
    }

    pub(super) fn read_register(&mut self, call: Value) -> Parts {
        let (ty, stack_pointer) = (self.func.ty(call), self.target.facts.stack.stack_pointer);
        let register = self.named_register(call, ty, self.options.pinned | RegSet::of(&[stack_pointer]));
        let Some((register, storage)) = register.zip(self.can.storage(Ty::I64)) else {
            return self.undefined_parts(ty);
        };
        if register == stack_pointer {
            return smallvec::from_elem(self.stack_pointer(), 1);
        }
        let (value, class) = (self.given(Ty::I64), self.any_register(Ty::I64));
        self.pseudo(storage.copy, [Extra::Output(value, Role::Def, class), Extra::Literal(Operand::Reg(register))]);
        smallvec::from_elem(value, 1)
    }

    pub(super) fn write_register(&mut self, call: Value) {
        let value = self.func.call_args(call)[1];
        let register = self.named_register(call, self.func.ty(value), self.options.pinned);
        if let Some((register, storage)) = register.zip(self.can.storage(Ty::I64)) {
            let (value, class) = (self.one(value), self.any_register(Ty::I64));
            self.pseudo(storage.copy, [Extra::Literal(Operand::Reg(register)), Extra::Input(value, Role::Use, class)]);
        }
    }
}
