import inspect
import pickle

import pytest
from references import OUTCOMES

import rewardspan
from rewardspan import _keyword_types, _native

CALLS = {
    "audit": (rewardspan.audit, _keyword_types.AuditKeywords),
    "sweep": (rewardspan.sweep, _keyword_types.SweepKeywords),
    "estimate": (rewardspan.estimate, _keyword_types.EstimateKeywords),
    "simulate": (rewardspan.simulate, _keyword_types.SimulateKeywords),
    "fit": (rewardspan.fit, _keyword_types.FitKeywords),
    "advise": (rewardspan.Model.advise, _keyword_types.AdviseKeywords),
}


@pytest.mark.parametrize("name", CALLS)
def test_every_flag_has_a_type_and_a_place_in_the_docstring(name):
    function, typed = CALLS[name]
    flags = {keyword["name"]: keyword for keyword in _native.keywords(name)}
    assert flags.keys() - inspect.signature(function).parameters == typed.__annotations__.keys()
    documented = {line.split(" ")[0] for line in function.__doc__.splitlines()}
    assert {keyword for keyword, flag in flags.items() if flag["help"]} <= documented


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"gamma": 1.5}, "`gamma=1.5`: "),
        ({"gamma": float("nan")}, "expected a number"),
        ({"horizon": 0}, "`horizon=0`: expected a whole number, 1 or more"),
        ({"horizon": [1, 2]}, "expected one value"),
        ({"design": "odd=1"}, '`design={"cautious": [1, -5]}`'),
        ({"start": 99}, "`start=99` names no live state"),
        ({"layout": "tall"}, '`layout="tall"`: expected `state-action-state` or'),
        ({"policy": "absent.csv"}, "cannot read absent.csv"),
        ({"policy": "logged"}, 'Use `policy="uniform"`'),
        ({"start": 0, "initial": "model.csv"}, "give `start=` or `initial=`, not both"),
        ({"resamples": 5}, "not a patient log, so leave out `resamples=`"),
        ({"out": "model.csv"}, "cannot write model.csv"),
    ],
)
def test_a_bad_option_is_named_as_a_keyword(edges, keywords, words):
    edges.to_csv("model.csv", index=False)
    with pytest.raises(ValueError) as refusal:
        rewardspan.audit("model.csv", **OUTCOMES, **keywords)
    assert words in str(refusal.value)
    assert "--" not in str(refusal.value)


@pytest.mark.parametrize(
    "features",
    [
        ["dose, mg", "a=b"],
        {1: ["dose, mg", "a=b"], 2: ("dose, mg", "a=b")},
    ],
)
def test_a_columns_name_may_hold_a_comma(trial, features):
    plain = rewardspan.fit(trial, "relief,functioning", "x1,x2")
    renamed = trial.rename(columns={"x1": "dose, mg", "x2": "a=b", "relief": "relief, 0-10"})
    odd = rewardspan.fit(renamed, ["relief, 0-10", "functioning"], features)
    assert odd.features == {1: ["dose, mg", "a=b"], 2: ["dose, mg", "a=b"]}
    assert odd.coefficient_table["value"].equals(plain.coefficient_table["value"])


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("audit absent.csv", lambda: rewardspan.audit("absent.csv")),
        ("fit trial.csv --rewards relif,x1", lambda: rewardspan.fit("trial.csv", ["relif", "x1"])),
        ("advise trial.csv trial.csv", lambda: rewardspan.load("trial.csv")),
    ],
)
def test_a_bad_file_raises_the_command_lines_message(trial, command, line, call):
    with pytest.raises(ValueError) as refusal:
        call()
    assert str(refusal.value) == command.refusal(line)


def test_a_refusal_has_its_remedies_as_keywords_even_from_a_pickle(edges):
    edges["probability"] *= 2
    with pytest.raises(rewardspan.InputError) as refusal:
        rewardspan.audit(edges, **OUTCOMES)
    remedy = pickle.loads(pickle.dumps(refusal.value)).remedies[0]
    assert remedy == {"normalize": True}
    assert rewardspan.audit(edges, **OUTCOMES, **remedy).states == 10


def test_a_summary_names_keywords_as_text_and_in_a_notebook(trial):
    trial.loc[0, "x1"] = None
    fit = rewardspan.fit(trial, "relief,functioning", "x1", missing="drop")
    assert 'missing="weight"' in repr(fit)
    assert "missing=&quot;weight&quot;" in fit._repr_html_()
    assert "`--" not in repr(fit)


def test_a_summary_is_brief_unless_the_full_one_is_asked_for(trial):
    brief = rewardspan.fit(trial, "relief,functioning", "x1", bootstrap=0)
    full = rewardspan.fit(trial, "relief,functioning", "x1", bootstrap=0, full=True)
    assert repr(brief).endswith("`full=True` prints the rest.")
    assert "Who was analysed" not in repr(brief) + brief._repr_html_()
    assert "Who was analysed" in full._repr_html_()
    assert repr(pickle.loads(pickle.dumps(full))) == brief.summary(full=True) != repr(brief)


def test_long_advice_points_to_its_table_and_to_no_file(edges):
    stays = rewardspan.simulate(edges, 500, **OUTCOMES)
    advice = rewardspan.audit(stays).learned_policy().advise(stays)
    assert "`table` and `to_dict()` give all" in repr(advice)


def test_a_cell_that_looks_like_a_flag_is_quoted_as_it_is(trial):
    trial["relief"] = ["--seed 1", *trial["relief"][1:]]
    with pytest.raises(rewardspan.InputError, match="`--seed 1`"):
        rewardspan.fit(trial, "relief,functioning")


def test_a_mistyped_keyword_is_refused_with_a_suggestion(edges):
    with pytest.raises(TypeError, match="Did you mean 'step_reward'"):
        rewardspan.audit(edges, step_rewards=-1)


def test_a_switch_takes_only_a_truth_value(edges):
    edges["probability"] *= 2
    assert rewardspan.audit(edges, normalize=True, **OUTCOMES).states == 10
    for value in [False, "no"]:
        with pytest.raises(ValueError, match="`normalize="):
            rewardspan.audit(edges, normalize=value, **OUTCOMES)
