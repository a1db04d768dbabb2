//! Turns debug records into *bindings* of variables to the selector's values, and places them in the machine code.

use cranelift_entity::{EntityRef, SecondaryMap};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Stages;
use super::meaning::{Fragment, Interpreter, Meaning};
use super::scopes::{self, Scopes};
use crate::ir::{self, DebugRecordKind, Field, MetadataId, Module, NodeKind, Value};
use crate::mir;
use crate::target::Slot;

/// No more pieces than this are kept of a variable that lives in memory throughout.
const MOST_HOMES: usize = 64;
/// How many blocks are searched for the code that follows one without any.
const MOST_FOLLOWERS: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    pub variable: u32,
    pub fragment: Fragment,
    /// `None` only ends earlier bindings.
    pub meaning: Option<Meaning>,
}

impl Binding {
    pub fn home(&self) -> Option<Slot> {
        self.meaning.as_ref()?.home()
    }
}

/// A variable in one copy of its function.
pub struct Variable {
    pub node: MetadataId,
    /// Its position among the parameters, from one, or else zero.
    pub argument: u32,
    pub scope: u32,
    /// The index after the last instruction of its scope.
    pub end: u32,
    /// While all its records name stack objects: the bindings that hold throughout.
    pub homes: Option<Vec<u32>>,
    /// What it has in memory at times, where a callee may change it with no record to say so.
    pub exposed: Fragment,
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
        this.list.reserve(ir.debug_records.len());
        this.numbers.reserve(ir.debug_records.len() / 2);
        let mut ranks = SecondaryMap::with_capacity(ir.value_count());
        ir.blocks().flat_map(|block| ir.insts(block)).zip(0..).for_each(|(inst, rank)| ranks[inst] = rank);
        let mut placed = this.read_records(stages, &ranks, scopes);
        placed.retain(|it| this.variable_of(it.binding).homes.is_none());
        placed.sort_by_key(|it| it.rank);
        let mut rests = vec![&placed[..0]; ir.block_count()];
        placed.chunk_by(|a, b| a.block == b.block).for_each(|own| rests[own[0].block.index()] = own);
        let mut heads = vec![None; ir.block_count()];
        for &block in &func.order {
            // What has no origin only prepares for the next instruction that has one.
            let mut first = func.blocks[block].insts.start;
            for index in func.blocks[block].insts.clone() {
                let Some((origin, home)) = origins[index as usize].and_then(|it| Some((it, ir.block_of(it)?))) else {
                    continue;
                };
                heads[home.index()].get_or_insert(first);
                let rest = &mut rests[home.index()];
                while rest.first().is_some_and(|it| it.rank <= ranks[origin]) {
                    this.starts.extend(rest.split_off_first().map(|it| (first, it.binding)));
                }
                first = index + 1;
            }
        }
        this.end_after(ir, &rests, &heads);
        this
    }

    pub fn variable_of(&self, binding: u32) -> &Variable {
        &self.variables[self.list[binding as usize].variable as usize]
    }

    fn read_records(&mut self, stages: Stages, ranks: &SecondaryMap<Value, u32>, scopes: &mut Scopes) -> Vec<Placed> {
        let (mut placed, mut interpreter) =
            (Vec::with_capacity(stages.ir.debug_records.len()), Interpreter::new(stages));
        let mut last = (None, None);
        for record in &stages.ir.debug_records {
            if last.0 != Some(record.location) {
                last = (Some(record.location), scopes::read_position(stages.module, record.location));
            }
            if let (Some(block), Some(position)) = (stages.ir.block_of(record.before), last.1)
                && let Some(variable) = self.variable(stages.module, record.variable, position.inlined_at, scopes)
            {
                interpreter.interpret(record, |fragment, meaning| {
                    let binding = self.add(Binding { variable, fragment, meaning }, record.kind);
                    placed.push(Placed { block, rank: ranks[record.before], binding });
                });
            }
        }
        placed
    }

    /// A record that found no instruction still means that its variable changes. So the variable's bindings end where
    /// code goes on, at the `heads` of other blocks.
    fn end_after(&mut self, ir: &ir::Function, unplaced: &[&[Placed]], heads: &[Option<u32>]) {
        let mut ends = Vec::new();
        for rest in unplaced.iter().filter(|rest| !rest.is_empty()) {
            let followers = followers(ir, rest[0].block, heads);
            for placed in *rest {
                let ending = Binding { meaning: None, ..self.list[placed.binding as usize] };
                if followers.is_none() {
                    self.variables[ending.variable as usize].end = 0;
                }
                let ending = self.list.insert_full(ending).0 as u32;
                ends.extend(followers.iter().flatten().map(|&head| (head, ending)));
            }
        }
        ends.append(&mut self.starts);
        ends.retain(|&(_, binding)| self.variable_of(binding).end > 0);
        ends.sort_by_key(|start| start.0);
        self.starts = ends;
    }

    /// The number of a variable, which is added if it is new. `None` if no code is left of its scope.
    pub fn variable(
        &mut self,
        module: &Module,
        id: MetadataId,
        inlined_at: Option<MetadataId>,
        scopes: &mut Scopes,
    ) -> Option<u32> {
        *self.numbers.entry((id, inlined_at)).or_insert_with(|| {
            let node = module.node(id).filter(|node| node.kind == NodeKind::LocalVariable)?;
            let scope = scopes.find(module, node.reference(Field::Scope)?, inlined_at)?;
            let end = Some(scopes.list[scope as usize].end).filter(|&end| end > 0)?;
            let (argument, homes, exposed) = (node.number(Field::Arg) as u32, Some(Vec::new()), Fragment::NOTHING);
            self.variables.push(Variable { node: id, argument, scope, end, homes, exposed });
            Some(self.variables.len() as u32 - 1)
        })
    }

    fn add(&mut self, binding: Binding, kind: DebugRecordKind) -> u32 {
        let (variable, fragment) = (&mut self.variables[binding.variable as usize], binding.fragment);
        let is_home = matches!(kind, DebugRecordKind::Declare | DebugRecordKind::Stored(_)) && binding.home().is_some();
        let number = self.list.insert_full(binding).0 as u32;
        if is_home {
            variable.exposed = variable.exposed.join(fragment);
        } else {
            variable.homes = None;
        }
        let is_apart = |&home: &u32| !self.list[home as usize].fragment.overlaps(fragment);
        if let Some(homes) = variable.homes.as_mut().filter(|it| it.len() < MOST_HOMES && it.iter().all(is_apart)) {
            homes.push(number);
        }
        number
    }
}

/// The first instructions that can run after a block, unless they are too far to seek.
fn followers(ir: &ir::Function, block: ir::Block, heads: &[Option<u32>]) -> Option<Vec<u32>> {
    let (mut found, mut pending, mut steps) = (Vec::new(), vec![block], 0..MOST_FOLLOWERS);
    while let Some(block) = pending.pop() {
        for edge in ir.edges(block) {
            steps.next()?;
            match heads[edge.target.index()] {
                Some(head) => found.push(head),
                None => pending.push(edge.target),
            }
        }
    }
    Some(found)
}
