//! What a function's attributes ask of its frame.

use crate::error::Result;
use crate::ir::{FnFlags, GlobalId, Module};

#[derive(Clone, Copy, Debug, Default)]
pub struct FrameOptions {
    pub optimise: bool,
    pub no_red_zone: bool,
}

impl FrameOptions {
    pub fn of(module: &Module, function: GlobalId, optimise: bool) -> Result<FrameOptions> {
        let attrs = module.function_attrs(function);
        Ok(FrameOptions { optimise, no_red_zone: attrs.has(FnFlags::NO_RED_ZONE) })
    }
}
