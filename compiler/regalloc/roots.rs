//! Says where the references are at safepoints: one entry for each place and run of safepoints.

use std::ops::Range;

use super::layout::Span;
use super::places::Places;
use super::transfers::Transfers;
use super::values::{Segment, Values};
use super::webs::{Held, Web, is_root};
use crate::mir::{Function, Root};
use crate::target::Operand;

/// The safepoints whose callees run during a span.
fn safepoints_in(values: &Values, span: Span) -> Range<u32> {
    let before = |point| values.safepoints.partition_point(|&safepoint| safepoint < point) as u32;
    before(span.start)..before(span.end)
}

pub fn report(func: &mut Function, places: Places, transfers: &Transfers) {
    func.roots.clear();
    if places.values.safepoints.is_empty() {
        return;
    }
    for web in &places.webs.list {
        for &segment in places.segments(web) {
            let info = func.vregs[segment.value];
            if is_root(&places.values[segment.value], info.pointer) {
                let is_always_stored = transfers.always_stored.binary_search(&segment.value).is_ok();
                report_segment(places, web, segment, is_always_stored, &mut |location, span| {
                    add(&mut func.roots, location, info.ty.bytes() as u16, safepoints_in(places.values, span));
                });
            }
        }
    }
}

fn report_segment(
    places: Places,
    web: &Web,
    segment: Segment,
    is_always_stored: bool,
    add: &mut impl FnMut(Operand, Span),
) {
    // The result of a safepoint is no root there.
    let live = Span::new(segment.span.start + 1, segment.span.end);
    if let Some(register) = web.register {
        return add(Operand::Reg(register), live);
    }
    let slot = web.slot.expand().map(|slot| Operand::InSlot(slot, 0));
    let mut in_memory_from = live.start;
    if web.is_collected_in_registers {
        let held = places.held(web);
        let first = held.partition_point(|held| held.span.end <= live.start);
        for &Held { span, register } in held[first..].iter().take_while(|held| held.span.start < live.end) {
            let Some(span) = span.intersection(live) else { continue };
            if let Some(slot) = slot.filter(|_| !is_always_stored) {
                add(slot, Span::new(in_memory_from, span.start));
                in_memory_from = span.end;
            }
            add(Operand::Reg(register), span);
        }
    }
    if let Some(slot) = slot {
        add(slot, Span::new(in_memory_from, live.end));
    }
}

fn add(roots: &mut Vec<Root>, location: Operand, bytes: u16, safepoints: Range<u32>) {
    if safepoints.is_empty() {
        return;
    }
    let continues =
        |root: &&mut Root| (root.location, root.bytes, root.safepoints.end) == (location, bytes, safepoints.start);
    match roots.iter_mut().rev().take(2).find(continues) {
        Some(root) => root.safepoints.end = safepoints.end,
        None => roots.push(Root { location, bytes, safepoints }),
    }
}
