//! Hands out ranges of addresses by best fit, and joins them again when they come back.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

#[derive(Default)]
pub(super) struct FreeList {
    end_by_start: BTreeMap<usize, usize>,
    /// Each free range's length and start.
    by_length: BTreeSet<(usize, usize)>,
}

/// Every range starts and ends at a multiple of this, so that the usual alignments need no search.
pub(super) const GRAIN: usize = 16;

/// The size and alignment of a range.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub size: usize,
    pub align: usize,
}

impl Extent {
    /// Makes room at the end, and gives its offset.
    pub fn reserve(&mut self, size: usize, align: usize) -> usize {
        let offset = self.size.next_multiple_of(align);
        // No mapping is this large, so the limit only keeps the sums from overflowing.
        (self.size, self.align) = (offset.saturating_add(size).min(1 << 60), self.align.max(align));
        offset
    }

    /// The length of a free range that is sure to hold it.
    pub fn room(self) -> usize {
        self.size.next_multiple_of(GRAIN) + self.align.saturating_sub(GRAIN)
    }
}

impl FreeList {
    pub fn new(range: Range<usize>) -> Self {
        let mut list = FreeList::default();
        list.insert(range);
        list
    }

    pub fn has_room(&self, extent: Extent) -> bool {
        extent.size == 0 || self.by_length.last().is_some_and(|&(length, _)| length >= extent.room())
    }

    /// The range is empty if the extent is, or if there is no room.
    pub fn take(&mut self, extent: Extent) -> Range<usize> {
        let best = self.by_length.range((extent.room(), 0)..).next().filter(|_| extent.size > 0);
        let Some(&(length, free)) = best else { return 0..0 };
        let start = free.next_multiple_of(extent.align.max(GRAIN));
        let end = start + extent.size.next_multiple_of(GRAIN);
        self.remove(free..free + length);
        self.insert(free..start);
        self.insert(end..free + length);
        start..end
    }

    pub fn give_back(&mut self, mut range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        let before = self.end_by_start.range(..range.start).next_back();
        if let Some((&start, _)) = before.filter(|&(_, &end)| end == range.start) {
            self.remove(start..range.start);
            range.start = start;
        }
        if let Some(&end) = self.end_by_start.get(&range.end) {
            self.remove(range.end..end);
            range.end = end;
        }
        self.insert(range);
    }

    fn insert(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.end_by_start.insert(range.start, range.end);
            self.by_length.insert((range.len(), range.start));
        }
    }

    fn remove(&mut self, range: Range<usize>) {
        self.end_by_start.remove(&range.start);
        self.by_length.remove(&(range.len(), range.start));
    }
}
