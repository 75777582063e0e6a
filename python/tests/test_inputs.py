import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from references import DEATH, OUTCOMES, SURVIVAL, on_entering, optimal_q
from scipy import sparse

import rewardspan

ARRAYS = {
    "nested lists": lambda p: (p.tolist(), None),
    "Fortran order": lambda p: (np.asfortranarray(p), None),
    "big-endian": lambda p: (p.astype(">f8"), None),
    "by action": lambda p: (p.transpose(1, 0, 2), None),
    "a matrix per action": lambda p: ([sparse.csr_matrix(p[:, a]) for a in range(3)], None),
    "three sparse axes": lambda p: (sparse.coo_array(p), None),
    "rows by state": lambda p: (sparse.csr_array(p.reshape(36, 12)), "state-action-state"),
    "rows by action": lambda p: (
        sparse.vstack([sparse.csc_array(p[:, a]) for a in range(3)]),
        "action-state-state",
    ),
}

FRAMES = {
    "pandas": lambda edges: edges,
    "nullable": lambda edges: edges.convert_dtypes(),
    "categories": lambda edges: edges.astype({"state": "category", "action": "category"}),
    "floats and text": lambda edges: edges.astype({"state": float, "next_state": str}),
    "objects": lambda edges: edges.astype(object).assign(notes=[[1]] * len(edges)),
    "indexed": lambda edges: edges.set_index(["state", "action"]),
    "Polars": lambda edges: pl.DataFrame(edges.to_dict("list")),
    "lazy Polars": lambda edges: pl.LazyFrame(edges.to_dict("list")).with_columns(
        pl.col("state").cast(pl.String).cast(pl.Categorical), notes=pl.concat_list("action")
    ),
}


@pytest.mark.parametrize("form", ARRAYS)
def test_every_form_of_arrays_gives_the_same_q(transitions, form):
    reward = np.random.default_rng(0).normal(size=transitions.shape)
    (chances, layout), (rewards, _) = ARRAYS[form](transitions), ARRAYS[form](reward)
    audit = rewardspan.audit({"P": chances, "R": rewards}, 0.9, layout=layout, **OUTCOMES)
    assert_allclose(audit.q("own"), optimal_q(transitions, reward, 0.9), atol=1e-12)


@pytest.mark.parametrize("form", FRAMES)
def test_every_form_of_frame_gives_the_same_q(transitions, edges, form):
    audit = rewardspan.audit(FRAMES[form](edges), 0.9, **OUTCOMES)
    assert_allclose(audit.q("mixed"), optimal_q(transitions, on_entering(12, 1, -1), 0.9))


def test_an_open_archive_is_read_as_its_file_is(transitions):
    np.savez("model.npz", tx_mat=transitions.astype(np.float32), d_0=np.eye(12)[3])
    with np.load("model.npz") as archive:
        assert rewardspan.audit(archive, **OUTCOMES) == rewardspan.audit("model.npz", **OUTCOMES)


@pytest.mark.parametrize("name", ["r", "R_mat", "rewards"])
def test_a_reward_is_paid_under_any_of_its_names_in_a_dictionary_and_a_file(transitions, name):
    reward = np.linspace(-1, 0, 12)
    np.savez("model.npz", **(arrays := {"p": transitions, name: reward}))
    for model in [arrays, "model.npz"]:
        audit = rewardspan.audit(model, 0.9, **OUTCOMES)
        assert_allclose(audit.q("own"), optimal_q(transitions, reward, 0.9), atol=1e-12)


def test_a_list_of_sparse_matrices_is_by_action_even_if_the_shape_cannot_tell():
    chances = np.zeros((3, 3, 3))
    chances[:, 0] = [[0, 0.2, 0.8], [0, 0.9, 0.1], [0, 0.5, 0.5]]
    audit = rewardspan.audit(list(map(sparse.csr_array, chances)), survival=1, death=2)
    assert_allclose(audit.q("survival")[0], [0.2, 0.9, 0.5])


@pytest.mark.parametrize("library", [pd, pl])
def test_long_ids_are_not_rounded_and_floats_are_not_thousands(library):
    states = [2**60, 2**60 + 1]
    columns = {"state": states, "action": [0, 0], "next_state": ["survival", "death"]}
    model = library.DataFrame({**columns, "probability": [1.0, 1.0], "reward": [1.234, 2.345]})
    audit = rewardspan.audit(model)
    assert audit.state_names[:2] == list(map(str, states))
    assert_allclose(audit.v("own")[:2], [1.234, 2.345])


def test_the_order_of_stacked_rows_is_never_guessed(transitions):
    with pytest.raises(ValueError, match="does not tell the order of its rows"):
        rewardspan.audit(sparse.csr_array(transitions.reshape(36, 12)), **OUTCOMES)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda p: None, "not NoneType"),
        (lambda p: 3.0, "not float"),
        (lambda p: [], "must be state × action × state"),
        (lambda p: p[None], "has shape 1 × 12 × 3 × 12"),
        (lambda p: p[:, :, :5], "must be state × action × state"),
        (lambda p: p.astype(complex), "real numbers"),
        (lambda p: [[[1.0]], [[0.5, 0.5]]], "different lengths"),
        (lambda p: np.ma.masked_greater(p, 0.5), "NaN"),
        (lambda p: {"transitions": p}, "no array `tx_mat` or `P`"),
        (lambda p: {"P": p, "tx_mat": p}, "Keep one"),
        (lambda p: [sparse.eye(12), sparse.eye(11)], "differ in shape"),
        (lambda p: pd.DataFrame(), "the DataFrame"),
    ],
)
def test_what_is_no_model_is_refused_with_its_cause(transitions, spoil, cause):
    with pytest.raises(ValueError, match=cause):
        rewardspan.audit(spoil(transitions), survival=SURVIVAL, death=DEATH)


@pytest.mark.parametrize("library", [pd, pl])
def test_a_missing_cell_is_refused_with_its_row(library):
    columns = {"state": ["a", "b"], "action": [0, None], "next_state": ["survival", "death"]}
    with pytest.raises(ValueError, match="row 2.*`action`"):
        rewardspan.audit(library.DataFrame({**columns, "probability": [1.0, 1.0]}))
