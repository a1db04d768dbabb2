//! Stack maps as text, with registers under the target's names.

use std::fmt;

use cairn::target::Target;
use cairn_runtime::{Location, RecordKind, RootView};

use super::{Frame, Function, Record};

/// The size that a location is shown without.
const WORD: u16 = 8;

pub struct Table<'a> {
    /// Absent if the file is for an architecture that cairn doesn't know.
    pub target: Option<&'static Target>,
    pub functions: &'a [Function],
}

impl fmt::Display for Table<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.functions.is_empty() {
            writeln!(f, "no stack maps")?;
        }
        for function in self.functions {
            let name = function.name.as_deref().unwrap_or("function").escape_debug();
            writeln!(f, "{name} at {:#x}: {}", function.address, self.frame(&function.frame))?;
            function.records.iter().try_for_each(|record| self.record(f, record))?;
        }
        Ok(())
    }
}

impl Table<'_> {
    fn frame(&self, frame: &Frame) -> String {
        match frame {
            Frame::Version3 { stack_size: Some(size) } => format!("stack size {size}"),
            Frame::Version3 { stack_size: None } => "stack size varies".to_owned(),
            Frame::Compact { rule, saved } => {
                let slot = |slot: &cairn_runtime::SavedRegister| {
                    format!(", {} at cfa{:+}", self.register(slot.register), slot.offset)
                };
                let (base, saved) = (self.register(rule.frame_register), saved.iter().map(slot).collect::<String>());
                format!(
                    "cfa = {base}{:+}, return address at cfa{:+}{saved}",
                    rule.frame_offset, rule.return_address_offset
                )
            }
        }
    }

    fn record(&self, f: &mut fmt::Formatter, record: &Record) -> fmt::Result {
        let (kind, values) = match record.kind {
            RecordKind::Site => ("site".to_owned(), "values"),
            RecordKind::Statepoint { calling_convention: 0, flags: 0 } => ("statepoint".to_owned(), "deopt"),
            RecordKind::Statepoint { calling_convention, flags } => {
                (format!("statepoint, convention {calling_convention}, flags {flags}"), "deopt")
            }
        };
        writeln!(f, "  +{:<#7x} {kind}, id {}", record.offset, record.id)?;
        let mut row = |title: &str, cells: Vec<String>| {
            if cells.is_empty() { Ok(()) } else { writeln!(f, "    {title:<10}{}", cells.join(", ")) }
        };
        row(values, record.values.iter().map(|&value| self.location(value)).collect())?;
        row("roots", record.roots.iter().map(|root| self.root(root)).collect())?;
        row(
            "live-outs",
            record.live_outs.iter().map(|live| sized(self.register(live.register), live.size.into())).collect(),
        )
    }

    fn root(&self, root: &RootView) -> String {
        let derived = self.location(root.derived);
        if root.base == root.derived { derived } else { format!("{derived} from {}", self.location(root.base)) }
    }

    fn location(&self, location: Location) -> String {
        match location {
            Location::Register { register, size } => sized(self.register(register), size),
            Location::Direct { register, offset } => format!("{}{offset:+}", self.register(register)),
            Location::Indirect { register, offset, size } => {
                sized(format!("[{}{offset:+}]", self.register(register)), size)
            }
            Location::Constant(value) => value.to_string(),
        }
    }

    fn register(&self, dwarf: u16) -> String {
        let known =
            self.target.and_then(|target| target.registers.iter().find(|register| register.dwarf == Some(dwarf)));
        known.map_or_else(|| format!("dwarf{dwarf}"), |register| register.name.to_lowercase())
    }
}

fn sized(place: String, size: u16) -> String {
    if size == WORD { place } else { format!("{place}:{size}") }
}
