//! Decides where values are stored.
//!
//! A value has to be in its slot wherever it leaves the registers. Since it never changes, a store is needless if the
//! value was in memory at a dominating point, and one store at a dominating point can stand for several. A parameter
//! needs no store if all its arguments are stored, which suits a variable that a loop carries but seldom changes.

use rustc_hash::FxHashSet;

use super::Stats;
use super::layout::{Layout, Point, gap_after};
use super::places::{Place, Places};
use super::transfers::{Transfer, Transfers, arguments, is_in_web};
use crate::analysis::{Edge, Node};
use crate::mir::Function;
use crate::target::VReg;

/// How far up the dominator tree a cheaper block is sought. The definition is always tried.
const MAX_CLIMB: usize = 12;
/// A store has to be this much rarer than another to be worth moving there.
const CLEARLY_RARER: f32 = 0.95;

/// Where a value leaves the registers.
#[derive(Clone, Copy)]
pub enum Departure {
    Gap(Point),
    Edge(Edge),
}

/// A departure, or without one a point at which the value is known to be in memory.
#[derive(Clone, Copy)]
pub struct Event {
    web: u32,
    value: VReg,
    /// The block's position in the dominator tree's preorder.
    position: u32,
    point: Point,
    block: Node,
    /// False for an edge into a block that has others.
    dominates: bool,
    departure: Option<Departure>,
}

/// One way to do a web's stores.
#[derive(Default)]
struct Plan {
    /// Where to store which value, and the value of the web that it is.
    stores: Vec<(Departure, VReg, VReg)>,
    always_stored: Vec<VReg>,
    cost: f32,
    redundant: usize,
    merged: usize,
    needed: Vec<Event>,
}

#[derive(Default)]
pub struct Stores {
    pub events: Vec<Event>,
    direct: Plan,
    /// Has the arguments of parameters stored instead of the parameters.
    indirect: Plan,
    indirect_events: Vec<Event>,
    pending: Vec<VReg>,
    seen: FxHashSet<VReg>,
}

#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub func: &'a Function,
    pub layout: &'a Layout,
    pub places: Places<'a>,
}

impl Scene<'_> {
    fn event(self, value: VReg, point: Point, dominates: bool, departure: Option<Departure>) -> Event {
        let block = self.layout.block_at(point);
        let (web, position) = (self.places.values[value].web, self.layout.dominators.position(block));
        Event { web, value, position, point, block, dominates, departure }
    }

    pub fn reload(self, value: VReg, gap: Point) -> Event {
        self.event(value, gap - 1, true, None)
    }

    pub fn departure(self, value: VReg, departure: Departure) -> Event {
        let (layout, graph) = (self.layout, &self.layout.graph);
        let (point, dominates) = match departure {
            Departure::Gap(gap) => (gap, true),
            Departure::Edge(edge) => match graph.predecessors(graph.target(edge)) {
                [_] => (layout.block(graph.target(edge)).span.start, true),
                _ => (layout.block(graph.source(edge)).span.end - 1, false),
            },
        };
        self.event(value, point, dominates, Some(departure))
    }

    fn frequency(self, departure: Departure) -> f32 {
        match departure {
            Departure::Gap(gap) => self.layout.frequency_at(gap),
            Departure::Edge(edge) => self.layout.edge_frequency(edge),
        }
    }

    fn is_in_register(self, value: VReg, point: Point) -> bool {
        matches!(self.places.at(value, point), Place::Register(_))
    }

    fn is_parameter_in_register(self, value: VReg) -> bool {
        let start = self.places.values[value].start;
        self.layout.starts_block(start) && self.is_in_register(value, start)
    }

    /// Whether the collector may update a register that holds the web, and leave an unreported copy in its slot behind.
    fn can_go_stale(self, web: u32) -> bool {
        self.places.webs.list[web as usize].is_collected_in_registers
    }

    /// A gap where one store can stand for all, and runs no more often than they do.
    fn cheaper_gap(self, needed: &[Event]) -> Option<Point> {
        let (layout, first, last) = (self.layout, needed.first()?, needed.last()?);
        let total: f32 = needed.iter().filter_map(|event| event.departure).map(|at| self.frequency(at)).sum();
        let is_lone_gap = needed.len() == 1 && matches!(first.departure, Some(Departure::Gap(_)));
        let mut limit = if is_lone_gap { total * CLEARLY_RARER } else { total / CLEARLY_RARER };

        let value = &self.places.values[first.value];
        let home = layout.block_at(value.start);
        let after_definition = if value.arrives_in.is_some() { value.start } else { gap_after(value.start) };
        let common = layout.dominators.common_dominator(first.block, last.block);
        let above = std::iter::successors(Some(common), |&block| layout.dominators.immediate_dominator(block));
        let climb = if self.can_go_stale(first.web) { 0 } else { MAX_CLIMB };
        let tops = above.take_while(|&block| block != home).take(climb);
        let mut best = None;
        for gap in tops.map(|block| layout.block(block).span.start + 2).chain([after_definition]) {
            let frequency = layout.frequency_at(gap - 1);
            if frequency < limit && !layout.starts_block(gap) && self.is_in_register(first.value, gap - 1) {
                (best, limit) = (Some(gap), CLEARLY_RARER * frequency);
            }
        }
        best
    }
}

fn sort(events: &mut [Event]) {
    events.sort_unstable_by_key(|event| (event.web, event.value, event.position, event.point, !event.dominates));
}

impl Stores {
    /// Turns the events into transfers, and forgets them.
    pub fn place(&mut self, scene: Scene, transfers: &mut Transfers, stats: &mut Stats) {
        let mut events = std::mem::take(&mut self.events);
        sort(&mut events);
        for events in events.chunk_by(|a, b| a.web == b.web) {
            self.direct.clear();
            self.direct.serve(scene, events);
            let is_indirect =
                self.plan_indirectly(scene, events) && self.indirect.cost < CLEARLY_RARER * self.direct.cost;
            let plan = if is_indirect { &self.indirect } else { &self.direct };
            for &(departure, value, owner) in &plan.stores {
                let to = scene.places.in_memory(owner);
                match departure {
                    Departure::Gap(at) => transfers.in_gaps.push(Transfer { at, value, owner, to }),
                    Departure::Edge(at) => transfers.on_edges.push(Transfer { at, value, owner, to }),
                }
            }
            transfers.always_stored.extend(&plan.always_stored);
            stats.redundant_stores += plan.redundant as u64;
            stats.hoisted_stores += plan.merged as u64;
            stats.stored_arguments += u64::from(is_indirect);
        }
        transfers.always_stored.sort_unstable();
        events.clear();
        self.events = events;
    }

    /// Returns whether there is such a plan.
    fn plan_indirectly(&mut self, scene: Scene, events: &[Event]) -> bool {
        let (web, is_parameter) = (events[0].web, |event: &&Event| scene.is_parameter_in_register(event.value));
        self.pending.clear();
        self.pending.extend(
            events.iter().filter(|event| event.departure.is_some()).filter(is_parameter).map(|event| event.value),
        );
        if self.pending.is_empty() || scene.can_go_stale(web) {
            return false;
        }
        self.indirect.clear();
        self.indirect_events.clear();
        self.indirect_events.extend(events.iter().filter(|event| !is_parameter(event)));
        while let Some(param) = self.pending.pop() {
            if !self.seen.insert(param) {
                continue;
            }
            for (edge, arg, last) in arguments(scene, param) {
                if !is_in_web(scene.places, arg, web, last) {
                    self.indirect.store(scene, Departure::Edge(edge), arg, param);
                } else if scene.is_parameter_in_register(arg) {
                    self.pending.push(arg);
                } else if scene.is_in_register(arg, last) {
                    self.indirect_events.push(scene.departure(arg, Departure::Edge(edge)));
                }
            }
        }
        self.seen.clear();
        sort(&mut self.indirect_events);
        self.indirect.serve(scene, &self.indirect_events);
        true
    }
}

impl Plan {
    fn clear(&mut self) {
        self.stores.clear();
        self.always_stored.clear();
        (self.cost, self.redundant, self.merged) = (0.0, 0, 0);
    }

    fn store(&mut self, scene: Scene, departure: Departure, value: VReg, owner: VReg) {
        self.stores.push((departure, value, owner));
        self.cost += scene.frequency(departure);
    }

    /// Adds the stores for some sorted events.
    fn serve(&mut self, scene: Scene, events: &[Event]) {
        for events in events.chunk_by(|a, b| a.value == b.value) {
            let (value, can_go_stale) = (events[0].value, scene.can_go_stale(events[0].web));
            let departures = events.iter().filter(|event| event.departure.is_some());
            let is_born_in_register = scene.is_in_register(value, scene.places.values[value].start);
            self.needed.clear();
            if is_born_in_register && can_go_stale {
                self.needed.extend(departures.clone());
            } else if is_born_in_register {
                self.keep_undominated(scene.layout, events);
            }
            self.redundant += departures.count() - self.needed.len();
            let merged = scene.cheaper_gap(&self.needed);
            if let Some(gap) = merged {
                self.merged += self.needed.len();
                self.needed.clear();
                self.store(scene, Departure::Gap(gap), value, value);
            }
            if can_go_stale && (merged.is_some() || !is_born_in_register) {
                self.always_stored.push(value);
            }
            while let Some(departure) = self.needed.pop().and_then(|event| event.departure) {
                self.store(scene, departure, value, value);
            }
        }
    }

    fn keep_undominated(&mut self, layout: &Layout, events: &[Event]) {
        let mut dominated_until = 0;
        for event in events {
            if event.position < dominated_until {
                continue;
            }
            if event.dominates {
                dominated_until = event.position + layout.dominators.subtree(event.block).len() as u32;
            }
            self.needed.extend(event.departure.map(|_| event));
        }
    }
}
