"""The checks of the slides' claims about what bagging and the resample size do to trees."""

from collections.abc import Iterator

from bagstudy.bagging import Resample
from bagstudy.documents.claims import two_ways
from bagstudy.documents.claims.comparing import above, words
from bagstudy.documents.claims.curves import ENDLESS, readings, series, trend, variance_gap
from bagstudy.documents.claims.verdicts import Check, Comparison, decisive
from bagstudy.documents.settings import Setting
from bagstudy.measures.estimate import Estimate
from bagstudy.report.resample_sizes import size, size_and_way, way


def illustration(setting: Setting) -> Iterator[Check]:
    lower = []
    for measure in ("squared_bias", "variance"):
        single, bag = (setting.get(model, measure) for model in (setting.single, setting.bag))
        lower.append(above(f"the single stump's {words(measure)} minus the bag's", single, bag, single))
    figure = setting.figure("pointwise")
    yield Check("S1", setting.name, "direction", lower, figure, scale="the single stump's value")


def stumps(setting: Setting) -> Iterator[Check]:
    yield from _both_experiments(setting, ("variance", "squared_estimation_bias"))
    yield two_ways.on_each_sample(setting)


def friedman_hall(setting: Setting) -> Iterator[Check]:
    yield from _both_experiments(
        setting, ("variance", "squared_estimation_bias", "squared_bias", "excess_error")
    )
    case, figure = setting.case, setting.figure("resamples")
    single = case.get(setting.single, "variance")
    lower = [
        above(
            f"the single tree's variance minus the bag's at {size_and_way(resample)}",
            single,
            _of_bag(setting, resample, "variance"),
            single,
        )
        for resample in case.bagging.resamples
    ]
    yield Check("S10", setting.name, "direction", lower, figure, scale="the single tree's variance")


def error_rises_again(setting: Setting) -> Iterator[Check]:
    case, figure = setting.case, setting.figure("resamples")
    for reading, value in readings(case, "excess_error").items():
        rises = [
            above(_between("error", each[-1], usual), value[each[-1]], value[usual], value[usual])
            for each, usual in series(case)
            if usual != each[-1]
        ]
        note = f"The lowest error measured is at {size(min(value, key=lambda r: value[r].value))}."
        check = Check("S11", setting.name, "direction", rises, figure, note)
        yield check._replace(scale="the error at α = 0.5", reading=reading)


def larger_resamples(settings: list[Setting]) -> Iterator[Check]:
    gains, figures = [], {}
    for setting in settings:
        for resamples, usual in series(setting.case):
            error = _of_bag(setting, usual, "excess_error")
            for resample in resamples[: resamples.index(usual)]:
                label = f"{_between('error', usual, resample)} ({setting.name})"
                gains.append(above(label, error, _of_bag(setting, resample, "excess_error"), error))
                figures[label] = setting.figure("resamples")
    check = Check("S7", "Any setting", "sometimes", gains, "", scale="the error at α = 0.5")
    if gains:
        yield check._replace(figure=figures[decisive(check, len(gains)).label])


def _both_experiments(setting: Setting, measures: tuple[str, ...]) -> Iterator[Check]:
    case, figure = setting.case, setting.figure("resamples")
    yield two_ways.on_average(setting, measures)
    if case.has_signal:
        rises = list(_estimation_bias(setting))
        yield Check("S8", setting.name, "direction", rises, figure, scale="the bag's squared estimation bias")
    for reading, value in readings(case, "variance").items():
        falls = [
            above(_between("variance", large, small), value[large], value[small], value[large])._replace(
                reason="" if reading == ENDLESS else variance_gap(case, small, large), step=step, at=(small,)
            )
            for large, small, step in trend(case)
        ]
        scale = "the variance with the larger resamples"
        yield Check("S9", setting.name, "direction", falls, figure, scale=scale, reading=reading)


def _estimation_bias(setting: Setting) -> Iterator[Comparison]:
    case, measure = setting.case, "squared_estimation_bias"
    bias = {resample: _of_bag(setting, resample, measure) for resample in case.bagging.resamples}
    for resamples, usual in series(case):
        for resample in resamples:
            label = f"the bag's {words(measure)} at {size_and_way(resample)}, minus the single tree's"
            raised = above(label, bias[resample], case.get(setting.single, measure), bias[resample])
            yield raised._replace(step=resample != usual)
    for large, small, step in trend(case):
        more = above(_between(words(measure), small, large), bias[small], bias[large], bias[small])
        yield more._replace(step=step)


def _of_bag(setting: Setting, resample: Resample, measure: str) -> Estimate:
    return setting.get(setting.case.bag(resample=resample), measure)


def _between(what: str, one: Resample, other: Resample) -> str:
    return f"the {what} at {size(one)} minus that at {size(other)}, {way(one)}"
