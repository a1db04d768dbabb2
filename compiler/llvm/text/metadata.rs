//! Skips metadata, and reads the few nodes that matter to code: branch weights, module flags and register names.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::Parser;
use crate::error::{Error, Result};
use crate::ir::ModuleFlag;
use crate::llvm::metadata::{self, Item, Items};

impl<'a> Parser<'a> {
    /// Skips `!N`, `!"text"`, `!{...}` or `!Kind(...)`.
    #[inline]
    pub fn skip_metadata(&mut self) -> Result<()> {
        if self.peek() != b'!' {
            return Err(self.expected("metadata"));
        }
        if let Some((_, len)) = self.short_number(1) {
            self.advance(len);
            return Ok(());
        }
        self.advance(1);
        if self.peek().is_ascii_alphabetic() {
            self.skip_token()?;
        }
        self.skip_group()
    }

    /// The operands of the tuple that is here or is referred to here; none if it is another kind of node.
    fn tuple(mut self) -> Result<Items<'a>> {
        if self.byte(1).is_ascii_digit() {
            let (span, number) = (self.span(), self.reference()?);
            let position = self.symbols.position_of_node(number);
            self = self.at(position.ok_or_else(|| Error::at(span, format!("undefined metadata !{number}")))?);
            self.reference()?;
            self.expect(b'=')?;
            self.eat_word("distinct");
        }
        let mut items = Items::new();
        if self.eat(b'!') && self.eat(b'{') {
            while self.list_continues(items.is_empty(), b'}')? {
                items.push(self.item()?);
            }
        }
        Ok(items)
    }

    fn item(&mut self) -> Result<Item<'a>> {
        if self.rest().starts_with(b"!\"") {
            return Ok(Item::String(self.name()?));
        }
        let start = self.position;
        if self.peek() == b'!' {
            self.skip_metadata()?;
            return Ok(Item::Node(start));
        }
        let is_int = !self.eat_word("null") && self.ty()?.is_int();
        let number = match self.word() {
            b"true" => Some(1),
            b"false" => Some(0),
            word => str::from_utf8(word).ok().and_then(|word| word.parse().ok()),
        };
        self.skip_operand()?;
        Ok(number.filter(|_| is_int).map_or(Item::Other, Item::Int))
    }

    /// Skips to the comma or bracket after an operand.
    pub fn skip_operand(&mut self) -> Result<()> {
        loop {
            match self.peek() {
                b',' | b')' | b'}' | b'>' => return Ok(()),
                b'<' => {
                    self.nested(|parser| {
                        parser.advance(1);
                        while !parser.eat(b'>') {
                            parser.skip_operand()?;
                            if parser.peek() != b'>' {
                                parser.expect(b',')?;
                            }
                        }
                        Ok(())
                    })?;
                }
                _ => self.skip_group()?,
            }
        }
    }

    /// Eats a metadata argument, and gives the text of `!"text"` or `!{!"text"}` if it is `wanted`.
    pub fn metadata_argument(&mut self, wanted: bool) -> Result<Cow<'a, [u8]>> {
        let start = *self;
        self.skip_operand()?;
        match start.rest() {
            [b'!', b'"', ..] if wanted => { start }.name(),
            [b'!', ..] if wanted => start.tuple().map(metadata::text),
            _ => Ok(Cow::default()),
        }
    }

    /// The numbers of the `!prof` node that is here.
    pub fn branch_weights(self) -> Result<SmallVec<u32, 4>> {
        Ok(metadata::branch_weights(&self.tuple()?))
    }

    /// The flags in the list that is here.
    pub fn module_flags(self) -> Result<Vec<ModuleFlag>> {
        let mut flags = Vec::new();
        for item in self.tuple()? {
            if let Item::Node(position) = item {
                flags.extend(metadata::module_flag(&self.at(position).tuple()?)?);
            }
        }
        Ok(flags)
    }
}
