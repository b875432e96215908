"""Figures that compare the models of a simulated study: in each case, along a sweep, and as classifiers."""

import re

from bagstudy.bagging import bag_sizes
from bagstudy.measures.case import SimulatedCase
from bagstudy.measures.contests import Sweep
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import CONSTANT, TRUTH, Model
from bagstudy.report.charts import captions
from bagstudy.report.charts.axes import Axis
from bagstudy.report.charts.error_charts import trees_axis
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.names import figure_name
from bagstudy.report.charts.panels import Point, dots, frame, lines
from bagstudy.report.charts.style import GREY, SERIES, Series, shades
from bagstudy.report.simulated_findings import place, readable

MOST_CURVES = 4
MOST_ROWS = 24
_CONSTANT = Series("Constant model", GREY, (2, 3), "cross")
_MEAN = SERIES["bagged"]._replace(label="Bag that averages probabilities")
_VOTE = SERIES["rival"]._replace(label="Bag that votes")
_KEYS = {"snr": "Signal-to-noise ratio (snr)", "sd": "Standard deviation of the noise (sd)"}


def _error(case: SimulatedCase, model: Model) -> Estimate:
    return case.get(model, "excess_error")


def _bags(case: SimulatedCase) -> str:
    return f"Each bag has {case.bagging.trees} members, and draws {case.bagging.featured}."


def standings(study: str, cases: list[SimulatedCase]) -> Figure:
    panels = []
    for case in cases:
        points: list[Point] = [
            (model.kind, readable(name), _error(case, model))
            for name in list(case.replicates_of)[:MOST_ROWS]
            for model in (case.single(name), case.bag(name))
        ]
        points.append((_CONSTANT.label, "constant", _error(case, CONSTANT)))
        panels.append(dots(frame(points), place(case), Axis("Excess error", zero=True), "Learner"))
    caption = captions.join("Further left is better.", _bags(cases[0]), captions.BANDS)
    name = figure_name(study, "standings")
    return Figure(name, "The error with and without bagging", caption, panels, series=(_CONSTANT,))


def along(name: str, sweep: Sweep) -> Figure:
    """The errors against the swept value, and beside them the paired difference that matters most."""
    first = next(iter(sweep.cases.values()))
    is_numeric = all(re.fullmatch(r"[-+\d.e]+", value) and value != "e" for value in sweep.cases)
    places = {
        value: float(value) if is_numeric else value.replace("null", "no limit") for value in sweep.cases
    }
    shown = [] if sweep.learners else [learner.name for learner in first.learners[:MOST_CURVES]]
    looks = shades([f"Bag of {readable(each)}" for each in shown] * (len(shown) > 1))
    errors: list[Point] = []
    changes: list[Point] = [("equal", None, Estimate(0))]
    for value, case in sweep.cases.items():
        own = sweep.learners[value] if sweep.learners else case.learner.name
        base = _error(case, case.bag() if looks else case.single(own))
        for look, learner in zip(looks or [SERIES["bagged"]], shown or [own], strict=False):
            errors.append((look.label, places[value], bag := _error(case, case.bag(learner))))
            changes += [(look.label, places[value], bag / base - 1)] * (not looks or learner != own)
        errors += [("single", places[value], base)] * (not looks)
        errors += [(_CONSTANT.label, places[value], _error(case, CONSTANT))]
    values = [error.value for _, _, error in errors]
    is_wide = min(values) > 0 and max(values) > 20 * min(values)
    x = _axis(_KEYS.get(sweep.key, sweep.key), [at for at in places.values() if isinstance(at, float)])
    other = f"the bag of {readable(first.learner.name)}" if looks else "the single model"
    panels = [lines(frame(errors), "Excess error", x, Axis("Excess error", log=is_wide, zero=not is_wide))]
    if any(change.se > 0 for _, _, change in changes):
        panels.append(
            lines(frame(changes), f"Against {other}", x, Axis("Change in excess error", format=".0%"))
        )
    where = f"“{readable(sweep.rest)}”" + (f" in {place(first)}" if sweep.learners else "")
    caption = captions.join(
        f"Lower is better. Below the dashed line at 0%, a bag beats {other} on the same training sets.",
        _bags(first),
        captions.BANDS,
    )
    return Figure(
        name, f"The error against {sweep.key}, for {where}", caption, panels, series=(*looks, _CONSTANT)
    )


def _axis(title: str, values: list[float]) -> Axis:
    is_wide = bool(values) and min(values) > 0 and max(values) >= 10 * min(values)
    return Axis(title, log=is_wide, ticks=sorted(values) if 0 < len(values) <= 8 else None, format=",~g")


def votes(study: str, cases: list[SimulatedCase]) -> Figure:
    panels = []
    for case in cases:
        points: list[Point] = [
            (model.kind, None, case.get(model, "misclassification_error")) for model in (case.single(), TRUTH)
        ]
        points += [
            (look.label, size, case.get(case.bag(trees=size), f"{way}misclassification_error"))
            for look, way in ((_MEAN, ""), (_VOTE, "vote_"))
            for size in bag_sizes(case.bagging.trees)
        ]
        wrong = Axis("New rows put in the wrong class", format=".0%")
        panels.append(lines(frame(points), place(case), trees_axis(case.bagging.trees), wrong))
    caption = captions.join(
        "Even the true model names the wrong class for some rows, since the response is random.",
        f"The learner is “{readable(cases[0].learner.name)}”, and the bags draw {cases[0].bagging.featured}.",
        captions.BANDS,
    )
    title = "Averaging probabilities against the majority vote"
    return Figure(figure_name(study, "votes"), title, caption, panels, series=(_MEAN, _VOTE))
