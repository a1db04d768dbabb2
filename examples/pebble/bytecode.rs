//! Register bytecode. The interpreter runs it and the compiler translates it, so an index into it and the values of the
//! registers are all that it takes to move from one to the other.

use crate::heap::Value;
use crate::syntax::{Expression, Form};

/// Every function takes this many arguments, so that all have one signature. Those that it doesn't name are nil.
pub const ARGUMENTS: usize = 3;

pub type Register = usize;
/// An index into [`Program::field_names`].
pub type Field = usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Less,
}

/// The register that gets the result comes first.
pub enum Op {
    Constant(Register, Value),
    Move(Register, Register),
    Arithmetic(Register, Operator, Register, Register),
    /// Makes an object with one of [`Program::shapes`], whose fields are nil.
    New(Register, usize),
    /// Sets a field of a new object, by its position.
    Initialise(Register, usize, Register),
    /// The last number is that of its inline cache, in [`Program::cached_fields`].
    Get(Register, Register, usize),
    Put(Register, Field, Register),
    Call(Register, usize, [Register; ARGUMENTS]),
    Print(Register),
    Jump(usize),
    JumpIfNil(Register, usize),
    Return(Register),
}

pub struct Function {
    pub name: String,
    pub registers: usize,
    pub code: Vec<Op>,
}

#[derive(Default)]
pub struct Program {
    pub functions: Vec<Function>,
    pub main: usize,
    pub field_names: Vec<String>,
    pub shapes: Vec<Vec<Field>>,
    /// The field that each `get` reads.
    pub cached_fields: Vec<Field>,
}

struct Translator<'a> {
    program: &'a mut Program,
    /// Each function's name and number of parameters.
    headers: &'a [(&'a str, usize)],
    variables: Vec<(&'a str, Register)>,
    function: Function,
}

/// Translates definitions of the form `(def (name parameter...) expression...)`.
pub fn translate(definitions: &[Expression<'_>]) -> Result<Program, String> {
    let parts = definitions.iter().map(|definition| match definition.split()? {
        ("def", [header, body @ ..]) if header.split()?.1.len() <= ARGUMENTS => Ok((header.split()?, body)),
        _ => Err(definition.error(format!("expected a `def` with at most {ARGUMENTS} parameters"))),
    });
    let parts = parts.collect::<Result<Vec<_>, String>>()?;
    let headers: Vec<_> = parts.iter().map(|&((name, parameters), _)| (name, parameters.len())).collect();
    let main = headers.iter().position(|&header| header == ("main", 0)).ok_or("there is no `(def (main) ...)`")?;
    let mut program = Program { main, ..Program::default() };
    for (((name, parameters), body), definition) in parts.into_iter().zip(definitions) {
        if program.functions.iter().any(|function| function.name == name) {
            return Err(definition.error(format!("`{name}` is defined twice")));
        }
        let variables = parameters.iter().zip(0..).map(|(name, register)| Ok((name.word()?, register)));
        let variables = variables.collect::<Result<_, String>>()?;
        let function = Function { name: name.into(), registers: ARGUMENTS, code: Vec::new() };
        let mut translator = Translator { program: &mut program, headers: &headers, variables, function };
        let result = translator.sequence(body)?;
        let mut function = translator.function;
        function.code.push(Op::Return(result));
        program.functions.push(function);
    }
    Ok(program)
}

fn intern<T: PartialEq>(table: &mut Vec<T>, item: T) -> usize {
    table.iter().position(|known| *known == item).unwrap_or_else(|| {
        table.push(item);
        table.len() - 1
    })
}

impl<'a> Translator<'a> {
    fn emit(&mut self, op: Op) -> usize {
        self.function.code.push(op);
        self.function.code.len() - 1
    }

    /// Emits an operation whose result goes to a new register.
    fn compute(&mut self, op: impl FnOnce(Register) -> Op) -> Register {
        self.function.registers += 1;
        self.emit(op(self.function.registers - 1));
        self.function.registers - 1
    }

    fn nil(&mut self) -> Register {
        self.compute(|to| Op::Constant(to, Value::NIL))
    }

    /// Makes the jump at `index` lead to the next operation.
    fn land(&mut self, index: usize) {
        let here = self.function.code.len();
        if let Op::Jump(target) | Op::JumpIfNil(_, target) = &mut self.function.code[index] {
            *target = here;
        }
    }

    fn variable(&self, name: &Expression<'a>) -> Result<Register, String> {
        let word = name.word()?;
        let found = self.variables.iter().rfind(|variable| variable.0 == word);
        found.map(|variable| variable.1).ok_or_else(|| name.error(format!("there is no variable `{word}`")))
    }

    fn field(&mut self, name: &Expression<'a>) -> Result<Field, String> {
        Ok(intern(&mut self.program.field_names, name.word()?.to_owned()))
    }

    /// A `let` lasts to the end of its sequence.
    fn sequence(&mut self, body: &[Expression<'a>]) -> Result<Register, String> {
        let scope = self.variables.len();
        let last = body.iter().try_fold(None, |_, expression| self.expression(expression).map(Some))?;
        self.variables.truncate(scope);
        Ok(last.unwrap_or_else(|| self.nil()))
    }

    /// Gives a register that nothing else changes.
    fn expression(&mut self, expression: &Expression<'a>) -> Result<Register, String> {
        let Form::Word(word) = expression.form else { return self.list(expression) };
        let op = |constant| move |to| Op::Constant(to, constant);
        Ok(match word.parse().map(Value::integer) {
            Ok(number) => self.compute(op(number.ok_or_else(|| expression.error("the number is too large"))?)),
            Err(_) if word == "nil" => self.nil(),
            Err(_) => self.variable(expression).map(|from| self.compute(|to| Op::Move(to, from)))?,
        })
    }

    fn list(&mut self, list: &Expression<'a>) -> Result<Register, String> {
        match list.split()? {
            ("do", body) => self.sequence(body),
            ("let", [name, value]) => {
                let value = self.expression(value)?;
                let variable = (name.word()?, self.compute(|to| Op::Move(to, value)));
                self.variables.push(variable);
                Ok(value)
            }
            ("set", [name, value]) => {
                let (variable, value) = (self.variable(name)?, self.expression(value)?);
                self.emit(Op::Move(variable, value));
                Ok(value)
            }
            ("if", [condition, yes, no]) => self.choice(condition, yes, no),
            ("while", [condition, body @ ..]) => self.repetition(condition, body),
            ("+", [left, right]) => self.arithmetic(Operator::Add, left, right),
            ("-", [left, right]) => self.arithmetic(Operator::Subtract, left, right),
            ("*", [left, right]) => self.arithmetic(Operator::Multiply, left, right),
            ("<", [left, right]) => self.arithmetic(Operator::Less, left, right),
            ("object", fields) => self.object(fields),
            ("get", [object, name]) => {
                let (object, field, cache) =
                    (self.expression(object)?, self.field(name)?, self.program.cached_fields.len());
                self.program.cached_fields.push(field);
                Ok(self.compute(|to| Op::Get(to, object, cache)))
            }
            ("put", [object, name, value]) => {
                let (object, field, value) = (self.expression(object)?, self.field(name)?, self.expression(value)?);
                self.emit(Op::Put(object, field, value));
                Ok(value)
            }
            ("print", [value]) => self.expression(value).inspect(|&value| _ = self.emit(Op::Print(value))),
            (name, arguments) => {
                let callee = self.headers.iter().position(|&header| header == (name, arguments.len()));
                let missing = || list.error(format!("there is no `{name}` with {} arguments", arguments.len()));
                self.call(callee.ok_or_else(missing)?, arguments)
            }
        }
    }

    fn choice(&mut self, test: &Expression<'a>, yes: &Expression<'a>, no: &Expression<'a>) -> Result<Register, String> {
        let condition = self.expression(test)?;
        let to_no = self.emit(Op::JumpIfNil(condition, 0));
        let first = self.sequence(std::slice::from_ref(yes))?;
        let result = self.compute(|to| Op::Move(to, first));
        let to_end = self.emit(Op::Jump(0));
        self.land(to_no);
        let second = self.sequence(std::slice::from_ref(no))?;
        self.emit(Op::Move(result, second));
        self.land(to_end);
        Ok(result)
    }

    fn repetition(&mut self, test: &Expression<'a>, body: &[Expression<'a>]) -> Result<Register, String> {
        let (start, condition) = (self.function.code.len(), self.expression(test)?);
        let to_end = self.emit(Op::JumpIfNil(condition, 0));
        self.sequence(body)?;
        self.emit(Op::Jump(start));
        self.land(to_end);
        Ok(self.nil())
    }

    fn arithmetic(&mut self, op: Operator, left: &Expression<'a>, right: &Expression<'a>) -> Result<Register, String> {
        let (left, right) = (self.expression(left)?, self.expression(right)?);
        Ok(self.compute(|to| Op::Arithmetic(to, op, left, right)))
    }

    fn object(&mut self, fields: &[Expression<'a>]) -> Result<Register, String> {
        let (mut shape, mut values) = (Vec::new(), Vec::new());
        for field in fields {
            let (name, [value]) = field.split()? else { return Err(field.error("expected a field and its value")) };
            shape.push(intern(&mut self.program.field_names, name.to_owned()));
            values.push(self.expression(value)?);
        }
        let shape = intern(&mut self.program.shapes, shape);
        let object = self.compute(|to| Op::New(to, shape));
        values
            .into_iter()
            .enumerate()
            .for_each(|(position, value)| _ = self.emit(Op::Initialise(object, position, value)));
        Ok(object)
    }

    fn call(&mut self, callee: usize, arguments: &[Expression<'a>]) -> Result<Register, String> {
        let mut registers = [self.nil(); ARGUMENTS];
        for (register, argument) in registers.iter_mut().zip(arguments) {
            *register = self.expression(argument)?;
        }
        Ok(self.compute(|to| Op::Call(to, callee, registers)))
    }
}
