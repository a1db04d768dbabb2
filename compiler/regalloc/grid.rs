//! A bit for each row and point, with summaries that let a search skip any stretch of clear points quickly.

use super::layout::{Point, Span};
use super::registers::{Mask, bits};
use crate::analysis::refill;

/// The points that one word of the summary covers.
const GROUP: Point = 64 * 64;
/// Up to this many are searched one by one.
const FEW_GROUPS: Point = 8;

#[derive(Clone, Default)]
pub struct Grid {
    rows: usize,
    /// The words of all rows for one stretch of points lie side by side.
    words: Vec<u64>,
    /// Laid out likewise, with a bit for each word that isn't zero.
    summary: Vec<u64>,
    /// In a long function, a point for each word of the summary, set if that isn't zero.
    groups: Option<Box<Grid>>,
}

#[inline]
fn from_bit(index: u32) -> u64 {
    u64::MAX << (index % 64)
}

#[inline]
fn below_bit(end: u32) -> u64 {
    u64::MAX >> (end.wrapping_neg() % 64)
}

/// The words that a span touches, each with the span's bits in it.
#[inline]
pub fn words_of(span: Span) -> impl Iterator<Item = (usize, u64)> {
    let (first, last) = (span.start / 64, (span.end - 1) / 64);
    (first..last + 1).map(move |word| {
        let low = if word == first { from_bit(span.start) } else { u64::MAX };
        let high = if word == last { below_bit(span.end) } else { u64::MAX };
        (word as usize, low & high)
    })
}

impl Grid {
    pub fn reset(&mut self, rows: usize, end: Point) {
        self.rows = rows;
        refill(&mut self.words, rows * (end as usize / 64 + 1), 0);
        refill(&mut self.summary, rows * (end / GROUP + 1) as usize, 0);
        self.groups = None;
        if end / GROUP >= FEW_GROUPS {
            self.groups.get_or_insert_default().reset(rows, end / GROUP + 1);
        }
    }

    pub fn copy_from(&mut self, other: &Grid) {
        self.rows = other.rows;
        self.words.clone_from(&other.words);
        self.summary.clone_from(&other.summary);
        self.groups.clone_from(&other.groups);
    }

    pub fn cell_count(&self) -> usize {
        self.words.len()
    }

    #[inline]
    pub fn cell(&self, row: usize, word: usize) -> usize {
        word * self.rows + row
    }

    #[inline]
    pub fn word(&self, row: usize, word: usize) -> u64 {
        self.words[self.cell(row, word)]
    }

    #[inline]
    pub fn get(&self, row: usize, point: Point) -> bool {
        self.word(row, point as usize / 64) >> (point % 64) & 1 != 0
    }

    /// Sets some bits, at least one, of a word.
    #[inline]
    pub fn set_bits(&mut self, row: usize, word: usize, mask: u64) {
        self.words[word * self.rows + row] |= mask;
        self.summary[word / 64 * self.rows + row] |= 1 << (word % 64);
        if self.groups.is_some() {
            self.update_group(row, word / 64);
        }
    }

    #[inline]
    pub fn clear_bits(&mut self, row: usize, word: usize, mask: u64) {
        let bits = &mut self.words[word * self.rows + row];
        *bits &= !mask;
        if *bits == 0 {
            self.summary[word / 64 * self.rows + row] &= !(1 << (word % 64));
            self.update_group(row, word / 64);
        }
    }

    #[inline(never)]
    fn update_group(&mut self, row: usize, group: usize) {
        match &mut self.groups {
            None => {}
            Some(groups) if self.summary[group * self.rows + row] == 0 => {
                groups.clear_bits(row, group / 64, 1 << (group % 64))
            }
            Some(groups) => groups.set_bits(row, group / 64, 1 << (group % 64)),
        }
    }

    #[inline]
    pub fn set(&mut self, row: usize, span: Span) {
        words_of(span).for_each(|(word, mask)| self.set_bits(row, word, mask));
    }

    /// The first point of the span whose bit is set.
    #[inline]
    pub fn first(&self, row: usize, span: Span) -> Option<Point> {
        let word = span.start / 64;
        let found = self.word(row, word as usize) & from_bit(span.start);
        let point = if found != 0 {
            word * 64 + found.trailing_zeros()
        } else if span.end <= word * 64 + 64 {
            return None;
        } else {
            self.first_in_words(row, Span::new(word + 1, span.end.div_ceil(64)))?
        };
        (point < span.end).then_some(point)
    }

    fn first_in_words(&self, row: usize, words: Span) -> Option<Point> {
        let mut group = words.start / 64;
        let mut found = self.summary[self.cell(row, group as usize)] & from_bit(words.start);
        while found == 0 && group * 64 + 64 < words.end {
            group = match &self.groups {
                Some(groups) => groups.first(row, Span::new(group + 1, words.end.div_ceil(64)))?,
                None => group + 1,
            };
            found = self.summary[self.cell(row, group as usize)];
        }
        let word = group * 64 + found.trailing_zeros();
        (word < words.end).then(|| word * 64 + self.word(row, word as usize).trailing_zeros())
    }

    #[inline]
    pub fn any(&self, row: usize, span: Span) -> bool {
        self.first(row, span).is_some()
    }

    /// Those of the candidates, which count rows from `first_row`, that are clear throughout the span.
    #[inline(always)]
    pub fn clear_among(&self, first_row: usize, candidates: Mask, span: Span) -> Mask {
        let (first, last) = (span.start as usize / 64, (span.end as usize - 1) / 64);
        if last > first + 1 {
            return self.clear_among_far(first_row, candidates, span);
        }
        let (low, high) = (from_bit(span.start), below_bit(span.end));
        let (low, high) = if first == last { (low & high, 0) } else { (low, high) };
        // Testing all the rows between the candidates is quicker than picking those out.
        let rows = candidates.trailing_zeros() as usize..(Mask::BITS - candidates.leading_zeros()) as usize;
        let words = |word| self.words[self.cell(first_row, word)..].get(rows.clone()).unwrap_or_default();
        let pairs = words(first).iter().zip(words(last)).rev();
        let taken = pairs.fold(0, |taken: Mask, (first, last)| 2 * taken + Mask::from(first & low | last & high != 0));
        candidates & !taken.wrapping_shl(rows.start as u32)
    }

    #[inline(never)]
    fn clear_among_far(&self, first_row: usize, candidates: Mask, span: Span) -> Mask {
        let is_taken = |bit| self.any(first_row + usize::from(bit), span);
        bits(candidates).fold(candidates, |left, bit| left ^ Mask::from(is_taken(bit)) << bit)
    }

    /// The first of such candidates that is clear throughout all the spans.
    #[inline]
    pub fn first_clear(&self, first_row: usize, candidates: Mask, spans: &[Span]) -> Option<u8> {
        if let &[span] = spans
            && span.start / 64 == (span.end - 1) / 64
        {
            let words = &self.words[self.cell(first_row, span.start as usize / 64)..];
            let mask = from_bit(span.start) & below_bit(span.end);
            return bits(candidates).find(|&bit| words[usize::from(bit)] & mask == 0);
        }
        bits(candidates).find(|&bit| !spans.iter().any(|&span| self.any(first_row + usize::from(bit), span)))
    }
}
