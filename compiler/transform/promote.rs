//! Turns allocas that are only loaded and stored whole into SSA values: LLVM's `mem2reg`.
//!
//! No liveness is computed. Parameters go where stores meet, but only below a store that precedes every access, which
//! is where a variable's scope begins. The few that nobody reads are left to the removal of dead code.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};

use super::calls::is_lifetime_marker;
use super::edit::{Cursor, ValueList, blocks_of, replace_inst};
use super::frontier::Frontiers;
use super::lists::Lists;
use super::objects::Objects;
use crate::analysis::{ControlFlow, Dominators, Node};
use crate::ir::{Block, DebugRecord, DebugRecordKind, DebugValue, Function, Intrinsic, Module, Opcode, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
struct Variable(u32);
entity_impl!(Variable);

struct VariableData {
    alloca: Value,
    ty: Type,
    /// The nearest block that dominates every access, once there is one.
    scope: Option<Node>,
    /// Whether the first access in `scope` is a store.
    starts_with_store: bool,
    /// The value during renaming.
    current: Value,
}

struct Promotion<'a> {
    func: &'a mut Function,
    variables: PrimaryMap<Variable, VariableData>,
    /// Indexed by the values that existed at the start.
    variable_of: Vec<PackedOption<Variable>>,
    stores: Lists<Variable, Node>,
    /// The new parameters of each block.
    params: Lists<Block, (Variable, Value)>,
    /// The records that put a source variable in each.
    declarations: Lists<Variable, DebugRecord>,
    /// Earlier values, to be restored when renaming leaves a block's subtree.
    history: Vec<(Variable, Value)>,
}

/// Promotes those allocas that `wanted` accepts and that can be. `flow` has the dominators of a pruned function, and
/// stays valid. Returns whether there was any.
pub fn promote(
    module: &Module,
    func: &mut Function,
    flow: &ControlFlow,
    wanted: impl Fn(&Function, Value) -> bool,
) -> bool {
    let variables = Objects::find(module, func).all.into_iter().filter(|object| object.is_variable);
    let allocas: Vec<Value> = variables.map(|object| object.alloca).filter(|&alloca| wanted(func, alloca)).collect();
    promote_all(func, flow, &allocas);
    !allocas.is_empty()
}

/// Promotes allocas that are known to be used only by lifetime markers and by loads and stores of their type.
pub fn promote_all(func: &mut Function, flow: &ControlFlow, allocas: &[Value]) {
    if allocas.is_empty() {
        return;
    }
    let variable_of = vec![None.into(); func.value_count()];
    let (variables, stores, params, declarations, history) = Default::default();
    let mut promotion = Promotion { func, variables, variable_of, stores, params, declarations, history };
    allocas.iter().for_each(|&alloca| promotion.add_variable(alloca));
    promotion.take_declarations();
    promotion.find_accesses(&flow.dominators);
    promotion.place_params(flow);
    promotion.rename(&flow.dominators);
    for &alloca in allocas {
        if func.block_of(alloca).is_some() {
            func.remove(alloca);
        }
    }
    func.apply_replacements();
}

impl Promotion<'_> {
    fn add_variable(&mut self, alloca: Value) {
        let ty = self.func.alloca(alloca).ty;
        let data = VariableData { alloca, ty, scope: None, starts_with_store: false, current: self.func.undef(ty) };
        self.variable_of[alloca.index()] = self.variables.push(data).into();
    }

    fn take_declarations(&mut self) {
        self.func.debug_records.retain(|&record| {
            let (DebugRecordKind::Declare, DebugValue::Local(address)) = (record.kind, record.value) else {
                return true;
            };
            self.variable_of[address.index()].map(|variable| self.declarations.push(variable, record)).is_none()
        });
    }

    /// Gives a variable a new value. A debugger shows it from `before` on, if that is given.
    fn assign(&mut self, variable: Variable, value: Value, before: Option<Value>) {
        self.history.push((variable, std::mem::replace(&mut self.variables[variable].current, value)));
        let (kind, value) = (DebugRecordKind::Promoted, DebugValue::Local(value));
        let records =
            self.declarations.of(variable).filter_map(|it| Some(DebugRecord { kind, value, before: before?, ..it }));
        self.func.debug_records.extend(records);
    }

    /// The variable that an instruction reads or writes. A lifetime marker writes `undef`.
    #[inline]
    fn accessed(&self, inst: Value) -> Option<Variable> {
        let address = match self.func.opcode(inst) {
            Opcode::Load | Opcode::Store => self.func.operand(inst),
            Opcode::Call if is_lifetime_marker(self.func, inst) => self.func.call_args(inst)[0],
            _ => return None,
        };
        self.variable_of.get(address.index())?.expand()
    }

    /// The end of a lifetime is no access: nothing may read what it leaves.
    fn find_accesses(&mut self, dominators: &Dominators) {
        for &node in dominators.preorder() {
            for inst in self.func.insts(Block::from_u32(node)) {
                let Some(variable) = self.accessed(inst).filter(|_| !self.ends_lifetime(inst)) else { continue };
                let (data, is_store) = (&mut self.variables[variable], self.func.opcode(inst) != Opcode::Load);
                match data.scope {
                    None => (data.scope, data.starts_with_store) = (Some(node), is_store),
                    Some(scope) if dominators.dominates(scope, node) => {}
                    Some(scope) => {
                        (data.scope, data.starts_with_store) = (Some(dominators.common_dominator(scope, node)), false);
                    }
                }
                if is_store && self.stores.of(variable).next() != Some(node) {
                    self.stores.push(variable, node);
                }
            }
        }
    }

    fn ends_lifetime(&self, inst: Value) -> bool {
        self.func.intrinsic(inst) == Some(Intrinsic::LifetimeEnd)
    }

    fn place_params(&mut self, flow: &ControlFlow) {
        let stores_from = |variable, shallowest| {
            self.stores.of(variable).filter(move |&node| flow.dominators.depth(node) >= shallowest)
        };
        let reassigned = self.variables.iter().filter_map(|(variable, data)| {
            let shallowest = if data.starts_with_store { flow.dominators.depth(data.scope?) + 1 } else { 1 };
            stores_from(variable, shallowest).next().map(|_| (shallowest, variable))
        });
        let mut reassigned: Vec<(u32, Variable)> = reassigned.collect();
        if reassigned.is_empty() {
            return;
        }
        reassigned.sort_by_key(|&(shallowest, _)| shallowest);
        let mut frontiers = Frontiers::new(flow);
        for (shallowest, variable) in reassigned {
            let (ty, span) = (self.variables[variable].ty, self.func.span(self.variables[variable].alloca));
            for block in blocks_of(frontiers.merges(stores_from(variable, shallowest), shallowest)) {
                let param = self.func.create(Opcode::Param, ty, &[], 0);
                self.func.set_span(param, span);
                self.params.push(block, (variable, param));
            }
        }
    }

    fn rename(&mut self, dominators: &Dominators) {
        // For each block on the path from the entry, the length of the history before it.
        let mut marks = Vec::new();
        for &node in dominators.preorder() {
            let depth = dominators.depth(node) as usize;
            if let Some(&mark) = marks.get(depth) {
                for (variable, value) in self.history.drain(mark..).rev() {
                    self.variables[variable].current = value;
                }
            }
            marks.truncate(depth);
            marks.push(self.history.len());
            self.rename_block(Block::from_u32(node));
            self.extend_edges(Block::from_u32(node));
        }
    }

    fn rename_block(&mut self, block: Block) {
        for (variable, param) in self.params.of(block).collect::<smallvec::SmallVec<[_; 8]>>() {
            self.func.append_param(block, param);
            self.assign(variable, param, self.func.first_inst(block));
        }
        let mut cursor = Cursor::new(self.func, block);
        while let Some(inst) = cursor.advance(self.func) {
            let Some(variable) = self.accessed(inst) else { continue };
            let value = match self.func.opcode(inst) {
                Opcode::Load => {
                    replace_inst(self.func, inst, self.variables[variable].current);
                    continue;
                }
                Opcode::Store => self.func.operands(inst)[1],
                _ => self.func.undef(self.variables[variable].ty),
            };
            self.assign(variable, value, Some(inst).filter(|&inst| self.func.opcode(inst) == Opcode::Store));
            self.func.remove(inst);
        }
    }

    fn extend_edges(&mut self, block: Block) {
        for index in 0..self.func.edges(block).len() {
            let edge = self.func.edges(block)[index];
            let mut added =
                self.params.of(edge.target).map(|(variable, _)| self.variables[variable].current).peekable();
            if added.peek().is_some() {
                let args: ValueList = self.func.edge_args(edge).iter().copied().chain(added).collect();
                self.func.set_edge_args(block, index, &args);
            }
        }
    }
}
