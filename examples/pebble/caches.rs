//! Inline caches. A `get` is a patchpoint that first calls [`Machine::miss`], and then a stub for the shapes it has met.

use cairn::Type::{Bool, I64, Ptr, Ref};
use cairn::{Cast, Code, IntPredicate, Module, Signature};

use crate::compile::field_offset;
use crate::heap::Value;
use crate::machine::Machine;

/// The name under which compiled code knows [`Machine::miss`].
pub const MISS: &str = "miss";
/// A site that meets more shapes than this looks the others up each time.
const MOST_SHAPES: usize = 4;

#[derive(Default)]
pub struct Cache {
    /// Each shape, and the position of the field in it.
    entries: Vec<(usize, usize)>,
    /// A stub is on the stack while it misses, so its successor can't free it.
    stubs: Vec<Code>,
}

/// That of the miss handler, and of every stub: the machine, the object and the cache's number.
pub fn signature() -> Signature {
    Signature::new(&[Ptr, Ref, I64], Some(Ref))
}

impl Machine<'_> {
    pub extern "C-unwind" fn miss(&self, object: Value, number: usize) -> Value {
        self.counts.cache_misses.update(|count| count + 1);
        let [object] = self.safepoint([object]);
        let (shape, position) = self.locate(object, self.program.cached_fields[number]);
        self.remember(number, shape, position).expect("a stub compiles, and fits its site");
        self.heap.field(object, position)
    }

    fn remember(&self, number: usize, shape: usize, position: usize) -> cairn::Result<()> {
        let mut cache = self.caches[number].borrow_mut();
        let Some(code) = self.code.get().filter(|_| cache.entries.len() < MOST_SHAPES) else { return Ok(()) };
        cache.entries.push((shape, position));
        let stub = self.jit.compile(stub(&cache.entries)?)?;
        // SAFETY: there is one thread, the stub has the site's signature, and the cache keeps it.
        unsafe { code.site(number as u64)?.call(stub.address("stub")?)? };
        cache.stubs.push(stub);
        Ok(())
    }
}

fn stub(entries: &[(usize, usize)]) -> cairn::Result<Module> {
    let mut module = Module::new();
    let miss = module.declare(MISS, &signature())?;
    let mut f = module.define("stub", &signature())?;
    let arguments @ [_, object, _] = [0, 1, 2].map(|index| f.param(index));
    let (untagged, heap_object, missed) = (f.block(), f.block(), f.block());
    let bits = f.cast(Cast::PtrToInt, object, I64);
    let is_integer = f.cast(Cast::Trunc, bits, Bool);
    f.branch(is_integer, missed, untagged);

    f.switch_to(untagged);
    let nil = f.int(Ref, 0);
    let is_object = f.compare(IntPredicate::Ne, object, nil);
    f.branch_likely(is_object, heap_object, missed);

    f.switch_to(heap_object);
    let shape = f.load(I64, object, 0);
    let cases: Vec<_> = entries.iter().map(|&(shape, _)| (shape as i64, f.block())).collect();
    f.switch(shape, &cases, missed);
    for (&(_, position), (_, block)) in entries.iter().zip(cases) {
        f.switch_to(block);
        let field = f.load(Ref, object, field_offset(position));
        f.ret(Some(field));
    }

    f.switch_to(missed);
    let field = f.call(miss, &arguments);
    f.ret(Some(field));
    f.finish().map(|_| module)
}
