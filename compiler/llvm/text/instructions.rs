//! Parses each instruction but the calls, from its opcode to its metadata.

use super::function::{BodyParser, is_label};
use crate::error::{Error, Result, Span};
use crate::ir::{Align, Flags, FloatPredicate, IntPredicate, MemoryAccess, Opcode, Ordering, RmwOp};
use crate::ir::{TailKind, Type};
use crate::llvm::body::Inst;
use crate::llvm::constants::cast_between;
use crate::llvm::{elementwise_atomics, unsupported};

impl BodyParser<'_> {
    /// Pushes the operands of the instruction that is here, and gives the rest of it, unless it is dropped.
    #[inline(always)]
    pub fn instruction(&mut self) -> Result<Option<Inst>> {
        let start = *self.parser;
        let Some(opcode) = self.parser.opcode().filter(|_| self.parser.peek() != b':') else {
            self.parser.lexer = start;
            return self.tail_call();
        };
        let mut inst = Inst::plain(opcode);
        match opcode {
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => return self.call(opcode, TailKind::None),
            Opcode::Load | Opcode::Store | Opcode::AtomicRmw | Opcode::CmpXchg | Opcode::Fence => {
                self.access(&mut inst)?
            }
            Opcode::Branch => self.branch(&mut inst)?,
            Opcode::Switch => self.switch()?,
            Opcode::IndirectBr => {
                self.operand()?;
                self.parser.expect(b',')?;
                self.edge_list()?;
            }
            Opcode::Ret if self.parser.eat_word("void") => {}
            Opcode::Unreachable => {}
            Opcode::Alloca => inst = self.alloca(start.span())?,
            Opcode::LandingPad => self.landing_pad(&mut inst)?,
            _ => {
                inst.flags = self.parser.flags();
                self.computation(&mut inst)?;
            }
        }
        Ok(Some(inst))
    }

    fn tail_call(&mut self) -> Result<Option<Inst>> {
        if is_label(*self.parser) || self.parser.peek() == b'}' {
            return Err(self.parser.error("expected an instruction: the block before this has no terminator"));
        }
        let word = self.parser.word();
        if let b"catchswitch" | b"catchpad" | b"catchret" | b"cleanuppad" | b"cleanupret" = word {
            return Err(unsupported(format_args!("`{}`, of Windows exception handling,", word.escape_ascii())));
        }
        let tail = self.parser.keyword(TailKind::from_keyword).ok_or_else(|| self.parser.expected("an instruction"))?;
        self.parser.expect_word("call")?;
        self.call(Opcode::Call, tail)
    }

    #[inline(always)]
    fn untyped_operand(&mut self, ty: Type) -> Result<()> {
        let value = self.value(ty)?;
        self.body.push(value);
        Ok(())
    }

    /// Pushes a value that follows its type, and gives that type.
    #[inline]
    pub fn operand(&mut self) -> Result<Type> {
        let ty = self.parser.ty()?;
        self.untyped_operand(ty)?;
        Ok(ty)
    }

    #[inline]
    fn next_operand(&mut self) -> Result<Type> {
        self.parser.expect(b',')?;
        self.operand()
    }

    /// `T a, b`
    #[inline]
    fn operand_pair(&mut self) -> Result<()> {
        let ty = self.operand()?;
        self.parser.expect(b',')?;
        self.untyped_operand(ty)
    }

    /// `T a, U b, ...`
    #[inline]
    fn operand_list(&mut self) -> Result<()> {
        self.operand()?;
        while self.parser.eat_operand_comma() {
            if self.parser.peek().is_ascii_digit() {
                self.untyped_operand(Type::I32)?;
            } else {
                self.operand()?;
            }
        }
        Ok(())
    }

    #[inline]
    fn computation(&mut self, inst: &mut Inst) -> Result<()> {
        match inst.opcode {
            Opcode::Param => self.phi(inst),
            Opcode::GetElementPtr => {
                inst.immediate = self.parser.ty()?.to_bits().into();
                self.parser.expect(b',')?;
                self.operand_list()
            }
            Opcode::ICmp | Opcode::FCmp => {
                let predicate = self.parser.keyword(|word| match inst.opcode {
                    Opcode::ICmp => IntPredicate::from_keyword(word).map(|predicate| predicate as u64),
                    _ => FloatPredicate::from_keyword(word).map(|predicate| predicate as u64),
                });
                inst.immediate = predicate.ok_or_else(|| self.parser.expected("a comparison's predicate"))?;
                self.operand_pair()
            }
            opcode if opcode.is_binary() => self.operand_pair(),
            opcode if opcode.is_cast() || opcode == Opcode::VaArg => {
                let from = self.operand()?;
                if opcode == Opcode::VaArg { self.parser.expect(b',') } else { self.parser.expect_word("to") }?;
                inst.ty = self.parser.ty()?;
                inst.opcode = cast_between(opcode, from, inst.ty);
                Ok(())
            }
            Opcode::Jump => Err(Error::new("expected an instruction, found `jump`")),
            _ => self.operand_list(),
        }
    }

    fn phi(&mut self, inst: &mut Inst) -> Result<()> {
        inst.ty = self.parser.ty()?;
        let mut continues = self.parser.peek() == b'[';
        while continues {
            self.parser.expect(b'[')?;
            let value = self.value(inst.ty)?;
            self.parser.expect(b',')?;
            let block = self.target()?;
            self.parser.expect(b']')?;
            self.body.buffers.phis.incoming.push((block, value));
            continues = self.parser.eat_operand_comma();
        }
        Ok(())
    }

    /// `label %name`
    #[inline]
    pub fn edge(&mut self) -> Result<()> {
        self.parser.expect_word("label")?;
        let target = self.target()?;
        self.body.func.add_edge(self.body.block, target, &[]);
        Ok(())
    }

    /// `[label %a, ...]`
    pub fn edge_list(&mut self) -> Result<()> {
        self.parser.expect(b'[')?;
        let mut is_first = true;
        while self.parser.list_continues(std::mem::take(&mut is_first), b']')? {
            self.edge()?;
        }
        Ok(())
    }

    fn branch(&mut self, inst: &mut Inst) -> Result<()> {
        if self.parser.peek() == b'l' {
            inst.opcode = Opcode::Jump;
        } else {
            self.operand()?;
            self.parser.expect(b',')?;
            self.edge()?;
            self.parser.expect(b',')?;
        }
        self.edge()
    }

    fn switch(&mut self) -> Result<()> {
        self.operand()?;
        self.parser.expect(b',')?;
        self.edge()?;
        self.parser.expect(b'[')?;
        while !self.parser.eat(b']') {
            self.operand()?;
            self.parser.expect(b',')?;
            self.edge()?;
        }
        Ok(())
    }

    fn alloca(&mut self, span: Span) -> Result<Inst> {
        if let word @ (b"inalloca" | b"swifterror") = self.parser.word() {
            return Err(unsupported(format_args!("`alloca {}`", word.escape_ascii())));
        }
        let ty = self.parser.ty()?;
        let (mut align, mut address_space) = (None, 0);
        while self.parser.eat_operand_comma() {
            if self.parser.eat_word("align") {
                align = Some(self.parser.alignment()?);
            } else if self.parser.at_word("addrspace") {
                address_space = self.parser.address_space()?;
            } else {
                self.operand()?;
            }
        }
        let body = &mut self.body;
        if body.buffers.operands.is_empty() {
            let one = body.func.int(Type::I32, 1);
            body.push(one);
        }
        body.alloca(ty, align, address_space, span)
    }

    fn landing_pad(&mut self, inst: &mut Inst) -> Result<()> {
        inst.ty = self.parser.ty()?;
        if self.parser.eat_word("cleanup") {
            inst.flags = Flags::CLEANUP;
        }
        while self.parser.eat_word("catch") || self.parser.eat_word("filter") {
            self.operand()?;
        }
        Ok(())
    }

    /// A load, store, `atomicrmw`, `cmpxchg` or fence.
    #[inline]
    fn access(&mut self, inst: &mut Inst) -> Result<()> {
        let mut access = MemoryAccess::default();
        let is_atomic = self.parser.eat_word("atomic") || inst.opcode > Opcode::Store;
        access.weak = is_atomic && self.parser.eat_word("weak");
        access.volatile = self.parser.eat_word("volatile");
        inst.ty = self.access_operands(inst.opcode, &mut access)?;
        if is_atomic {
            access.single_thread = self.single_thread_scope()?;
            access.ordering = self.ordering()?;
            if inst.opcode == Opcode::CmpXchg {
                access.failure_ordering = self.ordering()?;
            }
        }
        let types = &self.parser.module.types;
        access.align = if let Some(align) = self.parser.common_alignment() {
            align
        } else if self.parser.eat_operand_comma() {
            self.parser.expect_word("align")?;
            self.parser.alignment()?
        } else if is_atomic {
            Align::covering(types.store_size(inst.ty))
        } else {
            types.align(inst.ty)
        };
        inst.immediate = access.to_bits();
        Ok(())
    }

    /// Gives the type in memory.
    #[inline]
    fn access_operands(&mut self, opcode: Opcode, access: &mut MemoryAccess) -> Result<Type> {
        match opcode {
            Opcode::Load => {
                let ty = self.parser.ty()?;
                self.next_operand().map(|_| ty)
            }
            Opcode::Store => {
                let ty = self.operand()?;
                self.next_operand()?;
                self.body.buffers.operands.swap(0, 1);
                Ok(ty)
            }
            Opcode::AtomicRmw if self.parser.at_word("elementwise") => Err(elementwise_atomics()),
            Opcode::AtomicRmw => {
                let operation = self.parser.keyword(RmwOp::from_keyword);
                access.operation = operation.ok_or_else(|| self.parser.expected("an atomic operation"))?;
                self.operand()?;
                self.next_operand()
            }
            Opcode::CmpXchg => {
                self.operand()?;
                self.next_operand()?;
                self.next_operand()
            }
            _ => Ok(Type::VOID),
        }
    }

    /// Any other scope is treated as the whole system, which is never too weak.
    fn single_thread_scope(&mut self) -> Result<bool> {
        if !self.parser.eat_word("syncscope") {
            return Ok(false);
        }
        self.parser.expect(b'(')?;
        let name = self.parser.string()?;
        self.parser.expect(b')')?;
        Ok(*name == *b"singlethread")
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.parser.keyword(Ordering::from_keyword).ok_or_else(|| self.parser.expected("an atomic ordering"))
    }
}
