//! The pictures of a function's frame, and of what its records say.

use std::collections::BTreeMap;
use std::fmt::Write;

use cairn_runtime::{Location, Record, RecordKind};

use super::html::{self, Links, chip};
use crate::emit::{CompiledFunction, describe_location, describe_root};
use crate::frame::Frame;
use crate::mir::{Function, Inst, Place, SlotPlace};
use crate::target::{Operand, Slot};

/// A record shows no more than this many locations of a kind.
const MOST_SHOWN: usize = 64;
/// A cell is two pixels high for each byte, within these bounds.
const CELL_HEIGHTS: (u64, u64) = (17, 51);

fn cell(class: &str, links: &Links, address: &str, what: &str, bytes: u64) -> String {
    let (height, links) = (bytes.saturating_mul(2).clamp(CELL_HEIGHTS.0, CELL_HEIGHTS.1), links.attributes());
    format!("<p class={class}{links} style='height:{height}px'><b>{address}</b><span>{what}</span><i>{bytes}</i></p>")
}

/// The frame from the top down. `held` has the IR's values that are in each place at some time.
pub fn draw_frame(func: &Function, frame: &Frame, held: &BTreeMap<Place, Vec<u32>>) -> String {
    let slot_of =
        |operand: &Operand| if let Operand::Slot(it, _) | Operand::InSlot(it, _) = *operand { Some(it) } else { None };
    let insts = func.order.iter().flat_map(|&block| func.insts_of(block));
    let mut slots: Vec<Slot> = insts.flat_map(|inst| func.operands_of(inst)).filter_map(slot_of).collect();
    let is_above = |slot: Slot| matches!(func.slots[slot].place, SlotPlace::FromCfa(0..));
    slots.sort_by_key(|&slot| (!is_above(slot), frame.address_of(slot).base, -frame.address_of(slot).offset, slot));
    slots.dedup();
    let slot_cell = |&slot: &Slot| {
        let (info, address) = (func.slots[slot], frame.address_of(slot));
        let (class, what) = match info.place {
            SlotPlace::Spill => ("spill", "spill"),
            SlotPlace::Local | SlotPlace::Guarded => ("object", "object"),
            SlotPlace::FromCfa(_) => ("passed", "incoming"),
            SlotPlace::Outgoing(_) => ("passed", "outgoing"),
        };
        let links = Links { uses: held.get(&Place::Slot(slot)).cloned().unwrap_or_default(), ..Links::NONE };
        let address = format!("{}{:+}", func.target[address.base].name, address.offset);
        cell(class, &links, &address, &format!("{slot}, {what}"), info.size)
    };
    let saved = |at: i32, what: &str, bytes| cell("saved", &Links::NONE, &format!("CFA{at:+}"), what, bytes);
    let (above, below) = slots.split_at(slots.partition_point(|&slot| is_above(slot)));
    let mut cells: String = above.iter().map(slot_cell).collect();
    let pushed = func.target.facts.stack.pushed_by_call;
    cells.extend((pushed > 0).then(|| saved(-pushed, "return address", pushed as u64)));
    cells.extend(
        frame
            .saves
            .iter()
            .map(|it| saved(it.from_cfa, &format!("saved {}", func.target[it.register].name), it.ty.bytes().into())),
    );
    cells.extend(below.iter().map(slot_cell));
    html::pane("frame", "Frame", &format!("{} bytes", frame.shape.depth), &cells)
}

fn chips(class: &str, texts: impl ExactSizeIterator<Item = String>) -> String {
    let more = texts.len().saturating_sub(MOST_SHOWN);
    texts.take(MOST_SHOWN).chain((more > 0).then(|| format!("{more} more"))).map(|text| chip(class, &text)).collect()
}

/// A card for each record, or nothing if there is none. `insts` are what the trace's origins stand for.
pub fn draw_records(func: &Function, insts: &[Inst], compiled: &CompiledFunction) -> String {
    let (target, maps, mut roots, mut cards) = (func.target, &compiled.maps, compiled.maps.sweep_roots(), Vec::new());
    for (record, index) in maps.records.iter().zip(0..) {
        let is_site = record.kind == RecordKind::Site;
        let mut card =
            format!("<b>{} {} at {:#x}</b>", if is_site { "record" } else { "safepoint" }, record.id, record.offset);
        let values = maps.values_of(record).iter().map(|&value| describe_location(target, value));
        let live_outs = maps
            .live_outs_of(record)
            .iter()
            .map(|it| Location::Register { register: it.register, size: it.size.into() });
        let roots = if is_site { &[] } else { roots.advance(index) };
        let roots = chips("root", roots.iter().map(|root| describe_root(target, root)));
        let live_outs = chips("saved", live_outs.map(|register| describe_location(target, register)));
        let _ = write!(card, "{roots}{}{live_outs}", chips("value", values));
        cards
            .push((instruction_of(record, func, insts, compiled).map_or(Links::NONE, |it| Links::to(it.origin)), card));
    }
    let legend = chip("root", "root") + &chip("value", "value") + &chip("saved", "live");
    if cards.is_empty() { String::new() } else { html::pane("records", "Safepoints", &legend, &html::listing(&cards)) }
}

/// A safepoint's record lies after the start of its call, and any other at the start of its instruction.
fn instruction_of<'a>(
    record: &Record,
    func: &Function,
    insts: &'a [Inst],
    compiled: &CompiledFunction,
) -> Option<&'a Inst> {
    let end = record.offset + u32::from(record.kind == RecordKind::Site);
    let earlier = &compiled.trace[..compiled.trace.partition_point(|traced| traced.offset < end)];
    let has_it = |inst: &&Inst| {
        inst.site.expand().is_some_and(|site| func.sites[site].record.as_ref().is_some_and(|it| it.id == record.id))
    };
    earlier.iter().rev().map(|traced| &insts[traced.origin as usize]).find(has_it)
}
