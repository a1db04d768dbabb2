//! Inline assembly, which becomes one `ASSEMBLY` instruction with a program of described instructions.
//!
//! The labels of a `callbr` lie in that program too. Each sets a number there, which ordinary branches then test, so
//! later passes never see control leave from the middle of an instruction.

mod constraints;
mod operands;
mod spelling;
mod stacked;
mod template;

use self::constraints::{Direction, Place, Wanted};
use self::operands::{Seat, Seating};
use self::spelling::Placed;
use self::template::Piece;
use super::Legaliser;
use crate::asm::{Program, Reader, Step, Unwind};
use crate::error::{Error, Result};
use crate::ir::{self, AsmFlags, InlineAsm, Intrinsic, Value};
use crate::mir::{InlineAssembly, Site};
use crate::select::build::Parts;
use crate::select::graph::Id;
use crate::target::{Condition, Constraint, Op, Opcode, Operand, RegSet, Role, Symbol, SymbolKind, Ty, VReg};

/// As many as the allocator can tell apart.
const MAX_OPERANDS: usize = 120;

fn operand_at(seat: Seat) -> Operand {
    Operand::Virtual(VReg::from_u32(seat.position), Role::Use, seat.constraint)
}

impl Legaliser<'_> {
    /// Gives the result, and for a `callbr` the number of the edge to take.
    pub(super) fn lower_inline_assembly(&mut self, call: Value, asm: &InlineAsm) -> (Parts, Option<Id>) {
        self.try_assembly(call, asm).unwrap_or_else(|error| {
            self.refusal.get_or_insert(error);
            (self.undefined_parts(self.func.ty(call)), None)
        })
    }

    /// The result of an intrinsic that the target describes as assembly.
    pub(super) fn lower_assembly_intrinsic(&mut self, intrinsic: Intrinsic, call: Value) -> Option<Parts> {
        let described = self.target.facts.assembly.intrinsics.iter().find(|it| it.name == intrinsic.name())?;
        let (template, constraints) = (described.lines.join("\n"), described.constraints.to_owned());
        self.mir.frame.has_calls |= described.uses_stack;
        Some(self.lower_inline_assembly(call, &InlineAsm { template, constraints, flags: AsmFlags::SIDE_EFFECT }).0)
    }

    /// Makes the prologue save every register that the function has to preserve.
    pub(super) fn save_all_registers(&mut self, call: Value) {
        let preserved = self.mir.convention.preserved.iter().flat_map(|kept| kept.regs).copied().collect::<RegSet>();
        let clobbers = preserved - RegSet::of(self.target.facts.reserved) - self.options.pinned;
        let seating = self.new_seating(0);
        self.attach_assembly(call, Program::default(), &seating, RegSet::EMPTY, Site { clobbers, ..Site::default() });
    }

    fn new_seating(&self, operands: usize) -> Seating {
        Seating::new(Operand::imm(self.mir.assemblies.len() as i64), operands)
    }

    /// Leaves the block by the edge of a `callbr` that has this number.
    pub(super) fn follow_assembly(&mut self, reached: Id) {
        let edges = self.func.edges(self.source);
        for (number, &edge) in (1..).zip(&edges[1..]) {
            let (test, to) = (self.compare_imm(Condition::Eq, reached, number), self.destination(edge));
            self.branch_away(test, &to, 0.5 / edges.len() as f32);
        }
    }

    fn try_assembly(&mut self, call: Value, asm: &InlineAsm) -> Result<(Parts, Option<Id>)> {
        let mut wanted = self.wanted_operands(call, &asm.constraints);
        let text = self.complete_template(call, asm, &wanted)?;
        let is_second = asm.flags.intersects(AsmFlags::INTEL_DIALECT);
        let facts = &self.target.facts;
        let pieces = template::split(&text, facts.assembly.variant + i32::from(is_second), facts.asm_comment)?;
        let clobbered = constraints::clobbers(self.target, &asm.constraints)?;
        let places = self.choose_places(&wanted, clobbered)?;
        mark_named(&mut wanted, &places, &pieces)?;
        let (seating, reached) = self.seat_operands(&wanted, &places)?;

        let mut reader = Reader::new(self.target, self.module);
        reader.in_second_dialect = is_second;
        let (source, labels) = self.spell_template(&mut reader, &pieces, &wanted, &places, &seating)?;
        self.relay(&mut reader.program, &seating, true);
        reader.read(&source)?;
        let owner = format!("{}.{}", self.module.global(self.func.id).symbol_name(), self.mir.assemblies.len());
        let mut program = reader.finish(&owner, |name| self.module.find_global(name).is_some())?;
        self.check_program(&program)?;
        if let Some(reached) = reached {
            self.add_exits(&mut program, labels.into_iter(), reached)?;
        }
        self.relay(&mut program, &seating, false);

        self.mir.frame.has_calls |= asm.flags.intersects(AsmFlags::ALIGN_STACK);
        let left = self.push_stacked(&wanted, &places, &asm.constraints)?;
        self.add_assembly(call, program, &seating, clobbered)?;
        let popped = self.pop_stacked(&wanted, &places, left)?;
        let is_in_register =
            |number: &usize| wanted[*number].direction == Direction::Out && places[*number] != Place::Memory;
        let outputs = (0..wanted.len()).filter(is_in_register);
        let take = |number: usize| match places[number] {
            Place::Stacked(_) => popped[number].clone(),
            _ => self.take_output(&wanted[number], &seating.seats[number]),
        };
        Ok((outputs.flat_map(take).collect(), reached.map(|seat| seat.node)))
    }

    /// The text with its operands written in, and the labels of a `callbr`.
    fn spell_template(
        &self,
        reader: &mut Reader,
        pieces: &[Piece],
        wanted: &[Wanted],
        places: &[Place],
        seating: &Seating,
    ) -> Result<(String, Vec<Symbol>)> {
        let new_label = |place: &Place| (*place == Place::Label).then(|| reader.program.new_label());
        let (labels, mut source) = (places.iter().map(new_label).collect::<Vec<_>>(), String::new());
        for piece in pieces {
            match *piece {
                Piece::Text(text) => source.push_str(text),
                Piece::Operand(number, letter) => {
                    let place = places[number].depth(places).map_or(places[number], Place::Stacked);
                    let (wanted, seat) = (&wanted[number], seating.seats[number].first().copied());
                    let operand = Placed { number, wanted, place, seat, label: labels[number] };
                    source += &self.spell(reader, &operand, letter)?;
                }
            }
        }
        Ok((source, labels.into_iter().flatten().collect()))
    }

    /// The template, and after it the instructions that read the flags into outputs.
    fn complete_template(&self, call: Value, asm: &InlineAsm, wanted: &[Wanted]) -> Result<String> {
        let rules = &self.target.facts.assembly;
        let unsupported = match () {
            _ if wanted.len() > MAX_OPERANDS => "so many operands",
            _ if asm.flags.intersects(AsmFlags::UNWIND) && self.func.opcode(call) == ir::Opcode::Invoke => {
                "a landing pad"
            }
            _ if asm.flags.intersects(AsmFlags::INTEL_DIALECT) && rules.dialect.is_none() => "`inteldialect`",
            _ => "",
        };
        if !unsupported.is_empty() {
            return Err(Error::new(format!("inline assembly with {unsupported} is not supported on this target")));
        }
        let reads = wanted.iter().enumerate().filter_map(|(number, operand)| {
            Some(rules.read_flag?.replace("$n", &number.to_string()).replace("$c", operand.flag()?))
        });
        Ok(reads.fold(asm.template.clone(), |text, read| text + "\n" + &read))
    }

    /// Also gives the output that tells which label of a `callbr` was reached.
    fn seat_operands(&mut self, wanted: &[Wanted], places: &[Place]) -> Result<(Seating, Option<Seat>)> {
        let mut seating = self.new_seating(wanted.len());
        let seated = || wanted.iter().enumerate().filter(|&(number, _)| places[number].depth(places).is_none());
        for (number, operand) in seated() {
            seating.seats[number] = self.seat_output(&mut seating, operand, places[number])?;
        }
        let mut reached = None;
        if places.contains(&Place::Label) {
            let (node, class) = (self.given(Ty::I32), self.usual_class(Ty::I32)?);
            reached = Some(self.seat(&mut seating, node, Role::Def, Constraint::Class(class))?);
        }
        for (number, operand) in seated() {
            if operand.direction == Direction::In || places[number] == Place::Memory {
                seating.seats[number] = self.seat_input(&mut seating, operand, places[number])?;
            }
        }
        if seating.extras.len() > MAX_OPERANDS {
            return Err(Error::new("inline assembly needs more registers than there are"));
        }
        Ok((seating, reached))
    }

    /// Copies inputs to the reserved registers that they asked for, or outputs from them.
    fn relay(&self, program: &mut Program, seating: &Seating, inputs: bool) {
        for &(seat, register, _) in seating.relayed.iter().filter(|relayed| (relayed.2 == Role::Use) == inputs) {
            let mut operands = [operand_at(seat), Operand::Reg(register)];
            operands.rotate_left(inputs.into());
            if let Some(storage) = self.can.storage(self.ty(seat.node)) {
                program.push(storage.copy, &operands);
            }
        }
    }

    fn check_program(&self, program: &Program) -> Result<()> {
        let refusal = program.steps.iter().find_map(|step| match step {
            Step::Unwind(Unwind::Start | Unwind::End | Unwind::SignalFrame) => Some("a frame description of its own"),
            Step::Bytes(bytes) if bytes.len() % self.target.facts.inst_align as usize != 0 => {
                Some("data that leaves instructions misaligned")
            }
            _ => None,
        });
        match refusal.or(program.sections.iter().any(|it| it.is_code()).then_some("code in another section")) {
            Some(what) => Err(Error::new(format!("{what} is not supported in inline assembly"))),
            None => Ok(()),
        }
    }

    fn add_exits(&self, program: &mut Program, labels: impl Iterator<Item = Symbol>, reached: Seat) -> Result<()> {
        let facts = &self.target.facts;
        let set = facts.assembly.set_number.ok_or_else(|| Error::new("`callbr` is not supported on this target"))?;
        let end = program.new_label();
        program.push(set, &[operand_at(reached), Operand::imm(0)]);
        for (number, label) in (1..).zip(labels) {
            program.push(facts.jump, &[self.target.symbol_operand(facts.jump, end, 0)]);
            program.steps.push(Step::Label(label.index));
            program.push(set, &[operand_at(reached), Operand::imm(number)]);
        }
        program.steps.push(Step::Label(end.index));
        Ok(())
    }

    fn add_assembly(&mut self, call: Value, program: Program, seating: &Seating, named: RegSet) -> Result<()> {
        let (target, reserved) = (self.target, RegSet::of(self.target.facts.reserved));
        self.check_room(seating, named)?;
        self.keep_nodes_alive(&seating.unnamed);
        let is_empty = program.steps.is_empty() && program.sections.is_empty() && program.attributes.is_empty();
        if is_empty && seating.extras.len() == 1 && named.is_empty() {
            return Ok(());
        }
        let claimed = named | seating.fixed;
        let calls = |step: &Step| matches!(*step, Step::Inst(opcode, _) if target[opcode].is_call);
        // A global may be reached through a pointer that only a function with calls sets up.
        let is_global =
            |operand: &Operand| matches!(*operand, Operand::Symbol(_, it, _) if it.kind == SymbolKind::Global);
        let returns_twice = self.func.intrinsic(call) == Some(Intrinsic::EhSjljSetjmp);
        let frame = &mut self.builder.mir.frame;
        frame.calls_returns_twice |= returns_twice;
        frame.has_calls |= claimed.contains(target.facts.stack.return_address)
            || program.steps.iter().any(calls)
            || (target.facts.stack.global_pointer.is_some() && program.operands.iter().any(is_global));
        let lost = if returns_twice { RegSet(u128::MAX >> (128 - target.registers.len())) } else { named };
        let (clobbers, scratch) = (lost - reserved, named - seating.fixed - reserved);
        let site = Site { clobbers, scratch, returns_twice, ..Site::default() };
        self.attach_assembly(call, program, seating, claimed - reserved, site);
        Ok(())
    }

    fn attach_assembly(&mut self, call: Value, program: Program, seating: &Seating, claimed: RegSet, site: Site) {
        let (site, span) = (self.mir.sites.push(site), self.func.span(call));
        self.mir.assemblies.push(InlineAssembly { program, claimed, span });
        let first = self.graph.extras.len();
        self.graph.extras.extend_from_slice(&seating.extras);
        self.attach(Op::Pseudo, Id::NONE, Opcode::ASSEMBLY, first, Some(site));
    }
}

/// Naming a tied input names its output too.
fn mark_named(wanted: &mut [Wanted], places: &[Place], pieces: &[Piece]) -> Result<()> {
    for piece in pieces {
        let Piece::Operand(number, _) = *piece else { continue };
        let output = if let Some(&Place::Tied(output)) = places.get(number) { output } else { number };
        for number in [number, output] {
            let missing = || Error::new(format!("the inline assembly has no operand ${number}"));
            wanted.get_mut(number).ok_or_else(missing)?.is_named = true;
        }
    }
    Ok(())
}
