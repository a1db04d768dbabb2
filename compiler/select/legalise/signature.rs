//! Arguments and results as a calling convention sees them: groups of register values, extended as attributes say.

use smallvec::SmallVec;

use super::Legaliser;
use super::parts::{PartTypes, whole_word};
use crate::ir::{self, ParamAttrs, ParamFlags, Type, TypeKind};
use crate::select::build::{Argument, Parts};
use crate::select::conventions::defined_convention;
use crate::select::graph::{Id, low_bits, width};
use crate::target::{Convention, Overflow, Ty};

pub type Arguments = SmallVec<Argument, 6>;

/// The largest `byval` argument.
const MAX_BYVAL_BYTES: u64 = 1 << 30;

fn is_extended(ty: Type, attrs: ParamAttrs) -> bool {
    ty.is_int() && ty.bits() < 64 && attrs.has(ParamFlags::SIGN_EXT.with(ParamFlags::ZERO_EXT))
}

impl Legaliser<'_> {
    pub(super) fn convention(&mut self, wanted: ir::Convention) -> &'static Convention {
        let target = self.target;
        if wanted == ir::Convention::C {
            return &target.facts.c;
        }
        let named = |name| target.conventions.iter().find(|convention| convention.names.contains(&name));
        let Some(found) = wanted.keyword().and_then(named).or_else(|| defined_convention(target, wanted)) else {
            self.refuse(format!("the calling convention `{wanted}` is not supported on {}", target.facts.triple));
            return &target.facts.c;
        };
        let mut used = found.arguments.iter().chain(found.results).flat_map(|rule| rule.regs);
        if let Some(&pinned) = used.find(|&&register| self.options.pinned.contains(register)) {
            self.refuse(format!("the calling convention `{wanted}` uses {}, which is pinned", target[pinned].name));
        }
        found
    }

    /// The register types in which a scalar or a vector is passed.
    fn passed_types(&mut self, ty: Type) -> PartTypes {
        match ty.kind() {
            TypeKind::Vector => self.vector_passed_types(ty),
            TypeKind::Half | TypeKind::BFloat => [Ty::F32].into(),
            _ => self.part_types(ty),
        }
    }

    /// Adds the groups in which a value is passed.
    pub(super) fn describe(&mut self, convention: &Convention, ty: Type, attrs: ParamAttrs, groups: &mut Arguments) {
        let types = &self.module.types;
        let first = groups.len();
        if attrs.has(ParamFlags::SWIFT_SELF.with(ParamFlags::SWIFT_ASYNC).with(ParamFlags::SWIFT_ERROR)) {
            self.refuse("`swiftself`, `swiftasync` and `swifterror` are not supported");
        }
        if attrs.has(ParamFlags::BYVAL) {
            let (size, align) = (types.size(attrs.ty), attrs.align.unwrap_or(types.align(attrs.ty)));
            if size > MAX_BYVAL_BYTES {
                self.refuse("this `byval` argument is too large: the limit is 1 GiB");
            }
            let align = align.bytes().min(MAX_BYVAL_BYTES) as u32;
            groups.push(Argument {
                parts: [Ty::I64].into(),
                align,
                byval: Some(size.min(MAX_BYVAL_BYTES)),
                ..Argument::default()
            });
        } else if is_extended(ty, attrs) {
            groups.push(Argument::scalar([if ty.bits() > 32 { Ty::I64 } else { convention.extend_to }].into()));
        } else if let Some(word) = whole_word(ty) {
            groups.push(Argument::scalar([word].into()));
        } else if !ty.is_void() {
            self.describe_value(convention, ty, groups);
        }
        if let Some(group) = groups.get_mut(first) {
            group.align = attrs.stack_align.map_or(group.align, |align| align.bytes().min(16) as u32);
            group.fixed = match () {
                _ if attrs.has(ParamFlags::SRET) => convention.sret_in,
                _ if attrs.has(ParamFlags::NEST) => convention.nest_in,
                _ => None,
            };
        }
    }

    fn describe_value(&mut self, convention: &Convention, ty: Type, groups: &mut Arguments) {
        let leaves = self.leaves(ty);
        let keeps_arrays_whole = || convention.arguments.iter().any(|rule| rule.when_full != Overflow::SkipRule);
        if ty.kind() == TypeKind::Array
            && leaves.windows(2).all(|pair| pair[0].ty == pair[1].ty)
            && keeps_arrays_whole()
        {
            let parts: PartTypes = leaves.iter().flat_map(|leaf| self.passed_types(leaf.ty)).collect();
            let align = self.module.types.align(ty).bytes().min(16) as u32;
            groups.extend((!parts.is_empty()).then(|| Argument {
                parts,
                align,
                is_array: true,
                ..Argument::default()
            }));
            return;
        }
        for leaf in leaves {
            let parts = self.passed_types(leaf.ty);
            if leaf.ty.is_vector() || parts.len() > 2 {
                groups.extend(parts.into_iter().map(|part| Argument::scalar([part].into())));
            } else {
                groups.push(Argument::scalar(parts));
            }
        }
    }

    /// Adds the register values in which a value is passed.
    pub(super) fn add_passed(
        &mut self,
        convention: &Convention,
        ty: Type,
        attrs: ParamAttrs,
        mut value: &[Id],
        passed: &mut Parts,
    ) {
        if is_extended(ty, attrs) {
            let signed = attrs.has(ParamFlags::SIGN_EXT);
            let extended = self.extend(value[0], ty.bits(), signed);
            return passed.push(if ty.bits() > 32 {
                extended
            } else {
                self.resize(extended, convention.extend_to, signed)
            });
        }
        if whole_word(ty).is_some() {
            return passed.push(value[0]);
        }
        for leaf in self.leaves(ty) {
            let own;
            (own, value) = value.split_at(self.part_count(leaf.ty));
            match leaf.ty.kind() {
                TypeKind::Vector => passed.extend(self.pack_vector(leaf.ty, own)),
                TypeKind::Half | TypeKind::BFloat => passed.push(self.bitcast(Ty::F32, own[0])),
                _ => passed.extend(own),
            }
        }
    }

    /// Takes a value from the front of the register values in which it was passed.
    pub(super) fn take_passed(&mut self, ty: Type, attrs: ParamAttrs, passed: &mut &[Id]) -> Parts {
        let mut value = Parts::new();
        if whole_word(ty).is_some() && !is_extended(ty, attrs) {
            value.extend(passed.split_off_first().copied());
            return value;
        }
        for leaf in self.leaves(ty) {
            let own;
            (own, *passed) = passed.split_at(self.passed_types(leaf.ty).len());
            match leaf.ty.kind() {
                TypeKind::Vector => value.extend(self.unpack_vector(leaf.ty, own)),
                TypeKind::Half | TypeKind::BFloat => value.push(self.bitcast(Ty::I32, own[0])),
                TypeKind::Int if leaf.ty.bits() < 64 => {
                    if is_extended(ty, attrs) {
                        self.trust_extension(own[0], ty.bits(), attrs.has(ParamFlags::SIGN_EXT));
                    }
                    value.extend(self.change_width(own, 64, leaf.ty.bits(), false));
                }
                _ => value.extend(own),
            }
        }
        value
    }

    fn trust_extension(&mut self, value: Id, bits: u32, signed: bool) {
        let node = &mut self.graph[value];
        node.sign_bits = (width(node.ty) - bits + u32::from(signed)).max(1) as u8;
        node.bits = if signed { 0 } else { !low_bits(bits) };
    }

    /// The hidden first argument of a function that returns in memory.
    pub(super) fn result_pointer(convention: &Convention) -> Argument {
        Argument { fixed: convention.sret_in, ..Argument::scalar([Ty::I64].into()) }
    }
}
