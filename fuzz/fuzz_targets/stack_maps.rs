//! Both stack map formats: every record is read, and looked up by its address.

#![no_main]

use std::hint::black_box;

use cairn_runtime::{RecordView, StackMaps, compact, version3};
use libfuzzer_sys::{Corpus, fuzz_target};

const CODE_ADDRESS: u64 = 0x1000;

fn visit(maps: &StackMaps<'_>, function: u64, record: &RecordView<'_>) {
    let address = function.wrapping_add(record.offset.into());
    let found = [maps.statepoint(address), maps.site(address, record.id)];
    for record in found.into_iter().flatten().flatten().map(|found| found.record).chain([*record]) {
        black_box((record.values().last(), record.roots().last(), record.live_outs().last()));
    }
}

fn visit_compact(maps: &StackMaps<'_>, address: u64, function: &compact::Function<'_>) {
    black_box(function.layout.saved_registers().last());
    function.records().flatten().for_each(|record| visit(maps, address, &record));
}

fn read_version3(section: &[u8]) {
    let mut maps = StackMaps::default();
    assert_eq!(maps.add_version3(section).is_ok(), version3::functions(section).is_ok());
    for function in version3::functions(section).into_iter().flatten() {
        function.records.iter().for_each(|record| visit(&maps, function.address, record));
    }
}

/// As a JIT would register it.
fn read_compact_function(data: &[u8]) {
    let mut maps = StackMaps::default();
    if maps.insert_function(CODE_ADDRESS..u64::MAX, data).is_ok() {
        visit_compact(&maps, CODE_ADDRESS, &compact::Function::parse(data).unwrap());
    }
}

/// The data comes first, and the last bytes are the index.
fn read_compact_table(bytes: &[u8]) {
    let Some((data, index)) = bytes.split_last_chunk::<{ 3 * compact::ENTRY_SIZE }>() else { return };
    let table = compact::Table::at_addresses(index, 0, data, 0).unwrap();
    let mut maps = StackMaps::default();
    maps.add_compact(table);
    table.functions().flatten().for_each(|(address, function)| visit_compact(&maps, address, &function));
}

fuzz_target!(|input: &[u8]| -> Corpus {
    cairn_fuzz::run(input, |bytes| {
        read_version3(bytes);
        read_compact_function(bytes);
        read_compact_table(bytes);
    })
});
