#!/usr/bin/env python3
"""Compiles LLVM IR files with cairn and with llc, and compares time, memory and the size of the code."""

import argparse
import os
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Cost:
    seconds: float
    peak_kib: int
    code_bytes: int


def measure(command: list[str], output: Path, runs: int) -> Cost:
    """The least processor time of several runs, for the whole process."""
    samples = []
    for _ in range(runs):
        child = subprocess.Popen([*command, "-filetype=obj", "-relocation-model=pic", "-o", str(output)])
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            raise SystemExit(f"failed: {' '.join(command)}")
        samples.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss))
    sections = subprocess.run(["llvm-size-22", "-A", output], check=True, capture_output=True, text=True).stdout
    rows = [line.split() for line in sections.splitlines() if line.startswith(".text")]
    return Cost(*min(samples), sum(int(row[1]) for row in rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="text or bitcode")
    parser.add_argument("--cairn", default=str(ROOT / "target/release/cairn"))
    parser.add_argument("--opt", default="2", choices="0123")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()

    print(f"{'':32}{'cairn (s)':>10}{'llc (s)':>10}{'speed':>8}{'memory':>8}{'size':>8}")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        for file in args.files:
            commands = ([args.cairn, "--threads=1"], ["llc-22"])
            output = Path(folder, "out.o")
            ours, theirs = (measure([*command, f"-O{args.opt}", str(file)], output, args.runs) for command in commands)
            row = (theirs.seconds / ours.seconds, ours.peak_kib / theirs.peak_kib, ours.code_bytes / theirs.code_bytes)
            ratios.append(row)
            print(f"{file.name:32}{ours.seconds:10.3f}{theirs.seconds:10.3f}" + "".join(f"{x:8.2f}" for x in row))
    print(f"{'geometric mean':52}" + "".join(f"{statistics.geometric_mean(column):8.2f}" for column in zip(*ratios)))


if __name__ == "__main__":
    main()
