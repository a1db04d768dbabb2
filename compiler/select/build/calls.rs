//! Moves arguments and results to and from the places that a convention gives them.

use smallvec::SmallVec;

use super::{Argument, Assigner, Builder, Parts, Place};
use crate::mir::{Site, SiteId, SlotPlace};
use crate::select::graph::{Extra, Id, is_integer};
use crate::target::{Constraint, Convention, Op, Opcode, Operand, RegSet, Role, Ty};

/// Values, and the registers that they have to be in.
pub type Outgoing = SmallVec<(Id, Constraint), 8>;
pub type ResultRegisters = SmallVec<(Ty, Constraint), 4>;

/// Stands for the register of a result that goes by `put_result` and `take_result`.
const STACKED: Constraint = Constraint::Anywhere;
/// As many as a complex number has.
const MAX_STACKED_RESULTS: usize = 2;

#[derive(Clone, Copy)]
pub enum CallTarget {
    /// A `symbol` node, or an address.
    Function(Id),
    Tail(Id),
    /// A pseudo, with its own operand if it has one.
    Pseudo(Opcode, Option<Operand>),
}

impl Builder<'_> {
    /// The type that a value has in a register, which may be of another bank than its own.
    fn type_in(&self, ty: Ty, register: Constraint) -> Ty {
        match (register, self.can.storage(ty)) {
            (Constraint::Fixed(register), Some(storage))
                if !is_integer(ty) && !self.target[storage.class].members.contains(register) && ty.bytes() <= 8 =>
            {
                if ty.bytes() == 4 { Ty::I32 } else { Ty::I64 }
            }
            _ => ty,
        }
    }

    /// A `given` node for a value of type `ty` that arrives in a register. Bitcast it to `ty` after its definition.
    pub fn arriving_in(&mut self, ty: Ty, register: Constraint) -> Id {
        self.given(self.type_in(ty, register))
    }

    pub fn leaving_in(&mut self, value: Id, register: Constraint) -> (Id, Constraint) {
        (self.bitcast(self.type_in(self.ty(value), register), value), register)
    }

    /// The address of a stack argument of this function, or of one that it calls.
    pub fn argument_memory(&mut self, offset: u32, size: u64, is_own: bool) -> Id {
        let offset = self.target.facts.stack.linkage + offset as i32;
        let place = if is_own { SlotPlace::FromCfa(offset) } else { SlotPlace::Outgoing(offset) };
        self.stack_memory(size, 8, place)
    }

    pub fn assign_arguments(&self, convention: &'static Convention, arguments: &[Argument]) -> Assigner {
        let mut assigner = Assigner::new(convention, convention.arguments);
        arguments.iter().for_each(|argument| assigner.assign(argument));
        assigner
    }

    /// Stores the stack arguments, and gives the rest. `values` has a node for each part. A tail call's stack arguments
    /// go where this function's own are.
    pub fn pass_arguments(
        &mut self,
        convention: &'static Convention,
        arguments: &[Argument],
        values: &[Id],
        is_variadic: bool,
        is_tail: bool,
    ) -> Outgoing {
        let assigner = self.assign_arguments(convention, arguments);
        if !is_tail {
            self.mir.frame.outgoing_bytes = self.mir.frame.outgoing_bytes.max(assigner.stack_bytes(is_variadic));
        }
        let owners = arguments.iter().flat_map(|argument| argument.parts.iter().map(move |_| argument));
        let mut outgoing = Outgoing::new();
        for (index, ((&value, &place), argument)) in values.iter().zip(&assigner.places).zip(owners).enumerate() {
            match place {
                Place::Register(register) => outgoing.push(self.leaving_in(value, Constraint::Fixed(register))),
                Place::UpperHalf(register) => {
                    outgoing.retain(|low| low.1 != Constraint::Fixed(register));
                    outgoing.push((self.join_halves(values[index - 1], value), Constraint::Fixed(register)));
                }
                Place::Pair(low, high) => {
                    outgoing.extend(self.split_wide_register(value).into_iter().zip([low, high].map(Constraint::Fixed)))
                }
                Place::Stack(offset) => {
                    let address = self.argument_memory(offset, self.ty(value).bytes() as u64, is_tail);
                    self.store(value, address);
                }
                Place::Copy { offset, registers } => {
                    let size = argument.byval.unwrap_or(0);
                    if size > registers.len() as u64 * 8 {
                        let address = self.argument_memory(offset, size, is_tail);
                        self.copy(address, value, size);
                    }
                    for (start, &register) in (0..).step_by(8).zip(registers) {
                        let address = self.offset(value, start as i64);
                        let word = self.load_bytes(Ty::I64, address, (size - start).min(8) as u32, false);
                        outgoing.push((word, Constraint::Fixed(register)));
                    }
                }
            }
        }
        if let Some(register) = self.target.facts.varargs.float_count_in.filter(|_| is_variadic) {
            let floats = outgoing.iter().filter(|&&(value, _)| !is_integer(self.ty(value))).count();
            outgoing.push((self.int(Ty::I32, floats as i64), Constraint::Fixed(register)));
        }
        outgoing
    }

    fn join_halves(&mut self, low: Id, high: Id) -> Id {
        let [low, high] = [low, high].map(|half| {
            let bits = self.bitcast(Ty::I32, half);
            self.resize(bits, Ty::I64, false)
        });
        let high = self.binary_imm(Op::Shl, high, 32);
        self.binary(Op::Or, low, high)
    }

    /// The register of each part of a result, unless it has to be returned in memory.
    pub fn result_registers(&self, convention: &'static Convention, result: &[Argument]) -> Option<ResultRegisters> {
        let mut assigner = Assigner::new(convention, convention.results);
        let is_stacked = |ty: Ty| self.can.is_legal(Op::TakeResult, ty, ty);
        let assigned = result.iter().filter(|group| group.parts.first().is_some_and(|&ty| !is_stacked(ty)));
        assigned.for_each(|group| assigner.assign(group));
        let (mut places, mut stack) = (assigner.places.iter(), 0..MAX_STACKED_RESULTS);
        let register = |&ty: &Ty| match (!is_stacked(ty)).then(|| places.next()) {
            None => stack.next().map(|_| (ty, STACKED)),
            Some(Some(&Place::Register(register))) => Some((ty, Constraint::Fixed(register))),
            _ => None,
        };
        result.iter().flat_map(|group| &group.parts).map(register).collect()
    }

    /// Makes the parts of a result ready, and gives those that go in registers.
    pub fn give_results(&mut self, values: &[Id], results: &[(Ty, Constraint)]) -> Outgoing {
        let placed = || values.iter().zip(results).map(|(&value, result)| (value, result.1));
        for (value, _) in placed().rev().filter(|&(_, place)| place == STACKED) {
            self.required(Op::PutResult, Ty::Void, &[value]);
        }
        placed().filter(|&(_, place)| place != STACKED).map(|(value, place)| self.leaving_in(value, place)).collect()
    }

    /// The parts of a call's result, from the nodes that [`Self::finish_call`] gave.
    pub fn take_results(&mut self, outputs: &[Id], results: &[(Ty, Constraint)]) -> Parts {
        let mut outputs = outputs.iter();
        let take = |&(ty, place): &(Ty, Constraint)| match (place != STACKED).then(|| outputs.next()).flatten() {
            Some(&output) => self.bitcast(ty, output),
            None => self.required(Op::TakeResult, ty, &[]),
        };
        results.iter().map(take).collect()
    }

    pub fn call_site(&mut self, convention: &'static Convention) -> SiteId {
        let known = self.scratch.last_call.take().filter(|last| std::ptr::eq(last.0, convention));
        let last = known.unwrap_or_else(|| (convention, self.plain_site(convention)));
        self.mir.sites.push(self.scratch.last_call.insert(last).1.clone())
    }

    fn plain_site(&self, convention: &Convention) -> Site {
        let mut clobbers = RegSet(u128::MAX >> (128 - self.target.registers.len()));
        let mut half_clobbers = RegSet::EMPTY;
        for kept in convention.preserved {
            let registers = RegSet::of(kept.regs);
            clobbers = clobbers - registers;
            if kept.ty == Ty::F64 {
                half_clobbers |= registers;
            }
        }
        let clobbers = clobbers - RegSet::of(self.target.facts.reserved);
        Site { clobbers, half_clobbers, ..Site::default() }
    }

    /// Adds the call itself, and gives the nodes that it defines.
    pub fn finish_call(
        &mut self,
        callee: CallTarget,
        outgoing: &[(Id, Constraint)],
        results: &[(Ty, Constraint)],
        site: SiteId,
        recorded: &[Extra],
    ) -> Parts {
        let first = self.graph.extras.len();
        let (op, address, opcode) = match callee {
            CallTarget::Function(address) => (Op::Call, address, Opcode::UNDEFINED),
            CallTarget::Tail(address) => (Op::TailCall, address, Opcode::UNDEFINED),
            CallTarget::Pseudo(opcode, operand) => {
                self.graph.extras.extend(operand.map(Extra::Literal));
                (Op::Pseudo, Id::NONE, opcode)
            }
        };
        let results = results.iter().filter(|result| result.1 != STACKED);
        let outputs: Parts = results.clone().map(|&(ty, register)| self.arriving_in(ty, register)).collect();
        let extras = &mut self.graph.extras;
        extras.extend(outputs.iter().zip(results).map(|(&output, result)| Extra::Output(output, Role::Def, result.1)));
        extras.extend(outgoing.iter().map(|&(value, register)| Extra::Input(value, Role::Use, register)));
        extras.extend_from_slice(recorded);
        self.mir.frame.has_calls |= op != Op::TailCall;
        self.attach(op, address, opcode, first, Some(site));
        outputs
    }
}
