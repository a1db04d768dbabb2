//! Passes that improve machine IR.

mod constants;
mod layout;

pub use constants::ConstantPlacement;
pub use layout::BlockLayout;
