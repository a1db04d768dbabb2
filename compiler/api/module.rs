//! Functions that are compiled, and freed, together.

use std::fmt;

use super::types::passing;
use super::{FunctionBuilder, Owner, Signature};
use crate::driver::{self, Options, Output};
use crate::error::{Error, Result};
use crate::ir::{self, Global, GlobalId, GlobalKind};

/// A unit of compilation, read from LLVM IR or built function by function.
pub struct Module {
    pub(super) ir: ir::Module,
    owner: Owner,
}

/// A function that a [`Module`] declares or defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    id: GlobalId,
    owner: Owner,
}

impl Default for Module {
    fn default() -> Self {
        Module::new()
    }
}

impl Module {
    /// An empty module.
    pub fn new() -> Module {
        Module { ir: ir::Module::default(), owner: Owner::new() }
    }

    /// Reads LLVM text or bitcode. A function's body is read, and its errors are found, only when it is compiled.
    ///
    /// [`Error::render`] turns an error's place into a line and a column.
    pub fn parse(input: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Module> {
        Ok(Module { ir: crate::llvm::read_module(input)?, owner: Owner::new() })
    }

    /// The function called `name`. Unless it is defined here, a linker or the JIT has to find it.
    ///
    /// A name may be declared again, with the same signature.
    pub fn declare(&mut self, name: &str, signature: &Signature) -> Result<Function> {
        if name.is_empty() || name.contains(['\0', '\u{1}']) || name.starts_with("llvm.") {
            return Err(Error::new(format!("{name:?} is not a possible name for a function")));
        }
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
        if (global.kind, global.ty, global.convention) != (GlobalKind::Function, info.signature, info.convention) {
            return Err(Error::new(format!("`{name}` is already declared, with another signature")));
        }
        Ok(Function { id, owner: self.owner })
    }

    /// Declares a function, and starts on its body. [`FunctionBuilder::finish`] adds that to the module.
    pub fn define(&mut self, name: &str, signature: &Signature) -> Result<FunctionBuilder<'_>> {
        let function = self.declare(name, signature)?;
        if self.ir.global(function.id).has_body {
            return Err(Error::new(format!("`{name}` is already defined")));
        }
        Ok(FunctionBuilder::new(self, function.id))
    }

    /// Compiles the module to an ELF object, or to what else [`Options::file_type`] says.
    pub fn compile(mut self, options: &Options) -> Result<Output> {
        driver::compile(&mut self.ir, options)
    }

    pub(super) fn id_of(&self, function: Function) -> Result<GlobalId> {
        if function.owner == self.owner {
            Ok(function.id)
        } else {
            Err(Error::new("the function is of another module"))
        }
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(self.ir.globals().map(|(_, global)| &global.name)).finish()
    }
}
