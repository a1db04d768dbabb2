//! The JIT's handle.

use std::sync::Arc;

use cairn_runtime::StackMaps;

use super::Module;
use crate::driver::{MemoryCompiler, Options};
use crate::error::Result;
use crate::jit::Code;

/// Compiles modules into this process's memory, from any number of threads at once.
///
/// A module's imports are looked for among the modules compiled so far and the names given to [`Self::define`], then
/// through the [resolver](Self::set_resolver), and last in the process and the system's C and C++ libraries.
pub struct Jit(MemoryCompiler);

impl Jit {
    /// A JIT that optimises, for the baseline processor of the host's architecture.
    pub fn new() -> Result<Jit> {
        Jit::with_options(Options::default())
    }

    /// The options about files, sections, reports and the relocation model don't apply.
    pub fn with_options(options: Options) -> Result<Jit> {
        MemoryCompiler::new(options).map(Jit)
    }

    /// Compiles and links a module. Nothing in it runs.
    ///
    /// Its definitions replace earlier ones of the same names, as [`Self::define`] does.
    pub fn compile(&self, mut module: Module) -> Result<Code> {
        self.0.compile(&mut module.ir)
    }

    /// Gives a name an address. Other modules that call the name go there from now on, even while they run.
    pub fn define(&self, name: &str, address: usize) {
        self.0.linker.symbols.define_for_host(name, address);
    }

    /// What a name stands for now, if it has been defined or imported.
    pub fn address(&self, name: &str) -> Option<usize> {
        self.0.linker.symbols.address(name)
    }

    /// Sets the function that is asked for each name that has no address yet. It may use the JIT itself.
    pub fn set_resolver(&self, resolver: impl Fn(&str) -> Option<usize> + Send + Sync + 'static) {
        self.0.linker.symbols.set_resolver(Arc::new(resolver));
    }

    /// Lends out the stack maps of all the JIT's code, to look records up or to [walk](StackMaps::walk) the stack.
    ///
    /// Any number of threads may do so at once. Code that has maps can't be added or freed until they are done, so
    /// `read` itself must not do that, nor call this again.
    pub fn with_maps<T>(&self, read: impl FnOnce(&StackMaps<'_>) -> T) -> T {
        self.0.linker.with_maps(read)
    }

    /// How many bytes the code and the variables of all live modules take.
    pub fn bytes_in_use(&self) -> usize {
        self.0.linker.bytes_in_use()
    }
}
