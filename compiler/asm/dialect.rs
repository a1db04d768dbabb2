//! Translates statements of a target's second dialect to its first.

use super::text::{first_word, split_operands, strip_prefix_of_any_case};
use super::{Insert, Reader, register_spelled};
use crate::target::AsmDialect;

impl Reader<'_> {
    /// The ways to spell a statement in the first dialect, the best first.
    pub(super) fn translate(&self, dialect: &AsmDialect, statement: &str) -> Vec<String> {
        let rules = &self.target.facts.assembly;
        let (mut mnemonic, mut rest) = first_word(statement);
        // A prefix is a word that an alias makes a statement of its own.
        let prefix = format!("{mnemonic};").to_ascii_lowercase();
        if rules.aliases.iter().any(|alias| alias.meant.starts_with(&prefix)) {
            rest = first_word(rest.trim_start()).1;
            mnemonic = &statement[..statement.len() - rest.len()];
        }
        let mut size = None;
        let mut translate = |operand: &str| {
            let Some((before, inside)) = operand.split_once('[') else {
                return Some(self.plain_operand(dialect, operand));
            };
            let mut suffixes = rules.suffixes.iter();
            size = size.or(suffixes.find(|suffix| strip_prefix_of_any_case(before, suffix.keyword).is_some()));
            let says_only_size = before.is_empty() || before.trim_end().to_ascii_lowercase().ends_with(" ptr");
            self.translate_address(dialect, inside.strip_suffix(']').filter(|_| says_only_size)?)
        };
        let operands: Option<Vec<String>> = split_operands(rest).into_iter().rev().map(&mut translate).collect();
        let Some(operands) = operands.map(|operands| operands.join(", ")) else { return Vec::new() };
        let endings = size.map(|size| size.letter).into_iter().chain([""]);
        endings.map(|ending| format!("{mnemonic}{ending} {operands}")).collect()
    }

    fn as_register(&self, dialect: &AsmDialect, text: &str) -> Option<String> {
        if let Some((Insert::Register { .. }, _)) = self.insert_of(text.chars().next()?) {
            return Some(text.to_owned());
        }
        register_spelled(self.target, text, false).map(|_| format!("{}{text}", dialect.register_prefix))
    }

    fn plain_operand(&self, dialect: &AsmDialect, text: &str) -> String {
        self.as_register(dialect, text).unwrap_or_else(|| {
            let is_number = self.whole_expression(text).is_some_and(|sum| sum.symbol.is_none());
            format!("{}{text}", if is_number { dialect.immediate_prefix } else { "" })
        })
    }

    fn translate_address(&self, dialect: &AsmDialect, sum: &str) -> Option<String> {
        let (mut base, mut index, mut rest) = (None, None, Vec::new());
        let sum = sum.replace('-', "+-");
        for term in sum.split('+').map(str::trim).filter(|term| !term.is_empty()) {
            let factors = term.split_once('*').map(|(left, right)| (left.trim(), right.trim()));
            let scaled = |(register, scale)| Some((self.as_register(dialect, register)?, scale));
            let indexing = match self.as_register(dialect, term).filter(|_| factors.is_none() && !term.starts_with('-'))
            {
                Some(register) if base.is_none() => {
                    base = Some(register);
                    continue;
                }
                Some(register) => Some((register, "1")),
                None => factors.and_then(|(left, right)| scaled((left, right)).or_else(|| scaled((right, left)))),
            };
            match indexing {
                Some(_) if index.is_some() => return None,
                Some(_) => index = indexing,
                None => rest.push(term),
            }
        }
        let displacement = if rest.is_empty() { "0".to_owned() } else { rest.join("+") };
        let form = match index {
            Some((index, scale)) => dialect.indexed.replace("$index", &index).replace("$scale", scale),
            None => dialect.based.to_owned(),
        };
        Some(form.replace("$base", &base.unwrap_or_default()).replace("$disp", &displacement))
    }
}
