"""What every result has: its JSON's fields, its tables and its display."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pandas as pd

from ._native import Output
from ._pickling import Snapshot
from ._plot import Plot
from ._tables import data_frame

# Colours are left to the notebook's theme.
_STYLE = """<style>
.rewardspan { max-width: 56rem }
.rewardspan h2 { font-size: 1.1em !important; margin: 1em 0 0.3em !important }
.rewardspan p, .rewardspan ul { margin: 0.5em 0 }
.rewardspan .verdict, .rewardspan .caution { padding: 0.4em 0.8em; border-left: 4px solid }
.rewardspan .verdict { border-color: #0072b2; background: #0072b218; font-size: 1.1em }
.rewardspan .caution { border-color: #e69f00; background: #e69f0018 }
.rewardspan .scroll { max-height: 24em; overflow: auto }
.rewardspan table { margin: 0.5em 0 }
.rewardspan th, .rewardspan td { padding: 0.25em 0.7em; text-align: left !important }
.rewardspan .number { text-align: right !important; font-variant-numeric: tabular-nums }
.rewardspan button { all: unset }
</style>"""


class Record:
    """An object of a result's JSON. A field is both an attribute and an item.

    `record["from"]` is also `record.from_`, since `from` is a word of Python's own.
    """

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields

    def __getitem__(self, name: str) -> Any:
        return _wrapped(self._fields[name])

    def __getattr__(self, name: str) -> Any:
        field = "from" if name == "from_" else name
        if name.startswith("_") or field not in self._fields:
            raise AttributeError(
                f"{type(self).__name__} has no field {name!r}", name=name, obj=self
            )
        # Kept, so that a loop over `result.patients[i]` does not wrap the whole list each time.
        return self.__dict__.setdefault(name, self[field])

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __eq__(self, other: object) -> bool:
        return self._fields == (other._fields if isinstance(other, Record) else other)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *filter(str.isidentifier, self._fields)})

    def __repr__(self) -> str:
        return f"Record({self._fields!r})"

    def keys(self) -> list[str]:
        """The names of the fields."""
        return list(self._fields)

    def items(self) -> list[tuple[str, Any]]:
        """The name and the value of each field."""
        return [(name, self[name]) for name in self._fields]

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain dictionaries and lists, just as `--json` prints them."""
        plain: dict[str, Any] = json.loads(json.dumps(self._fields))
        return plain


def _wrapped(value: Any) -> Any:
    if isinstance(value, dict):
        return Record(value)
    return [_wrapped(item) for item in value] if isinstance(value, list) else value


class Result(Record):
    """A command's result. It prints as the command's summary, and shows as HTML in a notebook."""

    _full = False

    def __init__(self, output: Output, full: bool = False) -> None:
        self._output = output
        self._full = full

    def __getstate__(self) -> dict[str, object]:
        output = self._output
        kept = Snapshot(output) if isinstance(output, Output) else output
        return {"_output": kept, "_full": self._full}

    @cached_property
    def _fields(self) -> dict[str, Any]:  # type: ignore[override]
        return self.to_dict()

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain dictionaries and lists, just as `--json` prints them."""
        plain: dict[str, Any] = json.loads(self._output.json())
        return plain

    @cached_property
    def plots(self) -> dict[str, Plot]:
        """Each plot of the result's report, by its title."""
        return {title: Plot(title, svg) for title, svg in self._output.plots()}

    def _table(self, name: str) -> pd.DataFrame:
        return data_frame(self._output.table(name))

    def summary(self, *, full: bool = False) -> str:
        """The finding and what it rests on, or with `full` every table, as the command prints it."""
        return (self._output.full_text() if full else self._output.text()).rstrip()

    def __repr__(self) -> str:
        return self.summary(full=self._full)

    def _repr_html_(self) -> str:
        # The other classes keep MathJax from typesetting a name with dollar signs in it.
        classes = "rewardspan tex2jax_ignore mathjax_ignore"
        html = self._output.full_html() if self._full else self._output.html()
        return f'<div class="{classes}">{_STYLE}{html}</div>'
