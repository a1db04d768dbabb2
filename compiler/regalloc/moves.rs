//! Turns moves that happen at once into a sequence of copies, spills, reloads and recipes.

use super::layout::Point;
use super::matrix::Matrix;
use super::places::Place;
use super::registers::{Registers, bits};
use super::{NONE, slots};
use crate::mir::Function;
use crate::target::{PReg, RegSet, Slot, Ty};

#[derive(Clone, Copy)]
pub struct Move {
    pub to: Place,
    pub from: Place,
    /// The types that the two places are accessed with.
    pub to_ty: Ty,
    pub from_ty: Ty,
}

/// A move that one instruction can make: at least one of its places is a register.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Step {
    pub to: Place,
    pub from: Place,
    pub ty: Ty,
}

/// What may serve as a temporary.
pub struct Surroundings<'a> {
    pub func: &'a mut Function,
    pub registers: &'a Registers,
    pub matrix: &'a Matrix,
    /// The first point after the moves.
    pub after: Point,
    /// Needed afterwards, although nothing holds them at that point.
    pub in_use: RegSet,
}

/// The moves that concern one place.
#[derive(Clone, Copy)]
struct Traffic {
    readers: u32,
    writer: u32,
}

const QUIET: Traffic = Traffic { readers: 0, writer: NONE };
const REGISTER_KEYS: usize = 128;

#[derive(Default)]
pub struct Sequencer {
    moves: Vec<Move>,
    pub steps: Vec<Step>,
    /// Registers, then slots. All are quiet between calls.
    traffic: Vec<Traffic>,
    /// Hold the value that breaks a cycle, and a register that is borrowed.
    spare_slots: [Option<Slot>; 2],
}

fn key(place: Place) -> Option<usize> {
    match place {
        Place::Register(register) => Some(usize::from(register.0)),
        Place::Slot(slot) => Some(REGISTER_KEYS + slot.as_u32() as usize),
        Place::Recipe(_) => None,
    }
}

impl Sequencer {
    pub fn start_function(&mut self, func: &Function) {
        self.traffic.resize(self.traffic.len().max(REGISTER_KEYS + func.slots.len()), QUIET);
        self.spare_slots = [None; 2];
    }

    #[inline]
    pub fn add(&mut self, new: Move) {
        if new.to != new.from {
            self.moves.push(new);
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.moves.is_empty()
    }

    pub fn writes(&self, place: Place) -> bool {
        self.moves.iter().any(|pending| pending.to == place)
    }

    /// Replaces `steps` with the moves added since the last call.
    pub fn sequence(&mut self, mut around: Surroundings) {
        self.steps.clear();
        for pending in &self.moves {
            if let Place::Register(register) = pending.from {
                around.in_use.insert(register);
            }
        }
        if let [only] = self.moves[..] {
            self.perform(only, &mut around);
        } else {
            self.count_traffic();
            for index in 0..self.moves.len() {
                self.perform_chain(index, &mut around);
            }
            for index in 0..self.moves.len() {
                if self.is_pending(index) {
                    self.perform_cycle(index, &mut around);
                }
            }
        }
        self.moves.clear();
    }

    fn traffic(&mut self, place: Place) -> Option<&mut Traffic> {
        self.traffic.get_mut(key(place)?)
    }

    /// Two moves to one place carry the same value, so only the first counts.
    fn count_traffic(&mut self) {
        for index in 0..self.moves.len() {
            let Move { to, from, .. } = self.moves[index];
            if let Some(to) = self.traffic(to).filter(|to| to.writer == NONE) {
                to.writer = index as u32;
                self.traffic(from).into_iter().for_each(|from| from.readers += 1);
            }
        }
    }

    fn is_pending(&mut self, index: usize) -> bool {
        self.traffic(self.moves[index].to).is_some_and(|to| to.writer == index as u32)
    }

    /// Performs a move if nothing has yet to read its destination, and then the moves that this frees.
    fn perform_chain(&mut self, mut index: usize, around: &mut Surroundings) {
        while let Some(&next) = self.moves.get(index)
            && let Some(to) = self.traffic(next.to).filter(|to| to.writer == index as u32 && to.readers == 0)
        {
            *to = QUIET;
            self.perform(next, around);
            index = self.traffic(next.from).map_or(NONE, |from| {
                from.readers -= 1;
                from.writer
            }) as usize;
        }
    }

    /// Sets one move's source aside, which frees the rest of its cycle.
    fn perform_cycle(&mut self, index: usize, around: &mut Surroundings) {
        let last = self.moves[index];
        let in_use = around.in_use;
        let aside = match around.free_register(last.from_ty) {
            Some(register) => {
                around.in_use.insert(register);
                Place::Register(register)
            }
            None => Place::Slot(self.spare_slot(0, around.func)),
        };
        self.perform(Move { to: aside, to_ty: last.from_ty, ..last }, around);
        self.traffic(last.to).into_iter().for_each(|to| to.writer = NONE);
        let freed = self.traffic(last.from).map_or(NONE, |from| {
            from.readers -= 1;
            from.writer
        });
        self.perform_chain(freed as usize, around);
        self.perform(Move { from: aside, ..last }, around);
        around.in_use = in_use;
    }

    fn perform(&mut self, Move { to, from, to_ty, from_ty }: Move, around: &mut Surroundings) {
        match (to, from) {
            (_, Place::Register(_)) => self.steps.push(Step { to, from, ty: to_ty }),
            (Place::Register(_), _) => self.steps.push(Step { to, from, ty: from_ty }),
            _ => {
                let free = around.free_register(to_ty);
                let (register, widest) = around.registers.any_register(to_ty);
                let through = Place::Register(free.unwrap_or(register));
                let saved = free.is_none().then(|| Place::Slot(self.spare_slot(1, around.func)));
                let restore = saved.map(|saved| Step { to: through, from: saved, ty: widest });
                // A register that the last move borrowed is still saved.
                if self.steps.pop_if(|last| Some(*last) == restore).is_none() {
                    self.steps.extend(saved.map(|saved| Step { to: saved, from: through, ty: widest }));
                }
                self.steps.extend([Step { to: through, from, ty: from_ty }, Step { to, from: through, ty: to_ty }]);
                self.steps.extend(restore);
            }
        }
    }

    fn spare_slot(&mut self, which: usize, func: &mut Function) -> Slot {
        let widest = Ty::ALL.iter().map(|ty| ty.bytes()).max().unwrap_or(0);
        *self.spare_slots[which].get_or_insert_with(|| slots::new_slot(func, widest))
    }
}

impl Surroundings<'_> {
    fn free_register(&self, ty: Ty) -> Option<PReg> {
        let id = self.registers.keeping(ty).bank;
        let bank = self.registers.bank(id);
        bits(self.registers.candidates(ty) & !self.matrix.untouched[usize::from(id)])
            .filter(|&bit| !self.matrix.busy.get(bank.first_row + usize::from(bit), self.after))
            .map(|bit| bank.members[usize::from(bit)])
            .find(|&register| !self.in_use.contains(register))
    }
}
