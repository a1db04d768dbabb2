//! Loads and stores vectors, without touching a byte past their end.

use super::{Packed, REGISTER_BITS};
use crate::select::build::Builder;
use crate::select::graph::Id;
use crate::target::Ty;

const REGISTER_BYTES: u32 = REGISTER_BITS / 8;

/// The lanes that make up the first `bytes` of a register: the type of each, and its offset.
fn pieces(bytes: u32) -> impl Iterator<Item = (Ty, u32)> {
    let sized = [(Ty::V2f64, 8), (Ty::V4f32, 4), (Ty::V8i16, 2), (Ty::V16i8, 1)];
    sized.into_iter().filter(move |(_, size)| bytes & size != 0).map(move |(ty, size)| (ty, bytes & !(2 * size - 1)))
}

impl Builder<'_> {
    pub fn load_packed(&mut self, ty: Ty, lanes: u32, address: Id, volatile: bool) -> Packed {
        let size = lanes * ty.lane_bits() / 8;
        let register = |start: u32| {
            let address = self.offset(address, start.into());
            if size - start >= REGISTER_BYTES {
                self.load_register(ty, address, volatile)
            } else {
                self.load_low_bytes(ty, size - start, address, volatile)
            }
        };
        Packed { ty, lanes, parts: (0..size).step_by(REGISTER_BYTES as usize).map(register).collect() }
    }

    fn load_low_bytes(&mut self, ty: Ty, bytes: u32, address: Id, volatile: bool) -> Id {
        let mut register = self.undefined(ty);
        for (piece, offset) in pieces(bytes) {
            let (size, address) = (piece.lane_bits() / 8, self.offset(address, offset.into()));
            let scalar = self.load_bytes(piece.lane(), address, size, volatile);
            register = self.bitcast(piece, register);
            register = self.insert_lane(register, scalar, offset / size);
        }
        self.bitcast(ty, register)
    }

    pub fn store_packed(&mut self, vector: &Packed, address: Id) {
        let size = vector.lanes * vector.ty.lane_bits() / 8;
        for (&register, start) in vector.parts.iter().zip((0..).step_by(REGISTER_BYTES as usize)) {
            let address = self.offset(address, start.into());
            if size - start >= REGISTER_BYTES {
                self.store_register(register, address);
            } else {
                self.store_low_bytes(register, size - start, address);
            }
        }
    }

    fn store_low_bytes(&mut self, register: Id, bytes: u32, address: Id) {
        for (piece, offset) in pieces(bytes) {
            let (size, address) = (piece.lane_bits() / 8, self.offset(address, offset.into()));
            let register = self.bitcast(piece, register);
            let scalar = self.extract_lane(register, offset / size);
            self.store_lane(piece, scalar, address);
        }
    }

    /// Stores a scalar as one lane of a vector of type `ty`.
    pub fn store_lane(&mut self, ty: Ty, scalar: Id, address: Id) {
        let size = ty.lane_bits() / 8;
        if size >= 4 { self.store(scalar, address) } else { self.store_bytes(scalar, address, size) }
    }
}
