//! Calls the builder at random. Whatever is asked of it, the outcome is code that passes every check, or a plain error.

use std::sync::atomic::Ordering::*;

use cairn::Type::*;
use cairn::{Binary, Block, Callee, Cast, Checked, Convention, FloatPredicate, IntPredicate, Unary, Update, Variable};
use fastrand::Rng;

use super::*;

const TYPES: [Type; 9] = [Bool, I8, I16, I32, I64, F32, F64, Ptr, Ref];
const PASSED: [Type; 7] = [Bool, I32, I64, F32, F64, Ptr, Ref];

struct Caller<'a> {
    f: FunctionBuilder<'a>,
    random: Rng,
    /// Most operands have this type, so that many calls are right.
    usual: Type,
    values: Vec<Value>,
    variables: Vec<Variable>,
    blocks: Vec<Block>,
}

impl Caller<'_> {
    fn any<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn value_of(&mut self, ty: Type) -> Value {
        let is_careless = self.random.u32(..12) == 0;
        let fitting = self.values.iter().copied().filter(|&value| is_careless || self.f.type_of(value) == Some(ty));
        self.random.choice(fitting.collect::<Vec<_>>()).unwrap_or(self.values[0])
    }

    fn call(&mut self, operands: [Value; 2]) -> Option<Value> {
        let (params, result) = ([self.usual, self.any(&PASSED)], self.any(&[None, Some(self.usual), Some(I64)]));
        let plain = Signature::new(&params, result);
        let signature = match self.random.u32(..8) {
            0 => plain.with_convention(Convention::ANY_REGISTER),
            1 => plain.leaf(),
            2 => Signature::new(&params[..1], result).variadic(),
            _ => plain,
        };
        let (args, condition) = (params.map(|ty| self.value_of(ty)), self.value_of(Bool));
        let (callee, bytes) = (Callee::Address(self.value_of(Ptr), &signature), self.any(&[0, 1, 6, 40, 40, u32::MAX]));
        match self.random.u32(..6) {
            0 => return Some(self.f.call(callee, &args)),
            1 => return Some(self.f.safepoint(self.random.u64(..), callee, &args, &operands)),
            2 => return Some(self.f.patchpoint(1, bytes, callee, &args, &operands)),
            3 => self.f.guard(condition, 2, callee, &args, &operands),
            4 => self.f.stack_map(3, bytes, &operands),
            _ => self.f.tail_call(callee, &args),
        }
        None
    }

    fn access(&mut self, [a, b]: [Value; 2], ty: Type) -> Option<Value> {
        let (base, ordering) = (self.any(&[Ptr, Ref]), self.any(&[Relaxed, Acquire, Release, AcqRel, SeqCst]));
        let (address, offset) = (self.value_of(base), self.any(&[0, 8, i32::MIN, i32::MAX]));
        let (update, bytes) =
            (self.any(&[Update::Swap, Update::Add, Update::Or]), self.any(&[0, 9, 1 << 20, u32::MAX]));
        match self.random.u32(..9) {
            0 => return Some(self.f.load(ty, address, offset)),
            1 => return Some(self.f.atomic_load(ty, address, ordering)),
            2 => return Some(self.f.atomic_update(update, a, address, ordering)),
            3 => return Some(self.f.compare_exchange(a, b, address, ordering).0),
            4 => return Some(self.f.offset(address, a)),
            5 => return Some(self.f.stack_memory(bytes)),
            6 => self.f.store(a, address, offset),
            7 => self.f.atomic_store(a, address, ordering),
            _ => self.f.fence(ordering),
        }
        None
    }

    fn end_block(&mut self, selector: Value) {
        let next = self.f.block();
        self.blocks.push(next);
        let (other, condition) = (self.any(&self.blocks.clone()), self.value_of(Bool));
        let cases = [(self.random.i64(-1..2), other), (self.random.i64(0..200), next)];
        match self.random.u32(..4) {
            _ if self.f.is_block_ended() => {}
            0 => self.f.branch_likely(condition, next, other),
            1 => self.f.switch(selector, &cases[..self.random.usize(..=2)], next),
            2 => self.f.trap(),
            _ => self.f.jump(next),
        }
        self.f.switch_to(next);
    }

    fn step(&mut self) -> Option<Value> {
        let ([a, b], ty) = ([self.usual; 2].map(|ty| self.value_of(ty)), self.any(&TYPES));
        let (unary, binary, cast) = (self.any(Unary::ALL), self.any(Binary::ALL), self.any(Cast::ALL));
        let (checked, condition) = (self.any(Checked::ALL), self.value_of(Bool));
        let variable = self.any(&self.variables.clone());
        match self.random.u32(..15) {
            0 => return Some(self.f.unary(unary, a)),
            1 => return Some(self.f.binary(binary, a, b)),
            2 => return Some(self.f.cast(cast, a, ty)),
            3 => return Some(self.f.checked(checked, a, b).1),
            4 => return Some(self.f.compare(IntPredicate::Slt, a, b)),
            5 => return Some(self.f.compare_floats(FloatPredicate::Une, a, b)),
            6 => return Some(self.f.select(condition, a, b)),
            7 => return Some(self.f.get(variable)),
            8 | 9 => return self.access([a, b], ty),
            10 | 11 => return self.call([a, b]),
            12 => self.f.set(variable, a),
            13 => self.variables.push(self.f.variable(a)),
            _ => self.end_block(a),
        }
        None
    }
}

fn random_module(seed: u64) -> cairn::Result<Module> {
    let (mut module, mut random) = (Module::new(), Rng::with_seed(seed));
    let usual = TYPES[random.usize(..TYPES.len())];
    let mut f = module.define("f", &Signature::new(&PASSED, Some(I64)))?;
    let mut values: Vec<Value> = (0..PASSED.len()).map(|index| f.param(index)).collect();
    for ty in TYPES {
        values.push(if matches!(ty, F32 | F64) { f.float(ty, -0.5) } else { f.int(ty, random.i64(-1..2)) });
    }
    values.extend([I8, I16].map(|ty| f.cast(Cast::Trunc, values[2], ty)));
    let (result, steps) = (values[2], random.usize(1..5));
    let mut caller = Caller { f, random, usual, values, variables: Vec::new(), blocks: Vec::new() };
    let first = caller.value_of(usual);
    caller.variables.push(caller.f.variable(first));
    for _ in 0..steps {
        let Some(value) = caller.step().filter(|&value| caller.f.type_of(value).is_some()) else { continue };
        caller.values.push(value);
        caller.f.stack_map(0, 0, &[value]);
    }
    if !caller.f.is_block_ended() {
        caller.f.ret(Some(result));
    }
    caller.f.finish().map(|_| module)
}

#[test]
fn random_calls_give_code_or_a_plain_error() {
    let (jit, seeds) = (checked_jit(), 800);
    let (mut compiled, mut faults) = (0, Vec::new());
    for seed in 0..seeds {
        match catch_unwind(AssertUnwindSafe(|| jit.compile(random_module(seed)?))) {
            Ok(Ok(_)) => compiled += 1,
            Ok(Err(error)) if !error.to_string().contains("bug in cairn") => {}
            outcome => faults.push(format!("seed {seed}: {outcome:?}")),
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(compiled > seeds / 10, "only {compiled} functions were right");
}
