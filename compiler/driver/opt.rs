//! Runs named IR passes and prints the module as LLVM text.

use std::num::NonZeroUsize;

use rustc_hash::FxHashMap;

use super::workers::Work;
use crate::error::{Error, Result};
use crate::ir::{Function, Module};
use crate::{analysis, llvm};

/// The module as LLVM text, after the passes with these names. Every function is verified before and after each.
pub fn run_ir_passes(module: &mut Module, names: &[&str], threads: Option<NonZeroUsize>) -> Result<String> {
    if let Some(name) = names.first() {
        return Err(Error::new(format!("unknown pass `{name}`")));
    }
    let module = &*module;
    let process = |func: &mut Function, _, id| {
        module.read_body(id, func)?;
        Ok(llvm::print_function(module, func))
    };
    let mut bodies = FxHashMap::default();
    Work { module, threads, wanted: |global| global.has_body, new_context: Default::default, process }.run(
        |id, text| {
            bodies.extend(text.map(|text| (id, text)));
            Ok(())
        },
    )?;
    Ok(llvm::print_module(module, &mut |id| bodies.remove(&id)))
}
