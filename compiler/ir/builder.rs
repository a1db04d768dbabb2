//! Makes instructions at a chosen place, for passes. It checks nothing: that is the verifier's job.

use smallvec::SmallVec;

use super::{
    Align, Alloca, Block, CallInfo, FloatPredicate, Function, GlobalId, IntPredicate, MemoryAccess, Module, Opcode,
    Type, Value,
};
use crate::error::Span;

/// Where a [`Builder`] puts instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Before(Value),
    End(Block),
}

/// Inserts instructions into a function, one after another.
pub struct Builder<'a> {
    pub module: &'a Module,
    pub func: &'a mut Function,
    pub position: Position,
    /// The place in the input that new instructions are blamed on.
    pub span: Span,
}

impl<'a> Builder<'a> {
    /// Inserts before `inst`, with its place in the input.
    pub fn before(module: &'a Module, func: &'a mut Function, inst: Value) -> Self {
        Builder { module, span: func.span(inst), func, position: Position::Before(inst) }
    }

    /// Appends to `block`.
    pub fn at_end(module: &'a Module, func: &'a mut Function, block: Block) -> Self {
        Builder { module, func, position: Position::End(block), span: Span::NONE }
    }

    /// The block that instructions go to.
    pub fn block(&self) -> Block {
        match self.position {
            Position::Before(inst) => self.func.block_of(inst).expect("the position is in a block"),
            Position::End(block) => block,
        }
    }

    /// Inserts any instruction.
    pub fn inst(&mut self, opcode: Opcode, ty: Type, operands: &[Value], immediate: u64) -> Value {
        let inst = self.func.create(opcode, ty, operands, immediate);
        self.func.set_span(inst, self.span);
        match self.position {
            Position::Before(next) => self.func.insert_before(next, inst),
            Position::End(block) => self.func.append(block, inst),
        }
        inst
    }

    /// The address of a global.
    pub fn global(&mut self, id: GlobalId) -> Value {
        self.func.global(self.module.global(id).pointer_type(), id, 0)
    }

    pub fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        self.inst(opcode, self.func.ty(left), &[left, right], 0)
    }

    /// Converts `value`, unless it has the type already.
    pub fn cast(&mut self, opcode: Opcode, value: Value, ty: Type) -> Value {
        if self.func.ty(value) == ty { value } else { self.inst(opcode, ty, &[value], 0) }
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.inst(Opcode::ICmp, self.func.ty(left).with_scalar(Type::I1), &[left, right], predicate as u64)
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        self.inst(Opcode::FCmp, self.func.ty(left).with_scalar(Type::I1), &[left, right], predicate as u64)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.inst(Opcode::Select, self.func.ty(if_true), &[condition, if_true, if_false], 0)
    }

    /// The address `offset` bytes after `base`.
    pub fn ptr_add(&mut self, base: Value, offset: Value) -> Value {
        self.inst(Opcode::GetElementPtr, self.func.ty(base), &[base, offset], Type::I8.to_bits().into())
    }

    /// The address a constant number of bytes after `base`.
    pub fn ptr_offset(&mut self, base: Value, offset: i64) -> Value {
        if offset == 0 {
            return base;
        }
        let offset = self.func.int(Type::I64, offset);
        self.ptr_add(base, offset)
    }

    /// Reserves one `ty` on the stack.
    pub fn alloca(&mut self, ty: Type, align: Align) -> Value {
        let one = self.func.int(Type::I32, 1);
        self.inst(Opcode::Alloca, Type::PTR, &[one], Alloca::immediate(ty, align))
    }

    pub fn load(&mut self, ty: Type, address: Value, align: Align) -> Value {
        self.inst(Opcode::Load, ty, &[address], MemoryAccess::plain(align).to_bits())
    }

    pub fn store(&mut self, address: Value, value: Value, align: Align) -> Value {
        self.inst(Opcode::Store, Type::VOID, &[address, value], MemoryAccess::plain(align).to_bits())
    }

    pub fn extract_value(&mut self, aggregate: Value, index: u32) -> Value {
        let (ty, _) = self.module.types.member(self.func.ty(aggregate), index.into()).expect("the member exists");
        let index = self.func.int(Type::I32, index.into());
        self.inst(Opcode::ExtractValue, ty, &[aggregate, index], 0)
    }

    pub fn insert_value(&mut self, aggregate: Value, member: Value, index: u32) -> Value {
        let index = self.func.int(Type::I32, index.into());
        self.inst(Opcode::InsertValue, self.func.ty(aggregate), &[aggregate, member, index], 0)
    }

    pub fn extract_element(&mut self, vector: Value, lane: u32) -> Value {
        let lane = self.func.int(Type::I32, lane.into());
        self.inst(Opcode::ExtractElement, self.func.ty(vector).scalar(), &[vector, lane], 0)
    }

    pub fn insert_element(&mut self, vector: Value, element: Value, lane: u32) -> Value {
        let lane = self.func.int(Type::I32, lane.into());
        self.inst(Opcode::InsertElement, self.func.ty(vector), &[vector, element, lane], 0)
    }

    /// Calls a global as a function of this signature, whatever the module has declared under its name.
    pub fn call(&mut self, callee: GlobalId, signature: Type, args: &[Value]) -> Value {
        let global = self.module.global(callee);
        let (convention, intrinsic) = (global.convention, global.intrinsic);
        let callee = self.global(callee);
        self.call_with(CallInfo { signature, convention, intrinsic, ..CallInfo::default() }, callee, args)
    }

    /// Calls any callee, with no argument attributes or bundles. For those, use [`Function::add_call_site`].
    pub fn call_with(&mut self, info: CallInfo, callee: Value, args: &[Value]) -> Value {
        let operands: SmallVec<Value, 8> = std::iter::once(callee).chain(args.iter().copied()).collect();
        let site = self.func.add_call_site(info, &[], &[]);
        self.inst(Opcode::Call, self.module.types.signature(info.signature).result, &operands, site.to_bits())
    }

    /// Ends the block, whose earlier edges these replace.
    pub fn terminate(&mut self, opcode: Opcode, operands: &[Value], edges: &[(Block, &[Value])]) -> Value {
        let block = self.block();
        self.func.set_edges(block, &[]);
        for &(target, args) in edges {
            self.func.add_edge(block, target, args);
        }
        self.inst(opcode, Type::VOID, operands, 0)
    }

    pub fn jump(&mut self, target: Block, args: &[Value]) -> Value {
        self.terminate(Opcode::Jump, &[], &[(target, args)])
    }

    pub fn branch(&mut self, condition: Value, if_true: (Block, &[Value]), if_false: (Block, &[Value])) -> Value {
        self.terminate(Opcode::Branch, &[condition], &[if_true, if_false])
    }

    pub fn ret(&mut self, value: Option<Value>) -> Value {
        self.terminate(Opcode::Ret, value.as_slice(), &[])
    }

    pub fn unreachable(&mut self) -> Value {
        self.terminate(Opcode::Unreachable, &[], &[])
    }
}
