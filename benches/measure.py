"""Runs commands, and finds out what they cost."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

# A quick command is repeated, since noise only ever adds time.
MOST_RUNS = 20
SECONDS_OF_REPEATS = 0.3


@dataclass(frozen=True)
class Cost:
    """Processor time and peak memory, of whole processes."""

    seconds: float
    peak_kib: int


def run(*command: str | Path) -> str:
    """The output of a command that must succeed."""
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def seconds_of(command: Command) -> float:
    with tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            errors.seek(0)
            message = errors.read().decode(errors="replace")
            raise subprocess.CalledProcessError(child.returncode, command, stderr=message)
    return usage.ru_utime + usage.ru_stime


def cost_of(command: Command, least_runs: int = 1) -> Cost:
    """The best of several runs."""
    # A child of Python would report at least Python's own memory, so GNU time starts the first run.
    with tempfile.NamedTemporaryFile("r") as report:
        samples = [seconds_of(["time", "-f", "%M", "-o", report.name, *command])]
        peak_kib = int(report.read())
    while len(samples) < least_runs or (len(samples) < MOST_RUNS and sum(samples) < SECONDS_OF_REPEATS):
        samples.append(seconds_of(command))
    return Cost(min(samples), peak_kib)


def cost_of_all(commands: Sequence[Command], least_runs: int = 1) -> Cost:
    """Of commands that run one after another."""
    costs = [cost_of(command, least_runs) for command in commands]
    return Cost(sum(cost.seconds for cost in costs), max(cost.peak_kib for cost in costs))


def section_bytes(file: Path, name_part: str) -> int:
    rows = (line.split() for line in run("llvm-size-22", "-A", file).splitlines()[2:])
    return sum(int(row[1]) for row in rows if row and name_part in row[0])
