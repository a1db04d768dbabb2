//! The bytes that records reserve for patching. No format of stack map says how many there are, but the JIT has to know.

use super::assembler::{Assembler, Label};

/// Bytes that a runtime may overwrite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PatchSite {
    pub id: u64,
    pub offset: u32,
    pub size: u32,
    /// How far into the bytes a call from them has to return. A shadow has no such place.
    pub returns_at: Option<u32>,
}

pub(super) struct PlacedPatch {
    pub id: u64,
    pub start: Label,
    pub size: u32,
    pub return_address: Option<Label>,
}

pub(super) fn build(patches: &[PlacedPatch], code: &Assembler) -> Vec<PatchSite> {
    let describe = |patch: &PlacedPatch| {
        let offset = code.offset_of(patch.start);
        let returns_at = patch.return_address.map(|label| code.offset_of(label) - offset);
        PatchSite { id: patch.id, offset, size: patch.size, returns_at }
    };
    patches.iter().map(describe).collect()
}
