"""Each feature of cairn, and the commands with which LLVM does the same job."""

import platform
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from inputs import Form, Generated, Input
from measure import Command, run

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Tools:
    cairn: Path
    c_library: Path
    tpde: Path | None
    folder: Path

    @cached_property
    def c_client(self) -> Path:
        program = self.folder / "c-client"
        run("cc", "-O2", f"-I{ROOT}/capi/include", ROOT / "benches/client.c", self.c_library, "-lm", "-o", program)
        return program


def is_host(triple: str) -> bool:
    return triple.startswith(platform.machine().replace("ppc", "powerpc"))


@dataclass
class Job:
    """One file, and the commands that features are made of."""

    tools: Tools
    triple: str
    file: Path

    def output(self, name: str) -> Path:
        return self.tools.folder / name

    def cairn(self, *words: str) -> Command:
        flags = ["--threads=1", f"-mtriple={self.triple}"]
        return [self.tools.cairn, *words, *flags, self.file, "-o", self.output("cairn.o")]

    def llc(self, *flags: str, file: Path | None = None) -> Command:
        usual = [f"-mtriple={self.triple}", "-relocation-model=pic"]
        return ["llc-22", *flags, *usual, file or self.file, "-o", self.output("llc.o")]

    def tpde(self) -> Command | None:
        return [self.tools.tpde, self.file, "-o", self.output("tpde.o")] if self.tools.tpde else None


@dataclass
class Contest:
    cairn: Command
    llvm: list[Command]
    tpde: Command | None = None
    # Whether they write objects, whose code can be compared in size.
    has_objects: bool = False


def objects(job: Job, level: str = "-O2") -> Contest:
    flags = (level, "-filetype=obj")
    return Contest(job.cairn(*flags), [job.llc(*flags)], job.tpde(), has_objects=True)


def assembly(job: Job) -> Contest:
    return Contest(job.cairn("-filetype=asm"), [job.llc("-filetype=asm")])


def safepoints(job: Job) -> Contest:
    explicit = job.output("explicit.bc")
    rewrite: Command = ["opt-22", "-passes=rewrite-statepoints-for-gc", job.file, "-o", explicit]
    return Contest(job.cairn(), [rewrite, job.llc("-filetype=obj", file=explicit)], has_objects=True)


def opt(job: Job) -> Contest:
    passes = "--passes=sroa,early-cse,simplifycfg"
    return Contest([job.tools.cairn, "opt", "--threads=1", passes, job.file], [["opt-22", "-S", passes, job.file]])


def stackmap(job: Job) -> Contest:
    run(*job.cairn())
    file = job.output("cairn.o")
    return Contest([job.tools.cairn, "stackmap", file], [["llvm-readobj-22", "--stackmap", file]])


def explain(job: Job) -> Contest:
    return Contest(job.cairn("explain"), [job.llc("-print-after=finalize-isel,greedy,prologepilog")])


def jit(job: Job) -> Contest:
    return Contest([job.tools.cairn, "run", job.file, "idle"], [["lli-22", "-O2", job.file, "idle"]])


def c_interface(job: Job) -> Contest:
    client: Command = [job.tools.c_client, job.triple, job.file, job.output("cairn.o")]
    return Contest(client, [job.llc("-filetype=obj")], has_objects=True)


@dataclass
class Feature:
    name: str
    form: Form
    contest: Callable[[Job], Contest]
    runs_the_program: bool = False

    def applies_to(self, module: Input) -> bool:
        can_run = isinstance(module, Generated) and is_host(module.triple)
        return module.has(self.form) and (can_run or not self.runs_the_program)


FEATURES = [
    Feature("text", Form.TEXT, objects),
    Feature("bitcode", Form.BITCODE, objects),
    Feature("O0", Form.BITCODE, lambda job: objects(job, "-O0")),
    Feature("stack-objects", Form.UNOPTIMISED, objects),
    Feature("safepoints", Form.MANAGED, safepoints),
    Feature("debug", Form.DEBUG, objects),
    Feature("assembly", Form.BITCODE, assembly),
    Feature("opt", Form.UNOPTIMISED, opt),
    Feature("stackmap", Form.MANAGED, stackmap),
    Feature("explain", Form.BITCODE, explain),
    Feature("jit", Form.BITCODE, jit, runs_the_program=True),
    Feature("c-api", Form.BITCODE, c_interface),
]
