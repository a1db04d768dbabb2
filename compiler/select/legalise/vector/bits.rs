//! Bitcasts to and from vectors. Lanes lie back to back, the first in the lowest bits.

use super::is_mask;
use crate::ir::Type;
use crate::select::build::{Packed, Parts};
use crate::select::graph::Id;
use crate::select::legalise::Legaliser;
use crate::select::legalise::parts::word_type;
use crate::target::{Op, Ty};

/// The vector whose lanes are the parts of a scalar.
fn lanes_for(scalar: Type) -> Ty {
    match scalar {
        Type::FLOAT => Ty::V4f32,
        Type::DOUBLE => Ty::V2f64,
        _ if scalar.bits() <= 32 => Ty::V4i32,
        _ => Ty::V2i64,
    }
}

/// The start and the length of each word of a lane.
fn words_of_lane(ty: Type, lane: u32) -> impl Iterator<Item = (u32, u32)> {
    let bits = ty.scalar_bits();
    (0..bits).step_by(64).map(move |start| (lane * bits + start, (bits - start).min(64)))
}

impl Legaliser<'_> {
    pub(super) fn cast_bits(&mut self, from: Type, to: Type, parts: &[Id]) -> Parts {
        let in_registers = |ty: Type| self.register_type(ty).filter(|_| !is_mask(ty));
        let is_plain = |ty: Type| ty.is_int() || ty == Type::FLOAT || ty == Type::DOUBLE;
        match (in_registers(from), in_registers(to)) {
            _ if from == to => parts.into(),
            (Some(ty), Some(other)) => {
                self.reinterpret(&Packed { ty, lanes: from.lanes(), parts: parts.into() }, other).parts
            }
            (Some(ty), None) if is_plain(to) => {
                let words = self.reinterpret(&Packed { ty, lanes: from.lanes(), parts: parts.into() }, lanes_for(to));
                (0..words.lanes).map(|lane| self.lane_of(&words, lane)).collect()
            }
            (None, Some(other)) if is_plain(from) => {
                let words = self.pack(lanes_for(from), parts);
                self.reinterpret(&words, other).parts
            }
            _ if from.is_int() => self.split_integer(to, parts),
            _ if to.is_int() => self.join_integer(from, parts),
            _ => {
                let whole = Type::int(from.bits());
                let bits = self.cast_bits(from, whole, parts);
                self.cast_bits(whole, to, &bits)
            }
        }
    }

    fn join_integer(&mut self, ty: Type, parts: &[Id]) -> Parts {
        if !ty.is_vector() {
            return self.bits_of(ty, parts);
        }
        if let Some(mask) = self.as_packed(ty, parts) {
            let word = |(registers, first): (&[Id], u32)| {
                let lanes = (ty.lanes() - first).min(64);
                let bits = self.mask_to_bits(&Packed { ty: mask.ty, lanes, parts: registers.into() });
                self.resize(bits, word_type(ty.bits()), false)
            };
            return parts.chunks(64 / mask.ty.lane_count() as usize).zip((0..).step_by(64)).map(word).collect();
        }
        let mut words: Parts = smallvec::from_elem(self.int(Ty::I64, 0), ty.bits().div_ceil(64) as usize);
        for (scalar, lane) in self.split_lanes(ty, parts).iter().zip(0..) {
            for (piece, (start, length)) in self.bits_of(ty.scalar(), scalar).into_iter().zip(words_of_lane(ty, lane)) {
                let (piece, index) = (self.change_width(&[piece], length, 64, false)[0], start as usize / 64);
                let low = self.binary_imm(Op::Shl, piece, (start % 64).into());
                words[index] = self.binary(Op::Or, low, words[index]);
                if start % 64 + length > 64 {
                    words[index + 1] = self.binary_imm(Op::Lshr, piece, (64 - start % 64).into());
                }
            }
        }
        if words.len() == 1 { self.change_width(&words, 64, ty.bits(), false) } else { words }
    }

    fn split_integer(&mut self, ty: Type, words: &[Id]) -> Parts {
        if !ty.is_vector() {
            return self.with_bits(ty, words);
        }
        if let Some(register) = self.register_type(ty) {
            let lanes = (0..ty.lanes()).step_by(64).map(|first| (ty.lanes() - first).min(64));
            return lanes
                .zip(words)
                .flat_map(|(lanes, &word)| self.mask_from_bits(register, lanes, word).parts)
                .collect();
        }
        let words: Parts = words.iter().map(|&word| self.resize(word, Ty::I64, false)).collect();
        let scalar = |lane: u32| {
            let bits: Parts = words_of_lane(ty, lane).map(|(start, _)| self.word_at(&words, start)).collect();
            let bits = if bits.len() == 1 { self.change_width(&bits, 64, ty.scalar_bits(), false) } else { bits };
            self.with_bits(ty.scalar(), &bits)
        };
        (0..ty.lanes()).flat_map(scalar).collect()
    }

    /// The 64 bits from bit `start` on.
    fn word_at(&mut self, words: &[Id], start: u32) -> Id {
        let index = start as usize / 64;
        match words.get(index + 1) {
            Some(&next) => self.funnel_left(next, words[index], 64 - start % 64),
            None => self.binary_imm(Op::Lshr, words[index], (start % 64).into()),
        }
    }
}
