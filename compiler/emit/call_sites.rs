//! Builds a function's exception table from the calls that were emitted.

use gimli::leb128::write::Leb128;
use rustc_hash::FxHashMap;

use super::ExceptionTable;
use super::assembler::{Assembler, Label};
use super::exceptions::CallSite;
use crate::mir::{Clause, Function, Handler};

pub(super) struct Call {
    pub start: Label,
    pub end: Label,
    /// The landing pad, and an entry of `Function::handlers`.
    pub landing: Option<(Label, u32)>,
}

pub(super) fn build(func: &Function, calls: &[Call], assembler: &Assembler) -> Option<ExceptionTable> {
    calls.iter().find(|call| call.landing.is_some())?;
    let mut table = ExceptionTable { type_infos: func.type_infos.iter().copied().collect(), ..Default::default() };
    let mut known = FxHashMap::default();
    let actions: Vec<u32> = func
        .handlers
        .iter()
        .map(|handler| *known.entry(handler).or_insert_with(|| table.add_actions(handler)))
        .collect();
    for call in calls {
        let landing_pad = call.landing.map(|(pad, _)| assembler.offset_of(pad));
        let action = call.landing.map_or(0, |(_, handler)| actions[handler as usize]);
        let (start, end) = (assembler.offset_of(call.start), assembler.offset_of(call.end));
        match table.call_sites.last_mut() {
            Some(last) if (last.landing_pad, last.action) == (landing_pad, action) => last.end = end,
            _ => table.call_sites.push(CallSite { start, end, landing_pad, action }),
        }
    }
    Some(table)
}

impl ExceptionTable {
    /// Appends a chain of action records, and gives the number by which a call site names it.
    fn add_actions(&mut self, handler: &Handler) -> u32 {
        if handler.clauses.is_empty() {
            return 0;
        }
        let first = self.actions.len() as u32 + 1;
        let mut selectors: Vec<i64> = handler.clauses.iter().map(|clause| self.selector_for(clause)).collect();
        selectors.extend(handler.is_cleanup.then_some(0));
        for (index, &selector) in selectors.iter().enumerate() {
            self.actions.extend_from_slice(Leb128::signed(selector).bytes());
            // The distance from this byte to the next record, or zero at the end.
            self.actions.push(u8::from(index + 1 < selectors.len()));
        }
        first
    }

    fn selector_for(&mut self, clause: &Clause) -> i64 {
        match clause {
            Clause::Catch(selector) => i64::from(*selector),
            Clause::Filter(selectors) => {
                let start = self.filters.len() as i64;
                for &selector in selectors.iter().chain(&[0]) {
                    self.filters.extend_from_slice(Leb128::unsigned(selector.into()).bytes());
                }
                -1 - start
            }
        }
    }
}
