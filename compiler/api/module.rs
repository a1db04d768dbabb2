//! Functions and data that are compiled, and freed, together.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

use super::positions::Metadata;
use super::types::{is_leaf, passing};
use super::{FunctionBuilder, Owner, Signature};
use crate::driver::{self, Options, Output};
use crate::error::{Error, Result};
use crate::ir::{self, Global, GlobalId, GlobalKind, Linkage};

/// A module's tables serve this many in turn, so the types that each leaves in them don't pile up.
const MOST_REUSES: u32 = 256;
/// Emptying the tables takes time in proportion to their size.
const MOST_GLOBALS_TO_REUSE: usize = 32;

thread_local! {
    /// The last one that was built and compiled, emptied. Making another is a good part of the cost of compiling a small function.
    static SPARE: Cell<Option<Module>> = const { Cell::new(None) };
}

/// A unit of compilation, read from LLVM IR or built function by function.
pub struct Module {
    pub(super) ir: Box<ir::Module>,
    /// Buffers for the next function.
    pub(super) spare_body: Option<Box<ir::Function>>,
    reuses: u32,
    pub(super) metadata: Metadata,
    owner: Owner,
}

/// A function that a [`Module`] declares or defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function(pub(super) Symbol);

/// A function or data that a [`Module`] declares or defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    id: GlobalId,
    owner: Owner,
}

impl From<Function> for Symbol {
    fn from(function: Function) -> Symbol {
        function.0
    }
}

/// Input that outlasts a reader that fails.
struct Shared<T>(Arc<T>);

impl<T: AsRef<[u8]>> AsRef<[u8]> for Shared<T> {
    fn as_ref(&self) -> &[u8] {
        T::as_ref(&self.0)
    }
}

pub(super) fn check_name(name: &str) -> Result<()> {
    if name.is_empty() || name.contains(['\0', '\u{1}']) || name.starts_with("llvm.") {
        return Err(Error::new(format!("{name:?} is not a possible name for a symbol")));
    }
    Ok(())
}

impl Default for Module {
    fn default() -> Self {
        Module::new()
    }
}

impl Module {
    /// An empty module.
    pub fn new() -> Module {
        SPARE.try_with(Cell::take).ok().flatten().unwrap_or_else(|| Module::of(ir::Module::default()))
    }

    fn of(ir: ir::Module) -> Module {
        Module { ir: ir.into(), spare_body: None, reuses: 0, metadata: Metadata::default(), owner: Owner::new() }
    }

    /// Reads LLVM text or bitcode. A function's body is read, and its errors are found, only when it is compiled.
    ///
    /// The module keeps the input, so give it a `String`, a `Vec<u8>`, a literal or a mapped file. The builder can add to
    /// the module.
    pub fn parse<T: AsRef<[u8]> + Send + Sync + 'static>(input: T) -> Result<Module> {
        let input = Arc::new(input);
        crate::llvm::read_module(Shared(input.clone())).map(Module::of).map_err(|error| error.within(T::as_ref(&input)))
    }

    /// The function called `name`. Unless it is defined here, a linker or the JIT has to find it.
    ///
    /// A name may be declared again, with the same signature.
    pub fn declare(&mut self, name: &str, signature: &Signature) -> Result<Function> {
        check_name(name)?;
        let info = signature.lower(&self.ir)?;
        let id = self.ir.find_or_add_global(name, || Global {
            kind: GlobalKind::Function,
            ty: info.signature,
            convention: info.convention,
            attrs: info.attrs,
            result_attrs: info.result_attrs,
            params: self.ir.types.signature(info.signature).params.iter().map(|&ty| passing(ty)).collect(),
            ..Global::default()
        });
        let global = self.ir.global(id);
        let declared = (global.kind, global.ty, global.convention, is_leaf(&self.ir, global.attrs));
        if declared != (GlobalKind::Function, info.signature, info.convention, is_leaf(&self.ir, info.attrs)) {
            return Err(Error::new(format!("`{name}` is already declared, with another signature")));
        }
        Ok(Function(self.symbol(id)))
    }

    /// Declares a function, and starts on its body. [`FunctionBuilder::finish`] adds that to the module.
    pub fn define(&mut self, name: &str, signature: &Signature) -> Result<FunctionBuilder<'_>> {
        if signature.is_variadic {
            return Err(Error::new(format!("`{name}` is variadic, so the builder can only call it")));
        }
        let function = self.declare(name, signature)?;
        let id = self.undefined(function.0)?;
        Ok(FunctionBuilder::new(self, id))
    }

    /// Keeps something that has been defined to this module, as C's `static` does.
    pub fn make_private(&mut self, symbol: impl Into<Symbol>) -> Result<()> {
        let id = self.id_of(symbol.into())?;
        let global = self.ir.global_mut(id);
        if !global.is_emitted() {
            return Err(Error::new(format!("`{}` can't be private, since it is not defined", global.name)));
        }
        (global.linkage, global.visibility, global.dso_local) = (Linkage::Internal, Default::default(), true);
        Ok(())
    }

    /// Compiles the module to an ELF object, or to what else [`Options::file_type`] says.
    pub fn compile(self, options: &Options) -> Result<Output> {
        self.consume(|module| driver::compile(module, options))
    }

    pub(super) fn consume<T>(mut self, compile: impl FnOnce(&mut ir::Module) -> Result<T>) -> Result<T> {
        std::mem::take(&mut self.metadata).attach_to(&mut self.ir);
        let outcome = compile(&mut self.ir).map_err(|error| error.within(self.ir.input()));
        self.keep_as_spare();
        outcome
    }

    /// Without a source, a module holds nothing but globals, types and attributes.
    fn keep_as_spare(mut self) {
        let count = self.ir.global_count();
        if self.ir.source.is_some() || count > MOST_GLOBALS_TO_REUSE || self.reuses == MOST_REUSES {
            return;
        }
        let spare_body = (0..count as u32).find_map(|id| self.ir.global_mut(GlobalId::from_u32(id)).built_body.take());
        self.ir.clear_globals();
        let _ = SPARE.try_with(|spare| {
            spare.set(Some(Module { spare_body, reuses: self.reuses + 1, owner: Owner::new(), ..self }))
        });
    }

    pub(super) fn symbol(&self, id: GlobalId) -> Symbol {
        Symbol { id, owner: self.owner }
    }

    pub(super) fn id_of(&self, symbol: Symbol) -> Result<GlobalId> {
        (symbol.owner == self.owner)
            .then_some(symbol.id)
            .ok_or_else(|| Error::new("a symbol of another module is used"))
    }

    /// The id of a symbol that is about to be defined.
    pub(super) fn undefined(&mut self, symbol: Symbol) -> Result<GlobalId> {
        let global = self.ir.global_mut(symbol.id);
        if !global.is_declaration() {
            return Err(Error::new(format!("`{}` is already defined", global.name)));
        }
        // The input may have declared it `extern_weak`.
        global.linkage = Linkage::External;
        Ok(symbol.id)
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(self.ir.globals().map(|(_, global)| &global.name)).finish()
    }
}
