//! Turns allocated machine IR into bytes or text, with the tables that describe it: stack maps, unwind rows and call
//! sites.

mod assembler;
mod call_sites;
mod compiled;
mod exceptions;
mod function;
mod listing;
mod maps;
mod pairs;
mod patches;
mod program;
mod relax;
mod remarks;
mod roots;
#[cfg(test)]
mod roots_tests;
mod sites;
mod unwind;

use assembler::{Assembler, Buffers};
pub use compiled::{Assembly, CompiledFunction, Fixup, LabelName, Naming, Outside, Referent};
pub use exceptions::ExceptionTable;
pub use function::Emitter;
pub use patches::PatchSite;
pub use program::{Routine, assemble_steps};
pub use remarks::{describe_location, describe_root};
pub use unwind::{UNWIND_DATA_ALIGN, initial_unwind_program};

use crate::error::Result;
use crate::target::{Opcode, Operand, Target};

/// Encodes one instruction or macro by itself, and with `naming` prints it too. Its symbols must not be blocks.
pub fn assemble_instruction(
    target: &'static Target,
    opcode: Opcode,
    operands: &[Operand],
    naming: Option<Naming>,
) -> Result<CompiledFunction> {
    let mut assembler = Assembler::new(target, target.facts.default_features, Buffers::default(), 0, naming);
    assembler.put(opcode, operands);
    let (code, fixups) = assembler.finish()?;
    let assembly =
        assembler.listing.take().map(|listing| listing.finish(|label| assembler.offset_of(label), std::iter::empty()));
    Ok(CompiledFunction { code, fixups, assembly, ..CompiledFunction::default() })
}
