//! Rearranges lanes. Each register of the result is matched against the shuffles that targets have, and is otherwise
//! made of several.

use smallvec::SmallVec;

use super::{Packed, joined};
use crate::select::build::{Builder, Parts};
use crate::select::graph::Id;
use crate::target::{Op, Ty};

/// For each lane of a register, the lane of two others that it takes, unless that doesn't matter.
pub(super) type Order = SmallVec<Option<u32>, 16>;

pub(super) fn with_wider_lanes(ty: Ty) -> Option<Ty> {
    if ty == Ty::V4f32 { Some(Ty::V2f64) } else { Ty::of_lanes(ty.lane_bits() * 2) }
}

fn follows(order: &[Option<u32>], rule: impl Fn(u32) -> u32) -> bool {
    order.iter().zip(0..).all(|(source, lane)| source.is_none_or(|source| source == rule(lane)))
}

fn mapped(order: &[Option<u32>], change: impl Fn(u32) -> Option<u32>) -> Order {
    order.iter().map(|source| source.and_then(&change)).collect()
}

/// The same order for lanes twice as wide, if neighbours stay together.
fn in_pairs(order: &[Option<u32>]) -> Option<Order> {
    let pair = |lanes: &[Option<u32>]| {
        let source = lanes[0].or(lanes[1]).map(|lane| lane / 2);
        follows(lanes, |lane| source.unwrap_or(0) * 2 + lane).then_some(source)
    };
    order.chunks(2).map(pair).collect()
}

/// Whether every lane stays where it is, in one register or the other.
pub(super) fn is_blend(order: &[Option<u32>]) -> bool {
    follows(&mapped(order, |lane| Some(lane % order.len() as u32)), |lane| lane)
}

/// The lane that every defined lane takes.
pub(super) fn sole_source(order: &[Option<u32>]) -> Option<u32> {
    order.iter().find_map(|&source| source).filter(|&source| follows(order, |_| source))
}

fn source_of(op: Op, count: u32, lane: u32) -> u32 {
    match op {
        Op::ZipLow => lane / 2 + lane % 2 * count,
        Op::ZipHigh => count / 2 + lane / 2 + lane % 2 * count,
        Op::UnzipEven => lane * 2,
        _ => lane * 2 + 1,
    }
}

impl Builder<'_> {
    /// The lanes of `right` are numbered after those of `left`.
    pub fn shuffle(&mut self, left: &Packed, right: &Packed, mask: &[Option<u32>]) -> Packed {
        let count = left.ty.lane_count();
        let locate = |source: u32| {
            let (vector, lane) = if source < left.lanes { (left, source) } else { (right, source - left.lanes) };
            (vector.parts[(lane / count) as usize], lane % count)
        };
        let register = |mask: &[Option<u32>]| {
            let mut sources: SmallVec<_, 16> = mask.iter().map(|source| source.map(locate)).collect();
            sources.resize(count as usize, None);
            self.gather(left.ty, &mut sources)
        };
        Packed { ty: left.ty, lanes: mask.len() as u32, parts: mask.chunks(count as usize).map(register).collect() }
    }

    pub fn swap_bytes(&mut self, vector: &Packed) -> Packed {
        let (bytes, last) = (self.reinterpret(vector, Ty::V16i8), vector.ty.lane_bits() / 8 - 1);
        let mask: Vec<_> = (0..bytes.lanes).map(|byte| Some(byte ^ last)).collect();
        let swapped = self.shuffle(&bytes, &bytes, &mask);
        self.reinterpret(&swapped, vector.ty)
    }

    /// Moves `count` lanes from lane `first` on to the bottom of a register.
    pub fn lanes_from(&mut self, register: Id, first: u32, count: u32) -> Id {
        let lanes = 0..self.ty(register).lane_count();
        let order: Order = lanes.map(|lane| (lane < count).then_some(first + lane)).collect();
        self.permute(register, &order)
    }

    pub(super) fn permute(&mut self, register: Id, order: &[Option<u32>]) -> Id {
        let (ty, op) = (self.ty(register), self.graph[register].op);
        if op == Op::Splat || follows(order, |lane| lane) {
            return register;
        }
        if op == Op::FirstLane && follows(order, |_| 0) {
            return self.node(Op::Splat, ty, &[self.graph[register].args[0]]);
        }
        if let Some(permuted) = self.shuffle_at_once(register, register, order) {
            return permuted;
        }
        if self.can.is_legal(Op::LookupBytes, Ty::V16i8, Ty::V16i8) {
            return self.look_up(Op::LookupBytes, &[register], order);
        }
        if let Some(lane) = sole_source(order) {
            let scalar = self.extract_lane(register, lane);
            return self.node(Op::Splat, ty, &[scalar]);
        }
        let displaced: Order =
            order.iter().zip(0..).map(|(source, lane)| source.filter(|&from| from != lane)).collect();
        self.copy_lanes(register, register, &displaced)
    }

    fn look_up(&mut self, op: Op, tables: &[Id], order: &[Option<u32>]) -> Id {
        let (ty, size) = (self.ty(tables[0]), self.ty(tables[0]).lane_bits() / 8);
        let bytes = order.iter().flat_map(|source| (0..size).map(move |byte| source.unwrap_or(0) * size + byte));
        let mut operands: Parts = tables.iter().map(|&table| self.bitcast(Ty::V16i8, table)).collect();
        operands.push(self.constant_bits(Ty::V16i8, joined(Ty::V16i8, bytes.map(u64::from))));
        let found = self.node(op, Ty::V16i8, &operands);
        self.bitcast(ty, found)
    }

    fn copy_lanes(&mut self, into: Id, from: Id, order: &[Option<u32>]) -> Id {
        let moves = order.iter().zip(0..).filter_map(|(source, lane)| Some((lane, (*source)?)));
        moves.fold(into, |register, (lane, source)| {
            let scalar = self.extract_lane(from, source);
            self.insert_lane(register, scalar, lane)
        })
    }

    /// A shuffle that takes lanes of both registers.
    pub(super) fn mix(&mut self, left: Id, right: Id, order: &[Option<u32>]) -> Id {
        if let Some(mixed) = self.shuffle_at_once(left, right, order) {
            return mixed;
        }
        let (ty, count) = (self.ty(left), order.len() as u32);
        let sides =
            [mapped(order, |lane| (lane < count).then_some(lane)), mapped(order, |lane| lane.checked_sub(count))];
        if let Some(mixed) = self.mix_by_halves(left, right, &sides).or_else(|| self.mix_one_half(left, right, order)) {
            return mixed;
        }
        let registers = [left, right];
        let counts = [0, 1].map(|side| sides[side].iter().flatten().count());
        let fewer = usize::from(counts[1] <= counts[0]);
        let looks_up = self.can.is_legal(Op::LookupEither, Ty::V16i8, Ty::V16i8);
        let scalar = self.undefined(ty.lane());
        let most_copies = match self.inserts_at_once(ty, scalar) {
            true if !self.can.is_legal(Op::LookupBytes, Ty::V16i8, Ty::V16i8) && !is_blend(order) => order.len() / 2,
            is_cheap => usize::from(is_cheap || !looks_up),
        };
        if counts[fewer] <= most_copies {
            let rest = self.permute(registers[1 - fewer], &sides[1 - fewer]);
            return self.copy_lanes(rest, registers[fewer], &sides[fewer]);
        }
        if looks_up {
            return self.look_up(Op::LookupEither, &registers, order);
        }
        let [left, right] = [0, 1].map(|side| self.permute(registers[side], &sides[side]));
        let mask = sides[0].iter().map(|source| if source.is_some() { u64::MAX } else { 0 });
        let mask = self.constant_bits(ty, joined(ty, mask));
        self.node(Op::SelectLanes, ty, &[mask, left, right])
    }

    /// Collects the lanes of each side in one half of a register, and permutes that.
    fn mix_by_halves(&mut self, left: Id, right: Id, sides: &[Order; 2]) -> Option<Id> {
        let count = sides[0].len();
        let mut collected: Order = smallvec::from_elem(None, count);
        let mut spread = collected.clone();
        for (side, order) in sides.iter().enumerate() {
            let mut free = side * count / 2..(side + 1) * count / 2;
            for (lane, source) in order.iter().enumerate().filter(|(_, source)| source.is_some()) {
                let place = free.next()?;
                collected[place] = source.map(|source| source + (side * count) as u32);
                spread[lane] = Some(place as u32);
            }
        }
        let collected = self.shuffle_at_once(left, right, &collected)?;
        self.shuffle_at_once(collected, collected, &spread)
    }

    /// For four lanes, of which one pair comes from a single register: a first shuffle collects the other pair.
    fn mix_one_half(&mut self, left: Id, right: Id, order: &[Option<u32>]) -> Option<Id> {
        let &[Some(_), Some(_), Some(_), Some(_)] = order else { return None };
        let side = |lane: usize| order[lane].map_or(0, |source| source as usize / 4);
        let mixed =
            [0, 2].into_iter().find(|&first| side(first) != side(first + 1) && side(2 - first) == side(3 - first))?;
        let collected = self.shuffle_at_once(left, right, &[order[mixed], None, order[mixed + 1], None])?;
        let mut last = mapped(order, |source| Some(source % 4));
        last[mixed..mixed + 2].copy_from_slice(&[Some(4), Some(6)]);
        self.shuffle_at_once([left, right][side(2 - mixed)], collected, &last)
    }

    /// One operation that some pattern takes, on the widest lanes that will do.
    pub(super) fn shuffle_at_once(&mut self, left: Id, right: Id, order: &[Option<u32>]) -> Option<Id> {
        let (ty, count) = (self.ty(left), order.len() as u32);
        if let Some((wide, order)) = with_wider_lanes(ty).zip(in_pairs(order)) {
            let [wide_left, wide_right] = [left, right].map(|register| self.bitcast(wide, register));
            let wide_right = if left == right { wide_left } else { wide_right };
            if let Some(shuffled) = self.shuffle_at_once(wide_left, wide_right, &order) {
                return Some(self.bitcast(ty, shuffled));
            }
        }
        if left == right {
            // Lanes that don't matter continue a splat or a reversal.
            let flip = (1..count).find(|flip| follows(order, |lane| lane ^ flip)).unwrap_or(0);
            let nibbles = self.nibbles(order, |lane| sole_source(order).unwrap_or(lane ^ flip));
            return self
                .try_node(Op::Permute, ty, &[left, nibbles])
                .or_else(|| self.regular_shuffle(left, left, order));
        }
        let exchanged = mapped(order, |lane| Some(lane ^ count));
        [(left, right, order), (right, left, &exchanged[..])].into_iter().find_map(|(left, right, order)| {
            self.regular_shuffle(left, right, order).or_else(|| {
                let nibbles = (ty != Ty::V16i8).then(|| self.nibbles(order, |lane| lane + lane * 2 / count * count))?;
                self.try_node(Op::Shuffle, ty, &[left, right, nibbles])
            })
        })
    }

    fn nibbles(&mut self, order: &[Option<u32>], otherwise: impl Fn(u32) -> u32) -> Id {
        let placed =
            order.iter().zip(0..).map(|(source, lane)| u64::from(source.unwrap_or(otherwise(lane))) << (lane * 4));
        self.int(Ty::I64, placed.sum::<u64>() as i64)
    }

    /// A zip, an unzip or a slide.
    fn regular_shuffle(&mut self, left: Id, right: Id, order: &[Option<u32>]) -> Option<Id> {
        let (ty, count) = (self.ty(left), order.len() as u32);
        let lanes = if left == right { count } else { 2 * count };
        let fits = |op: &Op| follows(order, |lane| source_of(*op, count, lane) % lanes);
        let mut ops = [Op::ZipLow, Op::ZipHigh, Op::UnzipEven, Op::UnzipOdd].into_iter().filter(fits);
        let distance = (1..count).find(|distance| follows(order, |lane| (lane + distance) % lanes));
        let slid = distance.and_then(|distance| self.slide(left, right, order, distance));
        slid.or_else(|| ops.find_map(|op| self.can.is_legal(op, ty, ty).then(|| self.binary(op, left, right))))
    }

    fn slide(&mut self, left: Id, right: Id, order: &[Option<u32>], distance: u32) -> Option<Id> {
        let ty = self.ty(left);
        let (from_left, from_right) = order.split_at(order.len() - distance as usize);
        let [left, right] = [(left, from_left), (right, from_right)].map(|(register, lanes)| {
            let is_used = lanes.iter().any(Option::is_some);
            if is_used { self.bitcast(Ty::V16i8, register) } else { self.repeated(Ty::V16i8, 0) }
        });
        let bytes = self.int(Ty::I32, (distance * ty.lane_bits() / 8).into());
        self.try_node(Op::SlideBytes, Ty::V16i8, &[left, right, bytes]).map(|slid| self.bitcast(ty, slid))
    }
}
