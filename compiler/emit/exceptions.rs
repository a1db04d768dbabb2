//! The table through which a personality routine finds landing pads: the Itanium C++ ABI's language-specific data.

use std::fmt::Write;

use gimli::constants::{
    DW_EH_PE_indirect, DW_EH_PE_omit, DW_EH_PE_pcrel, DW_EH_PE_sdata4, DW_EH_PE_udata4, DW_EH_PE_uleb128,
};
use gimli::leb128::write::Leb128;

use super::Assembly;
use crate::ir::GlobalId;

const TYPE_ENCODING: u8 = DW_EH_PE_indirect.0 | DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0;
const TYPE_ENTRY_BYTES: usize = 4;

/// A function's entry in `.gcc_except_table`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ExceptionTable {
    /// In order of offset. An exception from a call that none of them covers ends the program.
    pub(super) call_sites: Vec<CallSite>,
    pub(super) actions: Vec<u8>,
    /// The type that selector n stands for is entry n - 1. `None` catches everything.
    pub type_infos: Vec<Option<GlobalId>>,
    pub(super) filters: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CallSite {
    pub start: u32,
    pub end: u32,
    pub landing_pad: Option<u32>,
    /// One more than an offset into the actions, or zero for just a cleanup.
    pub action: u32,
}

impl ExceptionTable {
    /// Appends the table to `out`. Gives the place in `out` of each type's entry, which has to become the 32-bit
    /// distance from there to a word that holds the type's address.
    pub fn encode(&self, out: &mut Vec<u8>) -> Vec<(usize, GlobalId)> {
        let mut sites = Vec::new();
        for site in &self.call_sites {
            for field in [site.start, site.end - site.start, site.landing_pad.unwrap_or(0), site.action] {
                sites.extend_from_slice(Leb128::unsigned(field.into()).bytes());
            }
        }
        let body =
            [&[DW_EH_PE_uleb128.0], Leb128::unsigned(sites.len() as u64).bytes(), &sites, &self.actions].concat();
        out.push(DW_EH_PE_omit.0);
        if self.has_types() {
            out.push(TYPE_ENCODING);
            let to_end_of_types = body.len() + self.type_infos.len() * TYPE_ENTRY_BYTES;
            out.extend_from_slice(Leb128::unsigned(to_end_of_types as u64).bytes());
        } else {
            out.push(DW_EH_PE_omit.0);
        }
        out.extend_from_slice(&body);
        let mut entries = Vec::new();
        for type_info in self.type_infos.iter().rev() {
            entries.extend(type_info.map(|global| (out.len(), global)));
            out.extend_from_slice(&[0; TYPE_ENTRY_BYTES]);
        }
        out.extend_from_slice(&self.filters);
        entries
    }

    /// Appends the table as directives. `pointer_to` names a word that holds a type's address.
    pub fn print(&self, assembly: &Assembly, pointer_to: impl Fn(GlobalId) -> String, out: &mut String) {
        let mut line = |text: std::fmt::Arguments| {
            // Writing to a `String` can't fail.
            let _ = writeln!(out, "{text}");
        };
        // Where linkers may shrink code, GNU as takes a distance between labels only for a field of fixed size.
        let size_of = |number: usize| Leb128::unsigned(number as u64).bytes().len();
        let sites: usize = self.call_sites.iter().map(|site| 3 * 4 + size_of(site.action as usize)).sum();
        if self.has_types() {
            let body = 1 + size_of(sites) + sites + self.actions.len();
            let to_end_of_types = body + self.type_infos.len() * TYPE_ENTRY_BYTES;
            line(format_args!("\t.byte {}, {TYPE_ENCODING}\n\t.uleb128 {to_end_of_types}", DW_EH_PE_omit.0));
        } else {
            line(format_args!("\t.byte {0}, {0}", DW_EH_PE_omit.0));
        }
        line(format_args!("\t.byte {}\n\t.uleb128 {sites}", DW_EH_PE_udata4.0));
        let entry = assembly.label_at(0);
        for site in &self.call_sites {
            let (start, end) = (assembly.label_at(site.start), assembly.label_at(site.end));
            let pad = assembly.label_at(site.landing_pad.unwrap_or(0));
            line(format_args!("\t.long {start}-{entry}, {end}-{start}, {pad}-{entry}\n\t.uleb128 {}", site.action));
        }
        self.actions.iter().for_each(|byte| line(format_args!("\t.byte {byte}")));
        for type_info in self.type_infos.iter().rev() {
            match type_info {
                Some(global) => line(format_args!("\t.long {}-.", pointer_to(*global))),
                None => line(format_args!("\t.long 0")),
            }
        }
        self.filters.iter().for_each(|byte| line(format_args!("\t.byte {byte}")));
    }

    fn has_types(&self) -> bool {
        !self.type_infos.is_empty() || !self.filters.is_empty()
    }
}
