//! The way into a function's body for both readers: forward references, phis, calls and the final checks.
//!
//! A reader pushes an instruction's operands, then gives the rest as an [`Inst`].

use super::constants::Constants;
use super::globals::LegacyOperand;
use super::metadata::is_note;
use super::phis::Phis;
use super::records::Records;
use super::unsupported;
use crate::analysis::Verifier;
use crate::error::{Error, Result, Span};
use crate::ir::{
    Align, Alloca, Block, Builder, Bundle, BundleTag, CallInfo, Flags, Function, GlobalId, Intrinsic, Module, Opcode,
    Operation, ParamAttrs, Type, Value,
};

/// What a thread keeps from one body to the next.
#[derive(Default)]
pub struct Buffers {
    /// The operands of the instruction at hand.
    pub operands: Vec<Value>,
    /// The attributes of the arguments of the call at hand.
    pub arg_attrs: Vec<ParamAttrs>,
    bundles: Vec<Bundle>,
    pub phis: Phis,
    pub records: Records,
    verifier: Verifier,
}

/// An instruction, but for its operands. `ty` is as in [`Operation`].
#[derive(Clone, Copy)]
pub struct Inst {
    pub opcode: Opcode,
    pub ty: Type,
    pub flags: Flags,
    pub immediate: u64,
}

impl Inst {
    /// One whose operands say it all.
    pub fn plain(opcode: Opcode) -> Inst {
        Inst { opcode, ty: Type::VOID, flags: Flags::NONE, immediate: 0 }
    }
}

/// A body that is being read.
pub struct Body<'a> {
    pub module: &'a Module,
    pub func: &'a mut Function,
    pub buffers: &'a mut Buffers,
    /// Where instructions go.
    pub block: Block,
    /// How many values have been used but not yet defined.
    pub undefined: usize,
}

impl<'a> Body<'a> {
    pub fn new(module: &'a Module, func: &'a mut Function, buffers: &'a mut Buffers) -> Self {
        buffers.operands.clear();
        buffers.arg_attrs.clear();
        buffers.bundles.clear();
        buffers.phis.clear();
        buffers.records.clear();
        Body { module, func, buffers, block: Block::ENTRY, undefined: 0 }
    }

    #[inline]
    pub fn constants(&mut self) -> Constants<'_> {
        Constants { types: &self.module.types, values: self.func, in_initializer: false }
    }

    #[inline]
    pub fn push(&mut self, operand: Value) {
        self.buffers.operands.push(operand);
    }

    /// The address of a global, which may be an intrinsic.
    #[inline]
    pub fn global(&mut self, id: GlobalId) -> Value {
        self.func.global(self.module.global(id).pointer_type(), id, 0)
    }

    /// A node for a value that is used, at `span`, before it is defined.
    pub fn placeholder(&mut self, ty: Type, span: Span) -> Value {
        self.undefined += 1;
        let value = self.func.create(Opcode::Arg, ty, &[], 0);
        self.func.set_span(value, span);
        value
    }

    /// Checks the instruction at hand, and gives its type.
    #[inline]
    pub fn result_type(&self, inst: Inst) -> Result<Type> {
        let Inst { opcode, ty, immediate, .. } = inst;
        if opcode != Opcode::Param {
            let operation = Operation { opcode, ty, operands: &self.buffers.operands, immediate };
            return operation.result_type(&self.module.types, self.func);
        }
        match self.func.first_inst(self.block) {
            None => Ok(ty),
            Some(_) => Err(Error::new("a phi must come before the other instructions of its block")),
        }
    }

    /// Adds the instruction at hand, whose type `result_type` has given, in the node of its earlier uses if it has any.
    #[inline(always)]
    pub fn emit(&mut self, inst: Inst, ty: Type, placeholder: Option<Value>, span: Span) -> Result<Value> {
        let Inst { opcode, immediate, flags, .. } = inst;
        let flags = if flags == Flags::NONE { flags } else { flags & opcode.allowed_flags() };
        let value = if placeholder.is_none() && opcode != Opcode::Param {
            let operation = Operation { opcode, ty, operands: &self.buffers.operands, immediate };
            self.func.append_new(self.block, operation, flags, span)
        } else {
            let value = placeholder.unwrap_or_else(|| self.placeholder(ty, span));
            self.fill(value, Inst { ty, flags, ..inst }, span)?;
            value
        };
        self.buffers.operands.clear();
        Ok(value)
    }

    fn fill(&mut self, placeholder: Value, inst: Inst, span: Span) -> Result<()> {
        if self.func.ty(placeholder) != inst.ty {
            return Err(self.wrong_type(inst.ty, self.func.ty(placeholder)).or_at(self.func.span(placeholder)));
        }
        self.undefined -= 1;
        self.func.rewrite(placeholder, inst.opcode, inst.ty, &self.buffers.operands, inst.immediate);
        self.func.set_flags(placeholder, inst.flags);
        self.func.set_span(placeholder, span);
        if inst.opcode == Opcode::Param {
            self.func.append_param(self.block, placeholder);
            self.buffers.phis.end_phi();
        } else {
            self.func.append(self.block, placeholder);
        }
        Ok(())
    }

    #[cold]
    pub fn wrong_type(&self, defined: Type, used: Type) -> Error {
        let [defined, used] = [defined, used].map(|ty| self.module.types.display(ty));
        Error::new(format!("the value has the type {defined}, but is used as {used}"))
    }

    /// Completes an `alloca` whose count is pushed. All of them are in address space 0, so any other takes a cast.
    pub fn alloca(&mut self, ty: Type, align: Option<Align>, address_space: u32, span: Span) -> Result<Inst> {
        let immediate = Alloca::immediate(ty, align.unwrap_or_else(|| self.module.types.align(ty)));
        let inst = Inst { immediate, ..Inst::plain(Opcode::Alloca) };
        if address_space == 0 {
            return Ok(inst);
        }
        let object = self.emit(inst, self.result_type(inst)?, None, span)?;
        self.push(object);
        Ok(Inst { ty: Type::ptr(address_space), ..Inst::plain(Opcode::AddrSpaceCast) })
    }

    /// The intrinsic that the call at hand names.
    #[inline]
    pub fn called_intrinsic(&self) -> Option<Intrinsic> {
        let (id, _) = self.func.as_global(self.buffers.operands[0])?;
        self.module.global(id).intrinsic
    }

    /// Makes the last `len` operands a bundle of the call at hand.
    pub fn bundle(&mut self, tag: &[u8], len: usize) -> Result<()> {
        let callee = self.called_intrinsic();
        let operands = &mut self.buffers.operands;
        match BundleTag::from_keyword(tag) {
            _ if callee == Some(Intrinsic::Assume) => operands.truncate(operands.len() - len),
            Some(tag) => self.buffers.bundles.push(Bundle { tag, len: len as u32 }),
            None => return Err(unsupported(format_args!("the operand bundle \"{}\"", tag.escape_ascii()))),
        }
        Ok(())
    }

    /// Completes a call whose operands are pushed, with attributes for each argument. Gives `None` for a call that
    /// only carries metadata, which is dropped.
    #[inline]
    pub fn call(&mut self, opcode: Opcode, flags: Flags, mut info: CallInfo) -> Option<Inst> {
        let ty = self.module.types.signature(info.signature).result;
        info.intrinsic = self.called_intrinsic();
        if let Some(legacy) = info.intrinsic.and_then(|known| LegacyOperand::of(known, self.buffers.arg_attrs.len())) {
            self.upgrade(legacy, &mut info);
        }
        let Buffers { operands, arg_attrs, bundles, .. } = &mut *self.buffers;
        let inst = if is_note(info.intrinsic) && opcode == Opcode::Call && ty.is_void() {
            operands.clear();
            None
        } else {
            let immediate = self.func.add_call_site(info, arg_attrs, bundles).to_bits();
            Some(Inst { opcode, ty, flags, immediate })
        };
        arg_attrs.clear();
        bundles.clear();
        inst
    }

    fn upgrade(&mut self, legacy: LegacyOperand, info: &mut CallInfo) {
        let Buffers { operands, arg_attrs, .. } = &mut *self.buffers;
        let dropped = operands.remove(1 + legacy.position());
        arg_attrs.remove(legacy.position());
        if let LegacyOperand::Align(position) = legacy {
            arg_attrs[position - 1].align = self.func.as_uint(dropped).and_then(Align::new);
        }
        if let Some((callee, _)) = self.func.as_global(operands[0]) {
            info.signature = self.module.global(callee).ty;
        }
    }

    /// Weighs the edges of a block by the numbers of its `!prof`. Any other count than that of the edges is ignored.
    pub fn set_weights(&mut self, block: Block, weights: &[u32]) {
        let edges = self.func.edges_mut(block);
        if edges.len() == weights.len() {
            edges.iter_mut().zip(weights).for_each(|(edge, &weight)| edge.weight = weight);
        }
    }

    /// Verifies the body, and drops what can't be reached: LLVM lets such code use values before they are defined.
    pub fn finish(self) -> Result<()> {
        let Body { module, func, buffers, .. } = self;
        func.labels.sort_unstable_by_key(|&(label, block)| (block, label));
        func.labels.dedup();
        buffers.phis.lower(func)?;
        buffers.verifier.verify_structure(module, func)?;
        let graph = &buffers.verifier.flow.graph;
        if graph.reverse_postorder().len() == func.block_count() {
            return Ok(());
        }
        let is_labelled = |block| func.labels.binary_search_by_key(&block, |label| label.1).is_ok();
        let kept: Vec<Block> = func.blocks().filter(|&b| graph.is_reachable(b.as_u32()) || is_labelled(b)).collect();
        for &block in kept.iter().filter(|block| !graph.is_reachable(block.as_u32())) {
            while let Some(inst) = func.last_inst(block) {
                func.remove(inst);
            }
            func.set_params(block, &[]);
            Builder::at_end(module, func, block).unreachable();
        }
        func.reorder_blocks(&kept);
        let mut records = std::mem::take(&mut func.debug_records);
        records.retain(|record| func.block_of(record.before).is_some());
        func.debug_records = records;
        Ok(())
    }
}
