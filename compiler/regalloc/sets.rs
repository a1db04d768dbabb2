//! Sets of numbers that share what they have in common.
//!
//! Thousands of values may be live in each of thousands of blocks, but neighbouring blocks differ in few of them. A
//! set is an immutable trie, and operations skip the subtrees that two sets share, so their cost is that of the
//! difference. A set of at most 64 possible members is just a word.

use super::registers::bits;

/// The members themselves at height zero, and above that the index of a node. Zero is empty at any height.
pub type Set = u64;

const FAN_OUT: usize = 8;

#[derive(Default)]
pub struct Sets {
    nodes: Vec<[Set; FAN_OUT]>,
    height: u32,
    /// Nodes from here on belong to one set alone, and are changed in place.
    first_private: usize,
}

/// How many numbers a trie of this height covers.
fn capacity(height: u32) -> u64 {
    64 << (FAN_OUT.ilog2() * height)
}

fn child_index(member: u32, height: u32) -> usize {
    (u64::from(member) >> capacity(height - 1).ilog2()) as usize % FAN_OUT
}

impl Sets {
    /// Forgets all sets. New ones have members below `limit`.
    pub fn reset(&mut self, limit: usize) {
        self.nodes.clear();
        self.nodes.push([0; FAN_OUT]);
        self.height = 0;
        while capacity(self.height) <= limit as u64 {
            self.height += 1;
        }
    }

    fn add(&mut self, children: [Set; FAN_OUT]) -> Set {
        self.nodes.push(children);
        self.nodes.len() as Set - 1
    }

    pub fn contains(&self, set: Set, member: u32) -> bool {
        let child = |set: Set, height| self.nodes[set as usize][child_index(member, height)];
        (1..=self.height).rev().fold(set, child) >> (member % 64) & 1 != 0
    }

    pub fn with(&mut self, set: Set, members: impl Iterator<Item = u32>) -> Set {
        if self.height == 0 {
            return members.fold(set, |set, member| set | 1 << member);
        }
        self.first_private = self.nodes.len();
        members.fold(set, |set, member| self.insert(set, member, self.height))
    }

    fn insert(&mut self, set: Set, member: u32, height: u32) -> Set {
        if height == 0 {
            return set | 1 << (member % 64);
        }
        let index = child_index(member, height);
        let old = self.nodes[set as usize][index];
        let new = self.insert(old, member, height - 1);
        if new == old {
            return set;
        }
        let set = if (set as usize) < self.first_private { self.add(self.nodes[set as usize]) } else { set };
        self.nodes[set as usize][index] = new;
        set
    }

    /// The members below `limit`.
    #[inline]
    pub fn below(&mut self, set: Set, limit: u32) -> Set {
        self.truncate(set, limit, self.height)
    }

    fn truncate(&mut self, set: Set, limit: u32, height: u32) -> Set {
        if height == 0 || set == 0 {
            return set & !(u64::MAX << (limit % 64));
        }
        let index = child_index(limit, height);
        let mut children = self.nodes[set as usize];
        children[index] = self.truncate(children[index], limit, height - 1);
        children[index + 1..].fill(0);
        [set, 0].into_iter().find(|&same| self.nodes[same as usize] == children).unwrap_or_else(|| self.add(children))
    }

    /// Gives `a` itself if `b` adds nothing.
    #[inline]
    pub fn union(&mut self, a: Set, b: Set) -> Set {
        self.merge(a, b, self.height)
    }

    #[inline]
    fn merge(&mut self, a: Set, b: Set, height: u32) -> Set {
        if height == 0 || a == b || a == 0 || b == 0 { a | b } else { self.merge_nodes(a, b, height) }
    }

    fn merge_nodes(&mut self, a: Set, b: Set, height: u32) -> Set {
        let (left, right) = (self.nodes[a as usize], self.nodes[b as usize]);
        match std::array::from_fn(|index| self.merge(left[index], right[index], height - 1)) {
            children if children == left => a,
            children if children == right => b,
            children => self.add(children),
        }
    }

    /// Visits the members of just one of the sets, saying whether that is `a`.
    pub fn differences(&self, a: Set, b: Set, visit: &mut impl FnMut(u32, bool)) {
        self.compare(a, b, 0, self.height, visit);
    }

    fn compare(&self, a: Set, b: Set, first: u32, height: u32, visit: &mut impl FnMut(u32, bool)) {
        if height == 0 {
            return bits(a ^ b).for_each(|bit| visit(first + u32::from(bit), a >> bit & 1 != 0));
        }
        for (index, (&a, &b)) in self.nodes[a as usize].iter().zip(&self.nodes[b as usize]).enumerate() {
            if a != b {
                self.compare(a, b, first + (index as u64 * capacity(height - 1)) as u32, height - 1, visit);
            }
        }
    }
}
