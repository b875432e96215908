"""The first screen of the documents' report: its picture and its headline."""

import numpy as np
import pytest
from running import LINE, run_case, run_steps, shipped

from bagstudy.documents import headline, opening_picture
from bagstudy.documents.settings import Setting


def test_the_pictures_resamples_are_those_that_its_trees_were_fitted_to(folder):
    """Each stump must predict the means of the rows that are shown as drawn, on either side of some cut."""
    case = run_case(shipped("illustration", replicates=3, infinite_size=200, bagging={"trees": 12}))
    steps = opening_picture.picture(Setting.first("s", case)).steps
    order = np.argsort(case.sample["x"].to_numpy())
    y = case.sample["estimate"].to_numpy()[order]
    assert len(steps) == 12
    for number, step in enumerate(steps, start=1):
        counts = np.array(step.counts)[order]
        assert counts.sum() == 200
        rows = np.repeat(y, counts)
        means = np.array([(rows[:cut].mean(), rows[cut:].mean()) for cut in range(1, 200)])
        for value in case.examples.filter(model="member", member=number)["estimate"].unique():
            assert np.abs(means - value).min() == pytest.approx(0, abs=1e-6)


def test_the_headline_sets_noise_apart_and_names_a_better_constant(folder):
    scenarios = {name: {"family": "normal", "sd": 1, "mean": mean} for name, mean in [("a", 0), ("b", "x")]}
    twin = {"estimator": "sklearn.tree.DecisionTreeRegressor", "replicates": 3}
    study = LINE | {"scenarios": scenarios, "learners": {"deep": {}, "twin": twin}, "replicates": 60}
    groups = headline.SettingGroups.of({"learner_comparison": ("s", run_steps({"s": study})["s"])})
    assert [[setting.case.scenario for setting in group] for group in groups] == [["b"], ["a"], []]
    assert "in 1 a constant prediction beats both" in headline.in_short(groups)
    assert "still better than the bag" in headline.with_signal(groups)
    assert "times the excess error of a constant" in headline.on_noise(groups)
