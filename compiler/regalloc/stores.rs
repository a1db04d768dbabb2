//! Decides where values are stored.
//!
//! A value has to be in its slot wherever it leaves the registers. Since it never changes, a store is needless if the
//! value was in memory at a dominating point, and one store at a dominating point can stand for several.

use super::Stats;
use super::layout::{Layout, Point, gap_after};
use super::places::{Place, Places};
use super::transfers::{Transfer, Transfers};
use crate::analysis::{Edge, Node};
use crate::target::VReg;

/// How far up the dominator tree a cheaper block is sought. The definition is always tried.
const MAX_CLIMB: usize = 12;

/// Where a value leaves the registers.
#[derive(Clone, Copy)]
pub enum Departure {
    Gap(Point),
    Edge(Edge),
}

/// A departure, or without one a point at which the value is known to be in memory.
#[derive(Clone, Copy)]
struct Event {
    value: VReg,
    /// The block's position in the dominator tree's preorder.
    position: u32,
    point: Point,
    block: Node,
    /// False for an edge into a block that has others.
    dominates: bool,
    departure: Option<Departure>,
}

#[derive(Default)]
pub struct Stores {
    events: Vec<Event>,
    needed: Vec<Event>,
}

impl Stores {
    fn push(&mut self, layout: &Layout, value: VReg, point: Point, dominates: bool, departure: Option<Departure>) {
        let block = layout.block_at(point);
        let position = layout.dominators.position(block);
        self.events.push(Event { value, position, point, block, dominates, departure });
    }

    pub fn note_reload(&mut self, layout: &Layout, value: VReg, gap: Point) {
        self.push(layout, value, gap - 1, true, None);
    }

    pub fn add(&mut self, layout: &Layout, value: VReg, departure: Departure) {
        let (point, dominates) = match departure {
            Departure::Gap(gap) => (gap, true),
            Departure::Edge(edge) => match layout.graph.predecessors(layout.graph.target(edge)) {
                [_] => (layout.block(layout.graph.target(edge)).span.start, true),
                _ => (layout.block(layout.graph.source(edge)).span.end - 1, false),
            },
        };
        self.push(layout, value, point, dominates, Some(departure));
    }

    /// Turns the departures into transfers, and forgets them.
    pub fn place(&mut self, layout: &Layout, places: Places, transfers: &mut Transfers, stats: &mut Stats) {
        self.events.sort_unstable_by_key(|event| (event.value, event.position, event.point, !event.dominates));
        for events in self.events.chunk_by(|a, b| a.value == b.value) {
            let value = events[0].value;
            let can_go_stale = can_go_stale(places, value);
            let departures = events.iter().filter(|event| event.departure.is_some()).count();
            self.needed.clear();
            let is_born_in_memory = !matches!(places.at(value, places.values[value].start), Place::Register(_));
            if can_go_stale && !is_born_in_memory {
                self.needed.extend(events.iter().filter(|event| event.departure.is_some()));
            } else if !is_born_in_memory {
                keep_undominated(layout, events, &mut self.needed);
            }
            stats.redundant_stores += (departures - self.needed.len()) as u64;
            let to = places.in_memory(value);
            let merged = cheaper_gap(layout, places, &self.needed, can_go_stale);
            if let Some(gap) = merged {
                stats.hoisted_stores += self.needed.len() as u64;
                self.needed.clear();
                transfers.in_gaps.push(Transfer { at: gap, value, to });
            }
            if can_go_stale && (is_born_in_memory || merged.is_some()) {
                transfers.always_stored.push(value);
            }
            for departure in self.needed.iter().filter_map(|event| event.departure) {
                match departure {
                    Departure::Gap(at) => transfers.in_gaps.push(Transfer { at, value, to }),
                    Departure::Edge(at) => transfers.on_edges.push(Transfer { at, value, to }),
                }
            }
        }
        self.events.clear();
    }
}

/// Whether the collector may update a register that holds the value, and leave an unreported copy in its slot behind.
fn can_go_stale(places: Places, value: VReg) -> bool {
    places.webs.list[places.values[value].web as usize].is_collected_in_registers
}

fn keep_undominated(layout: &Layout, events: &[Event], needed: &mut Vec<Event>) {
    let mut dominated_until = 0;
    for event in events {
        if event.position < dominated_until {
            continue;
        }
        if event.dominates {
            dominated_until = event.position + layout.dominators.subtree(event.block).len() as u32;
        }
        needed.extend(event.departure.map(|_| event));
    }
}

/// A gap where one store can stand for all, and runs no more often than they do.
fn cheaper_gap(layout: &Layout, places: Places, needed: &[Event], only_definition: bool) -> Option<Point> {
    let (first, last) = (needed.first()?, needed.last()?);
    let frequency = |event: &Event| match event.departure {
        Some(Departure::Edge(edge)) => layout.edge_frequency(edge),
        _ => layout.block(event.block).frequency,
    };
    let is_lone_gap = needed.len() == 1 && matches!(first.departure, Some(Departure::Gap(_)));
    let mut limit = needed.iter().map(frequency).sum::<f32>() * if is_lone_gap { 0.95 } else { 1.05 };

    let value = &places.values[first.value];
    let home = layout.block_at(value.start);
    let after_definition = if value.arrives_in.is_some() { value.start } else { gap_after(value.start) };
    let common = layout.dominators.common_dominator(first.block, last.block);
    let above = std::iter::successors(Some(common), |&block| layout.dominators.immediate_dominator(block));
    let tops = above.take_while(|&block| block != home).take(if only_definition { 0 } else { MAX_CLIMB });
    let mut best = None;
    for gap in tops.map(|block| layout.block(block).span.start + 2).chain([after_definition]) {
        let frequency = layout.frequency_at(gap - 1);
        if frequency < limit
            && !layout.starts_block(gap)
            && matches!(places.at(first.value, gap - 1), Place::Register(_))
        {
            (best, limit) = (Some(gap), 0.95 * frequency);
        }
    }
    best
}
