//! Encodes one function's compact data. Functions share nothing, so each can be encoded on its own thread.

use std::ops::Range;

use super::location::write_location;
use super::*;
use crate::bytes::{write_signed, write_unsigned};
use crate::view::write_live_outs;
use crate::{DEFAULT_STATEPOINT_ID, FunctionMaps, Record, RecordKind, Root};

/// How many roots a window may list beyond twice the fewest at one of its records. It saves tiny windows' headers.
const WINDOW_SLACK: usize = 2;

/// How wide the column of code offsets is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OffsetWidth {
    /// As narrow as the offsets allow.
    Smallest,
    /// 32 bits, for offsets that an assembler will fill in.
    Full,
}

/// Appends a function's data to `out`, and returns where in `out` its column of code offsets starts.
pub fn write_function(maps: &FunctionMaps, offset_width: OffsetWidth, out: &mut Vec<u8>) -> usize {
    let offsets: Vec<u32> = maps.records.iter().map(|record| record.offset).collect();
    let (windows, window_positions) = encode_windows(maps);
    let (bodies, body_positions) = encode_bodies(maps);
    let offset_code = match offset_width {
        OffsetWidth::Smallest => width_code(&offsets).max(1),
        OffsetWidth::Full => width_code(&[u32::MAX]),
    };
    let columns = [
        (&offsets, offset_code),
        (&window_positions, width_code(&window_positions)),
        (&body_positions, width_code(&body_positions)),
    ];
    let mut saved = Vec::new();
    for slot in &maps.saved_registers {
        write_unsigned(&mut saved, slot.register);
        write_signed(&mut saved, slot.offset);
    }

    out.extend([VERSION, columns[0].1 | columns[1].1 << 2 | columns[2].1 << 4]);
    write_unsigned(out, maps.frame.stack_pointer);
    write_unsigned(out, maps.frame.frame_register);
    write_signed(out, maps.frame.frame_offset);
    write_signed(out, maps.frame.return_address_offset);
    for count in [offsets.len(), saved.len(), windows.len()] {
        write_unsigned(out, count as u64);
    }
    out.extend(saved);
    let offset_column = out.len();
    for (cells, code) in columns {
        cells.iter().for_each(|cell| out.extend(&cell.to_le_bytes()[..CELL_SIZES[usize::from(code)]]));
    }
    out.extend(windows);
    out.extend(bodies);
    offset_column
}

fn width_code(cells: &[u32]) -> u8 {
    let largest = cells.iter().copied().max().unwrap_or(0);
    let bytes = (u32::BITS - largest.leading_zeros()).div_ceil(8) as usize;
    CELL_SIZES.partition_point(|&size| size < bytes) as u8
}

/// The windows, and the position of each record's.
fn encode_windows(maps: &FunctionMaps) -> (Vec<u8>, Vec<u32>) {
    let mut by_start: Vec<&Root> = maps.roots.iter().filter(|root| !root.records.is_empty()).collect();
    by_start.sort_by_key(|root| root.records.start);
    let mut waiting = by_start.into_iter().peekable();
    let (mut bytes, mut positions, mut listed) = (Vec::new(), Vec::new(), Vec::<&Root>::new());
    for window in cut_windows(maps) {
        listed.retain(|root| root.records.end > window.start);
        listed.extend(std::iter::from_fn(|| waiting.next_if(|root| root.records.start < window.end)));
        positions.resize(window.end as usize, bytes.len() as u32);
        write_unsigned(&mut bytes, window.start);
        let has_derived = listed.iter().any(|root| root.base != root.derived);
        write_unsigned(&mut bytes, (listed.len() as u64) << 1 | u64::from(has_derived));
        listed.iter().for_each(|root| write_root(&mut bytes, root, &window, maps.frame.frame_register));
    }
    (bytes, positions)
}

/// Makes each window as long as the bound on its list allows.
fn cut_windows(maps: &FunctionMaps) -> Vec<Range<u32>> {
    let count = maps.records.len();
    let (mut starting, mut ended) = (vec![0; count + 1], vec![0; count + 1]);
    for root in maps.roots.iter().filter(|root| !root.records.is_empty()) {
        starting[root.records.start as usize] += 1;
        ended[root.records.end as usize] += 1;
    }
    let mut windows: Vec<Range<u32>> = Vec::new();
    let (mut live, mut listed, mut fewest) = (0, 0, 0);
    for record in 0..count {
        live = live + starting[record] - ended[record];
        listed += starting[record];
        fewest = live.min(fewest);
        match windows.last_mut() {
            Some(window) if listed <= 2 * fewest + WINDOW_SLACK => window.end += 1,
            _ => {
                windows.push(record as u32..record as u32 + 1);
                (listed, fewest) = (live, live);
            }
        }
    }
    windows
}

fn write_root(out: &mut Vec<u8>, root: &Root, window: &Range<u32>, frame_register: u16) {
    let (start, end) = (root.records.start.max(window.start), root.records.end.min(window.end));
    let has_own_base = root.base != root.derived;
    write_unsigned(out, u64::from(start - window.start) << 1 | u64::from(has_own_base));
    write_unsigned(out, end - start);
    write_location(out, root.derived, frame_register);
    if has_own_base {
        write_location(out, root.base, frame_register);
    }
}

/// The bodies, and the position of each record's. Neighbours with equal bodies share one.
fn encode_bodies(maps: &FunctionMaps) -> (Vec<u8>, Vec<u32>) {
    let (mut bytes, mut positions, mut previous) = (Vec::new(), Vec::new(), 0);
    for record in &maps.records {
        let start = bytes.len();
        write_body(&mut bytes, maps, record);
        if bytes[previous..start] == bytes[start..] {
            bytes.truncate(start);
        } else {
            previous = start;
        }
        positions.push(previous as u32);
    }
    (bytes, positions)
}

fn write_body(out: &mut Vec<u8>, maps: &FunctionMaps, record: &Record) {
    let (values, live_outs) = (maps.values_of(record), maps.live_outs_of(record));
    let convention = match record.kind {
        RecordKind::Statepoint { calling_convention, flags } => [calling_convention, flags],
        RecordKind::Site => [0, 0],
    };
    let tag = |bit: u64, present: bool| if present { bit } else { 0 };
    let tags = tag(IS_STATEPOINT, record.kind != RecordKind::Site)
        | tag(HAS_ID, record.id != DEFAULT_STATEPOINT_ID)
        | tag(HAS_CONVENTION, convention != [0, 0])
        | tag(HAS_LIVE_OUTS, !live_outs.is_empty());
    write_unsigned(out, (values.len() as u64) << TAG_BITS | tags);
    if tags & HAS_ID != 0 {
        write_unsigned(out, record.id);
    }
    if tags & HAS_CONVENTION != 0 {
        convention.into_iter().for_each(|field| write_unsigned(out, field));
    }
    if tags & HAS_LIVE_OUTS != 0 {
        write_unsigned(out, live_outs.len() as u64);
        write_live_outs(out, live_outs);
    }
    values.iter().for_each(|&value| write_location(out, value, maps.frame.frame_register));
}
