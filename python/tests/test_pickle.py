import pickle
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from references import DEATH, SURVIVAL

import rewardspan

OUTCOMES = {"survival": SURVIVAL, "death": DEATH}


def copied(result):
    return pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(result))))


def assert_same(original, copy):
    assert copy.to_dict() == original.to_dict()
    assert (repr(copy), copy._repr_html_()) == (repr(original), original._repr_html_())
    assert [plot.svg for plot in copy.plots.values()] == [p.svg for p in original.plots.values()]
    for name in original._output.table_names():
        pd.testing.assert_frame_equal(copy._table(name), original._table(name))
    if hasattr(original, "report"):
        original.report("original.html")
        copy.report("copy.html")
        assert Path("copy.html").read_bytes() == Path("original.html").read_bytes()


def test_a_fit_its_model_and_its_advice_survive(trial):
    fit = rewardspan.fit(trial, ["relief", "functioning"], ["x1"], values=True, delta=0.5)
    copy = copied(fit)
    assert_same(fit, copy)
    advice = fit.advise(trial.head(4), 0.5)
    assert_same(advice, copied(advice))
    fit.save("trial.model")
    for model in (copy, copied(rewardspan.load("trial.model"))):
        pd.testing.assert_frame_equal(model.q(trial, 0.3), fit.q(trial, 0.3))


def test_an_audit_and_a_sweep_survive(transitions):
    audit = rewardspan.audit(transitions, 0.9, **OUTCOMES)
    copy = copied(audit)
    assert_same(audit, copy)
    pd.testing.assert_frame_equal(copy.risk_table, audit.risk_table)
    assert (copy.optimal_policy("death") == audit.optimal_policy("death")).all()
    with pytest.raises(ValueError, match="not a patient log"):
        copy.learned_policy()
    sweep = rewardspan.sweep(transitions, 0.9, **OUTCOMES)
    assert_same(sweep, copied(sweep))


def test_the_results_of_a_log_survive(transitions):
    log = rewardspan.simulate(transitions, episodes=400, **OUTCOMES)
    audit, estimate = rewardspan.audit(log, 0.9), rewardspan.estimate(log)
    assert_same(estimate, copied(estimate))
    advice = audit.learned_policy().advise(log.head())
    for policy in (copied(audit).learned_policy(), copied(audit.learned_policy())):
        assert_same(advice, policy.advise(log.head()))


def test_a_pickle_opens_in_a_new_process_and_still_guards_its_input(trial):
    fit = rewardspan.fit("trial.csv", ["relief", "functioning"], ["x1"])
    Path("fit.pickle").write_bytes(pickle.dumps(fit))
    program = "import pickle; fit = pickle.load(open('fit.pickle', 'rb')); print(fit.patients)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "300"
    with pytest.raises(ValueError, match="input"):
        copied(fit).report("trial.csv")
