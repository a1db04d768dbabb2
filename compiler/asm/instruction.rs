//! Finds the described instruction that a statement means: as it stands, with a suffix, or through an alias.

use super::Reader;
use super::matcher::{Match, match_literal};
use super::text::{find_outside, first_word};
use crate::error::{Error, Result};
use crate::target::{AsmAlias, Opcode, Operand, SymbolKind};

/// How many aliases may lead to each other.
const MAX_ALIASES: u32 = 3;

/// What an alias means, if it matches a statement.
fn rewrite(alias: &AsmAlias, statement: &str, optional: &str) -> Option<String> {
    let (mut pattern, mut text) = match_literal(alias.written, statement, optional)?;
    let mut operands = [""; 10];
    while let [_, digit, after @ ..] = pattern.as_bytes() {
        let end = after.first().map_or(Some(text.len()), |&next| find_outside(text, next.into()));
        let (operand, rest) = text.split_at(end.filter(|&end| end > 0)?);
        operands[usize::from(digit - b'0')] = operand.trim();
        (pattern, text) = match_literal(&pattern[2..], rest, optional)?;
    }
    if !text.trim().is_empty() {
        return None;
    }
    let (mut meant, mut rest) = (String::new(), alias.meant);
    while let Some((literal, after)) = rest.split_once('$') {
        let operand = after.chars().next()?.to_digit(10).map_or("$", |number| operands[number as usize]);
        meant.extend([literal, operand]);
        rest = &after[1..];
    }
    Some(meant + rest)
}

impl Reader<'_> {
    pub(super) fn instruction(&mut self, statement: &str) -> Result<()> {
        let spellings = match &self.target.facts.assembly.dialect {
            Some(dialect) if self.in_second_dialect => self.translate(dialect, statement),
            _ => vec![statement.to_owned()],
        };
        for spelling in spellings {
            if self.try_statement(&spelling, MAX_ALIASES)? {
                return Ok(());
            }
        }
        let (triple, shown) = (self.target.facts.triple, self.shown(statement));
        Err(Error::new(format!("the instruction `{shown}` is not described for {triple}"))
            .help("cairn assembles only the instructions and operands that the target's .td files describe"))
    }

    /// Appends a statement if it has a meaning, and says so.
    fn try_statement(&mut self, statement: &str, aliases_left: u32) -> Result<bool> {
        if let Some(found) = self.find(statement) {
            return self.append(found).map(|()| true);
        }
        let (rules, (mnemonic, operands)) = (&self.target.facts.assembly, first_word(statement));
        let longer: Vec<String> =
            rules.suffixes.iter().map(|it| format!("{mnemonic}{}{operands}", it.letter)).collect();
        let mut found: Vec<Match> = longer.iter().filter_map(|statement| self.find(statement)).collect();
        if found.len() > 1 {
            return Err(Error::new(format!("the instruction `{}` doesn't say its size", self.shown(statement))));
        } else if let Some(found) = found.pop() {
            return self.append(found).map(|()| true);
        }
        let aliases = rules.aliases.iter().filter(|_| aliases_left > 0);
        for meant in aliases.filter_map(|alias| rewrite(alias, statement, rules.optional)) {
            if self.try_all(&meant, aliases_left - 1)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Appends several statements, or none of them.
    fn try_all(&mut self, statements: &str, aliases_left: u32) -> Result<bool> {
        let steps = self.program.steps.len();
        for statement in statements.split(';') {
            if !self.try_statement(statement.trim(), aliases_left)? {
                self.program.steps.truncate(steps);
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn find<'t>(&self, statement: &'t str) -> Option<Match<'t>> {
        let mnemonic = first_word(statement).0.to_ascii_lowercase();
        let suffix = self.target.facts.assembly.suffixes.iter().find(|suffix| mnemonic.ends_with(suffix.letter));
        let mut opcodes = (0..self.target.instructions.len() as u16).map(Opcode);
        opcodes.find_map(|opcode| self.match_instruction(opcode, statement, suffix.map(|suffix| suffix.width as u32)))
    }

    fn append(&mut self, Match { opcode, mut operands, symbol }: Match) -> Result<()> {
        if let Some(reference) = symbol {
            let resolved = self.resolve(reference)?;
            for operand in &mut operands {
                if let Operand::Symbol(_, symbol, _) = operand {
                    *symbol = resolved;
                }
            }
        }
        self.program.push(opcode, &operands);
        Ok(())
    }

    /// Only the distance to a label of the same section is known in time to choose a short branch.
    pub(super) fn lengthen_unless_local(&self, opcode: &mut Opcode, operands: &mut [Operand]) {
        let is_far = |operand: &Operand| matches!(operand, Operand::Symbol(_, it, _) if it.kind != SymbolKind::Local);
        while let Some(longer) = self.target[*opcode].relaxed.filter(|_| operands.iter().any(is_far)) {
            *opcode = longer;
            self.target.retag_symbol(longer, operands);
        }
    }
}
