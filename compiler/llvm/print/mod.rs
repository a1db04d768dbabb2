//! Prints the IR as text that LLVM accepts.
//!
//! Values are `%vN` and blocks `bN`, after their numbers in the IR. Attributes and branch weights are spelled in place,
//! so the text of a function depends on nothing but the names of globals and types.

mod body;
mod constants;

use std::fmt::{self, Display, Formatter, Result};

use self::constants::Operands;
use super::metadata::is_note;
use crate::ir::{
    Comdat, Convention, FlagValue, FnAttrs, Function, Global, GlobalId, GlobalKind, Linkage, Module, Name, ParamAttrs,
    ParamFlags, Quoted, StructType, TlsModel, UnnamedAddr, Visibility,
};

/// The definition of a function.
pub fn print_function(module: &Module, func: &Function) -> String {
    shown(|f| body::print(f, module, func)).to_string()
}

/// The lines of a body, each with the number of its instruction or else `none`.
pub fn function_lines(module: &Module, func: &Function, none: u32) -> Vec<(u32, String)> {
    let mut lines = Vec::new();
    let _ = body::lines(module, func, &mut |inst, line| {
        lines.extend(line.to_string().lines().map(|line| (inst.map_or(none, |inst| inst.as_u32()), line.to_owned())));
        Ok(())
    });
    lines
}

/// A whole module. `bodies` gives what [`print_function`] made of a function, or `None` to have it declared.
pub fn print_module(module: &Module, bodies: &mut dyn FnMut(GlobalId) -> Option<String>) -> String {
    let mut texts: Vec<String> = Vec::new();
    // Reading or transforming a body may add globals, whose numbers depend on the timing of threads.
    let mut ids: Vec<GlobalId> = Vec::new();
    while let Some((id, global)) = module.globals().nth(ids.len()) {
        let body = if global.has_body { bodies(id) } else { None };
        texts.push(body.unwrap_or_else(|| shown(|f| declaration(f, module, global)).to_string()));
        ids.push(id);
    }
    ids[module.input_global_count..].sort_by_key(|&id| &module.global(id).name);
    let mut text = shown(|f| preamble(f, module)).to_string();
    text.extend(ids.iter().map(|id| &*texts[id.as_u32() as usize]));
    text + &shown(|f| flags(f, module)).to_string()
}

/// Displays what a closure writes.
fn shown(write: impl Fn(&mut Formatter) -> Result) -> impl Display {
    struct Shown<F>(F);
    impl<F: Fn(&mut Formatter) -> Result> Display for Shown<F> {
        fn fmt(&self, f: &mut Formatter) -> fmt::Result {
            self.0(f)
        }
    }
    Shown(write)
}

/// Displays items with commas between them.
fn commas(items: impl IntoIterator<Item: Display> + Clone) -> impl Display {
    shown(move |f| {
        let mut numbered = items.clone().into_iter().enumerate();
        numbered.try_for_each(|(index, item)| write!(f, "{}{item}", if index == 0 { "" } else { ", " }))
    })
}

/// Displays a space and then the word, if there is one.
fn optional(word: Option<impl Display>) -> impl Display {
    shown(move |f| word.as_ref().map_or(Ok(()), |word| write!(f, " {word}")))
}

fn preamble(f: &mut Formatter, module: &Module) -> Result {
    let layout = Some(module.types.layout().text()).filter(|text| !text.is_empty());
    let settings = [module.source_filename.as_deref(), layout, module.triple.as_deref()];
    for (name, text) in ["source_filename", "target datalayout", "target triple"].into_iter().zip(settings) {
        text.map_or(Ok(()), |text| writeln!(f, "{name} = {}", Quoted(text.as_bytes())))?;
    }
    for line in module.asm.split_terminator('\n') {
        writeln!(f, "module asm {}", Quoted(line.as_bytes()))?;
    }
    let mut structures: Vec<&StructType> = module.types.named_structures().collect();
    structures.sort_by_key(|structure| &structure.name);
    for structure in structures {
        write!(f, "%{} = type ", Name(structure.name.as_deref().unwrap_or_default()))?;
        let fields = commas(structure.fields.iter().map(|&ty| module.types.display(ty)));
        match structure {
            StructType { opaque: true, .. } => writeln!(f, "opaque"),
            StructType { packed: true, .. } => writeln!(f, "<{{ {fields} }}>"),
            _ => writeln!(f, "{{ {fields} }}"),
        }?;
    }
    let mut comdats: Vec<&Comdat> = module.comdats.values().collect();
    comdats.sort_by_key(|comdat| &comdat.name);
    comdats.iter().try_for_each(|comdat| writeln!(f, "${} = comdat {}", Name(&comdat.name), comdat.kind))
}

fn flags(f: &mut Formatter, module: &Module) -> Result {
    if module.flags.is_empty() {
        return Ok(());
    }
    writeln!(f, "\n!llvm.module.flags = !{{{}}}", commas((0..module.flags.len()).map(|index| format!("!{index}"))))?;
    for (index, flag) in module.flags.iter().enumerate() {
        write!(f, "!{index} = !{{i32 {}, !{}, ", flag.behavior, Quoted(flag.name.as_bytes()))?;
        match &flag.value {
            FlagValue::Int(number) => writeln!(f, "i{} {number}}}", if *number >> 32 > 0 { 64 } else { 32 }),
            FlagValue::String(text) => writeln!(f, "!{}}}", Quoted(text.as_bytes())),
        }?;
    }
    Ok(())
}

fn declaration(f: &mut Formatter, module: &Module, global: &Global) -> Result {
    match global.kind {
        _ if is_note(global.intrinsic) => Ok(()),
        GlobalKind::Function => header(f, module, global, false).and_then(|()| writeln!(f)),
        _ => variable(f, module, global),
    }
}

fn linkage(f: &mut Formatter, global: &Global, is_defined: bool) -> Result {
    let is_stated = global.linkage != Linkage::External && (is_defined || global.linkage == Linkage::ExternWeak);
    let is_external = !is_defined && global.kind == GlobalKind::Variable;
    let linkage = is_stated.then_some(global.linkage).or(is_external.then_some(Linkage::External));
    let dso_local = (global.dso_local && !global.linkage.is_local()).then_some("dso_local");
    let visibility = Some(global.visibility).filter(|&visibility| visibility != Visibility::Default);
    write!(f, "{}{}{}", optional(linkage), optional(dso_local), optional(visibility))
}

fn unnamed_addr(global: &Global) -> impl Display {
    optional(Some(global.unnamed_addr).filter(|&unnamed| unnamed != UnnamedAddr::None))
}

/// Section, comdat and alignment, each after `separator`.
fn placement(f: &mut Formatter, module: &Module, global: &Global, separator: &str) -> Result {
    if let Some(section) = &global.section {
        write!(f, "{separator}section {}", Quoted(section.as_bytes()))?;
    }
    if let Some(comdat) = global.comdat {
        write!(f, "{separator}comdat(${})", Name(&module.comdats[comdat].name))?;
    }
    global.align.map_or(Ok(()), |align| write!(f, "{separator}align {}", align.bytes()))
}

fn variable(f: &mut Formatter, module: &Module, global: &Global) -> Result {
    write!(f, "@{} =", Name(&global.name))?;
    linkage(f, global, global.initializer.is_some())?;
    match global.tls {
        Some(TlsModel::GeneralDynamic) => write!(f, " thread_local")?,
        Some(model) => write!(f, " thread_local({model})")?,
        None => {}
    }
    write!(f, "{}", unnamed_addr(global))?;
    if global.address_space != 0 {
        write!(f, " addrspace({})", global.address_space)?;
    }
    write!(f, "{}", optional(global.externally_initialized.then_some("externally_initialized")))?;
    let (ty, operands) = (module.types.display(global.ty), Operands { module, values: module.constants_of(global) });
    let target = optional(global.initializer.map(|value| operands.typed(value)));
    match global.kind {
        GlobalKind::Alias => write!(f, " alias {ty},{target}"),
        GlobalKind::IFunc => write!(f, " ifunc {ty},{target}"),
        _ => {
            let initializer = optional(global.initializer.map(|value| operands.bare(value)));
            write!(f, " {} {ty}{initializer}", if global.is_constant { "constant" } else { "global" })
        }
    }?;
    placement(f, module, global, ", ")?;
    writeln!(f, "{}", function_attrs(module.attrs(global.attrs)))
}

fn header(f: &mut Formatter, module: &Module, global: &Global, is_defined: bool) -> Result {
    f.write_str(if is_defined { "\ndefine" } else { "declare" })?;
    linkage(f, global, is_defined)?;
    let signature = module.types.signature(global.ty);
    let params = signature.params.iter().enumerate().map(|(index, &ty)| {
        let name = optional(is_defined.then(|| format!("%v{index}")));
        format!("{}{}{name}", module.types.display(ty), param_attrs(module, global.param_attrs(index)))
    });
    let params = commas(params.chain(signature.variadic.then(|| "...".to_owned())));
    write!(f, "{}{}", convention(global.convention), param_attrs(module, global.result_attrs))?;
    write!(f, " {} @{}({params})", module.types.display(signature.result), Name(&global.name))?;
    write!(f, "{}{}", unnamed_addr(global), function_attrs(module.attrs(global.attrs)))?;
    if !is_defined {
        return Ok(());
    }
    placement(f, module, global, " ")?;
    write!(f, "{}", optional(global.gc.as_ref().map(|name| format!("gc {}", Quoted(name.as_bytes())))))?;
    let operands = Operands { module, values: module.constants_of(global) };
    for (keyword, value) in
        [("prefix", global.prefix), ("prologue", global.prologue), ("personality", global.personality)]
    {
        value.map_or(Ok(()), |value| write!(f, " {keyword} {}", operands.typed(value)))?;
    }
    let Some(&adopted) = global.adopted_personality.get() else { return Ok(()) };
    let mut values = crate::ir::Values::default();
    let routine = values.global(module.global(adopted).pointer_type(), adopted, 0);
    write!(f, " personality {}", Operands { module, values: &values }.typed(routine))
}

fn convention(convention: Convention) -> impl Display {
    optional(Some(convention).filter(|&convention| convention != Convention::C))
}

fn param_attrs(module: &Module, attrs: ParamAttrs) -> impl Display {
    shown(move |f| {
        attrs.flags.without(ParamFlags::TYPED).keywords().try_for_each(|word| write!(f, " {word}"))?;
        let ty = module.types.display(attrs.ty);
        (attrs.flags & ParamFlags::TYPED).keywords().try_for_each(|word| write!(f, " {word}({ty})"))?;
        attrs.align.map_or(Ok(()), |align| write!(f, " align {}", align.bytes()))?;
        attrs.stack_align.map_or(Ok(()), |align| write!(f, " alignstack({})", align.bytes()))
    })
}

fn function_attrs(attrs: &FnAttrs) -> impl Display {
    shown(move |f| {
        attrs.flags.keywords().try_for_each(|word| write!(f, " {word}"))?;
        f.write_str(match (attrs.memory.reads, attrs.memory.writes) {
            (false, false) => " memory(none)",
            (true, false) => " memory(read)",
            (false, true) => " memory(write)",
            (true, true) => "",
        })?;
        attrs.stack_align.map_or(Ok(()), |align| write!(f, " alignstack({})", align.bytes()))?;
        attrs.strings().try_for_each(|(key, value)| {
            write!(f, " {}", Quoted(key.as_bytes()))?;
            if value.is_empty() { Ok(()) } else { write!(f, "={}", Quoted(value.as_bytes())) }
        })
    })
}
