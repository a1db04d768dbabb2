//! The other forms that an instruction can take: commuted, untied, repeated elsewhere, or with an operand in memory.

use super::layout::Layout;
use crate::analysis::Node;
use crate::mir::{Function, Inst, SlotInfo, Traits};
use crate::target::{
    Commute, Constraint, Fold, MBlock, ModeId, ModeInfo, ModeSetId, Opcode, Operand, OperandKind, Role, Slot, Target,
    Ty, VReg,
};

/// The instruction whose fixed outputs are in their registers when a block starts: its `INCOMING`, or the invoke that
/// returns to it and to nowhere else.
pub fn arrival(func: &Function, layout: &Layout, block: Node) -> Option<u32> {
    let first = func.blocks[MBlock::from_u32(block)].insts.start;
    if layout.block(block).numbered().start != first {
        return Some(first);
    }
    let &[before] = layout.graph.predecessors(block) else { return None };
    let last = layout.block(before).numbered().end - 1;
    func.insts[last as usize].site.is_some().then_some(last)
}

/// The output and the input of a `COPY` that is free to use any places.
#[inline]
pub fn plain_copy(inst: &Inst, pool: &[Operand]) -> Option<(VReg, VReg)> {
    if inst.opcode != Opcode::COPY {
        return None;
    }
    let unfixed = |operand| match operand {
        Operand::Virtual(_, _, Constraint::Fixed(_)) => None,
        Operand::Virtual(value, ..) => Some(value),
        _ => None,
    };
    let first = inst.first_operand as usize;
    Some((unfixed(pool[first])?, unfixed(pool[first + 1])?))
}

/// Whether an instruction without virtual inputs can be dropped, and run again in any gap.
pub fn is_repeatable(func: &Function, inst: &Inst, loads_home: bool) -> bool {
    let info = &func.target[inst.opcode];
    inst.opcode == Opcode::UNDEFINED
        || (loads_home || inst.traits.has(Traits::PURE))
            && inst.opcode != Opcode::COPY
            && !inst.traits.has(Traits::FLAGS_ARE_READ)
            && inst.site.is_none()
            && info.clobbers.is_empty()
            && !info.reads_flags
            && (!info.writes_flags || info.keeping_flags.is_some())
}

/// The inputs that an instruction can swap.
#[inline(always)]
fn commute(target: &Target, inst: &Inst, pool: &[Operand]) -> Option<Commute> {
    let info = &target[inst.opcode];
    let commute = info.commute?;
    let Some(condition) = commute.condition.map(usize::from) else { return Some(commute) };
    match (info.operands.get(condition)?, pool[inst.first_operand as usize + condition]) {
        (&OperandKind::Immediate(kind), Operand::Imm(code)) => (target[kind].fits)(code.get() ^ 1).then_some(commute),
        _ => None,
    }
}

/// Swaps two inputs that commute.
pub fn swap_inputs(commute: Commute, operands: &mut [Operand]) {
    operands.swap(usize::from(commute.first), usize::from(commute.second));
    if let Some(condition) = commute.condition.map(|index| &mut operands[usize::from(index)])
        && let Operand::Imm(code) = *condition
    {
        *condition = Operand::imm(code.get() ^ 1);
    }
}

/// A tie is *loose* if the instruction has one output and just two virtual inputs, which commute. Then the output can
/// have any register, as with three addresses: it is one input's, or else it is free for a copy. The result's `first`
/// is the tied input.
#[inline]
pub fn loose_tie(target: &Target, inst: &Inst, pool: &[Operand]) -> Option<Commute> {
    let commute = commute(target, inst, pool)?;
    let operands = &pool[inst.operand_range()];
    let role_of = |index: u8| match operands[usize::from(index)] {
        Operand::Virtual(_, role, Constraint::Tied(0)) => Some((role, true)),
        Operand::Virtual(_, role, Constraint::Class(_)) => Some((role, false)),
        _ => None,
    };
    let ordered = match (role_of(0)?, role_of(commute.first)?, role_of(commute.second)?) {
        ((Role::Def, false), (Role::Use, true), (Role::Use, false)) => commute,
        ((Role::Def, false), (Role::Use, false), (Role::Use, true)) => {
            Commute { first: commute.second, second: commute.first, ..commute }
        }
        _ => return None,
    };
    (operands.iter().filter(|operand| matches!(operand, Operand::Virtual(..))).count() == 3).then_some(ordered)
}

/// The stand-in without a tied input, if it may be used.
pub fn untied(func: &Function, inst: &Inst) -> Option<Opcode> {
    let opcode = func.target[inst.opcode].untied?;
    (!inst.traits.has(Traits::FLAGS_ARE_READ) && func.features.includes(func.target[opcode].needs)).then_some(opcode)
}

/// An operand that is wanted from memory.
#[derive(Clone, Copy)]
pub struct InMemory {
    pub operand: u8,
    /// Its output goes back to the same place.
    pub updates: bool,
    pub bytes: u64,
    pub align: u32,
}

impl InMemory {
    /// For a value of a type that lies in a slot, or in a spill slot yet to be made.
    pub fn new(operand: u8, updates: bool, ty: Ty, slot: Option<&SlotInfo>) -> InMemory {
        let bytes = ty.bytes() as u64;
        let (size, align) = slot.map_or((bytes, bytes as u32), |slot| (slot.size, slot.align));
        InMemory { operand, updates, bytes: bytes.min(size), align }
    }
}

/// The form that reads an operand from memory, and the inputs that have to swap first.
pub fn fold(func: &Function, inst: &Inst, pool: &[Operand], wanted: InMemory) -> Option<(Fold, Option<Commute>)> {
    let target = func.target;
    // The frame is gone by the time a tail call reads its target, and a record counts on its operands' positions.
    let has_record = inst.site.expand().is_some_and(|site| func.sites[site].record.is_some());
    if target[inst.opcode].folds.is_empty() || inst.traits.has(Traits::TAIL_CALL) || has_record {
        return None;
    }
    let at = |operand| {
        target[inst.opcode].folds.iter().copied().find(|fold| {
            let bytes = u64::from(fold.bytes);
            // A wider access would touch the next slot, and a narrower store would leave stale bytes.
            let fits = if wanted.updates { bytes == wanted.bytes } else { bytes <= wanted.bytes };
            (fold.operand, fold.updates) == (operand, wanted.updates)
                && fits
                && bytes <= u64::from(wanted.align)
                && func.features.includes(target[fold.opcode].needs)
        })
    };
    if let Some(fold) = at(wanted.operand) {
        return Some((fold, None));
    }
    let commute = commute(target, inst, pool)?;
    let is_class = |index: u8| {
        matches!(pool[(inst.first_operand + u32::from(index)) as usize], Operand::Virtual(_, _, Constraint::Class(_)))
    };
    let may_swap = is_class(commute.first) && is_class(commute.second) || loose_tie(target, inst, pool).is_some();
    let pair = [commute.first, commute.second];
    let other = pair[1 - pair.iter().position(|&operand| operand == wanted.operand)?];
    Some((at(other).filter(|_| may_swap)?, Some(commute)))
}

/// The mode with just a base and a displacement.
fn plain_mode(target: &Target, set: ModeSetId) -> Option<ModeId> {
    let is_plain = |mode: &ModeInfo| mode.base.is_some() && mode.operands.len() == 1 + usize::from(mode.disp.is_some());
    target[set].modes.iter().copied().find(|&mode| is_plain(&target[mode]))
}

/// Appends the operands that address the start of a slot.
pub fn push_slot_address(target: &Target, set: ModeSetId, slot: Slot, operands: &mut Vec<Operand>) {
    let mode = plain_mode(target, set).expect("the address of a spill or a fold has a plain mode");
    let end = operands.len() + usize::from(target[set].width);
    operands.push(Operand::Mode(mode));
    let part = |index| if Some(index) == target[mode].base { Operand::Slot(slot, 0) } else { Operand::imm(0) };
    operands.extend((0..target[mode].operands.len() as u8).map(part));
    operands.resize(end, Operand::None);
}
