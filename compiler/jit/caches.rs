//! Carries instructions that were written as data to where processors fetch them, in the way that the target describes.
//!
//! Data caches go by physical address, so flushing the addresses that run also finds what a second mapping wrote.

use std::ops::Range;
use std::sync::atomic::{Ordering, fence};

use super::host;
use super::memory::mapping_failed;
use super::pages::{Pages, Sharing, page_size};
use crate::emit::assemble_instruction;
use crate::error::{Error, Result};
use crate::target::{Caches, Target};

type FlushRange = unsafe extern "C" fn(start: usize, end: usize, flags: usize);
type FlushBlock = unsafe extern "C" fn(address: usize);

pub(super) enum Flusher {
    /// Processors see each store by themselves.
    Needless,
    Library(FlushRange),
    Blocks {
        routine: Pages,
        bytes: usize,
    },
}

impl Flusher {
    pub fn new(target: &'static Target, caches: &Caches) -> Result<Flusher> {
        if let Some(name) = caches.function {
            let missing = || Error::new(format!("the process has no `{name}` to flush caches with"));
            let address = host::find_symbol(name).ok_or_else(missing)?;
            // SAFETY: the description says that the function has this type.
            return Ok(Flusher::Library(unsafe { std::mem::transmute::<usize, FlushRange>(address) }));
        }
        let Some(body) = caches.routine else { return Ok(Flusher::Needless) };
        let code = assemble_instruction(target, body, &[], None)?.code;
        // The routine itself gets a fresh page, which the kernel flushes as it makes it executable.
        let routine = Pages::new(page_size(), 0, Sharing::Private).map_err(mapping_failed)?;
        // SAFETY: nothing has run the page.
        unsafe { routine.write(routine.code().start, &code) }.map_err(mapping_failed)?;
        Ok(Flusher::Blocks { routine, bytes: caches.block_bytes as usize })
    }

    pub fn is_needed(&self) -> bool {
        !matches!(self, Flusher::Needless)
    }

    /// Threads may still hold instructions that they have fetched ahead: see [`host::synchronise_threads`].
    ///
    /// # Safety
    /// The range must be readable.
    pub unsafe fn flush(&self, range: Range<usize>) {
        // The stores went to other addresses, so nothing else orders them before the flush.
        fence(Ordering::SeqCst);
        // SAFETY: flushing changes no memory, and the description says that the routine has this type.
        unsafe {
            match self {
                Flusher::Needless => {}
                Flusher::Library(flush) => flush(range.start, range.end, 0),
                Flusher::Blocks { routine, bytes } => {
                    let flush = std::mem::transmute::<usize, FlushBlock>(routine.code().start);
                    (range.start - range.start % bytes..range.end).step_by(*bytes).for_each(|block| flush(block));
                }
            }
        }
    }
}
