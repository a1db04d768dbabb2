//! Copies an object into memory, binds its symbols and applies its fixups.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use object::elf;

use super::code::{Code, MappedFunction};
use super::layout::{Layout, Offset, ThreadLocalControl};
use super::patch::{Described, Original, SiteData};
use super::snippets::{Addresses, apply};
use super::symbols::{Definition, Slot};
use super::tools::{Registration, extend_perf_map};
use super::{Linker, host, lock};
use crate::emit::PatchSite;
use crate::error::{Error, Result};
use crate::ir::Visibility;
use crate::output::UNWIND_SECTION;
use crate::output::model::{Field, Form, Name, Object, Place, SectionId, Symbol, SymbolId};
use crate::target::{FixupId, FixupOrigin, FixupTarget};

/// Under this name, C++ registers an object's destructors.
const OBJECT_HANDLE: &str = "__dso_handle";

/// Gives the address of a name that the JIT doesn't know.
pub(crate) type Resolve<'a> = &'a dyn Fn(&str) -> Option<usize>;

struct Link<'a, 'm> {
    linker: &'a Linker,
    resolve: Resolve<'a>,
    object: &'a Object<'m>,
    layout: Layout,
    addresses: SecondaryMap<SymbolId, usize>,
    /// What goes into the memory for code, in one write.
    image: Vec<u8>,
    /// Dropping it after an error undoes what has been done.
    code: Code,
}

impl Linker {
    /// Other code sees the object's definitions only once it is complete.
    pub fn link(
        self: &Arc<Self>,
        mut object: Object<'_>,
        functions: Vec<Described>,
        resolve: Resolve<'_>,
    ) -> Result<Code> {
        let mut layout = Layout::new(self, &object);
        let sites = functions.iter().flat_map(|function| &function.sites);
        let site_parts: Vec<_> = sites.map(|_| (layout.veneer(self), layout.slot())).collect();
        let code = Code::new(self.clone(), lock(&self.memory).allocate(layout.code, layout.data)?);
        let (addresses, image) = (SecondaryMap::with_capacity(object.symbols.len()), vec![0; layout.code.size]);
        let mut link = Link { linker: self, resolve, object: &object, layout, addresses, image, code };
        link.place_symbols()?;
        link.write_sections()?;
        link.describe(functions, site_parts)?;
        link.install()?;
        link.register_sections();
        link.extend_perf_map()?;
        link.export();
        let Link { mut code, layout, .. } = link;
        if self.tools.gdb {
            for (id, section) in object.sections.iter_mut() {
                section.address = layout.sections[id].map_or(0, |start| start.within(&code.allocation) as u64);
            }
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

    /// Where `size` of the object's bytes are written.
    fn bytes(&mut self, address: usize, size: usize) -> &mut [u8] {
        let (start, data) = (self.code.start(), &self.code.allocation.data);
        if !data.contains(&address) {
            return &mut self.image[address - start..][..size];
        }
        assert!(address + size <= data.end, "a write lies outside its object");
        // SAFETY: the range is the object's, and only its slots are known to anybody yet.
        unsafe { std::slice::from_raw_parts_mut(address as *mut u8, size) }
    }

    fn write(&mut self, address: usize, bytes: &[u8]) {
        self.bytes(address, bytes.len()).copy_from_slice(bytes);
    }

    fn install(&self) -> Result<()> {
        // SAFETY: the image has the size of the code, which nobody has seen yet.
        unsafe { self.code.write(self.code.start(), &self.image) }?;
        if self.linker.flusher.is_needed() {
            host::synchronise_threads();
        }
        Ok(())
    }

    fn slot(&self, offset: Offset) -> Slot {
        Slot(self.address(offset))
    }

    fn extend_perf_map(&self) -> Result<()> {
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

    fn place_definition(&mut self, id: SymbolId) -> Result<usize> {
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
        let found = self.linker.symbols.bind(&name, slot, self.resolve);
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

    fn write_veneer(&mut self, veneer: Offset, slot: Offset) -> Result<()> {
        let snippet = &self.linker.snippets.veneer;
        let addresses = self.code.addresses(self.address(slot), self.address(veneer));
        snippet.write(self.bytes(addresses.place, snippet.len()), addresses)
    }

    fn write_sections(&mut self) -> Result<()> {
        for (id, section) in self.object.sections.iter() {
            let Some(start) = self.layout.sections[id].map(|start| self.address(start)) else { continue };
            self.write(start, &section.bytes);
            for field in &section.fields {
                self.fill_field(id, start, field).map_err(|error| {
                    let name = display(&self.object.symbols[field.symbol]);
                    Error::new(format!("cannot refer to `{name}`: {}", error.message()))
                })?;
            }
        }
        Ok(())
    }

    /// `start` is the address of the field's section.
    fn fill_field(&mut self, section: SectionId, start: usize, field: &Field) -> Result<()> {
        let place = start + field.offset as usize;
        let kind = match field.form {
            Form::Fixup(kind) => kind,
            Form::Distance { size, origin } => {
                let distance = self.addresses[field.symbol].wrapping_sub(self.addresses[origin]) as i64;
                return write_distance(distance.wrapping_add(field.addend), self.bytes(place, size.into()));
            }
        };
        let (info, snippets) = (&self.linker.target[kind], &self.linker.snippets);
        let (first, first_kind) = match info.origin {
            FixupOrigin::PairedLabel => {
                self.first_of_pair(section, self.addresses[field.symbol].wrapping_sub(start))?
            }
            _ => (*field, kind),
        };
        if self.linker.rules.branches.contains(&kind) && self.layout.symbols[field.symbol].veneer.is_some() {
            self.write(place + usize::from(info.bytes), &snippets.after_call);
        }
        let addresses = self.code.addresses(self.referent(first.symbol, first_kind)?, start + first.offset as usize);
        apply(info, addresses, first.addend, self.bytes(place, info.bytes.into()))
    }

    /// The fields of a section, from an offset on.
    fn fields_from(&self, section: SectionId, offset: usize) -> &[Field] {
        let fields = &self.object.sections[section].fields;
        &fields[fields.partition_point(|field| field.offset < offset as u64)..]
    }

    fn first_of_pair(&self, section: SectionId, offset: usize) -> Result<(Field, FixupId)> {
        match self.fields_from(section, offset) {
            &[first @ Field { form: Form::Fixup(kind), .. }, ..] if first.offset == offset as u64 => Ok((first, kind)),
            _ => Err(Error::new("the label is not that of the first of a pair of fixups")),
        }
    }

    /// The address that a fixup makes of a symbol.
    fn referent(&self, symbol: SymbolId, kind: FixupId) -> Result<usize> {
        let (info, address, additions) =
            (&self.linker.target[kind], self.addresses[symbol], self.layout.symbols[symbol]);
        Ok(match (info.refers_to, additions.slot, additions.veneer) {
            (FixupTarget::KnownToLinker, ..) => {
                return Err(Error::new(format!("the JIT doesn't support the fixup `{}`", info.name)));
            }
            (FixupTarget::ItsGotEntry, Some(slot), _) => self.address(slot),
            _ if !self.linker.rules.branches.contains(&kind) => address,
            (_, _, Some(veneer)) => self.address(veneer),
            _ if self.object.symbols[symbol].target_bits != 0 => address + self.linker.snippets.local_entry,
            _ => address,
        })
    }

    /// `parts` has a veneer and a slot for each site.
    fn describe(&mut self, functions: Vec<Described>, parts: Vec<(Offset, Offset)>) -> Result<()> {
        let mut parts = parts.into_iter();
        for (index, mut function) in functions.into_iter().enumerate() {
            function.leave_room_after_calls(&self.linker.snippets);
            let symbol = &self.object.symbols[function.symbol];
            let (name, end) = (display(symbol), self.addresses[function.symbol] + symbol.size as usize);
            let range = end - function.code_size..end;
            if !self.code.allocation.code.contains(&range.start) {
                return Err(Error::new(format!("@{name} is in a section of data, where it can't be run")));
            }
            for (site, (veneer, slot)) in function.sites.into_iter().zip(&mut parts) {
                self.write_veneer(veneer, slot)?;
                let (address, veneer) = (range.start + site.offset as usize, self.address(veneer));
                let original = self.prepare_site(function.symbol, site, self.code.addresses(veneer, address))?;
                self.code.sites.push(SiteData::new(site, index, veneer, self.slot(slot), original));
            }
            self.code.add_maps(MappedFunction::new(name, range, function.maps))?;
        }
        self.code.sites.sort_by_key(|site| site.place.id);
        Ok(())
    }

    /// A call that is in progress while its site is patched or restored returns to the new bytes. So if the target needs
    /// an instruction after a call through a veneer, every form of the site has it, and every call uses the veneer.
    fn prepare_site(&mut self, function: SymbolId, site: PatchSite, to_veneer: Addresses) -> Result<Original> {
        let (snippets, address, size) = (&self.linker.snippets, to_veneer.place, site.size as usize);
        let mut bytes: Box<[u8]> = self.bytes(address, size)[..].into();
        let is_unfit =
            |&at: &usize| snippets.has_room_for_call(size, at) && !bytes[at..].starts_with(&snippets.after_call);
        let Some(returns_at) = site.returns_at.map(|offset| offset as usize).filter(is_unfit) else {
            return Ok(Original { bytes, target: None });
        };
        let target = self.callee_within(function, address, size);
        snippets.write_call(&mut bytes, returns_at, to_veneer)?;
        match target {
            Some(_) => self.write(address, &bytes),
            None => snippets.jump.write(&mut bytes, self.code.addresses(address + size, address))?,
        }
        Ok(Original { bytes, target })
    }

    /// What some bytes of a function call by name.
    fn callee_within(&self, function: SymbolId, address: usize, size: usize) -> Option<usize> {
        let Place::InSection(section, _) = self.object.symbols[function].place else { return None };
        let offset = address - self.address(self.layout.sections[section]?);
        let field = self.fields_from(section, offset).first().filter(|field| field.offset < (offset + size) as u64)?;
        Some(self.addresses[field.symbol].wrapping_add(field.addend as usize))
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
