//! The cheapest way to put each node of a graph in a register or in memory: a minimum cut.
//!
//! Flow is pushed from each node that wants the register to the nearest ones that don't. A search that finds none
//! settles all that it has seen, so the work stays near the uses, and the result is the smallest of the best regions.
//! The graph is described only as far as the searches need it, which is seldom far where registers are short.

use crate::regalloc::NONE;

/// Flow waits at a node with this many links, such as an interpreter's dispatch, so that one search takes it all on.
const HUB_LINKS: u32 = 12;

#[derive(Clone, Copy)]
struct Node {
    /// What it saves by being in the register, or if negative what it costs, less the flow so far.
    gain: f32,
    first_arc: u32,
    links: u32,
    /// The search that saw it last, and the arc by which.
    seen_in: u32,
    reached_by: u32,
    in_register: bool,
}

/// Arcs come in pairs: `index ^ 1` runs the other way.
#[derive(Clone, Copy)]
struct Arc {
    to: u32,
    next: u32,
    capacity: f32,
}

#[derive(Default)]
pub struct Cut {
    nodes: Vec<Node>,
    arcs: Vec<Arc>,
    queue: Vec<u32>,
    /// The hubs at which flow is waiting.
    hubs: Vec<u32>,
    searches: u32,
}

const BLANK: Node = Node { gain: 0.0, first_arc: NONE, links: 0, seen_in: 0, reached_by: NONE, in_register: false };

/// Goes on adding a node's costs and links, until none is left or its gain is down to a floor. Returns the work done.
pub trait Describe: FnMut(&mut Cut, u32, f32) -> i64 {}

impl<F: FnMut(&mut Cut, u32, f32) -> i64> Describe for F {}

impl Cut {
    /// Only these first nodes may get a gain above zero.
    pub fn reset(&mut self, sources: usize) {
        crate::analysis::refill(&mut self.nodes, sources, BLANK);
        self.arcs.clear();
        self.hubs.clear();
        self.searches = 0;
    }

    #[inline]
    pub fn gain(&self, node: u32) -> f32 {
        self.nodes[node as usize].gain
    }

    #[inline]
    pub fn add_gain(&mut self, node: u32, gain: f32) {
        self.nodes[node as usize].gain += gain;
    }

    /// It costs `a_alone` to have only `a` in the register, and `b_alone` to have only `b` there.
    #[inline]
    pub fn link(&mut self, a: u32, b: u32, a_alone: f32, b_alone: f32) {
        if a == b {
            return;
        }
        while self.nodes.len() <= a.max(b) as usize {
            self.nodes.push(BLANK);
        }
        for (from, to, capacity) in [(a, b, a_alone), (b, a, b_alone)] {
            let next = std::mem::replace(&mut self.nodes[from as usize].first_arc, self.arcs.len() as u32);
            self.arcs.push(Arc { to, next, capacity });
            self.nodes[from as usize].links += 1;
        }
    }

    #[inline]
    pub fn in_register(&self, node: u32) -> bool {
        self.nodes.get(node as usize).is_some_and(|node| node.in_register)
    }

    /// Returns what the best choice saves over having everything in memory, unless the budget runs out.
    pub fn solve(&mut self, budget: &mut i64, mut describe: impl Describe) -> Option<f32> {
        for root in 0..self.nodes.len() as u32 {
            *budget -= describe(self, root, 0.0);
            self.drain(root, HUB_LINKS, budget, &mut describe)?;
        }
        while let Some(hub) = self.hubs.pop() {
            self.drain(hub, u32::MAX, budget, &mut describe)?;
        }
        Some(self.nodes.iter().map(|node| node.gain.max(0.0)).sum())
    }

    /// Sends a node's gain away, to sinks or to nodes with `hub_links`, or else settles it in the register.
    fn drain(&mut self, root: u32, hub_links: u32, budget: &mut i64, describe: &mut impl Describe) -> Option<()> {
        while self.gain(root) > 0.0 && !self.in_register(root) && *budget >= 0 {
            if !self.search(root, hub_links, budget, describe) {
                self.queue.iter().for_each(|&node| self.nodes[node as usize].in_register = true);
            }
        }
        (*budget >= 0).then_some(())
    }

    /// Pushes flow to the sinks and hubs that it finds, nearest first, and returns whether there were any.
    fn search(&mut self, root: u32, hub_links: u32, budget: &mut i64, describe: &mut impl Describe) -> bool {
        self.searches += 1;
        (self.nodes[root as usize].seen_in, self.nodes[root as usize].reached_by) = (self.searches, NONE);
        self.queue.clear();
        self.queue.push(root);
        let (mut next, mut has_found) = (0, false);
        while let Some(&node) = self.queue.get(next).filter(|_| *budget >= 0) {
            next += 1;
            let Node { first_arc: mut index, reached_by, .. } = self.nodes[node as usize];
            if self.arcs.get(reached_by as usize).is_some_and(|arc| arc.capacity <= 0.0) {
                continue;
            }
            while let Some(&arc) = self.arcs.get(index as usize) {
                *budget -= 1;
                let to = &mut self.nodes[arc.to as usize];
                if arc.capacity > 0.0 && to.seen_in != self.searches && !to.in_register {
                    (to.seen_in, to.reached_by) = (self.searches, index);
                    *budget -= describe(self, arc.to, -self.gain(root));
                    let Node { gain, links, .. } = self.nodes[arc.to as usize];
                    if gain < 0.0 || links >= hub_links {
                        has_found = true;
                        self.hubs.extend((gain >= 0.0).then_some(arc.to));
                        self.push_flow(root, arc.to, if gain < 0.0 { -gain } else { f32::INFINITY }, budget);
                        if self.nodes[root as usize].gain <= 0.0 {
                            return true;
                        }
                    }
                    if self.nodes[arc.to as usize].gain >= 0.0 {
                        self.queue.push(arc.to);
                    } else {
                        // Other arcs may bring it more, but this node has no more to give if its own way in is full.
                        self.nodes[arc.to as usize].seen_in = 0;
                        if self.arcs[index as usize].capacity > 0.0 {
                            break;
                        }
                    }
                }
                index = arc.next;
            }
        }
        has_found
    }

    /// Sends what it can along the search's path.
    fn push_flow(&mut self, root: u32, sink: u32, room: f32, budget: &mut i64) {
        let mut flow = self.nodes[root as usize].gain.min(room);
        let mut node = sink;
        while node != root {
            let arc = self.nodes[node as usize].reached_by as usize;
            flow = flow.min(self.arcs[arc].capacity);
            if flow <= 0.0 {
                return;
            }
            node = self.arcs[arc ^ 1].to;
            *budget -= 1;
        }
        node = sink;
        while node != root {
            let arc = self.nodes[node as usize].reached_by as usize;
            self.arcs[arc].capacity -= flow;
            self.arcs[arc ^ 1].capacity += flow;
            node = self.arcs[arc ^ 1].to;
        }
        self.nodes[sink as usize].gain += flow;
        self.nodes[root as usize].gain -= flow;
    }
}
