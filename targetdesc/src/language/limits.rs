//! The language can loop and recurse, so a slip could use up the stack, the memory or the user's patience. These limits
//! are far above what a real description needs.

use std::cell::Cell;

use super::Value;
use super::scope::Evaluator;
use crate::source::{Result, Span, Stop, fail};

/// How deeply statements, types and values may nest, as written or as computed.
pub const MAX_NESTING: usize = 100;
/// How deeply templates may instantiate each other.
pub const MAX_TEMPLATE_DEPTH: usize = 50;
/// How many values, classes and statements may be waiting for each other.
const MAX_PENDING: usize = 200;
/// The most numbers in a range, and the most elements, bits and characters in a value.
pub const MAX_SIZE: usize = 1 << 20;
/// The widest `bits<N>`.
pub const MAX_BITS: usize = 256;
/// Each part of each value that is computed is one step.
const MAX_STEPS: usize = 30_000_000;
/// What a statement or a field costs, beyond its values.
pub const STEPS_PER_DEFINITION: usize = 30;
/// After so many, no more are looked for.
pub const MAX_MISTAKES: usize = 1000;

/// What an evaluation has used so far.
#[derive(Default)]
pub struct Usage {
    steps: Cell<usize>,
    pending: usize,
}

/// Adds the parts of a value to `size`, and gives up once it is too large or too deep.
fn measure(value: &Value, depth: usize, size: &mut usize) -> bool {
    *size += 1 + match value {
        Value::Bits(bits) => bits.len(),
        Value::String(text) => text.len(),
        _ => 0,
    };
    let fits = *size <= MAX_SIZE && depth <= MAX_NESTING;
    let mut part_fits = |part: &Value| measure(part, depth + 1, size);
    fits && match value {
        Value::List(elements) => elements.iter().all(part_fits),
        Value::Dag(dag) => part_fits(&dag.operator.value) && dag.items.iter().all(|item| part_fits(&item.value)),
        _ => true,
    }
}

impl Evaluator<'_> {
    pub fn is_exhausted(&self) -> bool {
        self.usage.steps.get() > MAX_STEPS || self.mistakes.len() >= MAX_MISTAKES
    }

    pub fn spend(&self, steps: usize, span: Span) -> Result<()> {
        if self.is_exhausted() {
            return Err(Stop(None));
        }
        self.usage.steps.set(self.usage.steps.get() + steps);
        if self.is_exhausted() {
            return fail(span, format!("the description is too large: it takes more than {MAX_STEPS} steps"));
        }
        Ok(())
    }

    /// Pays for a computed value, and checks its size.
    pub fn admit(&self, value: Value, span: Span) -> Result<Value> {
        let mut size = 0;
        let fits = measure(&value, 0, &mut size);
        self.spend(size, span)?;
        if !fits {
            return fail(span, format!("this value has more than {MAX_SIZE} parts or {MAX_NESTING} levels"));
        }
        Ok(value)
    }

    /// Runs a step that may lead to itself.
    pub fn nested<T>(&mut self, span: Span, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.usage.pending == MAX_PENDING {
            return fail(span, format!("this depends on a chain of more than {MAX_PENDING} values or templates"));
        }
        self.usage.pending += 1;
        let outcome = step(self);
        self.usage.pending -= 1;
        outcome
    }
}
