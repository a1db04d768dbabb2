//! A compiler back end for language runtimes.

pub mod analysis;
pub mod asm;
mod driver;
pub mod emit;
pub mod error;
pub mod frame;
pub mod ir;
pub mod llvm;
pub mod mir;
pub mod optimise;
pub mod output;
pub mod regalloc;
pub mod select;
pub mod target;
pub mod transform;

pub use cairn_codegen_macros::target;
pub use driver::{
    FileType, FramePointer, GcRoots, Options, Output, RelocationModel, Report, compile, pass_names, run_ir_passes,
    targets,
};
pub use error::{Error, Result, Span};
pub use output::StackMapFormat;
