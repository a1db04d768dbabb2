//! A function's own side of its convention: arguments in, results out, and the variadic tail.

use smallvec::SmallVec;

use super::signature::Arguments;
use super::variadic::unnamed_registers;
use super::{Legaliser, profiling};
use crate::ir::{Intrinsic, ParamFlags, Value};
use crate::mir::SlotPlace;
use crate::select::build::{Argument, Assigner, Parts, Place};
use crate::select::graph::{Extra, Id};
use crate::target::{Constraint, Op, Opcode, PReg, Role, Ty};

#[derive(Default)]
pub struct Entry {
    /// Where the result goes, if it is too large for registers.
    pub result_memory: Option<Id>,
    /// That, or an `sret` argument.
    pub result_pointer: Option<Id>,
    /// How much stack the caller set aside for arguments.
    pub argument_bytes: u32,
    /// What `va_start` stores.
    pub va_fields: SmallVec<Id, 5>,
    /// The registers that may hold the variadic tail, if anything reads that.
    pub unnamed: Vec<(PReg, Id)>,
}

/// The registers that hold arguments on entry, and their nodes.
pub struct Arrivals(SmallVec<(PReg, Id), 16>);

impl Arrivals {
    pub fn of(&self, register: PReg) -> Id {
        self.0.iter().find(|arrival| arrival.0 == register).expect("every place has an arrival").1
    }
}

impl Legaliser<'_> {
    fn has_call(&self, wanted: impl Fn(&crate::ir::CallInfo) -> bool) -> bool {
        let func = self.func;
        func.blocks()
            .flat_map(|block| func.insts(block))
            .any(|inst| func.opcode(inst).is_call() && wanted(func.call_info(inst)))
    }

    pub(super) fn receive_arguments(&mut self) {
        let (func, global) = (self.func, self.module.global(self.func.id));
        let (signature, convention) = (self.module.types.signature(global.ty), self.convention(global.convention));
        self.mir.convention = convention;
        if !global.linkage.is_local() {
            self.check_shared_signature(signature);
        }
        let mut groups = Arguments::new();
        self.describe(convention, signature.result, global.result_attrs, &mut groups);
        let returns_in_memory = self.result_registers(convention, &groups).is_none();
        groups.clear();
        groups.extend(returns_in_memory.then(|| Self::result_pointer(convention)));
        for (index, &ty) in signature.params.iter().enumerate() {
            self.describe(convention, ty, global.param_attrs(index), &mut groups);
        }
        if self.refusal.is_some() {
            return;
        }
        let assigner = self.assign_arguments(convention, &groups);
        self.entry.argument_bytes = assigner.stack_bytes(signature.variadic);
        let starts_varargs = signature.variadic && self.has_call(|call| call.intrinsic == Some(Intrinsic::VaStart));
        let reads_varargs = starts_varargs || (signature.variadic && self.has_call(|call| self.must_jump(call)));
        let unnamed = reads_varargs.then(|| unnamed_registers(&self.target.facts.varargs, &assigner));
        let (unnamed, first_new) = (unnamed.as_deref().unwrap_or_default(), self.graph.nodes.next_key());
        let arrivals = self.define_arrivals(&groups, &assigner, unnamed);
        self.entry.unnamed.extend(unnamed.iter().map(|&(_, register)| (register, arrivals.of(register))));
        let passed = self.collect_arguments(&groups, &assigner, &arrivals);
        if starts_varargs {
            self.save_variadic_registers(&assigner, &arrivals);
        }
        let mut passed = &passed[..];
        if returns_in_memory {
            (self.entry.result_memory, self.entry.result_pointer, passed) =
                (Some(passed[0]), Some(passed[0]), &passed[1..]);
        }
        for (index, argument) in func.args().enumerate() {
            let attrs = global.param_attrs(index);
            let parts = self.take_passed(func.ty(argument), attrs, &mut passed);
            if attrs.has(ParamFlags::SRET) {
                self.entry.result_pointer = Some(parts[0]);
            }
            self.define_tracked(argument, parts, first_new);
        }
        self.call_profiler(profiling::AT_ENTRY);
    }

    fn define_arrivals(&mut self, groups: &[Argument], assigner: &Assigner, unnamed: &[(Ty, PReg)]) -> Arrivals {
        let mut registers = SmallVec::<(Ty, PReg), 16>::new();
        for (&ty, place) in groups.iter().flat_map(|group| &group.parts).zip(&assigner.places) {
            match *place {
                Place::Register(register) => registers.push((ty, register)),
                Place::UpperHalf(register) => {
                    registers.retain(|low| low.1 != register);
                    registers.push((Ty::I64, register));
                }
                Place::Pair(low, high) => registers.extend([(Ty::I64, low), (Ty::I64, high)]),
                Place::Copy { registers: words, .. } => {
                    registers.extend(words.iter().map(|&register| (Ty::I64, register)))
                }
                Place::Stack(_) => {}
            }
        }
        registers.extend(unnamed);
        let arrive = |(ty, register)| (register, self.arriving_in(ty, Constraint::Fixed(register)));
        let arrivals = Arrivals(registers.into_iter().map(arrive).collect());
        let output = |&(register, node): &(PReg, Id)| Extra::Output(node, Role::Def, Constraint::Fixed(register));
        self.pseudo(Opcode::INCOMING, arrivals.0.iter().map(output));
        arrivals
    }

    /// The value of type `ty` that starts `shift` bits up in a register's node.
    fn part_of_word(&mut self, ty: Ty, word: Id, shift: i64) -> Id {
        if self.ty(word).bytes() == ty.bytes() {
            return self.bitcast(ty, word);
        }
        let shifted = self.binary_imm(Op::Lshr, word, shift);
        let half = self.resize(shifted, Ty::I32, false);
        self.bitcast(ty, half)
    }

    fn collect_arguments(&mut self, groups: &[Argument], assigner: &Assigner, arrivals: &Arrivals) -> Parts {
        // A tail call that passes stack arguments overwrites this function's own.
        let keeps_arguments = assigner.uses_stack && !self.has_call(|call| self.must_jump(call));
        let parts = groups.iter().flat_map(|group| group.parts.iter().map(move |&ty| (ty, group)));
        let receive = |((ty, group), &place): ((Ty, &Argument), &Place)| match place {
            Place::Register(register) => self.part_of_word(ty, arrivals.of(register), 0),
            Place::UpperHalf(register) => self.part_of_word(ty, arrivals.of(register), 32),
            Place::Pair(low, high) => self.through_memory(ty, &[arrivals.of(low), arrivals.of(high)]),
            Place::Stack(offset) => {
                let address = self.argument_memory(offset, ty.bytes() as u64, true);
                let value = self.load(ty, address);
                let home = self.graph.stack_address(address).filter(|_| keeps_arguments).map(|(slot, _)| (value, slot));
                self.graph.homes.extend(home);
                value
            }
            Place::Copy { offset, registers } => {
                let size = group.byval.unwrap_or(0).next_multiple_of(8);
                let address = if size > registers.len() as u64 * 8 {
                    self.argument_memory(offset, size, true)
                } else {
                    self.stack_memory(size, group.align.max(8), SlotPlace::Local)
                };
                for (offset, &register) in (0..).step_by(8).zip(registers) {
                    let at = self.offset(address, offset);
                    self.store(arrivals.of(register), at);
                }
                address
            }
        };
        parts.zip(&assigner.places).map(receive).collect()
    }

    pub(super) fn lower_return(&mut self, inst: Value) {
        self.call_profiler(profiling::AT_EXIT);
        let (convention, attrs) = (self.mir.convention, self.module.global(self.func.id).result_attrs);
        let mut outgoing = SmallVec::<(Id, Constraint), 4>::new();
        if let Some(&result) = self.func.operands(inst).first() {
            let (ty, parts) = (self.func.ty(result), self.parts(result));
            if let Some(address) = self.entry.result_memory {
                self.store_value(ty, &parts, address);
            } else {
                let (mut groups, mut passed) = (Arguments::new(), Parts::new());
                self.describe(convention, ty, attrs, &mut groups);
                self.add_passed(convention, ty, attrs, &parts, &mut passed);
                let registers = self.result_registers(convention, &groups).unwrap_or_default();
                outgoing.extend(self.give_results(&passed, &registers));
            }
        }
        outgoing.extend(self.entry.result_pointer.zip(convention.sret_returned_in.map(Constraint::Fixed)));
        self.pseudo(
            Opcode::RETURN,
            outgoing.into_iter().map(|(value, register)| Extra::Input(value, Role::Use, register)),
        );
        self.end_block();
    }
}
