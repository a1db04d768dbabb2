//! What a program that embeds cairn sees: modules, the function builder and the JIT.
//!
//! Passes trust the IR, so everything is checked on the way in. Handles name their owner, so that one from another
//! module or function is an error too.

mod arithmetic;
mod calls;
mod convention;
mod data;
mod function;
mod jit;
mod memory;
mod module;
mod positions;
mod types;
mod variables;

pub use arithmetic::{Binary, Cast, Checked, Unary};
pub use calls::Callee;
pub use convention::{Convention, ConventionRules};
pub use data::Datum;
pub use function::{Block, FunctionBuilder, Value};
pub use jit::Jit;
pub use memory::Update;
pub use module::{Function, Module, Symbol};
pub use types::{Signature, Type};
pub use variables::Variable;

/// Tells modules, and functions that are being built, apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Owner(u32);

impl Owner {
    fn new() -> Owner {
        static NEXT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
        Owner(NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed))
    }
}
