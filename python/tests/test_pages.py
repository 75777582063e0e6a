import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from references import OUTCOMES

import rewardspan

REWARDS = ["relief", "functioning"]


def words_in(svg):
    texts = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return " ".join(text.text or "" for text in texts)


def test_each_plot_shows_and_saves_with_its_title(trial, edges):
    fit = rewardspan.fit(trial, REWARDS, "x1", bootstrap=0)
    assert "x1, stage 2" in fit.plots
    for result in [fit, rewardspan.audit(edges, **OUTCOMES), rewardspan.sweep(edges, **OUTCOMES)]:
        assert len(result.plots) >= 2
        for title, plot in result.plots.items():
            plot.save("plot.svg")
            assert Path("plot.svg").read_text(encoding="utf-8") == plot._repr_svg_()
            assert words_in(plot.svg).replace(" ", "").startswith(title.replace(" ", ""))
    with pytest.raises(ValueError, match=r"End the name with \.svg"):
        plot.save("plot.png")


def test_the_aid_takes_a_title_labels_and_units(trial):
    fit = rewardspan.fit(trial, REWARDS, "x1", bootstrap=0)
    label, unit = {"x1": "Mood, at entry"}, {"functioning": ("activity", "activities")}
    fit.aid("aid.html", title="The trial", label=label, unit=unit)
    page = Path("aid.html").read_text(encoding="utf-8")
    assert all(words in page for words in ["The trial", "Mood, at entry", "one activity of"])
    with pytest.raises(ValueError, match="`label=`: the model has nothing called `x11`"):
        fit.aid("aid.html", label={"x11": "Mood"})


@pytest.mark.filterwarnings("error")
def test_the_aid_lists_the_names_that_a_patient_would_see_raw(trial, caplog):
    rewardspan.fit(trial, REWARDS, "x1", bootstrap=0).aid("aid.html")
    assert re.search(r"(?s)as your table has them:.*`x1`.*`label=\{", caplog.text)


def test_the_aid_warns_of_a_group_that_it_leaves_out(trial):
    trial["site"] = ["rare" if patient == 1 else "usual" for patient in trial["id"]]
    fit = rewardspan.fit(trial, REWARDS, "site", bootstrap=0)
    with pytest.warns(UserWarning, match="stage 1: site is rare"):
        fit.aid("aid.html")
