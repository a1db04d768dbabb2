//! What a coroutine's frame holds, where, and how the code gets to it.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};

use super::lifetimes::Lifetimes;
use super::shape::Shape;
use super::{HEADER, Storage};
use crate::analysis::{ControlFlow, Dominators};
use crate::error::{Error, Result};
use crate::ir::{Align, Builder, Function, Intrinsic, Module, Opcode, Type, Value};
use crate::transform::calls::{copy_memory, is_lifetime_marker};
use crate::transform::demote::{Slots, demote_uses};
use crate::transform::edit::{ValueList, add_slot, all_insts, following, for_each_edge_arg, home};
use crate::transform::epochs::{Epoch, Epochs};
use crate::transform::gc::Strategy;
use crate::transform::gc::references::holds_references;
use crate::transform::objects::{Exposure, Object, Objects};

/// How many slots an alloca tries to share before it takes its own.
const MOST_TRIES: usize = 16;

/// The type of the number of the suspend that a coroutine is at.
pub const INDEX: Type = Type::I32;

#[derive(Clone, Copy)]
struct Field {
    offset: u64,
    /// Set if the frame itself is less aligned, so that the object's place has to be worked out at run time.
    realign: Option<Align>,
}

pub struct Frame {
    pub size: u64,
    pub align: Align,
    pub index_offset: u64,
    epochs: Epochs,
    /// Values that are read after a suspend, with their places.
    spills: Vec<(Value, Field)>,
    allocas: Vec<(Value, Field)>,
    /// What the memory is aligned to, if the coroutine has no say in it.
    given_align: Option<Align>,
}

impl Frame {
    /// `body` is the coroutine without what only its ramp runs, and `flow` has its dominators.
    pub fn plan(
        module: &Module,
        ramp: &Function,
        body: &Function,
        flow: &ControlFlow,
        shape: &Shape,
        storage: Storage,
    ) -> Result<Frame> {
        let epochs = Epochs::find(body, flow, |inst| body.intrinsic(inst) == Some(Intrinsic::CoroSuspend));
        let chooses_align =
            storage == Storage::Caller || all_insts(ramp).any(|it| ramp.intrinsic(it) == Some(Intrinsic::CoroAlign));
        let (spills, allocas, given_align) = (Vec::new(), Vec::new(), (!chooses_align).then_some(shape.align));
        let mut frame =
            Frame { size: HEADER, align: Align::covering(8), index_offset: 0, epochs, spills, allocas, given_align };
        let objects = Objects::find(module, body);
        let crossing = frame.crossing_values(body, &objects, shape);
        if let Some(promise) = shape.promise {
            check_storable(module, body, promise)?;
            let align = body.alloca(promise).align;
            let field = frame.reserve_at(body.alloca_size(&module.types, promise).unwrap_or(0), align);
            frame.allocas.push((promise, field));
        }
        let lifetimes = Lifetimes::find(body, objects.all.iter().map(|object| object.alloca));
        let ramp_only = used_only_by_ramp(module, ramp, body);
        let is_kept = |object: &&Object| match object.alloca {
            alloca if Some(alloca) == shape.promise => false,
            alloca if crossing.contains(alloca) => {
                !lifetimes.bounded.contains(alloca) || lifetimes.suspended.contains(alloca)
            }
            alloca if object.exposure <= Exposure::Pinned || ramp_only.contains(alloca) => false,
            alloca if lifetimes.bounded.contains(alloca) => lifetimes.suspended.contains(alloca),
            alloca => body.as_uint(body.operand(alloca)).is_some(),
        };
        let kept: Vec<Object> = objects.all.iter().filter(is_kept).copied().collect();
        kept.iter().try_for_each(|object| check_storable(module, body, object.alloca))?;
        frame.place_allocas(body, kept, &lifetimes);
        let values = (0..body.value_count()).map(Value::new);
        frame.place_spills(
            module,
            body,
            values.filter(|&it| crossing.contains(it) && body.opcode(it) != Opcode::Alloca).collect(),
        )?;
        frame.index_offset = frame.reserve(4, Align::covering(4)).offset;
        frame.size = frame.align.round_up(frame.size);
        Ok(frame)
    }

    /// The values that are read after a suspend. A known address is computed anew, so it counts as its alloca.
    fn crossing_values(&self, body: &Function, objects: &Objects, shape: &Shape) -> EntitySet<Value> {
        let mut crossing = EntitySet::new();
        let mut note = |value: Value, epoch: Epoch| {
            let place = objects.place(value);
            crossing.extend(place.map(|place| place.alloca).filter(|&alloca| self.epochs.defining(alloca) != epoch));
            let is_recomputed = value == shape.begin || body.is_constant(value) || place.is_some_and(|it| it.is_exact);
            crossing.extend((!is_recomputed && self.epochs.defining(value) != epoch).then_some(value));
        };
        for block in body.blocks() {
            for inst in body.insts(block).filter(|&inst| !is_lifetime_marker(body, inst)) {
                body.operands(inst).iter().for_each(|&operand| note(operand, self.epochs.reading(inst)));
            }
            for_each_edge_arg(body, block, |_, arg| note(arg, self.epochs.leaving(body, block)));
        }
        crossing
    }

    fn reserve_at(&mut self, size: u64, align: Align) -> Field {
        let offset = align.round_up(self.size);
        (self.size, self.align) = (offset + size, self.align.max(align));
        Field { offset, realign: None }
    }

    fn reserve(&mut self, size: u64, align: Align) -> Field {
        match self.given_align.filter(|&given| given < align) {
            Some(given) => {
                Field { realign: Some(align), ..self.reserve_at(size + align.bytes() - given.bytes(), given) }
            }
            None => self.reserve_at(size, align),
        }
    }

    /// Larger objects go first, so that a smaller one fits in any slot that is aligned well enough.
    fn place_allocas(&mut self, body: &Function, mut objects: Vec<Object>, lifetimes: &Lifetimes) {
        objects.sort_by_key(|object| std::cmp::Reverse(object.size));
        let (mut slots, mut slot_of) = (Vec::<(Field, Align)>::new(), SecondaryMap::<Value, Option<usize>>::new());
        for Object { alloca, size, .. } in objects {
            let (align, can_share) = (body.alloca(alloca).align, lifetimes.bounded.contains(alloca));
            let taken = lifetimes.overlaps.of(alloca).filter_map(|other| slot_of[other]);
            let taken = taken.filter(|&slot| slot < MOST_TRIES).fold(0u32, |set, slot| set | 1 << slot);
            let free = (0..slots.len().min(MOST_TRIES)).find(|&slot| taken >> slot & 1 == 0 && slots[slot].1 >= align);
            let field =
                free.filter(|_| can_share).map_or_else(|| self.reserve(size.max(1), align), |slot| slots[slot].0);
            if can_share {
                slot_of[alloca] = Some(free.unwrap_or(slots.len()));
                slots.extend(free.is_none().then_some((field, align)));
            }
            self.allocas.push((alloca, field));
        }
    }

    fn place_spills(&mut self, module: &Module, body: &Function, mut values: Vec<Value>) -> Result<()> {
        values.sort_by_key(|&value| std::cmp::Reverse(module.types.align(body.ty(value))));
        for value in values {
            check_storable(module, body, value)?;
            let field = self.reserve(module.types.size(body.ty(value)), module.types.align(body.ty(value)));
            self.spills.push((value, field));
        }
        Ok(())
    }

    /// Makes the ramp or the body keep all that is planned at `begin`. Only the body reads values back. `dominators`
    /// are those of `func`.
    pub fn move_into(
        &self,
        module: &Module,
        func: &mut Function,
        dominators: &Dominators,
        begin: Value,
        reloads: bool,
    ) {
        let mut fields = SecondaryMap::<Value, Option<Field>>::new();
        self.allocas.iter().for_each(|&(alloca, field)| fields[alloca] = Some(field));
        let mut slots = Slots::new();
        for &(value, field) in &self.spills {
            if !func.is_constant(value) {
                let slot = add_slot(module, func, func.ty(value));
                (slots[value], fields[slot]) = (slot.into(), Some(field));
            }
        }
        let is_stale =
            |value, user| !self.epochs.knows(user) || self.epochs.defining(value) != self.epochs.reading(user);
        demote_uses(module, func, &slots, |_, value, user| reloads && is_stale(value, user));
        let objects = Objects::find(module, func);
        Mover { module, func, objects, fields, begin, early: EntitySet::new() }.run(dominators);
    }
}

/// Allocas that the ramp reads after the coroutine may be gone, such as the object that it returns.
fn used_only_by_ramp(module: &Module, ramp: &Function, body: &Function) -> EntitySet<Value> {
    let (objects, mut allocas) = (Objects::find(module, ramp), EntitySet::new());
    for inst in all_insts(ramp).filter(|&inst| body.block_of(inst).is_none() && !is_lifetime_marker(ramp, inst)) {
        allocas
            .extend(ramp.operands(inst).iter().filter_map(|&operand| objects.place(operand)).map(|place| place.alloca));
    }
    allocas
}

fn check_storable(module: &Module, body: &Function, value: Value) -> Result<()> {
    let is_alloca = body.opcode(value) == Opcode::Alloca;
    let ty = if is_alloca { body.alloca(value).ty } else { body.ty(value) };
    let refuse = |message: &str| Error::at(body.span(value), message);
    if Strategy::of(module.global(body.id))? == Strategy::Safepoints && holds_references(&module.types, ty) {
        return Err(refuse(
            "a reference is live across a suspend, and no collector can see it in the coroutine's frame",
        )
        .help("keep it in a handle that the runtime knows, and read it again after the suspend"));
    }
    if !module.types.is_sized(ty)
        || (is_alloca && body.alloca_size(&module.types, value).is_none_or(|size| size >> 40 != 0))
    {
        return Err(refuse("this is live across a suspend, but has no fixed size that a coroutine's frame could hold"));
    }
    Ok(())
}

/// Redirects the uses of allocas to the frame.
struct Mover<'a> {
    module: &'a Module,
    func: &'a mut Function,
    objects: Objects,
    fields: SecondaryMap<Value, Option<Field>>,
    begin: Value,
    /// The allocas that are used before the frame exists, and so are copied into it.
    early: EntitySet<Value>,
}

impl Mover<'_> {
    fn run(&mut self, dominators: &Dominators) {
        let (first_block, mut is_past_begin) = (home(self.func, self.begin), false);
        for inst in all_insts(self.func).collect::<Vec<_>>() {
            let block = home(self.func, inst);
            let has_frame =
                dominators.dominates(first_block.as_u32(), block.as_u32()) && (block != first_block || is_past_begin);
            is_past_begin |= inst == self.begin;
            if is_lifetime_marker(self.func, inst) {
                if self.fields[self.func.call_args(inst)[0]].is_some() {
                    self.func.remove(inst);
                }
                continue;
            }
            self.redirect_operands(inst, has_frame);
        }
        let next = following(self.func, self.begin);
        for object in self.objects.all.iter().filter(|object| self.early.contains(object.alloca)) {
            let (align, mut builder) =
                (self.func.alloca(object.alloca).align, Builder::before(self.module, self.func, next));
            let address = field_address(&mut builder, self.begin, self.fields[object.alloca].expect("it was moved"), 0);
            copy_memory(&mut builder, (address, align), (object.alloca, align), object.size);
        }
    }

    fn redirect_operands(&mut self, inst: Value, has_frame: bool) {
        // Parallel edges must keep equal arguments.
        let mut done = rustc_hash::FxHashMap::default();
        let mut redirect = |this: &mut Self, value| match this.objects.place(value) {
            Some(_) => *done.entry(value).or_insert_with(|| this.address(value, inst, has_frame)),
            None => value,
        };
        for (position, operand) in ValueList::from(self.func.operands(inst)).into_iter().enumerate() {
            self.func.operands_mut(inst)[position] = redirect(self, operand);
        }
        if self.func.opcode(inst).is_terminator() {
            for edge in self.func.edges(home(self.func, inst)).to_vec() {
                for (position, arg) in ValueList::from(self.func.edge_args(edge)).into_iter().enumerate() {
                    self.func.edge_args_mut(edge)[position] = redirect(self, arg);
                }
            }
        }
    }

    /// An address for `user` that doesn't depend on any earlier instruction but the alloca or `begin`.
    fn address(&mut self, value: Value, user: Value, has_frame: bool) -> Value {
        let Some(place) = self.objects.place(value).filter(|place| place.is_exact) else { return value };
        let mut builder = Builder::before(self.module, self.func, user);
        match self.fields[place.alloca] {
            Some(field) if has_frame => field_address(&mut builder, self.begin, field, place.offset),
            Some(_) => {
                self.early.insert(place.alloca);
                value
            }
            None => builder.ptr_offset(place.alloca, place.offset),
        }
    }
}

fn field_address(builder: &mut Builder, frame: Value, field: Field, offset: i64) -> Value {
    let Some(align) = field.realign else {
        return builder.ptr_offset(frame, (field.offset as i64).wrapping_add(offset));
    };
    let start = builder.ptr_offset(frame, field.offset as i64);
    let [zero, mask] = [0, align.bytes() as i64 - 1].map(|number| builder.func.int(Type::I64, number));
    let bits = builder.cast(Opcode::PtrToInt, start, Type::I64);
    let negated = builder.binary(Opcode::Sub, zero, bits);
    let padding = builder.binary(Opcode::And, negated, mask);
    let aligned = builder.ptr_add(start, padding);
    builder.ptr_offset(aligned, offset)
}
