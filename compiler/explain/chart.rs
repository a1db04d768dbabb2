//! The chart of live intervals: a row for each register and slot, and a mark wherever the allocator changed the code.

use std::collections::BTreeMap;
use std::fmt::Write;

use cranelift_entity::SecondaryMap;

use super::place_name;
use crate::mir::{Function, Inst, NO_ORIGIN};
use crate::regalloc::Allocator;
use crate::target::{Operand, Role};

// In pixels.
const POINT_WIDTH: u32 = 5;
const ROW_HEIGHT: usize = 16;

const EVENTS: [&str; 5] = ["spill", "reload", "copy", "fold", "remat"];

/// For each allocated instruction, which of [`EVENTS`] it is.
pub fn events(before: &Function, after: &Function, allocator: &Allocator) -> Vec<Option<&'static str>> {
    let [spill, reload, copy, fold, remat] = EVENTS;
    let target = after.target;
    let event = |(inst, source): (&Inst, &Option<u32>)| match source.map(|source| &before.insts[source as usize]) {
        None => target.storages.iter().find_map(|storage| {
            let moves = [(storage.spill, spill), (storage.reload, reload), (storage.copy, copy)];
            moves.into_iter().find(|it| it.0 == inst.opcode).map(|it| it.1)
        }),
        Some(original) if target[original.opcode].folds.iter().any(|it| it.opcode == inst.opcode) => Some(fold),
        Some(original) => (original.origin != inst.origin).then_some(remat),
    };
    after.insts.iter().zip(allocator.sources()).map(event).collect()
}

pub fn draw(before: &Function, after: &Function, allocator: &Allocator, events: &[Option<&str>]) -> String {
    let mut origins = SecondaryMap::with_default(NO_ORIGIN);
    for inst in before.order.iter().flat_map(|&block| before.insts_of(block)) {
        for operand in before.operands_of(inst) {
            if let Operand::Virtual(value, Role::Def | Role::EarlyDef, _) = *operand {
                origins[value] = inst.origin;
            }
        }
    }
    let (mut rows, mut width) = (BTreeMap::<_, String>::new(), 0);
    for (value, place, points) in allocator.intervals() {
        let (left, right) = (points.start * POINT_WIDTH, points.end * POINT_WIDTH);
        let link = if origins[value] == NO_ORIGIN { String::new() } else { format!(" data-o={}", origins[value]) };
        let style = format!("left:{left}px;width:{}px", right - left - 1);
        let _ = write!(rows.entry(place).or_default(), "<i{link} title={value} style='{style}'>{value}</i>");
        width = width.max(right);
    }
    let legend: String = EVENTS.iter().map(|event| format!(" <span class={event}>{event}</span>")).collect();
    let mut html = format!("<div class='column chart'><h3>Live intervals{legend}</h3><div class=lines>");
    let named = rows.into_iter().map(|(place, bars)| (place_name(after, place), bars));
    for (name, bars) in [(String::new(), marks(after, allocator, events))].into_iter().chain(named) {
        let _ = write!(
            html,
            "<div class=place><b>{name}</b><div style='width:{width}px;height:{ROW_HEIGHT}px'>{bars}</div></div>"
        );
    }
    html + "</div></div>"
}

/// A move is marked at the next original instruction.
fn marks(after: &Function, allocator: &Allocator, events: &[Option<&str>]) -> String {
    let points: rustc_hash::FxHashMap<_, _> = allocator.points().collect();
    let (mut html, mut left) = (String::new(), 0);
    for ((inst, source), event) in after.insts.iter().zip(allocator.sources()).zip(events).rev() {
        let own = source.filter(|_| *event != Some("remat")).and_then(|source| points.get(&source));
        left = own.map_or(left, |point| point * POINT_WIDTH);
        if let Some(event) = event {
            let _ = write!(html, "<u class={event} title={event} data-o={} style='left:{left}px'></u>", inst.origin);
        }
    }
    html
}
