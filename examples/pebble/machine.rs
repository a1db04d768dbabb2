//! The running program's state, and the routines that compiled code calls.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use cairn::runtime::walk::{Frame, StackBase};
use cairn::{Code, Jit};

use crate::bytecode::{ARGUMENTS, Field, Program};
use crate::caches::Cache;
use crate::heap::{FLOAT, Heap, Value};

/// Calls nest on the machine's own stack, so a program must stop before that ends.
const STACK_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// Compile nothing.
    pub interprets: bool,
    /// Collect at every safepoint.
    pub stress: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Counts {
    pub collections: Cell<usize>,
    pub deoptimisations: Cell<usize>,
    pub cache_misses: Cell<usize>,
}

/// Compiled code has its address, so it never moves, and is only ever borrowed shared.
pub struct Machine<'a> {
    pub program: &'a Program,
    pub settings: Settings,
    pub heap: Heap,
    /// The interpreter's registers, and whatever else Rust code holds across a collection.
    pub roots: RefCell<Vec<Value>>,
    pub jit: Jit,
    pub code: OnceCell<Code>,
    pub caches: Vec<RefCell<Cache>>,
    pub counts: Counts,
    output: &'a dyn Fn(&str),
    base: StackBase,
}

/// Ends the program with an error. It unwinds through compiled and interpreted frames alike.
pub fn fail(message: String) -> ! {
    resume_unwind(Box::new(Failure(message)))
}

struct Failure(String);

impl Machine<'_> {
    pub fn run(program: &Program, settings: Settings, output: &dyn Fn(&str)) -> Result<Counts, String> {
        let jit = Jit::new().map_err(|error| error.to_string())?;
        let caches = program.cached_fields.iter().map(|_| RefCell::default()).collect();
        let (heap, roots, code, counts, base) = Default::default();
        let machine = Machine { program, settings, heap, roots, jit, code, caches, counts, output, base };
        if !settings.interprets {
            let code = crate::compile::compile(&machine).map_err(|error| error.to_string())?;
            machine.code.get_or_init(|| code);
        }
        match catch_unwind(AssertUnwindSafe(|| machine.call(program.main, [Value::NIL; ARGUMENTS]))) {
            Ok(_) => Ok(machine.counts.clone()),
            Err(payload) => Err(payload.downcast::<Failure>().unwrap_or_else(|other| resume_unwind(other)).0),
        }
    }

    pub fn call(&self, function: usize, arguments: [Value; ARGUMENTS]) -> Value {
        type Compiled = extern "C-unwind" fn(Value, Value, Value) -> Value;
        let Some(code) = self.code.get() else { return self.interpret(function, 0, &arguments) };
        // SAFETY: every function is compiled with this signature, and the code lasts as long as the machine.
        let compiled = unsafe { code.function::<Compiled>(&crate::compile::symbol(function)) };
        compiled.expect("every function is compiled")(arguments[0], arguments[1], arguments[2])
    }

    /// The lowest address that a frame may have.
    pub fn stack_limit(&self) -> usize {
        std::ptr::from_ref(self) as usize - STACK_BYTES
    }

    /// Visits the compiled frames, from the innermost.
    fn walk(&self, visit: impl FnMut(&mut Frame<'_>) -> ControlFlow<()>) {
        // SAFETY: the base is in a local variable of `run`, which all other methods are called from.
        self.jit.with_maps(|maps| unsafe { maps.walk(&self.base, visit) }).expect("the stack can be walked");
    }

    fn collect(&self, fields: usize) {
        self.counts.collections.update(|count| count + 1);
        self.heap.collect(fields, |forward| {
            self.roots.borrow_mut().iter_mut().for_each(|root| *root = forward(*root));
            self.walk(|frame| {
                frame.update_roots(|word| forward(Value(word)).0).expect("the maps describe the frame");
                ControlFlow::Continue(())
            });
        });
    }

    /// Every routine passes through here, with the values that it was given. Under stress, they move.
    pub fn safepoint<const N: usize>(&self, values: [Value; N]) -> [Value; N] {
        if !self.settings.stress {
            return values;
        }
        let start = self.roots.borrow().len();
        self.roots.borrow_mut().extend(values);
        self.collect(0);
        let moved = self.roots.borrow_mut().split_off(start);
        std::array::from_fn(|index| moved[index])
    }

    pub fn allocate(&self, shape: usize, fields: usize) -> Value {
        if self.settings.stress || !self.heap.has_room(fields) {
            self.collect(fields);
        }
        self.heap.allocate(shape, fields)
    }

    pub fn as_float(&self, value: Value) -> Option<f64> {
        let boxed = || (self.heap.shape(value)? == FLOAT).then(|| f64::from_bits(self.heap.field(value, 0).0 as u64));
        value.as_integer().map(|number| number as f64).or_else(boxed)
    }

    pub fn show(&self, value: Value) -> String {
        match (value.as_integer(), self.as_float(value)) {
            (Some(number), _) => number.to_string(),
            (_, Some(number)) => format!("{number:e}"),
            _ => (if value == Value::NIL { "nil" } else { "an object" }).into(),
        }
    }

    /// The shape of an object, and where in it a field is.
    pub fn locate(&self, object: Value, field: Field) -> (usize, usize) {
        let position = |shape: usize| self.program.shapes.get(shape)?.iter().position(|&own| own == field);
        let found = self.heap.shape(object).and_then(|shape| Some((shape, position(shape)?)));
        found.unwrap_or_else(|| {
            fail(format!("{} has no field `{}`", self.show(object), self.program.field_names[field]))
        })
    }

    pub extern "C-unwind" fn poll(&self) {
        self.safepoint([]);
    }

    pub extern "C-unwind" fn overflow_stack(&self) {
        fail("calls are nested too deeply".into())
    }

    pub extern "C-unwind" fn new_object(&self, shape: usize) -> Value {
        self.allocate(shape, self.program.shapes[shape].len())
    }

    pub extern "C-unwind" fn put(&self, object: Value, field: Field, value: Value) {
        let [object, value] = self.safepoint([object, value]);
        self.heap.set_field(object, self.locate(object, field).1, value);
    }

    pub extern "C-unwind" fn print(&self, value: Value) {
        let [value] = self.safepoint([value]);
        (self.output)(&self.show(value));
    }

    /// Finishes the function whose guard has just failed. The record's id is the operation to go on from, and its
    /// values are the registers.
    pub extern "C-unwind" fn deoptimise(&self, function: usize) -> Value {
        self.counts.deoptimisations.update(|count| count + 1);
        self.safepoint([]);
        let (mut position, mut registers) = (0, Vec::new());
        self.walk(|frame| {
            position = frame.record().id as usize;
            let values = frame.values().map(|value| value.expect("the maps describe the frame").low_word());
            registers.extend(values.map(|word| Value(word as usize)));
            ControlFlow::Break(())
        });
        self.interpret(function, position, &registers)
    }
}
