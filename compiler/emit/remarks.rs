//! Lines that are added to a function's text once its code is complete: what each record says, and the labels and
//! source positions of debug information.

use std::collections::BTreeMap;

use cairn_runtime::{FunctionMaps, Location, Root};

use super::maps::{PlacedRecord, View};
use super::{Assembly, CompiledFunction, LabelName};
use crate::mir::Function;
use crate::target::Target;

/// A remark lists no more than this, or the text could grow with the safepoints times the references.
const MOST_LISTED: usize = 32;

fn register_name(target: &Target, number: u16) -> &'static str {
    target.registers.iter().find(|register| register.dwarf == Some(number)).map_or("?", |register| register.name)
}

/// Such as `rbx`, `[rsp+8]` for what memory holds, `rsp+8` for an address, or `7`.
pub fn describe_location(target: &Target, location: Location) -> String {
    match location {
        Location::Register { register, .. } => register_name(target, register).to_owned(),
        Location::Direct { register, offset } => format!("{}{offset:+}", register_name(target, register)),
        Location::Indirect { register, offset, .. } => format!("[{}{offset:+}]", register_name(target, register)),
        Location::Constant(value) => value.to_string(),
    }
}

pub fn describe_root(target: &Target, root: &Root) -> String {
    let [base, derived] = [root.base, root.derived].map(|location| describe_location(target, location));
    if base == derived { base } else { format!("{derived} into {base}") }
}

fn list(title: &str, items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(MOST_LISTED);
    let shown: Vec<_> = items.take(MOST_LISTED).chain((more > 0).then(|| format!("and {more} more"))).collect();
    if shown.is_empty() { String::new() } else { format!("; {title} {}", shown.join(", ")) }
}

/// A line for each record.
pub(super) fn on_records(func: &Function, placed: &[PlacedRecord], maps: &FunctionMaps) -> Vec<String> {
    let (target, mut roots) = (func.target, maps.sweep_roots());
    let lines = maps.records.iter().zip(placed).zip(0..).map(|((record, placed), index)| {
        let values = maps.values_of(record).iter().map(|&value| describe_location(target, value));
        let text = match placed.inst.site.expand().and_then(|site| func.sites[site].record.as_ref()) {
            Some(site) if placed.view == View::Site => {
                let live_outs =
                    maps.live_outs_of(record).iter().map(|it| register_name(target, it.register).to_owned());
                let (name, lists) = (super::sites::name_of(site), list("values", values) + &list("live", live_outs));
                format!("{name} {}, {} bytes{lists}", record.id, site.patch_bytes)
            }
            _ => {
                let roots = roots.advance(index).iter().map(|root| describe_root(target, root));
                format!("safepoint {}{}{}", record.id, list("deopt", values), list("roots", roots))
            }
        };
        format!("\t{} {text}\n", target.facts.asm_comment)
    });
    lines.collect()
}

impl Assembly {
    /// Puts whole lines into the text, at places that are in order.
    pub(super) fn insert(&mut self, lines: Vec<(u32, String)>) {
        let (old, mut copied, mut starts) = (std::mem::take(&mut self.text), 0, self.starts.iter_mut().peekable());
        for (place, line) in lines.into_iter().chain([(old.len() as u32, String::new())]) {
            let growth = (self.text.len() - copied) as u32;
            while let Some(start) = starts.next_if(|start| **start <= place) {
                *start += growth;
            }
            self.text.extend([&old[copied..place as usize], &line]);
            copied = place as usize;
        }
    }

    pub fn only_labels(&self) -> Assembly {
        Assembly { function: self.function, labels: self.labels.clone(), ..Assembly::default() }
    }
}

impl CompiledFunction {
    /// If it has text, labels the instruction at each of these offsets, with a remark if there is one.
    pub fn label_addresses(&mut self, target: &Target, addresses: impl Iterator<Item = (u32, Option<String>)>) {
        let Some(assembly) = &mut self.assembly else { return };
        let (size, mut wanted) = (self.code.len() as u32, BTreeMap::<usize, Option<String>>::new());
        for (offset, remark) in addresses {
            let after = self.trace.partition_point(|traced| traced.offset <= offset);
            let known = wanted.entry(if offset < size { after - 1 } else { after }).or_default();
            *known = remark.or(known.take());
        }
        let (first, mut lines) = (assembly.labels.iter().map(|label| label.1 + 1).max().unwrap_or(0), Vec::new());
        for ((index, remark), label) in wanted.into_iter().zip(first..) {
            let name = LabelName::Code { function: assembly.function, label };
            let remark = remark.map(|text| format!("\t{} {text}", target.facts.asm_comment)).unwrap_or_default();
            let place = assembly.starts.get(index).copied().unwrap_or(assembly.text.len() as u32);
            lines.push((place, format!("{name}:{remark}\n")));
            assembly.labels.push((self.trace.get(index).map_or(size, |traced| traced.offset), label));
        }
        assembly.labels.sort_unstable();
        assembly.insert(lines);
    }
}
