//! Pieces: the parts of a web that each want one register.

use super::Run;
use super::layout::Span;
use super::matrix::{Hazard, Matrix};
use super::registers::{Mask, Registers};
use super::values::{Backing, MANY_READS, Values};
use super::webs::{Held, Webs};

/// What happens to a piece that finds no register. A piece's parts come later in this list, or are smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It is split by region.
    Global,
    /// What a split by region has left over. It evicts nothing, and is split around loops or by block.
    Remainder,
    /// It lies inside a block, and is split between its uses.
    Local,
    /// It serves one instruction, and must get a register.
    Minimal,
}

#[derive(Clone, Copy)]
pub struct Piece {
    pub web: u32,
    /// In `Pieces::spans`, in order.
    pub spans: Run,
    /// In `Webs::uses`.
    pub uses: Run,
    pub allowed: Mask,
    /// What keeping it in memory would cost, in loads for each call of the function.
    pub cost: f32,
    /// That cost for each point that it covers. A heavier piece evicts a lighter one.
    pub weight: f32,
    /// How many points it covers.
    pub size: u32,
    pub stage: Stage,
    /// How many splits lie behind it.
    pub generation: u8,
    pub bank: u8,
    pub has_hints: bool,
    pub has_fixed_hint: bool,
    /// Its register, as a bit of the bank.
    pub bit: Option<u8>,
}

#[derive(Default)]
pub struct Pieces {
    pub list: Vec<Piece>,
    pub spans: Vec<Span>,
    /// By half a point: the instruction there has an operand in memory.
    pub is_folded: Vec<bool>,
    parts: Vec<(u32, Held)>,
}

impl Pieces {
    #[inline]
    pub fn spans_of(&self, piece: &Piece) -> &[Span] {
        &self.spans[piece.spans.range()]
    }

    /// From a piece's first point to its last.
    pub fn hull(&self, piece: &Piece) -> Span {
        Span::new(self.spans[piece.spans.start as usize].start, self.spans[piece.spans.end as usize - 1].end)
    }

    /// Appends a span to those from `first` on.
    #[inline]
    pub fn extend(&mut self, first: usize, span: Span) {
        match self.spans[first..].last_mut() {
            Some(last) if last.end == span.start => last.end = span.end,
            _ => self.spans.push(span),
        }
    }

    /// Those of a run of spans that reach into `window`.
    #[inline]
    pub fn touching(&self, run: Run, window: Span) -> Run {
        let spans = &self.spans[run.range()];
        let first = spans.partition_point(|span| span.end <= window.start);
        let count = spans[first..].iter().take_while(|span| span.start < window.end).count();
        Run { start: run.start + first as u32, end: run.start + (first + count) as u32 }
    }

    /// Appends the parts of a run of spans that lie in `window` to the spans from `first` on.
    pub fn extend_clipped(&mut self, first: usize, run: Run, window: Span) {
        for index in self.touching(run, window).range() {
            if let Some(part) = self.spans[index].intersection(window) {
                self.extend(first, part);
            }
        }
    }

    /// Tells each web which registers hold it.
    pub fn settle(&mut self, registers: &Registers, matrix: &Matrix, values: &mut Values, webs: &mut Webs) {
        self.parts.clear();
        for piece in &self.list {
            let Some(bit) = piece.bit else { continue };
            let register = registers.bank(piece.bank).members[usize::from(bit)];
            let web = &mut webs.list[piece.web as usize];
            let is_read_while_dead = || {
                web.backing == Backing::Recipe
                    && values[values.segments[web.segments.start as usize].value].reads == MANY_READS
            };
            if piece.generation == 0 && !is_read_while_dead() {
                web.register = Some(register);
            } else {
                let spans = &self.spans[piece.spans.range()];
                self.parts.extend(spans.iter().map(|&span| (piece.web, Held { span, register })));
            }
        }
        for value in &mut values.table {
            value.register = webs.list.get(value.web as usize).and_then(|web| web.register);
        }
        self.parts.sort_unstable_by_key(|(web, held)| u64::from(*web) << 32 | u64::from(held.span.start));
        webs.held.clear();
        for parts in self.parts.chunk_by(|a, b| a.0 == b.0) {
            let first = webs.held.len();
            for &(_, part) in parts {
                match webs.held[first..].last_mut() {
                    Some(last) if last.span.end == part.span.start && last.register == part.register => {
                        last.span.end = part.span.end;
                    }
                    _ => webs.held.push(part),
                }
            }
            let web = &mut webs.list[parts[0].0 as usize];
            web.held = Run::since(first, &webs.held);
            web.is_collected_in_registers = web.across_safepoints != Mask::MAX
                && webs.held[first..].iter().any(|held| matrix.crosses(Hazard::Safepoint, held.span));
        }
    }
}
