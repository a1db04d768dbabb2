//! Tells onlookers where the values of the function last allocated are. Nothing here affects the allocation.

use std::ops::Range;

use cranelift_entity::EntitySet;

use super::Allocator;
use super::layout::Point;
use super::places::{self, Places};
use crate::mir::Place;
use crate::target::{MBlock, VReg};

impl Allocator {
    /// The value that `value` is a plain copy of, or else itself.
    pub fn original(&self, value: VReg) -> VReg {
        self.values[value].alias
    }

    /// Where the `wanted` values are at the top of each block that several edges lead to, if they are
    /// live there. Other blocks may start with the moves of their edge.
    pub fn places_at_merges(&self, wanted: &EntitySet<VReg>) -> impl Iterator<Item = (MBlock, VReg, Place)> {
        let (layout, places) = (&self.layout, Places { values: &self.values, webs: &self.webs });
        let segments = self.webs.list.iter().flat_map(move |web| places.segments(web));
        segments.filter(|segment| wanted.contains(segment.value)).flat_map(move |segment| {
            let block_at = move |point: Point| (point < segment.span.end).then(|| layout.block_at(point));
            let next = move |&block: &u32| block_at(layout.block(block).span.end);
            std::iter::successors(block_at(segment.span.start), next).filter_map(move |block| {
                let top = layout.block(block).span.start;
                let is_settled = layout.graph.incoming(block).len() > 1;
                let place = (is_settled && top >= segment.span.start).then(|| self.place_at(segment.value, top))??;
                Some((MBlock::from_u32(block), segment.value, place))
            })
        })
    }

    /// Each instruction before allocation, with the point at which it reads.
    pub fn points(&self) -> impl Iterator<Item = (u32, Point)> {
        self.layout.order.iter().flat_map(|&block| self.layout.block(block).points())
    }

    /// Each stretch of points in which a value is live in one place.
    pub fn intervals(&self) -> Vec<(VReg, Place, Range<Point>)> {
        let (places, mut intervals) = (Places { values: &self.values, webs: &self.webs }, Vec::new());
        for web in &self.webs.list {
            let held = places.held(web);
            for segment in places.segments(web) {
                let mut start = segment.span.start;
                while start < segment.span.end {
                    let next = held.get(held.partition_point(|held| held.span.end <= start)).map(|held| held.span);
                    let change = next.map(|next| if next.start > start { next.start } else { next.end });
                    let end = change.map_or(segment.span.end, |change| change.min(segment.span.end));
                    intervals
                        .extend(self.place_at(segment.value, start).map(|place| (segment.value, place, start..end)));
                    start = end;
                }
            }
        }
        intervals
    }

    fn place_at(&self, value: VReg, point: Point) -> Option<Place> {
        match (Places { values: &self.values, webs: &self.webs }).at(value, point) {
            places::Place::Register(register) => Some(Place::Register(register)),
            places::Place::Slot(slot) => Some(Place::Slot(slot)),
            places::Place::Recipe(_) => None,
        }
    }
}
