//! Decides where arguments and results go, from a convention's rules.

use smallvec::SmallVec;

use crate::target::{ArgumentRule, Convention, Overflow, PReg, Ty};

/// Values that a convention places together: a scalar, the words of a wide integer, or the members of an array.
#[derive(Clone, Debug, Default)]
pub struct Argument {
    pub parts: SmallVec<Ty, 2>,
    /// In memory.
    pub align: u32,
    /// The members of an array are packed in memory, and keep their alignment in full.
    pub is_array: bool,
    /// The size of what a `byval` pointer points to.
    pub byval: Option<u64>,
    pub is_variadic: bool,
    /// A register that an attribute asks for.
    pub fixed: Option<PReg>,
}

impl Argument {
    /// One value, which is aligned to its size.
    pub fn scalar(parts: SmallVec<Ty, 2>) -> Argument {
        let size: u32 = parts.iter().map(|ty| ty.bytes()).sum();
        Argument { parts, align: size.next_power_of_two().min(16), ..Argument::default() }
    }

    #[inline]
    pub fn stack_align(&self, convention: &Convention) -> u32 {
        let has_halves = if self.is_array { self.parts[0] == Ty::F64 } else { self.parts.len() > 1 };
        let is_scalar = has_halves && self.byval.is_none();
        (if is_scalar { self.align.min(convention.max_scalar_align as u32) } else { self.align }).max(WORD)
    }
}

/// Where one part goes. Offsets count from the first stack argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(PReg),
    /// Where registers mirror the stack, the second of two floats that share a word.
    UpperHalf(PReg),
    /// Where registers mirror the stack, a value of two words.
    Pair(PReg, PReg),
    Stack(u32),
    /// A copy of a `byval` argument belongs at `offset`. Its first words are in `registers` instead.
    Copy {
        offset: u32,
        registers: &'static [PReg],
    },
}

const WORD: u32 = 8;

pub struct Assigner {
    convention: &'static Convention,
    rules: &'static [ArgumentRule],
    /// How many registers are taken, by the first register of the rules that share them.
    cursors: SmallVec<(PReg, usize), 4>,
    /// Where the next stack argument would go.
    pub stack_offset: u32,
    pub uses_stack: bool,
    pub places: SmallVec<Place, 8>,
}

impl Assigner {
    pub fn new(convention: &'static Convention, rules: &'static [ArgumentRule]) -> Assigner {
        Assigner {
            convention,
            rules,
            cursors: SmallVec::new(),
            stack_offset: 0,
            uses_stack: false,
            places: SmallVec::new(),
        }
    }

    /// How many of a list of argument registers are taken.
    pub fn taken(&self, registers: &[PReg]) -> usize {
        let rule = self.rules.iter().find(|rule| rule.regs.first() == registers.first());
        if rule.is_some_and(|rule| rule.by_offset) {
            return registers.len().min((self.stack_offset / WORD) as usize);
        }
        self.cursor(registers)
    }

    fn cursor(&self, registers: &[PReg]) -> usize {
        self.cursors.iter().find(|cursor| Some(&cursor.0) == registers.first()).map_or(0, |cursor| cursor.1)
    }

    fn set_taken(&mut self, rule: &ArgumentRule, count: usize) {
        match self.cursors.iter_mut().find(|cursor| cursor.0 == rule.regs[0]) {
            Some(cursor) => cursor.1 = count,
            None => self.cursors.push((rule.regs[0], count)),
        }
    }

    /// The bytes that a caller sets aside for the arguments so far.
    pub fn stack_bytes(&self, is_variadic: bool) -> u32 {
        let needed = (self.uses_stack || is_variadic).then(|| self.stack_offset.max(self.convention.home_area as u32));
        needed.unwrap_or(0).max(self.convention.tail_area as u32)
    }

    /// Adds a place for each part.
    pub fn assign(&mut self, argument: &Argument) {
        if let Some(register) = argument.fixed {
            return self.places.push(Place::Register(register));
        }
        let start = self.stack_offset.next_multiple_of(argument.stack_align(self.convention));
        if let Some(size) = argument.byval {
            return self.assign_copy(start, size as u32);
        }
        let (first, mut in_registers, mut rules) = (self.places.len(), 0, self.rules.iter());
        while let Some(ty) = argument.parts.get(in_registers)
            && let Some(rule) = rules.find(|rule| rule.types.contains(ty) && !(rule.named_only && argument.is_variadic))
        {
            self.take_registers(rule, argument, start, in_registers);
            in_registers = self.places.len() - first;
        }
        let has_homes = self.convention.home_area != 0;
        if in_registers == argument.parts.len() && !has_homes {
            return;
        }
        let mut end = start;
        for (index, ty) in argument.parts.iter().enumerate().skip(if has_homes { 0 } else { in_registers }) {
            if index >= in_registers {
                self.places.push(Place::Stack(end));
                self.uses_stack = true;
            }
            end += ty.bytes();
        }
        self.stack_offset = end.next_multiple_of(WORD);
    }

    /// Places the parts from `placed` on, as far as the rule allows.
    fn take_registers(&mut self, rule: &ArgumentRule, argument: &Argument, start: u32, placed: usize) {
        if rule.by_offset {
            return self.take_by_offset(rule.regs, &argument.parts, start, placed);
        }
        let mut next = self.cursor(rule.regs);
        if rule.even_pairs && argument.align >= 16 && argument.parts[placed].bytes() < 16 {
            next = next.next_multiple_of(2);
        }
        let (wanted, free) = (argument.parts.len() - placed, rule.regs.len().saturating_sub(next));
        match rule.when_full {
            Overflow::SkipRule if wanted > free => {}
            Overflow::CloseRule if wanted > free => self.set_taken(rule, rule.regs.len()),
            _ => {
                for &register in rule.regs.iter().skip(next).take(wanted) {
                    self.places.push(Place::Register(register));
                }
                self.set_taken(rule, rule.regs.len().min(next + wanted));
            }
        }
    }

    fn take_by_offset(&mut self, registers: &[PReg], parts: &[Ty], start: u32, placed: usize) {
        let size = parts[placed].bytes();
        for offset in (placed..parts.len()).map(|index| start + index as u32 * size) {
            self.places.push(match registers.get((offset / WORD) as usize..) {
                Some(&[low, high, ..]) if size > WORD => Place::Pair(low, high),
                Some(&[register, ..]) if !offset.is_multiple_of(WORD) => Place::UpperHalf(register),
                Some(&[register, ..]) if size <= WORD => Place::Register(register),
                _ => return,
            });
        }
    }

    fn assign_copy(&mut self, offset: u32, size: u32) {
        let words = size.div_ceil(WORD) as usize;
        let registers = self.rules.iter().find(|rule| rule.takes_byval).map_or(&[][..], |rule| {
            let free = &rule.regs[rule.regs.len().min((offset / WORD) as usize)..];
            &free[..free.len().min(words)]
        });
        self.places.push(Place::Copy { offset, registers });
        self.uses_stack |= registers.len() < words;
        self.stack_offset = offset.saturating_add(words as u32 * WORD);
    }
}
