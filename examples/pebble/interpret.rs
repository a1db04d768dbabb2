//! The interpreter, which knows all that the language means. Compiled code knows only small integers.

use crate::bytecode::{Op, Operator};
use crate::heap::{FLOAT, Value};
use crate::machine::{Machine, fail};

impl Machine<'_> {
    /// Runs a function from the operation at `position`, with these values in its first registers.
    pub fn interpret(&self, function: usize, mut position: usize, values: &[Value]) -> Value {
        let (function, base) = (&self.program.functions[function], self.roots.borrow().len());
        if (&raw const base as usize) < self.stack_limit() {
            self.overflow_stack();
        }
        self.roots.borrow_mut().extend(values);
        self.roots.borrow_mut().resize(base + function.registers, Value::NIL);
        let get = |register: usize| self.roots.borrow()[base + register];
        let set = |register: usize, value| self.roots.borrow_mut()[base + register] = value;
        loop {
            position += 1;
            match function.code[position - 1] {
                Op::Constant(to, value) => set(to, value),
                Op::Move(to, from) => set(to, get(from)),
                Op::Arithmetic(to, operator, left, right) => set(to, self.calculate(operator, get(left), get(right))),
                Op::New(to, shape) => set(to, self.new_object(shape)),
                Op::Initialise(object, field, value) => self.heap.set_field(get(object), field, get(value)),
                Op::Get(to, object, cache) => {
                    let (_, field) = self.locate(get(object), self.program.cached_fields[cache]);
                    set(to, self.heap.field(get(object), field));
                }
                Op::Put(object, field, value) => self.put(get(object), field, get(value)),
                Op::Call(to, callee, arguments) => set(to, self.call(callee, arguments.map(get))),
                Op::Print(value) => self.print(get(value)),
                Op::Jump(target) => position = target,
                Op::JumpIfNil(condition, target) if get(condition) == Value::NIL => position = target,
                Op::JumpIfNil(..) => {}
                Op::Return(register) => {
                    let result = get(register);
                    self.roots.borrow_mut().truncate(base);
                    return result;
                }
            }
        }
    }

    /// An integer that outgrows 63 bits becomes a float.
    fn calculate(&self, operator: Operator, left: Value, right: Value) -> Value {
        let truth = |holds| if holds { Value::ONE } else { Value::NIL };
        let exact = left.as_integer().zip(right.as_integer()).and_then(|(a, b)| match operator {
            Operator::Add => Value::integer(a + b),
            Operator::Subtract => Value::integer(a - b),
            Operator::Multiply => Value::integer(a.checked_mul(b)?),
            Operator::Less => Some(truth(a < b)),
        });
        let number =
            |value| self.as_float(value).unwrap_or_else(|| fail(format!("{} is not a number", self.show(value))));
        exact.unwrap_or_else(|| match (operator, number(left), number(right)) {
            (Operator::Add, a, b) => self.box_float(a + b),
            (Operator::Subtract, a, b) => self.box_float(a - b),
            (Operator::Multiply, a, b) => self.box_float(a * b),
            (Operator::Less, a, b) => truth(a < b),
        })
    }

    fn box_float(&self, number: f64) -> Value {
        let boxed = self.allocate(FLOAT, 1);
        self.heap.set_field(boxed, 0, Value(number.to_bits() as usize));
        boxed
    }
}
