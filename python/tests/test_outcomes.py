import numpy as np
import pandas as pd
import pytest

import rewardspan

TRIAL = pd.DataFrame(
    {
        "action": ["A"] * 6 + ["B"] * 6,
        "relief": [1, 2, 3, 1, 2, 3, 5, 6, 7, 5, 6, 7],
        "sleep": [4, 5, 6, 6, 5, 4, 2, 3, 4, 4, 3, 2],
        "cost": [10, 11, 12, 12, 11, 10, 20, 21, 22, 22, 21, 20],
    }
)


def test_one_outcome_is_ordinary_q_learning():
    fit = rewardspan.fit(TRIAL, "relief")
    assert fit.rewards == ["relief"]
    assert fit.effect_table["estimate"].tolist() == pytest.approx([4])
    assert fit.advise({"id": "ann"}).patients[0]["q"] == pytest.approx({"A": 2, "B": 6})


def test_a_model_of_one_stage_takes_any_worth_afterwards():
    fit = rewardspan.fit(TRIAL, ["relief", "sleep", "-cost"], worth={"cost": 0.1})
    assert np.allclose(fit.q({"id": "ann"}, 0), [[2 - 1.1, 6 - 2.1]])
    assert np.allclose(fit.q({"id": "ann"}, 0.5, worth={"cost": 1}), [[-2, -6]])


def test_a_reported_outcome_is_predicted_and_does_not_count():
    fit = rewardspan.fit(TRIAL, ["relief", "sleep"], also="-cost")
    advice = fit.advise({"id": "ann"}, 0)
    assert advice.patients[0]["q"] == pytest.approx({"A": 2, "B": 6})
    costs = advice.prediction_table.query("outcome == 'cost'")
    assert costs["value"].tolist() == pytest.approx([11, 21])
