//! The library as a runtime uses it: code is built, compiled into this process and called.

mod builder;
mod jit;
mod maps;
mod misuse;
mod operations;
mod patching;
mod positions;
mod run;

use std::panic::{AssertUnwindSafe, catch_unwind};

use cairn::{Code, FunctionBuilder, Jit, Module, Options, Signature, Type, Value};

type Unary = extern "C-unwind" fn(i64) -> i64;

fn checked_options() -> Options {
    Options { verify: true, ..Options::default() }
}

fn checked_jit() -> Jit {
    Jit::with_options(checked_options()).unwrap()
}

/// One for each way of writing code.
fn checked_jits() -> [Jit; 2] {
    [false, true].map(|private_code| Jit::with_options(Options { private_code, ..checked_options() }).unwrap())
}

fn load(jit: &Jit, text: &str) -> Code {
    Module::parse(text.to_owned()).and_then(|module| jit.compile(module)).unwrap()
}

fn unary_signature() -> Signature {
    Signature::new(&[Type::I64], Some(Type::I64))
}

/// A module with a [`Unary`] function, whose result `body` makes from its parameter.
fn unary_module(name: &str, body: impl FnOnce(&mut FunctionBuilder<'_>, Value) -> Value) -> cairn::Result<Module> {
    let mut module = Module::new();
    let mut f = module.define(name, &unary_signature())?;
    let param = f.param(0);
    let result = body(&mut f, param);
    f.ret(Some(result));
    f.finish().map(|_| module)
}

fn build(jit: &Jit, name: &str, body: impl FnOnce(&mut FunctionBuilder<'_>, Value) -> Value) -> Code {
    jit.compile(unary_module(name, body).unwrap()).unwrap()
}

fn call(code: &Code, name: &str, argument: i64) -> i64 {
    // SAFETY: the tests call only functions of this type.
    unsafe { code.function::<Unary>(name) }.unwrap()(argument)
}

fn address(function: Unary) -> usize {
    function as usize
}

extern "C-unwind" fn doubled(number: i64) -> i64 {
    number * 2
}

extern "C-unwind" fn negated(number: i64) -> i64 {
    -number
}

/// The registers that can be pinned on the host, by name.
fn pinnable_registers() -> Vec<String> {
    let refusal = Jit::with_options(Options { pinned_registers: vec!["none".into()], ..Options::default() });
    let message = refusal.err().unwrap().to_string();
    message.split_once("choose from ").unwrap().1.split(", ").map(str::to_owned).collect()
}
