//! The variadic tail of a function's arguments: saving it for `va_start`, reading it, and passing it on whole.

use smallvec::SmallVec;

use super::Legaliser;
use super::entry::Arrivals;
use super::signature::Arguments;
use crate::ir::{ParamAttrs, Value};
use crate::mir::SlotPlace;
use crate::select::build::{Argument, Assigner, Outgoing, Parts};
use crate::select::graph::{Id, is_integer};
use crate::target::{Condition, Constraint, Op, Overflow, PReg, SavePlace, Ty, VaList, VaSource};

const WORD: i64 = 8;

/// The argument registers that the named arguments leave free.
pub fn unnamed_registers(list: &VaList, assigner: &Assigner) -> SmallVec<(Ty, PReg), 16> {
    let areas = list.areas.iter();
    areas.flat_map(|area| area.regs[assigner.taken(area.regs)..].iter().map(|&register| (area.ty, register))).collect()
}

/// The offset in a `va_list` of the first field that suits, and its index.
fn find_field(list: &VaList, suits: impl Fn(VaSource, usize) -> bool) -> Option<(i64, usize)> {
    let index = list.fields.iter().position(|field| suits(field.source, field.area as usize))?;
    Some((list.fields[..index].iter().map(|field| i64::from(field.ty.bytes())).sum(), index))
}

/// An argument that may be in a save area.
struct Saved {
    is_there: Id,
    address: Id,
}

impl Legaliser<'_> {
    pub(super) fn save_variadic_registers(&mut self, assigner: &Assigner, arrivals: &Arrivals) {
        let list = &self.target.facts.varargs;
        let sizes = || list.areas.iter().map(|area| area.regs.len() as i64 * i64::from(area.stride));
        let total = sizes().sum::<i64>() as u64;
        let saves = match list.place {
            SavePlace::InFrame => self.stack_memory(total, 16, SlotPlace::Local),
            SavePlace::InHomeSlots => self.argument_memory(0, total, true),
            SavePlace::BelowStackArguments => {
                self.mir.frame.top_bytes = total as u32;
                self.stack_memory(total, 8, SlotPlace::FromCfa(-(total as i32)))
            }
        };
        let start_of = |area: usize| sizes().take(area).sum::<i64>();
        let used_in = |area: usize| assigner.taken(list.areas[area].regs) as i64 * i64::from(list.areas[area].stride);
        for (index, area) in list.areas.iter().enumerate() {
            let offsets = (start_of(index)..).step_by(area.stride as usize);
            for (offset, &register) in offsets.zip(area.regs).skip(assigner.taken(area.regs)) {
                let at = self.offset(saves, offset);
                self.store(arrivals.of(register), at);
            }
        }
        for field in list.fields {
            let area = field.area as usize;
            let (used, start) = (used_in(area), start_of(area));
            let left = start_of(area + 1) - start - used;
            let value = match field.source {
                VaSource::AreaAddress => self.offset(saves, start),
                VaSource::AreaBytesUsed => self.int(field.ty, used),
                VaSource::MinusAreaBytesLeft => self.int(field.ty, -left),
                VaSource::FirstFreeSave if left > 0 => self.offset(saves, start + used),
                VaSource::NextStackArgument | VaSource::FirstFreeSave => {
                    self.argument_memory(assigner.stack_offset, 0, true)
                }
            };
            let value = self.offset(value, field.plus.into());
            self.entry.va_fields.push(value);
        }
    }

    pub(super) fn start_variadic_list(&mut self, list: Id) {
        if self.entry.va_fields.is_empty() {
            return self.refuse("`llvm.va_start` is called in a function that is not variadic");
        }
        let mut offset = 0;
        for field in self.entry.va_fields.clone() {
            let at = self.offset(list, offset);
            self.store(field, at);
            offset += self.ty(field).bytes() as i64;
        }
    }

    /// Adds what a `musttail` call passes on of the variadic tail. The rest of it stays on the stack, where it is.
    pub(super) fn forward_variadic_registers(&mut self, outgoing: &mut Outgoing) {
        outgoing.extend(self.entry.unnamed.iter().map(|&(register, value)| (value, Constraint::Fixed(register))));
        let Some(register) = self.target.facts.varargs.float_count_in else { return };
        // An upper bound will do.
        let floats = outgoing.iter().filter(|&&(value, _)| !is_integer(self.ty(value))).count();
        outgoing.retain(|passed| passed.1 != Constraint::Fixed(register));
        outgoing.push((self.int(Ty::I32, floats as i64), Constraint::Fixed(register)));
    }

    pub(super) fn lower_va_arg(&mut self, inst: Value) -> Parts {
        let (ty, convention, mut groups) = (self.func.ty(inst), &self.target.facts.c, Arguments::new());
        self.describe(convention, ty, ParamAttrs::default(), &mut groups);
        let is_stored_as_passed = ty.is_scalar() || (ty.is_vector() && ty.bits() == 128 && ty.scalar_bits() >= 8);
        let ([argument], true) = (&groups[..], is_stored_as_passed) else {
            return self.unsupported(&format!("`va_arg` of {}", self.module.types.display(ty)), ty);
        };
        let list = self.one(self.func.operand(inst));
        let saved = self.take_saved_argument(list, argument);
        let address = self.take_stack_argument(list, argument, saved);
        self.load_value(ty, address, false)
    }

    fn round_up(&mut self, value: Id, align: i64) -> Id {
        let padded = self.binary_imm(Op::Add, value, align - 1);
        self.binary_imm(Op::And, padded, -align)
    }

    /// Advances the count of the area that such an argument is saved in, if the list has one.
    fn take_saved_argument(&mut self, list: Id, argument: &Argument) -> Option<Saved> {
        let (facts, part) = (&self.target.facts, argument.parts[0]);
        let rule = facts.c.arguments.iter().find(|rule| rule.types.contains(&part) && !rule.named_only)?;
        let number = facts.varargs.areas.iter().position(|area| area.regs == rule.regs)?;
        let is_count = |source| matches!(source, VaSource::AreaBytesUsed | VaSource::MinusAreaBytesLeft);
        let (count_at, index) = find_field(&facts.varargs, |source, area| is_count(source) && area == number)?;
        let (area, field) = (&facts.varargs.areas[number], &facts.varargs.fields[index]);
        let counts_up = field.source == VaSource::AreaBytesUsed;
        let (base_at, _) = find_field(&facts.varargs, |source, area| {
            source == VaSource::AreaAddress && (counts_up || area == number)
        })?;
        let limit = if counts_up { field.plus + area.regs.len() as i32 * area.stride } else { 0 };

        let (count_address, base_address) = (self.offset(list, count_at), self.offset(list, base_at));
        let (count, base) = (self.load(field.ty, count_address), self.load(Ty::I64, base_address));
        let start = if rule.even_pairs && argument.align >= 16 { self.round_up(count, 16) } else { count };
        let end = self.binary_imm(Op::Add, start, argument.parts.len() as i64 * i64::from(area.stride));
        let limit = self.int(field.ty, limit.into());
        let is_there = self.set_if(Condition::Sle, end, limit);
        let test = self.test(is_there);
        let next = self.choose(test, end, if rule.when_full == Overflow::SkipRule { count } else { limit });
        self.store(next, count_address);
        let offset = self.resize(start, Ty::I64, true);
        Some(Saved { is_there, address: self.binary(Op::Add, base, offset) })
    }

    /// The argument's address. Unless it was saved, the list's pointer into the stack moves past it.
    fn take_stack_argument(&mut self, list: Id, argument: &Argument, saved: Option<Saved>) -> Id {
        let facts = &self.target.facts;
        let is_pointer = |source, _| matches!(source, VaSource::NextStackArgument | VaSource::FirstFreeSave);
        let field = self.offset(list, find_field(&facts.varargs, is_pointer).map_or(0, |field| field.0));
        let (pointer, align) = (self.load(Ty::I64, field), i64::from(argument.stack_align(&facts.c)));
        let start = if align > WORD { self.round_up(pointer, align) } else { pointer };
        let size: u32 = argument.parts.iter().map(|part| part.bytes()).sum();
        let mut outcome = [start, self.offset(start, size.next_multiple_of(WORD as u32).into())];
        if let Some(Saved { is_there, address }) = saved {
            let test = self.test(is_there);
            outcome = [self.choose(test, address, start), self.choose(test, pointer, outcome[1])];
        }
        self.store(outcome[1], field);
        outcome[0]
    }
}
