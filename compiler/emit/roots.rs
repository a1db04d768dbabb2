//! Renumbers the ranges of safepoints over which roots are live, from the allocator's order to that of the code.
//!
//! Cutting every range wherever the two orders differ would give references x blocks pieces. Instead a cursor follows
//! the code through the allocator's numbering, and a range ends only where its location really stops being a root.

use std::ops::Range;

use cairn_runtime::{Location, Root};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

#[derive(Default)]
pub(super) struct RootRanges {
    /// Keyed by (base, derived).
    pairs: IndexMap<(Location, Location), PairState, FxBuildHasher>,
    /// Where the allocator's ranges start and end, in order.
    events: Vec<Event>,
    /// How many of the events have happened.
    cursor: usize,
    /// The pairs that may have changed since the last record.
    touched: Vec<usize>,
    /// The pairs that the last record listed or displaced.
    overridden: Vec<usize>,
}

#[derive(Default)]
struct PairState {
    /// How many of the allocator's ranges cover the cursor.
    covers: i32,
    /// What the present record says, whatever the allocator does.
    listed: Option<bool>,
    live_since: Option<u32>,
}

struct Event {
    safepoint: u32,
    pair: usize,
    change: i32,
}

impl RootRanges {
    /// Adds a root of the allocator's.
    pub fn add(&mut self, location: Location, safepoints: Range<u32>) {
        let pair = self.index_of((location, location));
        self.events.push(Event { safepoint: safepoints.start, pair, change: 1 });
        self.events.push(Event { safepoint: safepoints.end, pair, change: -1 });
    }

    pub fn start(&mut self) {
        self.events.sort_by_key(|event| event.safepoint);
    }

    /// Moves on to `record`, which is the allocator's `safepoint` and has `listed` pairs of its own.
    pub fn visit(&mut self, safepoint: u32, record: u32, listed: Vec<(Location, Location)>, out: &mut Vec<Root>) {
        self.seek(safepoint);
        for pair in self.overridden.drain(..) {
            self.pairs[pair].listed = None;
            self.touched.push(pair);
        }
        // The allocator takes a derived pointer for its own base, and it must not be updated in both ways.
        for &(_, derived) in listed.iter().filter(|(base, derived)| base != derived) {
            self.overrule((derived, derived), false);
        }
        listed.into_iter().for_each(|pair| self.overrule(pair, true));

        for pair in self.touched.drain(..) {
            let Some((&(base, derived), state)) = self.pairs.get_index_mut(pair) else { continue };
            if state.listed.unwrap_or(state.covers > 0) {
                state.live_since.get_or_insert(record);
            } else if let Some(since) = state.live_since.take() {
                out.push(Root { base, derived, records: since..record });
            }
        }
    }

    /// Ends the ranges that are still open.
    pub fn finish(&mut self, records: u32, out: &mut Vec<Root>) {
        for (&(base, derived), state) in &self.pairs {
            out.extend(state.live_since.map(|since| Root { base, derived, records: since..records }));
        }
    }

    fn seek(&mut self, safepoint: u32) {
        let destination = self.events.partition_point(|event| event.safepoint <= safepoint);
        let direction = if destination > self.cursor { 1 } else { -1 };
        for event in &self.events[self.cursor.min(destination)..self.cursor.max(destination)] {
            self.pairs[event.pair].covers += direction * event.change;
            self.touched.push(event.pair);
        }
        self.cursor = destination;
    }

    fn overrule(&mut self, pair: (Location, Location), is_live: bool) {
        let pair = self.index_of(pair);
        self.pairs[pair].listed = Some(is_live);
        self.overridden.push(pair);
        self.touched.push(pair);
    }

    fn index_of(&mut self, pair: (Location, Location)) -> usize {
        let entry = self.pairs.entry(pair);
        let index = entry.index();
        entry.or_default();
        index
    }
}
