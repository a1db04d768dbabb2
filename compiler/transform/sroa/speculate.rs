//! Turns a load from a choice of allocas into a choice of loads, so that the allocas can be promoted. Reading an
//! alloca that was not chosen is harmless.

use cranelift_entity::EntityRef;

use crate::analysis::Graph;
use crate::ir::{Align, Block, Builder, Function, Module, Opcode, Type, Value};
use crate::transform::dead_code::{is_removable, remove_dead_code};
use crate::transform::edit::{ValueList, all_insts, find_insts, home, replace_inst};
use crate::transform::objects::{Exposure, Objects};

/// Each load that moves above a merge costs one load and one argument for each edge.
const MOST_EDGES: usize = 16;
const MOST_PARAMS: usize = 32;

/// Returns whether any load was changed.
pub fn load_before_merging(module: &Module, func: &mut Function, objects: &Objects) -> bool {
    if !objects.all.iter().any(|object| object.exposure == Exposure::Merged) {
        return false;
    }
    let is_load = |inst| func.opcode(inst) == Opcode::Load && func.memory_access(inst).is_plain();
    let loads = find_insts(func, |inst| {
        is_load(inst) && matches!(func.opcode(func.operand(inst)), Opcode::Select | Opcode::Param)
    });
    if loads.is_empty() {
        return false;
    }
    let (mut graph, mut sees_entry_memory) = (Graph::default(), vec![false; func.value_count()]);
    graph.fill(func);
    for inst in all_insts(func) {
        let follows_no_write = |before: Value| sees_entry_memory[before.index()] && is_removable(func, before);
        sees_entry_memory[inst.index()] = func.previous_inst(inst).is_none_or(follows_no_write);
    }
    let mut speculation = Speculation { module, func, objects, graph };
    let changed = loads.into_iter().fold(false, |any, load| {
        any | match speculation.func.opcode(speculation.func.operand(load)) {
            Opcode::Select => speculation.through_select(load),
            _ => sees_entry_memory[load.index()] && speculation.through_param(load),
        }
    });
    if changed {
        func.apply_replacements();
        remove_dead_code(func);
    }
    changed
}

struct Speculation<'a> {
    module: &'a Module,
    func: &'a mut Function,
    objects: &'a Objects,
    graph: Graph,
}

impl Speculation<'_> {
    /// The alignment of a load from `address`, if that is sure to lie within an alloca that is worth the trouble.
    fn safe_alignment(&self, address: Value, ty: Type) -> Option<Align> {
        let (place, object) = (self.objects.place(address)?, self.objects.object(address)?);
        let fits =
            place.is_exact && (place.offset as u64).checked_add(self.module.types.store_size(ty))? <= object.size;
        (fits && object.exposure == Exposure::Merged)
            .then(|| self.func.alloca(place.alloca).align.at_offset(place.offset as u64))
    }

    fn through_select(&mut self, load: Value) -> bool {
        let ([condition, one, other], ty) = (self.func.operand_array(self.func.operand(load)), self.func.ty(load));
        let [Some(first), Some(second)] = [one, other].map(|address| self.safe_alignment(address, ty)) else {
            return false;
        };
        let mut builder = Builder::before(self.module, self.func, load);
        let (one, other) = (builder.load(ty, one, first), builder.load(ty, other, second));
        let chosen = builder.select(condition, one, other);
        replace_inst(self.func, load, chosen);
        true
    }

    fn through_param(&mut self, load: Value) -> bool {
        let (block, ty) = (home(self.func, load), self.func.ty(load));
        let (params, incoming) = (self.func.params(block), self.graph.incoming(block.as_u32()));
        let is_small = params.len() <= MOST_PARAMS && incoming.len() <= MOST_EDGES;
        let position = is_small.then(|| params.iter().position(|&param| param == self.func.operand(load)));
        let Some(position) = position.flatten() else { return false };
        let source = |&edge: &u32| {
            let (from, index) = (Block::from_u32(self.graph.source(edge)), self.graph.successor_index(edge));
            let address = self.func.edge_args(self.func.edges(from)[index])[position];
            let is_plain_edge = matches!(self.func.opcode(self.func.terminator(from)), Opcode::Jump | Opcode::Branch);
            let is_single = is_plain_edge && self.func.successors(from).filter(|&target| target == block).count() == 1;
            Some((from, index, address, self.safe_alignment(address, ty).filter(|_| is_single)?))
        };
        let Some(sources) = incoming.iter().map(source).collect::<Option<Vec<_>>>() else { return false };
        for (from, index, address, align) in sources {
            let mut args = ValueList::from(self.func.edge_args(self.func.edges(from)[index]));
            args.push(Builder::before(self.module, self.func, self.func.terminator(from)).load(ty, address, align));
            self.func.set_edge_args(from, index, &args);
        }
        let loaded = self.func.add_param(block, ty);
        replace_inst(self.func, load, loaded);
        true
    }
}
