"""Whatever holds a model, a start or a policy, as an input."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ._arrays import array_input, numbers
from ._errors import InputError
from ._gymnasium import gymnasium_input, is_gymnasium_table, whole_table
from ._native import Input
from ._paths import is_path
from ._tables import is_frame, table_input


def model_input(model: Any, keywords: dict[str, Any]) -> Input:
    """Read a model of any kind, and turn the keywords that hold tables into inputs too."""
    source = _model_input(model, keywords)
    for name, read in _TABLES.items():
        if keywords.get(name) is not None and not is_path(keywords[name]):
            keywords[name] = read(keywords[name])
    return source


def _model_input(model: Any, keywords: dict[str, Any]) -> Input:
    """Adjusts the keywords to what the model says of itself."""
    if hasattr(environment := getattr(model, "unwrapped", None), "P"):
        if keywords.get("start") is None and keywords.get("initial") is None:
            keywords["initial"] = getattr(environment, "initial_state_distrib", None)
        model = whole_table(model)
    if is_gymnasium_table(model):
        return gymnasium_input(model, keywords)
    if any(callable(keywords.get(ending)) for ending in ("survival", "death", "end")):
        raise InputError("only a Gymnasium table takes a function for an outcome. Name the states")
    if is_path(model) or is_frame(model):
        return table_input("the DataFrame", model)
    if np.isscalar(model) or not (hasattr(model, "__len__") or hasattr(model, "shape")):
        raise InputError(
            "the model must be a path, a DataFrame, arrays, sparse matrices or a Gymnasium table, "
            f"not {type(model).__name__}"
        )
    return array_input(model, keywords)


def _initial_input(initial: Any) -> Input:
    """A table, or chances by state."""
    if not _is_table(initial):
        initial = _by_state("initial", initial, "probability")
    return table_input("`initial`", initial)


def _policy_input(policy: Any) -> Input:
    """A table, actions by state, or a matrix of chances."""
    if _is_table(policy):
        return table_input("the given policy", policy)
    if not isinstance(policy, Mapping) and np.ndim(policy) == 2:
        chances = numbers("policy", policy)
        state, action = np.nonzero(chances)
        rows = {"state": state, "action": action, "probability": chances[state, action]}
        return table_input("the given policy", rows)
    return table_input("the given policy", _by_state("policy", policy, "action"))


def _allowed_input(allowed: Any) -> Input:
    """A table, the actions of each state, or a matrix of true and false."""
    if not _is_table(allowed):
        if isinstance(allowed, np.ndarray) and allowed.ndim == 2 and allowed.dtype != bool:
            raise InputError(
                "`allowed` is a matrix of numbers, which could be actions or a mask. Pass "
                "`allowed.tolist()` for each state's actions, or `allowed.astype(bool)` for a mask"
            )
        by_state = (
            allowed.items() if isinstance(allowed, Mapping | pd.Series) else enumerate(allowed)
        )
        pairs = [(state, action) for state, own in by_state for action in _actions(own)]
        allowed = pd.DataFrame(pairs, columns=["state", "action"]).astype(str)
    return table_input("the allowed actions", allowed)


def _actions(own: Any) -> list[Any]:
    """One action, several, or a mask with an entry for each action."""
    listed = list(own) if pd.api.types.is_list_like(own) else [own]
    if listed and all(isinstance(entry, bool | np.bool_) for entry in listed):
        return [action for action, is_allowed in enumerate(listed) if is_allowed]
    return listed


_TABLES = {"initial": _initial_input, "policy": _policy_input, "allowed": _allowed_input}


def _is_table(value: object) -> bool:
    if isinstance(value, Mapping):
        return pd.api.types.is_list_like(value.get("state"))
    return is_frame(value)


def _by_state(keyword: str, values: Any, column: str) -> dict[str, Any]:
    if isinstance(values, Mapping | pd.Series):
        return {"state": list(values.keys()), column: [value for _, value in values.items()]}
    if np.ndim(values) != 1:
        raise InputError(f"`{keyword}` must be a path, a table, or one {column} for each state")
    return {"state": range(len(values)), column: values}
