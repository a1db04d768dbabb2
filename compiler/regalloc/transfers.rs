//! Finds the moves that connect the pieces of each web, inside blocks and on edges.

use super::layout::{Layout, Point};
use super::liveness::Liveness;
use super::places::{Place, Places};
use super::stores::{Departure, Scene, Stores};

use super::webs::{Held, Web, first_after};
use super::{NONE, Stats};
use crate::analysis::{Edge, Node};
use crate::mir::Function;
use crate::target::{MBlock, VReg};

/// A value goes to a place from wherever it is before a gap or an edge.
#[derive(Clone, Copy)]
pub struct Transfer {
    /// The gap or the edge.
    pub at: u32,
    pub value: VReg,
    /// The value that the place belongs to: the same, or a parameter.
    pub owner: VReg,
    pub to: Place,
}

impl Transfer {
    fn new(at: u32, value: VReg, to: Place) -> Transfer {
        Transfer { at, value, owner: value, to }
    }
}

#[derive(Default)]
pub struct Transfers {
    /// In order.
    pub in_gaps: Vec<Transfer>,
    /// In order. Moves to parameters from other webs are not among them.
    pub on_edges: Vec<Transfer>,
    /// References whose slots stay valid from their definitions on, although registers hold them at safepoints. Sorted.
    pub always_stored: Vec<VReg>,
    /// For each edge up to the last that has any, where its transfers start.
    first_on_edge: Vec<u32>,
    stores: Stores,
}

impl Transfers {
    pub fn compute(
        &mut self,
        func: &Function,
        layout: &Layout,
        liveness: &Liveness,
        places: Places,
        stats: &mut Stats,
    ) {
        self.in_gaps.clear();
        self.on_edges.clear();
        self.always_stored.clear();
        let scene = Scene { func, layout, places };
        let mut finder = Finder { scene, layout, liveness, places, found: self };
        finder.arrivals();
        if !places.webs.held.is_empty() {
            for web in &places.webs.list {
                for index in 0..web.held.len() {
                    finder.ends(web, index);
                    finder.boundaries(web, places.held(web)[index]);
                }
            }
            finder.parameters_in_memory();
            let mut stores = std::mem::take(&mut self.stores);
            stores.place(scene, self, stats);
            self.stores = stores;
        }
        self.in_gaps.sort_unstable_by_key(|transfer| (transfer.at, transfer.value));
        self.on_edges.sort_unstable_by_key(|transfer| (transfer.at, transfer.value));
        self.first_on_edge.clear();
        for (transfer, index) in self.on_edges.iter().zip(0..) {
            self.first_on_edge.resize(transfer.at as usize + 1, index);
        }
    }

    pub fn on_edge(&self, edge: Edge) -> impl Iterator<Item = &Transfer> {
        let first = self.first_on_edge.get(edge as usize).map_or(self.on_edges.len(), |&first| first as usize);
        self.on_edges[first..].iter().take_while(move |transfer| transfer.at == edge)
    }
}

struct Finder<'a> {
    scene: Scene<'a>,
    layout: &'a Layout,
    liveness: &'a Liveness,
    places: Places<'a>,
    found: &'a mut Transfers,
}

impl Finder<'_> {
    /// Takes the results of fixed outputs to where they live.
    fn arrivals(&mut self) {
        for value in self.places.values.table.iter().filter(|value| value.web != NONE) {
            let Some(register) = value.arrives_in else { continue };
            let to = self.places.at(value.alias, value.start);
            if to != Place::Register(register) {
                self.found.in_gaps.push(Transfer::new(value.start, value.alias, to));
            }
        }
    }

    /// The moves where a register takes a value over in the middle of a block, and where it lets go of one.
    fn ends(&mut self, web: &Web, index: usize) {
        let (all, segments) = (self.places.held(web), self.places.segments(web));
        let Held { span, register } = all[index];
        let is_spilled = web.slot.is_some();
        if let Some(&segment) = first_after(segments, span.start)
            && segment.span.start < span.start
            && !self.layout.starts_block(span.start)
        {
            self.found.in_gaps.push(Transfer::new(span.start, segment.value, Place::Register(register)));
            if is_spilled && (index == 0 || all[index - 1].span.end < span.start) {
                self.found.stores.events.push(self.scene.reload(segment.value, span.start));
            }
        }
        if is_spilled
            && all.get(index + 1).is_none_or(|next| next.span.start > span.end)
            && let Some(&segment) = first_after(segments, span.end)
            && segment.span.start < span.end
            && !self.layout.starts_block(span.end)
        {
            self.depart(segment.value, Departure::Gap(span.end & !1));
        }
    }

    /// The moves on the edges into and out of the blocks that a register holds a value in.
    fn boundaries(&mut self, web: &Web, held: Held) {
        let mut point = held.span.start;
        while point < held.span.end {
            let block = self.layout.block_at(point);
            let span = self.layout.block(block).span;
            if point == span.start {
                self.entry(web, held, block, point);
            }
            if span.end <= held.span.end && web.slot.is_some() {
                self.exit(web, held, block, span.end - 1);
            }
            point = span.end;
        }
    }

    fn value_at(&self, web: &Web, point: Point) -> VReg {
        first_after(self.places.segments(web), point).expect("a piece lies inside its web").value
    }

    fn entry(&mut self, web: &Web, held: Held, block: Node, start: Point) {
        let graph = &self.layout.graph;
        let mut arriving = None;
        for (&before, &edge) in graph.predecessors(block).iter().zip(graph.incoming(block)) {
            let end = self.layout.block(before).span.end;
            if held.span.start < end && end <= held.span.end {
                continue;
            }
            let value = *arriving.get_or_insert_with(|| self.value_at(web, start));
            if self.places.values[value].start == start {
                return;
            }
            if self.places.at(value, end - 1) != Place::Register(held.register) {
                self.found.on_edges.push(Transfer::new(edge, value, Place::Register(held.register)));
            }
        }
    }

    fn exit(&mut self, web: &Web, held: Held, block: Node, last: Point) {
        let mut leaving = None;
        for edge in self.layout.graph.outgoing(block) {
            let next = self.layout.graph.target(edge);
            let start = self.layout.block(next).span.start;
            if held.span.start <= start && start < held.span.end {
                continue;
            }
            let value = *leaving.get_or_insert_with(|| self.value_at(web, last));
            if self.liveness.is_live_in(&self.places.values[value], next)
                && matches!(self.places.at(value, start), Place::Slot(_))
            {
                self.depart(value, Departure::Edge(edge));
            }
        }
    }

    /// A parameter that starts in memory needs the arguments from its own web stored, which they may be already.
    fn parameters_in_memory(&mut self) {
        let (func, places) = (self.scene.func, self.places);
        for &param in self.layout.order.iter().flat_map(|&block| func.params_of(MBlock::from_u32(block))) {
            let web = places.values[param].web;
            if web == NONE || matches!(places.at(param, places.values[param].start), Place::Register(_)) {
                continue;
            }
            for (edge, arg, last) in arguments(self.scene, param) {
                if is_in_web(places, arg, web, last) && matches!(places.at(arg, last), Place::Register(_)) {
                    self.depart(arg, Departure::Edge(edge));
                }
            }
        }
    }

    fn depart(&mut self, value: VReg, departure: Departure) {
        self.found.stores.events.push(self.scene.departure(value, departure));
    }
}

/// Each edge that gives a parameter its value, with the argument and the last point before the edge.
pub fn arguments(scene: Scene<'_>, param: VReg) -> impl Iterator<Item = (Edge, VReg, Point)> {
    let (Scene { func, layout, .. }, param) = (scene, scene.places.values[param]);
    layout.graph.incoming(layout.block_at(param.start)).iter().map(move |&edge| {
        let before = layout.graph.source(edge);
        let args = func.args_of(&func.edges_of(MBlock::from_u32(before))[layout.graph.successor_index(edge)]);
        (edge, args[param.def as usize], layout.block(before).span.end - 1)
    })
}

/// Whether a value belongs to a web, and has left the register that it arrived in.
pub fn is_in_web(places: Places, value: VReg, web: u32, point: Point) -> bool {
    places.values[value].web == web && places.values[value].start <= point
}
