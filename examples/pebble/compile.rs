//! Translates bytecode for cairn, betting that arithmetic is on integers and doesn't overflow.
//!
//! Every value is a `Ref`, and every register a variable. Nothing here says which are live or where they are kept.

use std::collections::HashMap;

use cairn::Type::{I64, Ptr, Ref};
use cairn::{Binary, Block, Callee, Cast, Checked, Code, FunctionBuilder, IntPredicate, Module, Signature};
use cairn::{Type, Value, Variable};

use crate::bytecode::{ARGUMENTS, Op, Operator};
use crate::caches;
use crate::heap::{self, HEADER_WORDS, WORD};
use crate::machine::Machine;

/// Room for a call on any target.
const CACHE_BYTES: u32 = 8;

struct Compiler<'a> {
    f: FunctionBuilder<'a>,
    machine: &'a Machine<'a>,
    functions: &'a [cairn::Function],
    /// The number of the function that is being compiled.
    number: usize,
    registers: Vec<Variable>,
    /// For each operation that a jump leads to.
    blocks: HashMap<usize, Block>,
}

pub fn symbol(function: usize) -> String {
    format!("pebble{function}")
}

pub fn field_offset(position: usize) -> i32 {
    ((HEADER_WORDS + position) * WORD) as i32
}

/// The machine's address, which every routine takes first.
pub fn machine_address(f: &mut FunctionBuilder<'_>, machine: &Machine<'_>) -> Value {
    f.int(Ptr, std::ptr::from_ref(machine) as i64)
}

pub fn compile(machine: &Machine<'_>) -> cairn::Result<Code> {
    let (mut module, signature) = (Module::new(), Signature::new(&[Ref; ARGUMENTS], Some(Ref)));
    let numbers = 0..machine.program.functions.len();
    let functions = numbers.clone().map(|number| module.declare(&symbol(number), &signature));
    let functions = &functions.collect::<cairn::Result<Vec<_>>>()?;
    machine.jit.define(caches::MISS, Machine::miss as *const () as usize);
    for number in numbers {
        let f = module.define(&symbol(number), &signature)?;
        Compiler { f, machine, functions, number, registers: Vec::new(), blocks: HashMap::new() }.function()?;
    }
    machine.jit.compile(module)
}

impl Compiler<'_> {
    fn function(mut self) -> cairn::Result<()> {
        let function = &self.machine.program.functions[self.number];
        for register in 0..function.registers {
            let first = if register < ARGUMENTS { self.f.param(register) } else { self.constant(heap::Value::NIL) };
            self.registers.push(self.f.variable(first));
        }
        for op in &function.code {
            if let &(Op::Jump(target) | Op::JumpIfNil(_, target)) = op {
                self.blocks.entry(target).or_insert_with(|| self.f.block());
            }
        }
        self.check_stack();
        if self.machine.settings.stress {
            self.routine(Machine::poll as _, &[], None);
        }
        for (position, op) in function.code.iter().enumerate() {
            if let Some(&block) = self.blocks.get(&position) {
                self.f.jump(block);
                self.f.switch_to(block);
            }
            self.operation(position, op)?;
        }
        self.f.finish().map(drop)
    }

    fn check_stack(&mut self) {
        let (here, limit) = (self.f.stack_memory(1), self.f.int(Ptr, self.machine.stack_limit() as i64));
        let (has_room, body, full) = (self.f.compare(IntPredicate::Uge, here, limit), self.f.block(), self.f.block());
        self.f.branch_likely(has_room, body, full);
        self.f.switch_to(full);
        self.routine(Machine::overflow_stack as _, &[], None);
        self.f.trap();
        self.f.switch_to(body);
    }

    fn get(&mut self, register: usize) -> Value {
        self.f.get(self.registers[register])
    }

    fn constant(&mut self, value: heap::Value) -> Value {
        self.f.int(Ref, value.0 as i64)
    }

    fn word(&mut self, number: usize) -> Value {
        self.f.int(I64, number as i64)
    }

    /// Calls a method of the machine.
    fn routine(&mut self, method: *const (), arguments: &[(Type, Value)], result: Option<Type>) -> Value {
        let machine = (Ptr, machine_address(&mut self.f, self.machine));
        let (types, values): (Vec<_>, Vec<_>) = [machine].iter().chain(arguments).copied().unzip();
        let address = self.f.int(Ptr, method as i64);
        self.f.call(Callee::Address(address, &Signature::new(&types, result)), &values)
    }

    fn operation(&mut self, position: usize, op: &Op) -> cairn::Result<()> {
        let (to, value) = match *op {
            Op::Constant(to, value) => (to, self.constant(value)),
            Op::Move(to, from) => (to, self.get(from)),
            Op::Arithmetic(to, operator, left, right) => (to, self.arithmetic(position, operator, [left, right])),
            Op::New(to, shape) => {
                let shape = self.word(shape);
                (to, self.routine(Machine::new_object as _, &[(I64, shape)], Some(Ref)))
            }
            Op::Get(to, object, cache) => {
                let miss = self.f.declare(caches::MISS, &caches::signature())?;
                let arguments = [machine_address(&mut self.f, self.machine), self.get(object), self.word(cache)];
                (to, self.f.patchpoint(cache as u64, CACHE_BYTES, miss, &arguments, &[]))
            }
            Op::Call(to, callee, arguments) => {
                let arguments = arguments.map(|register| self.get(register));
                (to, self.f.call(self.functions[callee], &arguments))
            }
            _ => {
                self.effect(op);
                return Ok(());
            }
        };
        self.f.set(self.registers[to], value);
        Ok(())
    }

    /// An operation that has no result.
    fn effect(&mut self, op: &Op) {
        match *op {
            Op::Initialise(object, position, value) => {
                let (object, value) = (self.get(object), self.get(value));
                self.f.store(value, object, field_offset(position));
            }
            Op::Put(object, field, value) => {
                let arguments = [(Ref, self.get(object)), (I64, self.word(field)), (Ref, self.get(value))];
                self.routine(Machine::put as _, &arguments, None);
            }
            Op::Print(value) => {
                let value = self.get(value);
                self.routine(Machine::print as _, &[(Ref, value)], None);
            }
            Op::Jump(target) => {
                let unreachable = self.f.block();
                self.f.jump(self.blocks[&target]);
                self.f.switch_to(unreachable);
            }
            Op::JumpIfNil(condition, target) => {
                let (condition, nil, next) = (self.get(condition), self.constant(heap::Value::NIL), self.f.block());
                let is_nil = self.f.compare(IntPredicate::Eq, condition, nil);
                self.f.branch(is_nil, self.blocks[&target], next);
                self.f.switch_to(next);
            }
            Op::Return(result) => {
                let result = self.get(result);
                self.f.ret(Some(result));
            }
            _ => unreachable!("the other operations have results"),
        }
    }

    /// Unless `condition` holds, the interpreter takes over, at the start of the operation at `position`.
    fn guard(&mut self, condition: Value, position: usize) {
        let state: Vec<Value> = (0..self.registers.len()).map(|register| self.get(register)).collect();
        let arguments = [machine_address(&mut self.f, self.machine), self.word(self.number)];
        let (address, signature) = (Machine::deoptimise as *const (), Signature::new(&[Ptr, I64], Some(Ref)));
        let handler = Callee::Address(self.f.int(Ptr, address as i64), &signature);
        self.f.guard(condition, position as u64, handler, &arguments, &state);
    }

    /// Works on tagged integers, of which `n` is `2n + 1`.
    fn arithmetic(&mut self, position: usize, operator: Operator, operands: [usize; 2]) -> Value {
        let [left, right] = operands.map(|register| self.get(register)).map(|it| self.f.cast(Cast::PtrToInt, it, I64));
        let both = self.f.binary(Binary::And, left, right);
        let are_integers = self.f.cast(Cast::Trunc, both, Type::Bool);
        self.guard(are_integers, position);

        let (f, [one, nil]) = (&mut self.f, [heap::Value::ONE, heap::Value::NIL].map(|value| value.0 as i64));
        let tag = f.int(I64, 1);
        let untagged = f.binary(Binary::Sub, right, tag);
        let (result, overflowed) = match operator {
            Operator::Add => f.checked(Checked::SAdd, left, untagged),
            Operator::Subtract => f.checked(Checked::SSub, left, untagged),
            Operator::Multiply => {
                let number = f.binary(Binary::AShr, left, tag);
                let (product, overflowed) = f.checked(Checked::SMul, number, untagged);
                (f.binary(Binary::Or, product, tag), overflowed)
            }
            Operator::Less => {
                let (is_less, one, nil) = (f.compare(IntPredicate::Slt, left, right), f.int(Ref, one), f.int(Ref, nil));
                return f.select(is_less, one, nil);
            }
        };
        let no = f.int(Type::Bool, 0);
        let fits = f.compare(IntPredicate::Eq, overflowed, no);
        self.guard(fits, position);
        self.f.cast(Cast::IntToPtr, result, Ref)
    }
}
