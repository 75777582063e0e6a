"""Fitted-Q for every trade-off between outcomes, and advice from it."""

import json
import logging
import warnings
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import pandas as pd

from . import _native
from ._errors import InputError
from ._keyword_types import AdviseKeywords, Columns, FitKeywords
from ._keywords import call, options, plain, with_keywords
from ._paths import Path, expand, expand_if_given
from ._result import Record, Result
from ._tables import Table, table_input


class Advice(Result):
    """The result of `Model.advise`. Every field of `rewardspan advise --json` is an attribute."""

    _output: _native.Advice

    patients: list[Record]
    skipped: list[Record]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each range of each arm, for each other arm, and for each skipped stage."""
        return self._table("advice")

    @property
    def contrast_table(self) -> pd.DataFrame:
        """Each difference between two arms, with its interval.

        It is empty unless the model was bootstrapped and was asked about a `delta`.
        """
        return self._table("contrasts")

    @property
    def prediction_table(self) -> pd.DataFrame:
        """What each arm is expected to give of each outcome, at the last stage.

        With just two outcomes, it is empty unless the model was asked about a `delta` or a `rate`.
        """
        return self._table("predictions")


class Model:
    """A trial's Q for every δ, from `fit` or `load`. It holds no patient rows."""

    def __init__(self, model: _native.Model) -> None:
        self._model = model

    @property
    def rewards(self) -> list[str]:
        """The names of the rewards that count. δ is the weight of the second."""
        return self._model.rewards()

    @property
    def arms(self) -> dict[int, list[str]]:
        """The arms of each stage, counted from 1."""
        return {stage: arms for stage, (arms, _) in enumerate(self._model.stages(), 1)}

    @property
    def features(self) -> dict[int, list[str]]:
        """The columns that the advice for each stage reads."""
        return {stage: columns for stage, (_, columns) in enumerate(self._model.stages(), 1)}

    @with_keywords("advise")
    def advise(
        self,
        patients: Table,
        delta: float | None = None,
        *,
        rate: float | None = None,
        stage: int | None = None,
        **keywords: Unpack[AdviseKeywords],
    ) -> Advice:
        """Say which arm is best for each patient, over which ranges of δ.

        Parameters
        ----------
        patients
            A path, a pandas or Polars DataFrame, or a dictionary for one patient, in the trial's
            layout. It needs the features, and no rewards. Nothing is imputed: a stage that cannot
            be answered is listed in `skipped`.
        delta
            Also give each arm's Q at this δ and, from a bootstrapped model, the contrasts.
        rate
            The same as an exchange rate: units of the first reward for one of the second.
        stage
            Answer only this stage, counted from 1.

        Raises
        ------
        InputError
            On bad input, with the place, the cause and the way out.
        """
        given = options("advise", {"delta": delta, "rate": rate, "stage": stage, **keywords})
        return Advice(_native.Advice(given, self._model, table_input("the patients", patients)))

    def q(
        self,
        patients: Table,
        delta: float,
        *,
        stage: int | None = None,
        **keywords: Unpack[AdviseKeywords],
    ) -> pd.DataFrame:
        """Each arm's Q at δ, with a row for each `id` and `stage` and a column for each arm.

        Every patient has a row for every stage, or for the one `stage`, in the patients' order,
        so `.to_numpy()` lines up with them. Q is NaN for an arm that is closed or cannot be
        estimated, and at a stage that is skipped: `advise` says why.
        """
        advice = self.advise(patients, float(delta), stage=stage, **keywords)
        stages = list(self.arms) if stage is None else [int(stage)]
        rows = pd.MultiIndex.from_product([advice._output.ids(), stages], names=["id", "stage"])
        arms = list(dict.fromkeys(arm for number in stages for arm in self.arms[number]))
        known = advice.table.dropna(subset="q")
        q = np.full((len(rows), len(arms)), np.nan)
        row = rows.get_indexer(pd.MultiIndex.from_frame(known[["id", "stage"]]))
        q[row, pd.Index(arms).get_indexer(pd.Index(known["action"]))] = known["q"]
        return pd.DataFrame(q, rows, arms)

    def save(self, path: Path) -> None:
        """Write the file that `fit --out` writes, for `load` or for the command line.

        It warns if some group of patients is so small that the file should not be shared.
        """
        if warning := self._model.save(expand(path)):
            warnings.warn(warning, stacklevel=2)

    def aid(
        self,
        path: Path,
        *,
        title: str | None = None,
        label: Mapping[str, str] | None = None,
        unit: Mapping[str, tuple[str, str]] | None = None,
        worth: Mapping[str, float] | None = None,
    ) -> None:
        """Write the decision aid: one page, which works offline, that advises on a patient.

        It warns of any group of patients that is too small to be in the page. The `rewardspan`
        logger lists the names that a patient would see as the table has them.

        Parameters
        ----------
        title
            The trial's name.
        label
            What a patient reads for an outcome, a column, an arm, a level (`"sex:1"`), a stage
            (`"stage2"`) or one stage's arm (`"stage2:A"`).
        unit
            The unit of an outcome, a column or the time of follow-up, in the singular and the
            plural: `{"falls": ("injury", "injuries")}`.
        worth
            What a unit of each outcome after the second is worth at first, in units of the first.
        """
        given = options("aid", {"title": title, "label": label, "unit": unit, "worth": worth})
        warning, raw_names = self._model.aid(expand(path), given)
        if raw_names:
            logging.getLogger("rewardspan").warning(raw_names)
        if warning:
            warnings.warn(warning, stacklevel=2)

    def __repr__(self) -> str:
        return f"Model(rewards={self.rewards}, arms={self.arms}, features={self.features})"


class Fit(Result, Model):
    """A `Model` with the account of its fit: every field of `rewardspan fit --json`."""

    _output: _native.Fit

    patients: int
    enrolled: int
    outcomes: list[Record]
    benefit_risk: list[Record]
    stages: list[Record]

    @cached_property
    def _model(self) -> _native.Model:  # type: ignore[override]
        return self._output.model()

    @property
    def benefit_risk_table(self) -> pd.DataFrame:
        """Each fixed regime against the reference, on each outcome, with their break-even rate."""
        return self._table("benefit_risk")

    @property
    def coefficient_table(self) -> pd.DataFrame:
        """Each arm's coefficients at every knot. They are linear in δ between the knots."""
        return self._table("coefficients")

    @property
    def share_table(self) -> pd.DataFrame:
        """The share of patients for whom each arm is best, along δ. No action means a tie."""
        return self._table("shares")

    @property
    def effect_table(self) -> pd.DataFrame:
        """Each arm against the reference arm, term by term. It needs `delta` or `rate`."""
        if self["delta"] is None:
            raise InputError("effects are given at one δ. Fit with delta= or rate=")
        return self._table("effects")

    @property
    def value_table(self) -> pd.DataFrame:
        """Each outcome under each δ's policy, fixed regime and rule. It needs `values=True`."""
        return self._regime_table("values")

    @property
    def difference_table(self) -> pd.DataFrame:
        """The difference between each two regimes, with its interval. It needs `values=True`."""
        return self._regime_table("differences")

    def _regime_table(self, name: str) -> pd.DataFrame:
        if self["values"] is None:
            raise InputError("the policies were not evaluated. Fit with values=True")
        return self._table(name)

    def report(self, path: Path) -> None:
        """Write the page that `--html` writes. With `values=True` it shows the policies too."""
        self._output.report().save(expand(path))


@with_keywords("fit")
def fit(
    trial: Table,
    rewards: Columns | None = None,
    features: Columns | Mapping[int, Columns] | None = None,
    *,
    out: Path | None = None,
    tables: Path | None = None,
    html: Path | None = None,
    full: bool = False,
    **keywords: Unpack[FitKeywords],
) -> Fit:
    """Fit a trial's Q for every trade-off between outcomes.

    Parameters
    ----------
    trial
        A path, or a pandas or Polars DataFrame. A long table has `id`, `stage`, `action`,
        features and rewards. A wide one needs `spec`: a TOML file, or a dictionary of its keys.
    rewards
        One to eight reward columns of a long table. More is better; `"-pain"` negates one.
    features
        The terms of a regression for each arm, such as `"age"`, `"age*sex"` or `"ns(age,3)"`. Give
        `{stage: columns}` if they differ by stage. `shared` takes the same forms.
    out
        A file for the model.
    tables
        A folder for `benefit_risk.csv`, `coefficients.csv`, `shares.csv`, `effects.csv`,
        `values.csv` and `differences.csv`.
    html
        A file for the report. It implies `values`.
    full
        Whether the result prints every table. `summary(full=True)` gives them afterwards.
    **keywords
        The command's options, listed below. One that takes several columns takes a list.

    Raises
    ------
    InputError
        On bad input, with the place, the cause and the way out.
    """
    given: dict[str, Any] = {"rewards": rewards, "features": features, **keywords}
    if html is not None:
        given["values"] = True
    typed = call("fit", trial, given)
    if isinstance(given.get("spec"), Mapping):
        given["spec"] = _native.Input.spec(json.dumps(plain(given["spec"])))
    result = _native.Fit(typed, options("fit", given), table_input("the trial", trial))
    result.write(*map(expand_if_given, (out, tables, html)))
    return Fit(result, full)
