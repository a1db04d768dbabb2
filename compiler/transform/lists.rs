//! The IR has no use lists, so a pass that follows values forward builds only the lists that it needs.

use std::marker::PhantomData;

use cranelift_entity::{EntityRef, EntitySet};

use crate::ir::Value;

const END: u32 = u32::MAX;

/// A list of items for each key, all in one vector. Lists give their newest item first.
pub struct Lists<K, T> {
    heads: Vec<u32>,
    links: Vec<(T, u32)>,
    key: PhantomData<K>,
}

impl<K, T> Default for Lists<K, T> {
    fn default() -> Self {
        Lists { heads: Vec::new(), links: Vec::new(), key: PhantomData }
    }
}

impl<K: EntityRef, T: Copy> Lists<K, T> {
    pub fn clear(&mut self) {
        self.heads.clear();
        self.links.clear();
    }

    pub fn push(&mut self, key: K, item: T) {
        if key.index() >= self.heads.len() {
            self.heads.resize((key.index() + 1).next_power_of_two().max(32), END);
        }
        let next = std::mem::replace(&mut self.heads[key.index()], self.links.len() as u32);
        self.links.push((item, next));
    }

    pub fn of(&self, key: K) -> impl Iterator<Item = T> + Clone {
        let link = |index: u32| self.links.get(index as usize);
        let first = self.heads.get(key.index()).and_then(|&head| link(head));
        std::iter::successors(first, move |&&(_, next)| link(next)).map(|&(item, _)| item)
    }
}

impl<K: EntityRef> Lists<K, K> {
    /// The seeds and all that the lists lead to from them.
    pub fn closure(&self, seeds: Vec<K>) -> EntitySet<K> {
        self.closure_within(seeds, |_| true)
    }

    /// The same, but never entering a key that `allowed` rejects.
    pub fn closure_within(&self, mut seeds: Vec<K>, allowed: impl Fn(K) -> bool) -> EntitySet<K> {
        let mut reached = EntitySet::new();
        while let Some(key) = seeds.pop() {
            if allowed(key) && reached.insert(key) {
                seeds.extend(self.of(key));
            }
        }
        reached
    }
}

/// Which values flow into which.
pub type Links = Lists<Value, Value>;
