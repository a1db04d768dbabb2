//! Values, and a copying collector in the manner of Cheney.

use std::cell::{Cell, RefCell};

pub const WORD: usize = size_of::<usize>();
/// An object is its shape, the number of its fields, and those fields.
pub const HEADER_WORDS: usize = 2;
/// The shape of a boxed float, whose one field is its bits.
pub const FLOAT: usize = usize::MAX;
/// The shape of an object that has been copied. The next word is its new address.
const MOVED: usize = usize::MAX - 1;
/// What is left in a space after a collection, so that a stale reference doesn't go unnoticed.
const POISON: usize = 0xdead_dead_dead_dea0;
const FIRST_SPACE_WORDS: usize = 1 << 10;

/// Nil is zero, an integer has its lowest bit set, and anything else is the address of an object.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Value(pub usize);

impl Value {
    pub const NIL: Value = Value(0);
    pub const ONE: Value = Value(3);

    /// `None` if it needs more than 63 bits.
    pub fn integer(number: i64) -> Option<Value> {
        Some(Value(number.checked_mul(2)? as usize | 1))
    }

    pub fn as_integer(self) -> Option<i64> {
        (self.0 & 1 == 1).then_some(self.0 as i64 >> 1)
    }

    fn is_object(self) -> bool {
        self != Value::NIL && self.as_integer().is_none()
    }
}

type Space = Box<[Cell<usize>]>;

#[derive(Default)]
pub struct Heap {
    space: RefCell<Space>,
    /// Kept, so that the next space has other addresses.
    previous: RefCell<Space>,
    used: Cell<usize>,
    /// How many words survived the last collection.
    survivors: Cell<usize>,
}

fn index_in(space: &Space, object: Value) -> usize {
    object.0.wrapping_sub(space.as_ptr() as usize) / WORD
}

impl Heap {
    pub fn has_room(&self, fields: usize) -> bool {
        self.used.get() + HEADER_WORDS + fields <= self.space.borrow().len()
    }

    /// There must be room. The fields are nil.
    pub fn allocate(&self, shape: usize, fields: usize) -> Value {
        let (space, start) = (self.space.borrow(), self.used.replace(self.used.get() + HEADER_WORDS + fields));
        space[start].set(shape);
        space[start + 1].set(fields);
        Value(space[start..].as_ptr() as usize)
    }

    pub fn shape(&self, value: Value) -> Option<usize> {
        let space = self.space.borrow();
        value.is_object().then(|| space[index_in(&space, value)].get())
    }

    pub fn field(&self, object: Value, position: usize) -> Value {
        let space = self.space.borrow();
        Value(space[index_in(&space, object) + HEADER_WORDS + position].get())
    }

    pub fn set_field(&self, object: Value, position: usize, value: Value) {
        let space = self.space.borrow();
        space[index_in(&space, object) + HEADER_WORDS + position].set(value.0);
    }

    /// Copies what is reachable, and leaves room for an object of this many fields. `update_roots` must replace each
    /// root by what the function that it is given makes of it.
    pub fn collect(&self, fields: usize, update_roots: impl FnOnce(&dyn Fn(Value) -> Value)) {
        let at_most = self.used.replace(0) + HEADER_WORDS + fields;
        let size = at_most.max(2 * self.survivors.get()).max(FIRST_SPACE_WORDS);
        let old = self.space.replace(vec![Cell::new(0); size].into());
        let forward = |value| self.forward(&old, value);
        update_roots(&forward);
        let (space, mut scanned) = (self.space.borrow(), 0);
        while scanned < self.used.get() {
            let fields = &space[scanned + HEADER_WORDS..][..space[scanned + 1].get()];
            if space[scanned].get() != FLOAT {
                fields.iter().for_each(|field| field.set(forward(Value(field.get())).0));
            }
            scanned += HEADER_WORDS + fields.len();
        }
        self.survivors.set(scanned);
        old.iter().for_each(|word| word.set(POISON));
        self.previous.replace(old);
    }

    fn forward(&self, old: &Space, value: Value) -> Value {
        if !value.is_object() {
            return value;
        }
        let words = &old[index_in(old, value)..];
        if words[0].get() != MOVED {
            let fields = &words[HEADER_WORDS..][..words[1].get()];
            let copy = self.allocate(words[0].replace(MOVED), fields.len());
            fields.iter().enumerate().for_each(|(position, field)| self.set_field(copy, position, Value(field.get())));
            words[1].set(copy.0);
        }
        Value(words[1].get())
    }
}
