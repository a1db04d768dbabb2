//! Turns allocas that are only loaded and stored whole into SSA values: LLVM's `mem2reg`.
//!
//! No liveness is computed. Parameters go where stores meet, but only below a store that precedes every access, which
//! is where a variable's scope begins. The few that nobody reads are left to the removal of dead code.

use std::cell::RefCell;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};

use super::calls::is_lifetime_marker;
use super::edit::{Cursor, ValueList, blocks_of, replace_inst};
use super::frontier::Frontiers;
use super::lists::Lists;
use super::objects::Objects;
use crate::analysis::{ControlFlow, Dominators, Node, refill};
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
    tables: &'a mut Tables,
}

#[derive(Default)]
struct Tables {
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
    /// For each block on the path from the entry, the length of the history before it.
    marks: Vec<usize>,
    /// The variables that may need parameters, each with the least depth at which it does.
    reassigned: Vec<(u32, Variable)>,
    frontiers: Frontiers,
}

thread_local! {
    /// Allocating them would take a twentieth of the time in which the JIT compiles a small function.
    static TABLES: RefCell<Tables> = RefCell::default();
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
    TABLES.with_borrow_mut(|tables| {
        tables.reset(func);
        let mut promotion = Promotion { func, tables };
        allocas.iter().for_each(|&alloca| promotion.add_variable(alloca));
        promotion.take_declarations();
        promotion.find_accesses(&flow.dominators);
        promotion.place_params(flow);
        promotion.rename(&flow.dominators);
    });
    for &alloca in allocas {
        if func.block_of(alloca).is_some() {
            func.remove(alloca);
        }
    }
    func.apply_replacements();
}

impl Tables {
    fn reset(&mut self, func: &Function) {
        refill(&mut self.variable_of, func.value_count(), None.into());
        self.variables.clear();
        self.stores.clear();
        self.params.clear();
        self.declarations.clear();
        self.history.clear();
        self.marks.clear();
        self.reassigned.clear();
    }
}

impl Promotion<'_> {
    fn add_variable(&mut self, alloca: Value) {
        let ty = self.func.alloca(alloca).ty;
        let data = VariableData { alloca, ty, scope: None, starts_with_store: false, current: self.func.undef(ty) };
        self.tables.variable_of[alloca.index()] = self.tables.variables.push(data).into();
    }

    fn take_declarations(&mut self) {
        self.func.debug_records.retain(|&record| {
            let (DebugRecordKind::Declare, DebugValue::Local(address)) = (record.kind, record.value) else {
                return true;
            };
            self.tables.variable_of[address.index()]
                .map(|variable| self.tables.declarations.push(variable, record))
                .is_none()
        });
    }

    /// Gives a variable a new value. A debugger shows it from `before` on, if that is given.
    fn assign(&mut self, variable: Variable, value: Value, before: Option<Value>) {
        self.tables.history.push((variable, std::mem::replace(&mut self.tables.variables[variable].current, value)));
        let (kind, value) = (DebugRecordKind::Promoted, DebugValue::Local(value));
        let records = self
            .tables
            .declarations
            .of(variable)
            .filter_map(|it| Some(DebugRecord { kind, value, before: before?, ..it }));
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
        self.tables.variable_of.get(address.index())?.expand()
    }

    /// The end of a lifetime is no access: nothing may read what it leaves.
    fn find_accesses(&mut self, dominators: &Dominators) {
        for &node in dominators.preorder() {
            for inst in self.func.insts(Block::from_u32(node)) {
                let Some(variable) = self.accessed(inst).filter(|_| !self.ends_lifetime(inst)) else { continue };
                let (data, is_store) = (&mut self.tables.variables[variable], self.func.opcode(inst) != Opcode::Load);
                match data.scope {
                    None => (data.scope, data.starts_with_store) = (Some(node), is_store),
                    Some(scope) if dominators.dominates(scope, node) => {}
                    Some(scope) => {
                        (data.scope, data.starts_with_store) = (Some(dominators.common_dominator(scope, node)), false);
                    }
                }
                if is_store && self.tables.stores.of(variable).next() != Some(node) {
                    self.tables.stores.push(variable, node);
                }
            }
        }
    }

    fn ends_lifetime(&self, inst: Value) -> bool {
        self.func.intrinsic(inst) == Some(Intrinsic::LifetimeEnd)
    }

    fn place_params(&mut self, flow: &ControlFlow) {
        let Tables { variables, stores, params, reassigned, frontiers, .. } = &mut *self.tables;
        let stores_from =
            |variable, shallowest| stores.of(variable).filter(move |&node| flow.dominators.depth(node) >= shallowest);
        reassigned.extend(variables.iter().filter_map(|(variable, data)| {
            let shallowest = if data.starts_with_store { flow.dominators.depth(data.scope?) + 1 } else { 1 };
            stores_from(variable, shallowest).next().map(|_| (shallowest, variable))
        }));
        if reassigned.is_empty() {
            return;
        }
        reassigned.sort_by_key(|&(shallowest, _)| shallowest);
        frontiers.prepare(flow);
        for (shallowest, variable) in reassigned.drain(..) {
            let (ty, span) = (variables[variable].ty, self.func.span(variables[variable].alloca));
            for block in blocks_of(frontiers.merges(&flow.dominators, stores_from(variable, shallowest), shallowest)) {
                let param = self.func.create(Opcode::Param, ty, &[], 0);
                self.func.set_span(param, span);
                params.push(block, (variable, param));
            }
        }
    }

    fn rename(&mut self, dominators: &Dominators) {
        for &node in dominators.preorder() {
            let depth = dominators.depth(node) as usize;
            if let Some(&mark) = self.tables.marks.get(depth) {
                for (variable, value) in self.tables.history.drain(mark..).rev() {
                    self.tables.variables[variable].current = value;
                }
            }
            self.tables.marks.truncate(depth);
            self.tables.marks.push(self.tables.history.len());
            self.rename_block(Block::from_u32(node));
            self.extend_edges(Block::from_u32(node));
        }
    }

    fn rename_block(&mut self, block: Block) {
        for (variable, param) in self.tables.params.of(block).collect::<smallvec::SmallVec<_, 8>>() {
            self.func.append_param(block, param);
            self.assign(variable, param, self.func.first_inst(block));
        }
        let mut cursor = Cursor::new(self.func, block);
        while let Some(inst) = cursor.advance(self.func) {
            let Some(variable) = self.accessed(inst) else { continue };
            let value = match self.func.opcode(inst) {
                Opcode::Load => {
                    replace_inst(self.func, inst, self.tables.variables[variable].current);
                    continue;
                }
                Opcode::Store => self.func.operands(inst)[1],
                _ => self.func.undef(self.tables.variables[variable].ty),
            };
            self.assign(variable, value, Some(inst).filter(|&inst| self.func.opcode(inst) == Opcode::Store));
            self.func.remove(inst);
        }
    }

    fn extend_edges(&mut self, block: Block) {
        for index in 0..self.func.edges(block).len() {
            let edge = self.func.edges(block)[index];
            let mut added = self
                .tables
                .params
                .of(edge.target)
                .map(|(variable, _)| self.tables.variables[variable].current)
                .peekable();
            if added.peek().is_some() {
                let args: ValueList = self.func.edge_args(edge).iter().copied().chain(added).collect();
                self.func.set_edge_args(block, index, &args);
            }
        }
    }
}
