//! Numbers the names of a function's values and blocks.
//!
//! A long function's table is far larger than the cache. So short names are kept in the table itself, and names that
//! differ only in their last character, which generators write one after another, lie side by side.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap};

/// A name of up to eleven bytes, last byte lowest, below its length.
#[derive(Clone, Copy, PartialEq, Eq)]
struct ShortName([u32; 3]);

impl ShortName {
    #[inline]
    fn new(name: &[u8]) -> Option<Self> {
        (name.len() < size_of::<Self>()).then(|| {
            let bits = name.iter().fold(name.len() as u128, |bits, &byte| bits << 8 | u128::from(byte));
            ShortName([bits as u32, (bits >> 32) as u32, (bits >> 64) as u32])
        })
    }
}

impl Hash for ShortName {
    /// The table takes a position from the low bits, and a tag from the high ones.
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let [low, middle, high] = self.0.map(u64::from);
        let (stem, last) = (FxBuildHasher.hash_one((middle << 32 | low >> 8, high)), low & 0xff);
        state.write_u64(stem.wrapping_add(last << 57 | last));
    }
}

/// Passes on a hash that a key has worked out itself.
#[derive(Default)]
struct Verbatim(u64);

impl Hasher for Verbatim {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = FxBuildHasher.hash_one(bytes);
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[derive(Default)]
pub struct LocalNames<'a> {
    short: HashMap<ShortName, u32, BuildHasherDefault<Verbatim>>,
    long: FxHashMap<Cow<'a, [u8]>, u32>,
}

impl<'a> LocalNames<'a> {
    /// Names are numbered as they first appear. `expected` guesses how many there will be.
    #[inline]
    pub fn number(&mut self, name: Cow<'a, [u8]>, expected: usize) -> u32 {
        let next = (self.short.len() + self.long.len()) as u32;
        if next == 0 {
            self.short.reserve(expected);
        }
        match ShortName::new(&name) {
            Some(name) => *self.short.entry(name).or_insert(next),
            None => *self.long.entry(name).or_insert(next),
        }
    }

    pub fn get(&self, name: &[u8]) -> Option<u32> {
        ShortName::new(name).map_or_else(|| self.long.get(name), |name| self.short.get(&name)).copied()
    }
}
