//! Where to cut an alloca, and which pieces can live in registers.
//!
//! Loads and stores are never cut, so those that overlap share a piece. Copies and fills can be cut anywhere; the
//! bytes that only they touch follow the alloca's own fields.

use std::ops::Range;

use super::accessed_type;
use super::convert::{WIDEST_INTEGER, can_hold, integer_of};
use crate::ir::{Function, Type, Types};
use crate::transform::memory::leaf_at;
use crate::transform::objects::{Object, Use, UseKind};

/// Bytes that are only copied stay in memory if there are more in a row than this.
const LONGEST_GAP: u64 = 64;

/// How many accesses to pieces an alloca's uses may become, on average and beyond that.
const GROWTH: usize = 8;
const SPARE_GROWTH: usize = 1024;

#[derive(Clone, Copy)]
pub struct Piece {
    pub start: u64,
    pub end: u64,
    /// `None` if it stays in memory.
    pub ty: Option<Type>,
}

/// The indices of the pieces that a use touches.
pub fn touched(pieces: &[Piece], access: &Use) -> Range<usize> {
    match access.kind {
        UseKind::Marker => 0..pieces.len(),
        _ if access.start == access.end => 0..0,
        _ => pieces.partition_point(|it| it.end <= access.start)..pieces.partition_point(|it| it.start < access.end),
    }
}

/// The pieces in order, without those that nothing reads. `None` if the alloca is better left alone.
pub fn partition(types: &Types, func: &Function, object: Object, uses: &[Use]) -> Option<Vec<Piece>> {
    let whole = func.alloca(object.alloca).ty;
    let mut pieces = merge_accesses(types, func, uses);
    fill_gaps(types, whole, uses, &mut pieces);
    if uses.iter().map(|it| touched(&pieces, it).len()).sum::<usize>() > GROWTH * uses.len() + SPARE_GROWTH {
        return None;
    }
    let mut is_read = vec![false; pieces.len()];
    for access in uses.iter().filter(|it| it.kind != UseKind::Marker) {
        for index in touched(&pieces, access) {
            is_read[index] |= matches!(access.kind, UseKind::Load | UseKind::CopyFrom);
            admit(types, &mut pieces[index], access, accessed_type(func, access));
        }
    }
    let pieces: Vec<Piece> =
        pieces.into_iter().zip(is_read).filter_map(|(piece, read)| read.then_some(piece)).collect();
    let in_memory = pieces.iter().filter(|piece| piece.ty.is_none()).count();
    // Only the original type says where the references in memory are.
    let loses_references = in_memory > 0 && types.has_foreign_pointers(whole);
    (!loses_references && (in_memory == 0 || in_memory < pieces.len())).then_some(pieces)
}

/// One piece for each run of overlapping loads and stores, of the best type among those that cover it.
fn merge_accesses(types: &Types, func: &Function, uses: &[Use]) -> Vec<Piece> {
    let typed = |it: &Use| Some(Piece { start: it.start, end: it.end, ty: Some(accessed_type(func, it)?) });
    let mut accesses: Vec<Piece> = uses.iter().filter_map(typed).collect();
    let rank = |ty: Type| (!types.has_foreign_pointers(ty), !ty.is_vector(), !ty.is_ptr(), !ty.is_int());
    accesses.sort_by_key(|it| (it.start, u64::MAX - it.end, it.ty.map(rank)));
    accesses.dedup_by(|next, piece| {
        if next.start < piece.end && next.end > piece.end {
            piece.end = next.end;
            piece.ty = (piece.end - piece.start <= WIDEST_INTEGER).then(|| integer_of(piece.end - piece.start));
        }
        next.start < piece.end
    });
    accesses
}

fn fill_gaps(types: &Types, whole: Type, uses: &[Use], pieces: &mut Vec<Piece>) {
    let mut cuts = Vec::new();
    for access in uses.iter().filter(|it| matches!(it.kind, UseKind::CopyFrom | UseKind::CopyTo | UseKind::Fill)) {
        cuts.extend([access.start, access.end]);
    }
    if cuts.is_empty() {
        return;
    }
    cuts.extend(pieces.iter().flat_map(|piece| [piece.start, piece.end]));
    cuts.sort_unstable();
    let accessed = pieces.len();
    for (&start, &end) in cuts.iter().zip(&cuts[1..]) {
        let next = pieces[..accessed].partition_point(|piece| piece.end <= start);
        if next < accessed && pieces[next].start < end {
            continue;
        }
        if end - start > LONGEST_GAP {
            pieces.push(Piece { start, end, ty: None });
        } else {
            carve(types, whole, start..end, pieces);
        }
    }
    pieces.sort_unstable_by_key(|piece| piece.start);
}

/// Cuts bytes into words. A pointer or a `double` keeps its type, which is likely that of the copy's other end.
fn carve(types: &Types, whole: Type, mut bytes: Range<u64>, pieces: &mut Vec<Piece>) {
    while !bytes.is_empty() {
        let size = 1 << (bytes.end - bytes.start).ilog2().min(bytes.start.trailing_zeros()).min(3);
        let own = leaf_at(types, whole, bytes.start).map(Type::scalar).filter(|ty| u64::from(ty.bits()) == 8 * size);
        pieces.push(Piece { start: bytes.start, end: bytes.start + size, ty: own.or(Some(integer_of(size))) });
        bytes.start += size;
    }
}

/// Changes the type of a piece as far as one more access to it demands.
fn admit(types: &Types, piece: &mut Piece, access: &Use, accessed: Option<Type>) {
    let Some(mut ty) = piece.ty.filter(|&ty| accessed != Some(ty) || access.start != piece.start) else { return };
    let (start, size) = (access.start.max(piece.start), piece.end - piece.start);
    let length = access.end.min(piece.end) - start;
    let is_padded = u64::from(ty.bits()) != 8 * size;
    if is_padded {
        // Other accesses may care about the bits that this type leaves out.
        ty = integer_of(size);
    }
    let is_whole_copy = accessed.is_none() && length == size;
    let part = || accessed.unwrap_or(integer_of(length));
    let fits = is_whole_copy || can_hold(types, ty, part(), start - piece.start);
    piece.ty = (fits && !(is_padded && size > WIDEST_INTEGER)).then_some(ty);
}
