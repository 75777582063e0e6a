"""A data frame's declared types decide how its columns are read."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rewardspan


def fit(table, **keywords):
    return rewardspan.fit(table, rewards=["relief", "functioning"], features=["v"], **keywords)


def coefficients(table, **keywords):
    return fit(table, **keywords).coefficient_table


def terms(table):
    return list(coefficients(table)["term"].unique()[1:])


def polars(trial, values, kind):
    return pl.DataFrame(trial.to_dict("list")).with_columns(v=pl.Series(values).cast(kind))


@pytest.fixture
def codes(trial):
    return np.arange(len(trial)) % 3


def test_a_categorical_of_numbers_is_a_factor(trial, codes):
    assert terms(trial.assign(v=codes)) == ["v"]
    assert terms(trial.assign(v=pd.Categorical(codes))) == ["v=1", "v=2"]
    assert terms(polars(trial, codes.astype(str), pl.Categorical)) == ["v=1", "v=2"]


def test_a_single_precision_level_is_spelled_as_it_was_typed(trial, codes):
    doses = (codes / 10).astype(np.float32)
    assert terms(trial.assign(v=pd.Categorical(doses))) == ["v=0.1", "v=0.2"]
    assert "v=0.1" in set(coefficients(trial.assign(v=doses), factor="v")["term"])


def test_durations_are_days_and_decimals_are_numbers(trial, codes):
    expected = coefficients(trial.assign(v=codes / 2))
    durations = pd.to_timedelta(codes * 12, unit="h")
    for table in [
        trial.assign(v=durations.as_unit("ns")),
        trial.assign(v=durations.as_unit("s")),
        trial.assign(v=[Decimal(int(code)) / 2 for code in codes]),
        polars(trial, codes * 12 * 3600_000, pl.Duration("ms")),
        polars(trial, codes / 2, pl.Decimal(38, 10)),
    ]:
        pd.testing.assert_frame_equal(coefficients(table), expected, check_exact=True)


def test_a_date_is_no_feature(trial, codes):
    dates = pd.to_datetime(codes, unit="D")
    for table in [
        trial.assign(v=dates),
        trial.assign(v=dates.tz_localize("UTC")),
        trial.assign(v=dates.date),
        polars(trial, codes, pl.Date),
    ]:
        with pytest.raises(ValueError, match="`v` is a date, 1970-01-01"):
            fit(table)


def test_a_code_for_missing_is_refused_with_a_keyword_that_works(trial, codes):
    coded = trial.assign(v=np.where(trial["id"] == 5, -99, codes))
    with pytest.raises(ValueError, match=r"`na=.*-99"):
        fit(coded)
    empty = coded.replace({"v": {-99: np.nan}})
    pd.testing.assert_frame_equal(
        coefficients(coded, na=-99, missing="drop"), coefficients(empty, missing="drop")
    )
