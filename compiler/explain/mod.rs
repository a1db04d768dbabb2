//! One self-contained page that shows what became of each function: its stages, live intervals, frame and safepoints.
//!
//! Everything that comes from one IR instruction carries its number in `data-o`, which is all that the script needs.

mod chart;

use std::fmt::Write;

use crate::emit::CompiledFunction;
use crate::frame::Frame;
use crate::ir::{self, Module};
use crate::llvm;
use crate::mir::{self, Inst, NO_ORIGIN, Place, Printer};
use crate::regalloc::Allocator;

/// Lines are grouped, so that a browser can skip the layout of those that are out of sight.
const LINES_IN_GROUP: usize = 100;

/// Makes text safe between tags. No text from the input goes into an attribute.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn place_name(func: &mir::Function, place: Place) -> String {
    match place {
        Place::Register(register) => func.target[register].name.to_owned(),
        Place::Slot(slot) => slot.to_string(),
    }
}

/// Some text, and the IR instruction that it comes from.
type Line = (u32, String);

fn column(title: &str, lines: &[Line]) -> String {
    let mut html = format!("<div class=column><h3>{title}</h3><div class=lines>");
    for group in lines.chunks(LINES_IN_GROUP) {
        html += "<section>";
        for (origin, text) in group {
            let link = if *origin == NO_ORIGIN { String::new() } else { format!(" data-o={origin}") };
            let _ = write!(html, "<p{link}>{}</p>", escape(text));
        }
        html += "</section>";
    }
    html + "</div></div>"
}

fn machine_lines(printer: Printer, remark: impl Fn(usize) -> Option<&'static str>) -> Vec<Line> {
    let (func, mut lines) = (printer.func, Vec::new());
    for &block in &func.order {
        let params: Vec<_> = func.params_of(block).iter().map(ToString::to_string).collect();
        lines.push((NO_ORIGIN, format!("{block}({}):", params.join(", "))));
        for (inst, index) in func.insts_of(block).iter().zip(func.blocks[block].insts.start as usize..) {
            let remark = remark(index).map(|remark| format!("  ; {remark}")).unwrap_or_default();
            lines.push((inst.origin, format!("  {}{remark}", printer.inst(inst))));
        }
    }
    lines
}

/// The part of the page that is about one function, while that is being compiled.
#[derive(Default)]
pub struct Explanation {
    columns: String,
    panels: String,
    /// The instructions as they are emitted, with their own origins.
    last: Vec<Inst>,
}

impl Explanation {
    /// Notes a function that has just been allocated.
    pub fn allocated(&mut self, module: &Module, ir: &ir::Function, [before, after]: [Printer; 2], by: &Allocator) {
        self.columns += &column("IR", &llvm::function_lines(module, ir, NO_ORIGIN));
        self.columns += &column("Selected", &machine_lines(before, |_| None));
        let events = chart::events(before.func, after.func, by);
        self.columns += &column("Allocated", &machine_lines(after, |index| events[index]));
        self.panels += &chart::draw(before.func, after.func, by, &events);
    }

    /// Notes a function that is about to be emitted, and has it traced.
    pub fn framed(&mut self, func: &mut mir::Function) {
        self.last.clone_from(&func.insts);
        func.insts.iter_mut().zip(0..).for_each(|(inst, index)| inst.origin = index);
        func.is_traced = true;
    }

    pub fn finish(self, name: &str, printer: Printer, frame: &Frame, compiled: &CompiledFunction) -> String {
        let ends = compiled.trace.iter().skip(1).map(|traced| traced.offset as usize).chain([compiled.code.len()]);
        let (mut code, mut records) = (Vec::new(), Vec::new());
        for (traced, end) in compiled.trace.iter().zip(ends).filter(|(traced, end)| *end > traced.offset as usize) {
            let (inst, bytes) = (&self.last[traced.origin as usize], &compiled.code[traced.offset as usize..end]);
            let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
            code.push((
                inst.origin,
                format!("{:4x}  {hex:16} {}", traced.offset, printer.func.target[inst.opcode].name),
            ));
            records.extend(record(printer, inst).map(|text| (inst.origin, text)));
        }
        let text = compiled.assembly.iter().flat_map(|assembly| assembly.text.lines());
        let text: Vec<Line> = text.map(|line| (NO_ORIGIN, line.to_owned())).collect();
        let stages = self.columns + &column("Bytes", &code) + &column("Assembly", &text);
        let tables = draw_frame(printer.func, frame) + &column("Safepoints and stack maps", &records);
        let (name, size, panels) = (escape(name), compiled.code.len(), self.panels);
        format!(
            "<details><summary><code>{name}</code> {size} bytes</summary>\
             <div class=row>{stages}</div><div class='row low'>{panels}{tables}</div></details>\n"
        )
    }
}

/// An instruction that has a stack map record, with its roots.
fn record(printer: Printer, inst: &Inst) -> Option<String> {
    let (func, site) = (printer.func, &printer.func.sites[inst.site.expand()?]);
    let roots =
        func.roots.iter().filter(|root| site.is_safepoint() && root.safepoints.contains(&site.safepoint_number));
    let roots: Vec<_> = roots.filter_map(|root| Some(place_name(func, Place::of(root.location)?))).collect();
    let roots = if roots.is_empty() { "none".to_owned() } else { roots.join(", ") };
    Some(format!("id {}, roots: {roots}\n  {}", site.record.as_ref()?.id, printer.inst(inst)))
}

/// The frame from the top down: the saved registers, and then the slots.
fn draw_frame(func: &mir::Function, frame: &Frame) -> String {
    let mut slots: Vec<_> = func.slots.iter().map(|(slot, info)| (frame.address_of(slot), slot, info)).collect();
    slots.sort_by_key(|(address, ..)| (address.base, -address.offset));
    let mut html = format!("<div class='column frame'><h3>Frame: {} bytes</h3><div class=lines>", frame.shape.depth);
    for save in &frame.saves {
        let _ = write!(html, "<p class=saved>saved {}</p>", func.target[save.register].name);
    }
    for (address, slot, info) in slots {
        let kind = if info.place == mir::SlotPlace::Spill { "spill" } else { "object" };
        let (base, offset) = (func.target[address.base].name, address.offset);
        let _ = write!(html, "<p class={kind}>{base}{offset:+} {slot}: {kind}, {} bytes</p>", info.size);
    }
    html + "</div></div>"
}

/// The whole page, around what [`Explanation::finish`] gave for each function.
pub fn page(title: &str, functions: &str) -> String {
    let (title, style, script) = (escape(title), include_str!("page.css"), include_str!("page.js"));
    format!(
        "<!doctype html>\n<html lang=en><meta charset=utf-8><title>{title}</title><style>{style}</style>\n\
         <h1>{title}</h1><p>Click an instruction or an interval to follow it through the stages.</p>\n\
         {functions}<script>{script}</script></html>\n"
    )
}
