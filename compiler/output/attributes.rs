//! Build attributes: what an object needs of the processor, for linkers and disassemblers.

use object::elf;

use super::builder::Builder;
use super::model::SectionHeader;

const SECTION_TYPE: elf::SectionType = elf::SectionType(0x7000_0003);
const FORMAT_VERSION: u8 = b'A';
const WHOLE_FILE: u8 = 1;
const LENGTH_BYTES: usize = size_of::<u32>();

impl Builder<'_> {
    pub(super) fn add_attributes(&mut self) {
        let Some(attributes) = self.object.target.facts.attributes.as_ref().filter(|_| !self.options.assembly) else {
            return;
        };
        let mut entries = Vec::new();
        for entry in attributes.entries {
            entries.extend(gimli::leb128::write::Leb128::unsigned(entry.tag as u64).bytes());
            entries.extend(entry.value.bytes().chain([0]));
        }
        // Both lengths count themselves, and the inner one its tag too.
        let inner = 1 + LENGTH_BYTES + entries.len();
        let outer = LENGTH_BYTES + attributes.vendor.len() + 1 + inner;
        let [inner, outer] = [inner, outer].map(|length| (length as u32).to_le_bytes());
        let header = SectionHeader::read_only(format!(".{}.attributes", attributes.vendor));
        let section = self.section(SectionHeader { kind: SECTION_TYPE, flags: Default::default(), ..header });
        let pieces = [&[FORMAT_VERSION][..], &outer, attributes.vendor.as_bytes(), &[0, WHOLE_FILE], &inner, &entries];
        self.object.sections[section].append(&pieces.concat());
    }
}
