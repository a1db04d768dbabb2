//! Chooses which of the caller's registers a function saves, and where.

use super::Shape;
use crate::mir::Function;
use crate::target::{PReg, RegSet, Ty};

#[derive(Clone, Copy, Debug)]
pub struct Save {
    pub register: PReg,
    pub ty: Ty,
    pub from_cfa: i32,
}

/// Fills `saves`, and the parts of `shape` that depend on them.
pub(super) fn choose(func: &Function, mut written: RegSet, shape: &mut Shape, saves: &mut Vec<Save>) {
    let (rules, needs) = (&func.target.facts.stack, &func.frame);
    let under_top = |at: i32| if at <= 0 { at - needs.top_bytes as i32 } else { at };
    shape.return_address_at = under_top(rules.return_address_at);
    let is_anchored = needs.frame_pointer || shape.is_probed;
    shape.anchor_at = is_anchored.then(|| under_top(rules.frame_pointer_at).into());
    shape.frame_pointer_at = shape.anchor_at.filter(|_| needs.frame_pointer);
    if needs.base_pointer {
        written.insert(rules.base_pointer);
    }

    saves.clear();
    let is_in_plain_register = rules.pushed_by_call == 0 && rules.save_return_address.is_none();
    if is_in_plain_register && (!shape.is_leaf || is_anchored || written.contains(rules.return_address)) {
        saves.push(Save { register: rules.return_address, ty: Ty::I64, from_cfa: shape.return_address_at });
    }
    if is_anchored {
        saves.push(Save {
            register: rules.frame_pointer,
            ty: Ty::I64,
            from_cfa: under_top(rules.saved_frame_pointer_at),
        });
    }
    let top = -rules.pushed_by_call - needs.top_bytes as i32;
    let mut lowest = saves.iter().map(|save| save.from_cfa).fold(top, i32::min);
    let mut settled = RegSet::of(func.target.facts.reserved) | saves.iter().map(|save| save.register).collect();
    settled.insert(rules.return_address);

    // Integers come first, since they may be pushed.
    let preserved = func.convention.preserved;
    let (integers, others) = (preserved.iter().filter(|kept| kept.ty == Ty::I64), preserved.iter());
    for kept in integers.chain(others.filter(|kept| kept.ty != Ty::I64)) {
        let candidates = RegSet::of(kept.regs) - settled;
        let mut chosen = candidates & written;
        let Some(storage) = func.target.storage(kept.ty) else { continue };
        // A pair costs no more than a single register, and leaves no gap to spoil a `PushPair`.
        let count = chosen.iter().count() + saves.iter().filter(|save| save.ty == kept.ty).count();
        if storage.spill_pair.is_some() && count % 2 == 1 {
            chosen |= (candidates - chosen).iter().take(1).collect();
        }
        let size = kept.ty.bytes().max(8) as i32;
        for &register in kept.regs.iter().rev().filter(|&&register| chosen.contains(register)) {
            lowest = (lowest - size) & -size;
            saves.push(Save { register, ty: kept.ty, from_cfa: lowest });
        }
        settled |= chosen;
    }
    shape.saves_depth = (-lowest).into();
    let pushed = saves.iter().filter(|save| save.ty == Ty::I64 && rules.push.is_some());
    shape.pushed_depth = i64::from(rules.pushed_by_call) + 8 * pushed.count() as i64;
}
