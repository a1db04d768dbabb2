//! Procedural macros over the target description generator.
