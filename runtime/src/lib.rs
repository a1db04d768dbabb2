//! Stack maps, from the compiler that writes them to the collector that reads them.
//!
//! [`FunctionMaps`] is the form that the compiler fills. [`version3`] (LLVM's `.llvm_stackmaps`) and [`compact`] each
//! write it out and read it back in place, as a [`RecordView`]. Readers check every access, so a damaged table is an
//! [`Error`]. [`StackMaps`] finds records by address, and walks a thread's frames to update their roots.

mod bytes;
pub mod compact;
mod error;
mod lookup;
mod maps;
mod memo;
#[cfg(test)]
mod tests;
pub mod version3;
mod view;
#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "powerpc64", target_arch = "riscv64")
))]
pub mod walk;

pub use error::Error;
pub use lookup::{Found, StackMaps};
pub use maps::{
    DEFAULT_STATEPOINT_ID, FrameRule, FunctionMaps, LiveOut, Location, Record, RecordKind, Root, RootSweep,
    SavedRegister,
};
pub use view::{Locations, RecordView, RootView, Roots};
