//! Reduces a function of the IR to the graph: values are split into parts that fit registers, and each instruction
//! becomes operations on them.
//!
//! An integer narrower than its register has undefined upper bits, which are put right where they would matter. Only
//! an `i1` is always 0 or 1.

mod assembly;
mod atomic;
mod bit_loops;
mod blocks;
mod branch;
mod call;
mod constant;
mod double_double;
mod entry;
mod exception;
mod float;
mod format;
mod half;
mod idioms;
mod indirect;
mod integer;
mod intrinsic;
mod maths;
mod memory;
mod parts;
mod profiling;
mod record;
mod saturate;
mod signature;
mod soft_quad;
mod stack;
mod steps;
mod switch;
mod variadic;
mod vast;
mod vector;
mod wide;

use std::ops::{Deref, DerefMut};

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::Options;
use super::build::{Builder, Parts};
use super::graph::Id;
use crate::analysis::{ControlFlow, refill};
use crate::error::Result;
use crate::ir::{Block, Flags, Function, Opcode, Type, Value};
use crate::mir::PointerKind;
use crate::target::{MBlock, Op, Ty};

/// The legaliser's buffers, which serve function after function.
#[derive(Default)]
pub struct Scratch {
    /// By IR value: its one node, or `SEVERAL` plus an index into `part_lists`.
    values: Vec<u32>,
    /// Lists of parts, each after its length.
    part_lists: Vec<Id>,
    /// By IR value, saturating. An argument of an edge counts as having the most.
    uses: Vec<u8>,
    /// Instructions of the current block that are yet to be lowered.
    delayed: Vec<Value>,
    /// By IR block, once an edge leads to it.
    blocks: Vec<Option<MBlock>>,
}

const SEVERAL: u32 = 1 << 31;

struct Legaliser<'a> {
    builder: Builder<'a>,
    func: &'a Function,
    flow: &'a ControlFlow,
    options: &'a Options,
    tables: &'a mut Scratch,
    /// The IR block that is being lowered.
    source: Block,
    entry: entry::Entry,
    dispatch: indirect::Dispatch,
    /// Constants that are to hold the size of the outgoing area, once that is known.
    outgoing_size_uses: Vec<Id>,
    /// For wide structs, the part after each field's last.
    field_ends: FxHashMap<Type, Vec<usize>>,
}

impl<'a> Deref for Legaliser<'a> {
    type Target = Builder<'a>;

    #[inline]
    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl DerefMut for Legaliser<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

pub fn legalise<'a>(
    builder: Builder<'a>,
    func: &'a Function,
    flow: &'a ControlFlow,
    options: &'a Options,
    tables: &'a mut Scratch,
) -> Result<()> {
    refill(&mut tables.values, func.value_count(), 0);
    refill(&mut tables.blocks, func.block_count(), None);
    tables.part_lists.clear();
    count_uses(func, &mut tables.uses);
    let (entry, dispatch, outgoing_size_uses, field_ends) = Default::default();
    let mut this = Legaliser {
        builder,
        func,
        flow,
        options,
        tables,
        source: Block::ENTRY,
        entry,
        dispatch,
        outgoing_size_uses,
        field_ends,
    };
    this.machine_block(Block::ENTRY);
    this.plan_dispatch();
    for &block in flow.graph.reverse_postorder() {
        this.lower_block(Block::from_u32(block))?;
    }
    this.finish_frame();
    Ok(())
}

fn count_uses(func: &Function, uses: &mut Vec<u8>) {
    refill(uses, func.value_count(), 0);
    let mut count = |values: &[Value], weight: u8| {
        values.iter().for_each(|value| uses[value.index()] = uses[value.index()].saturating_add(weight));
    };
    for block in func.blocks() {
        func.insts(block).for_each(|inst| count(func.operands(inst), 1));
        func.edges(block).iter().for_each(|&edge| count(func.edge_args(edge), u8::MAX));
    }
}

impl Legaliser<'_> {
    fn lower_block(&mut self, block: Block) -> Result<()> {
        // A block without successors may have lost its edges, to a tail call or an exhaustive switch.
        let Some(machine_block) = self.tables.blocks[block.index()] else { return Ok(()) };
        self.source = block;
        self.start_block(machine_block);
        if block == Block::ENTRY {
            self.receive_arguments();
            if let Some(refusal) = self.refusal.take() {
                return Err(refusal.or_at(self.module.global(self.func.id).span));
            }
        }
        self.define_params(block);
        self.tables.delayed.clear();
        for inst in self.func.insts(block) {
            if self.delay_step(inst) {
                continue;
            }
            self.origin = inst.as_u32();
            let goes_on = self.lower(inst);
            if let Some(refusal) = self.refusal.take() {
                return Err(refusal.or_at(self.func.span(inst)));
            }
            if !goes_on {
                break;
            }
        }
        Ok(())
    }

    #[inline]
    fn is_used_once(&self, value: Value) -> bool {
        self.tables.uses[value.index()] == 1
    }

    /// The node of a value that has just one part.
    #[inline]
    fn one(&mut self, value: Value) -> Id {
        match self.tables.values[value.index()] {
            0 if self.func.opcode(value) == Opcode::Int => self.small_integer(value),
            0 => self.constant_parts(value)[0],
            entry if entry & SEVERAL == 0 => Id::from_u32(entry),
            entry => self.tables.part_lists[(entry - SEVERAL) as usize + 1],
        }
    }

    #[inline]
    fn parts(&mut self, value: Value) -> Parts {
        match self.tables.values[value.index()] {
            0 => self.constant_parts(value),
            entry if entry & SEVERAL == 0 => [Id::from_u32(entry)].into(),
            entry => Parts::from(self.tables.part_list(entry)),
        }
    }

    #[inline]
    fn define(&mut self, value: Value, parts: &[Id]) {
        self.tables.values[value.index()] = match parts {
            [one] => one.as_u32(),
            _ => {
                let lists = &mut self.tables.part_lists;
                let start = lists.len() as u32;
                lists.push(Id::new(parts.len()));
                lists.extend_from_slice(parts);
                SEVERAL + start
            }
        };
    }

    /// Defines a value, and marks its references. Nodes from `first_new` on were made for it.
    #[inline]
    fn define_tracked(&mut self, value: Value, mut parts: Parts, first_new: Id) {
        if self.func.is_managed && self.module.types.has_foreign_pointers(self.func.ty(value)) {
            let is_derived = self.func.opcode(value) == Opcode::GetElementPtr;
            let kind = if is_derived { PointerKind::Derived } else { PointerKind::Reference };
            self.mark_references(self.func.ty(value), &mut parts, kind, first_new);
        }
        self.define(value, &parts);
    }

    fn mark_references(&mut self, ty: Type, parts: &mut [Id], kind: PointerKind, first_new: Id) {
        let mut rest = parts;
        for leaf in self.leaves(ty) {
            let own;
            (own, rest) = rest.split_at_mut(self.part_count(leaf.ty));
            for part in own.iter_mut().filter(|_| leaf.ty.is_reference()) {
                // The collector would follow whatever its register held.
                if self.graph[*part].op == Op::Undefined {
                    *part = self.builder.constant_bits(self.builder.ty(*part), 0);
                }
                if !self.graph[*part].floats && self.graph[*part].pointer == PointerKind::Untracked {
                    // An older node is an integer to its other users.
                    if *part < first_new {
                        *part = self.opaque_copy(*part);
                    }
                    self.graph[*part].pointer = kind;
                }
            }
        }
    }

    /// Lowers an instruction, and says whether the block goes on after it.
    #[inline]
    fn lower(&mut self, inst: Value) -> bool {
        let first_new = self.graph.nodes.next_key();
        let opcode = self.func.opcode(inst);
        self.mir.has_volatile_accesses |=
            matches!(opcode, Opcode::Load | Opcode::Store) && self.func.memory_access(inst).volatile;
        if let Some(word) = self.lower_word(opcode, inst) {
            self.define(inst, &[word]);
            return true;
        }
        let parts = match opcode {
            Opcode::Load => self.lower_load(inst),
            Opcode::Store => return self.lower_store(inst),
            Opcode::Call if self.options.optimise => match self.lower_known_call(inst) {
                Some(result) => [result].into(),
                None => return self.lower_call(inst),
            },
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => return self.lower_call(inst),
            Opcode::InsertValue | Opcode::InsertElement if self.insert_in_place(inst) => return true,
            Opcode::Alloca => [self.lower_alloca(inst)].into(),
            Opcode::AtomicRmw => self.lower_atomic_update(inst),
            Opcode::CmpXchg => self.lower_compare_exchange(inst),
            Opcode::Fence => self.lower_fence(inst),
            Opcode::VaArg => self.lower_va_arg(inst),
            Opcode::LandingPad => self.lower_landing_pad(inst),
            opcode if opcode.is_terminator() => {
                self.lower_terminator(inst);
                return false;
            }
            _ => self.lower_pure(inst),
        };
        self.define_tracked(inst, parts, first_new);
        true
    }

    /// A short cut past the lists of parts, for the commonest instructions on untracked values of one whole register.
    #[inline]
    fn lower_word(&mut self, opcode: Opcode, inst: Value) -> Option<Id> {
        let func = self.func;
        let whole_register = |ty: Type| match ty {
            Type::I32 => Some(Ty::I32),
            Type::I64 | Type::PTR => Some(Ty::I64),
            _ => None,
        };
        match opcode {
            Opcode::GetElementPtr if func.ty(inst) == Type::PTR => Some(self.lower_address(inst)),
            Opcode::Load => {
                let ty = whole_register(func.ty(inst)).filter(|_| func.memory_access(inst).is_plain())?;
                let address = self.accessed(func.operand(inst));
                Some(self.load(ty, address))
            }
            Opcode::ICmp => {
                let [left, right] = func.operand_array(inst);
                whole_register(func.ty(left)).filter(|_| func.opcode(left) != Opcode::Call)?;
                let (left, right) = (self.one(left), self.one(right));
                Some(self.set_if(integer::condition_of(func.int_predicate(inst)), left, right))
            }
            _ => None,
        }
    }

    /// An instruction or a constant expression whose result depends on its operands alone.
    fn lower_pure(&mut self, inst: Value) -> Parts {
        let func = self.func;
        let (opcode, ty, first) = (func.opcode(inst), func.ty(inst), func.operand(inst));
        match opcode {
            Opcode::ExtractValue => self.extract_member(inst),
            Opcode::InsertValue => self.insert_member(inst),
            Opcode::Freeze => self.freeze(first),
            Opcode::Select if !func.ty(first).is_vector() => self.lower_select(inst),
            _ if ty.is_vector() || func.ty(first).is_vector() => self.lower_vector(inst),
            Opcode::GetElementPtr => [self.lower_address(inst)].into(),
            Opcode::SExt if self.is_used_once(first) && func.opcode(first) == Opcode::Load => {
                self.extend_load(inst, true)
            }
            Opcode::ZExt if self.is_used_once(first) && func.opcode(first) == Opcode::Load => {
                self.extend_load(inst, self.prefers_signed(inst))
            }
            _ => {
                if opcode == Opcode::ICmp
                    && let Some(outcome) = self.compare_population(inst)
                {
                    return [outcome].into();
                }
                let left = self.parts(first);
                let right = func.operands(inst).get(1).map_or_else(Parts::new, |&second| self.parts(second));
                self.scalar_operation(inst, &left, &right)
            }
        }
    }

    /// Whether a `zext` may as well extend the sign, and the target does that for less.
    #[inline]
    fn prefers_signed(&self, zext: Value) -> bool {
        self.cheaper_extension() == Op::Sext
            && self.func.flags(zext).intersects(Flags::NNEG)
            && self.func.ty(self.func.operand(zext)) == Type::I32
    }

    /// Does what a unary or binary instruction does, on scalars or on one lane.
    #[inline]
    fn scalar_operation(&mut self, inst: Value, left: &[Id], right: &[Id]) -> Parts {
        let func = self.func;
        let (opcode, ty, operand) = (func.opcode(inst), func.ty(inst).scalar(), func.ty(func.operand(inst)).scalar());
        match opcode {
            Opcode::ICmp => [self.compare_integers(func.int_predicate(inst), operand, left, right)].into(),
            Opcode::FCmp => [self.compare_reals(func.float_predicate(inst), operand, left, right)].into(),
            Opcode::FNeg => self.negate_float(ty, left),
            Opcode::ZExt if self.prefers_signed(inst) => self.cast(Opcode::SExt, operand, ty, left),
            _ if opcode.is_cast() => self.cast(opcode, operand, ty, left),
            _ if opcode.is_float_binary() => self.float_binary(opcode, ty, left, right),
            // An addition can be part of an address.
            Opcode::Or
                if func.flags(inst).intersects(Flags::DISJOINT) && ty.bits() >= 32 && self.graph[right[0]].floats =>
            {
                self.integer_binary(Opcode::Add, ty, left, right)
            }
            _ => self.integer_binary(opcode, ty, left, right),
        }
    }

    fn lower_select(&mut self, inst: Value) -> Parts {
        let [condition, if_true, if_false] = self.func.operand_array(inst);
        let (condition, if_true, if_false) = (self.one(condition), self.parts(if_true), self.parts(if_false));
        if self.func.ty(inst) == Type::I1 {
            return [self.choose_boolean(condition, if_true[0], if_false[0])].into();
        }
        let test = self.test(condition);
        self.choose_parts(test, &if_true, &if_false)
    }

    /// An undefined value could differ from use to use.
    fn freeze(&mut self, value: Value) -> Parts {
        let mut parts = self.parts(value);
        for part in &mut parts {
            if self.graph[*part].op == Op::Undefined {
                *part = self.builder.constant_bits(self.builder.ty(*part), 0);
            }
        }
        parts
    }

    /// Refuses the instruction, and gives something of its type to go on with.
    fn unsupported(&mut self, what: &str, ty: Type) -> Parts {
        self.refuse(format!("{what} is not supported"));
        self.undefined_parts(ty)
    }
}
