//! Finds where each variable is at each instruction, by running the allocated code on symbols.
//!
//! The state says which bindings are in force, and which registers and slots hold their values. Where paths meet, only
//! what holds on all of them remains. So a value is found for as long as some copy survives, and never after that.

use std::collections::BTreeSet;
use std::ops::Range;

use cranelift_entity::{EntityRef, EntitySet};
use rustc_hash::FxHashMap;

use super::Stages;
use super::bindings::Bindings;
use crate::mir::{Function, Inst, Place, PointerKind, Site, Traits};
use crate::select::Selected;
use crate::target::{Body, MBlock, Opcode, Operand, RegSet, Role, VReg};

/// The entries of states that may be visited for each instruction. A function that needs more gets no lists.
const WORK_PER_INSTRUCTION: usize = 4000;
/// Registers that a call keeps only half of keep this much.
const HALF_BYTES: u32 = 8;

/// Twice an instruction's index stands for its first byte, and the next number for the rest: a debugger looks there
/// while a callee runs, or may stop there in an epilogue or a macro.
pub type Point = u32;

/// A stretch in which a binding holds, and its value is in one place or needs none.
pub struct Stay {
    pub binding: u32,
    pub place: Option<Place>,
    pub points: Range<Point>,
}

/// Both lists are sorted.
#[derive(Clone, Default)]
struct State {
    bindings: Vec<u32>,
    holdings: Vec<(VReg, Place)>,
}

impl State {
    fn size(&self) -> usize {
        self.bindings.len() + self.holdings.len()
    }

    fn hold(&mut self, value: VReg, place: Place) {
        if let Err(position) = self.holdings.binary_search(&(value, place)) {
            self.holdings.insert(position, (value, place));
        }
    }

    fn clobber(&mut self, registers: RegSet) {
        if !registers.is_empty() {
            self.holdings.retain(|held| !matches!(held.1, Place::Register(register) if registers.contains(register)));
        }
    }

    /// Tells whether anything was lost.
    fn meet(&mut self, other: &State) -> bool {
        let size = self.size();
        self.bindings.retain(|binding| other.bindings.binary_search(binding).is_ok());
        self.holdings.retain(|held| other.holdings.binary_search(held).is_ok());
        self.size() < size
    }

    fn places_of(&self, value: VReg) -> impl Iterator<Item = Place> + Clone {
        let first = self.holdings.partition_point(|held| held.0 < value);
        self.holdings[first..].iter().take_while(move |held| held.0 == value).map(|held| held.1)
    }
}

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
}

pub fn track(stages: Stages, func: &Function, bindings: &Bindings) -> Vec<Stay> {
    if bindings.starts.is_empty() {
        return Vec::new();
    }
    let mut wanted = EntitySet::new();
    wanted.extend(bindings.list.iter().filter_map(|binding| match binding.meaning {
        Some((Selected::Register(value, _), _)) => Some(value),
        _ => None,
    }));
    let mut roots = FxHashMap::<_, Vec<_>>::default();
    for (place, root) in func.roots.iter().filter_map(|root| Some((Place::of(root.location)?, root))) {
        roots.entry(place).or_default().push(root.safepoints.clone());
    }
    roots.values_mut().for_each(|runs| runs.sort_unstable_by_key(|run| run.start));
    let budget = WORK_PER_INSTRUCTION * func.insts.len();
    let mut at_merges: Vec<_> = stages.allocator.places_at_merges(&wanted).take(budget / 100).collect();
    at_merges.sort_unstable();
    let tracker = Tracker { stages, func, bindings, wanted, at_merges, roots };
    tracker.entry_states(budget).map_or_else(Vec::new, |entries| tracker.stays(entries))
}

impl Tracker<'_> {
    /// The state at the top of each block of `order`.
    fn entry_states(&self, mut budget: usize) -> Option<Vec<Option<State>>> {
        let func = self.func;
        let mut ranks = vec![0; func.blocks.len()];
        func.order.iter().enumerate().for_each(|(rank, block)| ranks[block.index()] = rank);
        let mut entries = vec![None; func.order.len()];
        entries[0] = Some(State::default());
        let (mut pending, mut rank, mut state) = (BTreeSet::from([0]), 0, State::default());
        while let Some(&next) = pending.range(rank..).next().or(pending.first()) {
            pending.remove(&next);
            rank = next;
            let (block, entry) = (func.order[rank], entries[rank].as_ref()?);
            state.bindings.clone_from(&entry.bindings);
            state.holdings.clone_from(&entry.holdings);
            self.run(block, &mut state, |_, state| budget = budget.saturating_sub(state.size()));
            budget = budget.checked_sub(1 + state.size() * func.edges_of(block).len())?;
            for to in func.edges_of(block).iter().map(|edge| ranks[edge.to.index()]) {
                if entries[to].as_mut().is_none_or(|known| known.meet(&state)) {
                    entries[to].get_or_insert_with(|| state.clone());
                    pending.insert(to);
                }
            }
        }
        Some(entries)
    }

    fn stays(&self, entries: Vec<Option<State>>) -> Vec<Stay> {
        let (mut stays, mut open, mut next) = (Vec::new(), Vec::new(), Vec::new());
        let mut observe = |point, state: &State| {
            let mut earlier = open.drain(..).peekable();
            let mut close = |stay: Stay| stays.push(Stay { points: stay.points.start..point, ..stay });
            for &binding in &state.bindings {
                std::iter::from_fn(|| earlier.next_if(|stay: &Stay| stay.binding < binding)).for_each(&mut close);
                let old = earlier.next_if(|stay| stay.binding == binding);
                match (self.place(binding, old.as_ref().and_then(|stay| stay.place), state), old) {
                    (Some(place), Some(old)) if old.place == place => next.push(old),
                    (place, old) => {
                        old.into_iter().for_each(&mut close);
                        next.extend(place.map(|place| Stay { binding, place, points: point..point }));
                    }
                }
            }
            earlier.for_each(close);
            std::mem::swap(&mut open, &mut next);
        };
        for (&block, entry) in self.func.order.iter().zip(entries) {
            self.run(block, &mut entry.unwrap_or_default(), &mut observe);
        }
        observe(2 * self.func.insts.len() as u32, &State::default());
        stays
    }

    /// Where a binding's value is, if it can be had. It stays in `former` for as long as it can.
    fn place(&self, binding: u32, former: Option<Place>, state: &State) -> Option<Option<Place>> {
        let Selected::Register(value, _) = self.bindings.list[binding as usize].meaning.as_ref()?.0 else {
            return Some(None);
        };
        let mut places = state.places_of(value);
        let found = places.clone().find(|&place| Some(place) == former).or_else(|| places.next());
        found.or(self.func.vregs[value].home.map(Place::Slot)).map(Some)
    }

    /// Runs a block, and shows `observe` each point from which the state may be another.
    fn run(&self, block: MBlock, state: &mut State, mut observe: impl FnMut(Point, &State)) {
        let (func, info) = (self.func, &self.func.blocks[block]);
        let known = &self.at_merges[self.at_merges.partition_point(|fact| fact.0 < block)..];
        known.iter().take_while(|fact| fact.0 == block).for_each(|&(_, value, place)| state.hold(value, place));
        let mut starts = &self.bindings.starts[self.bindings.starts.partition_point(|it| it.0 < info.insts.start)..];
        let mut has_changed = true;
        for (inst, index) in func.insts_of(block).iter().zip(info.insts.clone()) {
            while let Some((&(_, binding), rest)) = starts.split_first().filter(|(first, _)| first.0 == index) {
                self.bind(binding, state);
                (starts, has_changed) = (rest, true);
            }
            let original = self.stages.allocator.sources()[index as usize];
            let original = original.map(|source| &self.stages.unallocated.insts[source as usize]);
            // It has no code, and stands for the prologue too.
            if inst.opcode == Opcode::INCOMING {
                self.define(inst, original, state);
            }
            if std::mem::take(&mut has_changed) {
                observe(2 * index, state);
            }
            let held = state.holdings.len();
            self.destroy(inst, state);
            if state.holdings.len() < held {
                observe(2 * index + 1, state);
            }
            has_changed = match self.as_move(inst).filter(|_| original.is_none()) {
                Some((to, from, bytes)) => self.copy(to, from, bytes, state),
                None => self.define(inst, original, state),
            };
        }
        if info.loop_depth == 0 {
            let Bindings { variables, list, .. } = self.bindings;
            state.bindings.retain(|&binding| variables[list[binding as usize].variable as usize].end > info.insts.end);
        }
    }

    fn bind(&self, binding: u32, state: &mut State) {
        let (list, new) = (&self.bindings.list, &self.bindings.list[binding as usize]);
        state.bindings.retain(|&old| {
            let old = &list[old as usize];
            old.variable != new.variable || !old.fragment.overlaps(new.fragment)
        });
        if new.meaning.is_some() {
            state.bindings.insert(state.bindings.partition_point(|&old| old < binding), binding);
        }
    }

    /// Forgets what an instruction may destroy before it is over.
    fn destroy(&self, inst: &Inst, state: &mut State) {
        let (func, info) = (self.func, &self.func.target[inst.opcode]);
        state.clobber(info.clobbers);
        if inst.opcode == Opcode::RETURN || inst.traits.has(Traits::TAIL_CALL) {
            state.clobber(func.preserved_registers());
            state.holdings.retain(|held| matches!(held.1, Place::Register(_)));
        } else if matches!(info.body, Body::Macro(_)) {
            state.clobber(self.outputs(inst));
        }
        if let Some(site) = inst.site.expand().map(|site| &func.sites[site]) {
            state.clobber(site.clobbers | site.scratch);
            state.holdings.retain(|&(value, place)| self.survives(site, inst, value, place));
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

    /// The destination, source and width of a copy, spill or reload.
    fn as_move(&self, inst: &Inst) -> Option<(Place, Place, u32)> {
        let storages = self.func.target.storages.iter();
        let kinds = storages.filter(|storage| [storage.copy, storage.reload, storage.spill].contains(&inst.opcode));
        let bytes = kinds.flat_map(|storage| storage.types).map(|ty| ty.bytes()).max()?;
        let mut places = self.func.operands_of(inst).iter().filter_map(|&operand| Place::named_by(operand));
        Some((places.next()?, places.next()?, bytes))
    }

    /// This and the next tell whether they changed anything.
    fn copy(&self, to: Place, from: Place, bytes: u32, state: &mut State) -> bool {
        let is_moved = |held: &&(VReg, Place)| held.1 == from && self.func.vregs[held.0].ty.bytes() <= bytes;
        let moved: smallvec::SmallVec<[VReg; 2]> = state.holdings.iter().filter(is_moved).map(|held| held.0).collect();
        let held = state.holdings.len();
        state.holdings.retain(|held| held.1 != to);
        moved.iter().for_each(|&value| state.hold(value, to));
        !moved.is_empty() || state.holdings.len() < held
    }

    fn define(&self, inst: &Inst, original: Option<&Inst>, state: &mut State) -> bool {
        let (held, mut has_gained) = (state.holdings.len(), false);
        state.clobber(self.outputs(inst));
        let Some(original) = original else { return state.holdings.len() < held };
        let (old, new) = (self.stages.unallocated.operands_of(original), self.func.operands_of(inst));
        let own = || self.func.target.width_of(self.func.target[original.opcode].operands);
        for (position, operand) in old.iter().enumerate() {
            let Operand::Virtual(value, Role::Def | Role::EarlyDef, _) = *operand else { continue };
            // Folding changes the number of an opcode's own operands, and may put an address in place of its output.
            let position =
                if old.len() == new.len() || position < own() { position } else { position + new.len() - old.len() };
            let Some(place) = new[position..].iter().find_map(|&operand| Place::named_by(operand)) else { continue };
            state.holdings.retain(|held| held.1 != place);
            if self.wanted.contains(value) {
                state.hold(value, place);
                has_gained = true;
            }
        }
        has_gained || state.holdings.len() < held
    }
}
