from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import rewardspan

WARD = pd.DataFrame(
    [
        ("ill", "rest", "ill", 0.9),
        ("ill", "rest", "survival", 0.09),
        ("ill", "rest", "death", 0.01),
        ("ill", "operate", "survival", 0.7),
        ("ill", "operate", "death", 0.3),
    ],
    columns=["state", "action", "next_state", "probability"],
)


@pytest.fixture
def stays():
    return rewardspan.simulate(WARD, 5000, policy="uniform", seed=1, out="stays.csv")


def test_a_simulated_log_is_the_command_lines(stays, command):
    WARD.to_csv("ward.csv", index=False)
    written = command.run("simulate ward.csv --episodes 5000 --policy uniform --seed 1")
    assert written == Path("stays.csv").read_text() == stays.to_csv(index=False)


def test_an_estimate_holds_the_logs_own_shares(stays, command):
    estimate = rewardspan.estimate(stays, prior=0, out="fitted")
    assert estimate.to_dict() == command.json("estimate stays.csv --prior 0")
    model = estimate.model_table.set_index(["action", "next_state"])["probability"]
    operated = stays[stays["action"] == "operate"]
    assert model["operate", "death"] == pytest.approx((operated["outcome"] == "death").mean())
    pd.testing.assert_frame_equal(estimate.model_table, pd.read_csv("fitted/model.csv"))
    again = rewardspan.audit(estimate.model_table, 0.8, initial=estimate.initial_table)
    direct = rewardspan.audit(stays, 0.8, prior=0)
    assert again.designs.death.value == pytest.approx(direct.designs.death.value)


def test_a_policy_of_ones_own_gets_held_out_scores(stays):
    audit = rewardspan.audit(stays, 0.8, policy={"ill": "rest"})
    held_out = audit.policy.held_out
    assert abs(held_out.p_survival - 0.9) < 3 * held_out.standard_error
    scores = audit.score_table.groupby("policy")["score"].mean()
    assert scores[audit.policy.name] == pytest.approx(held_out.p_survival)
    by_row = rewardspan.audit(stays.assign(network="rest"), 0.8, policy_column="network")
    assert by_row.policy.held_out == held_out
    shares = audit.clinician_table.set_index("action")["probability"]
    assert shares["rest"] == pytest.approx((stays["action"] == "rest").mean())


def test_timestamps_order_the_steps(stays):
    times = pd.Timestamp("2020-01-01") + pd.to_timedelta(4 * stays["step"], unit="h")
    shuffled = stays.assign(step=times).sample(frac=1, random_state=0)
    assert rewardspan.estimate(shuffled) == rewardspan.estimate(stays)


def test_a_way_out_is_a_keyword_that_works(stays):
    deaths = stays.replace({"outcome": {"survival": None}})
    with pytest.raises(ValueError, match='empty_outcome="survival"'):
        rewardspan.estimate(deaths)
    assert rewardspan.estimate(deaths, empty_outcome="survival") == rewardspan.estimate(stays)


def test_a_table_of_measurements_gives_a_policy_that_the_command_line_applies(command):
    command.run("generate icu --stays 400 --out icu.csv")
    measured = {"features": ["pressure", "lactate"], "doses": "fluids", "resamples": 0}
    audit = rewardspan.audit(
        pl.read_csv("icu.csv", infer_schema_length=None),
        0.9,
        cut_points={"fluids": 500},
        save_policy="a.policy",
        **measured,
    )
    flags = "--features pressure,lactate --doses fluids --resamples 0 --cut-points fluids=500"
    assert audit.to_dict() == command.json(f"audit icu.csv --gamma 0.9 {flags}")
    for policy in (audit.learned_policy(), rewardspan.load("a.policy")):
        assert policy.advise("icu.csv").to_dict() == command.json("advise a.policy icu.csv")
    advice = policy.advise({"pressure": 55, "lactate": 5})
    assert "low pressure" in advice.rows[0].state
    assert list(advice.table["design"]) == policy.designs


def test_a_model_has_no_scores_and_no_policy_to_store():
    audit = rewardspan.audit(WARD)
    for ask in (lambda: audit.score_table, audit.learned_policy):
        with pytest.raises(ValueError, match="patient log"):
            ask()


def test_a_sweep_stores_the_policy_at_its_rate(stays):
    for rate, action in ((0.001, "rest"), (1, "operate")):
        sweep = rewardspan.sweep(
            stays, rewards=["survival", "steps"], rate=rate, save_policy="a.policy"
        )
        for policy in (sweep.learned_policy(), rewardspan.load("a.policy")):
            assert list(policy.advise({"state": "ill"}).table["action"]) == [action]
    operating = sweep.held_out_front.corners[-1].totals.survival
    assert abs(operating.estimate - 0.7) < 3 * operating.standard_error


def test_features_beside_a_state_are_adjusted_for(stays):
    audit = rewardspan.audit(
        stays.assign(bed=stays.index % 7), 0.8, state="state", features="bed", level=0.9
    )
    assert audit.held_out.adjusted_for == ["bed"]
    assert audit.held_out.adjustments[0].after.level == 0.9
