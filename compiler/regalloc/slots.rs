//! Gives a spill slot to each web that needs one. Webs of one size that are never live together share a slot.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Stats;
use super::grid::Grid;
use super::layout::Point;
use super::values::{Backing, Segment, Values};
use super::webs::Webs;
use crate::mir::{Function, SlotInfo, SlotPlace};
use crate::target::Slot;

/// This many slots are filled hole by hole. Any others are reused only after the last point of their latest web.
const PACKED_SLOTS: usize = 64;

#[derive(Default)]
pub struct Slots {
    /// The size and first point of each web that is in memory somewhere, and the web.
    needy: Vec<(u32, Point, u32)>,
    taken: Grid,
    packed: Vec<Slot>,
    /// The other slots of the current size, by the point from which they are free.
    expiring: BinaryHeap<Reverse<(Point, Slot)>>,
}

impl Slots {
    pub fn assign(&mut self, func: &mut Function, values: &Values, webs: &mut Webs, end: Point, stats: &mut Stats) {
        self.needy.clear();
        for (web, id) in webs.list.iter().zip(0..) {
            if web.register.is_some() || web.backing != Backing::Spilled {
                stats.homes += u64::from(web.register.is_none() && matches!(web.backing, Backing::Home(_)));
                continue;
            }
            let segments = &values.segments[web.segments.range()];
            let held: u32 = webs.held[web.held.range()].iter().map(|held| held.span.len()).sum();
            if held < segments.iter().map(|segment| segment.span.len()).sum() {
                self.needy.push((web.ty.bytes(), segments[0].span.start, id));
                stats.sibling_slots += u64::from(web.held.len() > 1);
            }
        }
        if self.needy.is_empty() {
            return;
        }
        self.needy.sort_unstable();
        self.taken.reset(PACKED_SLOTS.min(self.needy.len()), end);
        self.packed.clear();
        let before = func.slots.len();
        for index in 0..self.needy.len() {
            let (bytes, _, id) = self.needy[index];
            if index == 0 || self.needy[index - 1].0 != bytes {
                self.expiring.clear();
            }
            let web = &mut webs.list[id as usize];
            web.slot = self.slot_for(func, bytes, &values.segments[web.segments.range()]).into();
        }
        stats.slots += (func.slots.len() - before) as u64;
        stats.shared_slots += (self.needy.len() + before - func.slots.len()) as u64;
    }

    fn slot_for(&mut self, func: &mut Function, bytes: u32, segments: &[Segment]) -> Slot {
        if func.frame.calls_returns_twice {
            return new_slot(func, bytes);
        }
        let fits = |row: usize| {
            func.slots[self.packed[row]].size == u64::from(bytes)
                && !segments.iter().any(|segment| self.taken.any(row, segment.span))
        };
        let row = (0..self.packed.len()).find(|&row| fits(row)).unwrap_or(self.packed.len());
        if row < PACKED_SLOTS {
            if row == self.packed.len() {
                self.packed.push(new_slot(func, bytes));
            }
            segments.iter().for_each(|segment| self.taken.set(row, segment.span));
            return self.packed[row];
        }
        let is_free = self.expiring.peek().is_some_and(|earliest| earliest.0.0 <= segments[0].span.start);
        let reused = is_free.then(|| self.expiring.pop()).flatten();
        let slot = reused.map_or_else(|| new_slot(func, bytes), |earliest| earliest.0.1);
        self.expiring.push(Reverse((segments[segments.len() - 1].span.end, slot)));
        slot
    }
}

pub fn new_slot(func: &mut Function, bytes: u32) -> Slot {
    func.slots.push(SlotInfo { size: u64::from(bytes), align: bytes, place: SlotPlace::Spill })
}
