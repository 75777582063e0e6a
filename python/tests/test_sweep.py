import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from references import OUTCOMES, on_entering, optimal_q

import rewardspan


def test_each_piece_matches_value_iteration_at_its_middle(transitions):
    sweep = rewardspan.sweep(transitions, 0.7, start=0, **OUTCOMES)
    assert len(sweep.knots) > 1
    for piece in sweep.pieces:
        delta = (piece.from_ + piece.to) / 2
        q = optimal_q(transitions, on_entering(12, 1 - delta, -delta), 0.7)
        best = np.fmax.reduce(q, axis=1, keepdims=True)
        assert_array_equal(sweep.optimal_actions(delta), q == best)
        assert (piece.value_from + piece.value_to) / 2 == pytest.approx(best[0, 0], abs=1e-12)


def test_the_result_is_the_command_lines(edges, command, tmp_path):
    edges["comfort"] = -edges["action"] / 10
    edges.to_csv("model.csv", index=False)
    line = "sweep model.csv --survival 4 --death 7 --rewards survival,comfort --out theirs"
    sweep = rewardspan.sweep(edges, rewards=["survival", "comfort"], out="ours", **OUTCOMES)
    assert sweep.to_dict() == command.json(line)
    assert sweep.piece_table["to"].tolist() == [*sweep.knots, 1]
    for name in ["ranges.csv", "pieces.csv"]:
        assert (tmp_path / "ours" / name).read_bytes() == (tmp_path / "theirs" / name).read_bytes()


PRICES = pd.DataFrame(
    [("ill", *row, "done", 1) for row in [("wait", 0, 1), ("pills", 500, 2), ("surgery", 800, 5)]],
    columns=["state", "action", "cost", "qaly", "next_state", "probability"],
)


def test_costs_and_qalys_give_their_front_a_policy_and_a_mixture():
    sweep = rewardspan.sweep(
        PRICES,
        end="done",
        rewards=["-cost", "qaly"],
        discount_rate="3%",
        rate=300,
        at_most={"cost": 200},
    )
    assert sweep.gamma == pytest.approx(1 / 1.03, abs=1e-15)
    expected = np.array([[0, 1, 0, 200], [800, 5, 200, np.inf]])
    assert sweep.front_table.to_numpy() == pytest.approx(expected)
    assert sweep.policy_table.to_numpy().tolist() == [["ill", "surgery"]]
    assert sweep.constrained.totals.qaly == pytest.approx(2)
    assert sweep.mixture_table["share"].tolist() == pytest.approx([0.75, 0.25])
    assert "The plane of cost and qaly" in sweep.plots
    with pytest.raises(rewardspan.InputError, match="a sweep with a `rate`"):
        _ = rewardspan.sweep(PRICES, end="done", rewards="-cost,qaly").policy_table


def test_every_gamma_has_the_knot_at_which_waiting_pays():
    # Waiting a step saves everyone, and operating saves three in four at once.
    rows = [("ill", "wait", "well", 1), ("well", "wait", "survival", 1)]
    rows += [("ill", "operate", "survival", 0.75), ("ill", "operate", "death", 0.25)]
    model = pd.DataFrame(rows, columns=["state", "action", "next_state", "probability"])
    audit = rewardspan.audit(model, "0.6..1", start="ill")
    pieces = audit.gamma_table.query("design == 'survival'")
    expected = np.array([[0.6, 0.75, 0.75], [0.75, 1, 1]])
    assert pieces[["from", "to", "p_survival"]].to_numpy() == pytest.approx(expected)
    assert [at.gamma for at in rewardspan.sweep(model, [0.9, 0.6]).by_gamma] == [0.9, 0.6]
