//! From IR to machine IR: legalisation to a graph of small operations, and then the choice of instructions by patterns.

mod build;
mod capabilities;
mod choose;
mod conventions;
mod graph;
mod legalise;
mod matcher;
mod observe;

use self::capabilities::Capabilities;
pub use self::conventions::define_convention;
pub use self::observe::{Term, Terms};
use crate::analysis::ControlFlow;
use crate::error::{Error, Result};
use crate::ir::{self, Module, Value};
use crate::mir;
use crate::target::RegSet;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub optimise: bool,
    pub position_independent: bool,
    /// The symbol of a thread-local variable stands for a control block, from which libgcc finds the variable.
    pub emulated_tls: bool,
    /// Never allocated, and reached through `llvm.read_register` and `llvm.write_register`.
    pub pinned: RegSet,
}

/// The selector's buffers, which serve function after function.
#[derive(Default)]
pub struct Selector {
    capabilities: Vec<Capabilities>,
    flow: ControlFlow,
    graph: graph::Graph,
    building: build::Scratch,
    legalising: legalise::Scratch,
    choosing: choose::Scratch,
}

impl Selector {
    /// Fills `mir`, which is empty and has its target and features.
    pub fn select(
        &mut self,
        module: &Module,
        func: &ir::Function,
        options: &Options,
        mir: &mut mir::Function,
    ) -> Result<()> {
        let known = self
            .capabilities
            .iter()
            .position(|can| std::ptr::eq(can.target, mir.target) && can.features == mir.features);
        let index = known.unwrap_or_else(|| {
            self.capabilities.push(Capabilities::new(mir.target, mir.features));
            self.capabilities.len() - 1
        });
        let (can, flow) = (&self.capabilities[index], &mut self.flow);
        flow.graph.fill(func);
        flow.loops.compute(&flow.graph);
        if options.optimise {
            flow.estimate(module, func);
        }
        flow.frequencies.compute(&flow.graph, &flow.loops);
        let builder = build::Builder::new(module, can, &mut self.graph, mir, &mut self.building);
        legalise::legalise(builder, func, flow, options, &mut self.legalising)?;
        choose::choose(can, &mut self.graph, mir, &mut self.choosing).map_err(|unmatched| {
            let message = format!("{} has no pattern for {}", can.target.facts.triple, unmatched.description);
            Error::at(func.span(Value::from_u32(unmatched.origin)), message)
        })
    }
}
