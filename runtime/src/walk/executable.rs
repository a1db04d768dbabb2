//! Finds the running executable's tables. No symbol marks `.llvm_stackmaps`, so this reads the section headers.

use std::fs::File;
use std::io;

use object::read::elf::ElfFile64;
use object::{NativeEndian, Object, ObjectSection, ObjectSegment, ReadCache};

use crate::{StackMaps, compact, version3};

type Executable<'a> = ElfFile64<'a, NativeEndian, &'a ReadCache<File>>;

impl StackMaps<'static> {
    /// The tables of the running executable, in either format or both. Shared libraries' tables are added by hand.
    pub fn of_executable() -> io::Result<Self> {
        let file = ReadCache::new(File::open("/proc/self/exe")?);
        let executable = Executable::parse(&file).map_err(io::Error::other)?;
        let bias = load_bias(&executable)?;
        let section = |name| loaded_section(&executable, bias, name);
        let mut maps = Self::default();
        maps.add_version3(section(version3::SECTION)?).map_err(io::Error::other)?;
        let table = compact::Table::loaded(section(compact::INDEX_SECTION)?, section(compact::DATA_SECTION)?);
        maps.add_compact(table.map_err(io::Error::other)?);
        Ok(maps)
    }
}

/// How far the executable is from the addresses that it was linked for.
fn load_bias(executable: &Executable<'_>) -> io::Result<u64> {
    let expected = object::bytes_of_slice(executable.elf_program_headers());
    // SAFETY: the auxiliary vector points at the program headers, which stay mapped.
    let (entry, loaded) = unsafe {
        let size = libc::getauxval(libc::AT_PHNUM) * libc::getauxval(libc::AT_PHENT);
        let headers = std::slice::from_raw_parts(libc::getauxval(libc::AT_PHDR) as *const u8, size as usize);
        (libc::getauxval(libc::AT_ENTRY), headers)
    };
    if loaded != expected {
        return Err(io::Error::other("/proc/self/exe is not the running program; was it started through ld.so?"));
    }
    Ok(entry.wrapping_sub(executable.entry()))
}

/// A section's contents in memory, or nothing if there is no such section.
fn loaded_section(executable: &Executable<'_>, bias: u64, name: &str) -> io::Result<&'static [u8]> {
    let Some(section) = executable.section_by_name(name) else { return Ok(&[]) };
    let is_loaded = executable.segments().any(|segment| {
        let start = section.address().checked_sub(segment.address());
        start.is_some_and(|start| start.saturating_add(section.size()) <= segment.size())
    });
    if !is_loaded {
        return Err(io::Error::other(format!("the executable's section {name} is not loaded")));
    }
    // SAFETY: the range is inside a segment of the executable, which is never unmapped, and tables aren't written to.
    Ok(unsafe {
        std::slice::from_raw_parts(section.address().wrapping_add(bias) as *const u8, section.size() as usize)
    })
}
