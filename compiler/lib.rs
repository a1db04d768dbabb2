//! A compiler back end for language runtimes.
//!
//! A [`Module`] is read from LLVM IR, or built with a [`FunctionBuilder`]. It compiles to an object file, or through a
//! [`Jit`] to [`Code`] that can be called, patched and freed. [`runtime`] reads the stack maps of either.
//!
//! ```
//! let module = cairn::Module::parse("define i32 @twice(i32 %n) { %sum = add i32 %n, %n  ret i32 %sum }")?;
//! let code = cairn::Jit::new()?.compile(module)?;
//! let twice: extern "C" fn(i32) -> i32 = unsafe { code.function("twice")? };
//! assert_eq!(twice(21), 42);
//! # Ok::<(), cairn::Error>(())
//! ```

// What is hidden is public only for the command, the tests and `target!`. It is no part of the interface.
#[doc(hidden)]
pub mod analysis;
mod api;
#[doc(hidden)]
pub mod asm;
#[doc(hidden)]
pub mod debug;
mod driver;
#[doc(hidden)]
pub mod emit;
#[doc(hidden)]
pub mod error;
mod explain;
#[doc(hidden)]
pub mod frame;
#[doc(hidden)]
pub mod ir;
mod jit;
#[doc(hidden)]
pub mod llvm;
#[doc(hidden)]
pub mod mir;
#[doc(hidden)]
pub mod optimise;
#[doc(hidden)]
pub mod output;
#[doc(hidden)]
pub mod regalloc;
#[doc(hidden)]
pub mod select;
#[doc(hidden)]
pub mod target;
#[doc(hidden)]
pub mod transform;

pub use api::{
    Binary, Block, Callee, Cast, Checked, Convention, ConventionRules, Datum, Function, FunctionBuilder, Jit, Module,
    Signature, Symbol, Type, Unary, Update, Value, Variable,
};
pub use cairn_codegen_macros::target;
pub use cairn_runtime as runtime;
pub use driver::{FileType, FramePointer, GcRoots, Options, Output, RelocationModel, Report};
#[doc(hidden)]
pub use driver::{compile, explain, pass_names, run_ir_passes, targets};
#[doc(inline)]
pub use error::{Error, Result, Span};
#[doc(inline)]
pub use ir::{FloatPredicate, IntPredicate};
pub use jit::{Code, Site};
#[doc(inline)]
pub use output::StackMapFormat;
