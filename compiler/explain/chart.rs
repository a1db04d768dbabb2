//! The numbers from which the page's script draws live intervals: a row for each register and slot, over the points of
//! the allocator's order.

use std::collections::BTreeMap;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::html;
use super::values::{CHANGE_NAMES, Change, Event};
use crate::debug::Stages;
use crate::mir::{Function, Place};
use crate::target::VReg;

pub type Interval = (VReg, Place, Range<u32>);

fn name_of(func: &Function, place: Place) -> String {
    match place {
        Place::Register(register) => func.target[register].name.to_owned(),
        Place::Slot(slot) => slot.to_string(),
    }
}

/// The point of each allocated instruction. What the allocator has added comes just before the next original one.
fn points(stages: Stages, events: &[Option<Event>]) -> Vec<u32> {
    let originals: FxHashMap<_, _> = stages.allocator.points().collect();
    let (mut points, mut next) = (vec![0; events.len()], 1u32);
    for ((point, source), event) in points.iter_mut().zip(stages.allocator.sources()).zip(events).rev() {
        let is_added = event.is_some_and(|event| event.change != Change::Fold);
        let own = source.filter(|_| !is_added).and_then(|source| originals.get(&source).copied());
        (*point, next) = (own.unwrap_or(next.saturating_sub(1)), own.unwrap_or(next));
    }
    points
}

/// The rows: registers and then slots, but last those that are in use for less than a hundredth of the function.
fn places(intervals: &[Interval], events: &[Option<Event>]) -> Vec<Place> {
    let touched = events.iter().flatten().flat_map(|event| event.places).flatten();
    let mut usage: BTreeMap<_, _> = touched.map(|place| (place, 0)).collect();
    intervals.iter().for_each(|(_, place, points)| *usage.entry(*place).or_default() += points.len());
    let length = intervals.iter().map(|interval| interval.2.end as usize).max().unwrap_or(0);
    let mut places: Vec<_> = usage.keys().copied().collect();
    places.sort_by_key(|place| usage[place] < length / 100);
    places
}

/// No text from the input is among the numbers. Those that are missing are too large to be an index.
pub fn draw(
    stages: Stages,
    func: &Function,
    intervals: &[Interval],
    events: &[Option<Event>],
    owners: &SecondaryMap<VReg, u32>,
) -> String {
    let places = places(intervals, events);
    let rows: BTreeMap<_, u32> = places.iter().copied().zip(0..).collect();
    let row_of = |place: Option<Place>| place.and_then(|place| rows.get(&place).copied()).unwrap_or(u32::MAX);
    let names: Vec<_> = places.iter().map(|&place| name_of(func, place)).collect();
    let bar = |(value, place, points): &Interval| [rows[place], points.start, points.end, value.as_u32()];
    let bars: Vec<_> = intervals.iter().map(bar).collect();
    let (mut marks, mut calls) = (Vec::new(), Vec::new());
    for ((inst, event), point) in func.insts.iter().zip(events).zip(points(stages, events)) {
        if let Some(Event { change, value, places: [from, to] }) = *event {
            marks.push([change as u32, point, row_of(from), row_of(to), value.map_or(u32::MAX, VReg::as_u32)]);
        }
        if let Some(site) = inst.site.expand().map(|site| &func.sites[site]) {
            calls.push([point, inst.origin, if site.is_safepoint() { site.safepoint_number } else { u32::MAX }]);
        }
    }
    let root = |root: &crate::mir::Root| [row_of(Place::of(root.location)), root.safepoints.start, root.safepoints.end];
    let roots: Vec<_> = func.roots.iter().map(root).collect();
    let owners: Vec<_> = stages.unallocated.vregs.keys().map(|value| owners[value]).collect();
    let data = format!(
        r#"{{"names":{names:?},"bars":{bars:?},"marks":{marks:?},"calls":{calls:?},"roots":{roots:?},"owners":{owners:?},"changes":{CHANGE_NAMES:?}}}"#
    );
    let legend: String = CHANGE_NAMES.iter().chain(&["root"]).map(|name| html::chip(name, name)).collect();
    let buttons =
        "<button data-zoom=0.5>\u{2212}</button><button data-zoom=2>+</button><button data-zoom=0>Fit</button>";
    let body = format!("<div class=extent><canvas></canvas></div><script type=application/json>{data}</script>");
    html::pane("chart", "Live intervals", &(legend + buttons), &body)
}
