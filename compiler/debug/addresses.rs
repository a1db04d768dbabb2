//! Restates what is known about instructions in terms of addresses, once layout has ordered, repeated and dropped them.

use std::ops::Range;

use smallvec::SmallVec;

use super::bindings::Bindings;
use super::expression::Machine;
use super::scopes::{Position, Scope};
use super::tracking::{Point, Stay};
use super::{FunctionInfo, Row, Variable};
use crate::mir::{Place, Traced};

/// The entries of a trace that have any bytes, each with its addresses.
fn stretches(trace: &[Traced], size: u32) -> impl Iterator<Item = (&Traced, Range<u32>)> {
    let ends = trace.iter().skip(1).map(|traced| traced.offset).chain([size]);
    trace.iter().zip(ends).map(|(traced, end)| (traced, traced.offset..end)).filter(|(_, range)| !range.is_empty())
}

/// The line table. Code without a position is the prologue if it comes first, and otherwise has line 0.
pub fn rows(trace: &[Traced], size: u32, positions: &[Option<Position>], start: Position) -> Vec<Row> {
    let (mut rows, mut is_in_prologue) = (Vec::<Row>::new(), true);
    for (traced, range) in stretches(trace, size) {
        let own = positions.get(traced.origin as usize).copied().flatten();
        let position = own.unwrap_or(Position { line: if is_in_prologue { start.line } else { 0 }, ..start });
        let ends_prologue = is_in_prologue && own.is_some_and(|position| position.line != 0);
        is_in_prologue &= !ends_prologue;
        if ends_prologue || rows.last().is_none_or(|last| last.position != position) {
            rows.push(Row { address: range.start, position, ends_prologue });
        }
    }
    rows
}

pub fn cover_scopes(rows: &[Row], size: u32, scopes: &mut [Scope]) {
    let mut runs = rows.chunk_by(|a, b| a.position.scope == b.position.scope).map(|run| run[0]).peekable();
    while let Some(first) = runs.next() {
        let (end, mut next) = (runs.peek().map_or(size, |row| row.address), Some(first.position.scope));
        while let Some(scope) = next.map(|index| &mut scopes[index as usize]) {
            match scope.ranges.last_mut() {
                Some(last) if last.end == first.address => last.end = end,
                _ => scope.ranges.push(first.address..end),
            }
            next = scope.parent;
        }
    }
}

/// The bytes that one point stands for.
struct Piece {
    point: Point,
    addresses: Range<u32>,
    is_bare: bool,
    /// The last of the pieces after it that continue its addresses.
    run_end: usize,
}

/// Sorted by point.
fn pieces(trace: &[Traced], size: u32) -> Vec<Piece> {
    let mut pieces = Vec::with_capacity(2 * trace.len());
    for (traced, Range { start, end }) in stretches(trace, size) {
        let Some(first) = traced.origin.checked_mul(2) else { continue };
        let both = [(first, start..start + 1), (first + 1, start + 1..end)];
        pieces.extend(both.map(|(point, addresses)| Piece { point, addresses, is_bare: traced.is_bare, run_end: 0 }));
    }
    pieces.sort_by_key(|piece| piece.point);
    for index in (0..pieces.len()).rev() {
        let piece = &pieces[index];
        let continues = |next: &&Piece| next.addresses.start == piece.addresses.end && next.is_bare == piece.is_bare;
        pieces[index].run_end = pieces.get(index + 1).filter(continues).map_or(index, |next| next.run_end);
    }
    pieces
}

/// A stay, or a part of one, by its addresses.
#[derive(Clone)]
struct Part {
    addresses: Range<u32>,
    binding: u32,
    place: Option<Place>,
}

pub fn add_variables(
    info: &mut FunctionInfo,
    machine: Machine,
    trace: &[Traced],
    bindings: &Bindings,
    stays: Vec<Stay>,
) {
    let pieces = if stays.is_empty() { Vec::new() } else { pieces(trace, info.size) };
    let preserved = machine.func.preserved_registers();
    let mut parts: Vec<Vec<Part>> = vec![Vec::new(); bindings.variables.len()];
    for Stay { binding, place, points } in stays {
        let [mut next, end] = [points.start, points.end].map(|point| pieces.partition_point(|it| it.point < point));
        // Shrink wrapping puts off the copies to preserved registers.
        let needs_frame = matches!(place, Some(Place::Register(register)) if preserved.contains(register));
        while next < end {
            let (first, last) = (&pieces[next], pieces[next].run_end.min(end - 1));
            let addresses = first.addresses.start..pieces[last].addresses.end;
            if !(addresses.is_empty() || needs_frame && first.is_bare) {
                parts[bindings.list[binding as usize].variable as usize].push(Part { addresses, binding, place });
            }
            next = last + 1;
        }
    }
    for (variable, mut parts) in bindings.variables.iter().zip(parts) {
        let homes = variable.homes.iter().flatten();
        parts.extend(homes.map(|&binding| Part { addresses: 0..info.size, binding, place: None }));
        parts.sort_unstable_by_key(|part| part.addresses.start);
        let locations = compose(&parts, machine, bindings, &mut info.expressions);
        info.variables.push(Variable { node: variable.node, scope: variable.scope, locations });
    }
}

/// Makes a location list of a variable's parts, which overlap where several of its fragments are known.
fn compose(
    mut parts: &[Part],
    machine: Machine,
    bindings: &Bindings,
    out: &mut Vec<u8>,
) -> Vec<(Range<u32>, Range<usize>)> {
    let mut list = Vec::<(Range<u32>, Range<usize>)>::new();
    let (mut active, mut start) = (SmallVec::<[&Part; 4]>::new(), 0);
    let binding_of = |part: &Part| &bindings.list[part.binding as usize];
    loop {
        active.retain(|part| part.addresses.end > start);
        while parts.first().is_some_and(|part| part.addresses.start <= start) {
            active.extend(parts.split_off_first());
        }
        let changes = active.iter().map(|part| part.addresses.end).chain(parts.first().map(|it| it.addresses.start));
        let Some(end) = changes.min() else { return list };
        active.sort_unstable_by_key(|part| binding_of(part).fragment);
        let first = out.len();
        machine.write(active.iter().map(|part| (binding_of(part), part.place)), out);
        match list.last_mut() {
            Some((addresses, bytes)) if addresses.end == start && out[bytes.clone()] == out[first..] => {
                addresses.end = end;
                out.truncate(first);
            }
            _ if out.len() > first => list.push((start..end, first..out.len())),
            _ => {}
        }
        start = end;
    }
}
