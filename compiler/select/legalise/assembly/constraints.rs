//! Reads the constraints of inline assembly, and picks for each operand one of the places that it allows.

use crate::asm::register_spelled;
use crate::error::{Error, Result};
use crate::ir::{GlobalId, Type, Value};
use crate::select::legalise::Legaliser;
use crate::target::{ClassId, PReg, RegSet, Target, Ty};

const FLAG_PREFIX: &str = "{@cc";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    Label,
}

/// An operand as the call gives it.
pub struct Wanted<'t> {
    pub direction: Direction,
    pub is_early: bool,
    /// `argument` is the address of the value.
    pub is_indirect: bool,
    /// Alternatives are set apart by `|`.
    pub codes: &'t str,
    pub argument: Option<Value>,
    pub ty: Type,
    /// Whether the template mentions it.
    pub is_named: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Class(ClassId),
    /// The registers that a value of its type is usually kept in.
    AnyRegister,
    Fixed(PReg),
    /// Where the output with this number is.
    Tied(usize),
    Memory,
    Number(i64),
    Symbol(GlobalId, i32),
    Label,
    /// So far down the register stack.
    Stacked(usize),
}

impl Place {
    /// How far down the register stack it is, itself or through a tie.
    pub fn depth(self, all: &[Place]) -> Option<usize> {
        let place = if let Place::Tied(output) = self { *all.get(output)? } else { self };
        if let Place::Stacked(depth) = place { Some(depth) } else { None }
    }
}

impl<'t> Wanted<'t> {
    /// The condition that an output asks the flags for.
    pub fn flag(&self) -> Option<&'t str> {
        self.codes.strip_prefix(FLAG_PREFIX)?.strip_suffix('}')
    }

    fn codes_of(&self, alternative: usize) -> impl Iterator<Item = &'t str> + Clone + use<'t> {
        let mut rest = self.codes.split('|').nth(alternative).unwrap_or(self.codes);
        std::iter::from_fn(move || {
            let (start, end) = match rest.as_bytes() {
                [] => return None,
                [b'{', ..] => (0, rest.find('}')? + 1),
                [b'^', ..] => (1, 3),
                [b'@', length @ b'1'..=b'9', ..] => (2, 2 + usize::from(length - b'0')),
                all => (0, all.iter().take_while(|digit| digit.is_ascii_digit()).count().max(1)),
            };
            let code = rest.get(start..end)?;
            rest = &rest[end..];
            Some(code)
        })
    }
}

fn braced_register(target: &Target, code: &str, is_clobber: bool) -> Option<PReg> {
    register_spelled(target, code.strip_prefix('{')?.strip_suffix('}')?, is_clobber)
}

/// How far down the register stack the one is that a code names.
pub fn depth_of(target: &Target, code: &str) -> Option<usize> {
    let name = code.strip_prefix('{')?.strip_suffix('}')?;
    target.facts.assembly.stacked.iter().position(|known| known.get(1..) == Some(name))
}

pub fn clobber_codes(constraints: &str) -> impl Iterator<Item = &str> {
    constraints.split(',').filter_map(|constraint| constraint.strip_prefix('~'))
}

/// A register that isn't described never holds a value, so it may be clobbered freely.
pub fn clobbers(target: &Target, constraints: &str) -> Result<RegSet> {
    let codes = || clobber_codes(constraints);
    match codes().find(|code| target.facts.assembly.unsaved.contains(&code.trim_matches(['{', '}']))) {
        Some(code) => Err(Error::new(format!("inline assembly that clobbers `{code}` is not supported"))),
        None => Ok(codes().filter_map(|code| braced_register(target, code, true)).collect()),
    }
}

impl Legaliser<'_> {
    /// The verifier has seen to it that there is a constraint for each result and argument.
    pub(super) fn wanted_operands<'t>(&self, call: Value, constraints: &'t str) -> Vec<Wanted<'t>> {
        let (func, ty) = (self.func, self.func.ty(call));
        let results = self.module.types.as_struct(ty).map_or(std::slice::from_ref(&ty), |results| &results.fields);
        let (mut results, mut arguments) = (results.iter(), func.call_args(call).iter().enumerate());
        let operands = constraints.split_terminator(',').filter(|constraint| !constraint.starts_with('~'));
        let read = |constraint: &'t str| {
            let codes = constraint.trim_start_matches(['=', '!', '*', '&', '%']);
            let has = |mark| constraint[..constraint.len() - codes.len()].contains(mark);
            let direction = match () {
                _ if has('=') => Direction::Out,
                _ if has('!') => Direction::Label,
                _ => Direction::In,
            };
            let argument = if direction == Direction::In || has('*') { arguments.next() } else { None };
            let ty = match argument {
                Some((index, _)) if has('*') => self.module.arg_attrs(func, call, index).ty,
                Some((_, &argument)) => func.ty(argument),
                None if direction == Direction::Out => results.next().copied().unwrap_or(Type::PTR),
                None => Type::PTR,
            };
            let argument = argument.map(|(_, &argument)| argument);
            Wanted { direction, is_early: has('&'), is_indirect: has('*'), codes, argument, ty, is_named: false }
        };
        operands.map(read).collect()
    }

    /// The places of the first alternative that suits every operand.
    pub(super) fn choose_places(&mut self, operands: &[Wanted], clobbered: RegSet) -> Result<Vec<Place>> {
        let is_crowded = self.is_crowded(operands.len(), clobbered);
        let alternatives = operands.iter().map(|operand| operand.codes.split('|').count()).max().unwrap_or(1);
        let mut unmet = "";
        for alternative in 0..alternatives {
            let ties = operands.iter().flat_map(|operand| operand.codes_of(alternative));
            let ties: Vec<usize> = ties.filter_map(|code| code.parse().ok()).collect();
            let place = |(number, operand)| {
                self.place_of(operand, alternative, ties.contains(&number), is_crowded).ok_or(operand)
            };
            match operands.iter().enumerate().map(place).collect::<Result<_, &Wanted>>() {
                Ok(places) => return Ok(places),
                Err(operand) => unmet = operand.codes,
            }
        }
        Err(Error::new(format!(
            "the constraint `{unmet}` of inline assembly is not supported, or its operand doesn't fit"
        )))
    }

    /// Whether there may be too few registers for so many operands, which would need none in the frame.
    fn is_crowded(&self, operands: usize, clobbered: RegSet) -> bool {
        let free = |class: ClassId| (self.target[class].members - clobbered - self.kept_registers()).iter().count();
        self.target.facts.assembly.addresses_slots
            && self.usual_class(Ty::I64).is_ok_and(|class| free(class) < operands)
    }

    fn place_of(&mut self, operand: &Wanted, alternative: usize, is_tied_to: bool, is_crowded: bool) -> Option<Place> {
        if operand.direction == Direction::Label {
            return Some(Place::Label);
        }
        let (mut codes, rules) = (operand.codes_of(alternative), &self.target.facts.assembly);
        let is_memory = |code| matches!(code, "m" | "o" | "V" | "g" | "X") || rules.memory_codes.contains(&code);
        let memory =
            (operand.argument.is_some() && !is_tied_to && codes.clone().any(is_memory)).then_some(Place::Memory);
        let value = operand.argument.filter(|_| !operand.is_indirect);
        let constant = value.and_then(|value| codes.clone().find_map(|code| self.constant_place(code, value)));
        constant
            .or(memory.filter(|_| operand.is_indirect || is_crowded))
            .or_else(|| codes.find_map(|code| self.register_place(code, operand)))
            .or(memory)
    }

    fn constant_place(&self, code: &str, value: Value) -> Option<Place> {
        let (func, ty) = (self.func, self.func.ty(value));
        if let Some((global, offset)) = func.as_global(value) {
            return matches!(code, "i" | "s" | "X").then_some(Place::Symbol(global, offset));
        }
        let unsigned = func.as_uint(value).filter(|_| ty.is_scalar() && ty.bits() <= 64)? as i64;
        let signed = if ty == Type::I1 { unsigned } else { unsigned << (64 - ty.bits()) >> (64 - ty.bits()) };
        if matches!(code, "i" | "n" | "g" | "X") {
            return Some(Place::Number(signed));
        }
        let kind = self.target.facts.assembly.immediates.iter().find(|kind| kind.name == code)?;
        [signed, unsigned].into_iter().find(|&number| (self.target[kind.values].fits)(number)).map(Place::Number)
    }

    fn register_place(&mut self, code: &str, operand: &Wanted) -> Option<Place> {
        let target = self.target;
        let name = match code {
            "X" => return Some(Place::AnyRegister),
            "g" | "p" => "r",
            _ if operand.flag().is_some() => target.facts.assembly.read_flag.map(|_| "r")?,
            _ if code.starts_with('{') => {
                let stacked = depth_of(target, code).map(Place::Stacked);
                return stacked.or_else(|| braced_register(target, code, false).map(Place::Fixed));
            }
            _ => code,
        };
        if let Ok(output) = name.parse() {
            return (operand.direction == Direction::In).then_some(Place::Tied(output));
        }
        let own = self.part_types(operand.ty).first().copied();
        let classes = || target.facts.assembly.classes.iter().filter(|it| it.name == name).map(|it| it.registers);
        let class = classes().find(|&class| own.is_some_and(|ty| self.holds(target[class].members, ty)));
        let class = class.or(classes().next())?;
        Some(if let [only] = *target[class].order { Place::Fixed(only) } else { Place::Class(class) })
    }
}
