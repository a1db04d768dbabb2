//! Whole modules in, files out: the targets, the options, the passes and the threads that run them.

mod explain;
mod memory;
mod opt;
mod options;
mod pipeline;
mod report;
mod targets;
mod workers;

pub use explain::explain;
pub(crate) use memory::MemoryCompiler;
pub use opt::run_ir_passes;
pub use options::{FileType, FramePointer, GcRoots, Options, RelocationModel};
pub use pipeline::pass_names;
pub use report::Report;
pub(crate) use targets::host_or_given;
pub use targets::targets;

use crate::error::Result;
use crate::ir::{Global, Module};
use crate::output::{self, Builder};
use pipeline::{Context, Session};

/// What [`Module::compile`](crate::Module::compile) makes.
#[derive(Debug)]
pub struct Output {
    /// The object file or the assembly text.
    pub bytes: Vec<u8>,
    /// Empty unless the options ask for counts or times.
    pub report: Report,
}

/// Compiles a module. The bytes are the same for any number of threads.
///
/// Passes add globals to the module, so a module is compiled only once.
pub fn compile(module: &mut Module, options: &Options) -> Result<Output> {
    let target = targets::choose(module, options)?;
    options.apply_to_functions(module);
    crate::transform::prepare_module(module);
    let session = Session::new(module, target, options)?;
    let mut report = Report::new(options);
    let mut builder = Builder::new(module, target, options.for_output())?;

    let work = workers::Work {
        module,
        threads: options.usable_threads(),
        wanted: Global::is_emitted,
        new_context: || Context::new(&session),
        process: |context: &mut Context, number, id| context.compile(&session, number, id),
    };
    let contexts = work.run(|id, compiled| {
        report.time(report::PLACE, || match compiled {
            Some(compiled) => builder.add_function(id, &compiled),
            None => builder.add_variable(id),
        })
    })?;
    contexts.iter().for_each(|context| report.add(&context.report));

    let bytes = report.time(report::WRITE, || {
        let object = builder.finish()?;
        match options.file_type {
            FileType::Assembly => output::print_assembly(&object).map(String::into_bytes),
            FileType::Object => output::write_elf(object),
            FileType::Null => Ok(Vec::new()),
        }
    })?;
    Ok(Output { bytes, report })
}
