//! Calling conventions, and the checks on those that users define.

use crate::driver::{Options, host_or_given};
use crate::error::{Error, Result};
use crate::ir;
use crate::target::{self, ArgumentRule, Kept, Overflow, PReg, RegSet, Target, Ty};

/// How arguments are passed, and which registers a call preserves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Convention(pub(super) ir::Convention);

/// A convention as data. Registers go by their full names, such as `rbx`, `x19` or `r14`.
///
/// Arguments that find no register go on the stack. A convention passes integers, pointers and floats.
#[derive(Clone, Copy, Debug, Default)]
pub struct ConventionRules<'a> {
    /// The registers for arguments, in order. Each argument takes the next one that can hold its type.
    pub arguments: &'a [&'a str],
    /// The same for the result.
    pub results: &'a [&'a str],
    /// The registers that a call leaves as they were. The frame pointer is always one.
    pub preserved: &'a [&'a str],
}

/// The types that share registers, the widest last.
const BANKS: [&[Ty; 2]; 2] = [&[Ty::I32, Ty::I64], &[Ty::F32, Ty::F64]];

impl Convention {
    /// The platform's own, which Rust calls `extern "C"`.
    pub const C: Convention = Convention(ir::Convention::C);
    /// For patchpoints only: the arguments and the result are in any registers, and the others are preserved.
    pub const ANY_REGISTER: Convention = Convention(ir::Convention::ANY_REG);

    /// Defines a convention for the host. It lasts as long as the process, so define each one once.
    pub fn define(rules: &ConventionRules<'_>) -> Result<Convention> {
        let target = host_or_given(&Options::default())?;
        let facts = &target.facts;
        let [arguments, results, mut preserved] = [
            registers(target, rules.arguments)?,
            registers(target, rules.results)?,
            registers(target, rules.preserved)?,
        ];
        let by_calls = RegSet::of(facts.patching.scratch) | facts.stack.scratch.into_iter().collect();
        let by_frames = RegSet::of(&[facts.stack.frame_pointer, facts.stack.base_pointer]);
        let refuse = |register: PReg, cause| Err(Error::new(format!("the register {} {cause}", target[register].name)));
        for &register in arguments.iter().chain(&results).chain(&preserved) {
            if facts.reserved.contains(&register) || by_calls.contains(register) {
                return refuse(register, "is reserved, or is used in making a call");
            }
        }
        if let Some(&register) = arguments.iter().chain(&results).find(|&&register| by_frames.contains(register)) {
            return refuse(register, "may have to point at the frame, and can't pass a value");
        }
        if let Some(&register) = results.iter().find(|register| preserved.contains(register)) {
            return refuse(register, "can't both hold the result and be preserved");
        }
        // Frames that need these two keep them across their calls.
        preserved.extend((by_frames - RegSet::of(&preserved)).iter());
        let kept = banks(target, &preserved).map(|(types, regs)| Kept { ty: types[1], regs });
        let convention = target::Convention {
            names: &[],
            arguments: passing_rules(target, &arguments),
            results: passing_rules(target, &results),
            preserved: kept.collect::<Vec<_>>().leak(),
            sret_in: None,
            sret_returned_in: None,
            nest_in: None,
            home_area: 0,
            ..facts.c
        };
        crate::select::define_convention(target, convention).map(Convention)
    }
}

fn holds(target: &Target, types: &[Ty; 2], register: PReg) -> bool {
    target.storage(types[1]).is_some_and(|storage| target[storage.class].members.contains(register))
}

fn registers(target: &Target, names: &[&str]) -> Result<Vec<PReg>> {
    let mut registers = Vec::new();
    for name in names {
        let found = target.register_named(name).filter(|&it| BANKS.iter().any(|types| holds(target, types, it)));
        let unknown = || Error::new(format!("{} has no integer or float register `{name}`", target.facts.triple));
        let register = found.ok_or_else(unknown)?;
        if registers.contains(&register) {
            return Err(Error::new(format!("the register `{name}` is listed twice")));
        }
        registers.push(register);
    }
    Ok(registers)
}

/// The registers of each bank that has some.
fn banks(target: &Target, registers: &[PReg]) -> impl Iterator<Item = (&'static [Ty; 2], &'static [PReg])> {
    let members = move |types| registers.iter().copied().filter(|&it| holds(target, types, it)).collect::<Vec<_>>();
    BANKS.into_iter().map(move |types| (types, &*members(types).leak())).filter(|bank| !bank.1.is_empty())
}

fn passing_rules(target: &Target, registers: &[PReg]) -> &'static [ArgumentRule] {
    let rule = |(types, regs): (&'static [Ty; 2], _)| ArgumentRule {
        types,
        regs,
        when_full: Overflow::SkipRule,
        named_only: false,
        even_pairs: false,
        by_offset: false,
        takes_byval: false,
    };
    banks(target, registers).map(rule).collect::<Vec<_>>().leak()
}
