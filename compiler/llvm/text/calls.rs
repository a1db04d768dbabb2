//! Parses `call`, `invoke` and `callbr`.

use std::hash::BuildHasher;

use cranelift_entity::packed_option::ReservedValue;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::function::BodyParser;
use crate::error::{Error, Result};

use crate::ir::{AsmFlags, CallInfo, Global, GlobalId, InlineAsm, Intrinsic, Module, Opcode, TailKind, Type, Value};
use crate::llvm::body::Inst;
use crate::llvm::metadata::is_note;
use crate::llvm::{globals, unsupported, utf8};

enum Callee {
    Global(GlobalId),
    /// An intrinsic that is declared by this call, once its signature is known.
    Undeclared(Box<str>),
    Other(Value),
}

impl BodyParser<'_> {
    pub fn call(&mut self, opcode: Opcode, tail: TailKind) -> Result<Option<Inst>> {
        let flags = self.parser.flags();
        let convention = self.parser.convention()?;
        let result_attrs = self.parser.param_attrs()?;
        if self.parser.address_space()? != 0 {
            return Err(unsupported("a call outside address space 0"));
        }
        let stated = self.parser.type_or_signature()?;
        let callee = self.callee()?;
        let module = self.parser.module;
        let (node, global) = match callee {
            Callee::Global(id) => (self.body.global(id), Some(module.global(id))),
            Callee::Undeclared(_) => (Value::reserved_value(), None),
            Callee::Other(value) => (value, None),
        };
        self.body.push(node);
        match (&callee, global) {
            (Callee::Undeclared(name), _) => self.debug_call(name),
            (_, Some(global)) if global.intrinsic == Some(Intrinsic::Debug) => self.debug_call(&global.name),
            _ => {}
        }
        self.arguments_of(global.and_then(|global| global.intrinsic))?;
        let signature = if stated.is_signature() { stated } else { self.implied_signature(stated, global) };
        if let Callee::Undeclared(name) = callee {
            self.body.buffers.operands[0] = self.body.global(declare_intrinsic(module, &name, signature)?);
        }
        let attrs = self.parser.function_attrs()?;
        if self.parser.eat(b'[') {
            self.bundles()?;
        }
        if opcode != Opcode::Call {
            self.call_edges(opcode)?;
        }
        let info = CallInfo { signature, convention, tail, attrs, result_attrs, intrinsic: None };
        Ok(self.body.call(opcode, flags, info))
    }

    fn callee(&mut self) -> Result<Callee> {
        if self.parser.peek() == b'@' {
            let mut start = *self.parser;
            return self.parser.global_name().map(Callee::Global).or_else(|undefined| {
                let name = start.name()?;
                if name.starts_with(b"llvm.") { Ok(Callee::Undeclared(utf8(&name)?.into())) } else { Err(undefined) }
            });
        }
        if !self.parser.eat_word("asm") {
            return self.value(Type::PTR).map(Callee::Other);
        }
        let mut flags = AsmFlags::NONE;
        while let Some(flag) = self.parser.keyword(AsmFlags::from_keyword) {
            flags |= flag;
        }
        let template = self.parser.text_string()?;
        self.parser.expect(b',')?;
        let constraints = self.parser.text_string()?;
        Ok(Callee::Other(self.body.func.add_inline_asm(InlineAsm { template, constraints, flags })))
    }

    fn arguments_of(&mut self, intrinsic: Option<Intrinsic>) -> Result<()> {
        self.parser.expect(b'(')?;
        while self.parser.list_continues(self.body.buffers.arg_attrs.is_empty(), b')')? {
            // A `musttail` call passes its caller's variable arguments on in this way.
            if self.parser.eat_ellipsis()? {
                break;
            }
            let ty = self.parser.ty()?;
            let (attrs, value) = if ty == Type::METADATA {
                let wanted = !is_note(intrinsic);
                (Default::default(), self.body.func.metadata(&self.parser.metadata_argument(wanted)?))
            } else {
                (self.parser.param_attrs()?, self.value(ty)?)
            };
            self.body.buffers.arg_attrs.push(attrs);
            self.body.push(value);
        }
        Ok(())
    }

    /// The signature of a call that states only its result. It is nearly always the callee's, which saves a look-up.
    fn implied_signature(&self, result: Type, callee: Option<&Global>) -> Type {
        let (types, body) = (&self.parser.module.types, &self.body);
        let params = || body.buffers.operands[1..].iter().map(|&arg| body.func.ty(arg));
        let declared = callee.map(|callee| callee.ty).filter(|&ty| {
            let signature = ty.is_signature().then(|| types.signature(ty));
            signature.is_some_and(|s| s.result == result && !s.variadic && s.params.iter().copied().eq(params()))
        });
        declared.unwrap_or_else(|| types.function(result, &params().collect::<SmallVec<Type, 8>>(), false))
    }

    fn bundles(&mut self) -> Result<()> {
        let mut is_first = true;
        while self.parser.list_continues(std::mem::take(&mut is_first), b']')? {
            let tag = self.parser.string()?;
            self.parser.expect(b'(')?;
            let mut len = 0;
            while self.parser.list_continues(len == 0, b')')? {
                self.operand()?;
                len += 1;
            }
            self.body.bundle(&tag, len)?;
        }
        Ok(())
    }

    fn call_edges(&mut self, opcode: Opcode) -> Result<()> {
        self.parser.expect_word("to")?;
        self.edge()?;
        if opcode == Opcode::CallBr {
            return self.edge_list();
        }
        self.parser.expect_word("unwind")?;
        self.edge()
    }
}

/// Declares an intrinsic. A name without type suffixes may be used with many signatures, so it gets a number for each.
fn declare_intrinsic(module: &Module, name: &str, signature: Type) -> Result<GlobalId> {
    let mut global = Global::function(name, signature);
    globals::complete(&module.types, &mut global);

    let is_bare = global.intrinsic.is_some_and(|known| known.name() == &name["llvm.".len()..] && known.is_overloaded());
    if is_bare {
        let number = FxBuildHasher.hash_one(module.types.display(global.ty).to_string());
        global.name = format!("{name}.{number}").into();
    }
    let signature = global.ty;
    let id = module.add_global(global);
    if module.global(id).ty != signature {
        return Err(Error::new(format!("the intrinsic @{name} is called with two different signatures")));
    }
    Ok(id)
}
