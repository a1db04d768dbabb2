//! From compiled functions and a module's globals to a file.
//!
//! A [`Builder`] places everything in one description of sections and symbols, an [`Object`]. The ELF writer and the
//! assembly printer only spell that description out, so the two outputs cannot disagree.

mod assembly;
mod attributes;
mod builder;
mod debug;
mod elf;
mod functions;
pub(crate) mod model;
mod module_assembly;
mod placement;
mod properties;
mod stackmaps;
mod symbols;
mod unwind;
mod variables;

pub use assembly::{print_assembly, write_global_name};
pub use builder::{Builder, OutputOptions, StackMapFormat};
pub use elf::write_elf;
pub use model::Object;
pub(crate) use unwind::UNWIND_SECTION;
