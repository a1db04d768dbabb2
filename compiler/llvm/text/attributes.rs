//! Parses attributes and calling conventions.

use super::Parser;
use crate::error::{Error, Result};
use crate::ir::{Align, Convention, FnAttrs, FnAttrsId, FnFlags, MemoryEffects, ParamAttrs, ParamFlags};
use crate::llvm::attributes::{apply_legacy_memory, is_function_hint, is_param_hint, refuse_if_unsupported};

impl Parser<'_> {
    /// The number after `align` or `alignstack`, as `N`, `(N)` or `=N`.
    #[inline]
    pub fn alignment(&mut self) -> Result<Align> {
        let in_parentheses = !self.eat(b'=') && self.eat(b'(');
        let span = self.span();
        let align = Align::new(self.number()?);
        if in_parentheses {
            self.expect(b')')?;
        }
        align.ok_or_else(|| Error::at(span, "an alignment must be a power of two, up to 2^32"))
    }

    /// Eats `, align N` if it is spelled as LLVM prints it and `N` has one digit.
    #[inline(always)]
    pub fn common_alignment(&mut self) -> Option<Align> {
        const PREFIX: &[u8] = b", align ";
        let &[digit @ b'1'..=b'8', b',' | b'\n', ..] = self.rest().strip_prefix(PREFIX)? else { return None };
        Align::new((digit - b'0').into()).inspect(|_| self.advance(PREFIX.len() + 1))
    }

    #[inline]
    pub fn convention(&mut self) -> Result<Convention> {
        if matches!(self.rest(), [b'v', ..] | [b'i', b'0'..=b'9', ..] | [b'p', b't', ..] | [b'n', ..]) {
            return Ok(Convention::C);
        }
        let span = self.span();
        let number = match self.short_number(2).filter(|_| self.rest().starts_with(b"cc")) {
            Some((number, len)) => {
                self.advance(len);
                number
            }
            None if self.eat_word("cc") => self.number()?,
            None => return Ok(self.keyword(Convention::from_keyword).unwrap_or_default()),
        };
        u16::try_from(number).map(Convention).map_err(|_| Error::at(span, "unknown calling convention"))
    }

    /// The attributes of a parameter, an argument or a result.
    #[inline]
    pub fn param_attrs(&mut self) -> Result<ParamAttrs> {
        let mut attrs = ParamAttrs::default();
        while matches!(self.peek(), b'a'..=b'z' | b'"') && self.param_attr(&mut attrs)? {}
        Ok(attrs)
    }

    fn param_attr(&mut self, attrs: &mut ParamAttrs) -> Result<bool> {
        if self.eat_word("noundef") {
            attrs.flags |= ParamFlags::NO_UNDEF;
            return Ok(true);
        }
        if matches!(self.rest(), [b'i', b'0'..=b'9', ..] | [b'p', b't', b'r', ..] | [b'v', ..]) {
            return Ok(false);
        }
        let word = self.word();
        if let Some(flag) = ParamFlags::from_keyword(word) {
            self.advance(word.len());
            attrs.flags |= flag;
            if ParamFlags::TYPED.contains(flag) {
                self.expect(b'(')?;
                attrs.ty = self.type_or_signature()?;
                self.expect(b')')?;
            }
        } else if self.eat_word("align") {
            attrs.align = Some(self.alignment()?);
        } else if self.eat_word("captures") {
            if self.rest().starts_with(b"(none)") {
                attrs.flags |= ParamFlags::NO_CAPTURE;
            }
            self.skip_arguments()?;
        } else if is_param_hint(word) {
            self.advance(word.len());
            self.skip_arguments()?;
        } else if self.eat_word("alignstack") {
            attrs.stack_align = Some(self.alignment()?);
        } else if self.peek() == b'"' {
            self.string_attr()?;
        } else {
            refuse_if_unsupported(word).map_err(|error| error.or_at(self.span()))?;
            return Ok(false);
        }
        Ok(true)
    }

    fn skip_arguments(&mut self) -> Result<()> {
        if self.peek() == b'(' { self.skip_group() } else { Ok(()) }
    }

    fn string_attr(&mut self) -> Result<(String, String)> {
        Ok((self.text_string()?, if self.eat(b'=') { self.text_string()? } else { String::new() }))
    }

    /// The attributes of a function or call, spelled out or in groups.
    #[inline]
    pub fn function_attrs(&mut self) -> Result<FnAttrsId> {
        let group = if self.at_group() { self.attribute_group()? } else { FnAttrsId::EMPTY };
        if self.at_function_attr() { self.more_function_attrs(group) } else { Ok(group) }
    }

    fn at_group(&self) -> bool {
        self.peek() == b'#' && self.byte(1).is_ascii_digit()
    }

    /// A call's attributes have no end mark, so this must tell them from the next instruction or label.
    #[inline]
    fn at_function_attr(&self) -> bool {
        let mut after = self.lexer;
        let found = match self.peek() {
            b'"' => after.string().is_ok(),
            b'#' => return self.at_group(),
            _ => after.keyword(|word| is_function_attr(word).then_some(())).is_some(),
        };
        found && after.peek() != b':'
    }

    fn attribute_group(&mut self) -> Result<FnAttrsId> {
        // LLVM takes a group that is never defined to be empty.
        Ok(self.symbols.attribute_groups.get(&self.reference()?).copied().unwrap_or_default())
    }

    fn more_function_attrs(&mut self, first: FnAttrsId) -> Result<FnAttrsId> {
        let mut attrs = self.module.attrs(first).clone();
        while self.at_function_attr() {
            self.function_attr(&mut attrs)?;
        }
        Ok(self.module.intern_attrs(&attrs))
    }

    fn function_attr(&mut self, attrs: &mut FnAttrs) -> Result<()> {
        let word = self.word();
        refuse_if_unsupported(word).map_err(|error| error.or_at(self.span()))?;
        if self.at_group() {
            attrs.merge(self.module.attrs(self.attribute_group()?));
        } else if word.is_empty() {
            let (key, value) = self.string_attr()?;
            attrs.set_string(&key, &value);
        } else if self.eat_word("alignstack") {
            attrs.stack_align = Some(self.alignment()?);
        } else if self.eat_word("align") {
            attrs.align = Some(self.alignment()?);
        } else if self.eat_word("memory") {
            attrs.memory = self.memory_effects()?;
        } else {
            apply_legacy_memory(&mut attrs.memory, word);
            attrs.flags |= FnFlags::from_keyword(word).unwrap_or_default();
            self.advance(word.len());
            self.skip_arguments()?;
        }
        Ok(())
    }

    fn memory_effects(&mut self) -> Result<MemoryEffects> {
        let mut effects = MemoryEffects { reads: false, writes: false };
        self.expect(b'(')?;
        while !self.eat(b')') {
            effects.reads |= matches!(self.word(), b"read" | b"readwrite");
            effects.writes |= matches!(self.word(), b"write" | b"readwrite");
            self.skip_token()?;
        }
        Ok(effects)
    }
}

fn is_function_attr(word: &[u8]) -> bool {
    FnFlags::from_keyword(word).is_some()
        || is_function_hint(word)
        || matches!(word, b"align" | b"alignstack" | b"memory")
        || apply_legacy_memory(&mut MemoryEffects::default(), word)
        || refuse_if_unsupported(word).is_err()
}
