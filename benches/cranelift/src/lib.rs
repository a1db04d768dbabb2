//! The same functions for two JITs: [`shapes`] describes them, and each [`Backend`] builds and compiles them.

mod on_cairn;
mod on_cranelift;
pub mod shapes;

pub use on_cairn::Cairn;
pub use on_cranelift::Cranelift;
use shapes::{Statement, WORDS};

/// Takes a number and memory to work on.
pub type Compiled = extern "C" fn(u64, &mut [u64; WORDS]) -> u64;

/// A JIT, which keeps what it has compiled until it is dropped.
pub trait Backend: Default {
    const NAME: &str;

    /// Everything from the first call of the builder to code that can be called.
    ///
    /// # Safety
    /// The result must not be called after `self` is dropped.
    unsafe fn compile(&mut self, body: &[Statement]) -> Compiled;
}

extern "C" fn helper(left: u64, right: u64) -> u64 {
    left.rotate_left(7) ^ right
}
