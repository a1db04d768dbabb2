//! Target descriptions, and the generator that turns them into Rust.
