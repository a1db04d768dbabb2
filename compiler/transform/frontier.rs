//! Where the definitions of one variable meet: the iterated dominance frontier.
//!
//! Frontiers can be quadratic in size, so none is stored. A block's frontier is the targets of those edges out of its
//! subtree that are no deeper than the block. The edges are sorted by source, and a tree of least depths over them
//! yields each such edge in logarithmic time, once per variable.

use crate::analysis::{ControlFlow, Dominators, Node, refill};

const TAKEN: u32 = u32::MAX;

#[derive(Default)]
pub struct Frontiers {
    /// The targets of edges that are not in the dominator tree.
    targets: Vec<Node>,
    /// For each position in the dominator tree's preorder, where its edges start in `targets`.
    starts: Vec<u32>,
    /// A binary heap layout whose second half is the depths of `targets`.
    least_depth: Vec<u32>,
    taken: Vec<usize>,
    pending: Vec<usize>,
    is_merge: Vec<bool>,
    merges: Vec<Node>,
}

impl Frontiers {
    /// Starts on a function. `flow` must have its dominators.
    pub fn prepare(&mut self, flow: &ControlFlow) -> &mut Self {
        let ControlFlow { graph, dominators, .. } = flow;
        let (targets, least_depth) = (&mut self.targets, &mut self.least_depth);
        targets.clear();
        refill(&mut self.starts, 1, 0);
        for &node in dominators.preorder() {
            let joins = |&&target: &&Node| dominators.immediate_dominator(target) != Some(node);
            targets.extend(graph.successors(node).iter().filter(joins));
            self.starts.push(targets.len() as u32);
        }
        refill(least_depth, targets.len(), TAKEN);
        least_depth.extend(targets.iter().map(|&target| dominators.depth(target)));
        for index in (1..targets.len()).rev() {
            least_depth[index] = least_depth[2 * index].min(least_depth[2 * index + 1]);
        }
        self.merges.clear();
        refill(&mut self.is_merge, graph.node_count(), false);
        self
    }

    /// The blocks where `definitions` meet, as far as they are at least `shallowest` deep in the dominator tree.
    /// `shallowest` must not fall from one call to the next: an edge that is too shallow is met once, and then gone.
    pub fn merges(
        &mut self,
        dominators: &Dominators,
        definitions: impl Iterator<Item = Node>,
        shallowest: u32,
    ) -> &[Node] {
        self.merges.drain(..).for_each(|node| self.is_merge[node as usize] = false);
        definitions.for_each(|node| self.add_frontier(dominators, node, shallowest));
        let mut done = 0;
        while let Some(&node) = self.merges.get(done) {
            self.add_frontier(dominators, node, shallowest);
            done += 1;
        }
        while let Some(leaf) = self.taken.pop() {
            self.set_depth(leaf, dominators.depth(self.targets[leaf - self.targets.len()]));
        }
        &self.merges
    }

    fn add_frontier(&mut self, dominators: &Dominators, node: Node, shallowest: u32) {
        let (leaves, depth) = (self.targets.len(), dominators.depth(node));
        if depth < shallowest {
            return;
        }
        let first = dominators.position(node) as usize;
        self.cover(self.starts[first] as usize, self.starts[first + dominators.subtree(node).len()] as usize);
        while let Some(index) = self.pending.pop() {
            let least = self.least_depth[index];
            if least > depth {
                continue;
            }
            if index < leaves {
                self.pending.extend([2 * index, 2 * index + 1]);
                continue;
            }
            self.set_depth(index, TAKEN);
            if least < shallowest {
                continue;
            }
            self.taken.push(index);
            let target = self.targets[index - leaves];
            if !std::mem::replace(&mut self.is_merge[target as usize], true) {
                self.merges.push(target);
            }
        }
    }

    /// Queues the entries of the heap that together span the edges `start..end`.
    fn cover(&mut self, start: usize, end: usize) {
        let (mut low, mut high) = (start + self.targets.len(), end + self.targets.len());
        while low < high {
            self.pending.extend((low % 2 == 1).then_some(low));
            self.pending.extend((high % 2 == 1).then_some(high - 1));
            (low, high) = (low.div_ceil(2), high / 2);
        }
    }

    fn set_depth(&mut self, mut index: usize, mut depth: u32) {
        while std::mem::replace(&mut self.least_depth[index], depth) != depth && index > 1 {
            depth = depth.min(self.least_depth[index ^ 1]);
            index /= 2;
        }
    }
}
