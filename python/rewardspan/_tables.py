"""Data frames to the table reader, and result tables to data frames."""

import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._errors import InputError
from ._native import Input
from ._paths import Path, expand, is_path

if TYPE_CHECKING:
    from ._native import Column


class DataFrame(Protocol):
    """A pandas or Polars DataFrame."""

    @property
    def columns(self) -> Any: ...


Table: TypeAlias = Path | DataFrame | Mapping[str, Any] | Sequence[Mapping[str, Any]]


def is_frame(value: object) -> bool:
    return isinstance(value, pd.DataFrame) or _is_polars(value)


def _is_polars(value: object) -> bool:
    polars = sys.modules.get("polars")
    return polars is not None and isinstance(value, polars.DataFrame | polars.LazyFrame)


def table_input(name: str, table: Any) -> Input:
    """A path, a data frame, a dictionary of columns, one record, or a list of records."""
    if is_path(table):
        return Input.file(expand(table))
    if _is_polars(table):
        columns = [(column.name, _from_polars(column)) for column in table.lazy().collect()]
    else:
        columns = [(str(label), column) for label, column in _as_pandas(name, table).items()]
    return Input.frame(name, [(label, _cells(column)) for label, column in columns])


def _as_pandas(name: str, table: Any) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        # `set_index("id")` must not hide the column.
        named = [level for level in table.index.names if level is not None and level not in table]
        return table.reset_index(named) if named else table
    if isinstance(table, Mapping | pd.Series):
        is_record = not any(pd.api.types.is_list_like(cell) for _, cell in table.items())
        return pd.DataFrame([dict(table)] if is_record else dict(table))
    if isinstance(table, Sequence) and all(isinstance(row, Mapping) for row in table):
        return pd.DataFrame(list(table))
    raise InputError(
        f"{name} must be a path, a pandas or Polars DataFrame, or a dictionary of columns, "
        f"not {type(table).__name__}"
    )


def _from_polars(column: Any) -> "pd.Series[Any]":
    polars, kind = sys.modules["polars"], column.dtype
    if kind == polars.Enum:
        return pd.Series(pd.Categorical(column.to_list(), kind.categories.to_list()))
    if kind == polars.Categorical:
        # Its levels have no order of their own, so they are sorted.
        return pd.Series(column.to_list(), dtype="category")
    if kind == polars.Time:
        column = column.cast(polars.Duration)
    # NumPy has no missing integer, and floats would round long ids.
    is_exact = (
        kind.is_float() or kind.is_temporal() or kind.is_integer() and not column.null_count()
    )
    return pd.Series(column.to_numpy()) if is_exact else pd.Series(column.to_list(), dtype=object)


def _cells(column: "pd.Series[Any]") -> dict[str, object]:
    """A column in one of the forms that `Input.frame` takes, with its type."""
    if _is_arrow_dictionary(column):
        column = column.array.__arrow_array__().to_pandas()
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = _cells(pd.Series(column.cat.categories))
        return {"codes": _buffer(column.cat.codes, np.int64), "levels": levels}
    kind = pd.api.types.infer_dtype(column)
    if column.dtype.kind == "M":
        since_1970 = pd.to_datetime(column, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
        return {"times": _seconds(since_1970)}
    if column.dtype.kind == "m" or kind == "timedelta":
        return {"durations": _seconds(pd.to_timedelta(column))}
    if column.dtype.kind == "f" or kind in (
        "floating",
        "integer",
        "mixed-integer-float",
        "decimal",
    ):
        is_single = str(column.dtype).lower() in ("float32", "float[pyarrow]")
        numbers = _buffer(column.to_numpy(np.float64, na_value=np.nan), np.float64)
        if is_single:
            return {"singles": _buffer(numbers, np.float32)}
        # Larger integers are likely to be ids, and keep all their digits as text.
        if column.dtype.kind == "f" or not (np.abs(numbers) >= 2**53).any():
            return {"numbers": numbers}
    codes, texts = pd.factorize(column.astype("string") if column.dtype == object else column)
    return {"codes": _buffer(codes, np.int64), "texts": [str(text) for text in texts.tolist()]}


def _is_arrow_dictionary(column: "pd.Series[Any]") -> bool:
    return isinstance(column.dtype, pd.ArrowDtype) and str(column.dtype).startswith("dictionary")


def _seconds(durations: "pd.Series[Any]") -> NDArray[Any]:
    """Whole seconds are counted apart, so that the result is the same for ticks of any size."""
    second = pd.Timedelta(1, unit="s")
    whole = (durations // second).to_numpy(np.float64, na_value=np.nan)
    fraction = (durations - durations.dt.floor("s")) / second
    return _buffer(whole + fraction.to_numpy(np.float64, na_value=np.nan), np.float64)


def _buffer(values: ArrayLike, kind: DTypeLike) -> NDArray[Any]:
    return np.require(np.asarray(values), kind, requirements=["C", "A"])


def data_frame(columns: list["Column"]) -> pd.DataFrame:
    """A table of results. Names are strings, as they are in the JSON."""
    return pd.DataFrame({column["name"]: _series(column) for column in columns})


def _series(column: "Column") -> NDArray[Any]:
    cells = np.frombuffer(column["cells"], np.float64)
    if column["dtype"] != "str":
        return cells.astype(column["dtype"])
    labels = np.array([*column["labels"], None], object)
    return labels[np.nan_to_num(cells, nan=-1).astype(np.int64)]
