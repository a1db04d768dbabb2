//! Writes the allocated code: operands get their places, instructions their best forms, and gaps and edges their moves.

mod edges;

use rustc_hash::FxHashMap;

use super::forms::{self, InMemory};
use super::layout::{Layout, Point};
use super::matrix::Matrix;
use super::moves::{Move, Sequencer, Step, Surroundings};
use super::places::{Place, Places};
use super::registers::Registers;
use super::transfers::{Transfer, Transfers};
use super::values::Backing;
use super::{NONE, Stats};
use crate::analysis::Node;
use crate::mir::{Function, Inst, Traits};
use crate::target::{Commute, Constraint, MBlock, Opcode, Operand, OperandKind, PReg, RegSet, Role, Slot, Ty, VReg};

/// The decisions that the rewrite carries out.
#[derive(Clone, Copy)]
pub struct Allocation<'a> {
    pub registers: &'a Registers,
    pub layout: &'a Layout,
    pub matrix: &'a Matrix,
    pub places: Places<'a>,
    pub transfers: &'a Transfers,
}

#[derive(Default)]
pub struct Output {
    pub sources: Vec<Option<u32>>,
    insts: Vec<Inst>,
    operands: Vec<Operand>,
    sequencer: Sequencer,
    /// The blocks put on edges, by their target and their moves.
    edge_blocks: FxHashMap<(Node, Vec<Step>), MBlock>,
    /// For each block that the current one leads to, where its edge goes now.
    redirected: Vec<MBlock>,
}

impl Output {
    pub fn rewrite(&mut self, func: &mut Function, allocation: Allocation, stats: &mut Stats) {
        self.sources.clear();
        self.insts.clear();
        self.operands.clear();
        self.edge_blocks.clear();
        self.sequencer.start_function(func);
        func.order.clear();
        let gaps = &allocation.transfers.in_gaps;
        let mut rewriter = Rewriter { func, allocation, out: self, stats, gaps, flags_are_live: false, origin: 0 };
        for &block in &allocation.layout.order {
            rewriter.block(block);
        }
        func.blocks.values_mut().for_each(|block| block.params = 0..0);
        func.edges.iter_mut().for_each(|edge| edge.args = 0..0);
        std::mem::swap(&mut func.insts, &mut self.insts);
        std::mem::swap(&mut func.operands, &mut self.operands);
    }
}

struct Rewriter<'a> {
    func: &'a mut Function,
    allocation: Allocation<'a>,
    out: &'a mut Output,
    stats: &'a mut Stats,
    /// The transfers in the gaps still to come.
    gaps: &'a [Transfer],
    flags_are_live: bool,
    /// Of the instruction at hand. The moves around it get the same.
    origin: u32,
}

/// What the operands of an instruction leave to be settled.
#[derive(Default)]
struct Unsettled {
    /// An input that has to be read from its slot.
    in_memory: Option<(u8, VReg, Slot)>,
    /// The tied input of a strict tie, with the move that it needs.
    tie: Option<(usize, Move)>,
}

fn operand_at(place: Place) -> Operand {
    match place {
        Place::Register(register) => Operand::Reg(register),
        Place::Slot(slot) => Operand::InSlot(slot, 0),
        Place::Recipe(_) => Operand::None,
    }
}

impl Rewriter<'_> {
    fn block(&mut self, block: Node) {
        let (id, info) = (MBlock::from_u32(block), self.allocation.layout.block(block));
        let (old, numbered) = (self.func.blocks[id].insts.clone(), info.numbered());
        let start = self.out.insts.len() as u32;
        self.func.order.push(id);
        self.flags_are_live = false;
        self.origin = self.func.insts[old.start as usize].origin;
        if old.start < numbered.start {
            self.instruction(old.start, info.span.start);
        }
        self.moves_at_top(block);
        for (index, at) in info.points() {
            self.origin = self.func.insts[index as usize].origin;
            while let Some((transfer, rest)) = self.gaps.split_first().filter(|(transfer, _)| transfer.at == at) {
                self.add_move(transfer.value, at - 1, transfer.owner, transfer.to);
                self.gaps = rest;
            }
            if self.func.insts[index as usize].opcode == Opcode::JUMP {
                self.flush(at, RegSet::EMPTY);
                self.moves_at_bottom(block);
            }
            self.instruction(index, at);
        }
        if numbered.end < old.end {
            self.instruction(numbered.end, info.span.end - 2);
        }
        self.func.blocks[id].insts = start..self.out.insts.len() as u32;
        self.split_edges(block);
    }

    /// A move of `from`, from where it is at a point, to a place of `to`.
    #[inline]
    fn make_move(&self, from: VReg, point: Point, to: VReg, place: Place) -> Move {
        let places = self.allocation.places;
        Move { to: place, from: places.at(from, point), to_ty: places.values[to].ty, from_ty: places.values[from].ty }
    }

    #[inline]
    fn add_move(&mut self, from: VReg, point: Point, to: VReg, place: Place) {
        self.add(self.make_move(from, point, to, place));
    }

    #[inline]
    fn add(&mut self, new: Move) {
        if !matches!(new.from, Place::Recipe(def) if self.func.insts[def as usize].opcode == Opcode::UNDEFINED) {
            self.out.sequencer.add(new);
        }
    }

    fn sequence(&mut self, after: Point, in_use: RegSet) {
        let Allocation { registers, matrix, .. } = self.allocation;
        self.out.sequencer.sequence(Surroundings { func: self.func, registers, matrix, after, in_use });
    }

    /// Writes the moves that have been added.
    #[inline]
    fn flush(&mut self, after: Point, in_use: RegSet) {
        if !self.out.sequencer.is_empty() {
            self.sequence(after, in_use);
            self.write_steps();
        }
    }

    fn write_steps(&mut self) {
        for index in 0..self.out.sequencer.steps.len() {
            self.step(self.out.sequencer.steps[index]);
        }
    }

    fn step(&mut self, Step { to, from, ty }: Step) {
        let (target, storage) = (self.func.target, self.allocation.registers.keeping(ty).storage);
        let (opcode, counter) = match (to, from) {
            (Place::Register(register), Place::Recipe(def)) => return self.rematerialise(def, register),
            (Place::Slot(_), _) => (storage.spill, &mut self.stats.spills),
            (_, Place::Slot(_)) => (storage.reload, &mut self.stats.reloads),
            _ => (storage.copy, &mut self.stats.copies),
        };
        *counter += 1;
        let first = self.out.operands.len();
        for (place, kind) in [to, from].into_iter().zip(target[opcode].operands) {
            match (place, *kind) {
                (Place::Slot(slot), OperandKind::Address(set)) => {
                    forms::push_slot_address(target, set, slot, &mut self.out.operands);
                }
                _ => self.out.operands.push(operand_at(place)),
            }
        }
        self.push_new(opcode, first);
    }

    fn rematerialise(&mut self, def: u32, register: PReg) {
        let mut inst = Inst { origin: self.origin, ..self.func.insts[def as usize] };
        let first = self.out.operands.len();
        let place = |&operand| if let Operand::Virtual(..) = operand { Operand::Reg(register) } else { operand };
        self.out.operands.extend(self.func.operands_of(&inst).iter().map(place));
        if self.flags_are_live {
            inst.opcode = self.func.target[inst.opcode].keeping_flags.unwrap_or(inst.opcode);
        }
        self.stats.rematerialised += 1;
        self.push(inst, first, Some(def));
    }

    /// Appends an instruction whose operands are the pool's last, from `first` on.
    #[inline]
    fn push(&mut self, inst: Inst, first: usize, source: Option<u32>) {
        let operand_count = (self.out.operands.len() - first) as u32;
        self.out.insts.push(Inst { first_operand: first as u32, operand_count, ..inst });
        self.out.sources.push(source);
    }

    fn push_new(&mut self, opcode: Opcode, first: usize) {
        let (traits, site, origin) = (Traits::NONE, None.into(), self.origin);
        self.push(Inst { opcode, traits, operand_count: 0, first_operand: 0, site, origin }, first, None);
    }

    #[inline]
    fn instruction(&mut self, index: u32, at: Point) {
        let (inst, first) = (self.func.insts[index as usize], self.out.operands.len());
        if self.place_settled_operands(&inst, at) {
            self.flush(at, RegSet::EMPTY);
            self.out.insts.push(Inst { first_operand: first as u32, ..inst });
            self.out.sources.push(Some(index));
            self.finish_instruction(&inst, at);
        } else {
            self.out.operands.truncate(first);
            self.unsettled_instruction(index, at);
        }
    }

    /// Appends the operands of an instruction. Returns whether, as with most, they are all in the right registers.
    #[inline]
    fn place_settled_operands(&mut self, inst: &Inst, at: Point) -> bool {
        let (places, operands) = (self.allocation.places, self.func.operands_of(inst));
        let whole = |value: VReg| places.values[value].register;
        let first = self.out.operands.len();
        self.out.operands.extend_from_slice(operands);
        for operand in &mut self.out.operands[first..] {
            let Operand::Virtual(value, role, constraint) = *operand else { continue };
            let register = match (constraint, role) {
                (Constraint::Class(_) | Constraint::Anywhere, _) => whole(value),
                (Constraint::Fixed(register), Role::Def | Role::EarlyDef) => Some(register),
                _ if at <= places.values[value].start => None,
                (Constraint::Fixed(register), _) => whole(value).filter(|&own| own == register),
                (Constraint::Tied(output), _) => match operands[usize::from(output)] {
                    Operand::Virtual(output, _, Constraint::Class(_)) => {
                        whole(value).filter(|&own| whole(output) == Some(own))
                    }
                    _ => None,
                },
            };
            let Some(register) = register else { return false };
            *operand = Operand::Reg(register);
        }
        inst.opcode != Opcode::COPY && inst.opcode != Opcode::UNDEFINED
    }

    fn unsettled_instruction(&mut self, index: u32, at: Point) {
        let mut inst = self.func.insts[index as usize];
        if inst.opcode == Opcode::COPY || inst.opcode == Opcode::UNDEFINED {
            return self.pseudo(&inst, at);
        }
        let mut first = self.out.operands.len();
        let loose_tie = forms::loose_tie(self.func.target, &inst, &self.func.operands);
        let Some(left) = self.place_operands(&inst, at, loose_tie.is_some()) else {
            self.stats.dead_definitions += 1;
            self.out.operands.truncate(first);
            return self.flush(at, RegSet::EMPTY);
        };
        let mut in_use = RegSet::EMPTY;
        if let Some((position, tie)) = left.tie {
            match (tie.from, forms::untied(self.func, &inst)) {
                (Place::Register(from), Some(untied))
                    if left.in_memory.is_none()
                        && !self.out.sequencer.writes(tie.from)
                        && !self.out.sequencer.writes(tie.to) =>
                {
                    (inst.opcode, self.out.operands[first + position]) = (untied, Operand::Reg(from));
                    in_use.insert(from);
                    self.stats.untied += 1;
                }
                _ => self.add(tie),
            }
        }
        let mut end = self.out.operands.len();
        self.flush(at, in_use);
        if let Some(in_memory) = left.in_memory {
            first = self.fold(&mut inst, first, in_memory, loose_tie);
            end = self.out.operands.len();
        } else if let Some(commute) = loose_tie {
            self.settle_loose_tie(&mut inst, first, commute);
        }
        self.out.insts.push(Inst { first_operand: first as u32, operand_count: (end - first) as u32, ..inst });
        self.out.sources.push(Some(index));
        self.finish_instruction(&inst, at);
    }

    #[inline]
    fn finish_instruction(&mut self, inst: &Inst, at: Point) {
        if inst.traits.has(Traits::FLAGS_ARE_READ) {
            self.flags_are_live = true;
        } else if self.flags_are_live {
            self.flags_are_live = !self.func.target[inst.opcode].writes_flags && inst.site.is_none();
        }
        if inst.opcode == Opcode::PATCHPOINT {
            self.note_live_outs(inst, at);
        }
    }

    /// Appends an instruction's operands, and adds the moves that they need. `None` if nothing needs its result here.
    #[inline]
    fn place_operands(&mut self, inst: &Inst, at: Point, is_loose: bool) -> Option<Unsettled> {
        let (places, first) = (self.allocation.places, self.out.operands.len());
        let mut left = Unsettled::default();
        self.out.operands.extend_from_slice(self.func.operands_of(inst));
        for position in 0..inst.operand_count as usize {
            let Operand::Virtual(value, role, constraint) = self.out.operands[first + position] else { continue };
            let is_input = matches!(role, Role::Use | Role::LateUse);
            let place = match constraint {
                Constraint::Fixed(register) => {
                    if is_input {
                        self.add_move(value, at - 1, value, Place::Register(register));
                    }
                    Place::Register(register)
                }
                Constraint::Tied(output) if !is_loose => {
                    self.tie(inst, usize::from(output), (position, value), at, &mut left)
                }
                _ => {
                    let place = places.at(value, at + u32::from(role != Role::Use));
                    if !matches!(place, Place::Register(_)) && constraint != Constraint::Anywhere {
                        match place {
                            _ if !is_input && places.values[value].backing != Backing::Spilled => return None,
                            Place::Slot(slot) if is_input => left.in_memory = Some((position as u8, value, slot)),
                            _ => {}
                        }
                    }
                    place
                }
            };
            self.out.operands[first + position] = operand_at(place);
        }
        Some(left)
    }

    /// Brings a tied input to its output's place, and returns that.
    fn tie(
        &mut self,
        inst: &Inst,
        output: usize,
        (position, input): (usize, VReg),
        at: Point,
        left: &mut Unsettled,
    ) -> Place {
        let (output, place) = match self.func.operands_of(inst)[output] {
            Operand::Virtual(_, _, Constraint::Fixed(register)) | Operand::Reg(register) => {
                (input, Place::Register(register))
            }
            Operand::Virtual(output, ..) => (output, self.allocation.places.at(output, at)),
            _ => unreachable!("an output is a register"),
        };
        let tie = self.make_move(input, at - 1, output, place);
        match place {
            Place::Slot(slot) => {
                left.in_memory = Some((position as u8, output, slot));
                self.add(tie);
            }
            _ if tie.from == tie.to => {}
            _ if left.tie.is_none() && output != input => left.tie = Some((position, tie)),
            _ => self.add(tie),
        }
        place
    }

    /// Makes the tied input share the output's register: by swapping, by a form without a tie, or by a copy.
    fn settle_loose_tie(&mut self, inst: &mut Inst, first: usize, commute: Commute) {
        let operands = &mut self.out.operands[first..];
        if operands[usize::from(commute.first)] == operands[0] {
            return;
        }
        if operands[usize::from(commute.second)] == operands[0] {
            forms::swap_inputs(commute, operands);
            self.stats.commuted += 1;
        } else if let Some(untied) = forms::untied(self.func, inst) {
            inst.opcode = untied;
            self.stats.untied += 1;
        } else {
            self.copy_tied_input(inst, first, commute);
        }
    }

    fn copy_tied_input(&mut self, inst: &Inst, first: usize, commute: Commute) {
        let tied = first + usize::from(commute.first);
        if let (Operand::Reg(to), Operand::Reg(from), Operand::Virtual(output, ..)) =
            (self.out.operands[first], self.out.operands[tied], self.func.operands_of(inst)[0])
            && to != from
        {
            self.out.operands[tied] = Operand::Reg(to);
            let ty = self.allocation.places.values[output].ty;
            self.step(Step { to: Place::Register(to), from: Place::Register(from), ty });
        }
    }

    /// Changes to the form that has an operand in memory, and returns where its operands start.
    fn fold(
        &mut self,
        inst: &mut Inst,
        first: usize,
        (operand, value, slot): (u8, VReg, Slot),
        loose: Option<Commute>,
    ) -> usize {
        let target = self.func.target;
        let updates = target[inst.opcode].outputs > 0 && matches!(self.out.operands[first], Operand::InSlot(..));
        let wanted =
            InMemory::new(operand, updates, self.allocation.places.values[value].ty, Some(&self.func.slots[slot]));
        let (fold, swap) = forms::fold(self.func, inst, &self.func.operands, wanted).expect("the spiller has checked");
        if let Some(commute) = swap {
            forms::swap_inputs(commute, &mut self.out.operands[first..]);
        }
        if let Some(commute) = loose {
            self.copy_tied_input(inst, first, commute);
        }
        let folded = self.out.operands.len();
        for (source, kind) in fold.sources.iter().zip(target[fold.opcode].operands) {
            match (*source, *kind) {
                (None, OperandKind::Address(set)) => {
                    forms::push_slot_address(target, set, slot, &mut self.out.operands)
                }
                (source, _) => {
                    self.out.operands.push(self.out.operands[first + usize::from(source.unwrap_or(operand))])
                }
            }
        }
        let own = target.width_of(target[inst.opcode].operands);
        self.out.operands.extend_from_within(first + own..first + inst.operand_count as usize);
        *if updates { &mut self.stats.folded_updates } else { &mut self.stats.folded_loads } += 1;
        inst.opcode = fold.opcode;
        folded
    }

    /// A `COPY` is one of its gap's moves, unless it names a register. An `UNDEFINED` needs no code.
    fn pseudo(&mut self, inst: &Inst, at: Point) {
        let places = self.allocation.places;
        if let Some((to, from)) = forms::plain_copy(inst, &self.func.operands) {
            if places.values[to].web != NONE {
                self.add_move(places.values[from].alias, at - 1, to, places.at(to, at));
            }
        } else if inst.opcode == Opcode::COPY {
            return self.copy_with_register(inst, at);
        }
        self.flush(at, RegSet::EMPTY);
    }

    fn copy_with_register(&mut self, inst: &Inst, at: Point) {
        let ty = self.func.operands_of(inst).iter().find_map(|operand| match *operand {
            Operand::Virtual(value, ..) => Some(self.allocation.places.values[value].ty),
            _ => None,
        });
        let first = self.out.operands.len();
        self.place_operands(inst, at, false);
        let operands = [self.out.operands[first], self.out.operands[first + 1]];
        self.out.operands.truncate(first);
        self.flush(at, RegSet::EMPTY);
        let opcode = self.allocation.registers.keeping(ty.unwrap_or(Ty::I64)).storage.copy;
        let first = self.out.operands.len();
        self.out.operands.extend(operands);
        self.push(Inst { opcode, ..*inst }, first, Some(self.allocation.layout.inst_at(at) as u32));
    }

    fn note_live_outs(&mut self, inst: &Inst, at: Point) {
        let Allocation { registers, matrix, .. } = self.allocation;
        let held = registers.banks.iter().fold(RegSet::EMPTY, |held, bank| held | matrix.held_at(bank, at + 1));
        let results = self.func.operands_of(inst).iter().filter_map(|operand| match *operand {
            Operand::Virtual(_, Role::Def | Role::EarlyDef, Constraint::Fixed(register)) => Some(register),
            _ => None,
        });
        let live_outs = held | results.collect();
        if let Some(site) = inst.site.expand() {
            self.func.sites[site].live_outs = live_outs;
        }
    }
}
