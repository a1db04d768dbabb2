//! Coalescing: joins values that are copied into each other, and are never live together, into webs.

use cranelift_entity::packed_option::PackedOption;

use super::layout::{Point, Span};
use super::registers::{Mask, Registers};
use super::scan::common_type;
use super::values::{Access, Affinity, Backing, Segment, Use, Value, Values};
use super::{NONE, Options, Run, Stats};
use crate::analysis::refill;
use crate::mir::{Function, PointerKind};
use crate::target::{PReg, Slot, Ty, VReg};

pub struct Web {
    /// In `Values::segments`, in order.
    pub segments: Run,
    /// In `Webs::uses`, in order.
    pub uses: Run,
    /// Holds each of its values.
    pub ty: Ty,
    pub bank: u8,
    /// A web that is not `Spilled` has one value.
    pub backing: Backing,
    /// The registers in which it may cross a safepoint.
    pub across_safepoints: Mask,
    /// Set if a register holds it at a safepoint, and the collector may update that register.
    pub is_collected_in_registers: bool,
    /// The register that one of its pieces got last, as a bit of the bank.
    pub latest: Option<u8>,
    /// Set if one register holds it at every point at which it is read.
    pub register: Option<PReg>,
    /// Otherwise where registers hold it: in `Webs::held`, in order.
    pub held: Run,
    pub slot: PackedOption<Slot>,
}

#[derive(Clone, Copy)]
pub struct Held {
    pub span: Span,
    pub register: PReg,
}

/// The values joined so far. Their segments lie in sorted runs, each at most half as long as the next, so that joining
/// a small group to a large one takes logarithmic time.
#[derive(Clone, Copy)]
struct Group {
    /// Towards the value that stands for the group.
    parent: u32,
    shortest: Run,
    /// The other runs: an entry of `Webs::longer`.
    longer: u32,
    segment_count: u32,
    ty: Ty,
}

#[derive(Default)]
pub struct Webs {
    pub list: Vec<Web>,
    pub uses: Vec<Use>,
    pub held: Vec<Held>,
    groups: Vec<Group>,
    longer: Vec<(Run, u32)>,
    /// For each parameter, the most frequent argument that it has to be copied from, and the frequency of all such.
    copied_from: Vec<(PackedOption<VReg>, f32)>,
}

impl Webs {
    pub fn build(
        &mut self,
        func: &Function,
        registers: &Registers,
        values: &mut Values,
        options: Options,
        stats: &mut Stats,
    ) {
        self.longer.clear();
        self.groups.clear();
        self.groups.extend(values.table.iter().zip(0..).map(|(value, parent)| {
            let segment_count = value.segments.len() as u32;
            Group { parent, shortest: value.segments, longer: NONE, segment_count, ty: value.ty }
        }));
        refill(&mut self.copied_from, values.table.len(), (None.into(), 0.0));
        // After a second return, a slot must still hold the value that it held at the first.
        if !func.frame.calls_returns_twice {
            stats.coalesced += self.coalesce(values);
        }
        self.create(func, registers, values, options, stats);
        stats.webs += self.list.len() as u64;
        self.sort_uses(values);
    }

    fn coalesce(&mut self, values: &mut Values) -> u64 {
        let mut joined = 0;
        // Edges go first, since a move there may cost a block, while a tie often has a form without one.
        values.edge_affinities.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
        for index in 0..values.edge_affinities.len() {
            let Affinity { to, from, frequency, .. } = values.edge_affinities[index];
            // A constant that is made just for this move has nothing to lose.
            let source = &values[from];
            let is_free = source.backing == Backing::Spilled || source.reads == 1 && source.global == NONE;
            if is_free && self.join(values, to, from) {
                joined += 1;
            } else {
                let (first, total) = &mut self.copied_from[to.as_u32() as usize];
                (*first, *total) = (first.expand().unwrap_or(from).into(), *total + frequency);
            }
        }
        for index in 0..values.inst_affinities.len() {
            let Affinity { to, from, or_from, .. } = values.inst_affinities[index];
            let [from, or_from] = [Some(from), or_from.expand()]
                .map(|input| input.filter(|&input| values[input].backing == Backing::Spilled));
            let is_joined = or_from.is_some_and(|other| self.find(other) == self.find(to))
                || [from, or_from].into_iter().flatten().any(|input| self.join(values, to, input));
            joined += u64::from(is_joined);
        }
        joined
    }

    #[inline]
    fn find(&mut self, value: VReg) -> usize {
        let mut index = value.as_u32() as usize;
        while self.groups[index].parent as usize != index {
            let grandparent = self.groups[self.groups[index].parent as usize].parent;
            self.groups[index].parent = grandparent;
            index = grandparent as usize;
        }
        index
    }

    fn join(&mut self, values: &mut Values, to: VReg, from: VReg) -> bool {
        let (mut large, mut small) = (self.find(to), self.find(from));
        if large == small {
            return true;
        }
        let Some(ty) = common_type(self.groups[large].ty, self.groups[small].ty) else { return false };
        if self.groups[large].segment_count < self.groups[small].segment_count {
            (large, small) = (small, large);
        }
        if self.groups[small].segment_count == 0 {
            return false;
        }
        let added = self.flatten(small, &mut values.segments);
        if self.overlaps(large, &values.segments[added.range()], &values.segments) {
            return false;
        }
        values[from].backing = Backing::Spilled;
        self.groups[small].parent = large as u32;
        self.groups[large].ty = ty;
        self.add_run(large, added, &mut values.segments);
        true
    }

    fn overlaps(&self, group: usize, added: &[Segment], pool: &[Segment]) -> bool {
        let group = self.groups[group];
        let runs = std::iter::successors(Some((group.shortest, group.longer)), |&(_, next)| {
            self.longer.get(next as usize).copied()
        });
        let hull = Span::new(added[0].span.start, added[added.len() - 1].span.end);
        let is_near = |run: &&[Segment]| run[0].span.start < hull.end && hull.start < run[run.len() - 1].span.end;
        runs.map(|(run, _)| &pool[run.range()]).filter(is_near).any(|run| {
            added.iter().any(|new| first_after(run, new.span.start).is_some_and(|old| old.span.start < new.span.end))
        })
    }

    fn add_run(&mut self, group: usize, mut run: Run, pool: &mut Vec<Segment>) {
        let group = &mut self.groups[group];
        group.segment_count += run.len() as u32;
        let mut rest = Some((group.shortest, group.longer));
        while let Some((next, after)) = rest.filter(|(next, _)| next.len() < 2 * run.len().max(4)) {
            run = merge(next, run, pool);
            rest = self.longer.get(after as usize).copied();
        }
        group.shortest = run;
        group.longer = rest.map_or(NONE, |_| self.longer.len() as u32);
        self.longer.extend(rest);
    }

    /// Makes one run of a group's segments.
    #[inline]
    fn flatten(&mut self, group: usize, pool: &mut Vec<Segment>) -> Run {
        let group = &mut self.groups[group];
        while let Some(&(next, after)) = self.longer.get(group.longer as usize) {
            (group.shortest, group.longer) = (merge(group.shortest, next, pool), after);
        }
        group.shortest
    }

    fn create(
        &mut self,
        func: &Function,
        registers: &Registers,
        values: &mut Values,
        options: Options,
        stats: &mut Stats,
    ) {
        self.list.clear();
        for (id, info) in func.vregs.iter() {
            if values[id].segments.is_empty() {
                stats.aliases += u64::from(values[id].alias != id);
                continue;
            }
            let root = self.find(id);
            if values.table[root].web == NONE {
                values.table[root].web = self.list.len() as u32;
                let (segments, ty) = (self.flatten(root, &mut values.segments), self.groups[root].ty);
                self.list.push(Web {
                    segments,
                    uses: Run::default(),
                    ty,
                    bank: registers.keeping(ty).bank,
                    backing: values[id].backing,
                    across_safepoints: Mask::MAX,
                    is_collected_in_registers: false,
                    latest: None,
                    register: None,
                    held: Run::default(),
                    slot: None.into(),
                });
            }
            values[id].web = values.table[root].web;
            let web = &mut self.list[values[id].web as usize];
            values[id].ty = web.ty;
            if is_root(&values[id], info.pointer) || values[id].is_deopt {
                // A derived pointer is updated only in the one place that its pair names.
                let is_walkable =
                    options.roots_in_registers && info.pointer != PointerKind::Derived && web.ty.bytes() <= 8;
                web.across_safepoints &= if is_walkable { registers.bank(web.bank).walkable } else { 0 };
            }
        }
    }

    /// Sorts the uses by web, without those that coalescing has settled and definitions that can be dropped.
    fn sort_uses(&mut self, values: &mut Values) {
        let Values { table, uses, .. } = values;
        let value_of = |value: VReg| &table[value.as_u32() as usize];
        uses.retain_mut(|entry| {
            let value = value_of(entry.value);
            if entry.access == Access::CopyIn && entry.partner.is_none() && value.arrives_in.is_none() {
                (entry.partner, entry.frequency) = self.copied_from[entry.value.as_u32() as usize];
                if entry.partner.is_none() {
                    return false;
                }
            }
            let is_joined = entry.partner.expand().is_some_and(|partner| value_of(partner).web == value.web);
            let is_made_on_edge = value.backing == Backing::Recipe && value.global == NONE;
            let is_optional = entry.defines() && value.backing != Backing::Spilled;
            if value.web == NONE || is_optional || !entry.needs_register() && (is_joined || is_made_on_edge) {
                return false;
            }
            self.list[value.web as usize].uses.end += 1;
            true
        });
        let mut total = 0;
        for web in &mut self.list {
            let count = web.uses.end;
            web.uses = Run { start: total, end: total };
            total += count;
        }
        // Only the length matters, since every entry is then written.
        self.uses.truncate(uses.len());
        self.uses.extend_from_slice(&uses[self.uses.len()..]);
        for entry in uses.iter() {
            let run = &mut self.list[value_of(entry.value).web as usize].uses;
            self.uses[run.end as usize] = *entry;
            run.end += 1;
        }
    }
}

/// Whether the collector has to be told about a value.
pub fn is_root(value: &Value, pointer: PointerKind) -> bool {
    pointer == PointerKind::Reference && value.backing == Backing::Spilled
}

/// The first of sorted segments that ends after a point.
#[inline]
pub fn first_after(segments: &[Segment], point: Point) -> Option<&Segment> {
    segments.get(segments.partition_point(|segment| segment.span.end <= point))
}

fn merge(mut a: Run, mut b: Run, pool: &mut Vec<Segment>) -> Run {
    let precedes = |a: Run, b: Run| pool[a.end as usize - 1].span.end <= pool[b.start as usize].span.start;
    // A chain of tied instructions grows in place.
    if a.end == b.start && precedes(a, b) {
        return Run { start: a.start, end: b.end };
    }
    if b.end == a.start && precedes(b, a) {
        return Run { start: b.start, end: a.end };
    }
    if a.end as usize == pool.len() && precedes(a, b) {
        pool.extend_from_within(b.range());
        return Run::since(a.start as usize, pool);
    }
    let start = pool.len();
    pool.reserve(a.len() + b.len());
    while !a.is_empty() && !b.is_empty() {
        let first = if pool[a.start as usize].span.start < pool[b.start as usize].span.start { &mut a } else { &mut b };
        pool.push(pool[first.start as usize]);
        first.start += 1;
    }
    pool.extend_from_within(if a.is_empty() { b } else { a }.range());
    Run::since(start, pool)
}
