use std::ops::ControlFlow;

use cairn::runtime::walk::{Frame, StackBase};
use cairn::{Binary, Cast, GcRoots, IntPredicate};

use super::*;

/// What compiled code hands to the runtime, by address.
struct Thread {
    jit: Jit,
    base: StackBase,
}

impl Thread {
    fn new(gc_roots: GcRoots) -> Thread {
        let jit = Jit::with_options(Options { gc_roots, ..checked_options() }).unwrap();
        jit.define("collect", collect as *const () as usize);
        jit.define("deoptimise", deoptimise as *const () as usize);
        Thread { jit, base: StackBase::default() }
    }

    fn walk(&self, visit: impl FnMut(&mut Frame<'_>) -> ControlFlow<()>) {
        // SAFETY: each `Thread` is a local variable of a test.
        self.jit.with_maps(|maps| unsafe { maps.walk(&self.base, visit) }).unwrap();
    }

    fn routine(&self, f: &mut FunctionBuilder<'_>, name: &str) -> (cairn::Function, Value) {
        let function = f.declare(name, &Signature::new(&[Type::Ptr], Some(Type::I64))).unwrap();
        (function, f.int(Type::Ptr, std::ptr::from_ref(self) as i64))
    }
}

/// Moves every object by 1000.
extern "C-unwind" fn collect(thread: &Thread) -> i64 {
    thread.walk(|frame| {
        frame.update_roots(|object| object + 1000).unwrap();
        ControlFlow::Continue(())
    });
    0
}

/// The record's id, followed by two digits for each value.
extern "C-unwind" fn deoptimise(thread: &Thread) -> i64 {
    let mut digits = 0;
    thread.walk(|frame| {
        digits = frame.values().fold(frame.record().id, |digits, value| digits * 100 + value.unwrap().low_word());
        ControlFlow::Break(())
    });
    digits as i64
}

/// Each round's code takes the place of the last one's, whose records the walker has remembered.
#[test]
fn roots_are_updated_in_code_that_comes_and_goes() {
    for gc_roots in [GcRoots::Stack, GcRoots::Registers] {
        let thread = Thread::new(gc_roots);
        for count in 1..12 {
            let code = build(&thread.jit, "f", |f, param| {
                let ((collect, argument), objects) =
                    (thread.routine(f, "collect"), f.cast(Cast::IntToPtr, param, Type::Ptr));
                let load = |index| f.load(Type::Ref, objects, 8 * index);
                let references: Vec<Value> = (0..count).map(load).collect();
                let zero = f.call(collect, &[argument]);
                references.into_iter().fold(zero, |sum, reference| {
                    let bits = f.cast(Cast::PtrToInt, reference, Type::I64);
                    f.binary(Binary::Add, sum, bits)
                })
            });
            assert_eq!(call(&code, "f", [8_i64; 12].as_ptr() as i64), 1008 * i64::from(count));
            assert_eq!(code.maps().map(|(name, _, maps)| (name, maps.records.len())).collect::<Vec<_>>(), [("f", 1)]);
        }
    }
}

#[test]
fn a_failed_guard_hands_its_state_over() {
    let thread = Thread::new(GcRoots::Stack);
    let code = build(&thread.jit, "f", |f, param| {
        let ((handler, argument), ten) = (thread.routine(f, "deoptimise"), f.int(Type::I64, 10));
        let (is_small, sum) = (f.compare(IntPredicate::Slt, param, ten), f.binary(Binary::Add, param, ten));
        f.guard(is_small, 7, handler, &[argument], &[param, sum, ten]);
        sum
    });
    assert_eq!([call(&code, "f", 3), call(&code, "f", 42)], [13, 7_425_210]);
}

#[test]
fn a_collector_may_free_code_while_it_has_the_maps() {
    let jit = checked_jit();
    let mapped = || {
        jit.compile(unary_module("f", |f, param| {
            f.stack_map(1, 0, &[param]);
            param
        })?)
    };
    let dead = mapped().unwrap();
    jit.with_maps(|outer| {
        drop(dead);
        assert!(jit.with_maps(|inner| std::ptr::addr_eq(outer, inner)) && jit.bytes_in_use() > 0);
        assert!(mapped().unwrap_err().message().contains("inside `Jit::with_maps`"));
    });
    assert_eq!(jit.bytes_in_use(), 0);
}

#[test]
fn a_call_that_is_patched_into_nops_is_a_safepoint() {
    let thread = Thread::new(GcRoots::Stack);
    let code = build(&thread.jit, "f", |f, param| {
        let ((_, argument), null) = (thread.routine(f, "collect"), f.int(Type::Ptr, 0));
        let object = f.cast(Cast::IntToPtr, param, Type::Ref);
        f.patchpoint(1, 16, cairn::Callee::Address(null, &Signature::new(&[Type::Ptr], None)), &[argument], &[]);
        f.cast(Cast::PtrToInt, object, Type::I64)
    });
    assert_eq!(call(&code, "f", 8), 8);
    // SAFETY: the site ignores the target's result, and no other thread has the code.
    unsafe { code.site(1).unwrap().call(collect as *const () as usize) }.unwrap();
    assert_eq!(call(&code, "f", 8), 1008);
}
