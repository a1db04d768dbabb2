//! A compiler back end for language runtimes.

pub mod analysis;
pub mod error;
pub mod ir;

pub use error::{Error, Result, Span};
