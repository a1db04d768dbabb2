//! What the fuzz targets share. docs/fuzzing.md says how to run them.

mod compile;
pub mod generate;
pub mod mutate;
mod survey;

pub use compile::{compile_anything, compile_valid};
pub use survey::run;
