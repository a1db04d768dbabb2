//! A compiler back end for language runtimes.

pub mod analysis;
pub mod emit;
pub mod error;
pub mod ir;
pub mod llvm;
pub mod mir;
pub mod target;

pub use error::{Error, Result, Span};
