#!/usr/bin/env python3
"""Times each feature of cairn beside LLVM, on generated programs or on your modules. See docs/benchmark.md."""

import argparse
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

import chart
import safepoints
import tradeoff
from features import FEATURES, ROOT, Tools, is_host
from inputs import Generated, Given, Input
from table import print_table

RELEASE = ROOT / "target/release"
# How many functions each generated program has.
SIZES = {"small": 1, "large": 150}
# Not a row of the table, but a report of its own.
MAPS = "maps"


def described_triples() -> list[str]:
    texts = (file.read_text() for file in sorted(ROOT.glob("targetdesc/*/target.td")))
    return [triple for text in texts for triple in re.findall(r': Target<"([^"]+)"', text)]


def host_triple() -> str:
    return next(filter(is_host, described_triples()))


def parse_arguments() -> argparse.Namespace:
    names = [*(feature.name for feature in FEATURES), MAPS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", type=Path, help="text or bitcode, in place of the generated programs")
    parser.add_argument("--feature", action="append", choices=names, help="only this one; may be repeated")
    parser.add_argument("--target", action="append", choices=described_triples(), help="only this one; may be repeated")
    parser.add_argument("--runs", type=int, default=1, help="the least number of runs to take the best of")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="draw compile speed against code speed instead")
    parser.add_argument("--tpde", type=Path, metavar="PATH", help="measure this tpde-llc too")
    parser.add_argument("--cairn", type=Path, metavar="PATH", help="measure this cairn, and build nothing")
    parser.add_argument("--c-library", type=Path, metavar="PATH", default=RELEASE / "libcairn_c.a")
    return parser.parse_args()


def choose_inputs(args: argparse.Namespace, folder: Path) -> list[Input]:
    host = host_triple()
    if args.modules:
        return [Given(file, host, folder) for file in args.modules]
    if args.chart:
        return [Generated("large", SIZES["large"], host, folder)]
    triples = args.target or described_triples()
    return [Generated(name, functions, triple, folder) for name, functions in SIZES.items() for triple in triples]


def benchmark(args: argparse.Namespace, folder: Path) -> None:
    if not args.cairn:
        subprocess.run(["cargo", "build", "--release", "--workspace"], cwd=ROOT, check=True)
    tools = Tools((args.cairn or RELEASE / "cairn").resolve(), args.c_library, args.tpde, folder)
    inputs = choose_inputs(args, folder)
    if args.chart:
        points = tradeoff.measure(tools, inputs, args.runs)
        for point in points:
            print(f"{point.name:12}compiles {point.compile_speed:5.1f}x, runs {point.code_speed:.2f}x")
        args.chart.write_text(chart.draw(points), encoding="utf-8")
        return
    if features := [feature for feature in FEATURES if not args.feature or feature.name in args.feature]:
        print_table(tools, features, inputs, args.runs)
    if MAPS in args.feature if args.feature else not args.modules:
        safepoints.report(tools, host_triple())


def main() -> None:
    args = parse_arguments()
    try:
        with tempfile.TemporaryDirectory() as folder:
            benchmark(args, Path(folder))
    except subprocess.CalledProcessError as failure:
        raise SystemExit(f"failed: {shlex.join(map(str, failure.cmd))}\n{failure.stderr or ''}") from None
    except FileNotFoundError as missing:
        raise SystemExit(f"cannot find {missing.filename}") from None


if __name__ == "__main__":
    main()
