//! Numbers, symbols and arithmetic on them, with the precedence that the GNU assembler gives its operators.

use super::text::first_name;
use super::{Insert, Reader};
use crate::target::Symbol;

const MAX_NESTING: u32 = 32;
/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 3] = [&["+", "-"], &["|", "&", "^"], &["*", "/", "<<", ">>"]];

#[derive(Clone, Copy)]
pub enum Reference<'t> {
    Named(&'t str),
    Numbered { number: &'t str, is_ahead: bool },
    Inserted(Symbol),
    Here,
}

/// A number, a symbol and an offset, or the distance between two symbols.
#[derive(Clone, Copy)]
pub struct Sum<'t> {
    pub symbol: Option<Reference<'t>>,
    pub minus: Option<Reference<'t>>,
    pub number: i64,
}

impl<'t> Sum<'t> {
    fn of(number: i64) -> Sum<'t> {
        Sum { symbol: None, minus: None, number }
    }

    pub fn as_number(self) -> Option<i64> {
        self.symbol.is_none().then_some(self.number)
    }

    fn apply(self, operator: &str, right: Sum<'t>) -> Option<Sum<'t>> {
        let number = match operator {
            "+" if self.symbol.is_none() => {
                return Some(Sum { number: self.number.wrapping_add(right.number), ..right });
            }
            "+" => return Some(Sum { number: self.number.wrapping_add(right.as_number()?), ..self }),
            "-" if self.symbol.is_some() && self.minus.is_none() && right.minus.is_none() => {
                return Some(Sum { minus: right.symbol, number: self.number.wrapping_sub(right.number), ..self });
            }
            "-" => return Some(Sum { number: self.number.wrapping_sub(right.as_number()?), ..self }),
            "|" => self.as_number()? | right.as_number()?,
            "&" => self.as_number()? & right.as_number()?,
            "^" => self.as_number()? ^ right.as_number()?,
            "*" => self.as_number()?.wrapping_mul(right.as_number()?),
            "/" => self.as_number()?.checked_div(right.as_number()?)?,
            "<<" => self.as_number()?.checked_shl(right.as_number()?.try_into().ok()?)?,
            _ => (self.as_number()? as u64).checked_shr(right.as_number()?.try_into().ok()?)? as i64,
        };
        Some(Sum::of(number))
    }
}

fn number(word: &str) -> Option<i64> {
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&word[2..], 16),
        [b'0', b'b' | b'B', ..] => (&word[2..], 2),
        [b'0', ..] => (word, 8),
        _ => (word, 10),
    };
    u64::from_str_radix(digits, radix).ok().map(|value| value as i64)
}

impl Reader<'_> {
    /// The expression that `text` starts with, and what follows it.
    pub(super) fn expression<'t>(&self, text: &'t str) -> Option<(Sum<'t>, &'t str)> {
        self.chain(text, 0, 0)
    }

    /// The expression that is all of `text`.
    pub(super) fn whole_expression<'t>(&self, text: &'t str) -> Option<Sum<'t>> {
        self.expression(text).filter(|(_, rest)| rest.trim().is_empty()).map(|(sum, _)| sum)
    }

    fn chain<'t>(&self, text: &'t str, level: usize, depth: u32) -> Option<(Sum<'t>, &'t str)> {
        let Some(operators) = OPERATORS.get(level) else { return self.term(text.trim_start(), depth) };
        let (mut sum, mut rest) = self.chain(text, level + 1, depth)?;
        while let Some((operator, after)) =
            operators.iter().find_map(|operator| Some((operator, rest.trim_start().strip_prefix(operator)?)))
        {
            let right;
            (right, rest) = self.chain(after, level + 1, depth)?;
            sum = sum.apply(operator, right)?;
        }
        Some((sum, rest))
    }

    fn term<'t>(&self, text: &'t str, depth: u32) -> Option<(Sum<'t>, &'t str)> {
        let first = text.chars().next().filter(|_| depth < MAX_NESTING)?;
        let rest = &text[first.len_utf8()..];
        let symbol = |reference| Sum { symbol: Some(reference), ..Sum::of(0) };
        match (first, self.insert_of(first)) {
            (_, Some(&(Insert::Symbol(inserted), _))) => Some((symbol(Reference::Inserted(inserted)), rest)),
            (_, Some(_)) => None,
            ('(', _) => {
                let (sum, rest) = self.chain(rest, 0, depth + 1)?;
                Some((sum, rest.trim_start().strip_prefix(')')?))
            }
            ('+', _) => self.term(rest.trim_start(), depth + 1),
            ('-' | '~', _) => {
                let (sum, rest) = self.term(rest.trim_start(), depth + 1)?;
                Some((Sum::of((!sum.as_number()?).wrapping_add((first == '-').into())), rest))
            }
            ('\'', _) => match rest.as_bytes() {
                &[character, b'\'', ..] => Some((Sum::of(character.into()), &rest[2..])),
                _ => None,
            },
            ('0'..='9', _) => {
                let (word, rest) = first_name(text);
                let label = word.strip_suffix(['f', 'b']).filter(|digits| digits.bytes().all(|it| it.is_ascii_digit()));
                let label = label.map(|number| symbol(Reference::Numbered { number, is_ahead: word.ends_with('f') }));
                Some((label.or_else(|| number(word).map(Sum::of))?, rest))
            }
            _ => match first_name(text) {
                ("", _) => None,
                (".", rest) => Some((symbol(Reference::Here), rest)),
                (name, _) if first != '"' && self.is_register_name(name) => None,
                (name, rest) => {
                    let constant = self.constants.get(name).map(|&number| Sum::of(number));
                    Some((constant.unwrap_or(symbol(Reference::Named(name))), rest))
                }
            },
        }
    }

    /// Whether a word can only be a register. Where registers have a prefix, it may be a symbol.
    fn is_register_name(&self, word: &str) -> bool {
        self.target.registers.iter().flat_map(|register| register.views).any(|view| view.eq_ignore_ascii_case(word))
    }
}
