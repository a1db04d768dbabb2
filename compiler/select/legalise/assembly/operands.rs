//! Brings the operands of inline assembly to their places, and takes its results from theirs.

use super::constraints::{Direction, Place, Wanted};
use crate::error::{Error, Result};
use crate::ir::Type;
use crate::select::build::Parts;
use crate::select::graph::{Extra, Id};
use crate::select::legalise::Legaliser;
use crate::target::{ClassId, Constraint, Op, Operand, PReg, RegSet, Role, Ty};

/// An operand of the `ASSEMBLY` instruction that is in a register.
#[derive(Clone, Copy)]
pub struct Seat {
    pub node: Id,
    pub position: u32,
    /// As the template sees it.
    pub constraint: Constraint,
}

/// The operands of the `ASSEMBLY` instruction, as far as they are known.
pub struct Seating {
    pub extras: Vec<Extra>,
    /// For each operand of the template, a seat for each of its parts or one for its address.
    pub seats: Vec<Vec<Seat>>,
    /// The allocator never fills or empties a reserved register, so these operands are copied to or from it.
    pub relayed: Vec<(Seat, PReg, Role)>,
    /// The registers that operands have asked for by name.
    pub fixed: RegSet,
    /// Inputs that the template has no use for.
    pub unnamed: Parts,
}

impl Seating {
    pub fn new(first: Operand, operands: usize) -> Seating {
        let (extras, seats) = (vec![Extra::Literal(first)], vec![Vec::new(); operands]);
        Seating { extras, seats, relayed: Vec::new(), fixed: RegSet::EMPTY, unnamed: Parts::new() }
    }
}

impl Legaliser<'_> {
    /// Whether values of a type are kept in such registers.
    pub(super) fn holds(&self, registers: RegSet, ty: Ty) -> bool {
        self.can.storage(ty).is_some_and(|storage| !(self.target[storage.class].members & registers).is_empty())
    }

    pub(super) fn usual_class(&self, ty: Ty) -> Result<ClassId> {
        let storage = self.can.storage(ty).ok_or_else(|| Error::new(format!("no register holds the type {ty:?}")));
        storage.map(|storage| storage.class)
    }

    /// The type and the constraint of one part of an operand.
    fn in_register(&self, operand: &Wanted, place: Place, own: Ty, parts: usize) -> Result<(Ty, Constraint)> {
        let (registers, constraint) = match place {
            Place::Fixed(register) => (RegSet::of(&[register]), Constraint::Fixed(register)),
            Place::Class(class) if operand.is_named => (self.target[class].members, Constraint::Class(class)),
            _ => return Ok((own, Constraint::Class(self.usual_class(own)?))),
        };
        let same_size = [Ty::I32, Ty::I64, Ty::F32, Ty::F64].into_iter().filter(|ty| ty.bytes() == own.bytes());
        let ty = [own].into_iter().chain(same_size).find(|&ty| self.holds(registers, ty));
        let is_whole = parts == 1 && (!operand.ty.is_vector() || own.is_vector());
        ty.filter(|_| is_whole).map(|ty| (ty, constraint)).ok_or_else(|| self.misfit(operand))
    }

    fn misfit(&self, operand: &Wanted) -> Error {
        let ty = self.module.types.display(operand.ty);
        Error::new(format!("a value of type {ty} doesn't fit the constraint `{}` of inline assembly", operand.codes))
    }

    pub(super) fn seat(&mut self, seating: &mut Seating, node: Id, role: Role, wanted: Constraint) -> Result<Seat> {
        let seat = Seat { node, position: seating.extras.len() as u32, constraint: wanted };
        let mut constraint = wanted;
        if let Constraint::Fixed(register) = wanted {
            let is_output_there = |extra: &Extra| matches!(*extra, Extra::Output(_, _, there) if there == wanted);
            let output = seating.extras.iter().position(is_output_there);
            let is_input_there = |extra: &Extra| match *extra {
                Extra::Input(_, _, Constraint::Tied(tied)) => output == Some(tied.into()),
                Extra::Input(_, _, there) => there == wanted,
                _ => false,
            };
            if seating.extras.iter().any(is_input_there) || (role != Role::Use && output.is_some()) {
                let name = self.target[register].name;
                return Err(Error::new(format!("two operands of inline assembly ask for the register {name}")));
            }
            seating.fixed.insert(register);
            if self.target.facts.reserved.contains(&register) {
                seating.relayed.push((seat, register, role));
                constraint = Constraint::Class(self.usual_class(self.ty(node))?);
            } else if let Some(output) = output {
                constraint = Constraint::Tied(output as u8);
            }
        }
        let extra = if role == Role::Use { Extra::Input } else { Extra::Output };
        seating.extras.push(extra(node, role, constraint));
        Ok(seat)
    }

    pub(super) fn seat_output(&mut self, seating: &mut Seating, operand: &Wanted, place: Place) -> Result<Vec<Seat>> {
        if operand.direction != Direction::Out || place == Place::Memory {
            return Ok(Vec::new());
        }
        let (types, role) = (self.part_types(operand.ty), if operand.is_early { Role::EarlyDef } else { Role::Def });
        let seat_part = |&own: &Ty| {
            let (ty, constraint) = self.in_register(operand, place, own, types.len())?;
            let node = self.given(ty);
            self.seat(seating, node, role, constraint)
        };
        types.iter().map(seat_part).collect()
    }

    /// Seats an input, or the address of any operand in memory.
    pub(super) fn seat_input(&mut self, seating: &mut Seating, operand: &Wanted, place: Place) -> Result<Vec<Seat>> {
        let Some(argument) = operand.argument else { return Ok(Vec::new()) };
        let mut parts = self.parts(argument);
        match place {
            Place::Number(_) | Place::Symbol(..) => return Ok(Vec::new()),
            Place::Memory if !operand.is_indirect => {
                let address = self.temporary(operand.ty);
                self.store_value(operand.ty, &parts, address);
                parts = Parts::from(&[address]);
            }
            Place::Memory => {}
            _ if operand.is_indirect => parts = self.load_value(operand.ty, parts[0], false),
            _ => {}
        }
        if let Place::Tied(output) = place {
            return self.tie(seating, operand, &parts, output);
        } else if !operand.is_named && !matches!(place, Place::Fixed(_)) {
            seating.unnamed.extend(parts);
            return Ok(Vec::new());
        }
        if place == Place::Memory
            && self.target.facts.assembly.addresses_slots
            && self.graph.stack_address(parts[0]).is_some()
        {
            let (position, constraint) = (seating.extras.len() as u32, Constraint::Class(self.usual_class(Ty::I64)?));
            seating.extras.push(Extra::Recorded(parts[0], Role::Use));
            return Ok(vec![Seat { node: parts[0], position, constraint }]);
        }
        let seat_part = |&part: &Id| {
            let (ty, constraint) = self.in_register(operand, place, self.ty(part), parts.len())?;
            let node = self.bitcast(ty, part);
            self.seat(seating, node, Role::Use, constraint)
        };
        parts.iter().map(seat_part).collect()
    }

    fn tie(&mut self, seating: &mut Seating, operand: &Wanted, parts: &[Id], output: usize) -> Result<Vec<Seat>> {
        let outputs = seating.seats.get(output).cloned().unwrap_or_default();
        let is_free = |seat: &Seat| {
            let tie = Constraint::Tied(seat.position as u8);
            matches!(seating.extras[seat.position as usize], Extra::Output(..))
                && !seating.extras.iter().any(|extra| matches!(*extra, Extra::Input(_, _, it) if it == tie))
        };
        if outputs.len() < parts.len() || !outputs.iter().all(is_free) {
            return Err(self.misfit(operand));
        }
        for (&part, seat) in parts.iter().zip(&outputs) {
            let node = self.reinterpret(self.ty(seat.node), part).ok_or_else(|| self.misfit(operand))?;
            let is_fixed = matches!(seat.constraint, Constraint::Fixed(_));
            self.seat(
                seating,
                node,
                Role::Use,
                if is_fixed { seat.constraint } else { Constraint::Tied(seat.position as u8) },
            )?;
        }
        Ok(outputs)
    }

    /// The low bits of a value, as another type.
    fn reinterpret(&mut self, ty: Ty, value: Id) -> Option<Id> {
        let word = |ty: Ty| [Ty::I32, Ty::I64].into_iter().find(|word| word.bytes() == ty.bytes());
        if ty.bytes() == self.ty(value).bytes() {
            return Some(self.bitcast(ty, value));
        }
        let own = word(self.ty(value))?;
        let bits = self.bitcast(own, value);
        let resized = self.resize(bits, word(ty)?, false);
        Some(self.bitcast(ty, resized))
    }

    /// Stores an indirect output, and gives any other.
    pub(super) fn take_output(&mut self, operand: &Wanted, seats: &[Seat]) -> Parts {
        let types = self.part_types(operand.ty);
        let mut parts: Parts = types.iter().zip(seats).map(|(&ty, seat)| self.bitcast(ty, seat.node)).collect();
        if operand.ty == Type::I1 || operand.flag().is_some() {
            parts[0] = self.binary_imm(Op::And, parts[0], 1);
        }
        let Some(address) = operand.argument else { return parts };
        let address = self.one(address);
        self.store_value(operand.ty, &parts, address);
        Parts::new()
    }

    /// Those that the allocator may turn out not to have.
    pub(super) fn kept_registers(&self) -> RegSet {
        let facts = &self.target.facts;
        RegSet::of(&[facts.stack.frame_pointer, facts.stack.base_pointer]) | RegSet::of(facts.reserved)
    }

    /// The allocator counts on there being enough registers for any one instruction.
    pub(super) fn check_room(&self, seating: &Seating, clobbers: RegSet) -> Result<()> {
        let (target, taken) = (self.target, clobbers | seating.fixed | self.kept_registers());
        let is_tied = |position: usize| {
            let is_tie = |extra: &Extra| matches!(*extra, Extra::Input(_, _, Constraint::Tied(to)) if usize::from(to) == position);
            seating.extras.iter().any(is_tie)
        };
        let demands = seating.extras.iter().enumerate().filter_map(|(position, extra)| match *extra {
            Extra::Input(_, role, Constraint::Class(class)) | Extra::Output(_, role, Constraint::Class(class)) => {
                Some((target[class].members - taken, if is_tied(position) { Role::EarlyDef } else { role }))
            }
            _ => None,
        });
        let demands: Vec<(RegSet, Role)> = demands.collect();
        let has_room = |&(room, _): &(RegSet, Role)| {
            let rivals = |but| demands.iter().filter(|&&(set, role)| role != but && (set - room).is_empty()).count();
            rivals(Role::Def).max(rivals(Role::Use)) <= room.iter().count()
        };
        if demands.iter().all(has_room) {
            Ok(())
        } else {
            Err(Error::new("inline assembly needs more registers than there are"))
        }
    }
}
