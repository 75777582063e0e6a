"""A model from a patient log, and a patient log from a model."""

from typing import Any, Unpack

import pandas as pd

from . import _native
from ._keyword_types import EstimateKeywords, SimulateKeywords
from ._keywords import options, with_keywords
from ._models import model_input
from ._paths import Path, expand_if_given
from ._result import Result
from ._tables import Table, data_frame, table_input


class Estimate(Result):
    """The result of `estimate`. Every field of `rewardspan estimate --json` is an attribute."""

    stays: int
    states: int
    pairs_offered: int

    @property
    def model_table(self) -> pd.DataFrame:
        """The model as an edge list, which `audit`, `sweep` and `simulate` take."""
        return self._table("model")

    @property
    def initial_table(self) -> pd.DataFrame:
        """The share of stays that start in each state, which they take as `initial`."""
        return self._table("initial")


@with_keywords("estimate")
def estimate(
    log: Table, *, out: Path | None = None, **keywords: Unpack[EstimateKeywords]
) -> Estimate:
    """Estimate a model from a patient log.

    A policy looks better on this model than it is. Audit the log itself for held-out survival.

    Parameters
    ----------
    log
        A path, or a pandas or Polars DataFrame, with a row for each step of each stay.
    out
        A folder for `model.csv` and `initial.csv`.
    **keywords
        The command's options, listed below.

    Raises
    ------
    InputError
        On bad input, with the place, the cause and the way out.
    """
    given, source = options("estimate", keywords), table_input("the DataFrame", log)
    return Estimate(_native.Estimate(given, source, expand_if_given(out)))


@with_keywords("simulate")
def simulate(
    model: object,
    episodes: int = 1000,
    *,
    out: Path | None = None,
    **keywords: Unpack[SimulateKeywords],
) -> pd.DataFrame:
    """Draw a simulated patient log, with the columns id, step, state, action and outcome.

    Parameters
    ----------
    model
        Anything that `audit` takes.
    episodes
        The number of stays.
    out
        A file for the log.
    **keywords
        The command's options, listed below, in the same forms as for `audit`.

    Raises
    ------
    InputError
        On bad input, with the place, the cause and the way out.
    """
    given: dict[str, Any] = {"episodes": episodes, **keywords}
    source = model_input(model, given)
    return data_frame(_native.simulate(options("simulate", given), source, expand_if_given(out)))
