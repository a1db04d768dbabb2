//! Parses a function's body: its blocks, and the names of its values.
//!
//! Until the body ends, edges and phis hold indices into the table of locals in place of blocks. So blocks are
//! numbered as they are defined, however early they are mentioned.

use std::borrow::Cow;
use std::cell::RefCell;

use super::lexer::Lexer;
use super::names::LocalNames;
use super::{Definition, Parser};
use crate::error::{Error, Result, Span};
use crate::ir::{Block, DebugLocation, DebugValue, Function, Type, Value};
use crate::llvm::body::{Body, Buffers, Inst};
use cranelift_entity::EntityRef;

/// What a local name stands for.
#[derive(Clone, Copy)]
enum Local {
    Unused,
    Value(Value),
    Block(Block),
    /// A value that has been used but not yet defined.
    Placeholder(Value),
    /// A block that has been mentioned, first at this place, but not yet defined.
    Target(Span),
}

thread_local! {
    static BUFFERS: RefCell<(Buffers, Vec<Local>)> = RefCell::default();
}

pub fn read(parser: Parser, definition: &Definition, func: &mut Function) -> Result<()> {
    BUFFERS.with_borrow_mut(|(buffers, locals)| {
        locals.clear();
        let body = Body::new(parser.module, func, buffers);
        let dense_limit = (definition.body.len() / 4 + definition.param_names.len()) as u64;
        let mut parser =
            BodyParser { parser, body, definition, locals, named: LocalNames::default(), next_number: 0, dense_limit };
        parser.arguments()?;
        parser.blocks()?;
        parser.resolve_blocks()?;
        let find = |index| match parser.locals[index as usize] {
            Local::Value(value) => DebugValue::Local(value),
            _ => DebugValue::Unknown,
        };
        parser.body.buffers.records.resolve(parser.body.func, find);
        parser.body.finish()
    })
}

pub struct BodyParser<'a> {
    pub parser: Parser<'a>,
    pub body: Body<'a>,
    definition: &'a Definition,
    /// Numbered locals are at even indices, and named ones at odd ones.
    locals: &'a mut Vec<Local>,
    named: LocalNames<'a>,
    /// The number that a value or block without a name gets.
    next_number: u64,
    /// The highest number that a body of this size needs.
    dense_limit: u64,
}

impl<'a> BodyParser<'a> {
    /// The index of the local whose name starts `ahead` bytes on.
    #[inline(always)]
    pub fn local(&mut self, ahead: usize) -> Result<u32> {
        if let Some((number, len)) = self.parser.short_number(ahead) {
            self.parser.advance(len);
            return Ok(self.numbered_local(number));
        }
        self.parser.position += ahead;
        let name = self.parser.bare_name()?;
        Ok(self.named_local(name))
    }

    #[inline(always)]
    fn numbered_local(&mut self, number: u64) -> u32 {
        if 2 * number < self.locals.len() as u64 && number <= self.dense_limit {
            2 * number as u32
        } else {
            self.new_numbered_local(number)
        }
    }

    fn new_numbered_local(&mut self, number: u64) -> u32 {
        // Numbers may have gaps, which must not take more memory than the text does.
        if number > self.dense_limit {
            return self.named_local(number.to_string().into_bytes().into());
        }
        self.make_room(2 * number as u32)
    }

    #[inline]
    fn make_room(&mut self, index: u32) -> u32 {
        if self.locals.len() <= index as usize {
            self.locals.resize(index as usize + 64, Local::Unused);
        }
        index
    }

    fn named_local(&mut self, name: Cow<'a, [u8]>) -> u32 {
        const BYTES_PER_NAME: usize = 128;
        let number = self.named.number(name, self.definition.body.len() / BYTES_PER_NAME);
        self.make_room(2 * number + 1)
    }

    /// As [`Self::local`], for a name that is being defined.
    #[inline(always)]
    fn defined_local(&mut self, ahead: usize) -> Result<u32> {
        let Some((number, len)) = self.parser.short_number(ahead) else { return self.local(ahead) };
        self.parser.advance(len);
        self.next_number = number;
        Ok(self.unnamed_local())
    }

    #[inline(always)]
    fn unnamed_local(&mut self) -> u32 {
        self.next_number += 1;
        self.numbered_local(self.next_number - 1)
    }

    /// A value of type `ty`.
    #[inline(always)]
    pub fn value(&mut self, ty: Type) -> Result<Value> {
        if self.parser.peek() == b'%' { self.local_value(ty) } else { self.constant(ty) }
    }

    #[inline(never)]
    fn constant(&mut self, ty: Type) -> Result<Value> {
        self.parser.constant(&mut self.body.constants(), ty)
    }

    fn local_value(&mut self, ty: Type) -> Result<Value> {
        let span = self.parser.span();
        let index = self.local(1)?;
        let (local, body) = (&mut self.locals[index as usize], &mut self.body);
        match *local {
            Local::Value(value) | Local::Placeholder(value) if body.func.ty(value) == ty => Ok(value),
            Local::Value(value) | Local::Placeholder(value) => {
                Err(body.wrong_type(body.func.ty(value), ty).or_at(span))
            }
            Local::Block(_) | Local::Target(_) => Err(body.wrong_type(Type::LABEL, ty).or_at(span)),
            Local::Unused => {
                let value = body.placeholder(ty, span);
                *local = Local::Placeholder(value);
                Ok(value)
            }
        }
    }

    /// The stand-in for the block that is named here.
    #[inline]
    pub fn target(&mut self) -> Result<Block> {
        if self.parser.peek() != b'%' {
            return Err(self.parser.expected("the name of a block"));
        }
        let span = self.parser.span();
        let index = self.local(1)?;
        let local = &mut self.locals[index as usize];
        match *local {
            Local::Unused => *local = Local::Target(span),
            Local::Block(_) | Local::Target(_) => {}
            _ => return Err(Error::at(span, "expected a block, but this names a value")),
        }
        Ok(Block::from_u32(index))
    }

    #[cold]
    fn redefinition(span: Span) -> Error {
        Error::at(span, "this name or number already stands for something else in the function")
    }

    fn arguments(&mut self) -> Result<()> {
        let body = self.parser;
        for (arg, &name) in self.body.func.args().zip(&self.definition.param_names) {
            let index = match name {
                Some(position) => {
                    self.parser.position = position as usize;
                    self.defined_local(1)?
                }
                None => self.unnamed_local(),
            };
            let Local::Unused = std::mem::replace(&mut self.locals[index as usize], Local::Value(arg)) else {
                return Err(Self::redefinition(name.map_or(Span::NONE, Span)));
            };
        }
        self.parser = body;
        Ok(())
    }

    fn blocks(&mut self) -> Result<()> {
        self.parser.expect(b'{')?;
        loop {
            self.start_block()?;
            while !self.statement()? {}
            while self.parser.at_word("uselistorder") {
                self.parser.skip_line();
            }
            if self.parser.position >= self.definition.body.end {
                return self.parser.expect(b'}');
            }
            if self.parser.eat(b'}') {
                return Err(self.parser.expected("a top-level entity of LLVM IR"));
            }
        }
    }

    fn start_block(&mut self) -> Result<()> {
        let span = self.parser.span();
        let index = if is_label(*self.parser) {
            let index = self.defined_local(0)?;
            self.parser.advance(1);
            index
        } else {
            self.unnamed_local()
        };
        self.body.block = self.body.func.add_block();
        match std::mem::replace(&mut self.locals[index as usize], Local::Block(self.body.block)) {
            Local::Unused | Local::Target(_) => Ok(()),
            _ => Err(Self::redefinition(span)),
        }
    }

    /// Parses an instruction or a debug record, and tells whether it ends the block.
    #[inline]
    fn statement(&mut self) -> Result<bool> {
        let span = self.parser.span();
        let name = match self.parser.peek() {
            b'%' => {
                let index = self.defined_local(1)?;
                self.parser.expect(b'=')?;
                Some(index)
            }
            b'#' => return self.debug_record().map(|()| false),
            _ => None,
        };
        let inst = self.instruction().map_err(|error| error.or_at(span))?;
        let value = inst.map(|inst| self.define(inst, name, span)).transpose().map_err(|error| error.or_at(span))?;
        value.inspect(|&value| self.body.buffers.records.anchor(value));
        let ends_block = inst.is_some_and(|inst| inst.opcode.is_terminator());
        while self.parser.eat(b',') {
            self.attachment(value, ends_block)?;
        }
        Ok(ends_block)
    }

    #[inline]
    fn define(&mut self, inst: Inst, name: Option<u32>, span: Span) -> Result<Value> {
        let ty = self.body.result_type(inst)?;
        let index = match name {
            None if ty.is_void() => return self.body.emit(inst, ty, None, span),
            None => self.unnamed_local(),
            Some(_) if ty.is_void() => return Err(Error::new("an instruction with no result can't have a name")),
            Some(index) => index,
        };
        let local = &mut self.locals[index as usize];
        let placeholder = match *local {
            Local::Unused => None,
            Local::Placeholder(value) => Some(value),
            _ => return Err(Self::redefinition(span)),
        };
        let value = self.body.emit(inst, ty, placeholder, span)?;
        *local = Local::Value(value);
        Ok(value)
    }

    #[inline]
    fn attachment(&mut self, inst: Option<Value>, ends_block: bool) -> Result<()> {
        let (parser, body) = (&mut self.parser, &mut self.body);
        if parser.peek() != b'!' {
            return Err(parser.expected("metadata"));
        }
        parser.position += 1;
        if parser.eat_word("tbaa") {
            // The commonest kind by far.
        } else if parser.eat_word("dbg") {
            let location = DebugLocation::Node(parser.metadata_id()?);
            match inst {
                Some(inst) => body.func.set_debug_location(inst, location),
                None => body.buffers.records.locate_call(location),
            }
            return Ok(());
        } else if parser.eat_word("DIAssignID") {
            let id = parser.metadata_id()?;
            body.buffers.records.stores.extend(inst.map(|inst| (inst, id)));
            return Ok(());
        } else if ends_block && parser.eat_word("prof") {
            body.set_weights(body.block, &parser.branch_weights()?);
        } else {
            parser.skip_token()?;
        }
        parser.skip_metadata()
    }

    /// Checks that all that is mentioned is defined, and puts blocks in place of their stand-ins.
    fn resolve_blocks(&mut self) -> Result<()> {
        let (body, locals) = (&mut self.body, &self.locals);
        let undefined = locals.iter().find_map(|local| match *local {
            Local::Placeholder(value) => Some(("value", body.func.span(value))),
            Local::Target(span) => Some(("block", span)),
            _ => None,
        });
        if let Some((what, span)) = undefined {
            let name = self.parser.at(span.0 as usize).name()?;
            return Err(Error::at(span, format!("undefined {what} %{}", String::from_utf8_lossy(&name))));
        }
        let block_at =
            |index: usize| if let Some(&Local::Block(block)) = locals.get(index) { Some(block) } else { None };
        let resolve = |target: &mut Block| *target = block_at(target.index()).expect("every target is defined");
        for block in body.func.blocks() {
            body.func.edges_mut(block).iter_mut().for_each(|edge| resolve(&mut edge.target));
        }
        body.buffers.phis.incoming.iter_mut().for_each(|incoming| resolve(&mut incoming.0));
        for (name, &label) in self.parser.symbols.labels.get(&body.func.id).into_iter().flatten() {
            let number = Lexer { text: name, position: 0 }.short_number(0);
            let index = self
                .named
                .get(name)
                .map(|number| 2 * number as usize + 1)
                .or(number.map(|(number, _)| 2 * number as usize));
            let block = index.and_then(block_at).ok_or_else(|| {
                Error::new(format!("`blockaddress` names the undefined block %{}", String::from_utf8_lossy(name)))
            })?;
            body.func.labels.push((label, block));
        }
        Ok(())
    }
}

#[inline]
pub fn is_label(mut lexer: Lexer) -> bool {
    match lexer.peek() {
        b'"' => lexer.string().is_ok() && lexer.peek() == b':',
        first => first != b':' && lexer.byte(lexer.word().len()) == b':',
    }
}
