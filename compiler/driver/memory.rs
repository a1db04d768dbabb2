//! Compiles module after module into this process's memory.

use std::sync::{Arc, Mutex};

use cairn_runtime::version3;

use super::pipeline::{Context, Session};
use super::workers::Work;
use super::{FileType, Options, RelocationModel, targets};
use crate::error::{Error, Result};
use crate::ir::{Global, GlobalId, Module};
use crate::jit::{Code, Described, Linker, Resolve, Tools, lock};
use crate::output::{Builder, OutputOptions};
use crate::target::Target;

pub(crate) struct MemoryCompiler {
    pub linker: Arc<Linker>,
    target: &'static Target,
    options: Options,
    /// Setting one up costs more than compiling a small function.
    idle_contexts: Mutex<Vec<Box<Context>>>,
}

impl MemoryCompiler {
    pub fn new(mut options: Options) -> Result<Self> {
        (options.file_type, options.relocation_model) = (FileType::Object, RelocationModel::Pic);
        let (module, target) = (Module::default(), targets::host_or_given(&options)?);
        check_target(&module, target, &options)?;
        Session::new(&module, target, &options)?;
        let linker = Linker::new(target, Tools { gdb: options.gdb, perf_map: options.perf_map }, options.private_code)?;
        Ok(MemoryCompiler { linker, target, options, idle_contexts: Mutex::default() })
    }

    pub fn compile(&self, module: &mut Module, resolve: Resolve<'_>) -> Result<Code> {
        if module.triple.is_some() {
            check_target(module, self.target, &self.options)?;
        }
        self.options.apply_to_functions(module);
        crate::transform::prepare_module(module);
        assume_imports_are_far(module);
        if !self.options.gdb {
            module.debug_units.clear();
        }
        let session = Session::new(module, self.target, &self.options)?.in_memory();
        let options = OutputOptions { position_independent: true, ..OutputOptions::default() };
        let mut builder = Builder::new(module, self.target, options)?;
        let reads_own_maps = module.find_global(version3::SYMBOL).is_some();
        let work = Work {
            module,
            threads: self.options.usable_threads(),
            wanted: Global::is_emitted,
            new_context: || self.context(&session),
            process: |context: &mut Box<Context>, number, id| context.compile(&session, number, id),
        };
        let mut described = Vec::new();
        let contexts = work.run(|id, compiled| {
            let Some(mut compiled) = compiled else { return builder.add_variable(id) };
            if !compiled.maps.records.is_empty() {
                let maps = if reads_own_maps { compiled.maps.clone() } else { std::mem::take(&mut compiled.maps) };
                let (code_size, sites) = (compiled.code.len(), std::mem::take(&mut compiled.patch_sites));
                described.push(Described { symbol: builder.global_symbol(id), code_size, maps, sites });
            }
            builder.add_function(id, &compiled)
        })?;
        lock(&self.idle_contexts).extend(contexts);
        // The unwinder of the whole process would read them, even if nothing of the module ever ran.
        if builder.has_foreign_unwind_entries() {
            return Err(Error::new("the JIT doesn't support a module's own entries in `.eh_frame`"));
        }
        self.linker.link(builder.finish()?, described, resolve)
    }

    fn context(&self, session: &Session<'_>) -> Box<Context> {
        let idle = lock(&self.idle_contexts).pop();
        let mut context = idle.unwrap_or_else(|| Box::new(Context::new(session)));
        context.forget_module();
        context
    }
}

fn check_target(module: &Module, host: &Target, options: &Options) -> Result<()> {
    let chosen = targets::choose(module, options)?;
    if std::ptr::eq(chosen, host) {
        return Ok(());
    }
    Err(Error::new(format!("code for {} can't run in this process, on {}", chosen.facts.triple, host.facts.triple)))
}

/// A front end calls a declaration `dso_local` if a linker would put it near. In memory, it may be anywhere.
fn assume_imports_are_far(module: &mut Module) {
    for id in (0..module.global_count() as u32).map(GlobalId::from_u32) {
        let global = module.global_mut(id);
        global.dso_local &= global.is_emitted();
    }
}
