//! The readers and the printer, with LLVM's own tools as the oracle.

use std::fs;
use std::process::Command;

use cairn::ir::{Function, Piece, flatten};
use cairn::llvm::{print_function, print_module, read_module};
use object::{Object, ObjectSection};

use crate::support::{Run, repository};

const SAMPLES: [&str; 4] = ["instructions.ll", "globals.ll", "constants.ll", "expressions.ll"];

fn sample(name: &str) -> String {
    fs::read_to_string(repository("tests/llvm").join(name)).unwrap()
}

/// Reads and verifies a whole module, and prints it.
pub fn reprint(input: impl Into<Vec<u8>>) -> cairn::Result<String> {
    let module = read_module(input.into())?;
    let (mut func, mut bodies) = (Function::default(), Vec::new());
    for (id, _) in module.globals().filter(|(_, global)| global.has_body) {
        module.read_body(id, &mut func)?;
        cairn::analysis::verify(&module, &func).expect("what a reader accepts is valid");
        bodies.push(print_function(&module, &func));
    }
    let mut bodies = bodies.into_iter();
    Ok(print_module(&module, &mut |_| bodies.next()))
}

/// What a tool writes for `input`.
fn filter(command: &str, input: impl AsRef<[u8]>) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("input"), input).unwrap();
    let (tool, flags) = command.split_once(' ').unwrap_or((command, ""));
    Command::new(tool).args(flags.split_whitespace()).args(["input", "-o", "output"]).current_dir(&folder).succeed();
    fs::read(folder.path().join("output")).unwrap()
}

/// The text as LLVM prints it, without the names of values.
fn normalized(text: &str) -> String {
    String::from_utf8(filter("opt-22 -S -passes=strip", text)).unwrap()
}

#[test]
fn printing_what_was_read_changes_nothing_that_llvm_sees() {
    for source in SAMPLES.map(sample) {
        let printed = reprint(&*source).unwrap();
        assert_eq!(normalized(&printed), normalized(&source));
        assert_eq!(reprint(&*printed).unwrap(), printed);
    }
}

fn assert_bitcode_reads_as_its_text(bitcode: Vec<u8>) -> String {
    let printed = reprint(filter("llvm-dis-22", &bitcode)).unwrap();
    assert_eq!(reprint(bitcode).unwrap(), printed);
    printed
}

#[test]
fn bitcode_gives_the_same_nodes_as_text() {
    for source in SAMPLES.map(sample) {
        assert_bitcode_reads_as_its_text(filter("llvm-as-22", source));
    }
}

#[test]
fn version_23_reads_as_its_own_tools_take_it() {
    let tools = format!("{}/../bin", Command::new("rustc").args(["--print", "target-libdir"]).succeed().trim());
    for source in SAMPLES.into_iter().chain(["version23.ll"]).map(sample) {
        let bitcode = filter(&format!("{tools}/llvm-as"), &source);
        assert_eq!(reprint(filter(&format!("{tools}/llvm-dis"), &bitcode)).unwrap(), reprint(bitcode).unwrap());
    }
    let (source, assemble) = (sample("version23.ll"), format!("{tools}/llvm-as"));
    assert_eq!(reprint(filter(&assemble, &source)).unwrap(), reprint(source).unwrap());
}

#[test]
fn what_clang_writes_is_read_in_both_formats() {
    for options in ["-O0 -g", "-O2 -g -fno-discard-value-names", "-O2 -flto=thin"] {
        let bitcode = filter(&format!("clang++-22 -c -emit-llvm {options} -x c++"), sample("program.cpp"));
        let printed = assert_bitcode_reads_as_its_text(bitcode);
        assert!(normalized(&printed).contains("landingpad"));
        assert!(printed.contains("branch_weights"));
    }
}

#[test]
fn a_constant_has_the_image_that_llc_gives_it() {
    let object = filter("llc-22 -mtriple=x86_64-linux-gnu -filetype=obj", sample("constants.ll"));
    let expected = object::File::parse(&*object).unwrap().section_by_name(".data").unwrap().data().unwrap();
    let module = read_module(sample("constants.ll")).unwrap();
    let global = module.global(module.find_global("image").unwrap());
    let mut image = vec![0; module.types.size(global.ty) as usize];
    let mut write = |offset: u64, piece: Piece| match piece {
        Piece::Bytes(bytes) => image[offset as usize..][..bytes.len()].copy_from_slice(bytes),
        Piece::Address { .. } => panic!("the sample has no address"),
    };
    flatten(&module, &module.constants, global.initializer.unwrap(), &mut write).unwrap();
    assert_eq!(image, expected);
}

#[test]
fn files_as_people_save_them_read_the_same() {
    for source in SAMPLES.map(sample) {
        let variants = [
            source.replace('\n', "\r\n"),
            source.replace('\n', "\r"),
            format!("\u{feff}{source}"),
            source.trim_end().to_owned(),
            source.replace("  ", "\t").replace(" = ", "\t=\t").replace(", ", " ,\t"),
            source.replace('\n', " ; } define @größe = \"\n   "),
            source.replace('\n', "\n/* @not = global */\n"),
            source.replace("%a,", "%\"\\61\",").replace("%count", "%\"数; }\"").replace("@target", "@\"target\""),
        ];
        for variant in variants {
            assert_eq!(reprint(&*variant), reprint(&*source), "{variant}");
        }
    }
}

/// Both formats of `source` must print as text that LLVM accepts and that has each of `wanted`, in order.
fn assert_reads_as(source: &str, wanted: &[&str]) {
    for input in [source.into(), filter("llvm-as-22", source)] {
        let printed = normalized(&reprint(input).unwrap());
        wanted.iter().fold(&*printed, |rest, text| {
            rest.split_once(text).unwrap_or_else(|| panic!("`{text}` doesn't come next in\n{printed}")).1
        });
    }
}

#[test]
fn intrinsics_of_older_versions_are_upgraded() {
    let source = "
        declare void @llvm.lifetime.start.p0(i64 immarg, ptr nocapture) argmemonly
        declare <2 x i32> @llvm.masked.load.v2i32.p0(ptr, i32, <2 x i1>, <2 x i32>) readonly
        define void @f(<2 x i1> %mask) {
          %object = alloca i64
          call void @llvm.lifetime.start.p0(i64 8, ptr %object)
          call <2 x i32> @llvm.masked.load.v2i32.p0(ptr %object, i32 4, <2 x i1> %mask, <2 x i32> poison)
          ret void
        }";
    assert_reads_as(
        source,
        &["@llvm.lifetime.start.p0(ptr %2)", "@llvm.masked.load.v2i32.p0(ptr align 4 %2, <2 x i1> %0"],
    );
}

#[test]
fn an_undeclared_intrinsic_is_declared_once_for_each_signature() {
    let source = "define void @f(i8, i64 %7) { call i8 @llvm.ctpop(i8 %0)\n call i64 @llvm.ctpop(i64 %7)\n ret void }";
    assert_reads_as(source, &["call i8 @llvm.ctpop.i8(i8 %0)", "call i64 @llvm.ctpop.i64(i64 %1)"]);
}

#[test]
fn unreachable_code_is_dropped_but_keeps_its_address() {
    let source = "
        @table = constant ptr blockaddress(@f, %taken)
        define i32 @f() {
          indirectbr ptr blockaddress(@f, %end), [label %end]
        dead:
          %loop = add i32 %loop, 1
          br label %taken
        taken:
          br label %end
        end:
          %result = phi i32 [ 5, %0 ], [ %loop, %taken ]
          ret i32 %result
        }";
    assert_reads_as(source, &["(@f, %1)", "(@f, %2), [label %2]", "1:", "unreachable", "2:", "phi i32 [ 5, %0 ]\n"]);
}

#[test]
fn a_function_may_take_the_address_of_a_block_of_another() {
    let source = "
        define void @f() { br label %inner ; blockaddress(@f, %gone)
        inner: ret void }
        define ptr @g() { ret ptr blockaddress(@f, %inner) }";
    assert_reads_as(source, &["1:", "ret ptr blockaddress(@f, %1)"]);
}

#[test]
fn addresses_into_globals_are_folded_and_stack_objects_are_cast() {
    let source = "
        @pairs = global [4 x { i8, i32 }] zeroinitializer
        define ptr @f() {
          %object = alloca i8, addrspace(1)
          ret ptr getelementptr inbounds inrange(-4, 4) ([4 x { i8, i32 }], ptr @pairs, i64 0, i64 2, i32 1)
        }";
    assert_reads_as(source, &["alloca i8", "addrspacecast ptr %1 to ptr addrspace(1)", "(i8, ptr @pairs, i64 20)"]);
}

#[test]
fn truncated_bitcode_is_refused() {
    let bitcode = filter("llvm-as-22", sample("instructions.ll"));
    for len in 4..bitcode.len() {
        let error = reprint(&bitcode[..len]).expect_err("the file is incomplete");
        assert!(error.message().starts_with("malformed bitcode"), "{len} bytes: {error}");
    }
}

/// Most of these are refused. The rest pass the verifier again in `reprint`, and none may panic.
#[test]
fn damaged_input_is_refused_or_valid() {
    const TRIALS: usize = 300;
    let mut random = fastrand::Rng::with_seed(1);
    for source in SAMPLES.map(sample) {
        let (bitcode, words) = (filter("llvm-as-22", &source), source.split_inclusive(' ').collect::<Vec<_>>());
        let mut refused = 0;
        for _ in 0..TRIALS {
            let (mut bitcode, mut words) = (bitcode.clone(), words.clone());
            let (byte, word) = (random.usize(..bitcode.len()), random.usize(..words.len()));
            bitcode[byte] ^= 1 << random.u8(..8);
            words[word] = words[random.usize(..words.len())];
            refused += usize::from(reprint(bitcode).is_err()) + usize::from(reprint(words.concat()).is_err());
        }
        assert!(refused > TRIALS / 2, "only {refused} were refused");
    }
}
