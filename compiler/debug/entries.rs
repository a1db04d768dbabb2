//! The entries that many places refer to: types, namespaces, declarations, and functions as they are before inlining.
//!
//! Each is made when it is first referred to, and filled in from a work list, since types can be chained without end.

use gimli::constants::*;
use gimli::leb128::write::Leb128;
use gimli::write::{AttributeValue, DebugInfoRef, Expression, UnitId};

use super::MAX_DEPTH;
use super::dwarf::{Dwarf, Entry};
use crate::ir::codes::*;
use crate::ir::{Field, MetadataId, MetadataNode, NodeKind};

/// A shorter string takes less room in place than a reference with its relocation does.
const SHORTEST_SHARED_STRING: usize = 24;

pub fn tag_of_local(argument: u64) -> DwTag {
    if argument == 0 { DW_TAG_variable } else { DW_TAG_formal_parameter }
}

/// `None` for what is left out.
fn tag_of(node: &MetadataNode) -> Option<DwTag> {
    let own = DwTag(node.number(Field::Tag) as u16);
    Some(match node.kind {
        NodeKind::BasicType if own == DW_TAG_null => DW_TAG_base_type,
        NodeKind::BasicType | NodeKind::DerivedType | NodeKind::CompositeType => {
            Some(own).filter(|tag| ![DW_TAG_null, DW_TAG_friend].contains(tag) && tag.0 <= 0xff)?
        }
        NodeKind::SubroutineType => DW_TAG_subroutine_type,
        NodeKind::Subrange => DW_TAG_subrange_type,
        NodeKind::Enumerator => DW_TAG_enumerator,
        NodeKind::TemplateType => DW_TAG_template_type_parameter,
        NodeKind::TemplateValue => DW_TAG_template_value_parameter,
        NodeKind::Namespace => DW_TAG_namespace,
        NodeKind::Subprogram => DW_TAG_subprogram,
        NodeKind::Block => DW_TAG_lexical_block,
        NodeKind::LocalVariable => tag_of_local(node.number(Field::Arg)),
        _ => return None,
    })
}

impl Dwarf<'_> {
    pub(super) fn add(&mut self, parent: Entry, tag: DwTag) -> Entry {
        Entry { unit: parent.unit, id: self.out.units.get_mut(parent.unit).add(parent.id, tag) }
    }

    pub(super) fn set(&mut self, entry: Entry, name: DwAt, value: AttributeValue) {
        self.out.units.get_mut(entry.unit).get_mut(entry.id).set(name, value);
    }

    pub(super) fn set_flag(&mut self, entry: Entry, name: DwAt, is_set: bool) {
        if is_set {
            self.set(entry, name, AttributeValue::FlagPresent);
        }
    }

    fn set_number(&mut self, entry: Entry, name: DwAt, number: Option<u64>) {
        if let Some(number) = number {
            self.set(entry, name, AttributeValue::Udata(number));
        }
    }

    pub(super) fn set_text(&mut self, entry: Entry, name: DwAt, text: Option<Vec<u8>>) {
        let value = match text {
            None => return,
            Some(text) if text.len() < SHORTEST_SHARED_STRING => AttributeValue::String(text),
            Some(text) => AttributeValue::StringRef(self.out.strings.add(text)),
        };
        self.set(entry, name, value);
    }

    /// Tells whether there is such a file.
    pub(super) fn set_file(&mut self, entry: Entry, name: DwAt, file: Option<MetadataId>) -> bool {
        let file = self.file(entry.unit, file);
        file.inspect(|_| self.set(entry, name, AttributeValue::FileIndex(file))).is_some()
    }

    pub(super) fn refer(&mut self, entry: Entry, name: DwAt, to: Option<MetadataId>) {
        if let Some(to) = to.and_then(|id| self.shared_entry(id, entry.unit)) {
            self.link(entry, name, to);
        }
    }

    pub(super) fn link(&mut self, entry: Entry, name: DwAt, to: Entry) {
        let far = AttributeValue::DebugInfoRef(DebugInfoRef::Entry(to.unit, to.id));
        self.set(entry, name, if to.unit == entry.unit { AttributeValue::UnitRef(to.id) } else { far });
    }

    fn set_constant(&mut self, entry: Entry, name: DwAt, node: &MetadataNode, field: Field) {
        if let Some(value) = self.module.constant(node, field) {
            self.set(entry, name, AttributeValue::Sdata(value as i64));
        }
    }

    /// The entry for a node. If there is none yet, it goes into `unit` or wherever its container is.
    pub(super) fn shared_entry(&mut self, id: MetadataId, unit: UnitId) -> Option<Entry> {
        self.nested_entry(id, unit, 0)
    }

    fn nested_entry(&mut self, id: MetadataId, unit: UnitId, depth: u32) -> Option<Entry> {
        if let Some(&known) = self.shared.get(&(id, None)).or_else(|| self.shared.get(&(id, Some(unit)))) {
            return known;
        }
        let node = self.module.node(id).filter(|_| depth < MAX_DEPTH)?;
        let key = (id, (node.kind == NodeKind::Namespace).then_some(unit));
        self.shared.insert(key, None);
        let container = self.container(&node, unit, depth + 1);
        let entry = match node.kind {
            NodeKind::BlockFile => container,
            _ => tag_of(&node).map(|tag| self.add_unfilled(container.unwrap_or(self.root(unit)), tag, node)),
        };
        self.shared.insert(key, entry);
        entry
    }

    fn add_unfilled(&mut self, parent: Entry, tag: DwTag, node: MetadataNode) -> Entry {
        let entry = self.add(parent, tag);
        self.unfilled.push((entry, node));
        entry
    }

    /// The entry that a node's own goes into, unless that is a unit's. The types of a function go into the unit.
    pub(super) fn container(&mut self, node: &MetadataNode, unit: UnitId, depth: u32) -> Option<Entry> {
        let scope = node.reference(Field::Scope).filter(|_| node.reference(Field::Declaration).is_none())?;
        let is_local = matches!(node.kind, NodeKind::LocalVariable | NodeKind::Block | NodeKind::BlockFile);
        let is_fit = is_local || matches!(self.module.node(scope)?.kind, NodeKind::Namespace | NodeKind::CompositeType);
        let container = is_fit.then(|| self.nested_entry(scope, unit, depth))??;
        // The writer descends recursively.
        let entries = self.out.units.get(container.unit);
        let mut ancestors = std::iter::successors(Some(container.id), |&id| entries.get(id).parent());
        ancestors.nth(MAX_DEPTH as usize).is_none().then_some(container)
    }

    pub(super) fn fill_shared_entries(&mut self) {
        while let Some((entry, node)) = self.unfilled.pop() {
            self.fill(entry, &node);
        }
    }

    /// Sets the attributes that many kinds of node have.
    pub(super) fn describe(&mut self, entry: Entry, node: &MetadataNode) {
        self.set_text(entry, DW_AT_name, self.module.text(node, Field::Name));
        self.set_text(entry, DW_AT_linkage_name, self.module.text(node, Field::LinkageName));
        let line = node.number(Field::Line);
        if line != 0 && self.set_file(entry, DW_AT_decl_file, node.reference(Field::File)) {
            self.set_number(entry, DW_AT_decl_line, Some(line));
        }
        if node.kind != NodeKind::Subprogram {
            self.refer(entry, DW_AT_type, node.reference(Field::Type).or(node.reference(Field::BaseType)));
        }
        self.set_flag(entry, DW_AT_artificial, node.has_flag(ARTIFICIAL));
        let access = [None, Some(DW_ACCESS_private), Some(DW_ACCESS_protected), Some(DW_ACCESS_public)];
        if let Some(access) = access[(node.number(Field::Flags) & PUBLIC) as usize] {
            self.set(entry, DW_AT_accessibility, AttributeValue::Accessibility(access));
        }
    }

    pub(super) fn describe_subprogram(&mut self, entry: Entry, node: &MetadataNode) {
        self.refer(entry, DW_AT_specification, node.reference(Field::Declaration));
        self.describe(entry, node);
        let signature = self.module.child(node, Field::Type);
        let result = signature.and_then(|signature| self.module.items(&signature, Field::Types).next()?);
        self.refer(entry, DW_AT_type, result);
        self.set_flag(entry, DW_AT_prototyped, node.has_flag(PROTOTYPED));
        self.set_flag(entry, DW_AT_external, node.number(Field::SubprogramFlags) & LOCAL_TO_UNIT == 0);
        self.set_flag(entry, DW_AT_main_subprogram, node.number(Field::SubprogramFlags) & MAIN != 0);
    }

    fn fill(&mut self, entry: Entry, node: &MetadataNode) {
        match node.kind {
            NodeKind::Subprogram => return self.fill_subprogram(entry, node),
            NodeKind::Block => return,
            _ => self.describe(entry, node),
        }
        let module = self.module;
        match node.kind {
            NodeKind::BasicType => {
                self.set_number(entry, DW_AT_encoding, Some(node.number(Field::Encoding)).filter(|&code| code != 0));
                self.set_byte_size(entry, node);
            }
            NodeKind::DerivedType => self.fill_derived(entry, node),
            NodeKind::CompositeType if tag_of(node) == Some(DW_TAG_variant_part) => self.fill_variants(entry, node),
            NodeKind::CompositeType => self.fill_composite(entry, node),
            NodeKind::SubroutineType => {
                self.set_flag(entry, DW_AT_prototyped, true);
                self.refer(entry, DW_AT_type, module.items(node, Field::Types).next().flatten());
                self.add_parameters(entry, node);
            }
            NodeKind::Subrange => {
                self.set_number(entry, DW_AT_count, module.constant(node, Field::Count).filter(|&it| it as i64 >= 0));
                self.set_constant(entry, DW_AT_lower_bound, node, Field::LowerBound);
            }
            NodeKind::TemplateValue => self.set_constant(entry, DW_AT_const_value, node, Field::Value),
            NodeKind::Enumerator => match (node.number(Field::Value), node.number(Field::IsUnsigned)) {
                (value, 0) => self.set(entry, DW_AT_const_value, AttributeValue::Sdata(value as i64)),
                (value, _) => self.set_number(entry, DW_AT_const_value, Some(value)),
            },
            NodeKind::Namespace => self.set_flag(entry, DW_AT_export_symbols, node.number(Field::ExportSymbols) != 0),
            _ => {}
        }
    }

    fn set_byte_size(&mut self, entry: Entry, node: &MetadataNode) {
        let bits = self.module.constant(node, Field::Size).filter(|&bits| bits != 0);
        self.set_number(entry, DW_AT_byte_size, bits.map(|bits| bits.div_ceil(8)));
    }

    /// A declaration, or what inlined copies have in common.
    fn fill_subprogram(&mut self, entry: Entry, node: &MetadataNode) {
        self.describe_subprogram(entry, node);
        if node.number(Field::SubprogramFlags) & DEFINITION != 0 {
            self.set(entry, DW_AT_inline, AttributeValue::Inline(DW_INL_inlined));
            self.module
                .items(node, Field::RetainedNodes)
                .flatten()
                .for_each(|id| _ = self.shared_entry(id, entry.unit));
        } else if let Some(signature) = self.module.child(node, Field::Type) {
            self.set_flag(entry, DW_AT_declaration, true);
            self.add_parameters(entry, &signature);
            self.describe_virtual_method(entry, node);
        }
    }

    fn describe_virtual_method(&mut self, entry: Entry, node: &MetadataNode) {
        let virtuality = node.number(Field::SubprogramFlags) & (VIRTUAL_METHOD | PURE_VIRTUAL_METHOD);
        if virtuality != 0 {
            // gdb doesn't know the short forms of small numbers here.
            let slot = Expression::raw(
                [&[DW_OP_constu.0], Leb128::unsigned(node.number(Field::VirtualIndex)).bytes()].concat(),
            );
            self.set(entry, DW_AT_virtuality, AttributeValue::Virtuality(DwVirtuality(virtuality as u8)));
            self.set(entry, DW_AT_vtable_elem_location, AttributeValue::Exprloc(slot));
            self.refer(entry, DW_AT_containing_type, node.reference(Field::ContainingType));
        }
    }

    fn add_parameters(&mut self, entry: Entry, signature: &MetadataNode) {
        for ty in self.module.items(signature, Field::Types).skip(1) {
            let tag = if ty.is_some() { DW_TAG_formal_parameter } else { DW_TAG_unspecified_parameters };
            let (parameter, node) = (self.add(entry, tag), ty.and_then(|ty| self.module.node(ty)));
            self.refer(parameter, DW_AT_type, ty);
            self.set_flag(parameter, DW_AT_artificial, node.is_some_and(|node| node.has_flag(ARTIFICIAL)));
        }
    }

    fn fill_derived(&mut self, entry: Entry, node: &MetadataNode) {
        let (tag, offset) = (tag_of(node), self.module.constant(node, Field::Offset).unwrap_or(0));
        if node.has_flag(STATIC_MEMBER) {
            self.set_flag(entry, DW_AT_external, true);
            self.set_flag(entry, DW_AT_declaration, true);
            self.set_constant(entry, DW_AT_const_value, node, Field::ExtraData);
        } else if node.has_flag(VIRTUAL) {
            // The distance to a virtual base is stored `offset` bytes before the object's table of methods.
            let mut place = Expression::new();
            place.op(DW_OP_dup);
            place.op_deref();
            place.op_constu(offset);
            [DW_OP_minus, DW_OP_deref, DW_OP_plus].into_iter().for_each(|operation| place.op(operation));
            self.set(entry, DW_AT_data_member_location, AttributeValue::Exprloc(place));
            self.set(entry, DW_AT_virtuality, AttributeValue::Virtuality(DW_VIRTUALITY_virtual));
        } else if node.has_flag(BIT_FIELD) {
            self.set_number(entry, DW_AT_bit_size, self.module.constant(node, Field::Size));
            self.set_number(entry, DW_AT_data_bit_offset, Some(offset));
        } else if tag == Some(DW_TAG_member) || tag == Some(DW_TAG_inheritance) {
            self.set_number(entry, DW_AT_data_member_location, Some(offset / 8));
        } else if tag == Some(DW_TAG_ptr_to_member_type) {
            self.refer(entry, DW_AT_containing_type, node.reference(Field::ExtraData));
        }
    }

    fn fill_composite(&mut self, entry: Entry, node: &MetadataNode) {
        let module = self.module;
        self.set_flag(entry, DW_AT_declaration, node.has_flag(DECLARATION));
        self.set_flag(entry, DW_AT_enum_class, node.has_flag(ENUM_CLASS));
        self.set_flag(entry, DW_AT_GNU_vector, node.has_flag(VECTOR));
        self.refer(entry, DW_AT_containing_type, node.reference(Field::VtableHolder));
        if node.has_flag(PASSED_BY_REFERENCE) {
            self.set(entry, DW_AT_calling_convention, AttributeValue::CallingConvention(DW_CC_pass_by_reference));
        }
        if tag_of(node) != Some(DW_TAG_array_type) && !node.has_flag(DECLARATION) {
            self.set_number(entry, DW_AT_byte_size, Some(module.constant(node, Field::Size).unwrap_or(0) / 8));
        }
        let elements = module.items(node, Field::Elements).chain(module.items(node, Field::TemplateParams));
        for (id, element) in elements.filter_map(|id| Some((id?, module.node(id?)?))) {
            let is_shared = matches!(element.kind, NodeKind::Subprogram | NodeKind::CompositeType);
            if is_shared || element.has_flag(STATIC_MEMBER) {
                self.shared_entry(id, entry.unit);
            } else if let Some(tag) = tag_of(&element)
                && (element.kind != NodeKind::TemplateValue || module.constant(&element, Field::Value).is_some())
            {
                self.add_unfilled(entry, tag, element);
            }
        }
    }

    /// The members of which a discriminant picks one, as in Rust's enums.
    fn fill_variants(&mut self, entry: Entry, node: &MetadataNode) {
        let (module, is_member) = (self.module, |node: &MetadataNode| node.kind == NodeKind::DerivedType);
        let (mut spare_bits, mut is_signed) = (0, false);
        if let Some(discriminant) = module.child(node, Field::Discriminator).filter(is_member) {
            let ty = module.child(&discriminant, Field::BaseType);
            is_signed = ty.is_some_and(|ty| ty.number(Field::Encoding) == u64::from(DW_ATE_signed.0));
            spare_bits = 64 - module.constant(&discriminant, Field::Size).unwrap_or(64).clamp(1, 64);
            let member = self.add_unfilled(entry, DW_TAG_member, discriminant);
            self.link(entry, DW_AT_discr, member);
        }
        for member in module.items(node, Field::Elements).filter_map(|id| module.node(id?)).filter(is_member) {
            let variant = self.add(entry, DW_TAG_variant);
            if is_signed {
                self.set_constant(variant, DW_AT_discr_value, &member, Field::ExtraData);
            } else {
                let value = module.constant(&member, Field::ExtraData).map(|value| value & u64::MAX >> spare_bits);
                self.set_number(variant, DW_AT_discr_value, value);
            }
            self.add_unfilled(variant, DW_TAG_member, member);
        }
    }
}
