//! Decodes the record of each instruction. Operands become nodes in the order that text spells them.

use super::fields::{self, Fields, alignment, binary_opcode, cast_opcode, entry, signed};
use super::function::{BodyDecoder, Operand};
use super::malformed;
use crate::error::Result;
use crate::ir::{Block, CallInfo, Convention, Flags, MemoryAccess, Opcode, Ordering, RmwOp, TailKind, Type};
use crate::llvm::body::Inst;
use crate::llvm::constants::{address_space, cast_between};
use crate::llvm::metadata::is_note;
use crate::llvm::{elementwise_atomics, unsupported};

const BINARY: u64 = 2;
const CAST: u64 = 3;
const EXTRACT_ELEMENT: u64 = 6;
const INSERT_ELEMENT: u64 = 7;
const SHUFFLE_VECTOR: u64 = 8;
const RET: u64 = 10;
const BRANCH: u64 = 11;
const SWITCH: u64 = 12;
const INVOKE: u64 = 13;
const UNREACHABLE: u64 = 15;
const PHI: u64 = 16;
const ALLOCA: u64 = 19;
const LOAD: u64 = 20;
const VA_ARG: u64 = 23;
const EXTRACT_VALUE: u64 = 26;
const INSERT_VALUE: u64 = 27;
const COMPARE: u64 = 28;
const SELECT: u64 = 29;
const INDIRECT_BRANCH: u64 = 31;
const CALL: u64 = 34;
const FENCE: u64 = 36;
const RESUME: u64 = 39;
const ATOMIC_LOAD: u64 = 41;
const GEP: u64 = 43;
const STORE: u64 = 44;
const ATOMIC_STORE: u64 = 45;
const CMPXCHG: u64 = 46;
const LANDING_PAD: u64 = 47;
const FIRST_FUNCLET: u64 = 48;
const LAST_FUNCLET: u64 = 52;
const UNARY: u64 = 56;
const CALL_BRANCH: u64 = 57;
const FREEZE: u64 = 58;
const ATOMIC_RMW: u64 = 59;

fn flagged(opcode: Opcode, field: u64) -> Inst {
    Inst { flags: fields::flags(opcode, field), ..Inst::plain(opcode) }
}

impl BodyDecoder<'_> {
    /// Pushes the operands of an instruction, and gives the rest of it, unless it is dropped.
    #[inline(always)]
    pub fn instruction(&mut self, code: u64, mut fields: Fields) -> Result<Option<Inst>> {
        let fields = &mut fields;
        Ok(Some(match code {
            CALL | INVOKE | CALL_BRANCH => return self.call(code, fields),
            LOAD | ATOMIC_LOAD | STORE | ATOMIC_STORE => self.load_or_store(code, fields)?,
            CMPXCHG | ATOMIC_RMW | FENCE => self.atomic(code, fields)?,
            BRANCH => self.branch(fields)?,
            SWITCH | INDIRECT_BRANCH => self.multiway_branch(code, fields)?,
            RET => self.operand_list(fields).map(|()| Inst::plain(Opcode::Ret))?,
            RESUME => self.operand_list(fields).map(|()| Inst::plain(Opcode::Resume))?,
            UNREACHABLE => Inst::plain(Opcode::Unreachable),
            PHI => self.phi(fields)?,
            ALLOCA => self.alloca(fields)?,
            LANDING_PAD => self.landing_pad(fields)?,
            GEP => {
                let inst = flagged(Opcode::GetElementPtr, fields.required()?);
                let immediate = self.ty(fields)?.to_bits().into();
                self.operand_list(fields).map(|()| Inst { immediate, ..inst })?
            }
            BINARY => {
                let opcode = self
                    .operand_pair(fields)
                    .and_then(|ty| binary_opcode(fields.required()?, ty.scalar().is_float()))?;
                flagged(opcode, fields.optional())
            }
            COMPARE => {
                const FIRST_INT_PREDICATE: u64 = 32;
                let is_float = self.operand_pair(fields)?.scalar().is_float();
                let immediate = fields.required()?.wrapping_sub(if is_float { 0 } else { FIRST_INT_PREDICATE });
                Inst { immediate, ..flagged(if is_float { Opcode::FCmp } else { Opcode::ICmp }, fields.optional()) }
            }
            CAST => {
                let (from, ty) = (self.operand(fields)?, self.ty(fields)?);
                Inst { ty, ..flagged(cast_between(cast_opcode(fields.required()?)?, from, ty), fields.optional()) }
            }
            _ => self.rare_instruction(code, fields)?,
        }))
    }

    fn rare_instruction(&mut self, code: u64, fields: &mut Fields) -> Result<Inst> {
        Ok(match code {
            SELECT => {
                let (if_true, if_false) = (self.reference(fields)?, self.relative(fields.required()?));
                self.operand(fields)?;
                let ty = self.push(if_true)?;
                self.push(Operand(if_false, Some(ty)))?;
                flagged(Opcode::Select, fields.optional())
            }
            UNARY => self.operand(fields).map(|_| flagged(Opcode::FNeg, fields.array::<2>()[1]))?,
            FREEZE => self.operand(fields).map(|_| Inst::plain(Opcode::Freeze))?,
            EXTRACT_ELEMENT => self.operand_list(fields).map(|()| Inst::plain(Opcode::ExtractElement))?,
            INSERT_ELEMENT => {
                let element = self.operand(fields)?.scalar();
                self.operand_of_type(element, fields)?;
                self.operand(fields).map(|_| Inst::plain(Opcode::InsertElement))?
            }
            SHUFFLE_VECTOR => {
                self.operand_pair(fields)?;
                self.operand(fields).map(|_| Inst::plain(Opcode::ShuffleVector))?
            }
            EXTRACT_VALUE | INSERT_VALUE => self.member_access(code, fields)?,
            VA_ARG => {
                let list = self.ty(fields)?;
                self.operand_of_type(list, fields)?;
                Inst { ty: self.ty(fields)?, ..Inst::plain(Opcode::VaArg) }
            }
            FIRST_FUNCLET..=LAST_FUNCLET => return Err(unsupported("Windows exception handling")),
            _ => return Err(unsupported(format_args!("the instruction with bitcode record {code}"))),
        })
    }

    #[inline(always)]
    fn ty(&self, fields: &mut Fields) -> Result<Type> {
        fields.entry(&self.tables.types)
    }

    #[inline(always)]
    fn relative(&self, field: u64) -> u64 {
        (self.next_value as u32).wrapping_sub(field as u32).into()
    }

    /// A value, which is followed by its type only if it is yet to be defined.
    #[inline(always)]
    fn reference(&self, fields: &mut Fields) -> Result<Operand> {
        let number = self.relative(fields.required()?);
        Ok(Operand(number, if number < self.next_value as u64 { None } else { Some(self.ty(fields)?) }))
    }

    #[inline(always)]
    fn push(&mut self, operand: Operand) -> Result<Type> {
        let value = self.value(operand)?;
        self.body.push(value);
        Ok(self.body.func.ty(value))
    }

    #[inline(always)]
    fn operand(&mut self, fields: &mut Fields) -> Result<Type> {
        self.push(self.reference(fields)?)
    }

    #[inline(always)]
    fn operand_of_type(&mut self, ty: Type, fields: &mut Fields) -> Result<Type> {
        self.push(Operand(self.relative(fields.required()?), Some(ty)))
    }

    #[inline]
    fn operand_pair(&mut self, fields: &mut Fields) -> Result<Type> {
        let ty = self.operand(fields)?;
        self.operand_of_type(ty, fields)
    }

    #[inline]
    fn operand_list(&mut self, fields: &mut Fields) -> Result<()> {
        while !fields.is_empty() {
            self.operand(fields)?;
        }
        Ok(())
    }

    #[inline]
    fn block(&self, fields: &mut Fields) -> Result<Block> {
        let number = fields.required()?;
        let exists = number < self.body.func.block_count() as u64;
        if exists { Ok(Block::from_u32(number as u32)) } else { Err(malformed("a block is not defined")) }
    }

    #[inline(always)]
    fn edge(&mut self, fields: &mut Fields) -> Result<()> {
        let target = self.block(fields)?;
        self.body.func.add_edge(self.body.block, target, &[]);
        Ok(())
    }

    fn branch(&mut self, fields: &mut Fields) -> Result<Inst> {
        self.edge(fields)?;
        if fields.is_empty() {
            return Ok(Inst::plain(Opcode::Jump));
        }
        self.edge(fields)?;
        self.operand_of_type(Type::I1, fields).map(|_| Inst::plain(Opcode::Branch))
    }

    fn multiway_branch(&mut self, code: u64, fields: &mut Fields) -> Result<Inst> {
        let ty = self.ty(fields)?;
        self.operand_of_type(ty, fields)?;
        while !fields.is_empty() {
            self.edge(fields)?;
            if code == SWITCH && !fields.is_empty() {
                self.push(Operand(fields.required()?, Some(ty)))?;
            }
        }
        Ok(Inst::plain(if code == SWITCH { Opcode::Switch } else { Opcode::IndirectBr }))
    }

    fn phi(&mut self, fields: &mut Fields) -> Result<Inst> {
        let ty = self.ty(fields)?;
        while fields.0.len() >= 2 {
            let value = self.value(Operand(self.relative(signed(fields.required()?) as u64), Some(ty)))?;
            let block = self.block(fields)?;
            self.body.buffers.phis.incoming.push((block, value));
        }
        Ok(Inst { ty, ..flagged(Opcode::Param, fields.optional()) })
    }

    fn member_access(&mut self, code: u64, fields: &mut Fields) -> Result<Inst> {
        self.operand(fields)?;
        if code == INSERT_VALUE {
            self.operand(fields)?;
        }
        for &index in fields.0 {
            let index = self.body.func.int(Type::I32, index as i64);
            self.body.push(index);
        }
        Ok(Inst::plain(if code == INSERT_VALUE { Opcode::InsertValue } else { Opcode::ExtractValue }))
    }

    fn alloca(&mut self, fields: &mut Fields) -> Result<Inst> {
        const INALLOCA_OR_SWIFTERROR: u64 = 0b1010_0000;
        let (ty, count_type) = (self.ty(fields)?, self.ty(fields)?);
        self.push(Operand(fields.required()?, Some(count_type)))?;
        let [packed, space] = fields.array();
        if packed & INALLOCA_OR_SWIFTERROR != 0 {
            return Err(unsupported("`alloca inalloca` or `alloca swifterror`"));
        }
        // The alignment is in bits 0 to 4 and 8 to 10.
        let align = alignment(packed & 0x1f | packed >> 3 & 0xe0)?;
        self.body.alloca(ty, align, address_space(space)?, Default::default())
    }

    fn landing_pad(&mut self, fields: &mut Fields) -> Result<Inst> {
        let ty = self.ty(fields)?;
        let [is_cleanup, clauses] = fields.array();
        for _ in 0..clauses {
            fields.required().and_then(|_| self.operand(fields))?;
        }
        Ok(Inst { ty, ..flagged(Opcode::LandingPad, is_cleanup) })
    }

    #[inline]
    fn load_or_store(&mut self, code: u64, fields: &mut Fields) -> Result<Inst> {
        let address = self.reference(fields)?;
        let is_load = code == LOAD || code == ATOMIC_LOAD;
        let ty = if is_load { self.ty(fields)? } else { self.operand(fields)? };
        self.push(address)?;
        self.body.buffers.operands.reverse();
        let align = alignment(fields.required()?)?.unwrap_or_else(|| self.body.module.types.align(ty));
        let mut access = MemoryAccess { volatile: fields.required()? != 0, ..MemoryAccess::plain(align) };
        if code == ATOMIC_LOAD || code == ATOMIC_STORE {
            ordering_and_scope(&mut access, fields)?;
        }
        Ok(Inst { ty, immediate: access.to_bits(), ..Inst::plain(if is_load { Opcode::Load } else { Opcode::Store }) })
    }

    fn atomic(&mut self, code: u64, fields: &mut Fields) -> Result<Inst> {
        const ELEMENTWISE: u64 = 1 << 5;
        let mut access = MemoryAccess::default();
        let opcode = match code {
            CMPXCHG => self.operand(fields).and_then(|_| self.operand_pair(fields)).map(|_| Opcode::CmpXchg)?,
            ATOMIC_RMW => {
                self.operand(fields).and_then(|_| self.operand(fields))?;
                if fields.0.first().is_some_and(|operation| operation & ELEMENTWISE != 0) {
                    return Err(elementwise_atomics());
                }
                access.operation = fields.entry(RmwOp::ALL)?;
                Opcode::AtomicRmw
            }
            _ => Opcode::Fence,
        };
        access.volatile = code != FENCE && fields.required()? != 0;
        ordering_and_scope(&mut access, fields)?;
        if code == CMPXCHG {
            (access.failure_ordering, access.weak) = (fields.entry(Ordering::ALL)?, fields.required()? != 0);
        }
        access.align = alignment(fields.optional())?.unwrap_or_default();
        Ok(Inst { immediate: access.to_bits(), ..Inst::plain(opcode) })
    }

    fn call(&mut self, code: u64, fields: &mut Fields) -> Result<Option<Inst>> {
        let attributes = entry(&self.tables.attributes, fields.required()?)?;
        let mut info = CallInfo { attrs: attributes.function, result_attrs: attributes.result, ..CallInfo::default() };
        let (opcode, flags) = self.call_kind(code, fields, &mut info)?;
        info.signature = self.ty(fields)?;
        if !info.signature.is_signature() {
            return Err(malformed("a call has no signature"));
        }
        let callee = self.callee(self.reference(fields)?)?;
        self.body.push(callee);
        for &ty in &self.body.module.types.signature(info.signature).params {
            if ty == Type::METADATA {
                self.metadata_argument(fields)?;
            } else {
                self.operand_of_type(ty, fields)?;
            }
        }
        self.operand_list(fields)?;
        attributes.fill_params(self.body.buffers.operands.len() - 1, &mut self.body.buffers.arg_attrs);
        if !self.locals.bundles.is_empty() {
            self.bundles()?;
        }
        Ok(self.body.call(opcode, flags, info))
    }

    /// Takes the convention, and what the three kinds of call have after it.
    fn call_kind(&mut self, code: u64, fields: &mut Fields, info: &mut CallInfo) -> Result<(Opcode, Flags)> {
        const CONVENTION: u64 = 0x3ff;
        const TAIL: u64 = 1;
        const MUST_TAIL: u64 = 1 << 14;
        const NO_TAIL: u64 = 1 << 16;
        const HAS_FLAGS: u64 = 1 << 17;
        let packed = fields.required()?;
        info.convention = Convention((packed >> u32::from(code != INVOKE) & CONVENTION) as u16);
        if code == CALL {
            let kinds = [(MUST_TAIL, TailKind::MustTail), (NO_TAIL, TailKind::NoTail), (TAIL, TailKind::Tail)];
            info.tail = kinds.iter().find(|kind| packed & kind.0 != 0).map_or(TailKind::None, |kind| kind.1);
            let flags = if packed & HAS_FLAGS != 0 { fields.required()? } else { 0 };
            return Ok((Opcode::Call, fields::flags(Opcode::Call, flags)));
        }
        self.edge(fields)?;
        for _ in 0..if code == INVOKE { 1 } else { fields.required()? } {
            self.edge(fields)?;
        }
        Ok((if code == INVOKE { Opcode::Invoke } else { Opcode::CallBr }, Flags::NONE))
    }

    fn metadata_argument(&mut self, fields: &mut Fields) -> Result<()> {
        if self.body.buffers.operands.len() == 1 {
            self.debug_call({ *fields }.array().map(|field| self.relative(field)))?;
        }
        let number = self.relative(fields.required()?);
        let text = if is_note(self.body.called_intrinsic()) { Vec::new() } else { self.metadata()?.text(number)? };
        let value = self.body.func.metadata(&text);
        self.body.push(value);
        Ok(())
    }

    fn bundles(&mut self) -> Result<()> {
        let records = std::mem::take(&mut self.locals.bundles);
        let mut rest = Fields(&records);
        while !rest.is_empty() {
            let mut fields = rest.required().and_then(|len| rest.take(len))?;
            let tag = entry(&self.tables.bundle_tags, fields.required()?)?;
            let before = self.body.buffers.operands.len();
            self.operand_list(&mut fields)?;
            self.body.bundle(tag, self.body.buffers.operands.len() - before)?;
        }
        Ok(())
    }
}

fn ordering_and_scope(access: &mut MemoryAccess, fields: &mut Fields) -> Result<()> {
    (access.ordering, access.single_thread) = (fields.entry(Ordering::ALL)?, fields.required()? == 0);
    Ok(())
}
