//! Passes that improve machine IR.

mod layout;

pub use layout::BlockLayout;
