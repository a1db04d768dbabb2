//! Stack maps as text, with registers under the target's names.

use std::borrow::Cow;
use std::fmt::{self, Formatter};

use cairn::target::Target;
use cairn_runtime::{Location, RecordKind, RootView};
use rustc_hash::FxHashMap;

use super::{Frame, Function, Record};

/// The size that a location is shown without.
const WORD: u16 = 8;

pub struct Table<'a> {
    /// By DWARF number. Empty if the file is for an architecture that cairn doesn't know.
    register_names: FxHashMap<u16, String>,
    functions: &'a [Function],
}

impl fmt::Display for Table<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.functions.is_empty() {
            writeln!(f, "no stack maps")?;
        }
        for function in self.functions {
            let name = function.name.as_deref().unwrap_or("function").escape_debug();
            write!(f, "{name} at {:#x}: ", function.address)?;
            self.frame(f, &function.frame)?;
            function.records.iter().try_for_each(|record| self.record(f, record))?;
        }
        Ok(())
    }
}

impl<'a> Table<'a> {
    pub fn new(target: Option<&Target>, functions: &'a [Function]) -> Self {
        // Of registers that share a number, the first gives the name.
        let registers = target.iter().flat_map(|target| target.registers).rev();
        let names = registers.filter_map(|register| Some((register.dwarf?, register.name.to_lowercase())));
        Table { register_names: names.collect(), functions }
    }

    fn frame(&self, f: &mut Formatter, frame: &Frame) -> fmt::Result {
        match frame {
            Frame::Version3 { stack_size: Some(size) } => writeln!(f, "stack size {size}"),
            Frame::Version3 { stack_size: None } => writeln!(f, "stack size varies"),
            Frame::Compact { rule, saved } => {
                let (base, return_address) = (self.register(rule.frame_register), rule.return_address_offset);
                write!(f, "cfa = {base}{:+}, return address at cfa{return_address:+}", rule.frame_offset)?;
                saved
                    .iter()
                    .try_for_each(|slot| write!(f, ", {} at cfa{:+}", self.register(slot.register), slot.offset))?;
                writeln!(f)
            }
        }
    }

    fn record(&self, f: &mut Formatter, record: &Record) -> fmt::Result {
        let (kind, values) = if record.kind == RecordKind::Site { ("site", "values") } else { ("statepoint", "deopt") };
        write!(f, "  +{:<#7x} {kind}", record.offset)?;
        if let RecordKind::Statepoint { calling_convention, flags } = record.kind
            && (calling_convention, flags) != (0, 0)
        {
            write!(f, ", convention {calling_convention}, flags {flags}")?;
        }
        writeln!(f, ", id {}", record.id)?;
        row(f, values, &record.values, |f, &value| self.location(f, value))?;
        row(f, "roots", &record.roots, |f, root| self.root(f, root))?;
        row(f, "live-outs", &record.live_outs, |f, live| {
            self.location(f, Location::Register { register: live.register, size: live.size.into() })
        })
    }

    fn root(&self, f: &mut Formatter, root: &RootView) -> fmt::Result {
        self.location(f, root.derived)?;
        if root.base != root.derived {
            f.write_str(" from ")?;
            self.location(f, root.base)?;
        }
        Ok(())
    }

    fn location(&self, f: &mut Formatter, location: Location) -> fmt::Result {
        match location {
            Location::Register { register, .. } => f.write_str(&self.register(register)),
            Location::Direct { register, offset } => write!(f, "{}{offset:+}", self.register(register)),
            Location::Indirect { register, offset, .. } => write!(f, "[{}{offset:+}]", self.register(register)),
            Location::Constant(value) => write!(f, "{value}"),
        }?;
        match location {
            Location::Register { size, .. } | Location::Indirect { size, .. } if size != WORD => write!(f, ":{size}"),
            _ => Ok(()),
        }
    }

    fn register(&self, dwarf: u16) -> Cow<'_, str> {
        self.register_names.get(&dwarf).map_or_else(|| format!("dwarf{dwarf}").into(), Cow::from)
    }
}

/// A line with a title and the cells, if there are any.
fn row<T>(
    f: &mut Formatter,
    title: &str,
    cells: &[T],
    show: impl Fn(&mut Formatter, &T) -> fmt::Result,
) -> fmt::Result {
    let Some((first, rest)) = cells.split_first() else { return Ok(()) };
    write!(f, "    {title:<10}")?;
    show(f, first)?;
    rest.iter().try_for_each(|cell| f.write_str(", ").and_then(|()| show(f, cell)))?;
    writeln!(f)
}
