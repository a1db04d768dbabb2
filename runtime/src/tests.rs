//! Both formats give back what was written, stay small, and survive damage.

use std::collections::HashSet;

use fastrand::Rng;

use crate::compact::OffsetWidth;
use crate::*;

const STATEPOINT: RecordKind = RecordKind::Statepoint { calling_convention: 0, flags: 0 };

fn slot(index: u32) -> Location {
    Location::Indirect { register: 0, offset: 8 * index as i32, size: 8 }
}

fn random_place(rng: &mut Rng) -> Location {
    let (register, size) = (rng.u16(0..3) * 70, 1 << rng.u32(2..5));
    match rng.u8(0..3) {
        0 => Location::Register { register, size },
        1 => Location::Indirect { register, offset: rng.i32(..) >> rng.u32(0..32), size },
        _ => slot(rng.u32(0..100)),
    }
}

fn random_value(rng: &mut Rng) -> Location {
    match rng.u8(0..4) {
        0 => Location::Constant(rng.i64(..) >> rng.u32(0..64)),
        1 => Location::Direct { register: rng.u16(0..32), offset: rng.i32(-999..999) },
        _ => random_place(rng),
    }
}

fn random_maps(rng: &mut Rng) -> FunctionMaps {
    let frame = FrameRule { stack_pointer: 7, frame_register: 0, frame_offset: rng.i64(..), return_address_offset: -8 };
    let saved_registers = (0..rng.u16(0..5)).map(|register| SavedRegister { register, offset: rng.i32(..) }).collect();
    let stack_size = rng.bool().then(|| rng.u64(..1 << 40));
    let mut maps = FunctionMaps { stack_size, frame, saved_registers, ..Default::default() };
    let (count, step) = (rng.u32(1..60), 1 << rng.u32(1..16));
    let mut offset = 0;
    for _ in 0..count {
        offset += rng.u32(0..step);
        let values: Vec<_> = (0..rng.u32(0..3) * rng.u32(0..6)).map(|_| random_value(rng)).collect();
        match rng.u8(0..4) {
            0 => maps.push_record(rng.u64(..), offset, RecordKind::Site, values, [LiveOut { register: 300, size: 16 }]),
            1 => maps.push_record(7, offset, RecordKind::Statepoint { calling_convention: 8, flags: 1 }, values, []),
            _ => maps.push_record(DEFAULT_STATEPOINT_ID, offset, STATEPOINT, values, []),
        };
    }
    for _ in 0..rng.u32(0..80) {
        let (base, start) = (random_value(rng), rng.u32(0..count));
        let derived = if matches!(base, Location::Direct { .. }) || rng.bool() { base } else { random_place(rng) };
        maps.roots.push(Root { base, derived, records: start..rng.u32(start..=count) });
    }
    maps
}

fn version3_bytes(functions: &[FunctionMaps]) -> Vec<u8> {
    let mut writer = version3::Writer::default();
    functions.iter().for_each(|maps| writer.add_function(maps).unwrap());
    writer.finish().bytes
}

fn compact_bytes(maps: &FunctionMaps) -> Vec<u8> {
    let mut bytes = Vec::new();
    compact::write_function(maps, OffsetWidth::Smallest, &mut bytes);
    bytes
}

fn assert_same_records(maps: &FunctionMaps, views: &[RecordView<'_>]) {
    assert_eq!(views.len(), maps.records.len());
    for ((index, record), view) in (0..).zip(&maps.records).zip(views) {
        assert_eq!((view.id, view.offset, view.kind), (record.id, record.offset, record.kind));
        assert_eq!(view.values().collect::<Result<Vec<_>, _>>().unwrap(), maps.values_of(record));
        assert_eq!(view.live_outs().collect::<Vec<_>>(), maps.live_outs_of(record));
        let live = maps.roots.iter().filter(|root| root.records.contains(&index) && record.kind != RecordKind::Site);
        let expected: Vec<_> = live.map(|root| RootView { base: root.base, derived: root.derived }).collect();
        let found: Vec<_> = view.roots().map(Result::unwrap).collect();
        assert_eq!(found.len(), expected.len());
        assert_eq!(HashSet::<RootView>::from_iter(found), HashSet::from_iter(expected));
    }
}

#[test]
fn version3_reads_back_joined_tables() {
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let written: Vec<_> = (0..3).map(|_| random_maps(&mut rng)).collect();
        let section = [version3_bytes(&written[..2]), version3_bytes(&written[2..])].concat();
        let functions = version3::functions(&section).unwrap();
        assert_eq!(functions.len(), written.len());
        for (maps, function) in written.iter().zip(functions) {
            assert_eq!(function.stack_size, maps.stack_size);
            assert_same_records(maps, &function.records);
        }
    }
}

#[test]
fn compact_reads_back_and_finds_records_by_offset() {
    for seed in 0..300 {
        let maps = random_maps(&mut Rng::with_seed(seed));
        let bytes = compact_bytes(&maps);
        let function = compact::Function::parse(&bytes).unwrap();
        assert_eq!(function.layout.frame, maps.frame);
        assert_eq!(function.layout.saved_registers().map(Result::unwrap).collect::<Vec<_>>(), maps.saved_registers);
        assert_same_records(&maps, &function.records().map(Result::unwrap).collect::<Vec<_>>());
        for offset in maps.records.iter().flat_map(|record| [record.offset, record.offset + 1]) {
            let expected = maps.records.iter().filter(|record| record.offset == offset).map(|record| record.id);
            assert!(function.records_at(offset).map(|record| record.unwrap().id).eq(expected));
        }
    }
}

/// Each reference is made by one call and used by a later one.
fn staggered(references: u32) -> FunctionMaps {
    let mut maps = FunctionMaps::default();
    for call in 0..2 * references {
        maps.push_record(DEFAULT_STATEPOINT_ID, 15 * call, STATEPOINT, [], []);
    }
    let root = |index| Root { base: slot(index), derived: slot(index), records: index + 1..references + index };
    maps.roots = (0..references).map(root).collect();
    maps
}

#[test]
fn compact_size_is_linear_where_version3_is_quadratic() {
    let size = compact_bytes(&staggered(400)).len();
    assert!(size * 100 < version3_bytes(&[staggered(400)]).len(), "{size} bytes");
    assert!(compact_bytes(&staggered(4000)).len() < size * 16);
}

#[test]
fn version3_refuses_a_record_that_it_cannot_count() {
    let mut maps = FunctionMaps::default();
    maps.push_record(1, 0, RecordKind::Site, (0..65536).map(slot), []);
    assert_eq!(version3::Writer::default().add_function(&maps), Err(Error::TooManyLocations(65536)));
}

fn read_record(record: &RecordView<'_>) -> Result<(), Error> {
    record.values().try_for_each(|value| value.map(drop))?;
    record.roots().try_for_each(|root| root.map(drop))
}

fn read_version3(bytes: &[u8]) -> Result<(), Error> {
    version3::functions(bytes)?.iter().flat_map(|function| &function.records).try_for_each(read_record)
}

fn read_compact(bytes: &[u8]) -> Result<(), Error> {
    let function = compact::Function::parse(bytes)?;
    function.layout.saved_registers().try_for_each(|slot| slot.map(drop))?;
    function.records().try_for_each(|record| read_record(&record?))
}

/// Every truncation is an error; changed bytes may still make a table, but never a panic.
fn damage(bytes: &[u8], rng: &mut Rng, read: fn(&[u8]) -> Result<(), Error>) {
    for _ in 0..100 {
        assert!(read(&bytes[..rng.usize(1..bytes.len())]).is_err());
    }
    let refused = (0..300).filter(|_| {
        let mut damaged = bytes.to_vec();
        for reach in [20, bytes.len(), bytes.len()] {
            damaged[rng.usize(..reach.min(bytes.len()))] = rng.u8(..);
        }
        read(&damaged).is_err()
    });
    assert!(refused.count() > 0);
}

#[test]
fn damaged_tables_are_errors() {
    for seed in 0..10 {
        let mut rng = Rng::with_seed(seed);
        let maps = random_maps(&mut rng);
        damage(&compact_bytes(&maps), &mut rng, read_compact);
        damage(&version3_bytes(&[maps]), &mut rng, read_version3);
    }
}
