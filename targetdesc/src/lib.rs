//! Target descriptions, and the generator that turns them into Rust.

pub mod language;
pub mod source;
