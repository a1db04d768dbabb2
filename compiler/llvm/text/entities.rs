//! Parses the top-level entities that the skim has found, each kind after those that it may refer to.

use cranelift_entity::EntityRef;

use super::lexer::Lexer;
use super::skim::{self, Entity, Kind, Outline};
use super::{Definition, NamedType, Names, Parser, Symbols};
use crate::error::{Error, Result, Span};
use crate::ir::{
    BlockLabel, Comdat, ComdatId, ComdatKind, DataLayout, Global, GlobalId, GlobalKind, Intrinsic, Linkage, Module,
    TlsModel, Types, UnnamedAddr, Values, Visibility,
};
use crate::llvm::attributes::check_global_attachment;
use crate::llvm::constants::Constants;
use crate::llvm::{globals, unsupported, utf8};

pub fn read(text: &[u8], outline: Outline) -> Result<(Module, Symbols, Vec<Definition>)> {
    let symbols = Symbols { metadata: outline.metadata, ..Symbols::default() };
    let mut reader = Reader { text, entities: &outline.entities, module: Module::default(), symbols };
    reader.each(Kind::Setting, Reader::setting)?;
    reader.each(Kind::Comdat, Reader::comdat)?;
    reader.each(Kind::Attributes, Reader::attribute_group)?;
    reader.named_types()?;
    reader.named_metadata()?;
    let definitions = reader.globals()?;
    Ok((reader.module, reader.symbols, definitions))
}

struct Reader<'a> {
    text: &'a [u8],
    entities: &'a [Entity],
    module: Module,
    symbols: Symbols,
}

/// Adds a name to a table, unless it is there.
fn define<T>(names: &mut Names<T>, name: &[u8], meaning: T, span: Span) -> Result<()> {
    match names.insert(name.into(), meaning) {
        None => Ok(()),
        Some(_) => Err(Error::at(span, format!("`{}` is defined twice", String::from_utf8_lossy(name)))),
    }
}

fn expect_end(lexer: Lexer, entity: Entity) -> Result<()> {
    if lexer.position == entity.end { Ok(()) } else { Err(lexer.expected("the end of the line")) }
}

impl<'a> Reader<'a> {
    fn of_kind(&self, kind: Kind) -> impl Iterator<Item = Entity> + use<'a> {
        self.entities.iter().copied().filter(move |entity| entity.kind == kind)
    }

    fn parser(&self, position: usize) -> Parser<'_> {
        Parser::new(self.text, position, &self.module, &self.symbols)
    }

    fn each(&mut self, kind: Kind, read: fn(&mut Self, &mut Lexer<'a>) -> Result<()>) -> Result<()> {
        for entity in self.of_kind(kind) {
            let mut lexer = Lexer::new(self.text, entity.start);
            read(self, &mut lexer).map_err(|error| error.or_at(Span(entity.start as u32)))?;
            expect_end(lexer, entity)?;
        }
        Ok(())
    }

    fn setting(&mut self, lexer: &mut Lexer) -> Result<()> {
        if lexer.eat_word("module") {
            lexer.expect_word("asm")?;
            // Assembly may use any described instruction, whatever processor its properties name.
            if lexer.peek() == b'(' {
                lexer.skip_group()?;
            }
            loop {
                self.module.asm += &lexer.text_string()?;
                self.module.asm.push('\n');
                if lexer.peek() != b'"' {
                    return Ok(());
                }
            }
        }
        lexer.eat_word("target");
        let name = lexer.bare_name()?;
        lexer.expect(b'=')?;
        match &*name {
            b"source_filename" => self.module.source_filename = Some(String::from_utf8_lossy(&lexer.string()?).into()),
            b"triple" => self.module.triple = Some(lexer.text_string()?).filter(|triple| !triple.is_empty()),
            b"datalayout" => self.module.types = Types::new(DataLayout::parse(&lexer.text_string()?)?),
            _ => return Err(Error::new("expected `target triple` or `target datalayout`")),
        }
        Ok(())
    }

    fn comdat(&mut self, lexer: &mut Lexer) -> Result<()> {
        let name = lexer.name()?;
        lexer.expect(b'=')?;
        lexer.expect_word("comdat")?;
        let kind = lexer.keyword(ComdatKind::from_keyword).ok_or_else(|| lexer.expected("a kind of comdat"))?;
        let id = self.module.comdats.push(Comdat { name: utf8(&name)?.into(), kind });
        define(&mut self.symbols.comdats, &name, id, Span::NONE)
    }

    fn attribute_group(&mut self, lexer: &mut Lexer) -> Result<()> {
        let mut parser = self.parser(lexer.position);
        parser.expect_word("attributes")?;
        let number = parser.reference()?;
        parser.expect(b'=')?;
        parser.expect(b'{')?;
        let attrs = parser.function_attrs()?;
        if !parser.eat(b'}') {
            return Err(parser.expected("a known attribute or `}`"));
        }
        lexer.position = parser.position;
        self.symbols.attribute_groups.insert(number, attrs);
        Ok(())
    }

    fn named_types(&mut self) -> Result<()> {
        for entity in self.of_kind(Kind::Type) {
            let mut lexer = Lexer::new(self.text, entity.start);
            let (span, named) = (lexer.span(), NamedType { position: entity.start, ty: Default::default() });
            define(&mut self.symbols.types, &lexer.name()?, named, span)?;
        }
        for entity in self.of_kind(Kind::Type) {
            let mut parser = self.parser(entity.start);
            let named = &self.symbols.types[&*{ parser }.name()?];
            parser.nested(|parser| parser.type_definition(named))?;
            expect_end(*parser, entity)?;
        }
        Ok(())
    }

    fn named_metadata(&mut self) -> Result<()> {
        for entity in self.of_kind(Kind::NamedMetadata) {
            let mut parser = self.parser(entity.start);
            let name = parser.name()?;
            parser.expect(b'=')?;
            if *name == *b"llvm.module.flags" {
                let flags = parser.module_flags()?;
                self.module.flags.extend(flags);
            } else if *name == *b"llvm.dbg.cu" {
                let units = parser.node().into_iter().flat_map(|list| list.fields);
                self.module.debug_units.extend(units.filter_map(|unit| unit.1.reference()));
            }
        }
        Ok(())
    }

    /// Numbers the globals in the order that bitcode has them in, with all that a constant must know about each.
    fn declare_globals(&mut self) -> Result<Vec<Entity>> {
        let mut found = Vec::new();
        for &entity in self.entities {
            let mut parser = self.parser(entity.start);
            let mut global = Global { span: parser.span(), kind: GlobalKind::Function, ..Global::default() };
            match entity.kind {
                Kind::Global => _ = { parser }.variable_head(&mut global)?,
                Kind::Declaration | Kind::Definition => {
                    while parser.peek() != b'@' {
                        parser.skip_token()?;
                    }
                }
                _ => continue,
            }
            found.push((global.kind, global.address_space, parser.position, entity));
        }
        found.sort_by_key(|entry| entry.0);
        self.symbols.globals.reserve(found.len());
        let mut unnamed = 0;
        for (index, &(kind, address_space, position, _)) in found.iter().enumerate() {
            let mut lexer = Lexer::new(self.text, position);
            let (span, is_numbered) = (lexer.span(), lexer.byte(1).is_ascii_digit());
            let key = lexer.name()?;
            unnamed += usize::from(is_numbered);
            let number = is_numbered.then(|| globals::unnamed(unnamed));
            let name = number.as_deref().map_or_else(|| utf8(&key), Ok).map_err(|error| error.or_at(span))?;
            let intrinsic = Intrinsic::from_name(name).filter(|_| kind == GlobalKind::Function);
            let id = self.module.find_or_add_global(name, || Global { address_space, intrinsic, ..Global::default() });
            define(&mut self.symbols.globals, &key, id, span)?;
            if id.index() != index {
                return Err(Error::at(span, format!("`{name}` is defined twice")));
            }
        }
        Ok(found.into_iter().map(|entry| entry.3).collect())
    }

    fn globals(&mut self) -> Result<Vec<Definition>> {
        let entities = self.declare_globals()?;
        self.label_blocks(&entities);
        let mut definitions = vec![Definition::default(); entities.len()];
        let mut values = Values::default();
        for (index, entity) in entities.into_iter().enumerate() {
            let id = GlobalId::new(index);
            let name = std::mem::take(&mut self.module.global_mut(id).name);
            let mut parser = self.parser(entity.start);
            let mut global = Global { name, span: parser.span(), ..Global::default() };
            let mut arena = Constants { types: &self.module.types, values: &mut values, in_initializer: true };
            if entity.kind == Kind::Global {
                parser.variable(&mut global, &mut arena)?;
            } else {
                definitions[index].param_names = parser.function_header(&mut global, &mut arena)?;
            }
            if !global.has_body {
                expect_end(*parser, entity)?;
            } else if parser.peek() == b'{' && parser.position < entity.end {
                definitions[index].body = parser.position..entity.end;
            } else {
                return Err(parser.expected("the function's body"));
            }
            globals::complete(&self.module.types, &mut global);
            *self.module.global_mut(id) = global;
        }
        self.module.constants = values;
        Ok(definitions)
    }

    /// Gives a label to each block whose address is taken. A body must know of those that other bodies take.
    fn label_blocks(&mut self, globals: &[Entity]) {
        for position in skim::occurrences(self.text, "blockaddress") {
            let mut parser = self.parser(position);
            // A mistake here is reported when the constant is parsed.
            let Some(Ok((function, name))) = parser.eat_word("blockaddress").then(|| parser.block_name()) else {
                continue;
            };
            if globals[function.index()].kind == Kind::Definition {
                let name = name.into();
                let labels = self.symbols.labels.entry(function).or_default();
                let next = BlockLabel(labels.len() as u32);
                labels.entry(name).or_insert(next);
            }
        }
    }
}

impl Parser<'_> {
    /// Linkage, preemption and visibility. Tells whether a linkage was given.
    fn linkage(&mut self, global: &mut Global) -> bool {
        let linkage = self.keyword(Linkage::from_keyword);
        global.linkage = linkage.unwrap_or_default();
        global.dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        global.visibility = self.keyword(Visibility::from_keyword).unwrap_or_default();
        // These mean nothing in ELF.
        self.keyword(|word| matches!(word, b"dllimport" | b"dllexport").then_some(()));
        linkage.is_some()
    }

    /// A variable, alias or ifunc up to its type. Tells whether it has an initialiser.
    fn variable_head(&mut self, global: &mut Global) -> Result<bool> {
        self.name()?;
        self.expect(b'=')?;
        let is_declared = self.linkage(global) && matches!(global.linkage, Linkage::External | Linkage::ExternWeak);
        if self.eat_word("thread_local") {
            global.tls = Some(TlsModel::GeneralDynamic);
            if self.eat(b'(') {
                global.tls = Some(self.keyword(TlsModel::from_keyword).ok_or_else(|| self.expected("a TLS model"))?);
                self.expect(b')')?;
            }
        }
        global.unnamed_addr = self.keyword(UnnamedAddr::from_keyword).unwrap_or_default();
        global.address_space = self.address_space()?;
        global.externally_initialized = self.eat_word("externally_initialized");
        global.is_constant = self.at_word("constant");
        let kind = self.keyword(|word| match word {
            b"global" | b"constant" => Some(GlobalKind::Variable),
            b"alias" => Some(GlobalKind::Alias),
            b"ifunc" => Some(GlobalKind::IFunc),
            _ => None,
        });
        global.kind = kind.ok_or_else(|| self.expected("`global`, `constant`, `alias` or `ifunc`"))?;
        Ok(!is_declared)
    }

    fn variable(&mut self, global: &mut Global, arena: &mut Constants) -> Result<()> {
        let has_initializer = self.variable_head(global)?;
        global.ty = self.type_or_signature()?;
        if global.kind != GlobalKind::Variable {
            self.expect(b',')?;
            // The type may be left out before an expression.
            let ty = if { *self }.opcode().is_some() { global.pointer_type() } else { self.ty()? };
            global.initializer = Some(self.constant(arena, ty)?);
        } else if has_initializer {
            global.initializer = Some(self.constant(arena, global.ty)?);
        }
        while self.eat(b',') {
            if !self.global_option(global)? {
                return Err(self.expected("an option of a global"));
            }
        }
        global.attrs = self.function_attrs()?;
        Ok(())
    }

    /// Eats one of the options that follow a variable's initialiser or a function's attributes.
    fn global_option(&mut self, global: &mut Global) -> Result<bool> {
        let span = self.span();
        if self.eat_word("align") {
            global.align = Some(self.alignment()?);
        } else if self.eat_word("section") {
            global.section = Some(self.text_string()?).filter(|name| !name.is_empty()).map(Into::into);
        } else if self.eat_word("comdat") {
            global.comdat = Some(self.comdat_of(global)?);
        } else if self.at_attachment() {
            let kind = self.name()?;
            check_global_attachment(&kind).map_err(|error| error.or_at(span))?;
            match (&*kind, self.metadata_id()?) {
                (b"dbg", node) => global.debug.push(node),
                (b"func_sanitize", node) => global.type_mark = node.into(),
                _ => {}
            }
        } else if matches!(self.word(), b"partition" | b"code_model" | b"sanitize_memtag") {
            return Err(unsupported(format_args!("`{}` on a global", self.word().escape_ascii())).or_at(span));
        } else {
            let is_hint = |word: &[u8]| word.starts_with(b"no_sanitize_") || word == b"sanitize_address_dyninit";
            return Ok(self.keyword(|word| is_hint(word).then_some(())).is_some());
        }
        Ok(true)
    }

    /// Whether metadata is attached here, rather than defined on the next line.
    fn at_attachment(&self) -> bool {
        let mut after = self.lexer;
        self.peek() == b'!' && after.name().is_ok() && after.peek() != b'='
    }

    fn comdat_of(&mut self, global: &Global) -> Result<ComdatId> {
        let (span, mut name) = (self.span(), global.name.as_bytes().into());
        if self.eat(b'(') {
            if self.peek() != b'$' {
                return Err(self.expected("the name of a comdat"));
            }
            name = self.name()?;
            self.expect(b')')?;
        }
        let undefined = || Error::at(span, format!("undefined comdat ${}", String::from_utf8_lossy(&name)));
        self.symbols.comdats.get(&*name).copied().ok_or_else(undefined)
    }

    /// A declaration, or a definition up to its body. Gives the positions of the parameters' names.
    fn function_header(&mut self, global: &mut Global, arena: &mut Constants) -> Result<Vec<Option<u32>>> {
        global.kind = GlobalKind::Function;
        global.has_body = self.at_word("define");
        self.skip_token()?;
        while self.peek() == b'!' && self.global_option(global)? {}
        self.linkage(global);
        global.convention = self.convention()?;
        global.result_attrs = self.param_attrs()?;
        let names = self.function_signature(global)?;
        global.unnamed_addr = self.keyword(UnnamedAddr::from_keyword).unwrap_or_default();
        if self.address_space()? != 0 {
            return Err(unsupported("a function outside address space 0").or_at(global.span));
        }
        global.attrs = self.function_attrs()?;
        if let Some(align) = self.module.attrs(global.attrs).align {
            let mut attrs = self.module.attrs(global.attrs).clone();
            attrs.align = None;
            (global.align, global.attrs) = (Some(align), self.module.intern_attrs(&attrs));
        }
        loop {
            if self.eat_word("gc") {
                global.gc = Some(self.text_string()?.into());
            } else if self.eat_word("prefix") {
                global.prefix = Some(self.typed_constant(arena)?);
            } else if self.eat_word("prologue") {
                global.prologue = Some(self.typed_constant(arena)?);
            } else if self.eat_word("personality") {
                global.personality = Some(self.typed_constant(arena)?);
            } else if self.eat_word("prefalign") {
                self.alignment()?;
            } else if !self.global_option(global)? {
                return Ok(names);
            }
        }
    }

    fn function_signature(&mut self, global: &mut Global) -> Result<Vec<Option<u32>>> {
        let result = self.ty()?;
        self.global_name()?;
        self.expect(b'(')?;
        let (mut types, mut attrs, mut names, mut variadic) = (Vec::new(), Vec::new(), Vec::new(), false);
        while !variadic && self.list_continues(types.is_empty(), b')')? {
            variadic = self.eat_ellipsis()?;
            if !variadic {
                types.push(self.ty()?);
                attrs.push(self.param_attrs()?);
                let position = self.position as u32;
                names.push(if self.peek() == b'%' { self.name().map(|_| Some(position))? } else { None });
            }
        }
        global.ty = self.module.types.function(result, &types, variadic);
        global.params = attrs.into();
        Ok(names)
    }
}
