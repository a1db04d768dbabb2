//! The loop forest of any graph, reducible or not (Havlak's definition, with Ramalingam's bound).
//!
//! A header is the target of a back edge of the depth-first search. Its loop holds the nodes below it in the search
//! tree that reach such an edge without leaving that subtree. An irreducible loop has side entrances as well, so its
//! header need not dominate it. Only a graph that turns out to have one pays for sorting the edges by where they enter.

use super::{Edge, Graph, NONE, Node, present, refill};

/// A loop's number. Loops are numbered in preorder of the forest, so a loop comes before those that it contains.
pub type Loop = u32;

#[derive(Default)]
pub struct Loops {
    loops: Vec<LoopData>,
    innermost: Vec<Loop>,
    irreducible: bool,
    links: Vec<Links>,
    /// Threads the edges of a `Links::deferred` or `Links::entries` list.
    next_edge: Vec<Edge>,
    stack: Vec<Node>,
}

#[derive(Clone, Copy, Default)]
struct LoopData {
    header: Node,
    parent: Loop,
    depth: u32,
    /// The number of loops in this one's subtree.
    size: u32,
}

#[derive(Clone, Copy)]
struct Links {
    /// Union-find: leads to the header of the outermost loop found so far around the node.
    representative: Node,
    /// The header of the innermost loop around the node that the node doesn't head.
    header: Node,
    /// For a header, the number of loops in its loop's subtree; otherwise zero.
    loop_count: u32,
    /// Forward edges whose ends have this node as nearest common ancestor. No loop below it contains them.
    deferred: Edge,
    /// Forward edges into the node, or into any part of the loop that it heads.
    entries: Edge,
}

impl Loops {
    pub fn compute(&mut self, graph: &Graph) {
        self.loops.clear();
        self.irreducible = false;
        refill(&mut self.innermost, graph.node_count(), NONE);
        if !graph.has_cycle() {
            return;
        }
        self.unlink(graph);
        if !graph.headers().iter().all(|&header| self.collect_loop(graph, header)) {
            self.collect_irreducible_loops(graph);
        }
        self.number_loops(graph, graph.headers().len());
    }

    fn unlink(&mut self, graph: &Graph) {
        let unlinked = Links { representative: NONE, header: NONE, loop_count: 0, deferred: NONE, entries: NONE };
        refill(&mut self.links, graph.node_count(), unlinked);
        self.stack.clear();
    }

    fn collect_irreducible_loops(&mut self, graph: &Graph) {
        self.irreducible = true;
        self.unlink(graph);
        self.defer_edges(graph);
        for &node in graph.preorder().iter().rev() {
            self.release_edges(graph, node);
            self.collect_loop(graph, node);
        }
    }

    fn defer_edges(&mut self, graph: &Graph) {
        self.next_edge.resize(graph.edge_count(), NONE);
        for &node in graph.preorder() {
            let parent = graph.visit(node).parent;
            while self.stack.pop_if(|top| *top != parent).is_some() {}
            self.stack.push(node);
            for edge in graph.outgoing(node).filter(|&edge| !graph.is_back_edge(edge)) {
                let target = graph.visit(graph.target(edge)).preorder;
                let ancestor = if target > graph.visit(node).preorder {
                    node
                } else {
                    self.stack[self.stack.partition_point(|&above| graph.visit(above).preorder <= target) - 1]
                };
                self.next_edge[edge as usize] = std::mem::replace(&mut self.links[ancestor as usize].deferred, edge);
            }
        }
        self.stack.clear();
    }

    fn release_edges(&mut self, graph: &Graph, node: Node) {
        let mut edge = self.links[node as usize].deferred;
        while edge != NONE {
            let entered = self.find(graph.target(edge));
            let rest = std::mem::replace(&mut self.links[entered as usize].entries, edge);
            edge = std::mem::replace(&mut self.next_edge[edge as usize], rest);
        }
    }

    /// Absorbs the loop that `header` heads, if there is one. Gives up at a side entrance that wasn't expected.
    fn collect_loop(&mut self, graph: &Graph, header: Node) -> bool {
        let back_edges = graph.incoming(header).iter().filter(|&&edge| graph.is_back_edge(edge));
        self.stack.extend(back_edges.map(|&edge| graph.source(edge)));
        if self.stack.is_empty() {
            return true;
        }
        let (mut loop_count, top) = (1, graph.visit(header));
        while let Some(node) = self.stack.pop() {
            let member = self.find(node);
            if member == header {
                continue;
            }
            if !top.spans(graph.visit(member)) {
                return false;
            }
            let links = &mut self.links[member as usize];
            (links.representative, links.header) = (header, header);
            loop_count += links.loop_count;
            let mut stack = std::mem::take(&mut self.stack);
            self.entries(graph, member).for_each(|edge| stack.push(graph.source(edge)));
            self.stack = stack;
        }
        self.links[header as usize].loop_count = loop_count;
        true
    }

    fn find(&mut self, mut node: Node) -> Node {
        while let Some(above) = present(self.links[node as usize].representative) {
            let Some(further) = present(self.links[above as usize].representative) else { return above };
            self.links[node as usize].representative = further;
            node = further;
        }
        node
    }

    /// A loop's `size` grows as its children are placed.
    fn number_loops(&mut self, graph: &Graph, count: usize) {
        self.loops.resize(count, LoopData::default());
        let mut next_root = 0;
        for &node in graph.reverse_postorder() {
            let Links { header, loop_count, .. } = self.links[node as usize];
            let parent = present(header).map_or(NONE, |header| self.innermost[header as usize]);
            if loop_count == 0 {
                self.innermost[node as usize] = parent;
                continue;
            }
            let (number, depth) = if let Some(outer) = self.loops.get_mut(parent as usize) {
                outer.size += loop_count;
                (parent + outer.size - loop_count, outer.depth + 1)
            } else {
                next_root += loop_count;
                (next_root - loop_count, 1)
            };
            self.loops[number as usize] = LoopData { header: node, parent, depth, size: 1 };
            self.innermost[node as usize] = number;
        }
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.loops.len()
    }

    /// Whether every loop is entered through its header alone.
    #[inline]
    pub fn is_reducible(&self) -> bool {
        !self.irreducible
    }

    #[inline]
    pub fn innermost(&self, node: Node) -> Option<Loop> {
        present(self.innermost[node as usize])
    }

    /// The number of loops around the node.
    #[inline]
    pub fn depth(&self, node: Node) -> u32 {
        self.innermost(node).map_or(0, |id| self.loops[id as usize].depth)
    }

    #[inline]
    pub fn header(&self, id: Loop) -> Node {
        self.loops[id as usize].header
    }

    #[inline]
    pub fn is_header(&self, node: Node) -> bool {
        self.innermost(node).is_some_and(|id| self.header(id) == node)
    }

    #[inline]
    pub fn parent(&self, id: Loop) -> Option<Loop> {
        present(self.loops[id as usize].parent)
    }

    /// The loop and all that it contains, at any depth.
    #[inline]
    pub fn subtree(&self, id: Loop) -> std::ops::Range<Loop> {
        id..id + self.loops[id as usize].size
    }

    /// Whether the node lies in the loop, at any depth.
    #[inline]
    pub fn contains(&self, id: Loop, node: Node) -> bool {
        self.subtree(id).contains(&self.innermost[node as usize])
    }

    /// Whether an edge between these nodes leaves at least one loop.
    #[inline]
    pub fn is_exit(&self, source: Node, target: Node) -> bool {
        self.innermost(source).is_some_and(|id| !self.contains(id, target))
    }

    /// The forward edges into `node`, with side entrances counted as entering the header. Needs at least one loop.
    pub(super) fn entries(&self, graph: &Graph, node: Node) -> impl Iterator<Item = Edge> {
        let direct = (!self.irreducible).then(|| graph.forward_incoming(node));
        direct.into_iter().flatten().chain(edge_list(&self.next_edge, self.links[node as usize].entries))
    }

    /// The innermost loop around `node` that it doesn't head.
    pub(super) fn enclosing(&self, node: Node) -> Option<Loop> {
        let id = self.innermost(node)?;
        if self.header(id) == node { self.parent(id) } else { Some(id) }
    }
}

fn edge_list(next: &[Edge], first: Edge) -> impl Iterator<Item = Edge> {
    std::iter::successors(present(first), |&edge| present(next[edge as usize]))
}
