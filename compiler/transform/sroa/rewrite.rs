//! Gives each piece of an alloca an alloca of its own, and moves every use over.

use super::convert::{extract, insert, integer_of, reinterpret, repeat_byte};
use super::partition::{Piece, touched};
use crate::ir::{Align, Alloca, Builder, Function, Intrinsic, Module, Opcode, Type, Value};
use crate::transform::calls::{copy_memory, fill_memory};
use crate::transform::edit::{copy_inst, load_slot, store_slot};
use crate::transform::objects::{Use, UseKind};

/// The address at the far end of a copy.
pub fn other_end(func: &Function, access: &Use) -> Option<Value> {
    other_position(access).map(|position| func.call_args(access.inst)[position])
}

fn other_position(access: &Use) -> Option<usize> {
    match access.kind {
        UseKind::CopyFrom => Some(0),
        UseKind::CopyTo => Some(1),
        _ => None,
    }
}

/// Gives the alloca of each piece, and adds those that have a type to `variables`.
pub fn rewrite(
    module: &Module,
    func: &mut Function,
    alloca: Value,
    uses: &[Use],
    pieces: &[Piece],
    variables: &mut Vec<Value>,
) -> Vec<Value> {
    let slots: Vec<Value> = pieces.iter().map(|piece| add_piece(module, func, alloca, piece)).collect();
    variables.extend(pieces.iter().zip(&slots).filter_map(|(piece, &slot)| piece.ty.map(|_| slot)));
    for access in uses {
        for index in touched(pieces, access) {
            let (piece, builder) = (pieces[index], Builder::before(module, func, access.inst));
            let offset = access.start.saturating_sub(piece.start);
            Part { builder, piece, slot: slots[index], offset }.rewrite(access);
        }
        func.remove(access.inst);
    }
    func.remove(alloca);
    slots
}

fn add_piece(module: &Module, func: &mut Function, alloca: Value, piece: &Piece) -> Value {
    let bytes = || module.types.array(Type::I8, piece.end - piece.start).expect("it is no larger than the whole");
    let immediate = Alloca::immediate(piece.ty.unwrap_or_else(bytes), func.alloca(alloca).align.at_offset(piece.start));
    let (one, pointer) = (func.int(Type::I32, 1), func.ty(alloca));
    Builder::before(module, func, alloca).inst(Opcode::Alloca, pointer, &[one], immediate)
}

/// The part of a piece that one use touches.
struct Part<'a> {
    builder: Builder<'a>,
    piece: Piece,
    slot: Value,
    /// Within the piece.
    offset: u64,
}

impl Part<'_> {
    fn rewrite(&mut self, access: &Use) {
        let inst = access.inst;
        match access.kind {
            UseKind::Load => {
                let value = self.read(self.builder.func.ty(inst));
                self.builder.func.replace(inst, value);
            }
            UseKind::Store => self.write(self.builder.func.operands(inst)[1]),
            UseKind::Marker => self.mark(inst),
            _ => self.transfer(access),
        }
    }

    fn in_memory(&mut self) -> (Value, Align) {
        let align = self.builder.func.alloca(self.slot).align.at_offset(self.offset);
        (self.builder.ptr_offset(self.slot, self.offset as i64), align)
    }

    fn read(&mut self, ty: Type) -> Value {
        if self.piece.ty.is_none() {
            let (address, align) = self.in_memory();
            return self.builder.load(ty, address, align);
        }
        let whole = load_slot(&mut self.builder, self.slot);
        extract(&mut self.builder, whole, ty, self.offset)
    }

    fn write(&mut self, value: Value) {
        let Some(ty) = self.piece.ty else {
            let (address, align) = self.in_memory();
            self.builder.store(address, value, align);
            return;
        };
        let whole = if self.builder.func.ty(value).bits() == ty.bits() {
            reinterpret(&mut self.builder, value, ty)
        } else {
            let old = load_slot(&mut self.builder, self.slot);
            insert(&mut self.builder, old, value, self.offset)
        };
        store_slot(&mut self.builder, self.slot, whole);
    }

    fn mark(&mut self, marker: Value) {
        let func = &mut *self.builder.func;
        if self.piece.ty.is_none() || func.intrinsic(marker) == Some(Intrinsic::LifetimeStart) {
            let copy = copy_inst(func, marker);
            func.operands_mut(copy)[1] = self.slot;
            func.insert_before(marker, copy);
        }
    }

    /// Rewrites this piece's share of a copy or fill.
    fn transfer(&mut self, access: &Use) {
        let (start, func) = (self.piece.start + self.offset, &*self.builder.func);
        let size = access.end.min(self.piece.end) - start;
        let ty = self.piece.ty.map(|ty| if size == self.piece.end - self.piece.start { ty } else { integer_of(size) });
        let Some(position) = other_position(access) else { return self.fill(func.call_args(access.inst)[1], ty, size) };
        let (other, skipped) = (func.call_args(access.inst)[position], start - access.start);
        let align =
            self.builder.module.arg_attrs(func, access.inst, position).align.unwrap_or_default().at_offset(skipped);
        let other = self.builder.ptr_offset(other, skipped as i64);
        match (ty, access.kind) {
            (Some(ty), UseKind::CopyTo) => {
                let value = self.builder.load(ty, other, align);
                self.write(value);
            }
            (Some(ty), _) => {
                let value = self.read(ty);
                self.builder.store(other, value, align);
            }
            (None, kind) => {
                let ends = [self.in_memory(), (other, align)];
                let [to, from] = if kind == UseKind::CopyTo { ends } else { [ends[1], ends[0]] };
                copy_memory(&mut self.builder, to, from, size);
            }
        }
    }

    fn fill(&mut self, byte: Value, ty: Option<Type>, size: u64) {
        if let Some(ty) = ty {
            let value = repeat_byte(&mut self.builder, byte, ty);
            self.write(value);
        } else {
            let place = self.in_memory();
            fill_memory(&mut self.builder, place, byte, size);
        }
    }
}
