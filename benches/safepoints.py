"""Measures the size of stack maps where LLVM's grow with the square, and the time to walk a frame."""

from features import ROOT, Job, Tools, safepoints
from measure import cost_of, cost_of_all, run, section_bytes
from programs import GC, REFERENCE

FORMATS = ("llvm", "compact")
REFERENCES = 400
DEPTH = 1000


def many_references() -> str:
    """One function that allocates 400 objects and then passes each to a call: 800 safepoints."""
    made = [f"  %r{index} = call {REFERENCE} @make()" for index in range(REFERENCES)]
    used = [f"  call void @use({REFERENCE} %r{index})" for index in range(REFERENCES)]
    head = [f"declare {REFERENCE} @make()", f"declare void @use({REFERENCE})", f"define void @many() {GC} {{"]
    return "\n".join([*head, *made, *used, "  ret void", "}\n"])


def deep_stack() -> str:
    """A chain of distinct functions, each with two references live across its call."""
    names = ["outermost", *(f"level{index}" for index in range(1, DEPTH))]
    calls = [*(f"@{name}({REFERENCE} %b, {REFERENCE} %a)" for name in names[1:]), "@innermost()"]
    functions = (
        f"define void @{name}({REFERENCE} %a, {REFERENCE} %b) {GC} {{\n  call void {call}\n"
        f"  load volatile i8, {REFERENCE} %a\n  load volatile i8, {REFERENCE} %b\n  ret void\n}}\n"
        for name, call in zip(names, calls)
    )
    return "declare void @innermost()\n" + "".join(functions)


def measure_compilation(job: Job) -> None:
    job.file.write_text(many_references())
    llvm_time = cost_of_all(safepoints(job).llvm).seconds
    size = section_bytes(job.output("llc.o"), "stackmaps")
    print(f"\n{REFERENCES} references across {2 * REFERENCES} calls")
    print(f"  {'opt-22 and llc-22':<20}{llvm_time * 1e3:9.1f} ms{'':8}{size:10} bytes of maps")
    for name in FORMATS:
        time = cost_of(job.cairn(f"--stackmap-format={name}")).seconds
        size = section_bytes(job.output("cairn.o"), "stackmaps")
        print(f"  {'cairn, ' + name:<20}{time * 1e3:9.1f} ms{llvm_time / time:7.0f}x{size:10} bytes of maps")


def measure_walk(job: Job) -> None:
    job.file.write_text(deep_stack())
    library, program = run(ROOT / "tools/build-runtime").strip(), job.output("walk")
    print(f"\none of {DEPTH} frames, in nanoseconds    walk  with roots  _Unwind_Backtrace")
    for name in FORMATS:
        run(*job.cairn(f"--stackmap-format={name}"))
        files = (ROOT / "benches/walk.c", job.output("cairn.o"), library)
        run("cc", "-O2", f"-I{ROOT}/runtime/include", *files, "-o", program)
        walk, with_roots, unwinder = map(float, run(program).split())
        print(f"  {name:<32}{walk:7.1f}{with_roots:12.1f}{unwinder:19.1f}")


def report(tools: Tools, host: str) -> None:
    job = Job(tools, host, tools.folder / "maps.ll")
    measure_compilation(job)
    measure_walk(job)
