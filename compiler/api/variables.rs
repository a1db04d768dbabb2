//! The function builder's variables.
//!
//! Within a block, a variable is only a note of its value. One that leaves a block is stored at the end, to an alloca
//! in the block where it was made, so that the verifier checks its uses too. Finishing promotes those allocas.

use super::{FunctionBuilder, Owner, Value};
use crate::error::{Error, Result};
use crate::ir::{self, Align, Alloca, Opcode};

/// A local variable. It lives in registers, like any value: the builder works out which assignment reaches each use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(usize, Owner);

#[derive(Clone, Copy)]
struct State {
    home: ir::Block,
    alloca: Option<ir::Value>,
    /// Its value in the block that used it last.
    value: ir::Value,
    used_in: ir::Block,
    is_unstored: bool,
}

#[derive(Default)]
pub(super) struct Variables {
    states: Vec<State>,
    /// Those that the current block has set.
    unstored: Vec<usize>,
    pub allocas: Vec<ir::Value>,
}

impl Variables {
    pub fn clear(&mut self) {
        self.states.clear();
        self.unstored.clear();
        self.allocas.clear();
    }
}

impl FunctionBuilder<'_> {
    /// A new variable with its first value, which gives it its type. It can be used in the blocks that this one dominates.
    pub fn variable(&mut self, first: Value) -> Variable {
        let variable = Variable(self.variables.states.len(), self.owner);
        self.attempt(|f| {
            let state =
                State { home: f.block, alloca: None, value: f.operand(first)?, used_in: f.block, is_unstored: false };
            f.variables.states.push(state);
            Ok(())
        });
        self.set(variable, first);
        variable
    }

    #[inline]
    fn state(&self, variable: Variable) -> Result<State> {
        let state = self.variables.states.get(variable.0).filter(|_| variable.1 == self.owner);
        state.copied().ok_or_else(|| Error::new("a variable of another function is used"))
    }

    /// The value that was last assigned to a variable.
    pub fn get(&mut self, variable: Variable) -> Value {
        self.make(|f| {
            let State { value, used_in, .. } = f.state(variable)?;
            if used_in == f.block {
                return Ok(value);
            }
            let alloca = f.alloca_of(variable.0);
            let loaded = f.append(Opcode::Load, f.func.ty(value), &[alloca], 0)?;
            let state = &mut f.variables.states[variable.0];
            (state.value, state.used_in) = (loaded, f.block);
            Ok(loaded)
        })
    }

    /// Assigns to a variable.
    pub fn set(&mut self, variable: Variable, value: Value) {
        self.attempt(|f| {
            let (state, value) = (f.state(variable)?, f.operand(value)?);
            let (expected, given) = (f.func.ty(state.value), f.func.ty(value));
            if expected != given {
                return Err(Error::new(format!("a variable of type {expected:?} is set to a value of type {given:?}")));
            }
            f.check_open(Opcode::Store)?;
            f.variables.unstored.extend((!state.is_unstored).then_some(variable.0));
            f.variables.states[variable.0] = State { value, used_in: f.block, is_unstored: true, ..state };
            Ok(())
        });
    }

    fn alloca_of(&mut self, variable: usize) -> ir::Value {
        let State { home, alloca, value, .. } = self.variables.states[variable];
        alloca.unwrap_or_else(|| {
            let (ty, one) = (self.func.ty(value), self.func.int(ir::Type::I32, 1));
            let alloca = self.func.create(Opcode::Alloca, ir::Type::PTR, &[one], Alloca::immediate(ty, Align::ONE));
            self.prepend(home, alloca);
            self.variables.allocas.push(alloca);
            *self.variables.states[variable].alloca.insert(alloca)
        })
    }

    /// Called as the builder leaves a block. If no other can follow that, nothing needs the values.
    pub(super) fn store_variables(&mut self, goes_on: bool) {
        while let Some(variable) = self.variables.unstored.pop() {
            self.variables.states[variable].is_unstored = false;
            if goes_on {
                let operands = [self.alloca_of(variable), self.variables.states[variable].value];
                let store = self.func.create(Opcode::Store, ir::Type::VOID, &operands, 0);
                self.func.append(self.block, store);
            }
        }
    }
}
