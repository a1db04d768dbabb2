//! One self-contained page that shows what became of each function: its stages, live intervals, frame and safepoints.
//!
//! Each line names the IR instruction that it comes from and the IR values that it uses, by number. That is all that
//! the page's script needs to follow one through the stages.

mod chart;
mod frame;
mod html;
mod values;

use std::collections::BTreeMap;

pub use html::page;
use html::{Line, Links, escape};
use values::CHANGE_NAMES;

use crate::debug::Stages;
use crate::emit::CompiledFunction;
use crate::frame::Frame;
use crate::llvm;
use crate::mir::{self, Inst, NO_ORIGIN, Place, Printer};
use crate::target::{Operand, Role, VReg};

/// The part of the page that is about one function, while that is being compiled.
#[derive(Default)]
pub struct Explanation {
    stages: String,
    chart: String,
    /// By allocated instruction.
    links: Vec<Links>,
    /// The values that each place holds at some time.
    held: BTreeMap<Place, Vec<u32>>,
    /// The instructions as they are emitted. Their origins are indices into `links`.
    last: Vec<Inst>,
}

/// The numbers in `%v1` and the like.
fn values_named_in(line: &str) -> impl Iterator<Item = u32> {
    line.split("%v").skip(1).filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok())
}

fn ir_lines(stages: Stages) -> Vec<Line> {
    let line = |(origin, text): (u32, String)| {
        let is_phi = origin == NO_ORIGIN && text.trim_start().starts_with("%v");
        let origin = values_named_in(&text).next().filter(|_| is_phi).unwrap_or(origin);
        (Links { origin, uses: values_named_in(&text).filter(|&it| it != origin).collect() }, escape(&text))
    };
    llvm::function_lines(stages.module, stages.ir, NO_ORIGIN).into_iter().map(line).collect()
}

/// `about` gives the links of an instruction and a remark, by its index.
fn machine_lines(
    printer: Printer,
    owner: impl Fn(&VReg) -> u32,
    about: impl Fn(usize) -> (Links, String),
) -> Vec<Line> {
    let (func, mut lines) = (printer.func, Vec::new());
    for &block in &func.order {
        let params: Vec<_> = func.params_of(block).iter().map(ToString::to_string).collect();
        let links = Links { uses: func.params_of(block).iter().map(&owner).collect(), ..Links::NONE };
        lines.push((links, format!("<b>{block}</b>({}):", params.join(", "))));
        for (inst, index) in func.insts_of(block).iter().zip(func.blocks[block].insts.start as usize..) {
            let (links, remark) = about(index);
            lines.push((links, format!("  {remark}{}", escape(&printer.inst(inst)))));
        }
    }
    lines
}

impl Explanation {
    /// Notes a function that has just been allocated, and has it traced.
    pub fn allocated(&mut self, stages: Stages, func: &mut mir::Function) {
        let (before, owners, intervals) = (stages.unallocated, values::owners(stages), stages.allocator.intervals());
        let homes = intervals.iter().map(|&(value, place, _)| (value, place)).collect();
        let events = values::events(stages, func, &homes);
        intervals.iter().for_each(|&(value, place, _)| self.held.entry(place).or_default().push(owners[value]));
        self.held.values_mut().for_each(Vec::dedup);
        let selected = |index: usize| {
            let read = |operand: &Operand| match *operand {
                Operand::Virtual(value, Role::Use | Role::LateUse, _) => Some(owners[value]),
                _ => None,
            };
            let inst = &before.insts[index];
            Links { origin: inst.origin, uses: before.operands_of(inst).iter().filter_map(read).collect() }
        };
        for (source, event) in stages.allocator.sources().iter().zip(&events) {
            let carried = event.and_then(|event| event.value).map_or(Links::NONE, |value| Links::to(owners[value]));
            self.links.push(source.map_or(carried, |source| selected(source as usize)));
        }

        let name_of = |id| stages.module.global(id).name.to_string();
        let lines = |func, about: &dyn Fn(usize) -> _| {
            machine_lines(Printer { func, name_of: &name_of }, |&it| owners[it], about)
        };
        let remark =
            |index: usize| events[index].map(|it| CHANGE_NAMES[it.change as usize]).map(|it| html::chip(it, it));
        let allocated = lines(func, &|index| (self.links[index].clone(), remark(index).unwrap_or_default()));
        self.stages = html::pane("ir", "IR", "", &html::listing(&ir_lines(stages)))
            + &html::pane(
                "selected",
                "Selected",
                "",
                &html::listing(&lines(before, &|it| (selected(it), String::new()))),
            )
            + &html::pane("allocated", "Allocated", "", &html::listing(&allocated));
        self.chart = chart::draw(stages, func, &intervals, &events, &owners);
        func.trace_by_index();
    }

    /// Notes a function that is about to be emitted.
    pub fn framed(&mut self, func: &mut mir::Function) {
        self.last.clone_from(&func.insts);
        func.trace_by_index();
    }

    pub fn finish(mut self, name: &str, func: &mir::Function, frame: &Frame, compiled: &CompiledFunction) -> String {
        let code = html::pane("code", "Bytes and assembly", "", &html::listing(&self.code_lines(compiled)));
        for inst in &mut self.last {
            inst.origin = self.links.get(inst.origin as usize).map_or(NO_ORIGIN, |links| links.origin);
        }
        let pictures = frame::draw_frame(func, frame, &self.held) + &frame::draw_records(func, &self.last, compiled);
        let (name, size, Explanation { stages, chart, .. }) = (escape(name), compiled.code.len(), self);
        format!(
            "<details><summary><code>{name}</code> {size} bytes <output>Click a value to follow it.</output></summary>\
             <div class=row>{stages}{code}</div><div class='row low'>{chart}{pictures}</div></details>\n"
        )
    }

    /// Each instruction's offset, bytes and text.
    fn code_lines(&self, compiled: &CompiledFunction) -> Vec<Line> {
        let Some(assembly) = &compiled.assembly else { return Vec::new() };
        let starts = compiled.trace.iter().zip(&assembly.starts).map(|(it, &text)| (it.offset as usize, text as usize));
        let ends = starts.clone().skip(1).chain([(compiled.code.len(), assembly.text.len())]);
        let mut lines = Vec::new();
        for ((traced, (offset, start)), (next_offset, end)) in compiled.trace.iter().zip(starts).zip(ends) {
            let is_shown = |line: &&str| !line.starts_with("\t.cfi_");
            let text: Vec<_> = assembly.text[start..end].lines().filter(is_shown).collect();
            let hex: String = compiled.code[offset..next_offset].iter().map(|byte| format!("{byte:02x}")).collect();
            let offset = if hex.is_empty() { String::new() } else { format!("{offset:x}") };
            let links =
                self.links.get(self.last[traced.origin as usize].origin as usize).cloned().unwrap_or(Links::NONE);
            let markup = format!("<i>{offset}</i><b>{hex}</b><span>{}</span>", escape(&text.join("\n")));
            lines.extend((!text.is_empty()).then_some((links, markup)));
        }
        lines
    }
}
