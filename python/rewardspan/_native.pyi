from typing import Self, TypedDict, final, type_check_only

from typing_extensions import disjoint_base

from ._arrays import Entries
from ._keywords import Keywords

__all__ = [
    "VERSION",
    "Advice",
    "Audit",
    "Estimate",
    "Fit",
    "Input",
    "Model",
    "Output",
    "Policy",
    "Solved",
    "Sweep",
    "find_arrays",
    "keywords",
    "run",
    "simulate",
]

VERSION: str

@type_check_only
class Keyword(TypedDict):
    name: str
    help: str | None
    choices: str | None
    is_file: bool

@type_check_only
class Column(TypedDict):
    name: str
    dtype: str
    cells: bytes
    labels: list[str]

@final
class Input:
    @staticmethod
    def file(path: str) -> Input: ...
    @staticmethod
    def frame(name: str, columns: list[tuple[str, dict[str, object]]]) -> Input: ...
    @staticmethod
    def arrays(
        name: str,
        transitions: Entries,
        rewards: Entries | None,
        start: Entries | None,
        logged: Entries | None,
    ) -> Input: ...
    @staticmethod
    def spec(json: str) -> Input: ...

@disjoint_base
class Output:
    def json(self) -> str: ...
    def text(self) -> str: ...
    def html(self) -> str: ...
    def plots(self) -> list[tuple[str, str]]: ...
    def table(self, name: str) -> list[Column]: ...

@disjoint_base
class Solved(Output):
    def names(self) -> list[list[str]]: ...
    def write(self, out: str | None, html: str | None) -> None: ...

@final
class Audit(Solved):
    def __new__(cls, call: str, keywords: Keywords, model: Input) -> Self: ...
    def stored_policy(self) -> Policy: ...
    def risk(self) -> list[Column]: ...

@final
class Sweep(Solved):
    def __new__(cls, call: str, keywords: Keywords, model: Input) -> Self: ...

@final
class Estimate(Output):
    def __new__(cls, keywords: Keywords, log: Input, out: str | None) -> Self: ...

@final
class Policy:
    @staticmethod
    def find(path: str) -> Policy | None: ...
    def designs(self) -> list[str]: ...
    def states(self) -> list[str]: ...
    def save(self, path: str) -> None: ...
    def advise(self, keywords: Keywords, rows: Input) -> Output: ...

@final
class Fit(Output):
    def __new__(cls, call: str, keywords: Keywords, trial: Input) -> Self: ...
    def model(self) -> Model: ...
    def write(self, out: str | None, tables: str | None, html: str | None) -> None: ...

@final
class Model:
    def __new__(cls, call: str, path: str) -> Self: ...
    def rewards(self) -> list[str]: ...
    def stages(self) -> list[tuple[list[str], list[str]]]: ...
    def save(self, path: str) -> None: ...
    def aid(self, path: str, keywords: Keywords) -> str | None: ...

@final
class Advice(Output):
    def __new__(cls, keywords: Keywords, model: Model, patients: Input) -> Self: ...
    def ids(self) -> list[str]: ...

def find_arrays(input: str, names: list[str]) -> list[int | None]: ...
def keywords(command: str) -> list[Keyword]: ...
def run(args: list[str]) -> int: ...
def simulate(keywords: Keywords, model: Input, out: str | None) -> list[Column]: ...
