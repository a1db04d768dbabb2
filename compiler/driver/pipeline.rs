//! The passes that take one function from its unread body to bytes.
//!
//! The pipeline is a table, so timing, dumps and verification are written once.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::{FileType, Options, Report, targets};
use crate::debug::{Describer, Stages};
use crate::emit::{CompiledFunction, Emitter, Naming};
use crate::error::{Error, Result};
use crate::explain::Explanation;
use crate::frame::{self, Frame, FrameOptions};
use crate::ir::{self, FnAttrsId, Global, GlobalId, Module};
use crate::optimise::{BlockLayout, ConstantPlacement, Pairer};
use crate::regalloc::{self, Allocator};
use crate::select::{self, Selector};
use crate::target::{Features, RegSet, Target};
use crate::transform::{self, Transformer};
use crate::{analysis, llvm, mir, output};

/// What all the threads of a compilation share.
pub(super) struct Session<'a> {
    module: &'a Module,
    target: &'static Target,
    options: &'a Options,
    pinned: RegSet,
    emulated_tls: bool,
}

/// The function that is being compiled.
struct Job<'a> {
    module: &'a Module,
    target: &'static Target,
    options: &'a Options,
    selection: select::Options,
    id: GlobalId,
    number: u32,
}

/// One thread's function in each of its forms, and the passes' buffers, which serve function after function.
pub(super) struct Context {
    ir: ir::Function,
    mir: mir::Function,
    compiled: CompiledFunction,
    transformer: Transformer,
    features: FxHashMap<FnAttrsId, Features>,
    frame_options: FxHashMap<FnAttrsId, FrameOptions>,
    selector: Selector,
    /// Of the machine function, from selection up to allocation.
    flow: analysis::ControlFlow,
    constants: ConstantPlacement,
    pairer: Pairer,
    layout: BlockLayout,
    frame: Frame,
    emitter: Emitter,
    allocator: Allocator,
    /// What the checker compares an allocation with.
    unallocated: Option<mir::Function>,
    describer: Option<Describer>,
    explanation: Option<Explanation>,
    pub report: Report,
}

/// The form in which a pass leaves the function.
#[derive(Clone, Copy)]
enum Form {
    Ir,
    Machine,
    Allocated,
    Ordered,
    Framed,
    Code,
}

struct Pass {
    name: &'static str,
    leaves: Form,
    run: fn(&mut Context, &Job<'_>) -> Result<()>,
}

const PASSES: &[Pass] = &[
    Pass { name: "read", leaves: Form::Ir, run: Context::read },
    Pass { name: "transform", leaves: Form::Ir, run: Context::transform },
    Pass { name: "select", leaves: Form::Machine, run: Context::select },
    Pass { name: "constants", leaves: Form::Machine, run: Context::place_constants },
    Pass { name: "pairs", leaves: Form::Machine, run: Context::pair_accesses },
    Pass { name: "allocate", leaves: Form::Allocated, run: Context::allocate },
    Pass { name: "debug", leaves: Form::Ordered, run: Context::describe },
    Pass { name: "layout", leaves: Form::Ordered, run: Context::order_blocks },
    Pass { name: "frame", leaves: Form::Framed, run: Context::lay_out_frame },
    Pass { name: "emit", leaves: Form::Code, run: Context::emit },
];

/// Stands for every pass in [`Options::print_after`].
const ALL_PASSES: &str = "all";

/// The names of the passes, in order.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    PASSES.iter().map(|pass| pass.name)
}

/// Gives an error at least the place of its function.
pub(super) fn locate(error: Error, function: &Global) -> Error {
    error.or_at(function.span).in_function(&function.name)
}

impl<'a> Session<'a> {
    pub fn new(module: &'a Module, target: &'static Target, options: &'a Options) -> Result<Self> {
        let is_known = |name: &&String| *name == ALL_PASSES || pass_names().any(|known| known == *name);
        if let Some(name) = options.print_after.iter().find(|name| !is_known(name)) {
            let known = pass_names().collect::<Vec<_>>().join(", ");
            return Err(Error::new(format!("unknown pass `{name}`")).help(format!("the passes are {known}")));
        }
        let pinned = targets::pinned_registers(target, options)?;
        Ok(Session { module, target, options, pinned, emulated_tls: false })
    }

    /// Code in memory has no share in the thread-local storage that the dynamic linker lays out.
    pub fn in_memory(self) -> Self {
        Session { emulated_tls: true, ..self }
    }
}

impl Context {
    pub fn new(session: &Session<'_>) -> Self {
        Context {
            ir: ir::Function::default(),
            mir: mir::Function::new(session.target),
            compiled: CompiledFunction::default(),
            transformer: Transformer::default(),
            features: FxHashMap::default(),
            frame_options: FxHashMap::default(),
            selector: Selector::default(),
            flow: analysis::ControlFlow::default(),
            constants: ConstantPlacement::default(),
            pairer: Pairer::default(),
            layout: BlockLayout::default(),
            frame: Frame::default(),
            emitter: Emitter::default(),
            allocator: Allocator::default(),
            unallocated: None,
            describer: None,
            explanation: None,
            report: Report::new(session.options),
        }
    }

    /// Makes the context fit for another module, with the same target and options.
    pub fn forget_module(&mut self) {
        self.features.clear();
        self.frame_options.clear();
    }

    pub fn compile(&mut self, session: &Session<'_>, number: u32, id: GlobalId) -> Result<CompiledFunction> {
        let &Session { module, target, options, pinned, emulated_tls } = session;
        let (optimise, position_independent) = (options.optimise, options.is_position_independent());
        let selection = select::Options { optimise, position_independent, emulated_tls, pinned };
        let job = Job { module, target, options, selection, id, number };
        PASSES.iter().try_for_each(|pass| self.run(pass, &job)).map_err(|error| locate(error, module.global(id)))?;
        let mut compiled = std::mem::take(&mut self.compiled);
        // The text may have been made only for a dump.
        compiled.assembly.take_if(|_| options.file_type != FileType::Assembly);
        Ok(compiled)
    }

    /// Compiles a function, and gives its part of the page that explains that.
    pub fn explain(&mut self, session: &Session<'_>, number: u32, id: GlobalId) -> Result<String> {
        self.explanation = Some(Explanation::default());
        let compiled = self.compile(session, number, id)?;
        let name = &session.module.global(id).name;
        Ok(self.explanation.take().unwrap_or_default().finish(name, &self.mir, &self.frame, &compiled))
    }

    fn show_stage(&mut self, form: Form, job: &Job<'_>) {
        let (Some(explanation), Some(unallocated)) = (&mut self.explanation, &self.unallocated) else { return };
        match form {
            Form::Allocated => {
                let (ir, selector, allocator) = (&self.ir, &self.selector, &self.allocator);
                explanation
                    .allocated(Stages { module: job.module, ir, selector, unallocated, allocator }, &mut self.mir);
            }
            Form::Framed => explanation.framed(&mut self.mir),
            _ => {}
        }
    }

    fn run(&mut self, pass: &Pass, job: &Job<'_>) -> Result<()> {
        let start = self.report.start();
        (pass.run)(self, job)?;
        self.report.stop(pass.name, start);
        self.show_stage(pass.leaves, job);
        if job.options.print_after.iter().any(|name| name == pass.name || name == ALL_PASSES) {
            eprintln!("; @{} after {}\n{}", job.module.global(job.id).name, pass.name, self.dump(pass.leaves, job));
        }
        if job.options.verify {
            let start = self.report.start();
            let advice = format!("this is a bug in cairn, found after its pass `{}`", pass.name);
            self.verify(pass.leaves, job).map_err(|error| error.help(advice))?;
            self.report.stop("verify", start);
        }
        Ok(())
    }

    fn dump(&self, form: Form, job: &Job<'_>) -> String {
        match form {
            Form::Ir => llvm::print_function(job.module, &self.ir),
            Form::Machine | Form::Allocated | Form::Ordered | Form::Framed => {
                mir::Printer { func: &self.mir, name_of: &|id| job.module.global(id).name.to_string() }.to_string()
            }
            Form::Code => self.compiled.assembly.as_ref().map(|assembly| assembly.text.clone()).unwrap_or_default(),
        }
    }

    fn verify(&mut self, form: Form, job: &Job<'_>) -> Result<()> {
        match form {
            Form::Ir => analysis::verify(job.module, &self.ir),
            Form::Machine => mir::verify(&self.mir, mir::Stage::Ssa),
            Form::Allocated => {
                mir::verify(&self.mir, mir::Stage::Allocated)?;
                let check = |before| frame::check_allocation(before, &self.mir, self.allocator.sources());
                self.unallocated.as_ref().map_or(Ok(()), check)
            }
            Form::Framed => frame::check_frame(&self.mir, &self.frame),
            Form::Ordered | Form::Code => Ok(()),
        }
    }

    /// Adds to a count, which is worked out only if it was asked for.
    fn count(&mut self, job: &Job<'_>, what: &'static str, count: fn(&Context) -> usize) {
        if job.options.stats {
            let count = count(self);
            self.report.count(what, count);
        }
    }

    fn ir_size(&self) -> usize {
        self.ir.blocks().map(|block| self.ir.params(block).len() + self.ir.insts(block).count()).sum()
    }

    fn machine_size(&self) -> usize {
        self.mir.order.iter().map(|&block| self.mir.insts_of(block).len()).sum()
    }

    fn read(&mut self, job: &Job<'_>) -> Result<()> {
        job.module.read_body(job.id, &mut self.ir)?;
        self.count(job, "functions", |_| 1);
        self.count(job, "IR instructions read", Context::ir_size);
        Ok(())
    }

    fn transform(&mut self, job: &Job<'_>) -> Result<()> {
        if job.options.verify {
            self.transformer.run_pass(transform::Pass::VerifySafepoints, job.module, &mut self.ir)?;
        }
        self.transformer.run(job.module, &mut self.ir, job.options.optimise)?;
        self.count(job, "IR instructions after transform", Context::ir_size);
        Ok(())
    }

    fn select(&mut self, job: &Job<'_>) -> Result<()> {
        let features = |&attrs: &FnAttrsId| targets::features_of(job.target, job.module.attrs(attrs), job.options);
        self.mir.clear();
        self.mir.features = *self.features.entry(job.module.global(job.id).attrs).or_insert_with_key(features);
        targets::check_features(job.target, self.mir.features)?;
        self.selector.select(job.module, &self.ir, &job.selection, &mut self.mir)?;
        self.mir.find_loops(&mut self.flow);
        self.count(job, "machine instructions after select", Context::machine_size);
        Ok(())
    }

    fn place_constants(&mut self, job: &Job<'_>) -> Result<()> {
        if job.options.optimise {
            self.constants.run(&mut self.mir, &self.flow);
        }
        self.count(job, "machine instructions after constants", Context::machine_size);
        Ok(())
    }

    fn pair_accesses(&mut self, job: &Job<'_>) -> Result<()> {
        if job.options.optimise {
            self.pairer.run(&mut self.mir);
        }
        self.count(job, "machine instructions after pairs", Context::machine_size);
        Ok(())
    }

    fn allocate(&mut self, job: &Job<'_>) -> Result<()> {
        let roots_in_registers = job.options.gc_roots == super::GcRoots::Registers;
        let options = regalloc::Options { optimise: job.options.optimise, roots_in_registers };
        self.unallocated =
            (job.options.verify || self.explanation.is_some() || self.has_debug_info(job)).then(|| self.mir.clone());
        self.allocator.allocate(&mut self.mir, &mut self.flow, options)?;
        if job.options.stats {
            let stats = std::mem::take(&mut self.allocator.stats);
            stats.counters().for_each(|(what, count)| self.report.count(what, count as usize));
        }
        self.count(job, "machine instructions after allocate", Context::machine_size);
        Ok(())
    }

    fn has_debug_info(&self, job: &Job<'_>) -> bool {
        self.ir.subprogram.is_some() && !job.module.debug_units.is_empty() && self.explanation.is_none()
    }

    fn describe(&mut self, job: &Job<'_>) -> Result<()> {
        self.describer = self.unallocated.as_ref().filter(|_| self.has_debug_info(job)).and_then(|unallocated| {
            let (ir, selector, allocator) = (&self.ir, &self.selector, &self.allocator);
            Describer::new(Stages { module: job.module, ir, selector, unallocated, allocator }, &mut self.mir)
        });
        self.count(job, "variables described", |context| {
            context.describer.as_ref().map_or(0, Describer::variable_count)
        });
        Ok(())
    }

    fn order_blocks(&mut self, job: &Job<'_>) -> Result<()> {
        self.layout.run(&mut self.mir, job.options.optimise);
        self.count(job, "blocks after layout", |context| context.mir.order.len());
        Ok(())
    }

    fn lay_out_frame(&mut self, job: &Job<'_>) -> Result<()> {
        let options = match self.frame_options.entry(job.module.global(job.id).attrs) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => *new.insert(FrameOptions::of(job.module, job.target, job.id)?),
        };
        // The walker finds a caller by its return address, which it would have to strip first.
        let is_compact = job.options.stack_map_format == output::StackMapFormat::Compact;
        if options.signing.is_some() && is_compact && self.mir.sites.values().any(mir::Site::is_safepoint) {
            return Err(Error::new("compact stack maps can't describe a frame whose return address is signed"));
        }
        self.frame.lay_out(&mut self.mir, &options)?;
        self.count(job, "bytes of frames", |context| context.frame.shape.depth as usize);
        Ok(())
    }

    fn emit(&mut self, job: &Job<'_>) -> Result<()> {
        let is_pic = job.options.is_position_independent();
        let global = |id, out: &mut String| output::write_global_name(job.module, is_pic, id, out);
        let wants_text = job.options.file_type == FileType::Assembly || !job.options.print_after.is_empty();
        let naming = wants_text.then_some(Naming { function: job.number, global: &global });
        self.compiled = self.emitter.emit(&self.mir, &self.frame, job.id, naming)?;
        if let Some(describer) = self.describer.take() {
            let CompiledFunction { trace, code, .. } = &self.compiled;
            let info = describer.finish(&self.mir, &self.frame, trace, code.len() as u32);
            self.compiled.label_addresses(job.target, info.addresses(job.module));
            self.compiled.debug = Some(info.into());
        }
        self.count(job, "bytes of code", |context| context.compiled.code.len());
        self.count(job, "stack map records", |context| context.compiled.maps.records.len());
        self.count(job, "ranges of roots", |context| context.compiled.maps.roots.len());
        Ok(())
    }
}
