"""The modules to compile, each in the forms that features ask for. A form is made when it is first needed."""

import re
from abc import ABC, abstractmethod
from enum import Enum
from pathlib import Path

import programs
from measure import run


class Form(Enum):
    """The values end the names of files."""

    TEXT = "optimised.ll"
    BITCODE = "optimised.bc"
    UNOPTIMISED = "unoptimised.bc"
    DEBUG = "debug.bc"
    MANAGED = "managed.ll"


CLANG_FLAGS = {
    Form.BITCODE: ["-O2"],
    Form.UNOPTIMISED: ["-O2", "-Xclang", "-disable-llvm-passes"],
    Form.DEBUG: ["-O2", "-g"],
}


class Input(ABC):
    def __init__(self, name: str, triple: str, folder: Path) -> None:
        self.name, self.triple, self.folder = name, triple, folder

    @abstractmethod
    def has(self, form: Form) -> bool: ...

    @abstractmethod
    def write(self, form: Form, path: Path) -> None: ...

    def path(self, form: Form) -> Path:
        path = self.folder / f"{self.name}.{self.triple}.{form.value}"
        if not path.exists():
            if form is Form.TEXT:
                run("llvm-dis-22", self.path(Form.BITCODE), "-o", path)
            else:
                self.write(form, path)
        return path


class Generated(Input):
    def __init__(self, name: str, functions: int, triple: str, folder: Path) -> None:
        super().__init__(name, triple, folder)
        self.functions = functions

    def has(self, form: Form) -> bool:
        return True

    def write(self, form: Form, path: Path) -> None:
        if form is Form.MANAGED:
            path.write_text(programs.managed_module(self.functions))
            return
        source = self.folder / f"{self.name}.c"
        source.write_text(programs.c_program(self.functions))
        flags = ["-w", "-fPIC", "-ffp-contract=off", *CLANG_FLAGS[form]]
        run("clang-22", f"--target={self.triple}", *flags, "-c", "-emit-llvm", source, "-o", path)


class Given(Input):
    """A module of the user's, in text or bitcode."""

    def __init__(self, file: Path, host: str, folder: Path) -> None:
        triple = re.search(r'^target triple = "(.+)"', run("opt-22", "-S", file), re.MULTILINE)
        super().__init__(file.name, triple[1] if triple else host, folder)
        self.file = file

    def has(self, form: Form) -> bool:
        return form in (Form.TEXT, Form.BITCODE)

    def write(self, form: Form, path: Path) -> None:
        run("opt-22", self.file, "-o", path)
