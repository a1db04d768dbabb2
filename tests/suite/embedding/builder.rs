use cairn::{Binary, Callee, Cast, Checked, Convention, ConventionRules, FloatPredicate, IntPredicate};

use super::*;

/// A statement of a little language with four variables.
enum Statement {
    Assign(usize, Binary, usize, usize),
    IfLess(usize, usize, Vec<Statement>, Vec<Statement>),
    Repeat(i64, Vec<Statement>),
}

fn random_statements(random: &mut fastrand::Rng, depth: u32) -> Vec<Statement> {
    let count = random.usize(0..5);
    let statement = |_| {
        let [a, b, c] = [(); 3].map(|()| random.usize(..4));
        match random.u32(..if depth == 0 { 2 } else { 4 }) {
            2 => Statement::IfLess(a, b, random_statements(random, depth - 1), random_statements(random, depth - 1)),
            3 => Statement::Repeat(random.i64(0..4), random_statements(random, depth - 1)),
            _ => Statement::Assign(a, [Binary::Add, Binary::Sub, Binary::Mul][random.usize(..3)], b, c),
        }
    };
    (0..count).map(statement).collect()
}

fn interpret(statements: &[Statement], values: &mut [i64; 4]) {
    for statement in statements {
        match *statement {
            Statement::Assign(to, Binary::Add, a, b) => values[to] = values[a].wrapping_add(values[b]),
            Statement::Assign(to, Binary::Sub, a, b) => values[to] = values[a].wrapping_sub(values[b]),
            Statement::Assign(to, _, a, b) => values[to] = values[a].wrapping_mul(values[b]),
            Statement::IfLess(a, b, ref yes, ref no) => interpret(if values[a] < values[b] { yes } else { no }, values),
            Statement::Repeat(times, ref body) => (0..times).for_each(|_| interpret(body, values)),
        }
    }
}

fn translate(f: &mut FunctionBuilder<'_>, statements: &[Statement], variables: &[cairn::Variable; 4]) {
    for statement in statements {
        match *statement {
            Statement::Assign(to, operation, a, b) => {
                let (a, b) = (f.get(variables[a]), f.get(variables[b]));
                let value = f.binary(operation, a, b);
                f.set(variables[to], value);
            }
            Statement::IfLess(a, b, ref yes, ref no) => {
                let (a, b, after, arms) = (f.get(variables[a]), f.get(variables[b]), f.block(), [f.block(), f.block()]);
                let is_less = f.compare(IntPredicate::Slt, a, b);
                f.branch(is_less, arms[0], arms[1]);
                for (block, body) in arms.into_iter().zip([yes, no]) {
                    f.switch_to(block);
                    translate(f, body, variables);
                    f.jump(after);
                }
                f.switch_to(after);
            }
            Statement::Repeat(times, ref body) => {
                let (times, one) = (f.int(Type::I64, times), f.int(Type::I64, 1));
                let (left, test, again, after) = (f.variable(times), f.block(), f.block(), f.block());
                f.jump(test);
                f.switch_to(test);
                let count = f.get(left);
                f.switch(count, &[(0, after)], again);
                f.switch_to(again);
                let fewer = f.binary(Binary::Sub, count, one);
                f.set(left, fewer);
                translate(f, body, variables);
                f.jump(test);
                f.switch_to(after);
            }
        }
    }
}

#[test]
fn variables_agree_with_an_interpreter() {
    let jit = checked_jit();
    for seed in 0..60 {
        let statements = random_statements(&mut fastrand::Rng::with_seed(seed), 3);
        let code = build(&jit, "f", |f, param| {
            let first = [param, f.int(Type::I64, 3), f.int(Type::I64, -5), f.int(Type::I64, 7)];
            let variables = first.map(|value| f.variable(value));
            translate(f, &statements, &variables);
            variables.map(|it| f.get(it)).into_iter().reduce(|a, b| f.binary(Binary::Xor, a, b)).unwrap()
        });
        for argument in [-9, 4, 1 << 40] {
            let mut values = [argument, 3, -5, 7];
            interpret(&statements, &mut values);
            assert_eq!(call(&code, "f", argument), values.into_iter().fold(0, |a, b| a ^ b), "seed {seed}");
        }
    }
}

#[test]
fn floats_memory_and_overflow() {
    let code = build(&checked_jit(), "f", |f, param| {
        let (memory, half, ten) = (f.stack_memory(16), f.float(Type::F64, 0.5), f.float(Type::F64, 10.0));
        let float = f.cast(Cast::SiToFp, param, Type::F64);
        let float = f.binary(Binary::FMul, float, half);
        f.store(float, memory, 8);
        let float = f.load(Type::F64, memory, 8);
        let (is_small, halved) =
            (f.compare_floats(FloatPredicate::Olt, float, ten), f.cast(Cast::FpToSi, float, Type::I64));
        let (square, overflowed) = f.checked(Checked::SMul, param, param);
        let minus_one = f.int(Type::I64, -1);
        let large = f.select(overflowed, minus_one, square);
        f.select(is_small, halved, large)
    });
    assert_eq!([7, 100, 1 << 32].map(|argument| call(&code, "f", argument)), [3, 10_000, -1]);
}

#[test]
fn a_built_module_compiles_to_an_object() {
    let object = unary_module("f", |_, param| param).unwrap().compile(&checked_options()).unwrap();
    assert!(object.bytes.starts_with(b"\x7fELF"));
}

#[test]
fn each_mistake_is_an_error() {
    fn fails(cause: &str, body: impl FnOnce(&mut FunctionBuilder<'_>, Value)) {
        let built = unary_module("f", |f, param| {
            body(f, param);
            param
        });
        let message = built.and_then(|module| checked_jit().compile(module)).unwrap_err().to_string();
        assert!(message.starts_with("in function @f: ") && message.contains(cause), "{message}");
    }
    let mut other_module = Module::new();
    let mut other = other_module.define("other", &unary_signature()).unwrap();
    let (value, block, function) = (other.param(0), other.block(), other.declare("g", &unary_signature()).unwrap());

    fails("of another function", |f, param| _ = f.binary(Binary::Add, param, value));
    fails("of another function", |f, _| f.jump(block));
    fails("of another module", |f, param| _ = f.call(function, &[param]));
    fails("no parameter 1", |f, _| _ = f.param(1));
    fails("256 is not a value of type i8", |f, _| _ = f.int(Type::I8, 256));
    fails("invalid operand types (i64, i64) for `fadd`", |f, param| _ = f.binary(Binary::FAdd, param, param));
    fails("can't convert", |f, param| _ = f.cast(Cast::ZExt, param, Type::I32));
    fails("for `load`", |f, param| _ = f.load(Type::I64, param, 0));
    fails("after the end of block", |f, param| f.ret(Some(param)));
    fails("has no terminator", |f, _| _ = f.block());
    fails("is called with []", |f, param| _ = f.call(Callee::Address(param, &unary_signature()), &[]));
    fails("not a pinned register", |f, _| _ = f.pinned(&pinnable_registers()[0]));
    fails("is set to a value of type i32", |f, param| {
        let (variable, narrow) = (f.variable(param), f.int(Type::I32, 0));
        f.set(variable, narrow);
    });
    fails("call without a result", |f, param| {
        let procedure = f.declare("procedure", &Signature::new(&[], None)).unwrap();
        let nothing = f.call(procedure, &[]);
        f.binary(Binary::Add, param, nothing);
    });
    fails("does not dominate", |f, param| {
        let (sometimes, after) = (f.block(), f.block());
        f.switch(param, &[(0, sometimes)], after);
        f.switch_to(sometimes);
        let variable = f.variable(param);
        f.jump(after);
        f.switch_to(after);
        f.get(variable);
    });
}

#[test]
fn declarations_must_agree() {
    let mut module = unary_module("f", |_, param| param).unwrap();
    assert!(module.define("f", &unary_signature()).err().unwrap().message().contains("already defined"));
    assert!(module.declare("f", &Signature::new(&[], None)).unwrap_err().message().contains("another signature"));
    assert!(module.declare("f", &unary_signature().leaf()).unwrap_err().message().contains("another signature"));
    assert!(module.declare_data("f").unwrap_err().message().contains("not as plain data"));
    let import = module.declare_data("import").unwrap();
    assert!(module.make_private(import).unwrap_err().message().contains("not defined"));
    assert!(module.declare("g", &Signature::new(&[Type::I8], None)).unwrap_err().message().contains("`I8`"));
    assert!(module.declare("", &unary_signature()).unwrap_err().message().contains("not a possible name"));
}

/// The callee takes two arguments in one order of registers, and is called through a convention with the other.
#[test]
fn a_defined_convention_decides_the_registers() {
    let names = pinnable_registers();
    let (a, b) = (&*names[0], &*names[1]);
    let signature = |arguments| {
        let convention = Convention::define(&ConventionRules { arguments, results: &[a], preserved: &[] }).unwrap();
        Signature::new(&[Type::I64; 2], Some(Type::I64)).with_convention(convention)
    };
    let (forward, backward) = ([a, b], [b, a]);
    let (forward, backward, jit) = (signature(&forward), signature(&backward), checked_jit());
    let mut module = Module::new();
    let mut f = module.define("subtract", &forward).unwrap();
    let (left, right) = (f.param(0), f.param(1));
    let difference = f.binary(Binary::Sub, left, right);
    f.ret(Some(difference));
    f.finish().unwrap();
    let _subtract = jit.compile(module).unwrap();
    for (signature, expected) in [(forward, -90), (backward, 90)] {
        let code = build(&jit, "f", |f, param| {
            let (subtract, hundred) = (f.declare("subtract", &signature).unwrap(), f.int(Type::I64, 100));
            f.call(subtract, &[param, hundred])
        });
        assert_eq!(call(&code, "f", 10), expected);
    }
}

#[test]
fn impossible_conventions_are_refused() {
    let names = pinnable_registers();
    let name = &*names[0];
    let refusal = |rules: ConventionRules<'_>| Convention::define(&rules).unwrap_err().to_string();
    assert!(refusal(ConventionRules { arguments: &["nonesuch"], ..Default::default() }).contains("`nonesuch`"));
    assert!(refusal(ConventionRules { arguments: &[name, name], ..Default::default() }).contains("listed twice"));
    assert!(refusal(ConventionRules { results: &[name], preserved: &[name], arguments: &[] }).contains("both"));
}

#[test]
fn a_pinned_register_survives_pressure_and_native_frames() {
    extern "C-unwind" fn apply(function: Unary, argument: i64) -> i64 {
        function(argument)
    }
    let register = pinnable_registers().pop().unwrap();
    let jit = Jit::with_options(Options { pinned_registers: vec![register.clone()], ..checked_options() }).unwrap();
    jit.define("apply", apply as *const () as usize);
    let _read = build(&jit, "read", |f, _| f.pinned(&register));
    let _busy = build(&jit, "busy", |f, param| {
        let read = f.declare("read", &unary_signature()).unwrap();
        let results: Vec<Value> = (0..40).map(|_| f.call(read, &[param])).collect();
        results.into_iter().reduce(|a, b| f.binary(Binary::Add, a, b)).unwrap()
    });
    let code = build(&jit, "enter", |f, param| {
        f.set_pinned(&register, param);
        let apply = f.declare("apply", &Signature::new(&[Type::Ptr, Type::I64], Some(Type::I64))).unwrap();
        let busy = f.declare("busy", &unary_signature()).unwrap();
        let (busy, zero) = (f.address_of(busy), f.int(Type::I64, 0));
        f.call(apply, &[busy, zero])
    });
    assert_eq!(call(&code, "enter", 1234), 40 * 1234);
}
