//! Parses debug metadata and debug records. The id of a node or a string is its position in the text.

use std::sync::LazyLock;

use gimli::{DwAte, DwLang, DwOp, DwTag};
use rustc_hash::FxHashMap;

use super::Parser;
use super::function::BodyParser;
use crate::error::Result;
use crate::ir::codes::*;
use crate::ir::{Content, DebugLocation, DebugRecordKind, DebugValue, Field, MetadataId, MetadataNode, NodeKind};
use crate::llvm::constants::Constants;
use crate::llvm::records::{Assignment, INTRINSIC_PREFIX, Named, Unresolved, kind_named};

const LLVM_WORDS: &[(&str, u64)] = &[
    ("true", 1),
    ("DIFlagPrivate", PRIVATE),
    ("DIFlagProtected", PROTECTED),
    ("DIFlagPublic", PUBLIC),
    ("DIFlagFwdDecl", DECLARATION),
    ("DIFlagVirtual", VIRTUAL),
    ("DIFlagArtificial", ARTIFICIAL),
    ("DIFlagPrototyped", PROTOTYPED),
    ("DIFlagVector", VECTOR),
    ("DIFlagStaticMember", STATIC_MEMBER),
    ("DIFlagBitField", BIT_FIELD),
    ("DIFlagEnumClass", ENUM_CLASS),
    ("DIFlagTypePassByReference", PASSED_BY_REFERENCE),
    ("DIFlagAllCallsDescribed", CALLS_DESCRIBED),
    ("DISPFlagVirtual", VIRTUAL_METHOD),
    ("DISPFlagPureVirtual", PURE_VIRTUAL_METHOD),
    ("DISPFlagMainSubprogram", MAIN),
    ("DISPFlagLocalToUnit", LOCAL_TO_UNIT),
    ("DISPFlagDefinition", DEFINITION),
    ("FullDebug", FULL_DEBUG),
    ("LineTablesOnly", LINE_TABLES_ONLY),
    ("DebugDirectivesOnly", LINE_TABLES_ONLY),
    ("DW_OP_LLVM_fragment", FRAGMENT),
    ("DW_OP_LLVM_convert", CONVERT),
    ("DW_OP_LLVM_arg", ARGUMENT),
];

/// The number that each word stands for. Any other stands for zero, which is no flag, tag or operation.
static WORDS: LazyLock<FxHashMap<&[u8], u64>> = LazyLock::new(|| {
    let standard = (0..=u8::MAX).flat_map(|code| {
        let (tag, language) = (DwTag(code.into()), DwLang(code.into()));
        let names = [tag.static_string(), language.static_string(), DwAte(code).static_string()];
        names.into_iter().chain([DwOp(code).static_string()]).flatten().map(move |name| (name, code.into()))
    });
    standard.chain(LLVM_WORDS.iter().copied()).map(|(name, number)| (name.as_bytes(), number)).collect()
});

fn id_at(position: usize) -> MetadataId {
    MetadataId { place: position as u32, owner: 0 }
}

impl Parser<'_> {
    /// Eats a node, or a reference to one. An undefined one gets the end of the text, where nothing can be read.
    #[inline]
    pub fn metadata_id(&mut self) -> Result<MetadataId> {
        let start = self.position;
        if self.peek() != b'!' || !self.byte(1).is_ascii_digit() {
            return self.skip_metadata().map(|()| id_at(start));
        }
        let number = self.reference()?;
        Ok(id_at(self.symbols.position_of_node(number).unwrap_or(self.text.len())))
    }

    /// The node that is defined here.
    pub fn node(mut self) -> Option<MetadataNode> {
        if self.byte(1).is_ascii_digit() {
            self.reference().ok()?;
            self.eat(b'=');
            self.eat_word("distinct");
        }
        let (kind, close) = match self.rest() {
            [b'!', b'{', ..] => self.eat(b'!').then_some((NodeKind::Tuple, b'}'))?,
            [b'!', ..] => (NodeKind::from_keyword(&self.name().ok()?)?, b')'),
            _ => return None,
        };
        self.advance(1);
        let (mut node, mut is_first) = (MetadataNode { kind, fields: Default::default() }, true);
        while self.list_continues(std::mem::take(&mut is_first), close).ok()? {
            let is_list = matches!(kind, NodeKind::Tuple | NodeKind::Expression);
            let field = if is_list { Some(Field::Item) } else { self.field_name().ok()? };
            let content = self.content().ok()?;
            node.fields.extend(field.map(|field| (field, content)));
        }
        Some(node)
    }

    fn field_name(&mut self) -> Result<Option<Field>> {
        let field = Field::from_keyword(&self.bare_name()?);
        self.expect(b':').map(|()| field)
    }

    fn content(&mut self) -> Result<Content> {
        let start = self.position;
        match self.peek() {
            b'!' => return self.metadata_id().map(Content::Reference),
            b'"' => return self.skip_token().map(|()| Content::Reference(id_at(start))),
            _ if self.eat_word("null") => return Ok(Content::Null),
            // The type of an integer.
            b'i' if self.byte(1).is_ascii_digit() => self.skip_token()?,
            _ => {}
        }
        let mut number = self.numeric_word();
        while self.eat(b'|') {
            number |= self.numeric_word();
        }
        // Otherwise that was the type of a constant which is no integer.
        let content = if matches!(self.peek(), b',' | b')' | b'}') { Content::Number(number) } else { Content::Null };
        self.skip_operand().map(|()| content)
    }

    fn numeric_word(&mut self) -> u64 {
        if let Some((number, len)) = self.short_number(0) {
            self.advance(len);
            return number;
        }
        let word = self.word();
        self.advance(word.len());
        let long = || str::from_utf8(word).ok()?.parse::<i128>().ok();
        WORDS.get(word).copied().or_else(|| long().map(|number| number as u64)).unwrap_or(0)
    }
}

impl BodyParser<'_> {
    pub fn debug_record(&mut self) -> Result<()> {
        if !self.parser.rest().starts_with(b"#dbg_") {
            return Err(self.parser.expected("an instruction"));
        }
        let name = self.parser.name()?;
        let Some(kind) = kind_named(&name["dbg_".len()..]) else { return self.parser.skip_group() };
        let record = self.debug_operands(kind)?;
        let location = Some(DebugLocation::Node(self.next_node()?));
        self.body.buffers.records.list.push(Unresolved { location, ..record });
        self.parser.expect(b')')
    }

    /// If the callee stands for a record, makes that of the arguments that are here. They are left to be read again.
    #[cold]
    pub fn debug_call(&mut self, callee: &str) {
        let Some(kind) = callee.strip_prefix(INTRINSIC_PREFIX).and_then(|name| kind_named(name.as_bytes())) else {
            return;
        };
        let start = self.parser;
        let record = self.debug_operands(kind);
        self.body.buffers.records.list.extend(record);
        self.parser = start;
    }

    fn debug_operands(&mut self, (kind, assigns): (DebugRecordKind, bool)) -> Result<Unresolved> {
        self.parser.expect(b'(')?;
        let (value, variable, expression) = (self.debug_value()?, self.next_node()?, self.next_node()?);
        let mut assignment = None;
        if assigns {
            let id = self.next_node()?;
            self.parser.expect(b',')?;
            assignment = Some(Assignment { id, address: self.debug_value()?, expression: self.next_node()? });
        }
        Ok(Unresolved { kind, value, variable, expression, location: None, assignment })
    }

    fn next_node(&mut self) -> Result<MetadataId> {
        self.parser.expect(b',')?;
        self.parser.eat_word("metadata");
        self.parser.metadata_id()
    }

    fn debug_value(&mut self) -> Result<Named> {
        self.parser.eat_word("metadata");
        if !self.parser.rest().starts_with(b"!DIArgList") {
            return self.single_debug_value();
        }
        self.parser.name()?;
        self.parser.expect(b'(')?;
        let start = self.body.buffers.records.listed.len();
        while self.parser.list_continues(self.body.buffers.records.listed.len() == start, b')')? {
            let member = self.single_debug_value()?;
            self.body.buffers.records.listed.push(member);
        }
        Ok(Named::Known(DebugValue::List(start as u32, self.body.buffers.records.listed.len() as u32)))
    }

    fn single_debug_value(&mut self) -> Result<Named> {
        if self.parser.peek() == b'!' {
            return self.parser.skip_metadata().map(|()| Named::UNKNOWN);
        }
        let ty = self.parser.ty()?;
        if self.parser.peek() == b'%' {
            return Ok(Named::Later(self.local(1)?.into()));
        }
        let values = &mut self.body.buffers.records.constants;
        let mut arena = Constants { types: &self.parser.module.types, values, in_initializer: false };
        let constant = { self.parser }.constant(&mut arena, ty);
        self.parser.skip_operand()?;
        Ok(constant.map_or(Named::UNKNOWN, |constant| Named::Known(DebugValue::constant(values, constant))))
    }
}
