//! A table that many threads read without a lock while they add to it.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

/// Numbers distinct keys, and holds an entry for each. Numbers follow the order of insertion, so those given out while
/// workers run differ from run to run: nothing may sort by them.
pub(super) struct Interner<K, V> {
    entries: boxcar::Vec<V>,
    numbers: Mutex<FxHashMap<K, u32>>,
}

impl<K, V> Default for Interner<K, V> {
    fn default() -> Self {
        Interner { entries: boxcar::Vec::new(), numbers: Mutex::default() }
    }
}

impl<K: Hash + Eq, V> Interner<K, V> {
    /// The number of `key`. If it is new, `make` gives the owned key and the entry.
    pub fn intern<Q>(&self, key: &Q, make: impl FnOnce() -> (K, V)) -> u32
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ?Sized,
    {
        let mut numbers = self.numbers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&number) = numbers.get(key) {
            return number;
        }
        let (key, entry) = make();
        let number = self.entries.push(entry) as u32;
        numbers.insert(key, number);
        number
    }

    pub fn find<Q>(&self, key: &Q) -> Option<u32>
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ?Sized,
    {
        self.numbers.lock().unwrap_or_else(PoisonError::into_inner).get(key).copied()
    }

    #[inline]
    pub fn get(&self, number: u32) -> &V {
        &self.entries[number as usize]
    }

    pub fn get_mut(&mut self, number: u32) -> &mut V {
        self.entries.get_mut(number as usize).expect("numbers come from this table")
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.numbers.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
    }

    pub fn count(&self) -> u32 {
        self.entries.count() as u32
    }
}
