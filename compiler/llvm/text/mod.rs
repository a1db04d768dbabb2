//! The reader of LLVM text.
//!
//! A skim finds where each top-level entity starts, so that any may refer to a later one. Then all but bodies and
//! metadata are parsed, and the tables of names are frozen for the workers that parse the bodies.

mod attributes;
mod calls;
mod constants;
mod debug;
mod entities;
mod function;
mod instructions;
mod lexer;
mod metadata;
mod names;
mod numbers;
mod skim;
mod types;

use std::borrow::Cow;
use std::ops::{Deref, DerefMut, Range};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use self::lexer::Lexer;
use super::Input;
use super::constants::{MAX_DEPTH, too_deep};
use crate::error::Result;
use crate::ir::{
    BlockLabel, BodySource, ComdatId, FnAttrsId, Function, GlobalId, MetadataId, MetadataNode, Module, Type,
};

type Names<T> = FxHashMap<Box<[u8]>, T>;

/// What the names and numbers of a module stand for.
#[derive(Default)]
struct Symbols {
    types: Names<NamedType>,
    globals: Names<GlobalId>,
    comdats: Names<ComdatId>,
    /// The blocks of each function whose address is taken.
    labels: FxHashMap<GlobalId, Names<BlockLabel>>,
    attribute_groups: FxHashMap<u32, FnAttrsId>,
    /// The number and position of each metadata node, sorted by number.
    metadata: Vec<(u32, u32)>,
}

impl Symbols {
    #[inline]
    fn position_of_node(&self, number: u32) -> Option<usize> {
        // LLVM leaves no gaps in the numbers.
        let dense = self.metadata.get(number as usize).filter(|node| node.0 == number);
        let search = || self.metadata.get(self.metadata.binary_search_by_key(&number, |node| node.0).ok()?);
        dense.or_else(search).map(|node| node.1 as usize)
    }
}

/// A named type, which is parsed when it is first used.
struct NamedType {
    position: usize,
    ty: OnceLock<Type>,
}

/// Where the parts of a function's definition are.
#[derive(Clone, Default)]
struct Definition {
    /// The position of each parameter's name, if it has one.
    param_names: Vec<Option<u32>>,
    /// From the opening brace to the closing one.
    body: Range<usize>,
}

struct Source {
    input: Input,
    symbols: Symbols,
    /// Indexed by global.
    definitions: Vec<Definition>,
}

impl BodySource for Source {
    fn read_body(&self, module: &Module, func: &mut Function) -> Result<()> {
        let definition = &self.definitions[func.id.as_u32() as usize];
        let parser = Parser::new(self.input(), definition.body.start, module, &self.symbols);
        func.subprogram = module.global(func.id).debug.first().copied();
        function::read(parser, definition, func)
    }

    fn input(&self) -> &[u8] {
        (*self.input).as_ref()
    }

    fn node(&self, module: &Module, id: MetadataId) -> Option<MetadataNode> {
        let position = Some(id.place as usize).filter(|&position| position < self.input().len())?;
        Parser::new(self.input(), position, module, &self.symbols).node()
    }

    fn string(&self, id: MetadataId) -> Option<Cow<'_, [u8]>> {
        Lexer::new(self.input().get(id.place as usize..).filter(|rest| rest.starts_with(b"\""))?, 0).string().ok()
    }
}

pub fn read(input: Input) -> Result<Module> {
    let text = (*input).as_ref();
    let (mut module, symbols, definitions) = entities::read(text, skim::skim(text)?)?;
    module.source = Some(Box::new(Source { input, symbols, definitions }));
    Ok(module)
}

/// Parses what bodies and top-level entities have in common: types, constants, attributes and metadata.
#[derive(Clone, Copy)]
struct Parser<'a> {
    lexer: Lexer<'a>,
    module: &'a Module,
    symbols: &'a Symbols,
    depth: u32,
}

impl<'a> Parser<'a> {
    fn new(text: &'a [u8], position: usize, module: &'a Module, symbols: &'a Symbols) -> Self {
        Parser { lexer: Lexer::new(text, position), module, symbols, depth: 0 }
    }

    /// A parser for another place in the same text.
    fn at(&self, position: usize) -> Self {
        Parser { lexer: Lexer::new(self.text, position), ..*self }
    }

    /// Runs a step that may recurse. Its errors are placed at its start, unless they have a place.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let span = self.span();
        self.depth += 1;
        let parsed = if self.depth > MAX_DEPTH { Err(too_deep()) } else { parse(self) };
        self.depth -= 1;
        parsed.map_err(|error| error.or_at(span))
    }
}

impl<'a> Deref for Parser<'a> {
    type Target = Lexer<'a>;

    #[inline(always)]
    fn deref(&self) -> &Lexer<'a> {
        &self.lexer
    }
}

impl DerefMut for Parser<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.lexer
    }
}
