//! Writes the prologue and the epilogue, with unwind rows that hold at every instruction.
//!
//! The stack pointer goes down in up to three moves: pushes, a *first* move that puts the saved registers within easy
//! reach, and the rest. Registers that are stored before the last move are *early*; the others are *late*.

use super::{Address, Save, Sequence, Shape, UnwindRow};
use crate::target::{self, Opcode, Operand, PReg, ReturnSigning, Storage, Target, Ty};

/// A frame of at most this depth is made in one move, since any store can reach across it.
const SMALL_FRAME: i64 = 496;

pub(super) struct Steps<'a> {
    target: &'static Target,
    rules: &'static target::Frame,
    shape: &'a Shape,
    pushed: &'a [Save],
    early: &'a [Save],
    late: &'a [Save],
    /// The lowest two early saves, if the first move stores them.
    moved_with: &'a [Save],
    /// The depth after the first move.
    first_depth: i64,
}

impl<'a> Steps<'a> {
    pub fn new(target: &'static Target, shape: &'a Shape, saves: &'a [Save]) -> Self {
        let rules = &target.facts.stack;
        let (pushed, stored) = saves.split_at((shape.pushed_depth as usize - rules.pushed_by_call as usize) / 8);
        let save_area = (shape.saves_depth as u64).next_multiple_of(rules.align as u64) as i64;
        let ends_in_pair = rules.push_pair.is_some()
            && save_area == shape.saves_depth
            && save_area <= SMALL_FRAME
            && matches!(stored, [.., Save { ty: Ty::I64, .. }, Save { ty: Ty::I64, .. }]);
        let first_depth = if shape.is_probed && rules.linkage > 0 {
            // Probing carries on a back chain, which an ordinary move has to start.
            save_area + i64::from(rules.linkage)
        } else if stored.is_empty() || rules.push.is_some() || shape.red_zone > 0 {
            shape.pushed_depth
        } else if !ends_in_pair && shape.depth <= SMALL_FRAME && !shape.is_probed || rules.linkage > 0 {
            // A move that writes a back chain has to be the only one.
            shape.depth
        } else {
            save_area
        };
        let is_early = |save: &Save| rules.push.is_none() && -i64::from(save.from_cfa) <= first_depth + shape.red_zone;
        let (early, late) = stored.split_at(stored.partition_point(is_early));
        let moves_with_pair = ends_in_pair && first_depth == save_area;
        let (early, moved_with) = early.split_at(early.len() - if moves_with_pair { 2 } else { 0 });
        Steps { target, rules, shape, pushed, early, late, moved_with, first_depth }
    }

    pub fn write(&self, prologue: &mut Sequence, epilogue: &mut Sequence) {
        prologue.clear();
        self.write_prologue(prologue);
        epilogue.clear();
        self.write_epilogue(epilogue);
    }

    fn write_prologue(&self, out: &mut Sequence) {
        let (rules, shape) = (self.rules, self.shape);
        self.toggle_signature(out, |signing| signing.sign);
        let return_address_save = rules.save_return_address.filter(|_| !shape.is_leaf);
        if let Some(save) = return_address_save {
            out.inst(save, &[]);
        }
        let has_frame_pointer = shape.anchor_at.is_some();
        self.push_all(out);
        self.first_move(out);
        self.transfer(out, self.early, self.cfa_by_stack_pointer(self.first_depth), Direction::Store);
        let stored = [self.early, self.moved_with];
        if has_frame_pointer && self.pushed.is_empty() {
            stored.iter().for_each(|saves| note_saved(out, saves));
            self.set_frame_pointer(out, self.first_depth);
        }
        if shape.is_probed {
            self.descend(out);
        } else {
            self.lower(out, self.first_depth, shape.depth, !has_frame_pointer);
        }
        self.transfer(out, self.late, self.cfa_by_stack_pointer(shape.depth), Direction::Store);

        // Until a register changes, its row can wait, and rows in a run take less room.
        if !has_frame_pointer || !self.pushed.is_empty() {
            note_saved(out, &self.pushed[usize::from(has_frame_pointer)..]);
            stored.iter().for_each(|saves| note_saved(out, saves));
        }
        note_saved(out, self.late);
        if return_address_save.is_some() {
            out.row(UnwindRow::Saved(rules.return_address, shape.return_address_at));
        }
        if let Some(align) = shape.realign_to {
            out.inst(rules.realign, &[Operand::imm(align.into())]);
        }
        if shape.has_base_pointer {
            self.set(out, rules.base_pointer, Address { base: rules.stack_pointer, offset: 0 });
        }
    }

    /// The frame pointer, if there is one, is the first to be pushed.
    fn push_all(&self, out: &mut Sequence) {
        let Some(push) = self.rules.push else { return };
        for (index, save) in self.pushed.iter().enumerate() {
            let depth = -i64::from(save.from_cfa);
            out.inst(push, &[Operand::Reg(save.register)]);
            if index == 0 || self.shape.anchor_at.is_none() {
                self.note_depth(out, depth);
            }
            if index == 0 && self.shape.anchor_at.is_some() {
                note_saved(out, &[*save]);
                self.set_frame_pointer(out, depth);
            }
        }
    }

    fn first_move(&self, out: &mut Sequence) {
        if let (Some(push_pair), [high, low]) = (self.rules.push_pair, self.moved_with) {
            out.inst(
                push_pair,
                &[Operand::Reg(low.register), Operand::Reg(high.register), Operand::imm(self.first_depth)],
            );
            self.note_depth(out, self.first_depth);
        } else {
            self.lower(out, self.shape.pushed_depth, self.first_depth, true);
        }
    }

    fn lower(&self, out: &mut Sequence, from: i64, to: i64, moves_cfa_rule: bool) {
        if to > from {
            out.inst(self.rules.grow, &[Operand::imm(to - from)]);
            if moves_cfa_rule {
                self.note_depth(out, to);
            }
        }
    }

    /// Makes the last move a page at a time. It goes as far as realignment may, and then comes back.
    fn descend(&self, out: &mut Sequence) {
        let (probes, shape) = (&self.rules.hardened.probes, self.shape);
        let slack = i64::from(shape.realign_to.unwrap_or(0));
        for distance in [self.first_depth - shape.depth - slack, slack].into_iter().filter(|&distance| distance != 0) {
            self.set(out, probes.limit, Address { base: self.rules.stack_pointer, offset: distance });
            out.inst(probes.descend, &[Operand::Reg(probes.limit)]);
        }
        if shape.frame_pointer_at.is_none() {
            self.note_depth(out, shape.depth);
        }
    }

    fn toggle_signature(&self, out: &mut Sequence, step: fn(&ReturnSigning) -> Opcode) {
        if let Some(signing) = self.rules.hardened.signing.as_ref().filter(|_| self.shape.is_signed) {
            out.inst(step(signing), &[]);
            out.row(UnwindRow::ToggleSigned);
        }
    }

    fn set_frame_pointer(&self, out: &mut Sequence, depth: i64) {
        let (frame_pointer, to_cfa) = (self.rules.frame_pointer, -self.shape.anchor_at.unwrap_or(0));
        self.set(out, frame_pointer, self.cfa_by_stack_pointer(depth).plus(-to_cfa));
        out.row(UnwindRow::Cfa(frame_pointer, to_cfa));
    }

    fn write_epilogue(&self, out: &mut Sequence) {
        let (rules, shape) = (self.rules, self.shape);
        let (base, offset) = shape.cfa(rules);
        let cfa = if shape.is_fixed() { self.cfa_by_stack_pointer(shape.depth) } else { Address { base, offset } };
        self.transfer(out, self.late, cfa, Direction::Load);
        self.note_restored(out, self.late);
        if !shape.is_fixed() {
            self.set(out, rules.stack_pointer, cfa.plus(-self.first_depth));
        } else if shape.depth > self.first_depth {
            out.inst(rules.shrink, &[Operand::imm(shape.depth - self.first_depth)]);
        }
        let pops_frame_pointer = shape.frame_pointer_at.is_some() && !self.pushed.is_empty();
        if !pops_frame_pointer && (shape.frame_pointer_at.is_some() || shape.depth > self.first_depth) {
            self.note_depth(out, self.first_depth);
        }

        self.transfer(out, self.early, self.cfa_by_stack_pointer(self.first_depth), Direction::Load);
        self.undo_first_move(out);
        self.note_restored(out, self.early);
        self.note_restored(out, self.moved_with);
        self.pop_all(out);
        if let Some(restore) = rules.restore_return_address.filter(|_| !shape.is_leaf) {
            out.inst(restore, &[]);
        }
        self.toggle_signature(out, |signing| signing.authenticate);
    }

    fn undo_first_move(&self, out: &mut Sequence) {
        let bytes = Operand::imm(self.first_depth - self.shape.pushed_depth);
        if let (Some(pop_pair), [high, low]) = (self.rules.pop_pair, self.moved_with) {
            out.inst(pop_pair, &[Operand::Reg(low.register), Operand::Reg(high.register), bytes]);
        } else if self.first_depth > self.shape.pushed_depth {
            out.inst(self.rules.shrink, &[bytes]);
        } else {
            return;
        }
        self.note_depth(out, self.shape.pushed_depth);
    }

    fn pop_all(&self, out: &mut Sequence) {
        let Some(pop) = self.rules.pop else { return };
        for (index, save) in self.pushed.iter().enumerate().rev() {
            out.inst(pop, &[Operand::Reg(save.register)]);
            if index == 0 || self.shape.frame_pointer_at.is_none() {
                self.note_depth(out, -i64::from(save.from_cfa) - 8);
            }
            self.note_restored(out, &[*save]);
        }
    }

    /// Stores or loads registers, two neighbours at a time where the target can.
    fn transfer(&self, out: &mut Sequence, mut saves: &[Save], cfa: Address, direction: Direction) {
        while let [high, rest @ ..] = saves {
            saves = rest;
            let Some(storage) = self.target.storage(high.ty) else { continue };
            let (single, pair) = direction.opcodes(storage);
            if let (Some(pair), [low, rest @ ..]) = (pair, rest)
                && low.ty == high.ty
                && low.from_cfa + high.ty.bytes() as i32 == high.from_cfa
            {
                out.addressing(self.target, pair, &[low.register, high.register], cfa.plus(low.from_cfa.into()));
                saves = rest;
            } else {
                out.addressing(self.target, single, &[high.register], cfa.plus(high.from_cfa.into()));
            }
        }
    }

    fn set(&self, out: &mut Sequence, register: PReg, value: Address) {
        let members = |storage: &&Storage| self.target[storage.class].members;
        let can_copy =
            |storage: &&Storage| members(storage).contains(register) && members(storage).contains(value.base);
        match self.target.storage(Ty::I64).filter(|storage| value.offset == 0 && can_copy(storage)) {
            Some(storage) => out.inst(storage.copy, &[Operand::Reg(register), Operand::Reg(value.base)]),
            None => out.addressing(self.target, self.rules.add_offset, &[register], value),
        }
    }

    fn cfa_by_stack_pointer(&self, depth: i64) -> Address {
        Address { base: self.rules.stack_pointer, offset: depth }
    }

    fn note_depth(&self, out: &mut Sequence, depth: i64) {
        out.row(UnwindRow::Cfa(self.rules.stack_pointer, depth));
    }

    /// A copy in the red zone outlasts the frame, so the row that points at it can stay.
    fn note_restored(&self, out: &mut Sequence, saves: &[Save]) {
        let is_at_risk = |save: &&Save| -save.from_cfa - self.rules.pushed_by_call > self.shape.red_zone as i32;
        saves.iter().filter(is_at_risk).for_each(|save| out.row(UnwindRow::Restored(save.register)));
    }
}

fn note_saved(out: &mut Sequence, saves: &[Save]) {
    saves.iter().for_each(|save| out.row(UnwindRow::Saved(save.register, save.from_cfa)));
}

#[derive(Clone, Copy)]
enum Direction {
    Store,
    Load,
}

impl Direction {
    /// The instructions for one register and for two.
    fn opcodes(self, storage: &Storage) -> (Opcode, Option<Opcode>) {
        match self {
            Direction::Store => (storage.spill, storage.spill_pair),
            Direction::Load => (storage.reload, storage.reload_pair),
        }
    }
}
