use cairn::Type::{I64, Ptr};
use cairn::{Binary, Callee, Code, FunctionBuilder, IntPredicate, Jit, Module, Signature, Value, Variable};

use crate::shapes::{Operand, Operator, Statement, VARIABLES};
use crate::{Backend, Compiled, helper};

pub struct Cairn {
    jit: Jit,
    compiled: Vec<Code>,
}

impl Default for Cairn {
    fn default() -> Self {
        Cairn { jit: Jit::new().expect("cairn supports the host"), compiled: Vec::new() }
    }
}

impl Cairn {
    pub fn compile_as(&self, name: &str, body: &[Statement]) -> cairn::Result<Code> {
        let mut module = Module::new();
        let mut f = module.define(name, &Signature::new(&[I64, Ptr], Some(I64)))?;
        let (argument, memory) = (f.param(0), f.param(1));
        let variables = [argument; VARIABLES].map(|first| f.variable(first));
        let mut translator = Translator { f, memory, variables };
        translator.statements(body);
        let result = translator.f.get(variables[0]);
        translator.f.ret(Some(result));
        translator.f.finish()?;
        self.jit.compile(module)
    }
}

impl Backend for Cairn {
    const NAME: &str = "cairn";

    unsafe fn compile(&mut self, body: &[Statement]) -> Compiled {
        let code = self.compile_as("f", body).expect("the function is valid");
        // SAFETY: the function has this signature, and the caller vouches for its lifetime.
        let function = unsafe { code.function("f") }.expect("the function is exported");
        self.compiled.push(code);
        function
    }
}

struct Translator<'a> {
    f: FunctionBuilder<'a>,
    memory: Value,
    variables: [Variable; VARIABLES],
}

impl Translator<'_> {
    fn operand(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Variable(variable) => self.f.get(self.variables[variable]),
            Operand::Constant(number) => self.f.int(I64, number),
            Operand::Memory(offset) => self.f.load(I64, self.memory, offset),
        }
    }

    fn statements(&mut self, body: &[Statement]) {
        body.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Update(variable, operator, operand) => {
                let operation = match operator {
                    Operator::Add => Binary::Add,
                    Operator::Subtract => Binary::Sub,
                    Operator::Multiply => Binary::Mul,
                    Operator::Xor => Binary::Xor,
                };
                let (left, right) = (self.f.get(self.variables[variable]), self.operand(operand));
                let result = self.f.binary(operation, left, right);
                self.f.set(self.variables[variable], result);
            }
            Statement::Store(variable, offset) => {
                let value = self.f.get(self.variables[variable]);
                self.f.store(value, self.memory, offset);
            }
            Statement::Call(variable, other) => {
                // Cranelift too calls a fixed address. A call by name could be redirected, at the cost of a jump.
                let (helper, signature) =
                    (self.f.int(Ptr, helper as *const () as i64), Signature::new(&[I64; 2], Some(I64)));
                let arguments = [variable, other].map(|index| self.f.get(self.variables[index]));
                let result = self.f.call(Callee::Address(helper, &signature), &arguments);
                self.f.set(self.variables[variable], result);
            }
            Statement::IfLess(variable, operand, ref yes, ref no) => {
                let (left, right) = (self.f.get(self.variables[variable]), self.operand(operand));
                let (arms, after) = ([self.f.block(), self.f.block()], self.f.block());
                let is_less = self.f.compare(IntPredicate::Ult, left, right);
                self.f.branch(is_less, arms[0], arms[1]);
                for (block, body) in arms.into_iter().zip([yes, no]) {
                    self.f.switch_to(block);
                    self.statements(body);
                    self.f.jump(after);
                }
                self.f.switch_to(after);
            }
            Statement::Repeat(times, ref body) => {
                let (times, again, after) = (self.f.int(I64, times), self.f.block(), self.f.block());
                let counter = self.f.variable(times);
                self.f.jump(again);
                self.f.switch_to(again);
                self.statements(body);
                let (count, one, zero) = (self.f.get(counter), self.f.int(I64, 1), self.f.int(I64, 0));
                let left = self.f.binary(Binary::Sub, count, one);
                self.f.set(counter, left);
                let goes_on = self.f.compare(IntPredicate::Ne, left, zero);
                self.f.branch(goes_on, again, after);
                self.f.switch_to(after);
            }
        }
    }
}
