//! Makes a register out of lanes of any number of others.
//!
//! Interleaved data is put together and taken apart by trees of zips and unzips, whose inner steps the registers of one
//! shuffle share. Where bytes can't be looked up, they move in pairs. The rest is mixed in one register at a time.

use smallvec::SmallVec;

use super::joined;
use super::shuffle::{Order, is_blend, sole_source};
use crate::select::build::{Builder, Parts};
use crate::select::graph::Id;
use crate::target::{Op, Ty};

/// The register and the lane that a lane comes from, unless that doesn't matter.
type Source = Option<(Id, u32)>;
type Sources = SmallVec<Source, 16>;

/// In the order of their first use.
fn registers_of<'a>(sources: impl IntoIterator<Item = &'a Source>) -> Parts {
    let mut registers = Parts::new();
    for &(register, _) in sources.into_iter().flatten() {
        if !registers.contains(&register) {
            registers.push(register);
        }
    }
    registers
}

/// The lanes that come from `wanted`, numbered from `first` on.
fn taken_from(sources: &[Source], wanted: Id, first: u32) -> impl Iterator<Item = Option<u32>> {
    sources.iter().map(move |source| source.filter(|source| source.0 == wanted).map(|source| first + source.1))
}

impl Builder<'_> {
    pub(super) fn gather(&mut self, ty: Ty, sources: &mut [Source]) -> Id {
        for source in sources.iter_mut() {
            *source = source.filter(|&(register, _)| self.graph[register].op != Op::Undefined);
        }
        let registers = registers_of(&*sources);
        if registers.is_empty() {
            return self.undefined(ty);
        }
        let in_steps = if self.is_direct(sources, &registers) {
            None
        } else {
            self.interleave(ty, sources)
                .or_else(|| self.deinterleave(ty, sources, &registers))
                .or_else(|| self.gather_byte_pairs(ty, sources, &registers))
        };
        in_steps.unwrap_or_else(|| self.mix_in_turn(sources, &registers))
    }

    /// Whether mixing takes only a few instructions.
    fn is_direct(&mut self, sources: &[Source], registers: &[Id]) -> bool {
        let (left, right) = (registers[0], registers[registers.len() - 1]);
        if registers.len() > 2 || sources.len() <= 4 || self.can.is_legal(Op::LookupBytes, Ty::V16i8, Ty::V16i8) {
            return registers.len() <= 2;
        }
        let both = taken_from(sources, left, 0).zip(taken_from(sources, right, sources.len() as u32));
        let order: Order = both.map(|(left, right)| left.or(right)).collect();
        let is_splat = left == right && (self.graph[left].op == Op::Splat || sole_source(&order).is_some());
        is_splat || is_blend(&order) || self.shuffle_at_once(left, right, &order).is_some()
    }

    fn mix_in_turn(&mut self, sources: &[Source], registers: &[Id]) -> Id {
        let mut order: Order = taken_from(sources, registers[0], 0).collect();
        if let [only] = *registers {
            return self.permute(only, &order);
        }
        registers[1..].iter().fold(registers[0], |so_far, &next| {
            let added = taken_from(sources, next, sources.len() as u32);
            order.iter_mut().zip(added).for_each(|(source, added)| *source = source.or(added));
            let mixed = self.mix(so_far, next, &order);
            order = order.iter().zip(0..).map(|(source, lane)| source.and(Some(lane))).collect();
            mixed
        })
    }

    /// Zips the even lanes with the odd ones, if no register gives some of each.
    fn interleave(&mut self, ty: Ty, sources: &[Source]) -> Option<Id> {
        let strands = [0, 1].map(|parity| sources[parity..].iter().step_by(2).copied().collect::<Sources>());
        let [even, odd] = [&strands[0], &strands[1]].map(registers_of);
        let (register, lane) = *sources.iter().flatten().next()?;
        if even.is_empty() || odd.is_empty() || even.iter().any(|register| odd.contains(register)) {
            return None;
        }
        // Runs of lanes take turns between the halves, so two registers of the result can share each strand.
        let is_high = lane as usize / taken_from(sources, register, 0).flatten().count() % 2 == 1;
        let [even, odd] = strands.map(|strand| {
            let mut half: Sources = smallvec::from_elem(None, strand.len());
            half.insert_from_slice_copy(if is_high { strand.len() } else { 0 }, &strand);
            self.gather(ty, &mut half)
        });
        Some(self.binary(if is_high { Op::ZipHigh } else { Op::ZipLow }, even, odd))
    }

    /// Unzips the registers in pairs, if only their even lanes are wanted or only their odd ones.
    fn deinterleave(&mut self, ty: Ty, sources: &[Source], registers: &[Id]) -> Option<Id> {
        let parity = sources.iter().flatten().next()?.1 % 2;
        let op = if parity == 0 { Op::UnzipEven } else { Op::UnzipOdd };
        if !self.can.is_legal(op, ty, ty) || sources.iter().flatten().any(|source| source.1 % 2 != parity) {
            return None;
        }
        let unzipped: Parts = registers.chunks(2).map(|pair| self.binary(op, pair[0], pair[pair.len() - 1])).collect();
        let moved = |(register, lane): (Id, u32)| {
            let position = registers.iter().position(|&other| other == register)?;
            Some((unzipped[position / 2], (lane + position as u32 % 2 * ty.lane_count()) / 2))
        };
        Some(self.gather(ty, &mut sources.iter().map(|source| source.and_then(moved)).collect::<Sources>()))
    }

    /// A byte is low or high in its 16-bit lane, both before and after. Each of the four cases gathers whole lanes.
    fn gather_byte_pairs(&mut self, ty: Ty, sources: &[Source], registers: &[Id]) -> Option<Id> {
        if ty != Ty::V16i8 || self.can.is_legal(Op::LookupBytes, ty, ty) {
            return None;
        }
        let wide: Parts = registers.iter().map(|&register| self.bitcast(Ty::V8i16, register)).collect();
        let widened = |register: Id| registers.iter().position(|&other| other == register).map(|index| wide[index]);
        let (mut all, mut last) = (self.repeated(Ty::V8i16, 0), (Sources::new(), Id::NONE));
        for (from, to) in [(0, 0), (1, 1), (0, 1), (1, 0)] {
            let in_case = |pair: &[Source]| {
                let (register, byte) = pair[to as usize].filter(|source| source.1 % 2 == from)?;
                Some((widened(register)?, byte / 2))
            };
            let lanes: Sources = sources.chunks(2).map(in_case).collect();
            if lanes.iter().all(Option::is_none) {
                continue;
            }
            if lanes != last.0 {
                last = (lanes.clone(), self.gather(Ty::V8i16, &mut lanes.clone()));
            }
            let shift = if to > from { Op::ShlAll } else { Op::LshrAll };
            let shifted = self.shift_lanes(shift, last.1, 8 * u32::abs_diff(from, to));
            let mask = joined(Ty::V8i16, lanes.iter().map(|lane| lane.map_or(0, |_| 0xff << (8 * to))));
            let mask = self.constant_bits(Ty::V8i16, mask);
            let bytes = self.binary(Op::And, shifted, mask);
            all = self.binary(Op::Or, bytes, all);
        }
        Some(self.bitcast(ty, all))
    }
}
