#!/usr/bin/env python3
"""Compares how long `cairn run` and `lli -O2` take to reach the `main` of whole programs in LLVM IR.

Each program's `main` is renamed, and one that returns at once is added. Both tools compile everything before they start.
"""

import argparse
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

from measure import cost_of

ROOT = Path(__file__).resolve().parent.parent


def write_with_empty_main(text: Path, bitcode: Path) -> None:
    renamed = re.sub(rb"@main\b(?!\.)", b"@former_main", text.read_bytes())
    subprocess.run(["llvm-as-22", "-o", bitcode], input=renamed + b"\ndefine i32 @main() { ret i32 0 }\n", check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="LLVM text")
    parser.add_argument("--cairn", default=str(ROOT / "target/release/cairn"))
    parser.add_argument("--runs", type=int, default=1, help="the least number of runs to take the best of")
    args = parser.parse_args()

    print(f"{'':32}{'cairn (s)':>10}{'lli (s)':>10}{'speed':>8}")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        bitcode = Path(folder, "program.bc")
        for file in args.files:
            write_with_empty_main(file, bitcode)
            commands = ([args.cairn, "run"], ["lli-22", "-O2"])
            ours, theirs = (cost_of([*command, bitcode], args.runs).seconds for command in commands)
            ratios.append(theirs / ours)
            print(f"{file.name:32}{ours:10.3f}{theirs:10.3f}{ratios[-1]:8.1f}", flush=True)
    print(f"{'geometric mean':52}{statistics.geometric_mean(ratios):8.1f}")


if __name__ == "__main__":
    main()
