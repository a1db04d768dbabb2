//! Writes the operands of inline assembly into its template.

use super::constraints::{Place, Wanted};
use super::operands::Seat;
use crate::asm::{Insert, Reader};
use crate::error::{Error, Result};
use crate::select::legalise::Legaliser;
use crate::target::{AsmBank, AsmModifier, Constraint, RegSet, Symbol};

/// An operand with all that has been decided about it.
pub struct Placed<'a> {
    pub number: usize,
    pub wanted: &'a Wanted<'a>,
    pub place: Place,
    pub seat: Option<Seat>,
    pub label: Option<Symbol>,
}

impl Legaliser<'_> {
    pub(super) fn spell(&self, reader: &mut Reader, operand: &Placed, letter: &str) -> Result<String> {
        let rules = &self.target.facts.assembly;
        let shown = match letter {
            "" => format!("${}", operand.number),
            _ => format!("${{{}:{letter}}}", operand.number),
        };
        let unknown = Error::new(format!("the modifier in `{shown}` is not supported for this operand"));
        let dialect = rules.dialect.as_ref().filter(|_| reader.in_second_dialect);
        let modifiers = || dialect.iter().flat_map(|dialect| dialect.modifiers).chain(rules.modifiers);
        // A letter that picks a view of a register means nothing to other operands.
        let is_view = !letter.is_empty() && rules.banks.iter().any(|bank| bank.modifiers.contains(&letter));
        let form = |sort: fn(&AsmModifier) -> Option<&'static str>| {
            let find = |letter| modifiers().filter(|modifier| modifier.letter == letter).find_map(sort);
            find(letter).or_else(|| (letter.is_empty() || is_view).then(|| find("").unwrap_or("{}")))
        };
        let immediate = if letter == "c" { Some("{}") } else { form(|modifier| modifier.immediate) };
        let (form, text) = match (operand.place, operand.seat, operand.label) {
            (_, _, Some(label)) => (Some("{}"), reader.insert(Insert::Symbol(label), shown)?.to_string()),
            (Place::Stacked(depth), ..) => (letter.is_empty().then_some("{}"), rules.stacked[depth].to_owned()),
            (Place::Number(number), ..) if letter == "n" => (Some("{}"), number.wrapping_neg().to_string()),
            (Place::Number(number), ..) => (immediate, number.to_string()),
            (Place::Symbol(global, offset), ..) => {
                let symbol = reader.insert(Insert::Symbol(Symbol::global(global)), shown)?;
                (immediate, if offset == 0 { symbol.to_string() } else { format!("{symbol}{offset:+}") })
            }
            (Place::Memory, Some(seat), _) => (form(|it| it.memory), self.spell_register(reader, seat, 8, "", shown)?),
            (_, Some(seat), _) => {
                let bytes = self.module.types.size(operand.wanted.ty);
                let is_own_view = self.bank_of(seat).is_some_and(|bank| bank.modifiers.contains(&letter));
                let form = form(|modifier| modifier.register).filter(|_| is_own_view || !is_view);
                (form, self.spell_register(reader, seat, bytes, letter, shown)?)
            }
            _ => return Err(unknown),
        };
        form.map(|form| form.replace("{}", &text)).ok_or(unknown)
    }

    fn bank_of(&self, seat: Seat) -> Option<&'static AsmBank> {
        let registers = match seat.constraint {
            Constraint::Class(class) => self.target[class].members,
            Constraint::Fixed(register) => RegSet::of(&[register]),
            Constraint::Tied(_) | Constraint::Anywhere => RegSet::EMPTY,
        };
        let mut banks = self.target.facts.assembly.banks.iter();
        banks.find(|bank| !(self.target[bank.registers].members & registers).is_empty())
    }

    fn spell_register(
        &self,
        reader: &mut Reader,
        seat: Seat,
        bytes: u64,
        letter: &str,
        shown: String,
    ) -> Result<String> {
        let bank =
            self.bank_of(seat).ok_or_else(|| Error::new(format!("`{shown}` is in a register that has no name")))?;
        let by_size = bank.views_by_size[bytes.clamp(1, 16).next_power_of_two().ilog2() as usize] as usize;
        let view = bank.modifiers.iter().position(|&it| it == letter && !letter.is_empty()).unwrap_or(by_size);
        match seat.constraint {
            Constraint::Class(class) => reader
                .insert(Insert::Register { position: seat.position, class, view: view as u8 }, shown)
                .map(String::from),
            Constraint::Fixed(register) => {
                let dialect = self.target.facts.assembly.dialect.as_ref().filter(|_| reader.in_second_dialect);
                let name = self.target[register].views[view];
                Ok(dialect.and_then(|dialect| name.strip_prefix(dialect.register_prefix)).unwrap_or(name).to_owned())
            }
            Constraint::Tied(_) | Constraint::Anywhere => unreachable!("such a seat has no bank"),
        }
    }
}
