//! Steps through LLVM text without making tokens: the parser asks for what it expects.
//!
//! Between calls the position is at the start of a token, or at the end of the input.

use std::borrow::Cow;

use crate::error::{Error, Result, Span};
use crate::ir::Name;
use crate::llvm::{typed_pointers, utf8};

/// Whether each byte can be part of a keyword, a number or a bare name.
static IS_PLAIN: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = Name::is_plain(byte as u8);
        byte += 1;
    }
    table
};

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    pub text: &'a [u8],
    pub position: usize,
}

impl<'a> Lexer<'a> {
    /// Starts at the first token from `position` on.
    pub fn new(text: &'a [u8], position: usize) -> Self {
        let mut lexer = Lexer { text, position };
        lexer.skip_blanks();
        lexer
    }

    #[inline(always)]
    pub fn span(&self) -> Span {
        Span(self.position as u32)
    }

    /// The byte `ahead` bytes on; 0 past the end.
    #[inline(always)]
    pub fn byte(&self, ahead: usize) -> u8 {
        self.text.get(self.position + ahead).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.byte(0)
    }

    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.position..]
    }

    pub fn at_end(&self) -> bool {
        self.position == self.text.len()
    }

    /// Moves past a token of `len` bytes.
    #[inline(always)]
    pub fn advance(&mut self, len: usize) {
        self.position += len;
        self.position += usize::from(self.peek() == b' ');
        if matches!(self.peek(), 0..=b' ' | b';' | b'/') {
            self.skip_blanks();
        }
    }

    #[inline(never)]
    fn skip_blanks(&mut self) {
        let mut rest = self.rest();
        if let [b'\n', b' ', b' ', b'%' | b'a'..=b'z', ..] = rest {
            self.position += 3;
            return;
        }
        loop {
            rest = match rest {
                [b' ' | b'\n' | b'\t' | b'\r', tail @ ..] => tail,
                [b';', ..] => &rest[first_line(rest).len()..],
                [b'/', b'*', tail @ ..] => memchr::memmem::find(tail, b"*/").map_or(&[], |end| &tail[end + 2..]),
                _ => break,
            };
            // LLVM pads a label up to its comment with some fifty spaces.
            while let Some(tail) = rest.strip_prefix(b"        ") {
                rest = tail;
            }
        }
        self.position = self.text.len() - rest.len();
    }

    /// Moves to the first token after this line.
    #[inline]
    pub fn skip_line(&mut self) {
        self.position += first_line(self.rest()).len();
        self.advance(usize::from(!self.at_end()));
    }

    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::at(self.span(), message)
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        let found = &self.rest()[..self.word().len().clamp(1, 40).min(self.rest().len())];
        match found {
            b"*" => typed_pointers().or_at(self.span()),
            [] => self.error(format!("expected {what}, found the end of the file")),
            _ => self.error(format!("expected {what}, found `{}`", found.escape_ascii())),
        }
    }

    #[inline(always)]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        if let Some(&[first, b' ', b'!'..=b'.' | b'<'..]) = self.text.get(self.position..self.position + 3)
            && first == punctuation
        {
            self.position += 2;
            return true;
        }
        let found = self.peek() == punctuation;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected_punctuation(punctuation)) }
    }

    #[cold]
    fn expected_punctuation(&self, punctuation: u8) -> Error {
        self.expected(&format!("`{}`", char::from(punctuation)))
    }

    /// Whether another item follows in a list that `close` ends, given whether this would be the first.
    #[inline(always)]
    pub fn list_continues(&mut self, is_first: bool, close: u8) -> Result<bool> {
        if self.eat(close) {
            return Ok(false);
        }
        if is_first || self.eat(b',') {
            return Ok(true);
        }
        Err(self.expected(&format!("`,` or `{}`", char::from(close))))
    }

    /// Eats a comma, unless metadata follows it.
    #[inline(always)]
    pub fn eat_operand_comma(&mut self) -> bool {
        let start = self.position;
        let found = self.eat(b',') && self.peek() != b'!';
        if !found {
            self.position = start;
        }
        found
    }

    /// The keyword, number or bare name here, which may be empty.
    #[inline(always)]
    pub fn word(&self) -> &'a [u8] {
        let rest = self.rest();
        &rest[..rest.iter().position(|&byte| !IS_PLAIN[usize::from(byte)]).unwrap_or(rest.len())]
    }

    #[inline(always)]
    pub fn at_word(&self, word: &str) -> bool {
        self.rest().starts_with(word.as_bytes()) && !IS_PLAIN[usize::from(self.byte(word.len()))]
    }

    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        if found {
            self.advance(word.len());
        }
        found
    }

    #[inline(always)]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    /// Eats the word here if `lookup` knows it.
    #[inline(always)]
    pub fn keyword<T>(&mut self, lookup: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        if !self.peek().is_ascii_lowercase() {
            return None;
        }
        let word = self.word();
        let found = lookup(word)?;
        self.advance(word.len());
        Some(found)
    }

    /// The number of up to 18 digits that starts `ahead` bytes on and is a whole word, and the offset of its end.
    #[inline(always)]
    pub fn short_number(&self, ahead: usize) -> Option<(u64, usize)> {
        let (mut number, mut end) = (0u64, ahead);
        loop {
            let byte = self.byte(end);
            if !byte.is_ascii_digit() {
                return ((end - ahead).wrapping_sub(1) < 18 && !IS_PLAIN[usize::from(byte)]).then_some((number, end));
            }
            number = number.wrapping_mul(10).wrapping_add(u64::from(byte - b'0'));
            end += 1;
        }
    }

    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        let long = || Some((str::from_utf8(self.word()).ok()?.parse().ok()?, self.word().len()));
        let (number, len) =
            self.short_number(0).or_else(long).ok_or_else(|| self.expected("a number of up to 64 bits"))?;
        self.advance(len);
        Ok(number)
    }

    /// The number in `#N` or `!N`.
    #[inline]
    pub fn reference(&mut self) -> Result<u32> {
        let number = self.short_number(1).and_then(|(number, len)| Some((u32::try_from(number).ok()?, len)));
        let (number, len) = number.ok_or_else(|| self.expected("a numbered reference"))?;
        self.advance(len);
        Ok(number)
    }

    /// The bytes of a string in quotes.
    pub fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        let [b'"', rest @ ..] = self.rest() else { return Err(self.expected("a string")) };
        let len = memchr::memchr(b'"', rest).ok_or_else(|| self.error("unterminated string"))?;
        self.advance(len + 2);
        Ok(unescape(&rest[..len]))
    }

    /// A string that must be UTF-8.
    pub fn text_string(&mut self) -> Result<String> {
        let span = self.span();
        Ok(utf8(&self.string()?).map_err(|error| error.or_at(span))?.to_owned())
    }

    /// The name after the sigil that is here.
    #[inline]
    pub fn name(&mut self) -> Result<Cow<'a, [u8]>> {
        self.position += 1;
        self.bare_name()
    }

    /// A name with or without quotes.
    #[inline]
    pub fn bare_name(&mut self) -> Result<Cow<'a, [u8]>> {
        match self.word() {
            [] if self.peek() == b'"' => self.string(),
            [] => Err(self.expected("a name")),
            word => {
                self.advance(word.len());
                Ok(word.into())
            }
        }
    }

    /// Skips from an opening bracket to after its closing one.
    pub fn skip_group(&mut self) -> Result<()> {
        let mut depth = 0usize;
        loop {
            match self.peek() {
                b'(' | b'{' | b'[' => depth += 1,
                b')' | b'}' | b']' => depth = depth.saturating_sub(1),
                _ if self.at_end() => return Err(self.expected("a closing bracket")),
                _ => {}
            }
            self.skip_token()?;
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Skips a string, a word or one other byte.
    #[inline]
    pub fn skip_token(&mut self) -> Result<()> {
        match self.peek() {
            b'"' => drop(self.string()?),
            _ if self.at_end() => return Err(self.expected("more input")),
            _ => self.advance(self.word().len().max(1)),
        }
        Ok(())
    }
}

/// The text up to the first line ending of any kind.
#[inline]
fn first_line(text: &[u8]) -> &[u8] {
    &text[..memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())]
}

fn unescape(mut raw: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr(b'\\', raw).is_none() {
        return raw.into();
    }
    let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
    let mut bytes = Vec::with_capacity(raw.len());
    loop {
        let (byte, rest) = match *raw {
            [b'\\', high, low, ref rest @ ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) << 4 | digit(low), rest)
            }
            [b'\\', byte @ b'\\', ref rest @ ..] | [byte, ref rest @ ..] => (byte, rest),
            [] => return bytes.into(),
        };
        bytes.push(byte);
        raw = rest;
    }
}
