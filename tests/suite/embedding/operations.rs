//! The builder's arithmetic, atomics, data and tail calls, against Rust's own.

use std::ffi::CStr;
use std::sync::atomic::{AtomicI64, Ordering};

use cairn::Type::{F64, I32, I64, Ptr};
use cairn::{Binary, Callee, Cast, Datum, IntPredicate, Update};

use super::*;

type OnInteger = fn(i64) -> i64;
type OnFloat = fn(f64) -> f64;

const INTEGERS: [i64; 6] = [0, 1, -1, 70, i64::MIN, 0x0123_4567_89ab_cd00];
const FLOATS: [f64; 6] = [0.0, -0.0, 2.5, -3.5, 1e300, f64::NEG_INFINITY];

/// Any NaN will do for another.
fn bits(number: f64) -> i64 {
    if number.is_nan() { -1 } else { number.to_bits() as i64 }
}

#[test]
fn integer_operations_agree_with_rust() {
    use cairn::Unary::*;
    let jit = checked_jit();
    let unary: [(_, OnInteger); 5] = [
        (Abs, i64::wrapping_abs),
        (CountOnes, |n| n.count_ones().into()),
        (LeadingZeros, |n| n.leading_zeros().into()),
        (TrailingZeros, |n| n.trailing_zeros().into()),
        (SwapBytes, i64::swap_bytes),
    ];
    for (operation, expected) in unary {
        let code = build(&jit, "f", |f, param| f.unary(operation, param));
        assert_eq!(INTEGERS.map(|n| call(&code, "f", n)), INTEGERS.map(expected), "{operation:?}");
    }
    let with_seventy_seven: [(_, OnInteger); 6] = [
        (Binary::RotateLeft, |n| 77_i64.rotate_left(n as u32)),
        (Binary::RotateRight, |n| 77_i64.rotate_right(n as u32)),
        (Binary::SMin, |n| n.min(77)),
        (Binary::SMax, |n| n.max(77)),
        (Binary::UMin, |n| (n as u64).min(77) as i64),
        (Binary::UMax, |n| (n as u64).max(77) as i64),
    ];
    for (operation, expected) in with_seventy_seven {
        let code = build(&jit, "f", |f, param| {
            let left = f.int(I64, 77);
            f.binary(operation, left, param)
        });
        assert_eq!(INTEGERS.map(|n| call(&code, "f", n)), INTEGERS.map(expected), "{operation:?}");
    }
}

#[test]
fn float_operations_agree_with_rust() {
    use cairn::Unary::*;
    let jit = checked_jit();
    let check = |compute: &dyn Fn(&mut FunctionBuilder<'_>, Value) -> Value, expected: fn(f64) -> f64| {
        let code = build(&jit, "f", |f, param| {
            let number = f.cast(Cast::Bitcast, param, F64);
            let result = compute(f, number);
            f.cast(Cast::Bitcast, result, I64)
        });
        let results = FLOATS.map(|number| bits(f64::from_bits(call(&code, "f", bits(number)) as u64)));
        assert_eq!(results, FLOATS.map(|number| bits(expected(number))));
    };
    let unary: [(_, OnFloat); 7] = [
        (FNeg, |x| -x),
        (FAbs, f64::abs),
        (FSqrt, f64::sqrt),
        (FFloor, f64::floor),
        (FCeil, f64::ceil),
        (FTrunc, f64::trunc),
        (FRoundEven, f64::round_ties_even),
    ];
    unary.into_iter().for_each(|(operation, expected)| check(&|f, x| f.unary(operation, x), expected));
    let with_one: [(_, OnFloat); 3] =
        [(Binary::FMin, |x| x.min(1.0)), (Binary::FMax, |x| x.max(1.0)), (Binary::FCopySign, |x| 1_f64.copysign(x))];
    for (operation, expected) in with_one {
        let compute = |f: &mut FunctionBuilder<'_>, x| {
            let one = f.float(F64, 1.0);
            f.binary(operation, one, x)
        };
        check(&compute, expected);
    }
    let saturating: [(_, _, OnFloat); 2] = [
        (Cast::FpToSiSat, Cast::SiToFp, |x| (x as i32).into()),
        (Cast::FpToUiSat, Cast::UiToFp, |x| (x as u32).into()),
    ];
    for (there, back, expected) in saturating {
        let compute = |f: &mut FunctionBuilder<'_>, x| {
            let integer = f.cast(there, x, I32);
            f.cast(back, integer, F64)
        };
        check(&compute, expected);
    }
}

/// Each call counts itself twice: by an atomic addition, and with plain accesses under a spin lock.
#[test]
fn threads_share_memory_through_atomics() {
    let code = build(&checked_jit(), "f", |f, param| {
        let (lock, zero, one) = (f.cast(Cast::IntToPtr, param, Ptr), f.int(I64, 0), f.int(I64, 1));
        let (waiting, holding, eight) = (f.block(), f.block(), f.int(I64, 8));
        let counter = f.offset(lock, eight);
        f.atomic_update(Update::Add, one, counter, Ordering::Relaxed);
        f.jump(waiting);
        f.switch_to(waiting);
        let (_, has_lock) = f.compare_exchange(zero, one, lock, Ordering::Relaxed);
        f.branch(has_lock, holding, waiting);
        f.switch_to(holding);
        f.fence(Ordering::Acquire);
        let (count, held) = (f.load(I64, lock, 16), f.atomic_load(I64, lock, Ordering::Relaxed));
        let count = f.binary(Binary::Add, count, held);
        f.store(count, lock, 16);
        f.atomic_store(zero, lock, Ordering::Release);
        count
    });
    let words: [AtomicI64; 3] = Default::default();
    let work = || (0..2000).for_each(|_| _ = call(&code, "f", words.as_ptr() as i64));
    std::thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(work)));
    assert_eq!(words.map(AtomicI64::into_inner), [0, 6000, 6000]);
}

/// A threaded interpreter: two private handlers count their runs, and tail-call each other.
fn threaded_code(uses_table: bool) -> cairn::Result<Module> {
    let mut module = Module::new();
    let handlers = [module.declare("even", &unary_signature())?, module.declare("odd", &unary_signature())?];
    let table = module.define_constant("table", &handlers.map(|handler| Datum::Address(handler.into())))?;
    let runs = module.define_data("runs", &[Datum::Bytes(&100_i64.to_ne_bytes()), Datum::Zeros(8)])?;
    for (name, parity) in [("even", 0), ("odd", 1)] {
        let mut f = module.define(name, &unary_signature())?;
        let (left, zero, one, done, more) = (f.param(0), f.int(I64, 0), f.int(I64, 1), f.block(), f.block());
        let (runs, table) = (f.address_of(runs), f.address_of(table));
        let count = f.load(I64, runs, 8 * parity);
        let count = f.binary(Binary::Add, count, one);
        f.store(count, runs, 8 * parity);
        let is_done = f.compare(IntPredicate::Eq, left, zero);
        f.branch(is_done, done, more);
        f.switch_to(done);
        f.ret(Some(count));
        f.switch_to(more);
        let (next, left) = (f.load(Ptr, table, 8 * (1 - parity)), f.binary(Binary::Sub, left, one));
        let (signature, other) = (unary_signature(), handlers[1 - parity as usize]);
        f.tail_call(if uses_table { Callee::Address(next, &signature) } else { other.into() }, &[left]);
        f.finish()?;
    }
    module.make_private(handlers[1])?;
    Ok(module)
}

#[test]
fn tail_calls_need_no_stack() {
    for uses_table in [false, true] {
        let compiled = checked_jit().compile(threaded_code(uses_table).unwrap());
        // An unknown callee may change the TOC pointer.
        if uses_table && cfg!(target_arch = "powerpc64") {
            assert!(compiled.unwrap_err().message().contains("can't jump to such a callee"));
            continue;
        }
        let code = compiled.unwrap();
        assert_eq!([call(&code, "even", 2_000_000), call(&code, "even", 1)], [1_000_101, 1_000_001]);
        assert!(code.address("odd").is_err() && code.address("runs").unwrap().is_multiple_of(16));
    }
}

#[test]
fn a_variadic_function_is_called_with_data_of_another_module() {
    let (jit, mut data) = (checked_jit(), Module::new());
    data.define_constant("format", &[Datum::Bytes(b"%d %.1f"), Datum::Zeros(1)]).unwrap();
    let _data = jit.compile(data).unwrap();
    let code = build(&jit, "f", |f, buffer| {
        let sprintf = f.declare("sprintf", &Signature::new(&[I64, Ptr], Some(I32)).variadic()).unwrap();
        let format = f.declare_data("format").unwrap();
        let arguments = [buffer, f.address_of(format), f.int(I32, -7), f.float(F64, 2.5)];
        let length = f.call(sprintf, &arguments);
        f.cast(Cast::SExt, length, I64)
    });
    let mut buffer = [0_u8; 16];
    assert_eq!(call(&code, "f", buffer.as_mut_ptr() as i64), 6);
    assert_eq!(CStr::from_bytes_until_nul(&buffer), Ok(c"-7 2.5"));
}
