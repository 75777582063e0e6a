"""Clusters, several times to an event and missing features, against plain NumPy."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import rewardspan


@pytest.fixture
def wards():
    """A simulated trial that randomised 20 wards."""
    draw = np.random.default_rng(1)
    ward = np.arange(400) % 20
    gain = draw.normal(size=20)[ward] + draw.normal(size=400)
    columns = {"ward": ward, "action": np.array(["A", "B"])[ward % 2], "gain": gain}
    return pd.DataFrame({**columns, "cost": draw.normal(size=400), "age": draw.normal(60, 9, 400)})


def test_a_clustered_error_is_that_of_leaving_out_each_ward(wards):
    def effect(rows):
        return rows.groupby("action")["gain"].mean().diff()["B"]

    with pytest.raises(ValueError, match='cluster_column="ward"'):
        rewardspan.fit(wards, ["gain", "cost"])
    fitted = rewardspan.fit(wards, ["gain", "cost"], cluster_column="ward", delta=0).to_dict()
    changes = [effect(wards[wards["ward"] != ward]) - effect(wards) for ward in range(20)]
    assert_allclose(fitted["stages"][0]["effects"][0]["standard_error"], np.linalg.norm(changes))


def test_those_who_lack_a_feature_are_kept_and_advised_as_a_group(wards):
    wards.loc[:59, "age"] = np.nan
    model = rewardspan.fit(wards, ["gain", "cost"], ["age"], fill_features=True, independent=True)
    assert model.to_dict()["patients"] == 400
    q = model.q(pd.DataFrame({"age": [np.nan]}), 0)
    assert_allclose(q.iloc[0], wards[:60].groupby("action")["gain"].mean())


def test_each_time_to_an_event_has_its_kaplan_meier_restricted_mean():
    rows = [["A", 2, 1, 5, 1], ["A", 3, 1, 4, 0], ["A", 10, 0, 10, 0], ["B", 10, 0, 10, 0]]
    trial = pd.DataFrame(rows * 10, columns=["action", "t1", "relapsed", "t2", "died"])
    times = {"well": ["t1", "relapsed"], "alive": ["t2", "died"]}
    model = rewardspan.fit(
        trial, ["well_time", "alive_time"], follow_up=times, censored=0, until=10
    )
    patient = pd.DataFrame({"id": [1]})
    assert_allclose([model.q(patient, delta)["A"].iloc[0] for delta in (0, 1)], [5, 7.5])
