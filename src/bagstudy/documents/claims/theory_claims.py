"""The checks of the slides' theoretical results."""

from collections.abc import Iterator
from itertools import pairwise

from bagstudy.documents.claims.comparing import words
from bagstudy.documents.claims.verdicts import Check, Comparison
from bagstudy.documents.settings import Setting, learner_title
from bagstudy.documents.theory import BOOTSTRAP, FUNCTIONALS, MEASURES, SCHEMES, SIZES, Theory, exponent
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import OF_ENDLESS_BAG
from bagstudy.report import wording
from bagstudy.report.resample_sizes import size, size_and_way

EXPONENT_MARGIN = 0.25  # tells order 1/n² from the half orders on either side


def checks(theory: Theory) -> Iterator[Check]:
    for name in FUNCTIONALS:
        case = f"The bagged {name} of a sample"
        rates = {measure: exponent(theory.effect(name, measure)) for measure in MEASURES}
        yield _second_order(case, rates, "functionals-rates")
        yield Check("S3", case, "direction", list(_bias_rises(theory, name)), "functionals-effects")
        faster = [
            Comparison(
                f"how far below −2 the exponent of n is, for the gap in {words(measure)}",
                -exponent(theory.gap(name, measure)) - 2,
            )
            for measure in MEASURES
        ]
        note = "In the theory, the claim is that the gap between the two ways falls faster than 1/n²."
        yield Check("S5", case, "direction", faster, "functionals-rates", note)
    n = SIZES[-1]
    for word, sign in (("lowers", -1), ("raises", 1)):
        moves = [
            Comparison(
                f"how much bagging {word} the variance of the sample's {name}, at n = {n:,}",
                theory.effects[name, "variance", n, BOOTSTRAP] * sign,
            )
            for name in FUNCTIONALS
        ]
        case = f"A statistic whose variance bagging {word}"
        yield Check("S4", case, "sometimes", moves, "functionals-effects")


def tree_effects(setting: Setting, measure: str) -> Estimate:
    """What the endless bag changes, since the theory's bagging averages over all resamples."""
    return setting.get(setting.member, OF_ENDLESS_BAG[measure]) - setting.get(setting.single, measure)


def tree_rates(settings: list[Setting]) -> Iterator[Check]:
    """S2 on trees, which the slides leave open: between the smallest and largest size of each scenario."""
    for scenario in dict.fromkeys(setting.scenario for setting in settings):
        sized = sorted((s for s in settings if s.scenario == scenario), key=lambda s: s.case.train_size)
        if len(sizes := [setting.case.train_size for setting in sized]) < 2:
            continue
        measures = ["variance", *["squared_estimation_bias"] * sized[0].case.has_signal]
        effects = {measure: [tree_effects(setting, measure) for setting in sized] for measure in measures}
        rates = {measure: exponent(series, sizes) for measure, series in effects.items()}
        first, *_, last = effects["variance"]
        note = (
            f"From {sizes[0]:,} to {sizes[-1]:,} rows, the effect on variance is divided by "
            f"{wording.number((first / last).value, 2)}. Order 1/n² would divide it by "
            f"{wording.number((sizes[-1] / sizes[0]) ** 2, 2)}."
        )
        name = f"{learner_title(sized[0].learner)} on {scenario}"
        yield _second_order(name, rates, sized[-1].figure("resamples"))._replace(note=note, extension=True)


def _second_order(case: str, rates: dict[str, Estimate], figure: str) -> Check:
    def against(order: float) -> list[Comparison]:
        return [
            Comparison(
                f"how far above −{order} the exponent of n is, for the effect on {words(measure)}",
                rate + order,
                EXPONENT_MARGIN,
            )
            for measure, rate in rates.items()
        ]

    unit = "How far the exponent of n lies above the claimed −2"
    return Check("S2", case, "equality", against(2), figure, unit=unit, wrong=tuple(against(2.5)))


def _bias_rises(theory: Theory, name: str) -> Iterator[Comparison]:
    for n in SIZES:
        bias = {resample: theory.effects[name, "squared_bias", n, resample] for resample in SCHEMES}
        for resample in SCHEMES:
            label = f"the squared bias that bagging adds at {size_and_way(resample)} and n = {n:,}"
            yield Comparison(label, bias[resample])
        for large, small in pairwise(SCHEMES):
            if large.replace == small.replace:
                label = f"the squared bias at {size(small)} minus that at {size_and_way(large)} and n = {n:,}"
                yield Comparison(label, bias[small] - bias[large])
