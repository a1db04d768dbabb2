//! Turns instructions into bytes, and into text if that is wanted, in one pass.
//!
//! Branches start in their shortest form and alignment starts empty. Both are noted as *elastic*, and every other
//! place is noted together with the number of elastic pieces before it, so that [`super::relax`] can settle them later
//! without encoding anything else again.

use std::ops::Range;

use super::listing::Listing;
use super::{Naming, relax::Elastic};
use crate::target::{
    Body, Encoded, Expansion, Features, FixupId, FixupOrigin, MBlock, Opcode, Operand, Step, Symbol, SymbolKind, Target,
};

/// A place in the code. Blocks are the first labels, and a `SymbolKind::Block` may name any label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Label(pub u32);

impl From<MBlock> for Label {
    fn from(block: MBlock) -> Label {
        Label(block.as_u32())
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Position {
    pub offset: u32,
    pub elastics_before: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct PendingFixup {
    pub at: Position,
    /// How far after `at` its distance is measured from.
    pub origin: i8,
    pub kind: FixupId,
    /// Its instruction has been replaced by a longer one.
    pub is_dropped: bool,
    pub symbol: Symbol,
    pub addend: i32,
}

/// The buffers of an [`Assembler`], which serve one function after another.
#[derive(Default)]
pub(super) struct Buffers {
    pub encoded: Encoded,
    pub labels: Vec<Position>,
    pub fixups: Vec<PendingFixup>,
    pub elastics: Vec<Elastic>,
    pub elastic_operands: Vec<Operand>,
    /// How much the first n elastic pieces have grown.
    pub growth: Vec<u32>,
    expansions: Vec<Expansion>,
    /// Each nop's size, longest first.
    nops: Vec<(u32, Opcode)>,
}

pub(super) struct Assembler<'a> {
    pub target: &'static Target,
    features: Features,
    pub buffers: Buffers,
    pub listing: Option<Listing<'a>>,
    /// Whether a branch may still be replaced by a longer one.
    pub relaxes: bool,
    /// The label for the return address of the call that is being appended, until it is bound.
    return_address: Option<Label>,
}

impl<'a> Assembler<'a> {
    pub fn new(
        target: &'static Target,
        features: Features,
        mut buffers: Buffers,
        blocks: usize,
        naming: Option<Naming<'a>>,
    ) -> Self {
        buffers.encoded.bytes.clear();
        buffers.labels.clear();
        buffers.labels.resize(blocks, Position::default());
        buffers.fixups.clear();
        buffers.elastics.clear();
        buffers.elastic_operands.clear();
        buffers.nops.clear();
        let listing = naming.map(|naming| Listing::new(target, naming));
        Assembler { target, features, buffers, listing, relaxes: true, return_address: None }
    }

    /// The size so far, with every elastic piece at its smallest.
    #[inline]
    pub fn offset(&self) -> u32 {
        self.buffers.encoded.bytes.len() as u32
    }

    pub fn position_at(&self, offset: u32) -> Position {
        Position { offset, elastics_before: self.buffers.elastics.len() as u32 }
    }

    /// A label for this place, which the text doesn't show.
    pub fn mark(&mut self) -> Label {
        let label = Label(self.buffers.labels.len() as u32);
        self.buffers.labels.push(self.position_at(self.offset()));
        if let Some(listing) = &mut self.listing {
            listing.mark(label);
        }
        label
    }

    pub fn bind(&mut self, label: Label) {
        self.buffers.labels[label.0 as usize] = self.position_at(self.offset());
        if let Some(listing) = &mut self.listing {
            listing.label(label);
        }
    }

    pub fn label_here(&mut self) -> Label {
        let label = self.mark();
        self.bind(label);
        label
    }

    /// Appends an instruction or a macro.
    #[inline]
    pub fn put(&mut self, opcode: Opcode, operands: &[Operand]) {
        match self.target[opcode].body {
            Body::Encoding(encode, constants) => {
                let start = self.buffers.encoded.bytes.len();
                self.buffers.encoded.fixup_at = start;
                encode(operands, constants, &mut self.buffers.encoded);
                if self.listing.is_some() || operands.iter().any(|operand| matches!(operand, Operand::Symbol(..))) {
                    self.note_encoded(opcode, operands, start as u32);
                }
            }
            Body::Macro(expand) => self.put_macro(expand, operands),
            Body::Pseudo => {}
        }
    }

    /// The same, faster, for one that has no symbol among its operands.
    #[inline]
    pub fn put_plain(&mut self, opcode: Opcode, operands: &[Operand]) {
        match self.target[opcode].body {
            Body::Encoding(encode, constants) if self.listing.is_none() => {
                encode(operands, constants, &mut self.buffers.encoded);
            }
            _ => self.put(opcode, operands),
        }
    }

    /// Runs `put`, which appends a call, and gives the call's return address.
    pub fn labelling_return(&mut self, put: impl FnOnce(&mut Self)) -> Label {
        let label = self.mark();
        self.return_address = Some(label);
        put(self);
        self.bind_return_address();
        label
    }

    fn bind_return_address(&mut self) {
        if let Some(label) = self.return_address.take() {
            self.bind(label);
        }
    }

    fn note_encoded(&mut self, opcode: Opcode, operands: &[Operand], start: u32) {
        let text = self.listing.as_mut().map_or(0..0, |listing| listing.instruction(opcode, operands));
        let mut names_label = false;
        for operand in operands {
            if let Operand::Symbol(kind, symbol, addend) = *operand {
                self.note_fixup(kind, symbol, addend, start);
                names_label |= symbol.kind == SymbolKind::Block;
            }
        }
        if names_label && self.relaxes && self.target[opcode].relaxed.is_some() {
            self.note_branch(opcode, operands, start, text);
        }
    }

    fn note_fixup(&mut self, kind: FixupId, symbol: Symbol, addend: i32, start: u32) {
        let at = self.buffers.encoded.fixup_at as u32;
        let origin = match self.target[kind].origin {
            FixupOrigin::InstStart => start,
            FixupOrigin::InstEnd => self.offset(),
            _ => at,
        };
        let origin = origin.wrapping_sub(at) as i8;
        let fixup = PendingFixup { at: self.position_at(at), origin, kind, is_dropped: false, symbol, addend };
        self.buffers.fixups.push(fixup);
    }

    fn put_macro(&mut self, expand: fn(&[Operand], &mut Expansion), operands: &[Operand]) {
        let mut expansion = self.buffers.expansions.pop().unwrap_or_default();
        expansion.steps.clear();
        expansion.operands.clear();
        expand(operands, &mut expansion);
        let first_label = self.number_local_labels(&mut expansion);
        for step in &expansion.steps {
            match step {
                Step::Inst(opcode, operands) => self.put(*opcode, &expansion.operands[widen(operands)]),
                Step::Label(local) => self.bind(Label(first_label + local)),
                Step::ReturnAddress => self.bind_return_address(),
            }
        }
        self.buffers.expansions.push(expansion);
    }

    /// Makes a macro's own labels labels of the function, and gives the number of the first.
    fn number_local_labels(&mut self, expansion: &mut Expansion) -> u32 {
        let first = self.buffers.labels.len() as u32;
        let locals = expansion.steps.iter().filter_map(|step| match step {
            Step::Label(local) => Some(*local),
            _ => None,
        });
        let Some(last) = locals.max() else { return first };
        self.buffers.labels.resize((first + last + 1) as usize, Position::default());
        for operand in &mut expansion.operands {
            if let Operand::Symbol(_, symbol @ Symbol { kind: SymbolKind::Local, .. }, _) = operand {
                *symbol = Symbol { kind: SymbolKind::Block, index: first + symbol.index };
            }
        }
        first
    }

    /// The size that an instruction would have.
    pub fn measure(&mut self, opcode: Opcode, operands: &[Operand]) -> u32 {
        let (start, labels, fixups) = (self.offset(), self.buffers.labels.len(), self.buffers.fixups.len());
        let (listing, relaxes) = (self.listing.take(), std::mem::replace(&mut self.relaxes, false));
        self.put(opcode, operands);
        let size = self.offset() - start;
        self.buffers.encoded.bytes.truncate(start as usize);
        self.buffers.labels.truncate(labels);
        self.buffers.fixups.truncate(fixups);
        (self.listing, self.relaxes) = (listing, relaxes);
        size
    }

    /// Appends nops, as many bytes of them as can be had up to `bytes`.
    pub fn pad(&mut self, mut bytes: u32) {
        self.measure_nops();
        for index in 0..self.buffers.nops.len() {
            let (size, nop) = self.buffers.nops[index];
            while bytes >= size {
                self.put(nop, &[]);
                bytes -= size;
            }
        }
    }

    /// Padding comes in multiples of this.
    pub fn smallest_nop(&mut self) -> u32 {
        self.measure_nops();
        self.buffers.nops.last().map_or(1, |&(size, _)| size)
    }

    fn measure_nops(&mut self) {
        if !self.buffers.nops.is_empty() {
            return;
        }
        for &nop in self.target.facts.nops {
            if self.features.includes(self.target[nop].needs) {
                let size = self.measure(nop, &[]);
                self.buffers.nops.push((size, nop));
            }
        }
        self.buffers.nops.sort_unstable_by(|a, b| b.cmp(a));
    }

    /// Adds a remark to the last line of the text.
    pub fn comment(&mut self, remark: std::fmt::Arguments) {
        if let Some(listing) = &mut self.listing {
            listing.comment(remark);
        }
    }
}

pub(super) fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}
