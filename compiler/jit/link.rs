//! Copies an object into memory, binds its symbols and applies its fixups.

use std::sync::Arc;

use cairn_runtime::FunctionMaps;
use cranelift_entity::SecondaryMap;
use object::elf;
use smallvec::{SmallVec, smallvec};

use super::code::{Code, MappedFunction};
use super::layout::{Layout, Offset, ThreadLocalControl, UNWIND_SECTION};
use super::patch::SiteData;
use super::snippets::{Addresses, apply};
use super::symbols::{Definition, Slot};
use super::tools::{Registration, extend_perf_map};
use super::{Linker, host, lock};
use crate::emit::PatchSite;
use crate::error::{Error, Result};
use crate::ir::Visibility;
use crate::output::model::{Field, Form, Name, Object, Place, Symbol, SymbolId};
use crate::target::FixupTarget;

/// Under this name, C++ registers an object's destructors.
const OBJECT_HANDLE: &str = "__dso_handle";

/// A function that has stack maps.
pub(crate) struct Described {
    pub symbol: SymbolId,
    /// Without any prologue data, which the symbol's size includes.
    pub code_size: usize,
    pub maps: FunctionMaps,
    pub sites: Vec<PatchSite>,
}

struct Link<'a, 'm> {
    linker: &'a Linker,
    object: &'a mut Object<'m>,
    layout: Layout,
    addresses: SecondaryMap<SymbolId, usize>,
    /// Dropping it after an error undoes what has been done.
    code: Code,
}

impl Linker {
    /// Other code sees the object's definitions only once it is complete.
    pub fn link(self: &Arc<Self>, mut object: Object<'_>, functions: Vec<Described>) -> Result<Code> {
        let mut layout = Layout::new(self, &object);
        let sites = functions.iter().flat_map(|function| &function.sites);
        let site_parts: Vec<_> = sites.map(|_| (layout.veneer(self), layout.slot())).collect();
        let code = Code::new(self.clone(), lock(&self.memory).allocate(layout.code, layout.data)?);
        let addresses = SecondaryMap::with_capacity(object.symbols.len());
        let mut link = Link { linker: self, object: &mut object, layout, addresses, code };
        link.place_symbols()?;
        link.write_sections()?;
        link.describe(functions, site_parts)?;
        host::flush_code(link.code.allocation.code.clone());
        link.register_sections();
        link.tell_tools()?;
        link.export();
        let mut code = link.code;
        if self.tools.gdb {
            code.registration = Some(Registration::new(crate::output::write_elf(object)?));
        }
        Ok(code)
    }
}

fn display(symbol: &Symbol<'_>) -> String {
    let mut name = String::new();
    symbol.name.write(&mut name);
    name
}

impl Link<'_, '_> {
    fn address(&self, offset: Offset) -> usize {
        offset.within(&self.code.allocation)
    }

    fn write(&self, address: usize, bytes: &[u8]) {
        // SAFETY: nobody has seen the object yet.
        unsafe { self.code.allocation.write(address, bytes) }
    }

    fn slot(&self, offset: Offset) -> Slot {
        Slot(self.code.allocation.writable(self.address(offset)) as usize)
    }

    /// Writes the perf map, and makes the object say where its sections are.
    fn tell_tools(&mut self) -> Result<()> {
        for id in self.object.sections.keys() {
            self.object.sections[id].address = self.layout.sections[id].map_or(0, |start| self.address(start) as u64);
        }
        if !self.linker.tools.perf_map {
            return Ok(());
        }
        let functions =
            self.object.symbols.iter().filter(|(_, symbol)| symbol.kind == elf::STT_FUNC && symbol.size > 0);
        extend_perf_map(functions.map(|(id, symbol)| (self.addresses[id], symbol.size, display(symbol))))
    }

    fn place_symbols(&mut self) -> Result<()> {
        for id in self.object.symbols.keys() {
            let additions = self.layout.symbols[id];
            match (self.object.symbols[id].place, additions.slot.map(|slot| self.slot(slot))) {
                (Place::Undefined, Some(slot)) => self.addresses[id] = self.import(id, slot)?,
                (_, slot) => {
                    self.addresses[id] = self.place_definition(id)?;
                    slot.inspect(|slot| slot.set(self.addresses[id]));
                }
            }
            if let Some((veneer, slot)) = additions.veneer.zip(additions.slot) {
                self.write_veneer(veneer, slot)?;
            }
        }
        Ok(())
    }

    fn place_definition(&self, id: SymbolId) -> Result<usize> {
        let symbol = &self.object.symbols[id];
        if symbol.kind == elf::STT_GNU_IFUNC {
            return Err(Error::new(format!("@{} is an ifunc, which the JIT doesn't support", display(symbol))));
        }
        let storage = self.layout.symbols[id].storage.map(|storage| self.address(storage));
        let Place::InSection(section, offset) = symbol.place else { return Ok(storage.unwrap_or(0)) };
        let address = self.layout.sections[section].map_or(0, |start| self.address(start) + offset as usize);
        let Some(control) = storage else { return Ok(address) };
        if symbol.alias_of.is_some() {
            let name = display(symbol);
            return Err(Error::new(format!("@{name} is a thread-local alias, which the JIT doesn't support")));
        }
        let align = self.object.sections[section].align.bytes() as usize;
        let words: ThreadLocalControl = [symbol.size as usize, align, 0, address];
        self.write(control, words.map(usize::to_ne_bytes).as_flattened());
        Ok(control)
    }

    fn import(&mut self, id: SymbolId, slot: Slot) -> Result<usize> {
        let symbol = &self.object.symbols[id];
        let name: Arc<str> = display(symbol).into();
        if *name == *OBJECT_HANDLE || *name == *self.linker.rules.global_pointer_symbol {
            slot.set(self.code.start());
            return Ok(self.code.start());
        }
        let found = self.linker.symbols.bind(&name, slot);
        self.code.imports.push((name.clone(), slot));
        match found {
            Some(definition) if definition.is_thread_local == (symbol.kind == elf::STT_TLS) => Ok(definition.address),
            Some(Definition { owner: None, .. }) => {
                Err(Error::new(format!("the JIT can't reach `{name}`, a thread-local variable of the host")))
            }
            Some(_) => Err(Error::new(format!("`{name}` is thread-local in one module and not in another"))),
            None if symbol.binding == elf::STB_WEAK => Ok(0),
            None => Err(Error::new(format!("the symbol `{name}` is not defined"))),
        }
    }

    fn write_veneer(&self, veneer: Offset, slot: Offset) -> Result<()> {
        let (snippet, place) = (&self.linker.snippets.veneer, self.address(veneer));
        let mut bytes: SmallVec<[u8; 32]> = smallvec![0; snippet.len()];
        snippet.write(&mut bytes, self.code.addresses(self.address(slot), place))?;
        self.write(place, &bytes);
        Ok(())
    }

    fn write_sections(&mut self) -> Result<()> {
        for id in self.object.sections.keys() {
            let Some(start) = self.layout.sections[id].map(|start| self.address(start)) else { continue };
            let own = &mut self.object.sections[id].bytes;
            let mut bytes = if self.linker.tools.gdb { own.clone() } else { std::mem::take(own) };
            for field in &self.object.sections[id].fields {
                let offset = field.offset as usize;
                self.fill_field(field, start + offset, &mut bytes[offset..]).map_err(|error| {
                    let name = display(&self.object.symbols[field.symbol]);
                    Error::new(format!("cannot refer to `{name}`: {}", error.message()))
                })?;
            }
            self.write(start, &bytes);
        }
        Ok(())
    }

    fn fill_field(&self, field: &Field, place: usize, bytes: &mut [u8]) -> Result<()> {
        let (address, additions) = (self.addresses[field.symbol], self.layout.symbols[field.symbol]);
        let kind = match field.form {
            Form::Fixup(kind) => kind,
            Form::Distance { size, origin } => {
                let distance = (address.wrapping_sub(self.addresses[origin]) as i64).wrapping_add(field.addend);
                return write_distance(distance, &mut bytes[..size.into()]);
            }
        };
        let (info, snippets) = (&self.linker.target[kind], &self.linker.snippets);
        let referent = match (info.refers_to, additions.slot, additions.veneer) {
            (FixupTarget::KnownToLinker, ..) => {
                return Err(Error::new(format!("the JIT doesn't support the fixup `{}`", info.name)));
            }
            (FixupTarget::ItsGotEntry, Some(slot), _) => self.address(slot),
            _ if !self.linker.rules.branches.contains(&kind) => address,
            (_, _, Some(veneer)) => {
                bytes[info.bytes.into()..][..snippets.after_call.len()].copy_from_slice(&snippets.after_call);
                self.address(veneer)
            }
            _ if self.object.symbols[field.symbol].target_bits != 0 => address + snippets.local_entry,
            _ => address,
        };
        apply(info, self.code.addresses(referent, place), field.addend, bytes)
    }

    /// `parts` has a veneer and a slot for each site.
    fn describe(&mut self, functions: Vec<Described>, parts: Vec<(Offset, Offset)>) -> Result<()> {
        let mut parts = parts.into_iter();
        for (index, function) in functions.into_iter().enumerate() {
            let symbol = &self.object.symbols[function.symbol];
            let (name, end) = (display(symbol), self.addresses[function.symbol] + symbol.size as usize);
            let range = end - function.code_size..end;
            for (site, (veneer, slot)) in function.sites.into_iter().zip(&mut parts) {
                self.write_veneer(veneer, slot)?;
                self.code.sites.push(SiteData::new(site, index, self.address(veneer), self.slot(slot)));
            }
            self.code.add_maps(MappedFunction::new(name, range, function.maps))?;
        }
        self.code.sites.sort_by_key(|site| site.place.id);
        Ok(())
    }

    fn register_sections(&mut self) {
        let mut arrays = Vec::new();
        for (id, section) in self.object.sections.iter() {
            let Some(start) = self.layout.sections[id].map(|start| self.address(start)) else { continue };
            if section.header.name == UNWIND_SECTION {
                self.code.register_unwind_table(start);
            } else if [elf::SHT_INIT_ARRAY, elf::SHT_FINI_ARRAY].contains(&section.header.kind) {
                let priority = section.header.name.rsplit('.').next().and_then(|number| number.parse().ok());
                arrays.push((priority.unwrap_or(u32::MAX), section));
            }
        }
        arrays.sort_by_key(|&(priority, _)| priority);
        for (_, section) in arrays {
            let is_first = section.header.kind == elf::SHT_INIT_ARRAY;
            let list = if is_first { &mut self.code.constructors } else { &mut self.code.destructors };
            list.extend(section.fields.iter().map(|to| self.addresses[to.symbol].wrapping_add(to.addend as usize)));
        }
    }

    fn export(&mut self) {
        for (id, symbol) in self.object.symbols.iter() {
            let Name::Listed(name) = &symbol.name else { continue };
            if symbol.place == Place::Undefined || symbol.binding == elf::STB_LOCAL {
                continue;
            }
            let (name, address) = (Arc::<str>::from(&**name), self.addresses[id]);
            let yields = symbol.binding == elf::STB_WEAK && self.linker.symbols.address(&name).is_some();
            if symbol.visibility != Visibility::Hidden && !yields {
                let (is_thread_local, owner) = (symbol.kind == elf::STT_TLS, Some(self.code.start()));
                self.linker.symbols.define(name.clone(), Definition { address, is_thread_local, owner });
            }
            self.code.exports.insert(name, address);
        }
    }
}

impl Code {
    /// A target's global pointer may point anywhere near its object, so it points at the start.
    pub(super) fn addresses(&self, referent: usize, place: usize) -> Addresses {
        Addresses { referent, place, global_pointer: self.start() }
    }
}

fn write_distance(distance: i64, field: &mut [u8]) -> Result<()> {
    let unused_bits = 64 - 8 * field.len();
    if distance << unused_bits >> unused_bits != distance {
        return Err(Error::new(format!("the distance to it doesn't fit {} bytes", field.len())));
    }
    field.copy_from_slice(&distance.to_le_bytes()[..field.len()]);
    Ok(())
}
