//! Finds where each variable is at each instruction, by running the allocated code on symbols.
//!
//! The state says which bindings are in force, and which registers and slots hold their values. Where paths meet, only
//! what holds on all of them remains. So a value is found for as long as some copy survives, and never after that.

use std::collections::BTreeSet;
use std::ops::Range;

use cranelift_entity::{EntityRef, EntitySet};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Stages;
use super::bindings::Bindings;
use super::meaning::Fragment;
use super::state::{Facts, State};
use super::stays::{Findings, Point, Recorder};
use crate::mir::{Function, Inst, Place, PointerKind, Site, Traits};
use crate::target::{Body, MBlock, Opcode, Operand, RegSet, VReg};

/// The facts that may be visited for each instruction. A function that needs more gets no lists.
const WORK_PER_INSTRUCTION: usize = 4000;
/// Registers that a call keeps only half of keep this much.
const HALF_BYTES: u32 = 8;
/// After this many instructions, variables whose scopes are over are forgotten.
const SWEEP_INTERVAL: u32 = 32;

struct Tracker<'a> {
    stages: Stages<'a>,
    func: &'a Function,
    bindings: &'a Bindings,
    /// The values that bindings name.
    wanted: EntitySet<VReg>,
    /// Where the allocator has them when paths meet, sorted by block.
    at_merges: Vec<(MBlock, VReg, Place)>,
    /// The safepoints at which each place is a root, in order.
    roots: FxHashMap<Place, Vec<Range<u32>>>,
    has_exposed_variables: bool,
}

pub fn track(stages: Stages, func: &Function, bindings: &Bindings) -> Findings {
    let mut wanted = EntitySet::with_capacity(func.vregs.len());
    wanted.extend(bindings.list.iter().flat_map(|binding| &binding.meaning).flat_map(|meaning| meaning.values()));
    let mut roots = FxHashMap::<_, Vec<_>>::default();
    for (place, root) in func.roots.iter().filter_map(|root| Some((Place::of(root.location)?, root))) {
        roots.entry(place).or_default().push(root.safepoints.clone());
    }
    roots.values_mut().for_each(|runs| runs.sort_unstable_by_key(|run| run.start));
    let budget = WORK_PER_INSTRUCTION * func.insts.len();
    let mut at_merges: Vec<_> = stages.allocator.places_at_merges(&wanted).take(budget / 100).collect();
    at_merges.sort_unstable();
    let has_exposed_variables =
        bindings.variables.iter().any(|it| it.homes.is_none() && it.exposed != Fragment::NOTHING);
    let tracker = Tracker { stages, func, bindings, wanted, at_merges, roots, has_exposed_variables };
    tracker.entry_facts(budget).and_then(|entries| tracker.record(&entries, budget)).unwrap_or_default()
}

/// Shows the recorder, if there is one, what has changed since the last time.
#[inline]
fn observe(recorder: &mut Option<&mut Recorder>, point: Point, state: &mut State) {
    if let Some(recorder) = recorder.as_mut().filter(|_| state.moved != 0 || !state.switched.is_empty()) {
        recorder.observe(point, state);
    }
    state.moved = 0;
    state.switched.clear();
}

impl Tracker<'_> {
    /// The facts at the top of each block of `order`.
    fn entry_facts(&self, mut budget: usize) -> Option<Vec<Option<Facts>>> {
        let func = self.func;
        let mut ranks = vec![0; func.blocks.len()];
        func.order.iter().enumerate().for_each(|(rank, block)| ranks[block.index()] = rank);
        let mut entries = vec![None; func.order.len()];
        entries[0] = Some(Facts::default());
        let (mut pending, mut rank, mut state) = (BTreeSet::from([0]), 0, State::default());
        while let Some(&next) = pending.range(rank..).next().or(pending.first()) {
            pending.remove(&next);
            rank = next;
            let (block, edges) = (func.order[rank], func.edges_of(func.order[rank]));
            if edges.is_empty() {
                continue;
            }
            state.jump_to(entries[rank].as_ref()?);
            self.run(block, &mut state, &mut budget, None)?;
            budget = budget.checked_sub(state.facts.size() * edges.len())?;
            for to in edges.iter().map(|edge| ranks[edge.to.index()]) {
                if entries[to].as_mut().is_none_or(|known| known.meet(&state.facts)) {
                    entries[to].get_or_insert_with(|| state.facts.clone());
                    pending.insert(to);
                }
            }
        }
        Some(entries)
    }

    fn record(&self, entries: &[Option<Facts>], mut budget: usize) -> Option<Findings> {
        let (mut recorder, mut state) = (Recorder::new(self.stages, self.func, self.bindings), State::default());
        let nothing = Facts::default();
        for (&block, entry) in self.func.order.iter().zip(entries) {
            state.jump_to(entry.as_ref().unwrap_or(&nothing));
            self.run(block, &mut state, &mut budget, Some(&mut recorder))?;
        }
        state.jump_to(&nothing);
        recorder.observe(2 * self.func.insts.len() as u32, &state);
        Some(recorder.findings)
    }

    /// Runs a block, unless the budget runs out.
    fn run(
        &self,
        block: MBlock,
        state: &mut State,
        budget: &mut usize,
        mut recorder: Option<&mut Recorder>,
    ) -> Option<()> {
        let (func, info) = (self.func, &self.func.blocks[block]);
        let known = &self.at_merges[self.at_merges.partition_point(|fact| fact.0 < block)..];
        known.iter().take_while(|fact| fact.0 == block).for_each(|&(_, value, place)| state.hold(value, place));
        let mut starts = &self.bindings.starts[self.bindings.starts.partition_point(|it| it.0 < info.insts.start)..];
        for (inst, index) in func.insts_of(block).iter().zip(info.insts.clone()) {
            while let Some((&(_, binding), rest)) = starts.split_first().filter(|(first, _)| first.0 == index) {
                self.bind(binding, state);
                starts = rest;
            }
            *budget = budget.checked_sub(1 + state.facts.size())?;
            self.step(inst, index, state, &mut recorder);
            if index.is_multiple_of(SWEEP_INTERVAL) || index + 1 == info.insts.end {
                if info.loop_depth == 0 {
                    state.unbind(|variable, _| self.bindings.variables[variable as usize].end <= index + 1);
                }
                state.trim();
            }
        }
        Some(())
    }

    fn step(&self, inst: &Inst, index: u32, state: &mut State, recorder: &mut Option<&mut Recorder>) {
        let original = self.stages.allocator.sources()[index as usize];
        let original = original.map(|source| &self.stages.unallocated.insts[source as usize]);
        // It has no code, and stands for the prologue too.
        if inst.opcode == Opcode::INCOMING {
            self.define(inst, original, state);
        }
        observe(recorder, 2 * index, state);
        self.destroy(inst, state);
        observe(recorder, 2 * index + 1, state);
        if let Some(recorder) = recorder {
            recorder.observe_call(inst, index, state);
        }
        match original.is_none().then(|| self.func.as_move(inst)).flatten() {
            Some((to, from, bytes)) => self.copy(to, from, bytes, state),
            None => self.define(inst, original, state),
        }
    }

    fn bind(&self, binding: u32, state: &mut State) {
        let (list, new) = (&self.bindings.list, &self.bindings.list[binding as usize]);
        let overlaps = |entry: &(u32, u32)| list[entry.1 as usize].fragment.overlaps(new.fragment);
        let replaced: SmallVec<_, 2> = state.bindings_of(new.variable).iter().copied().filter(overlaps).collect();
        // A store to some of a variable that is in memory leaves it there.
        if let [(_, only)] = replaced[..] {
            let old = &list[only as usize];
            if new.home().is_some() && new.home() == old.home() && old.fragment.join(new.fragment) == old.fragment {
                return;
            }
        }
        let started = new.meaning.as_ref().map(|_| (new.variable, binding));
        replaced.into_iter().chain(started).for_each(|entry| state.switch(entry));
    }

    /// Forgets what an instruction may destroy before it is over.
    fn destroy(&self, inst: &Inst, state: &mut State) {
        let (func, info) = (self.func, &self.func.target[inst.opcode]);
        state.clobber(info.clobbers);
        if inst.opcode == Opcode::RETURN || inst.traits.has(Traits::TAIL_CALL) {
            state.clobber(func.preserved_registers());
            state.lose(|_, place| matches!(place, Place::Slot(_)));
        } else if matches!(info.body, Body::Macro(_)) {
            state.clobber(self.outputs(inst));
        }
        let Some(site) = inst.site.expand().map(|site| &func.sites[site]) else { return };
        state.clobber(site.clobbers | site.scratch);
        state.lose(|value, place| !self.survives(site, inst, value, place));
        if self.has_exposed_variables {
            state.unbind(|variable, binding| {
                let (exposed, binding) =
                    (self.bindings.variables[variable as usize].exposed, &self.bindings.list[binding as usize]);
                exposed.overlaps(binding.fragment) && binding.home().is_none()
            });
        }
    }

    fn survives(&self, site: &Site, inst: &Inst, value: VReg, place: Place) -> bool {
        let info = self.func.vregs[value];
        let is_lost = |register| {
            site.half_clobbers.contains(register) && info.ty.bytes() > HALF_BYTES
                || inst.opcode == Opcode::PATCHPOINT && !site.live_outs.contains(register)
        };
        // The collector updates only the copies that the map names.
        let is_root = |runs: &Vec<Range<u32>>| {
            let run = runs.get(runs.partition_point(|run| run.end <= site.safepoint_number));
            run.is_some_and(|run| run.contains(&site.safepoint_number))
        };
        !matches!(place, Place::Register(register) if is_lost(register))
            && (!site.is_safepoint()
                || (info.pointer != PointerKind::Untracked) == self.roots.get(&place).is_some_and(is_root))
    }

    fn outputs(&self, inst: &Inst) -> RegSet {
        let outputs = self.func.operands_of(inst).iter().take(self.func.target[inst.opcode].outputs.into());
        outputs
            .filter_map(|operand| if let Operand::Reg(register) = *operand { Some(register) } else { None })
            .collect()
    }

    fn copy(&self, to: Place, from: Place, bytes: u32, state: &mut State) {
        let fits = |&value: &VReg| self.func.vregs[value].ty.bytes() <= bytes;
        let moved: SmallVec<VReg, 2> = state.values_in(from).filter(fits).collect();
        state.overwrite(to);
        moved.iter().for_each(|&value| state.hold(value, to));
    }

    fn define(&self, inst: &Inst, original: Option<&Inst>, state: &mut State) {
        state.clobber(self.outputs(inst));
        let Some(original) = original else { return };
        for (value, place) in self.func.definitions(inst, self.stages.unallocated, original) {
            state.overwrite(place);
            if self.wanted.contains(value) {
                state.hold(value, place);
            }
        }
    }
}
