//! Reads the function once, and turns its operands into uses, affinities and reserved registers.
//!
//! A fixed operand reserves its register for the instruction, and is a move in the gap next to it. So is a tied input:
//! its output starts in the gap before the instruction, and the move disappears if the two are coalesced.

use super::layout::{Layout, Point, Span, gap_after};
use super::matrix::{Hazard, Matrix};
use super::registers::Registers;
use super::values::{Access, Affinity, Backing, MANY_READS, Use, Values, Wish};
use super::{NONE, forms};
use crate::analysis::Node;
use crate::mir::{Function, Inst, PointerKind, Traits};
use crate::target::{ArgumentRule, Body, ClassId, Constraint, MBlock, Opcode, Operand, PReg, Role, Ty, VReg};

/// In a loop, a constant for an edge that is taken less often than this is made on the edge, not before the branch.
const RARE_EDGE: f32 = 0.05;

pub fn scan(func: &mut Function, registers: &Registers, layout: &Layout, values: &mut Values, matrix: &mut Matrix) {
    values.reset(func.vregs.iter().map(|(value, info)| (value, info.ty)));
    let mut scanner = Scanner { func, registers, layout, values, matrix, block: Span::default(), frequency: 0.0 };
    if !scanner.func.recorded_sizes.is_empty() {
        scanner.mark_recorded_values();
    }
    for &block in &layout.order {
        scanner.block(block);
    }
    matrix.finish_reserving(registers);
}

/// The type that holds values of both types, if they can share a register and a slot.
pub fn common_type(a: Ty, b: Ty) -> Option<Ty> {
    match (a, b) {
        (Ty::I32, Ty::I64) | (Ty::I64, Ty::I32) => Some(Ty::I64),
        _ if a == b => Some(a),
        // A float that is copied to or from a vector is its first lane.
        (Ty::F32 | Ty::F64, _) => b.is_vector().then_some(b),
        (_, Ty::F32 | Ty::F64) => a.is_vector().then_some(a),
        _ => (a.is_vector() && b.is_vector()).then_some(b),
    }
}

struct Scanner<'a> {
    func: &'a mut Function,
    registers: &'a Registers,
    layout: &'a Layout,
    values: &'a mut Values,
    matrix: &'a mut Matrix,
    block: Span,
    /// Of the block or the edge at hand.
    frequency: f32,
}

fn plain_use(point: Point, value: VReg, access: Access) -> Use {
    Use { point, value, partner: None.into(), frequency: 0.0, access, wish: Wish::Nothing, operand: u8::MAX }
}

impl Scanner<'_> {
    fn mark_recorded_values(&mut self) {
        for inst in &self.func.insts {
            let Some(site) = inst.site.expand() else { continue };
            let is_safepoint = self.func.sites[site].is_safepoint();
            for operand in self.func.operands_of(inst) {
                if let Operand::Virtual(value, role, Constraint::Anywhere) = *operand {
                    self.values[value].is_recorded = true;
                    self.values[value].is_deopt |= is_safepoint && role == Role::LateUse;
                }
            }
        }
    }

    fn block(&mut self, block: Node) {
        let (id, info) = (MBlock::from_u32(block), self.layout.block(block));
        (self.block, self.frequency) = (info.span, info.frequency);
        for (index, position) in self.func.blocks[id].params.clone().zip(0..) {
            let param = self.func.vreg_lists[index as usize];
            self.values[param].def = position;
            self.define(plain_use(info.span.start, param, Access::CopyIn));
        }
        if let Some(arrival) = forms::arrival(self.func, self.layout, block) {
            self.arrivals(self.func.insts[arrival as usize]);
        }
        for (index, at) in info.points() {
            self.instruction(index, at);
        }
        self.edges(block);
    }

    /// Values that are in fixed registers when a block starts.
    fn arrivals(&mut self, inst: Inst) {
        for index in inst.operand_range() {
            if let Operand::Virtual(value, Role::Def | Role::EarlyDef, Constraint::Fixed(register)) =
                self.func.operands[index]
            {
                self.reserve(register, Span::new(self.block.start, self.block.start + 2));
                self.define_from(register, value, self.block.start + 2);
            }
        }
    }

    fn instruction(&mut self, index: u32, at: Point) {
        let inst = self.func.insts[index as usize];
        if let Some((to, from)) = forms::plain_copy(&inst, &self.func.operands) {
            return self.copy(to, from, at);
        }
        let first = inst.first_operand as usize;
        let mut outputs = 0..0;
        let mut tied = None;
        let mut inputs = 0;
        let is_loose = forms::loose_tie(self.func.target, &inst, &self.func.operands).is_some();
        for position in 0..inst.operand_count as usize {
            let Operand::Virtual(value, role, constraint) = self.func.operands[first + position] else { continue };
            if matches!(role, Role::Def | Role::EarlyDef) {
                outputs = if outputs.is_empty() { position } else { outputs.start }..position + 1;
                continue;
            }
            let alias = self.values[value].alias;
            // A second use of a tied value reads the output's register, so that the value may end in the gap.
            let constraint = match (tied, constraint, role) {
                (Some((same, output)), Constraint::Class(class), Role::Use)
                    if same == alias && !is_loose && self.suits(first + usize::from(output), class) =>
                {
                    Constraint::Tied(output)
                }
                _ => constraint,
            };
            self.func.operands[first + position] = Operand::Virtual(alias, role, constraint);
            if let Constraint::Tied(output) = constraint {
                tied = Some((alias, output));
            }
            inputs += 1;

            let point = at + u32::from(role == Role::LateUse);
            let read = Use { operand: position.min(255) as u8, ..plain_use(point, alias, Access::Read) };
            self.input(read, constraint, first, is_loose);
        }
        if inputs == 0 && outputs.len() == 1 && self.define_repeatable(index, first + outputs.start, at) {
            return;
        }
        for position in outputs {
            let tied = tied.and_then(|_| self.tied_inputs(&inst, position, is_loose));
            self.output(self.func.operands[first + position], tied, at);
        }
        self.clobbers(&inst, at);
    }

    /// Whether any register of an output, which is written last, would do for an input of a class.
    fn suits(&self, output: usize, class: ClassId) -> bool {
        let Operand::Virtual(_, Role::Def, Constraint::Class(own)) = self.func.operands[output] else { return false };
        self.registers.class(own) & !self.registers.class(class) == 0
    }

    fn input(&mut self, read: Use, constraint: Constraint, first: usize, is_loose: bool) {
        let at = read.point & !1;
        let output = |position: usize| match self.func.operands[first + position] {
            Operand::Virtual(value, _, constraint) => (Some(value), constraint),
            Operand::Reg(register) => (None, Constraint::Fixed(register)),
            _ => unreachable!("an output is a register"),
        };
        let (partner, wanted) = match constraint {
            Constraint::Tied(position) => output(usize::from(position)),
            _ => (if is_loose { output(0).0 } else { None }, constraint),
        };
        let moved = Use { point: at - 1, access: Access::CopyOut, ..read };
        match wanted {
            Constraint::Fixed(register) => {
                self.reserve(register, Span::new(at, read.point + 1));
                self.copy_out(Use { wish: Wish::Register(register), ..moved });
            }
            _ if wanted != constraint && !is_loose => self.copy_out(Use { partner: partner.into(), ..moved }),
            Constraint::Class(class) => self.read(Use { wish: Wish::Class(class), partner: partner.into(), ..read }),
            _ => self.keep_alive(read.value, read.point),
        }
    }

    /// The input that is tied to an output, and the one that may take its place.
    fn tied_inputs(&self, inst: &Inst, output: usize, is_loose: bool) -> Option<(VReg, Option<VReg>)> {
        let (mut tied, mut other) = (None, None);
        for operand in self.func.operands_of(inst) {
            match *operand {
                Operand::Virtual(value, _, Constraint::Tied(to)) if usize::from(to) == output => tied = Some(value),
                Operand::Virtual(value, Role::Use, _) if is_loose => other = Some(value),
                _ => {}
            }
        }
        Some((tied?, other))
    }

    fn output(&mut self, operand: Operand, tied: Option<(VReg, Option<VReg>)>, at: Point) {
        let Operand::Virtual(value, role @ (Role::Def | Role::EarlyDef), constraint) = operand else { return };
        let mut write = plain_use(at + u32::from(role == Role::Def), value, Access::Write);
        match constraint {
            Constraint::Fixed(register) => {
                self.reserve(register, Span::new(write.point, at + 2));
                self.values[value].arrives_in = Some(register);
                // The result of an invoke arrives in the next block.
                if at + 2 < self.block.end {
                    self.define_from(register, value, at + 2);
                }
                return;
            }
            Constraint::Class(class) => write.wish = Wish::Class(class),
            Constraint::Tied(_) | Constraint::Anywhere => {}
        }
        if let Some((from, or_from)) = tied {
            write.partner = from.into();
            if or_from.is_none() {
                (write.point, write.access) = (at, Access::Update);
            }
            self.values.inst_affinities.push(Affinity { to: value, from, or_from: or_from.into(), frequency: 0.0 });
        }
        self.define(write);
        self.values[value].end = gap_after(at);
    }

    /// Notes an instruction without inputs whose result needs no slot.
    fn define_repeatable(&mut self, index: u32, operand: usize, at: Point) -> bool {
        let Operand::Virtual(value, Role::Def, constraint) = self.func.operands[operand] else { return false };
        let inst = &self.func.insts[index as usize];
        let info = self.func.vregs[value];
        let fits_anywhere = match constraint {
            Constraint::Class(class) => self.registers.candidates(info.ty) & !self.registers.class(class) == 0,
            _ => inst.opcode == Opcode::UNDEFINED,
        };
        // The collector updates neither a home nor a constant pool.
        let is_loaded_reference = info.pointer != PointerKind::Untracked
            && self.func.operands_of(inst).iter().any(|operand| matches!(operand, Operand::Mode(_)));
        if !fits_anywhere || is_loaded_reference || !forms::is_repeatable(self.func, inst, info.home.is_some()) {
            return false;
        }
        self.values[value].backing = match info.home {
            Some(home) => Backing::Home(home),
            None if self.values[value].is_recorded => return false,
            None => Backing::Recipe,
        };
        self.values[value].def = index;
        self.define(plain_use(at + 1, value, Access::Write));
        true
    }

    fn clobbers(&mut self, inst: &Inst, at: Point) {
        let mut clobbers = self.func.target[inst.opcode].clobbers;
        if let Some(site) = inst.site.expand() {
            let site = &mut self.func.sites[site];
            clobbers |= site.clobbers | site.scratch;
            if !site.clobbers.is_empty() {
                self.values.calls.push(at + 1);
            }
            self.matrix.reserve_all(self.registers, site.scratch, at);
            if !site.half_clobbers.is_empty() {
                self.matrix.half_clobbered |= site.half_clobbers;
                self.matrix.mark(Hazard::HalfClobber, at + 1);
            }
            if site.is_safepoint() {
                site.safepoint_number = self.values.safepoints.len() as u32;
                self.values.safepoints.push(at + 1);
                self.matrix.mark(Hazard::Safepoint, at + 1);
            }
        }
        // The epilogue restores them before the jump reads its target.
        if inst.traits.has(Traits::TAIL_CALL) {
            self.matrix.reserve_all(self.registers, self.registers.callee_saved, at);
        }
        self.matrix.reserve_all(self.registers, clobbers, at + 1);
    }

    fn copy(&mut self, to: VReg, from: VReg, at: Point) {
        let from = self.values[from].alias;
        let (new, old) = (self.func.vregs[to], self.func.vregs[from]);
        if new.pointer == old.pointer && common_type(new.ty, old.ty) == Some(old.ty) && !self.values[to].is_recorded {
            self.values[to].alias = from;
            return;
        }
        self.copy_out(Use { partner: to.into(), ..plain_use(at - 1, from, Access::CopyOut) });
        self.define(Use { partner: from.into(), ..plain_use(at, to, Access::CopyIn) });
        self.values.inst_affinities.push(Affinity { to, from, or_from: None.into(), frequency: 0.0 });
    }

    fn edges(&mut self, block: Node) {
        let edges = self.func.blocks[MBlock::from_u32(block)].edges.clone();
        // In the entry, a result could displace an argument before the function knows that it needs a frame.
        let first = |rules: &[ArgumentRule]| rules.first().and_then(|rule| rule.regs.first().copied());
        let displaces =
            self.block.start == 0 && first(self.func.convention.results) == first(self.func.convention.arguments);
        let branches = edges.len() > 1 && !displaces;
        for (index, edge) in edges.zip(self.layout.graph.outgoing(block)) {
            self.frequency = self.layout.edge_frequency(edge);
            let is_early =
                branches && (self.layout.loops.depth(block) == 0 || self.layout.graph.probability(edge) >= RARE_EDGE);
            let params = self.func.blocks[self.func.edges[index as usize].to].params.clone();
            for (arg, param) in self.func.edges[index as usize].args.clone().zip(params) {
                let from = self.values[self.func.vreg_lists[arg as usize]].alias;
                self.func.vreg_lists[arg as usize] = from;
                let to = self.func.vreg_lists[param as usize];
                let moved = Use { partner: to.into(), ..plain_use(self.block.end - 1, from, Access::CopyOut) };
                // A constant that is made right in the parameter's register may save a block on the edge.
                if is_early && self.is_local_constant(from) {
                    self.read(moved)
                } else {
                    self.copy_out(moved)
                }
                let frequency = self.frequency;
                self.values.edge_affinities.push(Affinity { to, from, or_from: None.into(), frequency });
            }
        }
    }

    fn is_local_constant(&self, value: VReg) -> bool {
        let value = &self.values[value];
        value.backing == Backing::Recipe
            && value.start >= self.block.start
            && self.func.insts[value.def as usize].opcode != Opcode::UNDEFINED
    }

    fn reserve(&mut self, register: PReg, span: Span) {
        if let Some(row) = self.registers.row(register) {
            self.matrix.fixed.set(row, span);
        }
    }

    fn define_from(&mut self, register: PReg, value: VReg, gap: Point) {
        self.values[value].arrives_in = Some(register);
        self.define(Use { wish: Wish::Register(register), ..plain_use(gap, value, Access::CopyIn) });
    }

    #[inline]
    fn define(&mut self, definition: Use) {
        self.values[definition.value].start = definition.point;
        self.push(definition);
    }

    /// A move needs no live value if it can be made from a recipe as cheaply, or from where the value arrives.
    fn copy_out(&mut self, moved: Use) {
        let value = &self.values[moved.value];
        let is_cheap = || {
            let info = &self.func.target[self.func.insts[value.def as usize].opcode];
            value.start >= self.block.start || matches!(info.body, Body::Pseudo) || info.remat
        };
        if moved.point < value.start || value.backing == Backing::Recipe && is_cheap() {
            self.values[moved.value].reads = MANY_READS;
        } else {
            self.read(moved);
        }
    }

    #[inline]
    fn read(&mut self, read: Use) {
        self.keep_alive(read.value, read.point);
        self.push(read);
    }

    #[inline]
    fn keep_alive(&mut self, id: VReg, point: Point) {
        let value = &mut self.values[id];
        value.end = value.end.max(point + 1);
        value.reads = value.reads.saturating_add(1);
        if value.start < self.block.start {
            if std::mem::replace(&mut value.global, 0) == NONE {
                self.values.globals.push(id);
            }
            self.values.global_reads.push((id, point + 1));
        }
    }

    #[inline]
    fn push(&mut self, new: Use) {
        let uses = &mut self.values.uses;
        let mut index = uses.len();
        uses.push(Use { frequency: self.frequency, ..new });
        while index > 0 && uses[index - 1].point > new.point {
            uses.swap(index - 1, index);
            index -= 1;
        }
    }
}
