//! Keeps derived pointers from living across safepoints.
//!
//! Such a pointer, and each derived pointer that it is made from, is taken apart into a base and an integer offset,
//! and is put together again where it is used. A merge, a select or an operation on a vector or aggregate becomes two:
//! one on bases and one on offsets.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};

use super::implicit::{recorded_values, set_listed_roots};
use super::references::{Derivations, address_bits, broadcast, holds_references, reference_members};
use crate::analysis::ControlFlow;
use crate::error::{Error, Result};
use crate::ir::{Block, Builder, Function, Intrinsic, Module, Opcode, Type, Types, Value};
use crate::transform::edit::{Cursor, ValueList, blocks_of, for_each_edge_arg, home, replace_inst};
use crate::transform::epochs::{Epoch, Epochs};

/// `base + index * scale + constant`. Only a scalar has a scale or a constant, which suit addressing modes.
#[derive(Clone, Copy)]
struct Parts {
    base: Value,
    index: Option<(Value, u64)>,
    constant: i64,
}

impl Parts {
    fn new(base: Value, offset: Option<Value>) -> Self {
        Parts { base, index: offset.map(|offset| (offset, 1)), constant: 0 }
    }
}

struct Rewriter<'a> {
    module: &'a Module,
    func: &'a mut Function,
    flow: &'a ControlFlow,
    epochs: Epochs,
    /// The pointers to take apart.
    split: EntitySet<Value>,
    parts: SecondaryMap<Value, Option<Parts>>,
    offsets: SecondaryMap<Value, PackedOption<Value>>,
    /// Where each pointer was last put together.
    recomputed: SecondaryMap<Value, Option<(Value, Block, Epoch)>>,
    /// The last safepoint that listed each value.
    listed_by: SecondaryMap<Value, PackedOption<Value>>,
}

/// Also lists the references in each safepoint's recorded state, and answers `gc.get.pointer.base` and `.offset`.
/// Returns whether any pointer was taken apart.
pub fn recompute_derived(
    module: &Module,
    func: &mut Function,
    flow: &ControlFlow,
    derivations: &Derivations,
) -> Result<bool> {
    let epochs = Epochs::find(func, flow, |inst| func.safepoint(inst).is_some());
    let needed = find_needed(module, func, &epochs, derivations)?;
    let changes = !needed.is_empty();
    let split = derivations.sources.closure_within(needed, |value| derivations.is_derived(value));
    let (parts, offsets, recomputed, listed_by) = Default::default();
    let mut rewriter = Rewriter { module, func, flow, epochs, split, parts, offsets, recomputed, listed_by };
    let order = blocks_of(flow.dominators.preorder());
    if changes {
        order.clone().for_each(|block| rewriter.take_apart_block(block));
    }
    order.clone().for_each(|block| rewriter.rewrite_uses(block));
    if changes {
        order.for_each(|block| rewriter.remove_originals(block));
    }
    Ok(changes)
}

fn asks_for_parts(func: &Function, inst: Value) -> bool {
    matches!(func.intrinsic(inst), Some(Intrinsic::GcPointerBase | Intrinsic::GcPointerOffset))
}

/// The derived pointers that are used after a safepoint, or whose base somebody wants.
fn find_needed(module: &Module, func: &Function, epochs: &Epochs, derivations: &Derivations) -> Result<Vec<Value>> {
    let mut needed = Vec::new();
    for block in func.blocks() {
        for inst in func.insts(block) {
            let is_stale = |&&operand: &&Value| {
                derivations.is_derived(operand)
                    && (epochs.defining(operand) != epochs.reading(inst) || asks_for_parts(func, inst))
            };
            needed.extend(func.operands(inst).iter().filter(is_stale));
            needed.extend(recorded_values(func, inst).iter().filter(|&&value| derivations.is_derived(value)));
            if func.opcode(inst) == Opcode::VaArg
                && epochs.reading(inst) != Epoch::FIRST
                && holds_references(&module.types, func.ty(inst))
            {
                return Err(Error::at(func.span(inst), "`va_arg` reads a reference that a safepoint may have moved")
                    .help("read variadic references before the first call"));
            }
        }
        let (last, leaving) = (func.terminator(block), epochs.leaving(func, block));
        for_each_edge_arg(func, block, |param, arg| {
            if derivations.is_derived(arg) && epochs.defining(arg) != leaving {
                // Nothing can be computed between an invoke and its edges.
                needed.push(if epochs.reading(last) == leaving { arg } else { param });
            }
        });
    }
    Ok(needed)
}

/// `ty` with an `i64` for each reference.
fn offset_type(types: &Types, ty: Type) -> Type {
    if ty.is_reference() {
        return ty.with_scalar(Type::I64);
    }
    let mirrored = match (types.as_array(ty), types.as_struct(ty)) {
        _ if !holds_references(types, ty) => Ok(ty),
        (Some((element, len)), _) => types.array(offset_type(types, element), len),
        (_, Some(structure)) => {
            let fields: Vec<Type> = structure.fields.iter().map(|&field| offset_type(types, field)).collect();
            types.structure(&fields, structure.packed)
        }
        _ => Ok(ty),
    };
    mirrored.expect("it is as large and as deep as the original")
}

impl Rewriter<'_> {
    fn parts(&self, value: Value) -> Parts {
        self.parts[value].unwrap_or(Parts::new(value, None))
    }

    fn take_apart_block(&mut self, block: Block) {
        for position in 0..self.func.params(block).len() {
            let param = self.func.params(block)[position];
            if self.split.contains(param) {
                let types = [self.func.ty(param), offset_type(&self.module.types, self.func.ty(param))];
                let [base, offset] = types.map(|ty| self.func.create(Opcode::Param, ty, &[], 0));
                self.parts[param] = Some(Parts::new(base, Some(offset)));
                self.offsets[param] = offset.into();
            }
        }
        let mut cursor = Cursor::new(self.func, block);
        while let Some(inst) = cursor.advance(self.func) {
            if self.split.contains(inst) {
                self.parts[inst] = Some(match (self.func.opcode(inst), self.func.intrinsic(inst)) {
                    (Opcode::GetElementPtr, _) => self.take_apart_address(inst),
                    (_, Some(Intrinsic::PtrMask)) => self.take_apart_mask(inst),
                    (_, Some(_)) => self.parts(self.func.call_args(inst)[0]),
                    _ => self.mirror(inst),
                });
            }
        }
    }

    fn take_apart_address(&mut self, gep: Value) -> Parts {
        let (address, ty) = (self.func.gep_address(&self.module.types, gep), self.func.ty(gep));
        let from = self.parts(address.base);
        let constant = from.constant.wrapping_add(address.offset);
        let terms: Vec<(Value, u64)> = from.index.into_iter().chain(address.terms).collect();
        let mut builder = Builder::before(self.module, self.func, gep);
        if ty.is_vector() {
            let offset = sum(&mut builder, ty, &terms, constant);
            return Parts::new(broadcast(&mut builder, from.base, ty), Some(offset));
        }
        let index = if terms.len() > 1 { Some((sum(&mut builder, ty, &terms, 0), 1)) } else { terms.first().copied() };
        Parts { base: from.base, index, constant }
    }

    /// The offset holds from here on, wherever the object goes, as a mask is meant to clear bits below its alignment.
    fn take_apart_mask(&mut self, call: Value) -> Parts {
        let [_, pointer, mask] = self.func.operand_array(call);
        let (base, offset) = (self.parts(pointer).base, self.offset(pointer));
        let mut builder = Builder::before(self.module, self.func, call);
        let start = address_bits(&mut builder, base);
        let address = builder.binary(Opcode::Add, start, offset);
        let masked = builder.binary(Opcode::And, address, mask);
        Parts::new(base, Some(builder.binary(Opcode::Sub, masked, start)))
    }

    /// Repeats an operation that only moves references around, on their bases and on their offsets.
    fn mirror(&mut self, inst: Value) -> Parts {
        let (mut bases, mut offsets) = (ValueList::new(), ValueList::new());
        for operand in ValueList::from(self.func.operands(inst)) {
            let holds = holds_references(&self.module.types, self.func.ty(operand));
            bases.push(self.parts(operand).base);
            offsets.push(if holds { self.offset(operand) } else { operand });
        }
        let (opcode, ty) = (self.func.opcode(inst), self.func.ty(inst));
        let mut builder = Builder::before(self.module, self.func, inst);
        let base = match bases[..] {
            [_, one, other] if opcode == Opcode::Select && one == other => one,
            _ => builder.inst(opcode, ty, &bases, 0),
        };
        Parts::new(base, Some(builder.inst(opcode, offset_type(&self.module.types, ty), &offsets, 0)))
    }

    /// The whole offset as one value, which is computed where the pointer was.
    fn offset(&mut self, value: Value) -> Value {
        if let Some(offset) = self.offsets[value].expand() {
            return offset;
        }
        let (parts, ty) = (self.parts(value), self.func.ty(value));
        let offset = match parts.index {
            None if parts.constant == 0 => self.func.zero(offset_type(&self.module.types, ty)),
            Some((offset, _)) if !ty.is_ptr() => offset,
            index => sum(&mut Builder::before(self.module, self.func, value), ty, index.as_slice(), parts.constant),
        };
        self.offsets[value] = offset.into();
        offset
    }

    fn rewrite_uses(&mut self, block: Block) {
        let mut cursor = Cursor::new(self.func, block);
        while let Some(inst) = cursor.advance(self.func) {
            if !self.epochs.knows(inst) || self.split.contains(inst) {
                continue;
            }
            if asks_for_parts(self.func, inst) {
                let pointer = self.func.call_args(inst)[0];
                let answer = if self.func.ty(inst).is_int() { self.offset(pointer) } else { self.parts(pointer).base };
                replace_inst(self.func, inst, answer);
                continue;
            }
            self.list_recorded_references(inst);
            let reads_no_reference = self.func.opcode(inst) == Opcode::ExtractValue
                && !holds_references(&self.module.types, self.func.ty(inst));
            for position in 0..self.func.operands(inst).len() {
                let operand = self.func.operands(inst)[position];
                let new = if reads_no_reference { self.parts(operand).base } else { self.available(operand, inst) };
                self.func.operands_mut(inst)[position] = new;
            }
        }
        (0..self.func.edges(block).len()).for_each(|index| self.rewrite_edge(block, index));
    }

    fn list_recorded_references(&mut self, call: Value) {
        let is_reference = |&value: &Value| self.func.ty(value).is_reference();
        let recorded: ValueList = recorded_values(self.func, call).iter().copied().filter(is_reference).collect();
        if recorded.is_empty() {
            return;
        }
        let (mut pairs, allocas) = (self.func.listed_pairs(call).to_vec(), self.func.listed_allocas(call).to_vec());
        pairs.iter().for_each(|&[_, derived]| self.listed_by[derived] = call.into());
        for value in recorded {
            if std::mem::replace(&mut self.listed_by[value], call.into()) != call.into() {
                pairs.push([self.parts(value).base, value]);
            }
        }
        set_listed_roots(self.func, call, &pairs, &allocas);
    }

    fn rewrite_edge(&mut self, block: Block, index: usize) {
        let (edge, last) = (self.func.edges(block)[index], self.func.terminator(block));
        let mut args = ValueList::new();
        for position in 0..self.func.edge_args(edge).len() {
            let arg = self.func.edge_args(edge)[position];
            if self.split.contains(self.func.params(edge.target)[position]) {
                args.extend([self.parts(arg).base, self.offset(arg)]);
            } else {
                args.push(self.available(arg, last));
            }
        }
        self.func.set_edge_args(block, index, &args);
    }

    /// A value equal to `value` that `user` may read.
    #[inline]
    fn available(&mut self, value: Value, user: Value) -> Value {
        let Some(parts) = self.parts[value] else { return value };
        let (block, epoch) = (home(self.func, user), self.epochs.reading(user));
        let still_holds = |&(_, place, time): &(Value, Block, Epoch)| {
            time == epoch && self.flow.dominators.dominates(place.as_u32(), block.as_u32())
        };
        if let Some((pointer, ..)) = self.recomputed[value].filter(still_holds) {
            return pointer;
        }
        let pointer = put_together(&mut Builder::before(self.module, self.func, user), parts);
        self.recomputed[value] = Some((pointer, block, epoch));
        pointer
    }

    fn remove_originals(&mut self, block: Block) {
        let mut params = ValueList::new();
        for &param in self.func.params(block) {
            match self.parts[param] {
                Some(parts) => params.extend([parts.base, self.offsets[param].unwrap()]),
                None => params.push(param),
            }
        }
        self.func.set_params(block, &params);
        let mut cursor = Cursor::new(self.func, block);
        while let Some(inst) = cursor.advance(self.func) {
            if self.split.contains(inst) {
                self.func.remove(inst);
            }
        }
    }
}

/// `constant + sum(index * scale)`, in an `i64` for each lane of `shape`.
fn sum(builder: &mut Builder, shape: Type, terms: &[(Value, u64)], constant: i64) -> Value {
    let ty = shape.with_scalar(Type::I64);
    let mut addends = ValueList::new();
    for &(index, scale) in terms {
        let index = broadcast(builder, index, shape);
        let resize = if builder.func.ty(index).scalar_bits() < 64 { Opcode::SExt } else { Opcode::Trunc };
        let index = builder.cast(resize, index, ty);
        let (opcode, factor) =
            if scale.is_power_of_two() { (Opcode::Shl, scale.ilog2().into()) } else { (Opcode::Mul, scale) };
        let factor = builder.func.int(ty, factor as i64);
        addends.push(if scale == 1 { index } else { builder.binary(opcode, index, factor) });
    }
    if constant != 0 || addends.is_empty() {
        addends.push(builder.func.int(ty, constant));
    }
    addends[1..].iter().fold(addends[0], |total, &addend| builder.binary(Opcode::Add, total, addend))
}

fn put_together(builder: &mut Builder, parts: Parts) -> Value {
    let (types, ty) = (&builder.module.types, builder.func.ty(parts.base));
    let indexed = match parts.index {
        None => parts.base,
        Some((offsets, _)) if ty.is_aggregate() => {
            reference_members(types, ty).fold(parts.base, |whole, (index, ..)| {
                let [base, offset] = [parts.base, offsets].map(|aggregate| builder.extract_value(aggregate, index));
                let member = put_together(builder, Parts::new(base, Some(offset)));
                builder.insert_value(whole, member, index)
            })
        }
        Some((index, scale)) => {
            let step = types.array(Type::I8, scale).expect("the scale is the size of a type");
            builder.inst(Opcode::GetElementPtr, ty, &[parts.base, index], step.to_bits().into())
        }
    };
    builder.ptr_offset(indexed, parts.constant)
}
