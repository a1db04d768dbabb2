//! `cairn stackmap`: the records in an ELF file, in either format, as a table or as JSON.

mod json;
mod read;
mod table;

use cairn_runtime::{FrameRule, LiveOut, Location, RecordKind, RootView, SavedRegister};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Function {
    /// Absent in a stripped file.
    name: Option<String>,
    /// In an object file, the offset in its section.
    address: u64,
    frame: Frame,
    records: Vec<Record>,
}

/// What each format says about a frame.
enum Frame {
    Version3 { stack_size: Option<u64> },
    Compact { rule: FrameRule, saved: Vec<SavedRegister> },
}

struct Record {
    id: u64,
    offset: u32,
    kind: RecordKind,
    values: Vec<Location>,
    roots: Vec<RootView>,
    live_outs: Vec<LiveOut>,
}

pub fn show(file: &[u8], as_json: bool) -> Result<String> {
    let (machine, functions) = read::functions(file)?;
    if as_json {
        return Ok(format!("{:#}\n", json::document(&functions)));
    }
    let target = cairn::targets().iter().copied().find(|target| target.facts.elf_machine == i32::from(machine));
    Ok(table::Table::new(target, &functions).to_string())
}
