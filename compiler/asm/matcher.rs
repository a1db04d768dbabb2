//! Matches a statement against the text that one instruction is printed with.

use super::expression::Reference;
use super::text::{is_in_word, strip_prefix_of_any_case};
use super::{Insert, Reader};
use crate::target::{
    ClassId, Constraint, FixupId, ImmediateId, ModeId, ModeInfo, Opcode, Operand, OperandKind, RegSet, Role, Symbol,
    SymbolKind, Ty, TypeSet, VReg,
};

/// Stands in an operand until the statement has matched, and its symbol is looked up.
const UNRESOLVED: Symbol = Symbol { kind: SymbolKind::Local, index: u32::MAX };

pub struct Match<'t> {
    pub opcode: Opcode,
    pub operands: Vec<Operand>,
    /// What its symbol operand refers to.
    pub symbol: Option<Reference<'t>>,
}

/// The operands of an instruction or of a mode, and where they start among the match's.
#[derive(Clone, Copy)]
struct Scope {
    kinds: &'static [OperandKind],
    first: usize,
}

/// What has to match after the present piece, given the text that is left.
type Then<'a, 'r, 't> = &'a mut dyn FnMut(&mut Matcher<'r, 't>, &'t str) -> bool;

struct Matcher<'r, 't> {
    reader: &'r Reader<'r>,
    found: Match<'t>,
    /// The size at which the instruction's immediates wrap around.
    width: Option<u32>,
}

/// Matches the start of `pattern` up to its first operand, and gives what is left of both.
pub fn match_literal<'p, 't>(mut pattern: &'p str, mut text: &'t str, optional: &str) -> Option<(&'p str, &'t str)> {
    loop {
        let (wanted, length) = match pattern.as_bytes() {
            [b'$', b'$', ..] => ('$', 2),
            [] | [b'$', ..] => return Some((pattern, text)),
            [byte, ..] => (char::from(*byte), 1),
        };
        if is_in_word(wanted) {
            text = strip_prefix_of_any_case(text, pattern.get(..1)?)?;
            pattern = &pattern[1..];
            continue;
        }
        text = match wanted {
            ' ' if text.starts_with(is_in_word) => return None,
            ' ' => text,
            _ => text.trim_start().strip_prefix(wanted).or(optional.contains(wanted).then_some(text))?,
        };
        (pattern, text) = (pattern[length..].trim_start(), text.trim_start());
    }
}

impl Reader<'_> {
    pub(super) fn match_instruction<'t>(&self, opcode: Opcode, text: &'t str, width: Option<u32>) -> Option<Match<'t>> {
        let info = &self.target[opcode];
        match_literal(info.asm, text, self.target.facts.assembly.optional).filter(|_| !info.asm.is_empty())?;
        let is_narrow = |kind: &OperandKind| matches!(*kind, OperandKind::Register(class, ..) if self.target[class].types == TypeSet(1 << Ty::I32 as u16));
        let width = width.or(info.operands.first().is_some_and(is_narrow).then_some(32));
        let found = Match { opcode, operands: vec![Operand::None; self.target.width_of(info.operands)], symbol: None };
        let mut matcher = Matcher { reader: self, found, width };
        let scope = Scope { kinds: info.operands, first: 0 };
        let mut is_done = |matcher: &mut Matcher, rest: &str| rest.trim().is_empty() && matcher.fill_implied(scope);
        matcher.sequence(info.asm, scope, text, &mut is_done).then_some(matcher.found)
    }
}

impl<'r, 't> Matcher<'r, 't> {
    fn position(&self, scope: Scope, entry: usize) -> usize {
        scope.first + self.reader.target.width_of(&scope.kinds[..entry])
    }

    fn sequence(&mut self, pattern: &str, scope: Scope, text: &'t str, then: Then<'_, 'r, 't>) -> bool {
        let target = self.reader.target;
        let Some((pattern, text)) = match_literal(pattern, text, target.facts.assembly.optional) else { return false };
        let [_, digit, ..] = *pattern.as_bytes() else { return then(self, text) };
        let entry = usize::from(digit - b'0');
        let at = self.position(scope, entry);
        let next: Then = &mut |matcher, rest| matcher.sequence(&pattern[2..], scope, rest, then);
        match scope.kinds[entry] {
            OperandKind::Register(class, ..) => {
                self.register(class, text).is_some_and(|(register, rest)| self.with(at, register, rest, next))
            }
            OperandKind::Immediate(kind) => {
                self.immediate(kind, scope.first == 0, at, text, next) || self.other_symbol(at, text, next)
            }
            OperandKind::Symbol(fixup) => self.symbol(fixup, at, text, next) || self.other_symbol(at, text, next),
            OperandKind::Address(set) => target[set].modes.iter().any(|&mode| self.address(mode, at, text, next)),
        }
    }

    /// Goes on with an operand in place. One that is printed twice has to be the same both times.
    fn with(&mut self, at: usize, operand: Operand, rest: &'t str, then: Then<'_, 'r, 't>) -> bool {
        let old = std::mem::replace(&mut self.found.operands[at], operand);
        let matches = (old == Operand::None || old == operand) && then(self, rest);
        if !matches {
            self.found.operands[at] = old;
        }
        matches
    }

    fn register(&self, class: ClassId, text: &'t str) -> Option<(Operand, &'t str)> {
        let (target, first) = (self.reader.target, text.chars().next()?);
        let info = &target[class];
        if let Some(&(Insert::Register { position, class: given, view }, _)) = self.reader.insert_of(first) {
            let candidates = target[given].members - RegSet::of(target.facts.reserved);
            let views = target[candidates.iter().next()?].views;
            let suits =
                (candidates - info.members).is_empty() && views[usize::from(view)] == views[usize::from(info.view)];
            let operand = Operand::Virtual(VReg::from_u32(position), Role::Use, Constraint::Class(given));
            return suits.then_some((operand, &text[first.len_utf8()..]));
        }
        info.order.iter().find_map(|&register| {
            let views = target[register].views;
            let own = views[usize::from(info.view)];
            // Where registers are bare numbers, their names do too.
            let names = views.iter().filter(|view| is_number(own) && !is_number(view));
            let mut rests = strip_prefix_of_any_case(text, own)
                .into_iter()
                .chain(names.filter_map(|name| strip_prefix_of_any_case(text.trim_start_matches('%'), name)));
            let rest =
                rests.find(|rest| !rest.starts_with(|next: char| next.is_ascii_alphanumeric() || next == '_'))?;
            Some((Operand::Reg(register), rest))
        })
    }

    fn immediate(
        &mut self,
        kind: ImmediateId,
        may_wrap: bool,
        at: usize,
        text: &'t str,
        then: Then<'_, 'r, 't>,
    ) -> bool {
        let info = &self.reader.target[kind];
        if !info.choices.is_empty() {
            return info.choices.iter().any(|&(value, spelling)| {
                strip_prefix_of_any_case(text, spelling)
                    .is_some_and(|rest| self.with(at, Operand::imm(value), rest, then))
            });
        }
        let Some((sum, rest)) = self.reader.expression(text) else { return false };
        let Some(number) = sum.as_number() else { return false };
        let width = self.width.filter(|&width| may_wrap && width < 64 && number >> width == 0);
        let wrapped = width.map(|width| number << (64 - width) >> (64 - width));
        let value = [number].into_iter().chain(wrapped).find(|&value| (info.fits)(value));
        value.is_some_and(|value| self.with(at, Operand::imm(value), rest, then))
    }

    fn symbol(&mut self, fixup: FixupId, at: usize, text: &'t str, then: Then<'_, 'r, 't>) -> bool {
        let read = || {
            let (before, after) = self.reader.target[fixup].asm.split_once("$sym")?;
            let (sum, rest) = self.reader.expression(match_literal(before, text, "")?.1)?;
            Some((
                sum.symbol.filter(|_| sum.minus.is_none())?,
                i32::try_from(sum.number).ok()?,
                match_literal(after, rest, "")?.1,
            ))
        };
        let Some((symbol, offset, rest)) = read().filter(|_| self.found.symbol.is_none()) else { return false };
        self.found.symbol = Some(symbol);
        let matches = self.with(at, Operand::Symbol(fixup, UNRESOLVED, offset), rest, then);
        self.found.symbol.take_if(|_| !matches);
        matches
    }

    fn other_symbol(&mut self, at: usize, text: &'t str, then: Then<'_, 'r, 't>) -> bool {
        let (fixups, opcode) = (self.reader.target.facts.assembly.fixups, self.found.opcode);
        fixups.iter().any(|fixup| fixup.instruction == opcode && self.symbol(fixup.kind, at, text, then))
    }

    fn address(&mut self, mode: ModeId, at: usize, text: &'t str, then: Then<'_, 'r, 't>) -> bool {
        let target = self.reader.target;
        let (info, scope) = (&target[mode], Scope { kinds: target[mode].operands, first: at + 1 });
        let short = target.facts.assembly.short_addresses.iter().filter_map(|form| numbered(form, info));
        [info.asm.to_owned()].into_iter().chain(short).any(|pattern| {
            let before = self.found.operands.clone();
            self.found.operands[at] = Operand::Mode(mode);
            let matches = self.fill_left_out(info, scope, &pattern) && self.sequence(&pattern, scope, text, then);
            if !matches {
                self.found.operands = before;
            }
            matches
        })
    }

    /// Gives the operands that a spelling of a mode leaves out the values that change nothing, if they have such.
    fn fill_left_out(&mut self, mode: &ModeInfo, scope: Scope, pattern: &str) -> bool {
        let mut left_out = (0..).zip(mode.operands).filter(|(entry, _)| !pattern.contains(&format!("${entry}")));
        left_out.all(|(entry, &kind)| {
            let value = i64::from(Some(entry) == mode.scale);
            self.found.operands[scope.first + usize::from(entry)] = Operand::imm(value);
            matches!(kind, OperandKind::Immediate(kind) if (self.reader.target[kind].fits)(value))
        })
    }

    /// Fills in the registers that the text doesn't show, and checks that tied ones agree.
    fn fill_implied(&mut self, scope: Scope) -> bool {
        scope.kinds.iter().enumerate().all(|(entry, &kind)| {
            let at = self.position(scope, entry);
            let operands = &mut self.found.operands;
            match (kind, operands[at]) {
                (OperandKind::Register(_, _, Constraint::Fixed(register)), Operand::None) => {
                    operands[at] = Operand::Reg(register);
                }
                (OperandKind::Register(_, _, Constraint::Tied(output)), Operand::None) => {
                    operands[at] = operands[usize::from(output)];
                }
                (OperandKind::Register(_, _, Constraint::Tied(output)), own) => {
                    return own == operands[usize::from(output)];
                }
                _ => {}
            }
            operands[at] != Operand::None
        })
    }
}

fn is_number(spelling: &str) -> bool {
    spelling.starts_with(|first: char| first.is_ascii_digit())
}

/// A short form with the numbers that a mode gives its operands, if the mode has them all.
fn numbered(form: &str, mode: &ModeInfo) -> Option<String> {
    let names = [("$base", mode.base), ("$index", mode.index), ("$scale", mode.scale), ("$disp", mode.disp)];
    let mut used = names.into_iter().filter(|(name, _)| form.contains(name));
    used.try_fold(form.to_owned(), |form, (name, entry)| Some(form.replace(name, &format!("${}", entry?))))
}
