import pickle
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from references import fitted_q

import rewardspan

REWARDS, FEATURES = ["relief", "functioning"], ["x1", "x2", "x3"]
FIT = "fit trial.csv --rewards relief,functioning --features x1,x2,x3"


@pytest.mark.parametrize("delta", [0, 0.37, 1])
def test_q_matches_least_squares_at_one_delta(trial, delta):
    model = rewardspan.fit(trial, rewards=REWARDS, features=FEATURES)
    q = model.q(trial, delta)
    for stage, expected in fitted_q(trial, REWARDS, FEATURES, delta).items():
        assert_allclose(q.xs(stage, level="stage"), expected, atol=1e-10)
        assert_allclose(model.q(trial, delta, stage=stage).to_numpy(), expected, atol=1e-10)


def test_q_keeps_a_row_for_a_patient_who_is_skipped(trial):
    model = rewardspan.fit(trial, REWARDS, FEATURES)
    patients = pd.DataFrame(
        {"id": ["c", "b", "a"], "stage": 1, "x1": [0, None, 1], "x2": 0, "x3": 0}
    )
    q = model.q(patients, 0.5, stage=1)
    assert q.index.get_level_values("id").tolist() == ["c", "b", "a"]
    assert q.isna().all(axis=1).tolist() == [False, True, False]


def test_q_keeps_its_place_for_a_patient_with_no_id_and_no_feature(trial):
    stage = {"action": "action", "features": ["x1"], "rewards": REWARDS}
    model = rewardspan.fit(trial[trial["stage"] == 1], spec={"rewards": REWARDS, "stage": [stage]})
    q = model.q(pd.DataFrame({"x1": [0, None, 1]}), 0.5)
    assert q.isna().all(axis=1).tolist() == [False, True, False]


def test_each_range_names_the_arm_with_the_highest_q(trial):
    model = rewardspan.fit(trial, REWARDS, FEATURES)
    for patient, answer in enumerate(model.advise(trial, stage=1).patients[:5]):
        for choice in answer.ranges:
            q = fitted_q(trial, REWARDS, FEATURES, (choice.from_ + choice.to) / 2)[1][patient]
            assert choice.actions == [model.arms[1][q.argmax()]]


def test_the_files_and_the_results_are_the_command_lines(trial, command):
    fitted = rewardspan.fit(pl.read_csv("trial.csv"), REWARDS, FEATURES, bootstrap=40, values=True)
    assert fitted.to_dict() == command.json(
        f"{FIT} --bootstrap 40 --values --out theirs --tables t"
    )
    fitted.save("ours")
    assert Path("ours").read_bytes() == Path("theirs").read_bytes()

    advice = rewardspan.load("theirs").advise(trial, delta=0.5)
    line = "advise ours trial.csv --delta 0.5"
    assert advice.to_dict() == command.json(
        f"{line} --out t/advice.csv --contrasts t/contrasts.csv"
    )
    tables = {
        "coefficients": fitted.coefficient_table,
        "shares": fitted.share_table,
        "values": fitted.value_table,
        "differences": fitted.difference_table,
        "advice": advice.table,
        "contrasts": advice.contrast_table,
    }
    for name, table in tables.items():
        written = pd.read_csv(f"t/{name}.csv", dtype={"id": str})
        pd.testing.assert_frame_equal(table.fillna(np.nan), written)


def test_the_aid_is_the_command_lines(trial, command):
    model = rewardspan.fit(trial, REWARDS, FEATURES, out="model")
    model.aid("ours.html", title="model")
    command.run("aid model --out theirs.html")
    ours, theirs = (Path(f"{whose}.html").read_bytes() for whose in ["ours", "theirs"])
    assert ours.split(b"<footer>")[0] == theirs.split(b"<footer>")[0]


@pytest.mark.parametrize(
    "features", [{1: ["x1"], 2: ["x2", "x1:x3"]}, ["1=x1", "2=x2,x1:x3"], {1: "x1", 2: "x2,x1:x3"}]
)
def test_features_may_differ_by_stage(trial, command, features):
    line = "fit trial.csv --rewards=-relief,functioning --features 1=x1 --features 2=x2,x1:x3"
    fitted = rewardspan.fit(trial, ["-relief", "functioning"], features)
    assert fitted.to_dict() == command.json(line)


def test_a_spec_is_a_file_or_a_dictionary(command):
    command.run("generate trial --wide --out smart.csv --spec smart.toml")
    expected = command.json("fit smart.csv --spec smart.toml")
    trial = pd.read_csv("smart.csv")
    keys = tomllib.loads(Path("smart.toml").read_text("utf-8"))
    keys["stage"][0] |= {"features": pd.Index(["age", "sex"]), "when": None}
    keys["stage"][1]["when"] = {"responder": np.int64(0)}
    for spec in [Path("smart.toml"), keys]:
        assert rewardspan.fit(trial, spec=spec).to_dict() == expected


def test_one_patient_may_be_a_dictionary_or_a_row(trial):
    model, row = rewardspan.fit(trial, REWARDS, FEATURES), trial.iloc[0]
    expected = model.advise(trial[:1]).patients
    assert len(expected) == 1
    for patient in [row, row.to_dict(), [row.to_dict()]]:
        assert model.advise(patient).patients == expected


def test_no_output_replaces_the_trial(trial):
    model, before = rewardspan.fit("trial.csv", REWARDS, FEATURES), Path("trial.csv").read_bytes()
    for write in [model.save, model.aid, model.report]:
        with pytest.raises(ValueError, match="is an input"):
            write("trial.csv")
    assert Path("trial.csv").read_bytes() == before


def test_follow_up_takes_events_by_name_and_a_factor_keeps_its_order():
    trial = pd.DataFrame(
        {
            "action": pd.Categorical(["usual"] * 4 + ["new"] * 2, ["usual", "new"]),
            "months": [2, 3, 6, 11, 4, 10],
            "status": [1, 0, 2, 0, 2, 0],
        }
    )
    follow_up = {"time": "months", "status": "status", "censored": 0, "until": 10}
    model = rewardspan.fit(trial, ["time_free", "-died"], event={"died": [1, 2]}, **follow_up)
    assert model.arms == {1: ["usual", "new"]}
    # The first arm's Kaplan-Meier curve falls to 3/4 at time 2, and to 3/8 at time 6.
    assert_allclose(model.q(trial[:1], 0), [[2 + 4 * 3 / 4 + 4 * 3 / 8, 7]])
    assert_allclose(model.q(trial[:1], 1), [[-5 / 8, -1 / 2]])


def test_a_way_out_is_worded_as_keywords_and_works(trial):
    trial["action"] = np.where(trial["x1"] > 0, "up", "down") + trial["action"]
    trial["high"] = trial["x1"] > 0
    with pytest.raises(ValueError, match="randomised=True"):
        rewardspan.fit(trial, REWARDS, "ns(x1,2),x2")
    fitted = rewardspan.fit(trial, REWARDS, "ns(x1,2),x2", open="high", final="relief", bootstrap=0)
    closed = fitted.advise({"x1": 1, "x2": 0, "high": True}, stage=1).patients[0].closed
    assert closed and all(arm.startswith("down") for arm in closed)


@pytest.fixture
def walks():
    """One decision, whose outcome `walk` is empty for the dead."""
    random = np.random.default_rng(0)
    died = random.random(400) < np.tile([0.2, 0.4], 200)
    walk = np.where(died, np.nan, random.normal(300, 50, 400))
    return pd.DataFrame({"action": ["A", "B"] * 200, "died": died, "walk": walk})


def test_the_dead_count_for_the_value_that_they_are_given(walks):
    with pytest.raises(rewardspan.InputError) as refusal:
        rewardspan.fit(walks, "walk,-died", missing="drop")
    assert any({"dead", "if_dead"} <= remedy.keys() for remedy in refusal.value.remedies)
    fit = rewardspan.fit(walks, "walk,-died", dead={"died": True}, if_dead={"walk": 0})
    means = walks["walk"].fillna(0).groupby(walks["action"]).mean()
    assert fit.q({"id": 1}, 0).iloc[0].to_dict() == pytest.approx(means.to_dict())
    walk = fit.benefit_risk_table.set_index("outcome").loc["walk"]
    assert walk["estimate"] == pytest.approx(means["B"] - means["A"])
    assert [outcome.direction for outcome in fit.outcomes] == ["higher", "lower"]


def test_neither_a_file_nor_a_pickle_grows_with_the_replicates(walks, tmp_path):
    def sizes(bootstrap):
        fit = rewardspan.fit(walks.fillna(0), "walk,-died", bootstrap=bootstrap)
        fit.save("a.model")
        return np.array([(tmp_path / "a.model").stat().st_size, len(pickle.dumps(fit))])

    assert (sizes(4000) < 1.1 * sizes(200)).all()


def test_saving_a_model_of_a_small_group_warns(walks):
    sites = walks.fillna(0).assign(site=["island"] * 4 + ["mainland"] * 396)
    with pytest.warns(UserWarning, match="Do not share.*island"):
        rewardspan.fit(sites, "walk,-died", "site").save("a.model")
