//! Tells the directives apart, and reads those for data, padding and dialects.

use super::text::{first_word, split_operands};
use super::{Reader, Step, Value};
use crate::error::{Error, Result};

/// Keeps a typing mistake from filling the memory.
const MAX_FILL_BYTES: i64 = 1 << 26;
const MAX_ALIGN_LOG2: i64 = 16;

/// The bytes of a string literal.
fn unescape(literal: &str) -> Option<Vec<u8>> {
    let (mut rest, mut bytes) = (literal.strip_prefix('"')?.strip_suffix('"')?, Vec::new());
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend_from_slice(plain.as_bytes());
        let (digits, radix, most) = escaped.strip_prefix('x').map_or((escaped, 8, 3), |digits| (digits, 16, 2));
        let length = digits.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        let byte;
        (byte, rest) = match length {
            0 => (b"\n\t\r\x08\x0c\\\""["ntrbf\\\"".find(escaped.chars().next()?)?], &escaped[1..]),
            _ => (u8::from_str_radix(&digits[..length], radix).ok()?, &digits[length..]),
        };
        bytes.push(byte);
    }
    bytes.extend_from_slice(rest.as_bytes());
    Some(bytes)
}

impl Reader<'_> {
    pub(super) fn directive(&mut self, statement: &str) -> Result<()> {
        let rules = &self.target.facts.assembly;
        let (name, rest) = first_word(statement);
        let (name, arguments) = (name.to_ascii_lowercase(), split_operands(rest));
        if let Some(dialect) = rules.dialect.as_ref().filter(|dialect| name == dialect.enter || name == dialect.leave) {
            self.in_second_dialect = name == dialect.enter;
            return Ok(());
        }
        let understood = match &name[1..] {
            "byte" => self.data(1, &arguments)?,
            "short" | "hword" | "value" | "2byte" => self.data(2, &arguments)?,
            "long" | "int" | "inst" | "4byte" => self.data(4, &arguments)?,
            "quad" | "xword" | "dword" | "8byte" => self.data(8, &arguments)?,
            "word" => self.data(rules.word_bytes as usize, &arguments)?,
            "ascii" => self.strings(&arguments, &[]),
            "asciz" | "string" => self.strings(&arguments, &[0]),
            "zero" | "space" | "skip" => self.fill(&arguments),
            "balign" => self.align(&arguments, true),
            "p2align" => self.align(&arguments, false),
            "align" => self.align(&arguments, rules.align_counts_bytes),
            "ident" | "file" => Some(()),
            "text" | "data" | "bss" | "section" | "pushsection" | "popsection" | "previous" => {
                self.switch_section(&name, &arguments)
            }
            _ if rules.ignored.iter().any(|start| self.shown(statement).starts_with(start)) => Some(()),
            _ => match name.strip_prefix(".cfi_") {
                Some(name) => self.unwind_directive(name, &arguments),
                None => self.symbol_directive(&name, &arguments)?,
            },
        };
        understood.ok_or_else(|| Error::new(format!("the directive `{}` is not supported", self.shown(statement))))
    }

    pub(super) fn number(&self, text: &str) -> Option<i64> {
        self.whole_expression(text)?.as_number()
    }

    fn bytes(&mut self, bytes: &[u8]) {
        match self.program.steps.last_mut() {
            Some(Step::Bytes(earlier)) => earlier.extend_from_slice(bytes),
            _ => self.program.steps.push(Step::Bytes(bytes.to_vec())),
        }
    }

    fn data(&mut self, size: usize, arguments: &[&str]) -> Result<Option<()>> {
        for argument in arguments {
            match self.value(argument)? {
                Some(Value { symbol: None, number, .. }) if size == 8 || matches!(number >> (8 * size - 1), -1..=1) => {
                    self.bytes(&number.to_le_bytes()[..size]);
                }
                Some(value) if value.symbol.is_some() && size >= 4 && i32::try_from(value.number).is_ok() => {
                    self.program.steps.push(Step::Address(size as u8, value));
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(()))
    }

    fn strings(&mut self, arguments: &[&str], ending: &[u8]) -> Option<()> {
        for literal in arguments {
            // What an inserted register is called is not known yet.
            let is_plain = literal.chars().all(|character| self.insert_of(character).is_none());
            self.bytes(&unescape(literal).filter(|_| is_plain)?);
            self.bytes(ending);
        }
        Some(())
    }

    fn fill(&mut self, arguments: &[&str]) -> Option<()> {
        let count = self.number(arguments.first()?).filter(|count| (0..=MAX_FILL_BYTES).contains(count))?;
        let byte = arguments.get(1).map_or(Some(0), |byte| self.number(byte))?;
        self.bytes(&vec![byte as u8; count as usize]);
        Some(())
    }

    fn align(&mut self, arguments: &[&str], counts_bytes: bool) -> Option<()> {
        let amount = self.number(arguments.first()?)?;
        let log2 =
            if counts_bytes { Some(amount.max(1)).filter(|it| it.count_ones() == 1)?.ilog2().into() } else { amount };
        let align = 1u32 << Some(log2).filter(|log2| (0..=MAX_ALIGN_LOG2).contains(log2))?;
        let most = arguments.get(2).map_or(Some(align), |most| self.number(most)?.try_into().ok())?;
        let has_own_filler = arguments.get(1).is_some_and(|filler| !filler.is_empty() && !self.is_nop(filler));
        (!has_own_filler).then(|| self.program.steps.push(Step::Align { align, most: most.min(align - 1) }))
    }

    /// Whether a filler is the one byte of an instruction that padding is made of anyway.
    fn is_nop(&self, filler: &str) -> bool {
        self.target.facts.nops.iter().any(|&nop| {
            let mut encoded = crate::target::Encoded::default();
            if let crate::target::Body::Encoding(encode, constants) = self.target[nop].body {
                encode(&[], constants, &mut encoded);
            }
            matches!(encoded.bytes[..], [byte] if self.number(filler) == Some(byte.into()))
        })
    }
}
