//! Remembers decoded statepoints by return address, since one collection after another meets the same calls.
//!
//! A slot is written once, so threads share the memo without a lock, and it never allocates after it is made. An
//! address that finds its few slots taken is looked up in the table each time.

use std::ops::Range;
use std::sync::OnceLock;

use crate::Found;

const SLOTS_PER_FUNCTION: usize = 4;
const FEWEST_SLOTS: usize = 64;
const MOST_SLOTS: usize = 4096;
const PROBES: usize = 4;
/// Calls are seldom closer than this.
const BYTES_PER_SLOT: usize = 4;

type Slot<'a> = OnceLock<(u64, Found<'a>)>;

#[derive(Default)]
pub(crate) struct Memo<'a> {
    slots: Box<[Slot<'a>]>,
}

impl<'a> Memo<'a> {
    /// Makes room for the calls of this many functions.
    pub fn reserve(&mut self, functions: usize) {
        let count = (functions * SLOTS_PER_FUNCTION).clamp(FEWEST_SLOTS, MOST_SLOTS).next_power_of_two();
        if count > self.slots.len() {
            self.slots = (0..count).map(|_| OnceLock::new()).collect();
        }
    }

    /// Empties the slots of a function's calls. An entry that lay behind one is only looked up again.
    pub fn forget(&mut self, function: Range<u64>) {
        let (count, first) = (self.slots.len(), function.start as usize / BYTES_PER_SLOT);
        let reach = (function.end as usize / BYTES_PER_SLOT - first + PROBES).min(count);
        for index in (first..first + reach).map(|index| index % count) {
            if self.slots[index].get().is_some_and(|entry| entry.1.function == function.start) {
                self.slots[index].take();
            }
        }
    }

    #[inline]
    pub fn get(&self, return_address: u64) -> Option<&Found<'a>> {
        self.candidates(return_address)
            .map_while(Slot::get)
            .find(|entry| entry.0 == return_address)
            .map(|entry| &entry.1)
    }

    pub fn offer(&self, return_address: u64, found: &Found<'a>) {
        if let Some(free) = self.candidates(return_address).find(|slot| slot.get().is_none()) {
            // Another thread may have taken the slot meanwhile, which only costs a later lookup.
            let _ = free.set((return_address, *found));
        }
    }

    #[inline]
    fn candidates(&self, return_address: u64) -> impl Iterator<Item = &Slot<'a>> {
        // The address needs no mixing, and each step of a walk would have to wait for it.
        let first = (return_address as usize / BYTES_PER_SLOT) & self.slots.len().saturating_sub(1);
        self.slots[first..].iter().take(PROBES)
    }
}
