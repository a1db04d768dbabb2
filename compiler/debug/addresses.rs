//! Restates what is known about instructions in terms of addresses, once layout has ordered, repeated and dropped them.

use std::ops::Range;

use smallvec::SmallVec;

use super::bindings::Bindings;
use super::expression::{Writer, Written};
use super::scopes::{Position, Scope};
use super::stays::{Call, Point, Source, Sources, Stay};
use super::{CallSite, FunctionInfo, Row, Variable};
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
struct Part {
    variable: u32,
    addresses: Range<u32>,
    binding: u32,
    sources: Sources,
}

/// Some addresses without what lies before or after a scope, unless they miss the scope altogether.
fn clip(addresses: Range<u32>, scope: &Scope) -> Option<Range<u32>> {
    let ranges = &scope.ranges[scope.ranges.partition_point(|range| range.end <= addresses.start)..];
    let ranges = &ranges[..ranges.partition_point(|range| range.start < addresses.end)];
    let is_first = ranges.first()? == scope.ranges.first()?;
    let start = if is_first { addresses.start.max(ranges[0].start) } else { addresses.start };
    Some(start..addresses.end.min(scope.ranges.last()?.end)).filter(|clipped| !clipped.is_empty())
}

/// Sorted by variable and address.
fn parts(info: &FunctionInfo, writer: &Writer, trace: &[Traced], bindings: &Bindings, stays: &[Stay]) -> Vec<Part> {
    let pieces = if stays.is_empty() { Vec::new() } else { pieces(trace, info.size) };
    let mut first_pieces = Vec::with_capacity(pieces.len());
    pieces.iter().enumerate().for_each(|(index, piece)| first_pieces.resize(piece.point as usize + 1, index));
    let (mut parts, preserved) = (Vec::with_capacity(stays.len()), writer.func.preserved_registers());
    let mut add = |binding: u32, sources, addresses| {
        let variable = bindings.list[binding as usize].variable;
        let clipped = clip(addresses, &info.scopes[bindings.variables[variable as usize].scope as usize]);
        parts.extend(clipped.map(|addresses| Part { variable, addresses, binding, sources }));
    };
    for &Stay { binding, sources, ref points } in stays {
        let first_piece = |point: Point| first_pieces.get(point as usize).copied().unwrap_or(pieces.len());
        let (mut next, end) = (first_piece(points.start), first_piece(points.end));
        // Shrink wrapping puts off the copies to preserved registers.
        let is_preserved = |source| matches!(source, Some(Source::In(Place::Register(it))) if preserved.contains(it));
        while next < end {
            let (first, last) = (&pieces[next], pieces[next].run_end.min(end - 1));
            if !(first.is_bare && sources.into_iter().any(is_preserved)) {
                add(binding, sources, first.addresses.start..pieces[last].addresses.end);
            }
            next = last + 1;
        }
    }
    let homes = bindings.variables.iter().flat_map(|variable| variable.homes.iter().flatten());
    homes.for_each(|&binding| add(binding, Sources::default(), 0..info.size));
    parts.sort_unstable_by_key(|part| u64::from(part.variable) << 32 | u64::from(part.addresses.start));
    parts
}

pub fn add_variables(
    info: &mut FunctionInfo,
    writer: &mut Writer,
    trace: &[Traced],
    bindings: &Bindings,
    stays: &[Stay],
) {
    let parts = parts(info, writer, trace, bindings, stays);
    let mut rest = &parts[..];
    for (variable, number) in bindings.variables.iter().zip(0..) {
        let (own, later) = rest.split_at(rest.iter().take_while(|part| part.variable == number).count());
        let first = info.locations.len();
        rest = later;
        compose(own, writer, bindings, &mut info.locations);
        let (node, argument, scope) = (variable.node, variable.argument, variable.scope);
        info.variables.push(Variable { node, argument, scope, locations: first..info.locations.len() });
    }
    info.variables.sort_by_key(|variable| (variable.scope, variable.argument.wrapping_sub(1)));
}

/// Appends a location list made of a variable's parts, which overlap where several of its fragments are known.
fn compose(mut parts: &[Part], writer: &mut Writer, bindings: &Bindings, lists: &mut Vec<(Range<u32>, Written)>) {
    let (mut active, mut start, first) = (SmallVec::<&Part, 4>::new(), 0, lists.len());
    let binding_of = |part: &Part| &bindings.list[part.binding as usize];
    loop {
        active.retain(|part| part.addresses.end > start);
        while parts.first().is_some_and(|part| part.addresses.start <= start) {
            active.extend(parts.split_off_first());
        }
        let changes = active.iter().map(|part| part.addresses.end).chain(parts.first().map(|it| it.addresses.start));
        let Some(end) = changes.min() else { return };
        active.sort_unstable_by_key(|part| binding_of(part).fragment);
        if let Some(new) = writer.location(active.iter().map(|part| (binding_of(part), part.sources))) {
            let is_same =
                |old: &Written| old.global == new.global && old.bytes_in(&writer.out) == new.bytes_in(&writer.out);
            match lists[first..].last_mut() {
                Some((addresses, old)) if addresses.end == start && is_same(old) => {
                    addresses.end = end;
                    writer.out.truncate(new.bytes.start as usize);
                }
                _ => lists.push((start..end, new)),
            }
        }
        start = end;
    }
}

pub fn call_sites(writer: &mut Writer, trace: &[Traced], calls: &[Call]) -> Vec<CallSite> {
    let site = |traced: &Traced| {
        let return_address = traced.return_address?;
        let call = &calls[calls.binary_search_by_key(&traced.origin, |call| call.inst).ok()?];
        let arguments =
            call.arguments.iter().filter_map(|&(register, term, source)| writer.argument(register, term, source));
        Some(CallSite { return_address, callee: call.callee, arguments: arguments.collect() })
    };
    trace.iter().filter_map(site).collect()
}
