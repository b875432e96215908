"""The figures of the slides' experiments."""

from collections.abc import Iterator

from bagstudy.documents.figures import sample_figures
from bagstudy.documents.figures.describing import about, renamed
from bagstudy.documents.settings import Setting
from bagstudy.measures.case import SimulatedCase
from bagstudy.measures.models import CONSTANT
from bagstudy.report import wording
from bagstudy.report.charts import captions, error_charts, fit_charts
from bagstudy.report.charts.error_charts import MEASURES, OFF_SCALE
from bagstudy.report.charts.figure import Figure


def illustration(study: str, cases: list[SimulatedCase]) -> Iterator[Figure]:
    setting, case = Setting.first(study, cases[0]), cases[0]
    yield sample_figures.one_sample(setting)
    yield sample_figures.more_samples(setting)
    pointwise = fit_charts.pointwise(setting.figure("pointwise"), case)
    yield renamed(pointwise, setting, pointwise.title)
    parts = error_charts.error_parts(setting.figure("errors"), case)
    yield renamed(parts, setting, "What a stump's squared error is made of")
    panel, caption = (
        error_charts.trees_panel(case, case.learner, ""),
        captions.join(OFF_SCALE, about(setting)),
    )
    yield Figure(setting.figure("trees"), "The error of a growing bag of stumps", caption, [panel])


def _by_resample(setting: Setting, titles: dict[str, str]) -> Figure:
    case = setting.case
    panels = [error_charts.resample_panel(case, case.learner, *named) for named in titles.items()]
    constant = wording.number(case.get(CONSTANT, "excess_error").value, 2, -5)
    caption = captions.join(
        "" if case.has_signal else "Without a signal no model has any bias, so the error is the variance.",
        "The endless bag, drawn for both ways, and the constant model are our additions.",
        f"The constant's error is {constant}.",
        about(setting),
    )
    return Figure(setting.figure("resamples"), setting.name, caption, panels)


def stumps(study: str, cases: list[SimulatedCase]) -> Iterator[Figure]:
    settings = [Setting.first(study, case) for case in cases]
    for setting in settings:
        titles = MEASURES | {"excess_error": "Excess error (our addition)"}
        shown = titles if setting.case.has_signal else ("variance", "excess_error")
        yield _by_resample(setting, {measure: titles[measure] for measure in shown})
    if cases[0].bagging.matched:
        yield sample_figures.both_ways(settings[-1])
        panels = [fit_charts.agreement_panel(each.case, f"Stumps on {each.scenario}") for each in settings]
        yield fit_charts.agreement(study, cases)._replace(panels=panels)
    yield renamed(fit_charts.explorer(study, cases[-1]), settings[-1], "Build a bag of stumps")


def friedman_hall(study: str, cases: list[SimulatedCase]) -> Iterator[Figure]:
    titles = MEASURES | {"squared_bias": "Squared total bias", "excess_error": "Mean squared error"}
    for case in sorted(cases, key=lambda case: case.train_size):
        yield _by_resample(Setting.first(study, case), titles)
