use std::cell::{OnceCell, RefCell};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use cairn::runtime::Location;
use cairn::{Binary, Callee, Cast};

use super::*;

pub const SITE: u64 = 9;
/// Enough for any target's longest call.
const BYTES: u32 = 40;

/// `f(n)` is `target(n) + n`, with a patchpoint that is a safepoint if `has_reference`.
pub fn with_patchpoint(jit: &Jit, target: Unary, has_reference: bool) -> Code {
    jit.define("target", address(target));
    build(jit, "f", |f, param| {
        let (target, ty) = (f.declare("target", &unary_signature()).unwrap(), [Type::Ptr, Type::Ref]);
        let (pointer, seven) = (f.cast(Cast::IntToPtr, param, ty[usize::from(has_reference)]), f.int(Type::I64, 7));
        let result = f.patchpoint(SITE, BYTES, target, &[param], &[seven]);
        let bits = f.cast(Cast::PtrToInt, pointer, Type::I64);
        f.binary(Binary::Add, result, bits)
    })
}

#[test]
fn a_patchpoint_calls_the_host_or_a_stub_and_is_restored() {
    for (jit, has_reference) in [false, true].into_iter().flat_map(|it| checked_jits().map(|jit| (jit, it))) {
        let (code, stub) =
            (with_patchpoint(&jit, doubled, has_reference), build(&jit, "stub", |f, _| f.int(Type::I64, 50)));
        let site = code.site(SITE).unwrap();
        assert_eq!((site.size(), site.values()), (BYTES as usize, &[Location::Constant(7)][..]));
        assert_eq!(call(&code, "f", 5), 15);
        // SAFETY: the targets have the site's signature, and no other thread has the code.
        unsafe {
            assert!(site.retarget(address(negated)).unwrap_err().message().contains("no call or jump"));
            site.call(address(negated)).unwrap();
            assert_eq!(call(&code, "f", 5), 0);
            site.call(stub.address("stub").unwrap()).unwrap();
            assert_eq!(call(&code, "f", 5), 55);
            site.restore().unwrap();
        }
        assert_eq!(call(&code, "f", 5), 15);
    }
}

#[test]
fn a_call_is_skipped_by_a_jump_or_by_nops() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    extern "C-unwind" fn count(_: i64) -> i64 {
        CALLS.fetch_add(1, Ordering::Relaxed) as i64
    }
    let code = build(&checked_jit(), "f", |f, param| {
        let counter = f.int(Type::Ptr, address(count) as i64);
        f.patchpoint(SITE, BYTES, Callee::Address(counter, &Signature::new(&[Type::I64], None)), &[param], &[]);
        param
    });
    let site = code.site(SITE).unwrap();
    let calls_after = |patched: cairn::Result<()>| {
        assert_eq!((patched, call(&code, "f", 3)), (Ok(()), 3));
        CALLS.load(Ordering::Relaxed)
    };
    // SAFETY: the site has no result, and no other thread has the code.
    unsafe {
        assert_eq!(calls_after(site.jump(site.address() + site.size())), 0);
        assert_eq!(calls_after(site.restore()), 1);
        assert_eq!(calls_after(site.write(&[])), 1);
        assert_eq!(calls_after(site.call(address(count))), 2);
        assert!(site.write(&[0; 2 * BYTES as usize]).unwrap_err().message().contains("has no room"));
    }
    assert!(code.site(SITE + 1).err().unwrap().message().contains("nothing with the id"));
}

#[test]
fn a_shadow_leaves_the_function() {
    extern "C-unwind" fn leave(_: i64) -> i64 {
        std::panic::resume_unwind(Box::new("invalidated"))
    }
    let jit = checked_jit();
    jit.define("doubled", address(doubled));
    let code = build(&jit, "f", |f, param| {
        let doubled = f.declare("doubled", &unary_signature()).unwrap();
        let result = f.call(doubled, &[param]);
        f.stack_map(SITE, BYTES, &[result]);
        f.call(doubled, &[result])
    });
    let (site, run) = (code.site(SITE).unwrap(), AssertUnwindSafe(|| call(&code, "f", 3)));
    // SAFETY: the target doesn't return, and no other thread has the code.
    unsafe { site.call(address(leave)) }.unwrap();
    assert_eq!(catch_unwind(run).unwrap_err().downcast_ref(), Some(&"invalidated"));
    // SAFETY: no other thread has the code.
    unsafe { site.restore() }.unwrap();
    assert_eq!(call(&code, "f", 3), 12);
}

#[test]
fn a_callee_patches_the_site_that_called_it() {
    thread_local!(static CODE: OnceCell<Code> = const { OnceCell::new() });
    extern "C-unwind" fn miss(_: i64) -> i64 {
        // SAFETY: the only call in progress returns to where it did.
        CODE.with(|code| unsafe { code.get().unwrap().site(SITE).unwrap().call(address(doubled)) }).unwrap();
        1000
    }
    CODE.with(|code| {
        let code = code.get_or_init(|| with_patchpoint(&checked_jit(), miss, true));
        assert_eq!([call(code, "f", 5), call(code, "f", 5)], [1005, 15]);
    });
}

/// The callee is the host's, so on return the function has to find its own variables again.
#[test]
fn a_site_with_a_near_callee_or_none_is_changed_during_its_call() {
    thread_local!(static CODE: RefCell<Option<Code>> = const { RefCell::new(None) });
    extern "C-unwind" fn change(patches: i64) -> i64 {
        let apply = |site: cairn::Site<'_>| {
            // SAFETY: the only call in progress returns to where it did.
            unsafe { if patches == 1 { site.call(address(change)) } else { site.restore() } }
        };
        CODE.with_borrow(|code| code.as_ref().unwrap().site(SITE).and_then(apply)).unwrap();
        0
    }
    for callee in ["@near", "null"] {
        let jit = checked_jit();
        jit.define("change", address(change));
        let text = format!(
            "@v = internal global i64 7
            declare void @change(i64)
            declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)
            define internal void @near(i64 %n) {{ call void @change(i64 %n)  ret void }}
            define i64 @f(i64 %n) {{
              call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(
                i64 {SITE}, i32 {BYTES}, ptr {callee}, i32 1, i64 %n)
              %v = load i64, ptr @v
              ret i64 %v
            }}"
        );
        CODE.set(Some(load(&jit, &text)));
        let run = |patches| CODE.with_borrow(|code| call(code.as_ref().unwrap(), "f", patches));
        assert_eq!([run(1), change(1), run(0), run(0)], [7, 0, 7, 7]);
    }
}

/// Calls `f` on three threads while `change` switches its callee between `doubled` and `negated`.
fn switch_under_load(code: &Code, change: impl Fn(usize)) {
    let (done, seen) = (AtomicBool::new(false), [AtomicUsize::new(0), AtomicUsize::new(0)]);
    std::thread::scope(|scope| {
        let run = || {
            while !done.load(Ordering::Relaxed) {
                let result = call(code, "f", 5);
                seen[[15, 0].iter().position(|&it| it == result).unwrap()].fetch_add(1, Ordering::Relaxed);
            }
        };
        let threads = [(); 3].map(|()| scope.spawn(run));
        let is_enough = || seen.iter().all(|count| count.load(Ordering::Relaxed) > 20_000);
        while !is_enough() && !threads.iter().any(|thread| thread.is_finished()) {
            [doubled, negated].into_iter().for_each(|target: Unary| change(address(target)));
        }
        done.store(true, Ordering::Relaxed);
    });
}

#[test]
fn retargeting_and_replacing_are_safe_under_load() {
    let jit = checked_jit();
    let code = with_patchpoint(&jit, doubled, false);
    switch_under_load(&code, |target| jit.define("target", target));
    let site = code.site(SITE).unwrap();
    // SAFETY: the targets have the site's signature, and the threads have ended.
    unsafe { site.call(address(doubled)) }.unwrap();
    // SAFETY: the targets have the site's signature.
    switch_under_load(&code, |target| unsafe { site.retarget(target) }.unwrap());
}

#[test]
fn a_site_is_rewritten_while_threads_run_the_rest_of_its_page() {
    for jit in checked_jits() {
        let (idle, busy) = (with_patchpoint(&jit, doubled, false), with_patchpoint(&jit, doubled, false));
        switch_under_load(&busy, |target| {
            // SAFETY: the targets have the site's signature, and no other thread runs this function.
            unsafe { idle.site(SITE).unwrap().call(target) }.unwrap();
            jit.define("target", target);
            assert_eq!(call(&idle, "f", 5), call(&busy, "f", 5));
        });
    }
}

#[test]
fn a_site_is_rewritten_while_threads_wait_in_its_call() {
    static WAITING: std::sync::Barrier = std::sync::Barrier::new(4);
    extern "C-unwind" fn wait(number: i64) -> i64 {
        WAITING.wait();
        WAITING.wait();
        number
    }
    let code = with_patchpoint(&checked_jit(), wait, true);
    std::thread::scope(|scope| {
        (0..3).for_each(|_| _ = scope.spawn(|| assert_eq!([call(&code, "f", 5), call(&code, "f", 5)], [10, 15])));
        WAITING.wait();
        // SAFETY: every other thread is inside the site's call.
        let patched = unsafe { code.site(SITE).and_then(|site| site.call(address(doubled))) };
        WAITING.wait();
        patched.unwrap();
    });
}
