//! Short lists kept side by side in one vector, so that none of them is a heap object.

use std::ops::Range;

/// A run of items in a pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct List {
    pub start: u32,
    pub len: u32,
}

impl List {
    /// Copies `items` to the end of `pool`.
    #[inline(always)]
    pub fn new<T: Copy>(pool: &mut Vec<T>, items: &[T]) -> List {
        let list = List { start: pool.len() as u32, len: items.len() as u32 };
        // Most lists are so short that a call to `memcpy` would cost more than the copy.
        match *items {
            [] => {}
            [a] => pool.push(a),
            [a, b] => pool.extend_from_slice(&[a, b]),
            _ => pool.extend_from_slice(items),
        }
        list
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    /// Replaces the items, in place if they fit.
    pub fn assign<T: Copy>(&mut self, pool: &mut Vec<T>, items: &[T]) {
        if items.len() <= self.len as usize {
            self.len = items.len() as u32;
            pool[self.range()].copy_from_slice(items);
        } else {
            *self = List::new(pool, items);
        }
    }

    /// Appends an item. This copies the list unless it is the pool's last.
    #[inline]
    pub fn push<T: Copy>(&mut self, pool: &mut Vec<T>, item: T) {
        if self.range().end != pool.len() {
            let start = pool.len() as u32;
            pool.extend_from_within(self.range());
            self.start = start;
        }
        pool.push(item);
        self.len += 1;
    }

    pub fn to_bits(self) -> u64 {
        u64::from(self.start) | u64::from(self.len) << 32
    }

    pub fn from_bits(bits: u64) -> List {
        List { start: bits as u32, len: (bits >> 32) as u32 }
    }
}
