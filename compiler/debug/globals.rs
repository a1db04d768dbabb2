//! The entries that a unit lists apart from its code: global variables and imported names.

use gimli::constants::*;
use gimli::write::{AttributeValue, Expression, UnitId};
use rustc_hash::FxHashMap;

use super::code::address_of;
use super::dwarf::{Dwarf, Entry, Subject};
use crate::ir::{Content, Field, GlobalId, MetadataId, MetadataNode, NodeKind};

/// The global that each `DIGlobalVariableExpression` is attached to.
type Homes = FxHashMap<MetadataId, GlobalId>;

impl Dwarf<'_> {
    pub(super) fn homes_of_globals(&self) -> Homes {
        let stored = self.module.globals().take(self.module.input_global_count).filter(|it| it.1.is_emitted());
        stored.flat_map(|(id, global)| global.debug.iter().map(move |&node| (node, id))).collect()
    }

    pub(super) fn add_globals(&mut self, unit: UnitId, node: &MetadataNode, homes: &Homes) {
        let module = self.module;
        for (id, pair) in module.items(node, Field::Globals).filter_map(|id| Some((id?, module.node(id?)?))) {
            if let Some(entry) = pair.reference(Field::Variable).and_then(|variable| self.add_global(unit, variable))
                && let Some(expression) = module.child(&pair, Field::Expression)
            {
                self.locate_global(entry, &expression, homes.get(&id).copied());
            }
        }
    }

    /// `None` if it has no name, or has been added.
    fn add_global(&mut self, unit: UnitId, id: MetadataId) -> Option<Entry> {
        let variable = self.module.node(id).filter(|_| !self.concrete.contains_key(&id))?;
        self.module.text(&variable, Field::Name)?;
        let function = variable.reference(Field::Scope).and_then(|scope| self.concrete.get(&scope).copied());
        let parent = function.or_else(|| self.container(&variable, unit, 0));
        let entry = self.add(parent.unwrap_or(self.root(unit)), DW_TAG_variable);
        self.refer(entry, DW_AT_specification, variable.reference(Field::Declaration));
        self.describe(entry, &variable);
        self.set_flag(entry, DW_AT_external, variable.number(Field::IsLocal) == 0);
        self.concrete.insert(id, entry);
        Some(entry)
    }

    fn locate_global(&mut self, entry: Entry, expression: &MetadataNode, home: Option<GlobalId>) {
        let is = |content, operation: DwOp| content == Content::Number(operation.0.into());
        match (&expression.fields[..], home) {
            ([], Some(global)) if self.module.global(global).tls.is_none() => {
                self.set(entry, DW_AT_location, AttributeValue::Exprloc(address_of(global)));
            }
            ([], Some(global)) if self.options.locates_thread_locals => {
                let mut location = Expression::new();
                location.op_addr(Subject::ThreadLocal(global).address(0));
                location.op(DW_OP_form_tls_address);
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

    /// Adds a node if it imports a namespace, or something that has an entry. Headers import far more than is used.
    pub(super) fn add_import(&mut self, unit: UnitId, id: MetadataId) -> Option<()> {
        let import = self.module.node(id).filter(|node| node.kind == NodeKind::Import)?;
        let (entity, tag) = (import.reference(Field::Entity)?, DwTag(import.number(Field::Tag) as u16));
        let known = self.concrete.get(&entity).copied().or_else(|| *self.shared.get(&(entity, None))?);
        let is_module = tag == DW_TAG_imported_module;
        let imported = if is_module || import.reference(Field::Name).is_some() {
            known.or_else(|| self.shared_entry(entity, unit))?
        } else {
            known?
        };
        let scope = import.reference(Field::Scope)?;
        let parent = match self.module.node(scope)?.kind {
            NodeKind::Unit | NodeKind::File => self.root(unit),
            NodeKind::Namespace => self.shared_entry(scope, unit)?,
            _ => *self.concrete.get(&scope)?,
        };
        let entry = self.add(parent, if is_module { tag } else { DW_TAG_imported_declaration });
        self.describe(entry, &import);
        self.link(entry, DW_AT_import, imported);
        Some(())
    }
}
