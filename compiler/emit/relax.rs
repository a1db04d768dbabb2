//! Settles the sizes of branches and of alignment, and resolves what refers to the function's own labels.

use std::ops::Range;

use super::assembler::{Assembler, Buffers, Label, PendingFixup, Position, widen};
use super::listing::Listing;
use super::{Fixup, Referent};
use crate::error::{Error, Result};
use crate::ir::GlobalId;
use crate::target::{FixupOrigin, FixupTarget, Opcode, Operand, SymbolKind};

/// After this many rounds, every branch that could ever be out of range is lengthened at once. Otherwise a chain of
/// branches, each pushing the next out of range, would take quadratic time.
const EXACT_ROUNDS: u32 = 8;

/// A piece of code whose size depends on where things end up.
pub(super) struct Elastic {
    start: u32,
    first_size: u32,
    size: u32,
    text: Range<u32>,
    kind: ElasticKind,
}

enum ElasticKind {
    Branch(Branch),
    /// No padding at all if it would take more than `most` bytes.
    Align {
        align: u32,
        most: u32,
    },
}

#[derive(Clone)]
struct Branch {
    opcode: Opcode,
    operands: Range<u32>,
    /// The fixup of the first form. Its kind follows `opcode`.
    fixup: u32,
    can_grow: bool,
}

impl Buffers {
    #[inline]
    fn settled(&self, position: Position) -> u32 {
        position.offset + self.growth[position.elastics_before as usize]
    }

    /// Fills `growth`. `worst` gives how much larger than now a branch may become, if the worst is to be assumed.
    fn sum_growth(&mut self, worst: Option<u32>) {
        self.growth.clear();
        self.growth.push(0);
        let mut total = 0u32;
        for elastic in &mut self.elastics {
            match elastic.kind {
                ElasticKind::Branch(Branch { can_grow: true, .. }) => total += worst.unwrap_or(0),
                ElasticKind::Branch(_) => {}
                ElasticKind::Align { most, .. } if worst.is_some() => elastic.size = most,
                ElasticKind::Align { align, most } => {
                    let padding = (elastic.start + total).wrapping_neg() & (align - 1);
                    elastic.size = if padding <= most { padding } else { 0 };
                }
            }
            total += elastic.size - elastic.first_size;
            self.growth.push(total);
        }
    }
}

impl Assembler<'_> {
    pub fn note_branch(&mut self, opcode: Opcode, operands: &[Operand], start: u32, text: Range<u32>) {
        let size = self.offset() - start;
        let buffers = &mut self.buffers;
        let first = buffers.elastic_operands.len() as u32;
        buffers.elastic_operands.extend_from_slice(operands);
        let operands = first..buffers.elastic_operands.len() as u32;
        let branch = Branch { opcode, operands, fixup: buffers.fixups.len() as u32 - 1, can_grow: true };
        buffers.elastics.push(Elastic { start, first_size: size, size, text, kind: ElasticKind::Branch(branch) });
    }

    /// Pads to a multiple of `align`, unless that takes more than `most` bytes.
    pub fn align(&mut self, align: u32, most: u32) {
        let at = self.listing.as_ref().map_or(0, |listing| listing.text.len() as u32);
        let kind = ElasticKind::Align { align, most };
        self.buffers.elastics.push(Elastic { start: self.offset(), first_size: 0, size: 0, text: at..at, kind });
    }

    /// Ends the code, and gives it with the fixups that are left. From here on [`Self::offset_of`] works.
    pub fn finish(&mut self) -> Result<(Vec<u8>, Vec<Fixup>)> {
        self.relaxes = false;
        self.choose_sizes();
        self.splice();
        let code = self.resolve_fixups().map(|fixups| (self.buffers.encoded.bytes.clone(), fixups));
        code.ok_or_else(|| Error::new("the function is too large: a branch in it can't reach its label"))
    }

    pub fn offset_of(&self, label: Label) -> u32 {
        self.buffers.labels[label.0 as usize].offset
    }

    fn choose_sizes(&mut self) {
        for round in 0.. {
            let worst = (round == EXACT_ROUNDS).then(|| self.most_growth());
            self.buffers.sum_growth(worst);
            let mut is_settled = worst.is_none();
            for index in 0..self.buffers.elastics.len() {
                if !self.reaches(index) {
                    self.lengthen(index);
                    is_settled = false;
                }
            }
            if is_settled {
                return;
            }
        }
    }

    fn reaches(&self, index: usize) -> bool {
        let buffers = &self.buffers;
        let elastic = &buffers.elastics[index];
        let ElasticKind::Branch(Branch { fixup, can_grow: true, .. }) = elastic.kind else { return true };
        let fixup = &buffers.fixups[fixup as usize];
        let label = i64::from(buffers.settled(buffers.labels[fixup.symbol.index as usize])) + i64::from(fixup.addend);
        let fits = self.target[fixup.kind].fits;
        if fixup.is_dropped {
            // A longer form may be a macro, with its own branch anywhere inside.
            let start = i64::from(elastic.start + buffers.growth[index]);
            return fits(label - start) && fits(label - start - i64::from(elastic.size));
        }
        fits(label - i64::from(buffers.settled(fixup.at)) - i64::from(fixup.origin))
    }

    fn lengthen(&mut self, index: usize) {
        let Some(mut branch) = self.buffers.elastics[index].branch().cloned() else { return };
        let Some(longer) = self.target[branch.opcode].relaxed else { return };
        let mut pool = std::mem::take(&mut self.buffers.elastic_operands);
        let operands = &mut pool[widen(&branch.operands)];
        let fixup = &mut self.buffers.fixups[branch.fixup as usize];
        fixup.kind = self.target.retag_symbol(longer, operands).unwrap_or(fixup.kind);
        fixup.is_dropped = true;
        let size = self.measure(longer, operands);
        self.buffers.elastic_operands = pool;
        (branch.opcode, branch.can_grow) = (longer, self.target[longer].relaxed.is_some());
        let elastic = &mut self.buffers.elastics[index];
        (elastic.size, elastic.kind) = (size, ElasticKind::Branch(branch));
    }

    /// The most that any one branch can grow in its next step.
    fn most_growth(&mut self) -> u32 {
        let pool = std::mem::take(&mut self.buffers.elastic_operands);
        let mut most = 0;
        for index in 0..self.buffers.elastics.len() {
            if let Some(branch) = self.buffers.elastics[index].branch().cloned()
                && let Some(longer) = self.target[branch.opcode].relaxed
            {
                let size = self.measure(longer, &pool[widen(&branch.operands)]);
                most = most.max(size.saturating_sub(self.buffers.elastics[index].size));
            }
        }
        self.buffers.elastic_operands = pool;
        most
    }

    /// Moves every label and fixup to its final place, and replaces the pieces that have grown.
    fn splice(&mut self) {
        let buffers = &mut self.buffers;
        if buffers.elastics.iter().all(|elastic| !elastic.is_replaced(&buffers.fixups)) {
            return;
        }
        for position in buffers.labels.iter_mut().chain(buffers.fixups.iter_mut().map(|fixup| &mut fixup.at)) {
            position.offset += buffers.growth[position.elastics_before as usize];
        }
        let capacity = buffers.encoded.bytes.len() + buffers.growth[buffers.elastics.len()] as usize + 8;
        let draft = std::mem::replace(&mut buffers.encoded.bytes, Vec::with_capacity(capacity));
        let (elastics, pool) = (std::mem::take(&mut buffers.elastics), std::mem::take(&mut buffers.elastic_operands));
        let draft_text = self.listing.as_mut().map(|listing| std::mem::take(&mut listing.text)).unwrap_or_default();
        let (mut copied, mut copied_text) = (0, 0);
        let (label_count, mut text_growth) = (self.buffers.labels.len(), Vec::new());
        let growth = |listing: &Listing, copied_text| (listing.text.len() as u32).wrapping_sub(copied_text as u32);
        for elastic in &elastics {
            text_growth.extend(self.listing.as_ref().map(|listing| growth(listing, copied_text)));
            if !elastic.is_replaced(&self.buffers.fixups) {
                continue;
            }
            self.copy(&draft[copied..elastic.start as usize], &draft_text[copied_text..elastic.text.start as usize]);
            (copied, copied_text) = ((elastic.start + elastic.first_size) as usize, elastic.text.end as usize);
            match elastic.branch() {
                Some(branch) => self.put(branch.opcode, &pool[widen(&branch.operands)]),
                None => self.pad(elastic.size),
            }
        }
        if let Some(listing) = &mut self.listing {
            text_growth.push(growth(listing, copied_text));
            for (place, label) in listing.places.iter_mut().zip(&self.buffers.labels[..label_count]) {
                *place = place.wrapping_add(text_growth[label.elastics_before as usize]);
            }
        }
        self.copy(&draft[copied..], &draft_text[copied_text..]);
        (self.buffers.elastics, self.buffers.elastic_operands) = (elastics, pool);
    }

    fn copy(&mut self, bytes: &[u8], text: &str) {
        self.buffers.encoded.bytes.extend_from_slice(bytes);
        if let Some(listing) = &mut self.listing {
            listing.text.push_str(text);
        }
    }

    /// Patches the distances between the function's own labels. `None` if one is out of range.
    fn resolve_fixups(&mut self) -> Option<Vec<Fixup>> {
        let mut left = Vec::new();
        for index in 0..self.buffers.fixups.len() {
            let pending = self.buffers.fixups[index];
            if pending.is_dropped {
                continue;
            }
            let fixup = self.exported(pending);
            let info = &self.target[fixup.kind];
            // Whoever applies the second of a pair needs the first.
            let is_paired = |next: &PendingFixup| self.target[next.kind].origin == FixupOrigin::PairedLabel;
            let is_distance = matches!(info.origin, FixupOrigin::InstStart | FixupOrigin::InstEnd)
                && !self.buffers.fixups.get(index + 1).is_some_and(is_paired);
            if fixup.referent != Referent::OwnCode || !is_distance || info.refers_to != FixupTarget::TheSymbol {
                left.push(fixup);
                continue;
            }
            let distance = Some(fixup.addend - i64::from(fixup.offset)).filter(|&distance| (info.fits)(distance))?;
            let field = &mut self.buffers.encoded.bytes[fixup.offset as usize..][..usize::from(info.bytes)];
            for (byte, bits) in field.iter_mut().zip((info.patch)(distance).to_le_bytes()) {
                *byte |= bits;
            }
        }
        Some(left)
    }

    fn exported(&self, pending: PendingFixup) -> Fixup {
        let index = pending.symbol.index;
        let (referent, offset) = match pending.symbol.kind {
            SymbolKind::Global => (Referent::Global(GlobalId::from_u32(index)), 0),
            SymbolKind::Block | SymbolKind::Local => (Referent::OwnCode, i64::from(self.offset_of(Label(index)))),
            SymbolKind::Constant => (Referent::Constant(index), 0),
            SymbolKind::JumpTable => (Referent::JumpTable(index), 0),
            SymbolKind::Described => (Referent::Described(index), i64::from(self.target.symbols[index as usize].1)),
        };
        let addend = offset + i64::from(pending.addend) - i64::from(pending.origin);
        Fixup { offset: pending.at.offset, kind: pending.kind, referent, addend }
    }
}

impl Elastic {
    fn branch(&self) -> Option<&Branch> {
        match &self.kind {
            ElasticKind::Branch(branch) => Some(branch),
            ElasticKind::Align { .. } => None,
        }
    }

    fn is_replaced(&self, fixups: &[PendingFixup]) -> bool {
        self.branch().map_or(self.size > 0, |branch| fixups[branch.fixup as usize].is_dropped)
    }
}
