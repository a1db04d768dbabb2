//! Turns debug records into *bindings* of variables to the selector's values, and places them in the machine code.

use cranelift_entity::{EntityRef, SecondaryMap};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Stages;
use super::expression::{self, Fragment, Steps};
use super::scopes::Scopes;
use crate::ir::{self, DebugRecord, DebugRecordKind, DebugValue, Field, MetadataId, Value};
use crate::mir;
use crate::select::Selected;

/// No more pieces than this are kept of a variable that lives in memory throughout.
const MOST_HOMES: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    pub variable: u32,
    pub fragment: Fragment,
    /// `None` only ends earlier bindings.
    pub meaning: Option<(Selected, Steps)>,
}

/// A variable in one copy of its function.
pub struct Variable {
    pub node: MetadataId,
    pub scope: u32,
    /// The index after the last instruction of its scope.
    pub end: u32,
    /// While all its records name stack objects: the bindings that hold throughout.
    pub homes: Option<Vec<u32>>,
}

#[derive(Default)]
pub struct Bindings {
    pub variables: Vec<Variable>,
    pub list: IndexSet<Binding, FxBuildHasher>,
    /// Each instruction before which a binding starts, and that binding, in order.
    pub starts: Vec<(u32, u32)>,
    numbers: FxHashMap<(MetadataId, Option<MetadataId>), Option<u32>>,
}

/// A binding that starts before the instruction of some rank in a block.
struct Placed {
    block: ir::Block,
    rank: u32,
    binding: u32,
}

impl Bindings {
    pub fn new(stages: Stages, func: &mir::Function, origins: &[Option<Value>], scopes: &mut Scopes) -> Bindings {
        let (ir, mut this) = (stages.ir, Bindings::default());
        let mut ranks = SecondaryMap::with_capacity(ir.value_count());
        ir.blocks().flat_map(|block| ir.insts(block)).zip(0..).for_each(|(inst, rank)| ranks[inst] = rank);
        let mut placed = Vec::new();
        for record in &ir.debug_records {
            if let Some(block) = ir.block_of(record.before)
                && let Some(variable) = this.variable(stages, record, scopes)
            {
                placed.push(Placed { block, rank: ranks[record.before], binding: this.bind(stages, record, variable) });
            }
        }
        placed.retain(|it| this.variables[this.list[it.binding as usize].variable as usize].homes.is_none());
        placed.sort_by_key(|it| it.rank);
        let mut rests = vec![&placed[..0]; ir.block_count()];
        placed.chunk_by(|a, b| a.block == b.block).for_each(|own| rests[own[0].block.index()] = own);
        for &block in &func.order {
            // What has no origin only prepares for the next instruction that has one.
            let mut first = func.blocks[block].insts.start;
            for index in func.blocks[block].insts.clone() {
                let Some(origin) = origins[index as usize] else { continue };
                let Some(rest) = ir.block_of(origin).map(|home| &mut rests[home.index()]) else { continue };
                while rest.first().is_some_and(|it| it.rank <= ranks[origin]) {
                    this.starts.extend(rest.split_off_first().map(|it| (first, it.binding)));
                }
                first = index + 1;
            }
        }
        this
    }

    /// `None` if no code is left of its scope.
    fn variable(&mut self, stages: Stages, record: &DebugRecord, scopes: &mut Scopes) -> Option<u32> {
        let inlined_at = stages.module.node(record.location)?.reference(Field::InlinedAt);
        *self.numbers.entry((record.variable, inlined_at)).or_insert_with(|| {
            let scope = scopes.of_variable(stages.module, record.variable, inlined_at)?;
            let end = Some(scopes.list[scope as usize].end).filter(|&end| end > 0)?;
            self.variables.push(Variable { node: record.variable, scope, end, homes: Some(Vec::new()) });
            Some(self.variables.len() as u32 - 1)
        })
    }

    fn bind(&mut self, stages: Stages, record: &DebugRecord, variable: u32) -> u32 {
        let (source, ty) = match record.value {
            DebugValue::Unknown => (None, ir::Type::I64),
            DebugValue::Bits(bits) => (Some(Selected::Bits(bits)), ir::Type::I64),
            DebugValue::Local(value) => (stages.selector.selected(stages.ir, value), stages.ir.ty(value)),
        };
        let source = source.map(|source| match source {
            Selected::Register(value, offset) => Selected::Register(stages.allocator.original(value), offset),
            other => other,
        });
        let (fragment, steps) = expression::translate(stages.module, record, if ty.is_int() { ty.bits() } else { 64 });
        let steps = steps.filter(|steps| steps.is_empty() || ty.is_int() || ty.is_ptr());
        let is_home = record.kind != DebugRecordKind::Value && matches!(source, Some(Selected::Stack(..)));
        let binding = self.list.insert_full(Binding { variable, fragment, meaning: source.zip(steps) }).0 as u32;
        let homes = &mut self.variables[variable as usize].homes;
        homes.take_if(|_| !is_home);
        let is_apart = |&home: &u32| !self.list[home as usize].fragment.overlaps(fragment);
        if let Some(homes) = homes.as_mut().filter(|homes| homes.len() < MOST_HOMES && homes.iter().all(is_apart)) {
            homes.push(binding);
        }
        binding
    }
}
