//! The alignments that a module's `target datalayout` gives to scalars and vectors.

use super::{Align, Type};
use crate::error::{Error, Result};

/// A 64-bit little-endian data layout.
#[derive(Clone, Debug)]
pub struct DataLayout {
    text: String,
    /// Pairs of width and alignment, sorted by width.
    integers: Vec<(u32, Align)>,
    floats: Vec<(u32, Align)>,
    vectors: Vec<(u32, Align)>,
}

impl Default for DataLayout {
    /// Natural alignments, up to 16 bytes for integers.
    fn default() -> Self {
        let integers = (0..5).map(|log2| (8 << log2, Align::from_log2(log2))).collect();
        DataLayout { text: String::new(), integers, floats: Vec::new(), vectors: Vec::new() }
    }
}

impl DataLayout {
    /// Reads a `target datalayout` string.
    pub fn parse(text: &str) -> Result<Self> {
        let mut layout = DataLayout { text: text.to_owned(), ..Self::default() };
        for item in text.split('-').filter(|item| !item.is_empty()) {
            layout.apply(item).map_err(|cause| Error::new(format!("`{item}` in the data layout {cause}")))?;
        }
        Ok(layout)
    }

    fn apply(&mut self, item: &str) -> Result<(), &'static str> {
        const MALFORMED: &str = "is malformed";
        let (letter, rest) = item.split_at_checked(1).ok_or(MALFORMED)?;
        let mut numbers = rest.split(':').map(|number| number.parse::<u32>().ok());
        let (first, second) = (numbers.next().flatten(), numbers.next().flatten());
        let table = match letter {
            "E" => return Err("asks for big-endian data, which is not supported"),
            "p" if first.unwrap_or(0) == 0 && second != Some(64) => {
                return Err("asks for pointers that are not 64 bits wide, which is not supported");
            }
            "A" | "P" | "G" if first != Some(0) => return Err("moves a default address space, which is not supported"),
            "i" => &mut self.integers,
            "f" => &mut self.floats,
            "v" => &mut self.vectors,
            "e" | "p" | "A" | "P" | "G" | "a" | "m" | "n" | "S" | "F" | "s" => return Ok(()),
            _ => return Err(MALFORMED),
        };
        let (bits, align) = first.zip(second.and_then(|bits| Align::new(u64::from(bits / 8)))).ok_or(MALFORMED)?;
        match table.binary_search_by_key(&bits, |entry| entry.0) {
            Ok(index) => table[index].1 = align,
            Err(index) => table.insert(index, (bits, align)),
        }
        Ok(())
    }

    /// The string that this was read from; empty for the default.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The ABI alignment of a type that is not an aggregate.
    pub(super) fn align(&self, ty: Type) -> Align {
        let bits = ty.bits();
        let stated = if ty.is_int() {
            self.integers.iter().find(|entry| entry.0 >= bits).or(self.integers.last())
        } else {
            let table = if ty.is_vector() { &self.vectors } else { &self.floats };
            table.iter().find(|entry| entry.0 == bits && !ty.is_ptr())
        };
        stated.map_or_else(|| Align::covering(u64::from(bits.div_ceil(8))), |entry| entry.1)
    }
}
