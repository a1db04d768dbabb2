//! Source positions of built code, kept as the debug metadata that LLVM IR would have for them.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::FunctionBuilder;
use crate::error::{Error, Result};
use crate::ir::{self, BodySource, Content, Field, MetadataId, MetadataNode, NodeKind, SourcePosition, codes};

/// No input has so many functions, so this tells built metadata from the input's.
const BUILT: u32 = u32::MAX;

enum Entry {
    Node(Box<MetadataNode>),
    Text(Box<str>),
}

/// The metadata that has been built for a module.
#[derive(Default)]
pub(super) struct Metadata {
    entries: Vec<Entry>,
    files: FxHashMap<Box<str>, MetadataId>,
    unit: Option<MetadataId>,
}

/// Serves the built metadata beside what the module was read from.
struct Extended {
    built: Vec<Entry>,
    input: Option<Box<dyn BodySource>>,
}

impl Metadata {
    fn add(&mut self, entry: Entry) -> MetadataId {
        self.entries.push(entry);
        MetadataId { place: self.entries.len() as u32 - 1, owner: BUILT }
    }

    fn node(&mut self, kind: NodeKind, references: &[(Field, MetadataId)], numbers: &[(Field, u64)]) -> MetadataId {
        let references = references.iter().map(|&(field, id)| (field, Content::Reference(id)));
        let numbers = numbers.iter().map(|&(field, number)| (field, Content::Number(number)));
        self.add(Entry::Node(MetadataNode { kind, fields: references.chain(numbers).collect() }.into()))
    }

    fn file(&mut self, path: &str) -> MetadataId {
        self.files.get(path).copied().unwrap_or_else(|| {
            let name = self.add(Entry::Text(path.into()));
            let file = self.node(NodeKind::File, &[(Field::Filename, name)], &[]);
            self.files.insert(path.into(), file);
            file
        })
    }

    fn subprogram(&mut self, name: &str, file: MetadataId, line: u32) -> MetadataId {
        let facts = [(Field::Language, gimli::DW_LANG_C.0.into()), (Field::EmissionKind, codes::LINE_TABLES_ONLY)];
        let unit = self.unit.unwrap_or_else(|| self.node(NodeKind::Unit, &[(Field::File, file)], &facts));
        self.unit = Some(unit);
        let references = [(Field::Name, self.add(Entry::Text(name.into()))), (Field::File, file), (Field::Unit, unit)];
        let numbers = [(Field::Line, line.into()), (Field::SubprogramFlags, codes::DEFINITION)];
        self.node(NodeKind::Subprogram, &references, &numbers)
    }

    pub fn attach_to(self, module: &mut ir::Module) {
        if let Some(unit) = self.unit {
            module.debug_units.push(unit);
            module.source = Some(Box::new(Extended { built: self.entries, input: module.source.take() }));
        }
    }
}

impl Extended {
    fn built(&self, id: MetadataId) -> Option<&Entry> {
        self.built.get(id.place as usize).filter(|_| id.owner == BUILT)
    }
}

impl BodySource for Extended {
    fn read_body(&self, module: &ir::Module, func: &mut ir::Function) -> Result<()> {
        self.input.as_ref().ok_or_else(|| Error::new("the function has no body"))?.read_body(module, func)
    }

    fn input(&self) -> &[u8] {
        self.input.as_ref().map_or(&[], |source| source.input())
    }

    fn node(&self, module: &ir::Module, id: MetadataId) -> Option<MetadataNode> {
        match self.built(id) {
            Some(Entry::Node(node)) => Some(MetadataNode::clone(node)),
            Some(Entry::Text(_)) => None,
            None => self.input.as_ref()?.node(module, id),
        }
    }

    fn string(&self, id: MetadataId) -> Option<Cow<'_, [u8]>> {
        match self.built(id) {
            Some(Entry::Text(text)) => Some(text.as_bytes().into()),
            Some(Entry::Node(_)) => None,
            None => self.input.as_ref()?.string(id),
        }
    }
}

/// Where the instructions that are being added come from.
#[derive(Clone, Copy)]
pub(super) struct Place {
    file: MetadataId,
    pub position: SourcePosition,
}

impl FunctionBuilder<'_> {
    /// Says where in the source the instructions from here on come from. The first place is the function's own.
    ///
    /// Lines and columns count from one, and zero is unknown. They go into an object's DWARF, and with
    /// [`Options::gdb`](crate::Options::gdb) to a debugger.
    pub fn set_position(&mut self, path: &str, line: u32, column: u32) {
        self.attempt(|f| {
            if path.is_empty() || path.contains('\0') {
                return Err(Error::new(format!("{path:?} is not a possible path of a source file")));
            }
            let (metadata, name) = (&mut f.module.metadata, &f.module.ir.global(f.func.id).name);
            let file = metadata.file(path);
            let scope = match (f.func.subprogram, f.place) {
                (_, Some(place)) if place.file == file => place.position.scope,
                (Some(own), _) => metadata.node(NodeKind::BlockFile, &[(Field::Scope, own), (Field::File, file)], &[]),
                (None, _) => *f.func.subprogram.insert(metadata.subprogram(name, file, line)),
            };
            let position = SourcePosition { line, column: column.try_into().unwrap_or(0), scope, inlined_at: None };
            f.place = Some(Place { file, position });
            Ok(())
        });
    }
}
