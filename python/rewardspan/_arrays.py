"""NumPy arrays and SciPy sparse matrices to the array reader."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._native import Input, find_arrays

NAME = "the arrays"
_BY_ACTION = "action-state-state"


class Entries(NamedTuple):
    """An array's entries that are not 0, with one list of indices for each axis."""

    name: str
    shape: tuple[int, ...]
    indices: list[NDArray[np.int64]]
    values: NDArray[np.float64]


def array_input(model: Any, keywords: dict[str, Any]) -> Input:
    """Transitions alone, or a dictionary with the names that an `.npz` file would have."""
    arrays = model if isinstance(model, Mapping) else {"P": model}
    if isinstance(arrays, dict):
        arrays = {key: array for key, array in arrays.items() if array is not None}
    keys = list(map(str, arrays))
    name, *others = (None if i is None else keys[i] for i in find_arrays(NAME, keys))
    if name is None:
        raise InputError(
            f"{NAME}: there is no array `tx_mat` or `P`. Name it: {{'P': array}}. "
            "To pass a table, make it a DataFrame"
        )
    if keywords.get("allowed") is None:
        keywords["allowed"] = arrays.get("admissible_actions")
    given = arrays[name]
    transitions = _entries(name, given)
    rewards, start, logged = (None if key is None else _entries(key, arrays[key]) for key in others)
    if _is_matrix_list(given) and transitions.shape[1] == transitions.shape[-1]:
        keywords["layout"] = keywords.get("layout") or _BY_ACTION
    if len(transitions.shape) == 2:
        if rewards is not None and rewards.shape == transitions.shape:
            rewards = _unstacked(rewards, keywords.get("layout"))
        transitions = _unstacked(transitions, keywords.get("layout"))
    return Input.arrays(NAME, transitions, rewards, start, logged)


def _is_sparse(array: object) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and sparse.issparse(array)


def _is_matrix_list(array: Any) -> bool:
    """Whether this holds a matrix for each action, as pymdptoolbox's array of objects does."""
    if isinstance(array, np.ndarray):
        is_objects = array.dtype == object and array.ndim == 1 and array.size > 0
        return is_objects and all(getattr(matrix, "ndim", None) == 2 for matrix in array)
    return isinstance(array, Sequence) and any(map(_is_sparse, array))


def _entries(name: str, array: Any) -> Entries:
    if _is_matrix_list(array):
        return _stacked(name, [_entries(name, matrix) for matrix in array])
    if _is_sparse(array):
        listed = array.tocoo()
        indices = (listed.row, listed.col) if listed.ndim == 2 else listed.coords
        shape, values = listed.shape, numbers(name, listed.data)
    else:
        dense = np.atleast_1d(numbers(name, array))
        indices = np.unravel_index(np.flatnonzero(dense != 0), dense.shape)
        shape, values = dense.shape, dense[indices]
    axes = [np.ascontiguousarray(axis, np.int64) for axis in indices]
    return Entries(name, shape, axes, np.ascontiguousarray(values, np.float64))


def numbers(name: str, array: Any) -> NDArray[Any]:
    """An array of real numbers. An entry that is masked becomes NaN, which the readers refuse."""
    try:
        dense = np.asarray(array)
    except ValueError as ragged:
        raise InputError(f"`{name}` has rows of different lengths. Pad them with 0") from ragged
    if dense.dtype.kind not in "biuf":
        held = type(array).__name__ if dense.ndim == 0 else f"an array of {dense.dtype}"
        raise InputError(f"`{name}` must be an array of real numbers, not {held}")
    return np.where(array.mask, np.nan, dense) if np.ma.is_masked(array) else dense


def _stacked(name: str, matrices: list[Entries]) -> Entries:
    shapes = {matrix.shape for matrix in matrices}
    if len(shapes) > 1:
        raise InputError(f"{NAME}: the matrices of `{name}` differ in shape: {sorted(shapes)}")
    first = np.repeat(np.arange(len(matrices), dtype=np.int64), [m.values.size for m in matrices])
    rest = [np.concatenate(axis) for axis in zip(*(m.indices for m in matrices), strict=True)]
    values = np.concatenate([matrix.values for matrix in matrices])
    return Entries(name, (len(matrices), *shapes.pop()), [first, *rest], values)


def _unstacked(matrix: Entries, layout: str | None) -> Entries:
    """A matrix with a row for each state and action, as an array of three axes."""
    (rows, states), (row, column) = matrix.shape, matrix.indices
    if not 0 < states <= rows or rows % states:
        return matrix
    actions = rows // states
    if layout not in ("state-action-state", _BY_ACTION) and actions > 1:
        raise InputError(
            f"{NAME}: `{matrix.name}` has shape {rows} × {states}, which does not tell the order "
            f"of its rows. Pass layout='state-action-state' if row {actions}·state + action is "
            f"a state's action, or layout='{_BY_ACTION}' if it is row {states}·action + state"
        )
    outer, inner = (actions, states) if layout == _BY_ACTION else (states, actions)
    return matrix._replace(
        shape=(outer, inner, states), indices=[row // inner, row % inner, column]
    )
