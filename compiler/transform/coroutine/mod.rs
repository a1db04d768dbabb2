//! LLVM's switch-resumed coroutines.
//!
//! A coroutine becomes three functions. The ramp keeps its name and runs to the first suspend. `resume` and `destroy`
//! take the frame and go on from the suspend whose number it holds. A frame starts with the addresses of those two,
//! as LLVM's does, so handles pass between code from either compiler; `resume` is null at the final suspend.

mod elide;
mod frame;
mod handles;
mod lifetimes;
mod shape;
mod split;

use crate::analysis::ControlFlow;
use crate::error::Result;
use crate::ir::{Align, Function, Intrinsic, Module};

/// Offsets in a frame.
const RESUME: i64 = 0;
const DESTROY: i64 = 8;
const HEADER: u64 = 16;

const WORD: Align = Align::covering(8);

/// Whose memory a frame is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Storage {
    /// The coroutine gets and frees it.
    Allocated,
    /// It is an alloca of the ramp, which is about to be inlined.
    Caller,
}

pub fn is_coroutine_intrinsic(intrinsic: Intrinsic) -> bool {
    (Intrinsic::CoroId..=Intrinsic::CoroAwaitSuspendHandle).contains(&intrinsic)
}

/// Splits the function if it is a coroutine, and lowers what it does with the handles of others.
pub fn lower_coroutines(module: &Module, func: &mut Function, flow: &mut ControlFlow, elide: bool) -> Result<()> {
    if elide {
        elide::elide_frames(module, func, flow)?;
    }
    handles::lower_handle_operations(module, func)?;
    split::split(module, func, flow, Storage::Allocated)
}
