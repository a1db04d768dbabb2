//! Decodes debug metadata and debug records. The id of a node or a string is its number.

use smallvec::SmallVec;

use super::Tables;
use super::bitstream::Record;
use super::fields::{Fields, signed};
use super::metadata::{DISTINCT_NODE, Metadata, NODE, VALUE};
use crate::ir::{
    Content, DebugLocation, DebugRecordKind, DebugValue, Field, MetadataId, MetadataNode, NodeKind, SourcePosition,
};
use crate::llvm::records::{Assignment, Named, Unresolved};

const LOCATION: u64 = 7;
const ENUMERATOR: u64 = 14;
const NAMESPACE: u64 = 24;
const EXPRESSION: u64 = 29;
const ARGUMENT_LIST: u64 = 46;

const DECLARE_RECORD: u64 = 62;
const ASSIGN_RECORD: u64 = 63;
const SIMPLE_RECORD: u64 = 64;

/// A longer list is ignored. Many records may share one, and each gets a copy.
const MOST_LISTED: usize = 16;

/// How a field is encoded.
#[derive(Clone, Copy)]
enum Form {
    Plain,
    /// A node's number plus one, or zero.
    Link,
    /// Since LLVM 21 a link, which this bit of the record's first field announces.
    LinkIf(u64),
}

/// The position in the record of each field that cairn reads.
type Layout = &'static [(usize, Field, Form)];

#[rustfmt::skip]
fn layout(code: u64) -> Option<(NodeKind, Layout)> {
    use {Field::*, Form::*};
    Some(match code {
        LOCATION => (NodeKind::Location, &[(1, Line, Plain), (2, Column, Plain), (4, InlinedAt, Link)]),
        13 => (NodeKind::Subrange, &[(1, Count, Link), (2, LowerBound, Link)]),
        ENUMERATOR => (NodeKind::Enumerator, &[(2, Name, Link)]),
        15 => (NodeKind::BasicType, &[(1, Tag, Plain), (2, Name, Link), (3, Size, LinkIf(2)), (5, Encoding, Plain)]),
        16 => (NodeKind::File, &[(1, Filename, Link), (2, Directory, Link)]),
        17 => (NodeKind::DerivedType, &[
            (1, Tag, Plain), (2, Name, Link), (3, File, Link), (4, Line, Plain), (5, Scope, Link), (6, BaseType, Link),
            (7, Size, LinkIf(2)), (9, Offset, LinkIf(2)), (10, Flags, Plain), (11, ExtraData, Link),
        ]),
        18 => (NodeKind::CompositeType, &[
            (1, Tag, Plain), (2, Name, Link), (3, File, Link), (4, Line, Plain), (5, Scope, Link), (6, BaseType, Link),
            (7, Size, LinkIf(4)), (10, Flags, Plain), (11, Elements, Link), (13, VtableHolder, Link),
            (14, TemplateParams, Link), (16, Discriminator, Link),
        ]),
        19 => (NodeKind::SubroutineType, &[(2, Types, Link)]),
        20 => (NodeKind::Unit, &[
            (1, Language, Plain), (2, File, Link), (3, Producer, Link), (8, EmissionKind, Plain), (9, Enums, Link),
            (10, RetainedTypes, Link), (12, Globals, Link), (13, Imports, Link),
        ]),
        21 => (NodeKind::Subprogram, &[
            (1, Scope, Link), (2, Name, Link), (3, LinkageName, Link), (4, File, Link), (5, Line, Plain),
            (6, Type, Link), (7, ScopeLine, Plain), (8, ContainingType, Link), (9, SubprogramFlags, Plain),
            (10, VirtualIndex, Plain), (11, Flags, Plain), (12, Unit, Link), (14, Declaration, Link),
            (15, RetainedNodes, Link),
        ]),
        22 => (NodeKind::Block, &[(1, Scope, Link), (2, File, Link)]),
        23 => (NodeKind::BlockFile, &[(1, Scope, Link), (2, File, Link)]),
        NAMESPACE => (NodeKind::Namespace, &[(1, Scope, Link), (2, Name, Link)]),
        25 => (NodeKind::TemplateType, &[(1, Name, Link), (2, Type, Link)]),
        26 => (NodeKind::TemplateValue, &[(2, Name, Link), (3, Type, Link), (5, Value, Link)]),
        27 => (NodeKind::GlobalVariable, &[
            (1, Scope, Link), (2, Name, Link), (3, LinkageName, Link), (4, File, Link), (5, Line, Plain),
            (6, Type, Link), (7, IsLocal, Plain), (9, Declaration, Link),
        ]),
        28 => (NodeKind::LocalVariable, &[
            (1, Scope, Link), (2, Name, Link), (3, File, Link), (4, Line, Plain), (5, Type, Link), (6, Arg, Plain),
            (7, Flags, Plain),
        ]),
        31 => (NodeKind::Import, &[
            (1, Tag, Plain), (2, Scope, Link), (3, Entity, Link), (4, Line, Plain), (5, Name, Link), (6, File, Link),
        ]),
        37 => (NodeKind::GlobalExpression, &[(1, Variable, Link), (2, Expression, Link)]),
        NODE | DISTINCT_NODE => (NodeKind::Tuple, &[]),
        VALUE => (NodeKind::Constant, &[]),
        EXPRESSION => (NodeKind::Expression, &[]),
        _ => return None,
    })
}

/// Gives ids to the numbers that the module, or one function, uses.
#[derive(Clone, Copy)]
pub struct Numbering {
    first_local: u64,
    owner: u32,
}

impl Numbering {
    pub fn new(tables: &Tables, owner: u32) -> Self {
        Numbering { first_local: tables.metadata.end() as u64, owner }
    }

    #[inline]
    pub fn id(self, number: u64) -> MetadataId {
        MetadataId { place: number as u32, owner: if number < self.first_local { 0 } else { self.owner } }
    }

    #[inline]
    fn link(self, field: u64) -> Option<MetadataId> {
        field.checked_sub(1).map(|number| self.id(number))
    }

    fn content(self, field: u64) -> Content {
        self.link(field).map_or(Content::Null, Content::Reference)
    }

    #[inline]
    pub fn location(self, mut fields: Fields) -> Option<DebugLocation> {
        let [line, column, scope, inlined_at] = fields.array();
        let (scope, inlined_at) = (self.link(scope)?, self.link(inlined_at));
        Some(DebugLocation::Fields(SourcePosition { line: line as u32, column: column as u16, scope, inlined_at }))
    }

    /// Decodes a debug record that comes before the value numbered `next_value`. `value_in` looks into a node.
    pub fn record(self, record: &Record, next_value: u64, mut value_in: impl FnMut(u64) -> Named) -> Unresolved {
        let [location, variable, expression, value, id, address_expression, address] = Fields(&record.fields).array();
        let kind = if record.code == DECLARE_RECORD { DebugRecordKind::Declare } else { DebugRecordKind::Value };
        let value =
            if record.code == SIMPLE_RECORD { Named::Later(next_value.wrapping_sub(value)) } else { value_in(value) };
        let assignment =
            (record.code == ASSIGN_RECORD).then(|| self.assignment(id, value_in(address), address_expression));
        let location = Some(DebugLocation::Node(self.id(location)));
        Unresolved { kind, value, variable: self.id(variable), expression: self.id(expression), location, assignment }
    }

    /// The same for the nodes that a call to `llvm.dbg.*` passes.
    pub fn call(
        self,
        (kind, assigns): (DebugRecordKind, bool),
        nodes: [u64; 6],
        mut value_in: impl FnMut(u64) -> Named,
    ) -> Unresolved {
        let [value, variable, expression, id, address, address_expression] = nodes;
        let assignment = assigns.then(|| self.assignment(id, value_in(address), address_expression));
        let (variable, expression) = (self.id(variable), self.id(expression));
        Unresolved { kind, value: value_in(value), variable, expression, location: None, assignment }
    }

    fn assignment(self, id: u64, address: Named, expression: u64) -> Assignment {
        Assignment { id: self.id(id), address, expression: self.id(expression) }
    }
}

impl Metadata<'_> {
    /// `record` is a buffer.
    pub fn node(&self, id: MetadataId, record: &mut Record) -> Option<MetadataNode> {
        self.decode(id.place.into(), record).ok()?.then_some(())?;
        let (numbering, (kind, layout)) = (Numbering::new(self.tables, id.owner), layout(record.code)?);
        let at = |position: usize| record.fields.get(position).copied().unwrap_or(0);
        let decode = |&(position, field, form): &(usize, Field, Form)| match form {
            Form::Link => (field, numbering.content(at(position))),
            Form::LinkIf(bit) if at(0) & bit != 0 => (field, numbering.content(at(position))),
            _ => (field, Content::Number(at(position))),
        };
        let mut node = MetadataNode { kind, fields: layout.iter().map(decode).collect() };
        let (fields, all) = (&mut node.fields, record.fields.iter());
        match record.code {
            NODE | DISTINCT_NODE => fields.extend(all.map(|&item| (Field::Item, numbering.content(item)))),
            EXPRESSION => fields.extend(all.skip(1).map(|&item| (Field::Item, Content::Number(item)))),
            VALUE => fields.push((Field::Value, Content::Number(self.integer(at(1))? as u64))),
            LOCATION => fields.push((Field::Scope, Content::Reference(numbering.id(at(3))))),
            NAMESPACE => fields.push((Field::ExportSymbols, Content::Number(at(0) >> 1 & 1))),
            ENUMERATOR => {
                let (is_unsigned, spare) = (at(0) >> 1 & 1, 64 - at(1).clamp(1, 64));
                let value = if is_unsigned == 1 { signed(at(3)) } else { signed(at(3)) << spare >> spare };
                fields.push((Field::IsUnsigned, Content::Number(is_unsigned)));
                fields.push((Field::Value, Content::Number(value as u64)));
            }
            _ => {}
        }
        Some(node)
    }

    /// The value that a node wraps, or the list of them that it is, whose members go to `listed`.
    pub fn debug_value(&self, number: u64, record: &mut Record, listed: &mut Vec<Named>) -> Named {
        record.code = VALUE;
        let single = self.wrapped_value(number, record);
        if record.code != ARGUMENT_LIST || record.fields.len() > MOST_LISTED {
            return single;
        }
        let (start, members) = (listed.len() as u32, SmallVec::<u64, MOST_LISTED>::from(&record.fields[..]));
        listed.extend(members.iter().map(|&member| self.wrapped_value(member, record)));
        Named::Known(DebugValue::List(start, listed.len() as u32))
    }

    fn wrapped_value(&self, number: u64, record: &mut Record) -> Named {
        match (self.decode(number, record), record.code, &record.fields[..]) {
            (Ok(true), VALUE, &[_, value]) => Named::Later(value),
            _ => Named::UNKNOWN,
        }
    }
}
