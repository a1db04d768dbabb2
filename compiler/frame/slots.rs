//! Gives each slot its place: the hottest nearest to the register that addresses them, where displacements are short.

use std::ops::Range;

use super::{Address, Frame, MAX_FRAME_BYTES, too_large};
use crate::error::Result;
use crate::mir::{Function, SlotInfo, SlotPlace};

/// Hands out offsets upward, and fills the largest gap that alignment has left.
struct Packer {
    end: u64,
    gap: Range<u64>,
    align: u32,
}

impl Packer {
    fn take(&mut self, slot: &SlotInfo) -> Option<u64> {
        // Distinct objects have distinct addresses.
        let (size, align) = (slot.size.max(1), u64::from(slot.align.max(1)));
        self.align = self.align.max(slot.align);
        let in_gap = self.gap.start.next_multiple_of(align);
        if in_gap.checked_add(size)? <= self.gap.end && slot.place != SlotPlace::Guarded {
            self.gap.start = in_gap + size;
            return Some(in_gap);
        }
        let start = self.end.next_multiple_of(align);
        if start - self.end > self.gap.end - self.gap.start {
            self.gap = self.end..start;
        }
        self.end = start.checked_add(size).filter(|&end| end <= MAX_FRAME_BYTES)?;
        Some(start)
    }
}

impl Frame {
    /// Fills `addresses`, and completes `shape`.
    pub(super) fn place_slots(&mut self, func: &Function) -> Result<()> {
        let rules = &func.target.facts.stack;
        let stack_align = rules.align as u64;
        let call_area = rules.linkage as u64 + u64::from(func.frame.outgoing_bytes);
        let call_area = if self.shape.is_dynamic { call_area.next_multiple_of(stack_align) } else { call_area };
        self.sort_by_heat(func);

        let mut packer = self.pack(func, if self.shape.is_leaf { 0 } else { call_area })?;
        let may_leave_unaligned = self.shape.is_leaf && self.shape.is_fixed() && rules.pushed_by_call != 0;
        let align = if may_leave_unaligned { u64::from(packer.align).clamp(8, stack_align) } else { stack_align };
        let extent =
            |packer: &Packer, saves_depth: i64| (saves_depth as u64 + packer.end).next_multiple_of(align) as i64;

        let shape = self.shape;
        let unlowered = extent(&packer, shape.saves_depth) - shape.pushed_depth;
        let is_in_red_zone = shape.is_leaf && shape.is_fixed() && unlowered <= shape.red_zone;
        if shape.is_leaf && !is_in_red_zone && call_area > 0 {
            packer = self.pack(func, call_area)?;
        }
        let extent = extent(&packer, shape.saves_depth);
        if extent as u64 + u64::from(shape.realign_to.unwrap_or(0)) > MAX_FRAME_BYTES {
            return Err(too_large(func));
        }
        self.shape.depth = if is_in_red_zone { shape.pushed_depth } else { extent };
        self.choose_bases(func, extent);
        Ok(())
    }

    fn sort_by_heat(&mut self, func: &Function) {
        self.by_heat.clear();
        let mut guarded = None;
        for (slot, info) in &func.slots {
            match (info.place, self.usage.heat_of(slot)) {
                (SlotPlace::Local | SlotPlace::Spill, Some(heat)) => {
                    self.by_heat.push((heat / info.size.max(8) as f32, slot));
                }
                (SlotPlace::Guarded, _) => guarded = Some(slot),
                _ => {}
            }
        }
        self.by_heat.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        if self.shape.is_dynamic && !self.shape.has_base_pointer {
            self.by_heat.reverse();
        }
        self.by_heat.extend(guarded.map(|slot| (0.0, slot)));
    }

    /// Leaves in `addresses` each slot's distance from the bottom of the frame.
    fn pack(&mut self, func: &Function, start: u64) -> Result<Packer> {
        let mut packer = Packer { end: start, gap: 0..0, align: 1 };
        self.addresses.clear();
        for &(_, slot) in &self.by_heat {
            self.addresses[slot].offset = packer.take(&func.slots[slot]).ok_or_else(|| too_large(func))? as i64;
        }
        Ok(packer)
    }

    /// `extent` is the depth of the bottom of the frame.
    fn choose_bases(&mut self, func: &Function, extent: i64) {
        let (rules, shape) = (&func.target.facts.stack, self.shape);
        let stack_pointer = Address { base: rules.stack_pointer, offset: 0 };
        let cfa = match shape.frame_pointer_at {
            Some(at) if !shape.is_fixed() => Address { base: rules.frame_pointer, offset: -at },
            _ => stack_pointer.plus(shape.depth),
        };
        let bottom = match shape.realign_to {
            Some(_) if shape.is_dynamic => Address { base: rules.base_pointer, offset: 0 },
            Some(_) => stack_pointer,
            None => cfa.plus(-extent),
        };
        for (slot, info) in &func.slots {
            self.addresses[slot] = match info.place {
                SlotPlace::Local | SlotPlace::Guarded | SlotPlace::Spill => bottom.plus(self.addresses[slot].offset),
                SlotPlace::FromCfa(offset) => cfa.plus(offset.into()),
                SlotPlace::Outgoing(offset) => stack_pointer.plus(offset.into()),
            };
        }
    }
}
