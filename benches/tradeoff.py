"""Measures how fast each back end compiles whole programs, and how fast its code runs."""

import statistics
from subprocess import CalledProcessError

from chart import Point
from features import Job, Tools
from inputs import Form, Input
from measure import Command, cost_of, run

BASELINE = "llc -O2"
LEAST_PROGRAM_RUNS = 3


def back_ends(job: Job) -> dict[str, Command]:
    """The last word of each command is its output. The baseline comes first."""
    commands = {f"llc {level}": job.llc(level, "-filetype=obj") for level in ("-O2", "-O0")}
    commands |= {f"cairn {level}": job.cairn(level) for level in ("-O2", "-O0")}
    tpde = job.tpde()
    return commands | {"tpde-llc": tpde} if tpde else commands


def measure_program(job: Job, runs: int) -> list[Point]:
    program, printed, seconds = job.output("program"), set(), {}
    for name, command in back_ends(job).items():
        try:
            compile_seconds = cost_of(command, runs).seconds
        except CalledProcessError:
            if name != "tpde-llc":
                raise
            continue
        run("c++", command[-1], "-o", program)
        printed.add(run(program))
        seconds[name] = (compile_seconds, cost_of([program], max(runs, LEAST_PROGRAM_RUNS)).seconds)
    if len(printed) > 1:
        raise SystemExit(f"{job.file.name}: the back ends' programs print different things")
    compiling, running = seconds[BASELINE]
    return [Point(name, compiling / own[0], running / own[1]) for name, own in seconds.items()]


def measure(tools: Tools, programs: list[Input], runs: int) -> list[Point]:
    """One point for each back end: the geometric mean over the programs that it compiles."""
    groups: dict[str, list[Point]] = {}
    for program in programs:
        for point in measure_program(Job(tools, program.triple, program.path(Form.BITCODE)), runs):
            groups.setdefault(point.name, []).append(point)
    mean = statistics.geometric_mean
    return [
        Point(name, mean(point.compile_speed for point in group), mean(point.code_speed for point in group))
        for name, group in groups.items()
    ]
