//! The entries and line rows of a function's code: its scopes, inlined calls, variables and call sites.

use std::ops::Range;

use gimli::constants::*;
use gimli::write::{self, AttributeValue, Expression, Location, LocationList, RangeList, UnitId};

use super::dwarf::{Dwarf, Entry, Subject};
use super::entries::tag_of_local;
use super::expression::Written;
use super::scopes::Scope;
use super::{FunctionInfo, Variable};
use crate::ir::{Field, GlobalId, NodeKind};

/// A function that has its place in the object.
#[derive(Clone, Copy)]
struct Code<'a> {
    info: &'a FunctionInfo,
    start: Subject,
}

impl Code<'_> {
    fn expression(self, written: &Written) -> Expression {
        let bytes = written.bytes_in(&self.info.expressions);
        let Some(global) = written.global else { return Expression::raw(bytes.into()) };
        let mut expression = address_of(global);
        bytes.iter().for_each(|&byte| expression.op(DwOp(byte)));
        expression
    }

    fn between(self, range: &Range<u32>) -> write::Range {
        write::Range::StartEnd { begin: self.start.address(range.start), end: self.start.address(range.end) }
    }
}

pub fn address_of(global: GlobalId) -> Expression {
    let mut expression = Expression::new();
    expression.op_addr(Subject::Global(global).address(0));
    expression
}

impl Dwarf<'_> {
    /// Adds a function, whose code [`Subject::Code`] will call `number`.
    pub fn add_function(&mut self, info: &FunctionInfo, number: u32) {
        let Some(node) = self.module.node(info.scopes[0].node) else { return };
        let Some(unit) = node.reference(Field::Unit).and_then(|id| self.units.get_mut(&id)) else { return };
        let code = Code { info, start: Subject::Code(number) };
        unit.code.push(code.between(&(0..info.size)));
        unit.retained.extend(&info.others);
        let unit = unit.id;
        self.add_lines(unit, code);

        let namespace = self.module.child(&node, Field::Scope).filter(|scope| scope.kind == NodeKind::Namespace);
        let parent = namespace.and_then(|_| self.shared_entry(node.reference(Field::Scope)?, unit));
        let function = self.add(parent.unwrap_or(self.root(unit)), DW_TAG_subprogram);
        self.describe_subprogram(function, &node);
        let frame_base = Expression::raw(vec![DW_OP_call_frame_cfa.0]);
        self.set(function, DW_AT_frame_base, AttributeValue::Exprloc(frame_base));
        self.add_scopes(function, code);
        self.add_call_sites(function, code);
        self.fill_shared_entries();
    }

    fn add_lines(&mut self, unit: UnitId, code: Code) {
        let for_assembler = self.options.for_assembler;
        let go_to = |lines: &mut write::LineProgram, address: u32| {
            if !for_assembler {
                return u64::from(address);
            }
            lines.set_address(code.start.address(address));
            0
        };
        self.out.units.get_mut(unit).line_program.begin_sequence(Some(code.start.address(0)));
        let mut last_line = None;
        for row in &code.info.rows {
            let (position, file) = (row.position, self.file(unit, row.position.file));
            let lines = &mut self.out.units.get_mut(unit).line_program;
            let Some(file) = file.or_else(|| lines.files().next().map(|first| first.0)) else { continue };
            let is_new_line = position.line != 0 && last_line.replace((file, position.line)) != last_line;
            let offset = go_to(lines, row.address);
            let next = lines.row();
            (next.address_offset, next.file) = (offset, file);
            (next.line, next.column) = (position.line.into(), position.column.into());
            (next.is_statement, next.prologue_end) = (is_new_line || row.ends_prologue, row.ends_prologue);
            lines.generate_row();
        }
        let lines = &mut self.out.units.get_mut(unit).line_program;
        let end = go_to(lines, code.info.size);
        lines.end_sequence(end);
    }

    fn add_scopes(&mut self, function: Entry, code: Code) {
        let (mut entries, mut rest) = (Vec::<Entry>::with_capacity(code.info.scopes.len()), &code.info.variables[..]);
        for (scope, index) in code.info.scopes.iter().zip(0..) {
            let own;
            (own, rest) = rest.split_at(rest.iter().take_while(|variable| variable.scope == index).count());
            let parent = scope.parent.map(|parent| entries[parent as usize]);
            let is_needed = !scope.ranges.is_empty() && (parent.is_none() || scope.call.is_some() || !own.is_empty());
            let entry = parent.map_or(function, |it| if is_needed { self.add_scope(it, scope) } else { it });
            entries.push(entry);
            if !scope.is_inlined {
                self.concrete.entry(scope.node).or_insert(entry);
            }
            if is_needed {
                self.set_ranges(entry, scope, code);
                // The entry that inlined copies have in common lists the variables that have no location here.
                let listed = own.iter().filter(|variable| !(scope.is_inlined && variable.locations.is_empty()));
                listed.for_each(|variable| self.add_local(entry, scope, variable, code));
            }
        }
    }

    fn add_scope(&mut self, parent: Entry, scope: &Scope) -> Entry {
        let entry =
            self.add(parent, if scope.call.is_some() { DW_TAG_inlined_subroutine } else { DW_TAG_lexical_block });
        self.refer(entry, DW_AT_abstract_origin, scope.is_inlined.then_some(scope.node));
        if let Some(call) = scope.call {
            self.set_file(entry, DW_AT_call_file, call.file);
            self.set(entry, DW_AT_call_line, AttributeValue::Udata(call.line.into()));
            self.set(entry, DW_AT_call_column, AttributeValue::Udata(call.column.into()));
            // This lists the callee's parameters in their order, before any copy refers to one.
            self.fill_shared_entries();
        }
        entry
    }

    fn set_ranges(&mut self, entry: Entry, scope: &Scope, code: Code) {
        let list = match (&scope.ranges[..], self.options.for_assembler) {
            ([only], for_assembler) => {
                let end = AttributeValue::Address(code.start.address(only.end));
                self.set(entry, DW_AT_low_pc, AttributeValue::Address(code.start.address(only.start)));
                return self.set(
                    entry,
                    DW_AT_high_pc,
                    if for_assembler { end } else { AttributeValue::Udata(only.len() as u64) },
                );
            }
            (ranges, true) => ranges.iter().map(|range| code.between(range)).collect(),
            (ranges, false) => {
                let pairs =
                    ranges.iter().map(|it| write::Range::OffsetPair { begin: it.start.into(), end: it.end.into() });
                [write::Range::BaseAddress { address: code.start.address(0) }].into_iter().chain(pairs).collect()
            }
        };
        let list = self.out.units.get_mut(entry.unit).ranges.add(RangeList(list));
        self.set(entry, DW_AT_ranges, AttributeValue::RangeListRef(list));
    }

    fn add_local(&mut self, parent: Entry, scope: &Scope, variable: &Variable, code: Code) {
        let entry = self.add(parent, tag_of_local(variable.argument.into()));
        if scope.is_inlined {
            self.refer(entry, DW_AT_abstract_origin, Some(variable.node));
        } else if let Some(node) = self.module.node(variable.node) {
            self.describe(entry, &node);
        }
        let covers =
            |all: &Range<u32>| scope.ranges.iter().all(|range| all.start <= range.start && range.end <= all.end);
        let value = match &code.info.locations[variable.locations.clone()] {
            [] => return,
            [(addresses, written)] if covers(addresses) => AttributeValue::Exprloc(code.expression(written)),
            locations => {
                let list = self.location_list(locations, code);
                AttributeValue::LocationListRef(self.out.units.get_mut(entry.unit).locations.add(list))
            }
        };
        self.set(entry, DW_AT_location, value);
    }

    fn location_list(&self, locations: &[(Range<u32>, Written)], code: Code) -> LocationList {
        let for_assembler = self.options.for_assembler;
        let base = (!for_assembler).then(|| Location::BaseAddress { address: code.start.address(0) });
        let entries = locations.iter().map(|&(Range { start, end }, ref written)| {
            let data = code.expression(written);
            if for_assembler {
                Location::StartEnd { begin: code.start.address(start), end: code.start.address(end), data }
            } else {
                Location::OffsetPair { begin: start.into(), end: end.into(), data }
            }
        });
        LocationList(base.into_iter().chain(entries).collect())
    }

    /// They give callees the values that their parameters had on entry. Only a function with no tail call has any.
    fn add_call_sites(&mut self, function: Entry, code: Code) {
        self.set_flag(function, DW_AT_call_all_tail_calls, !code.info.call_sites.is_empty());
        for site in &code.info.call_sites {
            let entry = self.add(function, DW_TAG_call_site);
            self.set(entry, DW_AT_call_return_pc, AttributeValue::Address(code.start.address(site.return_address)));
            self.set(entry, DW_AT_call_target, AttributeValue::Exprloc(address_of(site.callee)));
            for [register, value] in &site.arguments {
                let parameter = self.add(entry, DW_TAG_call_site_parameter);
                self.set(parameter, DW_AT_location, AttributeValue::Exprloc(code.expression(register)));
                self.set(parameter, DW_AT_call_value, AttributeValue::Exprloc(code.expression(value)));
            }
        }
    }
}
