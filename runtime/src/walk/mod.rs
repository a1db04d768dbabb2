//! Walks the calling thread's stack, without allocating.
//!
//! The system unwinder steps through native frames and those with version 3 records. From a frame with a compact
//! record, the walk runs ahead on the table alone. The unwinder cannot be restarted further out, so it then has to
//! catch up, unless the run ended in the frame that holds the [`StackBase`].

mod c_api;
mod executable;
mod frame;
mod host;
mod machine;

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ops::ControlFlow;

pub use frame::{Frame, Value};
use machine::Machine;

use crate::{Error, StackMaps};

/// Marks, by its own address, how far out a thread's compiled frames can be.
///
/// Make it a local variable of the native function that calls compiled code. One further out works too, but every
/// walk then also pays for the system unwinder.
#[derive(Debug, Default)]
#[repr(C)]
pub struct StackBase {
    /// Where the frame that holds this stood in the last walk that came to it.
    holder: Cell<Position>,
}

/// Tells the calls that are in progress on a stack apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
struct Position {
    stack_pointer: usize,
    return_address: usize,
}

impl StackBase {
    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

struct Walk<'a, 'tables, Visit> {
    maps: &'a StackMaps<'tables>,
    base: &'a StackBase,
    visit: Visit,
    /// The frame that the unwinder showed last.
    previous: Position,
    /// Frames with a lower stack pointer have been visited.
    visited_below: usize,
    outcome: Result<(), Error>,
}

impl StackMaps<'_> {
    /// Calls `visit` for each frame that stands at a statepoint, innermost first, until it breaks or `base` is reached.
    ///
    /// Native frames on the way need unwind tables. One without is an error, since frames beyond it would be missed.
    ///
    /// # Safety
    /// `base` must be a local variable of one of this function's callers, on the same stack, whose frame has a fixed
    /// size. The tables must describe the code that is running: a wrong one cannot lead outside the stack, but
    /// [`Frame::update_roots`] would change the wrong words in it.
    pub unsafe fn walk<Visit>(&self, base: &StackBase, visit: Visit) -> Result<(), Error>
    where
        Visit: FnMut(&mut Frame<'_>) -> ControlFlow<()>,
    {
        let outcome = Err(Error::BaseNotReached);
        let mut walk = Walk { maps: self, base, visit, previous: Position::default(), visited_below: 0, outcome };
        // SAFETY: the callback gets the state with the type that it expects, and only during this call.
        unsafe { host::_Unwind_Backtrace(step::<Visit>, (&raw mut walk).cast()) };
        walk.outcome
    }
}

unsafe extern "C-unwind" fn step<Visit>(context: host::Context, walk: *mut c_void) -> c_int
where
    Visit: FnMut(&mut Frame<'_>) -> ControlFlow<()>,
{
    // SAFETY: `StackMaps::walk` passed its state, and the unwinder its context.
    let (walk, stack_pointer, return_address) = unsafe {
        (&mut *walk.cast::<Walk<'_, '_, Visit>>(), host::_Unwind_GetCFA(context), host::_Unwind_GetIP(context))
    };
    let previous = std::mem::replace(&mut walk.previous, Position { stack_pointer, return_address });
    let progress = if stack_pointer > walk.base.address() {
        walk.base.holder.set(previous);
        Ok(ControlFlow::Break(()))
    } else if stack_pointer < walk.visited_below {
        Ok(ControlFlow::Continue(()))
    } else {
        // SAFETY: the machine is dropped before this callback returns, and the caller of `walk` vouches for the base.
        walk.visit_run(&mut unsafe { Machine::new(context, stack_pointer, return_address, walk.base.address()) })
    };
    if progress == Ok(ControlFlow::Continue(())) {
        return host::CONTINUE;
    }
    walk.outcome = progress.map(drop);
    host::STOP
}

impl<Visit: FnMut(&mut Frame<'_>) -> ControlFlow<()>> Walk<'_, '_, Visit> {
    /// Visits the machine's frame if it has a record, and its callers for as long as the compact table leads on.
    fn visit_run(&mut self, machine: &mut Machine) -> Result<ControlFlow<()>, Error> {
        loop {
            let return_address = machine.return_address as u64;
            let looked_up;
            let found = match self.maps.memo.get(return_address) {
                Some(found) => found,
                None => {
                    looked_up = self.maps.statepoint(return_address)?;
                    let Some(found) = &looked_up else { break };
                    self.maps.memo.offer(return_address, found);
                    found
                }
            };
            if (self.visit)(&mut Frame { machine, found }).is_break() {
                return Ok(ControlFlow::Break(()));
            }
            self.visited_below = machine.stack_pointer + 1;
            let Some(layout) = &found.layout else { break };
            machine.step_out(layout)?;
        }
        let end = Position { stack_pointer: machine.stack_pointer, return_address: machine.return_address };
        Ok(if end == self.base.holder.get() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }
}
