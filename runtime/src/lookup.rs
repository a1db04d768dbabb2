//! Finds records by code address, in any number of tables of either format.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use crate::memo::Memo;
use crate::{Error, RecordKind, RecordView, compact, version3};

/// The tables of a process.
#[derive(Default)]
pub struct StackMaps<'a> {
    compact: Vec<compact::Table<'a>>,
    /// In order of address.
    version3: Vec<IndexedRecord<'a>>,
    /// Functions that come and go: the end and the data of each, by its address.
    single: BTreeMap<u64, (u64, compact::Function<'a>)>,
    compact_functions: usize,
    pub(crate) memo: Memo<'a>,
}

struct IndexedRecord<'a> {
    address: u64,
    record: RecordView<'a>,
    repeats_roots: bool,
}

/// A record and the function that it belongs to.
#[derive(Clone, Copy, Debug)]
pub struct Found<'a> {
    /// The function's address.
    pub function: u64,
    pub record: RecordView<'a>,
    /// The rule for stepping to the caller, which only the compact format has.
    pub(crate) layout: Option<compact::Layout<'a>>,
    /// LLVM may list a root twice, and it must still move only once.
    pub(crate) repeats_roots: bool,
}

impl<'a> StackMaps<'a> {
    /// Adds a compact table. Nothing is read until an address is looked up.
    pub fn add_compact(&mut self, table: compact::Table<'a>) {
        self.compact_functions += table.function_count();
        self.memo.reserve(self.compact_functions + self.single.len());
        self.compact.push(table);
    }

    /// Adds one function, such as a JIT's, with the data that [`compact::write_function`] made for it.
    pub fn insert_function(&mut self, code: Range<u64>, data: &'a [u8]) -> Result<(), Error> {
        self.single.insert(code.start, (code.end, compact::Function::parse(data)?));
        self.memo.reserve(self.compact_functions + self.single.len());
        Ok(())
    }

    /// Forgets the inserted function at `address`, after which nothing here refers to its data.
    pub fn remove_function(&mut self, address: u64) {
        if let Some((end, _)) = self.single.remove(&address) {
            self.memo.forget(address..end);
        }
    }

    /// Parses and indexes a loaded `.llvm_stackmaps` section.
    pub fn add_version3(&mut self, section: &'a [u8]) -> Result<(), Error> {
        let mut seen = HashSet::new();
        // A linker leaves address zero in the entry of a function that it discarded.
        for function in version3::functions(section)?.into_iter().filter(|function| function.address != 0) {
            for record in function.records {
                seen.clear();
                let repeats_roots = !record.roots().flatten().all(|root| seen.insert(root.derived));
                let address = function.address.wrapping_add(record.offset.into());
                self.version3.push(IndexedRecord { address, record, repeats_roots });
            }
        }
        self.version3.sort_by_key(|indexed| indexed.address);
        Ok(())
    }

    /// The statepoint of the call that returns to `return_address`.
    #[inline]
    pub fn statepoint(&self, return_address: u64) -> Result<Option<Found<'a>>, Error> {
        // A call that never returns may end where the next function starts.
        self.find(return_address, return_address.wrapping_sub(1), |record| record.kind != RecordKind::Site)
    }

    /// The stackmap or patchpoint with the given id that starts at `address`.
    pub fn site(&self, address: u64, id: u64) -> Result<Option<Found<'a>>, Error> {
        let wanted = |record: &RecordView<'_>| record.kind == RecordKind::Site && record.id == id;
        match self.find(address, address, wanted)? {
            None => self.find(address, address.wrapping_sub(1), wanted),
            found => Ok(found),
        }
    }

    /// The first wanted record at `address`, in the function that holds the byte at `inside`.
    #[inline]
    fn find(
        &self,
        address: u64,
        inside: u64,
        wanted: impl Fn(&RecordView<'a>) -> bool,
    ) -> Result<Option<Found<'a>>, Error> {
        let single = self.single.range(..=inside).next_back().filter(|(_, (end, _))| inside < *end);
        let single = single.map(|(&start, &(_, function))| Ok(Some((start, function))));
        for candidate in single.into_iter().chain(self.compact.iter().map(|table| table.function_before(inside))) {
            let Some((start, function)) = candidate? else { continue };
            let Ok(offset) = u32::try_from(address.wrapping_sub(start)) else { continue };
            for record in function.records_at(offset) {
                let record = record?;
                if wanted(&record) {
                    return Ok(Some(Found {
                        function: start,
                        record,
                        layout: Some(function.layout),
                        repeats_roots: false,
                    }));
                }
            }
        }
        let first = self.version3.partition_point(|indexed| indexed.address < address);
        let mut here = self.version3[first..].iter().take_while(|indexed| indexed.address == address);
        Ok(here.find(|indexed| wanted(&indexed.record)).map(|&IndexedRecord { record, repeats_roots, .. }| Found {
            function: address.wrapping_sub(record.offset.into()),
            record,
            layout: None,
            repeats_roots,
        }))
    }
}
