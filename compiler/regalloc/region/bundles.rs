//! Groups the edges that share a source or a target, since no move can tell those apart without a block of its own.

use crate::analysis::{Edge, Node, refill};
use crate::regalloc::NONE;
use crate::regalloc::layout::Layout;

/// What touches a bundle.
#[derive(Clone, Copy)]
pub enum Member {
    Entry(Node),
    Exit(Node),
    /// An edge that is in no bundle, and leads to or from this one.
    Bridge(Edge),
}

#[derive(Default)]
pub struct Bundles {
    /// The bundle at the entry and at the exit of each block.
    of_end: Vec<u32>,
    bridges: Vec<Edge>,
    /// For each bundle, its first entry in `members`.
    first: Vec<u32>,
    /// A member, and the next of the same bundle.
    members: Vec<(Member, u32)>,
}

pub fn find(parents: &mut [u32], mut index: u32) -> u32 {
    while parents[index as usize] != index {
        parents[index as usize] = parents[parents[index as usize] as usize];
        index = parents[index as usize];
    }
    index
}

pub fn unite(parents: &mut [u32], a: u32, b: u32) {
    let (a, b) = (find(parents, a), find(parents, b));
    parents[a.max(b) as usize] = a.min(b);
}

/// A critical edge into or out of a loop is in no bundle, or its moves would run on every turn.
fn is_bridge(layout: &Layout, edge: Edge) -> bool {
    let (graph, source, target) = (&layout.graph, layout.graph.source(edge), layout.graph.target(edge));
    layout.loops.innermost(source) != layout.loops.innermost(target)
        && graph.outgoing(source).len() > 1
        && graph.incoming(target).len() > 1
        && 4.0 * layout.edge_frequency(edge) < layout.block(source).frequency.max(layout.block(target).frequency)
}

impl Bundles {
    pub fn clear(&mut self) {
        self.of_end.clear();
    }

    /// Bundles are numbered below this. It is zero until they have been found.
    pub fn limit(&self) -> usize {
        self.of_end.len()
    }

    pub fn find_all(&mut self, layout: &Layout) {
        let (graph, count) = (&layout.graph, 2 * layout.graph.node_count() as u32);
        self.of_end.extend(0..count);
        self.bridges.clear();
        for edge in 0..graph.edge_count() as Edge {
            if is_bridge(layout, edge) {
                self.bridges.push(edge);
            } else {
                unite(&mut self.of_end, 2 * graph.source(edge) + 1, 2 * graph.target(edge));
            }
        }
        refill(&mut self.first, count as usize, NONE);
        self.members.clear();
        for end in 0..count {
            // A parent has a lower number, so its own bundle is known by now.
            let bundle = self.of_end[self.of_end[end as usize] as usize];
            self.of_end[end as usize] = bundle;
            self.add(bundle, if end % 2 == 0 { Member::Entry(end / 2) } else { Member::Exit(end / 2) });
        }
        while let Some(edge) = self.bridges.pop() {
            self.add(self.at_exit(graph.source(edge)), Member::Bridge(edge));
            self.add(self.at_entry(graph.target(edge)), Member::Bridge(edge));
        }
    }

    fn add(&mut self, bundle: u32, member: Member) {
        let next = std::mem::replace(&mut self.first[bundle as usize], self.members.len() as u32);
        self.members.push((member, next));
    }

    #[inline]
    pub fn at_entry(&self, block: Node) -> u32 {
        self.of_end[2 * block as usize]
    }

    #[inline]
    pub fn at_exit(&self, block: Node) -> u32 {
        self.of_end[2 * block as usize + 1]
    }

    /// Where a bundle's list of members starts.
    #[inline]
    pub fn first(&self, bundle: u32) -> u32 {
        self.first[bundle as usize]
    }

    /// The member at a place in a list, and the place of the next.
    #[inline]
    pub fn member(&self, place: u32) -> Option<(Member, u32)> {
        self.members.get(place as usize).copied()
    }
}
