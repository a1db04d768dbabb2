//! Debug information: what source line, scope and variables each byte of code belongs to, written as DWARF 5.
//!
//! The passes know nothing of it but each instruction's `origin`. Right after allocation a [`Describer`] works out, for
//! each instruction, its source position ([`scopes`]), what each variable stands for ([`bindings`]) and where that is
//! ([`tracking`]). It then makes `origin` the instruction's own index, which the emitter's trace ties to addresses
//! ([`addresses`]). All this runs on the workers. [`Dwarf`] gathers the results, and adds types and globals.

mod addresses;
mod bindings;
mod code;
mod dwarf;
mod entries;
mod expression;
mod globals;
mod meaning;
mod scopes;
mod state;
mod stays;
mod tracking;

use std::ops::Range;

pub use dwarf::{DebugSection, Dwarf, DwarfOptions, Subject};
use expression::{Writer, Written};

use crate::frame::Frame;
use crate::ir::{self, Field, GlobalId, MetadataId, Module};
use crate::mir::{self, Traced};
use crate::regalloc::Allocator;
use crate::select::Selector;

/// Nesting beyond this is left out, which also ends cycles in malformed metadata.
const MAX_DEPTH: u32 = 200;

/// A function that has just been allocated, with its earlier forms and the passes that made them.
#[derive(Clone, Copy)]
pub struct Stages<'a> {
    pub module: &'a Module,
    pub ir: &'a ir::Function,
    pub selector: &'a Selector,
    pub unallocated: &'a mir::Function,
    pub allocator: &'a Allocator,
}

/// What is known about a function's instructions before they have addresses.
pub struct Describer {
    scopes: scopes::Scopes,
    /// By instruction.
    positions: Vec<Option<scopes::Position>>,
    bindings: bindings::Bindings,
    findings: stays::Findings,
    others: Vec<MetadataId>,
}

/// All that DWARF says about one function's code. Addresses count from its first byte.
#[derive(Clone, Debug, Default)]
pub struct FunctionInfo {
    size: u32,
    rows: Vec<Row>,
    /// The function first, and each other scope after its parent.
    scopes: Vec<scopes::Scope>,
    /// By scope, and parameters first.
    variables: Vec<Variable>,
    locations: Vec<(Range<u32>, Written)>,
    call_sites: Vec<CallSite>,
    /// The bytes of every expression.
    expressions: Vec<u8>,
    /// What the function retains besides its variables.
    others: Vec<MetadataId>,
}

#[derive(Clone, Copy, Debug)]
struct Row {
    address: u32,
    position: scopes::Position,
    ends_prologue: bool,
}

#[derive(Clone, Debug)]
struct Variable {
    node: MetadataId,
    argument: u32,
    scope: u32,
    /// Entries of [`FunctionInfo::locations`].
    locations: Range<usize>,
}

#[derive(Clone, Debug)]
struct CallSite {
    return_address: u32,
    callee: GlobalId,
    /// Each one's register and value.
    arguments: Vec<[Written; 2]>,
}

impl Describer {
    /// `None` if the function has no debug information. Otherwise `func` gets new origins, and asks to be traced.
    pub fn new(stages: Stages, func: &mut mir::Function) -> Option<Describer> {
        let mut scopes = scopes::Scopes::new(stages.module, stages.ir.subprogram?)?;
        let origins = scopes::reliable_origins(stages.ir, func);
        let positions = scopes.locate(stages, func, &origins);
        let mut bindings = bindings::Bindings::new(stages, func, &origins, &mut scopes);
        // Variables that the optimiser has left nothing of are listed too, or a debugger would show those that they hide.
        let subprogram = stages.module.node(stages.ir.subprogram?)?;
        let retained = stages.module.items(&subprogram, Field::RetainedNodes).flatten();
        let others = retained.filter(|&id| bindings.variable(stages.module, id, None, &mut scopes).is_none()).collect();
        let is_tracked = !bindings.starts.is_empty() || subprogram.has_flag(ir::codes::CALLS_DESCRIBED);
        let findings = if is_tracked { tracking::track(stages, func, &bindings) } else { Default::default() };
        func.trace_by_index();
        Some(Describer { scopes, positions, bindings, findings, others })
    }

    pub fn variable_count(&self) -> usize {
        self.bindings.variables.len()
    }

    /// Completes the description, once the function is `size` bytes of code.
    pub fn finish(self, func: &mir::Function, frame: &Frame, trace: &[Traced], size: u32) -> FunctionInfo {
        let Describer { mut scopes, positions, bindings, findings, others } = self;
        let rows = addresses::rows(trace, size, &positions, scopes.start);
        addresses::cover_scopes(&rows, size, &mut scopes.list);
        let mut writer = Writer::new(func, frame);
        let call_sites = addresses::call_sites(&mut writer, trace, &findings.calls);
        let mut info = FunctionInfo { size, rows, scopes: scopes.list, call_sites, others, ..FunctionInfo::default() };
        addresses::add_variables(&mut info, &mut writer, trace, &bindings, &findings.stays);
        FunctionInfo { expressions: writer.out, ..info }
    }
}

impl FunctionInfo {
    /// Every address that its DWARF names, some with a remark on the source position that starts there.
    pub fn addresses<'a>(&'a self, module: &'a Module) -> impl Iterator<Item = (u32, Option<String>)> {
        let mut names = rustc_hash::FxHashMap::default();
        let rows = self.rows.iter().map(move |row| {
            let scopes::Position { file, line, column, .. } = row.position;
            let name = names.entry(file).or_insert_with(|| {
                let path = file.and_then(|id| module.text(&module.node(id)?, Field::Filename)).unwrap_or_default();
                String::from_utf8_lossy(&path).rsplit('/').next().unwrap_or_default().escape_debug().to_string()
            });
            (row.address, (line != 0).then(|| format!("{name}:{line}:{column}")))
        });
        let bounds = self.locations.iter().flat_map(|(addresses, _)| [addresses.start, addresses.end]);
        let others = bounds.chain(self.call_sites.iter().map(|site| site.return_address)).chain([self.size]);
        rows.chain(others.map(|address| (address, None)))
    }
}
