//! `.note.gnu.property`: the protections that all of an object's code supports. A program gets those that every one
//! of its objects does.

use std::collections::BTreeMap;

use object::elf;

use super::builder::{Builder, align_of};
use super::model::SectionHeader;
use crate::error::Result;
use crate::ir::FlagValue;

const FIRST_PROCESSOR_PROPERTY: u32 = 0xC000_0000;
const OWNER: [u8; 4] = *b"GNU\0";
const NOTE_TYPE: u32 = 5;

impl Builder<'_> {
    pub(super) fn add_properties(&mut self) -> Result<()> {
        let mut masks = BTreeMap::<u32, u32>::new();
        for property in self.object.target.facts.stack.hardened.properties {
            if matches!(self.module.flag(property.flag), Some(FlagValue::Int(1..))) {
                *masks.entry(FIRST_PROCESSOR_PROPERTY + property.property_type as u32).or_default() |=
                    property.mask as u32;
            }
        }
        if masks.is_empty() {
            return Ok(());
        }
        // Each property is its type, its size, its value and padding to eight bytes.
        let properties: Vec<u32> = masks.into_iter().flat_map(|(kind, mask)| [kind, 4, mask, 0]).collect();
        let header = [OWNER.len() as u32, 4 * properties.len() as u32, NOTE_TYPE, u32::from_le_bytes(OWNER)];
        let section =
            self.section(SectionHeader { kind: elf::SHT_NOTE, ..SectionHeader::read_only(".note.gnu.property") });
        self.align(section, align_of(8))?;
        for word in header.into_iter().chain(properties) {
            self.object.sections[section].append(&word.to_le_bytes());
        }
        Ok(())
    }
}
