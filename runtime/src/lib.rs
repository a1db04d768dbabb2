//! Stack maps, from the compiler that writes them to the collector that reads them.
//!
//! [`FunctionMaps`] is the form that the compiler fills. [`version3`] (LLVM's `.llvm_stackmaps`) and [`compact`] each
//! write it out and read it back in place, as a [`RecordView`]. Readers check every access, so a damaged table is an
//! [`Error`].

mod bytes;
pub mod compact;
mod error;
mod maps;
#[cfg(test)]
mod tests;
pub mod version3;
mod view;

pub use error::Error;
pub use maps::{
    DEFAULT_STATEPOINT_ID, FrameRule, FunctionMaps, LiveOut, Location, Record, RecordKind, Root, RootSweep,
    SavedRegister,
};
pub use view::{Locations, RecordView, RootView, Roots};
