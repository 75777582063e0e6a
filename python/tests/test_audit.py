import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from references import DESIGNS, OUTCOMES, SURVIVAL, chance_of_reaching, on_entering, optimal_q

import rewardspan


@pytest.mark.parametrize("gamma", [1, 0.9])
@pytest.mark.parametrize("design", DESIGNS)
def test_arrays_match_value_iteration(transitions, gamma, design):
    audit = rewardspan.audit(transitions, gamma, **OUTCOMES)
    q = optimal_q(transitions, on_entering(12, *DESIGNS[design]), gamma)
    is_live = ~np.isnan(q).all(axis=1)
    best, values = np.nanargmax(q[is_live], axis=1), np.nanmax(q[is_live], axis=1)

    assert_allclose(audit.q(design), q, atol=1e-12)
    assert_allclose(audit.v(design)[is_live], values, atol=1e-12)
    assert_array_equal(audit.v(design)[~is_live], 0)
    assert_array_equal(audit.optimal_policy(design)[is_live], best)
    assert_array_equal(audit.optimal_policy(design)[~is_live], -1)
    assert_array_equal(audit.optimal_actions(design)[is_live], np.eye(3, dtype=bool)[best])
    assert audit.designs[design].value == pytest.approx(values.mean(), abs=1e-12)


def test_a_further_design_and_a_step_reward_are_paid(transitions):
    audit = rewardspan.audit(
        transitions, design={"cautious": (1, -5)}, step_reward=-0.01, start=2, **OUTCOMES
    )
    reward = on_entering(12, 1, -5)
    q = optimal_q(transitions, np.where(reward == 0, -0.01, reward), 1)
    assert audit.designs.cautious.value == pytest.approx(q[2].max(), abs=1e-12)


def test_a_start_and_a_policy_may_be_in_memory(transitions):
    start, actions = np.eye(12)[[0, 5]].mean(axis=0), np.arange(12) % 3
    survives = start @ chance_of_reaching(transitions, np.eye(3)[actions], SURVIVAL)
    starts = [
        start,
        {0: 0.5, 5: 0.5},
        pd.Series([0.5, 0.5], [5, 0]),
        pd.DataFrame({"state": [0, 5], "probability": 0.5}),
    ]
    policies = [
        actions,
        np.eye(3)[actions],
        dict(enumerate(actions)),
        pd.DataFrame({"state": range(12), "action": actions}),
    ]
    for initial, policy in zip(starts, policies, strict=True):
        audit = rewardspan.audit(transitions, initial=initial, policy=policy, **OUTCOMES)
        assert audit.policy.p_survival == pytest.approx(survives, abs=1e-12)


def test_the_reported_policy_can_be_passed_back(transitions):
    audit = rewardspan.audit(transitions, 0.5, **OUTCOMES)
    again = rewardspan.audit(transitions, 0.5, policy=audit.optimal_policy("death"), **OUTCOMES)
    assert again.policy.values.death == pytest.approx(audit.designs.death.value, abs=1e-12)


def test_a_policy_holds_codes_and_not_positions_where_the_codes_have_gaps(transitions, edges):
    by_position = rewardspan.audit(transitions, 0.5, **OUTCOMES).optimal_policy("death")
    codes = {0: 0, 1: 5, 2: "surgery"}
    edges = edges.assign(action=edges["action"].map(codes).astype(str))
    audit = rewardspan.audit(edges, 0.5, **OUTCOMES)
    policy = audit.optimal_policy("death")
    assert policy.to_dict() == {s: codes[a] for s, a in enumerate(by_position) if a >= 0}
    again = rewardspan.audit(edges, 0.5, policy=policy, **OUTCOMES)
    assert again.policy.values.death == pytest.approx(audit.designs.death.value, abs=1e-12)


def test_allowed_actions_may_be_a_mask_lists_a_dictionary_or_a_table(transitions):
    mask = np.tile([True, False, True], (12, 1))
    q = optimal_q(transitions * mask[:, :, None], on_entering(12, 1, 0), 0.9)
    table = pd.DataFrame(np.argwhere(mask), columns=["state", "action"])
    for allowed in [mask, [[0, 2]] * 12, dict.fromkeys(range(12), (0, 2)), table]:
        audit = rewardspan.audit(transitions, 0.9, allowed=allowed, **OUTCOMES)
        assert_allclose(audit.q("survival"), q, atol=1e-12)
    with pytest.raises(ValueError, match="actions or a mask"):
        rewardspan.audit(transitions, allowed=mask.astype(int), **OUTCOMES)


def test_pymdptoolboxs_array_of_dense_matrices_is_by_action(transitions):
    matrices = np.empty(3, dtype=object)
    matrices[:] = list(transitions.swapaxes(0, 1))
    assert rewardspan.audit(matrices, **OUTCOMES) == rewardspan.audit(transitions, **OUTCOMES)


def test_the_result_is_the_command_lines(edges, command):
    edges.to_csv("model.csv", index=False)
    line = "audit model.csv --survival 4 --death 7 --gamma 0.9,1 --policy uniform --normalize"
    audit = rewardspan.audit("model.csv", [0.9, 1], policy="uniform", normalize=True, **OUTCOMES)
    assert audit.to_dict() == command.json(line)
    printed = command.run(f"{line} --out tables")
    printed = printed.replace("`--full`", "`full=True`")
    assert f"{audit}".split() == re.sub(r"`--(\w+)`", r"`\1=`", printed).split()

    tables = {"states": audit.state_table, "actions": audit.action_table, "risk": audit.risk_table}
    for name, table in tables.items():
        written = pd.read_csv(f"tables/{name}.csv", dtype={"state": str, "action": str})
        pd.testing.assert_frame_equal(table.fillna(np.nan), written)


def test_out_and_html_write_what_the_flags_write(edges, command, tmp_path):
    edges.to_csv("model.csv", index=False)
    command.run("audit model.csv --survival 4 --death 7 --out theirs --html theirs.html")
    rewardspan.audit(tmp_path / "model.csv", out="ours", html="ours.html", **OUTCOMES)
    for name in ["states.csv", "actions.csv", "risk.csv"]:
        assert (tmp_path / "ours" / name).read_bytes() == (tmp_path / "theirs" / name).read_bytes()
    pages = [(tmp_path / f"{whose}.html").read_bytes() for whose in ["ours", "theirs"]]
    assert pages[0].split(b"<footer>")[0] == pages[1].split(b"<footer>")[0]


def test_a_log_in_memory_is_audited_as_its_file_is(edges, command):
    edges.to_csv("model.csv", index=False)
    command.run("simulate model.csv --survival 4 --death 7 --episodes 2000 --out log.csv")
    expected = command.json("audit log.csv --min-count 5 --resamples 5")
    log = pd.read_csv("log.csv")
    log["died"] = log.pop("outcome").map({"survival": False, "death": True})
    audit = rewardspan.audit(
        log, outcome="died", survival=False, death=True, min_count=5, resamples=5
    )
    assert audit.to_dict() == expected
    held_out = audit.design_table.set_index("design")["held_out_p_survival"]
    assert held_out["death"] == expected["designs"]["death"]["held_out"]["p_survival"]


def test_named_states_keep_the_models_order():
    rows = [
        ("ward", "wait", "icu", 1),
        ("icu", "treat", "survival", 1),
        ("icu", "wait", "death", 1),
    ]
    model = pd.DataFrame(rows, columns=["state", "action", "next_state", "probability"])
    audit = rewardspan.audit(model, 0.5)
    assert audit.state_names == ["ward", "icu", "survival", "death"]
    assert audit.action_names == ["wait", "treat"]
    assert_array_equal(audit.q("mixed")[:2], [[0.5, np.nan], [-1, 1]])
