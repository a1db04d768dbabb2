//! A control-flow graph in flat arrays, with its depth-first orders.

use std::ops::Range;

use super::{NONE, present, refill};

/// A block's number. Numbers are dense; a node that the entry doesn't reach takes no part in any analysis.
pub type Node = u32;

/// An edge's number. Edges are numbered as they are added, so a node's outgoing edges are consecutive.
pub type Edge = u32;

/// Filled in node order: [`clear`](Self::clear); for each node [`add_edge`](Self::add_edge) any number of times and
/// [`end_node`](Self::end_node); then [`finish`](Self::finish). Parallel edges are kept.
#[derive(Default)]
pub struct Graph {
    first_edge: Vec<Edge>,
    sources: Vec<Node>,
    targets: Vec<Node>,
    probabilities: Vec<f32>,
    first_incoming: Vec<u32>,
    incoming: Vec<Edge>,
    predecessors: Vec<Node>,
    preorder: Vec<Node>,
    reverse_postorder: Vec<Node>,
    visits: Vec<Visit>,
    /// The targets of back edges, each before those that it lies below in the search tree.
    headers: Vec<Node>,
    stack: Vec<(Node, Edge)>,
}

/// What the depth-first search found out about a node.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub preorder: u32,
    /// The greatest preorder number in the node's subtree; `NONE` while the node is on the search's stack.
    last: u32,
    pub parent: Node,
    rank: u32,
    is_header: bool,
}

impl Visit {
    /// Whether the other node is this one, or lies below it in the search tree.
    #[inline]
    pub fn spans(self, other: Visit) -> bool {
        (self.preorder..=self.last).contains(&other.preorder)
    }
}

impl Graph {
    pub fn clear(&mut self) {
        refill(&mut self.first_edge, 1, 0);
        self.sources.clear();
        self.targets.clear();
        self.probabilities.clear();
    }

    /// Adds an edge from the current node. `weight` is relative to the node's other edges.
    #[inline]
    pub fn add_edge(&mut self, target: Node, weight: f32) {
        self.sources.push(self.node_count() as Node);
        self.targets.push(target);
        self.probabilities.push(weight);
    }

    #[inline]
    pub fn end_node(&mut self) {
        let first = self.first_edge[self.node_count()] as usize;
        self.first_edge.push(self.targets.len() as Edge);
        normalize(&mut self.probabilities[first..]);
    }

    /// Builds the predecessor lists and the orders.
    pub fn finish(&mut self, entry: Node) {
        self.invert_edges();
        self.search(entry);
    }

    /// Replaces the weights of a node's edges.
    pub fn set_weights(&mut self, node: Node, weights: &[f32]) {
        let edges = self.edge_span(node);
        self.probabilities[edges.clone()].copy_from_slice(weights);
        normalize(&mut self.probabilities[edges]);
    }

    fn invert_edges(&mut self) {
        let nodes = self.node_count();
        refill(&mut self.first_incoming, nodes + 1, 0);
        for &target in &self.targets {
            self.first_incoming[target as usize] += 1;
        }
        let mut end = 0;
        for count in &mut self.first_incoming {
            end += *count;
            *count = end;
        }
        self.incoming.resize(self.targets.len(), 0);
        self.predecessors.resize(self.targets.len(), 0);
        for (edge, &target) in self.targets.iter().enumerate().rev() {
            let place = &mut self.first_incoming[target as usize];
            *place -= 1;
            self.incoming[*place as usize] = edge as Edge;
            self.predecessors[*place as usize] = self.sources[edge];
        }
    }

    /// Takes edges last to first, which puts a node's first successor first in reverse postorder.
    fn search(&mut self, entry: Node) {
        let nodes = self.node_count();
        refill(
            &mut self.visits,
            nodes,
            Visit { preorder: NONE, last: NONE, parent: NONE, rank: NONE, is_header: false },
        );
        self.preorder.clear();
        self.reverse_postorder.clear();
        self.headers.clear();
        self.discover(entry, NONE);
        while let Some((node, edge)) = self.stack.last_mut() {
            let node = *node;
            if *edge == self.first_edge[node as usize] {
                self.visits[node as usize].last = self.preorder.len() as u32 - 1;
                if self.visits[node as usize].is_header {
                    self.headers.push(node);
                }
                self.reverse_postorder.push(node);
                self.stack.pop();
                continue;
            }
            *edge -= 1;
            let target = self.targets[*edge as usize];
            let visit = &mut self.visits[target as usize];
            if visit.preorder == NONE {
                self.discover(target, node);
            } else {
                visit.is_header |= visit.last == NONE;
            }
        }
        self.reverse_postorder.reverse();
        for (rank, &node) in self.reverse_postorder.iter().enumerate() {
            self.visits[node as usize].rank = rank as u32;
        }
    }

    fn discover(&mut self, node: Node, parent: Node) {
        let visit = &mut self.visits[node as usize];
        (visit.preorder, visit.parent) = (self.preorder.len() as u32, parent);
        self.preorder.push(node);
        self.stack.push((node, self.first_edge[node as usize + 1]));
    }

    #[inline]
    pub fn node_count(&self) -> usize {
        self.first_edge.len().saturating_sub(1)
    }

    #[inline]
    pub fn edge_count(&self) -> usize {
        self.targets.len()
    }

    #[inline]
    pub fn entry(&self) -> Node {
        self.preorder[0]
    }

    #[inline]
    pub fn outgoing(&self, node: Node) -> Range<Edge> {
        self.first_edge[node as usize]..self.first_edge[node as usize + 1]
    }

    #[inline]
    fn edge_span(&self, node: Node) -> Range<usize> {
        let edges = self.outgoing(node);
        edges.start as usize..edges.end as usize
    }

    #[inline]
    fn incoming_span(&self, node: Node) -> Range<usize> {
        self.first_incoming[node as usize] as usize..self.first_incoming[node as usize + 1] as usize
    }

    #[inline]
    pub fn successors(&self, node: Node) -> &[Node] {
        &self.targets[self.edge_span(node)]
    }

    /// The probabilities of the edges to [`successors`](Self::successors), which add up to one.
    #[inline]
    pub fn probabilities(&self, node: Node) -> &[f32] {
        &self.probabilities[self.edge_span(node)]
    }

    /// One entry per edge, in ascending order, unreachable nodes included.
    #[inline]
    pub fn predecessors(&self, node: Node) -> &[Node] {
        &self.predecessors[self.incoming_span(node)]
    }

    /// The edges from [`predecessors`](Self::predecessors), in the same order.
    #[inline]
    pub fn incoming(&self, node: Node) -> &[Edge] {
        &self.incoming[self.incoming_span(node)]
    }

    #[inline]
    pub fn source(&self, edge: Edge) -> Node {
        self.sources[edge as usize]
    }

    #[inline]
    pub fn target(&self, edge: Edge) -> Node {
        self.targets[edge as usize]
    }

    /// The edge's position among those of its source.
    #[inline]
    pub fn successor_index(&self, edge: Edge) -> usize {
        (edge - self.first_edge[self.source(edge) as usize]) as usize
    }

    #[inline]
    pub fn probability(&self, edge: Edge) -> f32 {
        self.probabilities[edge as usize]
    }

    /// The reachable nodes, each before its successors except along back edges.
    #[inline]
    pub fn reverse_postorder(&self) -> &[Node] {
        &self.reverse_postorder
    }

    /// The node's position in [`reverse_postorder`](Self::reverse_postorder), if it is reachable.
    #[inline]
    pub fn rank(&self, node: Node) -> Option<u32> {
        present(self.visits[node as usize].rank)
    }

    #[inline]
    pub fn is_reachable(&self, node: Node) -> bool {
        self.rank(node).is_some()
    }

    #[inline]
    pub fn has_cycle(&self) -> bool {
        !self.headers.is_empty()
    }

    /// Whether the edge goes back to a loop's header. Without such edges the graph has no cycle.
    #[inline]
    pub fn is_back_edge(&self, edge: Edge) -> bool {
        self.rank(self.source(edge)).is_some_and(|source| self.visit(self.target(edge)).rank <= source)
    }

    pub(super) fn headers(&self) -> &[Node] {
        &self.headers
    }

    /// The edges into a node that come from a reachable node, and don't go back.
    #[inline]
    pub(super) fn forward_incoming(&self, node: Node) -> impl Iterator<Item = Edge> {
        let rank = self.visit(node).rank;
        let edges = self.incoming(node).iter().zip(self.predecessors(node));
        edges.filter(move |&(_, &source)| self.visit(source).rank < rank).map(|(&edge, _)| edge)
    }

    pub(super) fn preorder(&self) -> &[Node] {
        &self.preorder
    }

    #[inline]
    pub(super) fn visit(&self, node: Node) -> Visit {
        self.visits[node as usize]
    }
}

/// Scales weights so that they add up to one.
#[inline]
fn normalize(weights: &mut [f32]) {
    match weights {
        [only] => *only = 1.0,
        [a, b] if *a + *b > 0.0 => (*a, *b) = (*a / (*a + *b), *b / (*a + *b)),
        _ => match weights.iter().sum::<f32>() {
            total if total > 0.0 => weights.iter_mut().for_each(|weight| *weight /= total),
            _ => weights.fill(1.0 / weights.len() as f32),
        },
    }
}
