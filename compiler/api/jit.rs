//! The JIT's handle.

use std::fmt;
use std::sync::{Arc, Mutex};

use cairn_runtime::StackMaps;

use super::Module;
use crate::driver::{MemoryCompiler, Options};
use crate::error::Result;
use crate::jit::{Code, lock};

type Resolver = Arc<dyn Fn(&Jit, &str) -> Option<usize> + Send + Sync>;

/// Compiles modules into this process's memory, from any number of threads at once.
///
/// A module's imports are looked for among the modules compiled so far and the names given to [`Self::define`], then
/// through the [resolver](Self::set_resolver), and last in the process and the system's C and C++ libraries.
pub struct Jit {
    compiler: MemoryCompiler,
    resolver: Mutex<Option<Resolver>>,
}

impl Jit {
    /// A JIT that optimises, for the baseline processor of the host's architecture.
    pub fn new() -> Result<Jit> {
        Jit::with_options(Options::default())
    }

    /// The options about files, sections, reports and the relocation model don't apply.
    pub fn with_options(options: Options) -> Result<Jit> {
        Ok(Jit { compiler: MemoryCompiler::new(options)?, resolver: Mutex::default() })
    }

    /// Compiles and links a module. Nothing in it runs.
    ///
    /// Its definitions replace earlier ones of the same names, as [`Self::define`] does.
    pub fn compile(&self, module: Module) -> Result<Code> {
        let resolve = |name: &str| {
            let resolver = lock(&self.resolver).clone()?;
            resolver(self, name)
        };
        module.consume(|module| self.compiler.compile(module, &resolve))
    }

    /// Gives a name an address. Other modules that call the name go there from now on, even while they run.
    pub fn define(&self, name: &str, address: usize) {
        self.compiler.linker.symbols.define_for_host(name, address);
    }

    /// What a name stands for now, if it has been defined or imported.
    pub fn address(&self, name: &str) -> Option<usize> {
        self.compiler.linker.symbols.address(name)
    }

    /// Sets the function that is asked for each import that has no address yet. It may compile what it is asked for.
    ///
    /// ```
    /// use std::sync::Mutex;
    /// use cairn::{Jit, Module};
    ///
    /// let (jit, compiled) = (Jit::new()?, Mutex::new(Vec::new()));
    /// jit.set_resolver(move |jit, name| {
    ///     let text = format!("define i32 @{name}() {{ ret i32 {} }}", name.strip_prefix("number")?);
    ///     compiled.lock().ok()?.push(jit.compile(Module::parse(text).ok()?).ok()?);
    ///     jit.address(name)
    /// });
    /// let text = "declare i32 @number7()\ndefine i32 @f() { %n = call i32 @number7()  ret i32 %n }";
    /// let code = jit.compile(Module::parse(text)?)?;
    /// let f: extern "C" fn() -> i32 = unsafe { code.function("f")? };
    /// assert_eq!(f(), 7);
    /// # Ok::<(), cairn::Error>(())
    /// ```
    pub fn set_resolver(&self, resolver: impl Fn(&Jit, &str) -> Option<usize> + Send + Sync + 'static) {
        let _old = lock(&self.resolver).replace(Arc::new(resolver));
    }

    /// Lends out the stack maps of all the JIT's code, to look records up or to [walk](StackMaps::walk) the stack.
    ///
    /// Any number of threads may do so at once, and others that add or free code with maps wait until they are done.
    /// If `read` itself drops such code, that is freed afterwards; compiling some is an error.
    pub fn with_maps<T>(&self, read: impl FnOnce(&StackMaps<'_>) -> T) -> T {
        self.compiler.linker.maps.lend(read)
    }

    /// How many bytes the code and the variables of all live modules take.
    pub fn bytes_in_use(&self) -> usize {
        self.compiler.linker.bytes_in_use()
    }
}

impl fmt::Debug for Jit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Jit").field("bytes_in_use", &self.bytes_in_use()).finish_non_exhaustive()
    }
}
