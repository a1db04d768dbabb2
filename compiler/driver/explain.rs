//! Compiles functions in order to show how that went.

use super::pipeline::{Context, Session};
use super::{FileType, Options, targets, workers};
use crate::error::{Error, Result};
use crate::ir::{Global, Module};

/// A self-contained HTML page about every function of a module, or about the one that is named.
pub fn explain(module: &mut Module, options: &Options, function: Option<&str>) -> Result<String> {
    let options = &Options { file_type: FileType::Assembly, ..options.clone() };
    let target = targets::choose(module, options)?;
    options.apply_to_functions(module);
    crate::transform::prepare_module(module);
    let session = Session::new(module, target, options)?;
    let work = workers::Work {
        module,
        threads: options.usable_threads(),
        wanted: Global::is_emitted,
        new_context: || Context::new(&session),
        process: |context: &mut Context, number, id| match function {
            Some(name) if *module.global(id).name != *name => Ok(String::new()),
            _ => context.explain(&session, number, id),
        },
    };
    let mut functions = String::new();
    work.run(|_, html| {
        functions.extend(html);
        Ok(())
    })?;
    match function {
        Some(name) if functions.is_empty() => Err(Error::new(format!("the module defines no function `{name}`"))),
        _ => Ok(crate::explain::page(module.source_filename.as_deref().unwrap_or("cairn explain"), &functions)),
    }
}
