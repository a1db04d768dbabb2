"""Times features on inputs, and prints a row for each pair."""

import statistics
from collections.abc import Sequence
from subprocess import CalledProcessError

from features import Feature, Job, Tools
from inputs import Input
from measure import Command, Cost, cost_of, cost_of_all, section_bytes

HEADINGS = ("feature", "target", "input", "cairn ms", "LLVM ms", "speed", "memory", "size", "tpde speed")
ROW = "{:14}{:13}{:26}{:>9}{:>9}{:>7}{:>8}{:>6}{:>12}"


def peer_cost(commands: Sequence[Command], runs: int) -> Cost | None:
    """llc fails on some valid input, and tpde-llc has only two targets."""
    try:
        return cost_of_all(commands, runs)
    except CalledProcessError:
        return None


def print_row(tools: Tools, feature: Feature, module: Input, runs: int) -> float | None:
    """Returns how many times as fast as LLVM cairn is."""
    job = Job(tools, module.triple, module.path(feature.form))
    contest = feature.contest(job)
    cairn, llvm = cost_of(contest.cairn, runs), peer_cost(contest.llvm, runs)
    start = (feature.name, module.triple.split("-")[0], module.name, f"{cairn.seconds * 1e3:.1f}")
    if llvm is None:
        print(ROW.format(*start, "fails", "", "", "", ""), flush=True)
        return None
    speed, size, tpde_speed = llvm.seconds / cairn.seconds, "", ""
    if contest.has_objects:
        ours, theirs = (section_bytes(job.output(name), ".text") for name in ("cairn.o", "llc.o"))
        size = f"{ours / theirs:.2f}" if theirs else ""
    if contest.tpde:
        tpde = peer_cost([contest.tpde], runs)
        tpde_speed = f"{llvm.seconds / tpde.seconds:.1f}" if tpde else "fails"
    ratios = (f"{speed:.1f}", f"{cairn.peak_kib / llvm.peak_kib:.2f}", size, tpde_speed)
    print(ROW.format(*start, f"{llvm.seconds * 1e3:.1f}", *ratios), flush=True)
    return speed


def print_table(tools: Tools, features: list[Feature], modules: list[Input], runs: int) -> None:
    print(ROW.format(*HEADINGS))
    means = []
    for feature in features:
        rows = [print_row(tools, feature, module, runs) for module in modules if feature.applies_to(module)]
        if speeds := [speed for speed in rows if speed]:
            means.append((statistics.geometric_mean(speeds), min(speeds), feature.name))
    print(f"\n{'speed beside LLVM':20}{'geometric mean':>16}{'worst':>8}")
    for mean, worst, name in sorted(means):
        print(f"{name:20}{mean:16.1f}{worst:8.1f}")
