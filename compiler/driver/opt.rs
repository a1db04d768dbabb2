//! Runs named IR passes and prints the module as LLVM text.

use std::num::NonZeroUsize;

use rustc_hash::FxHashMap;

use super::pipeline::locate;
use super::workers::Work;
use crate::error::{Error, Result};
use crate::ir::{Function, Module};
use crate::transform::{Pass, Transformer};
use crate::{analysis, llvm};

/// The module as LLVM text, after the passes with these names. Every function is verified before and after each.
pub fn run_ir_passes(module: &mut Module, names: &[&str], threads: Option<NonZeroUsize>) -> Result<String> {
    let passes = names.iter().map(|name| find_pass(name)).collect::<Result<Vec<Pass>>>()?;
    passes.iter().for_each(|pass| pass.prepare(module));
    let module = &*module;
    let process = |(func, transformer): &mut (Function, Transformer), _, id| {
        module.read_body(id, func)?;
        for &pass in &passes {
            transformer.run_pass(pass, module, func).map_err(|error| locate(error, module.global(id)))?;
            let advice = || format!("this is a bug in cairn, found after its pass `{}`", pass.name());
            analysis::verify(module, func).map_err(|error| locate(error, module.global(id)).help(advice()))?;
        }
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

fn find_pass(name: &str) -> Result<Pass> {
    Pass::from_name(name).ok_or_else(|| {
        let known: Vec<&str> = Pass::ALL.iter().map(|pass| pass.name()).collect();
        Error::new(format!("unknown pass `{name}`")).help(format!("the passes are {}", known.join(", ")))
    })
}
