//! Watches the tracker's last run over the code, and writes down how long each binding's values stay where they are.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Stages;
use super::bindings::Bindings;
use super::meaning::{MOST_VALUES, has_fixed_address};
use super::state::{State, signature};
use crate::ir::GlobalId;
use crate::mir::{Function, Inst, Place, PointerKind, SiteId, Traits};
use crate::select::Term;
use crate::target::{Constraint, Operand, PReg, Ty, VReg};

/// Twice an instruction's index stands for its first byte, and the next number for the rest: a debugger looks there
/// while a callee runs, or may stop there in an epilogue or a macro.
pub type Point = u32;

/// Where a debugger gets a value from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    In(Place),
    /// It is what this register held on entry, which the caller's call site may tell.
    Entry(PReg),
}

/// One for each value of a meaning.
pub type Sources = [Option<Source>; MOST_VALUES];

/// A stretch in which a binding holds, and its values stay in their places.
pub struct Stay {
    pub binding: u32,
    pub sources: Sources,
    pub points: Range<Point>,
}

/// A call, with the arguments that can still be had while its callee runs.
pub struct Call {
    pub inst: u32,
    pub callee: GlobalId,
    pub arguments: SmallVec<(PReg, Term, Option<Source>), 2>,
}

#[derive(Default)]
pub struct Findings {
    pub stays: Vec<Stay>,
    /// In order.
    pub calls: Vec<Call>,
}

pub struct Recorder<'a> {
    func: &'a Function,
    bindings: &'a Bindings,
    /// The registers in which arguments arrive.
    arrivals: Vec<(VReg, PReg)>,
    calls: FxHashMap<SiteId, Call>,
    /// By binding: the signatures of its values.
    signatures: Vec<u64>,
    /// By binding: the stay that hasn't ended yet.
    open: Vec<Option<(Sources, Point)>>,
    pub findings: Findings,
}

impl<'a> Recorder<'a> {
    pub fn new(stages: Stages, func: &'a Function, bindings: &'a Bindings) -> Self {
        let values = bindings.list.iter().map(|binding| binding.meaning.iter().flat_map(|meaning| meaning.values()));
        let signatures = values.map(|values| values.fold(0, |all, value| all | signature(value))).collect();
        // After a tail call the function may be entered again, and its caller's call site would tell of the first time.
        let has_tail_call = func.insts.iter().any(|inst| inst.traits.has(Traits::TAIL_CALL));
        let (arrivals, calls) = if has_tail_call { Default::default() } else { (arrivals(stages), calls(stages)) };
        let (open, findings) = (vec![None; bindings.list.len()], Findings::default());
        Recorder { func, bindings, arrivals, calls, signatures, open, findings }
    }

    /// Notes what has changed, as of `point`.
    pub fn observe(&mut self, point: Point, state: &State) {
        for &entry in &state.switched {
            let is_in_force = state.facts.bindings.binary_search(&entry).is_ok();
            self.update(entry.1, is_in_force.then(|| self.sources(entry.1, state)).flatten(), point);
        }
        for &(_, binding) in if state.moved == 0 { &[][..] } else { &state.facts.bindings } {
            if self.signatures[binding as usize] & state.moved != 0 {
                self.update(binding, self.sources(binding, state), point);
            }
        }
    }

    /// Notes a call, given the state while its callee runs.
    pub fn observe_call(&mut self, inst: &Inst, index: u32, state: &State) {
        let Some(mut call) = inst.site.expand().and_then(|site| self.calls.remove(&site)) else { return };
        call.arguments.retain_mut(|(_, term, source)| {
            let Term::Register(value) = *term else { return true };
            *source = self.source(value, None, state);
            source.is_some() && self.func.vregs[value].pointer == PointerKind::Untracked
        });
        self.findings.calls.extend((!call.arguments.is_empty()).then_some(Call { inst: index, ..call }));
    }

    fn update(&mut self, binding: u32, sources: Option<Sources>, point: Point) {
        let open = &mut self.open[binding as usize];
        if open.map(|stay| stay.0) != sources {
            let ended = std::mem::replace(open, sources.map(|sources| (sources, point))).filter(|it| it.1 < point);
            self.findings.stays.extend(ended.map(|(sources, start)| Stay { binding, sources, points: start..point }));
        }
    }

    /// `None` unless all of a binding's values can be had.
    fn sources(&self, binding: u32, state: &State) -> Option<Sources> {
        let mut sources = self.open[binding as usize].map_or([None; MOST_VALUES], |stay| stay.0);
        for (source, value) in sources.iter_mut().zip(self.bindings.list[binding as usize].meaning.as_ref()?.values()) {
            *source = Some(self.source(value, *source, state)?);
        }
        Some(sources)
    }

    /// A value stays in `former` for as long as it can.
    fn source(&self, value: VReg, former: Option<Source>, state: &State) -> Option<Source> {
        let mut places = state.facts.places_of(value).map(Source::In);
        let found = places.clone().find(|&place| Some(place) == former).or_else(|| places.next());
        let on_entry = || self.arrivals.iter().find(|arrival| arrival.0 == value).map(|it| Source::Entry(it.1));
        found.or_else(|| self.func.vregs[value].home.map(|slot| Source::In(Place::Slot(slot)))).or_else(on_entry)
    }
}

/// References are left out, since the collector may have moved their objects.
fn arrivals(stages: Stages) -> Vec<(VReg, PReg)> {
    let func = stages.unallocated;
    let is_plain = |value| {
        matches!(func.vregs[value].ty, Ty::I32 | Ty::I64) && func.vregs[value].pointer == PointerKind::Untracked
    };
    let arrival = |operand: &Operand| match *operand {
        Operand::Virtual(value, _, Constraint::Fixed(register)) if is_plain(value) => Some((value, register)),
        _ => None,
    };
    func.operands_of(&func.insts_of(func.order[0])[0]).iter().filter_map(arrival).collect()
}

fn calls(stages: Stages) -> FxHashMap<SiteId, Call> {
    let argument = |(register, term)| match term {
        Term::Register(value) => (register, Term::Register(stages.allocator.original(value)), None),
        _ => (register, term, None),
    };
    let calls = stages.selector.direct_calls().filter(|call| has_fixed_address(stages.module.global(call.1)));
    calls.map(|(site, callee, all)| (site, Call { inst: 0, callee, arguments: all.map(argument).collect() })).collect()
}
