//! Debug information: what source line, scope and variables each byte of code belongs to, written as DWARF 5.
//!
//! The passes know nothing of it but each instruction's `origin`. Right after allocation a [`Describer`] works out, for
//! each instruction, its source position ([`scopes`]), what each variable stands for ([`bindings`]) and where that is
//! ([`tracking`]). It then makes `origin` the instruction's own index, which the emitter's trace ties to addresses
//! ([`addresses`]). All this runs on the workers. [`Dwarf`] gathers the results, and adds types and globals.

mod addresses;
mod bindings;
mod dwarf;
mod entries;
mod expression;
mod scopes;
mod tracking;

use std::ops::Range;

pub use dwarf::{DebugSection, Dwarf, Subject};

use crate::frame::Frame;
use crate::ir::{self, MetadataId, Module};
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
    stays: Vec<tracking::Stay>,
}

/// All that DWARF says about one function's code. Addresses count from its first byte.
#[derive(Clone, Debug)]
pub struct FunctionInfo {
    size: u32,
    rows: Vec<Row>,
    /// The function first, and each other scope after its parent.
    scopes: Vec<scopes::Scope>,
    variables: Vec<Variable>,
    /// The variables' DWARF expressions.
    expressions: Vec<u8>,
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
    scope: u32,
    /// Addresses, and bytes of [`FunctionInfo::expressions`].
    locations: Vec<(Range<u32>, Range<usize>)>,
}

impl Describer {
    /// `None` if the function has no debug information. Otherwise `func` gets new origins, and asks to be traced.
    pub fn new(stages: Stages, func: &mut mir::Function) -> Option<Describer> {
        let mut scopes = scopes::Scopes::new(stages.module, stages.ir.subprogram?)?;
        let origins = scopes::reliable_origins(stages.ir, func);
        let positions = scopes.locate(stages, func, &origins);
        let bindings = bindings::Bindings::new(stages, func, &origins, &mut scopes);
        let stays = tracking::track(stages, func, &bindings);
        func.insts.iter_mut().zip(0..).for_each(|(inst, index)| inst.origin = index);
        func.is_traced = true;
        Some(Describer { scopes, positions, bindings, stays })
    }

    /// Completes the description, once the function is `size` bytes of code.
    pub fn finish(self, func: &mir::Function, frame: &Frame, trace: &[Traced], size: u32) -> FunctionInfo {
        let Describer { mut scopes, positions, bindings, stays } = self;
        let rows = addresses::rows(trace, size, &positions, scopes.start);
        addresses::cover_scopes(&rows, size, &mut scopes.list);
        let mut info = FunctionInfo { size, rows, scopes: scopes.list, variables: Vec::new(), expressions: Vec::new() };
        addresses::add_variables(&mut info, expression::Machine { func, frame }, trace, &bindings, stays);
        info
    }
}
