//! The stack maps of all a JIT's code, which threads borrow while others add and free code.
//!
//! A collector may well find dead code while it walks the stack. Freeing that has to wait for the maps, which its own
//! thread holds, so it is put off until the thread gives them back.

use std::cell::RefCell;
use std::sync::{PoisonError, RwLock};

use cairn_runtime::StackMaps;

use crate::error::{Error, Result};

/// Each function's table belongs to its code, which removes it from here before dropping it.
#[derive(Default)]
pub(crate) struct SharedMaps(RwLock<StackMaps<'static>>);

struct Loan {
    lender: *const SharedMaps,
    maps: *const StackMaps<'static>,
    put_off: Vec<Box<dyn FnOnce()>>,
}

thread_local! {
    /// The innermost last.
    static LOANS: RefCell<Vec<Loan>> = const { RefCell::new(Vec::new()) };
}

/// Ends the innermost loan, even after a panic.
struct EndOfLoan;

impl Drop for EndOfLoan {
    fn drop(&mut self) {
        LOANS.with_borrow_mut(Vec::pop).into_iter().flat_map(|loan| loan.put_off).for_each(|work| work());
    }
}

impl SharedMaps {
    /// Looks at this thread's loan of the maps, if it has one.
    fn loan<T>(&self, look: impl FnOnce(&mut Loan) -> T) -> Option<T> {
        let find = |loans: &RefCell<Vec<Loan>>| {
            loans.borrow_mut().iter_mut().find(|loan| std::ptr::eq(loan.lender, self)).map(look)
        };
        // Code may be dropped as its thread ends, after the list.
        LOANS.try_with(find).ok().flatten()
    }

    pub fn lend<T>(&self, read: impl FnOnce(&StackMaps<'_>) -> T) -> T {
        if let Some(maps) = self.loan(|loan| loan.maps) {
            // SAFETY: a caller further up the stack holds the lock. Taking it again could wait for a writer for ever.
            return read(unsafe { &*maps });
        }
        let _end;
        let maps = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let loan = Loan { lender: self, maps: &*maps, put_off: Vec::new() };
        _end = LOANS.try_with(|loans| loans.borrow_mut().push(loan)).ok().map(|()| EndOfLoan);
        read(&maps)
    }

    pub(super) fn change<T>(&self, change: impl FnOnce(&mut StackMaps<'static>) -> T) -> Result<T> {
        match self.loan(|_| ()) {
            Some(()) => Err(Error::new("code that has stack maps can't be added inside `Jit::with_maps`")),
            None => Ok(change(&mut self.0.write().unwrap_or_else(PoisonError::into_inner))),
        }
    }

    /// Does `work` as soon as this thread doesn't hold the maps.
    pub(super) fn when_returned(&self, work: impl FnOnce() + 'static) {
        let mut work = Some(work);
        self.loan(|loan| loan.put_off.extend(work.take().map(|work| Box::new(work) as _)));
        work.into_iter().for_each(|work| work());
    }
}
