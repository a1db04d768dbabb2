//! Gathers a module's DWARF: a unit for each of its compile units, with the code of functions and the global variables.

use gimli::constants::*;
use gimli::write::{
    self, Address, AttributeValue, EndianVec, Expression, FileId, LineProgram, LineString, Location, LocationList,
    RangeList, RelocateWriter, Relocation, Sections, UnitEntryId, UnitId,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian, SectionId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::scopes::Scope;
use super::{FunctionInfo, Variable};
use crate::error::{Error, Result};
use crate::ir::{Content, Field, GlobalId, MetadataId, MetadataNode, Module, NodeKind, codes};

const ENCODING: Encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: 5 };

/// What a relocation's symbol stands for.
#[derive(Clone, Copy)]
pub enum Subject {
    /// The first byte of a function's code, by the number given to [`Dwarf::add_function`].
    Code(u32),
    Variable(GlobalId),
}

impl Subject {
    fn address(self, offset: u32) -> Address {
        let symbol = match self {
            Subject::Code(number) => 2 * number as usize,
            Subject::Variable(id) => 2 * id.as_u32() as usize + 1,
        };
        Address::Symbol { symbol, addend: offset.into() }
    }

    pub fn of(symbol: usize) -> Subject {
        let number = (symbol / 2) as u32;
        if symbol.is_multiple_of(2) { Subject::Code(number) } else { Subject::Variable(GlobalId::from_u32(number)) }
    }
}

/// The contents of one section.
#[derive(Clone)]
pub struct DebugSection {
    pub bytes: EndianVec<LittleEndian>,
    pub relocations: Vec<Relocation>,
}

impl RelocateWriter for DebugSection {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub unit: UnitId,
    pub id: UnitEntryId,
}

struct Unit {
    id: UnitId,
    node: MetadataNode,
    code: Vec<write::Range>,
}

pub struct Dwarf<'m> {
    pub(super) module: &'m Module,
    pub(super) out: write::Dwarf,
    units: indexmap::IndexMap<MetadataId, Unit>,
    files: FxHashMap<(UnitId, MetadataId), Option<FileId>>,
    /// The entries that are made once for the module, or for namespaces once for each unit.
    pub(super) shared: FxHashMap<(MetadataId, Option<UnitId>), Option<Entry>>,
    /// Those of them that have no attributes yet.
    pub(super) unfilled: Vec<(Entry, MetadataNode)>,
    /// The entry of each scope that has code of its own, for its static variables.
    concrete: FxHashMap<MetadataId, Entry>,
}

impl<'m> Dwarf<'m> {
    /// `None` if the module asks for no debug information.
    pub fn new(module: &'m Module) -> Option<Self> {
        let (out, units, files, shared, unfilled, concrete) = Default::default();
        let mut dwarf = Dwarf { module, out, units, files, shared, unfilled, concrete };
        for &id in &module.debug_units {
            let is_wanted = |node: &MetadataNode| node.kind == NodeKind::Unit && node.number(Field::EmissionKind) != 0;
            if let Some(node) = module.node(id).filter(|node| is_wanted(node) && !dwarf.units.contains_key(&id)) {
                dwarf.add_unit(id, node);
            }
        }
        Some(dwarf).filter(|dwarf| !dwarf.units.is_empty())
    }

    fn add_unit(&mut self, key: MetadataId, node: MetadataNode) {
        let file = self.module.child(&node, Field::File);
        let text = |field| file.as_ref().and_then(|file| self.module.text(file, field));
        let (name, folder) = (text(Field::Filename).unwrap_or(b"<unknown>".into()), text(Field::Directory));
        let [line_folder, line_name] = [folder.clone().unwrap_or(b".".into()), name.clone()].map(LineString::String);
        let lines = LineProgram::new(ENCODING, LineEncoding::default(), line_folder, None, line_name, None);
        let id = self.out.units.add(write::Unit::new(ENCODING, lines));
        let root = self.root(id);
        self.set_text(root, DW_AT_producer, self.module.text(&node, Field::Producer));
        self.set(root, DW_AT_language, AttributeValue::Language(DwLang(node.number(Field::Language) as u16)));
        self.set_text(root, DW_AT_name, Some(name));
        self.set_text(root, DW_AT_comp_dir, folder);
        self.units.insert(key, Unit { id, node, code: Vec::new() });
    }

    pub(super) fn root(&self, unit: UnitId) -> Entry {
        Entry { unit, id: self.out.units.get(unit).root() }
    }

    pub(super) fn file(&mut self, unit: UnitId, id: Option<MetadataId>) -> Option<FileId> {
        *self.files.entry((unit, id?)).or_insert_with_key(|&(_, id)| {
            let (node, lines) = (self.module.node(id)?, &mut self.out.units.get_mut(unit).line_program);
            let folder = self.module.text(&node, Field::Directory).map(LineString::String);
            let folder = folder.map_or(lines.default_directory(), |folder| lines.add_directory(folder));
            Some(lines.add_file(LineString::String(self.module.text(&node, Field::Filename)?), folder, None))
        })
    }

    /// Adds a function, whose code [`Subject::Code`] will call `number`.
    pub fn add_function(&mut self, info: &FunctionInfo, number: u32) {
        let Some(node) = self.module.node(info.scopes[0].node) else { return };
        let Some(unit) = node.reference(Field::Unit).and_then(|id| self.units.get_mut(&id)) else { return };
        let code = Subject::Code(number);
        unit.code.push(write::Range::StartLength { begin: code.address(0), length: info.size.into() });
        let unit = unit.id;
        self.add_lines(unit, info, code);

        let namespace = self.module.child(&node, Field::Scope).filter(|scope| scope.kind == NodeKind::Namespace);
        let parent = namespace.and_then(|_| self.shared_entry(node.reference(Field::Scope)?, unit));
        let function = self.add(parent.unwrap_or(self.root(unit)), DW_TAG_subprogram);
        self.describe_subprogram(function, &node);
        let frame_base = Expression::raw(vec![DW_OP_call_frame_cfa.0]);
        self.set(function, DW_AT_frame_base, AttributeValue::Exprloc(frame_base));
        self.add_scopes(function, &node, info, code);
        self.fill_shared_entries();
    }

    fn add_lines(&mut self, unit: UnitId, info: &FunctionInfo, code: Subject) {
        self.out.units.get_mut(unit).line_program.begin_sequence(Some(code.address(0)));
        let mut last_line = None;
        for row in &info.rows {
            let (position, file) = (row.position, self.file(unit, row.position.file));
            let lines = &mut self.out.units.get_mut(unit).line_program;
            let Some(file) = file.or_else(|| lines.files().next().map(|first| first.0)) else { continue };
            let is_new_line = position.line != 0 && last_line.replace((file, position.line)) != last_line;
            let next = lines.row();
            (next.address_offset, next.file) = (row.address.into(), file);
            (next.line, next.column) = (position.line.into(), position.column.into());
            (next.is_statement, next.prologue_end) = (is_new_line || row.ends_prologue, row.ends_prologue);
            lines.generate_row();
        }
        self.out.units.get_mut(unit).line_program.end_sequence(info.size.into());
    }

    fn add_scopes(&mut self, function: Entry, node: &MetadataNode, info: &FunctionInfo, code: Subject) {
        // What the optimiser has left nothing of is listed too, so that a debugger can say so.
        let mentioned: FxHashSet<_> = info.variables.iter().filter(|it| it.scope == 0).map(|it| it.node).collect();
        let is_own =
            |id| self.module.node(id).is_some_and(|it| it.reference(Field::Scope) == Some(info.scopes[0].node));
        let retained = self.module.items(node, Field::RetainedNodes).flatten();
        let gone = retained.filter(|&id| !mentioned.contains(&id) && is_own(id));
        let gone: Vec<_> = gone.map(|node| Variable { node, scope: 0, locations: Vec::new() }).collect();
        let read = |variable| Some((variable, self.local_variable(variable)?));
        let mut variables: Vec<_> = info.variables.iter().chain(&gone).filter_map(read).collect();
        variables.sort_by_key(|(variable, node)| (variable.scope, node.number(Field::Arg).wrapping_sub(1)));

        let (mut entries, mut rest) = (Vec::<Entry>::with_capacity(info.scopes.len()), &variables[..]);
        for (scope, index) in info.scopes.iter().zip(0..) {
            let own;
            (own, rest) = rest.split_at(rest.partition_point(|(variable, _)| variable.scope == index));
            let parent = scope.parent.map(|parent| entries[parent as usize]);
            let is_needed = !scope.ranges.is_empty() && (parent.is_none() || scope.call.is_some() || !own.is_empty());
            let entry = parent.map_or(function, |it| if is_needed { self.add_scope(it, scope) } else { it });
            entries.push(entry);
            if !scope.is_inlined {
                self.concrete.entry(scope.node).or_insert(entry);
            }
            if is_needed {
                self.set_ranges(entry, scope, code);
                for (variable, node) in own {
                    let local = self.add_local(entry, scope, variable.node, node);
                    self.set_locations(local, info, variable, code);
                }
            }
        }
    }

    fn local_variable(&self, variable: &Variable) -> Option<MetadataNode> {
        self.module.node(variable.node).filter(|node| node.kind == NodeKind::LocalVariable)
    }

    fn add_scope(&mut self, parent: Entry, scope: &Scope) -> Entry {
        let entry =
            self.add(parent, if scope.call.is_some() { DW_TAG_inlined_subroutine } else { DW_TAG_lexical_block });
        self.refer(entry, DW_AT_abstract_origin, Some(scope.node).filter(|_| scope.is_inlined));
        if let Some(call) = scope.call {
            self.set_file(entry, DW_AT_call_file, call.file);
            self.set(entry, DW_AT_call_line, AttributeValue::Udata(call.line.into()));
            self.set(entry, DW_AT_call_column, AttributeValue::Udata(call.column.into()));
        }
        entry
    }

    fn set_ranges(&mut self, entry: Entry, scope: &Scope, code: Subject) {
        if let [only] = &scope.ranges[..] {
            self.set(entry, DW_AT_low_pc, AttributeValue::Address(code.address(only.start)));
            return self.set(entry, DW_AT_high_pc, AttributeValue::Udata(only.len() as u64));
        }
        let pairs =
            scope.ranges.iter().map(|it| write::Range::OffsetPair { begin: it.start.into(), end: it.end.into() });
        let list = [write::Range::BaseAddress { address: code.address(0) }].into_iter().chain(pairs).collect();
        let list = self.out.units.get_mut(entry.unit).ranges.add(RangeList(list));
        self.set(entry, DW_AT_ranges, AttributeValue::RangeListRef(list));
    }

    fn add_local(&mut self, parent: Entry, scope: &Scope, id: MetadataId, node: &MetadataNode) -> Entry {
        let entry = self.add(parent, super::entries::tag_of_local(node));
        if scope.is_inlined {
            self.refer(entry, DW_AT_abstract_origin, Some(id));
        } else {
            self.describe(entry, node);
        }
        entry
    }

    fn set_locations(&mut self, entry: Entry, info: &FunctionInfo, variable: &Variable, code: Subject) {
        let expression = |bytes: &std::ops::Range<usize>| Expression::raw(info.expressions[bytes.clone()].into());
        let value = match &variable.locations[..] {
            [] => return,
            [(addresses, bytes)] if *addresses == (0..info.size) => AttributeValue::Exprloc(expression(bytes)),
            locations => {
                let pairs = locations.iter().map(|(addresses, bytes)| Location::OffsetPair {
                    begin: addresses.start.into(),
                    end: addresses.end.into(),
                    data: expression(bytes),
                });
                let list = [Location::BaseAddress { address: code.address(0) }].into_iter().chain(pairs).collect();
                AttributeValue::LocationListRef(self.out.units.get_mut(entry.unit).locations.add(LocationList(list)))
            }
        };
        self.set(entry, DW_AT_location, value);
    }

    /// Adds what belongs to no function, and gives the sections that aren't empty.
    pub fn finish(mut self) -> Result<Vec<(SectionId, DebugSection)>> {
        let module = self.module;
        let stored = module.globals().take(module.input_global_count);
        let stored = stored.filter(|(_, global)| global.is_emitted() && global.tls.is_none());
        let homes = stored.flat_map(|(id, global)| global.debug.iter().map(move |&node| (node, id))).collect();
        for Unit { id: unit, node, code } in std::mem::take(&mut self.units).into_values() {
            if node.number(Field::EmissionKind) == codes::FULL_DEBUG {
                self.add_globals(unit, &node, &homes);
                let types = module.items(&node, Field::Enums).chain(module.items(&node, Field::RetainedTypes));
                types.flatten().for_each(|id| _ = self.shared_entry(id, unit));
            }
            if !code.is_empty() {
                let list = self.out.units.get_mut(unit).ranges.add(RangeList(code));
                self.set(self.root(unit), DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
                self.set(self.root(unit), DW_AT_ranges, AttributeValue::RangeListRef(list));
            }
        }
        self.fill_shared_entries();

        let empty = DebugSection { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() };
        let (mut sections, mut written) = (Sections::new(empty.clone()), Vec::new());
        let outcome = self.out.write(&mut sections).and_then(|()| {
            sections.for_each_mut(|id, section| {
                written.push((id, std::mem::replace(section, empty.clone())));
                Ok(())
            })
        });
        outcome.map_err(|error| Error::new(format!("cannot write the debug information: {error}")))?;
        written.retain(|(_, section)| !section.bytes.slice().is_empty());
        Ok(written)
    }

    fn add_globals(&mut self, unit: UnitId, node: &MetadataNode, homes: &FxHashMap<MetadataId, GlobalId>) {
        let (module, mut seen) = (self.module, FxHashSet::default());
        for (id, pair) in module.items(node, Field::Globals).filter_map(|id| Some((id?, module.node(id?)?))) {
            let variable = pair.reference(Field::Variable).filter(|&id| seen.insert(id)).and_then(|id| module.node(id));
            let Some(variable) = variable.filter(|it| module.text(it, Field::Name).is_some()) else { continue };
            let function = variable.reference(Field::Scope).and_then(|scope| self.concrete.get(&scope).copied());
            let declaration = variable.reference(Field::Declaration);
            let parent = function.or_else(|| self.container(&variable, unit, 0).filter(|_| declaration.is_none()));
            let entry = self.add(parent.unwrap_or(self.root(unit)), DW_TAG_variable);
            self.refer(entry, DW_AT_specification, declaration);
            self.describe(entry, &variable);
            self.set_flag(entry, DW_AT_external, variable.number(Field::IsLocal) == 0);
            let Some(expression) = module.child(&pair, Field::Expression) else { continue };
            let is = |content, operation: DwOp| content == Content::Number(operation.0.into());
            match (&expression.fields[..], homes.get(&id)) {
                ([], Some(&global)) => {
                    let mut location = Expression::new();
                    location.op_addr(Subject::Variable(global).address(0));
                    self.set(entry, DW_AT_location, AttributeValue::Exprloc(location));
                }
                (&[(_, first), (_, Content::Number(value)), (_, last)], None)
                    if is(first, DW_OP_constu) && is(last, DW_OP_stack_value) =>
                {
                    self.set(entry, DW_AT_const_value, AttributeValue::Sdata(value as i64));
                }
                _ => {}
            }
        }
    }
}
