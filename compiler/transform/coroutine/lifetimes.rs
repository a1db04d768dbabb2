//! Which allocas of a coroutine hold something during a suspend, and which of those are alive at the same time.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};

use crate::ir::{Block, Function, Intrinsic, Value};
use crate::transform::calls::is_lifetime_marker;
use crate::transform::edit::{all_insts, home};
use crate::transform::lists::Links;

/// Following lifetimes may take this many steps for each value of the function. The rest count as never ending.
const STEPS_PER_VALUE: usize = 32;

#[derive(Default)]
pub struct Lifetimes {
    /// The allocas whose markers were followed to the end.
    pub bounded: EntitySet<Value>,
    /// Those of them that are alive at some suspend.
    pub suspended: EntitySet<Value>,
    /// For each of them, the others that are alive when it starts, or start while it is alive.
    pub overlaps: Links,
}

impl Lifetimes {
    pub fn find(func: &Function, allocas: impl Iterator<Item = Value>) -> Self {
        let (mut lifetimes, mut starts) = (Lifetimes::default(), Links::default());
        for start in all_insts(func).filter(|&inst| func.intrinsic(inst) == Some(Intrinsic::LifetimeStart)) {
            starts.push(func.call_args(start)[0], start);
        }
        let mut walk = Walk { func, visitors: SecondaryMap::new(), steps_left: STEPS_PER_VALUE * func.value_count() };
        for alloca in allocas {
            let pending: Vec<Value> = starts.of(alloca).filter_map(|start| func.next_inst(start)).collect();
            if !pending.is_empty() && walk.follow(alloca, pending, &mut lifetimes).is_some() {
                lifetimes.bounded.insert(alloca);
            }
        }
        lifetimes
    }
}

struct Walk<'a> {
    func: &'a Function,
    /// The last alloca that was followed into each block.
    visitors: SecondaryMap<Block, PackedOption<Value>>,
    steps_left: usize,
}

impl Walk<'_> {
    /// `None` if the steps run out.
    fn follow(&mut self, alloca: Value, mut pending: Vec<Value>, lifetimes: &mut Lifetimes) -> Option<()> {
        let func = self.func;
        while let Some(inst) = pending.pop() {
            self.steps_left = self.steps_left.checked_sub(1)?;
            if is_lifetime_marker(func, inst) && func.call_args(inst)[0] == alloca {
                continue;
            }
            match func.intrinsic(inst) {
                Some(Intrinsic::CoroSuspend) => _ = lifetimes.suspended.insert(alloca),
                Some(Intrinsic::LifetimeStart) => {
                    lifetimes.overlaps.push(alloca, func.call_args(inst)[0]);
                    lifetimes.overlaps.push(func.call_args(inst)[0], alloca);
                }
                _ => {}
            }
            if let Some(next) = func.next_inst(inst) {
                pending.push(next);
                continue;
            }
            let is_new = |&block: &Block| std::mem::replace(&mut self.visitors[block], alloca.into()) != alloca.into();
            pending.extend(func.successors(home(func, inst)).filter(is_new).filter_map(|block| func.first_inst(block)));
        }
        Some(())
    }
}
