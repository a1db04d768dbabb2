//! Proves an allocation right by running it on symbols. It shares no logic with the allocator.
//!
//! The state says which values each register and slot holds. An instruction of the original code has to find its inputs
//! where its operands point, and leaves its outputs there. Any other instruction has to be a move, and carries values
//! along. Where paths meet, only what holds on all of them remains, so a fixed point covers every execution.
//!
//! At a safepoint the collector may move any object. A reference survives only in the places that the stack map names,
//! so a later use of any other copy fails like the use of an overwritten register.

mod instruction;
mod layout;
mod state;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

pub use layout::check_frame;
use state::{Constants, Location, State};

use crate::error::{Error, Result};
use crate::mir::{Function, Root};
use crate::target::{MBlock, Opcode, Operand};

/// What is wrong, if anything.
type Verdict<T = ()> = Result<T, String>;

/// Checks that `after` computes what `before` does. `sources` has, for each of its instructions that is no move or new
/// jump, the index of the original.
pub fn check_allocation(before: &Function, after: &Function, sources: &[Option<u32>]) -> Result<()> {
    let mut roots: Vec<Vec<&Root>> = vec![Vec::new(); after.sites.len()];
    for root in &after.roots {
        root.safepoints.clone().for_each(|safepoint| roots[safepoint as usize].push(root));
    }
    let checker = Checker { before, after, sources, roots, constants: Constants::new(before) };
    let mut rank = vec![0; after.blocks.len()];
    after.order.iter().enumerate().for_each(|(position, block)| rank[block.as_u32() as usize] = position);
    let mut entries: Vec<Option<State>> = vec![None; after.order.len()];
    entries[0] = Some(State::default());
    let mut pending = BTreeSet::from([0]);
    let mut position = 0;
    // Sweeping on to the end before going back keeps the visits to each block few.
    while let Some(&next) = pending.range(position..).next().or(pending.first()) {
        pending.remove(&next);
        position = next;
        let block = after.order[position];
        let located = |fault| Error::new(format!("wrong allocation in {block}: {fault}"));
        let mut state = entries[position].clone().unwrap_or_default();
        checker.block(block, &mut state).map_err(located)?;
        for (index, edge) in after.edges_of(block).iter().enumerate() {
            let arriving = checker.follow(block, index, &state).map_err(located)?;
            let target = rank[edge.to.as_u32() as usize];
            let met = match &entries[target] {
                Some(known) => known.meet(&arriving),
                None => arriving,
            };
            if entries[target].as_ref() != Some(&met) {
                entries[target] = Some(met);
                pending.insert(target);
            }
        }
    }
    Ok(())
}

struct Checker<'a> {
    before: &'a Function,
    after: &'a Function,
    sources: &'a [Option<u32>],
    /// By safepoint.
    roots: Vec<Vec<&'a Root>>,
    constants: Constants,
}

impl Checker<'_> {
    fn block(&self, block: MBlock, state: &mut State) -> Verdict {
        let mut expected = self.before.blocks.get(block).map_or(0..0, |original| original.insts.clone());
        self.pass_over_dropped(&mut expected, state);
        for index in self.after.blocks[block].insts.clone() {
            let inst = &self.after.insts[index as usize];
            let verdict = match self.sources[index as usize] {
                None => self.added(inst, state),
                Some(source) if self.constants.is_made_by(source) => self.original(source, inst, state),
                Some(source) if expected.next() == Some(source) => {
                    self.original(source, inst, state).map(|()| self.pass_over_dropped(&mut expected, state))
                }
                Some(_) => Err("it is out of order".to_owned()),
            };
            verdict.map_err(|fault| format!("{fault}, at `{}`", self.after.describe(inst)))?;
        }
        expected.next().map_or(Ok(()), |index| {
            Err(format!("`{}` is missing", self.before.describe(&self.before.insts[index as usize])))
        })
    }

    /// Runs the next original instructions that need not appear: copies, and those that make constants.
    fn pass_over_dropped(&self, expected: &mut std::ops::Range<u32>, state: &mut State) {
        while let Some(index) = expected.clone().next() {
            let inst = &self.before.insts[index as usize];
            match *self.before.operands_of(inst) {
                [Operand::Virtual(to, ..), Operand::Virtual(from, ..)] if inst.opcode == Opcode::COPY => {
                    state.rename(&[(from, to)], self.before, &self.constants);
                }
                _ if self.constants.is_made_by(index) => {}
                _ => return,
            }
            expected.next();
        }
    }

    /// The state at the other end of an edge, where the arguments go by the names of the parameters too.
    fn follow(&self, block: MBlock, index: usize, state: &State) -> Verdict<State> {
        let mut state = state.clone();
        if self.before.blocks.is_valid(block) {
            let original = self.before.edges_of(block).get(index).ok_or("it has gained an edge")?;
            let mut target = self.after.edges_of(block)[index].to;
            if let (false, [onward]) = (self.before.blocks.is_valid(target), self.after.edges_of(target)) {
                target = onward.to;
            }
            if target != original.to {
                return Err(format!("its edge to {} leads to {target}", original.to));
            }
            let params = self.before.params_of(target).iter().copied();
            let pairs: Vec<_> = self.before.args_of(original).iter().copied().zip(params).collect();
            state.rename(&pairs, self.before, &self.constants);
        }
        state.normalise();
        Ok(state)
    }

    fn name(&self, location: Location) -> String {
        match location {
            Location::Register(register) => self.after.target[register].name.to_owned(),
            Location::Slot(slot) => slot.to_string(),
            Location::Constant(_) | Location::Undefined => "a constant".to_owned(),
        }
    }
}
