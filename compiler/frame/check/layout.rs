//! Checks that slots with different names lie at different addresses, which carries a proof on symbols over to the frame.

use cranelift_entity::EntitySet;

use crate::error::{Error, Result};
use crate::frame::Frame;
use crate::mir::{Function, SlotPlace};
use crate::target::{Operand, Slot};

/// Checks that no spill slot in use overlaps another slot or a saved register.
pub fn check_frame(func: &Function, frame: &Frame) -> Result<()> {
    let mut used = EntitySet::<Slot>::new();
    for inst in func.order.iter().flat_map(|&block| func.insts_of(block)) {
        for operand in func.operands_of(inst) {
            if let Operand::Slot(slot, _) | Operand::InSlot(slot, _) = *operand {
                used.insert(slot);
            }
        }
    }
    // Each area has its base, its first byte, its size, and whether others may share it.
    let (rules, mut areas) = (&func.target.facts.stack, Vec::new());
    let (cfa_base, cfa_offset) = frame.shape.cfa(rules);
    for (slot, info) in func.slots.iter().filter(|&(slot, info)| used.contains(slot) && info.size > 0) {
        let mut address = frame.address_of(slot);
        if frame.shape.is_fixed() && address.base != cfa_base {
            (address.base, address.offset) = (cfa_base, address.offset - frame.shape.depth + cfa_offset);
        }
        areas.push((address.base, address.offset, info.size as i64, info.place != SlotPlace::Spill));
    }
    let saved =
        |save: &crate::frame::Save| (cfa_base, cfa_offset + i64::from(save.from_cfa), save.ty.bytes() as i64, false);
    areas.extend(frame.saves.iter().map(saved));
    areas.sort_unstable();
    for areas in areas.chunk_by(|a, b| a.0 == b.0) {
        let (mut any_end, mut private_end) = (i64::MIN, i64::MIN);
        for &(base, start, size, is_shareable) in areas {
            if start < if is_shareable { private_end } else { any_end } {
                return Err(Error::new(format!(
                    "two parts of the frame overlap at {}{start:+}",
                    func.target[base].name
                )));
            }
            any_end = any_end.max(start + size);
            if !is_shareable {
                private_end = start + size;
            }
        }
    }
    Ok(())
}
