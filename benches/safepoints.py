#!/usr/bin/env python3
"""Measures what safepoints cost, beside LLVM: compile time, the size of the maps, and walking a frame."""

import argparse
import resource
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
REFERENCE = "ptr addrspace(1)"
GC = 'gc "statepoint-example"'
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


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def cpu_seconds(repeats: int, *command: str | Path) -> float:
    """The least processor time of several runs."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def once() -> float:
        before = used()
        run(*command)
        return used() - before

    return min(once() for _ in range(repeats))


def map_bytes(file: Path) -> int:
    rows = (line.split() for line in run("llvm-size-22", "-A", file).splitlines())
    return sum(int(row[1]) for row in rows if row and "stackmaps" in row[0])


def measure_compilation(cairn: Path, folder: Path) -> None:
    source, explicit, out = folder / "many.ll", folder / "explicit.bc", folder / "many.o"
    source.write_text(many_references())
    llvm_time = cpu_seconds(2, "opt-22", "-passes=rewrite-statepoints-for-gc", source, "-o", explicit)
    llvm_time += cpu_seconds(2, "llc-22", "-O2", "-filetype=obj", explicit, "-o", out)
    print(f"{REFERENCES} references across {2 * REFERENCES} calls")
    print(f"  {'opt-22 and llc-22':<20}{llvm_time * 1e3:9.1f} ms{'':8}{map_bytes(out):10} bytes of maps")
    for name in ("llvm", "compact"):
        time = cpu_seconds(20, cairn, f"--stackmap-format={name}", source, "-o", out)
        print(f"  {'cairn, ' + name:<20}{time * 1e3:9.1f} ms{llvm_time / time:7.0f}x{map_bytes(out):10} bytes of maps")


def measure_walk(cairn: Path, folder: Path) -> None:
    source, out, program = folder / "deep.ll", folder / "deep.o", folder / "walk"
    source.write_text(deep_stack())
    library = run(ROOT / "tools/build-runtime").strip()
    print(f"one of {DEPTH} frames, in nanoseconds    walk  with roots  _Unwind_Backtrace")
    for name in ("llvm", "compact"):
        run(cairn, f"--stackmap-format={name}", source, "-o", out)
        run("cc", "-O2", f"-I{ROOT}/runtime/include", ROOT / "benches/walk.c", out, library, "-o", program)
        walk, with_roots, unwinder = map(float, run(program).split())
        print(f"  {name:<32}{walk:7.1f}{with_roots:12.1f}{unwinder:19.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cairn", type=Path, default=ROOT / "target/release/cairn", help="the compiler to measure")
    cairn = parser.parse_args().cairn.resolve()
    with tempfile.TemporaryDirectory() as folder:
        measure_compilation(cairn, Path(folder))
        measure_walk(cairn, Path(folder))


if __name__ == "__main__":
    main()
