"""Keywords, as the values of a command's options."""

import difflib
import inspect
import json
import math
import textwrap
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from . import _native
from ._errors import InputError
from ._paths import expand, is_path

if TYPE_CHECKING:
    from ._native import Keyword

Function = TypeVar("Function", bound=Callable[..., object])


class Keywords(NamedTuple):
    """The keywords of one call: plain values in JSON, and paths or tables."""

    values: list[tuple[str, str]]
    files: list[tuple[str, str | _native.Input]]


@cache
def _keywords(command: str) -> dict[str, "Keyword"]:
    return {keyword["name"]: keyword for keyword in _native.keywords(command)}


def options(command: str, keywords: Mapping[str, Any]) -> Keywords:
    """The keywords for the native call. `None` leaves one out."""
    known, given = _keywords(command), Keywords([], [])
    for name, value in keywords.items():
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"Did you mean {close[0]!r}?" if close else f"It takes {', '.join(known)}."
            raise TypeError(f"{command}() got an unexpected keyword argument {name!r}. {hint}")
        if value is None:
            continue
        if not known[name]["is_file"]:
            given.values.append((name, json.dumps(plain(value))))
        elif is_path(value):
            given.files.append((name, expand(value)))
        elif isinstance(value, _native.Input):
            given.files.append((name, value))
        else:
            raise InputError(f"`{name}` cannot be a {type(value).__name__}. Give a path")
    return given


def plain(value: object) -> object:
    """A value in the types that JSON and TOML have. `None` leaves a dictionary's key out."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [plain(item) for item in value]
    is_number = isinstance(value, int) or isinstance(value, float) and math.isfinite(value)
    return value if is_number else str(value)


def items(value: object) -> list[str]:
    """One value or several, as text."""
    if isinstance(value, str) or not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0:
        return [str(value)]
    return [str(item) for item in value]


def call(function: str, data: object, keywords: Mapping[str, object]) -> str:
    """The call as a page records it. Data in memory is named by its type alone."""

    def spell(value: object) -> str:
        return repr(str(value)) if is_path(value) else f"<{type(value).__name__}>"

    files = {name for name, keyword in _keywords(function).items() if keyword["is_file"]}
    spelt = [
        f"{keyword}={spell(value) if keyword in files or callable(value) else repr(value)}"
        for keyword, value in keywords.items()
        if value is not None
    ]
    return f"rewardspan.{function}({', '.join([spell(data), *spelt])})"


def with_keywords(command: str) -> Callable[[Function], Function]:
    """Add the help of each further keyword to a docstring."""

    def document(function: Function) -> Function:
        named = inspect.signature(function).parameters
        lines = [inspect.getdoc(function) or "", "", "Other Parameters", "----------------"]
        for name, keyword in _keywords(command).items():
            if keyword["help"] and name not in named:
                lines.append(f"{name} : {keyword['choices']}" if keyword["choices"] else name)
                lines.append(textwrap.indent(textwrap.fill(keyword["help"], 84), "    "))
        function.__doc__ = "\n".join(lines)
        return function

    return document
